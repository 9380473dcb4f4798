//! Objects, and the blocks that they move through.

mod assign;
mod batch;
mod block;
mod claim;
mod code;
mod family;
mod hold;
mod line;
mod message;
mod object;
mod population;
mod preempt;
mod resource;
mod schedule;
mod seize;
mod serving;
mod sink;
mod source;
mod ticket;
mod travel;
mod tree;
mod work;

use std::collections::VecDeque;

pub use block::Block;
pub(super) use block::Group;
use indexmap::IndexSet;
pub use object::Object;
pub(super) use object::Waiting;
pub use resource::ResourcePool;
use smol_str::SmolStr;
pub(super) use travel::Trip;
use work::Work;

use super::AgentMessage;
use super::time::Ticks;
use crate::model::{BlockId, Model, ObjectId};

/// The state of the process model that belongs to no block.
#[derive(Default)]
pub(super) struct ProcessState {
    /// Rows of the object table that can be used again.
    free: Vec<ObjectId>,
    /// How many rows of the object table this run has used.
    pub used: usize,
    pub created: u64,
    /// An instant, and how much has been created at it.
    burst: (Ticks, u64),
    /// The arrival that was under way when the tables had to grow.
    emission: Option<source::Emission>,
    /// The latest request of each object, by row. Only resources that are not plain use it.
    claims: Vec<claim::Claim>,
    /// Numbers the requests for resources, and the starts of services.
    sequence: u64,
    pub ready: VecDeque<Work>,
    pub schedules: Vec<schedule::Position>,
    /// The fields that only JavaScript or a message has named. Their ids count down from the top.
    extra_fields: IndexSet<SmolStr>,
    /// The blocks that an object which seems to loop has passed.
    suspects: IndexSet<BlockId>,
    /// Whether the lists of `process_data` can be read.
    pub keeps_lists: bool,
    /// Whether a drain ended with objects that can never move.
    pub is_stuck: bool,
    pub inbox: VecDeque<AgentMessage>,
    pub outbox: Option<Vec<AgentMessage>>,
}

impl ProcessState {
    pub fn reset(&mut self, model: &Model, run: u64) {
        (self.used, self.created, self.burst, self.sequence, self.is_stuck) = (0, 0, (0, 0), 0, false);
        self.keeps_lists = run == 0 || model.scripts.iter().any(|spec| spec.script.reads_state);
        self.emission = None;
        self.free.clear();
        self.ready.clear();
        self.schedules.clear();
        self.extra_fields.clear();
        self.suspects.clear();
    }

    pub fn inside(&self) -> u64 {
        (self.used - self.free.len()) as u64
    }
}
