//! Adding tables, and editing those that are written in the scene.

use std::path::Path as FilePath;

use super::{Edit, Editor};
use crate::formula::{Value, is_name_char};
use crate::scene::edit::{Change, Path};
use crate::scene::{spec, write};
use crate::tables::Table;
use crate::tables::grid::{Cell, DecimalMarks};

/// A larger table belongs in a file, since each edit of the scene reads all that is written in it.
const MAX_CELLS: usize = 50_000;

/// The cells of a table that is written in the scene. Row 0 has the headings, and all rows have the same length.
#[derive(Clone, Debug, PartialEq)]
pub struct Sheet(Vec<Vec<Value>>);

/// The place of a cell in a [`Sheet`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct CellAt {
    /// Its row, where the headings are row 0.
    pub row: usize,
    /// Its column.
    pub column: usize,
}

fn text(text: &str) -> Value {
    Value::Text(text.into())
}

/// Reads a cell as it is typed, or as a spreadsheet shows it.
fn read_cell(cell: &str, marks: DecimalMarks) -> Result<Value, String> {
    let cell = cell.trim();
    let is_code = cell.len() > 1 && cell.starts_with('0') && cell.bytes().all(|byte| byte.is_ascii_digit());
    match marks.read(cell) {
        Cell::Number(number) if !is_code => Ok(Value::Number(number)),
        Cell::Ambiguous => Err(format!(
            "The mark in `{cell}` could be a decimal point, or could group thousands. \
             Show the numbers with no grouping and not with three decimals, and try again."
        )),
        _ => Ok(cell.to_lowercase().parse().map_or_else(|_| text(cell), Value::Bool)),
    }
}

impl Sheet {
    /// A table with one empty row, to type or paste into.
    pub fn blank() -> Self {
        Self(vec![vec![text("name"), text("value")], vec![text(""); 2]])
    }

    /// A table as the scene has it. Short rows are filled up.
    pub fn written(table: &spec::Table) -> Self {
        let headings = table.columns.iter().map(|heading| text(heading)).collect();
        let rows = table
            .rows
            .iter()
            .map(|row| row.iter().map(|cell| cell.0.clone()).collect());
        let mut sheet = Self([headings].into_iter().chain(rows).collect());
        sheet.grow(0, sheet.0.iter().map(Vec::len).max().unwrap_or(0));
        sheet
    }

    /// The cells of a file. A column that is not numbers or flags stays as it is written.
    pub fn of(table: &Table) -> Result<Self, String> {
        require_size(table.len(), table.headings().len())?;
        let mut rows = vec![table.headings().iter().map(|heading| text(heading)).collect()];
        rows.resize(table.len() + 1, Vec::new());
        for place in 0..table.headings().len() {
            let column = table.column(place, None).ok();
            for (index, row) in rows[1..].iter_mut().enumerate() {
                let value = column.as_ref().map(|column| &column.values[index]);
                let value = value.filter(|value| value.as_number().is_some());
                row.push(value.cloned().unwrap_or_else(|| text(table.text(index, place))));
            }
        }
        Ok(Self(rows))
    }

    /// Its rows, with that of the headings.
    pub fn height(&self) -> usize {
        self.0.len()
    }

    /// Its columns.
    pub fn width(&self) -> usize {
        self.0[0].len()
    }

    /// A cell.
    pub fn get(&self, at: CellAt) -> &Value {
        &self.0[at.row][at.column]
    }

    /// Adds empty rows and columns, until it has at least this many.
    pub fn grow(&mut self, height: usize, width: usize) {
        let width = width.max(self.width());
        for column in self.width()..width {
            self.0[0].push(text(&format!("column_{}", column + 1)));
        }
        self.0.resize(height.max(self.height()), Vec::new());
        self.0.iter_mut().for_each(|row| row.resize(width, text("")));
    }

    /// Removes a row other than the headings.
    pub fn remove_row(&mut self, row: usize) {
        self.0.remove(row);
    }

    /// Removes a column.
    pub fn remove_column(&mut self, column: usize) {
        self.0.iter_mut().for_each(|row| drop(row.remove(column)));
    }

    /// Sets a cell to what was typed.
    pub fn type_in(&mut self, at: CellAt, typed: &str) -> Result<(), String> {
        self.set(at, typed, DecimalMarks::Point)
    }

    fn set(&mut self, at: CellAt, cell: &str, marks: DecimalMarks) -> Result<(), String> {
        self.0[at.row][at.column] = match at.row {
            0 => text(cell.trim()),
            _ => read_cell(cell, marks)?,
        };
        Ok(())
    }

