//! No work is lost, whatever happens to the file or to the app.

use std::path::PathBuf;

use flowgate::app::egui::{Key, Modifiers};

use super::window::*;

/// A new window, which has taken over the draft of one that was killed.
fn recovered(home: Option<PathBuf>) -> Window {
    // A process that another test is starting may hold the draft's lock for a moment.
    let mut windows = (0..100).map(|_| window_on(workspace("()", home.clone())));
    let mut window = windows.find(|window| shows("Recover unsaved work?")(window)).unwrap();
    press(&mut window, "Recover");
    window
}

/// A temporary folder, with the shop saved in a folder within it.
fn saved_shop() -> (tempfile::TempDir, PathBuf) {
    let root = tempfile::tempdir().unwrap();
    let path = root.path().join("studies/shop/shop.ron");
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(&path, SHOP).unwrap();
    (root, path)
}

#[test]
fn a_file_changed_on_disk_reloads_but_never_over_unsaved_edits() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("shop.ron");
    std::fs::write(&path, SHOP).unwrap();
    let mut window = window_on_file(&path, None);
    let good = document(&window).model().unwrap().clone();
    std::fs::write(&path, "(blocks: {").unwrap();
    until(&mut window, shows("no closing"));
    assert!(std::sync::Arc::ptr_eq(document(&window).model().unwrap(), &good));
    std::fs::write(&path, SHOP).unwrap();
    until(&mut window, |window| text(window) == SHOP);

    press(&mut window, "Converter");
    std::fs::write(&path, "(title: \"theirs\")").unwrap();
    until(&mut window, shows("The file has changed on disk"));
    window.run_steps(3);
    press(&mut window, "Keep my edits");
    assert_eq!(std::fs::read_to_string(&path).unwrap(), "(title: \"theirs\")");
    window.key_press_modifiers(Modifiers::COMMAND, Key::S);
    window.run_steps(2);
    assert!(std::fs::read_to_string(&path).unwrap().contains("Converter"));
}

#[test]
fn unsaved_work_is_asked_about_and_survives_a_kill() {
    let folder = tempfile::tempdir().unwrap();
    let (path, home) = (folder.path().join("shop.ron"), Some(folder.path().join("home")));
    std::fs::write(&path, SHOP).unwrap();
    let mut window = window_on_file(&path, home.clone());
    press(&mut window, "Converter");
    window.key_press_modifiers(Modifiers::COMMAND, Key::N);
    window.run_steps(3);
    press(&mut window, "Cancel");
    let unsaved = text(&window).to_owned();
    assert!(unsaved.contains("Converter"));
    drop(window);

    let window = recovered(home);
    assert_eq!(text(&window), unsaved);
    assert!(document(&window).is_modified());
}

#[test]
fn the_last_copy_of_a_file_that_is_gone_is_not_dropped_unasked() {
    let losses: [fn(&std::path::Path) -> std::io::Result<()>; 4] = [
        |root| std::fs::remove_file(root.join("studies/shop/shop.ron")),
        |root| std::fs::remove_dir_all(root.join("studies/shop")),
        |root| std::fs::rename(root.join("studies"), root.join("elsewhere")),
        |root| std::fs::write(root.join("studies/shop/shop.ron"), ""),
    ];
    for lose in losses {
        for key in [Key::N, Key::Q] {
            let (root, path) = saved_shop();
            let mut window = window_on_file(&path, None);
            lose(root.path()).unwrap();
            chord(&mut window, key);
            assert!(shows("this is the last copy")(&window));
            press(&mut window, "Cancel");
            assert_eq!(text(&window), SHOP);
            assert!(window.state().should_exit().is_none());
        }
    }
}

#[test]
fn a_deleted_file_is_saved_again_in_its_place() {
    let (_root, path) = saved_shop();
    let mut window = window_on_file(&path, None);
    std::fs::remove_file(&path).unwrap();
    chord(&mut window, Key::N);
    press(&mut window, "Save");
    assert_eq!(std::fs::read_to_string(&path).unwrap(), SHOP);
    assert_ne!(text(&window), SHOP);
}

#[test]
fn the_last_copy_of_a_deleted_file_survives_a_kill() {
    let (root, path) = saved_shop();
    let home = Some(root.path().join("home"));
    let mut window = window_on_file(&path, home.clone());
    std::fs::remove_dir_all(path.parent().unwrap()).unwrap();
    until(&mut window, |window| document(window).is_modified());
    drop(window);
    let window = recovered(home);
    assert_eq!(text(&window), SHOP);
    assert!(document(&window).is_modified());
}

#[test]
fn an_editor_that_deletes_a_file_before_it_writes_it_raises_no_question() {
    let (_root, path) = saved_shop();
    let mut window = window_on_file(&path, None);
    std::fs::remove_file(&path).unwrap();
    until(&mut window, |window| document(window).is_modified());
    std::fs::write(&path, "(title: \"theirs\")").unwrap();
    until(&mut window, |window| text(window).contains("theirs"));
    assert!(!document(&window).is_modified());
}

#[test]
fn saving_asks_before_it_replaces_a_change_that_is_not_utf_8() {
    let (_root, path) = saved_shop();
    let mut window = window_on_file(&path, None);
    let theirs = b"(title: \"caf\xe9\")";
    std::fs::write(&path, theirs).unwrap();
    chord(&mut window, Key::S);
    assert!(shows("The file has changed on disk")(&window));
    assert_eq!(std::fs::read(&path).unwrap(), theirs);
}

#[test]
fn a_draft_and_preferences_of_the_first_release_open() {
    let home = tempfile::tempdir().unwrap();
    let drafts = home.path().join("drafts/window123");
    std::fs::create_dir_all(&drafts).unwrap();
    std::fs::write(drafts.join("lock"), "").unwrap();
    let draft = r#"{"name":"mine","path":null,"saved":"()","text":"(title: \"Mine\")"}"#;
    std::fs::write(drafts.join("draft.json"), draft).unwrap();
    let preferences = r#"{"is_light": true, "recent": ["/studies/old.ron"]}"#;
    std::fs::write(home.path().join("preferences.json"), preferences).unwrap();

    let mut window = recovered(Some(home.path().to_owned()));
    assert_eq!(text(&window), r#"(title: "Mine")"#);
    assert!(!window.ctx.global_style().visuals.dark_mode);
    press(&mut window, "File");
    assert!(shows("Recent files")(&window));
}
