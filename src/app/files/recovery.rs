//! Keeps unsaved text on disk, for the start after a crash or a kill.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use crate::app::Document;
use crate::scene::file;

/// A document that was never saved.
#[derive(serde::Serialize, serde::Deserialize)]
pub(in crate::app) struct Draft {
    pub name: String,
    pub path: Option<PathBuf>,
    pub saved: Option<String>,
    pub text: String,
    #[serde(skip)]
    folder: PathBuf,
}

impl Draft {
    pub fn discard(&self) {
        std::fs::remove_dir_all(&self.folder).ok();
    }
}

/// This window's own folder, which only its user can read. It goes when the window closes in good order.
pub(super) struct Recovery {
    folder: PathBuf,
    /// Held for as long as the window lives, which tells its draft from an abandoned one.
    _lock: File,
    /// The revision that was kept last, and whether it was modified.
    kept: Option<(u64, bool)>,
}

impl Recovery {
    pub fn new(drafts: &Path) -> io::Result<Self> {
        std::fs::create_dir_all(drafts)?;
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let folder = builder.prefix("window").tempdir_in(drafts)?.keep();
        let lock = File::create(folder.join("lock"))?;
        lock.lock()?;
        Ok(Self {
            folder,
            _lock: lock,
            kept: None,
        })
    }

    /// A draft whose window is gone.
    pub fn abandoned(&self) -> Option<Draft> {
        let folders = self
            .folder
            .parent()?
            .read_dir()
            .ok()?
            .flatten()
            .map(|entry| entry.path());
        folders
            .filter(|folder| File::open(folder.join("lock")).is_ok_and(|lock| lock.try_lock().is_ok()))
            .find_map(|folder| match std::fs::read(folder.join("draft.json")) {
                Ok(json) => serde_json::from_slice(&json)
                    .ok()
                    .map(|draft| Draft { folder, ..draft }),
                Err(error) => (error.kind() == io::ErrorKind::NotFound)
                    .then(|| std::fs::remove_dir_all(folder))
                    .and(None),
            })
    }

    pub fn keep(&mut self, document: &Document) -> io::Result<()> {
        let (state, path) = (
            Some((document.revision, document.is_modified())),
            self.folder.join("draft.json"),
        );
        if std::mem::replace(&mut self.kept, state) == state {
            return Ok(());
        }
        if !document.is_modified() {
            return if path.exists() {
                std::fs::remove_file(path)
            } else {
                Ok(())
            };
        }
        let (name, saved, text) = (
            document.name.clone(),
            document.saved.clone(),
            document.text().to_owned(),
        );
        file::replace(
            &path,
            serde_json::to_vec(&Draft {
                name,
                path: document.path.clone(),
                saved,
                text,
                folder: PathBuf::new(),
            })?,
        )
    }

    pub fn discard(self) {
        std::fs::remove_dir_all(self.folder).ok();
    }
}
