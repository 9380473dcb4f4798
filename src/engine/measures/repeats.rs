//! Counts the times that a tally sees again and again, so that a percentile among them is exact.

use bevy::platform::collections::{HashMap, HashSet};

/// With more different times than this, new ones are counted only once they are seen to repeat.
const MOST_TRACKED: usize = 4096;
/// How many times of each later batch are searched for a repeat.
const SAMPLE: usize = 64;

/// How often each of some times has been seen, by its bits.
#[derive(Default)]
pub(super) struct Repeats {
    counts: HashMap<u64, u64>,
    tracking: Tracking,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Tracking {
    #[default]
    NotBegun,
    /// Times repeat, and there are few different ones so far.
    All,
    /// Most times never repeat, and counting them all would be slow.
    Repeated,
}

impl Repeats {
    pub fn add(&mut self, times: &[f64]) {
        if self.tracking == Tracking::NotBegun {
            let has_repeat = repeats_in(&times[..times.len() / 4]).next().is_some();
            self.tracking = if has_repeat { Tracking::All } else { Tracking::Repeated };
        }
        if self.tracking == Tracking::All {
            self.add_all(times);
            if self.counts.len() > MOST_TRACKED {
                self.counts.retain(|_, count| *count > 1);
                self.tracking = Tracking::Repeated;
            }
            return;
        }
        if self.counts.len() < 2 * MOST_TRACKED {
            for bits in repeats_in(&times[..SAMPLE.min(times.len())]) {
                self.counts.entry(bits).or_default();
            }
        }
        if !self.counts.is_empty() {
            for time in times {
                if let Some(count) = self.counts.get_mut(&time.to_bits()) {
                    *count += 1;
                }
            }
        }
    }

    /// Counts the times that a tally has not yet folded, unless no time repeats.
    pub fn add_latest(&mut self, times: &[f64]) {
        if !self.counts.is_empty() || repeats_in(&times[..SAMPLE.min(times.len())]).next().is_some() {
            self.add_all(times);
        }
    }

    fn add_all(&mut self, times: &[f64]) {
        for time in times {
            *self.counts.entry(time.to_bits()).or_default() += 1;
        }
    }

    pub fn merge(&mut self, other: &Self) {
        for (bits, count) in &other.counts {
            *self.counts.entry(*bits).or_default() += count;
        }
    }

    /// The time of a rank, counted from 1, among the `count` times in a range. None if it is not one that is counted.
    pub fn time_at(&self, range: std::ops::Range<f64>, count: u64, rank: u64) -> Option<f64> {
        let all = self
            .counts
            .iter()
            .map(|(bits, count)| (f64::from_bits(*bits), *count as f64));
        let mut counted: Vec<_> = all.filter(|(time, _)| range.contains(time)).collect();
        counted.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut others = count as f64 - counted.iter().map(|entry| entry.1).sum::<f64>();
        let mut rank = rank as f64;
        if others * 10.0 < count as f64 {
            // So few are most likely the first sightings of the same times.
            rank *= 1.0 - others / count as f64;
            others = 0.0;
        }
        // The other times are taken to lie evenly in the range.
        let mut below = 0.0;
        for (time, count) in counted {
            let first = below + others * (time - range.start) / (range.end - range.start);
            if first < rank && rank <= first + count && (count > 1.0 || others == 0.0) {
                return Some(time);
            }
            below += count;
        }
        None
    }
}

/// The bits of each time that has come before in a list. The histogram counts 0 exactly already.
fn repeats_in(times: &[f64]) -> impl Iterator<Item = u64> {
    let mut seen = HashSet::with_capacity(times.len());
    let bits = times.iter().map(|time| time.to_bits());
    bits.filter(move |bits| *bits != 0 && !seen.insert(*bits))
}
