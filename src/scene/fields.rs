//! Every field of every kind, described once for the loader, the inspector and the docs.

/// What a field holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FieldType {
    /// A number, or a formula in quotes.
    Formula,
    /// A connection's formula, which may also be a condition or a word such as `all`.
    Label,
    /// A list of formulas, of this length if one is given.
    Formulas(Option<usize>),
    /// Any text.
    Text,
    /// JavaScript.
    Code,
    /// `true` or `false`.
    Flag,
    /// A whole number, at least 0.
    Whole,
    /// A plain number.
    Number,
    /// One of these words. The first is the default, unless the help says otherwise.
    Word(&'static [&'static str]),
    /// The name of a block.
    Block,
    /// The name of a resource.
    Resource,
    /// The name of any element, or of a measure.
    Name,
    /// A list of names.
    Names,
    /// A map of literal values, which may nest.
    Template,
    /// A map from what is set to a formula.
    Assignments,
    /// A record with these fields.
    Record(&'static [Field]),
    /// A list of records with these fields.
    Records(&'static [Field]),
    /// `(x, y)`
    Point,
    /// A list of points.
    Points,
}

/// A field of an element.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Field {
    /// Its key in the file.
    pub name: &'static str,
    /// What it holds.
    pub holds: FieldType,
    /// The heading that the inspector folds it under, or empty for a field that is always shown.
    pub heading: &'static str,
    /// What it means, in a line.
    pub help: &'static str,
}

/// Sets of fields of which an element takes just one.
pub const ALTERNATIVES: [&[&str]; 7] = [
    &["frequency", "rate", "poisson_rate", "at"],
    &["template", "code_template"],
    &["time", "uniform_time", "triangular_time", "code_time"],
    &["true_chance", "condition", "condition_field", "code_condition"],
    &["to", "to_field", "to_code"],
    &["every", "durations"],
    &["values", "file"],
];

use FieldType::*;

macro_rules! fields {
    ($($group:ident { $($name:ident $heading:literal $holds:expr, $help:literal;)* })*) => {
        $(pub(super) const $group: &[Field] =
            &[$(Field { name: stringify!($name), holds: $holds, heading: $heading, help: $help }),*];)*
    };
}

/// The fields of the `run` section.
pub const RUN_FIELDS: &[Field] = RUN;

