//! Spreads runs over threads, and hands their outcomes on in one fixed order.

use std::collections::BTreeMap;
use std::ops::{ControlFlow, Range};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use super::distribution::{self, Shares};
use super::series::Sampler;
use super::{Control, Study};
use crate::engine::{RunError, RunResult, Simulation, Stretch};

/// Scenarios take turns in rounds of this many runs, so that only one round of the baseline is kept for comparing.
pub(super) const ROUND: u64 = 1024;
/// A thread takes about this much work at a time.
const BATCH_TIME: Duration = Duration::from_millis(2);
/// The outcomes that may wait behind a slow run, for each thread.
const MOST_HELD_UP: usize = 1024;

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
    /// The share of its time that some levels spent at each value, if the run was sampled.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub distributions: Vec<Shares>,
    /// Its events, and its steps in which something fired. Budgets count these, since a clock would differ each time.
    #[serde(skip)]
    pub work: u64,
}

/// The first run of a scenario that the model stopped.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Failed {
    pub scenario: usize,
    pub error: RunError,
}

/// Makes runs of one scenario after another, on one thread.
pub(super) struct Worker<'a> {
    study: &'a Study,
    scenario: usize,
    pub simulation: Simulation,
    sampler: Sampler,
}

impl<'a> Worker<'a> {
    pub fn new(study: &'a Study, scenario: usize, control: &Control) -> Self {
        let model = &study.scenarios[scenario].model;
        let mut simulation = Simulation::new(Arc::clone(model));
        simulation.run_mut().set_cancel_flag(control.cancel_flag());
        simulation.run_mut().is_only_for_results = true;
        Self {
            study,
            scenario,
            simulation,
            sampler: Sampler::new(model, !study.sampled.is_empty()),
        }
    }

    fn switch_to(&mut self, scenario: usize) {
        if scenario != self.scenario {
            let model = &self.study.scenarios[scenario].model;
            self.scenario = scenario;
            self.simulation.load(Arc::clone(model));
            self.sampler = Sampler::new(model, !self.study.sampled.is_empty());
        }
    }

    /// Makes one run, which has no outcome if it is cancelled.
    pub fn run(&mut self, run: u64) -> Result<Option<Outcome>, Failed> {
        let scenario = self.scenario;
        self.simulation.restart(run);
        let is_sampled = self.study.sampled.contains(&run);
        let samples = if is_sampled {
            self.sampler.sample(&mut self.simulation)
        } else {
            Vec::new()
        };
        let result = self.simulation.finish().map_err(|error| Failed { scenario, error })?;
        let distributions = if is_sampled {
            distribution::of_run(&self.study.scenarios[scenario].model, &mut self.simulation)
        } else {
            Vec::new()
        };
        Ok(result.map(|result| Outcome {
            scenario,
            run,
            result,
            samples,
            distributions,
            work: self.simulation.run().work(),
        }))
    }
}

/// Some runs of one scenario that a thread has taken on.
struct Task {
    /// Its place in the order of all tasks.
    ticket: u64,
    scenario: usize,
    runs: Range<u64>,
}

/// What a task gave.
struct Batch {
    scenario: usize,
    outcomes: Vec<Outcome>,
    end: BatchEnd,
}

enum BatchEnd {
    Complete,
    /// The study was cancelled, or has all that it needs.
    Halted,
    Failed(Failed),
}

struct Queue {
    /// The next run to hand out, and its scenario.
    scenario: usize,
    run: u64,
    next_ticket: u64,
    /// Whether a run of each scenario has failed, so that its later ones are not needed.
    has_failed: Vec<bool>,
    finished: BTreeMap<u64, Batch>,
}

