//! Exact time: instants are whole ticks.

use crate::formula::near::ROUNDER;

/// An instant, or a length of time, in ticks.
pub(super) type Ticks = i64;

/// Ticks in a step. It divides by 10^6, by 86,400 and by every number up to 10, so that common fractions tie exactly.
pub(super) const STEP: Ticks = 3_024_000_000;

/// Later than any run lasts, and small enough that two such add up and leave the calendar its two bits.
pub(super) const NEVER: Ticks = (1 << 62) - 1;

/// The ticks of a time, unless it is negative or not finite.
#[inline(always)]
pub(super) fn ticks(time: f64) -> Option<Ticks> {
    if is_short(time) {
        return Some(short_ticks(time));
    }
    // What rounds to no ticks at all is a float's error, as in 0.3 - 0.1 - 0.2.
    (time > -1e-10 && time < f64::INFINITY).then(|| long_ticks(time))
}

/// Whether a time's product with [`STEP`] is exact to well under a tick.
#[inline]
pub(super) fn is_short(time: f64) -> bool {
    (0.0..65_536.0).contains(&time)
}

/// The ticks of a time that [`is_short`].
#[inline]
pub(super) fn short_ticks(time: f64) -> Ticks {
    (time * STEP as f64 + ROUNDER).to_bits().wrapping_sub(ROUNDER.to_bits()) as Ticks
}

#[cold]
fn long_ticks(time: f64) -> Ticks {
    if time >= (NEVER / STEP) as f64 {
        return NEVER;
    }
    let whole = (time + 0.5) as Ticks;
    let rest = time - whole as f64;
    // So far out, a float's own error is several ticks, and must not push n / r past the step that it belongs to.
    let rest = if rest.abs() <= 2.0 * f64::EPSILON * time {
        0.0
    } else {
        rest
    };
    whole * STEP + (rest * STEP as f64).round() as Ticks
}

/// Ticks as a time in steps.
#[inline]
pub(super) fn steps(ticks: Ticks) -> f64 {
    ticks as f64 / STEP as f64
}

/// The step that an instant belongs to, which is 0 for instant 0.
#[inline]
pub(super) fn step_of(instant: Ticks) -> u64 {
    (instant as u64).div_ceil(STEP as u64)
}

#[inline]
pub(super) fn end_of(step: u64) -> Ticks {
    step as Ticks * STEP
}

#[inline]
pub(super) fn later(instant: Ticks, length: Ticks) -> Ticks {
    (instant + length).min(NEVER)
}
