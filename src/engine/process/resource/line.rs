//! A resource's one line: by priority, then by order of arrival.
//!
//! Most models have a few priorities. Each has a lane of its own, which needs no sorting.

use std::collections::VecDeque;

use super::ticket::{Priority, Ticket, TicketQueue};
use crate::model::ObjectId;

const MAX_LANES: usize = 8;
/// The bit of [`Line::occupied`] for those who have no lane.
const OTHERS: u32 = 1 << MAX_LANES;
/// In a line this long, the objects no longer fit in the nearer caches.
const LONG: usize = 4096;
pub(super) const CALLS_BETWEEN_PREVIEWS: u8 = 64;

struct Lane {
    priority: Priority,
    tickets: VecDeque<Ticket>,
}

#[derive(Default)]
#[repr(C)]
pub(super) struct Line {
    /// A bit for each lane that holds a ticket.
    occupied: u32,
    /// Whether it is on the list of lines whose first may now be able to start.
    pub is_due: bool,
    /// Whether there have been too many priorities for lanes, so that all who come join the others.
    is_mixed: bool,
    /// How many have been called since the last preview.
    calls: u8,
    waiting: usize,
    /// The whole line of a resource that needs no claims.
    pub fifo: VecDeque<ObjectId>,
    /// Tickets of those who gave up, which are dropped when they come to the front.
    abandoned: usize,
    /// The highest priority first.
    lanes: Vec<Lane>,
    others: TicketQueue,
}

impl Line {
    pub fn clear(&mut self) {
        self.fifo.clear();
        if self.occupied != 0 {
            self.retain(|_| false);
        }
        if std::mem::take(&mut self.is_mixed) {
            self.lanes.clear();
        }
        self.waiting = 0;
        self.is_due = false;
    }

