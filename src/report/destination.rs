//! Writes results without harming any file that Flowgate did not write, and replaces a set of files as one.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::manifest::{self, LockedManifest, Manifest};
use crate::scene::file::{self, Draft, Replacement};

/// Which files may not be replaced.
#[derive(Clone, Debug, Default)]
pub struct Protection {
    /// The files that were read. They are never replaced.
    pub inputs: Vec<PathBuf>,
    /// Whether other files may be replaced although they are not Flowgate's own, unchanged output.
    pub force: bool,
}

/// Why results were not written. No file has been changed.
#[derive(Debug, thiserror::Error)]
pub enum WriteError {
    /// These files are not Flowgate's own output, or have been changed. [`Protection::force`] replaces them.
    #[error("{} would be replaced, and Flowgate replaces only its own unchanged output", list(.0))]
    Foreign(Vec<PathBuf>),
    /// This file is read or written for another purpose.
    #[error("cannot write {}: it is also read or written for something else here", .0.display())]
    InUse(PathBuf),
    /// The system refused.
    #[error("cannot write {}: {error}", .path.display())]
    Io {
        /// The file or the folder.
        path: PathBuf,
        /// The cause.
        error: io::Error,
    },
}

fn list(paths: &[PathBuf]) -> String {
    let names: Vec<_> = paths.iter().map(|path| path.display().to_string()).collect();
    names.join(", ")
}

fn at(path: &Path) -> impl Fn(io::Error) -> WriteError {
    move |error| WriteError::Io {
        path: path.to_owned(),
        error,
    }
}

/// A file's length and the time of its last change, which spare hashing it twice.
type Stamp = (u64, SystemTime);

/// Some files of one folder that are about to be replaced.
pub(crate) struct Destination {
    folder: PathBuf,
    /// The files that will be written.
    names: Vec<String>,
    /// Earlier results that would pass for part of the new ones. They go if they are Flowgate's own.
    outdated: Vec<String>,
    protection: Protection,
    /// The files that have been found to be Flowgate's own.
    recognised: Vec<(PathBuf, Stamp)>,
    /// Whether the folder was made for these files, so that it goes again if none is written.
    is_new_folder: bool,
}

/// A file of a [`Destination`] that is being written.
pub(crate) struct Output {
    name: String,
    writer: BufWriter<Hashing>,
}

struct Hashing {
    file: Replacement,
    hasher: blake3::Hasher,
}

/// A file that is whole, and waits to take its place.
struct Ready {
    name: String,
    hash: blake3::Hash,
    draft: Draft,
}

impl Destination {
    /// Makes the folder if need be, and fails now if the files could not be put there later.
    pub fn folder(
        folder: &Path,
        names: &[&str],
        outdated: &[&str],
        protection: &Protection,
    ) -> Result<Self, WriteError> {
        if folder.exists() && !folder.is_dir() {
            return Err(at(folder)(io::Error::other("it is a file, not a folder")));
        }
        let owned = |names: &[&str]| names.iter().map(|name| (*name).to_owned()).collect();
        let mut destination = Self {
            folder: folder.to_owned(),
            names: owned(names),
            outdated: owned(outdated),
            protection: protection.clone(),
            recognised: Vec::new(),
            is_new_folder: !folder.exists(),
        };
        let lock = destination.lock()?;
        destination.check(&lock.manifest)?;
        file::remove_abandoned_drafts(folder);
        for name in names {
            let path = folder.join(name);
            Replacement::at(&path).map_err(at(&path))?;
        }
        Ok(destination)
    }

    /// As [`Destination::folder`], for one file in a folder that is there. A link stands for its target.
    pub fn file(path: &Path, protection: &Protection) -> Result<Self, WriteError> {
        let target = if path.is_symlink() {
            path.canonicalize().ok()
        } else {
            None
        };
        let path = target.as_deref().unwrap_or(path);
        let folder = file::folder_of(path);
        folder.metadata().map_err(at(path))?;
        let name = path.file_name().and_then(|name| name.to_str());
        let name = name.filter(|name| *name != manifest::NAME);
        let name = name.ok_or_else(|| at(path)(io::Error::other("that name cannot be used")))?;
        Self::folder(folder, &[name], &[], protection)
    }

    pub fn path(&self) -> &Path {
        &self.folder
    }

    /// Refuses a destination that shares a file with this one.
    pub fn require_apart(&self, other: &Self) -> Result<(), WriteError> {
        let is_same_folder = same_file::is_same_file(&self.folder, &other.folder).unwrap_or(false);
        let mut own = self.names.iter().chain(&self.outdated);
        // Some file systems ignore letter case.
        let shared = own.find(|name| other.names.iter().any(|theirs| theirs.eq_ignore_ascii_case(name)));
        match shared.filter(|_| is_same_folder) {
            Some(name) => Err(WriteError::InUse(self.folder.join(name))),
            None => Ok(()),
        }
    }

    fn lock(&self) -> Result<LockedManifest, WriteError> {
        let path = self.folder.join(manifest::NAME);
        if self.is_in_use(&path) {
            return Err(WriteError::InUse(path));
        }
        let lock = LockedManifest::open(&self.folder).map_err(at(&self.folder))?;
        if lock.manifest.is_foreign && !self.protection.force {
            return Err(WriteError::Foreign(vec![path]));
        }
        Ok(lock)
    }

    fn is_in_use(&self, path: &Path) -> bool {
        // Opening a pipe to compare it could wait for ever.
        let handle = |path: &Path| path.is_file().then(|| same_file::Handle::from_path(path).ok())?;
        let Some(file) = handle(path) else { return false };
        let streams = [same_file::Handle::stdout(), same_file::Handle::stderr()];
        let inputs = self.protection.inputs.iter().filter_map(|input| handle(input));
        inputs.chain(streams.into_iter().flatten()).any(|other| other == file)
    }

