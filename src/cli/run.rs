//! `flowgate run`, and what `sweep` shares with it.

use super::failure::{Source, say};
use super::flags::RunFlags;
use super::output::OutputFlags;
use super::{Outcome, progress};
use crate::experiment::{Findings, Precision, Scenario, Study, Variant};
use crate::report::Report;

/// The most runs that `--precision` makes, unless `--runs` says otherwise.
const MOST_RUNS: u64 = 10_000_000;

#[derive(clap::Args)]
pub(super) struct Arguments {
    #[command(flatten)]
    study: StudyFlags,
}

#[derive(clap::Args)]
pub(super) struct StudyFlags {
    #[command(flatten)]
    pub run: RunFlags,
    /// Run until this measure's 95% interval is this tight, as in wait.mean=2%; --runs is then the most to make
    #[arg(long, value_name = "MEASURE=WIDTH")]
    precision: Vec<String>,
    #[command(flatten)]
    output: OutputFlags,
}

pub(super) fn run(arguments: &Arguments) -> Outcome {
    let flags = &arguments.study;
    flags.study(&Source::read(&flags.run.scene)?, vec![Variant::default()], Report::Run)
}

impl StudyFlags {
    /// Runs some variants of a scene, and reports them.
    pub fn study(&self, source: &Source, variants: Vec<Variant>, report: fn(Findings) -> Report) -> Outcome {
        let overrides = self.run.overrides();
        let scenarios = variants.into_iter().map(|variant| Scenario::new(&source.scene, &overrides, variant));
        let mut study = Study::new(scenarios.collect::<Result<_, _>>().map_err(|problems| source.blame(problems))?);
        for text in &self.precision {
            study
                .precision
                .push(Precision::parse(text, &study.scenarios[0].model).map_err(|problem| source.blame(problem))?);
            study.runs = 0..self.run.runs.unwrap_or(MOST_RUNS);
        }
        let (findings, was_interrupted) = progress::watched(self.run.threads, |control| study.run(control));
        let findings = findings.map_err(|error| source.blame(error))?;
        if !findings.is_precise && !was_interrupted {
            say(format!("warning: the precision was not reached in {} runs; raise --runs", study.runs.end));
        }
        self.output.print(&report(findings), was_interrupted)
    }
}
