//! Measures over time, across runs.

use crate::engine::{Simulation, Status};
use crate::formula::quote_path;
use crate::model::{Model, Probe};
use crate::scene::Kind;

/// How many runs to sample: enough for a band, and a bound on time and memory.
pub const SAMPLED_RUNS: u64 = 200;
const POINTS: u64 = 120;
const DEFAULT_CHARTS: usize = 8;

/// A formula that is drawn over time.
#[derive(Clone, Debug)]
pub struct Chart {
    /// The formula.
    pub formula: String,
    /// It, compiled.
    pub probe: Probe,
}

/// Formulas for a scene's queues, then its pools, then its delays.
pub fn default_charts(model: &Model) -> impl Iterator<Item = String> {
    let of_kind = move |kinds: &'static [Kind], suffix: &'static str| {
        let elements = model.elements().filter(move |id| kinds.contains(&model.kind(*id)));
        elements.map(move |id| quote_path(model.name(id)) + suffix)
    };
    let stocks = of_kind(&[Kind::Pool], "").chain(of_kind(&[Kind::Register, Kind::TokenDelay], ""));
    let others = of_kind(&[Kind::Delay, Kind::Hold], ".inside").chain(of_kind(&[Kind::Sink], ".count"));
    of_kind(&[Kind::Resource], ".queue").chain(stocks).chain(others)
}

/// The charts that a scene pins, or else the first of [`default_charts`].
pub fn charts(model: &Model) -> Vec<Chart> {
    let mut formulas: Vec<_> = model.scene.charts.iter().map(|item| item.plain()).collect();
    if formulas.is_empty() {
        formulas.extend(default_charts(model).take(DEFAULT_CHARTS));
    }
    formulas
        .into_iter()
        .filter_map(|formula| {
            Some(Chart {
                probe: model.probe(&formula).ok()?,
                formula,
            })
        })
        .collect()
}

/// The steps at which charts are sampled.
fn sampled_steps(model: &Model) -> impl Iterator<Item = u64> + use<> {
    let (steps, points) = (model.settings.steps, model.settings.steps.min(POINTS));
    // An `End` may come long before the last step, so then the points crowd towards the start.
    let power = if model.elements().any(|id| model.kind(id) == Kind::End) {
        3
    } else {
        1
    };
    (0..=points).map(move |point| point.max(steps * point.pow(power) / points.pow(power)))
}

pub(super) struct Sampler {
    charts: Vec<Chart>,
    steps: Vec<u64>,
}

impl Sampler {
    pub fn new(model: &Model, is_wanted: bool) -> Self {
        Self {
            charts: if is_wanted { charts(model) } else { Vec::new() },
            steps: sampled_steps(model).collect(),
        }
    }

    /// Takes a run from its start through the sampled steps, or to its end.
    pub fn sample(&self, simulation: &mut Simulation) -> Vec<Vec<Option<f64>>> {
        let mut samples = vec![Vec::new(); self.charts.len()];
        for step in self.steps.iter().filter(|_| !self.charts.is_empty()) {
            let status = simulation.advance(step - simulation.run().step());
            if !matches!(status, Status::Running | Status::Finished) || simulation.run().step() < *step {
                break;
            }
            simulation.inspect(|run| {
                samples
                    .iter_mut()
                    .zip(&self.charts)
                    .for_each(|(line, chart)| line.push(run.read(&chart.probe)))
            });
        }
        samples
    }
}

/// A chart across runs.
#[derive(Clone, Debug, PartialEq)]
pub struct Band {
    /// The chart's formula.
    pub formula: String,
    /// Its points, for as long as any run lasted.
    pub points: Vec<BandPoint>,
}

/// A chart across the sampled runs that reached one step.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BandPoint {
    /// The step.
    pub step: u64,
    /// How many runs reached it and had a value.
    pub runs: usize,
    /// Their mean.
    pub mean: f64,
    /// Their 5th, 25th, 50th, 75th and 95th percentiles.
    pub percentiles: [f64; 5],
}

/// For each chart and sampled step, the values of the runs.
#[derive(Clone, Default)]
pub(super) struct Samples(Vec<Vec<Vec<f64>>>);

impl Samples {
    pub fn add(&mut self, run: Vec<Vec<Option<f64>>>) {
        self.0.resize(self.0.len().max(run.len()), Vec::new());
        for (chart, line) in self.0.iter_mut().zip(run) {
            chart.resize(chart.len().max(line.len()), Vec::new());
            chart
                .iter_mut()
                .zip(line)
                .for_each(|(values, value)| values.extend(value));
        }
    }

    pub fn bands(self, model: &Model) -> Vec<Band> {
        let point = |(mut values, step): (Vec<f64>, u64)| {
            values.sort_unstable_by(f64::total_cmp);
            let runs = values.len();
            let percentiles = || [5, 25, 50, 75, 95].map(|percent| values[(runs * percent).div_ceil(100) - 1]);
            (runs > 0).then(|| BandPoint {
                step,
                runs,
                mean: values.iter().sum::<f64>() / runs as f64,
                percentiles: percentiles(),
            })
        };
        let charts = if self.0.is_empty() { Vec::new() } else { charts(model) };
        let band = |(steps, chart): (Vec<_>, Chart)| Band {
            formula: chart.formula,
            points: steps.into_iter().zip(sampled_steps(model)).filter_map(point).collect(),
        };
        self.0.into_iter().zip(charts).map(band).collect()
    }
}
