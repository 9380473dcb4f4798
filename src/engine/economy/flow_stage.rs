//! The Flow stage: delays and machines give what is due, and then nodes fire in file order.

use super::trigger::next_in_order;
use super::{Flows, General, Simple};
use crate::engine::{Engine, Fallible, Sim, Stage};
use crate::model::{NodeId, NodeSpec, Role};

/// The system of [`Stage::Flow`].
pub(in crate::engine) fn fire_nodes(mut engine: Engine) {
    engine.take_stage(Stage::Flow, |sim, _| sim.flow_stage());
}

impl Sim<'_> {
    #[inline(never)]
    pub(in crate::engine) fn flow_stage(&mut self) -> Fallible {
        let mut from = 0;
        while let Some(row) = self.run.economy.delays.first_from(from) {
            match self.specs.nodes[NodeId(row)].role {
                Role::Machine(_) => self.finish_conversions(NodeId(row))?,
                _ => self.release_due(NodeId(row))?,
            }
            from = row + 1;
        }
        let mut automatic = &self.model.economy.automatic_movers[..];
        let economy = &mut self.run.economy;
        if economy.movers.is_empty() {
            self.fire_all(automatic)?;
        } else {
            let mut due = std::mem::take(&mut economy.firing);
            due.clear();
            due.extend(std::iter::from_fn(|| {
                next_in_order(&mut automatic, &mut economy.movers)
            }));
            self.fire_all(&due)?;
            self.run.economy.firing = due;
        }
        self.raise_for_supplied()
    }

    #[inline(never)]
    fn fire_all(&mut self, nodes: &[NodeId]) -> Fallible {
        for node in nodes {
            let spec = &self.specs.nodes[*node];
            if spec.has_simple_flows {
                self.fire::<Simple>(*node, spec)?;
            } else {
                self.fire_general(*node, spec)?;
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn fire_general(&mut self, node: NodeId, spec: &NodeSpec) -> Fallible {
        if let Role::End(_) | Role::Milestone(_) = spec.role {
            self.run.economy.goals.push(node);
            return Ok(());
        }
        self.fire::<General>(node, spec)
    }

    #[inline(always)]
    fn fire<F: Flows>(&mut self, node: NodeId, spec: &NodeSpec) -> Fallible {
        if !self.begin_firing(node, spec)? {
            return Ok(());
        }
        let is_short = match &spec.role {
            _ if spec.is_converter => return self.fire_converter::<F>(node, spec),
            Role::Machine(machine) if !F::ARE_SIMPLE => return self.start_conversions(node, spec, machine),
            Role::Trader if !F::ARE_SIMPLE => self.trade(node, spec)?,
            _ if spec.all_or_nothing => self.move_all(spec)? && !spec.pushes,
            _ if spec.pushes => self.push_any::<F>(spec).map(|()| false)?,
            _ => self.pull_any::<F>(spec)?,
        };
        if !spec.has_triggers {
            return Ok(());
        }
        if is_short {
            self.raise_reverse_triggers(spec)?;
        }
        // A node with inputs raises its triggers when they have all delivered.
        if spec.inputs.is_empty() {
            self.raise_triggers(spec)
        } else {
            Ok(())
        }
    }
}
