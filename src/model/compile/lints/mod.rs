//! Warnings that can be raised without running.

mod odds;
mod warm_up;

use std::collections::HashSet;

pub(super) use self::odds::slip_in_choice;
use self::odds::{Suspect, slip_in};
use super::*;

pub(super) fn all(model: &Model) -> Vec<Problem> {
    let mut lints = Lints {
        model,
        found: model.warnings.clone(),
        first_member: HashMap::new(),
    };
    lints.unreachable();
    lints.blocks();
    lints.connections();
    lints.gates();
    lints.unused_fields();
    lints.warm_up();
    lints.charts();
    lints.found
}

struct Lints<'a> {
    model: &'a Model,
    found: Vec<Problem>,
    /// Of the members and copies of a written element, only the first to earn a warning gets it.
    first_member: HashMap<(&'static str, scene::Place), ElementId>,
}

impl<'a> Lints<'a> {
    fn warn(&mut self, code: &'static str, id: impl Into<ElementId>, message: String) {
        let id = id.into();
        let first = self
            .first_member
            .entry((code, self.model.blueprint[id].place))
            .or_insert(id);
        if *first == id && self.found.len() < 10 * MAX_PROBLEMS {
            self.found.push(Problem {
                warning: Some(code),
                ..Problem::at(&self.model.element(id).name_span, message)
            });
        }
    }

    fn actions(&self) -> impl Iterator<Item = (BlockId, &'a Action)> + use<'a> {
        self.model
            .blocks
            .iter()
            .zip(0..)
            .map(|(block, row)| (BlockId(row), &block.action))
    }

    /// A chart changes no result, so one that is at fault does not stop a run.
    fn charts(&mut self) {
        for chart in self.model.scene.charts.iter().take(MAX_PROBLEMS) {
            if let Err(problem) = self.model.probe(&chart.formula.plain()) {
                let message = format!("A chart is left out: {}.", problem.message);
                self.found.push(Problem {
                    warning: Some("bad_chart"),
                    ..Problem::at(&chart.formula.span, message).help(problem.help)
                });
            }
        }
    }

    /// A machine takes no pushes, so unlike other converters it does nothing unless it fires and can pull.
    fn machine(&mut self, id: NodeId, is_fired: bool) {
        let model = self.model;
        let mut inputs = model.nodes[id].inputs.iter().map(|input| &model.links[*input]);
        let advice = match inputs.find(|input| input.is_skipped_by_pulls) {
            Some(input) => format!(
                "it cannot pull from `{}`. Put a pool between them.",
                model.name(input.from)
            ),
            None if !is_fired => "nothing fires it. Make it automatic, or trigger it.".to_owned(),
            None => return,
        };
        let name = model.name(id);
        self.warn(
            "never_starts",
            id,
            format!("`{name}` has `slots` or a `time`, so it takes no pushes, and {advice}"),
        );
    }

    fn unused_fields(&mut self) {
        for id in self.model.elements() {
            let (spec, name) = (&self.model.element(id).spec, self.model.name(id));
            let mut needs = |field: &str, is_given: bool, needed: &str, has_needed: bool| {
                if is_given && !has_needed {
                    let message = format!(
                        "`{field}` of `{name}` does nothing without `{needed}`. Add that, or remove `{field}`."
                    );
                    self.warn("unused_field", id, message);
                }
            };
            if let Some(waiting) = spec.groups().waiting() {
                needs(
                    "timeout_block",
                    waiting.timeout_block.is_some(),
                    "patience",
                    waiting.patience.is_some(),
                );
            }
            if let Some(request) = spec.groups().request() {
                needs(
                    "full_block",
                    request.full_block.is_some(),
                    "queue_limit",
                    request.queue_limit.is_some(),
                );
            }
            match spec {
                Spec::Node(spec::Node::Gate(gate)) => needs("die", gate.die.is_some(), "random", gate.random),
                Spec::Node(spec::Node::Register(register)) if register.step.is_some() && register.formula.is_some() => {
                    let message = format!(
                        "`step` of `{name}` does nothing beside `formula`. Give it a `value` instead, or remove `step`."
                    );
                    self.warn("unused_field", id, message);
                }
                _ => {}
            }
        }
    }

    fn unreachable(&mut self) {
        let starts = self
            .actions()
            .filter(|(_, action)| matches!(action, Action::Source(_) | Action::Enter));
        let mut open: Vec<_> = starts.map(|(id, _)| id).collect();
        let mut reached = vec![false; self.model.blocks.len()];
        while let Some(block) = open.pop() {
            if !std::mem::replace(&mut reached[block], true) {
                open.extend(self.model.blocks[block].successors());
            }
        }
        // Objects may go straight to the members, and never need `choose`.
        for (id, _) in self
            .actions()
            .filter(|(id, action)| !reached[*id] && !matches!(action, Action::Choose(_)))
        {
            let name = self.model.name(id);
            self.warn(
                "unreachable",
                id,
                format!("No object can reach `{name}`. Point a block at it, or remove it."),
            );
        }
    }

    fn blocks(&mut self) {
        let model = self.model;
        let (mut released, mut settable) = (HashSet::<ResourceId>::new(), HashSet::new());
        let set_by = |set: &'a [Assignment]| {
            set.iter().filter_map(|entry| {
                if let Place::Field(field) = entry.place {
                    Some(field)
                } else {
                    None
                }
            })
        };
        for (_, action) in self.actions() {
            match action {
                Action::Release(resources) => released.extend(resources),
                Action::Assign(set) => settable.extend(set_by(set)),
                Action::Batch(batch) => drop(settable.insert(batch.size_field)),
                Action::Source(source) => settable.extend(source.first_fields.iter().flat_map(|first_fields| {
                    first_fields
                        .template
                        .iter()
                        .map(|field| field.0)
                        .chain(first_fields.id.map(|id| id.0))
                        .chain(
                            first_fields
                                .rows
                                .iter()
                                .flat_map(|rows| &rows.columns)
                                .map(|column| column.0),
                        )
                        .chain(set_by(&first_fields.set))
                })),
                _ => {}
            }
        }
        for (id, action) in self.actions() {
            let name = model.name(id);
            match action {
                Action::Seize(seize)
                    if seize.time.is_none()
                        && let Some(kept) = model.resources_in(&seize.wanted).find(|id| !released.contains(id)) =>
                {
                    let resource = model.name(kept);
                    let message = format!(
                        "`{name}` takes `{resource}`, but nothing gives it back. Add a Release, or use a Service."
                    );
                    self.warn("never_released", id, message);
                }
                Action::Select {
                    test: Test::Field { field, .. },
                    ..
                } if !settable.contains(field) => {
                    let field = &model.fields[field.0 as usize];
                    if !model.scripts.iter().any(|script| script.script.mentions(field)) {
                        let message = format!(
                            "`{name}` tests the field `{field}`, which nothing sets, so it is always false. Check its spelling."
                        );
                        self.warn("field_never_set", id, message);
                    }
                }
                Action::Weights { cases, .. } => {
                    let weights: Option<Vec<f64>> = cases.iter().map(|case| case.0.constant()).collect();
                    if let Some(slip) = weights.and_then(|weights| slip_in(&weights, Suspect::AnyTotal)) {
                        self.warn("shares", id, format!("The weights of `{name}` {slip}"));
                    }
                }
                Action::Source(source) => {
                    if let Timing::Gaps { gap, .. } = &source.timing
                        && gap.expr.reads().iter().any(|read| matches!(read, Read::Schedule(_)))
                    {
                        let message = format!(
                            "The `frequency` of `{name}` reads a schedule only as each gap begins, so a long gap outlasts \
                             the schedule's changes. Use `rate` or `poisson_rate`, which follow them at once."
                        );
                        self.warn("stale_gap", id, message);
                    }
                }
                _ => {}
            }
        }
    }

