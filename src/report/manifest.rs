//! The record of the files that Flowgate wrote in a folder. Holding it keeps other commands out of the folder.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};

use crate::scene::file::MAX_BYTES;

/// The manifest's name in its folder.
pub(super) const NAME: &str = ".flowgate";
const HEADING: &str =
    "# The files that Flowgate wrote here, and may replace while they still have these BLAKE3 hashes.\n";

type Entry = (String, blake3::Hash);

#[derive(Default)]
pub(super) struct Manifest {
    entries: Vec<Entry>,
    /// Whether the file of that name is somebody else's.
    pub is_foreign: bool,
}

impl Manifest {
    fn parse(text: &str) -> Self {
        let entry = |line: &str| {
            let (hash, name) = line.split_once(' ')?;
            Some((serde_json::from_str(name).ok()?, hash.parse().ok()?))
        };
        Self {
            entries: text.lines().filter_map(entry).collect(),
            // A full disk may have cut the heading short.
            is_foreign: !text.starts_with(HEADING.trim_end()) && !HEADING.starts_with(text),
        }
    }

    pub fn names(&self, name: &str) -> bool {
        self.entries.iter().any(|entry| entry.0 == name)
    }

    pub fn has(&self, name: &str, hash: blake3::Hash) -> bool {
        self.entries.iter().any(|entry| entry.0 == name && entry.1 == hash)
    }
}

/// A folder's manifest, which no other command can open until this is dropped.
pub(super) struct LockedManifest {
    path: PathBuf,
    file: File,
    pub manifest: Manifest,
}

impl LockedManifest {
    /// Waits for its turn. It makes the folder and the manifest if need be.
    pub fn open(folder: &Path) -> io::Result<Self> {
        let path = folder.join(NAME);
        if path.symlink_metadata().is_ok_and(|metadata| !metadata.is_file()) {
            return Err(io::Error::other(format!("its {NAME} is not a regular file")));
        }
        let file = loop {
            std::fs::create_dir_all(folder)?;
            let file = File::options()
                .read(true)
                .write(true)
                .create(true)
                .truncate(false)
                .open(&path)?;
            // On a file system without locks, only commands that race are at risk.
            file.lock().ok();
            // The command before may have removed an empty manifest while this one waited for it.
            if same_file::Handle::from_path(&path).ok() == Some(same_file::Handle::from_file(file.try_clone()?)?) {
                break file;
            }
        };
        let mut bytes = Vec::new();
        (&file).take(MAX_BYTES).read_to_end(&mut bytes)?;
        Ok(Self {
            path,
            file,
            manifest: Manifest::parse(&String::from_utf8_lossy(&bytes)),
        })
    }

    /// Records more files, and keeps the hashes that they had before.
    pub fn add(&mut self, files: &[Entry]) -> io::Result<()> {
        self.manifest.entries.extend_from_slice(files);
        self.save()
    }

    /// Forgets the earlier hashes of these files, and the files that are gone.
    pub fn settle(&mut self, files: &[Entry], folder: &Path) -> io::Result<()> {
        let is_kept = |name: &String| files.iter().all(|file| file.0 != *name) && folder.join(name).exists();
        self.manifest.entries.retain(|(name, _)| is_kept(name));
        self.add(files)
    }

    /// Writes in place, since the lock is on this very file. A line that is cut off only disowns its file.
    fn save(&mut self) -> io::Result<()> {
        let mut text = HEADING.to_owned();
        for (name, hash) in &self.manifest.entries {
            text += &format!("{hash} {}\n", serde_json::to_string(name)?);
        }
        self.file.rewind()?;
        self.file.write_all(text.as_bytes())?;
        self.file.set_len(text.len() as u64)?;
        self.file.sync_all()
    }
}

impl Drop for LockedManifest {
    fn drop(&mut self) {
        if self.file.metadata().is_ok_and(|metadata| metadata.len() == 0) {
            std::fs::remove_file(&self.path).ok();
        }
    }
}
