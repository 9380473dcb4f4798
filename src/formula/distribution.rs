//! The distributions: how each is written, and which arguments it takes.

use rand_distr::{Beta, Gamma, LogNormal, Pert, Poisson, Weibull};

use super::function::listed;
use super::sampler::{BoundedNormal, Sampler, Triangle};
use super::truncated::{Density, Truncated};
use super::{Fault, near};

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
    Spelling {
        name,
        family,
        arguments,
        rule,
    }
}

const PROBABILITY: &str = "a probability lies between 0 and 1, or is written as in `25%`";

impl Family {
    /// Two of its own, and then `min` and `max`.
    pub(super) const MOST_ARGUMENTS: usize = 4;

    pub(super) const SPELLINGS: [Spelling; 17] = [
        spelling("random", Self::Unit, &[], ""),
        spelling("uniform", Self::Uniform, &["a", "b"], "a may not be above b"),
        spelling(
            "randomInt",
            Self::Integer,
            &["a", "b"],
            "there must be a whole number from a up to b, b excluded",
        ),
        spelling("chance", Self::Chance, &["p"], PROBABILITY),
        spelling(
            "triangular",
            Self::Triangular,
            &["min", "mode", "max"],
            "the order is min, mode, max",
        ),
        spelling(
            "pert",
            Self::Pert,
            &["min", "mode", "max"],
            "the order is min, mode, max",
        ),
        spelling(
            "exponential",
            Self::ExponentialMean,
            &["mean"],
            "the mean may not be below 0",
        ),
        spelling(
            "exponential",
            Self::ExponentialRate,
            &["rate"],
            "the rate must be above 0",
        ),
        spelling("normal", Self::Normal, &["mean", "sd"], "sd may not be below 0"),
        spelling(
            "lognormal",
            Self::LogNormalMean,
            &["mean", "sd"],
            "the mean must be above 0, and sd at least 0",
        ),
        spelling(
            "lognormal",
            Self::LogNormalMu,
            &["mu", "sigma"],
            "sigma may not be below 0",
        ),
        spelling(
            "gamma",
            Self::Gamma,
            &["shape", "scale"],
            "shape and scale must be above 0",
        ),
        spelling(
            "erlang",
            Self::Erlang,
            &["k", "mean"],
            "k must be a whole number, and both above 0",
        ),
        spelling(
            "weibull",
            Self::Weibull,
            &["shape", "scale"],
            "shape and scale must be above 0",
        ),
        spelling("beta", Self::Beta, &["a", "b"], "a and b must be above 0"),
        spelling(
            "poisson",
            Self::Poisson,
            &["mean"],
            "the mean must lie between 0 and 10^19",
        ),
        spelling(
            "binomial",
            Self::Binomial,
            &["n", "p"],
            "n is at least 0, and a probability lies between 0 and 1",
        ),
    ];

    /// Checks the arguments, and prepares to draw.
    #[inline]
    pub fn sampler(self, arguments: &[f64]) -> Result<Sampler, Fault> {
        self.prepare(arguments).ok_or_else(|| self.refusal(arguments))
    }

    #[cold]
    fn refusal(self, arguments: &[f64]) -> Fault {
        let spelling = Self::SPELLINGS.iter().find(|spelling| spelling.family == self);
        let (name, rule) = spelling.map_or(("dice", "a die has at least one side"), |s| (s.name, s.rule));
        let given: Vec<_> = arguments
            .iter()
            .copied()
            .filter(|number| number.abs() != f64::MAX)
            .collect();
        let is_bounded = self.takes_bounds() && arguments.len() > 2;
        let bounds = if is_bounded {
            ", and some of it must lie between min and max"
        } else {
            ""
        };
        Fault::new(format!("{name}({}) cannot be drawn: {rule}{bounds}", listed(&given)))
    }

    /// Whether `min` and `max` may follow its own arguments.
    pub(super) fn takes_bounds(self) -> bool {
        use Family::*;
        matches!(
            self,
            ExponentialMean | ExponentialRate | Normal | LogNormalMean | LogNormalMu | Gamma | Erlang | Weibull | Beta
        )
    }

