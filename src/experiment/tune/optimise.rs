//! Finds promising points in a space that is too large to try in full.

use std::collections::HashSet;

use cmaes::{CMAESOptions, DVector};
use rand::RngExt;

use super::field::{Effort, Field};
use super::point::Score;
use super::race::{BUDGET, LEADER_RUNS};
use crate::experiment::Variant;
use crate::scene::Problem;

/// For each param: the points spread over all of the space, and the most that the optimiser then asks for.
const SPREAD: usize = 24;
const REFINED: usize = 150;
/// The cost of any point that misses a condition. Other costs are compressed to lie far below it.
const INFEASIBLE: f64 = 1e4;
/// The optimiser's steps at first, and when it stops, as shares of each param's range.
const FIRST_STEP: f64 = 0.1;
const SMALLEST_STEP: f64 = 1e-6;
/// The slope that leads the optimiser back into the ranges.
const OUTSIDE_PENALTY: f64 = 0.01;

/// A place in the space, as a share of the way through each param's values.
#[derive(Default)]
struct Position {
    shares: Vec<f64>,
    cost: f64,
}

struct Optimiser<'a, 'b> {
    field: &'a mut Field<'b>,
    /// The runs that a promising point gets. Points with the same runs differ by their params, and not by luck.
    runs: u64,
    /// What is wrong with the goal or a condition at some point.
    problem: Option<Problem>,
}

impl Field<'_> {
    pub fn optimise(&mut self) -> Result<(), Problem> {
        let spread = spread(self.search.varied.len());
        self.enter(spread.iter().map(|shares| self.variant_at(shares)).collect())?;
        let runs = match self.effort {
            Effort::Fixed(runs) => runs,
            Effort::Adaptive { least } => {
                let work_per_run = self.work_of((REFINED / SPREAD) as u64).max(1);
                least.max(LEADER_RUNS.min(BUDGET / work_per_run))
            }
        };
        let mut optimiser = Optimiser {
            field: self,
            runs,
            problem: None,
        };
        let best = cheapest(spread.into_iter().map(|shares| optimiser.probe(shares))).unwrap_or_default();
        let best = optimiser.refine(best);
        optimiser.walk(best);
        optimiser.problem.map_or(Ok(()), Err)?;
        self.thin_crowds();
        Ok(())
    }

    /// Keeps only the best of points that are all but equal, so that the race is not spent on telling them apart.
    fn thin_crowds(&mut self) {
        let goal = &self.search.goal;
        let mut ranked: Vec<_> = self.points().map(|(place, point)| (place, point.score)).collect();
        ranked.sort_by(|(_, a), (_, b)| {
            a.cost(goal)
                .total_cmp(&b.cost(goal))
                .then(a.shortfall.total_cmp(&b.shortfall))
        });
        let mut taken = HashSet::new();
        for (place, score) in ranked {
            let Some(point) = self.point(place) else { continue };
            let values = self.search.varied.iter().zip(&point.scenario.variant.params);
            let cell: Vec<_> = values.map(|(vary, (_, value))| vary.neighbourhood(value)).collect();
            if !taken.insert(cell) {
                self.put_out(place, score, Vec::new());
            }
        }
    }

    fn variant_at(&self, shares: &[f64]) -> Variant {
        let values = self.search.varied.iter().zip(shares);
        Variant {
            name: None,
            params: values
                .map(|(vary, share)| (vary.param.clone(), vary.at(*share)))
                .collect(),
        }
    }
}

/// Positions that lie evenly along the first param, and at random along the others.
fn spread(params: usize) -> Vec<Vec<f64>> {
    let mut random = crate::formula::stream(0, 0, 0);
    let count = SPREAD * params;
    let shares = |index: usize| {
        let others = (1..params).map(|_| random.random());
        [index as f64 / (count - 1) as f64].into_iter().chain(others).collect()
    };
    (0..count).map(shares).collect()
}

impl Optimiser<'_, '_> {
    fn probe(&mut self, shares: Vec<f64>) -> Position {
        let variant = self.field.variant_at(&shares);
        let cost = match self.score(&variant) {
            Score {
                value: Some(value),
                shortfall: 0.0,
            } => self.field.search.goal.cost(value).asinh(),
            Score { shortfall, .. } => INFEASIBLE * (1.0 + shortfall.min(100.0)),
        };
        Position { shares, cost }
    }

    /// Measures a point, with more runs for as long as it might be the best.
    fn score(&mut self, variant: &Variant) -> Score {
        let field = &mut *self.field;
        if self.problem.is_none() {
            self.problem = field.enter(vec![variant.clone()]).err();
        }
        let Some(place) = field.entries.get_index_of(variant) else {
            return Score::NONE;
        };
        while field.can_use_runs(place, self.runs) && !field.control.is_cancelled() {
            let leader = field.leader();
            if leader != Some(place) && !field.may_beat(place, leader) {
                break;
            }
            let runs = field.point(place).map_or(self.runs, |point| 2 * point.runs);
            field.raise([place], runs.min(self.runs));
        }
        field.point(place).map_or(Score::NONE, |point| point.score)
    }

    /// The best position that CMA-ES finds from another.
    fn refine(&mut self, mut best: Position) -> Position {
        let options = CMAESOptions::new(best.shares.clone(), FIRST_STEP)
            .seed(1)
            .max_function_evals(REFINED * best.shares.len())
            .tol_x(SMALLEST_STEP);
        let objective = |asked: &DVector<f64>| {
            let position = self.probe(asked.iter().map(|share| share.clamp(0.0, 1.0)).collect());
            let outside: f64 = asked.iter().zip(&position.shares).map(|(a, b)| (a - b).abs()).sum();
            let cost = position.cost + outside * (1.0 + position.cost.abs()) * OUTSIDE_PENALTY;
            if position.cost < best.cost {
                best = position;
            }
            cost
        };
        if let Ok(mut optimiser) = options.build(objective) {
            optimiser.run();
        }
        best
    }

    /// Walks to better neighbours, since CMA-ES sees whole numbers as plateaus and may stop a step short.
    fn walk(&mut self, mut best: Position) {
        let varied = self.field.search.varied.iter().enumerate();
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

fn cheapest(positions: impl Iterator<Item = Position>) -> Option<Position> {
    positions.min_by(|a, b| a.cost.total_cmp(&b.cost))
}
