//! A scene with some params changed, and tables of such changes.

use std::sync::Arc;

use super::vary::MAX_SCENARIOS;
use crate::formula::{Value, did_you_mean};
use crate::model::{Model, Overrides};
use crate::scene::table::{Cell, Row, Table};
use crate::scene::{Problem, Scene, qualified};

/// Some params, each with the formula that replaces its own.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Variant {
    /// Its label, if it has one.
    pub name: Option<String>,
    /// The params that it sets.
    pub params: Vec<(String, String)>,
}

impl Variant {
    /// Its label, or else its params.
    pub fn title(&self) -> String {
        let params =
            || self.params.iter().map(|(name, formula)| format!("{name} = {formula}")).collect::<Vec<_>>().join(", ");
        self.name.clone().unwrap_or_else(|| if self.params.is_empty() { "as written".into() } else { params() })
    }
}

/// A variant of a scene, ready to run.
#[derive(Clone, Debug)]
pub struct Scenario {
    /// How it differs from the scene.
    pub variant: Variant,
    /// Its model.
    pub model: Arc<Model>,
}

impl From<Arc<Model>> for Scenario {
    fn from(model: Arc<Model>) -> Self {
        Self { variant: Variant::default(), model }
    }
}

impl Scenario {
    /// Compiles a variant on top of some overrides.
    pub fn new(scene: &Arc<Scene>, overrides: &Overrides, variant: Variant) -> Result<Self, Vec<Problem>> {
        let overrides = Overrides { params: [&overrides.params[..], &variant.params].concat(), ..overrides.clone() };
        let in_scenario = |problem: Problem| match variant.params.is_empty() {
            true => problem,
            false => Problem { message: format!("{} (with {})", problem.message, variant.title()), ..problem },
        };
        let model = Model::compile(Arc::clone(scene), &overrides)
            .map_err(|all| all.into_iter().map(in_scenario).collect::<Vec<_>>())?;
        Ok(Self { variant, model: Arc::new(model) })
    }

    /// A param's value in this scenario, or its formula if it differs from run to run.
    pub fn param(&self, name: &str) -> Value {
        let given = || {
            self.model
                .overrides
                .params
                .iter()
                .rfind(|param| param.0 == name)
                .map(|param| Value::Text(param.1.as_str().into()))
        };
        self.model.param(name).or_else(given).unwrap_or_default()
    }
}

/// Reads a CSV table whose header names params. A `name` column labels the rows, and an empty cell changes nothing.
pub fn read_variants(text: &str, scene: &Scene) -> Result<Vec<Variant>, Problem> {
    let params: Vec<_> = scene
        .agents
        .iter()
        .flat_map(|agent| agent.params.iter().map(|param| qualified(&agent.name, &param.key)))
        .collect();
    let param_named = |cell: &str| {
        let mut alike = params.iter().filter(|param| param.to_lowercase() == cell.to_lowercase());
        params.iter().find(|param| *param == cell).or_else(|| alike.next().filter(|_| alike.next().is_none()))
    };
    let is_label = |cell: &str| cell.eq_ignore_ascii_case("name") && param_named(cell).is_none();
    let table = Table::parse(text);
    // Rows above the header are a title.
    let known =
        |row: usize| table.rows[row].cells.iter().filter(|cell| is_label(cell) || param_named(cell).is_some()).count();
    let header =
        (0..table.rows.len().min(20)).rev().max_by_key(|row| known(*row)).ok_or_else(|| Problem::new("it is empty"))?;
    table.check_widths(header).map_err(Problem::new)?;
    let (headings, rows) = (&table.rows[header].cells, &table.rows[header + 1..]);
    let mut variants = vec![Variant::default(); rows.len()];
    if rows.is_empty() || rows.len() > MAX_SCENARIOS {
        return Err(Problem::new(format!("it has {} rows below its header, and needs from 1 to 10,000", rows.len())));
    }
    // `#1` is an ordinary label.
    let is_numbered = |row: &Row| is_label(&headings[0]) && row.cell(0).chars().nth(1).is_some_and(char::is_numeric);
    rows.iter().filter(|row| !is_numbered(row)).try_for_each(Row::refuse_hash).map_err(Problem::new)?;
    let or_rename = |message| Problem::new(message).help("if it is a scenario, give it another name".to_owned());
    rows[1..].last().map_or(Ok(()), Row::refuse_total).map_err(or_rename)?;
    for (column, heading) in headings.iter().enumerate() {
        let cells = rows
            .iter()
            .map(|row| (row.line, row.cell(column)))
            .zip(&mut variants)
            .filter(|((_, cell), _)| !cell.is_empty());
        if !heading.is_empty()
            && headings.iter().take(column).any(|earlier| {
                earlier.to_lowercase() == heading.to_lowercase() && param_named(earlier) == param_named(heading)
            })
        {
            return Err(Problem::new(format!("it has two columns called `{heading}`")));
        }
        if is_label(heading) {
            cells.for_each(|((_, cell), variant)| variant.name = Some(cell.to_owned()));
            continue;
        }
        let Some(param) = param_named(heading) else {
            if heading.is_empty() && cells.count() == 0 {
                continue;
            }
            let problem = Problem::new(format!("column {} is headed `{heading}`, which is not a param", column + 1));
            return Err(problem.help(
                did_you_mean(heading, &params)
                    .or_else(|| Some(format!("remove it, or head it `name` or one of: {}", params.join(", ")))),
            ));
        };
        for ((line, cell), variant) in cells {
            let formula = match table.read(cell) {
                Cell::Number(number) => number.to_string(),
                Cell::Ambiguous => {
                    let message = format!(
                        "on line {line}, the mark in `{cell}` could be a decimal point or could group thousands"
                    );
                    return Err(Problem::new(message).help("save the numbers without grouping".to_owned()));
                }
                // Spreadsheets write their truth values in capitals.
                _ if ["TRUE", "FALSE"].contains(&cell) => cell.to_lowercase(),
                _ => cell.to_owned(),
            };
            variant.params.push((param.clone(), formula));
        }
    }
    Ok(variants)
}
