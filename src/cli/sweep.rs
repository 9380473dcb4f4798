//! `flowgate sweep`.

use std::path::{Path, PathBuf};

use super::failure::Source;
use super::run::{StudyFlags, Task};
use super::{Failure, Outcome};
use crate::experiment::{Scenario, Variant, Vary, grid, read_variants};
use crate::scene::Problem;
use crate::tables::grid::Grid;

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
    let flags = &arguments.study;
    let mut source = Source::read(&flags.run.scene)?;
    source.files.extend(arguments.scenarios.clone());
    let scenarios = match &arguments.scenarios {
        None => from_grid(&arguments.vary, &source, flags),
        Some(path) => from_file(path, &source, flags),
    };
    flags.perform(&source, scenarios?, Task::Sweep)
}

fn from_grid(varied: &[Vary], source: &Source, flags: &StudyFlags) -> Outcome<Vec<Scenario>> {
    flags.run.require_unset(varied.iter().map(|vary| &vary.param))?;
    let variants = grid(varied).map_err(Failure::problem)?;
    let scenarios: Result<_, _> = Scenario::each(&source.scene, &flags.overrides(source)?, &variants).collect();
    scenarios.map_err(|problems| source.blame(problems))
}

fn from_file(path: &Path, source: &Source, flags: &StudyFlags) -> Outcome<Vec<Scenario>> {
    let within = |place: &str, mut problem: Problem| {
        problem.message = format!("cannot use {}{place}: {}", path.display(), problem.message);
        problem
    };
    let table = Grid::read(path, None).map_err(|error| Failure::file("read", path, error))?;
    let rows = read_variants(&table, &source.scene).map_err(|problem| Failure::problem(within("", problem)))?;
    let (lines, variants): (Vec<_>, Vec<_>) = rows.into_iter().unzip();
    flags.run.require_unset(
        variants
            .iter()
            .flat_map(|variant| &variant.params)
            .map(|param| &param.0),
    )?;
    let overrides = flags.overrides(source)?;
    let blame_row = |problems: Vec<Problem>, line: u64| {
        // A fault that the scene has without the row is not the row's.
        let own = Scenario::new(&source.scene, &overrides, Variant::default()).err();
        let own = own.unwrap_or_default();
        let blame = |problem: Problem| match own.iter().find(|own| problem.message.starts_with(&own.message)) {
            Some(own) => own.clone(),
            None => within(&format!(", line {line}"), problem),
        };
        source.blame(problems.into_iter().map(blame).collect::<Vec<_>>())
    };
    let scenarios = Scenario::each(&source.scene, &overrides, &variants).zip(lines);
    scenarios
        .map(|(scenario, line)| scenario.map_err(|problems| blame_row(problems, line)))
        .collect()
}
