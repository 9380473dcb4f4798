//! Turns the dates of a log into times on one wall clock.

use std::collections::BTreeMap;

use jiff::civil;

use crate::clock::{DAY, HOUR};
use crate::logs::log::seconds_at;
use crate::tables::{Order, WrittenDate};

/// The seconds since 1970 that are taken for a date: from 1973 on. Larger numbers are milliseconds.
const UNIX_SECONDS: std::ops::Range<f64> = 1e8..1e11;
/// The numbers that are taken for a spreadsheet's count of days, from 1990 to 2099, and its count at the start of 1970.
const SERIAL_DAYS: std::ops::Range<f64> = 32_874.0..73_051.0;
const SERIAL_1970: f64 = 25_569.0;
/// Daylight saving changes a zone no more often than this.
const SHORTEST_SEASON: f64 = 20.0 * DAY;

/// A date and time as it was written.
#[derive(Clone, Copy)]
pub(super) enum Written {
    Date(WrittenDate),
    /// Seconds since 1970, in UTC.
    Unix(f64),
}

/// A time on its own wall clock.
#[derive(Clone, Copy)]
pub(super) struct Stamp {
    pub wall: f64,
    /// The seconds by which that clock is ahead of UTC.
    zone: Option<i32>,
}

impl Written {
    pub fn parse(text: &str) -> Option<Self> {
        match text.parse::<f64>() {
            Ok(days) if SERIAL_DAYS.contains(&days) => {
                Some(Self::Unix(((days - SERIAL_1970) * DAY * 1000.0).round() / 1000.0))
            }
            Ok(number) => [number, number / 1000.0]
                .into_iter()
                .find(|seconds| UNIX_SECONDS.contains(seconds))
                .map(Self::Unix),
            Err(_) => WrittenDate::parse(text).map(Self::Date),
        }
    }

    pub fn date(&self) -> Option<&WrittenDate> {
        match self {
            Self::Date(date) => Some(date),
            Self::Unix(_) => None,
        }
    }

    /// Its time, if there is such a day.
    pub fn resolve(&self, order: Order) -> Option<Stamp> {
        Some(match self {
            Self::Date(date) => Stamp {
                wall: seconds_at(date.resolve(order)?),
                zone: date.zone.map(|hours| (hours * HOUR).round() as i32),
            },
            Self::Unix(seconds) => Stamp {
                wall: seconds_at(civil::date(1970, 1, 1).into()) + seconds,
                zone: Some(0),
            },
        })
    }
}

impl Stamp {
    /// The time on a clock that is this many seconds ahead of UTC. One with no zone is taken to be on that clock.
    pub fn in_zone(self, zone: i32) -> f64 {
        self.wall + f64::from(zone - self.zone.unwrap_or(zone))
    }
}

/// The most common zone of some times, if they come from the clocks of several places.
///
/// People keep their hours on the wall clock, so times whose zone changes only with the seasons stay as written.
pub(super) fn common_zone(stamps: impl Iterator<Item = Stamp> + Clone) -> Option<i32> {
    let mut counts = BTreeMap::<i32, usize>::new();
    for zone in stamps.clone().filter_map(|stamp| stamp.zone) {
        *counts.entry(zone).or_default() += 1;
    }
    let spread = counts.last_key_value()?.0 - counts.first_key_value()?.0;
    if spread == 0 {
        return None;
    }
    let mut instants: Vec<_> = stamps
        .filter_map(|stamp| Some((stamp.in_zone(0), stamp.zone?)))
        .collect();
    instants.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let changes = instants.array_windows().filter(|[a, b]| a.1 != b.1);
    let changes: Vec<_> = changes.map(|[_, after]| after.0).collect();
    let is_seasonal = f64::from(spread) <= HOUR && changes.array_windows().all(|[a, b]| b - a > SHORTEST_SEASON);
    let commonest = counts.into_iter().max_by_key(|(_, count)| *count);
    commonest.map(|(zone, _)| zone).filter(|_| !is_seasonal)
}
