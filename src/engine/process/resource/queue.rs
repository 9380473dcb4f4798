//! How many wait for each resource.
//!
//! An object that waits for any of 500 people counts in the queue of each. So that this is one change and not 500,
//! resources that are in the same teams share one level. A resource for which some wait by name keeps the difference.

use std::borrow::Cow;

use smallvec::SmallVec;

use super::claim::Allowed;
use super::{ClaimId, ResourceRow};
use crate::engine::Sim;
use crate::engine::measures::{Level, Spread};
use crate::engine::time::Ticks;
use crate::model::{ResourceId, SeizeSpec, TeamId, Wanted};

/// The count that some resources share.
#[derive(Default)]
pub(in crate::engine) struct QueueClass {
    level: Level,
    /// Its resources that may have a count of their own on top.
    apart: Vec<ResourceId>,
}

impl QueueClass {
    pub fn new(now: Ticks) -> Self {
        let mut level = Level::new(0.0, now);
        level.keep_percentiles();
        Self {
            level,
            apart: Vec::new(),
        }
    }

    pub fn clear_measures(&mut self, now: Ticks) {
        self.level.clear(now);
    }
}

/// How a resource's queue differs from its class's.
#[derive(Clone, Default)]
pub(super) struct QueueShare {
    own: f64,
    /// Up to this instant, `correction` moves the time from the class's lengths to this resource's.
    since: Ticks,
    correction: Spread,
    is_listed: bool,
}

impl QueueShare {
    pub fn clear_measures(&mut self, now: Ticks) {
        self.correction.clear();
        self.since = now;
    }

    fn catch_up(&mut self, shared: f64, now: Ticks) {
        let time = now - std::mem::replace(&mut self.since, now);
        if self.own > 0.0 && time > 0 {
            self.correction.add(shared, -time);
            self.correction.add(shared + self.own, time);
        }
    }
}

impl Sim<'_> {
    /// How many wait for a resource now.
    pub(in crate::engine) fn queue_length(&self, id: ResourceId) -> f64 {
        match self.specs.resources[id].queue_class {
            Some(class) => {
                self.run.process.queue_classes[class as usize].level.value + self.resources[id].queue_share.own
            }
            None => self.queue_of(id).value,
        }
    }

    /// A resource's queue with its past.
    pub(in crate::engine) fn queue_of(&self, id: ResourceId) -> Cow<'_, Level> {
        let spec = &self.specs.resources[id];
        let Some(class) = spec.queue_class else {
            return Cow::Borrowed(match spec.sole_user {
                Some(block) => &self.blocks[block].queue,
                None => &self.resources[id].queue,
            });
        };
        let shared = &self.run.process.queue_classes[class as usize].level;
        let share = &self.resources[id].queue_share;
        if share.own == 0.0 && share.correction.is_empty() {
            return Cow::Borrowed(shared);
        }
        let mut share = share.clone();
        share.catch_up(shared.value, self.run.now);
        Cow::Owned(shared.corrected(&share.correction, shared.value + share.own, self.run.now))
    }

    /// Counts a claim into the queues of all that it waits for, or out of them.
    #[inline(always)]
    pub(super) fn count_waiting(&mut self, id: ClaimId, change: f64) {
        match self.run.process.claims[id].wanted {
            Wanted::One(resource) => self.count_waiting_for(resource, change),
            Wanted::Choices(_) => self.count_waiting_for_choices(id, change),
        }
    }

    /// Counts one who waits in a line with no claims. The queue of a resource's sole user is its own too.
    #[inline(always)]
    pub(super) fn count_in_fifo(&mut self, id: ResourceId, user: &SeizeSpec, change: f64) {
        if user.is_sole_user {
            self.notify_resource(id);
        } else {
            self.count_waiting_for(id, change);
        }
    }

    /// Counts one who waits for a resource by name.
    #[inline(always)]
    pub(super) fn count_waiting_for(&mut self, id: ResourceId, change: f64) {
        let spec = &self.specs.resources[id];
        if spec.queue_class.is_some() {
            self.reborrow().change_own_count(id, change);
        } else if spec.sole_user.is_none() {
            self.resources[id].queue.add(change, self.run.now);
        }
        if let Some(group) = spec.group {
            self.resources[group].queue.add(change, self.run.now);
        }
        self.notify_resource(id);
    }

    fn count_waiting_for_choices(&mut self, id: ClaimId, change: f64) {
        let Some(choices) = self.choices_of(id) else { return };
        for team in &choices.also {
            self.change_team_count(*team, change);
        }
        let Some(allowed) = self.run.process.claims.allowed(id).map(Allowed::from_slice) else {
            self.change_team_count(choices.first, change);
            return self.change_group_counts(&choices.groups, change);
        };
        let mut groups = SmallVec::<[ResourceId; 4]>::from_slice(&choices.groups_of_also);
        for resource in allowed.iter() {
            self.change_own_count(*resource, change);
            self.notify_resource(*resource);
            if let Some(group) = self.specs.resources[*resource].group
                && !groups.contains(&group)
            {
                groups.push(group);
            }
        }
        self.change_group_counts(&groups, change);
    }

    #[inline]
    fn change_group_counts(&mut self, groups: &[ResourceId], change: f64) {
        for group in groups {
            self.resources[*group].queue.add(change, self.run.now);
        }
    }

    #[inline]
    fn change_team_count(&mut self, id: TeamId, change: f64) {
        let team = &self.model.resource_plan.teams[id];
        let now = self.run.now;
        for class in &team.classes {
            let QueueClass { level, apart } = &mut self.run.process.queue_classes[*class as usize];
            if !apart.is_empty() {
                catch_up_with(level.value, apart, self.resources, now);
            }
            level.add(change, now);
        }
        team.unclassed
            .iter()
            .for_each(|resource| self.change_own_count(*resource, change));
        self.notify(&team.watchers);
    }

    fn change_own_count(&mut self, id: ResourceId, change: f64) {
        let pool = &mut self.resources[id];
        let Some(class) = self.specs.resources[id].queue_class else {
            return pool.queue.add(change, self.run.now);
        };
        let class = &mut self.run.process.queue_classes[class as usize];
        pool.queue_share.catch_up(class.level.value, self.run.now);
        pool.queue_share.own += change;
        if !std::mem::replace(&mut pool.queue_share.is_listed, true) {
            class.apart.push(id);
        }
    }
}

/// Brings the resources that count apart from their class up to now, and drops those that no longer do.
#[inline(never)]
fn catch_up_with(shared: f64, apart: &mut Vec<ResourceId>, resources: &mut [ResourceRow], now: Ticks) {
    apart.retain(|resource| {
        let share = &mut resources[*resource].queue_share;
        share.catch_up(shared, now);
        share.is_listed = share.own > 0.0;
        share.is_listed
    });
}
