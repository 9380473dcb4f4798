//! The `Hold` block.

use super::travel::{Onward, STAYS};
use super::tree::first_slot;
use super::{BlockRow, Waiting, Work};
use crate::engine::{Fallible, Sim};
use crate::formula::Op;
use crate::model::{Action, BlockId, HoldSpec, ObjectId};

/// The least and the greatest key of some waiting objects.
type Keys = [f64; 2];
const NOBODY: Keys = [f64::INFINITY, f64::NEG_INFINITY];
/// The keys of an object that must always be tested.
const ANY: Keys = [f64::NEG_INFINITY, f64::INFINITY];

/// The waiting objects, oldest first, under a tree of their keys. A change then tests only those that may pass.
#[derive(Default)]
pub(super) struct HoldLine {
    slots: Vec<ObjectId>,
    /// A binary tree in an array, whose second half has a leaf for each slot.
    tree: Vec<Keys>,
    /// The slots before this one have been tested since the last change.
    tested: usize,
}

impl HoldLine {
    fn is_empty(&self) -> bool {
        self.tree.get(1).is_none_or(|keys| *keys == NOBODY)
    }

    fn push(&mut self, id: ObjectId, keys: Keys) {
        if self.slots.len() == self.tree.len() / 2 {
            let leaves = self.tree.split_off(self.slots.len());
            let waiting: Vec<_> = self
                .slots
                .drain(..)
                .zip(leaves)
                .filter(|entry| entry.1 != NOBODY)
                .collect();
            self.tree = vec![NOBODY; 2 * (2 * waiting.len() + 4).next_power_of_two()];
            self.tested = 0;
            waiting.into_iter().for_each(|(id, keys)| self.push(id, keys));
        }
        self.slots.push(id);
        self.set(self.slots.len() - 1, keys);
    }

    fn set(&mut self, slot: usize, keys: Keys) {
        let mut node = self.tree.len() / 2 + slot;
        self.tree[node] = keys;
        while node > 1 {
            node /= 2;
            let (left, right) = (self.tree[2 * node], self.tree[2 * node + 1]);
            let both = [left[0].min(right[0]), left[1].max(right[1])];
            if std::mem::replace(&mut self.tree[node], both) == both {
                break;
            }
        }
    }

    /// The first slot from `from` on whose key may stand in this relation to the bound.
    fn find(&self, from: usize, test: Option<(Op, f64)>) -> Option<usize> {
        let may_pass = |&[low, high]: &Keys| {
            low <= high
                && test.is_none_or(|(op, bound)| match op {
                    Op::Equal => Op::AtMost.holds(low, bound) && Op::AtLeast.holds(high, bound),
                    _ => op.holds(low, bound) || op.holds(high, bound),
                })
        };
        first_slot(&self.tree, from, may_pass)
    }
}

impl BlockRow {
    /// Forgets which of its objects have been tested, and tells whether any wait.
    pub(in crate::engine) fn retest_hold(&mut self) -> bool {
        let Some(details) = &mut self.details else { return false };
        if details.hold.is_empty() {
            return false;
        }
        details.hold.tested = 0;
        true
    }
}

impl Sim<'_> {
    pub(super) fn hold(&mut self, id: ObjectId, block: BlockId, spec: &HoldSpec) -> Onward {
        let block_spec = &self.specs.blocks[block];
        self.blocks[block].inside.add(1.0, self.run.now);
        self.notify(&block_spec.watchers);
        self.follow()?;
        // After a change, older objects are tested first.
        let is_behind_others = self.run.stale.holds.contains(block.0) && !self.blocks[block].details().hold.is_empty();
        if !is_behind_others && self.number(&spec.until, id)? != 0.0 {
            self.blocks[block].inside.add(-1.0, self.run.now);
            self.blocks[block].observe(None, 0, 0);
            return self.pass(block, block_spec.next);
        }
        let key = spec.threshold.as_ref().and_then(|(key, ..)| self.try_number(key, id));
        self.blocks[block]
            .details()
            .hold
            .push(id, key.map_or(ANY, |key| [key; 2]));
        self.rest_in(id, block, Waiting::Others);
        STAYS
    }

    /// Lets the oldest object through for which the condition is true, and comes back for the next.
    pub(in crate::engine) fn test_hold(&mut self, block: BlockId) -> Fallible<Option<Work>> {
        let Action::Hold(spec) = &self.specs.blocks[block].action else {
            return Ok(None);
        };
        let test = spec
            .threshold
            .as_ref()
            .and_then(|(_, op, bound)| Some((*op, self.try_number(bound, ObjectId::NONE)?)));
        loop {
            let line = &mut self.blocks[block].details().hold;
            let Some(slot) = line.find(line.tested, test) else {
                return Ok(None);
            };
            let id = line.slots[slot];
            line.tested = slot + 1;
            if self.objects[id].is_stopped {
                continue;
            }
            if self.number(&spec.until, id)? != 0.0 {
                self.blocks[block].details().hold.set(slot, NOBODY);
                self.blocks[block].inside.add(-1.0, self.run.now);
                self.blocks[block].observe(None, 0, self.run.now - self.objects[id].since);
                self.run.stale.holds.insert(block.0);
                return Ok(Some(Work::Leave(id, None)));
            }
            if !spec.reads_object {
                return Ok(None);
            }
        }
    }
}
