//! A value that holds for stretches of time.

use crate::engine::time::Ticks;
use crate::model::LevelStat;

#[derive(Clone, Copy, Default)]
pub(in crate::engine) struct Level {
    pub value: f64,
    since: Ticks,
    /// The integral up to `since`.
    area: f64,
    /// Of the values before this one that lasted beyond their instant.
    min: f64,
    max: f64,
    /// When measuring began.
    from: Ticks,
}

impl Level {
    pub fn new(value: f64, now: Ticks) -> Self {
        Self { value, since: now, area: 0.0, min: f64::INFINITY, max: f64::NEG_INFINITY, from: now }
    }

    pub fn clear(&mut self, now: Ticks) {
        *self = Self::new(self.value, now);
    }

    #[inline(always)]
    pub fn set(&mut self, value: f64, now: Ticks) {
        if now != self.since {
            self.area = self.area(now);
            self.since = now;
            // `f64::min` would also look for NaN.
            self.min = if self.value < self.min { self.value } else { self.min };
            self.max = if self.value > self.max { self.value } else { self.max };
        }
        self.value = value;
    }

    #[inline(always)]
    pub fn add(&mut self, change: f64, now: Ticks) {
        self.set(self.value + change, now);
    }

    /// The integral up to now, in ticks.
    #[inline(always)]
    pub fn area(&self, now: Ticks) -> f64 {
        self.area + self.value * (now - self.since) as f64
    }

    pub fn read(&self, stat: LevelStat, now: Ticks) -> Option<f64> {
        match stat {
            LevelStat::Now => Some(self.value),
            LevelStat::Mean => {
                (now > self.from).then(|| self.area(now) / (now - self.from) as f64).filter(|mean| mean.is_finite())
            }
            LevelStat::Min => Some(self.min.min(self.value)),
            LevelStat::Max => Some(self.max.max(self.value)),
        }
    }
}
