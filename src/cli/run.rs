//! `flowgate run`, and what `sweep` shares with it.

use std::path::{Path, PathBuf};

use super::failure::{Source, say};
use super::flags::RunFlags;
use super::output::OutputFlags;
use super::{Failure, Outcome, merge, progress};
use crate::experiment::{Precision, Scenario, Shard, Study, Variant};
use crate::report::Report;
use crate::report::csv::EventLog;
use crate::report::shard::Plan;

/// The most runs that `--precision` makes, unless `--runs` says otherwise.
const MOST_RUNS: u64 = 10_000_000;

#[derive(clap::Args)]
pub(super) struct Arguments {
    #[command(flatten)]
    study: StudyFlags,
    /// Write a row for each visit of an object to a block, for process mining; the runs then use one thread
    #[arg(long, value_name = "FILE.csv", conflicts_with = "shard")]
    log: Option<PathBuf>,
}

#[derive(clap::Args)]
pub(super) struct StudyFlags {
    #[command(flatten)]
    pub run: RunFlags,
    /// Run until this measure's 95% interval is this tight, as in wait.mean=2%; --runs is then the most to make
    #[arg(long, value_name = "MEASURE=WIDTH")]
    precision: Vec<String>,
    /// Make only the I-th of N slices of the runs, and print it as JSON for `flowgate merge`
    #[arg(long, value_name = "I/N", conflicts_with_all = ["precision", "out", "all", "show"])]
    shard: Option<Shard>,
    #[command(flatten)]
    output: OutputFlags,
}

/// What a study is of.
pub(super) enum Task<'a> {
    Run { log: Option<&'a Path> },
    Sweep(Vec<Variant>),
}

pub(super) fn run(arguments: &Arguments) -> Outcome {
    let flags = &arguments.study;
    flags.perform(
        &Source::read(&flags.run.scene)?,
        Task::Run {
            log: arguments.log.as_deref(),
        },
    )
}

impl StudyFlags {
    /// Runs a scene or some variants of it, and reports them.
    pub fn perform(&self, source: &Source, task: Task) -> Outcome {
        let (variants, log_path, is_sweep) = match task {
            Task::Run { log } => (vec![Variant::default()], log, false),
            Task::Sweep(variants) => (variants, None, true),
        };
        let study = self.study(source, &variants)?;
        if let Some(shard) = self.shard {
            let (scene, columns) = (source.scene.text.clone(), source.scene.columns.clone());
            let plan = Plan {
                is_sweep,
                scene,
                columns,
                overrides: self.run.overrides(),
                variants,
            };
            return merge::print_shard(source, &study, &plan, shard, self.run.threads);
        }
        let mut output = self.output.open()?;
        let log = log_path.map(|path| Ok((path, self.open_log(path)?))).transpose()?;
        let style = if self.precision.is_empty() {
            progress::COUNTDOWN
        } else {
            progress::OPEN_ENDED
        };
        let ((findings, logged), was_interrupted) = progress::watched(self.run.threads, style, |control| match log {
            None => (study.run_with(control, |outcome| output.add(outcome)), Ok(())),
            Some((path, log)) => {
                // The log of a run that the model stopped is kept, since it shows why.
                let (findings, log) =
                    study.run_observed(control, log, EventLog::end_run, |outcome| output.add(outcome));
                (
                    findings,
                    log.commit().map_err(|error| Failure::file("write", path, error)),
                )
            }
        });
        let findings = findings.map_err(|error| source.blame(error))?;
        if !findings.is_precise && !was_interrupted {
            say(format!(
                "warning: the precision was not reached in {} runs; raise --runs",
                study.runs.end
            ));
        }
        let report = if is_sweep {
            Report::Sweep(findings)
        } else {
            Report::Run(findings)
        };
        Failure::worst(logged, output.finish(&report, was_interrupted))
    }

    fn study(&self, source: &Source, variants: &[Variant]) -> Outcome<Study> {
        let overrides = self.run.overrides();
        let scenarios = variants
            .iter()
            .map(|variant| Scenario::new(&source.scene, &overrides, variant.clone()));
        let mut study = Study::new(
            scenarios
                .collect::<Result<_, _>>()
                .map_err(|problems| source.blame(problems))?,
        );
        for text in &self.precision {
            let precision = Precision::parse(text, &study.scenarios[0].model);
            study
                .precision
                .push(precision.map_err(|problem| source.blame(problem))?);
            study.runs = 0..self.run.runs.unwrap_or(MOST_RUNS);
        }
        // A shard cannot know whether its merge will ask for files.
        Ok(if self.output.out.is_some() || self.shard.is_some() {
            study.with_samples()
        } else {
            study
        })
    }

    fn open_log(&self, path: &Path) -> Outcome<EventLog> {
        if path
            .canonicalize()
            .is_ok_and(|path| self.run.scene.canonicalize().is_ok_and(|scene| scene == path))
        {
            return Err(Failure::file("write", path, "it is the scene"));
        }
        EventLog::create(path).map_err(|error| Failure::file("write", path, error))
    }
}
