//! A number for each half-hour of the week, such as a head count or a rate.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::clock::{HOUR, WEEK, days_in_words};
use crate::fit::{WeeklyRates, time_in_words};

/// The seconds in a slot of the week.
pub(super) const SLOT: f64 = HOUR / 2.0;
pub(super) const SLOTS_A_DAY: usize = 48;
pub(super) const SLOTS: usize = 7 * SLOTS_A_DAY;

/// The slot of the week in which a time falls.
pub(super) fn slot_of(time: f64) -> usize {
    ((time.rem_euclid(WEEK) / SLOT) as usize).min(SLOTS - 1)
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Weekly {
    values: Vec<f64>,
    /// The area under the values before each slot, and then in the whole week.
    areas: Vec<f64>,
}

impl Weekly {
    /// From the value in each slot.
    pub fn of(value: impl FnMut(usize) -> f64) -> Self {
        let values: Vec<_> = (0..SLOTS).map(value).collect();
        let mut areas = vec![0.0];
        for value in &values {
            areas.push(areas[areas.len() - 1] + value * SLOT);
        }
        Self { values, areas }
    }

    /// How many of some times fall in each slot.
    pub fn counting(times: impl Iterator<Item = f64>) -> Self {
        let mut counts = [0.0; SLOTS];
        times.for_each(|time| counts[slot_of(time)] += 1.0);
        Self::of(|slot| counts[slot])
    }

    /// How often each slot comes in a span of time.
    pub fn recurring_in(span: &Range<f64>) -> Self {
        let slots = ((span.end / SLOT).floor() - (span.start / SLOT).floor()) as usize + 1;
        let first = slot_of(span.start);
        Self::of(|slot| slots.saturating_sub((slot + SLOTS - first) % SLOTS).div_ceil(SLOTS) as f64)
    }

    /// The rate an hour in each slot.
    pub fn of_rates(rates: &WeeklyRates) -> Self {
        let corners = rates.curve();
        Self::of(|slot| {
            let middle = (slot as f64 + 0.5) * SLOT / HOUR;
            corners[corners.partition_point(|(hour, _)| *hour < middle)].1
        })
    }

    pub fn values(&self) -> &[f64] {
        &self.values
    }

    pub fn at(&self, time: f64) -> f64 {
        self.values[slot_of(time)]
    }

    pub fn sum(&self) -> f64 {
        self.areas[SLOTS] / SLOT
    }

    pub fn max(&self) -> f64 {
        self.values.iter().copied().fold(0.0, f64::max)
    }

    /// Whether it is the same all week.
    pub fn is_level(&self) -> bool {
        self.values.iter().all(|value| *value == self.values[0])
    }

    /// The area under it between two times, in seconds.
    pub fn area(&self, from: f64, to: f64) -> f64 {
        let within_week = |time: f64| {
            let slot = slot_of(time);
            self.areas[slot] + self.values[slot] * (time.rem_euclid(WEEK) - slot as f64 * SLOT)
        };
        let weeks = to.div_euclid(WEEK) - from.div_euclid(WEEK);
        weeks * self.areas[SLOTS] + within_week(to) - within_week(from)
    }

    /// The entries of a `week` schedule, with their values. The days on which a value holds at the same times share one.
    pub fn entries(&self) -> Vec<(String, f64)> {
        let mut days_of = indexmap::IndexMap::<_, Vec<usize>>::new();
        for (day, values) in self.values.chunks(SLOTS_A_DAY).enumerate() {
            let mut spans_of = BTreeMap::<u64, Vec<Range<usize>>>::new();
            let mut start = 0;
            for run in values.chunk_by(|a, b| a == b) {
                spans_of
                    .entry(run[0].to_bits())
                    .or_default()
                    .push(start..start + run.len());
                start += run.len();
            }
            for entry in spans_of
                .into_iter()
                .rev()
                .filter(|(value, _)| f64::from_bits(*value) > 0.0)
            {
                days_of.entry(entry).or_default().push(day);
            }
        }
        let entry = |((value, spans), days): ((u64, Vec<Range<usize>>), Vec<usize>)| {
            let spans: Vec<_> = spans.iter().map(time_in_words).collect();
            (
                format!("{} {}", days_in_words(&days), spans.join(", ")),
                f64::from_bits(value),
            )
        };
        days_of.into_iter().map(entry).collect()
    }
}