    /// Whether no claim waits in it.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.occupied == 0
    }

    /// Marks it as due if anyone waits in it, and tells whether that is new.
    #[inline]
    pub fn becomes_due(&mut self) -> bool {
        self.waiting > 0 && !std::mem::replace(&mut self.is_due, true)
    }

    /// Adds a ticket whose place is later than any other.
    #[inline(always)]
    pub fn join(&mut self, ticket: Ticket) {
        self.waiting += 1;
        match self.lane_of(ticket.priority) {
            Some((lane, bit)) => {
                lane.push_back(ticket);
                self.occupied |= bit;
            }
            None => self.join_others(ticket),
        }
    }

    /// Adds a ticket that keeps an earlier place.
    #[inline]
    pub fn rejoin(&mut self, ticket: Ticket) {
        self.waiting += 1;
        match self.lane_of(ticket.priority) {
            Some((lane, bit)) if lane.front().is_none_or(|front| ticket.place < front.place) => {
                lane.push_front(ticket);
                self.occupied |= bit;
            }
            _ => self.join_others(ticket),
        }
    }

    #[inline(never)]
    fn join_others(&mut self, ticket: Ticket) {
        self.others.push(ticket);
        self.occupied |= OTHERS;
    }

    #[inline(always)]
    fn lane_of(&mut self, priority: Priority) -> Option<(&mut VecDeque<Ticket>, u32)> {
        if self.is_mixed {
            return None;
        }
        let index = self.lanes.iter().filter(|lane| lane.priority > priority).count();
        if self.lanes.get(index).is_none_or(|lane| lane.priority != priority) {
            self.open_lane(index, priority)?;
        }
        Some((&mut self.lanes[index].tickets, 1 << index))
    }

    #[cold]
    fn open_lane(&mut self, index: usize, priority: Priority) -> Option<()> {
        self.is_mixed = self.lanes.len() == MAX_LANES;
        (!self.is_mixed).then(|| {
            self.lanes.insert(
                index,
                Lane {
                    priority,
                    tickets: VecDeque::new(),
                },
            );
            // Adding bits to themselves moves them up by one.
            self.occupied += self.occupied & !OTHERS & (u32::MAX << index);
        })
    }

    #[inline(always)]
    fn first_in_lanes(&self) -> Option<&Ticket> {
        self.lanes.get(self.occupied.trailing_zeros() as usize)?.tickets.front()
    }

    #[inline(always)]
    fn is_led_by_others(&self) -> bool {
        self.occupied >= OTHERS && self.others.first() > self.first_in_lanes()
    }

    #[inline(always)]
    pub fn first(&self) -> Option<&Ticket> {
        if self.is_empty() {
            None
        } else if self.is_led_by_others() {
            self.others.first()
        } else {
            self.first_in_lanes()
        }
    }

    #[inline(always)]
    fn drop_first(&mut self) {
        if self.is_led_by_others() {
            self.others.drop_first();
            self.occupied &= if self.others.first().is_none() {
                !OTHERS
            } else {
                u32::MAX
            };
        } else if let Some(lane) = self.lanes.get_mut(self.occupied.trailing_zeros() as usize) {
            lane.tickets.pop_front();
            self.occupied &= self.occupied - u32::from(lane.tickets.is_empty());
        }
    }

    #[inline(always)]
    pub fn pop(&mut self, is_waiting: impl Fn(&Ticket) -> bool) {
        self.waiting -= 1;
        self.drop_first();
        if self.abandoned > 0 {
            self.drop_abandoned(is_waiting);
        }
    }

    /// Now and then, in a long line, those who will soon be called.
    #[inline]
    pub fn soon_called(&mut self) -> Option<impl Iterator<Item = &Ticket>> {
        if self.waiting < LONG {
            return None;
        }
        self.calls = (self.calls + 1) % CALLS_BETWEEN_PREVIEWS;
        let lane = self.lanes.get(self.occupied.trailing_zeros() as usize);
        let tickets = lane.map_or(self.others.in_order(), |lane| &lane.tickets);
        (self.calls == 0).then(|| tickets.iter())
    }

    /// Empties the line, so that its priorities can change. [`Self::put_back`] fills it again.
    pub fn take_all(&mut self, is_waiting: impl Fn(&Ticket) -> bool) -> Vec<Ticket> {
        let lanes = self.lanes.iter_mut().flat_map(|lane| lane.tickets.drain(..));
        let tickets = lanes.chain(self.others.drain()).filter(is_waiting).collect();
        self.occupied = 0;
        self.abandoned = 0;
        tickets
    }

    pub fn put_back(&mut self, mut tickets: Vec<Ticket>) {
        // Few have changed places, which this sort is quick to see.
        tickets.sort_by(|one, other| other.cmp(one));
        tickets.into_iter().for_each(|ticket| self.join_others(ticket));
    }

    /// Notes that a ticket in line has become void.
    pub fn abandon(&mut self, is_waiting: impl Fn(&Ticket) -> bool) {
        self.waiting -= 1;
        self.abandoned += 1;
        self.drop_abandoned(is_waiting);
    }

    fn drop_abandoned(&mut self, is_waiting: impl Fn(&Ticket) -> bool) {
        if self.abandoned > self.waiting + 32 {
            self.retain(&is_waiting);
        }
        while self.abandoned > 0 && self.first().is_some_and(|ticket| !is_waiting(ticket)) {
            self.drop_first();
            self.abandoned -= 1;
        }
    }

    /// Drops tickets, among them all that were abandoned.
    #[cold]
    fn retain(&mut self, keep: impl Fn(&Ticket) -> bool) {
        self.others.retain(&keep);
        self.abandoned = 0;
        self.occupied = if self.others.first().is_some() { OTHERS } else { 0 };
        for (index, lane) in self.lanes.iter_mut().enumerate() {
            lane.tickets.retain(&keep);
            self.occupied |= u32::from(!lane.tickets.is_empty()) << index;
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use rand::RngExt;

    use super::*;
    use crate::engine::process::resource::ClaimId;

    #[test]
    fn agrees_with_a_sorted_set() {
        let mut line = Line::default();
        for seed in 0..200 {
            let mut random = crate::formula::stream(seed, 0, 0);
            let (priorities, joins) = (random.random_range(1..3 * MAX_LANES), random.random_range(0.3..0.8));
            let mut has_left = [false; 2000];
            let (mut sorted, mut served) = (BTreeSet::new(), Vec::new());
            line.clear();
            for place in 0..has_left.len() as u64 {
                if random.random_bool(joins) {
                    let priority = Priority::new(random.random_range(0..priorities) as f64 - 2.5);
                    let ticket = Ticket {
                        priority,
                        place,
                        claim: ClaimId(place as u32),
                        generation: 0,
                    };
                    line.join(ticket);
                    sorted.insert(ticket);
                } else if random.random_bool(0.2) && !served.is_empty() {
                    let ticket = served.swap_remove(random.random_range(0..served.len()));
                    line.rejoin(ticket);
                    sorted.insert(ticket);
                } else if let Some(&ticket) = sorted.iter().nth(random.random_range(0..=2 * sorted.len())) {
                    has_left[ticket.place as usize] = true;
                    line.abandon(|ticket| !has_left[ticket.place as usize]);
                    sorted.remove(&ticket);
                } else if let Some(ticket) = sorted.pop_last() {
                    line.pop(|ticket| !has_left[ticket.place as usize]);
                    served.push(ticket);
                }
                assert!(line.first() == sorted.last(), "seed {seed}, place {place}");
            }
        }
    }
}
