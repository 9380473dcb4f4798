//! Runs the `flowgate` command in a scratch folder.

use std::collections::HashMap;
use std::path::PathBuf;
use std::process::Command;

/// A random queue with params, groups that only some runs have, and a schedule from `staff.csv`.
pub const SHOP: &str = r#"(
    title: "Shop",
    run: (steps: 12, runs: 8),
    params: {"clerks": 1, "gap": 2},
    schedules: {"extra": (every: 5, file: "staff.csv")},
    resources: {"clerk": (capacity: "clerks + extra")},
    blocks: {
        "arrive": Source(frequency: "exponential(mean: gap)", set: {"obj.kind": "chance(4%) ? 'rare' : 'usual'"}),
        "serve": Service(resource: "clerk", time: "exponential(mean: 2)"),
        "leave": Sink(by: "obj.kind"),
    },
)"#;

/// Five customers pay the price, with nothing left to chance.
pub const PRICE: &str = r#"(
    run: (steps: 10),
    params: {"price": 1, "cost": 0},
    blocks: {"arrive": Source(frequency: 2), "leave": Sink()},
    measures: {"revenue": "price * leave.count - cost"},
)"#;

pub fn number(value: &serde_json::Value) -> f64 {
    value.as_f64().unwrap()
}

pub struct Folder(tempfile::TempDir);

pub struct Done {
    pub status: i32,
    pub out: String,
    pub err: String,
}

impl Folder {
    /// A folder with `shop.ron`, its `staff.csv`, and `price.ron`.
    pub fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        folder
            .write("shop.ron", SHOP)
            .write("staff.csv", "extra\n0\n1\n0\n")
            .write("price.ron", PRICE);
        folder
    }

    /// The same, with a scene as `s.ron`.
    pub fn with(scene: &str) -> Self {
        let folder = Self::new();
        folder.write("s.ron", scene);
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> &Self {
        std::fs::write(self.path(name), contents).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// The rows of a CSV file, each by its headings. All must be equally long.
    pub fn rows(&self, name: &str) -> Vec<HashMap<String, String>> {
        csv::Reader::from_path(self.path(name))
            .unwrap()
            .deserialize()
            .map(Result::unwrap)
            .collect()
    }

    /// The command, with arguments that are parted by spaces.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_flowgate"));
        command
            .args(arguments.split_whitespace())
            .current_dir(&self.0)
            .env_remove("CLICOLOR_FORCE");
        command
    }

    pub fn run(&self, arguments: &str) -> Done {
        let output = self.command(arguments).output().unwrap();
        let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Done {
            status: output.status.code().unwrap(),
            out,
            err,
        }
    }

    /// What a command that must succeed prints.
    #[track_caller]
    pub fn ok(&self, arguments: &str) -> String {
        let done = self.run(arguments);
        assert_eq!(done.status, 0, "{arguments}: {}", done.err);
        done.out
    }

    #[track_caller]
    pub fn json(&self, arguments: &str) -> serde_json::Value {
        serde_json::from_str(&self.ok(&format!("{arguments} --json"))).unwrap()
    }

    /// Requires status 2, no results and a message with these words, and gives the message.
    #[track_caller]
    pub fn refuses(&self, arguments: &str, words: &str) -> String {
        let done = self.run(arguments);
        assert_eq!((done.status, done.out.as_str()), (2, ""), "{arguments}: {}", done.err);
        assert!(done.err.contains(words), "{arguments}: no `{words}` in {}", done.err);
        done.err
    }
}
