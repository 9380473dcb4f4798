//! The simulation engine, as a Bevy plugin.
//!
//! Objects, blocks, resources, nodes and connections are entities. Each kind has one archetype, so a stage of a step
//! borrows each table as a plain slice and a hop is an index. The order of a step is [`Stage`].

mod advance;
mod apart;
mod calendar;
mod deadlines;
mod economy;
mod eval;
mod event;
mod inspect;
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
mod tables;
mod time;
mod watch;
mod wheel;

pub use economy::{Connection, Gate, Node, Pool};
pub use inspect::{BranchView, Inspector, ObjectState, ObjectView};
pub use measures::{Extra, RunResult, Share, Warning};
pub use observe::{Happening, Observer};
pub(crate) use plot::Plotter;
pub use plot::Stretch;
pub use plugin::{AgentMessage, FlowgatePlugin, Pace, SendMessage, SimStep, Stage};
pub use process::{Block, Object, ResourcePool};
pub use run::{Run, RunError, Status};
pub use simulation::{Simulation, SimulationWorld};
use tables::{Halt, Sim, Step};
