//! Resources. Blocks reach them in three ways only: an object [requests](request) units, is [granted](grant) them, and
//! [releases](release) them. In between, it can be [interrupted](interrupt).
//!
//! A [`Claim`] stands for one request from the line to the release. A resource that serves one unit each, in order of
//! arrival, and never interrupts, needs none until a `Seize` has its unit. So the functions here take an
//! `Option<ClaimId>`, and where one is inlined with `None` the compiler leaves out all that cannot happen.

mod claim;
mod failure;
mod grant;
mod holders;
mod interrupt;
mod line;
mod pool;
mod release;
mod request;
mod ticket;

use claim::{Claim, ClaimId};
pub(super) use claim::{ClaimState, Claims};
pub(in crate::engine) use pool::ResourceRow;
