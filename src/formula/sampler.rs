//! Drawing from a distribution whose arguments are known.

use rand::{Rng, RngExt};
use rand_distr::{Beta, Binomial, Distribution, Exp1, Gamma, LogNormal, Pert, Poisson, StandardNormal, Weibull};
use statrs::distribution::{ContinuousCDF, Normal};

use super::truncated::Truncated;
use super::{Fault, Stream};

/// A distribution that is ready to draw from.
#[derive(Clone, Debug)]
pub(crate) enum Sampler {
    Fixed(f64),
    Uniform { low: f64, width: f64 },
    Integer { low: f64, count: u64 },
    Chance(f64),
    Triangular(Triangle),
    Pert(Box<Pert<f64>>),
    Exponential { mean: f64 },
    Normal { mean: f64, sd: f64 },
    BoundedNormal(Box<BoundedNormal>),
    Truncated(Box<Truncated>),
    LogNormal(LogNormal<f64>),
    Gamma(Gamma<f64>),
    Weibull(Weibull<f64>),
    Beta(Box<Beta<f64>>),
    Poisson { mean: f64, distribution: Box<Poisson<f64>> },
    Binomial { n: f64, p: f64 },
    Dice { count: u64, sides: u64 },
}

impl Sampler {
    pub fn sample(&self, stream: &mut Stream) -> f64 {
        let mut draw = [0.0];
        self.fill(&mut draw, stream);
        draw[0]
    }

    #[inline(always)]
    fn fill(&self, draws: &mut [f64], stream: &mut Stream) {
        match *self {
            Self::Fixed(number) => draws.fill(number),
            Self::Uniform { low, width } => fill(draws, stream, |stream| low + width * stream.random::<f64>()),
            Self::Integer { low, count } => fill(draws, stream, |stream| {
                low + stream.random_range(0..count.max(1)) as f64
            }),
            Self::Chance(p) => fill(draws, stream, |stream| f64::from(stream.random::<f64>() < p)),
            Self::Triangular(triangle) => {
                fill(draws, stream, RngExt::random);
                draws.iter_mut().for_each(|draw| *draw = triangle.quantile(*draw));
            }
            Self::Pert(ref distribution) => fill(draws, stream, |stream| distribution.sample(stream)),
            Self::Exponential { mean } => fill(draws, stream, |stream| mean * stream.sample::<f64, _>(Exp1)),
            Self::Normal { mean, sd } => fill(draws, stream, |stream| {
                mean + sd * stream.sample::<f64, _>(StandardNormal)
            }),
            Self::BoundedNormal(ref distribution) => fill(draws, stream, |stream| distribution.sample(stream)),
            Self::Truncated(ref distribution) => distribution.fill(draws, stream),
            Self::LogNormal(distribution) => fill(draws, stream, |stream| stream.sample(distribution)),
            Self::Gamma(ref distribution) => fill(draws, stream, |stream| stream.sample(distribution)),
            Self::Weibull(distribution) => fill(draws, stream, |stream| stream.sample(distribution)),
            Self::Beta(ref distribution) => fill(draws, stream, |stream| distribution.sample(stream)),
            Self::Poisson { ref distribution, .. } => fill(draws, stream, |stream| distribution.sample(stream)),
            Self::Binomial { n, p } => fill(draws, stream, |stream| binomial(n, p, stream)),
            // Nearly all rolls are of one die or two, which then need no loop.
            Self::Dice { count: 1, sides } => fill(draws, stream, |stream| roll(1, sides, stream)),
            Self::Dice { count: 2, sides } => fill(draws, stream, |stream| roll(2, sides, stream)),
            Self::Dice { count, sides } => fill(draws, stream, |stream| roll(count, sides, stream)),
        }
    }

    pub fn checked_sample(&self, stream: &mut Stream) -> Result<f64, Fault> {
        let number = self.sample(stream);
        if number.is_finite() {
            Ok(number)
        } else {
            Err(Fault::not_finite(number, format!("a draw gives {number}")))
        }
    }
}

#[inline(always)]
fn fill(draws: &mut [f64], stream: &mut Stream, draw: impl Fn(&mut Stream) -> f64) {
    // A copy can stay in registers.
    let mut copy = stream.clone();
    for slot in draws {
        *slot = draw(&mut copy);
    }
    *stream = copy;
}

/// With this many, an [`Ahead`] takes 512 bytes, and is found with a shift. Another number changes the draws of
/// a converter that converts both singly and in bulk.
const AHEAD: usize = 60;

