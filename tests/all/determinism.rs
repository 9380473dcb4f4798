//! A result depends on the scene, the seed and the run's index alone.

use std::sync::Arc;

use flowgate::engine::{RunResult, Simulation, SimulationWorld, Status};
use flowgate::experiment::{Control, Study};

use crate::harness::{Headless, model};
use crate::random_scene::RandomScene;

const RUNS: u64 = 3;

fn in_strides(simulation: &mut Simulation, run: u64, stride: u64) -> RunResult {
    simulation.restart(run);
    while simulation.advance(stride) == &Status::Running {}
    simulation.finish().unwrap().unwrap()
}

/// `reused` has run other scenes before.
fn agrees_every_way(text: &str, reused: &mut Simulation) {
    let model = Arc::new(model(text));
    let fresh = |run| in_strides(&mut Simulation::new(Arc::clone(&model)), run, u64::MAX);
    let merged: Vec<_> = (0..RUNS).map(fresh).collect();

    reused.load(Arc::clone(&model));
    for (run, stride) in [(2, 1), (1, 7), (0, u64::MAX)] {
        assert!(
            in_strides(reused, run, stride) == merged[run as usize],
            "strides of {stride} differ:\n{text}"
        );
    }

    let mut app = Headless::new(text);
    while app.0.world_mut().inspect(|run| run.run().status() == &Status::Running) {
        // Reading the results on the way must not change them.
        app.ticks(50).0.world_mut().inspect(|run| run.result());
    }
    assert!(
        app.0.world_mut().inspect(|run| run.result()) == merged[0],
        "FixedUpdate differs:\n{text}"
    );

    for threads in [1, 3] {
        let (study, mut results) = (
            Study {
                runs: 0..RUNS,
                ..Study::new(vec![Arc::clone(&model).into()])
            },
            Vec::new(),
        );
        study
            .run_with(&Control::new(threads), |outcome| results.push(outcome.result.clone()))
            .unwrap();
        assert!(results == merged, "{threads} threads differ:\n{text}");
    }
}

#[test]
fn examples_agree_every_way() {
    let mut reused = Simulation::new(model("()"));
    flowgate::examples::ALL
        .iter()
        .for_each(|example| agrees_every_way(example.text, &mut reused));
}

#[test]
fn random_scenes_agree_every_way() {
    let mut reused = Simulation::new(model("()"));
    (0..500).for_each(|seed| agrees_every_way(&RandomScene::text(seed, seed % 3 == 0), &mut reused));
}

#[test]
fn another_block_or_server_leaves_the_arrivals_alone() {
    let arrivals = |servers: u32, before: &str| {
        Headless::new(&format!(
            r#"(resources: {{"desk": (capacity: {servers})}}, nodes: {{"instants": Pool()}}, blocks: {{{before}
                "arrive": Source(poisson_rate: 1, set: {{"instants": "instants + time"}}),
                "work": Service(resource: "desk", time: "random()"), "leave": Sink()}})"#
        ))
        .ticks(100)
        .value("instants")
        .unwrap()
    };
    assert_eq!(
        arrivals(1, ""),
        arrivals(2, r#""other": Source(poisson_rate: 1, next_block: "work"),"#)
    );
}
