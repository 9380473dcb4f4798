//! Prints a report, saves its files, and turns it into an exit status.

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use indexmap::IndexMap;

use super::failure::{Source, say};
use super::{Failure, Outcome, signals};
use crate::experiment::{self, Kept, Measured};
use crate::formula::did_you_mean;
use crate::model::grouped;
use crate::report::number::evidence;
use crate::report::table::{self, Shown};
use crate::report::{Contents, PAGE, Protection, Report, ResultsFolder, json};
use crate::scene::Problem;
use crate::text::printable;

/// How many scenarios a warning names.
const NAMED_PLACES: usize = 4;

#[derive(clap::Args)]
pub(super) struct OutputFlags {
    /// Print every measure as JSON
    #[arg(long)]
    json: bool,
    /// Put every measure in the table
    #[arg(long, conflicts_with = "show")]
    all: bool,
    /// Put just this measure, or this element's, in the table
    #[arg(long, value_name = "NAME")]
    pub show: Vec<String>,
    /// Also write CSV files and an HTML report to this folder
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// Replace files that Flowgate did not write, or that have been changed since; inputs are never replaced
    #[arg(long)]
    force: bool,
}

/// Where an experiment's results go, ready for its runs.
pub(super) struct Output<'a> {
    flags: &'a OutputFlags,
    source: &'a Source,
    pub folder: Option<ResultsFolder>,
    stream: Stream,
}

/// Where a report is printed.
#[derive(Clone, Copy)]
enum Stream {
    Stdout,
    Stderr,
}

impl Output<'_> {
    /// Leaves standard output to the event log.
    pub fn leave_stdout(&mut self) -> Outcome {
        if self.flags.json {
            return Err(Failure::input(
                "--json and `--log -` would both go to standard output; give the log a file",
            ));
        }
        self.stream = Stream::Stderr;
        Ok(())
    }

    pub fn add(&mut self, outcome: &experiment::Outcome) {
        if let Some(folder) = &mut self.folder {
            folder.add(outcome);
        }
    }

    /// Prints and saves a report. If one of the two fails, the other is still done.
    pub fn finish(self, mut report: Report) -> Outcome {
        let runs: u64 = report.scenarios().iter().map(|measured| measured.summary.runs).sum();
        if signals::was_interrupted() {
            say(match report {
                Report::Tune(_) if runs == 0 => "Interrupted before the search had a winner.".to_owned(),
                _ => format!("Interrupted after {} finished runs.", grouped(runs)),
            });
            if runs == 0 {
                return Err(Failure::INTERRUPTED);
            }
        }
        self.flags.note_shown(&mut report);
        let printed = self.flags.print(&report, self.stream);
        let verdict = self.verdict(&report);
        // With no results, those of an earlier command are worth more than none.
        let saved = self.folder.filter(|_| runs > 0).map_or(Ok(()), |folder| {
            let page = folder.destination.path().join(PAGE);
            folder.save(&report)?;
            say(format!("Wrote {} and its CSV files.", page.display()));
            Ok(())
        });
        let interrupted = if signals::was_interrupted() {
            Err(Failure::INTERRUPTED)
        } else {
            Ok(())
        };
        Failure::first_of([saved, interrupted, printed, verdict])
    }

    /// Says what a reader must know beside the numbers, and fails unless all that was asked for holds.
    fn verdict(&self, report: &Report) -> Outcome {
        let false_expectations = say_false_expectations(report);
        say_warnings(report);
        let stopped: Vec<_> = report.stopped().iter().map(experiment::Stopped::problem).collect();
        let hopeless = match report {
            Report::Run(findings) | Report::Sweep(findings) => findings.hopeless.clone(),
            Report::Tune(_) => None,
        };
        let is_unmet = false_expectations > 0 || report.scenarios().is_empty();
        Failure::first_of([
            self.source.refuse_stopped(&stopped),
            hopeless.map_or(Ok(()), |problem| Err(Failure::problem(problem))),
            if is_unmet { Err(Failure::UNMET) } else { Ok(()) },
        ])
    }
}

impl OutputFlags {
    /// What may not be replaced by a command that reads this source.
    pub fn protection(&self, source: &Source) -> Protection {
        Protection {
            inputs: source.files.clone(),
            force: self.force,
        }
    }

    /// Refuses a folder that cannot be used, before any time is spent on runs.
    pub fn open<'a>(&'a self, source: &'a Source, contents: Contents) -> Outcome<Output<'a>> {
        let open = |folder| ResultsFolder::open(folder, contents, &self.protection(source));
        Ok(Output {
            flags: self,
            source,
            folder: self.out.as_deref().map(open).transpose()?,
            stream: Stream::Stdout,
        })
    }

