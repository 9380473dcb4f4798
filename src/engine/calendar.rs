//! The events to come, in order of instant, then class, then of being scheduled.
//!
//! The next few events sit in a short sorted vector. Later ones lie unsorted in a wheel of buckets, by the highest
//! digit in which their instant differs from `base`, so a bucket's width adapts to any spread of times. Every move
//! keeps equal events in order, which spares each event a sequence number.

use std::hint::select_unpredictable;

use super::event::{Class, Event};
use super::time::{NEVER, Ticks};
use super::wheel::{BUCKETS, DIGIT_BITS, Level};

const LEVELS: usize = 8;
/// A bucket with more events than this is spread over the level below, not sorted.
const SORTED_AT_ONCE: usize = 20;
/// When the sorted vector is tidied, it is emptied into the wheel if this many are still to come.
const NEAR_LIMIT: usize = 48;
/// It is tidied when twice as many are to come, or when it has used up this much room.
const NEAR_ROOM: usize = 512;
/// The most events that are previewed at once, so that what they need stays in the cache.
const PREVIEWED: usize = 2048;

pub(super) struct Calendar {
    /// From `head` on: every event up to the instant `limit`, in order.
    near: Vec<Event>,
    head: usize,
    limit: Ticks,
    /// An instant no later than any event.
    base: Ticks,
    levels: Box<[Level; LEVELS]>,
    in_wheel: usize,
}

impl Default for Calendar {
    fn default() -> Self {
        Self {
            near: Vec::new(),
            head: 0,
            limit: NEVER,
            base: 0,
            levels: Box::new(std::array::from_fn(|_| Level::default())),
            in_wheel: 0,
        }
    }
}

impl Calendar {
    pub fn clear(&mut self) {
        self.retain(|_| false);
        (self.limit, self.base) = (NEVER, 0);
    }

    pub fn len(&self) -> usize {
        self.near.len() - self.head + self.in_wheel
    }

    /// Adds an event that is no earlier than the last one taken, nor than the last `until` that found none.
    #[inline(always)]
    pub fn push(&mut self, event: Event) {
        if event.at() > self.limit {
            return self.push_far(event);
        }
        if self.near.len() == self.near.capacity() || self.near.len() - self.head >= 2 * NEAR_LIMIT {
            return self.push_crowded(event);
        }
        self.push_near(event);
    }

    /// As [`Self::push`], for an event that is likely to be among the first. Those before it move into the room that
    /// the last one taken has left.
    #[inline(always)]
    pub fn push_early(&mut self, event: Event) {
        let room = self.near.get_mut(self.head.wrapping_sub(1)..);
        let Some(mut unsorted) = room.filter(|room| room.len() <= NEAR_LIMIT && event.at() <= self.limit) else {
            return self.push(event);
        };
        self.head -= 1;
        while let [first, after, ..] = unsorted
            && after.key <= event.key
        {
            *first = *after;
            unsorted = &mut unsorted[1..];
        }
        unsorted[0] = event;
    }

    #[inline(always)]
    fn push_near(&mut self, event: Event) {
        self.near.push(event);
        let mut unsorted = &mut self.near[self.head..];
        while let [.., before, last] = unsorted
            && before.key > event.key
        {
            *last = *before;
            unsorted = unsorted.split_last_mut().map_or(&mut [], |split| split.1);
        }
        if let Some(last) = unsorted.last_mut() {
            *last = event;
        }
    }

    #[cold]
    fn push_crowded(&mut self, event: Event) {
        let waiting = self.near.len() - self.head;
        if self.head >= waiting {
            self.near.drain(..std::mem::take(&mut self.head));
        }
        self.near.reserve(NEAR_ROOM.saturating_sub(self.near.len()));
        // Any number of events may share one instant.
        if waiting < NEAR_LIMIT || self.limit == self.base {
            return self.push_near(event);
        }
        let mut near = std::mem::take(&mut self.near);
        near.drain(..)
            .skip(std::mem::take(&mut self.head))
            .chain([event])
            .for_each(|event| self.push_far(event));
        (self.near, self.limit) = (near, -1);
    }

