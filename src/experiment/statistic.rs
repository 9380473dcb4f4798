//! One measure across runs, in bounded memory.

use std::cell::RefCell;

use bevy::platform::collections::HashMap;
use statrs::distribution::{ContinuousCDF, StudentsT};

use crate::model::Column;

/// Percentiles are exact up to this many different values. Beyond it, the values lose their last digits.
const MAX_VALUES: usize = 20_000;
const PERCENTS: [u8; 7] = [5, 25, 50, 75, 90, 95, 99];

/// A measure's summary across runs.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Statistic {
    moments: Moments,
    percentiles: [f64; 7],
}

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

impl Statistic {
    /// One column, which is absent if no run had the measure, or too few.
    pub fn get(&self, column: Column) -> Option<f64> {
        match column {
            Column::Percentile(percent) => PERCENTS
                .iter()
                .position(|known| *known == percent)
                .filter(|_| self.n() > 0)
                .map(|at| self.percentiles[at]),
            other => self.moments.get(other),
        }
    }

    /// The mean.
    pub fn mean(&self) -> Option<f64> {
        self.get(Column::Mean)
    }

    /// Half the width of the mean's 95% Student's t interval.
    pub fn half_width(&self) -> Option<f64> {
        self.get(Column::HalfWidth)
    }

    /// How many runs had the measure.
    pub fn n(&self) -> u64 {
        self.moments.n
    }
}

impl serde::Serialize for Statistic {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        use crate::formula::Value;
        serializer
            .collect_map(Column::ALL.map(|(name, column)| (name, self.get(column).map_or(Value::Null, Value::Number))))
    }
}

/// Sums of distances from the first value, so that equal values have exactly their own mean and no spread.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Moments {
    pub n: u64,
    first: f64,
    sum: f64,
    squares: f64,
    min: f64,
    max: f64,
}

impl Moments {
    #[inline]
    pub fn add(&mut self, value: f64) {
        if self.n == 0 {
            (self.first, self.min, self.max) = (value, value, value);
        }
        let distance = value - self.first;
        (self.n, self.sum, self.squares) = (self.n + 1, self.sum + distance, self.squares + distance * distance);
        (self.min, self.max) = (self.min.min(value), self.max.max(value));
    }

    pub fn get(&self, column: Column) -> Option<f64> {
        let n = self.n as f64;
        let sd = || ((self.squares - self.sum * self.sum / n).max(0.0) / (n - 1.0)).sqrt();
        let value = match column {
            Column::N => n,
            Column::Mean if self.sum == 0.0 && self.n > 0 => self.first,
            Column::Mean if self.n > 0 => (self.first * n + self.sum) / n,
            Column::Min if self.n > 0 => self.min,
            Column::Max if self.n > 0 => self.max,
            Column::Sd if self.n > 1 => sd(),
            Column::HalfWidth if self.n > 1 => student_t(self.n - 1) * sd() / n.sqrt(),
            _ => return None,
        };
        value.is_finite().then_some(value)
    }
}

/// The 97.5% point of Student's t.
fn student_t(freedom: u64) -> f64 {
    thread_local!(static KNOWN: RefCell<HashMap<u64, f64>> = RefCell::default());
    if freedom > 1000 {
        // Fisher's expansion, which is right to nine digits here, where inverting the distribution is slow.
        let (z, v) = (1.959_963_984_540_054_f64, freedom as f64);
        return z + (z.powi(3) + z) / (4.0 * v) + (5.0 * z.powi(5) + 16.0 * z.powi(3) + 3.0 * z) / (96.0 * v * v);
    }
    let invert = || StudentsT::new(0.0, 1.0, freedom as f64).map_or(f64::NAN, |t| t.inverse_cdf(0.975));
    KNOWN.with_borrow_mut(|known| *known.entry(freedom).or_insert_with(invert))
}

/// How many runs had a value, and the first that did.
type Seen = (u64, u64);

