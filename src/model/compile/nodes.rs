//! Compiles economy nodes, and checks each against the connections that it ends up with.

use super::faults::formula_at;
use super::scope::Reach;
use super::*;
use crate::scene::spec::{Node, PoolAction};

impl Compiler<'_> {
    pub(super) fn color(&self, name: Option<&Text>) -> Option<ColorId> {
        let index = self.model.colors.get_index_of(&name?.text)?;
        Some(ColorId(index as u32))
    }

    pub(super) fn node(&mut self, element: &Element, node: &Node) {
        let action = element.spec.action();
        let node = NodeSpec {
            role: self.role(node),
            mode: match element.spec.mode() {
                Some(spec::Mode::Automatic) => Mode::Automatic,
                Some(spec::Mode::Interactive) => Mode::Interactive,
                Some(spec::Mode::Enabling) => Mode::Enabling,
                None if matches!(element.kind, Kind::Player | Kind::TokenSource) => Mode::Automatic,
                Some(spec::Mode::Passive) | None => Mode::Passive,
            },
            all_or_nothing: matches!(action, Some(PoolAction::PullAll | PoolAction::PushAll)),
            pushes: matches!(action, Some(PoolAction::PushAny | PoolAction::PushAll))
                || element.kind == Kind::TokenSource,
            acts_first: false,
            is_simple: false,
            is_last: false,
            is_converter: element.kind == Kind::Converter,
            has_activators: false,
            has_triggers: false,
            has_watchers: false,
            window: None,
            color: self.color(element.spec.color()).unwrap_or(ColorId::PLAIN),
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

    fn role(&mut self, node: &Node) -> Role {
        match node {
            Node::Pool(pool) => {
                let Own::<spec::Pool> {
                    start,
                    capacity,
                    overflow,
                    // Every node's action is read in one place.
                    action: _,
                } = pool.own();
                Role::Pool {
                    start: self.field(start, "start", Reach::Params).map(Box::new),
                    capacity: self.field(capacity, "capacity", Reach::Run).map(Box::new),
                    spills: *overflow == Some(spec::Overflow::Drain),
                }
            }
            Node::Source(_) => Role::Source,
            Node::Drain(_) => Role::Drain,
            Node::Gate(gate) => {
                let Own::<spec::Gate> { random, die } = gate.own();
                let die = self.field_or(die, "die", Reach::Run, 6.0);
                self.require_whole(&die, 1.0);
                Role::Gate(Box::new(GateSpec {
                    rule: BranchRule::Weights,
                    stream: random.then(|| self.stream("random")),
                    die,
                    odds: None,
                }))
            }
            Node::Converter(_) => Role::Converter,
            Node::Trader(_) => Role::Trader,
            Node::Delay(delay) => {
                let Own::<spec::TokenDelay> { queue } = delay.own();
                Role::Delay { queue: *queue }
            }
            Node::Register(register) => Role::Register(Box::new(self.register(register))),
            Node::End(end) => {
                let Own::<spec::End> { when } = end.own();
                Role::End(self.field(when, "when", Reach::Run).map(Box::new))
            }
            Node::Player(player) => {
                let Own::<spec::Player> { rules } = player.own();
                let rules = rules.iter().enumerate();
                Role::Player(rules.map(|(index, rule)| self.rule(rule, index)).collect())
            }
            Node::Copy(_) => unreachable!("the blueprint has the copy's nodes in its place"),
        }
    }

    fn register(&mut self, register: &spec::Register) -> RegisterSpec {
        let Own::<spec::Register> {
            formula,
            value,
            step,
            min,
            max,
        } = register.own();
        self.at_most_one(&[formula_at("formula", formula), formula_at("value", value)]);
        let follows = self.field(formula, "formula", Reach::Run);
        RegisterSpec {
            formula: follows.unwrap_or_else(|| self.field_or(value, "value", Reach::Params, 0.0)),
            step: formula
                .is_none()
                .then(|| self.field_or(step, "step", Reach::Params, 1.0)),
            min: self.field(min, "min", Reach::Run),
            max: self.field(max, "max", Reach::Run),
        }
    }

    fn rule(&mut self, rule: &spec::Rule, index: usize) -> (Formula, Vec<Target>) {
        let Own::<spec::Rule> { when, fire } = rule.own();
        let when = self.field_or(when, &format!("rules[{index}]"), Reach::Run, 1.0);
        let can_fire = |kind: Kind| can_end(Kind::Trigger, kind);
        let what = "node that fires, or process source";
        let fired = fire
            .iter()
            .flat_map(|name| self.all_named(name, &name.span, what, can_fire));
        (when, fired.map(target).collect())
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
                && model.element(node).spec.mode().is_none()
            {
                model.nodes[node].mode = Mode::Passive;
            }
        }
        // A connection that is at fault is missing from its nodes, which is no further fault.
        let faulty = self.attach_links(marks);
        let lacking = self.ends_of(&faulty);
        // Only a model with all of the scene's agents, templates too, has every modifier.
        if faulty.is_empty() && self.has_every_agent {
            self.refuse_negative_amounts(marks);
        }
        for node in self.model.touched_nodes(marks) {
            self.connect_node(node, lacking.as_ref().is_some_and(|ends| !ends.contains(&node.into())));
        }
        // An agent that is created may attach anything to anything, in the middle of a run.
        if self.problems.is_empty() && faulty.is_empty() && !self.model.can_grow {
            self.model.find_shortcuts();
        }
    }

    fn connect_node(&mut self, id: NodeId, is_whole: bool) {
        let span = &self.turn_to_element(id.into()).name_span;
        let model = &mut *self.model;
        let name = model.blueprint[ElementId::from(id)].path.clone();
        let node = &mut model.nodes[id];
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
            self.error(span, fault);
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
