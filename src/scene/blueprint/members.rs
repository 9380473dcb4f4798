//! The members that an `each` stands for.

use std::sync::Arc;

use indexmap::IndexSet;
use smol_str::{SmolStr, ToSmolStr};

use crate::formula::Value;
use crate::tables::Table;

/// What an element is repeated by.
#[derive(Clone, Debug)]
pub enum Members {
    /// This many, named 0, 1, 2 and so on.
    Counted(usize),
    /// One for each value, which is also its name.
    Listed {
        /// The values.
        values: Arc<[Value]>,
        /// The names, or none for connections that have no name.
        names: Arc<IndexSet<SmolStr>>,
        /// The table whose first column they are, if any.
        table: Option<Arc<Table>>,
    },
    /// In an outline, one that stands for all.
    Any,
}

impl Members {
    /// One member for each value, or the position of the first that cannot name one, and why.
    pub(super) fn listed(values: Arc<[Value]>, need_names: bool) -> Result<Self, (usize, String)> {
        Self::named_by(values, None, need_names)
    }

    /// As [`Members::listed`], with one member for each row.
    pub(super) fn of_table(table: &Arc<Table>, need_names: bool) -> Result<Self, (usize, String)> {
        let value = |row: usize| {
            let cell = table.text(row, 0);
            // `007` stays text, so that it still spells the member's name.
            let number = cell
                .parse()
                .ok()
                .filter(|number: &f64| number.is_finite())
                .map(Value::Number);
            number
                .filter(|number| number.as_name() == cell)
                .unwrap_or_else(|| Value::Text(cell.into()))
        };
        Self::named_by(
            (0..table.len()).map(value).collect(),
            Some(Arc::clone(table)),
            need_names,
        )
    }

    fn named_by(values: Arc<[Value]>, table: Option<Arc<Table>>, need_names: bool) -> Result<Self, (usize, String)> {
        let mut names = IndexSet::new();
        for (index, value) in values.iter().enumerate().filter(|_| need_names) {
            let name = value.as_name();
            let fault = match value {
                _ if let Some(empty_cell) = value.gap() => empty_cell.message().to_owned(),
                Value::List(_) | Value::Record(_) => format!("{value} is a list, and cannot name a member"),
                _ if name.is_empty() || *value == Value::Null => "a member's name is empty".to_owned(),
                _ if name.contains(['.', '`']) || name == "*" => {
                    format!("a member cannot be called `{name}`; a name has no dot or backtick, and is not `*`")
                }
                _ if !names.insert(name.clone()) => format!("two members are called `{name}`"),
                _ => continue,
            };
            return Err((index, fault));
        }
        let names = Arc::new(names);
        Ok(Self::Listed { values, names, table })
    }

    /// The table whose rows they are.
    pub fn table(&self) -> Option<&Table> {
        match self {
            Self::Listed { table, .. } => table.as_deref(),
            Self::Counted(_) | Self::Any => None,
        }
    }

    /// How many there are.
    pub fn len(&self) -> usize {
        match self {
            Self::Counted(count) => *count,
            Self::Listed { values, .. } => values.len(),
            Self::Any => 1,
        }
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// What `each.name` gives for a member.
    pub fn value(&self, index: usize) -> Value {
        match self {
            Self::Listed { values, .. } => values[index].clone(),
            Self::Counted(_) | Self::Any => Value::Number(index as f64),
        }
    }

    /// A member's part of a path.
    pub fn name(&self, index: usize) -> SmolStr {
        match self {
            Self::Listed { values, .. } => values[index].as_name(),
            Self::Counted(_) | Self::Any => index.to_smolstr(),
        }
    }

    /// The position of the member with a name.
    pub fn position(&self, name: &str) -> Option<usize> {
        match self {
            Self::Counted(count) => {
                let is_plain = name == "0" || !name.starts_with(['0', '+']);
                name.parse().ok().filter(|index| is_plain && index < count)
            }
            Self::Listed { names, .. } => names.get_index_of(name),
            Self::Any => Some(0),
        }
    }
}
