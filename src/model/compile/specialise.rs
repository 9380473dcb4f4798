//! Works out at load what cannot happen to each node and connection, so that a step need not look for it.
//!
//! Each is judged by its own settings and those of its neighbours, and no result depends on the judgement.

use super::*;
use crate::formula::Expr;

impl Model {
    /// Specialises the elements after the marks, and undoes what their connections make untrue of older ones.
    pub(super) fn specialise(&mut self, marks: Marks) {
        for row in marks.links..self.links.len() {
            let link = &mut self.links[row];
            link.fixed_test = fixed_test(link);
            link.fixed_amount = link.fixed_number().filter(|_| link.asks_whole).unwrap_or(0.0);
            self.note_extension(LinkId(row as u32), marks);
        }
        for id in (marks.nodes..self.nodes.len()).map(|row| NodeId(row as u32)) {
            // An agent that is created later may change such a neighbour again.
            if self.neighbours(id).any(|neighbour| self.nodes[neighbour].is_extended) {
                continue;
            }
            let node = &self.nodes[id];
            let (shortcut, idling, cannot_loop) = (self.shortcut(node), self.idling(id), self.cannot_loop(node));
            let is_simple = self.has_simple_flows(node);
            if idling != Idling::Never {
                for awaited in Vec::from_iter(self.values_awaited_by(id)) {
                    self.nodes[awaited].dependents.push(id);
                }
            }
            let node = &mut self.nodes[id];
            node.shortcut = shortcut;
            node.idling = idling;
            node.cannot_loop = cannot_loop;
            node.first_input = node.inputs.first().copied().unwrap_or_default();
            node.first_output = node.outputs.first().copied().unwrap_or_default();
            if let [activator] = node.activators[..] {
                node.sole_test = self.links[activator].fixed_test;
            }
            if let Role::Gate(gate) = &mut node.role {
                node.is_final_gate = is_simple && cannot_loop;
                gate.fixed_odds = fixed_odds(gate, node.outputs.iter().map(|link| &self.links[*link]));
            }
        }
    }

    /// Takes back the specialisation of the older elements that a new connection acts on.
    fn note_extension(&mut self, mut id: LinkId, marks: Marks) {
        while let Target::Link(target) = self.links[id].to {
            self.links[target].fixed_test = None;
            id = target;
        }
        let ends = [self.links[id].from, self.links[id].receiver];
        for node in ends.into_iter().filter(|node| (node.0 as usize) < marks.nodes) {
            if std::mem::replace(&mut self.nodes[node].is_extended, true) {
                continue;
            }
            for other in Vec::from_iter(self.neighbours(node).chain([node])) {
                let other = &mut self.nodes[other];
                other.shortcut = Shortcut::None;
                other.idling = Idling::Never;
                other.is_final_gate = false;
                other.cannot_loop = false;
                other.sole_test = None;
                if let Role::Gate(gate) = &mut other.role {
                    gate.fixed_odds = None;
                }
            }
        }
    }

    fn neighbours(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        let origins = self.nodes[node].inputs.iter().map(|link| self.links[*link].from);
        origins.chain(self.nodes[node].outputs.iter().map(|link| self.links[*link].receiver))
    }

    fn cannot_loop(&self, node: &NodeSpec) -> bool {
        node.outputs.iter().map(|link| &self.links[*link]).all(|link| {
            let next = &self.nodes[link.receiver];
            match (link.intake, &node.role, &next.role) {
                (Intake::Pool | Intake::Drain, ..) => true,
                (_, Role::Converter, Role::Gate(_)) => self.cannot_loop(next),
                _ => false,
            }
        })
    }

    fn shortcut(&self, node: &NodeSpec) -> Shortcut {
        match node.role {
            _ if !self.has_simple_flows(node) => Shortcut::None,
            Role::Converter if node.all_or_nothing && self.has_fixed_inputs(node) && self.cannot_loop(node) => {
                match (node.inputs.len(), node.outputs.len()) {
                    (1, 1) => Shortcut::SingleConversion,
                    _ => Shortcut::FixedConversion,
                }
            }
            Role::Converter => Shortcut::Conversion,
            _ if node.all_or_nothing => Shortcut::None,
            Role::Source if node.pushes && node.outputs.len() == 1 => Shortcut::Supply,
            _ if node.pushes => Shortcut::Push,
            _ if node.inputs.len() == 1 => Shortcut::SinglePull,
            _ => Shortcut::Pull,
        }
    }

    /// Whether it has inputs, and each always asks for the same amount, from a pool of its own.
    fn has_fixed_inputs(&self, node: &NodeSpec) -> bool {
        let mut origins = HashSet::new();
        let is_fixed = |link: &LinkSpec| link.fixed_amount > 0.0 && !link.from_source && origins.insert(link.from);
        !node.inputs.is_empty() && node.inputs.iter().map(|link| &self.links[*link]).all(is_fixed)
    }

