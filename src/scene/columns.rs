//! The columns of numbers that schedules read from CSV files.

use std::path::{Path, PathBuf};

use indexmap::IndexSet;

use super::table::{Cell, Row, Table};
use super::{Scene, Section, file};

/// What programs write in place of a number, in lower case.
const PLACEHOLDERS: [&str; 8] = ["nan", "inf", "-inf", "infinity", "n/a", "na", "null", "#n/a"];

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
        let wanted: IndexSet<_> = schedules
            .filter_map(|schedule| Some((schedule.text("file")?, schedule.text("column"))))
            .collect();
        let columns = wanted.into_iter().filter_map(|(file, heading)| {
            let numbers = self.column(file, heading).ok()?;
            Some(KeptColumn {
                file: file.to_owned(),
                heading: heading.map(str::to_owned),
                numbers,
            })
        });
        Self {
            columns: columns.collect(),
            ..self
        }
    }

    /// The files that it reads besides its own, as it names them.
    pub fn files(&self) -> impl Iterator<Item = &str> {
        let schedules = self.agents.iter().flat_map(|agent| agent.section(Section::Schedules));
        schedules.filter_map(|schedule| schedule.text("file"))
    }

    /// Where those files are.
    pub fn paths(&self) -> Vec<PathBuf> {
        self.files()
            .filter_map(|name| locate(self.folder.as_deref(), name).ok())
            .collect()
    }

    /// The numbers that a schedule's `file` and `column` stand for.
    pub(crate) fn column(&self, file: &str, heading: Option<&str>) -> Result<Vec<f64>, String> {
        let kept = self
            .columns
            .iter()
            .find(|kept| kept.file == file && kept.heading.as_deref() == heading);
        kept.map_or_else(
            || read_column(self.folder.as_deref(), file, heading),
            |kept| Ok(kept.numbers.clone()),
        )
    }
}

/// Finds a regular file in or below `folder`.
fn locate(folder: Option<&Path>, name: &str) -> Result<PathBuf, String> {
    let folder = folder.ok_or("the scene has no folder yet; save it first")?;
    let folder = folder.canonicalize().map_err(|error| error.to_string())?;
    let outside = "only regular files in or below the scene's folder are read";
    let relative = std::path::PathBuf::from(name.replace('\\', "/"));
    // Refused before looking, so that a scene cannot learn which other files exist.
    if relative.has_root()
        || relative
            .components()
            .any(|part| part == std::path::Component::ParentDir)
    {
        return Err(outside.into());
    }
    let path = folder
        .join(relative)
        .canonicalize()
        .map_err(|error| error.to_string())?;
    if !path.starts_with(&folder) || !path.is_file() {
        return Err(outside.into());
    }
    Ok(path)
}

fn read_column(folder: Option<&Path>, name: &str, heading: Option<&str>) -> Result<Vec<f64>, String> {
    let path = locate(folder, name)?;
    let (text, had_errors) = file::read_lossy(&path).map_err(|error| error.to_string())?;
    let hint = if had_errors {
        "; it is not UTF-8 text, so save it as \"CSV UTF-8\""
    } else {
        ""
    };
    Table::parse(&text).numbers(heading).map_err(|message| message + hint)
}

impl Table {
    /// The numbers of a schedule. Messages give places but no contents, which may be private.
    fn numbers(&self, heading: Option<&str>) -> Result<Vec<f64>, String> {
        let (top, column) = heading.map_or_else(|| self.find_only_column(), |heading| self.find_heading(heading))?;
        let rows = &self.rows[top..];
        if !rows.iter().any(|row| self.is_numeric(row.cell(column))) {
            return Err("that column holds no numbers".into());
        }
        let rows = self.without_footnotes(rows);
        // With one column, a spreadsheet saves an empty cell as a blank line. Skipping it would move all later values.
        let is_lone = self.rows[top.saturating_sub(1)..top + rows.len()]
            .iter()
            .all(|row| row.cells.len() == 1);
        let first_gap = usize::from(top == 0);
        if let Some(row) = rows.iter().skip(first_gap).find(|row| is_lone && row.follows_blank) {
            let line = row.line - 1;
            return Err(format!(
                "line {line} is blank, and could be a missing value; fill it in or remove it"
            ));
        }
        rows.last().map_or(Ok(()), Row::refuse_summary)?;
        rows.iter().map(|row| self.number_in(row, column)).collect()
    }

