//! The ways in and out: the command line, a Bevy `App`, the log and the report.

use std::process::{Command, Stdio};

use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use flowgate::engine::{FlowgatePlugin, Pace, Run, SimulationWorld, Status};

use crate::timing::{Filter, fastest, model, shown};

/// Scenes of each kind, by path, with the steps of one timing.
const LONG: [(&str, u64); 4] = [
    ("benches/speed/scenes/mm1.ron", 2_000_000),
    ("benches/speed/scenes/economy.ron", 100_000),
    ("scenes/two_agents.ron", 500_000),
    ("scenes/clinic.ron", 500_000),
];

/// The seconds of `flowgate run` on one thread, from the start of the process to its end.
fn command_line(scene: &str, flags: &[&str]) -> f64 {
    let mut command = Command::new(env!("CARGO_BIN_EXE_flowgate"));
    command
        .args(["run", scene, "--threads", "1"])
        .args(flags)
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    // Status 1 is an expectation that does not hold at another length.
    fastest(|| {
        assert!(matches!(
            command.status().expect("the command starts").code(),
            Some(0 | 1)
        ))
    })
}

/// The seconds of one run in an `App` that takes this many steps in each frame.
fn in_app(scene: &str, steps: u64, steps_per_tick: u64) -> f64 {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, FlowgatePlugin))
        .insert_resource(TimeUpdateStrategy::FixedTimesteps(1));
    app.insert_resource(Pace { steps_per_tick });
    app.world_mut().load_model(model(
        &std::fs::read_to_string(scene).expect("the scene is there"),
        Some(steps),
    ));
    fastest(|| {
        app.world_mut().restart(0);
        while *app.world().resource::<Run>().status() == Status::Running {
            app.update();
        }
    })
}

pub fn all(filter: &Filter) {
    filter.case("way", "a small scene", || {
        shown(command_line("scenes/clinic.ron", &["--runs", "1"]))
    });
    for (scene, steps) in LONG {
        filter.case("way", scene.rsplit('/').next().unwrap_or(scene), || {
            let (app, flags) = (
                in_app(scene, steps, 10_000),
                ["--runs", "1", "--steps", &steps.to_string()],
            );
            let command = command_line(scene, &flags);
            format!(
                "{} by command, {} in an App: {:.2} of its speed",
                shown(command),
                shown(app),
                command / app
            )
        });
    }
    for flag in ["--log", "--out"] {
        filter.case("way", flag, || {
            let folder = tempfile::tempdir().expect("there is a folder for temporary files");
            let place = folder.path().join("written").display().to_string();
            let [without, with] = [&["--runs", "1000"][..], &["--runs", "1000", flag, &place]]
                .map(|flags| shown(command_line("scenes/clinic.ron", flags)));
            format!("{with} for 1,000 runs, and {without} without")
        });
    }
}
