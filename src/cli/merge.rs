//! `flowgate merge`, and the `--shard` flag whose output it joins.

use std::io::{self, BufWriter};
use std::ops::ControlFlow;
use std::path::PathBuf;

use super::failure::{Source, say};
use super::output::OutputFlags;
use super::{Failure, Outcome, progress, signals};
use crate::experiment::{Failed, Shard, Stopped, Study};
use crate::report::Contents;
use crate::report::shard::{Merge, Plan, Writer};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// What `run` or `sweep` printed with --shard I/N --json, for I from 1 to N, or a folder of those
    #[arg(required = true, value_name = "FILE")]
    shards: Vec<PathBuf>,
    #[command(flatten)]
    output: OutputFlags,
}

pub(super) fn run(arguments: &Arguments) -> Outcome {
    let merge = Merge::open(&arguments.shards).map_err(Failure::problem)?;
    let source = Source {
        name: "the shards' scene".into(),
        scene: merge.scene().clone(),
        files: merge.paths().collect(),
    };
    let contents = Contents {
        runs: true,
        trials: false,
    };
    let mut output = arguments.output.open(&source, contents)?;
    let report = merge.join(|outcome| output.add(outcome));
    output.finish(report.map_err(|error| source.blame(error))?)
}

/// Makes one shard's runs, and prints them.
pub(super) fn print_shard(source: &Source, study: &Study, plan: &Plan, shard: Shard, threads: Option<u16>) -> Outcome {
    let unwritten = |error: io::Error| Failure::input(format!("cannot write the shard: {error}"));
    let mut writer = Writer::start(plan, shard, BufWriter::with_capacity(1 << 16, io::stdout())).map_err(unwritten)?;
    let mut written = Ok(());
    let mut failures = Vec::new();
    progress::watched(threads, progress::COUNTDOWN, |control| {
        shard.for_each_run(study, control, |end| {
            match end {
                Ok(outcome) => written = writer.add(&outcome),
                Err(failed) => failures.push(failed),
            }
            if written.is_ok() {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            }
        });
    });
    if signals::was_interrupted() {
        say("Interrupted. This shard is cut off, and must be run again.");
        return Err(Failure::INTERRUPTED);
    }
    written
        .and_then(|()| writer.finish(&failures, &source.scene.text))
        .map_err(unwritten)?;
    let problem = |Failed { scenario: place, error }| {
        let scenario = study.scenarios[place].clone();
        Stopped { scenario, place, error }.problem()
    };
    source.refuse_stopped(&failures.into_iter().map(problem).collect::<Vec<_>>())
}
