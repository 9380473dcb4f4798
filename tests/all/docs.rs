//! Runs the scenes and the commands that the docs show.

use std::fs;
use std::path::Path;

use crate::harness::{BINARY, Done, files_in, flowgate, in_repository};

/// Each fenced block of a page, as its language and its text.
fn fenced(page: &str) -> Vec<(&str, &str)> {
    page.split("```")
        .skip(1)
        .step_by(2)
        .filter_map(|block| block.split_once('\n'))
        .collect()
}

fn copy_folder(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in from.read_dir().into_iter().flatten().map(Result::unwrap) {
        match entry.path().is_dir() {
            true => copy_folder(&entry.path(), &to.join(entry.file_name())),
            false => drop(fs::copy(entry.path(), to.join(entry.file_name())).unwrap()),
        }
    }
}

/// Whether a line calls a command. `flowgate` and `flowgate SCENE` open the app instead.
fn is_command(line: &str) -> bool {
    let mut words = line.split_whitespace();
    let opens_app = |word: &str| word.contains(['.', '/', '#']) || word == "SCENE";
    words.next() == Some("flowgate")
        && words.next().is_some_and(|word| !opens_app(word))
        && !line.contains("--screenshot")
}

/// Runs a line in a shell, for its quotes and redirections. A comment `# exits N` gives a status other than 0.
fn run_line(folder: &Path, line: &str) -> (Done, i32) {
    let status = line
        .split_once("# exits ")
        .map_or(0, |(_, rest)| rest[..1].parse().unwrap());
    let script = format!("flowgate() {{ \"$FLOWGATE\" \"$@\"; }}\n{line}");
    let mut shell = std::process::Command::new("sh");
    (
        Done::of(shell.args(["-c", &script]).env("FLOWGATE", BINARY).current_dir(folder)),
        status,
    )
}

/// Follows a page from top to bottom, and gives how many scenes and commands it ran.
fn follow(path: &Path) -> usize {
    let (page, folder) = (fs::read_to_string(path).unwrap(), tempfile::tempdir().unwrap());
    for copied in ["scenes", "tests/fixtures"] {
        copy_folder(&in_repository(copied), &folder.path().join(copied));
    }
    // The pages on importing speak of the reader's own files.
    for (fixture, name) in [
        ("hash/init.json", "init.json"),
        ("hash/globals.json", "globals.json"),
        ("mine.xml", "diagram.xml"),
    ] {
        fs::copy(
            in_repository("tests/fixtures/import").join(fixture),
            folder.path().join(name),
        )
        .unwrap();
    }
    let mut count = 0;
    let mut check = |what: &str, (done, status): (Done, i32)| {
        assert_eq!(done.status, Some(status), "{}: {what}\n{}", path.display(), done.stderr);
        count += 1;
    };
    for (language, text) in fenced(&page) {
        let first_line = text.lines().next().unwrap_or_default();
        let name = first_line.trim_start_matches(['/', '#', ' ']);
        let name =
            (name != first_line && !name.contains(' ') && name.ends_with(&format!(".{language}"))).then_some(name);
        let is_scene = text
            .lines()
            .find(|line| !line.starts_with("//"))
            .is_some_and(|line| line.starts_with('('));
        match language {
            "csv" if name.is_some() => {
                fs::write(folder.path().join(name.unwrap()), &text[first_line.len() + 1..]).unwrap()
            }
            "ron" if is_scene => {
                let name = name.unwrap_or("unnamed.ron");
                fs::write(folder.path().join(name), text).unwrap();
                check(text, (flowgate(folder.path(), &["run", name]), 0));
            }
            "sh" => {
                let joined = text.replace("\\\n", " ");
                joined
                    .lines()
                    .filter(|line| is_command(line))
                    .for_each(|line| check(line, run_line(folder.path(), line)));
            }
            _ => {}
        }
    }
    count
}

#[cfg(unix)]
#[test]
fn every_scene_and_command_runs() {
    let pages = [vec![in_repository("README.md")], files_in(&in_repository("docs"), "md")].concat();
    assert!(pages.iter().map(|page| follow(page)).sum::<usize>() > 30);
}

#[test]
fn every_example_is_listed_and_has_no_warning() {
    for path in files_in(&in_repository("scenes"), "ron") {
        let example = flowgate::examples::ALL
            .iter()
            .find(|example| path.file_stem().unwrap() == example.name);
        let model = crate::harness::model(example.unwrap_or_else(|| panic!("{path:?} is not listed")).text);
        assert_eq!(model.warnings, [], "{path:?}");
        assert!(
            !model.scene.title.is_empty() && !model.scene.about.is_empty(),
            "{path:?}"
        );
        for chart in &model.scene.charts {
            assert!(
                model.probe(&chart.formula.plain()).is_ok(),
                "{path:?} charts {}",
                chart.formula.plain()
            );
        }
    }
}
