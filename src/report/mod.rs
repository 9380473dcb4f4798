//! Findings on their way out: tables, JSON, CSV and HTML.

pub(crate) mod caption;
pub(crate) mod csv;
mod destination;
pub(crate) mod figures;
mod folder;
pub mod html;
pub mod json;
mod manifest;
mod naming;
pub mod number;
pub(crate) mod plot;
pub(crate) mod reading;
pub(crate) mod selection;
pub(crate) mod shard;
pub mod table;
pub(crate) mod unit;
pub(crate) mod verdict;
pub(crate) mod visits;
pub mod words;

pub(crate) use destination::{Destination, Output};
pub use destination::{Protection, WriteError, export_file};
pub(crate) use folder::{Contents, ResultsFolder};
pub use folder::{PAGE, export};
use indexmap::IndexSet;
pub use selection::main_measures;

use crate::experiment::{Findings, Measured, Scenario, Stopped, SummaryWarning, Tuned};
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
    pub(crate) fn of_study(findings: Findings, is_sweep: bool) -> Self {
        if is_sweep {
            Self::Sweep(findings)
        } else {
            Self::Run(findings)
        }
    }

    /// The scenarios that have results: for a search, the winner if there is one.
    pub fn scenarios(&self) -> &[Measured] {
        match self {
            Self::Run(findings) | Self::Sweep(findings) => &findings.scenarios,
            Self::Tune(tuned) => tuned.best.as_slice(),
        }
    }

    pub(crate) fn scenarios_mut(&mut self) -> &mut [Measured] {
        match self {
            Self::Run(findings) | Self::Sweep(findings) => &mut findings.scenarios,
            Self::Tune(tuned) => tuned.best.as_mut_slice(),
        }
    }

    /// The scenarios of a sweep that have no results, because the model stopped a run.
    pub fn stopped(&self) -> &[Stopped] {
        match self {
            Self::Run(findings) | Self::Sweep(findings) => &findings.stopped,
            Self::Tune(_) => &[],
        }
    }

    /// The warnings that are about the experiment, and not about one scenario's runs.
    pub fn warnings(&self) -> &[SummaryWarning] {
        match self {
            Self::Run(findings) | Self::Sweep(findings) => &findings.warnings,
            Self::Tune(tuned) => &tuned.warnings,
        }
    }

    fn all_scenarios(&self) -> impl Iterator<Item = &Scenario> {
        let stopped = self.stopped().iter().map(|stopped| &stopped.scenario);
        self.scenarios()
            .iter()
            .map(|measured| &measured.scenario)
            .chain(stopped)
    }

    /// The scene that it is about.
    pub fn scene(&self) -> Option<&Scene> {
        match self {
            Self::Tune(tuned) => Some(&tuned.scene),
            _ => self.all_scenarios().next().map(|first| &*first.model.scene),
        }
    }

    /// The params that its scenarios set, in the order in which they first come.
    pub fn varied_params(&self) -> Vec<&str> {
        let params = self.all_scenarios().flat_map(|scenario| &scenario.variant.params);
        let names: IndexSet<_> = params.map(|(name, _)| name.as_str()).collect();
        names.into_iter().collect()
    }

    /// The measures of any scenario, in the order in which they first come.
    pub(crate) fn measure_names(&self) -> IndexSet<&str> {
        self.scenarios()
            .iter()
            .flat_map(|measured| measured.summary.names())
            .collect()
    }
}
