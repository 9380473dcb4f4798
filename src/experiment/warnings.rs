//! Judges the warnings of many runs together.

use bevy::platform::hash::FixedHasher;
use indexmap::{Equivalent, IndexMap};

use crate::engine::{RunResult, Share};
use crate::model::grouped;

/// The warning that one unlucky run does not justify.
const NEEDS_A_MAJORITY: &str = "overload";
/// The warnings whose messages say how many runs they are about.
const ABOUT_RUNS: [&str; 3] = ["partial", "no_end", "tied_ends"];

/// A warning, with how many runs raised it.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub struct SummaryWarning {
    /// Its code, such as `overload`.
    pub code: String,
    /// What happened, and what to do.
    pub message: String,
    /// How many runs raised it.
    pub runs: u64,
}

impl SummaryWarning {
    /// How many of some runs raised it, as in `3 of 20 runs`, unless its message says so already.
    pub fn extent(&self, runs: u64) -> Option<String> {
        (!ABOUT_RUNS.contains(&self.code.as_str())).then(|| format!("{} of {} runs", grouped(self.runs), grouped(runs)))
    }
}

/// What a warning is about: its code and its element.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Subject<Text> {
    code: Text,
    element: Text,
}

impl Subject<&str> {
    fn to_owned(&self) -> Subject<String> {
        Subject {
            code: self.code.into(),
            element: self.element.into(),
        }
    }
}

impl Equivalent<Subject<String>> for Subject<&str> {
    fn equivalent(&self, key: &Subject<String>) -> bool {
        self.code == key.code && self.element == key.element
    }
}

/// The warnings of a scenario's runs so far.
#[derive(Clone, Debug, Default)]
pub(super) struct Raised {
    warnings: IndexMap<Subject<String>, SummaryWarning, FixedHasher>,
    shares: IndexMap<Subject<String>, Share, FixedHasher>,
}

impl Raised {
    pub fn add(&mut self, result: &RunResult) {
        for warning in &result.warnings {
            let subject = Subject {
                code: &*warning.code,
                element: &*warning.element,
            };
            if let Some(known) = self.warnings.get_mut(&subject) {
                known.runs += 1;
                continue;
            }
            let first = SummaryWarning {
                code: warning.code.clone(),
                message: warning.message.clone(),
                runs: 1,
            };
            self.warnings.insert(subject.to_owned(), first);
        }
        for share in &result.shares {
            let subject = Subject {
                code: &*share.code,
                element: &*share.element,
            };
            match self.shares.get_mut(&subject) {
                Some(pooled) => pooled.pool(share),
                None => drop(self.shares.insert(subject.to_owned(), share.clone())),
            }
        }
    }

    /// Frees the shares that no run was warned of, after the last run.
    pub fn settle(&mut self) {
        self.shares.retain(|subject, _| self.warnings.contains_key(subject));
        self.shares = self.shares.drain(..).collect();
    }

    /// Those that stand after this many runs.
    pub fn warnings(&self, runs: u64) -> impl Iterator<Item = SummaryWarning> {
        self.warnings.iter().filter_map(move |(subject, warning)| {
            let Some(pooled) = self.shares.get(subject) else {
                let stands = warning.code != NEEDS_A_MAJORITY || 2 * warning.runs > runs;
                return stands.then(|| warning.clone());
            };
            Some(SummaryWarning {
                message: pooled.warning()?.message,
                ..warning.clone()
            })
        })
    }
}
