//! A resource's units, and how their number changes. A repeated resource sums up its members' in a row of its own.

use super::changeover::Setting;
use super::failure::Repair;
use super::holders::Holders;
use super::line::Line;
use super::queue::QueueShare;
use super::rest::Rests;
use crate::engine::measures::{Level, Tally};
use crate::engine::time::Ticks;
use crate::engine::{Fallible, Sim};
use crate::formula::near;
use crate::model::{ObjectId, ResourceId};

/// A resource's units, and the line of objects that wait for it alone.
#[derive(Default)]
// What each visit uses comes first, so that hundreds of members stay in the cache.
#[repr(C, align(64))]
pub(in crate::engine) struct ResourceRow {
    pub busy: Level,
    /// Whether units have come free since the priorities that grow with the wait were last read.
    pub(super) has_gained: bool,
    pub(super) is_recheck_due: bool,
    /// How many of its holders are neither blocked nor stopped. Kept only for a failure whose clock needs it.
    pub(super) working: u32,
    /// It is 0 while the resource is down. Not every resource keeps its past; see [`Sim::shifts_of`].
    pub capacity: Level,
    /// The lines that it serves with other resources, by their places in [`super::Sharing`].
    pub(super) shared_lines: smallvec::SmallVec<[u32; 4]>,
    /// Kept only if some block picks by them.
    pub(super) rests: Rests,
    /// The waits of repairs, and of requests that name other resources too. The rest are those of its blocks.
    pub waits: Tally,
    pub(super) line: Line,
    /// By how much `busy` exceeds `capacity`.
    pub overtime: Level,
    /// Not kept by every resource; see [`Sim::queue_of`].
    pub queue: Level,
    pub(super) holders: Holders,
    /// The capacity that it has when it is up.
    pub capacity_when_up: Level,
    /// 1 while it is down, the wait for a repairer included.
    pub down: Level,
    /// The units that it lacks because it is down.
    pub units_down: Level,
    /// The units that blocked objects keep.
    pub blocked: Level,
    pub changing_over: Level,
    pub failed: u64,
    pub(super) queue_share: QueueShare,
    pub(super) repair: Option<Repair>,
    /// An instant, and how often it has failed at it.
    pub(super) failures_at: (Ticks, u32),
    pub(super) setting: Setting,
    /// The shared lines that its followers serve.
    pub(super) followers_lines: Vec<u32>,
}

impl ResourceRow {
    /// The units that can be taken, which is negative in overtime.
    #[inline]
    pub fn spare(&self) -> f64 {
        self.capacity.value - self.busy.value
    }

    /// The units that can be taken. For a repeated resource, one member's overtime takes none from another.
    pub fn free(&self) -> f64 {
        self.spare() + self.overtime.value
    }

    #[inline(always)]
    pub fn is_down(&self) -> bool {
        self.down.value > 0.0
    }

    pub fn levels(&mut self) -> [&mut Level; 9] {
        [
            &mut self.busy,
            &mut self.capacity,
            &mut self.queue,
            &mut self.overtime,
            &mut self.capacity_when_up,
            &mut self.down,
            &mut self.units_down,
            &mut self.blocked,
            &mut self.changing_over,
        ]
    }

    /// Makes it as new, and keeps the memory.
    pub fn reset(&mut self, now: Ticks) {
        self.levels().into_iter().for_each(|level| level.value = 0.0);
        self.clear_measures(now);
        self.line.clear();
        self.holders.clear();
        self.rests.clear();
        self.shared_lines.clear();
        self.followers_lines.clear();
        self.is_recheck_due = false;
        self.has_gained = false;
        self.queue_share = QueueShare::default();
        self.repair = None;
        self.failures_at = (0, 0);
        self.working = 0;
        self.setting = Setting::default();
    }

    pub fn clear_measures(&mut self, now: Ticks) {
        self.levels().into_iter().for_each(|level| level.clear(now));
        self.queue_share.clear_measures(now);
        self.waits.clear();
        self.failed = 0;
    }
}

