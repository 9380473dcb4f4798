//! Measures over time, across runs.

use std::sync::Arc;

use super::chart::{Chart, Role, charts};
use crate::engine::{Plotter, Simulation, Stretch};
use crate::model::Model;
use crate::scene::Kind;

/// How many runs to sample: enough for a band, and a bound on time and memory.
pub const SAMPLED_RUNS: u64 = 200;
const POINTS: u64 = 120;

/// The last step of each stretch of a series.
fn sampled_steps(model: &Model) -> impl Iterator<Item = u64> + use<> {
    let steps = model.settings.steps;
    let points = steps.min(POINTS);
    // An `End` may come long before the last step, so then the points crowd towards the start.
    let ends_the_run = |id| model.kind(id) == Kind::End && model.blueprint[model.scope_of(id)].copy.is_none();
    let power = if model.elements().any(ends_the_run) { 3 } else { 1 };
    (0..=points).map(move |point| point.max(steps * point.pow(power) / points.pow(power)))
}

pub(super) struct Sampler {
    charts: Vec<Chart>,
    steps: Arc<[u64]>,
}

impl Sampler {
    pub fn new(model: &Model, is_wanted: bool) -> Self {
        Self {
            charts: if is_wanted { charts(model) } else { Vec::new() },
            steps: sampled_steps(model).collect(),
        }
    }

    /// Takes a run from its start through its `steps`, or to its end, and gives each chart's stretches.
    pub fn sample(&self, simulation: &mut Simulation) -> Vec<Vec<Option<Stretch>>> {
        let Some(last) = self.steps.last().filter(|_| !self.charts.is_empty()) else {
            return Vec::new();
        };
        let probes = self.charts.iter().map(|chart| chart.probe.clone());
        simulation.start_plotting(Plotter::new(probes, Arc::clone(&self.steps)));
        simulation.advance(*last);
        simulation.finish_plotting()
    }
}

/// A chart across runs.
#[derive(Clone, Debug, PartialEq)]
pub struct Band {
    /// The chart's formula.
    pub formula: String,
    /// The formula of its entry in `charts`. The lines of one list share it.
    pub group: String,
    /// Which of that entry's lines it is.
    pub role: Role,
    /// That entry's label.
    pub label: Option<String>,
    /// Whether that entry asks for a logarithmic scale.
    pub is_log: bool,
    /// Its points, for as long as any run lasted.
    pub points: Vec<BandPoint>,
}

/// A chart over one stretch of steps, across the sampled runs that reached it. Each run gives its mean over the stretch.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BandPoint {
    /// The last step of the stretch.
    pub step: u64,
    /// How many runs reached it and had a value.
    pub runs: usize,
    /// Their mean.
    pub mean: f64,
    /// Their 5th, 25th, 50th, 75th and 95th percentiles.
    pub percentiles: [f64; 5],
    /// The least value at the end of any of its steps, in any of those runs.
    pub min: f64,
    /// The greatest.
    pub max: f64,
}

impl BandPoint {
    fn of(mut runs: Vec<Stretch>, step: u64) -> Option<Self> {
        runs.sort_unstable_by(|a, b| a.mean.total_cmp(&b.mean));
        let least = runs.first()?.mean;
        let count = runs.len();
        Some(Self {
            step,
            runs: count,
            mean: least + runs.iter().map(|run| (run.mean - least) / count as f64).sum::<f64>(),
            percentiles: [5, 25, 50, 75, 95].map(|percent| runs[(count * percent).div_ceil(100) - 1].mean),
            min: runs.iter().map(|run| run.min).fold(f64::INFINITY, f64::min),
            max: runs.iter().map(|run| run.max).fold(f64::NEG_INFINITY, f64::max),
        })
    }
}

/// For each chart and stretch, what the runs gave.
#[derive(Clone, Default)]
pub(super) struct Samples(Vec<Vec<Vec<Stretch>>>);

impl Samples {
    pub fn add(&mut self, run: Vec<Vec<Option<Stretch>>>) {
        self.0.resize(self.0.len().max(run.len()), Vec::new());
        for (chart, line) in self.0.iter_mut().zip(run) {
            chart.resize(chart.len().max(line.len()), Vec::new());
            for (runs, stretch) in chart.iter_mut().zip(line) {
                runs.extend(stretch);
            }
        }
    }

    pub fn bands(self, model: &Model) -> Vec<Band> {
        let charts = if self.0.is_empty() { Vec::new() } else { charts(model) };
        let band = |(stretches, chart): (Vec<_>, Chart)| {
            let stretches = stretches.into_iter().zip(sampled_steps(model));
            Band {
                formula: chart.formula,
                group: chart.group,
                role: chart.role,
                label: chart.label,
                is_log: chart.is_log,
                points: stretches.filter_map(|(runs, step)| BandPoint::of(runs, step)).collect(),
            }
        };
        self.0.into_iter().zip(charts).map(band).collect()
    }
}
