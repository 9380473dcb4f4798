//! Many runs: replications, sweeps and searches. No result depends on the number of threads.

mod collect;
mod observed;
mod runner;
mod scenario;
mod scenario_table;
mod series;
mod shard;
mod statistic;
mod summary;
mod tune;
mod vary;
mod warnings;

use std::ops::Range;

pub use collect::{Collector, Difference, Findings, Measured, Precision};
pub use runner::{Control, Outcome};
pub use scenario::{Scenario, Variant};
pub use scenario_table::read_variants;
pub use series::{Band, BandPoint, Chart, SAMPLED_RUNS, charts, default_charts};
pub use shard::Shard;
pub use statistic::{Bin, Statistic};
pub use summary::{Check, Summary};
pub use tune::{Goal, Search, Trial, Tuned};
pub(crate) use vary::number;
pub use vary::{Vary, grid};
pub use warnings::SummaryWarning;

use crate::engine::RunError;
use crate::scene::Problem;

/// Why an experiment gave no findings.
#[derive(Clone, Debug, PartialEq)]
pub enum ExperimentError {
    /// The scene, or what was asked of it, is at fault.
    Invalid(Vec<Problem>),
    /// The model stopped a run.
    Stopped(RunError),
}

impl From<Problem> for ExperimentError {
    fn from(problem: Problem) -> Self {
        Self::Invalid(vec![problem])
    }
}

impl From<Vec<Problem>> for ExperimentError {
    fn from(problems: Vec<Problem>) -> Self {
        Self::Invalid(problems)
    }
}

impl From<RunError> for ExperimentError {
    fn from(error: RunError) -> Self {
        Self::Stopped(error)
    }
}

/// Some scenarios of one scene, each run on the same random numbers.
#[derive(Clone, Debug)]
pub struct Study {
    /// The scenarios. Each is compared with the first.
    pub scenarios: Vec<Scenario>,
    /// The indices of the runs to make.
    pub runs: Range<u64>,
    /// The indices of the runs in which the scene's [`charts`] are sampled over time; see [`SAMPLED_RUNS`].
    pub sampled: Range<u64>,
    /// Intervals that, once all are this tight, end the study early.
    pub precision: Vec<Precision>,
}

impl Study {
    /// As many runs of each scenario as the first one's settings ask for.
    pub fn new(scenarios: Vec<Scenario>) -> Self {
        let runs = 0..scenarios.first().map_or(0, |first| first.model.settings.runs);
        Self {
            scenarios,
            runs,
            sampled: 0..0,
            precision: Vec::new(),
        }
    }

    /// Has its first runs sampled over time: [`SAMPLED_RUNS`] of them, or fewer of each of many scenarios.
    pub fn with_samples(self) -> Self {
        let each = SAMPLED_RUNS.min(20 * SAMPLED_RUNS / self.scenarios.len().max(1) as u64);
        Self {
            sampled: self.runs.start..self.runs.start + each,
            ..self
        }
    }

    /// Makes the runs, and sums them up. If it is cancelled, the findings hold the runs that had finished.
    pub fn run(&self, control: &Control) -> Result<Findings, RunError> {
        self.run_with(control, |_| {})
    }

    /// As [`Study::run`], and shows each run to `see`. Each scenario's runs come in order.
    pub fn run_with(&self, control: &Control, mut see: impl FnMut(&Outcome) + Send) -> Result<Findings, RunError> {
        let mut collector = Collector::new(self);
        self.for_each_run(control, |outcome| {
            see(&outcome);
            collector.add(outcome)
        })?;
        Ok(collector.finish())
    }
}
