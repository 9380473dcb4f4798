//! How a gate tells its branches apart: by a condition, or by chance.

use rand::Rng;
use smallvec::SmallVec;

use crate::formula::{Op, Stream};

/// A condition whose bounds have been evaluated.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Condition {
    Compare(Op, f64),
    Between(f64, f64),
    Else,
}

impl Condition {
    #[inline(always)]
    pub fn holds(self, value: f64) -> bool {
        match self {
            Self::Compare(op, bound) => op.holds(value, bound),
            Self::Between(low, high) => Op::AtLeast.holds(value, low) && Op::AtMost.holds(value, high),
            Self::Else => false,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum BranchRule {
    Weights,
    Percentages,
    Conditions,
}

impl BranchRule {
    /// What the numbers of some branches are parts of, given their total.
    pub fn whole(self, total: f64) -> f64 {
        if self == Self::Percentages {
            total.max(100.0)
        } else {
            total
        }
    }
}

/// For each branch of a random gate, the chance that it or an earlier one is taken, out of 2^53.
#[derive(Clone, Debug)]
pub(crate) struct Odds(SmallVec<[u64; 4]>);

impl Odds {
    const BITS: u32 = f64::MANTISSA_DIGITS;

    /// The odds of branches with these weights or percentages, none of which is below 0.
    #[inline]
    pub fn new(rule: BranchRule, numbers: impl Iterator<Item = f64> + Clone) -> Self {
        let whole = rule.whole(numbers.clone().sum());
        let mut so_far = 0.0;
        let threshold = |number: f64| {
            so_far += number;
            // With no weight at all this is NaN, which becomes 0.
            let exact = so_far / whole * (1u64 << Self::BITS) as f64;
            let floor = exact as i64;
            floor as u64 + u64::from((floor as f64) < exact)
        };
        Self(numbers.map(threshold).collect())
    }

    /// Draws the place of a branch. It is past the last if the action finds none.
    #[inline(always)]
    pub fn draw(&self, stream: &mut Stream) -> usize {
        let draw = stream.next_u64() >> (u64::BITS - Self::BITS);
        match self.0[..] {
            [first, second] => usize::from(first <= draw) + usize::from(second <= draw),
            _ => self.0.partition_point(|threshold| *threshold <= draw),
        }
    }
}
