//! The folder of files that an experiment leaves.

use std::io;
use std::path::Path;

use super::{Report, csv, html};
use crate::scene::file::Replacement;

const SUMMARY: &str = "summary.csv";
const SERIES: &str = "series.csv";
const TRIALS: &str = "trials.csv";
pub(super) const RUNS: &str = "runs.csv";
/// The name of the HTML report within the folder.
pub const PAGE: &str = "report.html";

/// Writes `summary.csv`, `series.csv`, `report.html` and, for a search, `trials.csv`. It makes the folder if need be.
pub fn export(report: &Report, folder: &Path) -> io::Result<()> {
    prepare(folder)?;
    write(folder, SUMMARY, |out| csv::summary(report, out))?;
    write(folder, SERIES, |out| csv::series(report, out))?;
    if let Report::Tune(tuned) = report {
        write(folder, TRIALS, |out| csv::trials(tuned, out))?;
    } else if folder.join(TRIALS).exists() {
        // An earlier search's trials would pass for those of this report.
        std::fs::remove_file(folder.join(TRIALS)).map_err(|error| about(TRIALS, &error))?;
    }
    write(folder, PAGE, |out| html::write(report, out))
}

/// Makes the folder, and tries each file without replacing it.
pub(super) fn prepare(folder: &Path) -> io::Result<()> {
    if folder.exists() && !folder.is_dir() {
        return Err(io::Error::other("it is a file, not a folder"));
    }
    std::fs::create_dir_all(folder)?;
    let try_file = |name| {
        Replacement::new(&folder.join(name))
            .map(drop)
            .map_err(|error| about(name, &error))
    };
    [SUMMARY, SERIES, TRIALS, RUNS, PAGE].into_iter().try_for_each(try_file)
}

pub(super) fn write(
    folder: &Path,
    name: &str,
    fill: impl FnOnce(&mut Replacement) -> io::Result<()>,
) -> io::Result<()> {
    let whole = |mut file| fill(&mut file).and_then(|()| file.commit());
    Replacement::new(&folder.join(name))
        .and_then(whole)
        .map_err(|error| about(name, &error))
}

fn about(name: &str, error: &io::Error) -> io::Error {
    io::Error::new(error.kind(), format!("{name}: {error}"))
}
