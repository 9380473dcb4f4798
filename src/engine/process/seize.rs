//! The `Seize`, `Service` and `Release` blocks.
//!
//! `PLAIN` says that the resource is plain, so that objects have no [`Claim`]. The code is the same for both kinds, and
//! the copy for plain resources leaves out what cannot happen to them.

use super::claim::Claim;
use super::travel::{Onward, STAYS};
use super::{Waiting, Work};
use crate::engine::time::{Ticks, steps};
use crate::engine::{Happening, Sim, Step};
use crate::model::{BlockId, ObjectId, ResourceId, SeizeSpec};

/// A block that uses a resource.
type User<'a> = (BlockId, &'a SeizeSpec);

impl Sim<'_> {
    /// Asks for a unit of a plain resource, which has none to spare while anyone waits.
    #[inline(always)]
    pub(super) fn seize(&mut self, id: ObjectId, block: BlockId, spec: &SeizeSpec, next: BlockId) -> Onward {
        let resource = spec.resource;
        if self.resources[resource].spare() >= 1.0 {
            return self.start_at_once::<true>(id, block, spec, 1.0, next);
        }
        self.rest_in(id, block, Waiting::Units);
        self.resources[resource].line.plain.push_back(id);
        self.change_queue::<true>(block, spec, 1.0);
        STAYS
    }

    #[inline(always)]
    pub(super) fn change_queue<const PLAIN: bool>(&mut self, block: BlockId, spec: &SeizeSpec, change: f64) {
        self.blocks[block].queue.add(change, self.run.now);
        if !spec.is_sole_user {
            self.resources[spec.resource].queue.add(change, self.run.now);
        }
        self.notify_resource::<PLAIN>(spec.resource);
    }

    #[inline(always)]
    pub(super) fn change_inside(&mut self, block: BlockId, spec: &SeizeSpec, change: f64) {
        if !spec.inside_is_busy {
            self.blocks[block].inside.add(change, self.run.now);
        }
    }

    /// What watches a plain resource watches its users too.
    #[inline(always)]
    fn notify_resource<const PLAIN: bool>(&mut self, resource: ResourceId) {
        if !PLAIN && self.is_watched {
            self.notify(&self.specs.resources[resource].watchers);
        }
    }

    #[inline(always)]
    pub(super) fn start_at_once<const PLAIN: bool>(
        &mut self,
        id: ObjectId,
        block: BlockId,
        spec: &SeizeSpec,
        units: f64,
        next: BlockId,
    ) -> Onward {
        self.resources[spec.resource].busy.add(units, self.run.now);
        self.notify_resource::<PLAIN>(spec.resource);
        self.record_first_wait::<PLAIN>(id, block, spec, 0)?;
        if self.start::<PLAIN>(id, block, spec, None)? {
            STAYS
        } else {
            self.reborrow().leave_at_once::<PLAIN>(id, block, spec).map(|()| next)
        }
    }

    #[inline(never)]
    #[cold]
    fn leave_at_once<const PLAIN: bool>(&mut self, id: ObjectId, block: BlockId, spec: &SeizeSpec) -> Step {
        if spec.time.is_some() {
            return self.end_service::<PLAIN>(id, block, spec);
        }
        let group = self.claim_of::<PLAIN>(id).group;
        self.blocks[block].count_one(group);
        Ok(())
    }

    #[inline(always)]
    pub(super) fn start_from_line<const PLAIN: bool>(&mut self, id: ObjectId, known: Option<User>) -> Step {
        // Where the block is known, finding the service's time need not wait for the object to be fetched.
        let user = if known.is_some() {
            known
        } else {
            self.request_of(id).map(|spec| (self.objects[id].block, spec))
        };
        let Some((block, spec)) = user else { return Ok(()) };
        let object = &mut self.objects[id];
        let (wait, waiting) = (self.run.now - object.since, object.waiting);
        object.waited += wait;
        self.change_queue::<PLAIN>(block, spec, -1.0);
        let mut time = None;
        if !PLAIN && waiting == Waiting::Resumption {
            self.track_wait(id, spec, wait);
            time = Some(self.claim_of::<PLAIN>(id).time);
        } else {
            self.record_first_wait::<PLAIN>(id, block, spec, wait)?;
        }
        if !PLAIN && waiting == Waiting::UnitsOrTimeout {
            self.objects[id].move_on();
            self.note_overtaken();
        }
        if !self.start::<PLAIN>(id, block, spec, time)? {
            self.move_later(if spec.time.is_some() {
                Work::Finish(id)
            } else {
                Work::Leave(id)
            });
        }
        if self.is_watched {
            self.notify(&self.specs.blocks[block].watchers);
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn claim_of<const PLAIN: bool>(&self, id: ObjectId) -> &Claim {
        if PLAIN {
            &Claim::PLAIN
        } else {
            &self.run.process.claims[id]
        }
    }

    #[inline(always)]
    fn record_first_wait<const PLAIN: bool>(
        &mut self,
        id: ObjectId,
        block: BlockId,
        spec: &SeizeSpec,
        wait: Ticks,
    ) -> Step {
        let group = self.claim_of::<PLAIN>(id).group;
        self.blocks[block].observe(group, 0, wait);
        if PLAIN {
            return Ok(());
        }
        if let Some(within) = &spec.terms.within {
            let is_in_time = wait <= self.duration(within, id)?;
            self.blocks[block].rare().counts.in_time += u64::from(is_in_time);
        }
        self.track_wait(id, spec, wait);
        if spec.terms.tracks_wait && self.run.process.keeps_lists {
            self.blocks[block].rare().waits.push(steps(wait));
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn track_wait(&mut self, id: ObjectId, spec: &SeizeSpec, wait: Ticks) {
        if spec.terms.tracks_wait {
            self.objects[id].cargo_mut().tracked_wait += wait;
        }
    }

    /// Starts the service of an object that has got its units, if it has one, and tells whether it must now wait.
    #[inline(always)]
    fn start<const PLAIN: bool>(
        &mut self,
        id: ObjectId,
        block: BlockId,
        spec: &SeizeSpec,
        time: Option<Ticks>,
    ) -> Step<bool> {
        let resource = spec.resource;
        self.show_object(id, move |number| Happening::Started(number, resource.into()));
        let Some(term) = &spec.time else {
            let units = self.claim_of::<PLAIN>(id).units;
            self.objects[id].hold(resource, units);
            return Ok(false);
        };
        self.change_inside(block, spec, 1.0);
        let time = match time {
            Some(time) => time,
            None => self.time_of(term, id)?,
        };
        if time > 0 {
            self.wait_for(id, block, time);
            if !PLAIN && self.specs.resources[resource].is_interruptible {
                self.note_serving(id, resource, time);
            }
        }
        Ok(time > 0)
    }

    #[inline(always)]
    pub(super) fn end_service<const PLAIN: bool>(&mut self, id: ObjectId, block: BlockId, spec: &SeizeSpec) -> Step {
        let Claim { units, slot, group, .. } = *self.claim_of::<PLAIN>(id);
        self.blocks[block].count_one(group);
        self.change_inside(block, spec, -1.0);
        if let Some(slot) = slot {
            self.resources[spec.resource].serving.remove(slot);
        }
        self.free_units::<PLAIN>(spec.resource, units, spec.is_sole_user.then_some((block, spec)))
    }

    #[inline(always)]
    fn free_units<const PLAIN: bool>(&mut self, resource: ResourceId, units: f64, sole_user: Option<User>) -> Step {
        let is_even = !PLAIN && self.swaps_evenly(resource);
        let pool = &mut self.resources[resource];
        // Beside a line, a plain resource has nothing to spare. So unless it has shrunk, one unit just changes hands.
        if PLAIN
            && !pool.line.plain.is_empty()
            && (units, pool.spare()) == (1.0, 0.0)
            && let Some(next) = pool.line.plain.pop_front()
        {
            return self.start_from_line::<PLAIN>(next, sole_user);
        }
        pool.give_back(units, self.run.now);
        self.notify_resource::<PLAIN>(resource);
        if !PLAIN {
            self.hand_out::<PLAIN>(resource)?;
        }
        let is_served = if PLAIN {
            self.resources[resource].line.plain.is_empty()
        } else {
            is_even || self.units_to_force(resource).is_none()
        };
        if is_served {
            Ok(())
        } else {
            self.reborrow().serve_line(resource, false)
        }
    }

    #[inline(always)]
    pub(super) fn release(&mut self, id: ObjectId, block: BlockId, resource: ResourceId) -> Step {
        let held = &mut self.objects[id].cargo_mut().held;
        let Some(place) = held.iter().position(|entry| entry.0 == resource) else {
            let cause = format!("an object holds no `{}` to give back", self.model.name(resource));
            return Err(self.reborrow().fail(block, cause));
        };
        let (_, units) = held.swap_remove(place);
        self.notify(&self.specs.resources[resource].watchers);
        match self.specs.resources[resource].is_plain {
            true => self.free_units::<true>(resource, units, None),
            false => self.free_units::<false>(resource, units, None),
        }
    }
}
