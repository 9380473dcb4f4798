//! Combines the outcomes of a study into its findings.

use std::ops::ControlFlow;

use bevy::platform::collections::HashMap;

use super::runner::ROUND;
use super::series::Samples;
use super::statistic::Moments;
use super::{Band, Check, Outcome, Scenario, Study, Summary};
use crate::engine::RunResult;
use crate::model::{Column, Model};
use crate::scene::Problem;

/// An interval from fewer runs is too rough to stop on.
const FEWEST_RUNS: u64 = 20;
/// A random measure that has not varied yet may just be rare.
const FEWEST_EQUAL_RUNS: u64 = 1000;

/// What a study found.
#[derive(Clone, Debug)]
pub struct Findings {
    /// Each scenario, in the order given.
    pub scenarios: Vec<Measured>,
    /// Whether every [`Precision`] that was asked for was reached.
    pub is_precise: bool,
}

/// What a study found of one scenario.
#[derive(Clone, Debug)]
pub struct Measured {
    /// The scenario.
    pub scenario: Scenario,
    /// Its measures and warnings.
    pub summary: Summary,
    /// Its charts over time, if they were sampled.
    pub bands: Vec<Band>,
    /// By the places of the measures in the summary.
    differences: Vec<Moments>,
}

/// How a measure differs from the first scenario's, run by run on common random numbers.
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
}

impl Measured {
    /// How a measure differs from the first scenario's. The first has no differences.
    pub fn difference(&self, name: &str) -> Option<Difference> {
        let moments = self.differences.get(self.summary.measures.get_index_of(name)?)?;
        let (mean, half_width) = (moments.get(Column::Mean)?, moments.get(Column::HalfWidth));
        let noise = half_width.or((!self.scenario.model.is_random()).then_some(0.0));
        Some(Difference {
            mean,
            half_width,
            n: moments.n,
            is_real: noise.is_some_and(|noise| mean.abs() > noise),
        })
    }

    /// The scene's `expect` lines, tested.
    pub fn checks(&self) -> Vec<Check> {
        self.scenario
            .model
            .expectations()
            .iter()
            .map(|query| self.summary.check(query))
            .collect()
    }
}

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
        let half_width = super::number(width)
            .ok()
            .filter(|width| *width > 0.0)
            .ok_or_else(malformed)?;
        let measure = model.query(measure.trim())?.measure().ok_or_else(malformed)?.to_owned();
        Ok(Self {
            measure,
            half_width,
            is_relative: width.contains('%'),
        })
    }

    fn is_reached(&self, measured: &Measured) -> bool {
        let column = |column| measured.summary.column(&self.measure, column);
        let (Some(mean), Some(half_width), Some(n)) =
            (column(Column::Mean), column(Column::HalfWidth), column(Column::N))
        else {
            return false;
        };
        let fewest = if half_width == 0.0 && measured.scenario.model.is_random() {
            FEWEST_EQUAL_RUNS
        } else {
            FEWEST_RUNS
        };
        n >= fewest as f64 && half_width <= self.half_width * if self.is_relative { mean.abs() } else { 1.0 }
    }
}

/// Sums up outcomes, which must come in the order of [`Study::order`].
pub struct Collector {
    findings: Findings,
    precision: Vec<Precision>,
    samples: Vec<Samples>,
    /// The first scenario's results in the present round.
    baseline: HashMap<u64, RunResult>,
}

impl Collector {
    /// Starts with no runs.
    pub fn new(study: &Study) -> Self {
        let measured = |scenario: &Scenario| Measured {
            scenario: scenario.clone(),
            summary: Summary::new(&scenario.model),
            bands: Vec::new(),
            differences: Vec::new(),
        };
        let findings = Findings {
            scenarios: study.scenarios.iter().map(measured).collect(),
            is_precise: study.precision.is_empty(),
        };
        let samples = vec![Samples::default(); study.scenarios.len()];
        Self {
            findings,
            precision: study.precision.clone(),
            samples,
            baseline: HashMap::new(),
        }
    }

    /// Adds one outcome, and breaks off once the study is precise enough.
    pub fn add(&mut self, outcome: Outcome) -> ControlFlow<()> {
        let (place, count) = (outcome.scenario, self.findings.scenarios.len());
        let measured = &mut self.findings.scenarios[place];
        measured.summary.add(&outcome);
        self.samples[place].add(outcome.samples);
        if place > 0 {
            self.baseline
                .get(&(outcome.run % ROUND))
                .inspect(|first| compare(measured, &outcome.result, first));
        } else if count > 1 {
            self.baseline.insert(outcome.run % ROUND, outcome.result);
        }
        // Scenarios stop together, so that each run has its partner.
        let all = &self.findings.scenarios;
        if self.precision.is_empty() || all[count - 1].summary.runs != all[0].summary.runs {
            return ControlFlow::Continue(());
        }
        self.findings.is_precise = self
            .precision
            .iter()
            .all(|goal| all.iter().all(|measured| goal.is_reached(measured)));
        if self.findings.is_precise {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    }

    /// The findings.
    pub fn finish(mut self) -> Findings {
        for (measured, samples) in self.findings.scenarios.iter_mut().zip(self.samples) {
            measured.bands = samples.bands(&measured.scenario.model);
        }
        self.findings
    }
}

fn compare(measured: &mut Measured, result: &RunResult, first: &RunResult) {
    let Measured {
        summary, differences, ..
    } = measured;
    differences.resize(summary.measures.len(), Moments::default());
    for ((moments, value), base) in differences.iter_mut().zip(&result.values).zip(&first.values) {
        value.zip(*base).inspect(|(value, base)| moments.add(value - base));
    }
    if summary.measures.len() == result.values.len() {
        return;
    }
    let [own, base] = [result, first].map(|result| {
        result
            .extras
            .iter()
            .map(|extra| (&extra.name, extra.value))
            .collect::<HashMap<_, _>>()
    });
    for (place, name) in summary.measures.keys().enumerate().skip(result.values.len()) {
        let value = |extras: &HashMap<_, Option<f64>>| {
            extras
                .get(&name)
                .copied()
                .unwrap_or(summary.counts_from_zero(place).then_some(0.0))
        };
        value(&own)
            .zip(value(&base))
            .inspect(|(value, base)| differences[place].add(value - base));
    }
}
