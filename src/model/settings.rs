//! The `run` section, and what a user changes without editing the scene.

use std::sync::Arc;

use super::ElementId;
use crate::clock::Clock;
use crate::formula::{near, seconds_in};
use crate::scene::spec::{Formula, Own, OwnFields, Run};
use crate::scene::{Problem, Scene};
use crate::tables::parse_date;

/// The most steps that a run may take, draining included.
pub const MAX_STEPS: u64 = 1_000_000_000;
/// What is said of anything that counts in hours or days, in a scene whose steps are no length of time.
pub(super) const NEEDS_A_UNIT: &str = "needs a `unit` of time in `run`, such as \"min\"";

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
    /// The date and time of instant 0, if the scene gives one.
    pub start: Option<jiff::civil::DateTime>,
    /// The wall clock of a run, if its steps are a unit of time.
    pub clock: Option<Clock>,
    /// Whether the run goes on until every object has left.
    pub drain: bool,
    /// Whether events are rounded up to whole steps.
    pub whole_steps: bool,
    /// Whether flows move exact amounts unless they say otherwise.
    pub fractional: bool,
    /// Most objects alive at once.
    pub max_objects: u64,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            steps: 100,
            warm_up: 0,
            runs: 1,
            seed: 1,
            unit: String::new(),
            start: None,
            clock: None,
            drain: false,
            whole_steps: false,
            fractional: false,
            max_objects: 10_000_000,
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
    /// Replaces `run.start`.
    pub start: Option<String>,
    /// Turns `run.drain` on.
    pub drain: bool,
    /// Params, each with the formula that replaces its own. The last one for a name counts.
    pub params: Vec<(String, String)>,
    /// Interactive nodes, each with a step in which it fires.
    pub clicks: Vec<(String, u64)>,
    /// Measures, or formulas of them. If there are any, results have only what these, `queries` and the scene's own
    /// `measures` and `expect` need. The numbers are the same, and come sooner.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub only: Vec<String>,
    /// As `only`, for the measures of every element that end in one of these, such as `wait.mean`, and for the scene's
    /// key figures. A scene that can create agents keeps everything, since their measures are not known beforehand.
    #[serde(skip)]
    pub only_suffixes: Arc<[&'static str]>,
    /// The formulas that any scenario of the same experiment gives a param. A `by` value may come from one of them.
    #[serde(skip)]
    pub other_formulas: Arc<[String]>,
    /// Formulas that will be asked of the results. Measures that are kept only on demand are kept for these.
    #[serde(skip)]
    pub queries: Vec<String>,
}

impl Overrides {
    /// Whether results may leave out what nothing asks for.
    pub(super) fn narrows_results(&self) -> bool {
        !(self.only.is_empty() && self.only_suffixes.is_empty())
    }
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
            start,
            drain,
            whole_steps,
            fractional,
            max_objects,
        } = scene.run.own();
        let span_of = |name: &str| Some(scene.agents.first()?.written.get("run")?.get(name)?.span.clone());
        let unit = unit.as_deref().unwrap_or_default();
        let mut length = |name: &str, written: &Option<Formula>| {
            let written = written.as_ref()?;
            let at_fault = |cause| problems.push(Problem::at(&written.span, format!("`{name}` {cause}")));
            steps_in(&written.plain(), unit).map_err(at_fault).ok()
        };
        let steps = length("steps", steps);
        let warm_up = length("warm_up", warm_up);
        let given_start = overrides.start.as_deref().map(|text| ("--start", text, None));
        let own_start = start.as_ref().map(|text| ("`start`", &**text, Some(text.span.clone())));
        let start = given_start.or(own_start).and_then(|(name, text, span)| {
            let cause = match parse_date(text) {
                Some(start) if seconds_in(unit).is_some() => return Some(start),
                Some(_) => NEEDS_A_UNIT.to_owned(),
                None => format!("is `{text}`, which is not a date; write it as 2027-01-04 08:00"),
            };
            problems.push(Problem {
                span,
                ..Problem::new(format!("{name} {cause}"))
            });
            None
        });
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
            unit: unit.to_owned(),
            start,
            clock: Clock::new(start, unit),
            drain: overrides.drain || *drain,
            whole_steps: *whole_steps,
            fractional: *fractional,
        };
        if let Some((node, step)) = overrides.clicks.iter().find(|click| click.1 > settings.last_step()) {
            let last = grouped(settings.last_step());
            let problem = Problem::new(format!("--click {node}@{step} comes after the last step, {last}"));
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

/// Reads a number of steps, or a length of time such as `4 weeks` where each step is a `unit`.
///
/// An error is what follows the setting's name in a message.
pub(crate) fn steps_in(text: &str, unit: &str) -> Result<u64, String> {
    let written = text.trim().replace('_', "");
    let number = written.trim_end_matches(char::is_alphabetic);
    let scale = match &written[number.len()..] {
        "" => Some(1.0),
        word => match (seconds_in(word), seconds_in(unit)) {
            (Some(_), None) => return Err(format!("is `{text}`, which {NEEDS_A_UNIT}")),
            (length, step) => length.zip(step).map(|(length, step)| length / step),
        },
    };
    let number = number
        .trim()
        .parse()
        .ok()
        .filter(|number: &f64| *number >= 0.0 && number.is_finite());
    match number.zip(scale).map(|(number, scale)| number * scale) {
        Some(steps) if near::is_whole(steps) => Ok(steps.round() as u64),
        Some(steps) if scale != Some(1.0) => Err(format!(
            "is `{text}`, or {steps} steps, but must be a whole number of them"
        )),
        _ => Err(format!(
            "is `{text}`, but must be a whole number, 0 or more, or a length of time such as `4 weeks`"
        )),
    }
}

/// A whole number with commas between its thousands.
pub fn grouped(number: u64) -> String {
    indicatif::HumanCount(number).to_string()
}