impl Sim<'_> {
    pub(in crate::engine) fn start_resource(&mut self, id: ResourceId) -> Fallible {
        let spec = &self.specs.resources[id];
        if spec.members.is_some() {
            return Ok(());
        }
        // Registers have no values yet, so this first look may fail where the second will not.
        let capacity = self.try_number(&spec.capacity, ObjectId::NONE).unwrap_or(0.0);
        self.set_capacity(id, whole_units(capacity));
        self.start_failures(id)
    }

    /// Evaluates a capacity again, and serves the line.
    pub(in crate::engine) fn update_capacity(&mut self, id: ResourceId) -> Fallible {
        let spec = &self.specs.resources[id];
        if spec.members.is_some() {
            return Ok(());
        }
        let when_up = whole_units(self.global(&spec.capacity)?);
        if let Some(block) = spec.setup_user.filter(|_| when_up > 1.0) {
            let cause = format!(
                "its `setup` needs a resource of one unit, but `{}` has {when_up}; for several machines, use `each`",
                self.model.name(id)
            );
            return Err(self.fail(block, cause));
        }
        let change = self.set_capacity(id, when_up);
        if !spec.is_shared {
            return self.serve_line(id);
        }
        if change != 0.0 && !spec.followers.is_empty() {
            self.shift_followers(id, when_up, change);
        }
        // The first in line chooses among all that this instant frees, so the other capacities come first.
        self.note_lines_due(id);
        let is_quiet = !self.run.process.sharing.has_lines_due() && self.resources[id].holders.is_empty();
        if !is_quiet || spec.has_aging_priorities {
            self.run.stale.lines.insert(id.0);
        }
        Ok(())
    }

    /// Gives the change in the units that it has.
    #[inline]
    fn set_capacity(&mut self, id: ResourceId, when_up: f64) -> f64 {
        let pool = &mut self.resources[id];
        pool.capacity_when_up.set(when_up, self.run.now);
        let capacity = if pool.is_down() { 0.0 } else { when_up };
        let change = capacity - pool.capacity.value;
        if change != 0.0 {
            self.change_level(id, |pool| &mut pool.capacity, change);
            self.resources[id].has_gained |= change > 0.0;
            self.update_teams(id, change);
            self.notify_resource(id);
        }
        let pool = &self.resources[id];
        if pool.spare() < 0.0 || pool.overtime.value > 0.0 || !self.specs.resources[id].failures.is_empty() {
            self.update_shortfall(id);
        }
        change
    }

    /// Changes one of a resource's levels, and its group's with it.
    #[inline(always)]
    pub(super) fn change_level(&mut self, id: ResourceId, level: impl Fn(&mut ResourceRow) -> &mut Level, change: f64) {
        level(&mut self.resources[id]).add(change, self.run.now);
        if let Some(group) = self.specs.resources[id].group {
            level(&mut self.resources[group]).add(change, self.run.now);
        }
    }

    /// Works out the overtime, and the units that a failure has taken.
    #[inline(never)]
    fn update_shortfall(&mut self, id: ResourceId) {
        let pool = &mut self.resources[id];
        let lacking = if pool.is_down() {
            pool.capacity_when_up.value - pool.busy.value
        } else {
            0.0
        };
        pool.units_down.set(lacking.max(0.0), self.run.now);
        let change = (-pool.spare()).max(0.0) - pool.overtime.value;
        if change != 0.0 {
            self.change_level(id, |pool| &mut pool.overtime, change);
        }
    }

    #[inline(always)]
    pub(super) fn take_units(&mut self, id: ResourceId, units: f64) {
        self.take_unshared(id, units);
        self.update_teams(id, -units);
    }

    /// Takes units of a resource that is in no team.
    #[inline(always)]
    pub(super) fn take_unshared(&mut self, id: ResourceId, units: f64) {
        self.change_level(id, |pool| &mut pool.busy, units);
        self.notify_resource(id);
    }

    /// Takes units for new work, and not for work that was interrupted.
    #[inline(always)]
    pub(super) fn take_units_for_work(&mut self, id: ResourceId, units: f64) {
        if self.specs.resources[id].keeps_rests {
            let pool = &mut self.resources[id];
            pool.rests.end(units, pool.spare());
        }
        self.take_units(id, units);
    }

    /// Makes units free. The caller then serves the line.
    #[inline(always)]
    pub(super) fn return_units(&mut self, id: ResourceId, units: f64) {
        self.return_unshared(id, units);
        self.update_teams(id, units);
    }

    /// Makes free the units of a resource that is in no team.
    #[inline(always)]
    pub(super) fn return_unshared(&mut self, id: ResourceId, units: f64) {
        let was_in_overtime = self.resources[id].spare() < 0.0;
        self.change_level(id, |pool| &mut pool.busy, -units);
        self.resources[id].has_gained = true;
        if was_in_overtime {
            self.reborrow().update_shortfall(id);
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
