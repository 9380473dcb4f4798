//! Dates and times of day as people and spreadsheets write them.

use jiff::SignedDuration;
use jiff::civil::{Date, DateTime};

/// Which of the first two numbers of a date such as `03/04/2027` is the day.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Order {
    DayFirst,
    MonthFirst,
}

/// A date, whose day and month may not be told apart yet.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct WrittenDate {
    year: i16,
    /// The other two numbers, as they were written.
    numbers: [i8; 2],
    /// Their order, if the way of writing settles it.
    order: Option<Order>,
    seconds: f64,
    /// The hours of a time zone after it.
    pub zone: Option<f64>,
}

impl WrittenDate {
    /// Reads a date with a four-digit year, and perhaps a time.
    pub fn parse(text: &str) -> Option<Self> {
        let (date, time) = text.split_once([' ', 'T']).unwrap_or((text, ""));
        let date = date.trim_end_matches(',');
        let mark = date.chars().find(|c| "-./".contains(*c))?;
        let [first, second, third] = date.split(mark).collect::<Vec<_>>()[..] else {
            return None;
        };
        let (year, numbers, order) = match mark {
            _ if first.len() == 4 => (first, [second, third], Some(Order::MonthFirst)),
            '.' => (third, [first, second], Some(Order::DayFirst)),
            _ => (third, [first, second], None),
        };
        let (time, zone) = without_zone(time.trim())?;
        let seconds = if time.is_empty() { 0.0 } else { seconds_of(time)? };
        (seconds <= crate::clock::DAY).then_some(Self {
            year: digits(year, 4..=4)?,
            numbers: [digits(numbers[0], 1..=2)?, digits(numbers[1], 1..=2)?],
            order,
            seconds,
            zone,
        })
    }

    /// Whether it reads differently in the two orders, unless another date settles that.
    pub fn needs_order(&self) -> bool {
        self.order.is_none()
    }

    /// The order that its day above 12 shows.
    pub fn shown_order(&self) -> Option<Order> {
        match self.numbers {
            _ if !self.needs_order() => None,
            [13..=99, _] => Some(Order::DayFirst),
            [_, 13..=99] => Some(Order::MonthFirst),
            _ => None,
        }
    }

    /// The date and time, if there is such a day.
    pub fn resolve(&self, order: Order) -> Option<DateTime> {
        let [first, second] = self.numbers;
        let date = match self.order.unwrap_or(order) {
            Order::DayFirst => Date::new(self.year, second, first),
            Order::MonthFirst => Date::new(self.year, first, second),
        };
        DateTime::from(date.ok()?)
            .checked_add(SignedDuration::from_secs_f64(self.seconds))
            .ok()
    }
}

/// Reads a date that can mean only one day, and perhaps a time: `2027-01-04 06:00` or `4.1.2027`.
pub fn parse_date(text: &str) -> Option<DateTime> {
    let date = WrittenDate::parse(text.trim()).filter(|date| !date.needs_order() && date.zone.is_none())?;
    date.resolve(Order::DayFirst)
}

fn digits<T: std::str::FromStr>(text: &str, count: std::ops::RangeInclusive<usize>) -> Option<T> {
    let is_plain = count.contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_digit());
    text.parse().ok().filter(|_| is_plain)
}

/// Parts a time from the `Z` or the `+01:00` after it.
fn without_zone(time: &str) -> Option<(&str, Option<f64>)> {
    if let Some(time) = time.strip_suffix('Z').or(time.strip_suffix("UTC")) {
        return Some((time.trim_end(), Some(0.0)));
    }
    let Some(sign) = time.rfind(['+', '-']) else {
        return Some((time, None));
    };
    let hours = time.get(sign..sign + 3)?.parse().ok()?;
    Some((time[..sign].trim_end(), Some(hours)))
}

/// The seconds since midnight of `9:05`, `17:30:15.5` or `5:30 PM`. The hours of a length of time may pass 24.
pub fn seconds_of(text: &str) -> Option<f64> {
    let lower = text.to_lowercase();
    let (clock, afternoon) = match (lower.strip_suffix("am"), lower.strip_suffix("pm")) {
        (Some(clock), _) => (clock, Some(0)),
        (_, Some(clock)) => (clock, Some(12)),
        _ => (&*lower, None),
    };
    let mut parts = clock.trim_end().splitn(3, ':');
    let hours: u32 = digits(parts.next()?, 1..=6)?;
    let minutes: u32 = digits(parts.next()?, 2..=2).filter(|minutes| *minutes < 60)?;
    let seconds = parts.next().unwrap_or("00").replace(',', ".");
    digits::<u8>(seconds.split('.').next()?, 2..=2).filter(|seconds| *seconds < 60)?;
    let fraction = seconds.parse::<f64>().ok().filter(|seconds| *seconds < 60.0)?;
    let hours = match afternoon {
        Some(afternoon) => (1..=12).contains(&hours).then_some(hours % 12 + afternoon)?,
        None => hours,
    };
    Some(f64::from(hours) * 3600.0 + f64::from(minutes) * 60.0 + fraction)
}
