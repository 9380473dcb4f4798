//! One point of a search: what its runs have given, and how else they might have come out.

use rand::RngExt;

use super::{Goal, Search};
use crate::experiment::accumulator::Accumulator;
use crate::experiment::check::shortfall;
use crate::experiment::moments::{Moments, Z, student_t};
use crate::experiment::ratio::Ratio;
use crate::experiment::statistic::Sample;
use crate::experiment::summary::is_zero_if_unseen;
use crate::experiment::{Check, Outcome, Scenario, Statistic};
use crate::model::{Column, Query};
use crate::scene::Problem;

/// The most runs that a race gives one point.
pub(super) const MOST_RUNS: u64 = 10_240;
/// How many ways the runs are halved. Each is one bit of a run's mask.
const HALVINGS: usize = u128::BITS as usize;
/// Few runs tend to understate the spread of a skewed measure, so the halves are taken to stray this much further.
const CAUTION: f64 = 1.25;

/// How good a point is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Score {
    /// The goal's formula.
    pub value: Option<f64>,
    /// How far it is from meeting the conditions.
    pub shortfall: f64,
}

impl Score {
    /// That of a point with no runs.
    pub const NONE: Self = Self {
        value: None,
        shortfall: f64::INFINITY,
    };

    /// What a winner has least of. It is infinite for a point that cannot win.
    pub fn cost(&self, goal: &Goal) -> f64 {
        let value = self.value.filter(|_| self.shortfall == 0.0);
        value.map_or(f64::INFINITY, |value| goal.cost(value))
    }
}

/// A measure that the goal or a condition reads.
struct Watched {
    name: String,
    /// Its place among a run's values, unless only some runs have it.
    place: Option<usize>,
    all: Accumulator,
    /// Its value in each run, up to [`MOST_RUNS`].
    by_run: Vec<Option<f64>>,
    /// If it is pooled: its ratio, and each run's denominator. The runs' values are then their numerators.
    pooled: Option<(Ratio, Vec<f64>)>,
}

impl Watched {
    fn value_in(&self, outcome: &Outcome) -> Option<f64> {
        if let Some(place) = self.place {
            return outcome.result.values[place];
        }
        let mut extras = outcome.result.extras.iter();
        match extras.find(|extra| extra.name.text == self.name) {
            Some(extra) => extra.value,
            None => is_zero_if_unseen(&self.name).then_some(0.0),
        }
    }

    fn add(&mut self, outcome: &Outcome, is_kept: bool) {
        let mut value = self.value_in(outcome);
        if let Some((ratio, denominators)) = &mut self.pooled {
            let own = outcome.result.ratios.iter().find(|ratio| ratio.name == self.name);
            own.inspect(|own| ratio.add(own.parts));
            value = own.map(|own| own.parts[0]);
            denominators.extend(is_kept.then(|| own.map_or(0.0, |own| own.parts[1])));
        } else if let Some(value) = value {
            self.all.add(value, outcome.run);
        }
        self.by_run.extend(is_kept.then_some(value));
    }

    fn statistic(&self, sample: Sample) -> Statistic {
        match &self.pooled {
            Some((ratio, _)) => Statistic::of_ratio(ratio, sample),
            None => self.all.statistic(sample),
        }
    }

    /// Its mean in the runs that one halving keeps, given the moments of their values.
    fn mean_of_half(&self, half: &Moments, masks: &[u128], halving: usize) -> Option<f64> {
        let Some((_, denominators)) = &self.pooled else {
            return unseen_chance(&self.all.moments, halving).or(half.mean());
        };
        let kept = denominators
            .iter()
            .zip(masks)
            .filter(|(_, mask)| *mask >> halving & 1 == 1);
        let ratio = half.mean()? * half.n as f64 / kept.map(|(denominator, _)| denominator).sum::<f64>();
        ratio.is_finite().then_some(ratio)
    }

