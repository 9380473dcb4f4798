//! The `Split` and `Join` blocks.

use std::hint::select_unpredictable;

use bevy::platform::collections::hash_map::Entry;
use smallvec::SmallVec;

use super::travel::{Onward, STAYS};
use super::{Waiting, Work};
use crate::engine::{Sim, Step};
use crate::model::{Action, BlockId, Formula, ObjectId};

impl Sim<'_> {
    #[inline(always)]
    fn family_of(&self, id: ObjectId) -> u64 {
        let object = &self.objects[id];
        object
            .cargo()
            .map(|cargo| cargo.family)
            .filter(|family| *family != 0)
            .unwrap_or(object.number)
    }

    /// The copies are made as the very next work, which can be taken up again if the table must grow first.
    #[inline(always)]
    pub(super) fn split(&mut self, id: ObjectId, block: BlockId, copies: &Formula) -> Onward {
        let copies = self.count(copies, id, 0.0)?;
        self.rest_in(id, block, Waiting::Others);
        self.move_next(Work::Copy(id, copies));
        STAYS
    }

    #[inline(always)]
    pub(super) fn copy(&mut self, id: ObjectId, copies: u64) -> Step {
        let (family, block) = (self.family_of(id), self.objects[id].block);
        let Action::Split { start, .. } = self.specs.blocks[block].action else {
            return Ok(());
        };
        for _ in 0..copies {
            let new = self.create(block, self.objects[id].born)?;
            self.rest_in(new, block, Waiting::Others);
            if let Ok([original, copy]) = self.objects.get_disjoint_mut([id.0 as usize, new.0 as usize]) {
                copy.hops = original.hops;
                let cargo = copy.cargo_mut();
                cargo.family = family;
                if let Some(original) = original.cargo() {
                    cargo.fields.clone_from(&original.fields);
                    cargo.stamps.clone_from(&original.stamps);
                }
            }
            self.move_later(Work::Enter(new, start));
        }
        self.blocks[block].all.count += copies;
        Ok(())
    }

    #[inline(always)]
    pub(super) fn join(&mut self, id: ObjectId, block: BlockId, count: &Formula) -> Onward {
        let (count, family, now) = (self.count(count, id, 1.0)?, self.family_of(id), self.run.now);
        self.rest_in(id, block, Waiting::Others);
        self.blocks[block].inside.add(1.0, now);
        let others = match self.blocks[block].rare().families.entry(family) {
            Entry::Occupied(mut waiting) if (waiting.get().len() as u64) + 1 < count => {
                waiting.get_mut().push(id);
                return STAYS;
            }
            Entry::Vacant(nobody) if count > 1 => {
                nobody.insert(SmallVec::from_buf_and_len([id; 4], 1));
                return STAYS;
            }
            Entry::Occupied(waiting) => waiting.remove(),
            Entry::Vacant(_) => SmallVec::new(),
        };
        let others = others.as_slice();
        self.blocks[block].inside.add(-(others.len() as f64 + 1.0), now);
        let mut oldest = id;
        for other in others {
            oldest = select_unpredictable(
                self.objects[*other].number < self.objects[oldest].number,
                *other,
                oldest,
            );
        }
        // Those who end, in the order in which they came.
        let mut is_past_oldest = false;
        for (place, other) in others.iter().enumerate() {
            is_past_oldest |= *other == oldest;
            self.merge_into(
                oldest,
                select_unpredictable(is_past_oldest, *others.get(place + 1).unwrap_or(&id), *other),
            );
        }
        self.move_next(Work::Leave(oldest));
        STAYS
    }

    /// Ends an object and its members, and gives all that they held to another.
    #[inline(always)]
    fn merge_into(&mut self, heir: ObjectId, id: ObjectId) {
        if self.objects[id].is_loaded() {
            self.reborrow().merge_load_into(heir, id)
        } else {
            self.destroy(id)
        }
    }

    #[cold]
    fn merge_load_into(&mut self, heir: ObjectId, id: ObjectId) {
        for ending in self.with_members(id) {
            while let Some((resource, units)) = self.objects[ending].cargo_mut().held.pop() {
                self.objects[heir].hold(resource, units);
            }
            self.destroy(ending);
        }
    }
}
