//! Trial runs of a discovered scene. They take about as long whatever the size of the log.

use super::scene::{self, CASES};
use super::{Process, Tables};
use crate::clock::WEEK;
use crate::logs::LogError;
use crate::model::{Model, Overrides};
use crate::scene::Scene;

/// The effort of one round of fitting, and of the last comparison. An event of a simple process takes 1.
const ROUND_EFFORT: f64 = 70_000.0;
const COMPARISON_EFFORT: f64 = 150_000.0;
/// A run of a larger log is cut to this.
const RUN_EFFORT: f64 = 48_000.0;
/// What an event takes for each step that a hub chooses among, and what a change of a schedule takes.
const WAY_EFFORT: f64 = 0.04;
const CHANGE_EFFORT: f64 = 0.15;
const MOST_RUNS: u64 = 30;
const FEWEST_COMPARED: u64 = 4;

/// The size of one trial run.
pub(super) struct Trial {
    /// Its share of the log's cases.
    share: f64,
    effort: f64,
}

impl Trial {
    pub fn of(process: &Process) -> Self {
        let Process { log, routes, .. } = process;
        let ways = if routes.needs_hub() { routes.stops.len() } else { 0 };
        let changes = process
            .staffing
            .iter()
            .map(|staffing| staffing.rota.values().chunk_by(f64::eq).count());
        let changes = changes.sum::<usize>() as f64 * (log.span().end - log.span().start) / WEEK;
        let whole = log.events.len() as f64 * (1.0 + WAY_EFFORT * ways as f64) + CHANGE_EFFORT * changes;
        let effort = whole.min(RUN_EFFORT);
        Self {
            share: effort / whole,
            effort,
        }
    }

    pub fn runs_in_a_round(&self) -> u64 {
        ((ROUND_EFFORT / self.effort).round() as u64).min(MOST_RUNS)
    }

    pub fn runs_to_compare(&self) -> u64 {
        ((COMPARISON_EFFORT / self.effort) as u64).clamp(FEWEST_COMPARED, MOST_RUNS)
    }

    /// The scene as it now stands, cut to this size.
    pub fn model(&self, process: &Process) -> Result<Model, LogError> {
        let log = &process.log;
        let cases = (self.share * log.cases().len() as f64).ceil();
        // The `End` stops a run with its last case, so it may be as long as the scene says.
        let overrides = Overrides {
            params: vec![(CASES.to_owned(), cases.to_string())],
            ..Overrides::default()
        };
        let text = scene::write(process, "", Tables::Inside).definition.to_ron();
        let scene = Scene::parse(text, None).map_err(|problem| vec![problem]);
        let model = scene.and_then(|scene| Model::compile(scene, &overrides));
        model.map_err(|problems| format!("its scene would be at fault: {}", problems[0].message).into())
    }
}
