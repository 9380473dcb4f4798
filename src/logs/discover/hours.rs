//! Opening hours, from the times of the week at which work starts.

use crate::clock::WEEK;
use std::ops::Range;

use super::weekly::{SLOT, SLOTS, Weekly, slot_of};

/// How much rarer starts are out of hours than within them.
const OUT_OF_HOURS: f64 = 0.005;
/// The log-likelihood that each opening and each closing must gain.
const PENALTY: f64 = 2.5;
/// So many starts within a slot show that times are not just rounded to its edges.
const FEWEST_INSIDE: f64 = 3.0;
/// A closure of up to this many slots may be only a lull.
const LONGEST_LULL: usize = 12;
const ROUNDS: usize = 3;

/// The slots in which starts are usual, as 1s. Each has a count, and an exposure to which that should be in proportion.
///
/// A slot with no exposure is closed. Among the others, a quiet stretch is closed only if chance cannot explain it, so
/// a few starts leave all of them open.
pub(super) fn open_slots(counts: &Weekly, exposure: &Weekly) -> Weekly {
    let exposed = (0..SLOTS).filter(|slot| exposure.values()[*slot] > 0.0);
    let seen: Vec<_> = exposed.map(|slot| Seen::at(slot, counts, exposure)).collect();
    let mut are_open = vec![true; seen.len()];
    for _ in 0..ROUNDS {
        let open = seen.iter().zip(&are_open).filter(|(_, is_open)| **is_open);
        let Some(rate) = usual_rate(open.map(|(seen, _)| seen)) else {
            break;
        };
        let likeliest = likeliest_hours(&seen, rate);
        if !likeliest.contains(&true) {
            break;
        }
        are_open = likeliest;
    }
    let mut values = [0.0; SLOTS];
    for (seen, is_open) in seen.iter().zip(are_open) {
        values[seen.slot] = f64::from(is_open);
    }
    Weekly::of(|slot| values[slot])
}

/// Some hours, without the short closures that none of some waits lasted through.
///
/// Work comes in bursts, or at fixed times, so a few hours may have no starts though people are there.
pub(super) fn without_lulls(hours: &Weekly, waits: impl Iterator<Item = Range<f64>> + Clone) -> Weekly {
    let is_open = |slot: usize| hours.values()[slot % SLOTS] > 0.0;
    let mut values = hours.values().to_vec();
    for first in (1..=SLOTS).filter(|slot| is_open(slot - 1) && !is_open(*slot)) {
        let Some(opening) = (first..=first + LONGEST_LULL).find(|slot| is_open(*slot)) else {
            continue;
        };
        let lasts_through = |wait: Range<f64>| {
            let to_first_slots_end = ((first + 1) as f64 * SLOT - wait.start).rem_euclid(WEEK);
            wait.end > wait.start
                && wait.end - wait.start + 1.0 >= to_first_slots_end + (opening - first - 1) as f64 * SLOT
        };
        if !waits.clone().any(lasts_through) {
            (first..opening).for_each(|slot| values[slot % SLOTS] = 1.0);
        }
    }
    Weekly::of(|slot| values[slot])
}

/// How many of some starts fall in each slot. Those at the very moment of closing count for the slot that then ends.
pub(super) fn count_starts(starts: impl Iterator<Item = f64> + Clone) -> Weekly {
    let inside = Weekly::counting(starts.clone().filter(|start| start % SLOT != 0.0));
    let all = Weekly::counting(starts.clone());
    let has_inside = |time: f64| inside.at(time) >= FEWEST_INSIDE;
    let is_closing = |time: f64| inside.at(time) == 0.0 && has_inside(time - SLOT) && all.at(time + SLOT) == 0.0;
    Weekly::counting(starts.map(|start| if is_closing(start) { start - SLOT } else { start }))
}

/// A time, or the moment before it if it is the very moment of closing, so that it still counts as within hours.
pub(super) fn within_hours(time: f64, hours: &Weekly) -> f64 {
    let is_closing = time % SLOT == 0.0 && hours.values()[slot_of(time)] == 0.0 && hours.at(time - 1.0) > 0.0;
    if is_closing { time - 1.0 } else { time }
}

struct Seen {
    slot: usize,
    count: f64,
    exposure: f64,
}

impl Seen {
    fn at(slot: usize, counts: &Weekly, exposure: &Weekly) -> Self {
        Self {
            slot,
            count: counts.values()[slot],
            exposure: exposure.values()[slot],
        }
    }

    /// How much likelier its count is if it is open at this rate than if it is closed, as a logarithm.
    fn evidence(&self, rate: f64) -> f64 {
        -self.count * OUT_OF_HOURS.ln() - (1.0 - OUT_OF_HOURS) * rate * self.exposure
    }
}

/// The mean rate of some slots, or their median if that is less, so that a morning's backlog does not set the standard.
fn usual_rate<'a>(seen: impl Iterator<Item = &'a Seen> + Clone) -> Option<f64> {
    let mean = seen.clone().map(|seen| seen.count).sum::<f64>() / seen.clone().map(|seen| seen.exposure).sum::<f64>();
    let mut rates: Vec<_> = seen
        .filter(|seen| seen.count > 0.0)
        .map(|seen| seen.count / seen.exposure)
        .collect();
    rates.sort_unstable_by(f64::total_cmp);
    Some(rates.get(rates.len() / 2)?.min(mean))
}

/// Viterbi's algorithm, on two states. The week is a circle, so it goes round three times and keeps the second.
fn likeliest_hours(seen: &[Seen], rate: f64) -> Vec<bool> {
    // By how much the best path that ends open beats the best that ends closed.
    let mut lead = 0.0_f64;
    let leads = seen.iter().cycle().take(3 * seen.len()).map(|seen| {
        lead = lead.clamp(-PENALTY, PENALTY) + seen.evidence(rate);
        lead
    });
    let leads: Vec<_> = leads.collect();
    let mut is_open = lead >= 0.0;
    let backwards = leads.iter().rev().map(|lead| {
        is_open = if is_open { *lead >= -PENALTY } else { *lead > PENALTY };
        is_open
    });
    let mut are_open: Vec<_> = backwards.skip(seen.len()).take(seen.len()).collect();
    are_open.reverse();
    are_open
}
