//! Draws an index by weight.

use rand::RngExt;

use super::{Fault, Stream};

/// Up to this many weights, counting the totals below a draw is quicker than a search.
const FEW_WEIGHTS: usize = 8;

fn nothing_to_choose() -> Fault {
    Fault::new("there is nothing to choose from: weights are at least 0, and not all 0".into())
}

fn total_of(weights: impl Iterator<Item = f64>) -> Result<f64, Fault> {
    let total: f64 = weights.map(|weight| if weight < 0.0 { f64::NAN } else { weight }).sum();
    if total > 0.0 && total.is_finite() {
        Ok(total)
    } else {
        Err(nothing_to_choose())
    }
}

/// Draws one of some indices, all equally likely.
pub(super) fn even_index(count: usize, stream: &mut Stream) -> Result<usize, Fault> {
    let last = count.checked_sub(1).ok_or_else(nothing_to_choose)?;
    Ok(last.min((count as f64 * stream.random::<f64>()) as usize))
}

/// Draws an index by weights that may differ each time.
pub(crate) fn weighted_index(weights: impl Iterator<Item = f64> + Clone, stream: &mut Stream) -> Result<usize, Fault> {
    let mut left = total_of(weights.clone())? * stream.random::<f64>();
    // No jump depends on the draw. Rounding may leave something over, which goes to the last weight above 0.
    let mut passed = 0;
    let mut last = 0;
    for (index, weight) in weights.enumerate() {
        left -= weight;
        passed += usize::from(left >= 0.0);
        last = if weight > 0.0 { index } else { last };
    }
    Ok(passed.min(last))
}

/// Constant weights, prepared so that a draw takes no longer for many than for a few.
#[derive(Clone, Debug)]
pub(crate) struct Weights {
    pub(super) each: Vec<f64>,
    /// The running totals, up to the last weight above 0.
    totals: Vec<f64>,
    /// For each of as many equal slices of the total, the first index that a draw in it can give.
    starts: Vec<u32>,
}

impl Weights {
    pub fn new(each: Vec<f64>) -> Result<Self, Fault> {
        let total = total_of(each.iter().copied())?;
        let count = each.iter().rposition(|weight| *weight > 0.0).map_or(0, |last| last + 1);
        let running = each[..count].iter().scan(0.0, |sum, weight| {
            *sum += weight;
            Some(*sum)
        });
        let totals: Vec<f64> = running.collect();
        let start = |slice| totals.partition_point(|sum| *sum < total * (slice as f64 / count as f64)) as u32;
        Ok(Self {
            starts: (0..count).map(start).collect(),
            each,
            totals,
        })
    }

    pub fn draw(&self, stream: &mut Stream) -> usize {
        let share = stream.random::<f64>();
        let last = self.totals.len() - 1;
        let drawn = share * self.totals[last];
        if last < FEW_WEIGHTS {
            // No jump depends on the draw.
            return self.totals[..last].iter().filter(|total| **total <= drawn).count();
        }
        let mut index = self.starts[last.min((share * self.totals.len() as f64) as usize)] as usize;
        while index < last && self.totals[index] <= drawn {
            index += 1;
        }
        index
    }
}
