//! The state of the economy that belongs to no node.

use super::schedules::LateChanges;
use super::sleep::{ByDuty, Sleep};
use crate::engine::row_set::{RowSet, Word};
use crate::model::{Duty, NodeId};

#[derive(Default)]
pub(in crate::engine) struct EconomyState {
    /// Whether formulas read values as they stood before any node fired.
    pub is_frozen: bool,
    /// Those values of the measures that firing changes, in the order of the model's list.
    pub frozen: Vec<f64>,
    /// Whether a player has set a pool since they were taken.
    pub has_player_set: bool,
    /// Counts the times that what formulas see has been frozen anew.
    pub(super) view: u64,
    /// Whether the later stages of the last step changed anything.
    pub has_changed: bool,
    /// Whether an end's condition is being tested, in which an absent measure does not read as 0.
    pub is_testing_end: bool,
    /// The step after which the measures were cleared, or 0.
    pub measured_from: u64,
    /// The first two ends of the run, or of one copy, that were reached in the same step.
    pub tie: Option<[NodeId; 2]>,
    /// What each connection has carried. Most moves change nothing else of a connection, so these lie close together.
    pub carried: Vec<f64>,
    pub(super) late_changes: LateChanges,

    /// The nodes that each step looks at unasked, less those that sleep or have ended.
    pub(super) on_duty: ByDuty,
    /// The places in the order of settling of those that settle in each step.
    pub(super) always_settling: RowSet,
    pub(super) sleep: Sleep,

    /// What is triggered for the next step.
    pub(super) next_nodes: RowSet,
    pub(super) next_sources: RowSet,
    /// What is due in this step.
    pub(super) players: RowSet,
    pub(super) trigger_gates: RowSet,
    pub(super) movers: RowSet,
    pub(super) sources: RowSet,
    /// Ends and milestones that are triggered, or whose conditions hold.
    pub(super) goals: Vec<NodeId>,
    /// Players and trigger gates that were triggered by those that have just acted, and that act straight away.
    pub(super) next_players: Vec<NodeId>,
    pub(super) next_gates: Vec<NodeId>,

    /// Nodes with triggers, to which some input has delivered in full.
    pub(super) supplied: RowSet,
    /// The head of a list through the rows of the pools that have given or taken in this step.
    pub(super) last_touched: NodeId,
    /// Delays with tokens inside, and machines with conversions under way.
    pub(super) delays: RowSet,
    /// How many nodes the tokens at hand are passing through.
    pub(super) depth: u32,
}

impl EconomyState {
    /// Goes back to the start of a run, and keeps the memory.
    pub fn reset(&mut self) {
        self.is_frozen = false;
        self.has_player_set = false;
        self.has_changed = true;
        self.measured_from = 0;
        self.tie = None;
        self.last_touched = NodeId::NONE;
        self.on_duty.0.iter_mut().for_each(RowSet::clear);
        self.sleep.reset();
        self.depth = 0;
        self.carried.clear();
        self.late_changes.clear();
        for set in [
            &mut self.next_nodes,
            &mut self.next_sources,
            &mut self.players,
            &mut self.trigger_gates,
            &mut self.movers,
            &mut self.sources,
            &mut self.supplied,
            &mut self.delays,
            &mut self.always_settling,
        ] {
            set.clear();
        }
        for list in [&mut self.goals, &mut self.next_players, &mut self.next_gates] {
            list.clear();
        }
    }

    /// The first nodes from a row on that fire in this step, as many as share a word. Those that were triggered are
    /// then due no longer.
    #[inline]
    pub(super) fn take_movers_from(&mut self, row: u32) -> Option<Word> {
        let on_duty = self.on_duty[Duty::Mover].word_from(row);
        if self.movers.is_empty() {
            return on_duty;
        }
        on_duty.into_iter().for_each(|word| self.movers.insert_word(word));
        self.movers.pop_word()
    }

    /// Whether a later step may do something even if no event comes.
    pub fn has_work(&self) -> bool {
        self.has_work_at_once() || !self.delays.is_empty()
    }

    #[inline]
    pub(super) fn has_work_at_once(&self) -> bool {
        self.has_changed || !(self.next_nodes.is_empty() && self.next_sources.is_empty()) || self.sleep.has_waking()
    }
}
