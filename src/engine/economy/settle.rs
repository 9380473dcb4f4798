//! Registers, and modifiers on pools.

use super::state::Aim;
use super::warm_up::counts_changes;
use crate::engine::{Fallible, Sim};
use crate::model::{Label, LinkId, NodeId, RegisterSpec, Role};

impl Sim<'_> {
    pub(in crate::engine) fn start_register(&mut self, rank: u32) -> Fallible {
        self.run.stale.followers.remove(rank);
        match self.specs.nodes[self.model.economy.settling[rank as usize]].role {
            Role::Register(_) => {
                self.run.stale.settlers.remove(rank);
                self.settle(rank)
            }
            _ => {
                self.run.stale.settlers.insert(rank);
                Ok(())
            }
        }
    }

    /// Notes the value that a modifier counts changes from.
    pub(in crate::engine) fn start_modifier(&mut self, id: LinkId) -> Fallible {
        let spec = &self.specs.links[id];
        if counts_changes(spec) {
            self.links[id].before = self.global_or(spec.origin.as_deref(), 0.0)?;
        }
        Ok(())
    }

    /// Settles, in one pass, whatever may have changed. What an earlier one must see of a later one waits a step.
    pub(super) fn settle_all(&mut self) -> Fallible {
        let stale = &mut self.run.stale;
        self.model
            .economy
            .always_settling
            .iter()
            .for_each(|rank| stale.settlers.insert(*rank));
        let mut from = 0;
        loop {
            let stale = &mut self.run.stale;
            let next = [stale.followers.first_from(from), stale.settlers.first_from(from)];
            let Some(rank) = next.into_iter().flatten().min() else {
                return Ok(());
            };
            stale.followers.remove(rank);
            stale.settlers.remove(rank);
            self.run.economy.is_stirred = true;
            self.settle(rank)?;
            from = rank + 1;
        }
    }

    pub(in crate::engine) fn settle(&mut self, rank: u32) -> Fallible {
        let node = self.model.economy.settling[rank as usize];
        let Role::Register(register) = &self.specs.nodes[node].role else {
            return self.modify_pool(node);
        };
        let value = self.value_of_register(register)?;
        self.store(node, value);
        Ok(())
    }

    #[inline]
    pub(super) fn value_of_register(&mut self, register: &RegisterSpec) -> Fallible<f64> {
        let value = self.global(&register.formula)?;
        self.within_bounds(register, value)
    }

    #[inline]
    pub(super) fn within_bounds(&mut self, register: &RegisterSpec, mut value: f64) -> Fallible<f64> {
        if let Some(min) = &register.min {
            value = value.max(self.global(min)?);
        }
        register
            .max
            .as_ref()
            .map_or(Ok(value), |max| Ok(value.min(self.global(max)?)))
    }

    pub(super) fn nudge(&mut self, node: NodeId, steps: f64) -> Fallible {
        let Role::Register(register) = &self.specs.nodes[node].role else {
            return Ok(());
        };
        if let Some(step) = &register.step {
            let value = self.pools[node].value() + steps * self.global(step)?;
            let value = self.within_bounds(register, value)?;
            self.store(node, value);
        }
        self.follow()
    }

    fn modify_pool(&mut self, node: NodeId) -> Fallible {
        let (mut value, mut added) = (self.pools[node].value(), 0.0);
        for id in &self.specs.nodes[node].modifiers {
            let spec = &self.specs.links[*id];
            let now = self.global_or(spec.origin.as_deref(), 0.0)? + self.links[*id].cleared;
            // What changes while a modifier is blocked is not passed on later.
            let before = std::mem::replace(&mut self.links[*id].before, now);
            let modified = match spec.label {
                _ if !self.is_link_open(*id)? => value,
                Label::Copy { .. } => now,
                _ => value + self.effect(spec, before, now, Aim::Amount)?,
            };
            added += (modified - value).max(0.0);
            value = modified;
        }
        if value == self.pools[node].value() && added == 0.0 {
            Ok(())
        } else {
            self.change_stock(node, value, added)
        }
    }
}
