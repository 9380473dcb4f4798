//! The `Split` and `Join` blocks.

use bevy::platform::collections::HashMap;
use bevy::platform::collections::hash_map::Entry;
use smallvec::SmallVec;

use super::family::FamilyId;
use super::travel::{Onward, STAYS};
use super::{Waiting, Work};
use crate::engine::{Fallible, Happening, Sim};
use crate::model::{Action, BlockId, Formula, ObjectId, TallyKind};

/// Objects that go together, in the order in which they came.
type Parts = SmallVec<[ObjectId; 4]>;

/// Those who wait in a `Join` for the rest of their family.
pub(super) type WaitingFamilies = HashMap<FamilyId, Parts>;

impl Sim<'_> {
    /// The copies are made as the very next work, which can be taken up again if the table must grow first.
    #[inline(never)]
    pub(super) fn split(&mut self, id: ObjectId, block: BlockId, copies: &Formula) -> Onward {
        let copies = self.count(copies, id, 0.0)?;
        self.rest_in(id, block, Waiting::Nothing);
        self.move_next(Work::Copy(id, copies));
        STAYS
    }

    #[inline(never)]
    pub(super) fn copy(&mut self, id: ObjectId, copies: u64) -> Fallible {
        let block = self.objects[id].block;
        let (Action::Split { start, .. }, 1..) = (&self.specs.blocks[block].action, copies) else {
            return Ok(());
        };
        let family = &mut self.objects[id].belongings_mut().family;
        *family = Some(self.run.process.families.split(*family, copies));
        for _ in 0..copies {
            let new = self.create(block, self.objects[id].born)?;
            self.rest_in(new, block, Waiting::Nothing);
            if let Ok([original, copy]) = self.objects.get_disjoint_mut([id.0 as usize, new.0 as usize]) {
                copy.hops = original.hops;
                copy.fields_mut().extend_from_slice(original.fields());
                let (original, copy) = (original.belongings_mut(), copy.belongings_mut());
                copy.family = original.family;
                copy.stamps.clone_from(&original.stamps);
            }
            if self.model.links_relatives {
                self.add_relative(id, new);
            }
            let original = self.objects[id].number;
            self.show_object(new, move |copy| Happening::Copied(copy, original));
            self.move_later(Work::Enter(new, *start));
        }
        self.blocks[block].all.count += copies;
        Ok(())
    }

    #[inline(never)]
    pub(super) fn join(&mut self, id: ObjectId, block: BlockId, count: &Formula) -> Onward {
        let count = self.count(count, id, 1.0)?;
        self.rest_in(id, block, Waiting::Others);
        self.blocks[block].inside.add(1.0, self.run.now);
        let Some(parts) = self.gather_family(id, block, count) else {
            return STAYS;
        };
        let oldest = parts.iter().min_by_key(|part| self.objects[**part].number);
        self.merge(block, oldest.copied().unwrap_or(id), &parts);
        STAYS
    }

    /// Adds an object to those of its family who wait, and gives them all once there are enough.
    #[inline(always)]
    fn gather_family(&mut self, id: ObjectId, block: BlockId, count: u64) -> Option<Parts> {
        let alone = || SmallVec::from_buf_and_len([id; 4], 1);
        let Some(family) = self.objects[id].family() else {
            return (count == 1).then(alone);
        };
        let family = self.run.process.families.innermost_of_size(family, count);
        match self.blocks[block].details().families.entry(family) {
            Entry::Vacant(_) if count == 1 => Some(alone()),
            Entry::Vacant(nobody) => {
                nobody.insert(alone());
                None
            }
            Entry::Occupied(mut waiting) => {
                waiting.get_mut().push(id);
                (waiting.get().len() as u64 >= count).then(|| waiting.remove())
            }
        }
    }

    /// Sends one of some parts on with all that they held, and ends the others.
    #[inline(always)]
    pub(super) fn merge(&mut self, block: BlockId, heir: ObjectId, parts: &[ObjectId]) {
        let now = self.run.now;
        self.blocks[block].inside.add(-(parts.len() as f64), now);
        for part in parts {
            self.blocks[block].observe(None, TallyKind::Wait, now - self.objects[*part].since);
            if *part == heir {
                continue;
            }
            if self.objects[*part].is_loaded() {
                self.merge_loaded(heir, *part);
            } else {
                self.merge_away(*part);
            }
        }
        self.move_next(Work::Leave(heir, None));
    }

    #[cold]
    fn merge_loaded(&mut self, heir: ObjectId, part: ObjectId) {
        for ending in self.with_members(part) {
            self.bequeath(ending, heir);
            self.merge_away(ending);
        }
    }

    #[inline(always)]
    pub(super) fn merge_away(&mut self, id: ObjectId) {
        if let Some(family) = self.objects[id].family() {
            self.run.process.families.merge_away(family);
        }
        self.destroy(id);
    }
}
