//! A table's column: a list whose items can also be found by their value, or by the text in the table's first column.

use std::sync::{Arc, OnceLock};

use bevy::platform::collections::HashMap;
use smol_str::SmolStr;

use super::{Fault, Key, Value, did_you_mean, near};

/// The cells under one heading.
#[derive(Debug)]
pub struct Column {
    pub(super) cells: Arc<[Value]>,
    keys: Arc<Keys>,
    /// The first row with each value, if every cell is text or a count. It is made when it is first needed.
    first_rows: OnceLock<Option<HashMap<Key, usize>>>,
}

/// The rows of a table, by the text in its first column.
#[derive(Debug)]
pub struct Keys {
    /// How messages name the table.
    table: String,
    rows: HashMap<SmolStr, usize>,
    repeated: Option<SmolStr>,
}

impl Keys {
    /// The keys of a table, from the texts of its first column in order.
    pub fn new(table: impl Into<String>, texts: impl IntoIterator<Item = impl Into<SmolStr>>) -> Self {
        let mut keys = Self {
            table: table.into(),
            rows: HashMap::new(),
            repeated: None,
        };
        for (row, text) in texts.into_iter().enumerate() {
            let text = text.into();
            if keys.rows.insert(text.clone(), row).is_some() {
                keys.repeated.get_or_insert(text);
            }
        }
        keys
    }

    fn find(&self, key: &str) -> Option<usize> {
        self.rows.get(key).copied().filter(|_| self.repeated.is_none())
    }

    fn row(&self, key: &str) -> Result<usize, Fault> {
        let table = &self.table;
        if let Some(repeated) = &self.repeated {
            let message =
                format!("'{repeated}' is twice in the first column of `{table}`, so its rows cannot be found by name");
            return Err(Fault::new(message));
        }
        self.find(key).ok_or_else(|| {
            let mut known: Vec<_> = self.rows.keys().collect();
            known.sort_unstable();
            let help = did_you_mean(key, known).map(|help| format!("; {help}"));
            Fault::new(format!(
                "the first column of `{table}` has no '{key}'{}",
                help.unwrap_or_default()
            ))
        })
    }
}

impl Column {
    /// A column with one cell for each of its table's keys.
    pub fn new(cells: impl Into<Arc<[Value]>>, keys: Arc<Keys>) -> Self {
        Self {
            cells: cells.into(),
            keys,
            first_rows: OnceLock::new(),
        }
    }

    /// Its cells, from the top down.
    pub fn cells(&self) -> &[Value] {
        &self.cells
    }

    pub(super) fn row(&self, key: &str) -> Result<usize, Fault> {
        self.keys.row(key)
    }

    /// The cell in a key's row, unless [`Self::row`] would fail.
    pub(super) fn cell(&self, key: &str) -> Option<&Value> {
        self.cells.get(self.keys.find(key)?)
    }

    /// The first row whose cell equals a value, if there is one and it can be found without comparing each.
    pub(super) fn first_row_with(&self, value: &Value) -> Option<usize> {
        let first_rows = self.first_rows.get_or_init(|| {
            // Fractions may be equal without being the same, and so must be compared.
            let is_exact = |cell: &Value| cell.as_number().is_none_or(|number| near::as_count(number).is_some());
            let key_of = |cell: &Value| Key::of(cell).filter(|_| is_exact(cell));
            // From the bottom up, so that the first of equal cells is the one that stays.
            let rows = self.cells.iter().enumerate().rev();
            rows.map(|(row, cell)| Some((key_of(cell)?, row))).collect()
        });
        first_rows.as_ref()?.get(&Key::of(value)?).copied()
    }
}
