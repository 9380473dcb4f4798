//! The `Batch` and `Unbatch` blocks.

use bevy::platform::collections::HashMap;

use super::travel::{Onward, STAYS};
use super::{Waiting, Work};
use crate::engine::event::{Class, EventKind, Generation};
use crate::engine::time::{Ticks, later};
use crate::engine::{Fallible, Happening, Sim};
use crate::formula::{Key, Value};
use crate::model::{Action, BatchSpec, BlockId, ObjectId, TallyKind};

/// The batches that a block is filling. Events name each by its first member.
#[derive(Default)]
pub(super) struct OpenBatches {
    by_key: HashMap<Key, OpenBatch>,
    /// The keys of the first members, in a block that has a `key`.
    keys: HashMap<ObjectId, Key>,
}

#[derive(Default)]
struct OpenBatch {
    members: Vec<ObjectId>,
    size: u64,
    timeout: Option<Ticks>,
}

impl OpenBatches {
    fn open(&mut self, key: Key, first: ObjectId, batch: OpenBatch) {
        if key != Key::None {
            self.keys.insert(first, key.clone());
        }
        self.by_key.insert(key, batch);
    }

    fn close(&mut self, first: ObjectId) -> OpenBatch {
        let key = self.keys.remove(&first).unwrap_or_default();
        self.by_key.remove(&key).unwrap_or_default()
    }
}

/// A batch with a `timeout` of 0, by its first member.
#[derive(Clone, Copy)]
pub(super) struct Departure {
    first: ObjectId,
    generation: Generation,
}

impl Sim<'_> {
    pub(super) fn batch(&mut self, id: ObjectId, block: BlockId, spec: &BatchSpec) -> Onward {
        let key = self.key_of(id, spec.key.as_ref())?;
        if !self.blocks[block].details().batches.by_key.contains_key(&key) {
            let batch = self.begin_batch(id, spec)?;
            self.blocks[block].details().batches.open(key.clone(), id, batch);
        }
        self.rest_in(id, block, Waiting::Others);
        self.blocks[block].inside.add(1.0, self.run.now);
        let batch = self.blocks[block].details().batches.by_key.entry(key).or_default();
        batch.members.push(id);
        if batch.members.len() as u64 >= batch.size {
            let first = batch.members[0];
            self.close_batch_soon(first);
        }
        STAYS
    }

    fn begin_batch(&mut self, first: ObjectId, spec: &BatchSpec) -> Fallible<OpenBatch> {
        let size = spec
            .size
            .as_ref()
            .map(|size| self.count(size, first, 1.0))
            .transpose()?;
        let timeout = spec
            .timeout
            .as_ref()
            .map(|time| self.duration(time, first))
            .transpose()?;
        let generation = self.objects[first].generation;
        match timeout {
            None => {}
            Some(0) => {
                if self.run.process.departures.is_empty() {
                    self.schedule(self.run.now, EventKind::Lull, 0, 0);
                }
                self.run.process.departures.push_back(Departure { first, generation });
            }
            Some(time) => _ = self.schedule(later(self.run.now, time), EventKind::BatchTimeout, first.0, generation),
        }
        Ok(OpenBatch {
            members: Vec::new(),
            size: size.unwrap_or(u64::MAX),
            timeout,
        })
    }

    /// Lets a batch with a `timeout` of 0 leave if nothing else is left to happen at this instant.
    pub(in crate::engine) fn depart_in_lull(&mut self) {
        if self.run.calendar.first_due(self.run.now, Class::Arrival).is_none() {
            self.depart_next();
        }
        if !self.run.process.departures.is_empty() {
            self.schedule(self.run.now, EventKind::Lull, 0, 0);
        }
    }

    /// Lets all such batches leave, after the economy has had its turn in the step.
    #[inline]
    pub(in crate::engine) fn depart_after_economy(&mut self) -> Fallible {
        while !self.run.process.departures.is_empty() {
            self.run.economy.has_changed = true;
            self.depart_next();
            self.come_to_rest()?;
        }
        Ok(())
    }

    fn depart_next(&mut self) {
        if let Some(Departure { first, generation }) = self.run.process.departures.pop_front()
            && self.objects[first].generation == generation
        {
            self.close_batch_soon(first);
        }
    }

    /// The batch is made as the very next work, which can be taken up again if the table must grow first.
    pub(in crate::engine) fn close_batch_soon(&mut self, first: ObjectId) {
        self.move_next(Work::CloseBatch(first));
    }

    /// Makes one object of the members that have gathered.
    pub(super) fn close_batch(&mut self, first: ObjectId) -> Fallible<ObjectId> {
        let (block, now) = (self.objects[first].block, self.run.now);
        let OpenBatch { members, size, timeout } = self.blocks[block].details().batches.close(first);
        self.blocks[block].inside.add(-(members.len() as f64), now);
        self.objects[first].move_on();
        if timeout > Some(0) && members.len() as u64 >= size {
            self.note_overtaken();
        }
        let id = self.create(block, self.objects[first].born)?;
        self.rest_in(id, block, Waiting::Others);
        members.iter().for_each(|member| self.board(*member, id));

        let first = &self.objects[first];
        let fields = first.fields().to_vec();
        let hops = if first.since == now { first.hops } else { 0 };
        let count = members.len() as f64;
        let batch = &mut self.objects[id];
        batch.hops = hops;
        *batch.fields_mut() = fields;
        batch.belongings_mut().members = members;
        if let Action::Batch(spec) = &self.specs.blocks[block].action {
            batch.set_field(spec.size_field, Value::Number(count));
        }
        if batch.is_stopped {
            self.update_all_working(id);
        }
        Ok(id)
    }

    fn board(&mut self, id: ObjectId, batch: ObjectId) {
        self.count_time_stopped(id);
        let member = &mut self.objects[id];
        self.blocks[member.block].observe(None, TallyKind::Wait, self.run.now - member.since);
        member.waiting = Waiting::Carried;
        member.belongings_mut().batch = batch;
        if member.is_stopped {
            self.stop(batch);
        }
    }

    /// The object that moves for this one: itself, or the batch that holds it and is in no other.
    pub(in crate::engine) fn outermost_batch(&self, mut id: ObjectId) -> ObjectId {
        while let (Waiting::Carried, Some(belongings)) = (self.objects[id].waiting, self.objects[id].belongings()) {
            id = belongings.batch;
        }
        id
    }

    /// Ends a batch, adds its waits to its members', and gives them.
    pub(super) fn open_batch(&mut self, id: ObjectId) -> Vec<ObjectId> {
        let waited = self.objects[id].waited;
        let belongings = self.objects[id].belongings_mut();
        let (members, tracked_wait) = (std::mem::take(&mut belongings.members), belongings.tracked_wait);
        for member in &members {
            let member = &mut self.objects[*member];
            member.waiting = Waiting::Nothing;
            member.waited += waited;
            member.belongings_mut().tracked_wait += tracked_wait;
        }
        self.destroy(id);
        members
    }

    pub(super) fn unbatch(&mut self, id: ObjectId, block: BlockId) -> Onward {
        if !self.objects[id].is_batch() {
            return self.pass(block, self.specs.blocks[block].next);
        }
        self.require_empty_hands(&[id], block)?;
        for member in self.open_batch(id).into_iter().rev() {
            self.move_next(Work::Leave(member, None));
            self.objects[member].block = block;
            self.show_object(member, |number| Happening::Entered(number, block.into()));
        }
        STAYS
    }
}
