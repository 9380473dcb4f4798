//! The compiled nodes and connections.

use super::{BlockId, ColorId, Formula, LinkId, Measure, NodeId, Watcher};
use crate::formula::{Expr, Op, Sampler};

/// An amount of tokens that is this close to a whole number counts as it.
pub(crate) const SLACK: f64 = 1e-9;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Mode {
    Passive,
    Automatic,
    Interactive,
    Enabling,
}

/// A few connections, kept in place.
pub(crate) type Links = smallvec::SmallVec<[LinkId; 4]>;

#[derive(Clone, Debug)]
// What a step uses most comes first, and shares a cache line.
#[repr(C, align(64))]
pub(crate) struct NodeSpec {
    pub mode: Mode,
    /// Whether it moves all in full or nothing.
    pub all_or_nothing: bool,
    pub pushes: bool,
    /// Whether it is a player or a trigger gate, which act in the Gates stage.
    pub acts_first: bool,
    /// Whether its flows ask for whole numbers of plain tokens, are never blocked, always find room and raise nothing.
    pub is_simple: bool,
    /// Whether the tokens that it passes on all come to rest, at once or after one gate. It is then on no circle.
    pub is_last: bool,
    /// These tell of fields in later cache lines, which most steps then need not fetch.
    pub is_converter: bool,
    pub has_activators: bool,
    pub has_triggers: bool,
    pub has_watchers: bool,
    pub color: ColorId,
    pub inputs: Links,
    /// Its outgoing flows, and for a gate every branch.
    pub outputs: Links,
    pub role: Role,
    /// If its activators all compare one pool with constants: that pool, and the least and the most that will do.
    pub window: Option<(NodeId, [f64; 2])>,
    pub watchers: Vec<Watcher>,
    pub activators: Vec<LinkId>,
    /// Its triggers that are no branch.
    pub triggers: Vec<LinkId>,
    pub reverse_triggers: Vec<LinkId>,
    pub modifiers: Vec<LinkId>,
    /// Its place in [`EconomyPlan::settling`].
    pub rank: Option<u32>,
}

#[derive(Clone, Debug)]
#[repr(u8)]
pub(crate) enum Role {
    Source,
    Pool {
        start: Option<Box<Formula>>,
        capacity: Option<Box<Formula>>,
        spills: bool,
    },
    Drain,
    Gate(Box<GateSpec>),
    Converter,
    Trader,
    Delay {
        queue: bool,
    },
    Register(Box<RegisterSpec>),
    End(Option<Box<Formula>>),
    Player(Vec<(Formula, Vec<Target>)>),
}

