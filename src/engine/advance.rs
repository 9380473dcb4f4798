//! The Advance stage: takes events from the calendar, in order.

use std::hint::cold_path;

use super::event::{Class, Event, Generation, What};
use super::time::{NEVER, Ticks, end_of, step_of};
use super::{Block, Object, Sim, Step};
use crate::model::{BlockId, ObjectId, ResourceId, ScheduleId};

impl Sim<'_> {
    /// Goes to the end of the next step in which a later stage may have work, or else to the tick's goal.
    #[inline(always)]
    pub(super) fn advance(&mut self, is_resuming: bool) -> Step {
        self.check_cancel()?;
        if !is_resuming {
            self.run.horizon = end_of(self.next_busy_step());
        }
        if is_resuming || !self.run.process.inbox.is_empty() || self.run.stale.is_unsettled {
            self.apart(|sim| sim.resume_moving())?;
        }
        let wakes_on_event = self.model.economy.is_reactive || self.run.step >= self.model.settings.steps;
        while let Some(event) = self.next_event() {
            self.run.now = event.at();
            if wakes_on_event {
                cold_path();
                self.wake();
            }
            self.happen(event)?;
            self.check_cancel()?;
        }
        self.run.now = self.run.horizon;
        self.run.step = step_of(self.run.horizon);
        Ok(())
    }

    #[inline(always)]
    fn next_event(&mut self) -> Option<Event> {
        let objects = &*self.objects;
        // Among many objects, each is far from the processor. Asking for several at once lets those waits overlap.
        self.run.calendar.pop(self.run.horizon, move |soon| {
            let rows = soon.iter().filter_map(|event| objects.get(event.row() as usize));
            std::hint::black_box(rows.fold(0, |any, object| any | object.generation));
        })
    }

    fn next_busy_step(&self) -> u64 {
        let (run, settings) = (&*self.run, &self.model.settings);
        if self.model.economy.is_restless || run.economy.has_work() || !run.stale.settlers.is_empty() {
            return run.step + 1;
        }
        let next_input = run.inputs.last().map_or(u64::MAX, |input| input.step);
        let stops = [run.goal, next_input, settings.warm_up, settings.steps, settings.last_step()];
        stops.into_iter().filter(|stop| *stop > run.step).min().unwrap_or(run.step + 1)
    }

    /// Makes Advance stop at the end of the present step, since a later stage has work in it.
    #[inline]
    pub(super) fn wake(&mut self) {
        self.run.horizon = self.run.horizon.min(end_of(step_of(self.run.now).max(self.run.step + 1)));
    }

    #[inline(always)]
    fn happen(&mut self, event: Event) -> Step {
        let row = event.row();
        if event.is(What::End) && event.is_of(self.objects[ObjectId(row)].generation) {
            self.end_wait(ObjectId(row))?;
            self.come_to_rest()
        } else if event.is(What::Arrival) && event.is_of(self.blocks[BlockId(row)].generation) {
            self.arrive(BlockId(row))
        } else if is_live(event, self.objects, self.blocks) {
            cold_path();
            self.apart(move |sim| sim.happen_rarely(event))
        } else {
            cold_path();
            self.run.overtaken = self.run.overtaken.saturating_sub(1);
            Ok(())
        }
    }

    fn happen_rarely(&mut self, event: Event) -> Step {
        let row = event.row();
        match event.what() {
            What::ScheduleChange => self.change_schedule(ScheduleId(row))?,
            What::Failure => self.fail_or_repair(ResourceId(row))?,
            What::Quarter => self.note_quarter(row),
            What::Recheck => self.serve_line(ResourceId(row), true)?,
            What::Renege => self.renege(ObjectId(row))?,
            What::BatchTimeout => self.close_batch_soon(BlockId(row)),
            What::Message => self.deliver_message(ObjectId(row))?,
            What::End | What::Arrival => {}
        }
        // All shifts and failures of an instant happen before any watched formula is looked at.
        let is_shift = matches!(event.what(), What::ScheduleChange | What::Failure | What::Quarter);
        if is_shift && self.run.calendar.has_due(self.run.now, Class::Shift) { Ok(()) } else { self.come_to_rest() }
    }

    /// Schedules an event, and gives its instant, which `whole_steps` may have rounded up.
    #[inline(always)]
    pub(super) fn schedule(&mut self, mut at: Ticks, what: What, row: u32, generation: Generation) -> Ticks {
        if self.model.settings.whole_steps {
            cold_path();
            at = end_of(step_of(at)).min(NEVER);
        }
        self.run.calendar.push(Event::new(at, what, row, generation));
        at
    }

    /// Notes that an event in the calendar will never happen, and sweeps such events out before they pile up.
    pub(super) fn note_overtaken(&mut self) {
        self.run.overtaken += 1;
        if self.run.overtaken > 64 && 2 * self.run.overtaken > self.run.calendar.len() {
            self.run.calendar.retain(|event| is_live(*event, self.objects, self.blocks));
            self.run.overtaken = 0;
        }
    }
}

/// Whether an event has not been overtaken.
pub(super) fn is_live(event: Event, objects: &[Object], blocks: &[Block]) -> bool {
    match event.what() {
        What::End | What::Renege => event.is_of(objects[ObjectId(event.row())].generation),
        What::Arrival | What::BatchTimeout => event.is_of(blocks[BlockId(event.row())].generation),
        _ => true,
    }
}
