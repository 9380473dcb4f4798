//! `flowgate discover` and `flowgate validate`.

use std::io::Write;
use std::path::{Path, PathBuf};

use super::failure::Source;
use super::output::to_stdout;
use super::page::PageFlags;
use super::{Failure, Outcome, progress};
use crate::logs::{self, Columns, Log, LogError, Progress, Tables, ValidationError};
use crate::model::{Model, Overrides};
use crate::report::PAGE;
use crate::scene::file;
use crate::text::printable;

#[derive(clap::Args)]
#[command(next_help_heading = "Columns of the log, if they do not have their usual names")]
struct ColumnFlags {
    /// What tells one case from another
    #[arg(long, value_name = "HEADING")]
    case: Option<String>,
    /// What was done
    #[arg(long, value_name = "HEADING")]
    activity: Option<String>,
    /// Who or what did it
    #[arg(long, value_name = "HEADING")]
    resource: Option<String>,
    /// When the work began
    #[arg(long, value_name = "HEADING")]
    start: Option<String>,
    /// When it was done, or the only time of an event
    #[arg(long, value_name = "HEADING")]
    end: Option<String>,
}

#[derive(clap::Args)]
pub(super) struct DiscoverArguments {
    /// An event log: CSV or XES, gzipped or not, or a workbook
    log: PathBuf,
    /// The scene to write. Large tables go in CSV files beside it
    #[arg(short, long, value_name = "SCENE")]
    output: PathBuf,
    /// Replace the scene and its tables if they exist
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    columns: ColumnFlags,
}

#[derive(clap::Args)]
pub(super) struct ValidateArguments {
    /// The scene's RON file
    scene: PathBuf,
    /// An event log: CSV or XES, gzipped or not, or a workbook
    log: PathBuf,
    /// How many runs to make [default: 5 to 30, by their size]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..=10_000))]
    runs: Option<u64>,
    /// Seed of all random streams
    #[arg(long, value_name = "N", value_parser = super::flags::whole_number)]
    seed: Option<u64>,
    /// Replace a param's formula
    #[arg(long = "set", value_name = "NAME=FORMULA", value_parser = super::flags::assignment)]
    params: Vec<(String, String)>,
    #[command(flatten)]
    page: PageFlags,
    #[command(flatten)]
    columns: ColumnFlags,
}

impl ColumnFlags {
    fn read(&self, path: &Path, progress: &Progress) -> Result<Log, LogError> {
        let columns = Columns {
            case: self.case.clone(),
            activity: self.activity.clone(),
            resource: self.resource.clone(),
            start: self.start.clone(),
            end: self.end.clone(),
        };
        logs::read(path, &columns, progress)
    }
}

fn write_notes(out: &mut dyn Write, notes: &[String]) -> std::io::Result<()> {
    notes.iter().try_for_each(|note| writeln!(out, "{}", printable(note)))
}

pub(super) fn discover(arguments: &DiscoverArguments) -> Outcome {
    let DiscoverArguments { log: path, output, .. } = arguments;
    let stem = output.file_stem().unwrap_or_default().to_string_lossy();
    let beside = |name: &str| output.with_file_name(name);
    file::folder_of(output)
        .metadata()
        .map_err(|error| Failure::file("write", output, error))?;
    for target in [output.clone()]
        .into_iter()
        .chain(Tables::file_names(&stem).map(|name| beside(&name)))
    {
        super::import::require_free(&target, path, arguments.force)?;
    }
    let found = progress::staged(|progress| {
        let log = arguments
            .columns
            .read(path, progress)
            .map_err(|error| Failure::input(error.0))?;
        let found = logs::discover(&log, &logs::title_of(path), Tables::Beside(&stem), progress);
        let found = found.map_err(|error| Failure::file("make a scene from", path, error))?;
        Ok::<_, Failure>((log.notes, found))
    });
    let (notes, found) = found?;
    // The scene goes last, so that it never stands without its tables.
    let tables = found.files.iter().map(|table| (beside(&table.name), &table.text));
    let files: Vec<_> = tables.chain([(output.clone(), &found.text)]).collect();
    for (path, text) in &files {
        file::replace(path, text).map_err(|error| Failure::file("write", path, error))?;
    }
    to_stdout(|out| {
        write_notes(out, &notes)?;
        write_notes(out, &found.notes)?;
        files
            .iter()
            .rev()
            .try_for_each(|(path, _)| writeln!(out, "Wrote {}", path.display()))?;
        writeln!(out)?;
        found.validation.write_table(out)
    })
}

pub(super) fn validate(arguments: &ValidateArguments) -> Outcome {
    let source = Source::read(&arguments.scene)?;
    let overrides = Overrides {
        seed: arguments.seed,
        params: arguments.params.clone(),
        ..Overrides::default()
    };
    let model = Model::compile(source.scene.clone(), &overrides).map_err(|problems| source.blame(problems))?;
    let inputs = [&source.files[..], std::slice::from_ref(&arguments.log)].concat();
    let page = arguments.page.open(PAGE, inputs)?;
    let (notes, validation) = progress::staged(|progress| {
        let log = arguments
            .columns
            .read(&arguments.log, progress)
            .map_err(|error| Failure::input(error.0))?;
        match logs::validate(model, &log, arguments.runs, progress) {
            Ok(validation) => Ok((log.notes, validation)),
            Err(ValidationError::Stopped(error)) => Err(source.blame(error)),
            Err(ValidationError::Other(error)) => Err(Failure::input(error.0)),
        }
    })?;
    let name = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    page.save(|| validation.to_html(&format!("{} beside {}", name(&arguments.scene), name(&arguments.log))))?;
    to_stdout(|out| {
        if arguments.page.json {
            return writeln!(out, "{:#}", validation.to_json());
        }
        write_notes(out, &notes)?;
        writeln!(out)?;
        validation.write_table(out)
    })
}
