//! Members of teams that work the same shifts.
//!
//! Their leader keeps the past of the capacity for them all. When a shift changes most of them are idle, and need only
//! take its new value.

use super::ResourceRow;
use crate::engine::Sim;
use crate::model::ResourceId;

impl ResourceRow {
    fn is_idle(&self) -> bool {
        self.busy.value <= 0.0 && self.line.is_empty()
    }
}

impl Sim<'_> {
    /// The resource whose row has the past of this one's capacity, and its capacity when it is up.
    pub(in crate::engine) fn keeper_of_shifts(&self, id: ResourceId) -> ResourceId {
        self.specs.resources[id].leader.unwrap_or(id)
    }

    /// That resource's row.
    pub(in crate::engine) fn shifts_of(&self, id: ResourceId) -> &ResourceRow {
        &self.resources[self.keeper_of_shifts(id)]
    }

    /// Gives a leader's idle followers its new capacity. The others get theirs in their turn, as any resource does.
    #[inline(never)]
    pub(super) fn shift_followers(&mut self, leader: ResourceId, capacity: f64, change: f64) {
        let spec = &self.specs.resources[leader];
        let (resources, rested_since) = (&mut *self.resources, &mut self.run.process.sharing.rested_since[..]);
        let mut at_work = 0;
        for id in &spec.followers {
            let pool = &mut resources[*id];
            if pool.is_idle() {
                pool.capacity.value = capacity;
                rested_since[*id] = pool.rests.longest(capacity);
            } else {
                std::hint::cold_path();
                self.run.stale.capacities.insert(id.0);
                at_work += 1;
            }
        }
        for id in &spec.followers_in_view {
            if self.resources[*id].is_idle() {
                self.update_free_members(*id, &self.specs.resources[*id], change);
                self.notify_resource(*id);
            }
        }
        let shifted = spec.followers.len() - at_work;
        if let Some(group) = spec.group {
            self.resources[group]
                .capacity
                .add(change * shifted as f64, self.run.now);
        }
        self.run
            .process
            .sharing
            .note_due(&self.resources[leader].followers_lines);
    }
}
