//! Watching a run, which the window's own world makes.

use egui_kittest::kittest::{NodeT, Queryable};
use flowgate::app::egui::Key;
use flowgate::app::egui::accesskit::Role;
use flowgate::app::{Selection, Token};
use flowgate::engine::{Run, Simulation, SimulationWorld};
use flowgate::examples;
use flowgate::model::Model;

use super::window::*;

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
fn pausing_at_the_fastest_speed_stops_where_the_engine_is() {
    let mut window = window(&SHOP.replace("steps: 20", "steps: 1000000000"));
    let speed = window.get_by_role_and_label(Role::Slider, "Speed").rect();
    drag(&mut window, speed.center(), speed.right_center());
    press(&mut window, "Play or pause");
    until(&mut window, |window| !shows("step 0")(window));
    press(&mut window, "Play or pause");
    until(&mut window, |window| playback(window).settled_step().is_some());
    let step = playback(&window).settled_step().unwrap();
    assert!((1..1_000_000_000).contains(&step));
    press(&mut window, "Step forward");
    until(&mut window, reaches(step + 1));
}

#[test]
fn run_to_end_can_be_paused_and_the_timeline_shows_where_the_run_is() {
    let mut window = window(&SHOP.replace("steps: 20", "steps: 1000000000"));
    press(&mut window, "Run to end");
    let timeline = |window: &Window| {
        let slider = window.get_by_role_and_label(Role::Slider, "Timeline");
        slider.accesskit_node().numeric_value().unwrap() as u64
    };
    assert_eq!(timeline(&window), playback(&window).reached());
    keys(&mut window, &[Key::Space]);
    let step = playback(&window).settled_step().unwrap();
    assert!((1..1_000_000_000).contains(&step));
    window.run_steps(5);
    assert_eq!(window.state().world().resource::<Run>().step(), step);
    assert_eq!(timeline(&window), step);
}

#[test]
fn a_step_that_takes_very_long_does_not_freeze_the_window() {
    let mut window =
        window(r#"(blocks: {"in": Source(frequency: 0.5), "spin": Delay(time: 1e-9, next_block: "spin")})"#);
    keys(&mut window, &[Key::Period, Key::Space]);
    assert_eq!(playback(&window).settled_step(), Some(0));
    press(&mut window, "Converter");
    assert!(text(&window).contains("Converter"));
}

#[test]
fn the_run_on_the_canvas_gives_the_results_of_the_command_line() {
    // Nobody is ever served, which the drain learns only when the last shift has begun.
    let stuck = r#"(
        run: (steps: 10, drain: true),
        schedules: {"shift": (every: 100, values: [0, 0, 0])},
        resources: {"clerk": (capacity: "shift")},
        blocks: {"in": Source(frequency: 2), "serve": Service(resource: "clerk", time: 1), "out": Sink()},
    )"#;
    for scene in [examples::ALL[0].text, stuck] {
        let mut window = window(scene);
        press(&mut window, "Play or pause");
        until(&mut window, |window| playback(window).reached() > 5);
        press(&mut window, "Run to end");
        until(&mut window, |window| playback(window).settled_step().is_some());
        let shown = window.state_mut().world_mut().inspect(|run| run.result());
        assert_eq!(
            Simulation::new(Model::from_ron(scene).unwrap()).finish(),
            Ok(Some(shown))
        );
    }
}

#[test]
fn moving_objects_are_entities_and_a_paused_window_comes_to_rest() {
    let mut window = window(SHOP);
    let tokens = |window: &mut Window| {
        let world = window.state_mut().world_mut();
        world.query::<&Token>().iter(world).count()
    };
    keys(&mut window, &[Key::Period]);
    assert_eq!(tokens(&mut window), 0);
    // The first object goes from the source to the service at 2.
    keys(&mut window, &[Key::Period]);
    assert_eq!(tokens(&mut window), 1);
    window.run_steps(20);
    assert_eq!(tokens(&mut window), 0);
    assert!(!window.ctx.has_requested_repaint());
}

#[test]
fn an_object_in_a_list_is_followed_with_its_history() {
    let mut window = window(&SHOP.replace(r#""work": 1"#, r#""work": 9"#));
    press(&mut window, "Run to end");
    click_on(&mut window, "clerk");
    // The third came at 6, and has been served since the second left at 20.
    // The row is below the fold, where a pointer would have to scroll first.
    window.get_by_label_contains("#3").click_accesskit();
    until(&mut window, shows("got clerk"));
    assert_eq!(window.state().world().resource::<Selection>().followed, Some(3));
    assert!(shows("busy until 29")(&window));
}

#[test]
fn a_scene_with_a_start_shows_dates() {
    let mut window = window(&SHOP.replace("steps: 20", r#"start: "2027-01-04 09:00", unit: "h", steps: 20"#));
    assert!(shows("Mon 2027-01-04 09:00")(&window));
    press(&mut window, "Run to end");
    assert!(shows("Tue 2027-01-05 05:00")(&window));
}