    /// Writes cells that were copied from a spreadsheet over those from a corner on, and grows to hold them.
    pub fn paste(&mut self, corner: CellAt, copied: &str) -> Result<(), String> {
        // The reader skips empty lines, which in a single column are empty cells.
        let lines = copied.lines().map(|line| if line.is_empty() { "\"\"" } else { line });
        let copied = lines.collect::<Vec<_>>().join("\n");
        let mut reader = csv::ReaderBuilder::new();
        reader.has_headers(false).flexible(true).delimiter(b'\t');
        let records: Result<Vec<_>, _> = reader.from_reader(copied.as_bytes()).into_records().collect();
        let records = records.map_err(|error| error.to_string())?;
        let height = corner.row + records.len();
        let width = corner.column + records.iter().map(csv::StringRecord::len).max().unwrap_or(0);
        require_size(height.max(self.height()), width.max(self.width()))?;
        self.grow(height, width);
        for (offset, column) in (corner.column..width).enumerate() {
            let cells = records.iter().map(|record| record.get(offset).unwrap_or_default());
            let marks = DecimalMarks::Either.settled_by(cells.clone().map(str::trim));
            for (cell, row) in cells.zip(corner.row..) {
                self.set(CellAt { row, column }, cell, marks)?;
            }
        }
        Ok(())
    }

    fn row_ron(&self, row: usize) -> String {
        let cell = |value: &Value| match value {
            Value::Number(_) | Value::Bool(_) => write::value(&spec::Literal(value.clone())),
            Value::Null => write::text(""),
            other => write::text(&other.as_name()),
        };
        write::list(self.0[row].iter().map(cell))
    }

    /// Its text, with one row to a line, for an entry that is indented this far.
    fn to_ron(&self, indent: &str) -> String {
        let rows = (1..self.height()).map(|row| format!("{indent}    {},\n", self.row_ron(row)));
        let rows: String = rows.collect();
        format!("(columns: {}, rows: [\n{rows}{indent}])", self.row_ron(0))
    }
}

fn require_size(rows: usize, columns: usize) -> Result<(), String> {
    if rows.saturating_mul(columns) > MAX_CELLS {
        return Err("A table of over 50,000 cells must stay in a file. \
                    Save the scene, put the file in its folder, and drop it on the window."
            .into());
    }
    Ok(())
}

/// How far the entries of an agent's sections are indented in a tidy file.
fn indent(agent: usize) -> String {
    " ".repeat(if agent == 0 { 8 } else { 16 })
}

impl Editor<'_> {
    /// A free name for a table, made from a title such as a file's.
    pub fn table_name(&self, title: &str) -> String {
        let words = title.split(|c| !is_name_char(c)).filter(|word| !word.is_empty());
        let name = words.collect::<Vec<_>>().join("_").to_lowercase();
        let is_usable = name.starts_with(char::is_alphabetic);
        self.fresh_name(0, if is_usable { &name } else { "table" }, |_| false)
    }

    /// Where a table stands in the text.
    pub fn table_path(&self, agent: usize, name: &str) -> Path {
        Path::agent(self.scene, agent).field("tables").name(name)
    }

    /// Adds a table that reads a file, by its path from the scene's folder.
    pub fn link_table(&self, name: &str, file: &FilePath) -> Edit {
        let parts: Vec<_> = file.iter().map(|part| part.to_string_lossy()).collect();
        let table = write::record("", [("file", write::text(&parts.join("/")))]);
        Change::Set(self.table_path(0, name), table).into()
    }

    /// Writes a table in the scene. Of one that is there already, rows that are the same keep their text and comments.
    pub fn write_table(&self, agent: usize, name: &str, new: &Sheet) -> Edit {
        let path = self.table_path(agent, name);
        let written = self.scene.agents[agent].tables.get(name);
        let Some(written) = written.filter(|table| table.file.is_none() && !table.rows.is_empty()) else {
            return Change::Set(path, new.to_ron(&indent(agent))).into();
        };
        let old = Sheet::written(written);
        let mut edit = Edit::default();
        if written.columns.len() != new.width() || old.0[0] != new.0[0] {
            edit.set(path.field("columns"), new.row_ron(0));
        }
        // Rows that have gone are taken from where the two first differ.
        let first_change = old
            .0
            .iter()
            .zip(&new.0)
            .skip(1)
            .take_while(|(old, new)| old == new)
            .count();
        let gone = first_change..first_change + old.height().saturating_sub(new.height());
        let rows = path.field("rows");
        gone.clone().for_each(|index| edit.remove(rows.index(index)));
        let mut kept = (0..written.rows.len()).filter(|index| !gone.contains(index));
        for row in 1..new.height() {
            match kept.next() {
                Some(index) if old.0[index + 1] == new.0[row] && written.rows[index].len() == new.width() => {}
                Some(index) => edit.set(rows.index(index), new.row_ron(row)),
                None => edit.set(rows.end(), new.row_ron(row)),
            }
        }
        edit
    }
}
