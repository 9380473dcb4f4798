//! A week's timetable, such as `Mon-Fri 09:00-17:00`, and the dates on which it does not hold.

use std::collections::BTreeSet;
use std::ops::Range;

use jiff::civil::Date;

use super::Clock;
use crate::formula::did_you_mean;
use crate::tables::seconds_of;

const DAY: u64 = super::DAY as u64;
const WEEK: u64 = super::WEEK as u64;
/// The days of a week, in order.
pub(crate) const DAYS: [&str; 7] = [
    "Monday",
    "Tuesday",
    "Wednesday",
    "Thursday",
    "Friday",
    "Saturday",
    "Sunday",
];
/// The most entries that may hold at one time.
const MAX_OVERLAP: usize = 100;

/// The times that an entry such as `Mon, Wed-Fri 22:00-06:00` stands for, in seconds from Monday's midnight.
///
/// Each lies within the week, so one that runs past Sunday's midnight is cut in two.
pub fn weekly_spans(entry: &str) -> Result<Vec<Range<u64>>, String> {
    let entry = entry.replace(['–', '—'], "-");
    let (days, times) = entry.split_at(entry.find(|c: char| c.is_ascii_digit()).unwrap_or(entry.len()));
    let times = match times.trim() {
        "" => vec![Range { start: 0, end: DAY }],
        times => times.split(',').map(span_of_day).collect::<Result<_, _>>()?,
    };
    let mut spans = Vec::new();
    for midnight in days_of(days)?.into_iter().map(|day| day * DAY) {
        for time in &times {
            let end = midnight + time.end;
            spans.push(midnight + time.start..end.min(WEEK));
            spans.extend((end > WEEK).then(|| 0..end - WEEK));
        }
    }
    Ok(spans)
}

/// The days of a list of names and ranges, where Monday is 0. No names stand for every day.
fn days_of(text: &str) -> Result<BTreeSet<u64>, String> {
    let text = text.split('-').map(str::trim).collect::<Vec<_>>().join("-");
    let mut days = BTreeSet::new();
    for range in text.split([',', ' ']).filter(|range| !range.is_empty()) {
        let (first, last) = range.split_once('-').unwrap_or((range, range));
        let first = day_of(first)?;
        let length = (day_of(last)? + 7 - first) % 7;
        days.extend((first..=first + length).map(|day| day % 7));
    }
    if days.is_empty() {
        days.extend(0..7);
    }
    Ok(days)
}

/// `Mon` for 0, up to `Sun` for 6.
pub fn short_day(day: usize) -> &'static str {
    &DAYS[day][..3]
}

/// Seconds from midnight, as an entry spells them: `09:00-17:30`.
pub(crate) fn span_in_words(span: Range<u64>) -> String {
    let time = |second: u64| match second % 60 {
        0 => format!("{:02}:{:02}", second / 3600, second / 60 % 60),
        rest => format!("{:02}:{:02}:{rest:02}", second / 3600, second / 60 % 60),
    };
    format!("{}-{}", time(span.start), time(span.end))
}

/// Some days in order, where Monday is 0, as an entry spells them: `Mon-Wed, Fri`.
pub(crate) fn days_in_words(days: &[usize]) -> String {
    let range = |days: &[usize]| match *days {
        [first, .., last] => format!("{}-{}", short_day(first), short_day(last)),
        _ => short_day(days[0]).to_owned(),
    };
    let ranges: Vec<_> = days.chunk_by(|a, b| a + 1 == *b).map(range).collect();
    ranges.join(", ")
}

fn day_of(name: &str) -> Result<u64, String> {
    let is_named = |day: &&str| name.eq_ignore_ascii_case(day) || name.eq_ignore_ascii_case(&day[..3]);
    let place = DAYS.iter().position(is_named).ok_or_else(|| {
        let help = did_you_mean(name, DAYS.iter().flat_map(|day| [&day[..3], day]));
        let help = help.unwrap_or_else(|| "write Mon, Tue, Wed, Thu, Fri, Sat or Sun".into());
        format!("`{name}` is not a day; {help}")
    })?;
    Ok(place as u64)
}

/// Reads `09:00-17:00`. One that ends at or before its start runs past midnight.
fn span_of_day(text: &str) -> Result<Range<u64>, String> {
    let second = |time: &str| Some(seconds_of(time.trim())? as u64);
    let ends = text
        .split_once('-')
        .and_then(|(start, end)| Some((second(start)?, second(end)?)));
    match ends {
        Some((start @ ..DAY, end @ ..=DAY)) => Ok(start..if end > start { end } else { end + DAY }),
        _ => Err(format!(
            "`{}` is not a span of the day; write it as 09:00-17:00",
            text.trim()
        )),
    }
}

