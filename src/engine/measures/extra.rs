//! The measures that only some runs have: those of a value of `by`, or of a created agent.

use crate::model::{Measure, Model};

/// A measure that not every run has.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Extra {
    /// Which it is.
    pub name: ExtraName,
    /// Its value in this run.
    pub value: Option<f64>,
}

/// The name of an [`Extra`], which knows its parts, since a value of `by` may hold dots or look like a measure.
#[derive(Clone, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub struct ExtraName {
    /// The whole name, as in `leave.trauma.through_time.mean`.
    pub text: String,
    /// Whether the measure is 0, rather than absent, in the runs that lack it.
    pub counts_from_zero: bool,
    /// Where the element's name ends, and where the value of `by` does, if there is one.
    ends: (usize, Option<usize>),
}

impl ExtraName {
    pub(super) fn new(model: &Model, measure: &Measure) -> Self {
        let text = model.measure_name(measure);
        let ends = match measure {
            Measure::Group(block, value, _) => {
                let element = model.name(*block).len();
                (element, Some(element + 1 + value.len()))
            }
            Measure::Of(element, _) => (model.name(*element).len(), None),
            _ => (text.len(), None),
        };
        let counts_from_zero = matches!(measure, Measure::Group(.., aspect) if aspect.counts_from_zero());
        Self {
            text,
            counts_from_zero,
            ends,
        }
    }

    /// This measure of one member, as a measure of all that a name with stars stands for.
    pub(super) fn of_all(self, star: &str) -> Self {
        let rest = &self.text[self.ends.0..];
        Self {
            text: [star, rest].concat(),
            ends: (star.len(), self.ends.1.map(|end| end - self.ends.0 + star.len())),
            ..self
        }
    }

    /// The element's name, as in `leave`.
    pub fn element(&self) -> &str {
        self.text.get(..self.ends.0).unwrap_or_default()
    }

    /// The value of `by`, as in `trauma`.
    pub fn group(&self) -> Option<&str> {
        self.text.get(self.ends.0.saturating_add(1)..self.ends.1?)
    }

    /// What follows those, as in `through_time.mean`.
    pub fn suffix(&self) -> &str {
        let end = self.ends.1.unwrap_or(self.ends.0);
        self.text.get(end.saturating_add(1)..).unwrap_or_default()
    }

    /// The measure's value in a run that lacks it.
    pub fn value_if_lacking(&self) -> Option<f64> {
        self.counts_from_zero.then_some(0.0)
    }
}
