//! Activators, which block nodes and connections.

use super::modifier::Quantity;
use crate::engine::{Fallible, Sim};
use crate::model::{Condition, Label, LinkId, LinkSpec, NodeId, NodeSpec};

/// Whether an activator held, and for which view of the values that is known.
#[derive(Clone, Copy, Default)]
pub(super) struct Verdict {
    view: u64,
    holds: bool,
}

impl Sim<'_> {
    /// Whether a node may fire, give and take.
    #[inline(always)]
    pub(in crate::engine) fn is_open(&mut self, node: NodeId) -> Fallible<bool> {
        self.is_spec_open(node, &self.specs.nodes[node])
    }

    #[inline(always)]
    pub(super) fn is_spec_open(&mut self, node: NodeId, spec: &NodeSpec) -> Fallible<bool> {
        Ok(match spec.sole_test {
            _ if !spec.can_be_blocked => true,
            _ if self.nodes[node].has_ended => false,
            Some((origin, passing)) => passing.contains(self.nodes[origin].value()),
            None => self.activators_hold(&spec.activators)?,
        })
    }

    #[inline]
    pub(in crate::engine) fn is_link_open(&mut self, link: LinkId) -> Fallible<bool> {
        self.activators_hold(&self.specs.links[link].activators)
    }

    #[inline(always)]
    pub(in crate::engine) fn activators_hold(&mut self, activators: &[LinkId]) -> Fallible<bool> {
        for (place, id) in activators.iter().enumerate() {
            let Some((origin, passing)) = self.specs.links[*id].fixed_test else {
                return self.reborrow().evaluate_activators(&activators[place..]);
            };
            if !passing.contains(self.nodes[origin].value()) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    #[inline(never)]
    fn evaluate_activators(&mut self, activators: &[LinkId]) -> Fallible<bool> {
        for id in activators {
            if !self.evaluate_activator(*id)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// While values are frozen the answer is kept, so that a random condition is drawn once a step.
    fn evaluate_activator(&mut self, id: LinkId) -> Fallible<bool> {
        let (economy, known) = (&self.run.economy, self.links[id].verdict);
        let view = if economy.is_frozen { economy.view } else { 0 };
        if view != 0 && known.view == view {
            return Ok(known.holds);
        }
        let spec = &self.specs.links[id];
        // An activator that is itself blocked is left out.
        let holds = !self.is_link_open(id)? || {
            let value = self.global_or(spec.origin.as_ref(), 0.0)?;
            self.condition(spec)?.holds(value)
        };
        self.links[id].verdict = Verdict { view, holds };
        Ok(holds)
    }

    /// The condition of an activator or a branch, as its formulas and modifiers stand.
    #[inline]
    pub(super) fn condition(&mut self, spec: &LinkSpec) -> Fallible<Condition> {
        Ok(match &spec.label {
            Label::Compare(op, bound) => {
                let bound = self.global(bound)?;
                Condition::Compare(*op, self.modify(spec, bound, Quantity::Amount)?)
            }
            Label::Between(ends) => {
                let low = self.global(&ends[0])?;
                let high = self.global(&ends[1])?;
                let moved = self.modify(spec, low, Quantity::Amount)?;
                Condition::Between(moved, high + (moved - low))
            }
            _ => Condition::Else,
        })
    }
}
