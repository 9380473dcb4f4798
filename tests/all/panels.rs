//! The app's panels, driven as a person would, with no GPU.

use std::path::{Path, PathBuf};

use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use flowgate::app::egui::accesskit::Role;
use flowgate::app::egui::{self, Key, Modifiers, Pos2};
use flowgate::app::{Document, Tab, Workbench, show};

const SHOP: &str = r#"(
    run: (steps: 20),
    params: {"work": 1},
    sliders: {"work": (1, 9, 1)},
    resources: {"clerk": (capacity: 1)},
    blocks: {
        "arrive": Source(frequency: 2),
        "serve": Service(resource: "clerk", time: "work"),
        "leave": Sink(),
    },
    nodes: {"button": Source(mode: Interactive), "coins": Pool()},
    connections: [Flow(from: "button", to: "coins", formula: 7)],
    measures: {"served": "leave.count"},
)
"#;

type Window = Harness<'static, Workbench>;

fn window_on(bench: Workbench) -> Window {
    let mut window = Harness::builder()
        .with_size([1440.0, 900.0])
        .with_step_dt(0.05)
        .build_ui_state(show, bench);
    window.run_steps(4);
    window
}

fn window(text: &str) -> Window {
    window_on(Workbench::new(Document::new(text, "shop", None), None, || {}))
}

fn window_on_file(path: &Path, home: Option<PathBuf>) -> Window {
    let mut bench = Workbench::new(Document::new("()", "untitled", None), home, || {});
    bench.open(path).unwrap();
    window_on(bench)
}

/// Draws frames until another thread has done its part.
#[track_caller]
fn until(window: &mut Window, is_done: impl Fn(&Window) -> bool) {
    let is_reached = (0..3000).any(|_| {
        window.step();
        std::thread::sleep(std::time::Duration::from_millis(10));
        is_done(window)
    });
    assert!(
        is_reached,
        "it never happened, with this text: {}",
        window.state().document.text()
    );
}

fn shows(text: &str) -> impl Fn(&Window) -> bool {
    move |window| window.query_all_by_label_contains(text).next().is_some()
}

fn reaches(step: u64) -> impl Fn(&Window) -> bool {
    move |window| window.state().settled_step() == Some(step)
}

fn press(window: &mut Window, label: &str) {
    window.get_by_label(label).click();
    window.run_steps(3);
}

fn button(pos: Pos2, pressed: bool) -> egui::Event {
    egui::Event::PointerButton {
        pos,
        button: egui::PointerButton::Primary,
        pressed,
        modifiers: Modifiers::NONE,
    }
}

fn drag(window: &mut Window, from: Pos2, to: Pos2) {
    let way = [0.5, 1.0].map(|share| egui::Event::PointerMoved(from.lerp(to, share)));
    for event in [egui::Event::PointerMoved(from), button(from, true)]
        .into_iter()
        .chain(way)
        .chain([button(to, false)])
    {
        window.event(event);
        window.step();
    }
    // Long enough that the next click is no double click.
    window.run_steps(8);
}

fn click_on(window: &mut Window, name: &str) {
    let at = window.state().position_of(name).unwrap();
    drag(window, at, at);
}

fn type_into(window: &mut Window, label: &str, text: &str) {
    window
        .query_all_by_label(label)
        .find(|node| {
            matches!(
                egui_kittest::kittest::NodeT::accesskit_node(node).role(),
                Role::TextInput | Role::MultilineTextInput
            )
        })
        .unwrap()
        .focus();
    window.run_steps(2);
    window.key_press_modifiers(Modifiers::COMMAND, Key::A);
    window.event(egui::Event::Text(text.into()));
    window.run_steps(3);
}

fn text(window: &Window) -> &str {
    window.state().document.text()
}

