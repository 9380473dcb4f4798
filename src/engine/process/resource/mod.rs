//! Resources. Blocks reach them in three ways only: an object [requests](request) units, is [granted](grant) them, and
//! [releases](release) them. In between, it can be [interrupted](interrupt). Lists and `also` ([`choice`], [`team`]),
//! [`blocking`], [changeovers](changeover) and [repairs](failure) are policies of those steps.
//!
//! A [`Claim`] stands for one request from the line to the release. A resource that serves one unit each, in order of
//! arrival, and never interrupts, needs none until a `Seize` has its unit. So the functions here are generic
//! over a visit's [`Standing`], and for such a resource the compiler leaves out all that cannot happen.

mod allow;
mod blocking;
mod changeover;
mod choice;
mod claim;
mod failure;
mod free;
mod grant;
mod holders;
mod holding;
mod interrupt;
mod line;
mod pool;
mod queue;
mod release;
mod request;
mod rest;
mod rota;
mod service;
mod team;
mod ticket;

pub(super) use allow::Precedents;
pub(super) use blocking::Entrance;
use claim::Phase;
pub(super) use claim::{Claim, ClaimId, ClaimState, Claims};
pub(super) use failure::UptimeClock;
pub(in crate::engine) use pool::ResourceRow;
pub(super) use queue::QueueClass;
pub(super) use team::Sharing;
pub(super) use ticket::Priority;

use crate::model::{BlockId, ObjectId, ResourceId, SeizeSpec};

/// An object in a `Seize` or a `Service`.
#[derive(Clone, Copy)]
struct Visit<'a, S = Place> {
    object: ObjectId,
    block: BlockId,
    spec: &'a SeizeSpec,
    standing: S,
}

/// What stands for a visit at its resource.
#[derive(Clone, Copy)]
enum Place {
    /// Its turn for one unit of this resource.
    Fifo(ResourceId),
    Claim(ClaimId),
}

/// A [`Place`], or what one of its kinds holds, where the kind is known when the code is compiled.
trait Standing: Copy {
    fn place(self) -> Place;
}

impl Standing for Place {
    #[inline]
    fn place(self) -> Place {
        self
    }
}

impl Standing for ResourceId {
    #[inline]
    fn place(self) -> Place {
        Place::Fifo(self)
    }
}

impl Standing for ClaimId {
    #[inline]
    fn place(self) -> Place {
        Place::Claim(self)
    }
}

impl<'a, S: Standing> Visit<'a, S> {
    #[inline]
    fn new(object: ObjectId, block: BlockId, spec: &'a SeizeSpec, standing: S) -> Self {
        Self {
            object,
            block,
            spec,
            standing,
        }
    }

    #[inline]
    fn place(self) -> Place {
        self.standing.place()
    }

    #[inline]
    fn claim(self) -> Option<ClaimId> {
        match self.place() {
            Place::Fifo(_) => None,
            Place::Claim(id) => Some(id),
        }
    }

    /// The same visit, for code that is too rare to be compiled for each kind of place.
    #[inline]
    fn of_any_kind(self) -> Visit<'a> {
        Visit::new(self.object, self.block, self.spec, self.place())
    }
}
