//! How long the resources' levels stay at each value, across runs.

use std::collections::BTreeMap;

use crate::engine::Simulation;
use crate::model::{ElementId, Model};
use crate::scene::Kind;

/// How many resources are followed, and which of their levels.
const MOST_RESOURCES: usize = 6;
const LEVELS: [&str; 2] = ["busy", "queue"];
/// A level is counted exactly below this, and above it in steps of at most 1%. That keeps a shard small.
const EXACT_BELOW: u64 = 256;

/// The values that a level had in one run, each with its share of the time.
pub(super) type Shares = Vec<(u64, f64)>;

/// The share of the time that a level spent at each value, as a mean across the sampled runs.
#[derive(Clone, Debug, PartialEq)]
pub struct Distribution {
    /// The level's name, such as `nurse.busy`.
    pub name: String,
    /// Each value, from the least up, with its share.
    pub shares: Vec<(u64, f64)>,
}

/// The levels that are followed. A repeated resource counts as one.
fn levels(model: &Model) -> impl Iterator<Item = (ElementId, &'static str)> {
    let is_followed =
        |id: &ElementId| model.kind(*id) == Kind::Resource && model.blueprint[*id].context.member.is_none();
    let resources = model.elements().filter(is_followed).take(MOST_RESOURCES);
    resources.flat_map(|id| LEVELS.map(|level| (id, level)))
}

/// The shares of each followed level of this model, in a run that has ended.
pub(super) fn of_run(model: &Model, simulation: &mut Simulation) -> Vec<Shares> {
    let coarse = |value: f64| {
        let value = value.round() as u64;
        let dropped_bits = value.max(1).ilog2().saturating_sub(EXACT_BELOW.ilog2() - 1);
        value >> dropped_bits << dropped_bits
    };
    simulation.inspect(|run| {
        let shares = |(id, level)| {
            let mut shares = BTreeMap::new();
            for (value, share) in run.distribution(id, level) {
                *shares.entry(coarse(value)).or_default() += share;
            }
            shares.into_iter().collect()
        };
        levels(model).map(shares).collect()
    })
}

/// For each followed level, the sum of the runs' shares of each value.
#[derive(Clone, Default)]
pub(super) struct Distributions(Vec<BTreeMap<u64, f64>>);

impl Distributions {
    pub fn add(&mut self, run: &[Shares]) {
        self.0.resize(self.0.len().max(run.len()), BTreeMap::new());
        for (sums, shares) in self.0.iter_mut().zip(run) {
            for (value, share) in shares {
                *sums.entry(*value).or_default() += share;
            }
        }
    }

    pub fn finish(self, model: &Model) -> Vec<Distribution> {
        let distribution = |(sums, (id, level)): (BTreeMap<u64, f64>, (ElementId, &str))| {
            let runs: f64 = sums.values().sum();
            Distribution {
                name: format!("{}.{level}", model.name(id)),
                shares: sums.into_iter().map(|(value, sum)| (value, sum / runs)).collect(),
            }
        };
        self.0.into_iter().zip(levels(model)).map(distribution).collect()
    }
}
