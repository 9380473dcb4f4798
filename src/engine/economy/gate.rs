//! Trigger gates and sorting gates. Both pick their branches in `branches`.

use rand::Rng;

use super::branches::{Branch, Branches};
use super::state::{Aim, Condition};
use crate::engine::{Fallible, Happening, Sim};
use crate::model::{ColorId, GateSpec, Label, LinkId, NodeId, NodeSpec, Role};

/// A gate's place in its cycle. Credits and the bag are kept on its branches.
#[derive(Default)]
pub(in crate::engine) struct GateRow {
    /// The branch whose turn it is, and how often running it has been taken.
    pub(in crate::engine) turn: LinkId,
    pub(in crate::engine) taken: f64,
    /// What an action costs in credit, if its weights act as shares.
    pub(super) action_cost: i128,
    /// A step, and how many tokens have come in it.
    numbered: (u64, f64),
}

impl Sim<'_> {
    /// The branches that are there for tokens of a colour, each with its number or its condition.
    #[inline(always)]
    fn open_branches(&mut self, spec: &NodeSpec, color: Option<ColorId>, branches: &mut Branches) -> Fallible {
        for id in &spec.outputs {
            let link = &self.specs.links[*id];
            let is_closed = link.can_close
                && !(self.is_usable::<false>(*id, link)? && (!link.is_flow || self.is_open(link.receiver)?));
            if is_closed || link.only.zip(color).is_some_and(|(only, color)| only != color) {
                continue;
            }
            let (number, condition) = match &link.label {
                Label::Number(weight) => (self.bounded(link, weight, Aim::Amount)?, Condition::Else),
                Label::Chance { points, tries, .. } => {
                    (self.bounded(link, points, Aim::Points)? * tries, Condition::Else)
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

    pub(super) fn act_as_trigger_gate(&mut self, node: NodeId, spec: &NodeSpec) -> Fallible {
        let Role::Gate(gate) = &spec.role else { return Ok(()) };
        let mut branches = Branches::new();
        self.open_branches(spec, None, &mut branches)?;
        self.pick(node, gate, &mut branches, 1.0, self.run.step as f64)?;
        let picked = branches
            .iter()
            .filter(|branch| branch.actions > 0.0)
            .map(|branch| branch.link);
        for id in picked.chain(spec.triggers.iter().copied()) {
            if self.is_link_open(id)? {
                self.show(|| Happening::Triggered(id.into()));
                self.trigger_now(self.specs.links[id].to);
            }
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn sort<const SIMPLE: bool>(
        &mut self,
        node: NodeId,
        spec: &NodeSpec,
        gate: &GateSpec,
        tokens: f64,
        color: ColorId,
    ) -> Fallible {
        let (Some(odds), Some(stream), 1.0) = (&gate.odds, gate.stream, tokens) else {
            return self.share_out(node, spec, gate, tokens, color);
        };
        let draw = self.run.streams[stream as usize].next_u64() >> 11;
        self.raise_for_color(spec, color)?;
        let branch = match odds[..] {
            [first, second] => usize::from(first <= draw) + usize::from(second <= draw),
            _ => odds.partition_point(|odds| *odds <= draw),
        };
        match spec.outputs.get(branch) {
            Some(id) => self.take_branch::<SIMPLE>(*id, 1.0, color)?,
            None => self.nodes[node].lost += 1.0,
        }
        Ok(())
    }

    #[inline(never)]
    fn share_out(&mut self, node: NodeId, spec: &NodeSpec, gate: &GateSpec, tokens: f64, color: ColorId) -> Fallible {
        let mut branches = Branches::new();
        self.open_branches(spec, Some(color), &mut branches)?;
        let (step, before) = &mut self.gates[node].numbered;
        let first = if *step == self.run.step { *before + 1.0 } else { 1.0 };
        (*step, *before) = (self.run.step, first - 1.0 + tokens);
        self.nodes[node].lost += self.pick(node, gate, &mut branches, tokens, first)?;
        self.raise_for_color(spec, color)?;
        for branch in branches.iter().filter(|branch| branch.actions > 0.0) {
            self.take_branch::<false>(branch.link, branch.actions, color)?;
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
    fn take_branch<const SIMPLE: bool>(&mut self, id: LinkId, tokens: f64, color: ColorId) -> Fallible {
        let link = &self.specs.links[id];
        if link.is_flow {
            self.deliver::<SIMPLE>(id, link, tokens, color, true)
        } else {
            self.raise_later(&[id])
        }
    }
}
