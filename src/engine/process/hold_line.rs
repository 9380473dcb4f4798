//! The line of a `Hold`: by priority, then oldest first, with an index of who may pass.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::GroupId;
use super::resource::Priority;
use super::tree::first_slot;
use crate::engine::event::Generation;
use crate::formula::Op;
use crate::model::ObjectId;

/// The least and the greatest key of some waiting objects.
type Keys = [f64; 2];
const NOBODY: Keys = [f64::INFINITY, f64::NEG_INFINITY];
/// The keys of an object that must always be tested.
const ANY: Keys = [f64::NEG_INFINITY, f64::INFINITY];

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
    /// Counts the changes after which everyone must be tested again.
    round: u64,
    /// The lanes before this priority have been tested in this round.
    tested_to: Option<Priority>,
}

/// The waiters of one priority, under a tree of their keys. A change then tests only those that may pass.
#[derive(Default)]
struct Lane {
    slots: Vec<Waiter>,
    /// A binary tree in an array, whose second half has a leaf for each slot.
    tree: Vec<Keys>,
    /// A round, and the slot before which all have been tested in it.
    tested: (u64, usize),
}

impl HoldLine {
    pub fn is_empty(&self) -> bool {
        self.lanes.values().all(Lane::is_empty)
    }

    /// Forgets who has been tested.
    pub fn begin_round(&mut self) {
        self.round += 1;
        self.tested_to = None;
    }

    /// Adds a waiter, with the key that its condition compares if it has one.
    pub fn push(&mut self, priority: Priority, waiter: Waiter, key: Option<f64>, is_waiting: impl Fn(&Waiter) -> bool) {
        self.tested_to = self.tested_to.map(|tested| tested.max(priority));
        let lane = self.lanes.entry(Reverse(priority)).or_default();
        if lane.slots.len() == lane.tree.len() / 2 {
            lane.make_room(is_waiting);
        }
        lane.push(waiter, key.map_or(ANY, |key| [key; 2]));
    }

    /// The next waiter in this round whose key may stand in this relation to the bound.
    pub fn next_to_test(&mut self, test: Option<(Op, f64)>) -> Option<(Position, Waiter)> {
        let from = Reverse(self.tested_to.unwrap_or(Priority::ABOVE_ALL));
        for (Reverse(priority), lane) in self.lanes.range_mut(from..) {
            self.tested_to = Some(*priority);
            let tested = if lane.tested.0 == self.round { lane.tested.1 } else { 0 };
            if let Some(slot) = lane.find(tested, test) {
                lane.tested = (self.round, slot + 1);
                return Some((Position(*priority, slot), lane.slots[slot]));
            }
        }
        None
    }

    pub fn remove(&mut self, Position(priority, slot): Position) {
        let Some(lane) = self.lanes.get_mut(&Reverse(priority)) else {
            return;
        };
        lane.set(slot, NOBODY);
        // The only lane is kept for its memory.
        if lane.is_empty() && self.lanes.len() > 1 {
            self.lanes.remove(&Reverse(priority));
        }
    }
}

impl Lane {
    fn is_empty(&self) -> bool {
        self.tree.get(1).is_none_or(|keys| *keys == NOBODY)
    }

    /// Closes the gaps, and leaves as many slots free as are taken.
    fn make_room(&mut self, is_waiting: impl Fn(&Waiter) -> bool) {
        let leaves = self.tree.split_off(self.slots.len());
        let entries = self.slots.drain(..).zip(leaves);
        let waiting: Vec<_> = entries
            .filter(|(waiter, keys)| *keys != NOBODY && is_waiting(waiter))
            .collect();
        self.tree = vec![NOBODY; 2 * (2 * waiting.len() + 2).next_power_of_two()];
        self.tested.1 = 0;
        waiting.into_iter().for_each(|(waiter, keys)| self.push(waiter, keys));
    }

    fn push(&mut self, waiter: Waiter, keys: Keys) {
        self.slots.push(waiter);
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
