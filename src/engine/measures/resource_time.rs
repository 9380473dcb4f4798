//! How a resource's time divides between its states.

use super::Level;
use crate::engine::Sim;
use crate::model::{ResourceId, ResourceState};

impl Sim<'_> {
    /// The share of a resource's units and time that was spent in a state. The shares of all states total 1.
    pub(super) fn share_of_time(&self, id: ResourceId, state: ResourceState) -> Option<f64> {
        let members = || self.model.members_of(&id).iter();
        let whole: f64 = members().map(|member| self.all_time(*member)).sum();
        let part: f64 = members().map(|member| self.time_in(*member, state)).sum();
        (whole > 0.0 && !part.is_nan()).then(|| (part / whole).clamp(0.0, 1.0))
    }

    /// The most units that it has had, over all the time that has been measured. Those that it lacks are off shift.
    fn all_time(&self, id: ResourceId) -> f64 {
        let (busy, now) = (&self.resources[id].busy, self.run.now);
        let peak = |level: &Level| level.peak_before(now);
        peak(&self.shifts_of(id).capacity_when_up).max(peak(busy)) * busy.measured(now) as f64
    }

    fn time_in(&self, id: ResourceId, state: ResourceState) -> f64 {
        let (pool, now) = (&self.resources[id], self.run.now);
        let in_use = pool.busy.area(now);
        let present = self.shifts_of(id).capacity.area(now) + pool.overtime.area(now);
        match state {
            ResourceState::Busy => in_use - pool.blocked.area(now) - pool.changing_over.area(now),
            ResourceState::Blocked => pool.blocked.area(now),
            ResourceState::ChangingOver => pool.changing_over.area(now),
            ResourceState::Down => pool.units_down.area(now),
            ResourceState::Idle => present - in_use,
            ResourceState::OffShift => self.all_time(id) - present - pool.units_down.area(now),
        }
    }
}
