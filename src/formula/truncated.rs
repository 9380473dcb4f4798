//! Draws from the part of a distribution between two bounds, however far out it lies.
//!
//! Each of these distributions has a concave log-density on some scale: that of the value, of its logarithm or of
//! its log-odds. Such a density lies under a flat top with an exponential tail on each side of its peak. Points are
//! drawn under that cover until one is under the density too, which takes about two tries wherever the bounds are.

use rand::RngExt;
use rand_distr::Exp1;

use super::Stream;

/// Nearer to the peak than this, the difference of two exponentials loses too many digits.
const TINY_OFFSET: f64 = 0.01;

#[derive(Clone, Copy, Debug)]
pub(super) enum Density {
    Normal {
        mean: f64,
        sd: f64,
    },
    LogNormal {
        mu: f64,
        sigma: f64,
    },
    /// `(x / scale) ^ power` has the gamma distribution with this shape. Exponential and Weibull have a shape of 1.
    Gamma {
        shape: f64,
        scale: f64,
        power: f64,
    },
    Beta {
        a: f64,
        b: f64,
    },
}

impl Density {
    /// Where a value lies on the scale on which the log-density is concave. Beyond the support that is infinitely far.
    fn position(self, value: f64) -> f64 {
        let log = |value: f64| value.max(0.0).ln();
        match self {
            Self::Normal { mean, sd } => (value - mean) / sd,
            Self::LogNormal { mu, sigma } => (log(value) - mu) / sigma,
            Self::Gamma { scale, power, .. } => power * (log(value) - scale.ln()),
            Self::Beta { .. } => log(value) - log(1.0 - value),
        }
    }

    fn value(self, position: f64) -> f64 {
        match self {
            Self::Normal { mean, sd } => mean + sd * position,
            Self::LogNormal { mu, sigma } => (mu + sigma * position).exp(),
            Self::Gamma { scale, power, .. } => scale * (position / power).exp(),
            Self::Beta { .. } => 1.0 / (1.0 + (-position).exp()),
        }
    }

    fn mode(self) -> f64 {
        match self {
            Self::Normal { .. } | Self::LogNormal { .. } => 0.0,
            Self::Gamma { shape, .. } => shape.ln(),
            Self::Beta { a, b } => a.ln() - b.ln(),
        }
    }

    /// How far the log-density falls from one position to another, worked out so that no digits cancel.
    fn fall(self, from: f64, offset: f64) -> f64 {
        match self {
            Self::Normal { .. } | Self::LogNormal { .. } => offset * (from + offset / 2.0),
            Self::Gamma { shape, .. } if offset > 1.0 => (from + offset).exp() * -(-offset).exp_m1() - shape * offset,
            Self::Gamma { shape, .. } => from.exp() * offset.exp_m1() - shape * offset,
            Self::Beta { a, b } if offset > 0.0 => Self::Beta { a: b, b: a }.fall(-from, -offset),
            Self::Beta { a, b } => (a + b) * (self.value(from) * offset.exp_m1()).ln_1p() - a * offset,
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Truncated {
    density: Density,
    bounds: [f64; 2],
    /// The position of the greatest density between the bounds.
    peak: f64,
    exp_of_peak: f64,
    sides: [Side; 2],
}

/// The cover on one side of the peak.
#[derive(Clone, Copy, Debug)]
struct Side {
    /// -1 or 1.
    direction: f64,
    /// How far off the bound is.
    reach: f64,
    /// How far the flat top goes, and how far the log-density has fallen there.
    width: f64,
    fall: f64,
    /// The area under the tail beyond that.
    tail: f64,
}

impl Truncated {
    /// None if the distribution has nothing between the bounds.
    pub(super) fn new(density: Density, min: f64, max: f64) -> Option<Self> {
        let low = density.position(min);
        let high = density.position(max);
        if !(low <= high && low < f64::INFINITY && high > f64::NEG_INFINITY) {
            return None;
        }
        let peak = density.mode().clamp(low, high);
        let side = |direction: f64, reach: f64| {
            let fall = |width: f64| density.fall(peak, direction * width);
            let mut width = reach.min(1.0);
            while width > 0.0 && fall(width) > 2.0 {
                width /= 2.0;
            }
            while width > 0.0 && width < reach && fall(width) < 0.5 {
                width = reach.min(2.0 * width);
            }
            let fall = fall(width);
            let tail = if width < reach && fall > 0.0 {
                width / fall * (-fall).exp()
            } else {
                0.0
            };
            Side {
                direction,
                reach,
                width,
                fall,
                tail,
            }
        };
        let sides = [side(-1.0, peak - low), side(1.0, high - peak)];
        let truncated = Self {
            density,
            bounds: [min, max],
            peak,
            exp_of_peak: peak.exp(),
            sides,
        };
        truncated.area().is_finite().then_some(truncated)
    }

    fn area(&self) -> f64 {
        self.sides.iter().map(|side| side.width + side.tail).sum()
    }

    #[inline(always)]
    pub(super) fn fill(&self, draws: &mut [f64], stream: &mut Stream) {
        // A point that misses is overwritten, so no jump waits for the density.
        let mut kept = 0;
        while let Some(draw) = draws.get_mut(kept) {
            let (offset, is_under) = self.point_under_cover(stream);
            *draw = offset;
            kept += usize::from(is_under);
        }
        let [min, max] = self.bounds;
        for draw in draws {
            *draw = self.density.value(self.peak + *draw).clamp(min, max);
        }
    }

    /// How far a random point is from the peak, and whether it is under the density too.
    #[inline(always)]
    fn point_under_cover(&self, stream: &mut Stream) -> (f64, bool) {
        let spot = self.area() * stream.random::<f64>();
        let beyond_left = spot - (self.sides[0].width + self.sides[0].tail);
        let is_right = beyond_left >= 0.0;
        let side = &self.sides[usize::from(is_right)];
        let spot = [spot, beyond_left][usize::from(is_right)];
        let (distance, cover) = if spot <= side.width {
            (spot, 0.0)
        } else {
            let cover = side.fall + stream.sample::<f64, _>(Exp1);
            (side.width * cover / side.fall, cover)
        };
        let offset = side.direction * distance;
        let is_over = self.fall_to(offset) - cover > stream.sample(Exp1);
        (offset, (distance <= side.reach) & !is_over)
    }

    /// The fall from the peak. Few digits cancel unless the offset is tiny, so one `exp` will usually do.
    #[inline(always)]
    fn fall_to(&self, offset: f64) -> f64 {
        match self.density {
            Density::Gamma { shape, .. } if offset.abs() > TINY_OFFSET => {
                (self.peak + offset).exp() - self.exp_of_peak - shape * offset
            }
            density => density.fall(self.peak, offset),
        }
    }
}
