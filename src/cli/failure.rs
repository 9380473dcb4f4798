//! How a command ends badly: its message, and its exit status.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use crate::examples;
use crate::experiment::ExperimentError;
use crate::report::WriteError;
use crate::scene::{Problem, Scene, file};

/// How many stopped scenarios get a message each.
const MOST_STOPPED: usize = 20;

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
    /// A signal cut the command short.
    pub const INTERRUPTED: Self = Self {
        status: super::signals::STATUS,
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

    /// The status of the first failure among these, with the messages of all.
    pub fn first_of(outcomes: impl IntoIterator<Item = Outcome>) -> Outcome {
        let join = |mut first: Self, later: Self| {
            first.messages.extend(later.messages);
            first
        };
        outcomes
            .into_iter()
            .filter_map(Result::err)
            .reduce(join)
            .map_or(Ok(()), Err)
    }

    pub fn report(self) -> ExitCode {
        self.messages.iter().for_each(say);
        ExitCode::from(self.status)
    }
}

impl From<WriteError> for Failure {
    fn from(error: WriteError) -> Self {
        let help = match error {
            WriteError::Foreign(_) => Some("write somewhere else, or add --force to replace it"),
            WriteError::InUse(_) => Some("write somewhere else"),
            WriteError::Io { .. } => None,
        };
        Self::problem(Problem::new(error.to_string()).help(help.map(str::to_owned)))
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
    /// Every file that the command reads.
    pub files: Vec<PathBuf>,
}

impl Source {
    pub fn read(path: &Path) -> Outcome<Self> {
        let name = path.display().to_string();
        let unreadable = |error| Problem::new(format!("cannot read {name}: {error}")).help(meant_scene(path));
        let text = file::read_text(path).map_err(unreadable).map_err(Failure::problem)?;
        match Scene::parse(text.as_str(), Some(file::folder_of(path))) {
            Ok(scene) => Ok(Self {
                name,
                files: [path.to_owned()].into_iter().chain(scene.paths()).collect(),
                scene: Arc::new(scene),
            }),
            Err(problem) => Err(Failure::problems(&name, &text, &[problem])),
        }
    }

    /// Points an error at its place in this scene.
    pub fn blame(&self, error: impl Into<ExperimentError>) -> Failure {
        match error.into() {
            ExperimentError::Invalid(problems) => Failure::problems(&self.name, &self.scene.text, &problems),
            ExperimentError::Stopped(error) => self.stopped(&[(&error).into()]),
        }
    }

    fn stopped(&self, problems: &[Problem]) -> Failure {
        let shown = problems.iter().take(MOST_STOPPED);
        let shown: Vec<_> = shown.map(|problem| self.scene.locate(problem.clone())).collect();
        let mut failure = Failure::problems(&self.name, &self.scene.text, &shown);
        if problems.len() > MOST_STOPPED {
            let more = problems.len() - MOST_STOPPED;
            failure.messages.push(format!(
                "The model stopped {more} more scenarios; --json lists them all."
            ));
        }
        Failure { status: 3, ..failure }
    }

    /// Fails if the model stopped any scenario.
    pub fn refuse_stopped(&self, problems: &[Problem]) -> Outcome {
        if problems.is_empty() {
            return Ok(());
        }
        Err(self.stopped(problems))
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