    fn idling(&self, id: NodeId) -> Idling {
        let node = &self.nodes[id];
        let has_fixed_activators = || node.activators.iter().all(|id| self.links[*id].fixed_test.is_some());
        match &node.role {
            _ if node.mode != Mode::Automatic => Idling::Never,
            Role::Player(rules) if !node.has_triggers && rules.iter().all(|rule| rule.when.can_be_watched()) => {
                Idling::BlockedOrStarved
            }
            _ if node.acts_in_gates_stage || !has_fixed_activators() => Idling::Never,
            _ if self.starves_quietly(id) => Idling::BlockedOrStarved,
            _ if node.activators.is_empty() => Idling::Never,
            _ => Idling::Blocked,
        }
    }

    /// Whether a firing that finds no tokens draws nothing, raises nothing and leaves no trace.
    fn starves_quietly(&self, id: NodeId) -> bool {
        let node = &self.nodes[id];
        let is_quiet = |link: &LinkId| {
            let link = &self.links[*link];
            let has_fixed_room = match &self.nodes[link.receiver].role {
                Role::Pool { capacity, .. } => capacity.as_ref().is_none_or(|most| most.constant().is_some()),
                _ => true,
            };
            let other = if link.from == id { link.receiver } else { link.from };
            let is_open = link.activators.is_empty() && self.nodes[other].activators.is_empty();
            link.fixed_amount > 0.0 && !link.is_skipped_by_pulls && is_open && has_fixed_room
        };
        let can_starve = match &node.role {
            Role::Source => false,
            Role::Machine(machine) => machine.slots.constant().is_some(),
            Role::Trader => node.outputs.iter().all(|id| self.links[*id].activators.is_empty()),
            _ => true,
        };
        let raises = !node.reverse_triggers.is_empty() || (node.inputs.is_empty() && node.has_triggers);
        can_starve && !raises && node.own_flows().iter().all(is_quiet)
    }

    /// The nodes whose values decide whether a node that [idles](Idling) can do anything.
    pub(crate) fn values_awaited_by(&self, id: NodeId) -> impl Iterator<Item = NodeId> {
        let node = &self.nodes[id];
        let tested = node
            .activators
            .iter()
            .filter_map(|id| Some(self.links[*id].fixed_test?.0));
        let origins = node.own_flows().iter().map(|id| self.links[*id].from);
        // A machine waits for a slot too.
        let own = matches!(node.role, Role::Machine(_)).then_some(id);
        tested.chain(origins).chain(own)
    }

    fn has_simple_flows(&self, node: &NodeSpec) -> bool {
        let inputs = || node.inputs.iter().map(|link| &self.links[*link]);
        let outputs = || node.outputs.iter().map(|link| &self.links[*link]);
        let pulls = || {
            inputs().all(|link| {
                let is_open = link.activators.is_empty() && !self.nodes[link.from].can_be_blocked_for(node);
                is_free(link) && link.asks_whole && is_open && !link.is_skipped_by_pulls
            })
        };
        let pushes = || outputs().all(|link| is_free(link) && link.asks_whole && !link.can_be_blocked);
        match node.role {
            Role::Source | Role::Pool { .. } | Role::Drain if node.pushes => pushes(),
            Role::Pool { .. } | Role::Drain => pulls(),
            Role::Converter => pulls() && pushes(),
            Role::Gate(_) => outputs().all(is_free) && (inputs().all(|link| link.is_skipped_by_pulls) || pulls()),
            _ => false,
        }
    }
}

/// Whether a flow's target takes all that comes, and is not waiting for it.
fn is_free(link: &LinkSpec) -> bool {
    link.intake != Intake::Limited && !link.is_awaited && link.only.is_none()
}

fn fixed_test(activator: &LinkSpec) -> Option<(NodeId, Interval)> {
    let Expr::Read(Read::Stock(origin)) = activator.origin.as_ref()?.expr else {
        return None;
    };
    let condition = activator
        .fixed_condition()
        .filter(|_| activator.activators.is_empty())?;
    Some((origin, condition.interval()?))
}

fn fixed_odds<'a>(gate: &GateSpec, branches: impl Iterator<Item = &'a LinkSpec>) -> Option<(u32, Odds)> {
    let number = |link: &LinkSpec| {
        link.fixed_number()
            .filter(|_| !link.can_be_blocked && link.only.is_none())
    };
    let numbers: Vec<f64> = branches.map(number).collect::<Option<_>>()?;
    let stream = gate.stream?;
    Some((
        stream,
        Odds::new(gate.rule, numbers.iter().map(|number| number.max(0.0))),
    ))
}
