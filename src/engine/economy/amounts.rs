//! Arithmetic on amounts of tokens, which forgives the error that long sums of fractions gather.

use crate::formula::near::ROUNDER;
use crate::model::SLACK;

const MOST_DUST: f64 = 0.25;

/// The whole tokens in an amount, and none in a negative one.
#[inline(always)]
pub(super) fn whole_tokens(amount: f64) -> f64 {
    let amount = if amount > 0.0 { amount } else { 0.0 };
    let nearest = if amount < ROUNDER {
        amount + ROUNDER - ROUNDER
    } else {
        amount
    };
    if nearest > amount * (1.0 + 1e-12) + SLACK {
        nearest - 1.0
    } else {
        nearest
    }
}

/// What is too little to count beside an amount. It is never a whole token.
#[inline]
pub(super) fn dust(amount: f64) -> f64 {
    least(least(1e-6 * amount, SLACK + 1e-12 * amount), MOST_DUST)
}

/// What is left of a stock. One that has given all that it held is empty, whatever its sums have left over.
#[inline]
pub(super) fn left_of(stock: f64, given: f64) -> f64 {
    let left = stock - given;
    // One comparison tells that it is not 0 and yet less than any whole token, which is rare.
    if (left.to_bits() << 1).wrapping_sub(1) >= MOST_DUST.to_bits() << 1 {
        return left;
    }
    std::hint::cold_path();
    if left.abs() <= dust(given) { 0.0 } else { left }
}

/// Whether an amount is less than what is needed, by more than dust.
#[inline]
pub(super) fn falls_short(amount: f64, need: f64) -> bool {
    amount < need && amount < need - dust(need)
}

/// The smaller of two amounts, neither of which is NaN.
#[inline]
pub(super) fn least(a: f64, b: f64) -> f64 {
    if a < b { a } else { b }
}