    #[inline(always)]
    fn push_far(&mut self, event: Event) {
        let level = ((event.at() ^ self.base) as u64 | 1).ilog2() / DIGIT_BITS;
        let digit = (event.at() >> (level * DIGIT_BITS)) as usize % BUCKETS;
        self.levels[level as usize].push(digit, event);
        self.in_wheel += 1;
    }

    /// Takes out an event that is still to come, if it is among a few that are sorted, and tells whether it did.
    #[inline(always)]
    pub fn withdraw(&mut self, event: Event) -> bool {
        let near = &mut self.near[self.head..];
        if near.len() > SORTED_AT_ONCE || event.at() > self.limit {
            return false;
        }
        // Those before it move up by one. Its place cannot be guessed, so no jump depends on that.
        let (mut carried, mut is_passed) = (event, false);
        for place in near {
            let other = *place;
            *place = select_unpredictable(is_passed, other, carried);
            (carried, is_passed) = (other, is_passed | (other == event));
        }
        debug_assert!(is_passed);
        self.head += 1;
        true
    }

    /// The next event, if it is no later than `until`.
    #[inline]
    fn peek(&mut self, until: Ticks, preview: impl Fn(&[Event])) -> Option<Event> {
        let next = match self.near.get(self.head) {
            Some(event) => *event,
            None => self.refill(until, preview)?,
        };
        (next.at() <= until).then_some(next)
    }

    /// Takes the next event, if it is no later than `until`. `preview` sees those that will soon be taken.
    #[inline(always)]
    pub fn pop(&mut self, until: Ticks, preview: impl Fn(&[Event])) -> Option<Event> {
        self.peek(until, preview).inspect(|_| self.head += 1)
    }

    /// The next event, if it is no later than `until`, and of this class or an earlier one.
    #[inline]
    pub fn first_due(&mut self, until: Ticks, class: Class) -> Option<Event> {
        self.peek(until, |_| {}).filter(|event| event.kind().class() <= class)
    }

    /// Opens buckets until some events are sorted, but none that starts after `until`, so that `base` stays in the past.
    #[cold]
    fn refill(&mut self, until: Ticks, preview: impl Fn(&[Event])) -> Option<Event> {
        self.near.clear();
        self.head = 0;
        while let Some((height, digit)) = self
            .levels
            .iter()
            .enumerate()
            .find_map(|(height, level)| Some((height, level.occupied.first()?)))
        {
            let (level, shift) = (&mut self.levels[height], height as u32 * DIGIT_BITS);
            let start = (self.base >> shift >> DIGIT_BITS << DIGIT_BITS | Ticks::from(digit)) << shift;
            if start > until {
                return None;
            }
            self.base = start.max(self.base);
            if level.buckets[digit as usize].len() > SORTED_AT_ONCE && height > 0 {
                let mut bucket = level.take(digit);
                self.in_wheel -= bucket.len();
                if bucket.len() <= PREVIEWED {
                    preview(&bucket);
                } else if bucket[0].at() == bucket[bucket.len() / 2].at() {
                    // A crowd at one instant need not sink level by level.
                    self.base = bucket
                        .iter()
                        .fold(until, |base, event| base.min(event.at()))
                        .max(self.base);
                }
                bucket.drain(..).for_each(|event| self.push_far(event));
                self.levels[height].spare.push(bucket);
                continue;
            }
            self.sort_buckets(height, digit, start);
            preview(&self.near[..self.near.len().min(PREVIEWED)]);
            return self.near.first().copied();
        }
        self.limit = NEVER;
        None
    }

    /// Moves a bucket into the sorted vector, and with it those that follow while they are small.
    fn sort_buckets(&mut self, height: usize, first: u32, start: Ticks) {
        let (level, mut digit) = (&mut self.levels[height], first);
        loop {
            let bucket = &mut level.buckets[digit as usize];
            if bucket.len() > SORTED_AT_ONCE {
                self.near.append(bucket);
                self.near.sort_by_key(|event| event.key);
            }
            append_sorted(&mut self.near, bucket);
            if bucket.capacity() > 4 * SORTED_AT_ONCE {
                level.spare.push(std::mem::take(bucket));
            }
            level.occupied.remove(digit);
            match level.occupied.first() {
                Some(next) if self.near.len() + level.buckets[next as usize].len() <= SORTED_AT_ONCE => digit = next,
                _ => break,
            }
        }
        self.in_wheel -= self.near.len();
        let end = start + (Ticks::from(digit - first + 1) << (height as u32 * DIGIT_BITS));
        self.limit = if self.in_wheel == 0 && self.near.len() < NEAR_LIMIT {
            NEVER
        } else {
            end - 1
        };
    }

