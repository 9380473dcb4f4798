//! CSV files as spreadsheets save them.

use std::path::Path;

use super::{Scene, Section, file};

/// The rows of a CSV file that hold anything.
pub struct Table {
    /// The rows, in order.
    pub rows: Vec<Row>,
    delimiter: u8,
}

/// One row of a [`Table`].
pub struct Row {
    /// Its line in the file, counted from 1.
    pub line: u64,
    /// Its cells, trimmed.
    pub cells: csv::StringRecord,
}

impl Row {
    /// A cell, which is empty where the row is short.
    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).unwrap_or_default()
    }

    /// Refuses a row that sums up the others.
    pub fn refuse_total(&self) -> Result<(), String> {
        let is_total = |cell: &str| {
            ["total", "totals", "sum", "grand total"].contains(&cell.trim_end_matches(':').to_lowercase().as_str())
        };
        if self.cells.iter().any(is_total) {
            Err(format!("line {} looks like a total; remove it", self.line))
        } else {
            Ok(())
        }
    }

    /// Refuses a row that may have been commented out.
    pub fn refuse_hash(&self) -> Result<(), String> {
        if !self.cell(0).starts_with('#') {
            return Ok(());
        }
        Err(format!(
            "line {} starts with `#`, so it could be a comment, data or a spreadsheet's error; remove or mend it",
            self.line
        ))
    }

    fn is_alone(&self) -> bool {
        self.cells.iter().skip(1).all(str::is_empty)
    }
}

/// What a cell holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cell {
    /// Nothing.
    Empty,
    /// A number.
    Number(f64),
    /// Digits such as `1,234`, whose mark could be a decimal point or could group thousands.
    Ambiguous,
    /// Anything else.
    Text,
}

impl Table {
    /// Reads text whose cells are parted by commas, semicolons, tabs or bars.
    pub fn parse(text: &str) -> Self {
        let rows = |delimiter: u8| {
            let mut builder = csv::ReaderBuilder::new();
            builder.has_headers(false).flexible(true).trim(csv::Trim::All).delimiter(delimiter);
            let records = builder.from_reader(text.as_bytes()).into_records().flatten();
            let filled = records.filter(|cells| cells.iter().any(|cell| !cell.is_empty() && !cell.starts_with("sep=")));
            let mut is_below_top = false;
            filled.map(|cells| Row { line: line_of(&cells, text), cells }).filter(move |row| {
                let is_comment = row.cell(0) == "#" && row.is_alone()
                    || row.cell(0).starts_with("# ") && (row.is_alone() || !is_below_top);
                let is_kept = !is_comment && !row.cell(0).starts_with("```");
                is_below_top |= is_kept;
                is_kept
            })
        };
        // A comma is tried last, since it may be a decimal point.
        let parts_most_rows = |delimiter: &u8| {
            let (parted, whole): (Vec<_>, Vec<_>) = rows(*delimiter).take(50).partition(|row| row.cells.len() > 1);
            !parted.is_empty() && parted.len() >= whole.len()
        };
        let delimiter = [b';', b'\t', b'|'].into_iter().find(parts_most_rows).unwrap_or(b',');
        Self { rows: rows(delimiter).collect(), delimiter }
    }

    /// Reads a cell, with decimal commas, grouped thousands and percent signs.
    pub fn read(&self, cell: &str) -> Cell {
        if cell.is_empty() {
            return Cell::Empty;
        }
        let (digits, divisor) = cell.strip_suffix('%').map_or((cell, 1.0), |digits| (digits, 100.0));
        let digits = digits.trim().replace('−', "-");
        let spaces = [' ', '\u{a0}', '\u{202f}', '\'', '’'];
        let (usual, other) = if self.delimiter == b';' { (',', '.') } else { ('.', ',') };
        let read = |point: char, groups: &[char]| {
            let (whole, fraction) = digits.split_once(point).map_or((&*digits, None), |(a, b)| (a, Some(b)));
            let parts: Vec<_> = whole.split(groups).collect();
            let lead = parts[0].trim_start_matches(['-', '+']);
            let is_grouped = (1..=3).contains(&lead.len()) && lead != "0" && parts[1..].iter().all(|p| p.len() == 3);
            let plain = parts.concat() + &fraction.map(|fraction| format!(".{fraction}")).unwrap_or_default();
            plain.parse::<f64>().ok().filter(|number| number.is_finite() && (parts.len() == 1 || is_grouped))
        };
        let with_point = |point: char, group: char| read(point, &[&spaces[..], &[group]].concat());
        let has_one_usual_mark = digits.contains(usual) && !digits.contains(other) && self.delimiter != b'\t';
        match (with_point(usual, other), with_point(other, usual)) {
            (Some(a), Some(b)) if a != b && digits.contains(other) => Cell::Ambiguous,
            (Some(number), _) => Cell::Number(number / divisor),
            (None, Some(number)) if !has_one_usual_mark || digits.matches(usual).count() > 1 => {
                Cell::Number(number / divisor)
            }
            _ => Cell::Text,
        }
    }

