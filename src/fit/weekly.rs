//! A weekly pattern of arrivals: rates that are constant over spans of the day.
//!
//! Half-hours, and then whole days, share a rate unless their counts differ by more than chance explains. Every rate is
//! a count over the time that was watched, so the pattern gives as many arrivals as the data has.

use std::ops::Range;

use jiff::civil::{DateTime, Time};

use super::{FitError, rounded};
use crate::clock::{days_in_words, span_in_words};
use crate::scene::spec::{Formula, Schedule, Source};
use crate::tables::Table;

const SLOT_MINUTES: usize = 30;
const SLOT_HOURS: f64 = SLOT_MINUTES as f64 / 60.0;
const SLOTS_A_DAY: usize = 24 * 60 / SLOT_MINUTES;
const SLOTS_A_WEEK: usize = 7 * SLOTS_A_DAY;
/// The log-likelihood that one more span must gain.
const PENALTY: f64 = 4.0;

/// What was seen in some half-hours of the week.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Seen {
    arrivals: f64,
    hours: f64,
}

impl Seen {
    fn and(self, other: Self) -> Self {
        Self {
            arrivals: self.arrivals + other.arrivals,
            hours: self.hours + other.hours,
        }
    }

    fn rate(self) -> f64 {
        if self.arrivals == 0.0 {
            0.0
        } else {
            self.arrivals / self.hours
        }
    }

    /// Of a Poisson process at its own rate, less what is the same for every pattern.
    fn log_likelihood(self) -> f64 {
        if self.arrivals == 0.0 {
            0.0
        } else {
            self.arrivals * self.rate().ln()
        }
    }
}

/// Some days that share their rates.
#[derive(Clone, Debug, PartialEq)]
struct Profile {
    days: Vec<usize>,
    slots: Vec<Seen>,
    spans: Vec<(Range<usize>, Seen)>,
    score: f64,
}

impl Profile {
    /// Cuts the day into the spans with the best penalised likelihood.
    fn new(days: Vec<usize>, slots: Vec<Seen>) -> Self {
        // For each end: the best score up to it, and the last span of that cut.
        let mut best = vec![(0.0, 0, Seen::default())];
        for end in 1..=slots.len() {
            let mut seen = Seen::default();
            let cuts = (0..end).rev().map(|start| {
                seen = seen.and(slots[start]);
                (best[start].0 + seen.log_likelihood() - PENALTY, start, seen)
            });
            let cut = cuts.max_by(|a, b| a.0.total_cmp(&b.0));
            best.extend(cut);
        }
        let mut spans = Vec::new();
        let mut end = slots.len();
        while end > 0 {
            let (_, start, seen) = best[end];
            spans.push((start..end, seen));
            end = start;
        }
        spans.reverse();
        Self {
            days,
            score: best[slots.len()].0,
            slots,
            spans,
        }
    }

    fn merged(&self, other: &Self) -> Self {
        let mut days = [&self.days[..], &other.days[..]].concat();
        days.sort_unstable();
        Self::new(
            days,
            self.slots.iter().zip(&other.slots).map(|(a, b)| a.and(*b)).collect(),
        )
    }
}

/// Some half-hours of a day as a schedule spells them: `09:00-12:30`.
pub(crate) fn time_in_words(slots: &Range<usize>) -> String {
    let second = |slot: usize| (slot * SLOT_MINUTES * 60) as u64;
    span_in_words(second(slots.start)..second(slots.end))
}

/// The mean arrivals per hour, at each time of the week.
#[derive(Clone, Debug, PartialEq)]
pub struct WeeklyRates {
    slots: Vec<Seen>,
    profiles: Vec<Profile>,
}

/// The half-hours since a Monday's midnight long ago.
fn slot_of(when: DateTime) -> usize {
    const A_MONDAY: DateTime = jiff::civil::datetime(-9999, 1, 1, 0, 0, 0, 0);
    A_MONDAY.duration_until(when).as_mins() as usize / SLOT_MINUTES
}

