//! Reading text files within the size limit, and replacing files without ever leaving half of one.

use std::fs::File;
use std::io::{self, BufWriter, Read, Write};
use std::path::Path;

/// The largest file that is read.
pub const MAX_BYTES: u64 = 64 << 20;

/// Reads a file as UTF-8, or as the encoding that its byte-order mark names.
pub fn read_text(path: &Path) -> io::Result<String> {
    match read_lossy(path)? {
        (text, false) => Ok(text),
        (_, true) => Err(io::Error::other(
            "it is not UTF-8 text; save it with the encoding UTF-8",
        )),
    }
}

/// As [`read_text`], but bytes that are not text are replaced, and the flag tells whether there were any.
pub fn read_lossy(path: &Path) -> io::Result<(String, bool)> {
    let (file, mut bytes) = (File::open(path)?, Vec::new());
    if file.metadata()?.len() > MAX_BYTES || file.take(MAX_BYTES + 1).read_to_end(&mut bytes)? as u64 > MAX_BYTES {
        return Err(io::Error::other("it is over the limit of 64 MB"));
    }
    let (text, _, had_errors) = encoding_rs::UTF_8.decode(&bytes);
    Ok((text.into_owned(), had_errors))
}

/// The folder that holds a file.
pub fn folder_of(path: &Path) -> &Path {
    path.parent()
        .filter(|folder| !folder.as_os_str().is_empty())
        .unwrap_or(Path::new("."))
}

/// A file that is written beside its place, and only takes that place once it is whole.
pub struct Replacement {
    path: std::path::PathBuf,
    writer: BufWriter<tempfile::NamedTempFile>,
}

impl Replacement {
    /// Starts a file that will replace `path`, or what `path` links to, and keep its permissions.
    pub fn new(path: &Path) -> io::Result<Self> {
        let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let old = path.metadata().ok();
        if old
            .as_ref()
            .is_some_and(|old| !old.is_file() || old.permissions().readonly())
        {
            return Err(io::Error::other("it is read-only, or not a regular file"));
        }
        // Opened as any new file is, so that the umask decides who can read it.
        let create = |path: &Path| File::options().write(true).create_new(true).open(path);
        let file = tempfile::Builder::new()
            .prefix(".flowgate")
            .make_in(folder_of(&path), create)?;
        if let Some(old) = old {
            file.as_file().set_permissions(old.permissions())?;
        }
        Ok(Self {
            path,
            writer: BufWriter::with_capacity(1 << 16, file),
        })
    }

    /// Puts the file in its place.
    pub fn commit(self) -> io::Result<()> {
        let file = self.writer.into_inner().map_err(io::IntoInnerError::into_error)?;
        file.as_file().sync_all()?;
        file.persist(&self.path).map(drop).map_err(|error| error.error)
    }
}

impl Write for Replacement {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer.flush()
    }
}

/// Writes a whole file, or leaves the old one as it was.
pub fn replace(path: &Path, contents: impl AsRef<[u8]>) -> io::Result<()> {
    let mut file = Replacement::new(path)?;
    file.write_all(contents.as_ref())?;
    file.commit()
}
