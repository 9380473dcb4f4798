//! A value that holds for stretches of time.

use crate::engine::time::Ticks;
use crate::model::LevelStat;

/// Makes any number of ticks less than 1, so that the area under a huge fortune stays finite. It costs no digit.
const SCALE: f64 = 1.0 / (1u64 << 63) as f64;

/// `min` and `max` lie apart, since the compiler would otherwise update them as one vector, which is slower.
#[derive(Clone, Copy, Default)]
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
    /// When measuring began.
    from: Ticks,
}

impl Level {
    pub fn new(value: f64, now: Ticks) -> Self {
        Self {
            value,
            since: now,
            area: 0.0,
            min: f64::INFINITY,
            max: f64::NEG_INFINITY,
            from: now,
        }
    }

    pub fn clear(&mut self, now: Ticks) {
        *self = Self::new(self.value, now);
    }

    #[inline(always)]
    pub fn set(&mut self, value: f64, now: Ticks) {
        if now != self.since {
            self.area = self.scaled_area(now);
            self.since = now;
            // `f64::min` would also look for NaN.
            self.min = if self.min < self.value { self.min } else { self.value };
            self.max = if self.max > self.value { self.max } else { self.value };
        }
        self.value = value;
    }

    #[inline(always)]
    pub fn add(&mut self, change: f64, now: Ticks) {
        self.set(self.value + change, now);
    }

    /// The integral up to now, in ticks.
    pub fn area(&self, now: Ticks) -> f64 {
        self.scaled_area(now) / SCALE
    }

    #[inline(always)]
    fn scaled_area(&self, now: Ticks) -> f64 {
        self.area + self.value * ((now - self.since) as f64 * SCALE)
    }

    pub fn read(&self, stat: LevelStat, now: Ticks) -> Option<f64> {
        match stat {
            LevelStat::Now => Some(self.value),
            LevelStat::Mean => (now > self.from).then(|| self.scaled_area(now) / ((now - self.from) as f64 * SCALE)),
            LevelStat::Min => Some(self.min.min(self.value)),
            LevelStat::Max => Some(self.max.max(self.value)),
        }
    }
}
