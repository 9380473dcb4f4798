//! What is measured of a log, whether it is real or simulated.

use std::collections::BTreeMap;

use crate::clock::WEEK;
use crate::logs::Log;
use crate::logs::log::last_end;

/// How many times stand for the spread of all.
const QUANTILES: usize = 200;

/// What a row of a validation compares. Times are in seconds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Measure {
    /// How many cases start in a week.
    CasesAWeek,
    /// The mean time from a case's first start to its last end.
    MeanCycleTime,
    /// The median of that time.
    MedianCycleTime,
    /// Its 90th percentile.
    LongCycleTime,
    /// How often a case does an activity, on average.
    Count,
    /// The mean time from an activity's start to its end.
    Time,
    /// The mean time to an activity's start, from the end of all that its case did before.
    Wait,
}

/// A measure, and the place of its activity if it has one.
pub(super) type Key = (Option<usize>, Measure);

#[derive(Default)]
pub(super) struct Profile {
    pub cases: usize,
    pub values: BTreeMap<Key, f64>,
    /// For each mean of times, some evenly spaced ones of those times, from the least up.
    pub spreads: BTreeMap<Key, Vec<f64>>,
}

impl Profile {
    /// That of a log with the activities of the real one.
    pub fn of(log: &Log, real: &Log) -> Self {
        let mut profile = Self {
            cases: log.cases().len(),
            ..Self::default()
        };
        let cases = profile.cases as f64;
        let Some(last) = log.cases().last() else { return profile };
        // Part of a week has more or fewer cases than its share, so whole weeks are counted where there are any.
        let first = log.span().start;
        let weeks = (last[0].start - first) / WEEK;
        let in_whole_weeks = log
            .cases()
            .take_while(|case| case[0].start < first + weeks.floor() * WEEK)
            .count();
        let rate = if weeks >= 1.0 {
            in_whole_weeks as f64 / weeks.floor()
        } else {
            (cases - 1.0) / weeks
        };
        profile
            .values
            .extend(rate.is_finite().then_some(((None, Measure::CasesAWeek), rate)));

        let mut cycle_times: Vec<_> = log.cases().map(|case| last_end(case) - case[0].start).collect();
        profile.add_times((None, Measure::MeanCycleTime), &mut cycle_times);
        profile
            .values
            .insert((None, Measure::MedianCycleTime), quantile(&cycle_times, 0.5));
        profile
            .values
            .insert((None, Measure::LongCycleTime), quantile(&cycle_times, 0.9));

        let mut times = vec![Vec::new(); real.activities.len()];
        let mut waits = times.clone();
        log.events()
            .iter()
            .for_each(|event| times[event.activity].push(event.end - event.start));
        log.followers()
            .for_each(|(event, ready)| waits[event.activity].push((event.start - ready).max(0.0)));
        for (place, (mut times, mut waits)) in times.into_iter().zip(waits).enumerate() {
            profile
                .values
                .insert((Some(place), Measure::Count), times.len() as f64 / cases);
            profile.add_times((Some(place), Measure::Wait), &mut waits);
            if real.has_starts {
                profile.add_times((Some(place), Measure::Time), &mut times);
            }
        }
        profile
    }

    /// Sorts some times, and keeps their mean and their spread.
    fn add_times(&mut self, key: Key, times: &mut [f64]) {
        if !times.is_empty() {
            self.values.insert(key, times.iter().sum::<f64>() / times.len() as f64);
            self.spreads.insert(key, spread_of(times));
        }
    }
}

/// Sorts at least one time, and gives evenly spaced ones.
pub(super) fn spread_of(times: &mut [f64]) -> Vec<f64> {
    times.sort_unstable_by(f64::total_cmp);
    (0..QUANTILES)
        .map(|place| quantile(times, (place as f64 + 0.5) / QUANTILES as f64))
        .collect()
}

/// The least of some sorted times with this share of them at or under it.
fn quantile(times: &[f64], share: f64) -> f64 {
    times[((share * times.len() as f64).ceil() as usize).max(1) - 1]
}
