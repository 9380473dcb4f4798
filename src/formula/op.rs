//! The operators between two numbers.

use super::{Fault, near};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Op {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Power,
    Less,
    AtMost,
    Greater,
    AtLeast,
    Equal,
    Unequal,
    And,
    Or,
}

impl Op {
    pub fn is_arithmetic(self) -> bool {
        matches!(
            self,
            Self::Add | Self::Subtract | Self::Multiply | Self::Divide | Self::Remainder | Self::Power
        )
    }

    /// The comparison that holds with its sides swapped.
    pub fn mirrored(self) -> Self {
        match self {
            Self::Less => Self::Greater,
            Self::AtMost => Self::AtLeast,
            Self::Greater => Self::Less,
            Self::AtLeast => Self::AtMost,
            symmetric => symmetric,
        }
    }

    /// Whether a comparison holds, where numbers that are a hair apart are equal.
    #[inline(always)]
    pub fn holds(self, a: f64, b: f64) -> bool {
        let a = if near::differ_by_a_hair(a, b) { b } else { a };
        // One bit each for less, equal and greater, so that nothing jumps.
        let holds_when = match self {
            Self::Less => 0b001,
            Self::AtMost => 0b011,
            Self::Greater => 0b100,
            Self::AtLeast => 0b110,
            Self::Equal => 0b010,
            _ => 0b101,
        };
        holds_when >> (u8::from(a >= b) + u8::from(a > b)) & 1 == 1
    }

    #[inline(always)]
    pub fn apply(self, a: f64, b: f64) -> Result<f64, Fault> {
        let result = self.result(a, b);
        if result.is_finite() {
            Ok(result)
        } else {
            Err(self.fault(a, b, result))
        }
    }

    #[inline(always)]
    fn result(self, a: f64, b: f64) -> f64 {
        match self {
            Self::Add => a + b,
            Self::Subtract => a - b,
            Self::Multiply => a * b,
            Self::Divide => a / b,
            Self::Remainder => remainder(a, b),
            Self::Power => a.powf(b),
            comparison => f64::from(comparison.holds(a, b)),
        }
    }

    /// The result for numbers that may be infinite or NaN. NaN is unequal to everything, and neither less nor greater.
    pub(super) fn unbounded(self, a: f64, b: f64) -> f64 {
        if !self.is_arithmetic() && (a.is_nan() || b.is_nan()) {
            f64::from(self == Self::Unequal)
        } else {
            self.result(a, b)
        }
    }

    #[cold]
    fn fault(self, a: f64, b: f64, result: f64) -> Fault {
        match self {
            Self::Divide | Self::Remainder if b == 0.0 => Fault::absent(format!("{a} is divided by zero")),
            _ => Fault::not_finite(
                result,
                format!("`{self:?}` of {a:?} and {b:?} gives {result}").to_lowercase(),
            ),
        }
    }
}

/// The remainder with the divisor's sign. It is 0 where the divisor goes in a whole number of times, as 0.1 does in 1.
fn remainder(a: f64, b: f64) -> f64 {
    // Dividing integers is many times quicker.
    if let (Some(a), Some(b @ 1..)) = (near::as_count(a), near::as_count(b)) {
        return (a % b) as i64 as f64;
    }
    let rest = a % b;
    if rest == 0.0 || (b.fract() != 0.0 || a.fract() != 0.0) && near::nearly_equal(a, (a / b).round() * b) {
        0.0
    } else if (rest < 0.0) != (b < 0.0) {
        rest + b
    } else {
        rest
    }
}
