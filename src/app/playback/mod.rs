//! Playing a run, forwards and backwards.
//!
//! The engine runs in the window's own world, from `FixedUpdate`, within a time budget for each frame. A run is its
//! model, its index and its clicks: to go back, or after an edit, it is replayed.

pub(super) mod activity;
pub(super) mod binding;
pub(super) mod diagnosis;
mod driver;
pub(super) mod live;
pub(super) mod samples;
pub(super) mod stack;
pub(super) mod trace;
pub(super) mod transport;

use bevy::app::App;

pub(super) fn plugin(app: &mut App) {
    app.add_plugins((
        binding::plugin,
        transport::plugin,
        samples::plugin,
        trace::plugin,
        driver::plugin,
        diagnosis::plugin,
    ));
}
