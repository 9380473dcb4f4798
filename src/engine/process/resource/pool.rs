//! A resource's units, and how their number changes.

use super::holders::Holders;
use super::line::Line;
use crate::engine::measures::Level;
use crate::engine::time::Ticks;
use crate::engine::{Fallible, Sim};
use crate::formula::near;
use crate::model::{ObjectId, ResourceId};

/// A resource's units, and the line of objects that wait for them.
#[derive(Default)]
pub(in crate::engine) struct ResourceRow {
    pub(in crate::engine) busy: Level,
    /// It is 0 while the resource is down.
    pub(in crate::engine) capacity: Level,
    pub(super) line: Line,
    /// Kept only if several blocks use the resource; see [`Sim::queue_of`].
    pub(in crate::engine) queue: Level,
    /// By how much `busy` exceeds `capacity`.
    pub(in crate::engine) overtime: Level,
    pub(super) holders: Holders,
    /// The capacity that it has when it is up.
    pub(in crate::engine) capacity_when_up: f64,
    pub(in crate::engine) is_down: bool,
    pub(super) is_recheck_due: bool,
    /// Whether units have come free since the priorities that grow with the wait were last read.
    pub(super) has_gained: bool,
    /// How many failures and repairs in a row have taken no time.
    pub(super) instant_failures: u32,
}

impl ResourceRow {
    /// The units that can be taken, which is negative in overtime.
    #[inline(always)]
    pub(in crate::engine) fn spare(&self) -> f64 {
        self.capacity.value - self.busy.value
    }

    pub(in crate::engine) fn reset(&mut self, now: Ticks) {
        self.line.clear();
        self.holders.clear();
        *self = Self {
            busy: Level::new(0.0, now),
            capacity: Level::new(0.0, now),
            queue: Level::new(0.0, now),
            overtime: Level::new(0.0, now),
            line: std::mem::take(&mut self.line),
            holders: std::mem::take(&mut self.holders),
            ..Self::default()
        };
    }
}

impl Sim<'_> {
    pub(in crate::engine) fn queue_of(&self, id: ResourceId) -> &Level {
        match self.specs.resources[id].sole_user {
            Some(block) => &self.blocks[block].queue,
            None => &self.resources[id].queue,
        }
    }

    pub(in crate::engine) fn start_resource(&mut self, id: ResourceId) -> Fallible {
        let spec = &self.specs.resources[id];
        // Registers have no values yet, so this first look may fail where the second will not.
        let capacity = self.try_number(&spec.capacity, ObjectId::NONE).unwrap_or(0.0);
        self.resources[id].capacity.set(whole_units(capacity), self.run.now);
        self.schedule_failure(id)
    }

    pub(in crate::engine) fn update_capacity(&mut self, id: ResourceId) -> Fallible {
        let spec = &self.specs.resources[id];
        let when_up = whole_units(self.global(&spec.capacity)?);
        let pool = &mut self.resources[id];
        let capacity = if pool.is_down { 0.0 } else { when_up };
        pool.capacity_when_up = when_up;
        if capacity != pool.capacity.value {
            pool.has_gained |= capacity > pool.capacity.value;
            pool.capacity.set(capacity, self.run.now);
            pool.overtime.set((-pool.spare()).max(0.0), self.run.now);
            self.notify(&spec.watchers);
        }
        self.serve_line(id)
    }

    #[inline(always)]
    pub(super) fn take_units(&mut self, id: ResourceId, units: f64) {
        self.resources[id].busy.add(units, self.run.now);
        self.notify_resource(id);
    }

    /// Makes units free. The caller then serves the line.
    #[inline(always)]
    pub(super) fn return_units(&mut self, id: ResourceId, units: f64) {
        let pool = &mut self.resources[id];
        pool.busy.add(-units, self.run.now);
        pool.has_gained = true;
        if pool.overtime.value > 0.0 {
            pool.overtime.set((-pool.spare()).max(0.0), self.run.now);
        }
        self.notify_resource(id);
    }

    #[inline(always)]
    pub(super) fn notify_resource(&mut self, id: ResourceId) {
        if self.is_watched {
            self.mark(&self.specs.resources[id].watchers);
        }
    }
}

fn whole_units(capacity: f64) -> f64 {
    near::floor(capacity).max(0.0)
}
