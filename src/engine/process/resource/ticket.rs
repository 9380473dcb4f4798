//! Places in line, and a queue that keeps any of them in order.

use std::cmp::Ordering;
use std::collections::{BinaryHeap, VecDeque};

use super::ClaimId;
use crate::engine::event::Generation;

/// Up to this many overtakers are always left in their heap.
const CROWD: usize = 256;

/// A priority, as a whole number of the same order, which is compared without a jump.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::engine) struct Priority(i64);

impl Priority {
    pub const DEFAULT: Self = Self(0);
    pub const ABOVE_ALL: Self = Self(i64::MAX);

    /// As in `f64::total_cmp`, but with -0 as 0.
    #[inline(always)]
    pub fn new(number: f64) -> Self {
        let bits = (number + 0.0).to_bits() as i64;
        Self(bits ^ (((bits >> 63) as u64) >> 1) as i64)
    }
}

/// A place in line. The greatest is served first.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Ticket {
    pub priority: Priority,
    pub place: u64,
    pub claim: ClaimId,
    pub generation: Generation,
}

impl Ord for Ticket {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        self.rank().cmp(&other.rank())
    }
}

impl PartialOrd for Ticket {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }

    #[inline]
    fn lt(&self, other: &Self) -> bool {
        self.rank() < other.rank()
    }
}

impl Ticket {
    /// The same claim's ticket, if nobody stood in its way.
    pub fn ahead_of_all(&self) -> Self {
        Self {
            priority: Priority::ABOVE_ALL,
            place: 0,
            ..*self
        }
    }

    /// Its order as one number, which is compared without a jump.
    #[inline]
    fn rank(&self) -> i128 {
        i128::from(self.priority.0) << 64 | i128::from(!self.place)
    }
}

/// Those who join at the back stay in a plain queue, so only those who overtake pay for a heap.
#[derive(Default)]
pub(super) struct TicketQueue {
    in_order: VecDeque<Ticket>,
    overtakers: BinaryHeap<Ticket>,
}

impl TicketQueue {
    pub fn push(&mut self, ticket: Ticket) {
        match self.in_order.back() {
            Some(last) if ticket > *last => self.overtakers.push(ticket),
            _ => self.in_order.push_back(ticket),
        }
    }

    #[inline(always)]
    fn is_overtaken(&self) -> bool {
        self.overtakers.peek() > self.in_order.front()
    }

    #[inline(always)]
    pub fn first(&self) -> Option<&Ticket> {
        if self.is_overtaken() {
            self.overtakers.peek()
        } else {
            self.in_order.front()
        }
    }

    /// Those who have overtaken nobody, or have been sorted in.
    pub fn in_order(&self) -> &VecDeque<Ticket> {
        &self.in_order
    }

    pub fn drop_first(&mut self) {
        if !self.is_overtaken() {
            self.in_order.pop_front();
            return;
        }
        self.overtakers.pop();
        // One sort is far kinder to the cache than emptying a large heap.
        if self.overtakers.len() > CROWD.max(self.in_order.len()) {
            self.in_order.extend(self.overtakers.drain());
            self.in_order
                .make_contiguous()
                .sort_unstable_by(|one, other| other.cmp(one));
        }
    }

    /// Takes every ticket out, those in order first.
    pub fn drain(&mut self) -> impl Iterator<Item = Ticket> {
        self.in_order.drain(..).chain(self.overtakers.drain())
    }

    pub fn retain(&mut self, keep: impl Fn(&Ticket) -> bool) {
        self.in_order.retain(&keep);
        self.overtakers.retain(&keep);
    }
}
