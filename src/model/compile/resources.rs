//! Compiles schedules and resources.

use super::faults::{formula_at, text_at};
use super::scope::Reach;
use super::*;
use crate::formula::near;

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

    pub(super) fn resource(&mut self, element: &Element, resource: &spec::Resource) {
        let Own::<spec::Resource> {
            capacity,
            on_shrink,
            failures,
        } = resource.own();
        let is_literal = (capacity.as_ref()).is_none_or(|capacity| capacity.plain().trim().parse::<f64>().is_ok());
        let capacity = self.field_or(capacity, "capacity", Reach::Run, 1.0);
        self.require_watchable(&capacity);
        let failures = failures.as_ref().map(|failures| self.failures(element, failures));
        let interrupts_on_shrink = *on_shrink == Some(spec::OnShrink::Interrupt);
        // An agent that is created may add a block that preempts, in the middle of a run.
        let is_interruptible = self.model.can_grow || interrupts_on_shrink || failures.is_some();
        self.model.resources.push(ResourceSpec {
            literal_capacity: capacity.constant().filter(|_| is_literal).map(near::floor),
            capacity,
            interrupts_on_shrink,
            is_interruptible,
            is_fifo: !is_interruptible,
            has_aging_priorities: false,
            failures,
            users: Vec::new(),
            sole_user: None,
            watchers: Vec::new(),
        });
    }

    fn failures(&mut self, element: &Element, failures: &spec::Failures) -> [Formula; 2] {
        let Own::<spec::Failures> { uptime, downtime } = failures.own();
        [
            self.required(element, uptime, "uptime", Reach::Run),
            self.required(element, downtime, "downtime", Reach::Run),
        ]
    }

    /// Tells resources of the blocks that use them, and blocks of what their resources need.
    pub(super) fn connect_resources(&mut self, marks: Marks) {
        let can_grow = self.model.can_grow;
        let Model { blocks, resources, .. } = &mut *self.model;
        for (block, row) in blocks.iter().zip(0..).skip(marks.blocks) {
            if let Action::Seize(seize) = &block.action {
                resources[seize.resource].users.push(BlockId(row));
                resources[seize.resource].has_aging_priorities |= seize.options.is_aging;
                resources[seize.resource].is_interruptible |= seize.options.preempts;
                resources[seize.resource].is_fifo &= seize.options.are_default();
            }
        }
        if !can_grow {
            for resource in &mut resources[marks.resources..] {
                resource.sole_user = if let [user] = resource.users[..] {
                    Some(user)
                } else {
                    None
                };
            }
        }
        for block in &mut blocks[marks.blocks..] {
            if let Action::Seize(seize) = &mut block.action {
                let resource = &resources[seize.resource];
                seize.is_fifo = resource.is_fifo;
                seize.is_sole_user = resource.sole_user.is_some();
                seize.inside_is_busy = seize.is_sole_user && seize.time.is_some() && seize.options.amount.is_none();
            }
        }
    }
}
