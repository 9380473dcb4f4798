//! The integration tests, with a module for each topic.

mod cli;
mod command;
mod experiments;
mod import;
mod reports;