    /// Its values in the runs that one halving keeps.
    fn half<'a>(&'a self, masks: &'a [u128], halving: usize) -> impl Iterator<Item = Option<f64>> + 'a {
        let kept = self.by_run.iter().zip(masks);
        kept.filter(move |(_, mask)| *mask >> halving & 1 == 1)
            .map(|(value, _)| *value)
    }
}

/// One column of one measure, and the share of the runs that had the measure.
#[derive(Clone, Copy)]
struct Estimate<'a> {
    read: (&'a str, Column),
    value: Option<f64>,
    presence: f64,
}

pub(super) struct Point {
    pub scenario: Scenario,
    goal: Query,
    requirements: Vec<Query>,
    watched: Vec<Watched>,
    pub runs: u64,
    pub work: u64,
    pub score: Score,
    /// The scores that other runs might have given, one for each halving. It is empty until it is needed.
    rivals: Vec<Score>,
}

impl Point {
    /// Each point's formulas are compiled for it, since they may read its params.
    pub fn new(scenario: Scenario, search: &Search) -> Result<Self, Problem> {
        let model = &scenario.model;
        let goal = model.query(search.goal.formula())?;
        let requirements = search.requirements.iter().map(|text| model.query(text));
        let requirements = requirements.collect::<Result<Vec<_>, _>>()?;
        let reads = requirements.iter().chain([&goal]).flat_map(Query::reads);
        let names: indexmap::IndexSet<_> = reads.map(|read| read.0).collect();
        let regular = model.measure_names();
        let watch = |name: &str| Watched {
            name: name.to_owned(),
            place: regular.iter().position(|known| known == name),
            all: Accumulator::default(),
            by_run: Vec::new(),
            pooled: model
                .denominators
                .keys()
                .any(|index| model.measures[*index].name == name)
                .then(Default::default),
        };
        Ok(Self {
            watched: names.into_iter().map(watch).collect(),
            scenario,
            goal,
            requirements,
            runs: 0,
            work: 0,
            score: Score::NONE,
            rivals: Vec::new(),
        })
    }

    pub fn is_random(&self) -> bool {
        self.scenario.model.is_random()
    }

    /// The names of the measures that the goal and the conditions read.
    pub fn measures(&self) -> impl Iterator<Item = &str> {
        self.watched.iter().map(|watched| watched.name.as_str())
    }

    /// Adds the next run. Its values are kept one by one only if it may race.
    pub fn add(&mut self, outcome: &Outcome, may_race: bool) {
        for watched in &mut self.watched {
            watched.add(outcome, may_race && self.runs < MOST_RUNS);
        }
        self.runs += 1;
        self.rivals.clear();
    }

    pub fn statistic(&self, name: &str) -> Statistic {
        let sample = Sample {
            runs: self.runs,
            is_random: self.is_random(),
        };
        let watched = self.watched.iter().find(|watched| watched.name == name);
        watched.map_or_else(Statistic::default, |watched| watched.statistic(sample))
    }

    /// The goal's formula and the conditions, on any runs.
    pub fn judge(&self, statistic: impl Fn(&str) -> Statistic) -> (Score, Vec<Check>) {
        let check = |query| Check::new(query, &statistic);
        let checks: Vec<_> = self.requirements.iter().map(check).collect();
        let score = Score {
            value: self.goal.evaluate(|name, column| statistic(name).get(column)),
            shortfall: checks.iter().fold(0.0, |sum, check| sum + check.shortfall),
        };
        (score, checks)
    }

    /// Scores the runs that have been added.
    pub fn rescore(&mut self) {
        self.score = self.judge(|name| self.statistic(name)).0;
    }

    /// The score with each column moved by some amount.
    pub fn score_with(&self, shift: impl Fn(&str, Column) -> Option<f64>) -> Score {
        let mut estimates = self.estimates();
        for Estimate { read, value, .. } in &mut estimates {
            *value = value.map(|value| value + shift(read.0, read.1).unwrap_or(0.0));
        }
        self.score_of(&estimates)
    }