    /// Whether all that is put out is a table of what `--show` names.
    pub fn is_just_shown(&self) -> bool {
        !self.show.is_empty() && !self.json && self.out.is_none()
    }

    /// Whether all that is put out is the table of the main measures.
    pub fn is_just_main(&self) -> bool {
        self.show.is_empty() && !self.needs_every_measure()
    }

    fn needs_every_measure(&self) -> bool {
        self.json || self.all || self.out.is_some()
    }

    /// The measures that a sweep's output needs of each scenario.
    pub fn kept(&self, baseline: &Measured) -> Kept {
        if self.needs_every_measure() {
            return Kept::All;
        }
        let key_figures = baseline.scenario.model.key_figures().iter().cloned();
        let shown = table::compared(baseline).into_iter().chain(self.show.clone());
        Kept::Named(key_figures.chain(shown).collect())
    }

    fn note_shown(&self, report: &mut Report) {
        for measured in report.scenarios_mut() {
            for name in &self.show {
                if measured.summary.get(name).is_some() {
                    measured.summary.note_named(name);
                }
            }
        }
    }

    fn print(&self, report: &Report, stream: Stream) -> Outcome {
        let shown = match (self.all, &self.show[..]) {
            (true, _) => Shown::All,
            (_, []) => Shown::Main,
            _ => Shown::Named(self.show.clone()),
        };
        let write = |out: &mut dyn Write| {
            if self.json {
                json::write(report, out)
            } else {
                table::write(report, &shown, out)
            }
        };
        match stream {
            Stream::Stdout => to_stdout(write)?,
            Stream::Stderr => drop(write(&mut io::stderr().lock())),
        }
        self.warn_of_unknown_names(report);
        Ok(())
    }

    fn warn_of_unknown_names(&self, report: &Report) {
        if self.show.is_empty() || report.scenarios().is_empty() {
            return;
        }
        let names = report.measure_names();
        let is_unknown = |wanted: &&String| !names.iter().any(|name| table::is_named(name, wanted));
        for wanted in self.show.iter().filter(is_unknown) {
            let problem = Problem {
                warning: Some("show"),
                ..Problem::new(format!("there is no measure `{wanted}`"))
            };
            let owners = names.iter().filter_map(|name| Some(name.split_once('.')?.0));
            let help = did_you_mean(wanted, names.iter().copied().chain(owners));
            let help = help.unwrap_or_else(|| "--all shows every one".to_owned());
            say(problem.help(help).render("", ""));
        }
    }
}

/// Says each `expect` line that is false, and counts them.
fn say_false_expectations(report: &Report) -> usize {
    let mut count = 0;
    for measured in report.scenarios().iter().filter(|measured| measured.summary.runs > 0) {
        let place = match report {
            Report::Sweep(_) => format!(" with {}", measured.scenario.variant.title()),
            _ => String::new(),
        };
        for check in measured.checks().iter().filter(|check| !check.holds) {
            let message = format!("the expectation `{}` is false{place}: {}", check.text, evidence(check));
            say(Problem::new(message).render("", ""));
            count += 1;
        }
    }
    count
}

/// Says each warning once, with the scenarios or the share of the runs that raised it.
fn say_warnings(report: &Report) {
    let mut warnings = IndexMap::<_, Vec<String>>::new();
    for measured in report.scenarios().iter().filter(|measured| measured.summary.runs > 0) {
        let runs = measured.summary.runs;
        for warning in measured.summary.warnings() {
            let place = match report {
                Report::Sweep(_) => Some(measured.scenario.variant.title()),
                _ => warning
                    .extent(runs)
                    .filter(|_| warning.runs < runs)
                    .map(|extent| format!("in {extent}")),
            };
            warnings
                .entry((warning.code, warning.message))
                .or_default()
                .extend(place);
        }
    }
    for warning in report.warnings() {
        warnings
            .entry((warning.code.clone(), warning.message.clone()))
            .or_default();
    }
    for ((code, message), mut places) in warnings {
        if places.len() > NAMED_PLACES {
            let more = places.drain(NAMED_PLACES..).count();
            places.push(format!("and {more} more"));
        }
        let places = if places.is_empty() {
            String::new()
        } else {
            format!(" ({})", places.join("; "))
        };
        say(printable(&format!("warning[{code}]: {message}{places}")));
    }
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
