//! All that a sweep or a search varies: params, and the items of those that are lists.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use indexmap::IndexMap;

use super::vary::MAX_SCENARIOS;
use super::{Variant, Vary};
use crate::formula::{Value, did_you_mean};
use crate::model::{Model, Overrides};
use crate::scene::spec::{Formula, Slider};
use crate::scene::{Problem, Scene, qualified};

/// The most params and items that can be varied together.
const MAX_AXES: usize = 500;

/// One value that is varied.
pub(super) struct Axis {
    /// Its values, under its own name, such as `rota[3]`.
    pub vary: Vary,
    /// Its value in the scene, if that is known.
    pub own: Option<Value>,
    param: String,
    /// The way to its item through the param's lists. It is empty for a whole param.
    item: Vec<usize>,
}

pub(super) struct Space {
    pub axes: Vec<Axis>,
    /// Each param, with its value in the scene if it is varied by item.
    params: IndexMap<String, Option<Value>>,
}

impl Space {
    pub fn new(scene: &Arc<Scene>, overrides: &Overrides, varied: &[Vary]) -> Result<Self, Vec<Problem>> {
        // The scene need not be valid with its own params, unless it must tell how long a list is.
        let model = match Model::compile(Arc::clone(scene), overrides) {
            Err(problems) if varied.iter().any(|vary| vary.param.contains('[')) => return Err(problems),
            model => model.ok(),
        };
        Self::of(model.as_ref(), varied).map_err(|problem| vec![problem])
    }

    fn of(model: Option<&Model>, varied: &[Vary]) -> Result<Self, Problem> {
        let mut space = Self {
            axes: Vec::new(),
            params: IndexMap::new(),
        };
        for vary in varied {
            let (param, indices) = vary.param.split_at(vary.param.find('[').unwrap_or(vary.param.len()));
            let whole = Axis {
                vary: vary.clone(),
                own: model.and_then(|model| model.param(param)),
                param: param.to_owned(),
                item: Vec::new(),
            };
            let list = whole.own.clone().filter(|_| !indices.is_empty());
            if let Some(model) = model.filter(|_| !indices.is_empty() && list.is_none()) {
                require_param(model, param)?;
                return Err(Problem::new(format!(
                    "`{param}` differs from run to run, so it has no items to vary"
                )));
            }
            if (space.params.insert(param.to_owned(), list)).is_some_and(|list| list.is_none() || indices.is_empty()) {
                return Err(varied_twice(param));
            }
            space.add(whole, indices)?;
        }
        let mut seen = HashSet::new();
        match space.axes.iter().find(|axis| !seen.insert(&axis.vary.param)) {
            Some(axis) => Err(varied_twice(&axis.vary.param)),
            None => Ok(space),
        }
    }

    /// Adds the items of a value that some indices, such as `[2][*]`, lead to.
    fn add(&mut self, mut axis: Axis, indices: &str) -> Result<(), Problem> {
        let way = axis.item.iter().map(|index| format!("[{index}]"));
        let name = axis.param.clone() + &way.collect::<String>();
        if indices.is_empty() {
            if self.axes.len() == MAX_AXES {
                return Err(Problem::new("more values are varied than the limit of 500"));
            }
            axis.vary.param = name;
            self.axes.push(axis);
            return Ok(());
        }
        let malformed = || {
            let help = "write NAME[*] for each item of a list, or NAME[3] for one".to_owned();
            Problem::new(format!("`{}` names no item", axis.vary.param)).help(help)
        };
        let inner = indices.strip_prefix('[').and_then(|inner| inner.split_once(']'));
        let (index, rest) = inner.ok_or_else(malformed)?;
        let Some(items @ [_, ..]) = axis.own.as_ref().and_then(Value::items) else {
            return Err(Problem::new(format!(
                "`{name}` has no items to vary, as it is no list or is empty"
            )));
        };
        let places = match (index.trim(), index.trim().parse::<usize>()) {
            ("*", _) => 0..items.len(),
            (_, Ok(place)) if place < items.len() => place..place + 1,
            (_, Ok(place)) => {
                let cause = format!(
                    "`{name}` has {} items and none is {place}; they count from 0",
                    items.len()
                );
                return Err(Problem::new(cause));
            }
            _ => return Err(malformed()),
        };
        for place in places {
            let item = Axis {
                vary: axis.vary.clone(),
                own: Some(items[place].clone()),
                param: axis.param.clone(),
                item: [&axis.item[..], &[place]].concat(),
            };
            self.add(item, rest)?;
        }
        Ok(())
    }

    /// The fault of the first param that a model lacks.
    pub fn unknown_param(&self, model: &Model) -> Option<Problem> {
        self.params.keys().find_map(|param| require_param(model, param).err())
    }

