//! When cases arrive.

use std::collections::BTreeMap;

use super::hours::within_hours;
use super::rates_of;
use super::staffing::Business;
use super::weekly::Weekly;
use crate::clock::HOUR;
use crate::fit::WeeklyRates;
use crate::logs::{Event, Log, LogError};

/// Gaps whose standard deviation is below this share of their mean are nearer to even, with 0, than to random, with 1.
const EVEN_SPREAD: f64 = 0.5;
/// Cases come in batches if so many arrive at the average instant.
const BATCHED: f64 = 1.3;
/// The most sizes of batches that are told apart.
const MOST_SIZES: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Spacing {
    Even,
    Random,
}

pub(super) struct Arrivals {
    /// The arrivals an hour, each of which may be a batch.
    pub rates: WeeklyRates,
    pub spacing: Spacing,
    /// How often each size of batch came, unless cases come singly.
    pub batches: Option<BTreeMap<usize, usize>>,
    /// When the first came.
    pub first: f64,
}

impl Arrivals {
    pub fn of(log: &Log, business: &Business) -> Result<Self, LogError> {
        let arrival = |case: &[Event]| case.iter().map(|event| event.queued).fold(f64::INFINITY, f64::min);
        let mut times: Vec<_> = log
            .cases()
            .map(|case| within_hours(arrival(case), &business.hours))
            .collect();
        times.sort_unstable_by(f64::total_cmp);
        let sizes: Vec<_> = times.chunk_by(|a, b| a == b).map(<[f64]>::len).collect();
        let batches = (times.len() as f64 >= BATCHED * sizes.len() as f64).then(|| tally(sizes));
        if batches.is_some() {
            times.dedup();
        }
        let rates = rates_of(times.iter().copied());
        let rates =
            rates.ok_or("it needs at least two cases that start at different times, to show how fast they come")?;
        let hourly = Weekly::of_rates(&rates);
        // The gaps are measured in expected arrivals, so that nights and rushes do not count as chance.
        let gaps: Vec<_> = times
            .array_windows()
            .map(|[from, to]| hourly.area(*from, *to) / HOUR)
            .collect();
        let mean = gaps.iter().sum::<f64>() / gaps.len() as f64;
        let variance = gaps.iter().map(|gap| (gap - mean).powi(2)).sum::<f64>() / gaps.len() as f64;
        let is_even = gaps.len() >= 10 && variance.sqrt() < EVEN_SPREAD * mean;
        Ok(Self {
            rates,
            spacing: if is_even { Spacing::Even } else { Spacing::Random },
            batches,
            first: times[0],
        })
    }
}

/// How often each size comes. If there are too many sizes, neighbours share their mean.
fn tally(mut sizes: Vec<usize>) -> BTreeMap<usize, usize> {
    sizes.sort_unstable();
    let is_varied = sizes.chunk_by(|a, b| a == b).count() > MOST_SIZES;
    let mut counts = BTreeMap::new();
    for group in sizes.chunks(if is_varied { sizes.len().div_ceil(MOST_SIZES) } else { 1 }) {
        *counts.entry(group.iter().sum::<usize>() / group.len()).or_default() += group.len();
    }
    counts
}
