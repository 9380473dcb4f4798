//! A log in memory, real or simulated.

use jiff::SignedDuration;
use jiff::civil::{self, DateTime};

/// A Monday at midnight, from which a log's times are counted.
const ORIGIN: DateTime = civil::datetime(1970, 1, 5, 0, 0, 0, 0);

/// One activity, done once for one case. Its times are seconds on the wall clock since a Monday's midnight.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Event {
    /// Its place in [`Log::activities`].
    pub activity: usize,
    /// The place in [`Log::people`] of who or what did it.
    pub person: Option<u32>,
    /// When the case joined the activity's queue. Most logs do not say, and then it is the start.
    pub queued: f64,
    /// When the work began.
    pub start: f64,
    /// When it was done.
    pub end: f64,
}

/// The events of some cases.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Log {
    /// The names of its activities.
    pub activities: Vec<String>,
    /// The names of its resources, which are mostly people.
    pub people: Vec<String>,
    /// Whether it tells starts from ends. If not, each event starts when it ends.
    pub has_starts: bool,
    /// What was taken from its file, and what was left out, in a sentence each.
    pub notes: Vec<String>,
    /// Case by case, and within a case by start.
    pub(super) events: Vec<Event>,
    /// Where each case ends among the events. The cases are in the order of their first starts.
    case_ends: Vec<usize>,
}

impl Log {
    /// Takes these events, each with the number of its case.
    pub(super) fn with_events(mut self, mut events: Vec<(u64, Event)>) -> Self {
        let order = |a: &Event, b: &Event| a.start.total_cmp(&b.start).then(a.end.total_cmp(&b.end));
        // Events at one instant keep the order of their rows, which is all that tells which came first.
        events.sort_by(|a, b| a.0.cmp(&b.0).then_with(|| order(&a.1, &b.1)));
        let mut cases: Vec<_> = events.chunk_by(|a, b| a.0 == b.0).collect();
        cases.sort_by(|a, b| order(&a[0].1, &b[0].1).then(order(&a[a.len() - 1].1, &b[b.len() - 1].1)));
        self.events.reserve_exact(events.len());
        for case in cases {
            self.events.extend(case.iter().map(|(_, event)| *event));
            self.case_ends.push(self.events.len());
        }
        self
    }

    /// All of its events, case by case.
    pub fn events(&self) -> &[Event] {
        &self.events
    }

    /// The events of each case, of which there is at least one.
    pub fn cases(&self) -> impl ExactSizeIterator<Item = &[Event]> {
        self.case_ranges().map(|range| &self.events[range])
    }

    /// Where each case lies among the events.
    pub(super) fn case_ranges(&self) -> impl ExactSizeIterator<Item = std::ops::Range<usize>> {
        let start_of = |case: usize| case.checked_sub(1).map_or(0, |before| self.case_ends[before]);
        (0..self.case_ends.len()).map(move |case| start_of(case)..self.case_ends[case])
    }

    /// The place of one of its own events.
    pub(super) fn place_of(&self, event: &Event) -> usize {
        self.events
            .element_offset(event)
            .expect("the event is borrowed from this log")
    }

    /// From its first start to its last end.
    pub(super) fn span(&self) -> std::ops::Range<f64> {
        self.events.first().map_or(0.0, |first| first.start)..last_end(&self.events)
    }

    /// Each event but the first of its case, with the time at which all the events before it had ended.
    pub(super) fn followers(&self) -> impl Iterator<Item = (&Event, f64)> {
        self.cases().flat_map(|case| {
            case[1..].iter().scan(case[0].end, |latest, event| {
                let ready = *latest;
                *latest = ready.max(event.end);
                Some((event, ready))
            })
        })
    }
}

pub(super) fn last_end(events: &[Event]) -> f64 {
    events.iter().map(|event| event.end).fold(f64::NEG_INFINITY, f64::max)
}

/// A date and time as a log counts it.
pub(super) fn seconds_at(date: DateTime) -> f64 {
    ORIGIN.duration_until(date).as_secs_f64()
}

/// The date of a log's time, to the second.
pub(super) fn date_at(seconds: f64) -> DateTime {
    ORIGIN.saturating_add(SignedDuration::from_secs(seconds.floor() as i64))
}
