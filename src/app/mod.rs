//! The desktop app: an editor, and a window onto a run.
//!
//! All state is in [`Workbench`], and every panel is a plain function of an egui `Ui` and that state, so it can be
//! tested with no GPU. Only `window`, `input` and `canvas::shapes` know of Bevy.

mod canvas;
mod commands;
mod document;
mod files;
mod input;
mod lab;
mod panels;
mod playback;
mod theme;
mod window;
mod workbench;

pub use bevy_egui::egui;
pub use commands::Command;
pub use document::Document;
pub use panels::show;
pub use window::{Launch, launch};
pub use workbench::{Tab, Workbench};

pub use crate::editing::{self, Selected};

/// Asks for a frame from another thread, since an idle window draws none.
type Waker = std::sync::Arc<dyn Fn() + Send + Sync>;
