//! The integration tests, with a module for each topic.

mod blocks;
mod cases;
mod determinism;
mod formulas;
mod gates;
mod harness;
mod limits;
mod messages;
mod properties;
mod random_scene;
mod sandbox;
mod typing;
