//! What steps are on a wall clock, which has no time zone and no daylight saving.

mod week;

use jiff::SignedDuration;
use jiff::civil::{self, DateTime};

pub(crate) use week::{DAYS, Moment, Week, days_in_words, span_in_words};
pub use week::{short_day, weekly_spans};

use crate::formula::seconds_in;

/// The seconds in a minute.
pub const MINUTE: f64 = 60.0;
/// The seconds in an hour.
pub const HOUR: f64 = 60.0 * MINUTE;
/// The seconds in a day.
pub const DAY: f64 = 24.0 * HOUR;
/// The seconds in a week.
pub const WEEK: f64 = 7.0 * DAY;

/// The date and time of a run's instant 0, and the length of its steps.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Clock {
    /// The date and time of instant 0.
    pub start: DateTime,
    /// The seconds in a step.
    pub step: f64,
}

/// What a formula can read off the clock.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum CalendarPart {
    /// Monday is 0.
    Weekday,
    /// With a fraction.
    Hour,
    /// The whole days since the midnight before the start.
    Day,
}

impl CalendarPart {
    /// Each with its name.
    pub const ALL: [(&str, Self); 3] = [
        ("run.weekday", Self::Weekday),
        ("run.hour", Self::Hour),
        ("run.day", Self::Day),
    ];
}

impl Clock {
    /// Where a run starts if its scene does not say: on a Monday at midnight.
    pub const DEFAULT_START: DateTime = civil::datetime(2024, 1, 1, 0, 0, 0, 0);

    /// The clock of a run whose steps are called `unit`, if that is a unit of time.
    pub fn new(start: Option<DateTime>, unit: &str) -> Option<Self> {
        Some(Self {
            start: start.unwrap_or(Self::DEFAULT_START),
            step: seconds_in(unit)?,
        })
    }

    /// The steps from the start to a date and time.
    pub fn steps_until(&self, when: DateTime) -> f64 {
        self.start.duration_until(when).as_secs_f64() / self.step
    }

    /// The date and time after this many steps, to the millisecond, unless it is beyond the year 9999.
    pub fn date_at(&self, steps: f64) -> Option<DateTime> {
        let milliseconds = (steps * self.step * 1000.0).round() as i64;
        self.start.checked_add(SignedDuration::from_millis(milliseconds)).ok()
    }

    /// The seconds from the midnight before the start to the start.
    pub fn start_seconds(&self) -> f64 {
        self.start.time().duration_since(civil::Time::midnight()).as_secs_f64()
    }

    /// The day of the week of the start, where Monday is 0.
    pub fn start_weekday(&self) -> u8 {
        self.start.weekday().to_monday_zero_offset().unsigned_abs()
    }

    /// What the clock shows after this many steps.
    pub(crate) fn read(&self, part: CalendarPart, steps: f64) -> f64 {
        // Steps are rounded to the engine's ticks, so a whole hour may arrive a hair short.
        let seconds = ((self.start_seconds() + steps * self.step) * 1000.0).round() / 1000.0;
        let day = (seconds / DAY).floor();
        match part {
            CalendarPart::Weekday => (f64::from(self.start_weekday()) + day) % 7.0,
            CalendarPart::Hour => (seconds - day * DAY) / HOUR,
            CalendarPart::Day => day,
        }
    }

    /// An instant as people write it, as in `Mon 2027-01-04 09:30`, with no more digits than its steps need.
    pub fn label(&self, steps: f64) -> String {
        let format = match self.step {
            DAY.. if steps.fract() == 0.0 && self.start_seconds() == 0.0 => "%a %Y-%m-%d",
            60.0.. => "%a %Y-%m-%d %H:%M",
            _ => "%a %Y-%m-%d %H:%M:%S",
        };
        self.date_at(steps)
            .map_or_else(|| format!("step {steps}"), |date| date.strftime(format).to_string())
    }
}