    #[inline(never)]
    fn prepare_between(self, arguments: &[f64], min: f64, max: f64) -> Option<Sampler> {
        // The distribution must be sound without its bounds.
        self.prepare(arguments).filter(|_| min <= max)?;
        let gamma = |shape, scale, power| Density::Gamma { shape, scale, power };
        let fixed = |value: f64| Some(Sampler::Fixed(value.clamp(min, max)));
        let density = match (self, arguments) {
            (Self::Normal, &[mean, sd]) if sd == 0.0 || (min - mean).max(mean - max) < 30.0 * sd => {
                return Some(Sampler::BoundedNormal(Box::new(BoundedNormal::new(mean, sd, min, max))));
            }
            (Self::ExponentialMean, [0.0]) => return fixed(0.0),
            (Self::LogNormalMean, &[mean, 0.0]) => return fixed(mean),
            (Self::LogNormalMu, &[mu, 0.0]) => return fixed(mu.exp()),
            (Self::Normal, &[mean, sd]) => Density::Normal { mean, sd },
            (Self::ExponentialMean, &[mean]) => gamma(1.0, mean, 1.0),
            (Self::ExponentialRate, &[rate]) => gamma(1.0, 1.0 / rate, 1.0),
            (Self::LogNormalMean, &[mean, sd]) => {
                let variance = (sd / mean).powi(2).ln_1p();
                Density::LogNormal {
                    mu: mean.ln() - variance / 2.0,
                    sigma: variance.sqrt(),
                }
            }
            (Self::LogNormalMu, &[mu, sigma]) => Density::LogNormal { mu, sigma },
            (Self::Gamma, &[shape, scale]) => gamma(shape, scale, 1.0),
            (Self::Erlang, &[k, mean]) => gamma(k, mean / k, 1.0),
            (Self::Weibull, &[shape, scale]) => gamma(1.0, scale, shape),
            (Self::Beta, &[a, b]) => Density::Beta { a, b },
            _ => return None,
        };
        Truncated::new(density, min, max).map(|truncated| Sampler::Truncated(Box::new(truncated)))
    }

    fn prepare(self, arguments: &[f64]) -> Option<Sampler> {
        let is_probability = |p: f64| (0.0..=1.0).contains(&p);
        let is_span = |low: f64, high: f64| low <= high && (high - low).is_finite();
        Some(match (self, arguments) {
            (_, &[ref own @ .., min, max]) if self.takes_bounds() && !own.is_empty() => {
                self.prepare_between(own, min, max)?
            }
            (Self::Unit, []) => Sampler::Uniform { low: 0.0, width: 1.0 },
            (Self::Uniform, &[low, high]) if is_span(low, high) => Sampler::Uniform { low, width: high - low },
            (Self::Integer, &[low, high]) if near::ceil(low) < near::ceil(high) => Sampler::Integer {
                low: near::ceil(low),
                count: (near::ceil(high) - near::ceil(low)) as u64,
            },
            (Self::Chance, &[p]) if is_probability(p) => Sampler::Chance(p),
            (Self::Triangular | Self::Pert, &[min, mode, max]) if min == mode && mode == max => Sampler::Fixed(min),
            (Self::Triangular, &[min, mode, max]) if min <= mode && mode <= max => {
                Sampler::Triangular(Triangle { min, mode, max })
            }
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
            (Self::Normal, &[mean, sd]) if sd >= 0.0 => Sampler::Normal { mean, sd },
            (Self::LogNormalMean, &[mean, sd]) if mean > 0.0 && sd >= 0.0 => {
                Sampler::LogNormal(LogNormal::from_mean_cv(mean, sd / mean).ok()?)
            }
            (Self::LogNormalMu, &[mu, sigma]) if sigma >= 0.0 => Sampler::LogNormal(LogNormal::new(mu, sigma).ok()?),
            (Self::Gamma, &[shape, scale]) => Sampler::Gamma(Gamma::new(shape, scale).ok()?),
            (Self::Erlang, &[k, mean]) if near::is_whole(k) => Sampler::Gamma(Gamma::new(k, mean / k).ok()?),
            (Self::Weibull, &[shape, scale]) => Sampler::Weibull(Weibull::new(scale, shape).ok()?),
            (Self::Beta, &[a, b]) => Sampler::Beta(Box::new(Beta::new(a, b).ok()?)),
            (Self::Poisson, &[0.0]) => Sampler::Fixed(0.0),
            (Self::Poisson, &[mean]) => Sampler::Poisson {
                mean,
                distribution: Box::new(Poisson::new(mean).ok()?),
            },
            (Self::Binomial, &[n, p]) if n >= 0.0 && is_probability(p) => Sampler::Binomial { n: near::floor(n), p },
            (Self::Dice, &[count, sides]) if sides >= 1.0 => Sampler::Dice {
                count: count as u64,
                sides: sides as u64,
            },
            _ => return None,
        })
    }
}