    /// The rows without any sentences below them, which an empty row parts from the table.
    fn without_footnotes<'a>(&self, rows: &'a [Row]) -> &'a [Row] {
        let is_sentence = |row: &&Row| {
            let text = row.cell(0);
            row.is_alone() && text.contains(' ') && text.starts_with(char::is_alphabetic)
        };
        let end = rows.len() - rows.iter().rev().take_while(is_sentence).count();
        match rows.get(end.wrapping_sub(1)..=end) {
            Some([last, note]) if note.line > last.line + 1 && note.refuse_summary().is_ok() => &rows[..end],
            _ => rows,
        }
    }

    fn number_in(&self, row: &Row, column: usize) -> Result<f64, String> {
        row.refuse_total()?;
        row.refuse_hash()?;
        let line = row.line;
        match self.read(row.cell(column)) {
            Cell::Number(number) => Ok(number),
            Cell::Ambiguous => Err(format!(
                "the mark in the number on line {line} could be a decimal point or could group thousands; save it without grouping"
            )),
            Cell::Empty | Cell::Text => Err(format!("line {line} has no number in column {}", column + 1)),
        }
    }

    fn is_numeric(&self, cell: &str) -> bool {
        matches!(self.read(cell), Cell::Number(_) | Cell::Ambiguous)
    }

    fn has_numbers(&self, row: &Row) -> bool {
        row.cells.iter().any(|cell| self.is_numeric(cell))
    }

    /// The first row below the heading of the one column that holds numbers, and that column.
    fn find_only_column(&self) -> Result<(usize, usize), String> {
        let first = self
            .rows
            .iter()
            .position(|row| self.has_numbers(row))
            .ok_or("it holds no numbers")?;
        let cells = self.rows[first..].iter().flat_map(|row| row.cells.iter().enumerate());
        let mut columns = cells
            .filter(|(_, cell)| self.is_numeric(cell))
            .map(|(column, _)| column);
        let column = columns.next().unwrap_or_default();
        if columns.all(|other| other == column) {
            return Ok((self.top_of(first, column)?, column));
        }
        if let Some(header) = first.checked_sub(1) {
            self.check_widths(header)?;
        }
        Err("several columns hold numbers; name one with `column`".into())
    }

    fn is_heading(&self, row: usize, column: usize) -> bool {
        !self.rows[row].cell(column).is_empty()
    }

    /// Where the values start in a column that is not named, given the row of its first number.
    fn top_of(&self, first: usize, column: usize) -> Result<usize, String> {
        let Some(heading) = (0..first).rev().find(|row| self.is_heading(*row, column)) else {
            // With no heading, a row as wide as the table is data, and only narrower ones are a title.
            return Ok((0..first)
                .find(|row| self.rows[*row].cells.len() > column)
                .unwrap_or(first));
        };
        // A first value that is a word would pass for the heading, and move the whole schedule.
        let has_heading_above = heading.checked_sub(1).is_some_and(|above| {
            let (upper, lower) = (&self.rows[above], &self.rows[heading]);
            self.is_heading(above, column) && upper.line + 1 == lower.line && upper.is_alone() == lower.is_alone()
        });
        if has_heading_above || self.is_damaged_value(heading, column) {
            let line = self.rows[heading].line;
            return Err(format!(
                "line {line} could be a heading or a damaged number; mend or remove it, or name a heading with `column`"
            ));
        }
        Ok(heading + 1)
    }

    /// Whether a cell that is no number looks more like a failed one than like a heading.
    fn is_damaged_value(&self, row: usize, column: usize) -> bool {
        let cell = self.rows[row].cell(column).to_lowercase();
        let is_placeholder = PLACEHOLDERS.contains(&&*cell)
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
            row.cells
                .iter()
                .enumerate()
                .filter(|(_, cell)| fits(cell))
                .map(|(column, _)| column)
                .collect()
        };
        let is_data = |row: &Row| row.cells.iter().any(|cell| matches!(self.read(cell), Cell::Number(_)));
        let first = self.rows.iter().position(|row| !columns(row, false).is_empty());
        let first = first.ok_or_else(|| format!("it has no column `{heading}`"))?;
        // A title may repeat the heading, so the last one above the numbers counts.
        let repeats = (first + 1..self.rows.len()).take_while(|row| !is_data(&self.rows[*row]));
        let header = repeats
            .filter(|row| !columns(&self.rows[*row], false).is_empty())
            .last()
            .unwrap_or(first);
        self.check_widths(header)?;
        match (
            &columns(&self.rows[header], true)[..],
            &columns(&self.rows[header], false)[..],
        ) {
            ([column], _) | ([], [column]) => Ok((header + 1, *column)),
            _ => Err(format!("it has several columns called `{heading}`")),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Scene;

    #[test]
    fn schedules_that_share_a_column_read_it_once() {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("t.csv"), "1\n2\n").unwrap();
        let text = r#"(schedules: {"a": (every: 1, file: "t.csv"), "b": (every: 2, file: "t.csv")})"#;
        assert_eq!(
            Scene::parse(text, Some(folder.path()))
                .unwrap()
                .keeping_columns()
                .columns
                .len(),
            1
        );
    }
}
