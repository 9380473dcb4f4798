//! Prints a report, saves its files, and turns it into an exit status.

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use super::failure::say;
use super::{Failure, Outcome};
use crate::experiment;
use crate::formula::did_you_mean;
use crate::model::grouped;
use crate::report::csv::RunsFile;
use crate::report::number::evidence;
use crate::report::table::{self, Shown};
use crate::report::{PAGE, Report, export, json};
use crate::scene::Problem;

/// How many scenarios a warning names.
const NAMED_PLACES: usize = 4;

#[derive(clap::Args)]
pub(super) struct OutputFlags {
    /// Print every measure as JSON
    #[arg(long)]
    pub json: bool,
    /// Put every measure in the table
    #[arg(long, conflicts_with = "show")]
    all: bool,
    /// Put just this measure, or this element's, in the table
    #[arg(long, value_name = "NAME")]
    show: Vec<String>,
    /// Also write CSV files and an HTML report to this folder
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
}

/// Where an experiment's results go, ready for its runs.
pub(super) struct Output<'a> {
    flags: &'a OutputFlags,
    runs: Option<RunsFile>,
}

impl Output<'_> {
    pub fn add(&mut self, outcome: &experiment::Outcome) {
        if let Some(runs) = &mut self.runs {
            runs.add(outcome);
        }
    }

    /// Prints and saves a report. If one of the two fails, the other is still done.
    pub fn finish(self, report: &Report, was_interrupted: bool) -> Outcome {
        if was_interrupted {
            let runs: u64 = report.scenarios().iter().map(|measured| measured.summary.runs).sum();
            say(match report {
                Report::Tune(_) if runs == 0 => "Interrupted before the search had a winner.".to_owned(),
                _ => format!("Interrupted after {} finished runs.", grouped(runs)),
            });
            if runs == 0 {
                return Err(Failure::INTERRUPTED);
            }
        }
        let printed = self.flags.print(report, was_interrupted);
        let Some((runs, folder)) = self.runs.zip(self.flags.out.as_ref()) else {
            return printed;
        };
        let saved = export(report, folder).and_then(|()| runs.commit(report));
        let saved = saved.map(|()| say(format!("Wrote {} and its CSV files.", folder.join(PAGE).display())));
        Failure::worst(saved.map_err(|error| Failure::file("write to", folder, error)), printed)
    }
}

impl OutputFlags {
    /// Refuses a folder that cannot be used, before any time is spent on runs.
    pub fn open(&self) -> Outcome<Output<'_>> {
        let create = |folder| RunsFile::create(folder).map_err(|error| Failure::file("write to", folder, error));
        Ok(Output {
            flags: self,
            runs: self.out.as_deref().map(create).transpose()?,
        })
    }

    fn print(&self, report: &Report, was_interrupted: bool) -> Outcome {
        let shown = match (self.all, &self.show[..]) {
            (true, _) => Shown::All,
            (_, []) => Shown::Main,
            _ => Shown::Named(self.show.clone()),
        };
        to_stdout(|out| {
            if self.json {
                json::write(report, out)
            } else {
                table::write(report, &shown, out)
            }
        })?;
        self.warn_of_unknown_names(report);
        let is_met = say_warnings_and_checks(report);
        match (was_interrupted, is_met) {
            (true, _) => Err(Failure::INTERRUPTED),
            (_, false) => Err(Failure::UNMET),
            _ => Ok(()),
        }
    }

    fn warn_of_unknown_names(&self, report: &Report) {
        let Some(first) = report.scenarios().first() else {
            return;
        };
        for wanted in self
            .show
            .iter()
            .filter(|wanted| !first.summary.names().any(|name| table::is_named(name, wanted)))
        {
            let problem = Problem {
                warning: Some("show"),
                ..Problem::new(format!("there is no measure `{wanted}`"))
            };
            let owners = first.summary.names().filter_map(|name| Some(name.split_once('.')?.0));
            let help = did_you_mean(wanted, first.summary.names().chain(owners));
            say(problem
                .help(help.unwrap_or_else(|| "--all shows every one".to_owned()))
                .render("", ""));
        }
    }
}

/// Says what a reader must know beside the numbers, and tells whether all that was asked for holds.
fn say_warnings_and_checks(report: &Report) -> bool {
    let mut is_met = !report.scenarios().is_empty();
    let mut warnings = indexmap::IndexMap::<_, Vec<String>>::new();
    for measured in report.scenarios().iter().filter(|measured| measured.summary.runs > 0) {
        let (summary, title) = (&measured.summary, measured.scenario.variant.title());
        for warning in summary.warnings() {
            let runs = format!("in {} of {} runs", warning.runs, summary.runs);
            let place = if report.scenarios().len() > 1 {
                Some(title.clone())
            } else {
                (warning.runs < summary.runs).then_some(runs)
            };
            warnings
                .entry((warning.code, warning.message))
                .or_default()
                .extend(place);
        }
        for check in measured.checks().iter().filter(|check| !check.holds) {
            let place = if report.scenarios().len() > 1 {
                format!(" with {title}")
            } else {
                String::new()
            };
            say(Problem::new(format!(
                "the expectation `{}` is false{place}: {}",
                check.text,
                evidence(check)
            ))
            .render("", ""));
            is_met = false;
        }
    }
    for ((code, message), places) in warnings {
        let places = match places.len() {
            0 => String::new(),
            1..=NAMED_PLACES => format!(" ({})", places.join("; ")),
            count => format!(
                " ({}; and {} more)",
                places[..NAMED_PLACES].join("; "),
                count - NAMED_PLACES
            ),
        };
        say(table::printable(&format!("warning[{code}]: {message}{places}")));
    }
    is_met
}

/// Writes to standard output. A reader that has closed the pipe has all that it wants.
pub(super) fn to_stdout(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Outcome {
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    match write(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Failure::input(format!("cannot write the results: {error}")))
        }
        _ => Ok(()),
    }
}
