//! Loads and runs a generated scene, and has its importer mend whatever is still at fault.

use std::collections::HashSet;
use std::hash::Hash;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use super::ImportError;
use super::report::Report;
use crate::engine::{Simulation, Status};
use crate::model::{Model, Overrides, Settings};
use crate::scene::spec::Definition;
use crate::scene::{Problem, Scene, Section};

/// The bytes of scene that may be compiled in all, so that many faults in a large file cannot take long.
const MAX_COMPILED: usize = 200 << 20;
const MAX_ROUNDS: usize = 300;
/// The steps that a trial may take, times the elements of the scene.
const MAX_WORK: u64 = 5_000_000;
const MAX_RUNS: u64 = 20;
const MIN_STEPS: u64 = 100;
/// Keeps a trial small in memory. Reaching it is no fault of the scene.
const MAX_OBJECTS: u64 = 200_000;
/// A step has no bound on its time, so the clock ends a trial that the bounds above do not.
const PATIENCE: Duration = Duration::from_secs(10);

/// An entry of a scene that is at fault.
#[derive(Clone, Copy)]
pub(super) enum Culprit {
    /// A param of the top level, by its position.
    Param(usize),
    /// An element, by its agent's place in [`Scene::agents`] and its own in its section.
    Element {
        agent: usize,
        section: Section,
        index: usize,
    },
}

/// A scene that an importer can write again after a repair.
pub(super) trait Draft {
    /// What tells its elements apart.
    type Key: Copy + Eq + Hash;

    fn definition(&mut self) -> Result<Definition, ImportError>;

    /// What an entry of the last definition was made from, if that can be mended.
    fn key(&self, culprit: Culprit) -> Option<Self::Key>;

    /// Repairs or drops a field, or the element if `field` is empty, and tells whether anything changed.
    fn mend(&mut self, key: Self::Key, field: &'static str, cause: &str) -> bool;

    fn report(&mut self) -> &mut Report;
}

/// The text of the draft once it loads. What still stops its runs then is reported.
pub(super) fn sound_text(draft: &mut impl Draft) -> Result<String, ImportError> {
    let (mut compiled, mut patience) = (0, PATIENCE);
    for round in 0.. {
        let text = draft.definition()?.to_ron();
        compiled += text.len();
        let scene = Scene::parse(text.as_str(), None).map(Arc::new);
        let scene =
            scene.map_err(|problem| ImportError(format!("it cannot be made into a scene: {}", problem.message)))?;
        let (problems, loads) = match load(&scene) {
            Err(problems) => (problems, false),
            Ok(model) => match first_stop(model, &mut patience) {
                None => return Ok(text),
                Some(problem) => (vec![problem], true),
            },
        };
        let can_go_on = round < MAX_ROUNDS && compiled < MAX_COMPILED;
        let faults = problems.iter().filter(|_| can_go_on).filter_map(|problem| {
            let (culprit, field) = culprit_at(&scene, problem.span.as_ref()?.start)?;
            Some((draft.key(culprit)?, field, &problem.message))
        });
        let (mut seen, mut has_changed) = (HashSet::new(), false);
        for (key, field, cause) in Vec::from_iter(faults) {
            if seen.insert(key) {
                has_changed |= draft.mend(key, field, cause);
            }
        }
        match problems.first().map_or("", |problem| &problem.message) {
            _ if has_changed => {}
            cause if loads => {
                draft
                    .report()
                    .general(format!("the scene needs an edit before it runs to its end: {cause}"));
                return Ok(text);
            }
            cause => return Err(ImportError(format!("it cannot be made into a scene: {cause}"))),
        }
    }
    Err(ImportError("it has too many faults".into()))
}

/// The entry at an offset of a scene's text, and its field there, which is empty if there is none.
fn culprit_at(scene: &Scene, offset: usize) -> Option<(Culprit, &'static str)> {
    let params = scene.agents[0].written_in("params");
    if let Some(index) = params.iter().position(|param| param.span().contains(&offset)) {
        return Some((Culprit::Param(index), ""));
    }
    let place = scene.places().find(|place| scene[*place].span().contains(&offset))?;
    let (element, written) = (&scene[place], scene.written(&scene[place]));
    let entry = written.entries().iter().find(|entry| entry.span().contains(&offset));
    let field = entry.and_then(|entry| element.kind.field(&entry.key));
    let culprit = Culprit::Element {
        agent: place.agent,
        section: element.kind.section(),
        index: element.index,
    };
    Some((culprit, field.map_or("", |field| field.name)))
}

fn load(scene: &Arc<Scene>) -> Result<Model, Vec<Problem>> {
    let steps = Some(Settings::of(scene, &Overrides::default()).0.steps.max(MIN_STEPS));
    Model::compile(
        Arc::clone(scene),
        &Overrides {
            steps,
            ..Overrides::default()
        },
    )
}

/// What stops one of the model's first runs, as far as there is time to look.
fn first_stop(mut model: Model, patience: &mut Duration) -> Option<Problem> {
    model.settings.max_objects = MAX_OBJECTS;
    let work = MAX_WORK / (model.elements().count() as u64 + 1);
    let steps = model.settings.steps.min(work).max(1);
    let runs = (work / steps).clamp(1, MAX_RUNS);
    let (cancel, (done, wait), started) = (Arc::new(AtomicBool::new(false)), mpsc::channel::<()>(), Instant::now());
    let (flag, limit) = (Arc::clone(&cancel), *patience);
    let timer = std::thread::spawn(move || {
        wait.recv_timeout(limit).ok();
        flag.store(true, Ordering::Relaxed);
    });
    let mut simulation = Simulation::new(model);
    simulation.run_mut().set_cancel_flag(cancel);
    let stop = (0..runs).find_map(|run| {
        simulation.restart(run);
        if let Status::Failed(error) = simulation.advance(steps) {
            Some(error.into())
        } else {
            None
        }
    });
    drop(done);
    timer.join().ok();
    *patience = patience.saturating_sub(started.elapsed());
    stop.filter(|stop: &Problem| !stop.message.contains("`max_objects`"))
}
