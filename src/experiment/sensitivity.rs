//! What matters most: moves one param at a time down and up, and ranks them by how far a measure follows.

use std::cell::OnceCell;
use std::sync::Arc;

use super::space::{require_param, written_params};
use super::vary::{MAX_SCENARIOS, tidy};
use super::{Difference, Findings, Scenario, Statistic, SummaryWarning, Variant, number};
use crate::engine::Simulation;
use crate::formula::{Value, near};
use crate::model::{Model, Overrides};
use crate::scene::spec::Slider;
use crate::scene::{Problem, Scene};

/// How a study's scenarios move each param. The first scenario is the scene as it is.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Sensitivity {
    /// The share by which each param is moved.
    pub change: f64,
    swings: Vec<Swing>,
    /// Why some params were not moved, or only one way.
    unmoved: Vec<String>,
}

/// One param, with the places of the scenarios that move it.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
struct Swing {
    param: String,
    value: String,
    down: Option<usize>,
    up: Option<usize>,
}

/// How far one measure follows each param.
#[derive(Clone, Debug, PartialEq)]
pub struct Tornado {
    /// The measure in the scene as it is.
    pub baseline: Statistic,
    /// A bar for each param, the widest first.
    pub bars: Vec<Bar>,
}

/// What moving one param does to a measure.
#[derive(Clone, Debug, PartialEq)]
pub struct Bar {
    /// The param's name.
    pub param: String,
    /// Its value in the scene.
    pub value: String,
    /// With the param lower, unless that could not be run or has no such measure.
    pub down: Option<BarEnd>,
    /// With it higher.
    pub up: Option<BarEnd>,
}

/// A measure with one param moved.
#[derive(Clone, Debug, PartialEq)]
pub struct BarEnd {
    /// The param's value.
    pub value: String,
    /// The measure.
    pub statistic: Statistic,
    /// How it differs from the baseline's, run by run.
    pub difference: Difference,
}

impl Bar {
    /// The distance from the lowest to the highest of its ends and the baseline.
    pub fn swing(&self) -> f64 {
        let changes = self.down.iter().chain(&self.up).map(|end| end.difference.mean);
        changes.clone().fold(0.0, f64::max) - changes.fold(0.0, f64::min)
    }
}

impl Findings {
    /// How far a measure follows each param, if these are the findings of a sensitivity study whose baseline has it.
    pub fn tornado(&self, measure: &str) -> Option<Tornado> {
        let at = |place: usize| {
            let found = self.scenarios.binary_search_by_key(&place, |measured| measured.place);
            Some(&self.scenarios[found.ok()?])
        };
        let end = |place: Option<usize>| {
            let measured = at(place?)?;
            Some(BarEnd {
                value: measured.scenario.variant.params.first()?.1.clone(),
                statistic: measured.summary.get(measure)?,
                difference: measured.difference(measure)?,
            })
        };
        let bar = |swing: &Swing| Bar {
            param: swing.param.clone(),
            value: swing.value.clone(),
            down: end(swing.down),
            up: end(swing.up),
        };
        let mut bars: Vec<_> = self.sensitivity.as_ref()?.swings.iter().map(bar).collect();
        bars.sort_by(|a, b| b.swing().total_cmp(&a.swing()));
        let baseline = at(0)?.summary.get(measure)?;
        Some(Tornado { baseline, bars })
    }
}

