//! Timeouts, most of which are overtaken before they are due, and so need never be sorted into the calendar.

use std::hint::select_unpredictable;

use super::calendar::Calendar;
use super::event::Event;
use super::time::Ticks;

/// They are looked through when there are this many, even if none is due.
const ROOM: usize = 48;
/// If more than this many are then still live, they all go into the calendar.
const KEPT: usize = 12;

/// Events that wait outside the calendar, in the order of their scheduling.
pub(super) struct Deadlines {
    events: Vec<Event>,
    /// The last instant before any of them.
    quiet_until: Ticks,
}

impl Default for Deadlines {
    fn default() -> Self {
        Self {
            events: Vec::new(),
            quiet_until: Ticks::MAX,
        }
    }
}

impl Deadlines {
    pub fn clear(&mut self) {
        self.events.clear();
        self.quiet_until = Ticks::MAX;
    }

    /// How far the calendar may go before [`Self::admit`] must be called.
    #[inline]
    pub fn quiet_until(&self) -> Ticks {
        self.quiet_until
    }

    /// Adds an event, and tells whether [`Self::admit`] should make room.
    #[inline(always)]
    pub fn push(&mut self, event: Event) -> bool {
        self.quiet_until = self.quiet_until.min(event.at() - 1);
        self.events.push(event);
        self.events.len() >= ROOM
    }

    /// Moves the earliest into the calendar, and drops those that were overtaken. Gives the number of those.
    #[inline(always)]
    pub fn admit(&mut self, calendar: &mut Calendar, is_live: impl Fn(Event) -> bool) -> usize {
        let (mut kept, mut dropped, mut quiet_until) = (0, 0, Ticks::MAX);
        let events = self.events.as_mut_slice();
        for place in 0..events.len() {
            let event = events[place];
            // Which are live cannot be guessed, so no jump depends on that alone.
            let is_live = is_live(event);
            let before = select_unpredictable(is_live, event.at() - 1, Ticks::MAX);
            if before == self.quiet_until {
                calendar.push(event);
                continue;
            }
            events[kept] = event;
            (kept, dropped) = (kept + usize::from(is_live), dropped + usize::from(!is_live));
            quiet_until = quiet_until.min(before);
        }
        self.events.truncate(kept);
        self.quiet_until = quiet_until;
        if kept > KEPT {
            self.events.iter().for_each(|event| calendar.push(*event));
            self.clear();
        }
        dropped
    }

    pub fn iter(&self) -> impl Iterator<Item = &Event> {
        self.events.iter()
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use rand::RngExt;

    use super::*;
    use crate::engine::event::EventKind;

    #[test]
    fn live_events_come_in_order_of_instant_and_then_of_scheduling() {
        for seed in 0..200 {
            let mut random = crate::formula::stream(seed, 0, 0);
            let (mut deadlines, mut calendar, mut now) = (Deadlines::default(), Calendar::default(), 0);
            let (longest, overtakes) = (random.random_range(1..300), random.random_range(0.0..1.0));
            let mut live: BTreeSet<(Ticks, u32)> = BTreeSet::new();
            for row in 0..2000 {
                let at = now + random.random_range(1..=longest);
                live.insert((at, row));
                if deadlines.push(Event::new(at, EventKind::Renege, row, 0)) {
                    deadlines.admit(&mut calendar, |event| live.contains(&(event.at(), event.row())));
                }
                if random.random_bool(overtakes) {
                    let overtaken = *live.iter().nth(random.random_range(0..live.len())).unwrap();
                    live.remove(&overtaken);
                }
                now += random.random_range(0..2);
                loop {
                    let is_live = |event: Event| live.contains(&(event.at(), event.row()));
                    match calendar.pop(now.min(deadlines.quiet_until()), |_| {}) {
                        Some(event) if is_live(event) => assert_eq!(live.pop_first(), Some((event.at(), event.row()))),
                        Some(_) => {}
                        None if deadlines.quiet_until() < now => _ = deadlines.admit(&mut calendar, is_live),
                        None => break,
                    }
                }
                assert!(live.first().is_none_or(|first| first.0 > now), "seed {seed}");
            }
        }
    }
}