    /// How many points it has, unless it is continuous.
    pub fn size(&self) -> Option<u64> {
        let mut counts = self.axes.iter().map(|axis| axis.vary.count());
        counts.try_fold(1_u64, |size, count| Some(size.saturating_mul(count?)))
    }

    /// The params at a coordinate on each axis. A list is one param, however many of its items are varied.
    pub fn variant_at(&self, coordinates: &[f64]) -> Variant {
        let values = self.axes.iter().zip(coordinates);
        let values = values.map(|(axis, at)| ((axis.param.as_str(), &axis.item[..]), axis.vary.at(*at)));
        let values: HashMap<_, _> = values.collect();
        let formula = |(param, list): (&String, &Option<Value>)| {
            let given = |item: &[usize]| values.get(&(param.as_str(), item)).cloned();
            let own = list.as_ref().unwrap_or(&Value::Null);
            (param.clone(), spell(own, &mut Vec::new(), &given))
        };
        Variant {
            name: None,
            params: self.params.iter().map(formula).collect(),
        }
    }

    /// Every point, with the last axis changing fastest.
    pub fn grid(&self) -> Result<Vec<Variant>, Problem> {
        if let Some(axis) = self.axes.iter().find(|axis| axis.vary.count().is_none()) {
            let problem = Problem::new(format!("the range of `{}` needs a step", axis.vary.param));
            return Err(problem.help("write it as in 0..1:0.1".to_owned()));
        }
        let Some(size) = self.size().filter(|size| *size <= MAX_SCENARIOS as u64) else {
            let problem = Problem::new("the sweep is over the limit of 10,000 scenarios");
            return Err(problem.help("take larger steps, or use `tune`".to_owned()));
        };
        let variant = |mut number: u64| {
            let mut coordinates = vec![0.0; self.axes.len()];
            for (coordinate, axis) in coordinates.iter_mut().zip(&self.axes).rev() {
                let count = axis.vary.count().unwrap_or(1);
                *coordinate = (number % count) as f64;
                number /= count;
            }
            Variant {
                name: self.label(&coordinates),
                ..self.variant_at(&coordinates)
            }
        };
        Ok((0..size).map(variant).collect())
    }

    /// A name that shows the items that differ, where the whole list would hide them.
    fn label(&self, coordinates: &[f64]) -> Option<String> {
        let length = |list: &Value| list.items().map_or(0, <[_]>::len);
        let items: usize = self.params.values().flatten().map(length).sum();
        let varied = self.axes.iter().filter(|axis| !axis.item.is_empty()).count();
        let setting = |(axis, at): (&Axis, &f64)| format!("{} = {}", axis.vary.param, axis.vary.at(*at));
        (varied < items).then(|| Vec::from_iter(self.axes.iter().zip(coordinates).map(setting)).join(", "))
    }
}

/// A value as a formula, with the formula that is given in place of each of some items.
fn spell(value: &Value, way: &mut Vec<usize>, given: &impl Fn(&[usize]) -> Option<String>) -> String {
    if let Some(formula) = given(way) {
        return formula;
    }
    let Some(items) = value.items() else {
        return value.to_string();
    };
    let mut spelt = Vec::new();
    for (place, item) in items.iter().enumerate() {
        way.push(place);
        spelt.push(spell(item, way, given));
        way.pop();
    }
    format!("[{}]", spelt.join(", "))
}

fn varied_twice(name: &str) -> Problem {
    Problem::new(format!("`{name}` is varied twice"))
}

/// Refuses a name that is no param of a model, or of a template of its scene.
pub(super) fn require_param(model: &Model, param: &str) -> Result<(), Problem> {
    let of_copies = model.params.iter().map(|known| known.name.to_string());
    let mut names = written_params(&model.scene).map(|(name, ..)| name).chain(of_copies);
    let help = || did_you_mean(param, written_params(&model.scene).map(|(name, ..)| name));
    match names.any(|name| name == param) {
        true => Ok(()),
        false => Err(Problem::new(format!("there is no param `{param}`")).help(help())),
    }
}

/// Each param as a scene has it, under its whole name and with its slider.
pub(super) fn written_params(scene: &Scene) -> impl Iterator<Item = (String, &Formula, Option<&Slider>)> {
    scene.definitions().flat_map(|agent| {
        let params = agent.params.iter();
        params.map(|param| {
            (
                qualified(&agent.name, &param.key),
                &param.value,
                agent.sliders.get(&param.key),
            )
        })
    })
}

/// Every combination of some values of whole params, with the last changing fastest.
///
/// ```
/// let varied = ["clerks=1..3", "gap=2,4"].map(|text| text.parse().unwrap());
/// let variants = flowgate::experiment::grid(&varied).unwrap();
/// assert_eq!(variants.len(), 6);
/// assert_eq!(variants[1].title(), "clerks = 1, gap = 4");
/// ```
pub fn grid(varied: &[Vary]) -> Result<Vec<Variant>, Problem> {
    Space::of(None, varied)?.grid()
}
