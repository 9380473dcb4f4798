//! The line of a `Hold`: by priority, then oldest first, with an index of who may pass.
//!
//! Two things spare most waiters a test. Of those whose fields are alike, only the first is in the index, since the
//! rest would fare the same. And the index knows the range of the keys that the condition compares with a bound.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use bevy::platform::collections::HashMap;
use smallvec::SmallVec;

use super::GroupId;
use super::resource::Priority;
use super::tree::first_slot;
use crate::engine::event::Generation;
use crate::formula::{Key, Op};
use crate::model::{ObjectId, Threshold};

/// The least and the greatest that some numbers may be.
pub(super) type Range = [f64; 2];
pub(super) const ANY: Range = [f64::NEG_INFINITY, f64::INFINITY];
/// The keys of some waiters, for each of the condition's thresholds.
pub(super) type Keys = [Range; Threshold::MOST];
const NOBODY: Keys = [[f64::INFINITY, f64::NEG_INFINITY]; Threshold::MOST];
/// The relation in which each key must stand to its bound, where that is known.
pub(super) type Tests = [Option<(Op, Range)>; Threshold::MOST];
/// The values of the fields that a condition reads.
pub(super) type Class = SmallVec<[Key; 2]>;

/// An object in the line. It has given up if its generation has moved on.
#[derive(Clone, Copy)]
pub(super) struct Waiter {
    pub object: ObjectId,
    pub generation: Generation,
    pub group: Option<GroupId>,
}

/// Where a waiter stands, until the next one joins.
#[derive(Clone, Copy)]
pub(super) struct Position(Priority, usize);

#[derive(Default)]
pub(super) struct HoldLine {
    lanes: BTreeMap<Reverse<Priority>, Lane>,
    /// How many wait. Those who have given up do not count, though they keep their slots until they are looked at.
    waiting: usize,
    /// Counts the changes after which everyone must be tested again.
    round: u64,
    /// The lanes before this priority have been tested in this round.
    tested_to: Option<Priority>,
    /// Whether it has asked to be told of the next change in each of its [`crate::model::HoldSpec::subjects`].
    pub is_listening: SmallVec<[bool; 8]>,
}

/// The waiters of one priority, under a tree of their keys.
#[derive(Default)]
struct Lane {
    /// A slot is empty once its waiter has left.
    slots: Vec<Option<Slot>>,
    /// A binary tree in an array, whose second half has a leaf for each slot.
    tree: Vec<Keys>,
    /// The slot of the last waiter of each class.
    last_of: HashMap<Arc<[Key]>, usize>,
    /// A round, and the slot before which all have been tested in it.
    tested: (u64, usize),
}

struct Slot {
    waiter: Waiter,
    keys: Keys,
    class: Option<Arc<[Key]>>,
    /// The slot of the next waiter of its class.
    next_alike: Option<usize>,
}

impl HoldLine {
    pub fn is_empty(&self) -> bool {
        self.waiting == 0
    }

    /// Counts out a waiter who has passed or given up.
    pub fn count_out(&mut self) {
        self.waiting -= 1;
    }

    /// Forgets who has been tested.
    pub fn begin_round(&mut self) {
        self.round += 1;
        self.tested_to = None;
    }

    pub fn push(
        &mut self,
        priority: Priority,
        waiter: Waiter,
        keys: Keys,
        class: Option<&[Key]>,
        is_waiting: impl Fn(&Waiter) -> bool,
    ) {
        self.waiting += 1;
        self.tested_to = self.tested_to.map(|tested| tested.max(priority));
        let lane = self.lanes.entry(Reverse(priority)).or_default();
        if lane.slots.len() == lane.tree.len() / 2 {
            lane.make_room(is_waiting);
        }
        lane.push(waiter, keys, class);
    }

