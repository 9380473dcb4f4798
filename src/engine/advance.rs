//! The Advance stage: takes events from the calendar, in order.

use std::hint::cold_path;

use super::event::{Class, Event, EventKind, Generation};
use super::time::{NEVER, Ticks, end_of, step_of};
use super::{BlockRow, Engine, Fallible, ObjectRow, Run, Sim, Stage};
use crate::model::{BlockId, FailureId, ObjectId, ResourceId, ScheduleId};

/// The system of [`Stage::Advance`].
pub(super) fn advance_to_next_step(mut engine: Engine) {
    engine.take_stage(Stage::Advance, |sim, is_resuming| sim.advance(is_resuming));
}

impl Run {
    /// Makes Advance stop at the end of the present step, since a later stage has work in it.
    #[inline]
    pub(super) fn wake(&mut self) {
        self.wake_at(self.now);
    }

    #[inline]
    fn wake_at(&mut self, instant: Ticks) {
        self.horizon = self.horizon.min(end_of(step_of(instant).max(self.step + 1)));
    }

    /// Notes that overtaken events are gone. A sweep may have stopped counting them already.
    #[inline]
    pub(super) fn forget_overtaken(&mut self, count: usize) {
        self.overtaken = self.overtaken.saturating_sub(count);
    }
}

