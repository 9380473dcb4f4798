//! Reads one sheet of an `.xlsx` or `.ods` workbook as the cells that saving it as CSV would give.

use std::io::{self, BufReader, Cursor, Read};

use calamine::{Data, ExcelDateTime, Ods, Reader, SheetVisible, Xlsx};
use quick_xml::events::{BytesStart, Event};

use super::grid::{DecimalMarks, Grid, Row};
use super::table::{MAX_CELLS, listed, require_size};

/// The most that a workbook may unpack to, and the most text that its cells may hold.
const MAX_UNPACKED: u64 = 256 << 20;
const TOO_LARGE: &str = "it unpacks to over the limit of 256 MB";
const TOO_MANY_CELLS: &str = "it is over the limit of 10,000,000 cells";
/// The part of an `.ods` that holds its sheets.
const ODS_CONTENT: &str = "content.xml";

type Archive<'a> = zip::ZipArchive<Cursor<&'a [u8]>>;

fn damaged(error: impl std::fmt::Display) -> String {
    format!("it is no .xlsx or .ods workbook, is damaged or has a password ({error})")
}

/// Reads the sheet with this name, or else the first that is not hidden.
pub(super) fn read(bytes: &[u8], sheet: Option<&str>) -> Result<Grid, String> {
    let mut archive = Archive::new(Cursor::new(bytes)).map_err(damaged)?;
    require_small(&mut archive)?;
    let mut cells = Cells::default();
    if let Ok(content) = archive.by_name(ODS_CONTENT) {
        require_few_repeats(content)?;
        let mut book = Ods::new(Cursor::new(bytes)).map_err(damaged)?;
        let range = book
            .worksheet_range(&choose(book.sheets_metadata(), sheet)?)
            .map_err(damaged)?;
        let (top, left) = range.start().unwrap_or_default();
        for (row, column, data) in range.used_cells() {
            cells.add(u64::from(top) + row as u64, left as usize + column, data)?;
        }
    } else {
        let mut book = Xlsx::new(Cursor::new(bytes)).map_err(damaged)?;
        let name = choose(book.sheets_metadata(), sheet)?;
        // A range would fill in every empty cell up to the farthest one.
        let mut reader = book.worksheet_cells_reader(&name).map_err(damaged)?;
        while let Some(cell) = reader.next_cell().map_err(damaged)? {
            let (row, column) = cell.get_position();
            cells.add(row.into(), column as usize, &cell.get_value().clone().into())?;
        }
    }
    Ok(cells.into_grid())
}

fn choose(sheets: &[calamine::Sheet], wanted: Option<&str>) -> Result<String, String> {
    let found = match wanted {
        Some(wanted) => sheets
            .iter()
            .find(|sheet| sheet.name.trim().to_lowercase() == wanted.trim().to_lowercase()),
        None => sheets.iter().find(|sheet| sheet.visible == SheetVisible::Visible),
    };
    let names = || listed(sheets.iter().map(|sheet| sheet.name.as_str()));
    found.map(|sheet| sheet.name.clone()).ok_or_else(|| match wanted {
        Some(wanted) => format!("it has no sheet `{wanted}`; it has {}", names()),
        None => "it has no sheets".to_owned(),
    })
}

/// Unpacks every part without keeping it, since the sizes that an archive states may be false.
fn require_small(archive: &mut Archive) -> Result<(), String> {
    if archive
        .decompressed_size()
        .is_some_and(|size| size > MAX_UNPACKED.into())
    {
        return Err(TOO_LARGE.into());
    }
    let mut left = MAX_UNPACKED;
    for index in 0..archive.len() {
        let part = archive.by_index(index).map_err(damaged)?;
        let size = io::copy(&mut part.take(left + 1), &mut io::sink()).map_err(damaged)?;
        left = left.checked_sub(size).ok_or(TOO_LARGE)?;
    }
    Ok(())
}

/// A few bytes of an `.ods` can say that a cell repeats a billion times, and calamine would make every one.
fn require_few_repeats(content: impl Read) -> Result<(), String> {
    let count = |element: &BytesStart, name: &str| {
        let attribute = element.try_get_attribute(name).ok().flatten();
        let count = attribute.and_then(|attribute| attribute.value.trim().parse::<f64>().ok());
        count.unwrap_or(1.0).max(1.0)
    };
    let mut reader = quick_xml::Reader::from_reader(BufReader::new(content));
    let mut buffer = Vec::new();
    let mut extent = Extent::default();
    loop {
        buffer.clear();
        match reader.read_event_into(&mut buffer).map_err(damaged)? {
            Event::Eof => return Ok(()),
            Event::Start(element) | Event::Empty(element) => match element.name().as_ref() {
                "table:table" => extent.start_sheet(),
                "table:table-row" => extent.start_row(count(&element, "table:number-rows-repeated")),
                "table:table-cell" | "table:covered-table-cell" => {
                    let mut names = element.attributes().flatten().map(|attribute| attribute.key);
                    let is_filled =
                        names.any(|name| name.as_ref().starts_with("office:") || name.as_ref() == "table:formula");
                    extent.start_cell(count(&element, "table:number-columns-repeated"), is_filled);
                    extent.add_text(if is_filled { element.len() as f64 / 8.0 } else { 0.0 });
                }
                "text:s" => extent.add_text(count(&element, "text:c")),
                _ => extent.add_text(1.0),
            },
            Event::Text(text) => extent.add_text(text.len() as f64),
            _ => {}
        }
        if extent.earlier_cells + extent.filled_rows * extent.filled_columns > MAX_CELLS as f64 {
            return Err(TOO_MANY_CELLS.into());
        }
        if extent.text > MAX_UNPACKED as f64 {
            return Err(TOO_LARGE.into());
        }
    }
}