    fn check(&mut self, manifest: &Manifest) -> Result<(), WriteError> {
        let mut foreign = Vec::new();
        for name in self.names.clone() {
            let path = self.folder.join(&name);
            if self.is_in_use(&path) {
                return Err(WriteError::InUse(path));
            }
            file::require_replaceable(&path).map_err(at(&path))?;
            if path.symlink_metadata().is_ok() && !self.protection.force && !self.is_own(&name, manifest) {
                foreign.push(path);
            }
        }
        if foreign.is_empty() {
            return Ok(());
        }
        Err(WriteError::Foreign(foreign))
    }

    /// Whether a file is as Flowgate left it.
    fn is_own(&mut self, name: &str, manifest: &Manifest) -> bool {
        let path = self.folder.join(name);
        let metadata = path.symlink_metadata().ok().filter(|metadata| metadata.is_file());
        let Some(stamp) = metadata.and_then(|metadata| Some((metadata.len(), metadata.modified().ok()?))) else {
            return false;
        };
        let entry = (path, stamp);
        if self.recognised.contains(&entry) {
            return true;
        }
        let hash = || {
            Some(
                blake3::Hasher::new()
                    .update_reader(File::open(&entry.0).ok()?)
                    .ok()?
                    .finalize(),
            )
        };
        let is_own = manifest.names(name) && hash().is_some_and(|hash| manifest.has(name, hash));
        if is_own {
            self.recognised.push(entry);
        }
        is_own
    }

    /// Starts one of the files.
    pub fn create(&self, name: &str) -> Result<Output, WriteError> {
        let path = self.folder.join(name);
        // No other command may clear up between the making of the draft and its claim on it.
        let _lock = self.lock()?;
        let hashing = Hashing {
            file: Replacement::at(&path).map_err(at(&path))?,
            hasher: blake3::Hasher::new(),
        };
        Ok(Output {
            name: name.to_owned(),
            writer: BufWriter::with_capacity(1 << 16, hashing),
        })
    }

    /// Starts the only file.
    pub fn create_only(&self) -> Result<Output, WriteError> {
        self.create(&self.names[0])
    }

    /// Writes one of the files.
    pub fn write(&self, name: &str, fill: impl FnOnce(&mut Output) -> io::Result<()>) -> Result<Output, WriteError> {
        let mut output = self.create(name)?;
        fill(&mut output).map_err(|error| self.unwritten(&output, error))?;
        Ok(output)
    }

    /// The error for a file that could not be written in full.
    pub fn unwritten(&self, output: &Output, error: io::Error) -> WriteError {
        at(&self.folder.join(&output.name))(error)
    }

    /// Puts all of the files in their places, or none.
    pub fn commit(mut self, outputs: Vec<Output>) -> Result<(), WriteError> {
        let finish = |output: Output| {
            let path = self.folder.join(&output.name);
            output.finish().map_err(at(&path))
        };
        let ready = outputs.into_iter().map(finish).collect::<Result<Vec<_>, _>>()?;
        let mut lock = self.lock()?;
        // The runs may have taken hours.
        self.check(&lock.manifest)?;
        let mut outdated = std::mem::take(&mut self.outdated);
        outdated.retain(|name| self.is_own(name, &lock.manifest) && !self.is_in_use(&self.folder.join(name)));
        let hashes: Vec<_> = ready.iter().map(|file| (file.name.clone(), file.hash)).collect();
        // Old and new files are both recorded until the end, in case the command is killed halfway.
        lock.add(&hashes).map_err(at(&self.folder))?;
        self.swap(ready, &outdated)?;
        // A longer manifest does no harm.
        lock.settle(&hashes, &self.folder).ok();
        Ok(())
    }

    /// Moves the old files aside and the new ones in, and puts all back if one move fails.
    fn swap(&self, ready: Vec<Ready>, outdated: &[String]) -> Result<(), WriteError> {
        let new = ready.into_iter().map(|file| (file.name, Some(file.draft)));
        let mut moves = new.chain(outdated.iter().map(|name| (name.clone(), None)));
        let mut undo = Vec::new();
        let moved = moves.try_for_each(|(name, draft)| {
            let path = self.folder.join(name);
            undo.push((path.clone(), file::set_aside(&path).map_err(at(&path))?));
            draft.map_or(Ok(()), Draft::put_in_place).map_err(at(&path))
        });
        for (path, old) in undo.into_iter().filter(|_| moved.is_err()) {
            match old {
                Some(old) => drop(old.persist(path)),
                None => drop(std::fs::remove_file(path)),
            }
        }
        moved
    }
}

impl Drop for Destination {
    fn drop(&mut self) {
        if self.is_new_folder {
            // This fails, as it should, unless the folder is empty.
            std::fs::remove_dir(&self.folder).ok();
        }
    }
}

impl Output {
    fn finish(self) -> io::Result<Ready> {
        let Hashing { file, hasher } = self.writer.into_inner().map_err(io::IntoInnerError::into_error)?;
        Ok(Ready {
            name: self.name,
            hash: hasher.finalize(),
            draft: file.finish()?,
        })
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer.flush()
    }
}

impl Write for Hashing {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let count = self.file.write(bytes)?;
        self.hasher.update(&bytes[..count]);
        Ok(count)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

/// Writes one file, such as a picture, under the same protection as results.
pub fn export_file(path: &Path, contents: &[u8], protection: &Protection) -> Result<(), WriteError> {
    let destination = Destination::file(path, protection)?;
    let output = destination.write(&destination.names[0], |out| out.write_all(contents))?;
    destination.commit(vec![output])
}
