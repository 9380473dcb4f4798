//! The schedule of a step: an app's own systems in it, and the budget that it runs under.

use bevy::prelude::*;
use flowgate::prelude::*;

use crate::harness::{Headless, model};

const MINE: &str = r#"(nodes: {"mine": Source(), "ore": Pool()}, connections: [Flow(from: "mine", to: "ore")])"#;

#[derive(Resource, Default)]
struct Seen(Vec<(Stage, f64, f64)>);

fn watch_stages(app: &mut Headless) {
    app.0.init_resource::<Seen>();
    for pair in Stage::ALL.windows(2) {
        let stage = pair[0];
        let note = move |mut inspect: Inspect, mut seen: ResMut<Seen>| {
            inspect.run(|run| {
                seen.0
                    .push((stage, run.value("mine.fired").unwrap(), run.value("ore").unwrap()))
            });
        };
        app.0
            .add_systems(SimStep, note.after(stage).before(pair[1]).run_if(stage_ended(stage)));
    }
}

#[test]
fn systems_run_between_the_stages_of_every_step() {
    let mut app = Headless::new(MINE);
    watch_stages(&mut app);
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
