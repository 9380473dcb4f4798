//! Works out at load what cannot happen to each node and connection, so that a step need not look for it.
//!
//! Each is judged by its own settings and those of its neighbours, and no result depends on the judgement.

use super::*;
use crate::formula::Expr;

impl Model {
    /// Specialises the elements after the marks, and undoes what their connections make untrue of older ones.
    pub(super) fn specialise(&mut self, marks: Marks) {
        for row in marks.links..self.links.len() {
            self.links[row].fixed_test = fixed_test(&self.links[row]);
            self.note_extension(LinkId(row as u32), marks);
        }
        for id in (marks.nodes..self.nodes.len()).map(|row| NodeId(row as u32)) {
            // An agent that is created later may change such a neighbour again.
            if self.neighbours(id).any(|neighbour| self.nodes[neighbour].is_extended) {
                continue;
            }
            self.nodes[id].has_simple_flows = self.has_simple_flows(&self.nodes[id]);
            self.nodes[id].cannot_loop = self.cannot_loop(&self.nodes[id]);
            let node = &mut self.nodes[id];
            if let Role::Gate(gate) = &mut node.role {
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
                other.has_simple_flows = false;
                other.cannot_loop = false;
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

fn fixed_test(activator: &LinkSpec) -> Option<(NodeId, Condition)> {
    let Expr::Read(Read::Stock(origin)) = activator.origin.as_ref()?.expr else {
        return None;
    };
    let condition = activator
        .fixed_condition()
        .filter(|_| activator.activators.is_empty())?;
    Some((origin, condition))
}

fn fixed_odds<'a>(gate: &GateSpec, branches: impl Iterator<Item = &'a LinkSpec>) -> Option<Odds> {
    let number = |link: &LinkSpec| {
        link.fixed_number()
            .filter(|_| !link.can_be_blocked && link.only.is_none())
    };
    let numbers: Vec<f64> = branches.map(number).collect::<Option<_>>()?;
    (gate.stream).map(|_| Odds::new(gate.rule, numbers.iter().map(|number| number.max(0.0))))
}
