//! A table of a scene: headings, and rows of cells under them.

use std::path::Path;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use jiff::civil::DateTime;
use serde::{Deserialize, Serialize};
use smol_str::SmolStr;

use super::column::{Flaw, Typed, texts};
use super::grid::{Cell, DecimalMarks, Grid, Row};
use crate::clock::Clock;
use crate::formula::{self, Keys, Value};
use crate::text::excerpt;

/// The most rows of a table, which is the most items of a list.
pub const MAX_ROWS: usize = 1_000_000;
/// The most cells of a table, counting the empty ones.
pub const MAX_CELLS: usize = 10_000_000;
/// How many headings a message lists, and how many letters of a cell it quotes.
const MOST_LISTED: usize = 30;

/// A table of a scene, from a file or written in place.
///
/// A column is given its type when it is first read, so one that nothing reads may hold anything.
#[derive(Debug)]
pub struct Table {
    pub(super) contents: Contents,
    columns: Vec<OnceLock<Typed>>,
    /// The columns that formulas have read. Each member of a repeated element may read the same one.
    lists: Vec<Mutex<Option<List>>>,
    keys: OnceLock<Arc<Keys>>,
}

#[derive(Debug)]
struct List {
    clock: Option<Clock>,
    column: Arc<formula::Column>,
}

/// All that a table is made from, which a shard carries.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Contents {
    /// What messages call it: its file, or its name.
    source: String,
    headings: Vec<String>,
    rows: Vec<Row>,
    /// How its numbers are written, if it is from a file.
    marks: Option<DecimalMarks>,
}

/// One column of a [`Table`], as formulas read it.
#[derive(Clone, Debug)]
pub struct Column {
    /// Its cells, with dates and times in steps. An empty cell is [`Value::Null`].
    pub values: Arc<[Value]>,
    /// If it holds text: why it cannot be used as numbers, with its first word and that word's place.
    pub why_text: Option<String>,
}

impl From<Contents> for Table {
    fn from(contents: Contents) -> Self {
        Self {
            columns: vec![OnceLock::new(); contents.headings.len()],
            lists: contents.headings.iter().map(|_| Mutex::default()).collect(),
            keys: OnceLock::new(),
            contents,
        }
    }
}

impl Table {
    /// Finds the table in the cells of a file. Its headings are the first row with several cells, or else the first.
    pub(super) fn of_grid(source: String, grid: Grid) -> Result<Self, String> {
        let has_several = |row: &Row| row.cells().filter(|cell| !cell.is_empty()).count() > 1;
        let top = grid.rows.iter().position(has_several).unwrap_or(0);
        let heading = grid.rows.get(top).ok_or("it is empty")?;
        grid.check_widths(top)?;
        let filled = heading.cells().filter(|cell| !cell.is_empty());
        if filled.map(|cell| grid.marks.read(cell)).all(|cell| cell != Cell::Text) {
            let line = heading.line;
            return Err(format!(
                "line {line} has numbers where the headings should be; with decimal commas, part the cells with semicolons"
            ));
        }
        let headings: Vec<_> = heading.cells().map(str::to_owned).collect();
        let mut line = heading.line;
        let end = grid.end_of_table(top + 1);
        let mut rows = Vec::new();
        for row in grid.rows.into_iter().take(end).skip(top + 1) {
            // With one column, a spreadsheet saves an empty cell as a blank line.
            if headings.len() == 1 && row.follows_blank {
                rows.extend(
                    (line + 1..row.line)
                        .take(MAX_ROWS + 1 - rows.len().min(MAX_ROWS))
                        .map(Row::empty),
                );
            }
            line = row.line;
            rows.push(row);
        }
        require_size(rows.len(), headings.len())?;
        if let Some(last) = rows.last()
            && let Some(label) = last
                .cells()
                .find(|cell| !cell.is_empty())
                .filter(|cell| Row::is_summary(cell))
        {
            let line = last.line;
            return Err(format!(
                "line {line} is labelled `{label}`, so it would count as a row like the others; remove it"
            ));
        }
        Ok(Self::from(Contents {
            source,
            headings,
            rows,
            marks: Some(grid.marks),
        }))
    }

    /// Reads any CSV file, or a workbook's first sheet. A scene's own files are read by [`super::Files`].
    pub fn from_path(path: &Path) -> Result<Self, String> {
        let source = path.file_name().unwrap_or_default().to_string_lossy();
        Self::of_grid(source.into_owned(), Grid::read(path, None)?)
    }

    /// Reads CSV text, or cells that were copied from a spreadsheet. Messages call it `source`.
    pub fn from_text(source: &str, text: &str) -> Result<Self, String> {
        Self::of_grid(source.to_owned(), Grid::parse(text)?)
    }

