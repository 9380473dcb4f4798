//! Follows each page of the docs as a reader would, and checks the results that it quotes.

mod figures;
mod validation;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

use crate::harness::{BINARY, Done, files_in, in_repository};
use figures::{claims, missing_line};

fn pages() -> Vec<PathBuf> {
    [vec![in_repository("README.md")], files_in(&in_repository("docs"), "md")].concat()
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

/// The file name in a block's first line, if that is a comment such as `// desk.ron`.
fn file_name<'a>(language: &str, text: &'a str) -> Option<&'a str> {
    let comment = text.lines().next()?.strip_prefix(['/', '#'])?;
    let name = comment.trim_start_matches(['/', ' ']);
    (!name.contains(' ') && name.ends_with(&format!(".{language}"))).then_some(name)
}

/// Someone who follows one page from top to bottom, in a folder of their own.
struct Reader {
    folder: TempDir,
    /// The latest command, which the figures below it are about.
    command: String,
    /// All that it printed.
    output: String,
    /// How many commands and figures were checked.
    checked: usize,
    faults: Vec<String>,
}

impl Reader {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        for copied in ["scenes", "docs/data", "tests/fixtures"] {
            copy_folder(&in_repository(copied), &folder.path().join(copied));
        }
        // The pages on importing speak of the reader's own files.
        for (fixture, name) in [
            ("hash/init.json", "init.json"),
            ("hash/globals.json", "globals.json"),
            ("mine.xml", "diagram.xml"),
        ] {
            let fixture = in_repository("tests/fixtures/import").join(fixture);
            fs::copy(fixture, folder.path().join(name)).unwrap();
        }
        Self {
            folder,
            command: String::new(),
            output: String::new(),
            checked: 0,
            faults: Vec::new(),
        }
    }

    fn save(&self, name: &str, text: &str) {
        fs::write(self.folder.path().join(name), text).unwrap();
    }

    /// Runs a line in a shell, for its quotes and redirections.
    fn shell(&self, line: &str) -> Done {
        let script = format!("flowgate() {{ \"$FLOWGATE\" \"$@\"; }}\n{line}");
        let mut shell = Command::new("sh");
        shell.args(["-c", &script]).env("FLOWGATE", BINARY);
        Done::of(shell.current_dir(self.folder.path()))
    }

    /// A comment `# exits N` gives a status other than 0.
    fn run(&mut self, line: &str) {
        let (command, comment) = line.split_once(" # ").unwrap_or((line, ""));
        let status = comment
            .strip_prefix("exits ")
            .map_or(0, |rest| rest[..1].parse().unwrap());
        let done = self.shell(command);
        if done.status != Some(status) {
            self.faults.push(format!("{line} failed: {}", done.stderr));
        }
        self.command = command.to_owned();
        self.output = done.stdout + &done.stderr;
        self.checked += 1;
    }

    fn follow_block(&mut self, language: &str, text: &str) {
        let name = file_name(language, text);
        let first_code = text.lines().find(|line| !line.starts_with("//"));
        match (language, name) {
            ("csv" | "json", Some(name)) => self.save(name, text.split_once('\n').unwrap().1),
            ("ron", _) if first_code.is_some_and(|line| line.starts_with('(')) => {
                let name = name.unwrap_or("unnamed.ron");
                self.save(name, text);
                self.run(&format!("flowgate run {name}"));
            }
            ("sh", _) => {
                for line in text.replace("\\\n", " ").lines().filter(|line| is_command(line)) {
                    self.run(line);
                }
            }
            ("output", _) => {
                let missing = missing_line(text, &self.output);
                let fault = missing.map(|line| format!("{} did not print {line:?}:\n{}", self.command, self.output));
                self.faults.extend(fault);
            }
            _ => {}
        }
    }

    /// The JSON of each scenario of the latest command: those of a sweep, the winner of a search, or a run.
    fn scenarios(&self, flags: &str) -> Vec<Value> {
        let done = self.shell(&format!("{} --json {flags}", self.command));
        let result: Value = serde_json::from_str(&done.stdout).unwrap_or_default();
        match result["scenarios"].as_array() {
            Some(scenarios) => scenarios.clone(),
            None => vec![result.get("best").unwrap_or(&result).clone()],
        }
    }

    fn check_figures(&mut self, prose: &str) {
        let claims = claims(prose);
        if claims.is_empty() {
            return;
        }
        let whole = self.scenarios("");
        for claim in claims {
            let steps = claim.figures.len();
            let faults = if whole.len() == 1 && steps > 1 {
                let by_step = (1..=steps).flat_map(|step| self.scenarios(&format!("--steps {step}")));
                claim.faults(&by_step.collect::<Vec<_>>())
            } else {
                claim.faults(&whole)
            };
            self.faults.extend(faults);
            self.checked += 1;
        }
    }

    fn follow(&mut self, page: &str) {
        for (index, part) in page.split("```").enumerate() {
            match part.split_once('\n').filter(|_| index % 2 == 1) {
                Some((language, text)) => self.follow_block(language, text),
                None => self.check_figures(part),
            }
        }
    }
}

#[cfg(unix)]
#[test]
fn every_scene_and_command_gives_what_its_page_says() {
    let mut checked = 0;
    let mut faults = Vec::new();
    // That page has a test of its own.
    for path in pages().into_iter().filter(|path| !path.ends_with(validation::PAGE)) {
        let mut reader = Reader::new();
        reader.follow(&fs::read_to_string(&path).unwrap());
        checked += reader.checked;
        faults.extend(reader.faults.iter().map(|fault| format!("{}: {fault}", path.display())));
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    assert!(checked > 50, "{checked}");
}

/// The anchor that GitHub gives a heading.
fn anchor(heading: &str) -> String {
    let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
    words.replace(|c: char| !c.is_alphanumeric() && c != '-' && c != '_', "")
}

#[test]
fn every_link_leads_somewhere() {
    let mut broken = Vec::new();
    for path in pages() {
        let prose: String = fs::read_to_string(&path).unwrap().split("```").step_by(2).collect();
        let targets = prose.split("](").skip(1).filter_map(|rest| rest.split(')').next());
        for target in targets.filter(|target| !target.contains("://")) {
            let (file, section) = target.split_once('#').unwrap_or((target, ""));
            let file = match file {
                "" => path.clone(),
                file => path.with_file_name(file),
            };
            let is_section = |line: &str| line.starts_with('#') && anchor(line) == section;
            let has_section = || fs::read_to_string(&file).unwrap().lines().any(is_section);
            if !(file.exists() && (section.is_empty() || has_section())) {
                broken.push(format!("{}: {target}", path.display()));
            }
        }
    }
    assert!(broken.is_empty(), "{}", broken.join("\n"));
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
