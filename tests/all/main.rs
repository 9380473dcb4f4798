//! The integration tests, with a module for each topic.

mod blocks;
mod cases;
mod cli;
mod command;
mod determinism;
mod docs;
mod experiments;
mod formulas;
mod gates;
mod harness;
mod import;
mod limits;
mod messages;
mod properties;
mod random_scene;
mod reference;
mod import;
mod reports;
mod sandbox;
mod typing;