    /// A table that is written in the scene. An empty string is an empty cell.
    pub fn inline(name: &str, headings: Vec<String>, rows: &[Vec<Value>]) -> Result<Self, String> {
        require_size(rows.len(), headings.len())?;
        if let Some(place) = rows.iter().position(|row| row.len() != headings.len()) {
            let number = place + 1;
            let cells = rows[place].len();
            let columns = headings.len();
            return Err(format!(
                "row {number} has {cells} cells, and there are {columns} columns"
            ));
        }
        let text = |value: &Value| {
            if *value == Value::Null {
                SmolStr::default()
            } else {
                value.as_name()
            }
        };
        let row = |(values, line): (&Vec<Value>, u64)| Row::new(line, values.iter().map(text));
        let table = Self::from(Contents {
            source: format!("the table `{name}`"),
            headings,
            rows: rows.iter().zip(1..).map(row).collect(),
            marks: None,
        });
        for (place, column) in table.columns.iter().enumerate() {
            let cells = table.cells(place);
            let value = |(row, cell): (&Vec<Value>, &&str)| {
                if cell.is_empty() {
                    Value::Null
                } else {
                    row[place].clone()
                }
            };
            column.get_or_init(|| Typed::of_values(rows.iter().zip(&cells).map(value).collect(), &cells));
        }
        Ok(table)
    }

    /// What messages call it: its file, or else its name.
    pub fn source(&self) -> &str {
        &self.contents.source
    }

    /// How many rows it has.
    pub fn len(&self) -> usize {
        self.contents.rows.len()
    }

    /// Whether it has no rows.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Its headings, as they are written. One may be empty.
    pub fn headings(&self) -> &[String] {
        &self.contents.headings
    }

    /// A cell as it is written.
    pub fn text(&self, row: usize, column: usize) -> &str {
        self.contents.rows[row].cell(column)
    }

    /// A row for a message, as in `gaps.csv, line 3`.
    pub fn place(&self, row: usize) -> String {
        let word = if self.contents.marks.is_some() { "line" } else { "row" };
        format!("{}, {word} {}", self.source(), self.contents.rows[row].line)
    }

    /// The message for reading an empty cell.
    pub fn empty_cell(&self, row: usize, column: usize) -> String {
        format!(
            "the cell under `{}` is empty in {}",
            self.headings()[column],
            self.place(row)
        )
    }

    /// Whether a column has this heading, in any letter case.
    pub fn has_column(&self, heading: &str) -> bool {
        self.columns_like(heading).next().is_some()
    }

    fn columns_like(&self, heading: &str) -> impl Iterator<Item = usize> {
        let wanted = heading.trim().to_lowercase();
        (0..self.headings().len()).filter(move |place| self.headings()[*place].to_lowercase() == wanted)
    }

    /// The place of the column with a heading. Letter case counts only where it tells two apart.
    pub fn find_column(&self, heading: &str) -> Result<usize, String> {
        let alike: Vec<_> = self.columns_like(heading).collect();
        let exact: Vec<_> = alike
            .iter()
            .filter(|place| self.headings()[**place] == heading)
            .collect();
        match (&alike[..], &exact[..]) {
            ([place], _) | (_, &[place]) => Ok(*place),
            ([], _) => {
                let headings = listed(self.headings().iter().map(String::as_str));
                Err(format!(
                    "{} has no column `{heading}`; it has {headings}",
                    self.source()
                ))
            }
            _ => Err(format!("{} has several columns called `{heading}`", self.source())),
        }
    }

    /// The column at a place, as a formula's list. An empty cell is a fault when it is read, and text when it is
    /// used as a number.
    pub fn list(&self, place: usize, clock: Option<&Clock>) -> Result<Arc<formula::Column>, String> {
        let mut known = self.lists[place].lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(list) = known.as_ref().filter(|list| list.clock.as_ref() == clock) {
            return Ok(Arc::clone(&list.column));
        }
        let column = self.column(place, clock)?;
        let cells: Vec<_> = (0..self.len()).map(|row| self.item(&column, row, place)).collect();
        let keys = || Arc::new(Keys::new(self.source(), self.cells(0)));
        let column = Arc::new(formula::Column::new(cells, Arc::clone(self.keys.get_or_init(keys))));
        *known = Some(List {
            clock: clock.copied(),
            column: Arc::clone(&column),
        });
        Ok(column)
    }

    /// The column at a place, as objects' fields. One that is at fault is text, and an error only if used as numbers.
    pub fn fields(&self, place: usize, clock: Option<&Clock>) -> Arc<[Value]> {
        let column = self
            .find_column(&self.headings()[place].to_lowercase())
            .and_then(|_| self.column(place, clock));
        let column = column.unwrap_or_else(|why| Column {
            values: texts(&self.cells(place)),
            why_text: Some(why),
        });
        if column.why_text.is_none() {
            return column.values;
        }
        let field = |(row, value): (usize, &Value)| match value {
            Value::Null => Value::Null,
            _ => self.item(&column, row, place),
        };
        column.values.iter().enumerate().map(field).collect()
    }