    fn connections(&mut self) {
        let model = self.model;
        let is_automatic = |node: NodeId| model.nodes[node].mode == Mode::Automatic;
        let mut triggered = Vec::new();
        for (link, id) in model.links.iter().zip((0..).map(LinkId)) {
            match model.kind(id) {
                Kind::Trigger | Kind::ReverseTrigger => triggered.push(link.to),
                Kind::Flow if is_automatic(link.from) && is_automatic(link.receiver) => {
                    let (giver, taker) = (&model.nodes[link.from], &model.nodes[link.receiver]);
                    if giver.pushes && !taker.pushes && !matches!(taker.role, Role::Trader | Role::Machine(_)) {
                        let (from, to) = (model.name(link.from), model.name(link.receiver));
                        let message = format!(
                            "`{from}` pushes to `{to}`, which also pulls, so the flow is used twice a step. Make one of them passive."
                        );
                        self.warn("double_flow", id, message);
                    }
                }
                _ => {}
            }
        }
        for node in &model.nodes {
            if let Role::Player(rules) = &node.role {
                triggered.extend(rules.iter().flat_map(|rule| &rule.fire));
            }
        }
        let triggered: HashSet<_> = triggered
            .into_iter()
            .filter_map(|to| if let Target::Node(node) = to { Some(node) } else { None })
            .collect();
        let message_types: HashSet<_> = self
            .actions()
            .filter_map(|(_, action)| {
                if let Action::Exit(exit) = action {
                    Some(&exit.message_type)
                } else {
                    None
                }
            })
            .collect();
        for (node, id) in model.nodes.iter().zip((0..).map(NodeId)) {
            let name = model.name(id);
            if let Role::Machine(_) = node.role {
                let is_fired = node.mode != Mode::Passive
                    || triggered.contains(&id)
                    || message_types.contains(&model.element(id).name);
                self.machine(id, is_fired);
            }
            if node.mode == Mode::Automatic && triggered.contains(&id) {
                self.warn("idle_trigger", id, idle_trigger(name));
            } else if node.mode == Mode::Interactive
                && !triggered.contains(&id)
                && !message_types.contains(&SmolStr::from(model.name_in_agent(id)))
                && model.inputs.iter().all(|input| input.node != id.into())
            {
                let message = format!(
                    "`{name}` is interactive, and nothing clicks it here. Add a Player, or use --click {name}@STEP."
                );
                self.warn("idle_interactive", id, message);
            }
        }
    }
}

/// The words of the warning `idle_trigger`.
pub(crate) fn idle_trigger(name: &str) -> String {
    format!("`{name}` is automatic, so triggering it does nothing. Make it passive.")
}
