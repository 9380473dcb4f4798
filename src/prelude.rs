//! All that a game usually needs: `use flowgate::prelude::*;`. No name here clashes with one in Bevy's prelude.

pub use crate::engine::{
    AgentMessage, Announce, Block, Connection, Contents, EconomyNode, Element, Fields, FlowgatePlugin, FlowgateSystems,
    FrameBudget, Gate, Happening, Holdings, InBlock, Inspect, Inspector, MaxObjectEntities, NodeFired, Object,
    ObjectEnded, ObjectMoved, ObjectState, Observer as RunObserver, Pace, Pool, Register, ResourcePool, Run, RunEnded,
    RunEntities, RunStarted, ScheduleValue, SendMessage, SimStep, Simulation, SimulationWorld, Stage, Status,
    TokenDelay, TokensMoved, stage_ended,
};
pub use crate::formula::Value;
pub use crate::model::{ElementId, Input, InputAction, Model, Probe};
