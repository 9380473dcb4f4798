//! The holders of a resource that can be interrupted.

use std::hint::select_unpredictable;

use super::ClaimId;
use super::ticket::{Priority, Ticket};
use crate::engine::process::tree::first_slot;

/// Fills an empty slot, and is never the least.
const NOBODY: Ticket = Ticket {
    priority: Priority::ABOVE_ALL,
    place: 0,
    claim: ClaimId::NONE,
    generation: 0,
};

/// Where a holder is kept.
#[derive(Clone, Copy)]
pub(super) struct Slot(u32);

/// A tournament of tickets whose places are their starts. The least wins: the lowest priority, then the latest start.
///
/// Most holders are never interrupted, so rounds are only replayed when the winner is asked for.
#[derive(Default)]
pub(super) struct Holders {
    /// A binary tree in an array, whose second half has a leaf for each slot.
    tree: Vec<Ticket>,
    free: Vec<Slot>,
    /// Leaves whose rounds are out of date. When there are too many to list, all are replayed.
    changed: Vec<usize>,
}

impl Holders {
    pub fn clear(&mut self) {
        self.tree.clear();
        self.free.clear();
        self.changed.clear();
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.free.len() == self.tree.len() / 2
    }

    #[inline(always)]
    pub fn add(&mut self, ticket: Ticket) -> Slot {
        let slot = self.free.pop().unwrap_or_else(|| self.grow());
        self.set(slot, ticket);
        slot
    }

    #[inline(always)]
    pub fn remove(&mut self, slot: Slot) {
        self.set(slot, NOBODY);
        self.free.push(slot);
    }

    #[inline(always)]
    fn set(&mut self, slot: Slot, ticket: Ticket) {
        let leaf = self.tree.len() / 2 + slot.0 as usize;
        self.tree[leaf] = ticket;
        if self.is_listing() && self.changed.last() != Some(&leaf) {
            self.changed.push(leaf);
        }
    }

    /// Whether `changed` has room. A single slot has no rounds, and so needs none.
    #[inline]
    fn is_listing(&self) -> bool {
        self.changed.len() < self.tree.len() / 4
    }

    /// Doubles the slots, and gives one of the new ones.
    #[cold]
    fn grow(&mut self) -> Slot {
        let had = self.tree.len() / 2;
        let slots = (2 * had).max(1);
        self.tree.resize(2 * slots, NOBODY);
        self.tree.copy_within(had..2 * had, slots);
        self.replay_all();
        self.free.extend((had as u32 + 1..slots as u32).map(Slot));
        Slot(had as u32)
    }

    fn replay_all(&mut self) {
        for node in (1..self.tree.len() / 2).rev() {
            self.tree[node] = winner(self.tree[2 * node], self.tree[2 * node + 1]);
        }
        self.changed.clear();
    }

    #[inline(never)]
    fn replay(&mut self) {
        if !self.is_listing() {
            return self.replay_all();
        }
        let tree = self.tree.as_mut_slice();
        while let Some(mut node) = self.changed.pop() {
            let mut least = tree[node];
            while node > 1 {
                least = winner(least, tree[node ^ 1]);
                node /= 2;
                tree[node] = least;
            }
        }
    }

    /// The holder that is interrupted first, if its priority is below this one.
    #[inline(always)]
    pub fn first_below(&mut self, priority: Priority) -> Option<ClaimId> {
        if !self.changed.is_empty() {
            self.replay();
        }
        self.tree
            .get(1)
            .filter(|least| least.priority < priority)
            .map(|least| least.claim)
    }

    /// Shows the holders below a priority, in any order, until `is_enough` says so. Tells whether it did.
    pub fn any_below(&mut self, priority: Priority, mut is_enough: impl FnMut(ClaimId) -> bool) -> bool {
        self.replay();
        let mut from = 0;
        while let Some(slot) = first_slot(&self.tree, from, |least| least.priority < priority) {
            if is_enough(self.tree[self.tree.len() / 2 + slot].claim) {
                return true;
            }
            from = slot + 1;
        }
        false
    }
}

/// The lesser of two tickets, found with no jump.
#[inline]
fn winner(one: Ticket, other: Ticket) -> Ticket {
    let is_less = one < other;
    Ticket {
        priority: select_unpredictable(is_less, one.priority, other.priority),
        place: select_unpredictable(is_less, one.place, other.place),
        claim: select_unpredictable(is_less, one.claim, other.claim),
        generation: 0,
    }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;

    #[test]
    fn agrees_with_a_search_of_all() {
        let mut holders = Holders::default();
        for seed in 0..200 {
            let mut random = crate::formula::stream(seed, 0, 0);
            let (most, asks) = (random.random_range(1..100), random.random_range(0.01..1.0));
            let mut all: Vec<(Ticket, Slot)> = Vec::new();
            holders.clear();
            for place in 1..1000 {
                let priority = Priority::new(f64::from(random.random_range(-3..4)));
                if all.len() < most && (all.is_empty() || random.random_bool(0.6)) {
                    let ticket = Ticket {
                        priority,
                        place,
                        claim: ClaimId(place as u32),
                        generation: 0,
                    };
                    all.push((ticket, holders.add(ticket)));
                } else {
                    holders.remove(all.swap_remove(random.random_range(0..all.len())).1);
                }
                assert_eq!(holders.is_empty(), all.is_empty());
                if random.random_bool(asks) {
                    let below = || {
                        all.iter()
                            .map(|entry| entry.0)
                            .filter(|ticket| ticket.priority < priority)
                    };
                    assert_eq!(holders.first_below(priority), below().min().map(|ticket| ticket.claim));
                    let mut shown = 0;
                    let is_enough = |_| {
                        shown += 1;
                        false
                    };
                    assert!(!holders.any_below(priority, is_enough));
                    assert_eq!(shown, below().count(), "seed {seed}");
                }
            }
        }
    }
}
