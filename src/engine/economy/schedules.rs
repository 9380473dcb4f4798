//! Step k acts on the schedule values that held during it, and not on those that begin at its last instant.

use crate::engine::time::{Ticks, end_of, step_of};
use crate::engine::{Fallible, Sim};
use crate::model::{Role, ScheduleId, Watcher};

/// The schedules that changed exactly at the end of a step.
#[derive(Default)]
pub(super) struct LateChanges {
    at: Ticks,
    /// Each with the value that it does not have at the moment: the old one, or while nodes fire the new one.
    other_values: indexmap::IndexMap<ScheduleId, f64, bevy::platform::hash::FixedHasher>,
}

impl LateChanges {
    pub fn clear(&mut self) {
        self.other_values.clear();
    }
}

impl Sim<'_> {
    /// Notes the value that a schedule has had until now.
    pub(in crate::engine) fn note_schedule_change(&mut self, id: ScheduleId, old_value: f64) {
        let (now, changes) = (self.run.now, &mut self.run.economy.late_changes);
        if !self.model.economy.has_more_than_goals || now != end_of(step_of(now)) {
            return;
        }
        if std::mem::replace(&mut changes.at, now) != now {
            changes.clear();
        }
        changes.other_values.entry(id).or_insert(old_value);
    }

    /// Puts back the values from before this instant, or if they are back already, the new ones.
    #[inline]
    pub(super) fn swap_late_changes(&mut self) -> Fallible {
        let changes = &self.run.economy.late_changes;
        if changes.other_values.is_empty() || changes.at != self.run.now {
            return Ok(());
        }
        self.swap_schedules_and_followers()
    }

    /// Tells no watcher, since all else has seen the change already.
    #[inline(never)]
    fn swap_schedules_and_followers(&mut self) -> Fallible {
        let mut followers = std::collections::BTreeSet::new();
        for (id, value) in &mut self.run.economy.late_changes.other_values {
            std::mem::swap(&mut self.run.process.schedules[*id].value, value);
            followers.extend(ranks_of_followers(&self.model.schedules[*id].watchers));
        }
        while let Some(rank) = followers.pop_first() {
            let node = self.model.economy.settling[rank as usize];
            if let Role::Register(register) = &self.specs.nodes[node].role
                && self.refresh_register(node, register)?
            {
                followers.extend(ranks_of_followers(&self.specs.nodes[node].watchers).filter(|later| *later > rank));
            }
        }
        // The next step is the first to act on the new values.
        self.run.economy.has_changed = true;
        Ok(())
    }
}

fn ranks_of_followers(watchers: &[Watcher]) -> impl Iterator<Item = u32> {
    watchers.iter().filter_map(|watcher| match watcher {
        Watcher::Follower(rank) => Some(*rank),
        _ => None,
    })
}