#[derive(Clone, Debug, Default)]
pub(super) struct Accumulator {
    pub moments: Moments,
    /// The latest value and its repeats. Most measures never have another.
    streak: (f64, Seen),
    counts: Option<Box<Counts>>,
}

#[derive(Clone, Debug, Default)]
struct Counts {
    by_bits: HashMap<u64, Seen>,
    dropped_bits: u32,
}

impl Counts {
    fn add(&mut self, value: f64, (runs, first): Seen) {
        let half = (1 << self.dropped_bits) >> 1;
        let seen = self
            .by_bits
            .entry((value.to_bits() + half) >> self.dropped_bits << self.dropped_bits)
            .or_insert((0, first));
        *seen = (seen.0 + runs, seen.1.min(first));
    }

    #[cold]
    fn coarsen(&mut self) {
        while self.by_bits.len() > MAX_VALUES / 2 {
            self.dropped_bits = if self.dropped_bits < 20 {
                20
            } else {
                self.dropped_bits + 1
            };
            let finer: Vec<_> = self.by_bits.drain().collect();
            finer
                .into_iter()
                .for_each(|(bits, seen)| self.add(f64::from_bits(bits), seen));
        }
    }
}

impl Accumulator {
    #[inline]
    pub fn add(&mut self, value: f64, run: u64) {
        self.moments.add(value);
        if self.streak.0 == value && self.streak.1.0 > 0 {
            self.streak.1.0 += 1;
            return;
        }
        let (before, seen) = std::mem::replace(&mut self.streak, (value + 0.0, (1, run)));
        if seen.0 > 0 {
            let counts = self.counts.get_or_insert_default();
            counts.add(before, seen);
            if counts.by_bits.len() > MAX_VALUES {
                counts.coarsen();
            }
        }
    }

    fn sorted(&self) -> Vec<(f64, Seen)> {
        let counted = self.counts.iter().flat_map(|counts| &counts.by_bits);
        let Moments { min, max, .. } = self.moments;
        let mut values: Vec<_> = counted
            .map(|(bits, seen)| (f64::from_bits(*bits).clamp(min, max), *seen))
            .chain([self.streak])
            .collect();
        values.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        values
    }

    pub fn statistic(&self) -> Statistic {
        if self.counts.is_none() {
            return Statistic {
                moments: self.moments,
                percentiles: [self.streak.0; 7],
            };
        }
        let (mut values, mut below, mut value) = (self.sorted().into_iter(), 0, 0.0);
        let percentiles = PERCENTS.map(|percent| {
            while below * 100 < self.moments.n * u64::from(percent) {
                let Some((next, (runs, _))) = values.next() else { break };
                (value, below) = (next, below + runs);
            }
            value
        });
        Statistic {
            moments: self.moments,
            percentiles,
        }
    }

    /// At most this many bars of one width. Whole numbers get whole widths, so that no bar spans more of them.
    pub fn histogram(&self, most: usize) -> Vec<Bin> {
        let (values, Moments { n, min, max, .. }) = (self.sorted(), self.moments);
        let (low, width) = match values.iter().all(|(value, _)| value.fract() == 0.0) || min == max {
            true => (min - 0.5, ((max - min + 1.0) / most as f64).ceil()),
            false => (min, (max - min) / most as f64),
        };
        let place = |value: f64| (((value - low) / width) as usize).min(most - 1);
        let bin = |at: usize| Bin {
            low: low + at as f64 * width,
            high: low + (at + 1) as f64 * width,
            runs: 0,
            example: None,
        };
        let mut bins: Vec<_> = (0..=place(max)).filter(|_| n > 0).map(bin).collect();
        for (value, (runs, first)) in values.into_iter().filter(|_| n > 0) {
            let bin = &mut bins[place(value)];
            (bin.runs, bin.example) = (
                bin.runs + runs,
                Some(bin.example.map_or(first, |other| other.min(first))),
            );
        }
        bins
    }
}
