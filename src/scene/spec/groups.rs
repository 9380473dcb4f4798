//! The fields that several kinds share.

use super::*;

/// Declares groups of fields for [`record!`], each as a macro and a struct that borrows them, and the trait that asks
/// any kind for them. The first token is a dollar sign, which the inner macros need.
macro_rules! groups {
    ($d:tt $($(#[$doc:meta])* $group:ident: $view:ident $fields:tt)*) => {
        $(
            macro_rules! $group {
                ($d($d state:tt)*) => { record!($d($d state)* $group $view $fields); };
            }
            $group!(@view);
        )*

        /// The groups that an element has.
        pub(crate) trait Groups {
            $($(#[$doc])* fn $group(&self) -> Option<$view<'_>> { None })*
        }
    };
}

groups! { $
    /// Of resources, blocks and nodes.
    element: Common {
        /// Repeats it: a number, a table's name, a list, or a formula of params.
        #[reflect(@Heading("Repeat"), @FieldType::Any)]
        each: Option<Formula>,
        /// Shown in place of the name.
        #[reflect(@MORE)]
        label: Option<Text>,
    }

    /// Of blocks that objects go on from.
    onward: Onward {
        /// Where objects go next. Default: the next entry.
        #[reflect(@FieldType::Block)]
        next_block: Option<Text>,
    }

    /// Of blocks that objects can be sent to.
    choice: Choice {
        /// The position or name of the member that takes the object. Without it, members stand in a row.
        #[reflect(@Heading("Repeat"))]
        choose: Option<Formula>,
    }

    /// Of blocks that keep an object for a time.
    stay: Stay {
        /// How long each object stays.
        time: Option<Formula>,
        /// A time drawn evenly between two bounds.
        #[reflect(@Heading("Other ways to give the time"))]
        uniform_time: Option<[Formula; 2]>,
        /// A triangular time. The middle number in size is the mode.
        #[reflect(@Heading("Other ways to give the time"))]
        triangular_time: Option<[Formula; 3]>,
        /// JavaScript that gives the time.
        #[reflect(@Heading("Other ways to give the time"), @FieldType::Code)]
        code_time: Option<Text>,
    }

    /// Of blocks that take or give back units.
    resource_use: ResourceUse {
        /// The resource to use, or a list of which any one will do.
        #[reflect(@FieldType::Resource)]
        resource: Option<OneOrMany<Text>>,
    }

    /// Of blocks that can take any one of several resources, or several at once.
    selection: Selection {
        /// Further resources, taken at the same instant. A list within the list means any one of those.
        #[reflect(@Heading("Several resources"), @FieldType::Resource)]
        also: Option<OneOrMany<OneOrMany<Text>>>,
        /// Which of the list to take when several can serve.
        #[reflect(@Heading("Several resources"))]
        pick: Option<Pick>,
        /// A condition on obj.resource that rules some of the list out.
        #[reflect(@Heading("Several resources"))]
        allow: Option<Formula>,
    }

    /// Of blocks in which objects stand in line.
    waiting: Waiting {
        /// Higher goes first. Default 0.
        priority: Option<Formula>,
        /// An object that still waits after this long goes to the timeout block.
        #[reflect(@PATIENCE)]
        patience: Option<Formula>,
        /// Where objects go when they give up.
        #[reflect(@PATIENCE, @FieldType::Block)]
        timeout_block: Option<Text>,
        /// The longest good wait, for the service level.
        #[reflect(@PATIENCE)]
        within: Option<Formula>,
        /// Also keep the measures apart for each value of this.
        #[reflect(@MORE)]
        by: Option<Formula>,
    }

    /// Of blocks in which objects wait for a resource.
    request: Request {
        /// The places in line. Past it, an object goes to the full block, or stays blocked where it is.
        #[reflect(@PATIENCE)]
        queue_limit: Option<Formula>,
        /// Where objects go when the queue is full.
        #[reflect(@PATIENCE, @FieldType::Block)]
        full_block: Option<Text>,
        /// Interrupt work of lower priority to get the units.
        #[reflect(@INTERRUPTIONS)]
        preempt: bool,
        /// Units needed, taken all at once. Default 1.
        #[reflect(@MORE)]
        amount: Option<Formula>,
        /// List the waits in process_data.
        #[reflect(@MORE)]
        track_wait: bool,
    }

    /// Of a `Copy`, among the blocks or the nodes.
    copy: CopyOf {
        /// The template to copy.
        #[reflect(@FieldType::TemplateName)]
        of: Option<Text>,
        /// Values for the template's params, read where the copy stands.
        #[reflect(@FieldType::Params)]
        params: Map<Formula>,
    }

    /// Of nodes that fire.
    firing: Firing {
        /// When it fires. Players, and sources that nothing triggers, default to Automatic.
        mode: Option<Mode>,
    }

    /// Of nodes that can only pull.
    pulling: Pulling {
        /// Take what there is, or all in full or nothing.
        action: Option<Pull>,
    }

    /// Of nodes that make tokens.
    coloring: Coloring {
        /// The colour of the tokens that it makes.
        #[reflect(@MORE)]
        color: Option<Text>,
    }

    /// Of connections.
    link: Link {
        /// The origin.
        #[reflect(@Heading("Ends"), @FieldType::Name)]
        from: Option<Text>,
        /// The target.
        #[reflect(@Heading("Ends"), @FieldType::Name)]
        to: Option<Text>,
    }

    /// Of connections, after their own fields.
    link_extras: LinkExtras {
        /// Repeats it: a number, a table's name, a list, or a formula of params.
        #[reflect(@Heading("Repeat"), @FieldType::Any)]
        each: Option<Formula>,
        /// A name, so that modifiers, activators and formulas can refer to it.
        #[reflect(@MORE)]
        name: Option<Text>,
        /// Move or count just this colour.
        #[reflect(@MORE)]
        only: Option<Text>,
        /// A caption, shown before the formula.
        #[reflect(@MORE)]
        label: Option<Text>,
    }
}
