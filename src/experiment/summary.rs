//! The runs of one scenario, summed up.

use bevy::platform::hash::FixedHasher;
use indexmap::IndexMap;

use super::statistic::Accumulator;
use super::warnings::Raised;
use super::{Bin, Outcome, Statistic, SummaryWarning};
use crate::model::{Column, Model, Query};

/// Every measure and warning of a scenario, across its runs.
#[derive(Clone, Debug, Default)]
pub struct Summary {
    /// How many runs it holds.
    pub runs: u64,
    /// HASH's `process_data`, from the first run.
    pub process_data: Option<serde_json::Value>,
    pub(super) measures: IndexMap<String, Accumulator, FixedHasher>,
    /// The places of the measures that are 0 in the runs that lack them.
    from_zero: Vec<usize>,
    raised: Raised,
    lints: Vec<SummaryWarning>,
}

/// A condition, tested on a summary.
#[derive(Clone, Debug, PartialEq)]
pub struct Check {
    /// The condition as it was written.
    pub text: String,
    /// Whether it holds.
    pub holds: bool,
    /// Each measure that it reads, with the column that it reads.
    pub values: Vec<(String, Column, Statistic)>,
}

impl Summary {
    pub(super) fn new(model: &Model) -> Self {
        let lints = model.warnings.iter().map(|lint| SummaryWarning {
            code: lint.warning.unwrap_or_default().into(),
            message: lint.message.clone(),
            runs: 0,
        });
        let measures = model
            .measure_names()
            .into_iter()
            .map(|name| (name, Accumulator::default()))
            .collect();
        Self {
            measures,
            lints: lints.collect(),
            ..Self::default()
        }
    }

    pub(super) fn add(&mut self, outcome: &Outcome) {
        let Outcome { run, result, .. } = outcome;
        for (accumulator, value) in self.measures.values_mut().zip(&result.values) {
            value.inspect(|value| accumulator.add(*value, *run));
        }
        for extra in &result.extras {
            let place = self.measures.get_index_of(&extra.name).unwrap_or_else(|| {
                let (place, _) = self.measures.insert_full(extra.name.clone(), Accumulator::default());
                if extra.counts_from_zero {
                    self.from_zero.push(place);
                    (run - self.runs..*run).for_each(|earlier| self.measures[place].add(0.0, earlier));
                }
                place
            });
            extra.value.inspect(|value| self.measures[place].add(*value, *run));
        }
        self.runs += 1;
        for place in &self.from_zero {
            if self.measures[*place].moments.n < self.runs {
                self.measures[*place].add(0.0, *run);
            }
        }
        self.raised.add(result);
        if result.process_data.is_some() {
            self.process_data.clone_from(&result.process_data);
        }
    }

    pub(super) fn counts_from_zero(&self, place: usize) -> bool {
        self.from_zero.binary_search(&place).is_ok()
    }

    /// The name of every measure: the scene's own first, then each element's.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.measures.keys().map(String::as_str)
    }

    /// Every measure, in the order of [`Summary::names`].
    pub fn measures(&self) -> impl Iterator<Item = (&str, Statistic)> {
        self.measures
            .iter()
            .map(|(name, accumulator)| (name.as_str(), accumulator.statistic()))
    }

    /// One measure.
    pub fn get(&self, name: &str) -> Option<Statistic> {
        self.measures.get(name).map(Accumulator::statistic)
    }

    /// One column of one measure.
    pub fn column(&self, name: &str, column: Column) -> Option<f64> {
        match (self.measures.get(name), column) {
            (Some(accumulator), Column::Percentile(_)) => accumulator.statistic().get(column),
            (Some(accumulator), _) => accumulator.moments.get(column),
            // A value of `by` that no run saw.
            (None, _) => (name.ends_with(".count") || name.ends_with(".sum")).then_some(0.0),
        }
    }

    /// A measure's mean across runs.
    pub fn mean(&self, name: &str) -> Option<f64> {
        self.column(name, Column::Mean)
    }

    /// A measure's histogram across runs, with at most this many bars.
    pub fn histogram(&self, name: &str, bars: usize) -> Vec<Bin> {
        self.measures
            .get(name)
            .map(|accumulator| accumulator.histogram(bars.max(1)))
            .unwrap_or_default()
    }

    /// The warnings of the runs, then those of the scene.
    pub fn warnings(&self) -> Vec<SummaryWarning> {
        self.raised
            .warnings(self.runs)
            .chain(self.lints.iter().map(|lint| SummaryWarning {
                runs: self.runs,
                ..lint.clone()
            }))
            .collect()
    }

    /// The value of a formula of means.
    pub fn evaluate(&self, query: &Query) -> Option<f64> {
        query.evaluate(|name, column| self.column(name, column))
    }

    /// Tests a condition. One that reads an absent measure is false.
    pub fn check(&self, query: &Query) -> Check {
        let value = |(name, column): (&str, Column)| (name.to_owned(), column, self.get(name).unwrap_or_default());
        let holds = self.evaluate(query).is_some_and(|truth| truth != 0.0);
        Check {
            text: query.text.clone(),
            holds,
            values: query.reads().into_iter().map(value).collect(),
        }
    }
}