#[derive(Clone, Debug)]
#[repr(C, align(64))]
pub(crate) struct GateSpec {
    pub rule: BranchRule,
    /// The stream of a random gate.
    pub stream: Option<u32>,
    /// For a random gate whose branches never change: the chance that each, or one before it, is taken, out of 2^53.
    pub odds: Option<smallvec::SmallVec<[u64; 4]>>,
    pub die: Formula,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum BranchRule {
    Weights,
    Percentages,
    Conditions,
}

#[derive(Clone, Debug)]
pub(crate) struct RegisterSpec {
    /// What it follows, or with `step` its first value.
    pub formula: Formula,
    /// What one click adds to a register that is set by hand.
    pub step: Option<Formula>,
    pub min: Option<Formula>,
    pub max: Option<Formula>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Target {
    Node(NodeId),
    Source(BlockId),
    Link(LinkId),
}

#[derive(Clone, Debug)]
// What a step uses most comes first, and shares a cache line.
#[repr(C, align(64))]
pub(crate) struct LinkSpec {
    /// The origin of a flow or a trigger.
    pub from: NodeId,
    /// The node that a flow leads to.
    pub receiver: NodeId,
    pub is_flow: bool,
    /// Whether its origin is a source.
    pub from_source: bool,
    /// Whether it is plain, and always asks for a whole number that is not negative.
    pub asks_whole: bool,
    pub fractional: bool,
    /// Whether it leads to a gate or a queue, which take tokens one by one.
    pub needs_whole_tokens: bool,
    /// Whether it has no modifier, no bound and no `every`.
    pub is_plain: bool,
    /// Whether its origin passes tokens on by itself, so that a pull skips it.
    pub is_fed: bool,
    /// Whether a modifier counts the whole value of its origin, and not its change.
    pub from_register: bool,
    /// Whether it, or the node that it leads to, has an activator.
    pub can_close: bool,
    pub intake: Intake,
    /// Whether the node that it leads to has triggers that wait for its inputs to deliver in full.
    pub is_awaited: bool,
    /// The colour of the tokens that a source or a converter makes on it.
    pub color: ColorId,
    pub only: Option<ColorId>,
    pub label: Label,
    pub to: Target,
    pub activators: Vec<LinkId>,
    /// What an activator or a modifier reads.
    pub origin: Option<Box<Formula>>,
    pub modifiers: Vec<LinkId>,
    pub every: Option<Box<Formula>>,
    /// Bounds on its number, or on its chance.
    pub min: Option<Box<Formula>>,
    pub max: Option<Box<Formula>>,
    /// Bounds on the tokens that its chances give in one use.
    pub min_tokens: Option<Box<Formula>>,
    pub max_tokens: Option<Box<Formula>>,
}

/// What becomes of tokens at the end of a flow.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Intake {
    /// A pool with no capacity keeps them all.
    Pool,
    /// A drain destroys them.
    Drain,
    Converter,
    /// A gate or a delay passes them on.
    Passage,
    /// A pool with a capacity, or a trader, may have no room.
    Limited,
}

/// What a connection's formula means.
#[derive(Clone, Debug)]
#[repr(u8)]
pub(crate) enum Label {
    /// An amount, a weight or a wait.
    Number(Formula),
    /// Separate chances, each in percentage points.
    Chance {
        stream: u32,
        points: Formula,
        tries: f64,
    },
    All,
    /// A trigger that is no branch.
    Always,
    Compare(Op, Formula),
    Between(Box<[Formula; 2]>),
    Else,
    /// A modifier that adds `factor` for each unit, or each whole `per`, of its origin.
    Add {
        in_points: bool,
        to_every: bool,
        factor: Formula,
        per: Option<Box<Formula>>,
    },
    /// A modifier that puts its origin's value in place of a number.
    Copy {
        to_every: bool,
    },
}

impl Label {
    /// Whether it can only give whole numbers that are not negative.
    pub fn is_whole(&self) -> bool {
        match self {
            Self::Number(Formula {
                expr: Expr::Number(number),
                ..
            }) => number.is_sign_positive() && number.fract() == 0.0,
            Self::Number(Formula {
                expr: Expr::Draw(sampler),
                ..
            }) => {
                matches!(
                    sampler,
                    Sampler::Dice { .. } | Sampler::Chance(_) | Sampler::Binomial { .. } | Sampler::Poisson { .. }
                )
            }
            _ => false,
        }
    }

    pub fn formulas(&self) -> Vec<&Formula> {
        match self {
            Self::Number(formula) | Self::Chance { points: formula, .. } | Self::Compare(_, formula) => vec![formula],
            Self::Between(ends) => ends.iter().collect(),
            Self::Add { factor, per, .. } => [factor].into_iter().chain(per.as_deref()).collect(),
            Self::All | Self::Always | Self::Else | Self::Copy { .. } => Vec::new(),
        }
    }
}

/// What the stages of a step have to do, worked out at load so that idle nodes cost nothing.
#[derive(Clone, Debug, Default)]
pub(crate) struct EconomyPlan {
    /// Automatic players and trigger gates, in file order.
    pub automatic_actors: Vec<NodeId>,
    /// The other automatic nodes, in file order.
    pub automatic_movers: Vec<NodeId>,
    pub enabling: Vec<NodeId>,
    /// The ends that have a condition.
    pub ends: Vec<NodeId>,
    /// Registers and modified pools, each after those that it reads.
    pub settling: Vec<NodeId>,
    /// The places in `settling` of those that cannot be watched.
    pub always_settling: Vec<u32>,
    /// The measures that formulas read and the Flow stage changes, each with what watches it.
    pub frozen: Vec<(Measure, Vec<Watcher>)>,
    /// Whether any step may do something, even if nothing has changed.
    pub is_restless: bool,
    /// Whether a change in the process model may give the later stages work.
    pub is_reactive: bool,
}
