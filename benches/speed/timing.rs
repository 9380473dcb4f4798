//! Choosing, timing and printing cases.

use std::time::Instant;

use flowgate::engine::Simulation;
use flowgate::model::{Model, Overrides};
use flowgate::scene::Scene;

/// The words on the command line, one of which a case's name must contain.
pub struct Filter(Vec<String>);

impl Filter {
    pub fn from_arguments() -> Self {
        Self(std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect())
    }

    /// Measures a case and prints its line, if it is wanted.
    pub fn case(&self, group: &str, name: &str, measure: impl FnOnce() -> String) {
        let name = format!("{group}/{name}");
        if self.0.is_empty() || self.0.iter().any(|word| name.contains(word)) {
            println!("{name:<38} {}", measure());
        }
    }
}

/// The seconds that some work takes, in the best of five rounds, since a busy machine only ever adds time.
pub fn fastest(mut work: impl FnMut()) -> f64 {
    let mut round = || {
        let (start, mut times) = (Instant::now(), 0);
        while times == 0 || start.elapsed().as_millis() < 10 {
            work();
            times += 1;
        }
        start.elapsed().as_secs_f64() / f64::from(times)
    };
    (0..5).map(|_| round()).fold(f64::INFINITY, f64::min)
}

pub fn model(text: &str, steps: Option<u64>) -> Model {
    let scene = Scene::parse(text, None).expect("the scene parses");
    Model::compile(
        scene,
        &Overrides {
            steps,
            ..Overrides::default()
        },
    )
    .expect("the scene is sound")
}

/// One whole run, with its results.
pub fn run(simulation: &mut Simulation, index: u64) {
    simulation.restart(index);
    std::hint::black_box(simulation.finish().expect("the run ends well"));
}

/// One piece of scene text for each number below a count.
pub fn each(count: usize, piece: impl Fn(usize) -> String) -> String {
    (0..count).map(piece).collect()
}

pub fn shown(seconds: f64) -> String {
    let units = [(1.0, "s"), (1e-3, "ms"), (1e-6, "µs")];
    let (size, unit) = units.into_iter().find(|unit| seconds >= unit.0).unwrap_or((1e-9, "ns"));
    format!(
        "{:.*} {unit}",
        if seconds / size < 10.0 { 2 } else { 1 },
        seconds / size
    )
}
