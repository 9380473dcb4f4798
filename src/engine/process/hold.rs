//! The `Hold` block.

use super::hold_line::Waiter;
use super::patience::Patience;
use super::resource::Priority;
use super::travel::{Onward, STAYS};
use super::{BlockRow, GroupId, Waiting, Work};
use crate::engine::time::Ticks;
use crate::engine::{Fallible, Sim};
use crate::model::{Action, BlockId, HoldSpec, ObjectId};

impl BlockRow {
    /// Forgets which of its objects have been tested, and tells whether any wait.
    pub(in crate::engine) fn retest_hold(&mut self) -> bool {
        let Some(details) = self.details.as_mut().filter(|details| !details.hold.is_empty()) else {
            return false;
        };
        details.hold.begin_round();
        true
    }
}

impl Sim<'_> {
    pub(super) fn hold(&mut self, id: ObjectId, block: BlockId, spec: &HoldSpec) -> Onward {
        let priority = spec
            .priority
            .as_ref()
            .map_or(Ok(0.0), |priority| self.number(priority, id))?;
        let group = self.group_of(id, block, spec.waiting.by.as_ref())?;
        let patience = self.draw_patience(id, &spec.waiting)?;
        self.blocks[block].inside.add(1.0, self.run.now);
        self.refresh_registers(block)?;
        self.follow()?;
        // After a change, those who already wait are tested first.
        let is_behind_others = self.run.stale.holds.contains(block.0) && !self.blocks[block].details().hold.is_empty();
        if !is_behind_others {
            if self.number(&spec.until, id)? != 0.0 {
                self.let_through(id, block, spec, group, 0)?;
                self.blocks[block].count_one(group);
                return Ok(self.specs.blocks[block].next);
            }
            if let Some(Patience { time: 0, way }) = patience {
                self.blocks[block].inside.add(-1.0, self.run.now);
                self.count_reneging(id, block, group, 0);
                return Ok(way);
            }
        }
        let key = spec.threshold.as_ref().and_then(|(key, ..)| self.try_number(key, id));
        let waiter = Waiter {
            object: id,
            generation: self.objects[id].generation,
            group,
        };
        let is_waiting = |waiter: &Waiter| self.objects[waiter.object].generation == waiter.generation;
        self.blocks[block]
            .details()
            .hold
            .push(Priority::new(priority), waiter, key, is_waiting);
        self.rest_in(id, block, Waiting::Others);
        self.start_patience(id, patience);
        if patience.is_some() && group.is_some() {
            self.objects[id].belongings_mut().hold_group = group;
        }
        STAYS
    }

    fn let_through(
        &mut self,
        id: ObjectId,
        block: BlockId,
        spec: &HoldSpec,
        group: Option<GroupId>,
        wait: Ticks,
    ) -> Fallible {
        self.blocks[block].inside.add(-1.0, self.run.now);
        self.blocks[block].observe(group, 0, wait);
        self.judge_wait(id, block, group, spec.waiting.within.as_ref(), wait)
    }

    /// Counts out an object whose patience has run out. Its place in line is dropped when it is next looked at.
    pub(super) fn leave_hold(&mut self, id: ObjectId, block: BlockId) {
        let has_groups = !self.blocks[block].details().groups.is_empty();
        let object = &mut self.objects[id];
        let group = has_groups.then(|| object.belongings_mut().hold_group).flatten();
        let wait = self.run.now - object.since;
        object.waiting = Waiting::Nothing;
        self.blocks[block].inside.add(-1.0, self.run.now);
        self.count_reneging(id, block, group, wait);
        self.notify(&self.specs.blocks[block].watchers);
    }

    /// Lets the first object through for which the condition is true, and comes back for the next.
    pub(in crate::engine) fn test_hold(&mut self, block: BlockId) -> Fallible<Option<Work>> {
        let Action::Hold(spec) = &self.specs.blocks[block].action else {
            return Ok(None);
        };
        let threshold = spec.threshold.as_ref();
        let test = threshold.and_then(|(_, op, bound)| Some((*op, self.try_number(bound, ObjectId::NONE)?)));
        while let Some((position, waiter)) = self.blocks[block].details().hold.next_to_test(test) {
            let id = waiter.object;
            if self.objects[id].generation != waiter.generation {
                self.blocks[block].details().hold.remove(position);
            } else if self.objects[id].is_stopped {
                continue;
            } else if self.number(&spec.until, id)? != 0.0 {
                self.blocks[block].details().hold.remove(position);
                self.stop_patience(id);
                self.let_through(id, block, spec, waiter.group, self.run.now - self.objects[id].since)?;
                self.run.stale.holds.insert(block.0);
                return Ok(Some(Work::Leave(id, waiter.group)));
            } else if !spec.reads_object {
                break;
            }
        }
        Ok(None)
    }
}
