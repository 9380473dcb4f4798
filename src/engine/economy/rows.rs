//! What a run keeps for each node and each connection.

use super::activator::Verdict;
use crate::model::NodeId;

/// An economy node of any kind. Each also has a `PoolRow` and a `GateRow`, so that one index finds all three.
#[derive(Default)]
pub(in crate::engine) struct NodeRow {
    pub fired: f64,
    pub total: f64,
    pub lost: f64,
    /// A pool's value when measuring began.
    pub first_value: f64,
    /// The step in which it was reached, if it is an end or a milestone.
    pub reached_in: Option<u32>,
    /// Whether the copy that it is in has ended.
    pub(super) has_ended: bool,
    /// Whether its activators held in the step before.
    pub(super) was_open: bool,
    /// The step in which it last acted, if it is a player or a trigger gate.
    pub(super) acted_in: u32,
    /// While tokens are on their way through it, its place on their path, counted from 1. Otherwise 0.
    pub(super) depth: u32,
    pub(super) id: NodeId,
}

/// A flow or a state connection.
#[derive(Default)]
// What a step uses most comes first, and shares a cache line.
#[repr(C, align(64))]
pub(in crate::engine) struct ConnectionRow {
    pub total: f64,
    /// What it asked for when it was last used, in the step `asked_in`.
    pub(super) asked: f64,
    /// What is to move on it in the firing at hand, if all of that node's flows must be planned first.
    pub(super) planned: f64,
    /// What the converter at its end has kept of it.
    pub held: f64,
    /// What one conversion at its end takes of it.
    pub(super) need: f64,
    /// The part of a token that is carried to the next use.
    pub(super) carry: f64,
    pub(super) asked_in: u32,
    /// The step in which it last delivered in full, or in which the colour that a trigger counts came.
    pub(super) full_in: u32,
    /// Whether its converter is still gathering a random amount.
    pub(super) is_owed: bool,
    /// Uses since it last moved.
    pub(super) uses: f64,
    /// The `every` of the present round.
    pub(super) every: f64,
    /// What a finished conversion of a machine will give on it, once there is room.
    pub(super) made: Option<f64>,
    /// A branch's credit, or how often it has been drawn from the bag.
    pub(super) credit: i128,
    /// What an activator last found.
    pub(super) verdict: Verdict,
    /// The value of a modifier's origin when the run began, or on a pool when it was last passed on.
    pub(super) before: f64,
    /// What the warm-up's end took from a modifier's origin.
    pub(super) cleared: f64,
}
