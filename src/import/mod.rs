//! Converts other tools' files into scenes.

mod draft;
mod hash;
mod machinations;
mod report;
mod trial;

use std::io::ErrorKind;
use std::path::Path;

use crate::scene::{MAX_ELEMENTS, file};

/// The most tags or values that are parsed. It bounds memory, and leaves room for the most elements.
const MAX_VALUES: usize = 20 * MAX_ELEMENTS;

/// A converted file.
#[derive(Clone, Debug, PartialEq)]
pub struct Imported {
    /// The scene, as RON.
    pub text: String,
    /// Everything that was repaired or could not be carried over, one line each.
    pub notes: Vec<String>,
}

/// Why a file could not be converted.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{0}")]
pub struct ImportError(pub String);

impl ImportError {
    fn too_many() -> Self {
        Self("it is over the limit of 200,000 elements".into())
    }
}

/// Converts Machinations XML, or a HASH `init.json` with the `globals.json` beside it.
pub fn import(path: &Path) -> Result<Imported, ImportError> {
    convert(path).map_err(|error| ImportError(format!("cannot import {}: {error}", path.display())))
}

fn convert(path: &Path) -> Result<Imported, ImportError> {
    let text = file::read_text(path).map_err(|error| ImportError(error.to_string()))?;
    match content(&text)?.chars().next() {
        Some('<') => from_xml(&text),
        Some('{' | '[') => match file::read_text(&file::folder_of(path).join("globals.json")) {
            Ok(globals) => from_hash(&text, Some(&globals)),
            Err(error) if error.kind() == ErrorKind::NotFound => from_hash(&text, None),
            Err(error) => Err(ImportError(format!(
                "the globals.json beside it cannot be read: {error}"
            ))),
        },
        Some(_) if path.extension().is_some_and(|extension| extension == "ron") => {
            Err(ImportError("it is a scene already, and needs no import".into()))
        }
        Some('/' | '#' | '`') => Err(ImportError(
            "it starts with a comment or a code fence; remove that line".into(),
        )),
        Some(_) => Err(ImportError(
            "it is neither Machinations XML nor the JSON of a HASH init.json".into(),
        )),
        None => Err(ImportError("it is empty".into())),
    }
}

/// Converts a diagram of machinations.io or of the classic Machinations tool.
pub fn from_xml(text: &str) -> Result<Imported, ImportError> {
    machinations::convert(content(text)?)
}

/// Converts HASH's `init.json`, and its `globals.json` if there is one.
pub fn from_hash(init: &str, globals: Option<&str>) -> Result<Imported, ImportError> {
    hash::convert(content(init)?, globals.map(content).transpose()?)
}

fn content(text: &str) -> Result<&str, ImportError> {
    if text.len() as u64 > file::MAX_BYTES {
        return Err(ImportError("it is over the limit of 64 MB".into()));
    }
    Ok(text.trim_start_matches('\u{feff}').trim())
}
