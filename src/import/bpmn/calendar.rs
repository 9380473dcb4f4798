//! Weekly calendars: when people work, and when cases arrive.

use std::ops::Range;

use indexmap::IndexMap;

use crate::clock::{self, days_in_words, span_in_words, weekly_spans};
use crate::import::ImportError;
use crate::scene::spec::{Formula, Schedule};
use crate::tables::seconds_of;
use crate::text::excerpt;

const DAY: u64 = clock::DAY as u64;
const WEEK: u64 = clock::WEEK as u64;

/// Spans in seconds from Monday's midnight, in order, of which no two touch.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Calendar(Vec<Range<u64>>);

/// The same hours on each of a range of days, as both tools write them.
pub struct Period<'a> {
    pub first_day: &'a str,
    pub last_day: &'a str,
    pub from: &'a str,
    pub to: &'a str,
}

impl Period<'_> {
    pub fn spans(&self) -> Result<Vec<Range<u64>>, ImportError> {
        let fault =
            |what: &str, text: &str| ImportError(format!("a calendar has {}, which is not {what}", excerpt(text)));
        let second = |time: &str| {
            // Times are those on the wall, so a time zone says nothing.
            let clock = time.trim().split(['+', '-', 'Z']).next().unwrap_or_default();
            let seconds = seconds_of(clock).filter(|seconds| *seconds <= DAY as f64);
            seconds.ok_or_else(|| fault("a time of day", time))
        };
        let (from, to) = (second(self.from)?, second(self.to)?);
        // Schedules have whole seconds. A span is moved to one and never shortened, so it holds as many fixed gaps.
        let (from, to) = (from as u64, (to - from.fract() - 1e-6).ceil() as u64);
        if from == to || from == DAY {
            return Ok(Vec::new());
        }
        let days = format!("{}-{}", self.first_day, self.last_day);
        weekly_spans(&format!("{days} {}", span_in_words(from..to))).map_err(|_| fault("a range of days", &days))
    }
}

impl FromIterator<Range<u64>> for Calendar {
    fn from_iter<I: IntoIterator<Item = Range<u64>>>(spans: I) -> Self {
        let mut spans: Vec<_> = spans.into_iter().filter(|span| !span.is_empty()).collect();
        spans.sort_unstable_by_key(|span| span.start);
        spans.dedup_by(|later, earlier| {
            let touches = later.start <= earlier.end;
            if touches {
                earlier.end = earlier.end.max(later.end);
            }
            touches
        });
        Self(spans)
    }
}

impl Calendar {
    pub fn always() -> Self {
        std::iter::once(0..WEEK).collect()
    }

    pub fn of_periods<'a>(periods: impl Iterator<Item = Period<'a>>) -> Result<Self, ImportError> {
        let spans: Result<Vec<_>, _> = periods.map(|period| period.spans()).collect();
        Ok(spans?.into_iter().flatten().collect())
    }

    /// The times in which any of some calendars is open.
    pub fn union<'a>(calendars: impl Iterator<Item = &'a Self>) -> Self {
        calendars.flat_map(|calendar| calendar.0.iter().cloned()).collect()
    }

    /// The share of the week in which it is open.
    pub fn share(&self) -> f64 {
        self.0.iter().map(|span| span.end - span.start).sum::<u64>() as f64 / WEEK as f64
    }

    /// A schedule that is 1 while it is open.
    pub fn schedule(&self) -> Schedule {
        let mut days_by_hours = IndexMap::<String, Vec<usize>>::new();
        for (day, midnight) in (0..WEEK).step_by(DAY as usize).enumerate() {
            let within_day = |second: u64| second.saturating_sub(midnight).min(DAY);
            let spans = self.0.iter().map(|span| within_day(span.start)..within_day(span.end));
            let hours: Vec<_> = spans.filter(|span| !span.is_empty()).map(span_in_words).collect();
            if !hours.is_empty() {
                days_by_hours.entry(hours.join(", ")).or_default().push(day);
            }
        }
        let entry =
            |(hours, days): (String, Vec<usize>)| (format!("{} {hours}", days_in_words(&days)), Formula::from(1));
        Schedule {
            week: Some(days_by_hours.into_iter().map(entry).collect()),
            ..Schedule::default()
        }
    }
}
