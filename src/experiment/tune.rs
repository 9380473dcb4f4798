//! Searches for the best params under conditions.

use std::sync::Arc;

use cmaes::{CMAESOptions, DVector};
use indexmap::IndexMap;
use rand::RngExt;

use super::{Check, Control, ExperimentError, Measured, Outcome, Scenario, Study, Variant, Vary, grid};
use crate::model::Overrides;
use crate::scene::{Problem, Scene};

/// A space with no more points than this is tried in full.
const SMALL_SPACE: u64 = 500;
/// For each param of a larger space: the points spread over all of it, and the most that the optimiser then asks for.
const SPREAD: usize = 24;
const REFINED: usize = 150;
/// The cost of any point that misses a condition. Other costs are compressed to lie far below it.
const INFEASIBLE: f64 = 1e4;

/// What a search seeks. Each holds a formula of the measures' means.
#[derive(Clone, Debug, PartialEq)]
pub enum Goal {
    /// The smallest value.
    Minimize(String),
    /// The largest value.
    Maximize(String),
    /// The value nearest to a number.
    Target(String, f64),
}

impl Goal {
    /// Its formula.
    pub fn formula(&self) -> &str {
        let (Self::Minimize(formula) | Self::Maximize(formula) | Self::Target(formula, _)) = self;
        formula
    }

    fn cost(&self, value: f64) -> f64 {
        match self {
            Self::Minimize(_) => value,
            Self::Maximize(_) => -value,
            Self::Target(_, target) => (value - target).abs(),
        }
    }
}

/// A search over some params of a scene.
#[derive(Clone, Debug)]
pub struct Search {
    /// The scene.
    pub scene: Arc<Scene>,
    /// What holds for every point.
    pub overrides: Overrides,
    /// The params to search, and their ranges.
    pub varied: Vec<Vary>,
    /// What is sought.
    pub goal: Goal,
    /// Conditions on the measures' means.
    pub requirements: Vec<String>,
}

/// One point that a search tried.
#[derive(Clone, Debug, PartialEq)]
pub struct Trial {
    /// Its params.
    pub variant: Variant,
    /// The value of the goal's formula, unless it was absent or the point is not a valid scene.
    pub value: Option<f64>,
    /// How far it is from meeting the conditions, which is 0 if it does.
    pub shortfall: f64,
}

/// What a search found.
#[derive(Clone, Debug)]
pub struct Tuned {
    /// The scene that was searched.
    pub scene: Arc<Scene>,
    /// What was sought.
    pub goal: Goal,
    /// The winner, measured again on runs that the search did not see.
    pub best: Option<Measured>,
    /// The goal's formula on those fresh runs.
    pub value: Option<f64>,
    /// The conditions on those fresh runs. A close call may fail here.
    pub checks: Vec<Check>,
    /// Every point that was tried.
    pub trials: Vec<Trial>,
    /// Whether that was every point there is.
    pub is_exhaustive: bool,
}

impl Tuned {
    /// The trials that have a value, best first: those that meet the conditions, then those that come nearest.
    pub fn ranking(&self) -> Vec<&Trial> {
        let mut trials: Vec<_> = self.trials.iter().filter(|trial| trial.value.is_some()).collect();
        let cost = |trial: &Trial| self.goal.cost(trial.value.unwrap_or_default());
        trials.sort_by(|a, b| a.shortfall.total_cmp(&b.shortfall).then(cost(a).total_cmp(&cost(b))));
        trials
    }
}

impl Search {
    /// Searches, and measures the winner again. If it is cancelled, there is no winner.
    pub fn run(&self, control: &Control) -> Result<Tuned, ExperimentError> {
        self.run_with(control, |_| {})
    }

    /// As [`Search::run`], and shows each of the winner's fresh runs to `see`.
    pub fn run_with(&self, control: &Control, see: impl FnMut(&Outcome) + Send) -> Result<Tuned, ExperimentError> {
        super::vary::require_distinct(&self.varied)?;
        let size = self.varied.iter().try_fold(1_u64, |size, vary| Some(size.saturating_mul(vary.count()?)));
        let is_exhaustive = size.is_some_and(|size| size <= SMALL_SPACE);
        let mut searcher = Searcher { search: self, control, trials: IndexMap::new(), invalid: None, stopped: None };
        if is_exhaustive {
            searcher.try_all(grid(&self.varied)?);
        } else {
            searcher.optimise();
        }
        let Searcher { trials, invalid, stopped, .. } = searcher;
        let trials: Vec<_> = trials.into_values().collect();
        // A point that is not a valid scene is passed over, unless all are.
        if let Some(error) = stopped.or(invalid.filter(|_| trials.iter().all(|trial| trial.shortfall.is_infinite()))) {
            return Err(error);
        }
        let (scene, goal) = (Arc::clone(&self.scene), self.goal.clone());
        let mut tuned = Tuned { scene, goal, best: None, value: None, checks: Vec::new(), trials, is_exhaustive };
        let winner =
            tuned.ranking().into_iter().next().filter(|trial| trial.shortfall == 0.0 && !control.is_cancelled());
        if let Some(variant) = winner.map(|trial| trial.variant.clone()) {
            let mut study = Study::new(vec![Scenario::new(&self.scene, &self.overrides, variant)?]);
            study.runs = study.runs.end..2 * study.runs.end;
            let best = study.with_samples().run_with(control, see)?.scenarios.remove(0);
            let (model, summary) = (&best.scenario.model, &best.summary);
            tuned.value = summary.evaluate(&model.query(self.goal.formula())?);
            tuned.checks = self
                .requirements
                .iter()
                .map(|text| Ok(summary.check(&model.query(text)?)))
                .collect::<Result<_, Problem>>()?;
            tuned.best = Some(best);
        }
        Ok(tuned)
    }

