//! The nodes and connections of an economy.

use super::*;

const BY_HAND: Heading = Heading("Set by hand");
const BOUNDS: Heading = Heading("Bounds");

words! {
    /// When a node fires.
    pub enum Mode {
        /// When it is triggered.
        Passive,
        /// In every step.
        Automatic,
        /// When it is clicked or triggered.
        Interactive,
        /// Once, when its activators come to hold.
        #[serde(alias = "OnEnabling")]
        Enabling,
    }
}

words! {
    /// What a node that can only pull does when it fires.
    pub enum Pull {
        /// Takes what there is.
        PullAny,
        /// Takes every input in full, or nothing.
        PullAll,
    }
}

words! {
    /// What a [`Pool`] does when it fires.
    pub enum PoolAction {
        /// Takes what there is.
        PullAny,
        /// Takes every input in full, or nothing.
        PullAll,
        /// Gives what it can.
        PushAny,
        /// Gives every output in full, or nothing.
        PushAll,
    }
}

words! {
    /// What becomes of tokens that a full [`Pool`] cannot take.
    pub enum Overflow {
        /// They stay where they were.
        Block,
        /// They are destroyed.
        Drain,
    }
}

record! {
    /// Holds tokens.
    pub struct Pool: {
        /// Tokens at the start, or some of each colour, as in {"land": 24, "spell": 36}. Default 0.
        #[reflect(@FieldType::Any)]
        start: Option<Start>,
        /// The most tokens that it holds.
        capacity: Option<Formula>,
        /// When full, leave tokens where they were, or destroy them.
        #[reflect(@MORE)]
        overflow: Option<Overflow>,
        /// What it does when it fires. With no inputs it pushes.
        action: Option<PoolAction>,
    }, firing, coloring, element
}

record! {
    /// Makes tokens.
    pub struct TokenSource: firing, coloring, element
}

record! {
    /// Destroys tokens.
    pub struct Drain: firing, pulling, element
}

record! {
    /// Uses up its inputs to make its outputs.
    pub struct Converter: firing, {
        /// How many conversions it can have under way at once. Default 1.
        slots: Option<Formula>,
        /// The steps that a conversion takes. Default 0.
        time: Option<Formula>,
    }, pulling, coloring, element
}

impl Converter {
    /// Whether it works as a machine, which takes whole sets of inputs and may take time.
    pub fn is_machine(&self) -> bool {
        self.slots.is_some() || self.time.is_some()
    }
}

record! {
    /// Picks a branch for each token, or each time it fires.
    pub struct Gate: firing, {
        /// Pick branches at random, not in turn.
        random: bool,
        /// Sides of the die that random conditions test, or a roll such as 2D6. Default 6.
        #[reflect(@MORE)]
        die: Option<Formula>,
    }, pulling, element
}

record! {
    /// A value that follows a formula, or is set by hand.
    pub struct Register: {
        /// The value that it follows.
        formula: Option<Formula>,
        /// The first value of a register that is set in the app.
        #[reflect(@BY_HAND)]
        value: Option<Formula>,
        /// How much one click changes it. Default 1.
        #[reflect(@BY_HAND)]
        step: Option<Formula>,
        /// The lowest value.
        #[reflect(@BOUNDS)]
        min: Option<Formula>,
        /// The highest value.
        #[reflect(@BOUNDS)]
        max: Option<Formula>,
    }, element
}

record! {
    /// Swaps tokens, all or nothing.
    pub struct Trader: firing, element
}

record! {
    /// Keeps tokens for as many steps as its output says.
    pub struct TokenDelay: firing, {
        /// Serve one token at a time.
        queue: bool,
    }, pulling, element
}

record! {
    /// Ends the run, or the copy that it is in. Its name is the outcome.
    pub struct End: {
        /// The run ends when this and all activators hold.
        when: Option<Formula>,
    }, element
}

record! {
    /// Notes the first step in which something holds.
    pub struct Milestone: {
        /// It is reached when this and all activators hold.
        when: Option<Formula>,
    }, element
}

record! {
    /// Triggers nodes by rules, in place of clicks.
    pub struct Player: {
        /// Each step, the first true rule triggers its nodes.
        rules: Vec<Rule>,
    }, firing, element
}

record! {
    /// One rule of a [`Player`].
    pub struct Rule: {
        /// The rule's condition. Default: always.
        when: Option<Formula>,
        /// The nodes to trigger.
        fire: Vec<Text>,
        /// Pools to set, each with its new amount.
        set: Map<Formula>,
    }
}

record! {
    /// A copy of a template, which objects neither enter nor leave.
    pub struct NodeCopy: copy, element
}

record! {
    /// Moves tokens.
    pub struct Flow: link, {
        /// Tokens per use: a number, dice, a chance such as 25%, or all. Default 1.
        #[reflect(@FieldType::Label)]
        formula: Option<Formula>,
        /// Move on each n-th use only. Default 1.
        every: Option<Formula>,
        /// The least amount, after modifiers.
        #[reflect(@BOUNDS)]
        min: Option<Formula>,
        /// The greatest amount, after modifiers.
        #[reflect(@BOUNDS)]
        max: Option<Formula>,
        /// The colour of the new tokens that it carries.
        #[reflect(@MORE)]
        color: Option<Text>,
        /// Move exact amounts, not whole tokens.
        #[reflect(@MORE)]
        fractional: Option<bool>,
        /// Take tokens from the pool at random, as from a shuffled deck.
        #[reflect(@MORE)]
        shuffle: bool,
    }, link_extras
}

record! {
    /// Fires its target.
    pub struct Trigger: link, {
        /// From a gate: a weight, a percentage or a condition. Default *, every action.
        #[reflect(@FieldType::Label)]
        formula: Option<Formula>,
    }, link_extras
}

record! {
    /// Fires its target when its origin pulls and falls short.
    pub struct ReverseTrigger: link, link_extras
}

record! {
    /// Lets its target work only while a condition holds.
    pub struct Activator: link, {
        /// A condition on the origin, such as >=3 or 2..5.
        #[reflect(@FieldType::Label)]
        formula: Option<Formula>,
    }, link_extras
}

record! {
    /// Changes a pool or a connection as its origin changes.
    pub struct Modifier: link, {
        /// A factor such as +1, +1/3 or +1i, or = to copy the value. Default +1.
        #[reflect(@FieldType::Label)]
        formula: Option<Formula>,
    }, link_extras
}

impl Connection {
    /// What it moves, tests or adds.
    pub fn formula(&self) -> Option<&Formula> {
        match self {
            Self::Flow(flow) => flow.formula.as_ref(),
            Self::Trigger(trigger) => trigger.formula.as_ref(),
            Self::Activator(activator) => activator.formula.as_ref(),
            Self::Modifier(modifier) => modifier.formula.as_ref(),
            Self::ReverseTrigger(_) => None,
        }
    }
}
