//! Decides what a table's column holds: numbers, flags, dates, times or text.

use std::sync::Arc;

use jiff::civil::DateTime;

use super::dates::{Order, WrittenDate, seconds_of};
use super::grid::{Cell, DecimalMarks};
use crate::formula::Value;

/// What is wrong with a column, and the row that shows it.
#[derive(Clone, Debug)]
pub(super) struct Flaw {
    pub row: usize,
    pub cause: &'static str,
}

/// A column, before its dates and times have become steps. An empty cell is `None` or [`Value::Null`].
#[derive(Clone, Debug)]
pub(super) enum Typed {
    /// Numbers, or flags.
    Values(Arc<[Value]>),
    /// Text, with the first row that keeps it from being anything else.
    Text(Arc<[Value]>, usize),
    Dates(Vec<Option<DateTime>>),
    /// Seconds since midnight.
    Times(Vec<Option<f64>>),
    Flawed(Flaw),
}

/// Reads every filled cell, or gives the row of the first that cannot be read.
fn read_all<T>(cells: &[&str], read: impl Fn(&str) -> Option<T>) -> Result<Vec<Option<T>>, usize> {
    let read = |(row, cell): (usize, &&str)| match *cell {
        "" => Ok(None),
        cell => read(cell).map(Some).ok_or(row),
    };
    cells.iter().enumerate().map(read).collect()
}

fn flag(cell: &str) -> Option<Value> {
    let mut flags = [("true", true), ("false", false)].into_iter();
    flags
        .find(|(word, _)| cell.eq_ignore_ascii_case(word))
        .map(|(_, flag)| Value::Bool(flag))
}

/// Each cell as it is written.
pub(super) fn texts(cells: &[&str]) -> Arc<[Value]> {
    let text = |cell: &&str| {
        if cell.is_empty() {
            Value::Null
        } else {
            Value::Text((*cell).into())
        }
    };
    cells.iter().map(text).collect()
}

impl Typed {
    /// The type of some cells from a file.
    pub fn of_cells(cells: &[&str], marks: DecimalMarks) -> Self {
        let marks = marks.settled_by(cells.iter().copied());
        let numeric = |cell: &str| Some(marks.read(cell)).filter(|cell| *cell != Cell::Text);
        let mut stop = 0;
        let mut note = |row: usize| stop = stop.max(row);
        if let Ok(numbers) = read_all(cells, numeric).map_err(&mut note) {
            return Self::of_numbers(&numbers);
        }
        if let Ok(flags) = read_all(cells, flag).map_err(&mut note) {
            return Self::Values(flags.into_iter().map(Option::unwrap_or_default).collect());
        }
        if let Ok(times) = read_all(cells, seconds_of).map_err(&mut note) {
            return Self::Times(times);
        }
        if let Ok(dates) = read_all(cells, WrittenDate::parse).map_err(&mut note) {
            return dates_of(&dates).map_or_else(Self::Flawed, Self::Dates);
        }
        Self::Text(texts(cells), stop)
    }

    /// The type of a column that is written in the scene, where only a string can be a word, a date or a time.
    pub fn of_values(values: Arc<[Value]>, cells: &[&str]) -> Self {
        let Some(word) = values.iter().position(|value| matches!(value, Value::Text(_))) else {
            return Self::Values(values);
        };
        match Self::of_cells(cells, DecimalMarks::Point) {
            dated @ (Self::Dates(_) | Self::Times(_)) => dated,
            Self::Flawed(flaw) if WrittenDate::parse(cells[flaw.row]).is_some() => Self::Flawed(flaw),
            _ => Self::Text(texts(cells), word),
        }
    }

    fn of_numbers(cells: &[Option<Cell>]) -> Self {
        if let Some(row) = cells.iter().position(|cell| *cell == Some(Cell::Ambiguous)) {
            let cause = "its mark could be a decimal point or could group thousands; save the numbers without grouping";
            return Self::Flawed(Flaw { row, cause });
        }
        let value = |cell: &Option<Cell>| match cell {
            Some(Cell::Number(number)) => Value::Number(*number),
            _ => Value::Null,
        };
        Self::Values(cells.iter().map(value).collect())
    }
}

fn dates_of(written: &[Option<WrittenDate>]) -> Result<Vec<Option<DateTime>>, Flaw> {
    let first = |test: &dyn Fn(&WrittenDate) -> bool| written.iter().position(|date| date.as_ref().is_some_and(test));
    let dates = written.iter().flatten();
    // Daylight saving moves a zone by an hour, and the wall clock is then still the one to go by.
    let zone = dates.clone().find_map(|date| date.zone).unwrap_or_default();
    if let Some(row) = first(&|date| date.zone.is_some_and(|other| (other - zone).abs() > 1.0)) {
        let cause = "it is in another time zone than the dates above; give all in local time";
        return Err(Flaw { row, cause });
    }
    let order = dates.clone().find_map(WrittenDate::shown_order);
    if let Some(row) = first(&WrittenDate::needs_order).filter(|_| order.is_none()) {
        let cause = "no date of that column shows whether the day or the month comes first; write them as 2027-04-03";
        return Err(Flaw { row, cause });
    }
    let order = order.unwrap_or(Order::DayFirst);
    if let Some(row) = first(&|date| date.resolve(order).is_none()) {
        let cause = "there is no such date, with the day and the month in the order of the others";
        return Err(Flaw { row, cause });
    }
    Ok(written.iter().map(|date| date.as_ref()?.resolve(order)).collect())
}
