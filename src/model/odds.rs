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

    /// The values for which it holds, if they lie together.
    pub fn interval(self) -> Option<Interval> {
        let (low, high) = match self {
            Self::Compare(Op::Unequal, _) | Self::Else => return None,
            Self::Compare(_, bound) => (bound, bound),
            Self::Between(low, high) => (low, high),
        };
        // Further out, whole numbers differ where the fractions between them count as equal.
        if low > high || low.abs().max(high.abs()) > 1e10 {
            return None;
        }
        let beyond = |bound: f64, way: f64| bound + way * (1e-11 * bound.abs() + 1e-14);
        let (below, above) = (beyond(low, -1.0), beyond(high, 1.0));
        let inside = [low, below, above].into_iter().find(|value| self.holds(*value))?;
        let end = |outside: f64, infinity: f64| match self.holds(outside) {
            true => infinity,
            false => self.last_that_holds(inside, outside),
        };
        Some(Interval {
            least: end(below, f64::NEG_INFINITY),
            most: end(above, f64::INFINITY),
        })
    }

    fn last_that_holds(self, mut inside: f64, mut outside: f64) -> f64 {
        loop {
            let middle = inside.midpoint(outside);
            if middle == inside || middle == outside {
                return inside;
            }
            *(if self.holds(middle) { &mut inside } else { &mut outside }) = middle;
        }
    }
}

/// The numbers from one to another, both included.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Interval {
    least: f64,
    most: f64,
}

impl Interval {
    #[inline]
    pub fn contains(self, value: f64) -> bool {
        (self.least <= value) & (value <= self.most)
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
        if let [first, second] = self.0[..] {
            return usize::from(first <= draw) + usize::from(second <= draw);
        }
        self.place_of(draw)
    }

    #[inline(never)]
    fn place_of(&self, draw: u64) -> usize {
        self.0.partition_point(|threshold| *threshold <= draw)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_interval_holds_what_its_condition_does() {
        for bound in [0.0, 1e-15, 0.3, 5.0, -5.0, 1e9] {
            let comparisons = [Op::Less, Op::AtMost, Op::Equal, Op::AtLeast, Op::Greater];
            let conditions = comparisons.map(|op| Condition::Compare(op, bound));
            for condition in conditions.into_iter().chain([Condition::Between(bound, bound + 1.0)]) {
                let interval = condition.interval().unwrap();
                let ends = [interval.least, interval.most, bound, bound + 1.0, -1e300, 1e300];
                let values = ends.into_iter().flat_map(|end| [end.next_down(), end, end.next_up()]);
                for value in values.filter(|value| value.is_finite()) {
                    assert_eq!(
                        interval.contains(value),
                        condition.holds(value),
                        "{condition:?} {value}"
                    );
                }
            }
        }
    }
}
