//! The integration tests, with a module for each topic.

mod import;
mod cli;
mod command;
mod experiments;
mod reports;
