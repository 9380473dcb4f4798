//! An event: what happens to which row, and when.

use super::time::Ticks;

/// What happens first at one instant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Class {
    Shift,
    End,
    Timeout,
    Arrival,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum EventKind {
    ScheduleChange,
    /// An uptime may be over.
    Failure,
    /// A quarter of the run has passed.
    Quarter,
    End,
    /// A resource looks again at whom to interrupt.
    Recheck,
    Renege,
    BatchTimeout,
    Arrival,
    Message,
    /// Batches look whether anything else is still to happen at this instant.
    Lull,
    Repair,
}

impl EventKind {
    #[inline]
    pub const fn class(self) -> Class {
        match self {
            Self::ScheduleChange | Self::Failure | Self::Repair | Self::Quarter => Class::Shift,
            Self::End | Self::Recheck => Class::End,
            Self::Renege | Self::BatchTimeout => Class::Timeout,
            Self::Arrival | Self::Message | Self::Lull => Class::Arrival,
        }
    }
}

/// Tells a row's present use from earlier ones, so that an event that was overtaken is harmless.
pub(super) type Generation = u32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Event {
    /// Its instant, then its class: the order in which events happen.
    pub key: u64,
    /// The row, then 28 bits of generation, then what happens.
    payload: u64,
}

impl Event {
    #[inline]
    pub fn new(at: Ticks, kind: EventKind, row: u32, generation: Generation) -> Self {
        let payload = u64::from(row) << 32 | u64::from(generation << 4) | kind as u64;
        Self {
            key: (at as u64) << 2 | kind.class() as u64,
            payload,
        }
    }

    #[inline]
    pub fn at(self) -> Ticks {
        (self.key >> 2) as Ticks
    }

    #[inline]
    pub fn row(self) -> u32 {
        (self.payload >> 32) as u32
    }

    #[inline]
    pub fn kind(self) -> EventKind {
        match self.payload & 15 {
            0 => EventKind::ScheduleChange,
            1 => EventKind::Failure,
            2 => EventKind::Quarter,
            3 => EventKind::End,
            4 => EventKind::Recheck,
            5 => EventKind::Renege,
            6 => EventKind::BatchTimeout,
            7 => EventKind::Arrival,
            8 => EventKind::Message,
            9 => EventKind::Lull,
            _ => EventKind::Repair,
        }
    }

    #[inline]
    pub fn is(self, kind: EventKind) -> bool {
        self.payload & 15 == kind as u64
    }

    #[inline]
    pub fn is_of(self, generation: Generation) -> bool {
        (self.payload as u32 ^ (generation << 4)) < 16
    }
}
