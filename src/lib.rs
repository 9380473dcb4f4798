//! A simulator for queues, resources and game economies.
//!
//! A [`scene`] is RON text. It compiles to a [`model`], which the [`engine`] runs: a Bevy plugin that takes one step
//! for each tick of `FixedUpdate`. An [`experiment`] makes many runs. Without default features, nothing draws.
//!
//! # Running a scene
//!
//! ```
//! use flowgate::{engine::Simulation, model::Model};
//!
//! let model = Model::from_ron(r#"(blocks: {"arrive": Source(frequency: 2), "leave": Sink()})"#).unwrap();
//! let mut simulation = Simulation::new(model);
//! simulation.advance(10);
//! assert_eq!(simulation.inspect(|run| run.value("leave.count")), Some(5.0));
//! ```
//!
//! # Embedding the engine in a Bevy game
//!
//! ```
#![doc = include_str!("../examples/embed.rs")]
//! ```

#[cfg(feature = "app")]
pub mod app;
pub mod cli;
pub mod clock;
pub mod diagram;
pub mod editing;
pub mod engine;
pub mod examples;
pub mod experiment;
pub mod formula;
pub mod import;
pub mod model;
pub mod prelude;
pub mod report;
pub mod scene;
mod script;
pub mod tables;
