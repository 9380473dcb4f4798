//! A `Join` with `from`, which puts together parts that come from different blocks.

use std::collections::VecDeque;

use bevy::platform::collections::HashMap;

use super::Waiting;
use super::travel::{Onward, STAYS};
use crate::engine::{Fallible, Sim};
use crate::formula::Key;
use crate::model::{AssemblySpec, BlockId, ObjectId};

/// For each key, the parts that wait from each block of `from`, in the order in which they came.
pub(super) type WaitingParts = HashMap<Key, Vec<VecDeque<ObjectId>>>;

impl Sim<'_> {
    pub(super) fn assemble(&mut self, id: ObjectId, from: BlockId, block: BlockId, spec: &AssemblySpec) -> Onward {
        let Some(&bin) = spec.bins.get(&from) else {
            let cause = format!(
                "an object came from `{}`, which its `from` does not name; name the block that objects come straight from",
                self.model.name(from)
            );
            return Err(self.fail(block, cause));
        };
        let key = self.key_of(id, spec.key.as_ref())?;
        let counts = spec.counts.iter().map(|count| self.count(count, ObjectId::NONE, 1.0));
        let counts: smallvec::SmallVec<[u64; 4]> = counts.collect::<Fallible<_>>()?;
        self.rest_in(id, block, Waiting::Others);
        self.blocks[block].inside.add(1.0, self.run.now);

        let waiting = &mut self.blocks[block].details().parts;
        let bins = waiting
            .entry(key.clone())
            .or_insert_with(|| vec![VecDeque::new(); counts.len()]);
        bins[bin].push_back(id);
        if bins.iter().zip(&counts).any(|(bin, count)| (bin.len() as u64) < *count) {
            return STAYS;
        }
        let taken = bins
            .iter_mut()
            .zip(&counts)
            .flat_map(|(bin, count)| bin.drain(..*count as usize));
        let parts: smallvec::SmallVec<[ObjectId; 8]> = taken.collect();
        if key != Key::None && bins.iter().all(VecDeque::is_empty) {
            waiting.remove(&key);
        }
        self.merge(block, parts[0], &parts);
        STAYS
    }
}
