//! Resources: their capacity, their failures, and whom they serve or interrupt.

use bevy::ecs::component::Component;

use super::Object;
use super::claim::Claim;
use super::line::Line;
use super::serving::Serving;
use crate::engine::event::What;
use crate::engine::measures::Level;
use crate::engine::time::{Ticks, later};
use crate::engine::{Sim, Step};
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
    pub(super) serving: Serving,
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
}

impl<'w> Sim<'w> {
    pub(in crate::engine) fn queue_of(&self, id: ResourceId) -> &Level {
        self.specs.resources[id]
            .sole_user
            .map_or(&self.resources[id].queue, |block| &self.blocks[block].queue)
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
                return Err(self.fail(
                    id,
                    "its `uptime` and `downtime` are both 0, so time stands still".into(),
                ));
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
        let capacity = if self.resources[id].is_down {
            0.0
        } else {
            whole_units(self.global(&spec.capacity)?)
        };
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
        if let Action::Seize(spec) = &self.specs.blocks[self.objects[object].block].action {
            Some(spec)
        } else {
            None
        }
    }

    #[inline(always)]
    pub(super) fn units_of(&self, object: ObjectId) -> f64 {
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
            return if spare >= 1.0 {
                pool.line.plain.pop_front()
            } else {
                None
            };
        }
        if self.specs.resources[id].is_uniform && spare < 1.0 {
            return None;
        }
        let first = pool.line.first()?.object;
        if self.units_of(first) > spare {
            return None;
        }
        self.resources[id].line.pop(self.objects);
        if let Some(soon) = self.resources[id].line.soon_called() {
            preview(soon, self.objects, &self.run.process.claims);
        }
        Some(first)
    }

    /// Whether it is sure that a unit which changes hands now lets nobody else interrupt or start.
    #[inline(always)]
    pub(super) fn swaps_evenly(&self, id: ResourceId) -> bool {
        self.specs.resources[id].is_uniform && self.resources[id].spare() >= 0.0
    }

    /// As [`Self::serve_line`], after a change that seldom lets anyone start.
    #[inline(always)]
    pub(super) fn serve_line_if_due(&mut self, id: ResourceId) -> Step {
        let pool = &self.resources[id];
        let can_start = pool
            .line
            .first()
            .is_some_and(|first| self.units_of(first.object) <= pool.spare());
        if can_start || self.units_to_force(id).is_some() {
            self.reborrow().serve_line(id, false)
        } else {
            Ok(())
        }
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
            let Some(units) = self.units_to_force(id) else {
                return Ok(());
            };
            if !is_recheck && self.has_ends_due() {
                if !std::mem::replace(&mut self.resources[id].is_recheck_due, true) {
                    self.schedule(self.run.now, What::Recheck, id.0, 0);
                }
                return Ok(());
            }
            self.force(id, units);
        }
    }
}

/// Asks for several objects at once, so that the waits for memory overlap.
#[cold]
fn preview(soon: impl Iterator<Item = ObjectId>, objects: &[Object], claims: &[Claim]) {
    std::hint::black_box(soon.fold(0, |any, id| {
        any | objects[id].number | claims[id].units.to_bits() | claims[id].place
    }));
}

fn whole_units(capacity: f64) -> f64 {
    (capacity + 1e-9).floor().max(0.0)
}
