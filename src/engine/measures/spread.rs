//! How much weight each value has had: the time that a level spent at it, or how often it was recorded.

use std::collections::BTreeMap;

use crate::formula::near::ROUNDER;

/// Past this many different values, new ones that are not whole are rounded to within 0.4%.
const EXACT_FRACTIONS: usize = 4096;
/// Past this many, whole ones are rounded too, so that memory stays bounded.
const EXACT_WHOLES: usize = 1 << 20;
/// The bits of a float that rounding drops.
const DROPPED: u64 = (1 << (f64::MANTISSA_DIGITS - 1 - 7)) - 1;

/// A weight for each value.
#[derive(Clone, Default)]
pub(in crate::engine) struct Spread {
    /// By value, for the small whole ones that a queue goes through one by one.
    counts: Vec<i64>,
    /// By bits.
    others: BTreeMap<u64, i64>,
}

impl Spread {
    pub fn clear(&mut self) {
        self.counts.fill(0);
        self.others.clear();
    }

    #[inline(always)]
    pub fn add(&mut self, value: f64, weight: i64) {
        if value + ROUNDER - ROUNDER == value {
            self.add_whole(value, weight);
        } else {
            self.add_other(value, weight);
        }
    }

    #[inline(always)]
    pub fn add_whole(&mut self, value: f64, weight: i64) {
        let index = (value + ROUNDER).to_bits().wrapping_sub(ROUNDER.to_bits());
        match self.counts.get_mut(index as usize) {
            Some(count) => *count += weight,
            None => self.add_other(value, weight),
        }
    }

    #[cold]
    fn add_other(&mut self, value: f64, weight: i64) {
        let is_whole = value.fract() == 0.0;
        let reach = (2 * self.counts.len() + 64).min(EXACT_WHOLES * 16);
        if is_whole && (0.0..reach as f64).contains(&value) {
            self.counts.resize(self.counts.len().max(value as usize + 1), 0);
            self.counts[value as usize] += weight;
            return;
        }
        let limit = if is_whole { EXACT_WHOLES } else { EXACT_FRACTIONS };
        let mut bits = value.to_bits();
        if self.others.len() >= limit && !self.others.contains_key(&bits) {
            bits = (bits & !DROPPED) + DROPPED.div_ceil(2);
        }
        *self.others.entry(bits).or_default() += weight;
    }

    /// Adds another's weights, which may be below 0.
    pub fn merge(&mut self, other: &Self) {
        other.entries().for_each(|(value, weight)| self.add(value, weight));
    }

    fn entries(&self) -> impl Iterator<Item = (f64, i64)> {
        let counts = self
            .counts
            .iter()
            .enumerate()
            .map(|(value, weight)| (value as f64, *weight));
        let others = self
            .others
            .iter()
            .map(|(bits, weight)| (f64::from_bits(*bits), *weight));
        counts.chain(others).filter(|(_, weight)| *weight != 0)
    }

    pub fn is_empty(&self) -> bool {
        self.entries().next().is_none()
    }

    /// A percentile of its values, with one more weight added.
    pub fn percentile_with(&self, extra: (f64, i64), percent: u64) -> Option<f64> {
        let is_small = extra.0.fract() == 0.0 && (0.0..=self.counts.len() as f64).contains(&extra.0);
        if !is_small || !self.others.is_empty() {
            return percentile(self.sorted_with(Some(extra)).into_iter(), percent);
        }
        // They are in order as they lie, which matters where there are thousands of levels to read.
        let weights = self.counts.iter().chain(&[0]).zip(0u32..);
        let entry = |(weight, value): (&i64, u32)| match f64::from(value) {
            value if value == extra.0 => (value, weight + extra.1),
            value => (value, *weight),
        };
        percentile(weights.map(entry).filter(|entry| entry.1 > 0), percent)
    }

    /// The values that have any weight, from the least up, with one more weight added.
    pub fn sorted_with(&self, extra: Option<(f64, i64)>) -> Vec<(f64, i64)> {
        let mut entries: Vec<_> = self.entries().chain(extra).collect();
        entries.sort_by(|one, other| one.0.total_cmp(&other.0));
        entries.dedup_by(|later, earlier| {
            let is_same = later.0 == earlier.0;
            earlier.1 += if is_same { later.1 } else { 0 };
            is_same
        });
        entries.retain(|(_, weight)| *weight > 0);
        entries
    }
}

/// The least of some sorted values that has this percentage of the weight at or under it.
pub(super) fn percentile(mut sorted: impl Iterator<Item = (f64, i64)> + Clone, percent: u64) -> Option<f64> {
    let total: i128 = sorted.clone().map(|(_, weight)| i128::from(weight)).sum();
    let mut so_far = 0;
    let found = sorted.find(|(_, weight)| {
        so_far += i128::from(*weight);
        100 * so_far >= i128::from(percent) * total
    });
    found.map(|(value, _)| value)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn whole_values_are_exact_and_others_within_one_percent() {
        let (mut wholes, mut fractions) = (Spread::default(), Spread::default());
        for step in 1..=100_000 {
            wholes.add(f64::from(step * 7 - 350_000), 1);
            fractions.add(f64::from(step) + 0.25, 1);
        }
        assert_eq!(wholes.percentile_with((0.0, 0), 90), Some(280_000.0));
        assert_eq!(wholes.percentile_with((0.0, 0), 50), Some(0.0));
        let median = fractions.percentile_with((0.0, 0), 50).unwrap();
        assert!((median - 50_000.25).abs() < 500.0, "{median}");
    }
}
