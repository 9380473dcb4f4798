//! How an experiment is watched and stopped from another thread.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

/// How an experiment is run, watched and stopped. Share it with the thread that shows progress.
#[derive(Debug)]
pub struct Control {
    pub(super) threads: usize,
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
        self.halt();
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

    pub(super) fn halt(&self) {
        self.halt.store(true, Ordering::SeqCst);
    }

    pub(super) fn is_halted(&self) -> bool {
        self.halt.load(Ordering::Relaxed)
    }

    /// Lets the next study run, unless the experiment has been cancelled.
    pub(super) fn resume(&self) {
        self.halt.store(false, Ordering::SeqCst);
        self.halt.fetch_or(self.is_cancelled(), Ordering::SeqCst);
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
