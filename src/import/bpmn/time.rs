//! Random lengths of time, and the formulas that draw them.

use crate::clock::{DAY, HOUR, MINUTE};
use crate::fit::Distribution;
use crate::import::draft::number;

/// No mean, spread or least value may be longer than a century.
const LONGEST: f64 = 100.0 * 365.0 * DAY;
/// A bound that cuts off less than this share is left out.
const NEGLIGIBLE: f64 = 1e-9;
/// A gamma distribution with a larger shape is as good as normal.
const MOST_SHAPE: f64 = 1e6;

/// A length of time, which may be random. Every number that is given to it is in seconds.
#[derive(Clone, Debug, PartialEq)]
pub struct Time {
    /// Its formula, with `@` in place of each length of time and `#` in place of each plain number.
    pub pattern: String,
    pub numbers: Vec<f64>,
    /// About its mean.
    pub mean: f64,
}

/// A draw that falls outside these is made again.
#[derive(Clone, Copy)]
pub struct Bounds {
    pub min: f64,
    pub max: f64,
}

impl Bounds {
    pub const NONE: Self = Self {
        min: 0.0,
        max: f64::INFINITY,
    };
}

/// A number to six significant digits.
pub fn short(value: f64) -> f64 {
    format!("{value:.5e}").parse().unwrap_or(value)
}

/// Some seconds as a formula, in the largest unit of which they are a whole number.
pub fn length(seconds: f64) -> String {
    let units = [(DAY, "days"), (HOUR, "h"), (MINUTE, "min"), (1.0, "s")];
    match units.iter().find(|(unit, _)| seconds % unit == 0.0) {
        _ if seconds == 0.0 => "0".into(),
        Some((unit, "days")) if seconds == *unit => "1 day".into(),
        Some((unit, word)) => format!("{} {word}", number(seconds / unit)),
        None => format!("{} s", number(short(seconds))),
    }
}

impl Time {
    fn new(pattern: &str, numbers: &[f64], mean: f64) -> Self {
        Self {
            pattern: pattern.to_owned(),
            numbers: numbers.to_vec(),
            mean,
        }
    }

    pub fn fixed(seconds: f64) -> Self {
        let seconds = seconds.max(0.0);
        Self::new("@", &[seconds], seconds)
    }

    /// An exponential time whose mean is a param, which is about this long.
    pub fn around_param(param: &str, mean: f64) -> Self {
        Self::new(&format!("exponential(mean: {param})"), &[], mean)
    }

    pub fn uniform(min: f64, max: f64) -> Self {
        let (min, max) = (min.min(max).max(0.0), min.max(max));
        if min >= max {
            return Self::fixed(min);
        }
        Self::new("uniform(@, @)", &[min, max], min.midpoint(max))
    }

    pub fn triangular(min: f64, mode: f64, max: f64) -> Self {
        let mut points = [min, mode, max].map(|point| short(point.max(0.0)));
        points.sort_by(f64::total_cmp);
        Self::new("triangular(@, @, @)", &points, points.iter().sum::<f64>() / 3.0)
    }

    /// The least value, plus an exponential time with this mean.
    pub fn exponential(mean: f64, bounds: Bounds) -> Self {
        let least = bounds.min.max(0.0);
        let room = bounds.max - least;
        if mean <= 0.0 || room <= 0.0 {
            return Self::fixed(least);
        }
        let bounds = Bounds { min: 0.0, max: room };
        let mut time =
            Self::new("exponential(mean: @", &[mean], mean).within(bounds, Distribution::Exponential { mean });
        if least > 0.0 {
            time.pattern.insert_str(0, "@ + ");
            time.numbers.insert(0, least);
            time.mean += least;
        }
        time
    }

    pub fn normal(mean: f64, sd: f64, bounds: Bounds) -> Self {
        let is_never_negative = true;
        let distribution = Distribution::Normal {
            mean,
            sd,
            is_never_negative,
        };
        Self::without_spread(mean, sd, bounds).unwrap_or_else(|| {
            Self::new("normal(mean: @, sd: @", &[mean, sd], mean.max(sd)).within(bounds, distribution)
        })
    }