    fn estimates(&self) -> Vec<Estimate<'_>> {
        let reads = self.requirements.iter().chain([&self.goal]).flat_map(Query::reads);
        let estimate = |read @ (name, column)| {
            let statistic = self.statistic(name);
            Estimate {
                read,
                value: statistic.get(column),
                presence: statistic.n() as f64 / self.runs as f64,
            }
        };
        reads.map(estimate).collect()
    }

    fn score_of(&self, estimates: &[Estimate]) -> Score {
        let column = |name: &str, column| estimates.iter().find(|known| known.read == (name, column))?.value;
        let presence = |name: &str| {
            let estimate = estimates.iter().find(|known| known.read.0 == name);
            estimate.map_or(0.0, |estimate| estimate.presence)
        };
        let shortfalls = self.requirements.iter().map(|query| shortfall(query, column, presence));
        Score {
            value: self.goal.evaluate(column),
            shortfall: shortfalls.sum(),
        }
    }

    /// The scores that other runs might have given. Call [`Point::weigh_doubt`] first.
    pub fn rivals(&self) -> &[Score] {
        &self.rivals
    }

    /// Works out [`Point::rivals`].
    ///
    /// A random half of the runs strays from the whole about as far as the whole strays from the truth. That holds for
    /// any formula of means. All points halve their runs alike, so what common random numbers cancel stays cancelled.
    pub fn weigh_doubt(&mut self, masks: &[u128]) {
        if !self.rivals.is_empty() {
            return;
        }
        if !self.is_random() || self.runs < 2 {
            self.rivals = vec![self.score; HALVINGS];
            return;
        }
        let estimates = self.estimates();
        let rival = |halving| {
            let strayed = estimates.iter().map(|estimate| self.stray(*estimate, masks, halving));
            self.score_of(&strayed.collect::<Vec<_>>())
        };
        self.rivals = (0..HALVINGS).map(rival).collect();
    }

    fn stray<'a>(&self, whole: Estimate<'a>, masks: &[u128], halving: usize) -> Estimate<'a> {
        let (name, column) = whole.read;
        let Some(watched) = self.watched.iter().find(|watched| watched.name == name) else {
            return whole;
        };
        let kept_share = watched.by_run.len() as f64 / self.runs as f64;
        let stretch = CAUTION * student_t(self.runs - 1) / Z * kept_share.sqrt();
        let beyond = |whole: f64, half: f64| whole + stretch * (half - whole);

        let mut moments = Moments::default();
        let mut runs = 0_u32;
        for value in watched.half(masks, halving) {
            runs += 1;
            if let Some(value) = value {
                moments.add(value, 1);
            }
        }
        let half = match column {
            Column::Mean => watched.mean_of_half(&moments, masks, halving),
            Column::Sd => moments.sd(),
            Column::Percentile(_) => {
                let mut values = Accumulator::default();
                watched
                    .half(masks, halving)
                    .flatten()
                    .for_each(|value| values.add(value, 0));
                values.statistic(Sample::default()).get(column)
            }
            // The others grow or shrink with the number of runs, so a half says nothing of them.
            _ => None,
        };
        let presence = if runs == 0 {
            whole.presence
        } else {
            moments.n as f64 / f64::from(runs)
        };
        Estimate {
            value: whole.value.map(|whole| half.map_or(whole, |half| beyond(whole, half))),
            presence: beyond(whole.presence, presence),
            ..whole
        }
    }
}

/// A mean that a measure might have which has been 0 in every run, or 1, so that no half of them shows any doubt.
///
/// A chance of 3 in n goes unseen in n runs one time in twenty. Every other halving supposes one up to that.
fn unseen_chance(all: &Moments, halving: usize) -> Option<f64> {
    let is_unvaried = all.is_binary() && all.min == all.max;
    let chance = 3.0 * halving as f64 / HALVINGS as f64 / (all.n + 3) as f64;
    (is_unvaried && halving % 2 == 1).then(|| (all.min - chance).abs())
}

/// For each run, the halvings that keep it.
pub(super) fn masks() -> Vec<u128> {
    let mut random = crate::formula::stream(0, 0, 1);
    (0..MOST_RUNS).map(|_| random.random()).collect()
}