/// Draws that were made before they are needed, since several at once cost far less each.
///
/// Each is kept as 64 bits, in the form in which its field needs it.
#[derive(Clone)]
#[repr(align(64))]
pub(crate) struct Ahead {
    next: usize,
    /// A copy of the next draw, which spares whoever waits for it one load.
    upcoming: u64,
    draws: [f64; AHEAD + 1],
}

impl Ahead {
    pub const EMPTY: Self = Self {
        next: AHEAD,
        upcoming: 0,
        draws: [0.0; AHEAD + 1],
    };

    #[inline(always)]
    pub fn take(&mut self) -> Option<u64> {
        let following = self.draws[1..].get(self.next)?.to_bits();
        self.next += 1;
        Some(std::mem::replace(&mut self.upcoming, following))
    }

    /// Draws anew, and takes the first.
    #[cold]
    pub fn refill(&mut self, sampler: &Sampler, stream: &mut Stream, encode: impl Fn(&mut [f64])) -> u64 {
        sampler.fill(&mut self.draws[..AHEAD], stream);
        encode(&mut self.draws[..AHEAD]);
        self.next = 1;
        self.upcoming = self.draws[1].to_bits();
        self.draws[0].to_bits()
    }
}

/// A triangular distribution. Unlike that of `rand_distr`, it works out several draws at once, with no jumps.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Triangle {
    pub min: f64,
    pub mode: f64,
    pub max: f64,
}

impl Triangle {
    #[inline(always)]
    fn quantile(self, share: f64) -> f64 {
        let Self { min, mode, max } = self;
        let along = share * (max - min);
        let is_rising = along < mode - min;
        let pick = |rising, falling| std::hint::select_unpredictable(is_rising, rising, falling);
        let distance = pick(along * (mode - min), (max - min - along) * (max - mode)).sqrt();
        pick(min + distance, max - distance)
    }
}

/// The part of a normal distribution between two bounds, drawn by inversion, which holds to 30 sds out.
#[derive(Clone, Debug)]
pub(crate) struct BoundedNormal {
    mean: f64,
    /// Negative when mirrored: the lower tail is the one that floats resolve.
    scale: f64,
    bounds: [f64; 2],
    shares: [f64; 2],
}

impl BoundedNormal {
    pub(super) fn new(mean: f64, sd: f64, min: f64, max: f64) -> Self {
        let scale = if min > mean { -sd } else { sd };
        let share = |bound: f64| {
            if sd == 0.0 {
                0.0
            } else {
                Normal::standard().cdf((bound - mean) / scale)
            }
        };
        Self {
            mean,
            scale,
            bounds: [min, max],
            shares: [share(min), share(max)],
        }
    }

    fn sample(&self, stream: &mut Stream) -> f64 {
        let [from, to] = self.shares;
        let share = from + (to - from) * stream.random::<f64>();
        let score = if share > 0.0 && share < 1.0 {
            Normal::standard().inverse_cdf(share)
        } else {
            0.0
        };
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
    (mean + variance.sqrt() * stream.sample::<f64, _>(StandardNormal))
        .round()
        .max(0.0)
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
        *weight = if *weight > 0.0 && n > 0.0 {
            binomial(n, share, stream)
        } else {
            0.0
        };
        n -= *weight;
    }
}

#[inline(always)]
fn roll(count: u64, sides: u64, stream: &mut Stream) -> f64 {
    if count <= 256 && sides <= 1 << 32 {
        // Scaling 64 bits down to 32 favours no face by more than one part in 2^32.
        let face = |_| ((u128::from(stream.next_u64()) * u128::from(sides)) >> 64) as i64 + 1;
        return (0..count).map(face).sum::<i64>() as f64;
    }
    roll_many(count as f64, sides as f64, stream)
}

#[cold]
fn roll_many(count: f64, sides: f64, stream: &mut Stream) -> f64 {
    if count <= 256.0 {
        return (0..count as u64)
            .map(|_| stream.random_range(1..=sides as u64) as f64)
            .sum();
    }
    if sides > 256.0 {
        return normal_limit(
            count * (sides + 1.0) / 2.0,
            count * (sides * sides - 1.0) / 12.0,
            stream,
        );
    }
    let mut faces = vec![1.0; sides as usize];
    multinomial(count, sides, faces.iter_mut(), stream);
    faces.iter().zip(1..).map(|(times, face)| times * f64::from(face)).sum()
}
