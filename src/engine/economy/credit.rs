//! Shares taken in order: each action goes to the first branch that is behind its share.
//!
//! Shares and credits are whole numbers of tiny units, so that the pattern repeats exactly and never drifts.

use smallvec::SmallVec;

use super::branches::Branch;
use super::{GateRow, least};
use crate::engine::ConnectionRow;
use crate::model::LinkId;

/// 100%, in the units of shares and credits. A share of 10^-18 still has 12 digits.
pub(super) const WHOLE: i128 = 10i128.pow(30);
/// The power of ten that turns percentage points into those units.
const POINT: i32 = 28;
const DIGITS: i32 = 12;
/// More actions than this are not taken one by one.
const MOST_ACTIONS: f64 = 1e6;

type Units = SmallVec<[i128; 4]>;

/// The shares of a gate's branches, and what one action costs.
pub(super) struct Shares {
    shares: Units,
    total: i128,
}

impl Shares {
    /// Percentages, which leave some actions with no branch if they total under 100.
    pub fn of_percentages(branches: &[Branch]) -> Self {
        let points: f64 = branches.iter().map(|branch| branch.number).sum();
        if points > 1e4 {
            return Self::of_weights(branches);
        }
        let Self { shares, total } = Self::scaled(branches, POINT);
        // Three thirds are the whole, though their twelve digits fall short of it.
        let is_whole = total >= WHOLE - WHOLE / 10i128.pow(DIGITS as u32 - 1);
        Self {
            shares,
            total: if is_whole { total } else { WHOLE },
        }
    }

    /// Weights, as percentages of their total.
    pub fn of_weights(branches: &[Branch]) -> Self {
        let total: f64 = branches.iter().map(|branch| branch.number).sum();
        Self::scaled(branches, POINT + 2 - total.log10().floor().clamp(-300.0, 308.0) as i32)
    }

    fn scaled(branches: &[Branch], power: i32) -> Self {
        let shares: Units = branches.iter().map(|branch| units(branch.number, power)).collect();
        Self {
            total: shares.iter().sum::<i128>().max(1),
            shares,
        }
    }

    /// Keeps each credit the same part of an action when the weights' total has changed.
    pub fn convert_credits(&self, gate: &mut GateRow, all_branches: &[LinkId], links: &mut [ConnectionRow]) {
        let old = std::mem::replace(&mut gate.action_cost, self.total);
        if old == self.total || old == 0 {
            return;
        }
        let common = gcd(old, self.total);
        for branch in all_branches {
            let credit = &mut links[*branch].credit;
            *credit = match credit.checked_mul(self.total / common) {
                Some(product) => product / (old / common),
                None => (*credit as f64 / old as f64 * self.total as f64) as i128,
            };
        }
    }

    /// Gives each branch its number of some actions, and returns how many found none.
    pub fn share_out(&self, links: &mut [ConnectionRow], branches: &mut [Branch], actions: f64) -> f64 {
        let mut credits: Units = branches.iter().map(|branch| links[branch.link].credit).collect();
        let period = if actions > 1.0 { self.period() } else { 1.0 };
        if least(actions, period) > MOST_ACTIONS {
            self.take_at_once(&mut credits, branches, actions);
        } else {
            self.take_in_periods(&mut credits, branches, actions, period);
        }
        for (branch, credit) in branches.iter().zip(credits) {
            links[branch.link].credit = credit;
        }
        (actions - branches.iter().map(|branch| branch.actions).sum::<f64>()).max(0.0)
    }

    /// The number of actions after which the pattern repeats.
    fn period(&self) -> f64 {
        (self.total / self.shares.iter().fold(self.total, |a, b| gcd(a, *b))) as f64
    }

    fn take_in_periods(&self, credits: &mut Units, branches: &mut [Branch], mut left: f64, period: f64) {
        while left > 0.0 {
            let (length, before) = (least(period, left), credits.clone());
            let mut counts: SmallVec<[f64; 4]> = SmallVec::from_elem(0.0, credits.len());
            for _ in 0..length as u64 {
                for (credit, share) in credits.iter_mut().zip(&self.shares) {
                    *credit += share;
                }
                if let Some(first) = credits.iter().position(|credit| *credit > 0) {
                    credits[first] -= self.total;
                    counts[first] += 1.0;
                }
            }
            // A period that ends with the credits it began with repeats exactly.
            let rest = if *credits == before {
                left % length
            } else {
                left - length
            };
            let repeats = if *credits == before {
                ((left - rest) / length).round()
            } else {
                1.0
            };
            for (branch, count) in branches.iter_mut().zip(counts) {
                branch.actions += count * repeats;
            }
            left = rest;
        }
    }

    /// Gives each branch the whole actions that are due to it, and what is left to the first that are still behind.
    fn take_at_once(&self, credits: &mut Units, branches: &mut [Branch], actions: f64) {
        let (total, mut left) = (self.total as f64, actions);
        for ((branch, credit), share) in branches.iter_mut().zip(credits.iter_mut()).zip(&self.shares) {
            let due = *credit as f64 / total + actions * (*share as f64 / total);
            branch.actions = due.floor().clamp(0.0, left);
            left -= branch.actions;
            *credit = ((due - branch.actions).min(self.shares.len() as f64) * total) as i128;
        }
        for (branch, credit) in branches.iter_mut().zip(credits) {
            if *credit > 0 && left >= 1.0 {
                branch.actions += 1.0;
                *credit -= self.total;
                left -= 1.0;
            }
        }
        // Floats cannot count each of over 10^15 tokens, and what they miss must not be lost.
        let largest = (0..branches.len()).max_by_key(|index| self.shares[*index]);
        if let Some(largest) = largest.filter(|_| self.shares.iter().sum::<i128>() == self.total) {
            branches[largest].actions += left;
        }
    }
}

/// A number's first twelve digits, times a power of ten.
fn units(number: f64, power: i32) -> i128 {
    const ONE_POINT: i128 = 10i128.pow(POINT as u32);
    if power == POINT && f64::from(number as i32) == number {
        return i128::from(number as i32) * ONE_POINT;
    }
    if number < 1e-290 {
        return 0;
    }
    let last_digit = (number.log10().floor() as i32 + 1 - DIGITS).max(-power);
    let digits = (number * 10f64.powi(-last_digit)).round() as i64;
    i128::from(digits) * 10i128.pow((last_digit + power) as u32)
}

fn gcd(a: i128, b: i128) -> i128 {
    if b == 0 { a } else { gcd(b, a % b) }
}
