//! Reads event logs: tables or XES, gzipped or not.

mod columns;
mod lifecycle;
mod records;
mod table;
mod times;
mod xes;

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::bufread::MultiGzDecoder;

pub use columns::Columns;
pub(super) use columns::plain;

use super::{Log, LogError, Progress, Stage};
use crate::model::grouped;
use crate::tables::grid::{self, Grid};

/// The most events of a log, or rows of its table.
pub const MAX_EVENTS: usize = 3_000_000;
/// The most different activities of a log.
pub const MAX_ACTIVITIES: usize = 500;
/// The most megabytes of text, once it is unpacked. A table is held in memory, and XES is not.
const MAX_TABLE_MB: u64 = 600;
const MAX_XES_MB: u64 = 2000;
/// How much of a file's text shows whether it is a log.
const SAMPLED_BYTES: u64 = 1 << 16;
const BUFFER: usize = 1 << 16;
const GZIP: &[u8] = b"\x1f\x8b";

/// Reads the log in a file.
pub fn read(path: &Path, columns: &Columns, progress: &Progress) -> Result<Log, LogError> {
    let read = || {
        let file = File::open(path).map_err(unreadable)?;
        let size = file.metadata().map_err(unreadable)?.len();
        let mut bytes = BufReader::with_capacity(BUFFER, file);
        let head = bytes.fill_buf().map_err(unreadable)?;
        if head.starts_with(grid::ZIP) || head.starts_with(grid::OLD_EXCEL) {
            return table::read(Grid::read(path, None)?.rows.into_iter(), columns, |_| Ok(()));
        }
        read_stream(bytes, size, columns, progress)
    };
    read().map_err(|error: LogError| format!("cannot read the log {}: {error}", path.display()).into())
}

/// As [`read`], for the contents of a file that is not a workbook.
pub fn read_bytes(bytes: &[u8], columns: &Columns) -> Result<Log, LogError> {
    read_stream(bytes, bytes.len() as u64, columns, &Progress::default())
}

/// Whether a file is meant as a log: by its name, or for a table by its headings.
pub fn is_log(path: &Path) -> bool {
    let has_headings = || {
        let mut head = Vec::new();
        let text = text_of(BufReader::new(File::open(path).ok()?)).ok()?;
        text.take(SAMPLED_BYTES).read_to_end(&mut head).ok()?;
        let head = String::from_utf8_lossy(&head);
        Some(table::is_log(grid::rows(&head, grid::delimiter_of(&head))))
    };
    match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
        Some("xes" | "gz") => true,
        Some("csv" | "tsv" | "txt") => has_headings().unwrap_or(false),
        Some("xlsx" | "ods") => Grid::read(path, None).is_ok_and(|grid| table::is_log(grid.rows.into_iter())),
        _ => false,
    }
}

fn read_stream(bytes: impl Read, size: u64, columns: &Columns, progress: &Progress) -> Result<Log, LogError> {
    let watched = Watched {
        bytes,
        done: 0,
        size,
        progress,
    };
    let mut text = text_of(BufReader::with_capacity(BUFFER, watched)).map_err(unreadable)?;
    let is_xes = text
        .fill_buf()
        .map_err(unreadable)?
        .trim_ascii_start()
        .starts_with(b"<");
    let megabytes = if is_xes { MAX_XES_MB } else { MAX_TABLE_MB };
    let too_large = || format!("it is over the limit of {} MB of text", grouped(megabytes)).into();
    if size > megabytes << 20 {
        return Err(too_large());
    }
    let mut text = text.take((megabytes << 20) + 1);
    if is_xes {
        let log = xes::read(&mut text, columns);
        return if text.limit() == 0 { Err(too_large()) } else { log };
    }
    let mut whole = String::new();
    let outcome = text.read_to_string(&mut whole);
    if text.limit() == 0 {
        return Err(too_large());
    }
    outcome.map_err(unreadable)?;
    let lines = whole.bytes().filter(|byte| *byte == b'\n').count();
    if lines > MAX_EVENTS + table::MOST_TITLE_ROWS {
        return Err(too_many_events());
    }
    let rows = grid::rows(&whole, grid::delimiter_of(&whole));
    table::read(rows, columns, |line| {
        progress.reach(Stage::Reading, line as f64 / lines.max(1) as f64)
    })
}

/// A file's text, unpacked and in UTF-8.
fn text_of<'a>(mut bytes: impl BufRead + 'a) -> io::Result<impl BufRead + 'a> {
    let unpacked: Box<dyn Read> = if bytes.fill_buf()?.starts_with(GZIP) {
        Box::new(MultiGzDecoder::new(bytes))
    } else {
        Box::new(bytes)
    };
    let mut decoder = DecodeReaderBytesBuilder::new();
    let text = decoder.utf8_passthru(true).strip_bom(true).build(unpacked);
    Ok(BufReader::with_capacity(BUFFER, text))
}

fn unreadable(error: io::Error) -> LogError {
    match error.kind() {
        io::ErrorKind::InvalidData => "it is not UTF-8 text; save it with the encoding UTF-8".into(),
        io::ErrorKind::UnexpectedEof | io::ErrorKind::InvalidInput => {
            format!("it is damaged or cut short: {error}").into()
        }
        _ => error.to_string().into(),
    }
}

fn too_many_events() -> LogError {
    format!("it is over the limit of {} events", grouped(MAX_EVENTS as u64)).into()
}

/// Reports how much of a file has been read.
struct Watched<'a, R> {
    bytes: R,
    done: u64,
    size: u64,
    progress: &'a Progress,
}

impl<R: Read> Read for Watched<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.bytes.read(buffer)?;
        self.done += count as u64;
        let share = self.done as f64 / self.size.max(1) as f64;
        self.progress.reach(Stage::Reading, share).map_err(io::Error::other)?;
        Ok(count)
    }
}
