//! Stops the engine when a frame's time is spent, so that it can go on in the next frame.

use std::sync::atomic::Ordering;
use std::time::Duration;

use bevy::ecs::prelude::*;
use bevy::platform::time::Instant;

use super::{Fallible, Halt, Run, RunError, Sim, Status};
use crate::formula::FaultKind;

/// Reading the clock costs as much as an event, so it and the flag that cancels are read after at most this many.
const MOST_CHECKS_BETWEEN_LOOKS: i32 = 32;
/// If two looks at the clock are further apart than this, the work is heavy, and every check looks.
const LONG_GAP: Duration = Duration::from_micros(100);
/// However small the budget, this many checks pass, so that each frame gets somewhere.
const FIRST_CHECKS: i32 = 4;

/// The time that the engine may take in each frame. Without this resource it takes all that its steps need.
///
/// When the time is spent the engine stops, in the middle of a step if need be, and goes on in the next frame.
/// Steps that did not fit are not made up for later. Results do not depend on where it stopped.
#[derive(Resource, Clone, Debug)]
pub struct FrameBudget {
    /// The time for all the ticks of one frame together.
    pub per_frame: Duration,
    /// How long work that cannot be split, such as one Flow stage, may overrun before the run is stopped as failed.
    pub give_up_after: Duration,
    spent: Duration,
}

impl FrameBudget {
    /// A budget that gives up after two seconds.
    pub fn new(per_frame: Duration) -> Self {
        Self {
            per_frame,
            give_up_after: Duration::from_secs(2),
            spent: Duration::ZERO,
        }
    }

    /// Whether the engine has used this frame's time.
    pub fn is_spent(&self) -> bool {
        !self.spent.is_zero() && self.spent >= self.per_frame
    }

    pub(super) fn start(&self) -> Stopwatch {
        let now = Instant::now();
        Stopwatch {
            started: now,
            allowed: self.per_frame.saturating_sub(self.spent),
            give_up_after: self.give_up_after,
            last_look: now,
            overdue_since: None,
            checks_between_looks: 1,
        }
    }

    pub(super) fn charge(&mut self, stopwatch: &Stopwatch) {
        // Even a coarse clock must show that the engine has had its turn.
        self.spent += stopwatch.started.elapsed().max(Duration::from_nanos(1));
    }
}

/// Gives the engine a new frame's time.
pub(super) fn renew(mut budget: ResMut<FrameBudget>) {
    budget.bypass_change_detection().spent = Duration::ZERO;
}

/// Times one turn of the engine against what is left of the budget.
pub(super) struct Stopwatch {
    started: Instant,
    allowed: Duration,
    give_up_after: Duration,
    last_look: Instant,
    /// When a look first found the time spent.
    overdue_since: Option<Instant>,
    checks_between_looks: i32,
}

impl Stopwatch {
    /// Whether a check has found the time spent.
    pub fn is_overdue(&self) -> bool {
        self.overdue_since.is_some()
    }

    /// How long the time is known to have been spent, if it is.
    fn look(&mut self) -> Option<Duration> {
        let now = Instant::now();
        if now - self.started >= self.allowed {
            self.checks_between_looks = 1;
            return Some(now - *self.overdue_since.get_or_insert(now));
        }
        self.checks_between_looks = if now - self.last_look > LONG_GAP {
            1
        } else {
            (2 * self.checks_between_looks).min(MOST_CHECKS_BETWEEN_LOOKS)
        };
        self.last_look = now;
        None
    }
}

/// Whether the work at hand can be left, and taken up again.
#[derive(Clone, Copy, PartialEq)]
enum Work {
    Resumable,
    Indivisible,
}

impl Sim<'_> {
    /// Stops if the run is cancelled or the frame's time is spent. The stage must be able to resume from here.
    #[inline]
    pub(super) fn checkpoint(&mut self) -> Fallible {
        self.run.check(|_| Work::Resumable)
    }

    /// A [`Self::checkpoint`], but for between the shifts of one instant, where the work cannot be taken up again.
    #[inline]
    pub(super) fn check_after_event(&mut self) -> Fallible {
        self.run.check(|run| match run.stale.is_unsettled {
            true => Work::Indivisible,
            false => Work::Resumable,
        })
    }

    /// Stops for good if the run is cancelled or far over its time. It is for long work that cannot resume.
    #[inline]
    pub(super) fn check_cancel(&mut self) -> Fallible {
        self.run.check(|_| Work::Indivisible)
    }
}

impl Run {
    /// Begins a turn of the engine, which is timed if there is a budget.
    pub(super) fn begin_turn(&mut self, stopwatch: Option<Stopwatch>) {
        self.checks_to_skip = if stopwatch.is_some() { FIRST_CHECKS - 1 } else { 0 };
        self.stopwatch = stopwatch;
    }

    #[inline]
    fn check(&mut self, work: impl Fn(&Self) -> Work) -> Fallible {
        self.checks_to_skip -= 1;
        if self.checks_to_skip < 0 {
            self.check_fully(work(self))
        } else {
            Ok(())
        }
    }

    #[cold]
    fn check_fully(&mut self, work: Work) -> Fallible {
        self.checks_to_skip = MOST_CHECKS_BETWEEN_LOOKS - 1;
        if self.cancel.load(Ordering::Relaxed) {
            self.status = Status::Cancelled;
            return Err(Halt);
        }
        let Some(stopwatch) = &mut self.stopwatch else {
            return Ok(());
        };
        let overrun = stopwatch.look();
        self.checks_to_skip = stopwatch.checks_between_looks - 1;
        match overrun {
            Some(_) if work == Work::Resumable => Err(Halt),
            Some(overrun) if overrun > stopwatch.give_up_after => Err(self.give_up()),
            _ => Ok(()),
        }
    }

    #[cold]
    fn give_up(&mut self) -> Halt {
        self.status = Status::Failed(RunError {
            element: "run".into(),
            span: None,
            time: self.time(),
            run: self.index,
            cause: "one move or firing takes too long to watch; \
                    run the scene for its results, or from the command line"
                .into(),
            kind: FaultKind::Other,
        });
        Halt
    }
}
