//! `flowgate run`, and what `sweep` shares with it.

use super::failure::Source;
use super::flags::RunFlags;
use super::log::LogFlags;
use super::output::{Output, OutputFlags};
use super::{Outcome, merge, progress};
use crate::experiment::{Precision, Scenario, Shard, Study, Variant};
use crate::model::{Model, Overrides};
use crate::report::csv::EventLog;
use crate::report::selection::main_suffixes;
use crate::report::shard::Plan;
use crate::report::{Contents, Report, table};

/// The most runs that `--precision` makes, unless `--runs` says otherwise.
const MOST_RUNS: u64 = 10_000_000;

#[derive(clap::Args)]
pub(super) struct Arguments {
    #[command(flatten)]
    study: StudyFlags,
    #[command(flatten)]
    log: LogFlags,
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
    pub output: OutputFlags,
}

/// What a study is for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Task<'a> {
    Run { log: &'a LogFlags },
    Sweep,
}

pub(super) fn run(arguments: &Arguments) -> Outcome {
    let flags = &arguments.study;
    let source = Source::read(&flags.run.scene)?;
    let scenario = Scenario::new(&source.scene, &flags.overrides(&source)?, Variant::default());
    let scenario = scenario.map_err(|problems| source.blame(problems))?;
    let log = &arguments.log;
    flags.perform(&source, Study::new(vec![scenario]), Task::Run { log })
}

impl StudyFlags {
    /// What the flags change in a scene, and the measures that they name. Those that go unseen are not kept.
    pub fn overrides(&self, source: &Source) -> Outcome<Overrides> {
        let precise = self
            .precision
            .iter()
            .filter_map(|text| Some(text.rsplit_once('=')?.0.to_owned()));
        let mut overrides = Overrides {
            queries: precise.chain(self.output.show.clone()).collect(),
            ..self.run.overrides(&source.scene)?
        };
        if !overrides.only.is_empty() || self.shard.is_some() {
            return Ok(overrides);
        }
        if self.output.is_just_main() {
            overrides.only_suffixes = main_suffixes().collect();
        } else if !self.precision.is_empty() && self.shows_just_measures(source, &overrides) {
            overrides.only.clone_from(&overrides.queries);
        }
        Ok(overrides)
    }

    /// Whether all that is printed is a table of some measures that every scenario has, and not of whole elements.
    fn shows_just_measures(&self, source: &Source, overrides: &Overrides) -> bool {
        let model = (self.output.is_just_shown()).then(|| Model::compile(source.scene.clone(), overrides));
        let Some(Ok(model)) = model else { return false };
        let names = model.measure_names();
        let is_one_measure = |asked: &String| names.iter().filter(|name| table::is_named(name, asked)).eq([asked]);
        // Params may decide which members there are.
        let can_vary = !model.blueprint.repeats().is_empty() && !model.params.is_empty();
        !can_vary && overrides.queries.iter().all(is_one_measure)
    }

    /// Runs some scenarios, and reports them.
    pub fn perform(&self, source: &Source, study: Study, task: Task) -> Outcome {
        let study = self.complete(source, study)?;
        if let Some(shard) = self.shard {
            let plan = Plan::new(
                &source.scene,
                self.run.overrides(&source.scene)?,
                &study,
                task == Task::Sweep,
            );
            return merge::print_shard(source, &study, &plan, shard, self.run.threads);
        }
        let mut output = self.open(source)?;
        let log = match task {
            Task::Run { log } => log.open(source, &study.scenarios[0].model, &self.output, &mut output)?,
            Task::Sweep => None,
        };
        let style = if self.precision.is_empty() {
            progress::COUNTDOWN
        } else {
            progress::UNTIL_PRECISE
        };
        let (findings, log) = progress::watched(self.run.threads, style, |control| {
            let see = |outcome: &_| output.add(outcome);
            let Some(log) = log else {
                return (study.run_with(control, see), None);
            };
            let end_run = |log: &mut _| {
                EventLog::end_run(log);
                if log.sink_mut().is_unread() {
                    control.cancel();
                }
            };
            let (findings, log) = study.run_observed(control, log, end_run, see);
            (findings, Some(log.into_sink()))
        });
        // The log of a run that the model stopped is kept, since it shows why.
        let logged = log.map_or(Ok(()), EventLog::commit).map_err(Into::into);
        let reported = match findings {
            Ok(findings) => output.finish(Report::of_study(findings, task == Task::Sweep)),
            Err(error) => Err(source.blame(error)),
        };
        super::Failure::first_of([logged, reported])
    }

    /// Makes ready for the results.
    pub fn open<'a>(&'a self, source: &'a Source) -> Outcome<Output<'a>> {
        let contents = Contents {
            runs: true,
            trials: false,
        };
        self.output.open(source, contents)
    }

    /// Whether each scenario gets just its `runs`, whatever the others give.
    pub fn has_fixed_runs(&self) -> bool {
        self.precision.is_empty() && self.shard.is_none()
    }

    /// Adds the precisions and the samples that the flags ask for.
    fn complete(&self, source: &Source, mut study: Study) -> Outcome<Study> {
        for text in &self.precision {
            let precision = Precision::parse(text, &study.scenarios[0].model);
            study
                .precision
                .push(precision.map_err(|problem| source.blame(problem))?);
            study.runs = 0..self.run.runs.unwrap_or(MOST_RUNS);
        }
        // A shard cannot know whether its merge will ask for files.
        if self.output.out.is_some() || self.shard.is_some() {
            study = study.with_samples();
        }
        Ok(study)
    }
}
