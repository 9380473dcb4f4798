//! Trigger gates and sorting gates. Both pick their branches in `branches`.

use super::branches::{Branch, Branches};
use super::credit::WHOLE;
use super::modifier::Quantity;
use super::{Flows, General};
use crate::engine::{BranchView, Fallible, Happening, Sim};
use crate::model::{BranchRule, ColorId, Condition, GateSpec, Label, LinkId, NodeId, NodeSpec, Role};

/// A gate's place in its cycle. Credits and the bag are kept on its branches.
#[derive(Default)]
pub(in crate::engine) struct GateRow {
    /// The branch whose turn it is, and how often running it has been taken.
    pub(super) turn: LinkId,
    pub(super) taken: f64,
    /// What an action costs in credit, if its weights act as shares.
    pub(super) action_cost: i128,
    /// How many tokens have come in the step `counted_in`.
    counted: f64,
    counted_in: u64,
}

impl Sim<'_> {
    /// The branches that are there for tokens of a colour, each with its number or its condition.
    #[inline]
    fn open_branches(&mut self, spec: &NodeSpec, color: Option<ColorId>, branches: &mut Branches) -> Fallible {
        for id in &spec.outputs {
            let link = &self.specs.links[*id];
            let is_closed = link.can_be_blocked
                && !(self.is_usable::<General>(*id, link)? && (!link.is_flow || self.is_open(link.receiver)?));
            if is_closed || link.only.zip(color).is_some_and(|(only, color)| only != color) {
                continue;
            }
            let (number, condition) = match &link.label {
                Label::Number(weight) => (self.bounded(link, weight, Quantity::Amount)?, Condition::Else),
                Label::Chance { points, tries, .. } => {
                    (self.bounded(link, points, Quantity::Points)? * tries, Condition::Else)
                }
                _ => (0.0, self.condition(link)?),
            };
            branches.push(Branch {
                link: *id,
                number: if number > 0.0 { number } else { 0.0 },
                condition,
                actions: 0.0,
            });
        }
        Ok(())
    }

    /// Where one branch of a gate stands.
    pub(in crate::engine) fn view_of_branch(&self, node: NodeId, branch: LinkId) -> BranchView {
        let (spec, row, credit) = (&self.specs.nodes[node], &self.gates[node], self.links[branch].credit);
        let Role::Gate(gate) = &spec.role else {
            return BranchView::Stateless;
        };
        let turn = spec.outputs.iter().find(|link| **link >= row.turn);
        match (gate.rule, gate.stream) {
            (BranchRule::Weights, None) if row.action_cost > 0 => {
                BranchView::Credit(credit as f64 / row.action_cost as f64)
            }
            (BranchRule::Weights, None) => BranchView::Turn((turn == Some(&branch)).then_some(row.taken)),
            (BranchRule::Weights, Some(_)) if spec.acts_in_gates_stage => BranchView::Drawn(credit as u64),
            (BranchRule::Percentages, None) => BranchView::Credit(credit as f64 / WHOLE as f64),
            _ => BranchView::Stateless,
        }
    }

    pub(super) fn act_as_trigger_gate(&mut self, node: NodeId, spec: &NodeSpec) -> Fallible {
        let Role::Gate(gate) = &spec.role else { return Ok(()) };
        // Whole weights go into a bag, so only percentages have the same odds each time.
        if let (Some((stream, odds)), BranchRule::Percentages) = (&gate.fixed_odds, gate.rule) {
            let branch = odds.draw(&mut self.run.streams[*stream as usize]);
            return self.trigger_along(spec.outputs.get(branch).copied(), spec);
        }
        let mut branches = Branches::new();
        self.open_branches(spec, None, &mut branches)?;
        self.pick(node, gate, &mut branches, 1.0, self.run.step as f64)?;
        let picked = branches.iter().filter(|branch| branch.actions > 0.0);
        self.trigger_along(picked.map(|branch| branch.link), spec)
    }

    /// Fires the targets of some of a trigger gate's branches, and of its other triggers.
    #[inline]
    fn trigger_along(&mut self, branches: impl IntoIterator<Item = LinkId>, spec: &NodeSpec) -> Fallible {
        for id in branches.into_iter().chain(spec.triggers.iter().copied()) {
            if self.is_link_open(id)? {
                self.show(|| Happening::Triggered(id.into()));
                self.trigger_now(self.specs.links[id].to);
            }
        }
        Ok(())
    }

    /// Passes tokens on along a sorting gate's branches.
    #[inline(always)]
    pub(super) fn sort<F: Flows>(
        &mut self,
        node: NodeId,
        spec: &NodeSpec,
        gate: &GateSpec,
        tokens: f64,
        color: ColorId,
    ) -> Fallible {
        let (Some((stream, odds)), 1.0) = (&gate.fixed_odds, tokens) else {
            return self.share_out(node, spec, gate, tokens, color);
        };
        let branch = odds.draw(&mut self.run.streams[*stream as usize]);
        self.raise_for_color(spec, color)?;
        match spec.outputs.get(branch) {
            Some(id) => self.take_branch::<F>(*id, 1.0, color)?,
            None => self.nodes[node].lost += 1.0,
        }
        Ok(())
    }

    #[inline(never)]
    fn share_out(&mut self, node: NodeId, spec: &NodeSpec, gate: &GateSpec, tokens: f64, color: ColorId) -> Fallible {
        let mut branches = Branches::new();
        self.open_branches(spec, Some(color), &mut branches)?;
        let row = &mut self.gates[node];
        if std::mem::replace(&mut row.counted_in, self.run.step) != self.run.step {
            row.counted = 0.0;
        }
        let first = row.counted + 1.0;
        row.counted += tokens;
        self.nodes[node].lost += self.pick(node, gate, &mut branches, tokens, first)?;
        self.raise_for_color(spec, color)?;
        for branch in branches.iter().filter(|branch| branch.actions > 0.0) {
            self.take_branch::<General>(branch.link, branch.actions, color)?;
        }
        Ok(())
    }

    #[inline(always)]
    fn raise_for_color(&mut self, spec: &NodeSpec, color: ColorId) -> Fallible {
        if !spec.has_triggers {
            return Ok(());
        }
        for id in &spec.triggers {
            if self.specs.links[*id].only.is_none_or(|only| only == color) {
                self.raise_later(&[*id])?;
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn take_branch<F: Flows>(&mut self, id: LinkId, tokens: f64, color: ColorId) -> Fallible {
        let link = &self.specs.links[id];
        if F::ARE_FINAL || link.is_flow {
            self.deliver::<F>(id, link, tokens, color, true)
        } else {
            self.raise_later(&[id])
        }
    }
}
