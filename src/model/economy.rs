//! The compiled nodes and connections.

use std::ops::Range;

use bevy::platform::collections::HashSet;

use super::{BlockId, BranchRule, ColorId, Condition, Formula, Interval, LinkId, Measure, NodeId, Odds, Watcher};
use crate::formula::{Expr, Op, Sampler};

/// An amount of tokens that is this close to a whole number counts as it.
pub(crate) const SLACK: f64 = 1e-9;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Mode {
    #[default]
    Passive,
    Automatic,
    Interactive,
    Enabling,
}

/// A few connections, kept in place.
pub(crate) type Links = smallvec::SmallVec<[LinkId; 4]>;

/// What a node does when it fires, if its flows are simple: they ask for whole numbers of tokens of any colour, are
/// never blocked, always find room and raise nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Shortcut {
    #[default]
    None,
    /// It is a source with one flow.
    Supply,
    /// It pushes what it has.
    Push,
    /// It pulls what there is.
    Pull,
    /// The same, on just one flow.
    SinglePull,
    Conversion,
    /// It pulls all or nothing, always the same amounts and each from a pool of its own, and is on no circle.
    FixedConversion,
    /// The same, with one input and one output.
    SingleConversion,
}

/// When an automatic node is sure to do nothing until a value changes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Idling {
    #[default]
    Never,
    /// When one of its activators fails.
    Blocked,
    /// Also when it lacks tokens, or for a player when no rule holds.
    BlockedOrStarved,
}

/// Why each step looks at a node unasked.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Duty {
    /// It is an automatic player.
    Player,
    /// It is an automatic trigger gate.
    Gate,
    /// It is any other automatic node.
    Mover,
    /// It is a player that fires when its activators come to hold.
    EnablingPlayer,
    /// It is any other node that does.
    Enabling,
    /// It is an end or a milestone with a condition.
    Goal,
}

impl Duty {
    pub const COUNT: usize = Self::Goal as usize + 1;
}

#[derive(Clone, Debug, Default)]
// What a step uses most comes first, and shares a cache line.
#[repr(C, align(64))]
pub(crate) struct NodeSpec {
    pub mode: Mode,
    /// Whether it moves all in full or nothing.
    pub all_or_nothing: bool,
    pub pushes: bool,
    /// Whether it is a player or a trigger gate, which act in the Gates stage.
    pub acts_in_gates_stage: bool,
    pub shortcut: Shortcut,
    pub idling: Idling,
    /// Whether it is a sorting gate whose flows are simple, and all lead to pools or drains.
    pub is_final_gate: bool,
    /// Whether the tokens that it passes on all come to rest, at once or after one gate. It is then on no circle.
    pub cannot_loop: bool,
    /// Whether it has activators, or is in a copy that can end.
    pub can_be_blocked: bool,
    pub has_triggers: bool,
    pub color: ColorId,
    /// The first of `inputs` and of `outputs`, if it has a shortcut. They are found sooner here.
    pub first_input: LinkId,
    pub first_output: LinkId,
    /// The [`LinkSpec::fixed_test`] of its activator, if it has just one.
    pub sole_test: Option<(NodeId, Interval)>,
    pub inputs: Links,
    /// Its outgoing flows, and for a gate every branch.
    pub outputs: Links,
    pub role: Role,
    pub activators: Links,
    pub watchers: Vec<Watcher>,
    /// The nodes that may sleep until its value changes.
    pub dependents: Vec<NodeId>,
    /// Its triggers that are no branch.
    pub triggers: Vec<LinkId>,
    pub reverse_triggers: Vec<LinkId>,
    pub modifiers: Vec<LinkId>,
    /// Its place in [`EconomyPlan::settling`].
    pub rank: Option<u32>,
    /// The innermost copy around it that has an `End`, by its place in [`EconomyPlan::ending_copies`].
    pub ending_copy: Option<u32>,
    /// Whether an agent that was created during the run has added a connection to it.
    pub is_extended: bool,
}

impl NodeSpec {
    /// The flows on which it asks for tokens when it fires.
    pub fn own_flows(&self) -> &[LinkId] {
        if self.pushes { &self.outputs } else { &self.inputs }
    }

    /// Whether it can be blocked while another node is at work. Nodes of one copy end together.
    pub fn can_be_blocked_for(&self, other: &Self) -> bool {
        !self.activators.is_empty() || (self.ending_copy.is_some() && self.ending_copy != other.ending_copy)
    }
}

#[derive(Clone, Debug, Default)]
#[repr(u8)]
pub(crate) enum Role {
    #[default]
    Source,
    Pool {
        /// Its first tokens, the newest last. Those with no colour have the pool's own.
        start: Box<[(Option<ColorId>, Formula)]>,
        capacity: Option<Box<Formula>>,
        spills: bool,
    },
    Drain,
    Gate(Box<GateSpec>),
    Converter,
    Machine(Box<MachineSpec>),
    Trader,
    Delay {
        queue: bool,
    },
    Register(Box<RegisterSpec>),
    End(Option<Box<Formula>>),
    Milestone(Option<Box<Formula>>),
    Player(Vec<PlayerRule>),
}