    /// Whether rows are longer than the header because decimal commas were taken for separators.
    pub fn check_widths(&self, header: usize) -> Result<(), String> {
        let width = self.rows[header].cells.len();
        match self.rows[header..].iter().find(|row| row.cells.iter().skip(width).any(|cell| !cell.is_empty())) {
            Some(row) => Err(format!(
                "line {} has more cells than the header; with decimal commas, part the cells with semicolons",
                row.line
            )),
            None => Ok(()),
        }
    }

    /// The numbers of a schedule. Messages give places but no contents, which may be private.
    fn numbers(&self, heading: Option<&str>) -> Result<Vec<f64>, String> {
        let is_number = |cell: &str| matches!(self.read(cell), Cell::Number(_) | Cell::Ambiguous);
        let (top, column) = match heading {
            Some(heading) => self.find_heading(heading)?,
            None => {
                let first = self.rows.iter().position(|row| row.cells.iter().any(is_number));
                let first = first.ok_or("it holds no numbers")?;
                let cells = self.rows[first..].iter().flat_map(|row| row.cells.iter().enumerate());
                let mut columns = cells.filter(|(_, cell)| is_number(cell)).map(|(column, _)| column);
                let column = columns.next().unwrap_or_default();
                if columns.any(|other| other != column) {
                    first.checked_sub(1).map_or(Ok(()), |header| self.check_widths(header))?;
                    return Err("several columns hold numbers; name one with `column`".into());
                }
                (first, column)
            }
        };
        let rows = &self.rows[top..];
        let first = rows.iter().position(|row| is_number(row.cell(column))).ok_or("that column holds no numbers")?;
        // A row that has other numbers is data, so a gap in it is no heading.
        let first = rows[..first].iter().position(|row| row.cells.iter().any(is_number)).unwrap_or(first);
        let last = rows.iter().rposition(|row| !row.cell(column).is_empty()).unwrap_or(first);
        // A lost first value would pass for a heading, and move the whole schedule.
        let above = (top + first).checked_sub(1).filter(|above| heading.is_none() || *above >= top);
        if let Some(above) = above.filter(|above| self.is_damaged_value(*above, column)) {
            let line = self.rows[above].line;
            return Err(format!(
                "line {line} could be a heading or a damaged number; mend or remove it, or name a heading with `column`"
            ));
        }
        let number = |row: &Row| match self.read(row.cell(column)) {
            Cell::Number(number) => Ok(number),
            Cell::Ambiguous => Err(format!(
                "the mark in the number on line {} could be a decimal point or could group thousands; save it without grouping",
                row.line
            )),
            Cell::Empty | Cell::Text => Err(format!("line {} has no number in column {}", row.line, column + 1)),
        };
        rows[first..=last]
            .iter()
            .map(|row| row.refuse_total().and(row.refuse_hash()).and_then(|()| number(row)))
            .collect()
    }

    /// Whether a cell that is no number looks more like a failed one than like a heading.
    fn is_damaged_value(&self, row: usize, column: usize) -> bool {
        let cell = self.rows[row].cell(column).to_lowercase();
        let is_placeholder = ["nan", "inf", "-inf", "infinity", "n/a", "na", "null", "#n/a"].contains(&&*cell)
            || (cell.starts_with('#') && cell.ends_with(['!', '?']))
            || (cell == "-" && self.rows[row].is_alone());
        let last_word = cell.rsplit(' ').next().unwrap_or_default();
        let ends_in_number = last_word.contains(char::is_numeric) && !last_word.contains(char::is_alphabetic);
        is_placeholder || (ends_in_number && row > 0)
    }

