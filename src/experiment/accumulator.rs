//! The values of one measure across runs, in bounded memory.

use std::ops::RangeInclusive;

use bevy::platform::collections::HashMap;

use super::Statistic;
use super::moments::Moments;
use super::statistic::{PERCENTS, Sample};

/// Percentiles are exact up to this many different values. Beyond it, values that are close are counted as one.
const MAX_VALUES: usize = 20_000;
/// The low bits of a value that are the first to be ignored.
const FIRST_DROPPED_BITS: u32 = 20;

/// How many values wait to be counted together. It grows with the number of different ones.
const BATCH: RangeInclusive<usize> = 16..=64;

/// One bar of a histogram across runs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bin {
    /// Where it starts.
    pub low: f64,
    /// Where it ends.
    pub high: f64,
    /// How many runs fall in it.
    pub runs: u64,
    /// The index of the first of them.
    pub example: Option<u64>,
}

/// The runs that had one value, or values too close to keep apart.
#[derive(Clone, Copy, Debug, Default)]
struct Bucket {
    /// One of those values. If most of the runs had the same, it is that one.
    value: f64,
    /// By how many runs `value` leads in Boyer and Moore's majority vote.
    lead: u64,
    runs: u64,
    first_run: u64,
}

impl Bucket {
    fn absorb(&mut self, other: Self) {
        self.runs += other.runs;
        self.first_run = self.first_run.min(other.first_run);
        if other.value == self.value {
            self.lead += other.lead;
            return;
        }
        if other.lead > self.lead {
            self.value = other.value;
        }
        self.lead = self.lead.abs_diff(other.lead);
    }
}

#[derive(Clone, Debug, Default)]
struct Buckets {
    by_bits: HashMap<u64, Bucket>,
    dropped_bits: u32,
    /// Those that are still to be counted. A run adds to thousands of maps, which are slow to fetch for one each.
    latest: Vec<Bucket>,
}

impl Buckets {
    fn add(&mut self, bucket: Bucket) {
        self.latest.push(bucket);
        if self.latest.len() >= self.by_bits.len().clamp(*BATCH.start(), *BATCH.end()) {
            self.count_latest();
        }
    }

    fn count_latest(&mut self) {
        for place in 0..self.latest.len() {
            self.count(self.latest[place]);
            if self.by_bits.len() > MAX_VALUES {
                self.coarsen();
            }
        }
        self.latest.clear();
    }

    /// All of them, in no order.
    fn all(&self) -> impl Iterator<Item = Bucket> + use<> {
        let mut counted = self.clone();
        counted.count_latest();
        counted.by_bits.into_values()
    }

    fn count(&mut self, bucket: Bucket) {
        self.by_bits
            .entry(bucket.value.to_bits() >> self.dropped_bits)
            .and_modify(|known| known.absorb(bucket))
            .or_insert(bucket);
    }

    #[cold]
    fn coarsen(&mut self) {
        while self.by_bits.len() > MAX_VALUES / 2 {
            self.dropped_bits = FIRST_DROPPED_BITS.max(self.dropped_bits + 1);
            let mut finer: Vec<_> = self.by_bits.drain().collect();
            // The vote depends on the order, which must not be the hash map's.
            finer.sort_unstable_by_key(|(bits, _)| *bits);
            for (_, bucket) in finer {
                self.count(bucket);
            }
        }
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Accumulator {
    pub moments: Moments,
    /// The latest value and its repeats. Most measures never have another.
    streak: Bucket,
    earlier: Option<Box<Buckets>>,
    /// The percentiles, once they are all that is kept of the values.
    settled: Option<Box<[f64; PERCENTS.len()]>>,
}

impl Accumulator {
    #[inline]
    pub fn add(&mut self, value: f64, run: u64) {
        self.add_runs(value, run..run + 1);
    }

    /// Adds a value that all of these runs had.
    #[inline]
    pub fn add_runs(&mut self, value: f64, runs: std::ops::Range<u64>) {
        let count = runs.end - runs.start;
        if count == 0 {
            return;
        }
        self.moments.add(value, count);
        let bucket = Bucket {
            // This turns -0 into 0.
            value: value + 0.0,
            lead: count,
            runs: count,
            first_run: runs.start,
        };
        if self.streak.runs == 0 {
            self.streak = bucket;
        } else if self.streak.value == value {
            self.streak.absorb(bucket);
        } else {
            let earlier = self.earlier.get_or_insert_default();
            earlier.add(std::mem::replace(&mut self.streak, bucket));
        }
    }

    fn sorted(&self) -> Vec<Bucket> {
        let earlier = self.earlier.iter().flat_map(|earlier| earlier.all());
        let mut buckets: Vec<_> = earlier.chain([self.streak]).collect();
        buckets.sort_unstable_by(|a, b| a.value.total_cmp(&b.value));
        buckets
    }

    fn percentiles(&self) -> [f64; PERCENTS.len()] {
        if let Some(settled) = &self.settled {
            return **settled;
        }
        if self.earlier.is_none() {
            return [self.streak.value; PERCENTS.len()];
        }
        let mut buckets = self.sorted().into_iter();
        let mut covered = 0;
        let mut value = 0.0;
        PERCENTS.map(|percent| {
            while covered * 100 < self.moments.n * u64::from(percent)
                && let Some(bucket) = buckets.next()
            {
                covered += bucket.runs;
                value = bucket.value;
            }
            value
        })
    }

    /// Frees the values. It then takes no more, and has no histogram.
    pub fn settle(&mut self) {
        if self.earlier.is_some() {
            self.settled = Some(Box::new(self.percentiles()));
            self.earlier = None;
        }
    }

    pub fn statistic(&self, sample: Sample) -> Statistic {
        Statistic {
            percentiles: (self.moments.n > 0).then(|| self.percentiles()),
            ..self.without_percentiles(sample)
        }
    }

    /// The statistic's other columns, which need no sorting.
    pub fn without_percentiles(&self, sample: Sample) -> Statistic {
        Statistic {
            moments: self.moments,
            percentiles: None,
            sample,
            is_pooled: false,
        }
    }

    /// At most this many bars of one width. Whole numbers get whole widths, so that no bar spans more of them.
    pub fn histogram(&self, most: usize) -> Vec<Bin> {
        let Moments { n, min, max, .. } = self.moments;
        if n == 0 || self.settled.is_some() {
            return Vec::new();
        }
        let buckets = self.sorted();
        let is_whole = min == max || buckets.iter().all(|bucket| bucket.value.fract() == 0.0);
        let (low, width) = if is_whole {
            (min - 0.5, ((max - min + 1.0) / most as f64).ceil())
        } else {
            (min, (max - min) / most as f64)
        };
        let place = |value: f64| (((value - low) / width) as usize).min(most - 1);
        let empty_bin = |place: usize| Bin {
            low: low + place as f64 * width,
            high: low + (place + 1) as f64 * width,
            runs: 0,
            example: None,
        };
        let mut bins: Vec<_> = (0..=place(max)).map(empty_bin).collect();
        for bucket in buckets {
            let bin = &mut bins[place(bucket.value)];
            bin.runs += bucket.runs;
            bin.example = Some(bucket.first_run.min(bin.example.unwrap_or(u64::MAX)));
        }
        bins
    }
}