#[derive(Clone, Debug)]
#[repr(C, align(64))]
pub(crate) struct GateSpec {
    pub rule: BranchRule,
    /// The stream of a random gate.
    pub stream: Option<u32>,
    /// That stream and the odds, if its branches never change.
    pub fixed_odds: Option<(u32, Odds)>,
    pub die: Formula,
}

/// A converter with `slots` or a `time`.
#[derive(Clone, Debug)]
pub(crate) struct MachineSpec {
    pub slots: Formula,
    pub time: Formula,
}

#[derive(Clone, Debug)]
pub(crate) struct PlayerRule {
    pub when: Formula,
    /// Pools, each with its new value, in the order in which they are set.
    pub set: Vec<(NodeId, Formula)>,
    pub fire: Vec<Target>,
}

/// The rows of a copy and of the copies within it.
#[derive(Clone, Debug)]
pub(crate) struct CopyRows {
    pub nodes: Range<u32>,
    pub blocks: Range<u32>,
}

#[derive(Clone, Debug)]
pub(crate) struct RegisterSpec {
    /// What it follows, or with `step` its first value.
    pub formula: Formula,
    /// What one click adds to a register that is set by hand.
    pub step: Option<Formula>,
    pub min: Option<Formula>,
    pub max: Option<Formula>,
    pub holds_list: bool,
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
    /// Whether it is unadjusted, and always asks for a whole number that is not negative.
    pub asks_whole: bool,
    pub fractional: bool,
    /// Whether it leads to a gate or a queue, which take tokens one by one.
    pub needs_whole_tokens: bool,
    /// Whether it has no modifier, no bound and no `every`.
    pub is_unadjusted: bool,
    /// Whether its origin passes tokens on by itself, so that a pull skips it.
    pub is_skipped_by_pulls: bool,
    /// Whether a modifier counts the whole value of its origin, and not its change.
    pub from_register: bool,
    /// Whether it has an activator, or the node that it leads to can be blocked while its origin is not.
    pub can_be_blocked: bool,
    pub intake: Intake,
    /// Whether the node that it leads to has triggers that wait for its inputs to deliver in full.
    pub is_awaited: bool,
    /// The colour of the tokens that a source or a converter makes on it.
    pub color: ColorId,
    /// The whole number that a flow always asks for, or else 0.
    pub fixed_amount: f64,
    /// For an activator that always tests a node's value against the same numbers: that node and the values that pass.
    pub fixed_test: Option<(NodeId, Interval)>,
    pub only: Option<ColorId>,
    pub label: Label,
    pub to: Target,
    pub activators: Vec<LinkId>,
    /// What an activator or a modifier reads.
    pub origin: Option<Formula>,
    pub modifiers: Vec<LinkId>,
    pub every: Option<Box<Formula>>,
    /// Bounds on its number, or on its chance.
    pub min: Option<Box<Formula>>,
    pub max: Option<Box<Formula>>,
    /// Bounds on the tokens that its chances give in one use.
    pub min_tokens: Option<Box<Formula>>,
    pub max_tokens: Option<Box<Formula>>,
    /// The stream of a flow that takes its tokens at random.
    pub shuffle_stream: Option<u32>,
}

impl LinkSpec {
    /// A branch's weight or percentage, if it never changes.
    pub fn fixed_number(&self) -> Option<f64> {
        match &self.label {
            _ if !self.is_unadjusted => None,
            Label::Number(weight) => weight.constant(),
            Label::Chance { points, tries, .. } => Some(points.constant()? * tries),
            _ => None,
        }
    }

    /// The condition of an activator or a branch, if it never changes.
    pub fn fixed_condition(&self) -> Option<Condition> {
        match &self.label {
            _ if !self.modifiers.is_empty() => None,
            Label::Compare(op, bound) => Some(Condition::Compare(*op, bound.constant()?)),
            Label::Between(ends) => Some(Condition::Between(ends[0].constant()?, ends[1].constant()?)),
            _ => None,
        }
    }

    /// Whether it is a modifier that counts changes. One from a register to a connection counts the whole value.
    pub fn counts_changes(&self) -> bool {
        matches!(self.label, Label::Add { .. }) && !(self.from_register && matches!(self.to, Target::Link(_)))
    }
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
    /// A pool with a capacity, a trader or a machine may have no room.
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
    pub duties: Vec<(NodeId, Duty)>,
    pub has_automatic_nodes: bool,
    pub has_enabling_nodes: bool,
    /// Whether it has any node but ends and milestones.
    pub has_more_than_goals: bool,
    /// The nodes that have watchers.
    pub watched: Vec<NodeId>,
    /// The nodes whose firings a formula counts during the run.
    pub counted_by_formulas: HashSet<NodeId>,
    /// The copies and created agents that have an `End` of their own.
    pub ending_copies: Vec<CopyRows>,
    /// Registers and modified pools, each after those that it reads.
    pub settling: Vec<NodeId>,
    /// The places in `settling` of those that cannot be watched.
    pub always_settling: Vec<u32>,
    /// The measures that formulas read and the Flow stage changes, each with what watches it.
    pub frozen: Vec<(Measure, Vec<Watcher>)>,
    /// Whether any step may do something, even if nothing has changed.
    pub acts_in_every_step: bool,
}
