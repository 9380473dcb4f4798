//! Breakdowns and repairs.

use crate::engine::event::EventKind;
use crate::engine::time::later;
use crate::engine::{Fallible, Sim};
use crate::model::{ObjectId, ResourceId, Watcher};

const MAX_INSTANT_FAILURES: u32 = 100_000;

impl Sim<'_> {
    pub(super) fn schedule_failure(&mut self, id: ResourceId) -> Fallible {
        let Some(times) = &self.specs.resources[id].failures else {
            return Ok(());
        };
        let time = self.duration(&times[usize::from(self.resources[id].is_down)], ObjectId::NONE)?;
        let instants = &mut self.resources[id].instant_failures;
        *instants = if time == 0 { *instants + 1 } else { 0 };
        if *instants > MAX_INSTANT_FAILURES {
            let cause = "its `uptime` and `downtime` are both 0, so time stands still";
            return Err(self.fail(id, cause.into()));
        }
        self.schedule(later(self.run.now, time), EventKind::Failure, id.0, 0);
        Ok(())
    }

    pub(in crate::engine) fn fail_or_repair(&mut self, id: ResourceId) -> Fallible {
        self.resources[id].is_down ^= true;
        self.mark(&[Watcher::Capacity(id)]);
        self.schedule_failure(id)
    }
}