impl Sensitivity {
    /// Reads `10%` or `0.1`.
    pub fn parse_change(text: &str) -> Result<f64, &'static str> {
        let change = number(text).ok().filter(|change| *change > 0.0 && *change < 1.0);
        change.ok_or("write a share above 0 and under 100%, as in 10%")
    }

    /// Refuses names that are no params.
    pub(super) fn check(scene: &Arc<Scene>, params: &[String]) -> Result<(), Vec<Problem>> {
        require_params(&Model::compile(Arc::clone(scene), &Overrides::default())?, params)
    }

    /// The variants that move some params, or with none named all that the scene has.
    pub(super) fn plan(
        scene: &Arc<Scene>,
        overrides: &Overrides,
        change: f64,
        named: &[String],
    ) -> Result<(Self, Vec<Variant>), Vec<Problem>> {
        let with_every_measure = Overrides {
            only: Vec::new(),
            only_suffixes: Arc::default(),
            ..overrides.clone()
        };
        let model = Arc::new(Model::compile(Arc::clone(scene), &with_every_measure)?);
        require_params(&model, named)?;
        let mut params: indexmap::IndexMap<_, _> = named.iter().map(|name| (name.clone(), (None, None))).collect();
        for (name, formula, slider) in written_params(scene) {
            if params.contains_key(&name) || named.is_empty() {
                params.insert(name, (Some(formula.plain()), slider));
            }
        }
        if 2 * params.len() >= MAX_SCENARIOS {
            let problem = Problem::new("moving every param is over the limit of 10,000 scenarios");
            return Err(vec![problem.help("name those to move with --param".to_owned())]);
        }
        let mut planner = Planner {
            model: &model,
            capacities: OnceCell::new(),
            variants: vec![Variant::default()],
            sensitivity: Self {
                change,
                swings: Vec::new(),
                unmoved: Vec::new(),
            },
        };
        for (name, (written, slider)) in params {
            planner.add(&name, written, slider);
        }
        if planner.sensitivity.swings.is_empty() {
            let help = planner.sensitivity.unmoved.into_iter().next();
            let help = help.unwrap_or_else(|| "give the numbers that are in doubt names in `params`".to_owned());
            return Err(vec![
                Problem::new("the scene has no param that can be moved").help(help),
            ]);
        }
        Ok((planner.sensitivity, planner.variants))
    }

    /// A warning for each param that was not moved both ways.
    pub(super) fn warnings(&self) -> impl Iterator<Item = SummaryWarning> {
        self.unmoved.iter().map(|message| SummaryWarning {
            code: "not_moved".into(),
            message: message.clone(),
            runs: 0,
        })
    }
}

fn require_params(model: &Model, params: &[String]) -> Result<(), Vec<Problem>> {
    let checked = params.iter().try_for_each(|param| require_param(model, param));
    checked.map_err(|problem| vec![problem])
}

/// Which numbers a param can have.
#[derive(Clone, Copy, PartialEq)]
enum Numbers {
    Any,
    Whole,
}

struct Planner<'a> {
    model: &'a Arc<Model>,
    /// Those of the scene as it is.
    capacities: OnceCell<Option<Vec<Option<f64>>>>,
    variants: Vec<Variant>,
    sensitivity: Sensitivity,
}

