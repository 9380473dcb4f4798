//! The two ways in which tests run a scene: in a headless Bevy app, and through the binary.

use std::path::{Path, PathBuf};
use std::process::Command;

use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use flowgate::engine::{FlowgatePlugin, Run, SimulationWorld};
use flowgate::model::Model;

/// A path in the repository.
pub fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// The files of a folder that have this extension, in order.
pub fn files_in(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let paths = folder
        .read_dir()
        .into_iter()
        .flatten()
        .map(|entry| entry.unwrap().path());
    let mut files: Vec<_> = paths
        .filter(|path| path.extension().is_some_and(|end| end == extension))
        .collect();
    files.sort();
    files
}

/// Compiles a scene that must have no faults.
pub fn model(text: &str) -> Model {
    Model::from_ron(text).unwrap_or_else(|problems| panic!("{}", problems[0].render("scene", text)))
}

/// A scene in an app with `MinimalPlugins`, which `FixedUpdate` drives.
pub struct Headless(pub App);

impl Headless {
    pub fn new(text: &str) -> Self {
        let mut app = Self::empty();
        app.world().load_model(model(text));
        app
    }

    /// An app that has loaded no model.
    pub fn empty() -> Self {
        let mut app = App::new();
        app.add_plugins((MinimalPlugins, FlowgatePlugin))
            .insert_resource(TimeUpdateStrategy::FixedTimesteps(1));
        // The first update only starts Bevy's clock.
        app.update();
        assert_eq!(app.world().resource::<Run>().step(), 0);
        Self(app)
    }

    pub fn world(&mut self) -> &mut World {
        self.0.world_mut()
    }

    /// Takes the messages of one type that have not been taken or grown old.
    pub fn messages<M: Message>(&mut self) -> Vec<M> {
        self.world().resource_mut::<Messages<M>>().drain().collect()
    }

    /// The entity with this name.
    #[track_caller]
    pub fn named(&mut self, wanted: &str) -> Entity {
        let mut names = self.world().query::<(Entity, &Name)>();
        let found = names.iter(self.0.world()).find(|(_, name)| name.as_str() == wanted);
        found.expect("an entity has the name").0
    }

    /// Makes one update of this many ticks.
    pub fn ticks(&mut self, ticks: u32) -> &mut Self {
        self.0
            .world_mut()
            .resource_mut::<Time<Virtual>>()
            .set_max_delta(std::time::Duration::MAX);
        self.0
            .insert_resource(TimeUpdateStrategy::FixedTimesteps(ticks))
            .update();
        self
    }

    pub fn value(&mut self, formula: &str) -> Option<f64> {
        self.0.world_mut().inspect(|run| run.value(formula))
    }

    /// Asserts the values of some measures.
    #[track_caller]
    pub fn has(&mut self, expected: &[(&str, f64)]) -> &mut Self {
        for (name, want) in expected {
            let got = self.value(name);
            assert!(
                got.is_some_and(|got| (got - want).abs() < 1e-9),
                "{name} is {got:?}, not {want}"
            );
        }
        self
    }
}

/// What the binary did.
pub struct Done {
    /// None if a signal ended it.
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Done {
    /// Asserts the exit status, and some words of the message.
    #[track_caller]
    pub fn exits(&self, status: i32, words: &[&str]) {
        assert_eq!(self.status, Some(status), "{}", self.stderr);
        for word in words {
            assert!(
                self.stderr.contains(word),
                "the message lacks {word:?}:\n{}",
                self.stderr
            );
        }
    }

    pub fn of(command: &mut Command) -> Self {
        let output = command.env("NO_COLOR", "1").output().unwrap();
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self {
            status: output.status.code(),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
        }
    }
}

pub const BINARY: &str = env!("CARGO_BIN_EXE_flowgate");

/// Runs the binary in a folder.
pub fn flowgate(folder: &Path, arguments: &[impl AsRef<std::ffi::OsStr>]) -> Done {
    Done::of(Command::new(BINARY).current_dir(folder).args(arguments))
}

/// Saves a scene in a folder of its own, and runs it through the binary.
pub fn run_text(text: &str) -> Done {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("scene.ron"), text).unwrap();
    flowgate(folder.path(), &["run", "scene.ron", "--json"])
}

/// A scene in which one object meets this JavaScript as its delay.
pub fn with_code(code: &str) -> String {
    format!(r#"(blocks: {{"arrive": Source(at: [1]), "script": Delay(code_time: {code:?}), "leave": Sink()}})"#)
}
