//! A value that holds for stretches of time.

use super::spread::Spread;
use crate::engine::time::Ticks;
use crate::model::{LevelStat, TALLY_PERCENTS};

/// Makes any number of ticks less than 1, so that the area under a huge fortune stays finite. It costs no digit.
const SCALE: f64 = 1.0 / (1u64 << 63) as f64;

/// The `since` of a level that keeps no past. Nothing then ever seems to have lasted.
const FORGOTTEN: Ticks = Ticks::MAX;

/// `min` and `max` lie apart, since the compiler would otherwise update them as one vector, which is slower.
#[derive(Clone, Default)]
#[repr(C)]
pub(in crate::engine) struct Level {
    pub value: f64,
    since: Ticks,
    /// The least of the values before this one that lasted beyond their instant.
    min: f64,
    /// The integral up to `since`, times [`SCALE`].
    area: f64,
    /// The greatest of those values.
    max: f64,
    /// The time spent at each of those values, if its percentiles are kept.
    spread: Option<Box<Spread>>,
    /// When measuring began.
    from: Ticks,
}

impl Level {
    pub fn new(value: f64, now: Ticks) -> Self {
        let mut level = Self::default();
        level.restart(value, now);
        level
    }

    /// Forgets its past, but not how much it keeps.
    pub fn restart(&mut self, value: f64, now: Ticks) {
        self.value = value;
        if self.has_past() {
            self.since = now;
        }
        self.from = now;
        self.area = 0.0;
        self.min = f64::INFINITY;
        self.max = f64::NEG_INFINITY;
        if let Some(spread) = &mut self.spread {
            spread.clear();
        }
    }

    pub fn clear(&mut self, now: Ticks) {
        self.restart(self.value, now);
    }

    fn has_past(&self) -> bool {
        self.since != FORGOTTEN
    }

    /// Keeps only its present value, from now on.
    pub fn forget_past(&mut self) {
        self.since = FORGOTTEN;
    }

    /// Keeps what its mean, its least and its greatest need. It must not have changed since measuring began.
    pub fn keep_past(&mut self) {
        self.since = self.from;
    }

    /// Keeps what its percentiles need, from now on.
    pub fn keep_percentiles(&mut self) {
        self.spread.get_or_insert_default();
    }

    #[inline(always)]
    pub fn set(&mut self, value: f64, now: Ticks) {
        if let Some((spread, before, lasted)) = self.change(value, now) {
            spread.add(before, lasted);
        }
    }

    /// Changes a level that counts whole things.
    #[inline(always)]
    pub fn add(&mut self, change: f64, now: Ticks) {
        if let Some((spread, before, lasted)) = self.change(self.value + change, now) {
            spread.add_whole(before, lasted);
        }
    }

    /// Takes a new value. If percentiles are kept, it gives what they must be told: the old value, and how long it lasted.
    #[inline(always)]
    fn change(&mut self, value: f64, now: Ticks) -> Option<(&mut Spread, f64, Ticks)> {
        let (before, lasted) = (self.value, now - self.since);
        if lasted <= 0 {
            self.value = value;
            return None;
        }
        self.area = self.scaled_area(now);
        self.since = now;
        // `f64::min` would also look for NaN.
        self.min = if self.min < before { self.min } else { before };
        self.max = if self.max > before { self.max } else { before };
        self.value = value;
        Some((self.spread.as_deref_mut()?, before, lasted))
    }

    /// The integral up to now, in ticks. It is NaN if the past is not kept.
    pub fn area(&self, now: Ticks) -> f64 {
        if self.has_past() {
            self.scaled_area(now) / SCALE
        } else {
            f64::NAN
        }
    }

    #[inline]
    fn scaled_area(&self, now: Ticks) -> f64 {
        self.area + self.value * ((now - self.since) as f64 * SCALE)
    }

    /// The greatest value that it has had for any length of time, or 0.
    pub fn peak_before(&self, now: Ticks) -> f64 {
        let present = if now > self.since { self.value } else { 0.0 };
        self.max.max(present)
    }

    /// How long it has been measured.
    pub fn measured(&self, now: Ticks) -> Ticks {
        now - self.from
    }

    /// The time that it has spent at each value, from the least value up, if its percentiles are kept.
    pub fn times(&self, now: Ticks) -> Option<Vec<(f64, Ticks)>> {
        Some(self.spread.as_ref()?.sorted_with(Some((self.value, now - self.since))))
    }

    /// This level with percentiles, given that it is always 0 or 1. Its area then tells how long it was at each.
    pub fn of_single_unit(&self) -> Self {
        let mut level = self.clone();
        if self.spread.is_none() && self.has_past() {
            let spread = level.spread.insert(Box::default());
            let at_one = (self.area / SCALE) as Ticks;
            spread.add_whole(0.0, self.since - self.from - at_one);
            spread.add_whole(1.0, at_one);
        }
        level
    }

    /// The level that is at `value` now, and whose past is this one's with some times moved to other values.
    pub fn corrected(&self, correction: &Spread, value: f64, now: Ticks) -> Self {
        let mut spread = self.spread.clone().unwrap_or_default();
        spread.add(self.value, now - self.since);
        spread.merge(correction);
        let times = spread.sorted_with(None);
        Self {
            value,
            since: now,
            from: self.from,
            area: times.iter().map(|(value, time)| value * (*time as f64 * SCALE)).sum(),
            min: times.first().map_or(f64::INFINITY, |least| least.0),
            max: times.last().map_or(f64::NEG_INFINITY, |most| most.0),
            spread: Some(spread),
        }
    }

    pub fn read(&self, stat: LevelStat, now: Ticks) -> Option<f64> {
        let (min, max) = (self.min.min(self.value), self.max.max(self.value));
        match stat {
            LevelStat::Now => Some(self.value),
            _ if !self.has_past() => None,
            LevelStat::Mean => (now > self.from).then(|| self.scaled_area(now) / (self.measured(now) as f64 * SCALE)),
            LevelStat::Min => Some(min),
            LevelStat::Max => Some(max),
            LevelStat::Percentile(index) => {
                let present = (self.value, now - self.since);
                let found = self.spread.as_ref()?.percentile_with(present, TALLY_PERCENTS[index])?;
                Some(found.clamp(min, max))
            }
        }
    }
}
