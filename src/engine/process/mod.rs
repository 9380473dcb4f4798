//! Objects, and the blocks that they move through.

mod assembly;
mod assign;
mod batch;
mod block;
mod choose;
mod code;
mod deadlock;
pub(super) mod drain;
mod external;
mod family;
mod hold;
mod hold_line;
mod key;
mod message;
mod object;
mod pace;
mod patience;
mod population;
mod relatives;
mod resource;
mod schedule;
mod sink;
mod source;
mod split_join;
mod stop;
mod travel;
mod tree;
mod work;

use std::collections::VecDeque;

use bevy::platform::collections::HashMap;
pub(in crate::engine) use block::BlockRow;
pub(super) use block::Group;
pub(super) use deadlock::Standoff;
use indexmap::IndexSet;
use object::Holding;
pub(in crate::engine) use object::ObjectRow;
pub(super) use object::Waiting;
pub(in crate::engine) use resource::ResourceRow;
use resource::{ClaimState, Claims};
use smol_str::SmolStr;
pub(super) use travel::Trip;
use work::Work;

use super::AgentMessage;
use super::measures::Level;
use super::time::Ticks;
use crate::model::{BlockId, ElementId, Model, ObjectId};
use drain::Drain;

/// The place of a value of `by` among those that its block has seen.
type GroupId = u16;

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
    /// The objects that are alive, as a level.
    pub inside: Level,
    claims: Claims,
    sharing: resource::Sharing,
    precedents: resource::Precedents,
    pub queue_classes: Vec<resource::QueueClass>,
    uptime_clocks: Vec<resource::UptimeClock>,
    families: family::Families,
    /// The batches that leave when nothing else can move at this instant.
    departures: VecDeque<batch::Departure>,
    /// When an object last entered or left a block.
    pub last_move: Ticks,
    pub ready: VecDeque<Work>,
    pub schedules: Vec<schedule::Position>,
    /// The fields that only JavaScript or a message has named. Their ids count down from the top.
    extra_fields: IndexSet<SmolStr>,
    /// The blocks that an object which seems to loop has passed.
    suspects: IndexSet<BlockId>,
    /// Whether the lists of `process_data` can be read.
    pub keeps_lists: bool,
    pub drain: Drain,
    /// The area under the length of each line that has had any, after each of the first three quarters of the run.
    pub quarter_areas: HashMap<ElementId, [f64; 3]>,
    /// The objects in `External` blocks, by number.
    with_app: HashMap<u64, ObjectId>,
    pub inbox: VecDeque<AgentMessage>,
    pub outbox: Option<Vec<AgentMessage>>,
}

impl ProcessState {
    pub fn reset(&mut self, model: &Model, run: u64) {
        self.used = 0;
        self.created = 0;
        self.burst = (0, 0);
        self.last_move = 0;
        self.drain = Drain::Open;
        self.keeps_lists = run == 0 || model.scripts.iter().any(|spec| spec.script.reads_state);
        self.emission = None;
        self.free.clear();
        self.quarter_areas.clear();
        self.inside = Level::new(0.0, 0);
        self.claims.clear();
        self.sharing.clear();
        self.precedents.clear();
        self.queue_classes.clear();
        self.uptime_clocks.clear();
        self.families.clear();
        self.departures.clear();
        self.ready.clear();
        self.schedules.clear();
        self.extra_fields.clear();
        self.suspects.clear();
        self.with_app.clear();
    }

    pub fn inside(&self) -> u64 {
        (self.used - self.free.len()) as u64
    }
}
