//! The mean and the spread of a measure across runs, in constant memory.

use std::cell::RefCell;

use bevy::platform::collections::HashMap;
use statrs::distribution::{ContinuousCDF, StudentsT};

use crate::model::Column;

/// The 97.5% point of the normal distribution.
pub(super) const Z: f64 = 1.959_963_984_540_054;
/// Distances between these can be squared and summed as they are.
const SQUARABLE: std::ops::Range<f64> = 1e-120..1e120;

/// Sums of distances from the first value, so that equal values have exactly their own mean and no spread.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Moments {
    pub n: u64,
    pub min: f64,
    pub max: f64,
    first: f64,
    /// What the distances are multiplied by, so that their squares neither overflow nor vanish. It is a power of 2.
    scale: f64,
    sum: f64,
    squares: f64,
    /// Whether every value has been 0 or 1.
    is_binary: bool,
}

impl Default for Moments {
    fn default() -> Self {
        Self {
            n: 0,
            min: f64::INFINITY,
            max: f64::NEG_INFINITY,
            first: 0.0,
            scale: 1.0,
            sum: 0.0,
            squares: 0.0,
            is_binary: true,
        }
    }
}

impl Moments {
    /// Those of `n` values with this mean and this sum of squared distances from it. Their ends are not known.
    pub fn from_summary(n: u64, mean: f64, squares: f64) -> Self {
        Self {
            n,
            first: mean,
            squares,
            is_binary: false,
            ..Self::default()
        }
    }

    /// Adds a value that this many runs had.
    #[inline]
    pub fn add(&mut self, value: f64, runs: u64) {
        if self.n == 0 {
            self.first = value;
        }
        self.n += runs;
        self.min = self.min.min(value);
        self.max = self.max.max(value);
        self.is_binary &= value == 0.0 || value == 1.0;
        if value == self.first {
            return;
        }
        if !SQUARABLE.contains(&((self.max - self.min) * self.scale)) {
            self.rescale();
        }
        let distance = (value - self.first) * self.scale;
        self.sum += distance * runs as f64;
        self.squares += distance * distance * runs as f64;
    }

    #[cold]
    fn rescale(&mut self) {
        let exponent = (self.max - self.min).log2().clamp(-1000.0, 1000.0);
        let scale = 2_f64.powi(-exponent as i32);
        if self.squares > 0.0 {
            let change = scale / self.scale;
            self.sum *= change;
            self.squares = self.squares * change * change;
        }
        self.scale = scale;
    }

    pub fn mean(&self) -> Option<f64> {
        let n = self.n as f64;
        // Dividing the total rounds only once, so a mean of whole numbers is as exact as can be.
        let of_total = (self.first * n + self.sum / self.scale) / n;
        let mean = if self.sum != 0.0 && of_total.is_finite() {
            of_total
        } else {
            self.first + self.sum / n / self.scale
        };
        mean.is_finite().then_some(mean)
    }

    pub fn sd(&self) -> Option<f64> {
        let n = self.n as f64;
        let variance = (self.squares - self.sum * self.sum / n).max(0.0) / (n - 1.0);
        Some(variance.sqrt() / self.scale).filter(|sd| self.n > 1 && sd.is_finite())
    }

    /// Half the width of the mean's 95% Student's t interval.
    pub fn half_width(&self) -> Option<f64> {
        let sd = self.sd()?;
        Some(student_t(self.n - 1) * sd / (self.n as f64).sqrt()).filter(|half_width| half_width.is_finite())
    }

    /// The chance of a mean this far from 0, if the true one is 0.
    pub fn p_value(&self) -> f64 {
        let n = self.n as f64;
        let t = self.mean().zip(self.sd()).map(|(mean, sd)| mean.abs() / sd * n.sqrt());
        match (t.filter(|t| t.is_finite()), StudentsT::new(0.0, 1.0, n - 1.0)) {
            (Some(t), Ok(distribution)) => 2.0 * distribution.sf(t),
            _ => 0.0,
        }
    }

    /// Whether there are values, and each is 0 or 1.
    pub fn is_binary(&self) -> bool {
        self.is_binary && self.n > 0
    }

    /// Any column but a percentile.
    pub fn get(&self, column: Column) -> Option<f64> {
        match column {
            Column::N => Some(self.n as f64),
            Column::Mean => self.mean(),
            Column::Min => Some(self.min).filter(|min| min.is_finite()),
            Column::Max => Some(self.max).filter(|max| max.is_finite()),
            Column::Sd => self.sd(),
            Column::HalfWidth => self.half_width(),
            _ => None,
        }
    }
}

/// The 97.5% point of Student's t.
pub(super) fn student_t(freedom: u64) -> f64 {
    thread_local!(static KNOWN: RefCell<HashMap<u64, f64>> = RefCell::default());
    if freedom > 1000 {
        // Fisher's expansion, which is right to nine digits here, where inverting the distribution is slow.
        let v = freedom as f64;
        return Z + (Z.powi(3) + Z) / (4.0 * v) + (5.0 * Z.powi(5) + 16.0 * Z.powi(3) + 3.0 * Z) / (96.0 * v * v);
    }
    let invert = || StudentsT::new(0.0, 1.0, freedom as f64).map_or(f64::NAN, |t| t.inverse_cdf(0.975));
    KNOWN.with_borrow_mut(|known| *known.entry(freedom).or_insert_with(invert))
}
