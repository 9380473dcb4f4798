//! CSV files as spreadsheets save them.

/// The delimiters that are tried before a comma, which may be a decimal point, and the rows that they are tried on.
const DELIMITERS: [u8; 3] = *b";\t|";
const SAMPLED_ROWS: usize = 50;
/// What groups thousands in any language.
const GROUP_MARKS: [char; 5] = [' ', '\u{a0}', '\u{202f}', '\'', '’'];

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
    /// Whether the line above it is as a lone empty cell is saved.
    pub follows_blank: bool,
    /// Its cells, trimmed.
    pub cells: csv::StringRecord,
}

impl Row {
    /// A cell, which is empty where the row is short.
    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).unwrap_or_default()
    }

    /// Refuses a row that sums up others.
    pub fn refuse_total(&self) -> Result<(), String> {
        self.refuse_labels(&["total", "totals", "sum", "grand total", "subtotal"])
    }

    /// Refuses a last row that sums up or averages the others.
    pub fn refuse_summary(&self) -> Result<(), String> {
        self.refuse_total()?;
        self.refuse_labels(&["average", "mean"])
    }

    fn refuse_labels(&self, labels: &[&str]) -> Result<(), String> {
        let is_label = |cell: &str| {
            labels
                .iter()
                .any(|label| cell.trim_end_matches(':').eq_ignore_ascii_case(label))
        };
        if self.cells.iter().any(is_label) {
            return Err(format!(
                "line {} looks like a total or an average; remove it",
                self.line
            ));
        }
        Ok(())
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

    /// Whether only its first cell holds anything.
    pub(super) fn is_alone(&self) -> bool {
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
        let parts_most_rows = |delimiter: &u8| {
            let (parted, whole): (Vec<_>, Vec<_>) = rows(text, *delimiter)
                .take(SAMPLED_ROWS)
                .partition(|row| row.cells.len() > 1);
            !parted.is_empty() && parted.len() >= whole.len()
        };
        let delimiter = DELIMITERS.into_iter().find(parts_most_rows).unwrap_or(b',');
        Self {
            rows: rows(text, delimiter).collect(),
            delimiter,
        }
    }

    /// Reads a cell, with decimal commas, grouped thousands and percent signs.
    pub fn read(&self, cell: &str) -> Cell {
        if cell.is_empty() {
            return Cell::Empty;
        }
        let (digits, divisor) = cell.strip_suffix('%').map_or((cell, 1.0), |digits| (digits, 100.0));
        let digits = digits.trim().replace('−', "-");
        let (usual, other) = if self.delimiter == b';' { (',', '.') } else { ('.', ',') };
        // Tabs say nothing of the language. Elsewhere, the usual decimal point groups nothing if it is the only mark.
        let must_be_usual = self.delimiter != b'\t' && digits.matches(usual).count() == 1 && !digits.contains(other);
        match (number(&digits, usual, other), number(&digits, other, usual)) {
            (Some(a), Some(b)) if a != b && digits.contains(other) => Cell::Ambiguous,
            (Some(number), _) => Cell::Number(number / divisor),
            (None, Some(number)) if !must_be_usual => Cell::Number(number / divisor),
            _ => Cell::Text,
        }
    }

    /// Whether rows are longer than the header because decimal commas were taken for separators.
    pub fn check_widths(&self, header: usize) -> Result<(), String> {
        let width = self.rows[header].cells.len();
        match self.rows[header..]
            .iter()
            .find(|row| row.cells.iter().skip(width).any(|cell| !cell.is_empty()))
        {
            Some(row) => Err(format!(
                "line {} has more cells than the header; with decimal commas, part the cells with semicolons",
                row.line
            )),
            None => Ok(()),
        }
    }
}

/// The rows that hold anything, without comments, code fences and Excel's `sep=` line.
fn rows(text: &str, delimiter: u8) -> impl Iterator<Item = Row> {
    let mut builder = csv::ReaderBuilder::new();
    builder
        .has_headers(false)
        .flexible(true)
        .trim(csv::Trim::All)
        .delimiter(delimiter);
    let records = builder.from_reader(text.as_bytes()).into_records().flatten();
    let filled = records.filter(|cells| cells.iter().any(|cell| !cell.is_empty() && !cell.starts_with("sep=")));
    let mut is_at_top = true;
    filled.map(|cells| row_of(cells, text)).filter(move |row| {
        let first = row.cell(0);
        let is_comment = (first == "#" && row.is_alone()) || (first.starts_with("# ") && (row.is_alone() || is_at_top));
        let is_kept = !is_comment && !first.starts_with("```");
        is_at_top &= !is_kept;
        is_kept
    })
}

/// Reads digits with this decimal point, whose thousands may be grouped by `group` or by spaces.
fn number(digits: &str, point: char, group: char) -> Option<f64> {
    let (whole, fraction) = digits.split_at(digits.find(point).unwrap_or(digits.len()));
    let groups: Vec<_> = whole.split(|c| c == group || GROUP_MARKS.contains(&c)).collect();
    let (lead, thousands) = (groups[0].trim_start_matches(['-', '+']), &groups[1..]);
    let is_well_grouped = (1..=3).contains(&lead.len()) && lead != "0" && thousands.iter().all(|part| part.len() == 3);
    if !thousands.is_empty() && !is_well_grouped {
        return None;
    }
    (groups.concat() + &fraction.replacen(point, ".", 1))
        .parse()
        .ok()
        .filter(|number: &f64| number.is_finite())
}

/// Finds a record's place. The reader's own count stops before the line ends and empty lines that lead up to it.
fn row_of(cells: csv::StringRecord, text: &str) -> Row {
    let (byte, line) = cells
        .position()
        .map_or((0, 0), |position| (position.byte() as usize, position.line()));
    let start = text.len() - text[byte..].trim_start_matches(['\r', '\n']).len();
    let above = text[..start]
        .strip_suffix('\n')
        .and_then(|before| before.rsplit('\n').next());
    Row {
        line: line + text[byte..start].matches('\n').count() as u64,
        follows_blank: above.is_some_and(|above| matches!(above.trim(), "" | "\"\"")),
        cells,
    }
}