/// How much an `.ods` holds so far, with its repeats written out.
#[derive(Default)]
struct Extent {
    /// The cells of the sheets before this one.
    earlier_cells: f64,
    text: f64,
    /// How far this sheet and this row have come, and how far their filled cells reach.
    rows: f64,
    columns: f64,
    filled_rows: f64,
    filled_columns: f64,
    /// How many rows the present one stands for, and how many cells the present one does.
    row_repeats: f64,
    cell_repeats: f64,
}

impl Extent {
    fn start_sheet(&mut self) {
        *self = Self {
            earlier_cells: self.earlier_cells + self.filled_rows * self.filled_columns,
            text: self.text,
            ..Self::default()
        };
    }

    fn start_row(&mut self, repeats: f64) {
        self.rows += repeats;
        self.row_repeats = repeats;
        self.columns = 0.0;
    }

    fn start_cell(&mut self, repeats: f64, is_filled: bool) {
        self.columns += repeats;
        self.cell_repeats = if is_filled { repeats * self.row_repeats } else { 0.0 };
        if is_filled {
            self.filled_rows = self.rows;
            self.filled_columns = self.filled_columns.max(self.columns);
        }
    }

    fn add_text(&mut self, length: f64) {
        self.text += length * self.cell_repeats;
    }
}

/// The filled cells of a sheet, which come row by row.
#[derive(Default)]
struct Cells {
    rows: Vec<(u64, Vec<String>)>,
    width: usize,
    text: u64,
}

impl Cells {
    fn add(&mut self, row: u64, column: usize, data: &Data) -> Result<(), String> {
        let text = text_of(data);
        if text.is_empty() {
            return Ok(());
        }
        if self.rows.last().is_none_or(|last| last.0 != row) {
            self.rows.push((row, Vec::new()));
        }
        self.width = self.width.max(column + 1);
        // The headings and a title are rows here too.
        require_size(self.rows.len().saturating_sub(100), 0)?;
        if self.rows.len().saturating_mul(self.width) > MAX_CELLS {
            return Err(TOO_MANY_CELLS.into());
        }
        // Many cells can share one long string.
        self.text += text.len() as u64;
        if self.text > MAX_UNPACKED {
            return Err(TOO_LARGE.into());
        }
        if let Some((_, cells)) = self.rows.last_mut() {
            cells.resize(cells.len().max(column + 1), String::new());
            cells[column] = text;
        }
        Ok(())
    }

    /// The rows, without the empty columns to the left of all.
    fn into_grid(mut self) -> Grid {
        self.rows.sort_by_key(|row| row.0);
        let margins = self
            .rows
            .iter()
            .map(|(_, cells)| cells.iter().take_while(|cell| cell.is_empty()).count());
        let margin = margins.min().unwrap_or_default();
        let mut last_line = 0;
        let row = |(index, mut cells): (u64, Vec<String>)| {
            cells.resize(self.width, String::new());
            let mut row = Row::new(index + 1, &cells[margin..]);
            row.follows_blank = row.line > std::mem::replace(&mut last_line, row.line) + 1;
            row
        };
        Grid {
            rows: self.rows.into_iter().map(row).collect(),
            marks: DecimalMarks::Point,
        }
    }
}

fn text_of(data: &Data) -> String {
    match data {
        Data::String(text) => text.trim().to_owned(),
        Data::DateTime(moment) => moment_text(moment),
        Data::DurationIso(text) => match text.parse::<jiff::SignedDuration>() {
            Ok(length) => time_text(length.as_secs_f64()),
            Err(_) => text.clone(),
        },
        other => other.to_string(),
    }
}

fn moment_text(moment: &ExcelDateTime) -> String {
    // Excel keeps a time of day as a date on its day 0.
    if moment.is_duration() || moment.as_f64() <= 1.0 {
        return time_text(moment.as_f64() * crate::clock::DAY);
    }
    let (year, month, day, hour, minute, second, millisecond) = moment.to_ymd_hms_milli();
    let date = format!("{year:04}-{month:02}-{day:02}");
    let seconds = 3600 * u32::from(hour) + 60 * u32::from(minute) + u32::from(second);
    match f64::from(seconds) + f64::from(millisecond) / 1000.0 {
        0.0 => date,
        seconds => format!("{date} {}", time_text(seconds)),
    }
}

/// Seconds as `08:15`, `08:15:30` or `08:15:30.250`.
fn time_text(seconds: f64) -> String {
    let sign = if seconds < 0.0 { "-" } else { "" };
    let milliseconds = (seconds.abs() * 1000.0).round() as u64;
    let minutes = milliseconds / 60_000;
    let clock = format!("{sign}{:02}:{:02}", minutes / 60, minutes % 60);
    match (milliseconds / 1000 % 60, milliseconds % 1000) {
        (0, 0) => clock,
        (seconds, 0) => format!("{clock}:{seconds:02}"),
        (seconds, rest) => format!("{clock}:{seconds:02}.{rest:03}"),
    }
}
