//! A series of observed times.

use histogram::Histogram;

use crate::engine::time::{STEP, Ticks, steps};
use crate::model::{TALLY_PERCENTS, TallyStat};

/// Up to this many observations are kept as they are, which takes less memory than a histogram and is exact.
const KEPT: usize = 2048;
/// 2^6 buckets for each power of two: the middle of a bucket is within 0.8% of anything in it.
const PRECISION: u8 = 6;

/// Observing only appends. The statistics are worked out for many observations at once, in a tight loop.
#[derive(Default)]
pub(in crate::engine) struct Tally {
    recent: Vec<Ticks>,
    sum: f64,
    folded: Option<Box<Folded>>,
}

#[derive(Clone)]
struct Folded {
    moments: Moments,
    histogram: Histogram,
}

#[derive(Clone, Copy)]
struct Moments {
    count: u64,
    zeros: u64,
    mean: f64,
    /// The sum of squared distances from the mean.
    spread: f64,
    min: Ticks,
    max: Ticks,
}

impl Moments {
    const NONE: Self = Self { count: 0, zeros: 0, mean: 0.0, spread: 0.0, min: Ticks::MAX, max: 0 };

    fn of(values: &[Ticks]) -> Self {
        let Some(&first) = values.first() else { return Self::NONE };
        let (mut moments, mut sum, mut squares) = (Self { count: values.len() as u64, ..Self::NONE }, 0.0, 0.0);
        for &value in values {
            // Distances from one of the values keep their digits where squares of the values would not.
            let distance = (value - first) as f64;
            (sum, squares) = (sum + distance, squares + distance * distance);
            (moments.min, moments.max) = (moments.min.min(value), moments.max.max(value));
            moments.zeros += u64::from(value == 0);
        }
        let mean = sum / values.len() as f64;
        Self { mean: first as f64 + mean, spread: (squares - sum * mean).max(0.0), ..moments }
    }

    fn merge(self, other: Self) -> Self {
        let count = self.count + other.count;
        let (gap, share) = (other.mean - self.mean, other.count as f64 / count.max(1) as f64);
        Self {
            count,
            zeros: self.zeros + other.zeros,
            mean: self.mean + gap * share,
            spread: self.spread + other.spread + gap * gap * self.count as f64 * share,
            min: self.min.min(other.min),
            max: self.max.max(other.max),
        }
    }
}

impl Folded {
    fn new() -> Self {
        Self { moments: Moments::NONE, histogram: Histogram::new(PRECISION, 63).expect("these powers are valid") }
    }
}

fn count_into(histogram: &mut Histogram, values: &[Ticks], zeros: u64) {
    // No time is out of range. Runs of zeros would queue up behind one counter, so they are added at once.
    histogram.add(0, zeros).ok();
    if zeros < values.len() as u64 {
        values.iter().for_each(|value| drop(histogram.add(*value as u64, u64::from(*value != 0))));
    }
}

impl Tally {
    #[inline(always)]
    pub fn record(&mut self, value: Ticks) {
        if self.recent.len() == self.recent.capacity() {
            self.make_room();
        }
        self.recent.push(value);
        self.sum += value as f64;
    }

    #[inline(never)]
    fn make_room(&mut self) {
        if self.recent.len() < KEPT {
            // Capacity is always a power of two up to KEPT, so where folding happens does not depend on earlier runs.
            return self.recent.reserve_exact(self.recent.len().max(4));
        }
        let (folded, moments) = (self.folded.get_or_insert_with(|| Box::new(Folded::new())), Moments::of(&self.recent));
        folded.moments = folded.moments.merge(moments);
        count_into(&mut folded.histogram, &self.recent, moments.zeros);
        self.recent.clear();
    }

    pub fn clear(&mut self) {
        self.recent.clear();
        (self.sum, self.folded) = (0.0, None);
    }

    pub fn count(&self) -> u64 {
        self.recent.len() as u64 + self.folded.as_ref().map_or(0, |folded| folded.moments.count)
    }
}

/// Several tallies, read as one. What takes time is worked out once, when it is first asked for.
pub(super) struct Reading<'a> {
    tallies: smallvec::SmallVec<[&'a Tally; 2]>,
    moments: Option<Moments>,
    percentiles: Option<[Ticks; 4]>,
}

impl<'a> Reading<'a> {
    pub fn new(tallies: impl IntoIterator<Item = &'a Tally>) -> Self {
        Self { tallies: tallies.into_iter().collect(), moments: None, percentiles: None }
    }

    pub fn read(&mut self, stat: TallyStat) -> Option<f64> {
        let count: u64 = self.tallies.iter().map(|tally| tally.count()).sum();
        let sum = || self.tallies.iter().fold(0.0, |sum, tally| sum + tally.sum);
        match stat {
            TallyStat::Count => Some(count as f64),
            TallyStat::Sum => Some(sum() / STEP as f64),
            _ if count == 0 => None,
            TallyStat::Mean => Some(sum() / count as f64 / STEP as f64),
            TallyStat::Sd => (count > 1).then(|| (self.moments().spread / (count - 1) as f64).sqrt() / STEP as f64),
            TallyStat::Min => Some(steps(self.moments().min)),
            TallyStat::Max => Some(steps(self.moments().max)),
            TallyStat::Percentile(index) => {
                let all = self.percentiles.unwrap_or_else(|| self.find_percentiles());
                Some(steps(self.percentiles.insert(all)[index]))
            }
        }
    }

    pub fn share_above_zero(&mut self) -> Option<f64> {
        let Moments { count, zeros, .. } = self.moments();
        (count > 0).then(|| (count - zeros) as f64 / count as f64)
    }

    fn moments(&mut self) -> Moments {
        let parts = self
            .tallies
            .iter()
            .flat_map(|tally| tally.folded.iter().map(|folded| folded.moments).chain([Moments::of(&tally.recent)]));
        *self.moments.get_or_insert_with(|| parts.fold(Moments::NONE, Moments::merge))
    }

    fn find_percentiles(&mut self) -> [Ticks; 4] {
        let Moments { count, min, max, .. } = self.moments();
        let ranks = TALLY_PERCENTS.map(|percent| (count * percent).div_ceil(100));
        if min == max {
            return [min; 4];
        }
        let mut recent: Vec<Ticks> = self.tallies.iter().flat_map(|tally| &tally.recent).copied().collect();
        let mut histograms = self.tallies.iter().filter_map(|tally| Some(&tally.folded.as_ref()?.histogram));
        let Some(mut all) = histograms.next().cloned() else {
            let mut below = 0;
            return ranks.map(|rank| {
                let from = std::mem::replace(&mut below, rank as usize - 1);
                *recent[from..].select_nth_unstable(below - from).1
            });
        };
        histograms.for_each(|other| drop(all.checked_add_assign(other)));
        count_into(&mut all, &recent, Moments::of(&recent).zeros);
        let mut buckets = [const { None }; 4];
        all.quantile_buckets_into(&ranks.map(|rank| (rank as f64 - 0.5) / count as f64), &mut buckets).ok();
        buckets
            .map(|bucket| bucket.map_or(max, |bucket| (bucket.start().midpoint(bucket.end()) as Ticks).clamp(min, max)))
    }
}