impl WeeklyRates {
    /// From the instants of some arrivals, in any order. Dates with no times are spread over their days.
    pub fn of(instants: &[DateTime]) -> Result<Self, FitError> {
        let ends = instants.iter().min().zip(instants.iter().max());
        let (first, last) = ends.filter(|(first, last)| first != last).ok_or(FitError::TooFew)?;
        let has_times = instants.iter().any(|when| when.time() != Time::midnight());
        let spread = if has_times { 1 } else { SLOTS_A_DAY };
        let mut slots = vec![Seen::default(); SLOTS_A_WEEK];
        for when in instants {
            for slot in &mut slots[slot_of(*when) % SLOTS_A_WEEK..][..spread] {
                slot.arrivals += 1.0 / spread as f64;
            }
        }
        let (start, watched) = (slot_of(*first), slot_of(*last) + spread - slot_of(*first));
        for offset in 0..SLOTS_A_WEEK {
            let times = watched.saturating_sub(offset).div_ceil(SLOTS_A_WEEK);
            slots[(start + offset) % SLOTS_A_WEEK].hours = times as f64 * SLOT_HOURS;
        }
        // A time that the data never reaches counts as watched and empty, so that it borrows no other time's rate.
        let watched_once = |slot: &Seen| Seen {
            hours: slot.hours.max(SLOT_HOURS),
            ..*slot
        };
        let days = slots.chunks(SLOTS_A_DAY).enumerate();
        let days = days.map(|(day, slots)| Profile::new(vec![day], slots.iter().map(watched_once).collect()));
        let profiles = merge_alike(days.collect());
        Ok(Self { slots, profiles })
    }

    /// From the filled cells of a column of dates and times.
    pub fn of_column(table: &Table, heading: &str) -> Result<Self, String> {
        let dates = table.dates(table.find_column(heading)?)?;
        Self::of(&dates).map_err(|_| format!("`{heading}` in {} needs at least two different dates", table.source()))
    }

    /// How many arrivals there were.
    pub fn count(&self) -> u64 {
        self.slots.iter().map(|slot| slot.arrivals).sum::<f64>().round() as u64
    }

    /// The weeks from the first arrival to the last.
    pub fn weeks(&self) -> f64 {
        self.slots.iter().map(|slot| slot.hours).sum::<f64>() / (7.0 * 24.0)
    }

    /// Times of the week as a schedule spells them, each with its arrivals per hour. At other times there are none.
    pub fn entries(&self) -> Vec<(String, f64)> {
        let mut entries = Vec::new();
        for profile in &self.profiles {
            for (span, seen) in profile.spans.iter().filter(|(_, seen)| seen.arrivals > 0.0) {
                let when = format!("{} {}", days_in_words(&profile.days), time_in_words(span));
                entries.push((when, rounded(seen.rate(), seen.rate(), 4)));
            }
        }
        entries
    }

    /// The `week` schedule of arrivals per hour.
    pub fn schedule(&self) -> Schedule {
        let entries = self
            .entries()
            .into_iter()
            .map(|(when, rate)| (when, Formula::from(rate)));
        Schedule {
            week: Some(entries.collect()),
            ..Schedule::default()
        }
    }

    /// The `Source` that follows [`Self::schedule`] under a name, in a scene with any unit of time.
    pub fn source(schedule: &str) -> Source {
        let rate = format!("{} / 1h", crate::formula::quote_name(schedule));
        Source {
            poisson_rate: Some(rate.as_str().into()),
            ..Source::default()
        }
    }

    /// The arrivals per hour that were seen in each half-hour. Its ends are in hours from Monday's midnight.
    pub fn observed(&self) -> Vec<super::Bin> {
        let bin = |(place, slot): (usize, &Seen)| super::Bin {
            low: place as f64 * SLOT_HOURS,
            high: (place + 1) as f64 * SLOT_HOURS,
            density: slot.rate(),
        };
        self.slots.iter().enumerate().map(bin).collect()
    }

    /// The corners of the pattern, to be drawn over [`Self::observed`].
    pub fn curve(&self) -> Vec<(f64, f64)> {
        let mut points = Vec::new();
        for day in 0..7 {
            let profiles = self.profiles.iter().filter(|profile| profile.days.contains(&day));
            for (span, seen) in profiles.flat_map(|profile| &profile.spans) {
                let hour = |slot: usize| (day * SLOTS_A_DAY + slot) as f64 * SLOT_HOURS;
                points.extend([span.start, span.end].map(|slot| (hour(slot), seen.rate())));
            }
        }
        points
    }
}

/// Merges the two profiles that gain most by it, for as long as any do.
fn merge_alike(mut profiles: Vec<Profile>) -> Vec<Profile> {
    // A day with no arrivals stays closed.
    let is_open = |profile: &Profile| profile.slots.iter().any(|slot| slot.arrivals > 0.0);
    loop {
        let pairs = (0..profiles.len()).flat_map(|later| (0..later).map(move |earlier| (earlier, later)));
        let pairs = pairs.filter(|(earlier, later)| is_open(&profiles[*earlier]) && is_open(&profiles[*later]));
        let mergers = pairs.map(|(earlier, later)| {
            let merged = profiles[earlier].merged(&profiles[later]);
            let gain = merged.score - profiles[earlier].score - profiles[later].score;
            (gain, earlier, later, merged)
        });
        let Some((0.0.., earlier, later, merged)) = mergers.max_by(|a, b| a.0.total_cmp(&b.0)) else {
            return profiles;
        };
        profiles[earlier] = merged;
        profiles.remove(later);
    }
}
