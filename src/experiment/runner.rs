//! Spreads runs over threads, and hands their outcomes on in one fixed order.

use std::collections::BTreeMap;
use std::ops::{ControlFlow, Range};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use super::Study;
use super::series::Sampler;
use crate::engine::{RunError, RunResult, Simulation, Stretch};

/// Scenarios take turns in rounds of this many runs, so that only one round of the first is kept for comparing.
pub(super) const ROUND: u64 = 1024;
/// A thread takes about this much work at a time.
const BATCH_TIME: Duration = Duration::from_millis(2);
/// The outcomes that may wait behind a slow run, for each thread.
const MOST_HELD_UP: usize = 1024;

/// How an experiment is run, watched and stopped. Share it with the thread that shows progress.
#[derive(Debug)]
pub struct Control {
    threads: usize,
    is_cancelled: AtomicBool,
    /// Stops the runs under way: on cancelling, and when the rest are not needed.
    halt: Arc<AtomicBool>,
    done: AtomicU64,
    planned: AtomicU64,
}

impl Default for Control {
    /// Uses all cores.
    fn default() -> Self {
        Self::new(std::thread::available_parallelism().map_or(1, usize::from))
    }
}

impl Control {
    /// Uses this many threads.
    pub fn new(threads: usize) -> Self {
        Self {
            threads: threads.max(1),
            is_cancelled: AtomicBool::new(false),
            halt: Arc::default(),
            done: AtomicU64::new(0),
            planned: AtomicU64::new(0),
        }
    }

    /// Stops the experiment, even in the middle of a run.
    pub fn cancel(&self) {
        self.is_cancelled.store(true, Ordering::SeqCst);
        self.halt.store(true, Ordering::SeqCst);
    }

    /// Whether it has been cancelled.
    pub fn is_cancelled(&self) -> bool {
        self.is_cancelled.load(Ordering::SeqCst)
    }

    /// The flag that stops a run when this is cancelled, for [`crate::engine::Run::set_cancel_flag`].
    pub fn cancel_flag(&self) -> Arc<AtomicBool> {
        Arc::clone(&self.halt)
    }

    /// The runs that are done, and the most that there will be.
    pub fn progress(&self) -> (u64, u64) {
        (self.done.load(Ordering::Relaxed), self.planned.load(Ordering::Relaxed))
    }

    pub(super) fn count_done(&self, runs: u64) {
        self.done.fetch_add(runs, Ordering::Relaxed);
    }

    /// Expects at least this many runs from now on.
    pub(super) fn plan(&self, runs: u64) {
        self.planned
            .fetch_max(self.progress().0.saturating_add(runs), Ordering::Relaxed);
    }
}

/// One run of one scenario.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Outcome {
    /// The scenario's place in its study.
    pub scenario: usize,
    /// The run's index.
    pub run: u64,
    /// Its measures and warnings.
    pub result: RunResult,
    /// Each chart over each stretch of steps, if the run was sampled.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub samples: Vec<Vec<Option<Stretch>>>,
    /// Its events, and its steps in which something fired. Budgets count these, since a clock would differ each time.
    #[serde(skip)]
    pub work: u64,
}

/// Why no more outcomes come.
enum End {
    /// The study was cancelled, or has all that it needs.
    Halted,
    /// The model stopped a run.
    Failed(RunError),
}

/// The outcomes of some runs, and what cut them short, if anything did.
#[derive(Default)]
struct Batch {
    outcomes: Vec<Outcome>,
    end: Option<End>,
}

struct Queue {
    scenario: usize,
    run: u64,
    handed_out: u64,
    finished: BTreeMap<u64, Batch>,
}

struct Consumer<F> {
    consume: F,
    next: u64,
    end: Option<End>,
}