    /// One cell of the column at a place, as an item of [`Table::list`].
    pub fn item(&self, column: &Column, row: usize, place: usize) -> Value {
        match (&column.values[row], &column.why_text) {
            (Value::Null, _) => Value::empty_cell(self.empty_cell(row, place)),
            (Value::Text(text), Some(why)) => Value::text_cell(text.clone(), why.clone()),
            (value, _) => value.clone(),
        }
    }

    /// The column at a place. Dates and times need the run's clock.
    pub fn column(&self, place: usize, clock: Option<&Clock>) -> Result<Column, String> {
        let clock = || {
            let cause = "a date or a time needs a `unit` of time in `run`, such as \"min\"";
            clock.ok_or_else(|| self.about(self.first_filled(place).unwrap_or_default(), place, cause))
        };
        let steps = |steps: Option<f64>| steps.map_or(Value::Null, Value::Number);
        let mut why_text = None;
        let values = match self.typed(place) {
            Typed::Values(values) => Arc::clone(values),
            Typed::Text(values, row) => {
                why_text = Some(self.about(*row, place, "that makes the column text, and not numbers"));
                Arc::clone(values)
            }
            Typed::Dates(dates) => {
                let clock = clock()?;
                dates
                    .iter()
                    .map(|date| steps(date.map(|date| clock.steps_until(date))))
                    .collect()
            }
            Typed::Times(times) => {
                let clock = clock()?;
                times
                    .iter()
                    .map(|time| steps(time.map(|seconds| seconds / clock.step)))
                    .collect()
            }
            Typed::Flawed(Flaw { row, cause }) => return Err(self.about(*row, place, cause)),
        };
        Ok(Column { values, why_text })
    }

    /// The filled cells of a column of dates and times.
    pub fn dates(&self, place: usize) -> Result<Vec<DateTime>, String> {
        let row = match self.typed(place) {
            Typed::Dates(dates) => return Ok(dates.iter().flatten().copied().collect()),
            Typed::Flawed(Flaw { row, cause }) => return Err(self.about(*row, place, cause)),
            Typed::Text(_, row) => Some(*row),
            Typed::Values(_) | Typed::Times(_) => self.first_filled(place),
        };
        let cause = "that is not a date; write dates as 2027-01-04 09:30";
        row.map_or(Ok(Vec::new()), |row| Err(self.about(row, place, cause)))
    }

    fn first_filled(&self, place: usize) -> Option<usize> {
        (0..self.len()).find(|row| !self.text(*row, place).is_empty())
    }

    fn typed(&self, place: usize) -> &Typed {
        let marks = self.contents.marks.unwrap_or(DecimalMarks::Point);
        self.columns[place].get_or_init(|| Typed::of_cells(&self.cells(place), marks))
    }

    fn cells(&self, column: usize) -> Vec<&str> {
        self.contents.rows.iter().map(|row| row.cell(column)).collect()
    }

    fn about(&self, row: usize, column: usize, cause: &str) -> String {
        let cell = excerpt(self.text(row, column));
        let heading = &self.headings()[column];
        format!("{} has {cell} under `{heading}`: {cause}", self.place(row))
    }

    /// A hash of its headings and cells. It is the same whatever line ends, quotes or title its file has.
    pub fn hash(&self) -> blake3::Hash {
        let mut hasher = blake3::Hasher::new();
        let width = self.headings().len();
        let cells = self
            .contents
            .rows
            .iter()
            .flat_map(|row| (0..width).map(|column| row.cell(column)));
        hasher.update(&(width as u64).to_le_bytes());
        for cell in self.headings().iter().map(String::as_str).chain(cells) {
            hasher
                .update(&(cell.len() as u64).to_le_bytes())
                .update(cell.as_bytes());
        }
        hasher.finalize()
    }
}

pub(super) fn require_size(rows: usize, columns: usize) -> Result<(), String> {
    if rows > MAX_ROWS || rows.saturating_mul(columns) > MAX_CELLS {
        return Err("it is over the limit of 1,000,000 rows or 10,000,000 cells".into());
    }
    Ok(())
}

/// Some names for a message.
pub(super) fn listed<'a>(names: impl Iterator<Item = &'a str>) -> String {
    let mut names = names.filter(|name| !name.is_empty()).map(excerpt);
    let list = names.by_ref().take(MOST_LISTED).collect::<Vec<_>>().join(", ");
    if names.next().is_some() {
        list + " and more"
    } else {
        list
    }
}
