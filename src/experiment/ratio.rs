//! The ratio of two sums over all runs, with its interval by the delta method.
//!
//! If R is the ratio of the sums of a and b, each run counts as R + (a − R × b) / mean(b). That is linear in a and b, so
//! its mean and its spread follow from theirs, although R is known only after the last run.

use super::moments::Moments;

/// The means and covariances of some values that come together, by Welford's method.
#[derive(Clone, Copy, Debug)]
pub(super) struct Joint<const N: usize> {
    n: u64,
    means: [f64; N],
    /// The sums of the products of their distances from the means.
    products: [[f64; N]; N],
}

impl<const N: usize> Default for Joint<N> {
    fn default() -> Self {
        Self {
            n: 0,
            means: [0.0; N],
            products: [[0.0; N]; N],
        }
    }
}

impl<const N: usize> Joint<N> {
    pub fn add(&mut self, values: [f64; N]) {
        self.n += 1;
        let from_old_means: [f64; N] = std::array::from_fn(|i| values[i] - self.means[i]);
        for (mean, distance) in self.means.iter_mut().zip(from_old_means) {
            *mean += distance / self.n as f64;
        }
        for (row, distance) in self.products.iter_mut().zip(from_old_means) {
            for (j, product) in row.iter_mut().enumerate() {
                *product += distance * (values[j] - self.means[j]);
            }
        }
    }

    /// The moments of a constant plus a weighted sum of the values.
    fn linear(&self, constant: f64, weights: [f64; N]) -> Moments {
        let terms = (0..N).flat_map(|i| (0..N).map(move |j| weights[i] * weights[j] * self.products[i][j]));
        let squares: f64 = terms.clone().sum();
        // What is left of large terms that cancel is only rounding.
        let is_noise = squares < 1e-13 * terms.map(f64::abs).sum::<f64>();
        Moments::from_summary(self.n, constant, if is_noise { 0.0 } else { squares })
    }
}

/// A pooled ratio: the numerators and the denominators of the runs that had both.
pub(super) type Ratio = Joint<2>;

/// Two scenarios' parts of one ratio, from the runs in which both had them.
pub(super) type PairedRatios = Joint<4>;

impl Ratio {
    pub fn value(&self) -> f64 {
        self.means[0] / self.means[1]
    }

    /// What a run's numerator and denominator are multiplied by.
    fn weights(&self) -> [f64; 2] {
        [1.0 / self.means[1], -self.value() / self.means[1]]
    }

    pub fn moments(&self) -> Moments {
        self.linear(self.value(), self.weights())
    }
}

impl PairedRatios {
    /// The differences of one scenario's ratio from the baseline's. The first two values are the scenario's.
    pub fn differences(&self, own: &Ratio, baseline: &Ratio) -> Moments {
        let side = |ratio: &Ratio, [a, b]: [f64; 2]| ratio.value() + (a - ratio.value() * b) / ratio.means[1];
        let [a, b, base_a, base_b] = self.means;
        let mean = side(own, [a, b]) - side(baseline, [base_a, base_b]);
        let [own_weights, base_weights] = [own, baseline].map(Ratio::weights);
        self.linear(
            mean,
            [own_weights[0], own_weights[1], -base_weights[0], -base_weights[1]],
        )
    }
}
