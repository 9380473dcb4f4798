//! The kinds of element, and the sections that hold them.

use super::fields::{self, Field};

/// A section of a scene that holds elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Section {
    /// Values that change with time.
    Schedules,
    /// What objects wait for.
    Resources,
    /// The steps of a process.
    Blocks,
    /// The nodes of an economy.
    Nodes,
    /// The flows and state connections of an economy.
    Connections,
    /// Text on the canvas.
    Notes,
    /// Frames on the canvas.
    Groups,
    /// The points that edges pass through.
    Bends,
}

impl Section {
    /// Every section, in the order in which a tidy file has them.
    pub const ALL: [Self; 8] = {
        use Section::*;
        [Schedules, Resources, Blocks, Nodes, Connections, Notes, Groups, Bends]
    };

    /// Its key in the file.
    pub fn key(self) -> &'static str {
        [
            "schedules",
            "resources",
            "blocks",
            "nodes",
            "connections",
            "notes",
            "groups",
            "bends",
        ][self as usize]
    }

    /// Whether it is a map from names, rather than a list.
    pub fn is_map(self) -> bool {
        self < Self::Connections
    }

    /// The kinds that it can hold.
    pub fn kinds(self) -> impl Iterator<Item = Kind> + Clone {
        Kind::ALL.iter().copied().filter(move |kind| kind.section() == self)
    }
}

macro_rules! kinds {
    ($($kind:ident $section:ident $word:literal $title:literal [$($fields:ident)*] $help:literal;)*) => {
        /// A kind of element.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Kind {
            $(#[doc = $help] $kind,)*
        }

        impl Kind {
            /// Every kind.
            pub const ALL: &[Self] = &[$(Self::$kind),*];

            /// The section that holds it.
            pub fn section(self) -> Section {
                match self { $(Self::$kind => Section::$section,)* }
            }

            /// The word before its bracket in a file, which is empty where its section has one kind.
            pub fn word(self) -> &'static str {
                match self { $(Self::$kind => $word,)* }
            }

            /// Its name for people.
            pub fn title(self) -> &'static str {
                match self { $(Self::$kind => $title,)* }
            }

            /// What it does, in a line.
            pub fn help(self) -> &'static str {
                match self { $(Self::$kind => $help,)* }
            }

            /// Its fields.
            pub fn fields(self) -> impl Iterator<Item = &'static Field> + Clone {
                let groups: &[&[Field]] = match self { $(Self::$kind => &[$(fields::$fields),*],)* };
                groups.iter().copied().flatten()
            }
        }
    };
}

kinds! {
    Source Blocks "Source" "Source" [SOURCE NEXT LABEL] "Makes objects, on a clock or when triggered.";
    Delay Blocks "Delay" "Delay" [TIME NEXT LABEL] "Holds any number of objects, each for its own time.";
    Service Blocks "Service" "Service" [RESOURCE_USE TIME SEIZE INTERRUPT NEXT LABEL] "Waits for a resource, uses it for a time, and gives it back.";
    Seize Blocks "Seize" "Seize" [RESOURCE_USE SEIZE KEEP NEXT LABEL] "Waits for units of a resource, and keeps them.";
    Release Blocks "Release" "Release" [RESOURCE_USE NEXT LABEL] "Gives back all that the object holds of a resource.";
    SelectOutput Blocks "SelectOutput" "Select output" [SELECT LABEL] "Sends each object one of two ways.";
    Sink Blocks "Sink" "Sink" [SINK LABEL] "Counts objects, and ends them.";
    Resource Resources "" "Resource" [RESOURCE LABEL] "People or machines that objects wait for.";
    Assign Blocks "Assign" "Assign" [ASSIGN NEXT LABEL] "Sets object fields and pools, in no time.";
    Branch Blocks "Branch" "Branch" [BRANCH NEXT LABEL] "Sends each object one of many ways, by condition or by weight.";
    Hold Blocks "Hold" "Hold" [HOLD NEXT LABEL] "Keeps objects until a condition is true for them.";
    Split Blocks "Split" "Split" [SPLIT NEXT LABEL] "Makes copies of an object, which form a family.";
    Join Blocks "Join" "Join" [JOIN NEXT LABEL] "Waits for members of one family, and lets the oldest go on.";
    Batch Blocks "Batch" "Batch" [BATCH NEXT LABEL] "Gathers objects into one.";
    Unbatch Blocks "Unbatch" "Unbatch" [NEXT LABEL] "Lets the members of a batch go on.";
    Exit Blocks "Exit" "Exit" [EXIT LABEL] "Sends the object to an agent as a message.";
    Enter Blocks "Enter" "Enter" [NEXT LABEL] "Takes in the messages whose type is its name.";
    TimeMeasureStart Blocks "TimeMeasureStart" "Start timer" [NEXT LABEL] "Stamps the object with the time.";
    TimeMeasureEnd Blocks "TimeMeasureEnd" "End timer" [TIME_MEASURE_END NEXT LABEL] "Records the time since the object's stamp.";
    Schedule Schedules "" "Schedule" [SCHEDULE] "A value that changes with time, such as a roster.";
    Pool Nodes "Pool" "Pool" [POOL MODE COLOR LABEL] "Holds tokens.";
    TokenSource Nodes "Source" "Source" [MODE COLOR LABEL] "Makes tokens.";
    Drain Nodes "Drain" "Drain" [MODE PULL LABEL] "Destroys tokens.";
    Converter Nodes "Converter" "Converter" [MODE PULL COLOR LABEL] "Uses up its inputs to make its outputs.";
    Gate Nodes "Gate" "Gate" [MODE GATE PULL LABEL] "Picks a branch for each token, or each time it fires.";
    Register Nodes "Register" "Register" [REGISTER LABEL] "A value that follows a formula, or is set by hand.";
    Trader Nodes "Trader" "Trader" [MODE LABEL] "Swaps tokens, all or nothing.";
    TokenDelay Nodes "Delay" "Delay" [MODE TOKEN_DELAY PULL LABEL] "Keeps tokens for as many steps as its output says.";
    End Nodes "End" "End" [END LABEL] "Ends the run. Its name is the outcome.";
    Player Nodes "Player" "Player" [PLAYER MODE LABEL] "Triggers nodes by rules, in place of clicks.";
    Flow Connections "Flow" "Flow" [ENDS FLOW NAMED] "Moves tokens.";
    Trigger Connections "Trigger" "Trigger" [ENDS TRIGGER NAMED] "Fires its target.";
    ReverseTrigger Connections "ReverseTrigger" "Reverse trigger" [ENDS NAMED] "Fires its target when its origin pulls and falls short.";
    Activator Connections "Activator" "Activator" [ENDS ACTIVATOR NAMED] "Lets its target work only while a condition holds.";
    Modifier Connections "Modifier" "Modifier" [ENDS MODIFIER NAMED] "Changes a pool or a connection as its origin changes.";
    Note Notes "" "Note" [NOTE] "Text on the canvas.";
    Group Groups "" "Group" [GROUP] "A frame around part of the diagram.";
    Bend Bends "" "Bend" [BEND] "The points that an edge passes through.";
}

impl Kind {
    /// The field with this name.
    pub fn field(self, name: &str) -> Option<&'static Field> {
        self.fields().find(|field| field.name == name)
    }
}
