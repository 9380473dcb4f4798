//! Keeps unsaved text on disk, for the start after a crash or a kill.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use bevy::prelude::*;
use bevy_egui::egui::Ui;

use crate::app::document::{Document, Opened};
use crate::app::keys::Keyboard;
use crate::app::layout::{AddPanel, Egui, Region};
use crate::app::notices::Notice;
use crate::app::panels::dialog::Dialog;
use crate::app::preferences::Home;
use crate::scene::file;

const DRAFT: &str = "draft.json";

pub(super) fn plugin(app: &mut App) {
    let home = app.world().resource::<Home>().0.as_ref();
    let Some(drafts) = home.and_then(|home| Drafts::new(&home.join("drafts")).ok()) else {
        return;
    };
    app.insert_resource(Abandoned(drafts.abandoned()))
        .insert_resource(drafts)
        .add_panel(Region::Overlay, offer_recovery)
        .add_systems(Last, (keep_draft, leave.run_if(on_message::<AppExit>)).chain());
}

/// The draft of an earlier window, until the user has said what to do with it.
#[derive(Resource)]
struct Abandoned(Option<Draft>);

fn offer_recovery(
    InMut(ui): InMut<Ui>,
    mut abandoned: ResMut<Abandoned>,
    drafts: Res<Drafts>,
    mut keyboard: ResMut<Keyboard>,
    mut document: ResMut<Document>,
    mut opened: MessageWriter<Opened>,
) {
    let Some(draft) = &abandoned.0 else { return };
    let text = format!(
        "Flowgate did not close in good order, and {}.ron had unsaved changes.",
        draft.name
    );
    let dialog = Dialog::new("Recover unsaved work?", &["Recover", "Discard", "Not now"]);
    match dialog.say(ui.ctx(), &mut keyboard, text) {
        Some("Recover") => {
            *document = draft.to_document();
            opened.write(Opened::Paused);
            // The old draft goes only once the new one is safe.
            if drafts.keep(&document).is_ok() {
                draft.discard();
            }
        }
        Some("Discard") => draft.discard(),
        Some(_) => {}
        None => return,
    }
    abandoned.0 = None;
}

fn keep_draft(
    document: Res<Document>,
    drafts: Res<Drafts>,
    egui: Res<Egui>,
    mut notices: MessageWriter<Notice>,
    mut is_stale: Local<bool>,
) {
    *is_stale |= document.is_changed();
    // A slider changes the text in every frame of its drag.
    if !egui.input(|input| input.pointer.any_down())
        && std::mem::take(&mut *is_stale)
        && let Err(error) = drafts.keep(&document)
    {
        notices.write(Notice::Complaint(format!(
            "Unsaved changes cannot be backed up: {error}"
        )));
    }
}

/// Only Quit exits with success, and it has asked first. After any other exit the draft is still needed.
fn leave(mut exits: MessageReader<AppExit>, drafts: Res<Drafts>) {
    if exits.read().all(AppExit::is_success) {
        std::fs::remove_dir_all(&drafts.folder).ok();
    }
}

/// A document that was never saved.
#[derive(serde::Serialize, serde::Deserialize)]
struct Draft {
    name: String,
    path: Option<PathBuf>,
    saved: Option<String>,
    text: String,
    #[serde(skip)]
    folder: PathBuf,
}

impl Draft {
    fn to_document(&self) -> Document {
        let mut document = Document::new(self.saved.clone().unwrap_or_default(), &self.name, self.path.clone());
        document.set_text(self.text.clone(), None);
        document.look_for_file();
        document
    }

    fn discard(&self) {
        std::fs::remove_dir_all(&self.folder).ok();
    }
}

/// This window's own folder, which only its user can read. It goes when the window closes in good order.
#[derive(Resource)]
struct Drafts {
    folder: PathBuf,
    /// Held for as long as the window lives, which tells its draft from an abandoned one.
    _lock: File,
}

impl Drafts {
    fn new(drafts: &Path) -> io::Result<Self> {
        std::fs::create_dir_all(drafts)?;
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let folder = builder.prefix("window").tempdir_in(drafts)?.keep();
        let lock = File::create(folder.join("lock"))?;
        lock.lock()?;
        Ok(Self { folder, _lock: lock })
    }

    /// A draft whose window is gone.
    fn abandoned(&self) -> Option<Draft> {
        let folders = self
            .folder
            .parent()?
            .read_dir()
            .ok()?
            .flatten()
            .map(|entry| entry.path());
        folders
            .filter(|folder| File::open(folder.join("lock")).is_ok_and(|lock| lock.try_lock().is_ok()))
            .find_map(|folder| match std::fs::read(folder.join(DRAFT)) {
                Ok(json) => serde_json::from_slice(&json)
                    .ok()
                    .map(|draft| Draft { folder, ..draft }),
                Err(error) => (error.kind() == io::ErrorKind::NotFound)
                    .then(|| std::fs::remove_dir_all(folder))
                    .and(None),
            })
    }

    fn keep(&self, document: &Document) -> io::Result<()> {
        let path = self.folder.join(DRAFT);
        if !document.is_modified() {
            return if path.exists() {
                std::fs::remove_file(path)
            } else {
                Ok(())
            };
        }
        let draft = Draft {
            name: document.name.clone(),
            path: document.path.clone(),
            saved: document.saved.clone(),
            text: document.text().to_owned(),
            folder: PathBuf::new(),
        };
        file::replace(&path, serde_json::to_vec(&draft)?)
    }
}
