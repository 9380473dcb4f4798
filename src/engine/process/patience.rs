//! What waiting is like in a `Seize`, a `Service` and a `Hold` alike: patience, and the measures of the wait.

use super::travel::Trip;
use super::{GroupId, Waiting};
use crate::engine::event::EventKind;
use crate::engine::time::{Ticks, later};
use crate::engine::{Fallible, Happening, Sim};
use crate::model::{Action, BlockId, Formula, ObjectId, TallyKind, WaitOptions};

/// How long an object will wait, and where it goes then.
#[derive(Clone, Copy)]
pub(super) struct Patience {
    pub time: Ticks,
    pub way: BlockId,
}

impl Sim<'_> {
    /// It is drawn for every object, waiting or not, so that each has the same patience in every scenario.
    #[inline(always)]
    pub(super) fn draw_patience(&mut self, id: ObjectId, options: &WaitOptions) -> Fallible<Option<Patience>> {
        let Some((time, way)) = &options.patience else {
            return Ok(None);
        };
        let time = self.duration(time, id)?;
        Ok(Some(Patience { time, way: *way }))
    }

    /// Sets the patience of an object that has come to rest running.
    #[inline(always)]
    pub(super) fn start_patience(&mut self, id: ObjectId, patience: Option<Patience>) {
        let Some(patience) = patience else { return };
        let object = &mut self.objects[id];
        object.waiting = match object.waiting {
            Waiting::Units => Waiting::UnitsOrTimeout,
            _ => Waiting::ConditionOrTimeout,
        };
        let generation = object.generation;
        self.schedule(later(self.run.now, patience.time), EventKind::Renege, id.0, generation);
    }

    /// Calls off the timeout of an object whose wait is over.
    #[inline(always)]
    pub(super) fn stop_patience(&mut self, id: ObjectId) {
        if matches!(
            self.objects[id].waiting,
            Waiting::UnitsOrTimeout | Waiting::ConditionOrTimeout
        ) {
            self.objects[id].move_on();
            self.note_overtaken();
        }
    }

    /// Sends an object whose patience has run out on its way.
    #[inline(always)]
    pub(in crate::engine) fn renege(&mut self, id: ObjectId) -> Fallible<Trip> {
        let block = self.objects[id].block;
        self.objects[id].move_on();
        let options = match &self.specs.blocks[block].action {
            Action::Seize(spec) => {
                self.reborrow().leave_queue(id, block, spec)?;
                &spec.options.waiting
            }
            Action::Hold(spec) => {
                self.reborrow().leave_hold(id, block);
                &spec.waiting
            }
            _ => return Ok(Trip::new(id, BlockId::NONE)),
        };
        Ok(Trip::new(
            id,
            options.patience.as_ref().map_or(BlockId::NONE, |(_, way)| *way),
        ))
    }

    #[inline(always)]
    pub(super) fn count_reneging(&mut self, id: ObjectId, block: BlockId, group: Option<GroupId>, wait: Ticks) {
        self.blocks[block].observe(group, TallyKind::RenegeWait, wait);
        self.show_object(id, Happening::Reneged);
    }

    /// Counts a time that is `within` its target, for the block's `service_level`.
    #[inline(always)]
    pub(super) fn judge_wait(
        &mut self,
        id: ObjectId,
        block: BlockId,
        group: Option<GroupId>,
        within: Option<&Formula>,
        time: Ticks,
    ) -> Fallible {
        let Some(within) = within else { return Ok(()) };
        self.refresh_registers(block)?;
        if time <= self.duration(within, id)? {
            self.blocks[block].count(group, |counts| &mut counts.in_time);
            self.notify(&self.specs.blocks[block].watchers);
        }
        Ok(())
    }
}
