//! A `Delay` with a `pace`, whose time passes as fast as a weekly schedule says.

use super::travel::Onward;
use crate::engine::time::{NEVER, STEP, Ticks, ticks};
use crate::engine::{Fallible, Sim};
use crate::model::{BlockId, MAX_STEPS, ObjectId, PacedDelay, ScheduleId};

impl Sim<'_> {
    #[inline(never)]
    pub(super) fn paced_delay(&mut self, id: ObjectId, block: BlockId, delay: &PacedDelay) -> Onward {
        let length = self.time_of(&delay.time, id)?;
        let time = self.time_at_pace(delay.pace, length)?;
        self.delay(id, block, self.specs.blocks[block].next, time)
    }

    /// How long it takes from now until the area under a schedule is this length of time.
    fn time_at_pace(&mut self, id: ScheduleId, length: Ticks) -> Fallible<Ticks> {
        let schedule = &self.model.schedules[id];
        let Some(week) = schedule.week.as_ref().filter(|_| length > 0) else {
            return Ok(length);
        };
        let now = self.run.time();
        let mut left = length as f64 / STEP as f64;
        let mut time = week.moment_at(week.time_at(now));
        let mut from = now;
        let mut can_move = false;
        // Not even a drain lasts longer.
        let horizon = MAX_STEPS.min(self.model.settings.steps.saturating_mul(100)) as f64;
        while from <= horizon {
            let pace = self.weekly_value(id, week, time)?.max(0.0);
            let next = week.next_change(time);
            let until = next.map_or(f64::INFINITY, |next| week.steps_at(next.time));
            // Half a tick is rounding, which must not keep an object until the next opening.
            if pace > 0.0 && left / pace <= until - from + 0.5 / STEP as f64 {
                return Ok(ticks((from - now + left / pace).max(0.0)).unwrap_or(NEVER));
            }
            can_move = can_move || pace > 0.0 || self.is_ever_above_0(id)?;
            let Some(next) = next.filter(|_| can_move) else { break };
            left -= pace * (until - from);
            time = next;
            from = until;
            self.check_cancel()?;
        }
        Ok(NEVER)
    }

    fn is_ever_above_0(&mut self, id: ScheduleId) -> Fallible<bool> {
        let values = &self.model.schedules[id].values;
        for entry in 0..values.len() {
            if self.nth(values, entry)?.0 > 0.0 {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
