//! Findings on their way out: tables, JSON, CSV and HTML.

pub mod csv;
mod folder;
pub mod html;
pub mod json;
pub mod number;
mod selection;
pub mod shard;
pub mod table;

pub use folder::{PAGE, export};
pub use selection::{headline_measures, main_measures};

use crate::experiment::{Findings, Measured, Tuned};
use crate::scene::Scene;

/// The result of `run`, `sweep` or `tune`.
#[derive(Clone, Debug)]
pub enum Report {
    /// One scenario.
    Run(Findings),
    /// Several scenarios, each compared with the first.
    Sweep(Findings),
    /// A search.
    Tune(Box<Tuned>),
}

impl Report {
    /// The scenarios that it reports: for a search, the winner if there is one.
    pub fn scenarios(&self) -> &[Measured] {
        match self {
            Self::Run(findings) | Self::Sweep(findings) => &findings.scenarios,
            Self::Tune(tuned) => tuned.best.as_slice(),
        }
    }

    /// The scene that it is about.
    pub fn scene(&self) -> Option<&Scene> {
        match self {
            Self::Tune(tuned) => Some(&tuned.scene),
            _ => self.scenarios().first().map(|first| &*first.scenario.model.scene),
        }
    }

    /// The params that its scenarios set, in the order in which they first come.
    pub fn varied_params(&self) -> Vec<&str> {
        let params = self
            .scenarios()
            .iter()
            .flat_map(|measured| &measured.scenario.variant.params);
        params
            .map(|(name, _)| name.as_str())
            .collect::<indexmap::IndexSet<_>>()
            .into_iter()
            .collect()
    }
}
