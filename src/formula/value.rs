//! What a formula, a param or an object's field can hold.

use std::fmt;
use std::sync::Arc;

use smol_str::SmolStr;

/// A value of the formula language.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Value {
    /// JavaScript's `null` or `undefined`.
    #[default]
    Null,
    /// Counts as 1 or 0 in arithmetic.
    Bool(bool),
    /// A number.
    Number(f64),
    /// Text.
    Text(SmolStr),
    /// A list, counted from 0.
    List(Arc<[Value]>),
    /// Named fields, in the order written.
    Record(Arc<[(SmolStr, Value)]>),
}

impl Value {
    /// The value as a number, if it is one or a truth value.
    #[inline]
    pub fn as_number(&self) -> Option<f64> {
        match self {
            Self::Number(number) => Some(*number),
            Self::Bool(flag) => Some(f64::from(*flag)),
            _ => None,
        }
    }

    /// Whether the value counts as true, as it would in JavaScript.
    pub fn is_truthy(&self) -> bool {
        match self {
            Self::Null => false,
            Self::Text(text) => !text.is_empty(),
            other => other.as_number() != Some(0.0),
        }
    }

    /// Equality in which `true` is 1.
    pub(crate) fn equals(&self, other: &Self) -> bool {
        match (self.as_number(), other.as_number()) {
            (Some(a), Some(b)) => super::near::nearly_equal(a, b),
            _ => self == other,
        }
    }

    /// The value as part of a measure's name: text without its quotes.
    pub fn as_name(&self) -> SmolStr {
        match self {
            Self::Text(text) => text.clone(),
            Self::Bool(flag) => SmolStr::new_inline(if *flag { "true" } else { "false" }),
            other => other.to_string().into(),
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Null => write!(f, "null"),
            Self::Bool(flag) => write!(f, "{flag}"),
            Self::Number(number) => write!(f, "{}", number + 0.0),
            Self::Text(text) => write!(f, "'{text}'"),
            Self::List(items) => write!(
                f,
                "[{}]",
                items.iter().map(Self::to_string).collect::<Vec<_>>().join(", ")
            ),
            Self::Record(fields) => {
                let fields: Vec<_> = fields.iter().map(|(name, value)| format!("{name}: {value}")).collect();
                write!(f, "{{{}}}", fields.join(", "))
            }
        }
    }
}

impl serde::Serialize for Value {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Null => serializer.serialize_none(),
            Self::Bool(flag) => serializer.serialize_bool(*flag),
            Self::Number(number) if number.fract() == 0.0 && number.abs() < 9e15 => {
                serializer.serialize_i64(*number as i64)
            }
            Self::Number(number) => serializer.serialize_f64(*number),
            Self::Text(text) => serializer.serialize_str(text),
            Self::List(items) => serializer.collect_seq(items.iter()),
            Self::Record(fields) => serializer.collect_map(fields.iter().map(|(name, value)| (name.as_str(), value))),
        }
    }
}
