//! The list of the app's features.

use std::path::PathBuf;

use bevy::prelude::*;

use super::preferences::Home;
use super::waker::Waker;
use super::{
    canvas, commands, document, drawing, edits, files, keys, lab, layout, look, notices, panels, playback, preferences,
    recording, selection,
};

/// The whole app but for its window. It needs Bevy's `TimePlugin`, and a call of [`show`](layout::show) in each frame.
#[derive(Default)]
pub struct WorkspacePlugin {
    /// The folder for preferences and drafts, or none to keep neither.
    pub home: Option<PathBuf>,
}

impl Plugin for WorkspacePlugin {
    fn build(&self, app: &mut App) {
        app.insert_resource(Home(self.home.clone())).init_resource::<Waker>();
        app.add_plugins((
            layout::plugin,
            commands::plugin,
            notices::plugin,
            preferences::plugin,
            document::plugin,
            look::plugin,
            keys::plugin,
            selection::plugin,
            drawing::plugin,
            edits::plugin,
            playback::plugin,
            lab::plugin,
            canvas::plugin,
            files::plugin,
            panels::plugin,
        ))
        .add_plugins(recording::plugin);
    }
}