struct Shared<'a, F> {
    study: &'a Study,
    control: &'a Control,
    queue: Mutex<Queue>,
    consumer: Mutex<Consumer<F>>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Study {
    /// Gives each outcome to `consume`, until that breaks off. The order is that of [`Study::order`].
    pub fn for_each_run(
        &self,
        control: &Control,
        consume: impl FnMut(Outcome) -> ControlFlow<()> + Send,
    ) -> Result<(), RunError> {
        let count = (self.runs.end - self.runs.start).saturating_mul(self.scenarios.len() as u64);
        control.plan(count);
        let shared = Shared {
            study: self,
            control,
            queue: Mutex::new(Queue {
                scenario: 0,
                run: self.runs.start,
                handed_out: 0,
                finished: BTreeMap::new(),
            }),
            consumer: Mutex::new(Consumer {
                consume,
                next: 0,
                end: None,
            }),
        };
        std::thread::scope(|scope| {
            for _ in 1..count.min(control.threads as u64) {
                // If the system has no more threads, those that it gave do the work.
                std::thread::Builder::new().spawn_scoped(scope, || shared.work()).ok();
            }
            shared.work();
        });
        shared.hand_on();
        control.halt.store(false, Ordering::SeqCst);
        control.halt.fetch_or(control.is_cancelled(), Ordering::SeqCst);
        let end = lock(&shared.consumer).end.take();
        if let Some(End::Failed(error)) = end {
            Err(error)
        } else {
            Ok(())
        }
    }

    /// A key that sorts outcomes into the order in which a [`super::Collector`] must get them.
    pub fn order(outcome: &Outcome) -> (u64, usize, u64) {
        (outcome.run / ROUND, outcome.scenario, outcome.run)
    }
}

impl<F: FnMut(Outcome) -> ControlFlow<()>> Shared<'_, F> {
    fn work(&self) {
        let mut loaded: Option<(usize, Simulation, Sampler)> = None;
        let mut size = 1;
        while let Some((ticket, scenario, runs)) = self.take(size) {
            let model = &self.study.scenarios[scenario].model;
            let new_sampler = || Sampler::new(model, !self.study.sampled.is_empty());
            let (_, simulation, sampler) = match loaded.take() {
                Some(same) if same.0 == scenario => loaded.insert(same),
                Some((_, mut simulation, _)) => {
                    simulation.load(Arc::clone(model));
                    loaded.insert((scenario, simulation, new_sampler()))
                }
                None => loaded.insert((scenario, Simulation::new(Arc::clone(model)), new_sampler())),
            };
            simulation.run_mut().set_cancel_flag(self.control.cancel_flag());
            let (start, mut batch) = (Instant::now(), Batch::default());
            for run in runs {
                simulation.restart(run);
                let samples = if self.study.sampled.contains(&run) {
                    sampler.sample(simulation)
                } else {
                    Vec::new()
                };
                match simulation.finish() {
                    Ok(Some(result)) => batch.outcomes.push(Outcome {
                        scenario,
                        run,
                        result,
                        samples,
                        work: simulation.run().work(),
                    }),
                    other => {
                        batch.end = Some(other.err().map_or(End::Halted, End::Failed));
                        break;
                    }
                }
            }
            size = if start.elapsed() < BATCH_TIME {
                (2 * size).min(ROUND / 4)
            } else {
                size.div_ceil(2)
            };
            self.control.count_done(batch.outcomes.len() as u64);
            lock(&self.queue).finished.insert(ticket, batch);
            self.hand_on();
        }
    }

    /// The next runs to make. It waits while too many outcomes are held up behind a slow one.
    fn take(&self, size: u64) -> Option<(u64, usize, Range<u64>)> {
        let all = &self.study.runs;
        while !self.control.halt.load(Ordering::Relaxed) {
            let mut queue = lock(&self.queue);
            if queue.run >= all.end || self.study.scenarios.is_empty() {
                break;
            }
            if queue.finished.values().map(|batch| batch.outcomes.len()).sum::<usize>()
                > MOST_HELD_UP * self.control.threads
            {
                drop(queue);
                std::thread::sleep(Duration::from_micros(200));
                self.hand_on();
                continue;
            }
            let round = (queue.run / ROUND * ROUND).max(all.start)..((queue.run / ROUND + 1) * ROUND).min(all.end);
            let task = (
                queue.handed_out,
                queue.scenario,
                queue.run..(queue.run + size).min(round.end),
            );
            (queue.handed_out, queue.run) = (task.0 + 1, task.2.end);
            if queue.run == round.end {
                queue.scenario = (queue.scenario + 1) % self.study.scenarios.len();
                queue.run = if queue.scenario == 0 { round.end } else { round.start };
            }
            return Some(task);
        }
        None
    }

    /// Consumes the batches that are next in order, unless another thread is at it.
    fn hand_on(&self) {
        let Ok(mut consumer) = self.consumer.try_lock() else {
            return;
        };
        while consumer.end.is_none() {
            let Some(Batch { outcomes, end }) = lock(&self.queue).finished.remove(&consumer.next) else {
                return;
            };
            consumer.next += 1;
            let is_done = outcomes.into_iter().try_for_each(&mut consumer.consume).is_break();
            consumer.end = if is_done { Some(End::Halted) } else { end };
        }
        self.control.halt.store(true, Ordering::SeqCst);
    }
}
