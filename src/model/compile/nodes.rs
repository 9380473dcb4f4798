//! Compiles economy nodes, and checks each against the connections that it ends up with.

use super::scope::Reach;
use super::*;
use crate::formula::Expr;
use crate::scene::Item;

impl Compiler<'_> {
    pub(super) fn color(&self, element: &Element, field: &str) -> Option<ColorId> {
        self.model
            .colors
            .get_index_of(element.text(field)?)
            .map(|index| ColorId(index as u32))
    }

    pub(super) fn nodes(&mut self) {
        for element in self.source().section(Section::Nodes) {
            self.owner = element.name.clone();
            let action = element.text("action").unwrap_or_default();
            let node = NodeSpec {
                role: self.role(element),
                mode: match element.text("mode") {
                    Some("Automatic") => Mode::Automatic,
                    Some("Interactive") => Mode::Interactive,
                    Some("Enabling" | "OnEnabling") => Mode::Enabling,
                    None if matches!(element.kind, Kind::Player | Kind::TokenSource) => Mode::Automatic,
                    _ => Mode::Passive,
                },
                all_or_nothing: action.ends_with("All"),
                pushes: action.starts_with("Push") || element.kind == Kind::TokenSource,
                acts_first: false,
                is_simple: false,
                is_last: false,
                is_converter: element.kind == Kind::Converter,
                has_activators: false,
                has_triggers: false,
                has_watchers: false,
                window: None,
                color: self.color(element, "color").unwrap_or(ColorId::PLAIN),
                inputs: Links::new(),
                outputs: Links::new(),
                triggers: Vec::new(),
                reverse_triggers: Vec::new(),
                activators: Vec::new(),
                modifiers: Vec::new(),
                watchers: Vec::new(),
                rank: None,
            };
            self.model.nodes.push(node);
        }
    }

    fn role(&mut self, element: &Element) -> Role {
        match element.kind {
            Kind::Pool => Role::Pool {
                start: self.field(element, "start", Reach::Params).map(Box::new),
                capacity: self.field(element, "capacity", Reach::Run).map(Box::new),
                spills: element.text("overflow") == Some("Drain"),
            },
            Kind::Drain => Role::Drain,
            Kind::Gate => {
                let die = self.field_or(element, "die", Reach::Run, 6.0);
                self.require_whole(&die, 1.0);
                let stream = element.flag("random").then(|| self.stream("random"));
                Role::Gate(Box::new(GateSpec {
                    rule: BranchRule::Weights,
                    stream,
                    die,
                    odds: None,
                }))
            }
            Kind::Converter => Role::Converter,
            Kind::Trader => Role::Trader,
            Kind::TokenDelay => Role::Delay {
                queue: element.flag("queue"),
            },
            Kind::Register => {
                let follows = self.one_of(element, &["formula", "value"], false) == Some("formula");
                let (field, reach) = if follows {
                    ("formula", Reach::Run)
                } else {
                    ("value", Reach::Params)
                };
                Role::Register(Box::new(RegisterSpec {
                    formula: self.field_or(element, field, reach, 0.0),
                    step: (!follows).then(|| self.field_or(element, "step", Reach::Params, 1.0)),
                    min: self.field(element, "min", Reach::Run),
                    max: self.field(element, "max", Reach::Run),
                }))
            }
            Kind::End => Role::End(self.field(element, "when", Reach::Run).map(Box::new)),
            Kind::Player => {
                let rules = element.get("rules").map_or(&[][..], Item::items).iter().enumerate();
                Role::Player(
                    rules
                        .map(|(index, rule)| self.rule(rule, &format!("rules[{index}]")))
                        .collect(),
                )
            }
            _ => Role::Source,
        }
    }

    fn rule(&mut self, rule: &Item, field: &str) -> (Formula, Vec<Target>) {
        let when = match rule.get("when") {
            Some(item) => self.number_of(item, field, Reach::Run),
            None => self.wrap(Expr::Number(1.0), field, None),
        };
        (
            when,
            rule.get("fire")
                .map_or(&[][..], Item::items)
                .iter()
                .filter_map(|name| self.trigger_target(name))
                .collect(),
        )
    }

    pub(super) fn trigger_target(&mut self, item: &Item) -> Option<Target> {
        let can_fire = |kind: Kind| can_end(Kind::Trigger, kind);
        self.named(item, "node that fires, or process source", can_fire)
            .map(target)
    }

    /// Settles what depends on a node's connections, for new nodes and for those that new connections touch.
    pub(super) fn connect_nodes(&mut self, marks: Marks) {
        let model = &mut *self.model;
        let rules = model.nodes[marks.nodes..].iter().flat_map(|node| match &node.role {
            Role::Player(rules) => &rules[..],
            _ => &[],
        });
        let triggers = (marks.links..model.links.len())
            .filter(|row| matches!(model.kind(LinkId(*row as u32)), Kind::Trigger | Kind::ReverseTrigger));
        let named: Vec<_> = rules
            .flat_map(|rule| rule.1.clone())
            .chain(triggers.map(|row| model.links[row].to))
            .collect();
        for target in named {
            if let Target::Node(node) = target
                && model.kind(node) == Kind::TokenSource
                && model.element(node).get("mode").is_none()
            {
                model.nodes[node].mode = Mode::Passive;
            }
        }
        // A connection that is at fault is missing from its nodes, which is no further fault.
        let faulty = self.attach_links(marks);
        let lacking = self.ends_of(&faulty);
        // Only a model with all of the scene's agents, templates too, has every modifier.
        if faulty.is_empty() && marks.nodes == 0 && self.model.agents.len() == self.scene.agents.len() {
            self.refuse_negative_amounts(marks);
        }
        for node in self.model.touched_nodes(marks) {
            self.connect_node(node, lacking.as_ref().is_some_and(|ends| !ends.contains(&node.into())));
        }
        // A copy of a template may attach anything to anything, in the middle of a run.
        if self.problems.is_empty() && faulty.is_empty() && self.scene.agents.iter().all(|agent| !agent.template) {
            self.model.find_shortcuts();
        }
    }

    fn connect_node(&mut self, id: NodeId, is_whole: bool) {
        let model = &mut *self.model;
        let (name, span, node) = (
            model.name(id).to_owned(),
            model.element(id).name_span.clone(),
            &mut model.nodes[id],
        );
        let (inputs, outputs) = (node.inputs.len(), node.outputs.len());
        node.acts_first = matches!(node.role, Role::Player(_)) || (matches!(node.role, Role::Gate(_)) && inputs == 0);
        node.has_activators = !node.activators.is_empty();
        node.has_triggers = !(node.triggers.is_empty() && node.reverse_triggers.is_empty());
        for input in &node.inputs {
            let link = &mut model.links[*input];
            link.can_close |= !node.activators.is_empty();
            link.intake = intake(&node.role);
            // Gates and converters raise their triggers when they act.
            link.is_awaited = !node.triggers.is_empty() && !matches!(node.role, Role::Gate(_) | Role::Converter);
        }
        let fault = match &mut node.role {
            Role::Pool { .. } => {
                node.pushes |= inputs == 0;
                None
            }
            Role::Trader if inputs != outputs => Some(format!(
                "the trader `{name}` has {inputs} inputs and {outputs} outputs, but needs as many of each"
            )),
            Role::Trader => {
                // What a trader hands to a gate or a queue must be whole tokens.
                for (input, output) in node.inputs.iter().zip(&node.outputs) {
                    model.links[*input].fractional &= !model.links[*output].needs_whole_tokens;
                }
                None
            }
            Role::Delay { .. } if outputs != 1 => Some(format!(
                "the delay `{name}` has {outputs} outputs, but needs exactly one, whose formula is the wait"
            )),
            Role::Gate(gate) => {
                let mut rules = node.outputs.iter().map(|link| match model.links[*link].label {
                    Label::Number(_) => BranchRule::Weights,
                    Label::Chance { .. } => BranchRule::Percentages,
                    _ => BranchRule::Conditions,
                });
                gate.rule = rules.next().unwrap_or(BranchRule::Weights);
                if let Some(other) = rules.find(|rule| *rule != gate.rule) {
                    let mix = format!("{:?} and {other:?}", gate.rule).to_lowercase();
                    Some(format!(
                        "the branches of the gate `{name}` mix {mix}; use one kind for all"
                    ))
                } else {
                    let has_flow = node.outputs.iter().any(|link| model.links[*link].is_flow);
                    (inputs == 0 && has_flow).then(|| {
                        format!("the gate `{name}` has no incoming flow, so no flow can leave it; use a `Trigger`")
                    })
                }
            }
            _ => None,
        };
        if let Some(fault) = fault.filter(|_| is_whole) {
            self.error(&span, fault);
        }
    }
}

fn intake(role: &Role) -> Intake {
    match role {
        Role::Pool { capacity: None, .. } => Intake::Pool,
        Role::Drain => Intake::Drain,
        Role::Converter => Intake::Converter,
        Role::Gate(_) | Role::Delay { .. } => Intake::Passage,
        _ => Intake::Limited,
    }
}

impl Model {
    /// The new nodes, and the older ones at the ends of new connections.
    pub(super) fn touched_nodes(&self, marks: Marks) -> Vec<NodeId> {
        let ends = self.links[marks.links..]
            .iter()
            .flat_map(|link| [link.from, link.receiver]);
        let mut nodes: Vec<_> = ends.filter(|node| (node.0 as usize) < marks.nodes).collect();
        nodes.sort_unstable();
        nodes.dedup();
        nodes.extend((marks.nodes..self.nodes.len()).map(|row| NodeId(row as u32)));
        nodes
    }
}

pub(super) fn target(id: ElementId) -> Target {
    match id.section {
        Section::Blocks => Target::Source(BlockId(id.row)),
        Section::Nodes => Target::Node(NodeId(id.row)),
        _ => Target::Link(LinkId(id.row)),
    }
}
