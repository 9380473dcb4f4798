//! `flowgate sweep`.

use std::path::PathBuf;

use super::failure::Source;
use super::run::{StudyFlags, Task};
use super::{Failure, Outcome};
use crate::experiment::{Vary, grid, read_variants};
use crate::scene::{Problem, file};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// A param and its values: nurses=1..5, p=0..1:0.1 or gap=2,4,8; several make a grid
    #[arg(
        long,
        value_name = "NAME=VALUES",
        required_unless_present = "scenarios",
        conflicts_with = "scenarios"
    )]
    vary: Vec<Vary>,
    /// A table whose header names params, with a row for each scenario; a `name` column labels them
    #[arg(long, value_name = "FILE.csv")]
    scenarios: Option<PathBuf>,
    #[command(flatten)]
    study: StudyFlags,
}

pub(super) fn run(arguments: &Arguments) -> Outcome {
    let source = Source::read(&arguments.study.run.scene)?;
    let variants = match &arguments.scenarios {
        None => grid(&arguments.vary),
        Some(path) => {
            let text = file::read_text(path).map_err(|error| Failure::file("read", path, error))?;
            let in_file = |problem: Problem| Problem {
                message: format!("cannot use {}: {}", path.display(), problem.message),
                ..problem
            };
            read_variants(&text, &source.scene).map_err(in_file)
        }
    };
    arguments
        .study
        .perform(&source, Task::Sweep(variants.map_err(|problem| source.blame(problem))?))
}
