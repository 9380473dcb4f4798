//! The simulation engine, as a Bevy plugin.
//!
//! The stages of a step work on packed tables, so that a hop is an index. [`Stage`] has their order, and
//! [`FlowgateSystems`] that of a tick, whose last part copies the tables to the entities that an app sees.

mod advance;
mod apart;
mod budget;
mod calendar;
mod deadlines;
mod economy;
pub(crate) mod entities;
mod eval;
mod event;
mod inspect;
mod mail;
mod measures;
mod observe;
mod plot;
mod plugin;
mod process;
mod reader;
mod record;
mod row_set;
mod run;
mod simulation;
mod start;
mod step;
mod tables;
mod time;
mod watch;
mod wheel;

pub use budget::FrameBudget;
pub use economy::{Connection, Gate, Node, Pool};
pub use inspect::{BranchView, Inspect, Inspector, ObjectState, ObjectView};
pub use mail::{AgentMessage, SendMessage};
pub use measures::{Extra, RunResult, Share, Warning};
pub use observe::{Happening, Observer};
pub(crate) use plot::Plotter;
pub use plot::Stretch;
pub use plugin::{FlowgatePlugin, FlowgateSystems, Pace};
pub use process::{Block, Object, ResourcePool};
pub use run::{Run, RunError, Status};
pub use simulation::{Simulation, SimulationWorld};
pub use step::{SimStep, Stage, stage_ended};
use tables::{Halt, Sim, Step};