    pub fn iter(&self) -> impl Iterator<Item = &Event> {
        let levels = self.levels.iter().filter(|level| level.occupied.first().is_some());
        self.near[self.head..]
            .iter()
            .chain(levels.flat_map(|level| level.buckets.iter().flatten()))
    }

    pub fn retain(&mut self, keep: impl Fn(&Event) -> bool) {
        self.near.drain(..std::mem::take(&mut self.head));
        self.near.retain(&keep);
        self.in_wheel = self.levels.iter_mut().map(|level| level.retain(&keep)).sum();
    }
}

/// Empties a small bucket onto the end of a vector, in order. No jump depends on the instants, which cannot be guessed.
#[inline(always)]
fn append_sorted(events: &mut Vec<Event>, bucket: &mut Vec<Event>) {
    let start = events.len();
    for event in bucket.drain(..) {
        let mut carried = event;
        for place in &mut events[start..] {
            let (other, is_later) = (*place, place.key > event.key);
            *place = select_unpredictable(is_later, carried, other);
            carried = select_unpredictable(is_later, other, carried);
        }
        events.push(carried);
    }
}

#[cfg(test)]
mod tests {
    use std::cmp::Reverse;
    use std::collections::BinaryHeap;

    use rand::RngExt;

    use super::*;
    use crate::engine::event::EventKind;

    #[test]
    fn agrees_with_a_binary_heap() {
        for seed in 0..300 {
            let mut random = crate::formula::stream(seed, 0, 0);
            let (mut calendar, mut heap, mut now) = (Calendar::default(), BinaryHeap::new(), 0);
            let (widest, burst) = (random.random_range(1..52), random.random_range(1..200));
            // Some bursts are large, and crowd on a few instants.
            let (burst, rounds, grain) = if seed % 10 == 0 {
                (8 * PREVIEWED, 6, widest.max(2) - 2)
            } else {
                (burst, 200, 0)
            };
            let mut order = 0;
            for _ in 0..rounds {
                for _ in 0..random.random_range(0..=burst) {
                    let spread = random.random_range(grain..widest);
                    let what = [
                        EventKind::Failure,
                        EventKind::End,
                        EventKind::Renege,
                        EventKind::Arrival,
                    ][random.random_range(0..4)];
                    let at = if random.random_bool(0.01) {
                        NEVER
                    } else {
                        now + (random.random_range(0..1 << spread) >> grain << grain)
                    };
                    order += 1;
                    let push = [Calendar::push, Calendar::push_early][random.random_range(0..2)];
                    push(&mut calendar, Event::new(at, what, order, 0));
                    heap.push(Reverse((at, what.class(), order)));
                }
                let any = calendar.iter().nth(random.random_range(0..=calendar.len())).copied();
                if let Some(event) = any.filter(|event| calendar.withdraw(*event)) {
                    heap.retain(|entry| entry.0.2 != event.row());
                }
                if random.random_bool(0.05) {
                    calendar.retain(|event| event.row() % 7 != 0);
                    heap.retain(|entry| entry.0.2 % 7 != 0);
                }
                let spread = random.random_range(0..widest);
                let until = now + random.random_range(0..1 << spread);
                for _ in 0..random.random_range(0..=2 * burst) {
                    let wanted = heap.peek().map(|entry| entry.0).filter(|entry| entry.0 <= until);
                    let got = calendar
                        .pop(until, |_| {})
                        .map(|event| (event.at(), event.kind().class(), event.row()));
                    assert_eq!(got, wanted, "seed {seed}");
                    now = got.map_or(until, |event| event.0);
                    if got.is_none() {
                        break;
                    }
                    heap.pop();
                }
                assert_eq!(calendar.len(), heap.len());
            }
        }
    }
}
