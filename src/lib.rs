//! A simulator for queues, resources and game economies.

pub mod cli;
pub mod diagram;
pub mod engine;
pub mod examples;
pub mod experiment;
pub mod formula;
pub mod import;
pub mod model;
pub mod report;
pub mod scene;
mod script;
