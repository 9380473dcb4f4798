//! Firings and triggers.

use super::Flows;
use crate::engine::{Fallible, Happening, Sim};
use crate::model::{LinkId, NodeId, NodeSpec, Role, Target};

impl Sim<'_> {
    /// Counts a firing, unless the node is blocked. Tells whether it goes ahead.
    #[inline(always)]
    pub(super) fn begin_firing<F: Flows>(&mut self, node: NodeId, spec: &NodeSpec) -> Fallible<bool> {
        if !self.is_spec_open(node, spec)? {
            return Ok(false);
        }
        self.nodes[node].fired += 1;
        self.run.economy.has_changed = true;
        self.tell::<F>(|| Happening::Fired(node.into()));
        Ok(true)
    }

    /// Fires the target of a player or a trigger gate in this step.
    #[inline]
    pub(super) fn trigger_now(&mut self, target: Target) {
        let economy = &mut self.run.economy;
        match target {
            Target::Node(node) => match &self.specs.nodes[node] {
                spec if !spec.acts_in_gates_stage => self.make_due(node),
                NodeSpec {
                    role: Role::Player(_), ..
                } => economy.next_players.push(node),
                _ => economy.next_gates.push(node),
            },
            Target::Source(block) => economy.sources.insert(block.0),
            Target::Link(_) => {}
        }
    }

    pub(in crate::engine) fn trigger_later(&mut self, target: Target) {
        match target {
            Target::Node(node) => self.run.economy.next_nodes.insert(node.0),
            Target::Source(block) => self.run.economy.next_sources.insert(block.0),
            Target::Link(_) => {}
        }
    }

    /// Fires the targets of some triggers in the next step, unless the triggers are blocked.
    #[inline(never)]
    pub(super) fn raise_later(&mut self, triggers: &[LinkId]) -> Fallible {
        for link in triggers {
            if self.is_link_open(*link)? {
                self.show(|| Happening::Triggered((*link).into()));
                self.trigger_later(self.specs.links[*link].to);
            }
        }
        Ok(())
    }

    /// Raises the reverse triggers of a node that pulled and fell short.
    #[inline(always)]
    pub(super) fn raise_reverse_triggers(&mut self, spec: &NodeSpec) -> Fallible {
        if spec.has_triggers {
            self.raise_later(&spec.reverse_triggers)
        } else {
            Ok(())
        }
    }

    #[inline(always)]
    pub(super) fn raise_triggers(&mut self, spec: &NodeSpec) -> Fallible {
        if spec.has_triggers {
            self.raise_later(&spec.triggers)
        } else {
            Ok(())
        }
    }

    /// Raises the triggers of the nodes to which every input has delivered in full in this step.
    #[inline]
    pub(super) fn raise_for_supplied(&mut self) -> Fallible {
        let step = self.run.step as u32;
        while let Some(node) = self.run.economy.supplied.pop_first() {
            let spec = &self.specs.nodes[NodeId(node)];
            let mut is_supplied = true;
            for input in &spec.inputs {
                is_supplied &= self.links[*input].full_in == step || !self.is_link_open(*input)?;
            }
            for id in spec.triggers.iter().filter(|_| is_supplied) {
                if self.specs.links[*id].only.is_none() || self.links[*id].full_in == step {
                    self.raise_later(&[*id])?;
                }
            }
        }
        Ok(())
    }
}
