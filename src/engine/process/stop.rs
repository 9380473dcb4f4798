//! Stopped objects. One that has lost units runs no timer, and enters no block, until it has them all back.
//! A batch is stopped while any of its members is.

use super::{Waiting, Work};
use crate::engine::event::{Event, EventKind};
use crate::engine::time::Ticks;
use crate::engine::{Fallible, Happening, Sim};
use crate::model::{Action, ObjectId, ResourceId, Watcher};

/// What is known of an object while it is stopped.
#[derive(Clone, Copy, Default)]
pub(super) struct Stop {
    /// The claims that it has lost, and its members that are stopped.
    causes: u32,
    /// From when its time still has to be added to its total wait.
    since: Ticks,
    /// The move that it would have made.
    put_off: Option<Work>,
}

impl Sim<'_> {
    /// Stops an object for one more cause.
    pub(super) fn stop(&mut self, mut id: ObjectId) {
        loop {
            let object = &mut self.objects[id];
            object.belongings_mut().stop.causes += 1;
            if std::mem::replace(&mut object.is_stopped, true) {
                return;
            }
            object.belongings_mut().stop.since = self.run.now;
            match object.waiting {
                Waiting::Carried => {
                    id = object.belongings_mut().batch;
                    continue;
                }
                Waiting::Time => self.suspend(id),
                _ => {}
            }
            return self.update_all_working(id);
        }
    }

    /// Pauses a delay or a service, and keeps in `due` the time that it will still take.
    pub(super) fn suspend(&mut self, id: ObjectId) {
        let block = self.objects[id].block;
        let left = self.pause_work(id);
        let object = &mut self.objects[id];
        let end = Event::new(object.due, EventKind::End, id.0, object.generation);
        object.move_on();
        object.due = left;
        self.rest_in(id, block, Waiting::Suspended);
        self.show_object(id, Happening::Interrupted);
        if !self.run.calendar.withdraw(end) {
            self.note_overtaken();
        }
    }

    /// Takes one cause away from a stopped object, which has got this resource back.
    pub(super) fn resume(&mut self, mut id: ObjectId, resource: ResourceId) -> Fallible {
        loop {
            let object = &mut self.objects[id];
            object.belongings_mut().stop.causes -= 1;
            if object.belongings_mut().stop.causes > 0 {
                return Ok(());
            }
            if object.waiting != Waiting::Carried {
                break;
            }
            object.is_stopped = false;
            id = object.belongings_mut().batch;
        }
        self.count_time_stopped(id);
        self.objects[id].is_stopped = false;
        self.update_all_working(id);
        let object = &mut self.objects[id];
        if let Some(work) = object.belongings_mut().stop.put_off.take() {
            self.move_later(work);
            return Ok(());
        }
        let (block, time_left) = (object.block, object.due);
        match object.waiting {
            Waiting::Suspended => {
                self.show_object(id, move |number| Happening::Started(number, resource.into()));
                self.resume_work(id, time_left)?;
            }
            Waiting::Start => self.start_late(id)?,
            Waiting::Blocked => self.mark(&[Watcher::Entrance(block)]),
            Waiting::Others | Waiting::ConditionOrTimeout
                if matches!(self.specs.blocks[block].action, Action::Hold(_)) =>
            {
                self.mark(&[Watcher::Hold(block)]);
            }
            _ => {}
        }
        Ok(())
    }

    /// Adds the time for which an object has been stopped to its total wait. In a line, that wait covers it.
    pub(super) fn count_time_stopped(&mut self, id: ObjectId) {
        let object = &mut self.objects[id];
        if object.is_stopped && !object.waiting.is_in_line() {
            let since = std::mem::replace(&mut object.belongings_mut().stop.since, self.run.now);
            object.waited += self.run.now - since;
        }
    }

    /// Ends an object's time in a line, adds it to its total wait, and gives its length.
    #[inline(always)]
    pub(super) fn end_wait_for_units(&mut self, id: ObjectId) -> Ticks {
        let object = &mut self.objects[id];
        let wait = self.run.now - object.since;
        object.waited += wait;
        object.waiting = Waiting::Nothing;
        if object.is_stopped {
            std::hint::cold_path();
            object.belongings_mut().stop.since = self.run.now;
        }
        wait
    }

    /// Keeps a stopped object's move for when it can go on.
    #[cold]
    pub(super) fn put_off(&mut self, id: ObjectId, work: Work) {
        self.objects[id].belongings_mut().stop.put_off = Some(work);
        self.objects[id].waiting = Waiting::Nothing;
    }
}
