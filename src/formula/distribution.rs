//! The distributions, on `rand_distr`.

use rand::RngExt;
use rand_distr::{Beta, Binomial, Exp1, Gamma, LogNormal, Pert, Poisson, StandardNormal, Triangular, Weibull};
use statrs::distribution::{ContinuousCDF, Normal};

use super::function::listed;
use super::{Fault, Stream};

/// A distribution, in one way of giving its arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Family {
    Unit,
    Uniform,
    Integer,
    Chance,
    Triangular,
    /// HASH's `triangular_time`, whose middle number in size is the mode.
    TriangularInAnyOrder,
    Pert,
    ExponentialMean,
    ExponentialRate,
    Normal,
    LogNormalMean,
    LogNormalMu,
    Gamma,
    Erlang,
    Weibull,
    Beta,
    Poisson,
    Binomial,
    Dice,
}

/// How a family is written, and what its arguments must satisfy.
pub(super) struct Spelling {
    pub name: &'static str,
    pub family: Family,
    pub arguments: &'static [&'static str],
    rule: &'static str,
}

const fn spelling(name: &'static str, family: Family, arguments: &'static [&str], rule: &'static str) -> Spelling {
    Spelling { name, family, arguments, rule }
}

const PROBABILITY: &str = "a probability lies between 0 and 1, or is written as in `25%`";

impl Family {
    pub(super) const SPELLINGS: [Spelling; 17] = [
        spelling("random", Self::Unit, &[], ""),
        spelling("uniform", Self::Uniform, &["a", "b"], "a may not be above b"),
        spelling("randomInt", Self::Integer, &["a", "b"], "there must be a whole number from a up to b, b excluded"),
        spelling("chance", Self::Chance, &["p"], PROBABILITY),
        spelling("triangular", Self::Triangular, &["min", "mode", "max"], "the order is min, mode, max"),
        spelling("pert", Self::Pert, &["min", "mode", "max"], "the order is min, mode, max"),
        spelling("exponential", Self::ExponentialMean, &["mean"], "the mean may not be below 0"),
        spelling("exponential", Self::ExponentialRate, &["rate"], "the rate must be above 0"),
        spelling("normal", Self::Normal, &["mean", "sd", "min", "max"], "sd may not be below 0, nor min above max"),
        spelling("lognormal", Self::LogNormalMean, &["mean", "sd"], "the mean must be above 0, and sd at least 0"),
        spelling("lognormal", Self::LogNormalMu, &["mu", "sigma"], "sigma may not be below 0"),
        spelling("gamma", Self::Gamma, &["shape", "scale"], "shape and scale must be above 0"),
        spelling("erlang", Self::Erlang, &["k", "mean"], "k must be a whole number, and both above 0"),
        spelling("weibull", Self::Weibull, &["shape", "scale"], "shape and scale must be above 0"),
        spelling("beta", Self::Beta, &["a", "b"], "a and b must be above 0"),
        spelling("poisson", Self::Poisson, &["mean"], "the mean must lie between 0 and 10^19"),
        spelling("binomial", Self::Binomial, &["n", "p"], "n is at least 0, and a probability lies between 0 and 1"),
    ];

    /// Checks the arguments, and prepares to draw.
    pub fn sampler(self, arguments: &[f64]) -> Result<Sampler, Fault> {
        self.prepare(arguments).ok_or_else(|| {
            let spelling = Self::SPELLINGS.iter().find(|spelling| spelling.family == self);
            let (name, rule) = spelling.map_or(("dice", "a die has at least one side"), |s| (s.name, s.rule));
            let given: Vec<_> = arguments.iter().copied().filter(|number| number.abs() != f64::MAX).collect();
            Fault::new(format!("{name}({}) cannot be drawn: {rule}", listed(&given)))
        })
    }

