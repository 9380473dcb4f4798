//! How a command ends badly: its message, and its exit status.

use std::io::Write;
use std::path::Path;
use std::process::ExitCode;
use std::sync::Arc;

use crate::examples;
use crate::experiment::ExperimentError;
use crate::scene::{Problem, Scene, file};

pub(super) type Outcome<T = ()> = Result<T, Failure>;

pub(super) struct Failure {
    status: u8,
    messages: Vec<String>,
}

impl Failure {
    /// A false `expect`, or a search with no winner. The results have said so already.
    pub const UNMET: Self = Self {
        status: 1,
        messages: Vec::new(),
    };
    /// As shells report Ctrl-C.
    pub const INTERRUPTED: Self = Self {
        status: 130,
        messages: Vec::new(),
    };
    /// A bad file whose faults have been printed.
    pub const REPORTED: Self = Self {
        status: 2,
        messages: Vec::new(),
    };

    /// A bad file or flag.
    pub fn input(message: impl Into<String>) -> Self {
        Self::problem(Problem::new(message))
    }

    /// A fault that has no place in a scene.
    pub fn problem(problem: Problem) -> Self {
        Self::problems("", "", &[problem])
    }

    /// Something could not be done to a file.
    pub fn file(verb: &str, path: &Path, error: impl std::fmt::Display) -> Self {
        Self::input(format!("cannot {verb} {}: {error}", path.display()))
    }

    fn problems(file: &str, text: &str, problems: &[Problem]) -> Self {
        Self {
            status: 2,
            messages: problems.iter().map(|problem| problem.render(file, text)).collect(),
        }
    }

    /// The failure of either, with the messages of both. A file that was not written outranks what the results say.
    pub fn worst(writing: Outcome, printing: Outcome) -> Outcome {
        match (writing, printing) {
            (Err(first), Err(second)) => Err(Self {
                messages: [first.messages, second.messages].concat(),
                ..first
            }),
            (first, second) => first.and(second),
        }
    }

    pub fn report(self) -> ExitCode {
        self.messages.iter().for_each(say);
        ExitCode::from(self.status)
    }
}

/// Writes a line to standard error. If that is closed, there is nobody left to tell.
pub(super) fn say(message: impl std::fmt::Display) {
    writeln!(anstream::stderr(), "{message}").ok();
}

/// A scene, and the name that messages give its file.
pub(super) struct Source {
    pub name: String,
    pub scene: Arc<Scene>,
}

impl Source {
    pub fn read(path: &Path) -> Outcome<Self> {
        let name = path.display().to_string();
        let unreadable = |error| Problem::new(format!("cannot read {name}: {error}")).help(meant_scene(path));
        let text = file::read_text(path).map_err(unreadable).map_err(Failure::problem)?;
        match Scene::parse(text.as_str(), Some(file::folder_of(path))) {
            Ok(scene) => Ok(Self {
                name,
                scene: Arc::new(scene.keeping_columns()),
            }),
            Err(problem) => Err(Failure::problems(&name, &text, &[problem])),
        }
    }

    /// Points an error at its place in this scene.
    pub fn blame(&self, error: impl Into<ExperimentError>) -> Failure {
        match error.into() {
            ExperimentError::Invalid(problems) => Failure::problems(&self.name, &self.scene.text, &problems),
            ExperimentError::Stopped(error) => Failure {
                status: 3,
                ..Failure::problems(&self.name, &self.scene.text, &[(&error).into()])
            },
        }
    }
}

/// What may have been meant by a scene that is not there.
fn meant_scene(path: &Path) -> Option<String> {
    if path.exists() {
        return None;
    }
    let with_extension = path.with_extension("ron");
    if with_extension.is_file() {
        return Some(format!("did you mean `{}`?", with_extension.display()));
    }
    let example = examples::ALL
        .iter()
        .find(|example| path.file_stem().is_some_and(|stem| stem == example.name))?;
    Some(format!(
        "`flowgate examples {}` copies out the example of that name",
        example.name
    ))
}
