//! The integration tests, with a module for each topic.

mod blocks;
mod cases;
mod determinism;
mod docs;
mod formulas;
mod gates;
mod harness;
mod import;
mod limits;
mod messages;
mod properties;
mod random_scene;
mod reference;
mod sandbox;
mod typing;