    fn prepare(self, arguments: &[f64]) -> Option<Sampler> {
        let is_probability = |p: f64| (0.0..=1.0).contains(&p);
        let is_span = |low: f64, high: f64| low <= high && (high - low).is_finite();
        Some(match (self, arguments) {
            (Self::Unit, []) => Sampler::Uniform { low: 0.0, width: 1.0 },
            (Self::Uniform, &[low, high]) if is_span(low, high) => Sampler::Uniform { low, width: high - low },
            (Self::Integer, &[low, high]) if low.ceil() < high => {
                Sampler::Integer { low: low.ceil(), count: (high.ceil() - low.ceil()) as u64 }
            }
            (Self::Chance, &[p]) if is_probability(p) => Sampler::Chance(p),
            (Self::Triangular | Self::Pert, &[min, mode, max]) if min == mode && mode == max => Sampler::Fixed(min),
            (Self::Triangular, &[min, mode, max]) => Sampler::Triangular(Triangular::new(min, max, mode).ok()?),
            (Self::TriangularInAnyOrder, &[a, b, c]) => {
                let mut sorted = [a, b, c];
                sorted.sort_by(f64::total_cmp);
                Self::Triangular.prepare(&sorted)?
            }
            (Self::Pert, &[min, mode, max]) if is_span(min, max) => {
                Sampler::Pert(Box::new(Pert::new(min, max).with_mode(mode).ok()?))
            }
            (Self::ExponentialMean, &[mean]) if mean >= 0.0 => Sampler::Exponential { mean },
            (Self::ExponentialRate, &[rate]) if rate > 0.0 => Sampler::Exponential { mean: 1.0 / rate },
            (Self::Normal, &[mean, sd] | &[mean, sd, f64::MIN, f64::MAX]) if sd >= 0.0 => Sampler::Normal { mean, sd },
            (Self::Normal, &[mean, sd, min, max]) if sd >= 0.0 && min <= max => {
                Sampler::Between(Box::new(Between::new(mean, sd, min, max)))
            }
            (Self::LogNormalMean, &[mean, sd]) if mean > 0.0 && sd >= 0.0 => {
                Sampler::LogNormal(LogNormal::from_mean_cv(mean, sd / mean).ok()?)
            }
            (Self::LogNormalMu, &[mu, sigma]) if sigma >= 0.0 => Sampler::LogNormal(LogNormal::new(mu, sigma).ok()?),
            (Self::Gamma, &[shape, scale]) => Sampler::Gamma(Gamma::new(shape, scale).ok()?),
            (Self::Erlang, &[k, mean]) if k.fract() == 0.0 => Sampler::Gamma(Gamma::new(k, mean / k).ok()?),
            (Self::Weibull, &[shape, scale]) => Sampler::Weibull(Weibull::new(scale, shape).ok()?),
            (Self::Beta, &[a, b]) => Sampler::Beta(Box::new(Beta::new(a, b).ok()?)),
            (Self::Poisson, &[0.0]) => Sampler::Fixed(0.0),
            (Self::Poisson, &[mean]) => Sampler::Poisson(Box::new(Poisson::new(mean).ok()?)),
            (Self::Binomial, &[n, p]) if n >= 0.0 && is_probability(p) => Sampler::Binomial { n: n.floor(), p },
            (Self::Dice, &[count, sides]) if sides >= 1.0 => Sampler::Dice { count: count as u64, sides: sides as u64 },
            _ => return None,
        })
    }
}

/// A distribution that is ready to draw from.
#[derive(Clone, Debug)]
pub(crate) enum Sampler {
    Fixed(f64),
    Uniform { low: f64, width: f64 },
    Integer { low: f64, count: u64 },
    Chance(f64),
    Triangular(Triangular<f64>),
    Pert(Box<Pert<f64>>),
    Exponential { mean: f64 },
    Normal { mean: f64, sd: f64 },
    Between(Box<Between>),
    LogNormal(LogNormal<f64>),
    Gamma(Gamma<f64>),
    Weibull(Weibull<f64>),
    Beta(Box<Beta<f64>>),
    Poisson(Box<Poisson<f64>>),
    Binomial { n: f64, p: f64 },
    Dice { count: u64, sides: u64 },
}

impl Sampler {
    #[inline]
    pub fn sample(&self, stream: &mut Stream) -> f64 {
        match self {
            Self::Fixed(number) => *number,
            Self::Uniform { low, width } => low + width * stream.random::<f64>(),
            Self::Integer { low, count } => low + stream.random_range(0..(*count).max(1)) as f64,
            Self::Chance(p) => f64::from(stream.random::<f64>() < *p),
            Self::Triangular(distribution) => stream.sample(distribution),
            Self::Pert(distribution) => stream.sample(&**distribution),
            Self::Exponential { mean } => mean * stream.sample::<f64, _>(Exp1),
            Self::Normal { mean, sd } => mean + sd * stream.sample::<f64, _>(StandardNormal),
            Self::Between(distribution) => distribution.sample(stream),
            Self::LogNormal(distribution) => stream.sample(distribution),
            Self::Gamma(distribution) => stream.sample(distribution),
            Self::Weibull(distribution) => stream.sample(distribution),
            Self::Beta(distribution) => stream.sample(&**distribution),
            Self::Poisson(distribution) => stream.sample(&**distribution),
            Self::Binomial { n, p } => binomial(*n, *p, stream),
            Self::Dice { count, sides } => roll(*count, *sides, stream),
        }
    }

