//! The waiting that neither queues nor calendars explain.
//!
//! If a role had a unit free while a case was waiting, the case was not yet in its queue. So a delay lasts at least until
//! the last such moment, and the rest of the wait is left to the queue.

use std::ops::Range;

use super::hours::within_hours;
use super::staffing::Business;
use super::weekly::{SLOT, Weekly};
use super::{rates_of, rounded};
use crate::clock::MINUTE;
use crate::logs::{Event, Log};

/// A unit that is free for less than a minute, or than this share of a task, is only moving on to the next.
const SHARE_OF_A_TASK: f64 = 0.1;
/// Fewer delays than this do not show their spread.
const ENOUGH_FOR_A_SPREAD: f64 = 3.0;
/// The gamma shapes that are written. The upper one is nearly a constant.
const SHAPES: Range<f64> = 0.02..400.0;

/// The delays before some events, in seconds at the log's pace.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Delays {
    events: f64,
    /// How many were delayed at all.
    delayed: f64,
    pub sum: f64,
    squares: f64,
    /// The whole of their waits, queues included.
    pub waits: f64,
}

/// A chance of a delay, and the gamma distribution of its minutes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct DelayLaw {
    pub chance: f64,
    pub shape: f64,
    pub scale: f64,
}

impl DelayLaw {
    pub const NONE: Self = Self {
        chance: 0.0,
        shape: 1.0,
        scale: 1.0,
    };
}

impl Delays {
    /// Those of one event, which could have started at `ready`.
    pub fn before(event: &Event, ready: f64, free: &FreeSpells, pace: &Weekly) -> Self {
        let until = |time: f64| {
            if time > ready {
                pace.area(ready, time).max(0.0)
            } else {
                0.0
            }
        };
        // An event that takes no time leaves its unit free, so a spell that begins with it counts too.
        let margin = if event.start == event.end { 1.0 } else { 0.0 };
        let delay = until(free.last_before(event.start + margin).min(event.start));
        Self {
            events: 1.0,
            delayed: f64::from(delay > 0.0),
            sum: delay,
            squares: delay * delay,
            waits: until(event.start),
        }
    }

    pub fn merge(&mut self, other: &Self) {
        self.events += other.events;
        self.delayed += other.delayed;
        self.sum += other.sum;
        self.squares += other.squares;
        self.waits += other.waits;
    }

    /// The law with their mean times `stretch`, and their shape times `steadiness`. Too few take their shape from some more.
    ///
    /// The moments are matched, and not the likelihood, since a cycle time is a sum in which only the long delays count.
    pub fn law(&self, more: &Self, stretch: f64, steadiness: f64) -> DelayLaw {
        let shape = steadiness * [self, more].into_iter().find_map(Self::shape).unwrap_or(1.0);
        let mean = if self.delayed > 0.0 {
            self.sum / self.delayed
        } else {
            MINUTE
        };
        DelayLaw {
            chance: rounded(self.delayed / self.events.max(1.0)),
            shape: rounded(shape),
            scale: rounded(stretch * mean / MINUTE / shape),
        }
    }

    fn shape(&self) -> Option<f64> {
        let mean = self.sum / self.delayed;
        let variance = (self.squares / self.delayed - mean * mean).max(0.0);
        (self.delayed >= ENOUGH_FOR_A_SPREAD).then(|| (mean * mean / variance).clamp(SHAPES.start, SHAPES.end))
    }
}

/// How fast delays pass at each time of the week: as fast as the log's work gets started, and on average at 1 within hours.
///
/// So delays end when real ones do, and do not all pile up for the morning.
pub(super) fn pace(log: &Log, business: &Business) -> Weekly {
    let starts = log
        .events
        .iter()
        .map(|event| within_hours(event.start, &business.hours));
    let Some(rates) = rates_of(starts).as_ref().map(Weekly::of_rates) else {
        return Weekly::of(|_| 1.0);
    };
    let usual = rates.sum() / business.hours.sum();
    Weekly::of(|slot| {
        if rates.is_level() {
            1.0
        } else {
            rounded(rates.values()[slot] / usual)
        }
    })
}

/// The spells in which a role had a unit at work with nothing to do, in order.
pub(super) struct FreeSpells(Vec<Range<f64>>);

impl FreeSpells {
    /// From a role's events and its rota, since the start of the log.
    pub fn of<'a>(events: impl Iterator<Item = &'a Event> + Clone, rota: &Weekly, since: f64) -> Self {
        let mut changes: Vec<_> = events
            .clone()
            .flat_map(|event| [(event.start, 1.0), (event.end, -1.0)])
            .collect();
        changes.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let mut spells = Vec::<Range<f64>>::new();
        let mut now = since;
        let mut busy = 0.0;
        for (time, change) in &changes {
            while now < *time {
                let until = time.min((now.div_euclid(SLOT) + 1.0) * SLOT);
                match spells.last_mut() {
                    _ if busy >= rota.at(now) => {}
                    Some(spell) if spell.end == now => spell.end = until,
                    _ => spells.push(now..until),
                }
                now = until;
            }
            busy += change;
        }
        let mean_task = events.map(|event| event.end - event.start).sum::<f64>() / (changes.len() / 2) as f64;
        spells.retain(|spell| spell.end - spell.start > MINUTE.min(SHARE_OF_A_TASK * mean_task));
        Self(spells)
    }

    fn last_before(&self, time: f64) -> f64 {
        let earlier = &self.0[..self.0.partition_point(|spell| spell.start < time)];
        earlier.last().map_or(f64::NEG_INFINITY, |spell| spell.end.min(time))
    }
}
