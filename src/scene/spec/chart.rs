//! An entry of `charts`, which is a formula alone or a record.

use serde::de::MapAccess;
use serde::de::value::MapAccessDeserializer;
use serde::{Deserialize, Serialize, Serializer};

use super::{Formula, Text, is_default};
use crate::scene::shape::{FromShape, deserialize_by_shape};
use crate::scene::{Item, Span};

/// A formula to plot over time.
#[derive(Clone, Debug, PartialEq)]
pub struct Chart {
    /// A number, or a list that gives a line for each item.
    pub formula: Formula,
    /// Its title, in place of the formula.
    pub label: Option<Text>,
    /// Whether its scale is logarithmic.
    pub log: bool,
}

/// A chart as it is written in full.
#[derive(Serialize, Deserialize)]
#[serde(remote = "Chart", deny_unknown_fields)]
struct InFull {
    formula: Formula,
    #[serde(default, skip_serializing_if = "is_default")]
    label: Option<Text>,
    #[serde(default, skip_serializing_if = "is_default")]
    log: bool,
}

impl Chart {
    /// A chart of a formula, with no label and a linear scale.
    pub fn of(formula: &str) -> Self {
        Formula::from(formula).into()
    }
}

impl From<Formula> for Chart {
    fn from(formula: Formula) -> Self {
        Self {
            formula,
            label: None,
            log: false,
        }
    }
}

deserialize_by_shape!(Chart);

impl FromShape for Chart {
    const EXPECTED: &str = "a formula, or a record such as (formula: \"gold\", label: \"Gold\", log: true)";

    fn scalar(item: Item) -> Option<Self> {
        Formula::scalar(item).map(Self::from)
    }

    fn map<'de, A: MapAccess<'de>>(entries: A, _: Span) -> Result<Self, A::Error> {
        InFull::deserialize(MapAccessDeserializer::new(entries))
    }
}

impl Serialize for Chart {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.label.is_some() || self.log {
            true => InFull::serialize(self, serializer),
            false => self.formula.serialize(serializer),
        }
    }
}
