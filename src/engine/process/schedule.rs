//! Schedules: values that change with time.

use crate::clock::{Moment, Week};
use crate::engine::event::EventKind;
use crate::engine::time::{NEVER, Ticks, later, ticks};
use crate::engine::{Fallible, Sim};
use crate::model::ScheduleId;

/// Where a schedule stands.
#[derive(Clone, Copy, Default)]
pub(in crate::engine) struct Position {
    pub value: f64,
    /// In a weekly schedule, the time of the next change, if there is one.
    next: Option<Moment>,
    index: usize,
    /// The exact instant at which this value ends.
    end: Ticks,
}

impl Sim<'_> {
    pub(in crate::engine) fn start_schedule(&mut self, id: ScheduleId) -> Fallible {
        match &self.model.schedules[id].week {
            Some(week) => self.begin_weekly_value(id, week, week.moment_at(week.time_at(self.run.time()))),
            None => self.begin_value(id, 0, self.run.now),
        }
    }

    pub(in crate::engine) fn change_schedule(&mut self, id: ScheduleId) -> Fallible {
        let (spec, before) = (&self.model.schedules[id], self.run.process.schedules[id]);
        match spec.week.as_ref().zip(before.next) {
            Some((week, time)) => self.begin_weekly_value(id, week, time)?,
            None => self.begin_value(id, (before.index + 1) % spec.values.len(), before.end)?,
        }
        if self.run.process.schedules[id].value != before.value {
            self.note_schedule_change(id, before.value);
            self.mark(&spec.watchers);
        }
        Ok(())
    }

    fn begin_value(&mut self, id: ScheduleId, index: usize, start: Ticks) -> Fallible {
        let spec = &self.model.schedules[id];
        let (value, _) = self.nth(&spec.values, index)?;
        let (duration, site) = self.nth(&spec.durations, index % spec.durations.len())?;
        let end = later(start, self.ticks_of(duration, site)?);
        if end == start {
            return Err(self.refuse(site, duration, "above 0"));
        }
        self.run.process.schedules[id] = Position {
            value,
            next: None,
            index,
            end,
        };
        if spec.repeat || index + 1 < spec.values.len() {
            self.schedule(end, EventKind::ScheduleChange, id.0, 0);
        }
        Ok(())
    }

    /// A weekly schedule's value at a time of its week.
    #[inline]
    pub(super) fn weekly_value(&mut self, id: ScheduleId, week: &Week, time: Moment) -> Fallible<f64> {
        let mut value = 0.0;
        for entry in week.entries_at(time) {
            value += self.nth(&self.model.schedules[id].values, *entry)?.0;
        }
        Ok(value)
    }

    fn begin_weekly_value(&mut self, id: ScheduleId, week: &Week, time: Moment) -> Fallible {
        let value = self.weekly_value(id, week, time)?;
        let next = week.next_change(time);
        let end = next
            .and_then(|next| ticks(week.steps_at(next.time)))
            .unwrap_or(NEVER)
            .max(self.run.now);
        self.run.process.schedules[id] = Position {
            value,
            next,
            index: 0,
            end,
        };
        if end < NEVER {
            self.schedule(end, EventKind::ScheduleChange, id.0, 0);
        }
        Ok(())
    }

    /// The instant at which a schedule's present value ends, if another can follow.
    pub(super) fn next_change_of(&self, id: ScheduleId) -> Ticks {
        if self.has_changes_left(id.0 as usize) {
            self.run.process.schedules[id].end
        } else {
            NEVER
        }
    }

    pub(in crate::engine) fn has_changes_left(&self, row: usize) -> bool {
        let (spec, position) = (&self.model.schedules[row], &self.run.process.schedules[row]);
        if spec.week.is_some() {
            return position.next.is_some();
        }
        let from = if spec.repeat { 0 } else { position.index + 1 };
        (from..spec.values.len()).any(|index| spec.values.constants().get(index) != Some(&position.value))
    }
}
