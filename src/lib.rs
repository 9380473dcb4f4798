//! A simulator for queues, resources and game economies.
//!
//! A [`scene`] is RON text. It compiles to a [`model`], which the [`engine`] runs: a Bevy plugin that takes one step
//! for each tick of `FixedUpdate`. An [`experiment`] makes many runs. Without default features, nothing draws.
//!
//! # Running a scene
//!
//! ```
//! use flowgate::prelude::*;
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

pub mod engine;
pub mod experiment;
pub mod model;
pub mod prelude;
pub mod scene;
mod script;
mod text;

// These are no part of the library's interface, and change with no notice. Only this package's own program, tests,
// benchmarks and fuzz targets, which Rust compiles as other crates, may use them.
#[cfg(feature = "app")]
#[doc(hidden)]
pub mod app;
#[doc(hidden)]
pub mod cli;
#[doc(hidden)]
pub mod clock;
#[doc(hidden)]
pub mod diagram;
#[doc(hidden)]
pub mod editing;
#[doc(hidden)]
pub mod examples;
#[doc(hidden)]
pub mod fit;
#[doc(hidden)]
pub mod formula;
#[doc(hidden)]
pub mod import;
#[doc(hidden)]
pub mod logs;
#[doc(hidden)]
pub mod report;
#[doc(hidden)]
pub mod tables;

/// The examples of the page on embedding must compile.
#[cfg(doctest)]
#[doc = include_str!("../docs/embedding.md")]
struct EmbeddingPage;