impl Planner<'_> {
    fn add(&mut self, param: &str, written: Option<String>, slider: Option<&Slider>) {
        let given = self.model.overrides.params.iter().rfind(|given| given.0 == param);
        let formula = given.map(|given| given.1.clone()).or(written);
        let value = self.model.param(param);
        let change = self.sensitivity.change;
        let (own, ends) = match (&value, formula) {
            (Some(value), _) if numbers_in(value).is_none() => return self.pass_over(param, "it is no number"),
            (Some(value), _) if numbers_in(value).is_some_and(|all| all.iter().all(|number| *number == 0.0)) => {
                return self.pass_over(param, "a share of 0 is 0. Compare other values of it with --vary");
            }
            (Some(value), _) => {
                let numbers = self.numbers_of(param, value, slider);
                let ends = [-change, change].map(|change| moved(value, change, numbers));
                (value.to_string(), ends)
            }
            // It is random, or it is a template's, whose copies each work it out.
            (None, Some(formula)) => {
                let ends = [-change, change].map(|change| match number(&formula) {
                    Ok(own) => self.moved_number(param, own, change, slider),
                    Err(_) => format!("({formula}) * {}", tidy(1.0 + change, 12)),
                });
                (formula, ends)
            }
            (None, None) => return self.pass_over(param, "it differs from run to run"),
        };
        let [down, up] = ends.map(|formula| self.enter(param, formula));
        if down.or(up).is_some() {
            self.sensitivity.swings.push(Swing {
                param: param.to_owned(),
                value: own,
                down,
                up,
            });
        }
    }

    fn moved_number(&self, param: &str, own: f64, change: f64, slider: Option<&Slider>) -> String {
        let value = Value::Number(own);
        moved(&value, change, self.numbers_of(param, &value, slider))
    }

    /// A whole number stays one if its slider has whole steps, or if the model refuses any other or rounds it to a capacity.
    fn numbers_of(&self, param: &str, value: &Value, slider: Option<&Slider>) -> Numbers {
        if !numbers_in(value).is_some_and(|all| all.into_iter().all(near::is_whole)) {
            return Numbers::Any;
        }
        if let Some(slider) = slider.filter(|slider| slider.step > 0.0) {
            return if slider.step.fract() == 0.0 {
                Numbers::Whole
            } else {
                Numbers::Any
            };
        }
        // No round share, so that no whole number stays whole.
        let trial = self.compile(param, moved(value, -0.001_234_567, Numbers::Any));
        let own = self.capacities.get_or_init(|| capacities(Arc::clone(self.model)));
        match trial.is_ok_and(|trial| capacities(trial.model) == *own) {
            true => Numbers::Any,
            false => Numbers::Whole,
        }
    }

    fn compile(&self, param: &str, formula: String) -> Result<Scenario, Vec<Problem>> {
        let variant = Variant {
            name: None,
            params: vec![(param.to_owned(), formula)],
        };
        Scenario::new(&self.model.scene, &self.model.overrides, variant)
    }

    /// Adds a variant, and gives its place, unless it is no valid scene.
    fn enter(&mut self, param: &str, formula: String) -> Option<usize> {
        match self.compile(param, formula) {
            Ok(scenario) => self.variants.push(scenario.variant),
            Err(problems) => {
                let message = format!("One side of `{param}` is left out: {}.", problems.first()?.message);
                self.sensitivity.unmoved.push(message);
                return None;
            }
        }
        Some(self.variants.len() - 1)
    }

    fn pass_over(&mut self, param: &str, reason: &str) {
        let message = format!("`{param}` is not moved, as {reason}.");
        self.sensitivity.unmoved.push(message);
    }
}

/// The least and the greatest capacity of each resource in a model's first run, unless the model stops that.
fn capacities(model: Arc<Model>) -> Option<Vec<Option<f64>>> {
    let names = model.measure_names();
    let result = Simulation::new(model).finish().ok()??;
    let is_capacity = |name: &str| name.ends_with(".capacity.min") || name.ends_with(".capacity.max");
    let capacities = names.iter().zip(result.values).filter(|(name, _)| is_capacity(name));
    Some(capacities.map(|(_, value)| value).collect())
}

/// The numbers of a value that is a number, or a list of nothing else.
fn numbers_in(value: &Value) -> Option<Vec<f64>> {
    match value {
        Value::Number(number) => Some(vec![*number]),
        Value::List(items) => Some(items.iter().map(numbers_in).collect::<Option<Vec<_>>>()?.concat()),
        _ => None,
    }
}

/// A number, or each of a list, moved by a share of its size. A whole number moves by at least 1.
fn moved(value: &Value, change: f64, numbers: Numbers) -> String {
    if let Some(items) = value.items() {
        let items: Vec<_> = items.iter().map(|item| moved(item, change, numbers)).collect();
        return format!("[{}]", items.join(", "));
    }
    let own = value.as_number().unwrap_or_default();
    let step = match (own * change).abs() {
        step if step > 0.0 && numbers == Numbers::Whole => step.round().max(1.0),
        step => step,
    };
    tidy(own + step.copysign(change), 12)
}