    /// The row below a heading, and its column.
    fn find_heading(&self, heading: &str) -> Result<(usize, usize), String> {
        let heading = heading.trim();
        let columns = |row: &Row, exact: bool| -> Vec<usize> {
            let fits = |cell: &str| cell == heading || (!exact && cell.to_lowercase() == heading.to_lowercase());
            row.cells.iter().enumerate().filter(|(_, cell)| fits(cell)).map(|(column, _)| column).collect()
        };
        let is_data = |row: &Row| row.cells.iter().any(|cell| matches!(self.read(cell), Cell::Number(_)));
        let first = self.rows.iter().position(|row| !columns(row, false).is_empty());
        let first = first.ok_or_else(|| format!("it has no column `{heading}`"))?;
        // A title may repeat the heading, so the last one above the numbers counts.
        let repeats = (first + 1..self.rows.len()).take_while(|row| !is_data(&self.rows[*row]));
        let header = repeats.filter(|row| !columns(&self.rows[*row], false).is_empty()).last().unwrap_or(first);
        self.check_widths(header)?;
        match (&columns(&self.rows[header], true)[..], &columns(&self.rows[header], false)[..]) {
            ([column], _) | ([], [column]) => Ok((header + 1, *column)),
            _ => Err(format!("it has several columns called `{heading}`")),
        }
    }
}

/// A record's line. The reader's own count stops before the line ends and empty lines that lead up to it.
fn line_of(cells: &csv::StringRecord, text: &str) -> u64 {
    let Some(position) = cells.position() else { return 0 };
    let leading = text.as_bytes()[position.byte() as usize..].iter().take_while(|byte| b"\r\n".contains(byte));
    position.line() + leading.filter(|byte| **byte == b'\n').count() as u64
}

/// The numbers that a schedule read from a file.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct KeptColumn {
    file: String,
    heading: Option<String>,
    numbers: Vec<f64>,
}

impl Scene {
    /// Reads its schedules' files once, so that all scenarios and shards see the same numbers.
    ///
    /// A file that is at fault is left for the compiler to report.
    pub fn keeping_columns(self) -> Self {
        let schedules = self.agents.iter().flat_map(|agent| agent.section(Section::Schedules));
        let columns = schedules.filter_map(|schedule| {
            let (file, heading) = (schedule.text("file")?, schedule.text("column"));
            let numbers = self.column(file, heading).ok()?;
            Some(KeptColumn { file: file.to_owned(), heading: heading.map(str::to_owned), numbers })
        });
        Self { columns: columns.collect(), ..self }
    }

    /// The numbers that a schedule's `file` and `column` stand for.
    pub(crate) fn column(&self, file: &str, heading: Option<&str>) -> Result<Vec<f64>, String> {
        let kept = self.columns.iter().find(|kept| kept.file == file && kept.heading.as_deref() == heading);
        kept.map_or_else(|| read_column(self.folder.as_deref(), file, heading), |kept| Ok(kept.numbers.clone()))
    }
}

/// Reads one column of numbers from a regular file in or below `folder`.
fn read_column(folder: Option<&Path>, name: &str, heading: Option<&str>) -> Result<Vec<f64>, String> {
    let folder = folder.ok_or("the scene has no folder yet; save it first")?;
    let folder = folder.canonicalize().map_err(|error| error.to_string())?;
    let outside = "only regular files in or below the scene's folder are read";
    let relative = std::path::PathBuf::from(name.replace('\\', "/"));
    // Refused before looking, so that a scene cannot learn which other files exist.
    if relative.has_root() || relative.components().any(|part| part == std::path::Component::ParentDir) {
        return Err(outside.into());
    }
    let path = folder.join(relative).canonicalize().map_err(|error| error.to_string())?;
    if !path.starts_with(&folder) || !path.is_file() {
        return Err(outside.into());
    }
    let (text, had_errors) = file::read_lossy(&path).map_err(|error| error.to_string())?;
    let hint = if had_errors { "; it is not UTF-8 text, so save it as \"CSV UTF-8\"" } else { "" };
    Table::parse(&text).numbers(heading).map_err(|message| message + hint)
}
