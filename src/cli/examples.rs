//! `flowgate examples`.

use std::path::PathBuf;

use super::failure::say;
use super::{Failure, Outcome, output};
use crate::examples::ALL;
use crate::formula::did_you_mean;
use crate::scene::{Problem, Scene, file};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// The example to copy; without it, all are listed
    name: Option<String>,
    /// Where to put it [default: NAME.ron]
    #[arg(short, long, value_name = "FILE", requires = "name")]
    output: Option<PathBuf>,
    /// Replace a file that is there
    #[arg(long, requires = "name")]
    force: bool,
}

pub(super) fn run(arguments: &Arguments) -> Outcome {
    let Some(name) = &arguments.name else { return list() };
    let name = name.strip_suffix(".ron").unwrap_or(name);
    let Some(example) = ALL.iter().find(|example| example.name.eq_ignore_ascii_case(name)) else {
        let help = did_you_mean(name, ALL.iter().map(|example| example.name));
        let help = help.unwrap_or_else(|| "`flowgate examples` lists them".to_owned());
        return Err(Failure::problem(
            Problem::new(format!("there is no example `{name}`")).help(help),
        ));
    };
    let path = arguments
        .output
        .clone()
        .unwrap_or_else(|| format!("{}.ron", example.name).into());
    if !arguments.force && path.symlink_metadata().is_ok() {
        return Err(Failure::file(
            "write",
            &path,
            "it exists; --force replaces it, and -o FILE picks another name",
        ));
    }
    file::replace(&path, example.text).map_err(|error| Failure::file("write", &path, error))?;
    say(format!("Wrote {0}. Try `flowgate run {0}`.", path.display()));
    Ok(())
}

fn list() -> Outcome {
    let width = ALL.iter().map(|example| example.name.len()).max().unwrap_or_default();
    output::to_stdout(|out| {
        ALL.iter().try_for_each(|example| {
            let title = Scene::parse(example.text, None)
                .map(|scene| scene.title)
                .unwrap_or_default();
            writeln!(out, "{:width$}  {title}", example.name)
        })
    })
}
