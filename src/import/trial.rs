//! Loads and runs a generated scene, and has its importer mend whatever is still at fault.

use std::collections::HashSet;
use std::hash::Hash;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use super::ImportError;
use super::draft::Page;
use super::report::Report;
use crate::engine::{Simulation, Status};
use crate::model::{Model, Overrides};
use crate::scene::{Problem, Scene};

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

/// A scene that an importer can write again after a repair.
pub(super) trait Draft {
    /// What tells its elements apart.
    type Key: Copy + Eq + Hash;

    fn write(&mut self) -> Page<Self::Key>;

    /// Repairs or drops a field, or the element if `field` is empty, and tells whether anything changed.
    fn mend(&mut self, key: Self::Key, field: &'static str, cause: &str) -> bool;

    fn report(&mut self) -> &mut Report;
}

/// The text of the draft once it loads. What still stops its runs then is reported.
pub(super) fn sound_text(draft: &mut impl Draft) -> Result<String, ImportError> {
    let (mut compiled, mut patience) = (0, PATIENCE);
    for round in 0.. {
        let page = draft.write();
        compiled += page.text.len();
        let (problems, loads) = match load(&page.text) {
            Err(problems) => (problems, false),
            Ok(model) => match first_stop(model, &mut patience) {
                None => return Ok(page.text),
                Some(problem) => (vec![problem], true),
            },
        };
        let (mut seen, mut has_changed) = (HashSet::new(), false);
        for problem in problems
            .iter()
            .filter(|_| round < MAX_ROUNDS && compiled < MAX_COMPILED)
        {
            if let Some((key, field)) = problem.span.as_ref().and_then(|span| page.at(span.start))
                && seen.insert(key)
            {
                has_changed |= draft.mend(key, field, &problem.message);
            }
        }
        match problems.first().map_or("", |problem| &problem.message) {
            _ if has_changed => {}
            cause if loads => {
                draft
                    .report()
                    .general(format!("the scene needs an edit before it runs to its end: {cause}"));
                return Ok(page.text);
            }
            cause => return Err(ImportError(format!("it cannot be made into a scene: {cause}"))),
        }
    }
    Err(ImportError("it has too many faults".into()))
}

fn load(text: &str) -> Result<Model, Vec<Problem>> {
    let scene = Scene::parse(text, None).map_err(|problem| vec![problem])?;
    let steps = Some(
        crate::model::Settings::of(&scene, &Overrides::default())
            .0
            .steps
            .max(MIN_STEPS),
    );
    Model::compile(
        scene,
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
