//! What a formula, a param or an object's field can hold.

use std::fmt;
use std::sync::Arc;

use smol_str::SmolStr;

use super::Fault;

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
    /// An item of a list that is missing, or text that stands among numbers.
    Flawed(Flaw),
}

/// Why an item is no number, and its text if it has one. It does no harm until it is used as a number.
#[derive(Clone, Debug, PartialEq)]
pub struct Flaw {
    text: Option<Arc<SmolStr>>,
    fault: Fault,
}

impl Flaw {
    pub(crate) fn fault(&self) -> &Fault {
        &self.fault
    }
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

    /// The same, unless it is infinite or NaN.
    #[inline]
    pub(crate) fn as_finite(&self) -> Option<f64> {
        self.as_number().filter(|number| number.is_finite())
    }

    /// A table's empty cell. Reading it is an error with this message, unless `default` catches it.
    pub fn empty_cell(message: String) -> Self {
        Self::Flawed(Flaw {
            text: None,
            fault: Fault::empty_cell(message),
        })
    }

    /// A table's text. Using it as a number is an error with this message.
    pub fn text_cell(text: impl Into<SmolStr>, message: String) -> Self {
        Self::Flawed(Flaw {
            text: Some(Arc::new(text.into())),
            fault: Fault::new(message),
        })
    }

    /// An item of a list, which keeps its place if it is missing.
    pub(crate) fn or_gap(item: Result<Self, Fault>) -> Result<Self, Fault> {
        match item {
            Err(fault) if fault.has_default() => Ok(Self::Flawed(Flaw { text: None, fault })),
            other => other,
        }
    }

    /// Why this item of a list is missing, if it is.
    #[inline]
    pub(crate) fn gap(&self) -> Option<&Fault> {
        match self {
            Self::Flawed(Flaw { text: None, fault }) => Some(fault),
            _ => None,
        }
    }

    /// Takes an item out of its list, which is a fault if it is missing.
    pub(super) fn read(&self) -> Result<Self, Fault> {
        self.gap().map_or_else(|| Ok(self.clone()), |fault| Err(fault.clone()))
    }

    /// The value as text, if it is text.
    pub fn as_text(&self) -> Option<&SmolStr> {
        match self {
            Self::Text(text) => Some(text),
            Self::Flawed(flaw) => flaw.text.as_deref(),
            _ => None,
        }
    }

    /// Its items, if it is a list.
    #[inline]
    pub fn items(&self) -> Option<&[Self]> {
        if let Self::List(items) = self {
            Some(items)
        } else {
            None
        }
    }

    pub(super) fn to_list(&self) -> Result<&Arc<[Self]>, Fault> {
        match self {
            Self::List(items) => Ok(items),
            other => Err(Fault::new(format!("{other} is not a list"))),
        }
    }

    /// Whether the value counts as true, as it would in JavaScript.
    pub fn is_truthy(&self) -> bool {
        match self {
            Self::Null => false,
            Self::Text(_) | Self::Flawed(_) => self.as_text().is_some_and(|text| !text.is_empty()),
            other => other.as_number() != Some(0.0),
        }
    }

    /// Equality in which `true` is 1.
    pub(crate) fn equals(&self, other: &Self) -> bool {
        match (self.as_number(), other.as_number()) {
            (Some(a), Some(b)) => super::near::nearly_equal(a, b),
            _ if self.as_text().is_some() => self.as_text() == other.as_text(),
            _ => self == other,
        }
    }

    /// The value as part of a measure's name: text without its quotes.
    pub fn as_name(&self) -> SmolStr {
        match self {
            _ if let Some(text) = self.as_text() => text.clone(),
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
            Self::Text(_) | Self::Flawed(_) => match self.as_text() {
                Some(text) => write!(f, "'{text}'"),
                None => write!(f, "null"),
            },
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
            Self::Text(_) | Self::Flawed(_) => self.as_text().map(SmolStr::as_str).serialize(serializer),
            Self::List(items) => serializer.collect_seq(items.iter()),
            Self::Record(fields) => serializer.collect_map(fields.iter().map(|(name, value)| (name.as_str(), value))),
        }
    }
}