impl Sim<'_> {
    /// Goes to the end of the next step in which a later stage may have work, or else to the tick's goal.
    #[inline(always)]
    pub(super) fn advance(&mut self, is_resuming: bool) -> Fallible {
        self.check_cancel()?;
        if !is_resuming {
            self.run.horizon = end_of(self.next_busy_step());
        }
        if is_resuming || !self.run.process.inbox.is_empty() || self.run.stale.is_unsettled {
            self.resume_moving()?;
        }
        if let Some(first) = self.first_instant() {
            // A chart follows every step in which something happens, and a drain may be over after any.
            if self.run.plotter.is_some() || self.run.step >= self.model.settings.steps {
                self.run.wake_at(first);
            }
            // The same code twice: the compiler leaves out of the second copy all that tells an observer or a watcher.
            match self.is_observed || self.is_watched {
                true => self.apart(
                    #[inline(always)]
                    |sim| sim.take_events(),
                ),
                false => self.apart(
                    #[inline(always)]
                    |sim| {
                        Sim {
                            is_observed: false,
                            is_watched: false,
                            ..sim.reborrow()
                        }
                        .take_events()
                    },
                ),
            }?;
        }
        self.run.now = self.run.horizon;
        self.run.step = step_of(self.run.horizon);
        Ok(())
    }

    /// The first instant up to the horizon at which an event or a timeout is due.
    #[inline]
    fn first_instant(&mut self) -> Option<Ticks> {
        let (horizon, quiet_until) = (self.run.horizon, self.run.deadlines.quiet_until());
        let calendar = Some(&mut self.run.calendar).filter(|calendar| calendar.len() > 0);
        let event = calendar.and_then(|calendar| calendar.first_due(horizon.min(quiet_until), Class::Arrival));
        event
            .map(Event::at)
            .or_else(|| (quiet_until < horizon).then(|| quiet_until + 1))
    }

    #[inline(always)]
    fn take_events(&mut self) -> Fallible {
        while let Some(event) = self.next_event() {
            self.run.now = event.at();
            self.run.work += 1;
            self.happen(event)?;
            self.check_after_event()?;
        }
        Ok(())
    }

    #[inline(always)]
    fn next_event(&mut self) -> Option<Event> {
        loop {
            let (objects, until) = (&*self.objects, self.run.horizon.min(self.run.deadlines.quiet_until()));
            // Among many objects, each is far from the processor. Asking for several at once lets those waits overlap.
            let event = self.run.calendar.pop(until, move |soon| {
                let rows = soon.iter().filter_map(|event| objects.get(event.row() as usize));
                std::hint::black_box(rows.fold(0, |any, object| any | object.generation));
            });
            if event.is_some() || until == self.run.horizon {
                return event;
            }
            cold_path();
            admit_deadlines(self.run, self.objects, self.blocks);
        }
    }

    #[inline(always)]
    fn next_busy_step(&self) -> u64 {
        let (run, settings) = (&*self.run, &self.model.settings);
        let economy_step = self.next_economy_step();
        if economy_step <= run.step + 1 || !run.stale.settlers.is_empty() {
            return run.step + 1;
        }
        if run.plotter.as_ref().is_some_and(|plotter| plotter.needs_next_step) {
            return run.step + 1;
        }
        let next_input = run.inputs.last().map_or(u64::MAX, |input| input.step);
        let stops = [
            run.goal,
            economy_step,
            next_input,
            settings.warm_up,
            settings.steps,
            settings.last_step(),
        ];
        stops
            .into_iter()
            .filter(|stop| *stop > run.step)
            .min()
            .unwrap_or(run.step + 1)
    }

    #[inline(always)]
    fn happen(&mut self, event: Event) -> Fallible {
        let (row, mut source) = (event.row(), None);
        let trip = if event.is(EventKind::End) && event.is_of(self.objects[ObjectId(row)].generation) {
            self.end_wait(ObjectId(row))?
        } else if event.is(EventKind::Arrival) && event.is_of(self.blocks[BlockId(row)].generation) {
            let Some(spec) = self.lone_arrival(BlockId(row)) else {
                return self.reborrow().emit_batch(BlockId(row), true);
            };
            source = Some(spec);
            self.emit_one(BlockId(row), spec)?
        } else if !is_live(event, self.objects, self.blocks) {
            self.run.forget_overtaken(1);
            return Ok(());
        } else if event.is(EventKind::Renege) {
            self.renege(ObjectId(row))?
        } else if event.is(EventKind::Message) {
            self.deliver_message(ObjectId(row))?
        } else {
            return self.reborrow().happen_rarely(event);
        };
        let moved = self.travel(trip);
        if let Some(spec) = source {
            self.end_arrival(BlockId(row), spec, moved)
        } else {
            moved
        }
    }

    #[cold]
    fn happen_rarely(&mut self, event: Event) -> Fallible {
        let row = event.row();
        match event.kind() {
            EventKind::ScheduleChange => self.change_schedule(ScheduleId(row))?,
            EventKind::Failure => self.look_at_clock(FailureId(row))?,
            EventKind::Repair => self.end_repair(ResourceId(row))?,
            EventKind::Quarter => self.note_quarter(row),
            EventKind::Recheck => self.recheck(ResourceId(row))?,
            EventKind::BatchTimeout => self.close_batch_soon(ObjectId(row)),
            EventKind::Lull => self.depart_in_lull(),
            EventKind::End | EventKind::Arrival | EventKind::Renege | EventKind::Message => {}
        }
        // All shifts and failures of an instant happen before any watched formula is looked at.
        let is_shift = event.kind().class() == Class::Shift;
        if is_shift && self.run.calendar.first_due(self.run.now, Class::Shift).is_some() {
            Ok(())
        } else {
            self.come_to_rest()
        }
    }

    /// Schedules an event, and gives its instant, which `whole_steps` may have rounded up.
    #[inline(always)]
    pub(super) fn schedule(&mut self, mut at: Ticks, kind: EventKind, row: u32, generation: Generation) -> Ticks {
        if self.model.settings.whole_steps {
            cold_path();
            at = end_of(step_of(at)).min(NEVER);
        }
        let event = Event::new(at, kind, row, generation);
        match kind {
            _ if kind.class() == Class::Timeout => self.defer(event),
            // The gap to a source's next arrival is short beside the stays that its objects have begun.
            EventKind::Arrival => self.run.calendar.push_early(event),
            _ => self.run.calendar.push(event),
        }
        at
    }

    /// Schedules an event that is far off, or likely to be overtaken.
    #[inline(always)]
    pub(super) fn defer(&mut self, event: Event) {
        if self.run.deadlines.push(event) {
            cold_path();
            admit_deadlines(self.run, self.objects, self.blocks);
        }
    }

    /// Notes that an event in the calendar will never happen, and sweeps such events out before they pile up.
    #[inline(always)]
    pub(super) fn note_overtaken(&mut self) {
        self.run.overtaken += 1;
        if self.run.overtaken > 64 && 2 * self.run.overtaken > self.run.calendar.len() {
            cold_path();
            let (objects, blocks) = (&*self.objects, &*self.blocks);
            self.run.calendar.retain(move |event| is_live(*event, objects, blocks));
            self.run.overtaken = 0;
        }
    }
}

#[inline(never)]
fn admit_deadlines(run: &mut Run, objects: &[ObjectRow], blocks: &[BlockRow]) {
    let dropped = run
        .deadlines
        .admit(&mut run.calendar, |event| is_live(event, objects, blocks));
    run.forget_overtaken(dropped);
}

/// Whether an event has not been overtaken.
#[inline]
pub(super) fn is_live(event: Event, objects: &[ObjectRow], blocks: &[BlockRow]) -> bool {
    if event.is(EventKind::Renege) || event.is(EventKind::End) || event.is(EventKind::BatchTimeout) {
        event.is_of(objects[ObjectId(event.row())].generation)
    } else if event.is(EventKind::Arrival) {
        event.is_of(blocks[BlockId(event.row())].generation)
    } else {
        true
    }
}
