//! What is remembered from one start to the next.

use std::path::{Path, PathBuf};

use bevy::prelude::*;

use super::layout::{Phase, Respond};
use crate::scene::file;

const FILE: &str = "preferences.json";
const RECENT_FILES: usize = 10;

pub(super) fn plugin(app: &mut App) {
    let stored = app.world().resource::<Home>().0.as_ref().and_then(|home| {
        let json = std::fs::read(home.join(FILE)).ok()?;
        serde_json::from_slice::<Preferences>(&json).ok()
    });
    app.insert_resource(stored.unwrap_or_default())
        .add_systems(Respond, store.in_set(Phase::Follow));
}

/// Where preferences and drafts are kept, if anywhere.
#[derive(Resource)]
pub(super) struct Home(pub Option<PathBuf>);

#[derive(Resource, serde::Serialize, serde::Deserialize, Default)]
#[serde(default)]
pub(super) struct Preferences {
    pub is_light: bool,
    pub recent: Vec<PathBuf>,
}

impl Preferences {
    pub fn add_recent(&mut self, path: &Path) {
        self.recent.retain(|recent| recent != path);
        self.recent.insert(0, path.to_owned());
        self.recent.truncate(RECENT_FILES);
    }
}

fn store(preferences: Res<Preferences>, home: Res<Home>) {
    if let Some(home) = home.0.as_ref().filter(|_| preferences.is_changed())
        && let Ok(json) = serde_json::to_vec_pretty(&*preferences)
    {
        // They are a convenience, so failing to keep them is not worth a message.
        file::replace(&home.join(FILE), json).ok();
    }
}
