//! Compiles schedules.

use super::faults::{formula_at, text_at};
use super::scope::Reach;
use super::*;

impl Compiler<'_> {
    pub(super) fn schedule(&mut self, element: &Element, schedule: &spec::Schedule) {
        let Own::<spec::Schedule> {
            every,
            values,
            repeat,
            durations,
            file,
            column,
            week,
            closed,
        } = schedule.own();
        if week.is_some() {
            let weekly = self.weekly_schedule(element, schedule);
            return self.model.schedules.push(weekly);
        }
        if !closed.is_empty() {
            self.missing(element, "a `week` for its `closed` dates");
        }
        let faults = self.faults;
        let none = || Series::Formulas(Vec::new());
        self.exactly_one(element, &[formula_at("values", values), text_at("file", file)]);
        let values = match (values, file) {
            (Some(values), _) => self.series(values, "values", Reach::Params),
            (_, Some(file)) => self.values_from_file(file, schedule).unwrap_or_else(none),
            _ => none(),
        };
        self.exactly_one(
            element,
            &[formula_at("every", every), formula_at("durations", durations)],
        );
        let durations = match (every, durations) {
            (Some(every), _) => self.series(every, "every", Reach::Params),
            (_, Some(durations)) => self.series(durations, "durations", Reach::Params),
            _ => none(),
        };
        let (name, span) = (self.title(), &element.name_span);
        if self.faults > faults || element.damaged {
        } else if values.len() == 0 {
            self.error(span, format!("`{name}` has no values"));
        } else if every.is_some() && durations.len() != 1 {
            self.missing(element, "one number for `every`; a list belongs in `durations`");
        } else if every.is_none() && durations.len() != values.len() {
            self.error(
                span,
                format!("`{name}` has {} durations but {} values", durations.len(), values.len()),
            );
        } else if durations.constants().iter().any(|duration| *duration <= 0.0) {
            self.error(span, format!("the durations of `{name}` must be above 0"));
        } else if column.is_some() && file.is_none() {
            self.missing(element, "a `file` for its `column`");
        }
        self.model.schedules.push(ScheduleSpec {
            values,
            durations,
            repeat: *repeat,
            week: None,
            watchers: vec![],
        });
    }

    fn values_from_file(&mut self, file: &Text, schedule: &spec::Schedule) -> Option<Series> {
        let agent = self.scene.definition(self.model.blueprint[self.context.scope].agent);
        match self.scene.numbers_of(agent, schedule)? {
            Ok(numbers) => return Some(Series::Numbers(numbers, self.site("file", Some(&file.span)))),
            Err(cause) => self.error(&file.span, format!("cannot read `{}`: {cause}", file.text)),
        }
        None
    }
}