#[test]
fn the_palette_adds_an_element_and_undo_takes_it_back() {
    let mut window = window(SHOP);
    press(&mut window, "Converter");
    assert!(text(&window).contains(r#""converter": Converter(mode: Automatic)"#));
    window.key_press_modifiers(Modifiers::COMMAND, Key::Z);
    window.run_steps(2);
    assert_eq!(text(&window), SHOP);
}

#[test]
fn the_inspector_checks_and_completes_a_formula_as_it_is_typed() {
    let mut window = window(SHOP);
    click_on(&mut window, "serve");
    type_into(&mut window, "Time", "2 * wor");
    assert!(shows("Did you mean `work`?")(&window));
    window.key_press(Key::Tab);
    window.run_steps(3);
    assert!(text(&window).contains(r#"time: "2 * work""#));
    assert_eq!(window.state().document.errors().count(), 0);
    assert!(window.state_mut().document.undo());
    assert_eq!(text(&window), SHOP, "all of the typing is one step");
}

#[test]
fn the_inspector_renames_on_enter() {
    let mut window = window(SHOP);
    click_on(&mut window, "clerk");
    type_into(&mut window, "Name", "staff");
    window.key_press(Key::Enter);
    window.run_steps(3);
    assert_eq!(text(&window), SHOP.replace("clerk", "staff"));
}

fn keys(window: &mut Window, keys: &[Key]) {
    for key in keys {
        window.key_press(*key);
        window.run_steps(3);
    }
}

fn write(window: &mut Window, text: &str) {
    window.event(egui::Event::Text(text.into()));
    window.run_steps(3);
}

#[test]
fn tab_goes_on_from_a_new_name_and_typing_replaces_what_was_there() {
    let mut window = window(SHOP);
    click_on(&mut window, "arrive");
    keys(&mut window, &[Key::F2]);
    for words in ["enter", "Come in", "5"] {
        write(&mut window, words);
        keys(&mut window, &[Key::Tab]);
    }
    assert!(
        text(&window).contains(r#""enter": Source(frequency: 5, label: "Come in")"#),
        "{}",
        text(&window)
    );
}

#[test]
fn a_new_param_is_named_at_once_and_tab_leaves_a_whole_name_alone() {
    let mut window = window(SHOP);
    press(&mut window, "Add param");
    write(&mut window, "workload");
    keys(&mut window, &[Key::Tab]);
    write(&mut window, "2 * wo");
    // The Tab comes in the very next frame.
    window.event(egui::Event::Text("rk".into()));
    keys(&mut window, &[Key::Tab]);
    assert!(
        text(&window).contains(r#""workload": "2 * work"}"#),
        "{}",
        text(&window)
    );
    assert!(window.get_by_label("Remove workload").is_focused());
}

#[test]
fn a_long_formula_wraps_and_enter_ends_it() {
    let mut window = window(SHOP);
    click_on(&mut window, "serve");
    let formula = "work + ".repeat(12) + "1";
    type_into(&mut window, "Time", &formula);
    keys(&mut window, &[Key::Enter]);
    let field = window.get_by_role_and_label(Role::MultilineTextInput, "Time");
    assert!(field.rect().height() > 40.0 && !field.is_focused());
    assert!(text(&window).contains(&format!("time: \"{formula}\"")));
}

#[test]
fn the_help_of_a_field_does_not_move_the_others() {
    let mut window = window(SHOP);
    let before = window.get_by_label("Add param").rect();
    type_into(&mut window, "Steps", "30");
    assert_eq!(window.get_by_label("Add param").rect(), before);
}

#[test]
fn space_ticks_the_box_that_has_the_focus() {
    let mut window = window(SHOP);
    window.get_by_role_and_label(Role::CheckBox, "Drain").focus();
    window.run_steps(2);
    keys(&mut window, &[Key::Space]);
    assert!(text(&window).contains("drain: true"));
}

#[test]
fn escape_closes_a_menu_and_calls_a_drag_off() {
    let mut window = window(SHOP);
    press(&mut window, "File");
    assert!(shows("Save as")(&window));
    keys(&mut window, &[Key::Escape]);
    assert!(!shows("Save as")(&window));

    let from = window.state().position_of("serve").unwrap();
    let to = from + egui::vec2(0.0, 80.0);
    for event in [
        egui::Event::PointerMoved(from),
        button(from, true),
        egui::Event::PointerMoved(to),
    ] {
        window.event(event);
        window.run_steps(2);
    }
    assert_ne!(window.state().position_of("serve"), Some(from));
    keys(&mut window, &[Key::Escape]);
    window.event(button(to, false));
    window.run_steps(2);
    assert_eq!(text(&window), SHOP);
}

#[test]
fn the_finder_starts_empty_and_puts_an_exact_title_first() {
    let mut window = window(SHOP);
    for name in ["end", "end_2"] {
        let key = egui::Event::Key {
            key: Key::A,
            physical_key: None,
            pressed: true,
            repeat: false,
            modifiers: Modifiers::NONE,
        };
        window.input_mut().events.extend([egui::Event::Text("a".into()), key]);
        window.run_steps(3);
        write(&mut window, "end");
        keys(&mut window, &[Key::Enter]);
        assert!(
            text(&window).contains(&format!("\"{name}\": End(")),
            "{}",
            text(&window)
        );
    }
}

#[test]
fn a_chart_ends_on_the_present_step() {
    let mut window = window(r#"(run: (steps: 100000), charts: ["step + 40"])"#);
    for step in 1..=3 {
        press(&mut window, "Step forward");
        until(&mut window, reaches(step));
    }
    window.run_steps(2);
    assert!(window.query_by_label("43").is_some());
}

#[test]
fn an_edit_replays_the_run_to_the_same_step() {
    let mut window = window(SHOP);
    press(&mut window, "Run to end");
    until(&mut window, reaches(20));
    click_on(&mut window, "clerk");
    // Nine services of 1 have been done by 20.
    until(&mut window, shows("45.0%"));
    let slider = window.get_by_role_and_label(Role::Slider, "work").rect();
    drag(&mut window, slider.center(), slider.right_center());
    assert!(text(&window).contains(r#""work": 9"#));
    // The clerk is now busy from 2 on.
    until(&mut window, shows("90.0%"));
    let timeline = window.get_by_role_and_label(Role::Slider, "Timeline").rect();
    drag(&mut window, timeline.right_center(), timeline.center());
    until(&mut window, shows("80.0%"));
    assert!(reaches(10)(&window));
}

#[test]
fn a_click_fires_an_interactive_node_and_a_measure_can_be_charted() {
    let mut window = window(SHOP);
    click_on(&mut window, "button");
    until(&mut window, shows("Fire in the next step"));
    press(&mut window, "Fire in the next step");
    press(&mut window, "Step forward");
    until(&mut window, reaches(1));
    until(&mut window, |window| window.query_all_by_label("7").count() == 2);
    press(&mut window, "Chart button.total");
    assert!(text(&window).contains(r#"charts: ["clerk.queue", "coins", "button.total"]"#));
}

#[test]
fn playing_pauses_when_a_condition_comes_true() {
    let mut window = window(SHOP);
    type_into(&mut window, "Pause when", "leave.count >= 3");
    press(&mut window, "Play or pause");
    until(&mut window, reaches(7));
    window.run_steps(20);
    assert!(reaches(7)(&window));
}

#[test]
fn results_and_experiments_run_beside_the_window() {
    let mut window = window(SHOP);
    press(&mut window, "Run 30 times");
    until(&mut window, shows("served 9"));
    press(&mut window, "Experiments");
    press(&mut window, "Start");
    // A service of 4 finishes at 6, 10, 14 and 18.
    until(&mut window, shows("work = 4"));
    assert!(shows("-5")(&window) && shows("lower")(&window));
}

#[test]
fn a_problem_is_listed_and_leads_to_its_element() {
    let mut window = window(&SHOP.replace("resource: \"clerk\"", "resource: \"clark\""));
    press(&mut window, "Problems (1)");
    window
        .query_all_by_label_contains("Line 8: There is no resource `clark`")
        .next()
        .unwrap()
        .click();
    window.run_steps(3);
    assert_eq!(window.state().selection.len(), 1);
    assert!(shows("Waits for a resource")(&window));
}

#[test]
fn the_text_tab_edits_the_same_scene() {
    let mut window = window(SHOP);
    window.state_mut().tab = Tab::Text;
    window.run_steps(3);
    type_into(&mut window, "Scene text", r#"(nodes: {"gold": Pool()})"#);
    assert!(window.state().position_of("gold").is_some() && window.state().position_of("serve").is_none());
}

#[test]
fn the_command_palette_runs_commands() {
    let mut window = window(SHOP);
    window.key_press_modifiers(Modifiers::COMMAND, Key::K);
    window.run_steps(3);
    window.event(egui::Event::Text("tidy".into()));
    window.run_steps(2);
    window.key_press(Key::Enter);
    window.run_steps(2);
    assert!(text(&window).contains("layout: {"));
}

#[test]
fn a_file_changed_on_disk_reloads_but_never_over_unsaved_edits() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("shop.ron");
    std::fs::write(&path, SHOP).unwrap();
    let mut window = window_on_file(&path, None);
    let good = window.state().document.model().unwrap().clone();
    std::fs::write(&path, "(blocks: {").unwrap();
    until(&mut window, shows("no closing"));
    assert!(std::sync::Arc::ptr_eq(window.state().document.model().unwrap(), &good));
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

    // A process that another test is starting may hold the draft's lock for a moment.
    let mut windows = (0..100).map(|_| {
        window_on(Workbench::new(
            Document::new("()", "untitled", None),
            home.clone(),
            || {},
        ))
    });
    let mut window = windows.find(|window| shows("Recover unsaved work?")(window)).unwrap();
    press(&mut window, "Recover");
    assert_eq!(text(&window), unsaved);
    assert!(window.state().document.is_modified());
}

#[test]
fn pausing_at_the_fastest_speed_stops_where_the_engine_is() {
    let mut window = window(&SHOP.replace("steps: 20", "steps: 1000000000"));
    let speed = window.get_by_role_and_label(Role::Slider, "Speed").rect();
    drag(&mut window, speed.center(), speed.right_center());
    press(&mut window, "Play or pause");
    until(&mut window, |window| !shows("step 0")(window));
    press(&mut window, "Play or pause");
    until(&mut window, |window| window.state().settled_step().is_some());
    let step = window.state().settled_step().unwrap();
    assert!((1..1_000_000_000).contains(&step));
    press(&mut window, "Step forward");
    until(&mut window, reaches(step + 1));
}