    pub fn lognormal(mean: f64, variance: f64, bounds: Bounds) -> Self {
        let sd = if mean > 0.0 { variance.max(0.0).sqrt() } else { 0.0 };
        Self::without_spread(mean, sd, bounds).unwrap_or_else(|| {
            let sigma = (sd / mean).powi(2).ln_1p().sqrt();
            let mu = mean.ln() - sigma * sigma / 2.0;
            Self::new("lognormal(mean: @, sd: @", &[mean, sd], mean)
                .within(bounds, Distribution::LogNormal { mu, sigma })
        })
    }

    pub fn gamma(mean: f64, variance: f64, bounds: Bounds) -> Self {
        let sd = if mean > 0.0 { variance.max(0.0).sqrt() } else { 0.0 };
        let (shape, scale) = (mean * mean / variance, variance / mean);
        Self::without_spread(mean, sd, bounds).unwrap_or_else(|| {
            if shape > MOST_SHAPE {
                return Self::normal(mean, sd, bounds);
            }
            Self::new("gamma(shape: #, scale: @", &[shape, scale], mean)
                .within(bounds, Distribution::Gamma { shape, scale })
        })
    }

    /// One of some values, each with its weight.
    pub fn choice(weighted: &[(f64, f64)]) -> Self {
        let list = |mark| vec![mark; weighted.len()].join(", ");
        let values = weighted.iter().map(|(value, _)| value.max(0.0));
        // In percent, since weights that nearly total 1 would be taken for a slip.
        let numbers: Vec<_> = values
            .chain(weighted.iter().map(|(_, weight)| 100.0 * weight))
            .collect();
        let mean = weighted.iter().map(|(value, weight)| value * weight).sum();
        Self::new(&format!("choice([{}], [{}])", list("@"), list("#")), &numbers, mean)
    }

    /// The fixed time that is left of a distribution with no spread, or no room between its bounds.
    fn without_spread(mean: f64, sd: f64, Bounds { min, max }: Bounds) -> Option<Self> {
        let is_inside = (min..=max).contains(&mean) || max.is_infinite();
        let seconds = if is_inside { mean } else { min.midpoint(max) };
        (sd <= 0.0 || short(min.max(0.0)) >= short(max)).then(|| Self::fixed(seconds))
    }

    /// Ends a pattern, with those of the bounds that cut anything off.
    fn within(mut self, Bounds { min, max }: Bounds, distribution: Distribution) -> Self {
        let min = min.max(0.0);
        if distribution.cdf(min) > NEGLIGIBLE || matches!(distribution, Distribution::Normal { .. }) {
            self.pattern += ", min: @";
            self.numbers.push(min);
        }
        if max < LONGEST && distribution.cdf(max) < 1.0 - NEGLIGIBLE {
            self.pattern += ", max: @";
            self.numbers.push(max);
        }
        self.pattern += ")";
        self.mean = self.mean.max(min).min(max);
        self
    }

    /// Itself, unless one of its numbers is past all reason.
    pub fn if_sound(self) -> Option<Self> {
        self.numbers
            .iter()
            .all(|number| number.abs() <= LONGEST)
            .then_some(self)
    }

    pub fn is_zero(&self) -> bool {
        self.pattern == "@" && self.mean == 0.0
    }

    pub fn formula(&self) -> String {
        self.spelt(|place, is_length| match self.numbers[place] {
            seconds if is_length => length(seconds),
            plain => number(short(plain)),
        })
    }

    /// Its pattern, with each number spelt from its place and from whether it is a length of time.
    pub fn spelt(&self, mut spell: impl FnMut(usize, bool) -> String) -> String {
        let pieces = self.pattern.split_inclusive(['@', '#']).enumerate();
        let piece = |(place, piece): (usize, &str)| match piece.strip_suffix(['@', '#']) {
            Some(text) => format!("{text}{}", spell(place, piece.ends_with('@'))),
            None => piece.to_owned(),
        };
        pieces.map(piece).collect()
    }
}
