//! The Results and Experiments tabs.

use egui_kittest::kittest::Queryable;
use flowgate::app::egui::accesskit::Role;

use super::window::*;

/// The inspector has a field of the same name.
fn start(window: &mut Window) {
    window.get_by_role_and_label(Role::Button, "Start").click();
    window.run_steps(3);
}

#[test]
fn results_and_experiments_run_beside_the_window() {
    let mut window = window(SHOP);
    press(&mut window, "Run 30 times");
    until(&mut window, shows("served 9"));
    press(&mut window, "Experiments");
    start(&mut window);
    // A service of 4 finishes at 6, 10, 14 and 18.
    until(&mut window, shows("work = 4"));
    assert!(shows("-5")(&window) && shows("lower")(&window));
}

#[test]
fn results_say_in_how_many_runs_a_measure_was_present_and_bound_what_never_happened() {
    let mut window = window(
        r#"(
            run: (steps: 3),
            blocks: {"in": Source(at: [1]), "stay": Delay(time: "choice([1, 9])"), "out": Sink()},
            measures: {"took": "out.through_time.mean", "crowded": "in.count > 1"},
        )"#,
    );
    press(&mut window, "Run 30 times");
    until(&mut window, shows("took 1"));
    let label = |start| {
        let mut rows = window.query_all_by(|node| node.label().is_some_and(|label| label.starts_with(start)));
        egui_kittest::kittest::NodeT::accesskit_node(&rows.next().unwrap())
            .label()
            .unwrap()
    };
    assert!(label("took 1").contains("of 30 runs"));
    // Wilson's upper end for no hits in 30 is z² / (30 + z²).
    assert!(label("crowded 0").contains("0.11"), "{}", label("crowded 0"));
}

#[test]
fn a_scenario_that_stops_is_named_beside_the_results_of_the_others() {
    let mut window = window(&SHOP.replace(r#"time: "work""#, r#"time: "work == 3 ? -step : work""#));
    press(&mut window, "Experiments");
    start(&mut window);
    until(&mut window, shows("A scenario has no results"));
    assert!(shows("work = 3")(&window) && shows("work = 4")(&window) && shows("lower")(&window));
}

#[test]
fn a_search_with_no_winner_shows_its_nearest_miss() {
    let mut window = window(SHOP);
    press(&mut window, "Experiments");
    let menu = window.get_by(|node| node.role() == Role::ComboBox && node.value().as_deref() == Some("Compare all"));
    menu.click();
    window.run_steps(3);
    press(&mut window, "Maximise");
    type_into(&mut window, "A measure, or a formula of them", "clerk.utilization");
    type_into(&mut window, "A condition to meet, if any", "leave.count > 100");
    start(&mut window);
    until(&mut window, shows("No winner"));
    assert!(shows("The nearest is work = ")(&window) && shows("does not hold: leave.count is 9")(&window));
}

#[test]
fn exporting_a_report_asks_before_it_replaces_a_file_of_the_user() {
    let folder = tempfile::tempdir().unwrap();
    let [scene, summary, trials] = ["shop.ron", "summary.csv", "trials.csv"].map(|name| folder.path().join(name));
    for (path, text) in [(&scene, SHOP), (&summary, "mine"), (&trials, "mine")] {
        std::fs::write(path, text).unwrap();
    }
    let mut window = window_on_file(&scene, None);
    press(&mut window, "Run 30 times");
    until(&mut window, shows("served 9"));
    for (answer, is_kept) in [("Cancel", true), ("Replace", false)] {
        press(&mut window, "Export report…");
        until(&mut window, shows("Selected directory"));
        window.run_steps(5);
        window.get_by_label_contains("Open").click();
        until(&mut window, shows("Replace these files?"));
        window.run_steps(3);
        press(&mut window, answer);
        assert_eq!(std::fs::read_to_string(&summary).unwrap() == "mine", is_kept);
        assert_eq!(std::fs::read_to_string(&trials).unwrap(), "mine");
    }
}

#[test]
fn key_figures_head_the_results() {
    let mut window = window(&SHOP.replace("    measures:", r#"key_figures: ["arrive.count"], measures:"#));
    press(&mut window, "Run 30 times");
    until(&mut window, shows("Key figures"));
    let top = |label| window.get_by_label(label).rect().top();
    assert!(top("arrive.count 10") < top("Other measures") && top("Other measures") < top("served 9"));
}
