//! Compiles schedules that follow the week.

use super::faults::{formula_at, text_at};
use super::scope::Reach;
use super::*;
use crate::clock::{Week, weekly_spans};
use crate::tables::parse_date;

impl Compiler<'_> {
    pub(super) fn weekly_schedule(&mut self, element: &Element, schedule: &spec::Schedule) -> ScheduleSpec {
        let name = self.title();
        for rival in [
            formula_at("every", &schedule.every),
            formula_at("values", &schedule.values),
            formula_at("durations", &schedule.durations),
            text_at("file", &schedule.file),
            text_at("column", &schedule.column),
            ("repeat", schedule.repeat.then_some(&element.name_span)),
        ] {
            self.at_most_one(&[("week", Some(&element.name_span)), rival]);
        }
        let mut entries = Vec::new();
        let mut values = Vec::new();
        for entry in schedule.week.iter().flatten() {
            match weekly_spans(&entry.key) {
                Ok(spans) => entries.push(spans),
                Err(cause) => self.error(&entry.key_span, format!("in the `week` of `{name}`, {cause}")),
            }
            values.push(self.number_of(&entry.value, &entry.key, Reach::Params));
        }
        let mut closed = Vec::new();
        for text in &schedule.closed {
            match parse_date(text).filter(|date| date.time() == jiff::civil::Time::midnight()) {
                Some(date) => closed.push(date.date()),
                None => {
                    let message = format!("`{name}` is closed on `{}`, which is not a date", text.text);
                    self.report(Problem::at(&text.span, message).help("write it as 2027-01-06".to_owned()));
                }
            }
        }
        let clock = self
            .model
            .clock()
            .ok_or_else(|| format!("it {}", settings::NEEDS_A_UNIT));
        let week = clock.and_then(|clock| Week::new(&entries, &closed, &clock));
        let week = week.map_err(|cause| self.error(&element.name_span, format!("`{name}` has a `week`, but {cause}")));
        ScheduleSpec {
            values: Series::Formulas(values),
            durations: Series::Formulas(Vec::new()),
            repeat: true,
            week: week.ok().map(Arc::new),
            watchers: Vec::new(),
        }
    }
}
