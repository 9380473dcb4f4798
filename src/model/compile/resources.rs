//! Compiles schedules and resources.

use super::scope::Reach;
use super::*;
use crate::formula::near;

impl Compiler<'_> {
    pub(super) fn schedules(&mut self) {
        for element in self.source().section(Section::Schedules) {
            self.owner = element.name.clone();
            let faults = self.problems.len();
            let series = |this: &mut Self, fields: &[&'static str]| match this.one_of(element, fields, true) {
                Some("file") => this.values_from_file(element),
                field => field.and_then(|field| Some(this.series(element.get(field)?, field, Reach::Params))),
            };
            let none = || Series::Formulas(Vec::new());
            let values = series(self, &["values", "file"]).unwrap_or_else(none);
            let durations = series(self, &["every", "durations"]).unwrap_or_else(none);
            let (name, span) = (&element.name, &element.name_span);
            if self.problems.len() > faults || element.damaged {
            } else if values.len() == 0 {
                self.error(span, format!("`{name}` has no values"));
            } else if element.get("every").is_none() && durations.len() != values.len() {
                self.error(
                    span,
                    format!("`{name}` has {} durations but {} values", durations.len(), values.len()),
                );
            } else if durations.constants().iter().any(|duration| *duration <= 0.0) {
                self.error(span, format!("the durations of `{name}` must be above 0"));
            } else if element.get("column").is_some() && element.get("file").is_none() {
                self.missing(element, "a `file` for its `column`");
            }
            self.model.schedules.push(ScheduleSpec {
                values,
                durations,
                repeat: element.flag("repeat"),
                watchers: vec![],
            });
        }
    }

    fn values_from_file(&mut self, element: &Element) -> Option<Series> {
        let (item, file) = (element.get("file")?, element.text("file")?);
        match self.scene.column(file, element.text("column")) {
            Ok(numbers) => return Some(Series::Numbers(numbers.into(), self.site("file", Some(&item.span)))),
            Err(cause) => self.error(&item.span, format!("cannot read `{file}`: {cause}")),
        }
        None
    }

    pub(super) fn resources(&mut self) {
        // A copy of a template may add a block that preempts, in the middle of a run.
        let has_templates = self.scene.agents.iter().any(|agent| agent.template);
        for element in self.source().section(Section::Resources) {
            self.owner = element.name.clone();
            let capacity = self.field_or(element, "capacity", Reach::Run, 1.0);
            self.require_watchable(&capacity);
            let failures = element.get("failures").map(|record| {
                let failures = Element {
                    body: record.clone(),
                    ..element.clone()
                };
                ["uptime", "downtime"].map(|field| self.required(&failures, field, Reach::Run))
            });
            let is_literal = element
                .get("capacity")
                .is_none_or(|item| item.plain().trim().parse::<f64>().is_ok());
            let interrupts_on_shrink = element.text("on_shrink") == Some("Interrupt");
            let is_interruptible = has_templates || interrupts_on_shrink || failures.is_some();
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
    }

    /// Tells resources of the blocks that use them, and blocks of what their resources need.
    pub(super) fn connect_resources(&mut self, marks: Marks) {
        let Model { blocks, resources, .. } = &mut *self.model;
        for (block, row) in blocks.iter().zip(0..).skip(marks.blocks) {
            if let Action::Seize(seize) = &block.action {
                resources[seize.resource].users.push(BlockId(row));
                resources[seize.resource].has_aging_priorities |= seize.options.is_aging;
                resources[seize.resource].is_interruptible |= seize.options.preempts;
                resources[seize.resource].is_fifo &= seize.options.are_default();
            }
        }
        if self.scene.agents.iter().all(|agent| !agent.template) {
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
