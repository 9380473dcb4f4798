//! Compiles resources and their failures.

use super::scope::Reach;
use super::*;
use crate::formula::{Expr, near};

/// Stands for a name that a template's params decide.
const ANY_NAME: &str = "*";

/// Every part of the names by which templates ask for resources.
pub(super) fn names_in_templates(scene: &Scene) -> bevy::platform::collections::HashSet<SmolStr> {
    let templates = (0..scene.agents.len()).filter(|agent| scene.agents[*agent].template);
    let elements = templates.flat_map(|agent| &scene.definition(agent).elements);
    let references = elements.flat_map(Element::references);
    let names = references.filter(|reference| ["resource", "also", "repairer"].contains(&reference.field));
    let parts = names.flat_map(|name| parts_of(name.text));
    parts
        .filter(|part| *part != ANY_NAME)
        .map(|part| if part.contains('{') { ANY_NAME } else { part }.into())
        .collect()
}

impl Compiler<'_> {
    pub(super) fn resource(&mut self, id: ElementId, element: &Element, resource: &spec::Resource) {
        let spec = match self.members_of_group(id) {
            Some(members) => ResourceSpec {
                members: Some(members),
                is_fifo: false,
                ..ResourceSpec::new(self.wrap(Expr::Number(0.0), "capacity", None))
            },
            None => self.single_resource(id, element, resource),
        };
        self.model.resources.push(spec);
    }

    /// The members of a repeated resource, if this is the row that sums them up.
    pub(super) fn members_of_group(&self, id: ElementId) -> Option<Vec<ResourceId>> {
        let blueprint = &self.model.blueprint;
        let part = Some(&blueprint[id]).filter(|part| part.is_head)?;
        let Symbol::Repeat(repeat) = blueprint[part.context.scope].symbol(part.place.position) else {
            return None;
        };
        let members = blueprint[repeat].symbols.iter().filter_map(|symbol| match symbol {
            Symbol::Element(member) => Some(ResourceId(member.row)),
            _ => None,
        });
        Some(members.collect())
    }

    fn single_resource(&mut self, id: ElementId, element: &Element, resource: &spec::Resource) -> ResourceSpec {
        let Own::<spec::Resource> {
            capacity,
            on_shrink,
            failures,
        } = resource.own();
        let is_literal = (capacity.as_ref()).is_none_or(|capacity| capacity.plain().trim().parse::<f64>().is_ok());
        let capacity = self.field_or(capacity, "capacity", Reach::Run, 1.0);
        self.require_watchable(&capacity);

        let first_failure = self.model.resource_plan.failures.len();
        for (index, failure) in failures.iter().flat_map(spec::OneOrMany::as_slice).enumerate() {
            let failure = self.failure(ResourceId(id.row), element, failure, index);
            self.model.resource_plan.failures.push(failure);
        }
        let plan = &mut self.model.resource_plan;
        let failures = first_failure as u32..plan.failures.len() as u32;
        let has_busy_clock = plan.failures[first_failure..]
            .iter()
            .any(|failure| failure.clock == FailureClock::Busy);
        plan.has_busy_clocks |= has_busy_clock;

        let interrupts_on_shrink = *on_shrink == Some(spec::OnShrink::Interrupt);
        // An agent that is created may add a block that preempts, in the middle of a run.
        let wanted = &self.model.resource_plan.wanted_by_templates;
        let may_gain_users = wanted.contains(&element.name) || wanted.contains(ANY_NAME);
        let is_interruptible = may_gain_users || interrupts_on_shrink || !failures.is_empty();
        let repeat = self
            .context
            .member
            .map(|member| (&self.model.blueprint[member.repeat], member.index));
        ResourceSpec {
            literal_capacity: capacity.constant().filter(|_| is_literal).map(near::floor),
            interrupts_on_shrink,
            is_interruptible,
            may_gain_users,
            is_fifo: !is_interruptible,
            has_busy_clock,
            failures,
            group: repeat
                .and_then(|(repeat, _)| repeat.head)
                .map(|head| ResourceId(head.row)),
            short_name: match repeat {
                Some((repeat, index)) => repeat.members.value(index as usize),
                None => Value::Text(element.name.clone()),
            },
            ..ResourceSpec::new(capacity)
        }
    }

    fn failure(
        &mut self,
        resource: ResourceId,
        element: &Element,
        failure: &spec::Failures,
        index: usize,
    ) -> FailureSpec {
        let Own::<spec::Failures> {
            uptime,
            downtime,
            clock,
            repairer,
            priority,
            preempt,
        } = failure.own();
        // Each has random streams of its own, and the first keeps those that it would have alone.
        let field = |name: &str| match index {
            0 => name.to_owned(),
            _ => format!("failures[{index}].{name}"),
        };
        let uptime = self.required(element, uptime, &field("uptime"), Reach::Run);
        let downtime = self.required(element, downtime, &field("downtime"), Reach::Run);
        let priority = self.field(priority, &field("priority"), Reach::Run);
        if repairer.is_none() && (priority.is_some() || *preempt) {
            let given = if priority.is_some() { "priority" } else { "preempt" };
            self.missing(element, &format!("a `repairer` for the `{given}` of its failure"));
        }
        let repair = repairer.as_ref().and_then(|repairer| {
            Some(RepairSpec {
                repairer: self.repairer(resource, element, repairer)?,
                priority,
                preempts: *preempt,
            })
        });
        FailureSpec {
            resource,
            uptime,
            downtime,
            clock: match clock {
                None | Some(spec::FailureClock::Always) => FailureClock::Always,
                Some(spec::FailureClock::Busy) => FailureClock::Busy,
            },
            repair,
        }
    }

    fn repairer(&mut self, resource: ResourceId, element: &Element, names: &spec::OneOrMany<Text>) -> Option<Wanted> {
        let candidates = self.candidates(element, "repairer", names, &mut Default::default())?;
        if candidates.resources.contains(&resource) {
            let message = format!(
                "`{}` is its own `repairer`, but has no units while it is down",
                self.title()
            );
            self.error(&names.as_slice().first()?.span, message);
            return None;
        }
        Some(match candidates.only() {
            Some(repairer) => Wanted::One(repairer),
            None => {
                let first = self.team(candidates.resources, Pick::First);
                self.choices(ChoicesSpec::any_of(first))
            }
        })
    }
}
