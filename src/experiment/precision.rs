//! Makes runs until some intervals are tight enough.

use super::{Measured, SummaryWarning};
use crate::model::{Model, grouped};
use crate::scene::Problem;

/// An interval from fewer runs may have missed a rare, large value, and then is far too narrow.
const ASSURING_RUNS: u64 = 1000;
/// Long runs average over such values themselves, so this many will do once they have done this much work.
const FEWEST_RUNS: u64 = 20;
const ASSURING_WORK: u64 = 100_000_000;

/// How tight a measure's interval must be.
#[derive(Clone, Debug, PartialEq)]
pub struct Precision {
    /// The measure's name.
    pub measure: String,
    /// The widest half-width that will do.
    pub half_width: f64,
    /// Whether that is a share of the mean.
    pub is_relative: bool,
}

impl Precision {
    /// Reads `MEASURE=2%`, or `MEASURE=0.5` for a half-width in the measure's own unit.
    pub fn parse(text: &str, model: &Model) -> Result<Self, Problem> {
        let malformed =
            || Problem::new(format!("`{text}` is not a precision")).help("write MEASURE=2% or MEASURE=0.5".to_owned());
        let (measure, width) = text.rsplit_once('=').ok_or_else(malformed)?;
        let half_width = super::number(width).ok().filter(|width| *width > 0.0);
        let half_width = half_width.ok_or_else(malformed)?;
        let query = model.query(measure.trim())?;
        Ok(Self {
            measure: query.measure().ok_or_else(malformed)?.to_owned(),
            half_width,
            is_relative: width.contains('%'),
        })
    }

    fn is_absent(&self, measured: &Measured) -> bool {
        measured.summary.read_moments(&self.measure).n() == 0
    }

    fn is_reached(&self, measured: &Measured) -> bool {
        let statistic = measured.summary.read_moments(&self.measure);
        let Some((mean, interval)) = statistic.mean().zip(statistic.interval()) else {
            return false;
        };
        let unit = if self.is_relative { mean.abs() } else { 1.0 };
        let widest_side = (mean - interval.low).max(interval.high - mean);
        statistic.n() >= FEWEST_RUNS.min(statistic.runs()) && widest_side <= self.half_width * unit
    }
}

/// The precisions that a study must reach, and the work that it has done.
#[derive(Default)]
pub(super) struct StoppingRule {
    pub goals: Vec<Precision>,
    pub work: u64,
}

impl StoppingRule {
    fn is_assured(&self, runs: u64) -> bool {
        runs >= ASSURING_RUNS || (runs >= FEWEST_RUNS && self.work >= ASSURING_WORK)
    }

    /// Whether these scenarios, which have had this many runs each, need no more.
    pub fn is_met<'a>(&self, runs: u64, mut scenarios: impl Iterator<Item = &'a Measured>) -> bool {
        let is_done = |measured| {
            let mut goals = self.goals.iter();
            goals.all(|goal| goal.is_reached(measured) || goal.is_absent(measured))
        };
        self.is_assured(runs) && scenarios.all(is_done)
    }

    /// The first goal whose measure no run of some scenario had.
    pub fn hopeless(&self, scenarios: &[Measured]) -> Option<Problem> {
        let mut pairs = self.pairs(scenarios);
        let (goal, measured) = pairs.find(|(goal, measured)| measured.summary.runs > 0 && goal.is_absent(measured))?;
        let problem = Problem::new(format!(
            "`{}` has no observations in {} runs, so no number of runs makes it precise",
            goal.measure,
            grouped(measured.summary.runs)
        ));
        let help = "make the runs longer, or ask for another measure".to_owned();
        Some(measured.scenario.variant.blame(problem.help(help)))
    }

    /// What the user must know if the runs ended before the rule was met.
    pub fn warning(&self, scenarios: &[Measured]) -> Option<SummaryWarning> {
        let runs = scenarios.first().filter(|_| !self.goals.is_empty())?.summary.runs;
        let mut pairs = self.pairs(scenarios);
        let count = grouped(runs);
        let message = if pairs.any(|(goal, measured)| !goal.is_reached(measured) && !goal.is_absent(measured)) {
            format!("The precision was not reached in {count} runs, and is not assured. Raise --runs.")
        } else if self.is_assured(runs) {
            return None;
        } else {
            format!(
                "The precision is not assured: {count} runs may have missed a rare, large value. Raise --runs to 1,000."
            )
        };
        Some(SummaryWarning {
            code: "precision".into(),
            message,
            runs,
        })
    }

    fn pairs<'a>(&'a self, scenarios: &'a [Measured]) -> impl Iterator<Item = (&'a Precision, &'a Measured)> {
        let with_scenarios = move |goal| scenarios.iter().map(move |measured| (goal, measured));
        self.goals.iter().flat_map(with_scenarios)
    }
}
