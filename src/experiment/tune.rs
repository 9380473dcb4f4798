//! Searches for the best params under conditions.

use std::sync::Arc;

use cmaes::{CMAESOptions, DVector};
use indexmap::IndexMap;
use rand::RngExt;

use super::{Check, Control, ExperimentError, Measured, Outcome, Scenario, Study, Variant, Vary, grid};
use crate::model::{Overrides, Settings};
use crate::scene::{Problem, Scene};

/// A space with no more points than this is tried in full.
const SMALL_SPACE: u64 = 500;
/// For each param of a larger space: the points spread over all of it, and the most that the optimiser then asks for.
const SPREAD: usize = 24;
const REFINED: usize = 150;
/// The cost of any point that misses a condition. Other costs are compressed to lie far below it.
const INFEASIBLE: f64 = 1e4;
/// The optimiser's steps at first, and when it stops, as shares of each param's range.
const FIRST_STEP: f64 = 0.1;
const SMALLEST_STEP: f64 = 1e-6;
/// The slope that leads the optimiser back into the ranges.
const OUTSIDE_PENALTY: f64 = 0.01;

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
        let size = self
            .varied
            .iter()
            .try_fold(1_u64, |size, vary| Some(size.saturating_mul(vary.count()?)));
        let is_exhaustive = size.is_some_and(|size| size <= SMALL_SPACE);
        let mut searcher = Searcher {
            search: self,
            control,
            trials: IndexMap::new(),
            invalid: None,
            stopped: None,
        };
        if is_exhaustive {
            searcher.try_all(grid(&self.varied)?);
        } else {
            searcher.optimise();
        }
        let Searcher {
            trials,
            invalid,
            stopped,
            ..
        } = searcher;
        let trials: Vec<_> = trials.into_values().collect();
        // A point that is not a valid scene is passed over, unless all are.
        if let Some(error) = stopped.or(invalid.filter(|_| trials.iter().all(|trial| trial.shortfall.is_infinite()))) {
            return Err(error);
        }
        let (scene, goal) = (Arc::clone(&self.scene), self.goal.clone());
        let mut tuned = Tuned {
            scene,
            goal,
            best: None,
            value: None,
            checks: Vec::new(),
            trials,
            is_exhaustive,
        };
        let winner = tuned
            .ranking()
            .into_iter()
            .next()
            .filter(|trial| trial.shortfall == 0.0 && !control.is_cancelled());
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
            params: self
                .varied
                .iter()
                .zip(point)
                .map(|(vary, share)| (vary.param.clone(), vary.at(*share)))
                .collect(),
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
                Trial {
                    variant: variant.clone(),
                    value: None,
                    shortfall: f64::INFINITY,
                },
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
            Ok((
                scenario.model.query(self.search.goal.formula())?,
                requirements.collect::<Result<Vec<_>, Problem>>()?,
            ))
        };
        let queries = scenarios.iter().map(queries).collect::<Result<Vec<_>, Problem>>()?;
        for (measured, (goal, requirements)) in Study::new(scenarios)
            .run(self.control)?
            .scenarios
            .into_iter()
            .zip(queries)
        {
            let (trial, summary) = (&mut self.trials[&measured.scenario.variant.params], &measured.summary);
            trial.value = summary.evaluate(&goal);
            let shortfalls = requirements
                .iter()
                .map(|query| query.shortfall(|name, column| summary.column(name, column)));
            trial.shortfall = shortfalls.sum();
        }
        Ok(())
    }

    fn cost(&mut self, point: &[f64]) -> f64 {
        let variant = self.search.variant_at(point);
        self.try_all(vec![variant.clone()]);
        match self.trials.get(&variant.params) {
            Some(Trial {
                value: Some(value),
                shortfall: 0.0,
                ..
            }) => self.search.goal.cost(*value).asinh(),
            Some(trial) => INFEASIBLE * (1.0 + trial.shortfall.min(100.0)),
            None => INFEASIBLE,
        }
    }

    fn probe(&mut self, shares: Vec<f64>) -> Point {
        Point {
            cost: self.cost(&shares),
            shares,
        }
    }

    /// Searches a space that is too large to try in full.
    fn optimise(&mut self) {
        let runs = Settings::of(&self.search.scene, &self.search.overrides).0.runs;
        self.control
            .plan(((SPREAD + REFINED) * self.search.varied.len()) as u64 * runs);
        let best = self.spread();
        let best = self.refine(best);
        self.walk(best);
    }

    /// The best of some points that lie evenly along the first param, and at random along the others.
    fn spread(&mut self) -> Point {
        let (search, mut random) = (self.search, crate::formula::stream(0, 0, 0));
        let count = SPREAD * search.varied.len();
        let shares = |index: usize| -> Vec<f64> {
            let others = search.varied.iter().skip(1).map(|_| random.random());
            [index as f64 / (count - 1) as f64].into_iter().chain(others).collect()
        };
        let spread: Vec<_> = (0..count).map(shares).collect();
        self.try_all(spread.iter().map(|shares| search.variant_at(shares)).collect());
        cheapest(spread.into_iter().map(|shares| self.probe(shares))).unwrap_or_default()
    }

    /// The best point that CMA-ES finds from another.
    fn refine(&mut self, mut best: Point) -> Point {
        let options = CMAESOptions::new(best.shares.clone(), FIRST_STEP)
            .seed(1)
            .max_function_evals(REFINED * best.shares.len())
            .tol_x(SMALLEST_STEP);
        let objective = |asked: &DVector<f64>| {
            let point = self.probe(asked.iter().map(|share| share.clamp(0.0, 1.0)).collect());
            let outside: f64 = asked.iter().zip(&point.shares).map(|(a, b)| (a - b).abs()).sum();
            let cost = point.cost + outside * (1.0 + point.cost.abs()) * OUTSIDE_PENALTY;
            if point.cost < best.cost {
                best = point;
            }
            cost
        };
        if let Ok(mut optimiser) = options.build(objective) {
            optimiser.run();
        }
        best
    }

    /// Walks to better neighbours, since the optimiser sees whole numbers as plateaus and may stop a step short.
    fn walk(&mut self, mut best: Point) {
        let varied = self.search.varied.iter().enumerate();
        let steps = varied.filter_map(|(axis, vary)| Some((axis, 1.0 / vary.count()? as f64)));
        let moves: Vec<_> = steps.flat_map(|(axis, step)| [(axis, -step), (axis, step)]).collect();
        for _ in 0..REFINED {
            let neighbours = moves.iter().map(|&(axis, step)| {
                let mut shares = best.shares.clone();
                shares[axis] = (shares[axis] + step).clamp(0.0, 1.0);
                self.probe(shares)
            });
            match cheapest(neighbours) {
                Some(better) if better.cost < best.cost => best = better,
                _ => break,
            }
        }
    }
}

/// A point of a search, as a share of the way through each param's values.
#[derive(Default)]
struct Point {
    shares: Vec<f64>,
    cost: f64,
}

fn cheapest(points: impl Iterator<Item = Point>) -> Option<Point> {
    points.min_by(|a, b| a.cost.total_cmp(&b.cost))
}
