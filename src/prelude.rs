//! All that a game usually needs: `use flowgate::prelude::*;`. No name here clashes with one in Bevy's prelude.

pub use crate::engine::entities::{
    Announce, Block, Connection, Contents, EconomyNode, Element, Fields, Gate, Holdings, InBlock, MaxObjectEntities,
    NodeFired, Object, ObjectEnded, ObjectMoved, Pool, Register, ResourcePool, RunEnded, RunEntities, RunStarted,
    ScheduleValue, TokenDelay, TokensMoved,
};
pub use crate::engine::{
    AgentMessage, FlowgatePlugin, FlowgateSystems, FrameBudget, Happening, Inspect, Inspector, ObjectState,
    Observer as RunObserver, Pace, Run, SendMessage, SimStep, Simulation, SimulationWorld, Stage, Status, stage_ended,
};
pub use crate::formula::Value;
pub use crate::model::{ElementId, Input, InputAction, Model, Probe};
