//! Scenarios from a table.

use std::collections::{HashMap, HashSet};

use super::Variant;
use super::vary::MAX_SCENARIOS;
use crate::formula::did_you_mean;
use crate::scene::{Problem, Scene, qualified};
use crate::tables::grid::{Cell, DecimalMarks, Grid, Row};

/// The header is among this many first rows. Those above it are a title.
const TOP_ROWS: usize = 20;

/// Reads a table whose header names params. A `name` column labels the rows, and an empty cell changes nothing.
///
/// Each variant comes with its line in the file.
pub fn read_variants(table: &Grid, scene: &Scene) -> Result<Vec<(u64, Variant)>, Problem> {
    let params = Params::of(scene);
    let header = find_header(table, &params).ok_or_else(|| Problem::new("it is empty"))?;
    table.check_widths(header).map_err(Problem::new)?;
    let rows = &table.rows[header + 1..table.end_of_table(header + 1)];
    let header = &table.rows[header];
    check_rows(rows, params.meaning(header.cell(0)) == Some(Heading::Label))?;

    let mut variants = vec![Variant::default(); rows.len()];
    for (column, heading) in columns(header, rows, &params)? {
        let marks = table.marks.settled_by(rows.iter().map(|row| row.cell(column)));
        for (row, variant) in rows
            .iter()
            .zip(&mut variants)
            .filter(|(row, _)| !row.cell(column).is_empty())
        {
            match heading {
                Heading::Label => variant.name = Some(row.cell(column).to_owned()),
                Heading::Param(param) => variant.params.push((param.to_owned(), formula(marks, row, column)?)),
            }
        }
    }
    Ok(rows.iter().map(|row| row.line).zip(variants).collect())
}

/// What a column holds.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Heading<'a> {
    Label,
    Param(&'a str),
}

/// The names of a scene's params.
struct Params {
    names: Vec<String>,
    by_lower_case: HashMap<String, Vec<String>>,
}

impl Params {
    fn of(scene: &Scene) -> Self {
        let agents = scene.agents.iter();
        let names: Vec<_> = agents
            .flat_map(|agent| agent.params.iter().map(|param| qualified(&agent.name, &param.key)))
            .collect();
        let mut by_lower_case = HashMap::<_, Vec<_>>::new();
        for name in &names {
            by_lower_case.entry(name.to_lowercase()).or_default().push(name.clone());
        }
        Self { names, by_lower_case }
    }

    /// Letter case counts only where it tells two params apart.
    fn meaning(&self, heading: &str) -> Option<Heading<'_>> {
        let alike = self
            .by_lower_case
            .get(&heading.to_lowercase())
            .map_or(&[][..], Vec::as_slice);
        match alike.iter().find(|name| *name == heading || alike.len() == 1) {
            Some(name) => Some(Heading::Param(name)),
            None => heading.eq_ignore_ascii_case("name").then_some(Heading::Label),
        }
    }
}

/// The first of the rows that have the most known headings.
fn find_header(table: &Grid, params: &Params) -> Option<usize> {
    let known = |row: &usize| table.rows[*row].cells().filter_map(|cell| params.meaning(cell)).count();
    (0..table.rows.len().min(TOP_ROWS)).rev().max_by_key(known)
}

fn check_rows(rows: &[Row], starts_with_labels: bool) -> Result<(), Problem> {
    if rows.is_empty() || rows.len() > MAX_SCENARIOS {
        return Err(Problem::new(format!(
            "it has {} rows below its header, and needs from 1 to 10,000",
            rows.len()
        )));
    }
    // `#1` is an ordinary label.
    let is_numbered = |row: &Row| starts_with_labels && row.cell(0).chars().nth(1).is_some_and(char::is_numeric);
    rows.iter()
        .filter(|row| !is_numbered(row))
        .try_for_each(Row::refuse_hash)
        .map_err(Problem::new)?;
    let or_rename = |message| Problem::new(message).help("if it is a scenario, give it another name".to_owned());
    rows.last().map_or(Ok(()), Row::refuse_summary).map_err(or_rename)
}

/// Each column that is not blank, with what it holds.
fn columns<'a>(header: &Row, rows: &[Row], params: &'a Params) -> Result<Vec<(usize, Heading<'a>)>, Problem> {
    let cells = rows.iter().flat_map(|row| row.cells().enumerate());
    let filled: HashSet<_> = cells
        .filter(|(_, cell)| !cell.is_empty())
        .map(|(column, _)| column)
        .collect();
    let mut columns = Vec::new();
    let mut seen = HashSet::new();
    for (column, text) in header.cells().enumerate() {
        match params.meaning(text) {
            Some(heading) if seen.insert(heading) => columns.push((column, heading)),
            Some(_) => return Err(Problem::new(format!("it has two columns called `{text}`"))),
            None if text.is_empty() && !filled.contains(&column) => {}
            None => {
                let list = || format!("remove it, or head it `name` or one of: {}", params.names.join(", "));
                let problem = Problem::new(format!(
                    "column {} is headed `{text}`, which is not a param",
                    column + 1
                ));
                return Err(problem.help(did_you_mean(text, &params.names).unwrap_or_else(list)));
            }
        }
    }
    Ok(columns)
}

fn formula(marks: DecimalMarks, row: &Row, column: usize) -> Result<String, Problem> {
    let line = row.line;
    let cell = row.cell(column);
    match marks.read(cell) {
        Cell::Number(number) => Ok(number.to_string()),
        Cell::Ambiguous => {
            let message =
                format!("on line {line}, the mark in `{cell}` could be a decimal point or could group thousands");
            Err(Problem::new(message).help("save the numbers without grouping".to_owned()))
        }
        // Spreadsheets write their truth values in capitals.
        _ if ["TRUE", "FALSE"].contains(&cell) => Ok(cell.to_lowercase()),
        _ => Ok(cell.to_owned()),
    }
}
