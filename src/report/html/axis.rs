//! The axes of plots: where a value lies along one, and its ticks.

use crate::clock::{Clock, DAY};
use crate::report::number::{fixed, short};

/// About how many steps lie between an axis's ends.
const STEPS: f64 = 6.0;
/// A share of a step that is only a float's error.
const SLACK: f64 = 1e-9;
/// The seconds that may lie between the ticks of a time axis. Beyond the last, they are multiples of it.
const TIME_STEPS: [f64; 15] = [
    1.0,
    5.0,
    15.0,
    60.0,
    300.0,
    900.0,
    1800.0,
    3600.0,
    7200.0,
    14_400.0,
    21_600.0,
    43_200.0,
    DAY,
    2.0 * DAY,
    7.0 * DAY,
];

/// A range of numbers, with round ticks.
pub(super) struct Axis {
    low: f64,
    high: f64,
    step: f64,
    scale: Scale,
}

#[derive(Clone, Copy)]
enum Scale {
    Linear,
    /// The ends and the step are powers of ten.
    Logarithmic,
    /// The values are steps of a run, and the ticks are dates or times.
    Dates(Clock),
}

impl Axis {
    /// One that just spans some values.
    pub fn over(values: impl IntoIterator<Item = f64>) -> Self {
        let finite = values.into_iter().filter(|value| value.is_finite());
        let ends = finite
            .map(|value| (value, value))
            .reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
        let (low, high) = match ends.unwrap_or_default() {
            (0.0, 0.0) => (0.0, 1.0),
            (low, high) if high - low <= high.abs() * SLACK => (low - low.abs() / 2.0, high + high.abs() / 2.0),
            ends => ends,
        };
        let power = 10_f64.powf(((high - low) / STEPS).log10().floor());
        let mut steps = [1.0, 2.0, 5.0].into_iter().map(|digit| digit * power);
        Self {
            low,
            high,
            step: steps.find(|step| (high - low) / step <= STEPS).unwrap_or(10.0 * power),
            scale: Scale::Linear,
        }
    }

    /// One that spans 0 too, so that sizes can be compared, and ends on ticks.
    pub fn from_zero(values: impl IntoIterator<Item = f64>) -> Self {
        Self::over(values.into_iter().chain([0.0])).rounded()
    }

    /// One on which equal lengths are equal factors. What is not above 0 lies at its foot.
    pub fn logarithmic(values: impl IntoIterator<Item = f64>) -> Self {
        let powers = values.into_iter().map(f64::log10);
        let whole_powers = powers.flat_map(|power| [power.floor(), power.ceil()]);
        Self {
            scale: Scale::Logarithmic,
            ..Self::over(whole_powers).whole(true).rounded()
        }
    }

    /// One with a place for each of some rows, the first at the top with a value of 0.
    pub fn of_rows(count: usize) -> Self {
        Self {
            low: count as f64 - 0.5,
            high: -0.5,
            step: 1.0,
            scale: Scale::Linear,
        }
    }

    /// With its steps of a run shown as dates or times.
    pub fn dated(self, clock: Clock) -> Self {
        let least = (self.high - self.low) * clock.step / (STEPS + 1.0);
        let longest = TIME_STEPS[TIME_STEPS.len() - 1];
        let seconds = TIME_STEPS.into_iter().find(|seconds| *seconds >= least);
        Self {
            step: seconds.unwrap_or((least / longest).ceil() * longest) / clock.step,
            scale: Scale::Dates(clock),
            ..self
        }
    }

    /// Widened to the next ticks.
    pub fn rounded(self) -> Self {
        Self {
            low: (self.low / self.step).floor() * self.step,
            high: (self.high / self.step).ceil() * self.step,
            ..self
        }
    }

    /// With a little room at both ends.
    pub fn padded(self) -> Self {
        let room = (self.high - self.low) * 0.06;
        Self {
            low: self.low - room,
            high: self.high + room,
            ..self
        }
    }

    /// With ticks at whole numbers only, if it is told so.
    pub fn whole(self, is_whole: bool) -> Self {
        Self {
            step: if is_whole { self.step.max(1.0) } else { self.step },
            ..self
        }
    }

    /// The value and the label of each tick.
    pub fn ticks(&self) -> impl Iterator<Item = (f64, String)> {
        // Ticks of time count from a midnight.
        let origin = match self.scale {
            Scale::Dates(clock) => -clock.start_seconds() / clock.step,
            _ => 0.0,
        };
        let first = ((self.low - origin) / self.step - SLACK).ceil();
        let ticks = (0..12).map(move |place| origin + (first + f64::from(place)) * self.step);
        ticks
            .take_while(|tick| *tick <= self.high + self.step * SLACK)
            .map(|tick| match self.scale {
                Scale::Linear => (tick, self.number_label(tick)),
                Scale::Logarithmic => (10_f64.powf(tick), short(10_f64.powf(tick))),
                Scale::Dates(clock) => (tick, self.date_label(&clock, tick)),
            })
    }

    fn number_label(&self, tick: f64) -> String {
        // Ticks that lie close together need more digits than `short` has.
        if self.high.abs().max(self.low.abs()) / self.step < 1000.0 || tick.abs() >= 1e15 {
            return short(tick);
        }
        fixed(tick, (-self.step.log10().floor()).clamp(0.0, 16.0) as usize)
    }

    fn date_label(&self, clock: &Clock, tick: f64) -> String {
        let format = match (self.step * clock.step).round() {
            seconds if seconds > 28.0 * DAY => "%Y-%m-%d",
            seconds if seconds > DAY => "%-d %b",
            DAY => "%a %-d",
            _ if (self.high - self.low) * clock.step > DAY => "%a %H:%M",
            60.0.. => "%H:%M",
            _ => "%H:%M:%S",
        };
        clock
            .date_at(tick)
            .map_or_else(|| short(tick), |date| date.strftime(format).to_string())
    }

    /// How far along it a value lies, from 0 to 1.
    pub fn share(&self, value: f64) -> f64 {
        let value = match self.scale {
            Scale::Logarithmic => value.log10().max(self.low),
            _ => value,
        };
        (value - self.low) / (self.high - self.low)
    }
}