fields! {
    RUN {
        steps "" Whole, "Length of a run, warm-up included. Default 100.";
        warm_up "" Whole, "Steps after which the measures are cleared. Default 0.";
        runs "" Whole, "How many runs to make. Default 1.";
        seed "" Whole, "Seed of all random streams. Default 1.";
        unit "" Text, "What one step is called, such as min.";
        drain "" Flag, "Stop the sources at the end, and go on until every object has left.";
        whole_steps "More" Flag, "Round every arrival and end of a wait up to a whole step, as HASH does.";
        max_objects "More" Whole, "Most objects alive at once. Default 10,000,000.";
    }
    LABEL { label "More" Text, "Shown in place of the name."; }
    NEXT { next_block "" Block, "Where objects go next. Default: the next entry."; }
    SCHEDULE {
        every "" Formula, "How long each value holds.";
        values "" Formulas(None), "The values, in order.";
        repeat "" Flag, "Start again after the last value. Otherwise it holds for ever.";
        durations "More" Formulas(None), "How long each value holds, one by one.";
        file "From a file" Text, "A CSV file of values, in or below the scene's folder.";
        column "From a file" Text, "The heading of the column to read, if several hold numbers.";
    }
    RESOURCE {
        capacity "" Formula, "Units available. It can follow a schedule or a pool. Default 1.";
        on_shrink "Shifts and failures" Word(&["Finish", "Interrupt"]), "What happens to work in hand when capacity drops.";
        failures "Shifts and failures" Record(FAILURES), "The whole resource fails and is repaired, again and again.";
    }
    FAILURES {
        uptime "" Formula, "Clock time from a repair to the next failure.";
        downtime "" Formula, "Time that a repair takes.";
    }
    SOURCE {
        frequency "" Formula, "The gap before each object.";
        rate "Other timings" Formula, "Arrivals per step, evenly spaced.";
        poisson_rate "Other timings" Formula, "Mean arrivals per step, at random.";
        at "Other timings" Formulas(None), "The instants of the arrivals, in rising order.";
        first_at "Limits and groups" Formula, "The instant of the first arrival, with a frequency.";
        until "Limits and groups" Formula, "The last instant at which an object may come.";
        limit "Limits and groups" Formula, "The most objects in all.";
        batch "Limits and groups" Formula, "Objects per arrival. Default 1.";
        set "Object fields" Assignments, "Fields and pools to set, after the template.";
        template "Object fields" Template, "The fields that each object starts with.";
        code_template "Object fields" Code, "JavaScript that gives the object's fields.";
        add_id "Object fields" Flag, "Put a UUID in obj.uuid.";
    }
    SINK {
        by "" Formula, "Also keep the measures apart for each value of this.";
        record_count "HASH's process data" Flag, "Put the count in process_data.";
        record_through_time "HASH's process data" Flag, "List each object's time in process_data.";
        record_wait_times "HASH's process data" Flag, "List each object's tracked waits in process_data.";
    }
    TIME {
        time "" Formula, "How long each object stays.";
        uniform_time "Other ways to give the time" Formulas(Some(2)), "A time drawn evenly between two bounds.";
        triangular_time "Other ways to give the time" Formulas(Some(3)), "A triangular time. The middle number in size is the mode.";
        code_time "Other ways to give the time" Code, "JavaScript that gives the time.";
    }
    RESOURCE_USE { resource "" Resource, "The resource to use."; }
    SEIZE {
        priority "" Formula, "Higher goes first. Default 0.";
        queue_limit "Queue limits and patience" Formula, "An object that would wait behind this many goes to the full block.";
        full_block "Queue limits and patience" Block, "Where objects go when the queue is full.";
        patience "Queue limits and patience" Formula, "An object not started after this long goes to the timeout block.";
        timeout_block "Queue limits and patience" Block, "Where objects go when they give up.";
        within "Queue limits and patience" Formula, "The longest good wait, for the service level.";
        preempt "Interruptions" Flag, "Interrupt services of lower priority to get the units.";
        amount "More" Formula, "Units needed, taken all at once. Default 1.";
        by "More" Formula, "Also keep the measures apart for each value of this.";
        track_wait "More" Flag, "List the waits in process_data.";
    }
    INTERRUPT { on_interrupt "Interruptions" Word(&["Resume", "Restart", "Keep"]), "Whether interrupted work goes on, or starts again."; }
    KEEP { on_interrupt "Interruptions" Word(&["Resume", "Keep", "Restart"]), "Whether an interruption takes the units away, or the object keeps them."; }
    SELECT {
        true_chance "" Formula, "The probability of the true way.";
        condition "" Formula, "A formula that picks the true way.";
        true_block "" Block, "Where true goes. Default: the next entry.";
        false_block "" Block, "Where false goes.";
        condition_field "Other conditions" Text, "An object field that picks the true way. A missing one is false.";
        remove_condition_field "Other conditions" Flag, "Take that field off the object.";
        code_condition "Other conditions" Code, "JavaScript that gives true or false.";
    }
    EXIT {
        to "" Text, "The agent to send to.";
        next_block "" Text, "The message's type: the name of an Enter block or a node there.";
        latency "" Formula, "How long the message takes. Default 1.";
        to_field "Other addresses" Text, "An object field that holds the agent's name.";
        to_code "Other addresses" Code, "JavaScript that gives the agent's name.";
    }
    TIME_MEASURE_END { start "" Block, "The block that made the stamp. Default: the one with the same label."; }
    ASSIGN { set "" Assignments, "Object fields and pools to set, in order."; }
    BRANCH { cases "" Records(CASE), "The ways out: all with a condition, or all with a weight."; }
    CASE {
        when "" Formula, "The first case that is true takes the object.";
        weight "" Formula, "The case's share of a random draw.";
        block "" Block, "Where the object goes.";
    }
    HOLD { until "" Formula, "Objects wait until this is true for them."; }
    SPLIT {
        copies "" Formula, "How many copies to make. Default 1.";
        copy_block "" Block, "Where the copies start. Default: the next block.";
    }
    JOIN { count "" Formula, "How many of one family to wait for."; }
    BATCH {
        size "" Formula, "The batch leaves when it has this many.";
        timeout "" Formula, "The batch leaves this long after its first member came.";
    }
    MODE {
        mode "" Word(&["Passive", "Automatic", "Interactive", "Enabling", "OnEnabling"]), "When it fires. Players, and sources that nothing triggers, default to Automatic.";
    }
    COLOR { color "More" Text, "The colour of the tokens that it makes."; }
    PULL { action "" Word(&["PullAny", "PullAll"]), "Take what there is, or all in full or nothing."; }
    POOL {
        start "" Formula, "Tokens at the start. Default 0.";
        capacity "" Formula, "The most tokens that it holds.";
        overflow "More" Word(&["Block", "Drain"]), "When full, leave tokens where they were, or destroy them.";
        action "" Word(&["PullAny", "PullAll", "PushAny", "PushAll"]), "What it does when it fires. With no inputs it pushes.";
    }
    GATE {
        random "" Flag, "Pick branches at random, not in turn.";
        die "More" Formula, "Sides of the die that random conditions test. Default 6.";
    }
    TOKEN_DELAY { queue "" Flag, "Serve one token at a time."; }
    REGISTER {
        formula "" Formula, "The value that it follows.";
        value "Set by hand" Formula, "The first value of a register that is set in the app.";
        step "Set by hand" Formula, "How much one click changes it. Default 1.";
        min "Bounds" Formula, "The lowest value.";
        max "Bounds" Formula, "The highest value.";
    }
    END { when "" Formula, "The run ends when this and all activators hold."; }
    PLAYER { rules "" Records(RULE), "Each step, the first true rule triggers its nodes."; }
    RULE {
        when "" Formula, "The rule's condition. Default: always.";
        fire "" Names, "The nodes to trigger.";
    }
    ENDS {
        from "Ends" Name, "The origin.";
        to "Ends" Name, "The target.";
    }
    NAMED {
        name "More" Text, "A name, so that modifiers, activators and formulas can refer to it.";
        only "More" Text, "Move or count just this colour.";
        label "More" Text, "A caption, shown before the formula.";
    }
    FLOW {
        formula "" Label, "Tokens per use: a number, dice, a chance such as 25%, or all. Default 1.";
        every "" Formula, "Move on each n-th use only. Default 1.";
        min "Bounds" Formula, "The least amount, after modifiers.";
        max "Bounds" Formula, "The greatest amount, after modifiers.";
        color "More" Text, "The colour of the new tokens that it carries.";
        fractional "More" Flag, "Move exact amounts, not whole tokens.";
    }
    TRIGGER { formula "" Label, "From a gate: a weight, a percentage or a condition. Default *, every action."; }
    ACTIVATOR { formula "" Label, "A condition on the origin, such as >=3 or 2..5."; }
    MODIFIER { formula "" Label, "A factor such as +1, +1/3 or +1i, or = to copy the value. Default +1."; }
    NOTE {
        text "" Text, "What the note says.";
        at "More" Point, "Its top left corner.";
        width "More" Number, "The width at which its text wraps. Default 240.";
    }
    GROUP {
        label "" Text, "Its heading.";
        at "More" Point, "Its top left corner.";
        size "" Point, "Its width and height.";
    }
    BEND {
        from "" Name, "Where the edge starts.";
        to "" Name, "Where the edge ends.";
        nth "" Whole, "Which of several edges between the two, counted from 0.";
        points "" Points, "The points that it passes through.";
    }
}
