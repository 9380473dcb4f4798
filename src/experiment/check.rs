//! Conditions on the measures across runs.

use super::Statistic;
use crate::model::{Column, Query};

/// A condition, tested on some runs.
#[derive(Clone, Debug, PartialEq)]
pub struct Check {
    /// The condition as it was written.
    pub text: String,
    /// Whether it holds.
    pub holds: bool,
    /// Each measure that it reads, with the column that it reads.
    pub values: Vec<(String, Column, Statistic)>,
    /// How far it is from holding, which is 0 if it holds.
    pub(super) shortfall: f64,
}

impl Check {
    pub(super) fn new(query: &Query, statistic: impl Fn(&str) -> Statistic) -> Self {
        let read = |(name, column): (&str, Column)| (name.to_owned(), column, statistic(name));
        let values: Vec<_> = query.reads().into_iter().map(read).collect();
        let statistic = |name: &str| values.iter().find(|value| value.0 == name).map(|value| value.2);
        let shortfall = shortfall(
            query,
            |name, column| statistic(name)?.get(column),
            |name| statistic(name).map_or(0.0, |found| found.n() as f64 / found.runs().max(1) as f64),
        );
        Self {
            text: query.text.clone(),
            holds: shortfall == 0.0,
            values,
            shortfall,
        }
    }
}

/// How far a condition is from holding, given each measure's columns and the share of the runs that had it.
///
/// A mean of fewer than half of the runs says little about the rest, so a condition that reads one is false.
pub(super) fn shortfall(
    query: &Query,
    column: impl Fn(&str, Column) -> Option<f64>,
    presence: impl Fn(&str) -> f64,
) -> f64 {
    // The count of the runs that had a measure is known however few they are.
    let reads = query.reads().into_iter().filter(|read| read.1 != Column::N);
    let scarcity: f64 = reads.map(|(name, _)| (0.5 - presence(name)).max(0.0)).sum();
    scarcity + query.shortfall(column)
}
