//! Keeps quick keystrokes in order on a slow display.
//!
//! bevy_egui gives every key of a frame the modifiers that are down at its end, so a Ctrl+S that fits within one frame
//! would type an "s". Whatever follows such a chord is therefore held back for the next frame.

use std::collections::VecDeque;

use bevy::input::InputSystems;
use bevy::input::keyboard::{Key, KeyboardInput};
use bevy::prelude::*;
use bevy::window::RequestRedraw;

/// Installs the systems that pass keys on to the rest of the app.
pub(super) fn plugin(app: &mut App) {
    app.add_systems(PreUpdate, pace_keys.before(InputSystems));
    // What has been passed on must not be taken for new in the next frame.
    app.add_systems(Last, |mut keys: ResMut<Messages<KeyboardInput>>| keys.clear());
}

fn pace_keys(
    mut keys: ResMut<Messages<KeyboardInput>>,
    mut held_back: Local<VecDeque<KeyboardInput>>,
    mut redraw: MessageWriter<RequestRedraw>,
) {
    held_back.extend(keys.drain());
    // Keys that move the focus end a frame too, so that what is typed next goes to the right field.
    let is_boundary = |input: &KeyboardInput| {
        matches!(
            input.logical_key,
            Key::Control
                | Key::Shift
                | Key::Alt
                | Key::Super
                | Key::Meta
                | Key::Enter
                | Key::Tab
                | Key::Escape
                | Key::F2
        )
    };
    let count = held_back.iter().position(is_boundary).map_or(held_back.len(), |place| place.max(1));
    keys.write_batch(held_back.drain(..count));
    if !held_back.is_empty() {
        redraw.write(RequestRedraw);
    }
}
