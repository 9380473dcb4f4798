//! An unused element, or a field that changes nothing, changes no result. Many of them turn off one of the engine's
//! shortcuts, so this also shows that each shortcut agrees with the long way.

use std::collections::HashMap;
use std::sync::Arc;

use flowgate::engine::Simulation;

use crate::harness::model;
use crate::random_scene::RandomScene;

const SCENES: u64 = 300;

/// Text to find in a random scene, and what to put after it.
const NO_OPS: &[(&str, &str)] = &[
    ("\nagents: {", r#""unused": (template: true, nodes: {"box": Pool()}),"#),
    ("\nnodes: {", r#""unused": Pool(start: 1, color: "green"),"#),
    (
        "\nnodes: {",
        r#""unused": Register(formula: "steady.queue + shifts.busy + arrive.count + p1"),"#,
    ),
    ("\nnodes: {", r#""unused": Register(formula: "time"),"#),
    ("\nresources: {", r#""unused": (failures: (uptime: 3, downtime: 1)),"#),
    (
        "\nblocks: {",
        r#""unused": Service(resource: "steady", time: 1, preempt: true), 
        "unused_too": Service(resource: "shifts", time: 1), "unused_end": Sink(),"#,
    ),
    (r#""steady": ("#, "on_shrink: Interrupt, "),
    ("Service(", "track_wait: true, "),
    ("Seize(", "track_wait: true, "),
    ("Sink(", "record_through_time: true, "),
    (r#""earned": Pool("#, "capacity: 1e9, "),
    (
        "\nconnections: [",
        r#"Activator(from: "earned", to: "p0", formula: ">-1"),"#,
    ),
    (
        "\nconnections: [",
        r#"Activator(from: "earned", to: "n0", formula: ">-1"),"#,
    ),
];

/// Every measure of a scene's first run, and the codes of its warnings.
fn results(text: &str) -> (HashMap<String, Option<f64>>, Vec<String>) {
    let model = Arc::new(model(text));
    let result = Simulation::new(Arc::clone(&model)).finish().unwrap().unwrap();
    let extras = result.extras.into_iter().map(|extra| (extra.name.text, extra.value));
    let measures = model.measure_names().into_iter().zip(result.values).chain(extras);
    let codes = result.warnings.into_iter().map(|warning| warning.code);
    (measures.collect(), codes.collect())
}

#[test]
fn no_result_changes() {
    for seed in 0..SCENES {
        let text = RandomScene::text(seed, seed % 3 == 0);
        let (measures, warnings) = results(&text);
        for (place, addition) in NO_OPS {
            let changed = text.replace(place, &format!("{place}{addition}"));
            let (changed_measures, changed_warnings) = results(&changed);
            assert_eq!(warnings, changed_warnings, "`{addition}` in\n{changed}");
            for (name, value) in &measures {
                let is_same = match (*value, changed_measures[name]) {
                    // A mean may be summed over other stretches of time, and so be rounded differently.
                    (Some(a), Some(b)) => (a - b).abs() <= 1e-12 * a.abs(),
                    (a, b) => a == b,
                };
                assert!(
                    is_same,
                    "`{addition}` makes {name} {:?}, not {value:?}, in\n{changed}",
                    changed_measures[name]
                );
            }
        }
    }
}

#[test]
fn many_scenes_are_simple() {
    let is_simple = |seed: &u64| {
        let text = RandomScene::text(*seed, false);
        !text.contains("template") && !text.contains("color")
    };
    assert!((0..SCENES).filter(is_simple).count() as u64 > SCENES / 3);
}
