//! The `Sink` block.

use super::GroupId;
use super::travel::{Onward, STAYS};
use crate::engine::time::steps;
use crate::engine::{Fallible, Happening, Sim};
use crate::model::{BlockId, ObjectId, SinkSpec, TallyKind};

impl Sim<'_> {
    #[inline(always)]
    pub(super) fn sink(&mut self, id: ObjectId, block: BlockId, spec: &SinkSpec) -> Onward {
        if spec.has_options || self.objects[id].is_loaded() {
            self.reborrow().sink_each_member(id, block, spec)?;
        } else {
            self.count_and_destroy(id, block, None);
        }
        STAYS
    }

    #[inline(always)]
    fn count_and_destroy(&mut self, id: ObjectId, block: BlockId, group: Option<GroupId>) {
        let (through_time, waited) = (self.run.now - self.objects[id].born, self.objects[id].waited);
        let state = &mut self.blocks[block];
        state.count_one(group);
        state.observe(group, TallyKind::ThroughTime, through_time);
        state.observe(group, TallyKind::WaitTime, waited);
        self.destroy(id);
    }

    #[cold]
    fn sink_each_member(&mut self, first: ObjectId, block: BlockId, spec: &SinkSpec) -> Fallible {
        let all = self.with_members(first);
        self.require_empty_hands(&all, block)?;
        for id in all {
            if self.objects[id].is_batch() {
                self.open_batch(id);
                continue;
            }
            if id != first {
                self.show_object(id, |number| Happening::Entered(number, block.into()));
            }
            let (object, keeps_lists) = (&self.objects[id], self.run.process.keeps_lists);
            if spec.records_through_time && keeps_lists {
                self.blocks[block]
                    .details()
                    .through_times
                    .push(steps(self.run.now - object.born));
            }
            if spec.records_waits && keeps_lists {
                self.blocks[block].details().waits.push(steps(
                    object.belongings().map_or(0, |belongings| belongings.tracked_wait),
                ));
            }
            self.refresh_registers(block)?;
            let group = self.group_of(id, block, spec.by.as_deref())?;
            let through_time = self.run.now - self.objects[id].born;
            self.judge_wait(id, block, group, spec.within.as_deref(), through_time)?;
            self.count_and_destroy(id, block, group);
        }
        Ok(())
    }
}
