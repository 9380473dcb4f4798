//! Resources, and the schedules that their capacities and other formulas follow.

use super::*;

const FILE: Heading = Heading("From a file");
const WEEK: Heading = Heading("By the week");
const SHIFTS: Heading = Heading("Shifts and failures");

record! {
    /// A value that changes with time, such as a roster.
    pub struct Schedule: {
        /// How long each value holds.
        every: Option<Formula>,
        /// The values, in order.
        #[reflect(@FieldType::Formulas(None))]
        values: Option<Formula>,
        /// Start again after the last value. Otherwise it holds for ever.
        repeat: bool,
        /// How long each value holds, one by one.
        #[reflect(@MORE, @FieldType::Formulas(None))]
        durations: Option<Formula>,
        /// A CSV file of values, in or below the scene's folder.
        #[reflect(@FILE)]
        file: Option<Text>,
        /// The heading of the column to read, if several hold numbers.
        #[reflect(@FILE)]
        column: Option<Text>,
        /// Times of the week, such as Mon-Fri 09:00-17:00, each with its value. It takes the place of the fields above.
        #[reflect(@WEEK, @FieldType::Any)]
        week: Option<Map<Formula>>,
        /// Dates, such as 2027-01-06, on which the week's value is 0.
        #[reflect(@WEEK, @FieldType::Any)]
        closed: Vec<Text>,
    }
}

record! {
    /// People or machines that objects wait for.
    pub struct Resource: {
        /// Units available. It can follow a schedule or a pool. Default 1.
        capacity: Option<Formula>,
        /// What happens to work in hand when capacity drops.
        #[reflect(@SHIFTS)]
        on_shrink: Option<OnShrink>,
        /// The whole resource fails and is repaired, again and again.
        #[reflect(@SHIFTS)]
        failures: Option<OneOrMany<Failures>>,
    }, element
}

words! {
    /// What happens to work in hand when a [`Resource`]'s capacity drops.
    pub enum OnShrink {
        /// It is finished first.
        Finish,
        /// It is interrupted.
        Interrupt,
    }
}

record! {
    /// How a [`Resource`] breaks down.
    pub struct Failures: {
        /// Time from a repair to the next failure.
        uptime: Option<Formula>,
        /// Time that a repair takes.
        downtime: Option<Formula>,
        /// Whether the uptime always passes, or only while the resource works.
        clock: Option<FailureClock>,
        /// Who repairs it: a resource, or a list of which any one will do.
        #[reflect(@FieldType::Resource)]
        repairer: Option<OneOrMany<Text>>,
        /// The repair's priority in its repairer's line. Default 0.
        priority: Option<Formula>,
        /// Let the repair interrupt its repairer's work of lower priority.
        preempt: bool,
    }
}

words! {
    /// When the uptime of [`Failures`] passes.
    pub enum FailureClock {
        /// All the time that the resource is up.
        Always,
        /// While some unit is in use, and its holder is neither blocked nor stopped.
        Busy,
    }
}
