//! Warnings that are judged on all runs together, as a part of a whole.

use std::borrow::Cow;

use super::Warning;
use crate::engine::Sim;
use crate::model::ElementId;

/// What one run adds to a warning that is raised when, over all runs, the parts exceed a share of the wholes.
///
/// Every run with a whole reports it, even if its part is 0. For a share of runs, the whole is 1.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Share {
    /// The warning's code, such as `unfinished`.
    pub code: Cow<'static, str>,
    /// The name of the element that it is about, or empty.
    pub element: String,
    /// How many cases count against it.
    pub part: f64,
    /// How many cases there were.
    pub whole: f64,
    /// The greatest share that raises no warning.
    pub mark: f64,
    /// The message, in which `{share}` stands for the percentage. Only a run that is over the mark writes it, and
    /// the runs together cannot be over the mark unless one of them is.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
}

impl Share {
    /// Words the warning, if this run is over the mark.
    pub(super) fn saying(mut self, message: impl FnOnce() -> String) -> Self {
        self.message = self.is_over_mark().then(message);
        self
    }

    /// Adds another run's part and whole.
    pub fn pool(&mut self, other: &Self) {
        self.part += other.part;
        self.whole += other.whole;
        if self.message.is_none() {
            self.message.clone_from(&other.message);
        }
    }

    /// Whether the part is too large.
    pub fn is_over_mark(&self) -> bool {
        self.part / self.whole > self.mark
    }

    /// The warning, if the part is too large.
    pub fn warning(&self) -> Option<Warning> {
        let message = self.message.as_ref().filter(|_| self.is_over_mark())?;
        Some(Warning {
            code: self.code.to_string(),
            element: self.element.clone(),
            message: message.replacen("{share}", &percentage(self.part / self.whole), 1),
        })
    }
}

/// A share above 0 as a percentage, with the digits that it takes to tell it from 0% and from 100%.
fn percentage(share: f64) -> String {
    let margin = if share < 1.0 { share.min(1.0 - share) } else { 1.0 };
    let decimals = (-1.0 - margin.log10().floor()).clamp(0.0, 12.0) as usize;
    let digits = format!("{:.decimals$}", 100.0 * share);
    if decimals == 0 {
        return format!("{digits}%");
    }
    format!("{}%", digits.trim_end_matches('0').trim_end_matches('.'))
}

impl Sim<'_> {
    /// `part` out of `whole`, for a warning that is raised above the share `mark`. Word it with [`Share::saying`].
    pub(super) fn share(
        &self,
        code: &'static str,
        element: Option<ElementId>,
        part: f64,
        whole: f64,
        mark: f64,
    ) -> Share {
        Share {
            code: code.into(),
            element: element.map_or("", |id| self.model.name(id)).into(),
            part,
            whole,
            mark,
            message: None,
        }
    }

    /// What this run adds to each warning that is judged on all runs together.
    pub(super) fn shares(&self) -> Vec<Share> {
        let mut shares = Vec::new();
        if !self.run.is_running() {
            self.add_unfinished(&mut shares);
        }
        self.add_endings(&mut shares);
        shares
    }
}
