//! The folder of files that an experiment leaves.

use std::path::Path;

use super::csv::{self, RunsFile};
use super::{Destination, Protection, Report, WriteError, html};
use crate::experiment::Outcome;

const SUMMARY: &str = "summary.csv";
const SERIES: &str = "series.csv";
const TRIALS: &str = "trials.csv";
const RUNS: &str = "runs.csv";
/// The name of the HTML report within the folder.
pub const PAGE: &str = "report.html";

/// The files that only some experiments have.
#[derive(Clone, Copy)]
pub(crate) struct Contents {
    pub runs: bool,
    pub trials: bool,
}

/// A folder that is known to be usable, and waits for an experiment's results.
pub(crate) struct ResultsFolder {
    // This comes first, so that its nameless file is closed before an unused folder is removed.
    runs: Option<RunsFile>,
    pub destination: Destination,
}

impl ResultsFolder {
    pub fn open(folder: &Path, contents: Contents, protection: &Protection) -> Result<Self, WriteError> {
        let mut names = vec![SUMMARY, SERIES, PAGE];
        let mut outdated = Vec::new();
        for (name, is_written) in [(RUNS, contents.runs), (TRIALS, contents.trials)] {
            if is_written { &mut names } else { &mut outdated }.push(name);
        }
        let destination = Destination::folder(folder, &names, &outdated, protection)?;
        let runs = contents.runs.then(|| RunsFile::create(folder)).transpose();
        let runs = runs.map_err(|error| WriteError::Io {
            path: folder.join(RUNS),
            error,
        })?;
        Ok(Self { runs, destination })
    }

    /// Adds a run to `runs.csv`.
    pub fn add(&mut self, outcome: &Outcome) {
        if let Some(runs) = &mut self.runs {
            runs.add(outcome);
        }
    }

    /// Replaces the results in the folder, all together or not at all.
    pub fn save(self, report: &Report) -> Result<(), WriteError> {
        let Self { runs, destination } = self;
        let mut outputs = vec![
            destination.write(SUMMARY, |out| csv::summary(report, out))?,
            destination.write(SERIES, |out| csv::series(report, out))?,
            destination.write(PAGE, |out| html::write(report, out))?,
        ];
        if let Some(runs) = runs {
            outputs.push(destination.write(RUNS, |out| runs.write(report, out))?);
        }
        if let Report::Tune(tuned) = report {
            outputs.push(destination.write(TRIALS, |out| csv::trials(tuned, out))?);
        }
        destination.commit(outputs)
    }
}

/// Writes `summary.csv`, `series.csv`, `report.html` and, for a search, `trials.csv`. It makes the folder if need be.
pub fn export(report: &Report, folder: &Path, protection: &Protection) -> Result<(), WriteError> {
    let contents = Contents {
        runs: false,
        trials: matches!(report, Report::Tune(_)),
    };
    ResultsFolder::open(folder, contents, protection)?.save(report)
}