    pub fn checked_sample(&self, stream: &mut Stream) -> Result<f64, Fault> {
        let number = self.sample(stream);
        if number.is_finite() { Ok(number) } else { Err(Fault::new(format!("a draw gives {number}"))) }
    }
}

/// The part of a normal distribution between two bounds, drawn by inversion so that a far tail takes no longer.
#[derive(Clone, Debug)]
pub(crate) struct Between {
    mean: f64,
    /// Negative when mirrored: the lower tail is the one that floats resolve.
    scale: f64,
    bounds: [f64; 2],
    shares: [f64; 2],
}

impl Between {
    fn new(mean: f64, sd: f64, min: f64, max: f64) -> Self {
        let scale = if min > mean { -sd } else { sd };
        let share = |bound: f64| if sd == 0.0 { 0.0 } else { Normal::standard().cdf((bound - mean) / scale) };
        Self { mean, scale, bounds: [min, max], shares: [share(min), share(max)] }
    }

    fn sample(&self, stream: &mut Stream) -> f64 {
        let [from, to] = self.shares;
        let share = from + (to - from) * stream.random::<f64>();
        let score = if share > 0.0 && share < 1.0 { Normal::standard().inverse_cdf(share) } else { 0.0 };
        (self.mean + self.scale * score).clamp(self.bounds[0], self.bounds[1])
    }
}

/// Above this, floats no longer tell whole numbers apart, and the normal limit is as good as the real thing.
const EXACT: f64 = 9e15;

/// Successes in `n` tries.
pub(crate) fn binomial(n: f64, p: f64, stream: &mut Stream) -> f64 {
    if n == 1.0 {
        return f64::from(stream.random::<f64>() < p);
    }
    match Binomial::new(n as u64, p.clamp(0.0, 1.0)) {
        Ok(distribution) if n < EXACT => stream.sample(distribution) as f64,
        _ => normal_limit(n * p, n * p * (1.0 - p), stream).min(n),
    }
}

fn normal_limit(mean: f64, variance: f64, stream: &mut Stream) -> f64 {
    (mean + variance.sqrt() * stream.sample::<f64, _>(StandardNormal)).round().max(0.0)
}

/// Replaces each weight with its number of `n` draws. What the weights leave of `total` goes to none.
pub(crate) fn multinomial<'a>(
    mut n: f64,
    mut total: f64,
    weights: impl Iterator<Item = &'a mut f64>,
    stream: &mut Stream,
) {
    let slack = total * 1e-12;
    for weight in weights {
        let share = if *weight >= total - slack { 1.0 } else { *weight / total };
        total -= *weight;
        *weight = if *weight > 0.0 && n > 0.0 { binomial(n, share, stream) } else { 0.0 };
        n -= *weight;
    }
}

#[inline]
fn roll(count: u64, sides: u64, stream: &mut Stream) -> f64 {
    if count <= 256 && sides <= 1 << 32 {
        return (0..count).map(|_| stream.random_range(1..=sides) as i64).sum::<i64>() as f64;
    }
    roll_many(count as f64, sides as f64, stream)
}

#[cold]
fn roll_many(count: f64, sides: f64, stream: &mut Stream) -> f64 {
    if count <= 256.0 {
        return (0..count as u64).map(|_| stream.random_range(1..=sides as u64) as f64).sum();
    }
    if sides > 256.0 {
        return normal_limit(count * (sides + 1.0) / 2.0, count * (sides * sides - 1.0) / 12.0, stream);
    }
    let mut faces = vec![1.0; sides as usize];
    multinomial(count, sides, faces.iter_mut(), stream);
    faces.iter().zip(1..).map(|(times, face)| times * f64::from(face)).sum()
}

/// Draws an index by weight.
pub(crate) fn weighted_index(weights: impl Iterator<Item = f64> + Clone, stream: &mut Stream) -> Result<usize, Fault> {
    let total: f64 = weights.clone().map(|weight| if weight < 0.0 { f64::NAN } else { weight }).sum();
    if !(total > 0.0 && total.is_finite()) {
        return Err(Fault::new("there is nothing to choose from: weights are at least 0, and not all 0".into()));
    }
    let mut left = total * stream.random::<f64>();
    let mut chosen = 0;
    for (index, weight) in weights.enumerate().filter(|(_, weight)| *weight > 0.0) {
        chosen = index;
        left -= weight;
        if left < 0.0 {
            break;
        }
    }
    Ok(chosen)
}
