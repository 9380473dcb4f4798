//! The `run` section, and what a user changes without editing the scene.

use std::sync::Arc;

use super::ElementId;
use crate::scene::spec::{Own, OwnFields, Run};
use crate::scene::{Problem, Scene};

/// The most steps that a run may take, draining included.
pub const MAX_STEPS: u64 = 1_000_000_000;

/// How long, how often and with which seed a scene runs.
#[derive(Clone, Debug, PartialEq)]
pub struct Settings {
    /// Length of a run, warm-up included.
    pub steps: u64,
    /// Steps after which the measures are cleared.
    pub warm_up: u64,
    /// How many runs an experiment makes.
    pub runs: u64,
    /// Seed of all random streams.
    pub seed: u64,
    /// What one step is called, or empty.
    pub unit: String,
    /// Whether the run goes on until every object has left.
    pub drain: bool,
    /// Whether events are rounded up to whole steps.
    pub whole_steps: bool,
    /// Most objects alive at once.
    pub max_objects: u64,
}

impl Default for Settings {
    fn default() -> Self {
        let (unit, max_objects) = (String::new(), 10_000_000);
        Self {
            steps: 100,
            warm_up: 0,
            runs: 1,
            seed: 1,
            unit,
            drain: false,
            whole_steps: false,
            max_objects,
        }
    }
}

/// Changes to a scene that leave its file alone.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Overrides {
    /// Replaces `run.steps`.
    pub steps: Option<u64>,
    /// Replaces `run.warm_up`.
    pub warm_up: Option<u64>,
    /// Replaces `run.runs`.
    pub runs: Option<u64>,
    /// Replaces `run.seed`.
    pub seed: Option<u64>,
    /// Turns `run.drain` on.
    pub drain: bool,
    /// Params, each with the formula that replaces its own. The last one for a name counts.
    pub params: Vec<(String, String)>,
    /// Interactive nodes, each with a step in which it fires.
    pub clicks: Vec<(String, u64)>,
    /// The formulas that any scenario of the same experiment gives a param. A `by` value may come from one of them.
    #[serde(skip)]
    pub other_formulas: Arc<[String]>,
}

/// Something that a person does during a run. With the scene and the seed, these decide the run.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Input {
    /// The step in which it takes effect.
    pub step: u64,
    /// The node that it acts on.
    pub node: ElementId,
    /// What is done.
    pub action: InputAction,
}

/// What an [`Input`] does.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum InputAction {
    /// Fires an interactive node.
    Click,
    /// Changes a register that is set by hand by this many of its steps.
    Nudge(f64),
}

impl Settings {
    /// The settings of a scene, and their faults.
    pub fn of(scene: &Scene, overrides: &Overrides) -> (Self, Vec<Problem>) {
        let mut problems = Vec::new();
        let Own::<Run> {
            steps,
            warm_up,
            runs,
            seed,
            unit,
            drain,
            whole_steps,
            max_objects,
        } = scene.run.own();
        let span_of = |name: &str| Some(scene.agents.first()?.written.get("run")?.get(name)?.span.clone());
        let mut whole = |name: &str, given: Option<u64>, written: u64, low: u64, high: u64| {
            let number = given.unwrap_or(written);
            if !(low..=high).contains(&number) {
                let message = match name {
                    "warm_up" => format!(
                        "`warm_up` is {number}, but must be shorter than the {} `steps`",
                        high + 1
                    ),
                    _ => format!("`{name}` is {number}, outside its limits of {low} to {}", grouped(high)),
                };
                let span = span_of(name).filter(|_| given.is_none());
                problems.push(Problem {
                    span,
                    ..Problem::new(message)
                });
            }
            number.clamp(low, high)
        };
        let default = Self::default();
        let steps = whole("steps", overrides.steps, steps.unwrap_or(default.steps), 1, MAX_STEPS);
        let max_objects = max_objects.unwrap_or(default.max_objects);
        let settings = Self {
            steps,
            warm_up: whole("warm_up", overrides.warm_up, warm_up.unwrap_or(0), 0, steps - 1),
            runs: whole("runs", overrides.runs, runs.unwrap_or(default.runs), 1, 1_000_000_000),
            seed: whole("seed", overrides.seed, seed.unwrap_or(default.seed), 0, u64::MAX),
            max_objects: whole("max_objects", None, max_objects, 1, 4_000_000_000),
            unit: unit.as_deref().unwrap_or_default().to_owned(),
            drain: overrides.drain || *drain,
            whole_steps: *whole_steps,
        };
        if let Some((node, step)) = overrides.clicks.iter().find(|click| click.1 > settings.last_step()) {
            let last = grouped(settings.last_step());
            let problem = Problem::new(format!(
                "the click on `{node}` in step {step} comes after the last step, {last}"
            ));
            problems.push(problem.help("click earlier, or raise --steps".to_owned()));
        }
        (settings, problems)
    }

    /// The last step that a run can reach.
    pub fn last_step(&self) -> u64 {
        if self.drain {
            (100 * self.steps).min(MAX_STEPS)
        } else {
            self.steps
        }
    }
}

/// A whole number with commas between its thousands.
pub fn grouped(number: u64) -> String {
    indicatif::HumanCount(number).to_string()
}