struct Consumer<F> {
    consume: F,
    next_ticket: u64,
    /// Whether each scenario's failure has been handed on.
    has_failed: Vec<bool>,
    failures: usize,
    is_done: bool,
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
    /// Gives each outcome to `consume`, until that breaks off. A scenario's failure is the last that it gives.
    ///
    /// They come round by round, and within a round scenario by scenario.
    pub(crate) fn for_each_run(
        &self,
        control: &Control,
        consume: impl FnMut(Result<Outcome, Failed>) -> ControlFlow<()> + Send,
    ) {
        let count = (self.runs.end - self.runs.start).saturating_mul(self.scenarios.len() as u64);
        if count == 0 {
            return;
        }
        control.plan(count);
        let shared = Shared {
            study: self,
            control,
            queue: Mutex::new(Queue {
                scenario: 0,
                run: self.runs.start,
                next_ticket: 0,
                has_failed: vec![false; self.scenarios.len()],
                finished: BTreeMap::new(),
            }),
            consumer: Mutex::new(Consumer {
                consume,
                next_ticket: 0,
                has_failed: vec![false; self.scenarios.len()],
                failures: 0,
                is_done: false,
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
        control.resume();
    }

    /// The study's runs in the round that holds this one.
    pub(super) fn round_of(&self, run: u64) -> Range<u64> {
        let start = run / ROUND * ROUND;
        start.max(self.runs.start)..(start + ROUND).min(self.runs.end)
    }
}

impl Queue {
    /// The next runs of a scenario that has not failed, at most this many.
    fn next_task(&mut self, study: &Study, size: u64) -> Option<Task> {
        while self.run < study.runs.end {
            let round = study.round_of(self.run);
            let scenario = self.scenario;
            let is_skipped = self.has_failed[scenario];
            let runs = self.run..round.end.min(self.run + if is_skipped { ROUND } else { size });
            self.run = runs.end;
            if runs.end == round.end {
                self.scenario = (scenario + 1) % study.scenarios.len();
                self.run = if self.scenario == 0 { round.end } else { round.start };
            }
            if !is_skipped {
                let ticket = self.next_ticket;
                self.next_ticket += 1;
                return Some(Task { ticket, scenario, runs });
            }
        }
        None
    }
}

impl<F: FnMut(Result<Outcome, Failed>) -> ControlFlow<()>> Consumer<F> {
    fn take(&mut self, batch: Batch) -> ControlFlow<()> {
        if self.has_failed[batch.scenario] {
            return ControlFlow::Continue(());
        }
        batch.outcomes.into_iter().map(Ok).try_for_each(&mut self.consume)?;
        match batch.end {
            BatchEnd::Complete => ControlFlow::Continue(()),
            BatchEnd::Halted => ControlFlow::Break(()),
            BatchEnd::Failed(failed) => {
                self.has_failed[batch.scenario] = true;
                self.failures += 1;
                self.is_done = self.failures == self.has_failed.len();
                (self.consume)(Err(failed))
            }
        }
    }
}

impl<F: FnMut(Result<Outcome, Failed>) -> ControlFlow<()>> Shared<'_, F> {
    fn work(&self) {
        let mut worker = None;
        let mut size = 1;
        while let Some(Task { ticket, scenario, runs }) = self.take(size) {
            let worker = worker.get_or_insert_with(|| Worker::new(self.study, scenario, self.control));
            worker.switch_to(scenario);
            let start = Instant::now();
            let batch = run_batch(worker, runs);
            size = if start.elapsed() < BATCH_TIME {
                (2 * size).min(ROUND / 4)
            } else {
                size.div_ceil(2)
            };
            self.control.count_done(batch.outcomes.len() as u64);
            let mut queue = lock(&self.queue);
            queue.has_failed[scenario] |= matches!(batch.end, BatchEnd::Failed(_));
            queue.finished.insert(ticket, batch);
            drop(queue);
            self.hand_on();
        }
    }

    /// The next runs to make. It waits while too many outcomes are held up behind a slow one.
    fn take(&self, size: u64) -> Option<Task> {
        while !self.control.is_halted() {
            let mut queue = lock(&self.queue);
            let held_up: usize = queue.finished.values().map(|batch| batch.outcomes.len()).sum();
            if held_up <= MOST_HELD_UP * self.control.threads {
                return queue.next_task(self.study, size);
            }
            drop(queue);
            std::thread::sleep(Duration::from_micros(200));
            self.hand_on();
        }
        None
    }

    /// Consumes the batches that are next in order, unless another thread is at it.
    fn hand_on(&self) {
        let Ok(mut consumer) = self.consumer.try_lock() else {
            return;
        };
        while !consumer.is_done {
            let Some(batch) = lock(&self.queue).finished.remove(&consumer.next_ticket) else {
                return;
            };
            consumer.next_ticket += 1;
            let flow = consumer.take(batch);
            consumer.is_done |= flow.is_break();
        }
        self.control.halt();
    }
}

fn run_batch(worker: &mut Worker, mut runs: Range<u64>) -> Batch {
    let mut outcomes = Vec::new();
    let end = loop {
        match runs.next().map(|run| worker.run(run)) {
            None => break BatchEnd::Complete,
            Some(Ok(Some(outcome))) => outcomes.push(outcome),
            Some(Ok(None)) => break BatchEnd::Halted,
            Some(Err(failed)) => break BatchEnd::Failed(failed),
        }
    };
    Batch {
        scenario: worker.scenario,
        outcomes,
        end,
    }
}
