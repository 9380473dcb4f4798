//! Numbers that are a hair apart count as equal, as in math.js, so that `0.1 + 0.2` is `0.3`.

/// The share of the larger number by which two equal numbers may differ.
const RELATIVE: f64 = 1e-12;
/// The difference that never counts, for numbers near 0.
const ABSOLUTE: f64 = 1e-15;

/// Adding this rounds a smaller number to a whole one, which is then the float's lowest bits. Larger floats are whole
/// already. It is quicker than a conversion, and than `floor`, which is a library call.
pub(crate) const ROUNDER: f64 = (1u64 << 52) as f64;

/// Whether two numbers count as equal. Two whole numbers do only if they are the same, however large they are.
#[inline]
pub fn nearly_equal(a: f64, b: f64) -> bool {
    a == b || differ_by_a_hair(a, b)
}

/// Whether two numbers count as equal without being the same.
#[inline]
pub(super) fn differ_by_a_hair(a: f64, b: f64) -> bool {
    let gap = (a - b).abs();
    // This bound is a little too wide, but takes no jump, and hardly any pair passes it.
    ((gap > 0.0) & (gap <= RELATIVE * (a.abs() + b.abs()) + ABSOLUTE)) && is_within_tolerance(a, b)
}

#[cold]
fn is_within_tolerance(a: f64, b: f64) -> bool {
    let gap = (a - b).abs();
    let are_whole = a.fract() == 0.0 && b.fract() == 0.0;
    !are_whole && gap.is_finite() && gap <= (RELATIVE * a.abs().max(b.abs())).max(ABSOLUTE)
}

/// A quick test for the usual case, since rounding is a library call. It may miss the very largest.
#[inline]
pub(super) fn is_exactly_whole(number: f64) -> bool {
    (number.abs() + ROUNDER - ROUNDER) - number.abs() == 0.0
}

/// The number as an integer, if it is exactly a whole one from 0 up to [`ROUNDER`].
#[inline]
pub(crate) fn as_count(number: f64) -> Option<u64> {
    let count = (number + ROUNDER).to_bits().wrapping_sub(ROUNDER.to_bits());
    (count < ROUNDER as u64 && number + ROUNDER - ROUNDER == number).then_some(count)
}

/// The nearest whole number if the number counts as equal to it, and otherwise the number itself.
pub fn snap(number: f64) -> f64 {
    if is_exactly_whole(number) {
        return number;
    }
    let whole = number.round();
    if nearly_equal(number, whole) { whole } else { number }
}

/// Rounds down, unless the number is only a hair under a whole one.
#[inline]
pub fn floor(number: f64) -> f64 {
    if is_exactly_whole(number) {
        number
    } else {
        snap(number).floor()
    }
}

/// Rounds up, unless the number is only a hair over a whole one.
#[inline]
pub fn ceil(number: f64) -> f64 {
    if is_exactly_whole(number) {
        number
    } else {
        snap(number).ceil()
    }
}

/// Rounds halves away from zero, and with them what is only a hair off a half.
pub fn round(number: f64) -> f64 {
    let half = (2.0 * number).round() / 2.0;
    if nearly_equal(number, half) { half } else { number }.round()
}

/// Whether the number counts as whole.
#[inline]
pub fn is_whole(number: f64) -> bool {
    is_exactly_whole(number) || snap(number).fract() == 0.0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_hair_is_no_difference() {
        assert!(nearly_equal(0.1 + 0.2, 0.3));
        assert!(nearly_equal(0.3 - 0.1 - 0.2, 0.0));
        assert!(!nearly_equal(1.0 + 1e-11, 1.0));
        assert!(!nearly_equal(1e15 + 1.0, 1e15));
        assert!(!nearly_equal(f64::INFINITY, 0.5));
    }

    #[test]
    fn rounding_forgives_a_hair() {
        assert_eq!(floor(100.0 * 0.29), 29.0);
        assert_eq!(ceil(100.0 * 1.1), 110.0);
        assert_eq!(round(1.005 * 100.0), 101.0);
        assert_eq!(round(-2.5), -3.0);
        assert_eq!(floor(28.9999), 28.0);
    }
}