/// Which of some entries hold at each time. Times are in seconds from the Monday midnight before the run's start.
#[derive(Clone, Debug)]
pub(crate) struct Week {
    /// Each time of the week at which that changes, from 0 on, with the entries that hold from then.
    changes: Vec<(u64, Vec<usize>)>,
    /// The midnights that start a day on which none holds.
    closed: BTreeSet<u64>,
    /// The time of the run's instant 0.
    start: f64,
    /// The seconds in a step.
    step: f64,
}

/// A time, with the place of the last change up to it. Going on from there takes no search.
#[derive(Clone, Copy)]
pub(crate) struct Moment {
    pub time: u64,
    place: usize,
}

impl Week {
    /// From the spans of each entry.
    pub fn new(entries: &[Vec<Range<u64>>], closed: &[Date], clock: &Clock) -> Result<Self, String> {
        let first_midnight = u64::from(clock.start_weekday()) * DAY;
        let midnight = |date: &Date| {
            let since_start = clock.start.date().duration_until(*date).as_secs();
            first_midnight.checked_add_signed(since_start)
        };
        Ok(Self {
            changes: changes_of(entries)?,
            closed: closed.iter().filter_map(midnight).collect(),
            start: first_midnight as f64 + clock.start_seconds(),
            step: clock.step,
        })
    }

    /// The time that is this many steps into the run.
    pub fn time_at(&self, steps: f64) -> u64 {
        // Steps are rounded to the engine's ticks, so a whole second may arrive a hair short.
        (self.start + steps * self.step + 1e-3) as u64
    }

    /// The steps into the run of a time.
    pub fn steps_at(&self, time: u64) -> f64 {
        (time as f64 - self.start) / self.step
    }

    /// Finds a time among the changes of its week.
    pub fn moment_at(&self, time: u64) -> Moment {
        let place = self.changes.partition_point(|change| change.0 <= time % WEEK) - 1;
        Moment { time, place }
    }

    /// The midnight that starts a time's day, if that day is closed.
    #[inline]
    fn closed_day(&self, time: u64) -> Option<u64> {
        Some(time / DAY * DAY).filter(|midnight| !self.closed.is_empty() && self.closed.contains(midnight))
    }

    /// The entries that hold at a time.
    #[inline]
    pub fn entries_at(&self, Moment { time, place }: Moment) -> &[usize] {
        match self.closed_day(time) {
            Some(_) => &[],
            None => &self.changes[place].1,
        }
    }

    /// The next time at which other entries may hold, if there is one.
    #[inline]
    pub fn next_change(&self, Moment { time, place }: Moment) -> Option<Moment> {
        if let Some(midnight) = self.closed_day(time) {
            return Some(self.moment_at(midnight + DAY));
        }
        let (next, place) = self
            .changes
            .get(place + 1)
            .map_or((WEEK, 0), |change| (change.0, place + 1));
        let weekly = (self.changes.len() > 1).then_some(Moment {
            time: time / WEEK * WEEK + next,
            place,
        });
        match self.closed.range(time..).next() {
            Some(closing) if weekly.is_none_or(|weekly| *closing < weekly.time) => Some(self.moment_at(*closing)),
            _ => weekly,
        }
    }
}

/// Where an entry starts or stops holding. At one time, those that stop come first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Edge {
    time: u64,
    begins: bool,
    entry: usize,
}

fn changes_of(entries: &[Vec<Range<u64>>]) -> Result<Vec<(u64, Vec<usize>)>, String> {
    let mut edges = Vec::new();
    for (entry, spans) in entries.iter().enumerate() {
        for span in spans {
            edges.push(Edge {
                time: span.start,
                begins: true,
                entry,
            });
            edges.push(Edge {
                time: span.end,
                begins: false,
                entry,
            });
        }
    }
    edges.sort_unstable();
    let mut changes = vec![(0, Vec::new())];
    let mut holding = Vec::new();
    for at_one_time in edges
        .chunk_by(|a, b| a.time == b.time)
        .filter(|edges| edges[0].time < WEEK)
    {
        for Edge { begins, entry, .. } in at_one_time {
            let place = holding.partition_point(|other| other < entry);
            if *begins {
                holding.insert(place, *entry);
            } else {
                holding.remove(place);
            }
            if holding.len() > MAX_OVERLAP {
                return Err(format!("over the limit of {MAX_OVERLAP} entries hold at one time"));
            }
        }
        let time = at_one_time[0].time;
        changes.pop_if(|last| last.0 == time);
        if changes.last().is_none_or(|last| last.1 != holding) {
            changes.push((time, holding.clone()));
        }
    }
    Ok(changes)
}
