//! Resources: their capacity, their failures, and whom they serve or interrupt.

use bevy::ecs::component::Component;

use super::Waiting;
use super::line::Line;
use super::ticket::Ticket;
use crate::engine::event::{Class, What};
use crate::engine::measures::Level;
use crate::engine::time::{Ticks, later};
use crate::engine::{Happening, Sim, Step};
use crate::model::{Action, ElementId, ObjectId, ResourceId, SeizeSpec};

const MAX_INSTANT_FAILURES: u32 = 100_000;

/// A resource's units, and the line of objects that wait for them.
#[derive(Component, Default)]
pub struct ResourcePool {
    pub(in crate::engine) busy: Level,
    pub(in crate::engine) capacity: Level,
    pub(super) line: Line,
    /// Kept only if several blocks use the resource; see [`Sim::queue_of`].
    pub(in crate::engine) queue: Level,
    /// By how much `busy` exceeds `capacity`.
    pub(in crate::engine) overtime: Level,
    /// The services that can be interrupted, with the first victim last.
    pub(super) serving: Vec<Ticket>,
    pub(in crate::engine) is_down: bool,
    is_recheck_due: bool,
    /// How many failures and repairs in a row have taken no time.
    instant_failures: u32,
    /// The area under the queue at the end of each of the first three quarters of the run.
    pub(in crate::engine) quarters: [f64; 3],
    id: ResourceId,
}

impl ResourcePool {
    /// Which of the model's resources it is.
    pub fn element(&self) -> ElementId {
        self.id.into()
    }

    /// The units in use.
    pub fn busy(&self) -> f64 {
        self.busy.value
    }

    /// The units that it has now.
    pub fn capacity(&self) -> f64 {
        self.capacity.value
    }

    /// The units that can be taken, which is negative in overtime.
    #[inline(always)]
    pub(in crate::engine) fn spare(&self) -> f64 {
        self.capacity.value - self.busy.value
    }

    pub(in crate::engine) fn reset(&mut self, id: ResourceId, now: Ticks) {
        [self.busy, self.capacity, self.queue, self.overtime] = [Level::new(0.0, now); 4];
        (self.id, self.is_down, self.is_recheck_due, self.quarters) = (id, false, false, [0.0; 3]);
        self.instant_failures = 0;
        self.line.clear();
        self.serving.clear();
    }

    #[inline(always)]
    pub(super) fn give_back(&mut self, units: f64, now: Ticks) {
        self.busy.add(-units, now);
        if self.overtime.value > 0.0 {
            self.overtime.set((-self.spare()).max(0.0), now);
        }
    }

    #[inline(always)]
    pub(super) fn stop_serving(&mut self, priority: f64, start: u64, object: ObjectId) {
        if self.serving.pop_if(|last| last.place == start).is_some() {
            return;
        }
        let ticket = Ticket { priority, place: start, object, generation: 0 };
        if let Ok(place) = self.serving.binary_search_by(|other| ticket.cmp(other)) {
            self.serving.remove(place);
        }
    }
}

impl<'w> Sim<'w> {
    pub(in crate::engine) fn queue_of(&self, id: ResourceId) -> &Level {
        self.specs.resources[id].sole_user.map_or(&self.resources[id].queue, |block| &self.blocks[block].queue)
    }

    pub(in crate::engine) fn start_resource(&mut self, id: ResourceId) -> Step {
        let spec = &self.specs.resources[id];
        // Registers have no values yet, so this first look may fail where the second will not.
        let capacity = self.try_number(&spec.capacity, ObjectId::NONE).unwrap_or(0.0);
        self.resources[id].capacity.set(whole_units(capacity), self.run.now);
        self.schedule_failure(id)
    }

    fn schedule_failure(&mut self, id: ResourceId) -> Step {
        if let Some(times) = &self.specs.resources[id].failures {
            let time = self.duration(&times[usize::from(self.resources[id].is_down)], ObjectId::NONE)?;
            let instants = &mut self.resources[id].instant_failures;
            *instants = if time == 0 { *instants + 1 } else { 0 };
            if *instants > MAX_INSTANT_FAILURES {
                return Err(self.fail(id, "its `uptime` and `downtime` are both 0, so time stands still".into()));
            }
            self.schedule(later(self.run.now, time), What::Failure, id.0, 0);
        }
        Ok(())
    }

    pub(in crate::engine) fn fail_or_repair(&mut self, id: ResourceId) -> Step {
        self.resources[id].is_down ^= true;
        self.mark(&[crate::model::Watcher::Capacity(id)]);
        self.schedule_failure(id)
    }

    pub(in crate::engine) fn update_capacity(&mut self, id: ResourceId) -> Step {
        let (spec, now) = (&self.specs.resources[id], self.run.now);
        let capacity = if self.resources[id].is_down { 0.0 } else { whole_units(self.global(&spec.capacity)?) };
        let pool = &mut self.resources[id];
        if capacity != pool.capacity.value {
            pool.capacity.set(capacity, now);
            pool.overtime.set((-pool.spare()).max(0.0), now);
            self.notify(&spec.watchers);
        }
        self.serve_line(id, false)
    }

