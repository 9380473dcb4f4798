//! Follows the open file, and the files that it reads, as they change on disk.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::SystemTime;

use bevy::prelude::*;
use notify::Watcher;

use super::session::{Asking, Question};
use crate::app::document::Document;
use crate::app::preferences::Preferences;
use crate::app::waker::Waker;
use crate::scene::file;

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Watch>()
        .add_systems(Update, (follow_document, take_changes).chain());
}

#[derive(Resource, Default)]
struct Watch {
    /// The open file, and whether it was lost, when the watcher was made. One whose folder was deleted hears no more.
    of: Option<(PathBuf, bool)>,
    /// The other files that the scene reads, each with the time of its last change.
    tables: Vec<(PathBuf, Option<SystemTime>)>,
    watcher: Option<notify::RecommendedWatcher>,
    has_news: Arc<AtomicBool>,
}

fn changed_at(path: &Path) -> Option<SystemTime> {
    path.metadata().ok()?.modified().ok()
}

fn follow_document(
    document: Res<Document>,
    waker: Res<Waker>,
    mut watch: ResMut<Watch>,
    mut preferences: ResMut<Preferences>,
) {
    if !document.is_changed() {
        return;
    }
    let wanted = document.path.clone().map(|path| (path, document.has_lost_file));
    let tables = document.scene().paths();
    if wanted == watch.of && tables.iter().eq(watch.tables.iter().map(|(path, _)| path)) {
        return;
    }
    if let Some((path, false)) = wanted.as_ref().filter(|_| wanted != watch.of) {
        preferences.add_recent(path);
    }
    let has_news = Arc::clone(&watch.has_news);
    let waker = waker.clone();
    let on_event = move |event: notify::Result<notify::Event>| {
        if event.is_ok_and(|event| !event.kind.is_access()) {
            has_news.store(true, Ordering::Relaxed);
            waker.wake();
        }
    };
    watch.watcher = wanted.as_ref().and_then(|_| notify::recommended_watcher(on_event).ok());
    if let Some(watcher) = &mut watch.watcher {
        // Editors save by putting a new file in the old one's place, so the folders are watched.
        for path in document.path.iter().chain(&tables) {
            watcher
                .watch(file::folder_of(path), notify::RecursiveMode::NonRecursive)
                .ok();
        }
    }
    watch.of = wanted;
    watch.tables = tables
        .into_iter()
        .map(|path| (path.clone(), changed_at(&path)))
        .collect();
    // The file may have changed before there was a watcher.
    watch.has_news.store(true, Ordering::Relaxed);
}

fn take_changes(mut watch: ResMut<Watch>, mut document: ResMut<Document>, mut asking: ResMut<Asking>) {
    if asking.0.is_some() || !watch.has_news.swap(false, Ordering::Relaxed) {
        return;
    }
    match document.look_for_file().filter(|theirs| document.is_changed_to(theirs)) {
        Some(theirs) if document.has_edits() && theirs != document.text() => {
            asking.0 = Some(Question::Conflict(theirs))
        }
        Some(theirs) => document.load(theirs),
        None => {}
    }
    // A file that was missing is not listed, so it may have come.
    let mut has_new_table = document.scene().paths().len() != watch.tables.len();
    for (path, known) in &mut watch.tables {
        has_new_table |= std::mem::replace(known, changed_at(path)) != *known;
    }
    if has_new_table {
        document.reload();
    }
}
