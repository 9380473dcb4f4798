//! The schedule of a step: an app's own systems in it, and the budget that it runs under.

use std::time::Duration;

use bevy::prelude::*;
use flowgate::prelude::*;

use crate::harness::{Headless, model};
use crate::random_scene::RandomScene;

const MINE: &str = r#"(nodes: {"mine": Source(), "ore": Pool()}, connections: [Flow(from: "mine", to: "ore")])"#;

#[derive(Resource, Default)]
struct Seen(Vec<(Stage, f64, f64)>);

fn watch_stages(app: &mut Headless, [first, second]: [&'static str; 2]) {
    app.0.init_resource::<Seen>();
    for pair in Stage::ALL.windows(2) {
        let stage = pair[0];
        let note = move |mut inspect: Inspect, mut seen: ResMut<Seen>| {
            inspect.run(|run| {
                seen.0
                    .push((stage, run.value(first).unwrap(), run.value(second).unwrap()))
            });
        };
        app.0
            .add_systems(SimStep, note.after(stage).before(pair[1]).run_if(stage_ended(stage)));
    }
}

#[test]
fn systems_run_between_the_stages_of_every_step() {
    let mut app = Headless::new(MINE);
    watch_stages(&mut app, ["mine.fired", "ore"]);
    app.world().insert_resource(Pace { steps_per_tick: 3 });
    let step = |before: f64| {
        [
            (Stage::Advance, before, before),
            (Stage::Gates, before, before),
            (Stage::Flow, before + 1.0, before),
            (Stage::Settle, before + 1.0, before + 1.0),
        ]
    };
    assert_eq!(
        app.ticks(1).world().resource::<Seen>().0,
        [0.0, 1.0, 2.0].map(step).concat()
    );
}

#[test]
fn the_plugin_runs_in_the_schedule_that_it_is_given() {
    let mut app = App::new();
    app.add_plugins(FlowgatePlugin::in_schedule(Update));
    app.world_mut().load_model(model(MINE));
    app.update();
    app.update();
    assert_eq!(app.world_mut().inspect(|run| run.value("ore")), Some(2.0));
}

/// An app whose engine stops at the first chance in each frame.
fn starved(text: &str, steps_per_tick: u64) -> Headless {
    let mut app = Headless::new(text);
    let mut budget = FrameBudget::new(Duration::ZERO);
    budget.give_up_after = Duration::MAX;
    app.0.insert_resource(budget).insert_resource(Pace { steps_per_tick });
    app
}

fn run(app: &mut Headless) -> &Run {
    app.world().resource()
}

#[test]
fn a_budget_changes_no_result() {
    let mut stops_within_steps = 0;
    for seed in 0..120 {
        let text = RandomScene::text(seed, false);
        let expected = Simulation::new(model(&text)).finish().unwrap();
        let mut app = starved(&text, [1, 7, u64::MAX][seed as usize % 3]);
        app.world().insert_resource(MaxObjectEntities(0));
        while *run(app.ticks(1)).status() == Status::Running {
            stops_within_steps += u32::from(run(&mut app).is_mid_step());
        }
        assert!(Some(app.world().inspect(|run| run.result())) == expected, "{text}");
    }
    assert!(stops_within_steps > 1000);
}

#[test]
fn a_long_step_takes_many_frames_and_can_be_paused() {
    let mut app = starved(
        r#"(blocks: {"arrive": Source(at: [1], batch: 200), "leave": Sink()})"#,
        1,
    );
    watch_stages(&mut app, ["arrive.count", "leave.count"]);
    let so_far = app.ticks(3).ticks(3).value("leave.count").unwrap();
    assert!(0.0 < so_far && so_far < 200.0);
    assert!(run(&mut app).is_mid_step() && run(&mut app).step() == 0);

    app.world().insert_resource(Pace { steps_per_tick: 0 });
    app.ticks(1).has(&[("leave.count", so_far)]);
    app.world().insert_resource(Pace { steps_per_tick: 1 });
    while run(app.ticks(1)).step() == 0 {}
    let once = Stage::ALL.map(|stage| (stage, 200.0, 200.0));
    assert_eq!(app.world().resource::<Seen>().0, once[..4]);
}

#[test]
fn work_that_cannot_be_split_is_given_up() {
    let text = r#"(blocks: {"arrive": Source(at: [1]),
        "spin": SelectOutput(code_condition: "true", true_block: "spin", false_block: "leave"), "leave": Sink()})"#;
    let mut app = starved(text, 1);
    app.world().resource_mut::<FrameBudget>().give_up_after = Duration::ZERO;
    while *run(app.ticks(1)).status() == Status::Running {}
    assert!(matches!(run(&mut app).status(), Status::Failed(error) if error.cause.contains("too long to watch")));
}
