//! How a run ends.

use crate::engine::{Fallible, Halt, Sim};
use crate::model::{NodeId, Role};

impl Sim<'_> {
    /// Tests the ends, and tells whether one is reached. Of several, only the first in the file counts.
    pub(in crate::engine) fn reach_ends(&mut self) -> Fallible<bool> {
        for end in &self.model.economy.ends {
            if self.holds_on_observations(*end)? {
                self.run.economy.triggered_ends.push(*end);
            }
        }
        let Some(first) = self.run.economy.triggered_ends.iter().min() else {
            return Ok(false);
        };
        self.nodes[*first].is_reached = true;
        Ok(true)
    }

    /// Whether an end's condition holds. One that reads an absent measure does not.
    fn holds_on_observations(&mut self, end: NodeId) -> Fallible<bool> {
        self.run.economy.is_testing_end = true;
        let holds = self.condition_holds(end);
        self.run.economy.is_testing_end = false;
        match holds {
            // An absent measure cuts the test short, and leaves the run running.
            Err(Halt) if self.run.is_running() => Ok(false),
            other => other,
        }
    }

    fn condition_holds(&mut self, end: NodeId) -> Fallible<bool> {
        let spec = &self.specs.nodes[end];
        let Role::End(when) = &spec.role else { return Ok(false) };
        // An end whose activators are all left out has no condition, unless it has `when`.
        let mut has_condition = when.is_some();
        for activator in &spec.activators {
            has_condition |= self.is_link_open(*activator)?;
        }
        Ok(has_condition && self.global_or(when.as_deref(), 1.0)? != 0.0 && self.is_open(end)?)
    }
}
