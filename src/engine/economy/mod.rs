//! Economies: the Gates, Flow and Settle stages.
//!
//! `gates_stage`, `flow_stage` and `settle_stage` say who acts when. `flow` works out how many tokens a flow asks for,
//! `transfer` moves them, and each kind of node has a file of its own. `sleep` leaves out those that can do nothing.

mod activator;
mod all_or_nothing;
mod amounts;
mod branches;
mod colors;
mod converter;
mod credit;
mod delay;
mod ends;
mod flow;
mod flow_stage;
mod gate;
mod gates_stage;
mod machine;
mod modifier;
mod pool;
mod register;
mod rows;
mod schedules;
mod settle_stage;
mod sleep;
mod state;
mod transfer;
mod trigger;
mod warm_up;

use amounts::{dust, falls_short, least, left_of, whole_tokens};
pub(super) use flow_stage::fire_nodes;
pub(in crate::engine) use gate::GateRow;
pub(super) use gates_stage::act_gates;
pub(in crate::engine) use rows::{ConnectionRow, NodeRow};
pub(super) use settle_stage::settle_values;
pub(super) use state::EconomyState;

use super::{Happening, Sim};
use crate::model::{LinkId, NodeSpec};

/// What is known of the flows of the node at work.
///
/// The code that moves tokens is written once, and compiled for each kind, less the checks for what cannot happen.
trait Flows {
    /// They ask for whole numbers of tokens of any colour, are never blocked, always find room and raise nothing.
    /// Nobody is observing them.
    const ARE_SIMPLE: bool = true;
    /// Each input always asks for the same amount, from a pool of its own, and the node holds none of it yet.
    const ARE_FIXED: bool = false;
    /// They all lead to pools or drains.
    const ARE_FINAL: bool = false;
    /// There is just one on each side that is used.
    const ARE_SINGLE: bool = false;
    /// They all come from a source.
    const ARE_ENDLESS: bool = false;

    #[inline(always)]
    fn inputs(node: &NodeSpec) -> &[LinkId] {
        if Self::ARE_SINGLE {
            std::slice::from_ref(&node.first_input)
        } else {
            &node.inputs
        }
    }

    #[inline(always)]
    fn outputs(node: &NodeSpec) -> &[LinkId] {
        if Self::ARE_SINGLE {
            std::slice::from_ref(&node.first_output)
        } else {
            &node.outputs
        }
    }
}

enum General {}
enum Simple {}
enum Fixed {}
enum Final {}
enum Supply {}
enum Single {}
enum SingleFixed {}

impl Flows for General {
    const ARE_SIMPLE: bool = false;
}

impl Flows for Simple {}

impl Flows for Fixed {
    const ARE_FIXED: bool = true;
}

impl Flows for Supply {
    const ARE_SINGLE: bool = true;
    const ARE_ENDLESS: bool = true;
}

impl Flows for Single {
    const ARE_SINGLE: bool = true;
}

impl Flows for SingleFixed {
    const ARE_SINGLE: bool = true;
    const ARE_FIXED: bool = true;
}

impl Flows for Final {
    const ARE_FINAL: bool = true;
}

impl Sim<'_> {
    /// Shows what a node or a flow does to whoever observes the run.
    #[inline(always)]
    fn tell<F: Flows>(&mut self, happening: impl FnOnce() -> Happening) {
        if !F::ARE_SIMPLE {
            self.show(happening);
        }
    }
}
