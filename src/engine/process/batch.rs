//! The `Batch` and `Unbatch` blocks.

use super::travel::{Onward, STAYS};
use super::{Waiting, Work};
use crate::engine::event::What;
use crate::engine::time::later;
use crate::engine::{Happening, Sim, Step};
use crate::formula::Value;
use crate::model::{Action, BatchSpec, BlockId, ObjectId};

/// The batch that a block is filling.
#[derive(Default)]
pub(super) struct OpenBatch {
    members: Vec<ObjectId>,
    size: u64,
    has_timeout: bool,
}

impl Sim<'_> {
    pub(super) fn batch(&mut self, id: ObjectId, block: BlockId, spec: &BatchSpec) -> Onward {
        if self.blocks[block].rare().batch.members.is_empty() {
            let size = spec
                .size
                .as_ref()
                .map_or(Ok(u64::MAX), |size| self.count(size, id, 1.0))?;
            let timeout = spec
                .timeout
                .as_ref()
                .map(|timeout| self.duration(timeout, id))
                .transpose()?;
            if let Some(timeout) = timeout.filter(|timeout| *timeout > 0) {
                self.schedule(
                    later(self.run.now, timeout),
                    What::BatchTimeout,
                    block.0,
                    self.blocks[block].generation,
                );
            }
            let batch = &mut self.blocks[block].rare().batch;
            (batch.size, batch.has_timeout) = (if timeout == Some(0) { 1 } else { size }, timeout > Some(0));
        }
        self.rest_in(id, block, Waiting::Others);
        self.blocks[block].inside.add(1.0, self.run.now);
        let batch = &mut self.blocks[block].rare().batch;
        batch.members.push(id);
        if batch.members.len() as u64 >= batch.size {
            self.close_batch_soon(block);
        }
        STAYS
    }

    /// The batch is made as the very next work, which can be taken up again if the table must grow first.
    pub(in crate::engine) fn close_batch_soon(&mut self, block: BlockId) {
        self.move_next(Work::CloseBatch(block));
    }

    pub(super) fn close_batch(&mut self, block: BlockId) -> Step<ObjectId> {
        let state = &mut self.blocks[block];
        state.generation = state.generation.wrapping_add(1);
        let OpenBatch {
            members,
            size,
            has_timeout,
        } = std::mem::take(&mut state.rare().batch);
        state.inside.add(-(members.len() as f64), self.run.now);
        if has_timeout && members.len() as u64 >= size {
            self.note_overtaken();
        }
        let first = &self.objects[members[0]];
        let (fields, hops) = (
            first.fields().to_vec(),
            if first.since == self.run.now { first.hops } else { 0 },
        );
        let id = self.create(block, first.born)?;
        members
            .iter()
            .for_each(|member| self.objects[*member].waiting = Waiting::Carried);
        self.rest_in(id, block, Waiting::Others);
        let (object, count) = (&mut self.objects[id], members.len() as f64);
        object.hops = hops;
        (object.cargo_mut().fields, object.cargo_mut().members) = (fields, members);
        if let Action::Batch(spec) = &self.specs.blocks[block].action {
            object.set_field(spec.size_field, Value::Number(count));
        }
        Ok(id)
    }

    /// Ends a batch, adds its waits to its members', and gives them.
    pub(super) fn open_batch(&mut self, id: ObjectId) -> Vec<ObjectId> {
        let waited = self.objects[id].waited;
        let cargo = self.objects[id].cargo_mut();
        let (members, tracked_wait) = (std::mem::take(&mut cargo.members), cargo.tracked_wait);
        for member in &members {
            self.objects[*member].waited += waited;
            self.objects[*member].cargo_mut().tracked_wait += tracked_wait;
        }
        self.destroy(id);
        members
    }

    pub(super) fn unbatch(&mut self, id: ObjectId, block: BlockId) -> Onward {
        if self.objects[id].cargo().is_none_or(|cargo| cargo.members.is_empty()) {
            return self.pass(block, self.specs.blocks[block].next);
        }
        self.require_empty_hands(&[id], block)?;
        for member in self.open_batch(id).into_iter().rev() {
            self.move_next(Work::Leave(member));
            self.objects[member].block = block;
            self.show_object(member, |number| Happening::Entered(number, block.into()));
        }
        STAYS
    }
}
