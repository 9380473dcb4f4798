//! What `--out` and `--log` may replace, and what they leave behind.

use std::collections::BTreeMap;

use crate::command::Folder;

const MINE: &str = "month,sales\nMay,12\n";

/// Every file in a folder, with its text.
fn contents(folder: &Folder, name: &str) -> BTreeMap<String, String> {
    let entries = folder.path(name).read_dir().unwrap().map(Result::unwrap);
    let files = entries.filter(|entry| entry.path().is_file());
    let read = |entry: std::fs::DirEntry| {
        let text = std::fs::read_to_string(entry.path()).unwrap();
        (entry.file_name().into_string().unwrap(), text)
    };
    files.map(read).collect()
}

#[test]
fn only_unchanged_output_is_replaced() {
    let folder = Folder::new();
    folder.ok("run shop.ron --out out --log log.csv");
    folder.ok("run shop.ron --out out --log log.csv --seed 2");
    for name in ["out/summary.csv", "log.csv"] {
        folder.write(name, MINE);
        let before = (contents(&folder, "."), contents(&folder, "out"));
        folder.refuses("run shop.ron --out out --log log.csv --runs 1e9", name);
        assert_eq!((contents(&folder, "."), contents(&folder, "out")), before);
        folder.ok("run shop.ron --out out --log log.csv --force");
        assert_ne!(folder.read(name), MINE);
    }
}

#[test]
fn other_files_stay() {
    let folder = Folder::new();
    folder
        .write("trials.csv", "name,price\nlow,1\nhigh,2\n")
        .write(".flowgate-notes", MINE);
    let before = contents(&folder, ".");
    folder.ok("sweep price.ron --scenarios trials.csv --out . --force");
    let after = contents(&folder, ".");
    assert!(before.iter().all(|(name, text)| after[name] == *text));
}

#[test]
fn inputs_are_never_replaced() {
    let folder = Folder::new();
    folder.write("runs.csv", "price\n1\n2\n");
    let before = contents(&folder, ".");
    for command in [
        "run shop.ron --log staff.csv",
        "run shop.ron --log ./shop.ron",
        "sweep price.ron --scenarios runs.csv --out .",
        "run shop.ron --out new --log new/runs.csv",
    ] {
        folder.refuses(&format!("{command} --force"), "also read or written");
        assert_eq!(contents(&folder, "."), before, "{command}");
    }
    assert!(!folder.path("new").exists());
}

#[test]
fn a_search_with_no_winner_leaves_the_folder_alone() {
    let folder = Folder::new();
    folder.ok("run price.ron --out out");
    let before = contents(&folder, "out");
    let done = folder.run("tune price.ron --vary price=1,2 --minimize price --require price>5 --out out");
    assert_eq!((done.status, contents(&folder, "out")), (1, before));
}

#[test]
fn racing_commands_never_mix_their_results() {
    let folder = Folder::new();
    let commands = [1, 2].map(|seed| format!("run shop.ron --seed {seed} --out out"));
    let wholes = commands.clone().map(|command| {
        folder.ok(&command);
        contents(&folder, "out")
    });
    for _ in 0..10 {
        std::thread::scope(|scope| {
            for command in &commands {
                scope.spawn(|| folder.ok(command));
            }
        });
        assert!(wholes.contains(&contents(&folder, "out")));
    }
}

#[cfg(unix)]
mod signals {
    use std::process::{Child, Command, Stdio};

    use super::{Folder, contents};

    /// Starts runs that never end, and waits until some are in the log's draft.
    fn under_way(folder: &Folder) -> Child {
        let mut command = folder.command("run shop.ron --runs 1e9 --log log.csv");
        let child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        let has_rows = |entry: std::fs::DirEntry| entry.metadata().is_ok_and(|file| file.len() > 100_000);
        while !folder.path(".").read_dir().unwrap().flatten().any(has_rows) {
            std::thread::sleep(std::time::Duration::from_millis(10));
        }
        child
    }

    fn send(signal: &str, child: &Child) {
        let command = format!("kill -s {signal} {}", child.id());
        assert!(Command::new("sh").args(["-c", &command]).status().unwrap().success());
    }

    #[test]
    fn a_signal_keeps_the_finished_runs() {
        for signal in ["INT", "TERM"] {
            let folder = Folder::new();
            let mut child = under_way(&folder);
            // Another command in the folder must not take the living one's draft for litter.
            folder.ok("run price.ron --log other.csv");
            send(signal, &child);
            assert_eq!(child.wait().unwrap().code(), Some(130), "{signal}");
            assert!(folder.read("log.csv").len() > 100_000);
        }
    }

    #[test]
    fn what_a_killed_command_leaves_is_removed() {
        let folder = Folder::new();
        let mut child = under_way(&folder);
        child.kill().unwrap();
        child.wait().unwrap();
        folder.ok("run price.ron --log log.csv");
        let names: Vec<_> = contents(&folder, ".").into_keys().collect();
        assert_eq!(names, [".flowgate", "log.csv", "price.ron", "shop.ron", "staff.csv"]);
    }
}

#[test]
fn shards_merge_from_a_folder_as_windows_saves_them() {
    let folder = Folder::new();
    let whole = folder.json("run shop.ron");
    folder.write("1.json", folder.ok("run shop.ron --shard 1/2"));
    folder.write("shop.ron", crate::command::SHOP.replace('\n', "\r\n"));
    let second = format!("\u{feff}{}", folder.ok("run shop.ron --shard 2/2"));
    folder.write(
        "2.json",
        Vec::from_iter(second.encode_utf16().flat_map(u16::to_le_bytes)),
    );
    assert_eq!(folder.json("merge ."), whole);
}
