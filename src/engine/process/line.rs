//! A resource's one line: by priority, then by order of arrival.

use std::cmp::Ordering;
use std::collections::{BinaryHeap, VecDeque};

use super::Object;
use crate::engine::event::Generation;
use crate::model::ObjectId;

/// Up to this many overtakers are always left in their heap.
const CROWD: usize = 256;

/// A place in line. The greatest is served first.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Ticket {
    pub priority: f64,
    pub place: u64,
    pub object: ObjectId,
    pub generation: Generation,
}

impl Eq for Ticket {}

impl Ord for Ticket {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        self.rank().cmp(&other.rank())
    }
}

impl Ticket {
    /// Its order as one number, which is compared without a jump.
    #[inline(always)]
    fn rank(&self) -> i128 {
        // As in `f64::total_cmp`, but with -0 as 0.
        let bits = (self.priority + 0.0).to_bits() as i64;
        i128::from(bits ^ (((bits >> 63) as u64) >> 1) as i64) << 64 | i128::from(!self.place)
    }
}

impl PartialOrd for Ticket {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// Those who join at the back stay in a plain queue, so only those who overtake pay for a heap.
#[derive(Default)]
pub(super) struct Line {
    /// The whole line of a plain resource, which needs no tickets.
    pub plain: VecDeque<ObjectId>,
    in_order: VecDeque<Ticket>,
    overtakers: BinaryHeap<Ticket>,
    /// Tickets of those who gave up, which are dropped when they come to the front.
    abandoned: usize,
    waiting: usize,
}

impl Line {
    pub fn clear(&mut self) {
        self.plain.clear();
        self.in_order.clear();
        self.overtakers.clear();
        (self.abandoned, self.waiting) = (0, 0);
    }

    #[inline(always)]
    pub fn push(&mut self, ticket: Ticket) {
        self.waiting += 1;
        match self.in_order.back() {
            Some(last) if ticket > *last => self.overtakers.push(ticket),
            _ => self.in_order.push_back(ticket),
        }
    }

    #[inline(always)]
    fn is_overtaken(&self) -> bool {
        self.overtakers.peek().is_some_and(|first| self.in_order.front().is_none_or(|front| first > front))
    }

    #[inline(always)]
    pub fn first(&self) -> Option<&Ticket> {
        if self.is_overtaken() { self.overtakers.peek() } else { self.in_order.front() }
    }

    #[inline(always)]
    fn drop_first(&mut self) {
        if !self.is_overtaken() {
            self.in_order.pop_front();
            return;
        }
        self.overtakers.pop();
        if self.overtakers.len() > CROWD.max(self.in_order.len()) {
            self.sort_in_overtakers();
        }
    }

    /// One sort is far kinder to the cache than emptying a large heap.
    #[cold]
    fn sort_in_overtakers(&mut self) {
        self.in_order.extend(self.overtakers.drain());
        self.in_order.make_contiguous().sort_unstable_by(|one, other| other.cmp(one));
    }

    #[inline(always)]
    pub fn pop(&mut self, objects: &[Object]) {
        self.waiting -= 1;
        self.drop_first();
        if self.abandoned > 0 {
            self.drop_abandoned(objects);
        }
    }

    /// Notes that an object in line has moved on.
    pub fn abandon(&mut self, objects: &[Object]) {
        self.waiting -= 1;
        self.abandoned += 1;
        self.drop_abandoned(objects);
    }

    fn drop_abandoned(&mut self, objects: &[Object]) {
        let is_waiting = |ticket: &Ticket| objects[ticket.object].generation == ticket.generation;
        if self.abandoned > self.waiting + 32 {
            self.in_order.retain(is_waiting);
            self.overtakers.retain(is_waiting);
            self.abandoned = 0;
        }
        while self.first().is_some_and(|ticket| !is_waiting(ticket)) {
            self.drop_first();
            self.abandoned -= 1;
        }
    }
}
