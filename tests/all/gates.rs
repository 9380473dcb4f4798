//! Each kind of gate, driven by `FixedUpdate`.

use flowgate::engine::{Run, SimulationWorld};
use flowgate::model::{Input, InputAction};

use crate::harness::Headless;

/// A trigger gate whose two branches fire the sources `a` and `b`.
fn trigger_gate(fields: &str, [a, b]: [&str; 2], more: &str) -> Headless {
    Headless::new(&format!(
        r#"(run: (steps: 5000),
            nodes: {{"gate": Gate({fields}), "a": Source(), "b": Source(), "clock": Register(formula: "step")}},
            connections: [Trigger(from: "gate", to: "a", formula: "{a}"), Trigger(from: "gate", to: "b", formula: "{b}"), {more}])"#
    ))
}

/// What fires in each of the next steps: `A`, `B`, `*` for both or `-` for neither.
fn pattern(app: &mut Headless, steps: usize) -> String {
    let code = |app: &mut Headless| app.value("a.fired + 2 * b.fired").unwrap() as usize;
    let step = |_| {
        let before = code(app);
        ['-', 'A', 'B', '*'][code(app.ticks(1)) - before]
    };
    (0..steps).map(step).collect()
}

#[test]
fn deterministic_gates_follow_their_cycles() {
    for (branches, expected) in [
        (["2", "5"], "AABBBBBAABBBBB"),
        (["20%", "80%"], "ABBBBABBBB"),
        (["25%", "25%"], "AB--AB--"),
        (["120%", "150%"], "ABABABABB"),
        (["<3", "2..4"], "A*BB--"),
        (["==2", "else"], "BABB"),
        (["*", "50%"], "*A*A"),
    ] {
        assert_eq!(
            pattern(&mut trigger_gate("mode: Automatic", branches, ""), expected.len()),
            expected
        );
    }
}

#[test]
fn each_bag_holds_the_weights_in_a_new_order() {
    let mut app = trigger_gate("mode: Automatic, random: true", ["2", "5"], "");
    let bags: std::collections::HashSet<_> = (0..30).map(|_| pattern(&mut app, 7)).collect();
    assert!(bags.len() > 5);
    assert!(
        bags.iter()
            .all(|bag| bag.matches('A').count() == 2 && bag.matches('B').count() == 5),
        "{bags:?}"
    );
}

#[test]
fn random_gates_keep_their_shares() {
    for (branches, shares) in [
        (["20%", "30%"], [0.2, 0.3]),
        (["100%", "300%"], [0.25, 0.75]),
        (["<=3", "==6"], [0.5, 1.0 / 6.0]),
    ] {
        let mut app = trigger_gate("mode: Automatic, random: true", branches, "");
        app.ticks(5000);
        for (measure, share) in ["a.fired", "b.fired"].into_iter().zip(shares) {
            assert!(
                (app.value(measure).unwrap() / 5000.0 - share).abs() < 0.03,
                "{measure} of {branches:?}"
            );
        }
    }
}

#[test]
fn modes_decide_when_a_gate_acts() {
    let window = r#"Activator(from: "clock", to: "gate", formula: "2..3")"#;
    for (mode, expected) in [("Automatic", "--AB--"), ("Enabling", "--A---"), ("Passive", "------")] {
        assert_eq!(
            pattern(&mut trigger_gate(&format!("mode: {mode}"), ["1", "1"], window), 6),
            expected
        );
    }
}

#[test]
fn a_click_fires_an_interactive_gate_in_the_next_step() {
    let mut app = trigger_gate("mode: Interactive", ["1", "1"], "");
    assert_eq!(pattern(&mut app, 2), "--");
    let node = app.0.world_mut().inspect(|run| run.model().find("gate")).unwrap();
    app.0.world_mut().resource_mut::<Run>().add_input(Input {
        step: 0,
        node,
        action: InputAction::Click,
    });
    assert_eq!(pattern(&mut app, 2), "A-");
}

#[test]
fn a_sorting_gate_acts_for_each_token() {
    for ([a, b], [to_a, to_b]) in [
        (["1", "4"], [4.0, 16.0]),
        (["30%", "20%"], [6.0, 4.0]),
        (["<=3", "else"], [6.0, 14.0]),
    ] {
        Headless::new(&format!(
            r#"(nodes: {{"job": Source(), "gate": Gate(), "a": Pool(), "b": Pool()}},
                connections: [Flow(from: "job", to: "gate", formula: 10),
                    Flow(from: "gate", to: "a", formula: "{a}"), Flow(from: "gate", to: "b", formula: "{b}")])"#
        ))
        .ticks(2)
        .has(&[("a", to_a), ("b", to_b), ("gate.lost", 20.0 - to_a - to_b)]);
    }
}
