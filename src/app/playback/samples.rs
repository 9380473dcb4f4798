//! The values of the charts over the time of the run on the canvas.

use std::hash::BuildHasher;

use bevy::platform::hash::FixedHasher;
use bevy::prelude::*;

use super::transport::Playback;
use crate::app::document::Document;
use crate::app::drawing::LaidOut;
use crate::app::layout::{Phase, Respond};
use crate::diagram::{Ink, ink_of};
use crate::experiment::{Chart, default_charts};
use crate::model::Model;
use crate::prelude::{Run, SimulationWorld};
use crate::scene::blueprint::{ScopeId, Symbol};
use crate::scene::spec;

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
    /// The charts that the scene pins, or else the first few of its own.
    pub entries: Vec<spec::Chart>,
    pub lines: Vec<Line>,
}

pub(in crate::app) struct Line {
    pub chart: Chart,
    /// The colour of the element that it reads.
    pub ink: Ink,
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

fn ink_of_formula(formula: &str, model: &Model) -> Ink {
    let parts: Vec<_> = formula.split('.').collect();
    match model.blueprint.lookup_all(ScopeId::MAIN, &parts).first() {
        Some((Symbol::Element(id), _)) => ink_of(model.kind(*id)),
        _ => Ink::Objects,
    }
}

/// How long the stretches are that get one sample each, this far into a run.
fn gap(step: u64) -> u64 {
    (step / MOST_POINTS + 1).next_power_of_two()
}

/// The step that is sampled in the stretch that holds a step. Samples an even way apart would alias, and draw a queue
/// that is empty each midnight as always empty. So it is in a half picked by a hash, and so on down, which also makes
/// it one of the samples that were taken while stretches were shorter.
fn sampled_step(step: u64, gap: u64) -> u64 {
    let halves = (0..gap.ilog2()).rev().map(|power| 1_u64 << power);
    halves.fold(step - step % gap, |start, half| {
        let is_later = FixedHasher.hash_one((start, half)).count_ones() % 2 == 1;
        if is_later { start + half } else { start }
    })
}

impl Samples {
    pub fn entry_of(&self, formula: &str) -> Option<usize> {
        self.entries.iter().position(|entry| entry.formula.plain() == formula)
    }

    pub(super) fn steps_to_next(step: u64) -> u64 {
        let next_stretch = step - step % gap(step) + gap(step);
        match sampled_step(step, gap(step)) {
            own if own > step => own - step,
            _ => sampled_step(next_stretch, gap(next_stretch)) - step,
        }
    }

    pub(super) fn restart(&mut self, world: &mut World, model: &Model) {
        let line = |chart: Chart| Line {
            ink: ink_of_formula(&chart.group, model),
            chart,
            sampled: Vec::new(),
            present: None,
        };
        self.lines = self
            .entries
            .iter()
            .flat_map(|entry| Chart::lines_of(entry, model))
            .map(line)
            .collect();
        self.sample(world);
    }

    /// Adds a point to each line, if one is due.
    pub(super) fn sample(&mut self, world: &mut World) {
        let step = world.resource::<Run>().step();
        let is_sampled = |at: u64| at == 0 || at == sampled_step(at, gap(step));
        if !is_sampled(step) {
            return;
        }
        self.read_present(world);
        for line in &mut self.lines {
            if line.sampled.len() as u64 > MOST_POINTS {
                line.sampled.retain(|[time, _]| is_sampled(*time as u64));
            }
            line.sampled.extend(line.present);
        }
    }

    pub(super) fn read_present(&mut self, world: &mut World) {
        world.inspect(|run| {
            let time = run.run().time();
            for line in &mut self.lines {
                let value = run.read(&line.chart.probe).filter(|value| value.is_finite());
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
    let entries = match document.model().filter(|_| pinned.is_empty()) {
        Some(model) => default_charts(model)
            .take(DEFAULT_CHARTS)
            .map(|formula| spec::Chart::of(&formula))
            .collect(),
        None => pinned.clone(),
    };
    if entries != samples.entries {
        samples.entries = entries;
        playback.replay();
    }
}

#[cfg(test)]
mod tests {
    use super::Samples;

    #[test]
    fn samples_fall_on_every_hour_of_the_day_alike() {
        let steps = std::iter::successors(Some(0), |step| Some(step + Samples::steps_to_next(*step)));
        let late: Vec<u64> = steps.skip_while(|step| *step < 100_000).take(4800).collect();
        for hour in 0..24 {
            // 200 are expected, with a standard deviation of 14.
            let count = late.iter().filter(|step| *step % 24 == hour).count();
            assert!((130..270).contains(&count), "{count} at {hour}");
        }
    }
}
