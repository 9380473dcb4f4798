//! Interrupting services, for an object of higher priority or for a capacity that has shrunk.

use super::Waiting;
use super::ticket::{Priority, Ticket};
use crate::engine::advance::is_live;
use crate::engine::event::{Class, Event, What};
use crate::engine::time::Ticks;
use crate::engine::{Happening, Sim};
use crate::model::{ObjectId, ResourceId};

impl Sim<'_> {
    #[inline(always)]
    pub(super) fn note_serving(&mut self, id: ObjectId, resource: ResourceId, time: Ticks) {
        let place = self.next_place();
        let claim = &mut self.run.process.claims[id];
        let ticket = Ticket {
            priority: claim.priority,
            place,
            object: id,
            generation: 0,
        };
        (claim.slot, claim.time) = (Some(self.resources[resource].serving.add(ticket)), time);
    }

    /// Whether some wait is still to end at this instant. The units that it gives back count before any interruption.
    #[inline(always)]
    pub(super) fn has_ends_due(&mut self) -> bool {
        while let Some(event) = self.run.calendar.first_due(self.run.now, Class::End) {
            if is_live(event, self.objects, self.blocks) {
                return true;
            }
            self.run.calendar.pop(self.run.now, |_| {});
            self.run.forget_overtaken(1);
        }
        false
    }

    /// How many units interruptions must make spare, if any are due: none for the capacity, or those of the first in line.
    #[inline(always)]
    pub(super) fn units_to_force(&mut self, id: ResourceId) -> Option<f64> {
        let pool = &self.resources[id];
        if pool.serving.is_empty() {
            return None;
        }
        if pool.spare() < 0.0 && (pool.is_down || self.specs.resources[id].interrupts_on_shrink) {
            return Some(0.0);
        }
        let &Ticket { object, priority, .. } = pool.line.first()?;
        let (preempts, units) = (self.request_of(object)?.terms.preempts, self.units_of(object));
        (preempts && self.can_force(id, units, priority)).then_some(units)
    }

    /// Whether the services below a priority hold enough to make this many units spare.
    #[inline(always)]
    pub(super) fn can_force(&mut self, id: ResourceId, units: f64, priority: Priority) -> bool {
        let (pool, claims) = (&mut self.resources[id], &self.run.process.claims);
        let Some(first) = pool.serving.first_below(priority) else {
            return false;
        };
        let mut lacking = units - pool.spare();
        claims[first].units >= lacking
            || pool.serving.any_below(priority, move |object| {
                lacking -= claims[object].units;
                lacking <= 0.0
            })
    }

    /// Interrupts services until this many units are spare, or none is left.
    #[inline(always)]
    pub(super) fn force(&mut self, id: ResourceId, units: f64) {
        while self.resources[id].spare() < units
            && let Some(victim) = self.resources[id].serving.first_below(Priority::ABOVE_ALL)
            && let Some(spec) = self.request_of(victim)
        {
            let (object, pool, now) = (&mut self.objects[victim], &mut self.resources[id], self.run.now);
            let end = Event::new(object.due, What::End, victim.0, object.generation);
            object.move_on();
            let (block, claim) = (object.block, &mut self.run.process.claims[victim]);
            claim.time = if spec.terms.restarts {
                claim.time
            } else {
                object.due - now
            };
            if let Some(slot) = claim.slot.take() {
                pool.serving.remove(slot);
            }
            pool.give_back(claim.units, now);
            let (priority, place, generation) = (claim.priority, claim.place, object.generation);
            pool.line.rejoin(Ticket {
                priority,
                place,
                object: victim,
                generation,
            });
            self.rest_in(victim, block, Waiting::Resumption);
            self.change_inside(block, spec, -1.0);
            self.change_queue::<false>(block, spec, 1.0);
            self.blocks[block].rare().counts.interrupted += 1;
            self.show_object(victim, Happening::Interrupted);
            self.notify(&self.specs.blocks[block].watchers);
            if !self.run.calendar.withdraw(end) {
                self.note_overtaken();
            }
        }
    }
}
