//! Works out at load what cannot happen to each node, so that a step need not look for it.

use super::*;
use crate::formula::{Expr, Op, near};

impl Model {
    /// Call this only when no connection can be added any more.
    pub(super) fn find_shortcuts(&mut self) {
        for id in (0..self.nodes.len() as u32).map(NodeId) {
            let (is_simple, window) = (self.is_simple(&self.nodes[id]), self.window(&self.nodes[id].activators));
            let is_last = self.is_last(&self.nodes[id]);
            let node = &mut self.nodes[id];
            (node.is_simple, node.is_last, node.window) = (is_simple, is_last, window);
            if let Role::Gate(gate) = &mut node.role {
                gate.odds = odds(gate, node.outputs.iter().map(|link| &self.links[*link]));
            }
        }
    }

    fn is_last(&self, node: &NodeSpec) -> bool {
        node.outputs
            .iter()
            .map(|link| &self.links[*link])
            .all(|link| match link.intake {
                Intake::Pool | Intake::Drain => true,
                _ => {
                    let next = &self.nodes[link.receiver];
                    matches!((&node.role, &next.role), (Role::Converter, Role::Gate(_))) && self.is_last(next)
                }
            })
    }

    fn is_simple(&self, node: &NodeSpec) -> bool {
        let is_whole = |link: &LinkSpec| link.asks_whole && !link.fractional;
        let pulls = || {
            node.inputs.iter().map(|link| &self.links[*link]).all(|link| {
                let is_open = link.activators.is_empty() && self.nodes[link.from].activators.is_empty();
                is_free(link) && is_whole(link) && is_open && !link.is_fed
            })
        };
        let outputs = || node.outputs.iter().map(|link| &self.links[*link]);
        let pushes = || outputs().all(|link| is_free(link) && is_whole(link) && !link.can_close);
        self.colors.len() == 1
            && match node.role {
                Role::Source | Role::Pool { .. } | Role::Drain if node.pushes => pushes(),
                Role::Pool { .. } | Role::Drain => pulls(),
                Role::Converter => pulls() && pushes(),
                Role::Gate(_) => {
                    let is_skipped = |link: &LinkId| self.links[*link].is_fed;
                    !node.pushes && outputs().all(is_free) && (node.inputs.iter().all(is_skipped) || pulls())
                }
                _ => false,
            }
    }

    fn window(&self, activators: &[LinkId]) -> Option<(NodeId, [f64; 2])> {
        let mut windows = activators.iter().map(|link| window_of(&self.links[*link]));
        let first = windows.next()??;
        windows.try_fold(first, |(pool, [low, high]), next| {
            let (_, [other_low, other_high]) = next.filter(|next| next.0 == pool)?;
            Some((pool, [low.max(other_low), high.min(other_high)]))
        })
    }
}

/// Whether a flow's target takes all that comes, and is not waiting for it.
fn is_free(link: &LinkSpec) -> bool {
    link.intake != Intake::Limited && !link.is_awaited && link.only.is_none()
}

fn window_of(activator: &LinkSpec) -> Option<(NodeId, [f64; 2])> {
    let is_left_alone = activator.activators.is_empty() && activator.modifiers.is_empty();
    let (Expr::Read(Read::Stock(pool)), Label::Compare(op, bound), true) =
        (&activator.origin.as_ref()?.expr, &activator.label, is_left_alone)
    else {
        return None;
    };
    let [low, high] = near::equals_of(bound.constant()?)?;
    let window = match op {
        Op::Less => [f64::NEG_INFINITY, low.next_down()],
        Op::AtMost => [f64::NEG_INFINITY, high],
        Op::Greater => [high.next_up(), f64::INFINITY],
        Op::AtLeast => [low, f64::INFINITY],
        Op::Equal => [low, high],
        _ => return None,
    };
    Some((*pool, window))
}

/// The running totals of a random gate's chances, if its branches never change.
fn odds<'a>(gate: &GateSpec, branches: impl Iterator<Item = &'a LinkSpec>) -> Option<smallvec::SmallVec<[u64; 4]>> {
    let mut total = 0.0;
    let running = branches.map(|link| {
        total += match &link.label {
            _ if !link.is_plain || link.can_close || link.only.is_some() => return None,
            Label::Number(weight) => weight.constant()?.max(0.0),
            Label::Chance { points, tries, .. } => (points.constant()? * tries).max(0.0),
            _ => return None,
        };
        Some(total)
    });
    let running: Vec<_> = running.collect::<Option<_>>()?;
    let whole = if gate.rule == BranchRule::Percentages {
        total.max(100.0)
    } else {
        total
    };
    (gate.stream.is_some() && whole.is_normal()).then(|| {
        running
            .iter()
            .map(|part| (part / whole * (1u64 << 53) as f64).ceil() as u64)
            .collect()
    })
}
