//! A simulator for queues, resources and game economies.

pub mod engine;
pub mod formula;
pub mod import;
pub mod model;
pub mod scene;
mod script;
