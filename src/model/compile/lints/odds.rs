//! Warns of weights that look like a slip, and of conditions that no roll meets.

use super::Lints;
use crate::formula::{Expr, Op, near};
use crate::model::{BranchRule, Condition, GateSpec, LinkId, NodeId, NodeSpec, Read, Role};

/// How near 1 the total of some shares must come to be taken for a slip.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Suspect {
    AnyTotal,
    /// Within a tenth. Other totals are common on purpose, such as chances that leave some actions with no branch.
    NearlyWhole,
}

/// What looks wrong about some weights, as the end of a sentence about them.
pub(super) fn slip_in(weights: &[f64], suspect: Suspect) -> Option<String> {
    let is_rising = weights.is_sorted_by(|earlier, later| earlier < later);
    if let [first, .., last] = *weights
        && first > 0.0
        && is_rising
        && near::nearly_equal(last, 1.0)
    {
        return Some(
            "rise to 100%, like running totals, but each is taken as a share of its own. Give each its own part."
                .into(),
        );
    }
    let total: f64 = weights.iter().sum();
    let is_nearly_whole = weights.len() > 1 && Op::Greater.holds(total, 0.9) && Op::Less.holds(total, 1.1);
    let is_slip = weights.iter().all(|weight| *weight < 1.0)
        && (total - 1.0).abs() > 1e-9
        && (is_nearly_whole || suspect == Suspect::AnyTotal);
    let percent = near::round(total * 1e9) / 1e7;
    is_slip.then(|| format!("look like shares, but total {percent}%, not 100%. Check them for a slip."))
}

/// What looks wrong about the weights of a `choice` in a formula.
pub(in crate::model::compile) fn slip_in_choice(expr: &Expr<Read>) -> Option<String> {
    let mut slip = None;
    expr.visit(&mut |part| {
        if let Expr::Choice(lists) = part
            && let Some(weights) = lists.get(1).and_then(Expr::numbers)
        {
            slip = slip.take().or_else(|| slip_in(&weights, Suspect::NearlyWhole));
        }
    });
    slip
}

impl Lints<'_> {
    pub(super) fn gates(&mut self) {
        for (node, id) in self.model.nodes.iter().zip((0..).map(NodeId)) {
            match &node.role {
                Role::Gate(gate) if gate.rule == BranchRule::Conditions => self.conditions(id, node, gate),
                Role::Gate(gate) => self.shares(id, node, gate),
                _ => {}
            }
        }
    }

    fn shares(&mut self, id: NodeId, node: &NodeSpec, gate: &GateSpec) {
        let whole = if gate.rule == BranchRule::Percentages {
            100.0
        } else {
            1.0
        };
        let share = |link: &LinkId| Some(self.model.links[*link].fixed_number()? / whole);
        let shares: Option<Vec<f64>> = node.outputs.iter().map(share).collect();
        if let Some(slip) = shares.and_then(|shares| slip_in(&shares, Suspect::NearlyWhole)) {
            let name = self.model.name(id);
            self.warn("shares", id, format!("The branches of `{name}` {slip}"));
        }
    }

    fn conditions(&mut self, id: NodeId, node: &NodeSpec, gate: &GateSpec) {
        let rolls = match gate.die.constant() {
            _ if gate.stream.is_none() => None,
            Some(faces) => Some([1.0, faces]),
            None => gate.die.expr.range_of_dice(),
        };
        let Some([least, most]) = rolls else { return };
        for link in &node.outputs {
            if self.model.links[*link]
                .fixed_condition()
                .is_some_and(|condition| !can_be_met(condition, least, most))
            {
                let message = format!(
                    "The die of `{}` shows {least} to {most}, so the branch `{}` is never taken. Change its condition, or the `die`.",
                    self.model.name(id),
                    self.model.name(*link)
                );
                self.warn("never_fires", *link, message);
            }
        }
    }
}

/// Whether a condition holds for some roll, where rolls go from `least` to `most` in ones.
fn can_be_met(condition: Condition, least: f64, most: f64) -> bool {
    let (Condition::Compare(_, bound) | Condition::Between(bound, _)) = condition else {
        return true;
    };
    let first_from_bound = least + near::ceil(bound - least).clamp(0.0, most - least);
    [least, most, first_from_bound]
        .into_iter()
        .any(|roll| condition.holds(roll))
}
