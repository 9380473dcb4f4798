//! Registers.

use crate::engine::{Fallible, Sim};
use crate::formula::Value;
use crate::model::{NodeId, ObjectId, RegisterSpec, Role};

impl Sim<'_> {
    /// Evaluates a register again, and tells whether it has changed. No watcher is told.
    #[inline]
    pub(super) fn refresh_register(&mut self, node: NodeId, register: &RegisterSpec) -> Fallible<bool> {
        if self.nodes[node].has_ended {
            return Ok(false);
        }
        if register.holds_list {
            let list = self.value(&register.formula, ObjectId::NONE)?;
            let kept = self.nodes[node].list.get_or_insert_default();
            let has_changed = std::mem::replace(&mut **kept, list) != **kept;
            self.wake_economy();
            return Ok(has_changed);
        }
        let value = self.value_of_register(register)?;
        let level = &mut self.nodes[node].level;
        let has_changed = value != level.value;
        level.set(value, self.run.now);
        if has_changed {
            self.wake_dependents(node);
            self.wake_economy();
        }
        Ok(has_changed)
    }

    /// The list in a register that holds one. It is empty until the register first settles.
    pub(in crate::engine) fn list_in(&self, node: NodeId) -> Value {
        self.nodes[node]
            .list
            .as_deref()
            .cloned()
            .unwrap_or_else(|| Value::List([].into()))
    }

    #[inline(always)]
    pub(super) fn value_of_register(&mut self, register: &RegisterSpec) -> Fallible<f64> {
        let value = self.global(&register.formula)?;
        self.clamp(value, register.min.as_ref(), register.max.as_ref(), 1.0)
    }

    /// Changes a register that is set by hand by some of its steps.
    pub(super) fn nudge(&mut self, node: NodeId, steps: f64) -> Fallible {
        if let Role::Register(register) = &self.specs.nodes[node].role
            && let Some(step) = &register.step
            && !self.nodes[node].has_ended
        {
            let value = self.nodes[node].value() + steps * self.global(step)?;
            let value = self.clamp(value, register.min.as_ref(), register.max.as_ref(), 1.0)?;
            self.store(node, value);
        }
        self.follow()
    }
}