    #[inline(always)]
    pub(super) fn request_of(&self, object: ObjectId) -> Option<&'w SeizeSpec> {
        if let Action::Seize(spec) = &self.specs.blocks[self.objects[object].block].action { Some(spec) } else { None }
    }

    #[inline(always)]
    fn units_of(&self, object: ObjectId) -> f64 {
        self.claim_of::<false>(object).units
    }

    /// Gives free units to the first in line, for as long as there are enough.
    #[inline(always)]
    pub(super) fn hand_out<const PLAIN: bool>(&mut self, id: ResourceId) -> Step {
        while let Some(object) = self.call_next::<PLAIN>(id) {
            let units = self.claim_of::<PLAIN>(object).units;
            self.resources[id].busy.add(units, self.run.now);
            self.start_from_line::<PLAIN>(object, None)?;
        }
        Ok(())
    }

    /// Takes the first out of the line, if there are enough units for it.
    #[inline(always)]
    fn call_next<const PLAIN: bool>(&mut self, id: ResourceId) -> Option<ObjectId> {
        let pool = &mut self.resources[id];
        let spare = pool.spare();
        if PLAIN {
            return if spare >= 1.0 { pool.line.plain.pop_front() } else { None };
        }
        let first = pool.line.first()?.object;
        if self.units_of(first) > spare {
            return None;
        }
        self.resources[id].line.pop(self.objects);
        Some(first)
    }

    /// As [`Self::serve_line`], after a change that seldom lets anyone start.
    #[inline(always)]
    pub(super) fn serve_line_if_due(&mut self, id: ResourceId) -> Step {
        let pool = &self.resources[id];
        let can_start = pool.line.first().is_some_and(|first| self.units_of(first.object) <= pool.spare());
        if can_start || self.has_victims(id) { self.reborrow().serve_line(id, false) } else { Ok(()) }
    }

    /// As [`Self::hand_out`], but interrupts services where the rules say so.
    ///
    /// Units that come back at this instant count first, so while any wait is still to end at it, the interruptions
    /// are put off until a recheck after those ends.
    pub(in crate::engine) fn serve_line(&mut self, id: ResourceId, is_recheck: bool) -> Step {
        if self.specs.resources[id].is_plain {
            return self.hand_out::<true>(id);
        }
        self.resources[id].is_recheck_due &= !is_recheck;
        loop {
            self.hand_out::<false>(id)?;
            let victims = self.victims(id);
            if victims == 0 {
                return Ok(());
            }
            if !is_recheck && self.has_ends_due() {
                if !std::mem::replace(&mut self.resources[id].is_recheck_due, true) {
                    self.schedule(self.run.now, What::Recheck, id.0, 0);
                }
                return Ok(());
            }
            self.interrupt(id, victims);
        }
    }

    #[inline(always)]
    pub(super) fn has_ends_due(&mut self) -> bool {
        self.run.calendar.has_due(self.run.now, Class::End)
    }

    #[inline(always)]
    pub(super) fn has_victims(&self, id: ResourceId) -> bool {
        !self.resources[id].serving.is_empty() && self.victims(id) > 0
    }

    /// How many services must be interrupted for the capacity, or for the first in line.
    #[inline(always)]
    fn victims(&self, id: ResourceId) -> usize {
        let pool = &self.resources[id];
        if pool.spare() < 0.0
            && !pool.serving.is_empty()
            && (pool.is_down || self.specs.resources[id].interrupts_on_shrink)
        {
            return self.victims_for(id, 0.0, f64::INFINITY).unwrap_or(pool.serving.len());
        }
        match pool.line.first() {
            Some(first) if self.request_of(first.object).is_some_and(|spec| spec.terms.preempts) => {
                self.victims_for(id, self.units_of(first.object), first.priority).unwrap_or(0)
            }
            _ => 0,
        }
    }

    /// How many services below a priority must be interrupted to free this many units, if that is enough.
    #[inline(always)]
    pub(super) fn victims_for(&self, id: ResourceId, units: f64, priority: f64) -> Option<usize> {
        let pool = &self.resources[id];
        let mut lacking = units - pool.spare();
        for (ticket, count) in pool.serving.iter().rev().take_while(|ticket| ticket.priority < priority).zip(1..) {
            lacking -= self.units_of(ticket.object);
            if lacking <= 0.0 {
                return Some(count);
            }
        }
        None
    }

    pub(super) fn interrupt(&mut self, id: ResourceId, victims: usize) {
        let now = self.run.now;
        for _ in 0..victims {
            let Some(Ticket { object: victim, priority, .. }) = self.resources[id].serving.pop() else { break };
            let (Some(spec), units) = (self.request_of(victim), self.units_of(victim)) else { break };
            let object = &mut self.objects[victim];
            object.move_on();
            let (block, remaining, generation) = (object.block, object.due - now, object.generation);
            let claim = &mut self.run.process.claims[victim];
            claim.time = if spec.terms.restarts { claim.time } else { remaining };
            let place = claim.place;
            self.resources[id].give_back(units, now);
            self.change_inside(block, spec, -1.0);
            self.blocks[block].rare().counts.interrupted += 1;
            self.show_object(victim, Happening::Interrupted);
            self.rest_in(victim, block, Waiting::Resumption);
            self.resources[id].line.rejoin(Ticket { priority, place, object: victim, generation });
            self.change_queue::<false>(block, spec, 1.0);
            self.notify(&self.specs.blocks[block].watchers);
            self.note_overtaken();
        }
    }
}

fn whole_units(capacity: f64) -> f64 {
    (capacity + 1e-9).floor().max(0.0)
}
