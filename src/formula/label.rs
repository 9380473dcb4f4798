//! The forms that a connection's formula can have around its formulas.

use super::{Op, parse};

/// A connection's formula, taken apart.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum LabelText<'a> {
    Star,
    All,
    Else,
    Compare(Op, &'a str),
    Between(&'a str, &'a str),
    Formula,
}

impl<'a> LabelText<'a> {
    pub fn of(text: &'a str) -> Self {
        use Op::*;
        let comparisons = [
            ("==", Equal),
            ("!=", Unequal),
            ("<=", AtMost),
            (">=", AtLeast),
            ("<", Less),
            (">", Greater),
        ];
        let text = text.trim();
        match text {
            "*" => Self::Star,
            "all" => Self::All,
            "else" => Self::Else,
            _ => comparisons
                .into_iter()
                .find_map(|(sign, op)| Some(Self::Compare(op, text.strip_prefix(sign)?)))
                .or_else(|| text.split_once("..").map(|(low, high)| Self::Between(low, high)))
                .unwrap_or(Self::Formula),
        }
    }

    /// A modifier's formula without the `i` that aims it at `every`, and whether it had one.
    pub fn without_interval_mark(text: &'a str) -> (&'a str, bool) {
        match text.strip_suffix('i') {
            Some(rest) if parse(text).is_err() => (rest.trim_end(), true),
            _ => (text, false),
        }
    }
}
