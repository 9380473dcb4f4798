//! `flowgate merge`, and the `--shard` flag whose output it joins.

use std::io::{self, BufWriter};
use std::ops::ControlFlow;
use std::path::PathBuf;

use super::failure::{Source, say};
use super::output::OutputFlags;
use super::{Failure, Outcome, progress};
use crate::experiment::{Shard, Study};
use crate::report::shard::{Merge, Plan, Writer};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// What `run` or `sweep` printed with --shard I/N --json, for I from 1 to N
    #[arg(required = true, value_name = "FILE")]
    shards: Vec<PathBuf>,
    #[command(flatten)]
    output: OutputFlags,
}

pub(super) fn run(arguments: &Arguments) -> Outcome {
    let merge = Merge::open(&arguments.shards).map_err(Failure::problem)?;
    let mut output = arguments.output.open()?;
    let report = merge.join(|outcome| output.add(outcome)).map_err(Failure::problem)?;
    output.finish(&report, false)
}

/// Makes one shard's runs, and prints them.
pub(super) fn print_shard(source: &Source, study: &Study, plan: &Plan, shard: Shard, threads: Option<u16>) -> Outcome {
    let unwritten = |error: io::Error| Failure::input(format!("cannot write the shard: {error}"));
    let mut writer = Writer::start(plan, shard, BufWriter::with_capacity(1 << 16, io::stdout())).map_err(unwritten)?;
    let mut written = Ok(());
    let (end, was_interrupted) = progress::watched(threads, progress::COUNTDOWN, |control| {
        shard.for_each_run(study, control, |outcome| {
            written = writer.add(&outcome);
            if written.is_ok() {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            }
        })
    });
    end.map_err(|error| source.blame(error))?;
    if was_interrupted {
        say("Interrupted. This shard is cut off, and must be run again.");
        return Err(Failure::INTERRUPTED);
    }
    written.and_then(|()| writer.finish()).map_err(unwritten)
}
