//! What is said of one measure of one scenario, on a card or in a row of a table.

use std::collections::HashMap;

use super::caption::Caption;
use super::number::presence;
use super::verdict::{pairs, verdict};
use crate::experiment::Measured;
use crate::model::Column;

/// A measure across runs, in words. What does not apply is empty.
#[derive(Clone, Debug)]
pub(crate) struct Reading {
    pub caption: Caption,
    /// Its mean with its unit, as in `12.4 min`.
    pub mean: String,
    /// How far the 95% interval reaches, as in `± 0.8`.
    pub margin: String,
    /// Where most of the runs lie.
    pub spread: String,
    /// How many runs had it, as in `in 9 of 200 runs`, unless all did.
    pub presence: String,
    pub change: Option<Change>,
}

/// How a measure differs from the baseline's.
#[derive(Clone, Debug)]
pub(crate) struct Change {
    /// As in `-1.2 min ± 0.3`.
    pub amount: String,
    /// As in `lower` or `could be chance`.
    pub verdict: &'static str,
    /// Whether it is too large to be chance.
    pub stands_out: bool,
}

impl Reading {
    /// Of a scenario by itself.
    pub fn of(measured: &Measured, name: &str) -> Self {
        Self::under(Caption::of_measure(std::slice::from_ref(measured), name), measured)
    }

    /// Of some measures of one scenario. Those whose words are the same have their names after them.
    pub fn of_each<'a>(measured: &Measured, names: impl IntoIterator<Item = &'a String>) -> Vec<Self> {
        let mut all: Vec<_> = names.into_iter().map(|name| Self::of(measured, name)).collect();
        let mut counts = HashMap::<_, usize>::new();
        for reading in &all {
            *counts.entry(reading.caption.words.clone()).or_default() += 1;
        }
        for Self { caption, .. } in &mut all {
            if counts[&caption.words] > 1 {
                caption.words += &format!(" ({})", caption.name);
            }
        }
        all
    }

    /// Of one of several scenarios, which share a caption.
    pub fn under(caption: Caption, measured: &Measured) -> Self {
        let statistic = measured.summary.read(&caption.name);
        let [mean, margin] = caption.mean_and_margin(&statistic);
        let spread = match [5, 95].map(|percent| statistic.get(Column::Percentile(percent))) {
            [Some(low), Some(high)] if low != high && !caption.is_yes_or_no(&statistic) => {
                format!("90% of runs: {} to {}", caption.digits(low), caption.value(Some(high)))
            }
            _ => String::new(),
        };
        let change = measured.difference(&caption.name).map(|difference| Change {
            amount: caption.change(&difference) + &pairs(&difference, measured),
            verdict: verdict(&difference),
            stands_out: difference.stands_out,
        });
        Self {
            presence: presence(&statistic).unwrap_or_default(),
            caption,
            mean,
            margin,
            spread,
            change,
        }
    }

    /// Its mean and its margin.
    pub fn value(&self) -> String {
        format!("{} {}", self.mean, self.margin).trim_end().to_owned()
    }
}
