//! Economies: the Gates, Flow and Settle stages.

mod all_or_nothing;
mod amounts;
mod branches;
mod colors;
mod converter;
mod credit;
mod delay;
mod ends;
mod flow;
mod gate;
mod pool;
mod schedules;
mod settle;
mod stages;
mod state;
mod transfer;
mod warm_up;

use amounts::{dust, falls_short, least, whole_tokens};
pub(super) use credit::WHOLE;
pub(in crate::engine) use gate::GateRow;
pub(in crate::engine) use pool::PoolRow;
pub(super) use stages::{act_gates, fire_nodes, settle_values};

use super::row_set::RowSet;
use crate::model::{NodeId, SLACK};

/// An economy node of any kind. Each also has a [`PoolRow`] and a [`GateRow`], so that one index finds all three.
#[derive(Default)]
pub(in crate::engine) struct NodeRow {
    pub(super) fired: f64,
    pub(super) total: f64,
    pub(super) lost: f64,
    /// A pool's value when measuring began.
    pub(super) first_value: f64,
    /// The step in which it last acted, if it is a player or a trigger gate.
    acted_in: u32,
    activation: Activation,
    /// Whether its activators held in the step before.
    was_open: bool,
    /// While tokens are on their way through it, its place on their path, counted from 1. Otherwise 0.
    depth: u32,
    /// Whether it is a converter in the middle of a pull.
    is_gathering: bool,
    pub(super) is_reached: bool,
    id: NodeId,
}

/// Whether some activators held, and the step for which that is known.
#[derive(Clone, Copy, Default)]
struct Activation {
    step: u32,
    is_open: bool,
}

/// A flow or a state connection.
#[derive(Default)]
// What a step uses most comes first, and shares a cache line.
#[repr(C, align(64))]
pub(in crate::engine) struct ConnectionRow {
    pub(super) total: f64,
    /// What it asked for when it was last used.
    asked: f64,
    /// What is to move on it in the firing at hand, if all of that node's flows must be planned first.
    planned: f64,
    /// What the converter at its end has kept of it.
    pub(super) held: f64,
    /// What one conversion at its end takes of it.
    need: f64,
    /// The part of a token that is carried to the next use.
    carry: f64,
    asked_in: u32,
    /// The step in which it last delivered in full, or in which the colour that a trigger counts came.
    full_in: u32,
    /// Whether its converter is still gathering a random amount.
    is_owed: bool,
    activation: Activation,
    /// Uses since it last moved, and the round's `every`.
    uses: f64,
    every: f64,
    /// A branch's credit, or how often it has been drawn from the bag.
    pub(super) credit: i128,
    /// The value of a modifier's origin when the run began, or on a pool when it was last passed on.
    before: f64,
    /// What the warm-up's end took from a modifier's origin.
    cleared: f64,
}

/// The state of the economy that belongs to no node.
#[derive(Default)]
pub(super) struct EconomyState {
    /// Whether formulas read values as they stood when the Gates stage began.
    pub is_frozen: bool,
    pub frozen: Vec<f64>,
    /// Whether the later stages of the last step changed anything.
    pub is_stirred: bool,
    /// What is triggered for the next Gates stage.
    next_nodes: RowSet,
    next_sources: RowSet,
    /// What is triggered for this step.
    actors: RowSet,
    movers: RowSet,
    sources: RowSet,
    /// Room for the list of the nodes that fire in a step.
    firing: Vec<NodeId>,
    /// Players and trigger gates that act straight away.
    chain: Vec<NodeId>,
    /// Nodes with triggers, to which some input has delivered in full.
    supplied: RowSet,
    /// Its first `touches` are the pools that have given or taken in this step. It has room for one more than all.
    touched: Vec<NodeId>,
    touches: usize,
    /// Delays with tokens inside.
    delays: RowSet,
    /// How many nodes the tokens at hand are passing through.
    depth: u32,
    /// The ends that were reached in the last step. The first in the file counts.
    pub triggered_ends: Vec<NodeId>,
    /// Whether an end's condition is being tested, in which an absent measure does not read as 0.
    pub is_testing_end: bool,
    /// The step after which the measures were cleared, or 0.
    pub measured_from: u64,
    late_changes: schedules::LateChanges,
}

impl EconomyState {
    pub fn reset(&mut self) {
        (self.is_frozen, self.is_stirred, self.depth, self.touches) = (false, true, 0, 0);
        self.measured_from = 0;
        self.late_changes.clear();
        let Self {
            next_nodes,
            next_sources,
            actors,
            movers,
            sources,
            supplied,
            delays,
            ..
        } = self;
        [next_nodes, next_sources, actors, movers, sources, supplied, delays]
            .into_iter()
            .for_each(RowSet::clear);
        [&mut self.chain, &mut self.triggered_ends]
            .into_iter()
            .for_each(Vec::clear);
    }

    /// Whether the next step may do something even if no event comes.
    pub fn has_work(&self) -> bool {
        self.is_stirred || !(self.next_nodes.is_empty() && self.next_sources.is_empty() && self.delays.is_empty())
    }
}
