//! Reads a file within the size limit.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use crate::scene::file::MAX_BYTES;

/// Reads a file as UTF-8, or as the encoding that its byte-order mark names.
pub fn read_text(path: &Path) -> io::Result<String> {
    decode(&read_bytes(path)?)
}

pub(crate) fn read_bytes(path: &Path) -> io::Result<Vec<u8>> {
    let file = File::open(path)?;
    let mut bytes = Vec::new();
    if file.metadata()?.len() > MAX_BYTES || file.take(MAX_BYTES + 1).read_to_end(&mut bytes)? as u64 > MAX_BYTES {
        return Err(io::Error::other("it is over the limit of 64 MB"));
    }
    Ok(bytes)
}

pub(crate) fn decode(bytes: &[u8]) -> io::Result<String> {
    match encoding_rs::UTF_8.decode(bytes) {
        (text, _, false) => Ok(text.into_owned()),
        (_, _, true) => Err(io::Error::other(
            "it is not UTF-8 text; save it with the encoding UTF-8",
        )),
    }
}
