//! The values of the charts over the time of the run on the canvas.

use bevy::prelude::*;

use super::transport::Playback;
use crate::app::document::Document;
use crate::app::drawing::LaidOut;
use crate::app::layout::{Phase, Respond};
use crate::experiment::default_charts;
use crate::model::{Model, Probe};
use crate::prelude::{Run, SimulationWorld};

/// A line has at most this many points. Beyond that, every other one is dropped.
const MOST_POINTS: u64 = 1500;
/// How many charts a scene gets that pins none.
const DEFAULT_CHARTS: usize = 2;

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Samples>()
        .add_systems(Respond, follow_scene.in_set(Phase::Follow));
}

#[derive(Resource, Default)]
pub(in crate::app) struct Samples {
    /// The formulas that the scene pins, or else the first few of its own.
    pub formulas: Vec<String>,
    pub lines: Vec<Line>,
}

pub(in crate::app) struct Line {
    pub formula: String,
    probe: Option<Probe>,
    sampled: Vec<[f64; 2]>,
    /// The value now, which may lie between two samples.
    present: Option<[f64; 2]>,
}

impl Line {
    /// Its times and values, up to the present.
    pub fn points(&self) -> impl Iterator<Item = [f64; 2]> + Clone {
        self.sampled.iter().copied().chain(self.present)
    }

    pub fn value(&self) -> Option<f64> {
        self.present.map(|[_, value]| value)
    }
}

/// How many steps apart the samples are, this far into a run.
fn gap(step: u64) -> u64 {
    step.div_ceil(MOST_POINTS).next_power_of_two()
}

impl Samples {
    pub(super) fn steps_to_next(step: u64) -> u64 {
        gap(step + 1) - step % gap(step + 1)
    }

    pub(super) fn restart(&mut self, world: &mut World, model: &Model) {
        let line = |formula: &String| Line {
            formula: formula.clone(),
            probe: model.probe(formula).ok(),
            sampled: Vec::new(),
            present: None,
        };
        self.lines = self.formulas.iter().map(line).collect();
        self.sample(world);
    }

    /// Adds a point to each line, if one is due.
    pub(super) fn sample(&mut self, world: &mut World) {
        let step = world.resource::<Run>().step();
        if !step.is_multiple_of(gap(step)) {
            return;
        }
        self.read_present(world);
        for line in &mut self.lines {
            if line.sampled.len() as u64 > MOST_POINTS {
                line.sampled
                    .retain(|[time, _]| (*time as u64).is_multiple_of(gap(step)));
            }
            line.sampled.extend(line.present);
        }
    }

    pub(super) fn read_present(&mut self, world: &mut World) {
        world.inspect(|run| {
            let time = run.run().time();
            for line in &mut self.lines {
                let value = line.probe.as_ref().and_then(|probe| run.read(probe));
                line.present = value.map(|value| [time, value]);
            }
        });
    }
}

fn follow_scene(
    mut laid_out: MessageReader<LaidOut>,
    document: Res<Document>,
    mut samples: ResMut<Samples>,
    mut playback: ResMut<Playback>,
) {
    if laid_out.read().count() == 0 {
        return;
    }
    let pinned = &document.scene().charts;
    let formulas: Vec<_> = match document.model().filter(|_| pinned.is_empty()) {
        Some(model) => default_charts(model).take(DEFAULT_CHARTS).collect(),
        None => pinned.iter().map(|chart| chart.plain()).collect(),
    };
    if formulas != samples.formulas {
        samples.formulas = formulas;
        playback.replay();
    }
}