    /// The next waiter in this round who may pass.
    pub fn next_to_test(&mut self, tests: &Tests) -> Option<(Position, Waiter)> {
        let from = Reverse(self.tested_to.unwrap_or(Priority::ABOVE_ALL));
        for (Reverse(priority), lane) in self.lanes.range_mut(from..) {
            self.tested_to = Some(*priority);
            let tested = if lane.tested.0 == self.round { lane.tested.1 } else { 0 };
            if let Some(slot) = first_slot(&lane.tree, tested, |keys| may_pass(keys, tests)) {
                lane.tested = (self.round, slot + 1);
                return Some((Position(*priority, slot), lane.slots[slot].as_ref()?.waiter));
            }
        }
        None
    }

    /// Leaves a waiter untested, and lets the next of its class be tested in its stead.
    pub fn pass_over(&mut self, Position(priority, slot): Position) {
        if let Some(lane) = self.lanes.get_mut(&Reverse(priority)) {
            lane.leave_class(slot);
        }
    }

    pub fn remove(&mut self, Position(priority, slot): Position) {
        let Some(lane) = self.lanes.get_mut(&Reverse(priority)) else {
            return;
        };
        lane.remove(slot);
        // The only lane is kept for its memory.
        if lane.is_empty() && self.lanes.len() > 1 {
            self.lanes.remove(&Reverse(priority));
        }
    }
}

/// Whether some waiter with keys in these ranges may pass.
fn may_pass(keys: &Keys, tests: &Tests) -> bool {
    keys.iter().zip(tests).all(|(&[low, high], test)| {
        low <= high
            && test.is_none_or(|(op, [least, most])| match op {
                Op::Equal => Op::AtMost.holds(low, most) && Op::AtLeast.holds(high, least),
                _ => op.holds(low, most) || op.holds(high, least),
            })
    })
}

impl Lane {
    fn is_empty(&self) -> bool {
        self.tree.get(1).is_none_or(|keys| *keys == NOBODY)
    }

    /// Closes the gaps, and leaves as many slots free as are taken.
    fn make_room(&mut self, is_waiting: impl Fn(&Waiter) -> bool) {
        let slots = self.slots.drain(..).flatten();
        let waiting: Vec<_> = slots.filter(|slot| is_waiting(&slot.waiter)).collect();
        self.tree = vec![NOBODY; 2 * (2 * waiting.len() + 2).next_power_of_two()];
        self.last_of = HashMap::new();
        self.tested.1 = 0;
        for slot in waiting {
            self.push(slot.waiter, slot.keys, slot.class.as_deref());
        }
    }

    fn push(&mut self, waiter: Waiter, keys: Keys, class: Option<&[Key]>) {
        let place = self.slots.len();
        let last = class.and_then(|class| self.last_of.get_mut(class));
        let last = last.map(|last| std::mem::replace(last, place));
        let class = match last.and_then(|last| self.slots[last].as_mut()) {
            Some(ahead) => {
                ahead.next_alike = Some(place);
                ahead.class.clone()
            }
            None => {
                self.set(place, keys);
                let class = class.map(Arc::<[Key]>::from);
                self.last_of.extend(class.clone().map(|class| (class, place)));
                class
            }
        };
        self.slots.push(Some(Slot {
            waiter,
            keys,
            class,
            next_alike: None,
        }));
    }

    /// Makes the next waiter of a class its first.
    fn leave_class(&mut self, slot: usize) {
        let Some(own) = &mut self.slots[slot] else { return };
        let keys = own.keys;
        match (own.class.take(), own.next_alike.take()) {
            (_, Some(next)) => self.set(next, keys),
            (Some(class), None) => {
                self.last_of.remove(&class);
            }
            (None, None) => {}
        }
    }

    fn remove(&mut self, slot: usize) {
        self.leave_class(slot);
        self.set(slot, NOBODY);
        self.slots[slot] = None;
    }

    fn set(&mut self, slot: usize, keys: Keys) {
        let mut node = self.tree.len() / 2 + slot;
        self.tree[node] = keys;
        while node > 1 {
            node /= 2;
            let (left, right) = (self.tree[2 * node], self.tree[2 * node + 1]);
            let both = std::array::from_fn(|key| [left[key][0].min(right[key][0]), left[key][1].max(right[key][1])]);
            if std::mem::replace(&mut self.tree[node], both) == both {
                break;
            }
        }
    }
}
