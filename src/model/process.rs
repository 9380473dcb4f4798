//! The compiled schedules, resources and blocks.

use smol_str::SmolStr;

use super::{BlockId, FieldId, Formula, LinkId, NodeId, ResourceId, ScopeId, ScriptId, Watcher};
use crate::formula::{Op, Value};
use crate::scene::blueprint::Members;
use crate::script::Script;

#[derive(Clone, Debug)]
pub(crate) struct ScheduleSpec {
    pub values: Series,
    /// One for each value, or one for all.
    pub durations: Series,
    pub repeat: bool,
    /// When each of the values holds, in place of `durations`.
    pub week: Option<std::sync::Arc<crate::clock::Week>>,
    pub watchers: Vec<Watcher>,
}

/// A list of numbers, which may be long, and is kept as formulas only if it must be.
#[derive(Clone, Debug)]
pub(crate) enum Series {
    Numbers(std::sync::Arc<[f64]>, u32),
    Formulas(Vec<Formula>),
}

impl Series {
    pub fn len(&self) -> usize {
        match self {
            Self::Numbers(numbers, _) => numbers.len(),
            Self::Formulas(formulas) => formulas.len(),
        }
    }

    pub fn constants(&self) -> &[f64] {
        if let Self::Numbers(numbers, _) = self {
            numbers
        } else {
            &[]
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct ResourceSpec {
    pub capacity: Formula,
    /// The capacity, if it is written as a number or left out. No scenario can then serve a larger amount.
    pub literal_capacity: Option<f64>,
    pub interrupts_on_shrink: bool,
    /// The uptime and the downtime.
    pub failures: Option<[Formula; 2]>,
    /// Whether anything can interrupt its holders, which must then be kept in order.
    pub is_interruptible: bool,
    /// Whether it serves one unit each, in order of arrival, and nobody gives up or is interrupted.
    pub is_fifo: bool,
    /// Whether the priority of some user grows with the wait.
    pub has_aging_priorities: bool,
    /// The blocks that seize it.
    pub users: Vec<BlockId>,
    /// The one block whose queue is always this resource's too, if there is such a block.
    pub sole_user: Option<BlockId>,
    pub watchers: Vec<Watcher>,
}

#[derive(Clone, Debug)]
pub(crate) struct BlockSpec {
    pub action: Action,
    pub next: BlockId,
    pub watchers: Vec<Watcher>,
}

#[derive(Clone, Debug)]
#[repr(u8)]
pub(crate) enum Action {
    Source(Box<SourceSpec>),
    Sink(SinkSpec),
    Delay(Term),
    /// A `Seize`, or with a time a `Service`.
    Seize(SeizeSpec),
    Release(ResourceId),
    Select {
        test: Test,
        otherwise: BlockId,
    },
    Exit(Box<ExitSpec>),
    Enter,
    Stamp,
    Elapsed {
        start: BlockId,
    },
    Assign(Vec<Assignment>),
    Cases(Vec<(Formula, BlockId)>),
    Weights {
        cases: Vec<(Formula, BlockId)>,
        stream: u32,
    },
    /// The unseen block before the members of a repeated block that stand side by side.
    Choose(Box<ChooseSpec>),
    Hold(Box<HoldSpec>),
    Split {
        copies: Formula,
        start: BlockId,
    },
    Join(Formula),
    Batch(Box<BatchSpec>),
    Unbatch,
    External,
}

impl Action {
    /// Whether objects wait in it for something other than a resource, so that its `inside` is a line.
    pub fn gathers(&self) -> bool {
        matches!(self, Self::Hold(_) | Self::Join(_) | Self::Batch(_))
    }
}

/// A formula, or JavaScript in its place.
#[derive(Clone, Debug)]
pub(crate) enum Term {
    Formula(Formula),
    Script(ScriptId),
}

#[derive(Clone, Debug)]
pub(crate) struct ScriptSpec {
    pub script: Script,
    pub scope: ScopeId,
    pub stream: u32,
    pub site: u32,
}

#[derive(Clone, Debug)]
pub(crate) struct SourceSpec {
    pub timing: Timing,
    pub until: Option<Formula>,
    pub limit: Option<Formula>,
    pub batch: Option<Formula>,
    pub activators: Vec<LinkId>,
    /// What each new object is given, if anything.
    pub first_fields: Option<FirstFields>,
}

/// The rows of a table, which a source gives to its objects one by one.
#[derive(Clone, Debug)]
pub(crate) struct Rows {
    pub columns: Vec<(FieldId, std::sync::Arc<[Value]>)>,
    pub count: usize,
    /// The rows in the order of their instants, if each has its own.
    pub by_time: Option<std::sync::Arc<[usize]>>,
}

#[derive(Clone, Debug)]
pub(crate) struct FirstFields {
    pub rows: Option<Box<Rows>>,
    pub template: Vec<(FieldId, Value)>,
    pub code: Option<ScriptId>,
    /// The field and the stream of `add_id`.
    pub id: Option<(FieldId, u32)>,
    pub set: Vec<Assignment>,
}

#[derive(Clone, Debug)]
#[repr(u8)]
pub(crate) enum Timing {
    Gaps {
        gap: Formula,
        first: Option<Formula>,
    },
    /// Evenly spaced, or with a stream at random.
    Rate {
        rate: Formula,
        stream: Option<u32>,
    },
    At(Series),
    Triggered,
}

#[derive(Clone, Debug)]
pub(crate) struct Assignment {
    pub place: Place,
    pub formula: Formula,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Place {
    Field(FieldId),
    Pool(NodeId),
}

#[derive(Clone, Debug)]
pub(crate) struct SinkSpec {
    pub by: Option<Box<Formula>>,
    pub records_count: bool,
    pub records_through_time: bool,
    pub records_waits: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct SeizeSpec {
    pub resource: ResourceId,
    pub time: Option<Term>,
    /// Whether its resource [`ResourceSpec::is_fifo`].
    pub is_fifo: bool,
    /// Whether it is its resource's [`ResourceSpec::sole_user`].
    pub is_sole_user: bool,
    /// Whether its `inside` is always its resource's `busy`, and so is not kept twice.
    pub inside_is_busy: bool,
    pub options: Box<RequestOptions>,
}

/// The fields of a `Seize` or a `Service` that say how it waits and is interrupted.
#[derive(Clone, Debug)]
pub(crate) struct RequestOptions {
    pub amount: Option<Formula>,
    pub priority: Option<Formula>,
    pub queue_limit: Option<(Formula, BlockId)>,
    pub patience: Option<(Formula, BlockId)>,
    pub within: Option<Formula>,
    pub by: Option<Formula>,
    pub preempts: bool,
    /// Whether `priority` reads `obj.age`.
    pub is_aging: bool,
    pub on_interrupt: OnInterrupt,
    pub tracks_wait: bool,
}

impl RequestOptions {
    /// Whether an object needs no more than its turn in a first-come, first-served line.
    pub fn are_default(&self) -> bool {
        let formulas = [&self.amount, &self.priority, &self.within, &self.by];
        formulas.iter().all(|formula| formula.is_none())
            && self.queue_limit.is_none()
            && self.patience.is_none()
            && self.on_interrupt != OnInterrupt::Restart
            && !(self.preempts || self.tracks_wait)
    }
}

/// What an interruption does to units that a block has taken.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum OnInterrupt {
    /// They are lost, and the work goes on where it stopped once they are back.
    Resume,
    /// They are lost, and the service starts over.
    Restart,
    /// They cannot be taken back.
    Keep,
}

#[derive(Clone, Debug)]
pub(crate) enum Test {
    Term(Term),
    Field { field: FieldId, remove: bool },
}

#[derive(Clone, Debug)]
pub(crate) struct ExitSpec {
    pub address: Address,
    pub message_type: SmolStr,
    pub latency: Formula,
}

#[derive(Clone, Debug)]
pub(crate) enum Address {
    /// With the block that takes the message in, where that is known at load.
    Named(SmolStr, Option<BlockId>),
    Field(FieldId),
    Script(ScriptId),
}

#[derive(Clone, Debug)]
pub(crate) struct HoldSpec {
    pub until: Formula,
    pub reads_object: bool,
    /// `until` as "key op bound", where only the key reads the object. Waiting objects can then be indexed by key.
    pub threshold: Option<(Formula, Op, Formula)>,
}

#[derive(Clone, Debug)]
pub(crate) struct BatchSpec {
    pub size: Option<Formula>,
    pub timeout: Option<Formula>,
    pub size_field: FieldId,
}

#[derive(Clone, Debug)]
pub(crate) struct ChooseSpec {
    /// Gives a member's position or name.
    pub choice: Formula,
    pub members: Members,
    /// The block at which each member is entered.
    pub entrances: Vec<BlockId>,
}

impl BlockSpec {
    /// The blocks that an object can go to from here, within its agent.
    pub fn successors(&self) -> Vec<BlockId> {
        let mut blocks = vec![self.next];
        match &self.action {
            Action::Seize(seize) => blocks.extend(
                [&seize.options.queue_limit, &seize.options.patience]
                    .into_iter()
                    .flatten()
                    .map(|way| way.1),
            ),
            Action::Select { otherwise: other, .. } | Action::Split { start: other, .. } => blocks.push(*other),
            Action::Choose(choose) => blocks.extend(&choose.entrances),
            Action::Cases(cases) | Action::Weights { cases, .. } => blocks.extend(cases.iter().map(|case| case.1)),
            _ => {}
        }
        blocks.retain(|block| *block != BlockId::NONE);
        blocks
    }
}
