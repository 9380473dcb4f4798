//! The input is a formula. Its first character picks where it stands.
#![no_main]

const PLACES: [&str; 8] = ["4", "x + 1", "obj.size", "2", "50%", ">=1", "+1", "cash"];

libfuzzer_sys::fuzz_target!(|input: &str| {
    let mut characters = input.chars();
    let mut formulas = PLACES;
    formulas[characters.next().map_or(0, |first| first as usize % PLACES.len())] = characters.as_str();
    let [param, register, time, flow, branch, activator, modifier, measure] = formulas;
    flowgate_fuzz::load_and_run(&format!(
        r#"(params: {{"list": [1, 2], "x": {param:?}}},
            blocks: {{"arrive": Source(rate: 1, template: {{"size": 2}}), "wait": Delay(time: {time:?}), "leave": Sink()}},
            nodes: {{"job": Source(), "gate": Gate(), "cash": Pool(), "dial": Register(formula: {register:?})}},
            connections: [
                Flow(from: "job", to: "gate", formula: {flow:?}, name: "pay"),
                Flow(from: "gate", to: "cash", formula: {branch:?}),
                Activator(from: "dial", to: "job", formula: {activator:?}),
                Modifier(from: "cash", to: "pay", formula: {modifier:?}),
            ],
            measures: {{"result": {measure:?}}})"#
    ));
});
