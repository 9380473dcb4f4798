//! Times the engine: `cargo bench --no-default-features -- [FILTER…]`.
//!
//! A case is named `group/case`, and runs if its name contains any filter. See docs/performance.md for the figures.

mod features;
mod sizes;
mod timing;
mod ways;

use std::hint::black_box;
use std::sync::Arc;

use flowgate::engine::Simulation;
use flowgate::experiment::{Control, Scenario, Study, Variant};
use flowgate::model::{Model, Overrides};
use flowgate::scene::Scene;
use timing::{Filter, each, fastest, model, shown};

/// The four reference models, each with the steps of one timing.
const MODELS: [(&str, &str, u64); 4] = [
    ("mm1", include_str!("scenes/mm1.ron"), 2_000_000),
    ("line", include_str!("scenes/line.ron"), 200_000),
    ("crowd", include_str!("scenes/crowd.ron"), 2_000),
    ("economy", include_str!("scenes/economy.ron"), 100_000),
];

fn main() {
    if sizes::serve_as_child() {
        return;
    }
    let filter = Filter::from_arguments();
    models(&filter);
    features::all(&filter);
    sizes::all(&filter);
    idle(&filter);
    examples(&filter);
    ways::all(&filter);
    threads(&filter);
}

fn models(filter: &Filter) {
    for (name, text, steps) in MODELS {
        filter.case("model", name, || {
            let mut simulation = Simulation::new(model(text, Some(steps)));
            let seconds = fastest(|| timing::run(&mut simulation, 1));
            match simulation
                .inspect(|run| run.value("objects.ended"))
                .filter(|ended| *ended > 0.0)
            {
                Some(objects) => format!("{} an object", shown(seconds / objects)),
                None => format!("{} a step", shown(seconds / steps as f64)),
            }
        });
    }
}

/// What never acts should cost nothing.
fn idle(filter: &Filter) {
    filter.case("idle", "10,000 passive nodes", || {
        let [without, with] = [0, 10_000].map(|count| {
            let nodes = each(count, |n| format!(r#""p{n}": Pool(),"#));
            let text = format!(
                r#"(nodes: {{"mine": Source(), "ore": Pool(), {nodes}}}, connections: [Flow(from: "mine", to: "ore")])"#
            );
            let mut simulation = Simulation::new(model(&text, Some(2_000_000)));
            fastest(|| timing::run(&mut simulation, 1)) / 2e6
        });
        format!("{} a step, and {} without them", shown(with), shown(without))
    });
    filter.case("idle", "a billion empty steps", || {
        let text = r#"(blocks: {"in": Source(at: [1, 999999999]), "out": Sink()}, nodes: {"p": Pool()})"#;
        let mut simulation = Simulation::new(model(text, Some(1_000_000_000)));
        shown(fastest(|| timing::run(&mut simulation, 1)))
    });
}

fn examples(filter: &Filter) {
    for example in flowgate::examples::ALL {
        filter.case("example", example.name, || {
            let load = fastest(|| drop(black_box(Model::from_ron(example.text))));
            let (mut simulation, mut index) = (Simulation::new(model(example.text, None)), 0);
            let start = fastest(|| simulation.restart(1));
            let run = fastest(|| {
                index += 1;
                timing::run(&mut simulation, index);
            });
            format!(
                "load {:>9}   start {:>9}   whole run {:>9}",
                shown(load),
                shown(start),
                shown(run)
            )
        });
    }
}

fn threads(filter: &Filter) {
    const RUNS: u64 = 30_000;
    filter.case("threads", "gacha", || {
        let scene = Arc::new(Scene::parse(include_str!("../../scenes/gacha.ron"), None).expect("the scene parses"));
        let scenario = Scenario::new(&scene, &Overrides::default(), Variant::default()).expect("the scene is sound");
        let study = Study {
            runs: 0..RUNS,
            ..Study::new(vec![scenario])
        };
        let [one, two] = [1, 2].map(|threads| fastest(|| drop(black_box(study.run(&Control::new(threads))))));
        format!(
            "{} a run on one thread, {:.2} times as fast on two",
            shown(one / RUNS as f64),
            one / two
        )
    });
}
