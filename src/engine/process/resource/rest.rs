//! Since when each unit of a resource has been free, for `pick: LongestRested`.

use std::collections::VecDeque;

use crate::engine::time::Ticks;

/// Stands for the start of the rest of a resource that has no unit to spare.
pub(super) const NOT_RESTING: Ticks = Ticks::MAX;

/// The instants at which the free units ended their last work, the earliest first. Those that have not worked yet have
/// none. Time off duty counts as rest, so a capacity that falls and rises again changes nothing here.
#[derive(Default)]
pub(super) struct Rests(VecDeque<Ticks>);

impl Rests {
    pub fn clear(&mut self) {
        self.0.clear();
    }

    fn units(&self) -> f64 {
        self.0.len() as i64 as f64
    }

    /// When the longest rest of `spare` units began. One that has not worked yet has always rested.
    pub fn longest(&self, spare: f64) -> Ticks {
        if spare <= 0.0 {
            NOT_RESTING
        } else if self.units() >= spare {
            self.0[0]
        } else {
            Ticks::MIN
        }
    }

    /// Ends the longest rests.
    pub fn end(&mut self, units: f64, spare: f64) {
        let fresh = (spare - self.units()).max(0.0);
        let taken = ((units - fresh).max(0.0) as usize).min(self.0.len());
        self.0.drain(..taken);
    }

    pub fn begin(&mut self, units: f64, now: Ticks) {
        (0..(units as usize).min(MOST_AT_ONCE)).for_each(|_| self.0.push_back(now));
    }
}

/// An `amount` can be of any size. Of a larger one, the other units count as having never worked.
const MOST_AT_ONCE: usize = 1000;
