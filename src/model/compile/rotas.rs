//! Finds the members of teams that work the same shifts, so that a change of shift is worked out once for them all.

use bevy::platform::collections::HashSet;

use super::*;
use crate::formula::Expr;

impl Model {
    /// Gives the resources after the marks their leaders, who alone then watch the schedule.
    pub(super) fn form_rotas(&mut self, marks: Marks) {
        let (mut leaders, mut schedules) = (HashMap::new(), HashSet::new());
        for id in (marks.resources as u32..self.resources.len() as u32).map(ResourceId) {
            let resource = &self.resources[id];
            let Some(schedule) = self.schedule_followed_by(resource) else {
                continue;
            };
            let is_in_view = !(resource.listed_in.is_empty() && resource.watchers.is_empty());
            let leader = *leaders.entry((schedule, resource.group)).or_insert(id);
            if leader != id {
                self.resources[id].leader = Some(leader);
                self.resources[leader].followers.push(id);
                self.resources[leader]
                    .followers_in_view
                    .extend(is_in_view.then_some(id));
                schedules.insert(schedule);
            }
        }
        let is_follower =
            |watcher: &Watcher| matches!(watcher, Watcher::Capacity(id) if self.resources[*id].leader.is_some());
        for schedule in schedules {
            self.schedules[schedule]
                .watchers
                .retain(|watcher| !is_follower(watcher));
        }
    }

    /// The schedule that is a team member's capacity, if nothing depends on its turn among those that change with it.
    fn schedule_followed_by(&self, resource: &ResourceSpec) -> Option<ScheduleId> {
        let Expr::Read(Read::Schedule(schedule)) = resource.capacity.expr else {
            return None;
        };
        let mut teams = resource.teams.iter().map(|team| &self.resource_plan.teams[*team]);
        let is_alike = resource.is_shared
            && resource.failures.is_empty()
            && resource.setup_user.is_none()
            && !(resource.has_aging_priorities || resource.may_gain_users)
            && teams.all(|team| team.pick != Pick::Random && !team.has_preemption);
        is_alike.then_some(schedule)
    }
}
