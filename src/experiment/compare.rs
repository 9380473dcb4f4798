//! Compares a scenario with the baseline, run by run on common random numbers.

use bevy::platform::collections::HashMap;

use super::moments::Moments;
use super::ratio::{PairedRatios, Ratio};
use super::{Kept, Summary};
use crate::engine::RunResult;

/// How a measure differs from the baseline's.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub struct Difference {
    /// The mean of the differences.
    pub mean: f64,
    /// Half the width of its 95% interval.
    pub half_width: Option<f64>,
    /// How many runs had the measure in both scenarios.
    pub n: u64,
    /// Whether the interval leaves out 0, or the scene has no randomness and the difference is not 0.
    pub is_real: bool,
    /// Whether it is too large to be the luckiest of all the scenarios that are compared with the baseline.
    #[serde(skip)]
    pub stands_out: bool,
}

/// The differences of one scenario from the baseline.
#[derive(Clone, Debug, Default)]
pub(super) struct Comparison {
    /// How many runs have been compared.
    pairs: u64,
    is_random: bool,
    /// How many scenarios are compared with the baseline.
    pub among: usize,
    /// For each measure that all of its runs have: its place in the baseline's runs, and its differences.
    regular: Vec<(Option<usize>, Moments)>,
    /// The differences in the runs where either scenario had the measure.
    extras: HashMap<String, Moments>,
    ratios: HashMap<String, PairedRatios>,
    /// The baseline's pooled measures over all of its runs, once those are made.
    pub baseline_ratios: HashMap<String, Ratio>,
}

impl Comparison {
    pub fn new(own: &Summary, baseline: &Summary, is_random: bool) -> Self {
        let places = own.regular.keys().map(|name| baseline.regular.get_index_of(name));
        Self {
            is_random,
            regular: places.map(|place| (place, Moments::default())).collect(),
            ..Self::default()
        }
    }

    pub fn add(&mut self, own: &RunResult, baseline: &RunResult) {
        self.pairs += 1;
        for ((place, differences), value) in self.regular.iter_mut().zip(&own.values) {
            if let Some((value, base)) = value.zip(place.and_then(|place| baseline.values[place])) {
                differences.add(value - base, 1);
            }
        }
        let base_parts: HashMap<_, _> = baseline.ratios.iter().map(|ratio| (&ratio.name, ratio.parts)).collect();
        for ratio in &own.ratios {
            if let Some([base_a, base_b]) = base_parts.get(&ratio.name) {
                let [a, b] = ratio.parts;
                self.ratios
                    .entry_ref(&ratio.name)
                    .or_default()
                    .add([a, b, *base_a, *base_b]);
            }
        }
        let mut unmatched: HashMap<_, _> = baseline.extras.iter().map(|extra| (&extra.name, extra.value)).collect();
        for extra in &own.extras {
            let base = unmatched.remove(&extra.name).unwrap_or(extra.name.value_if_lacking());
            self.add_extra(&extra.name.text, extra.value, base);
        }
        for (name, base) in unmatched {
            self.add_extra(&name.text, name.value_if_lacking(), base);
        }
    }

    fn add_extra(&mut self, name: &str, value: Option<f64>, base: Option<f64>) {
        if let Some((value, base)) = value.zip(base) {
            self.extras.entry_ref(name).or_default().add(value - base, 1);
        }
    }

    /// Keeps only the measures that a summary has kept, given the names that it had before.
    /// They move to a new allocation, for the reason that [`Summary::settle`] gives.
    pub fn settle(&mut self, own: &Summary, earlier: &[String], kept: &Kept) {
        let mut is_kept = earlier.iter().map(|name| own.has(name));
        self.regular.retain(|_| is_kept.next() == Some(true));
        self.regular = self.regular.to_vec();
        self.extras.retain(|name, _| own.has(name) || kept.has(name));
        self.extras.shrink_to_fit();
    }

    /// The difference in one of the measures of the scenario's summary.
    pub fn difference(&self, own: &Summary, name: &str) -> Option<Difference> {
        let differences = match own.regular.get_index_of(name) {
            _ if let Some(ratio) = own.ratios.get(name) => self
                .ratios
                .get(name)?
                .differences(ratio, self.baseline_ratios.get(name)?),
            Some(place) => self.regular.get(place)?.1,
            None => {
                let mut differences = self.extras.get(name).copied().unwrap_or_default();
                if own.extras.get(name)?.name.counts_from_zero && differences.n < self.pairs {
                    differences.add(0.0, self.pairs - differences.n);
                }
                differences
            }
        };
        let mean = differences.mean()?;
        let half_width = differences.half_width();
        let noise = half_width.or((!self.is_random).then_some(0.0));
        let is_real = noise.is_some_and(|noise| mean.abs() > noise);
        // Bonferroni's rule shares the 5% risk of a false verdict among the comparisons.
        let stands_out = is_real && (self.among <= 1 || differences.p_value() * (self.among as f64) < 0.05);
        Some(Difference {
            mean,
            half_width,
            n: differences.n,
            is_real,
            stands_out,
        })
    }
}
