//! Economies: the Gates, Flow and Settle stages.
//!
//! `gates_stage`, `flow_stage` and `settle_stage` say who acts when. `flow` works out how many tokens a flow asks for,
//! `transfer` moves them, and each kind of node has a file of its own.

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
mod state;
mod transfer;
mod trigger;
mod warm_up;

use amounts::{dust, falls_short, least, whole_tokens};
pub(super) use flow_stage::fire_nodes;
pub(in crate::engine) use gate::GateRow;
pub(super) use gates_stage::act_gates;
pub(in crate::engine) use pool::PoolRow;
pub(in crate::engine) use rows::{ConnectionRow, NodeRow};
pub(super) use settle_stage::settle_values;
pub(super) use state::EconomyState;

/// What is known of the flows of the node at work.
///
/// The code that moves tokens is written once, and compiled for each of the two kinds.
trait Flows {
    /// Whether the node [has simple flows](crate::model::NodeSpec::has_simple_flows), so that the checks for what cannot
    /// happen to them can be left out.
    const ARE_SIMPLE: bool;
}

enum Simple {}
enum General {}

impl Flows for Simple {
    const ARE_SIMPLE: bool = true;
}

impl Flows for General {
    const ARE_SIMPLE: bool = false;
}
