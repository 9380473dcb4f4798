//! A scene from a stranger is safe to open.

use std::fs;

use crate::harness::{Done, Headless, flowgate, run_text, with_code};

#[test]
fn javascript_has_no_files_network_or_clock() {
    let names =
        "require std os process fetch XMLHttpRequest WebSocket Worker Date performance setTimeout Atomics print";
    for name in names.split(' ') {
        Headless::new(&with_code(&format!("typeof {name} === 'undefined' ? 1 : 2")))
            .ticks(3)
            .has(&[("leave.through_time.mean", 1.0)]);
    }
}

#[test]
fn javascript_cannot_import_a_module() {
    run_text(&with_code("import * as helper from 'helper.js'; 1")).exits(2, &["script"]);
    let code = "import('helper.js').then(() => { obj.loaded = true }); obj.loaded ? 2 : 1";
    Headless::new(&with_code(code))
        .ticks(3)
        .has(&[("leave.through_time.mean", 1.0)]);
}

/// A folder with `private.csv`, and below it the scene's own, with `data/roster.csv` and `words.csv`.
fn folders() -> tempfile::TempDir {
    let outer = tempfile::tempdir().unwrap();
    fs::create_dir_all(outer.path().join("scene/data")).unwrap();
    for (path, text) in [
        ("private.csv", "424242"),
        ("scene/data/roster.csv", "3"),
        ("scene/words.csv", "secret\n1\nsecret"),
    ] {
        fs::write(outer.path().join(path), text).unwrap();
    }
    outer
}

fn read(outer: &tempfile::TempDir, file: &str) -> Done {
    let scene = format!(r#"(schedules: {{"shift": (every: 1, file: {file:?})}}, measures: {{"seen": "shift"}})"#);
    fs::write(outer.path().join("scene/scene.ron"), scene).unwrap();
    flowgate(outer.path(), &["run", "scene/scene.ron"])
}

#[test]
fn a_file_lies_in_or_below_the_scenes_folder() {
    let outer = folders();
    read(&outer, "data/roster.csv").exits(0, &[]);
    for file in [
        "../private.csv",
        "data/../../private.csv",
        outer.path().join("private.csv").to_str().unwrap(),
    ] {
        read(&outer, file).exits(2, &["folder"]);
    }
    read(&outer, "data").exits(2, &["regular file"]);
}

#[cfg(unix)]
#[test]
fn a_link_does_not_lead_out_of_the_folder() {
    let outer = folders();
    std::os::unix::fs::symlink("../private.csv", outer.path().join("scene/link.csv")).unwrap();
    std::os::unix::fs::symlink("..", outer.path().join("scene/up")).unwrap();
    read(&outer, "link.csv").exits(2, &["folder"]);
    read(&outer, "up/private.csv").exits(2, &["folder"]);
}

#[test]
fn a_message_does_not_echo_the_file() {
    let done = read(&folders(), "words.csv");
    done.exits(2, &["line 3"]);
    assert!(!done.stderr.contains("secret"), "{}", done.stderr);
}
