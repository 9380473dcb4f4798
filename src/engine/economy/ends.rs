//! Ends and milestones.

use bevy::platform::collections::HashMap;

use crate::engine::{Fallible, Halt, Sim};
use crate::model::{BlockId, CopyRows, Duty, NodeId, Role};

impl Sim<'_> {
    /// Tests the ends and the milestones, and tells whether the run has reached an end.
    #[inline]
    pub(in crate::engine) fn reach_ends(&mut self) -> Fallible<bool> {
        let mut from = 0;
        while let Some(row) = self.run.economy.on_duty[Duty::Goal].first_from(from) {
            if self.holds_on_observations(NodeId(row))? {
                self.run.economy.goals.push(NodeId(row));
            }
            from = row + 1;
        }
        if self.run.economy.goals.is_empty() {
            Ok(false)
        } else {
            self.reach_goals()
        }
    }

    /// The run and each copy have one ending: of several in one step, the first in the file.
    #[inline(never)]
    fn reach_goals(&mut self) -> Fallible<bool> {
        let mut goals = std::mem::take(&mut self.run.economy.goals);
        goals.retain(|goal| !self.nodes[*goal].is_retired());
        goals.sort_unstable();
        goals.dedup();
        let mut endings = HashMap::new();
        for goal in goals {
            let spec = &self.specs.nodes[goal];
            if let Role::End(_) = spec.role {
                let first = *endings.entry(spec.ending_copy).or_insert(goal);
                if first != goal {
                    self.run.economy.tie.get_or_insert([first, goal]);
                    continue;
                }
                if let Some(copy) = spec.ending_copy {
                    self.end_copy(&self.model.economy.ending_copies[copy as usize]);
                }
            }
            self.nodes[goal].reached_in = std::num::NonZero::new(self.run.step as u32);
            self.run.economy.on_duty[Duty::Goal].remove(goal.0);
            self.run.economy.has_changed = true;
            self.mark(&spec.watchers);
            self.raise_triggers(spec)?;
        }
        Ok(endings.contains_key(&None))
    }

    fn end_copy(&mut self, copy: &CopyRows) {
        copy.nodes.clone().for_each(|row| self.retire(NodeId(row)));
        copy.blocks.clone().for_each(|row| self.stop_source(BlockId(row)));
    }

    /// Whether a goal's condition holds. One that reads an absent measure does not.
    fn holds_on_observations(&mut self, goal: NodeId) -> Fallible<bool> {
        self.run.economy.is_testing_end = true;
        let holds = self.condition_holds(goal);
        self.run.economy.is_testing_end = false;
        match holds {
            // An absent measure cuts the test short, and leaves the run running.
            Err(Halt) if self.run.is_running() => Ok(false),
            other => other,
        }
    }

    fn condition_holds(&mut self, goal: NodeId) -> Fallible<bool> {
        let spec = &self.specs.nodes[goal];
        let (Role::End(when) | Role::Milestone(when)) = &spec.role else {
            return Ok(false);
        };
        // A goal whose activators are all left out has no condition, unless it has `when`.
        let mut has_condition = when.is_some();
        for activator in &spec.activators {
            has_condition |= self.is_link_open(*activator)?;
        }
        Ok(has_condition && self.global_or(when.as_deref(), 1.0)? != 0.0 && self.is_open(goal)?)
    }
}