    fn variant_at(&self, point: &[f64]) -> Variant {
        Variant {
            name: None,
            params: self.varied.iter().zip(point).map(|(vary, share)| (vary.param.clone(), vary.at(*share))).collect(),
        }
    }
}

struct Searcher<'a> {
    search: &'a Search,
    control: &'a Control,
    trials: IndexMap<Vec<(String, String)>, Trial>,
    invalid: Option<ExperimentError>,
    stopped: Option<ExperimentError>,
}

impl Searcher<'_> {
    fn is_over(&self) -> bool {
        self.stopped.is_some() || self.control.is_cancelled()
    }

    /// Measures those of some points that are new, all on the same random numbers.
    fn try_all(&mut self, variants: Vec<Variant>) {
        let mut scenarios = Vec::new();
        for variant in variants {
            if self.is_over() || self.trials.contains_key(&variant.params) {
                continue;
            }
            self.trials.insert(
                variant.params.clone(),
                Trial { variant: variant.clone(), value: None, shortfall: f64::INFINITY },
            );
            match Scenario::new(&self.search.scene, &self.search.overrides, variant) {
                Ok(scenario) => scenarios.push(scenario),
                Err(problems) => drop(self.invalid.get_or_insert(problems.into())),
            }
        }
        if let Err(error) = self.measure(scenarios) {
            self.stopped = Some(error);
        }
    }

    fn measure(&mut self, scenarios: Vec<Scenario>) -> Result<(), ExperimentError> {
        // Each point's formulas are compiled for it, since they may read its params.
        let queries = |scenario: &Scenario| {
            let requirements = self.search.requirements.iter().map(|text| scenario.model.query(text));
            Ok((scenario.model.query(self.search.goal.formula())?, requirements.collect::<Result<Vec<_>, Problem>>()?))
        };
        let queries = scenarios.iter().map(queries).collect::<Result<Vec<_>, Problem>>()?;
        for (measured, (goal, requirements)) in
            Study::new(scenarios).run(self.control)?.scenarios.into_iter().zip(queries)
        {
            let (trial, summary) = (&mut self.trials[&measured.scenario.variant.params], &measured.summary);
            trial.value = summary.evaluate(&goal);
            let shortfalls =
                requirements.iter().map(|query| query.shortfall(|name, column| summary.column(name, column)));
            trial.shortfall = shortfalls.sum();
        }
        Ok(())
    }

    fn cost(&mut self, point: &[f64]) -> f64 {
        let variant = self.search.variant_at(point);
        self.try_all(vec![variant.clone()]);
        match self.trials.get(&variant.params) {
            Some(Trial { value: Some(value), shortfall: 0.0, .. }) => self.search.goal.cost(*value).asinh(),
            Some(trial) => INFEASIBLE * (1.0 + trial.shortfall.min(100.0)),
            None => INFEASIBLE,
        }
    }

    /// Spreads points over the space, refines the best with CMA-ES, and then walks to better neighbours.
    fn optimise(&mut self) {
        let (search, mut random) = (self.search, crate::formula::stream(0, 0, 0));
        let (dimensions, count) = (search.varied.len(), SPREAD * search.varied.len());
        self.control.plan(
            (count + REFINED * dimensions) as u64 * crate::model::Settings::of(&search.scene, &search.overrides).0.runs,
        );
        let mut point = |index: usize| -> Vec<f64> {
            (0..dimensions)
                .map(|axis| if axis == 0 { index as f64 / (count - 1) as f64 } else { random.random() })
                .collect()
        };
        let spread: Vec<_> = (0..count).map(&mut point).collect();
        self.try_all(spread.iter().map(|point| search.variant_at(point)).collect());
        let mut best = spread
            .into_iter()
            .map(|point| (self.cost(&point), point))
            .min_by(|a, b| a.0.total_cmp(&b.0))
            .unwrap_or_default();

        let start = best.1.clone();
        let objective = |point: &DVector<f64>| {
            let inside: Vec<_> = point.iter().map(|share| share.clamp(0.0, 1.0)).collect();
            let cost = self.cost(&inside);
            let outside: f64 = point.iter().zip(&inside).map(|(a, b)| (a - b).abs()).sum();
            if cost < best.0 {
                best = (cost, inside);
            }
            cost + outside * (1.0 + cost.abs()) * 0.01
        };
        let options = CMAESOptions::new(start, 0.1).seed(1).max_function_evals(REFINED * dimensions).tol_x(1e-6);
        if let Ok(mut optimiser) = options.build(objective) {
            optimiser.run();
        }

        // The optimiser sees whole numbers as plateaus, and may stop a step short.
        for _ in 0..REFINED {
            let steps =
                search.varied.iter().enumerate().filter_map(|(axis, vary)| Some((axis, 1.0 / vary.count()? as f64)));
            let neighbours = steps.flat_map(|(axis, step)| [(axis, -step), (axis, step)]).map(|(axis, step)| {
                let mut point = best.1.clone();
                point[axis] = (point[axis] + step).clamp(0.0, 1.0);
                (self.cost(&point), point)
            });
            match neighbours.min_by(|a, b| a.0.total_cmp(&b.0)) {
                Some(better) if better.0 < best.0 => best = better,
                _ => break,
            }
        }
    }
}
