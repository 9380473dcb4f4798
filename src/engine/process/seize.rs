//! The `Seize`, `Service` and `Release` blocks.

use super::line::Ticket;
use super::object::Claim;
use super::travel::{Onward, STAYS};
use super::{Waiting, Work};
use crate::engine::calendar::What;
use crate::engine::time::{Ticks, later, steps};
use crate::engine::{Happening, Sim, Step};
use crate::model::{BlockId, ObjectId, ResourceId, SeizeSpec};

impl Sim<'_> {
    #[inline(always)]
    pub(super) fn seize(&mut self, id: ObjectId, block: BlockId, spec: &SeizeSpec, next: BlockId) -> Onward {
        if !spec.is_plain {
            return self.claim(id, block, spec, next);
        }
        // A blocked line can stand beside spare units only if its first needs several.
        let pool = &self.resources[spec.resource];
        if pool.spare() >= 1.0 && pool.line.first().is_none_or(|first| first.priority < 0.0) {
            return self.start_at_once(id, block, spec, 1.0, next);
        }
        let place = self.next_place();
        self.join_line(id, block, spec.resource, (0.0, place), Waiting::Units);
        STAYS
    }

    #[inline(always)]
    fn next_place(&mut self) -> u64 {
        self.run.process.sequence += 1;
        self.run.process.sequence
    }

    /// A request with any of the fields that a plain one lacks.
    #[inline(never)]
    fn claim(&mut self, id: ObjectId, block: BlockId, spec: &SeizeSpec, next: BlockId) -> Onward {
        let resource = spec.resource;
        let units = spec.amount.as_ref().map_or(Ok(1), |amount| self.count(amount, id, 0.0))? as f64;
        let priority = spec.priority.as_ref().map_or(Ok(0.0), |priority| self.number(priority, id))?;
        let (group, place) = (self.group_of(id, block, spec.by.as_ref())?, self.next_place());
        self.objects[id].cargo_mut().claim = Claim { units, priority, place, group, ..Claim::default() };
        // Drawn for every object, so that each has the same patience in every scenario.
        let patience = match &spec.patience {
            Some((patience, way)) => Some((self.duration(patience, id)?, *way)),
            None => None,
        };

        let pool = &self.resources[resource];
        let is_first = pool.line.first().is_none_or(|first| first.priority < priority);
        if is_first && units <= pool.spare() {
            return self.start_at_once(id, block, spec, units, next);
        }
        if units > pool.capacity() && !pool.is_down && self.specs.resources[resource].is_fixed {
            let (name, capacity) = (self.model.name(resource), pool.capacity());
            return Err(self
                .fail(block, format!("an object needs {units} of `{name}`, whose capacity is only ever {capacity}")));
        }
        let victims = if is_first && spec.preempts { self.victims_for(resource, units, priority) } else { None };
        if let Some(victims) = victims.filter(|_| !self.has_ends_due()) {
            self.interrupt(resource, victims);
            let onward = self.start_at_once(id, block, spec, units, next)?;
            return self.serve_line(resource, false).map(|()| onward);
        }
        if victims.is_none() {
            if let Some((limit, way)) = &spec.queue_limit
                && self.blocks[block].queue.value + 1.0 > self.number(limit, id)? + 1e-9
            {
                self.blocks[block].rare().counts.balked += 1;
                self.show_object(id, Happening::Balked);
                return Ok(*way);
            }
            if let Some((0, way)) = patience {
                self.record_reneging(id, block, spec, 0);
                return Ok(way);
            }
        }
        self.join_line(
            id,
            block,
            resource,
            (priority, place),
            patience.map_or(Waiting::Units, |_| Waiting::UnitsOrTimeout),
        );
        if let Some((patience, _)) = patience {
            self.schedule(later(self.run.now, patience), What::Renege, id.0, self.objects[id].generation);
        }
        if victims.is_some() {
            self.serve_line(resource, false)?;
        }
        STAYS
    }

    #[inline(always)]
    fn change_queue(&mut self, block: BlockId, resource: ResourceId, change: f64) {
        let spec = &self.specs.resources[resource];
        self.blocks[block].queue.add(change, self.run.now);
        if spec.sole_user.is_none() {
            self.resources[resource].queue.add(change, self.run.now);
        }
        self.notify(&spec.watchers);
    }

    #[inline(always)]
    pub(super) fn join_line(
        &mut self,
        id: ObjectId,
        block: BlockId,
        resource: ResourceId,
        rank: (f64, u64),
        why: Waiting,
    ) {
        self.rest_in(id, block, why);
        let ticket = Ticket { priority: rank.0, place: rank.1, object: id, generation: self.objects[id].generation };
        self.resources[resource].line.push(ticket);
        self.change_queue(block, resource, 1.0);
    }

    #[inline(always)]
    fn start_at_once(&mut self, id: ObjectId, block: BlockId, spec: &SeizeSpec, units: f64, next: BlockId) -> Onward {
        self.record_first_wait(id, block, spec, 0)?;
        self.notify(&self.specs.resources[spec.resource].watchers);
        if self.take_units(id, block, spec, units, None)? {
            STAYS
        } else {
            self.leave_at_once(id, block, spec).map(|()| next)
        }
    }

    #[inline(never)]
    fn leave_at_once(&mut self, id: ObjectId, block: BlockId, spec: &SeizeSpec) -> Step {
        if spec.time.is_some() {
            self.blocks[block].inside.add(-1.0, self.run.now);
            return self.end_service(id, block, spec);
        }
        let group = self.claim_of(id, spec).group;
        self.blocks[block].record(group, |group| group.count += 1);
        Ok(())
    }

    #[inline(always)]
    pub(super) fn start_from_line(&mut self, id: ObjectId, spec: &SeizeSpec, units: f64) -> Step {
        let object = &mut self.objects[id];
        let (block, wait, waiting) = (object.block, self.run.now - object.since, object.waiting);
        object.waited += wait;
        self.change_queue(block, spec.resource, -1.0);
        let mut time = None;
        if waiting == Waiting::Resumption {
            let cargo = self.objects[id].cargo_mut();
            cargo.tracked_wait += if spec.tracks_wait { wait } else { 0 };
            time = Some(cargo.claim.time);
        } else {
            self.record_first_wait(id, block, spec, wait)?;
        }
        if waiting == Waiting::UnitsOrTimeout {
            self.objects[id].move_on();
            self.note_overtaken();
        }
        if !self.take_units(id, block, spec, units, time)? {
            self.move_later(if spec.time.is_some() { Work::Finish(id) } else { Work::Leave(id) });
        }
        self.notify(&self.specs.blocks[block].watchers);
        Ok(())
    }

    #[inline(always)]
    fn claim_of(&self, id: ObjectId, spec: &SeizeSpec) -> Claim {
        let claim = if spec.is_plain { None } else { self.objects[id].cargo().map(|cargo| cargo.claim) };
        claim.unwrap_or(Claim { units: 1.0, ..Claim::default() })
    }

    #[inline(always)]
    fn record_first_wait(&mut self, id: ObjectId, block: BlockId, spec: &SeizeSpec, wait: Ticks) -> Step {
        let group = self.claim_of(id, spec).group;
        self.blocks[block].record(group, |group| group.tallies[0].record(wait));
        if spec.is_plain {
            return Ok(());
        }
        if let Some(within) = &spec.within {
            let is_in_time = wait <= self.duration(within, id)?;
            self.blocks[block].rare().counts.in_time += u64::from(is_in_time);
        }
        if spec.tracks_wait {
            self.objects[id].cargo_mut().tracked_wait += wait;
            if self.run.process.keeps_lists {
                self.blocks[block].rare().waits.push(steps(wait));
            }
        }
        Ok(())
    }

    /// Gives an object its units, starts its service if it has one, and tells whether it must now wait.
    #[inline(always)]
    fn take_units(
        &mut self,
        id: ObjectId,
        block: BlockId,
        spec: &SeizeSpec,
        units: f64,
        time: Option<Ticks>,
    ) -> Step<bool> {
        self.resources[spec.resource].busy.add(units, self.run.now);
        self.show_object(id, |number| Happening::Started(number, spec.resource.into()));
        let Some(term) = &spec.time else {
            self.objects[id].hold(spec.resource, units);
            return Ok(false);
        };
        self.blocks[block].inside.add(1.0, self.run.now);
        let time = match time {
            Some(time) => time,
            None => self.time_of(term, id)?,
        };
        if time > 0 {
            self.wait_for(id, block, time);
            if !spec.is_plain && self.specs.resources[spec.resource].is_interruptible {
                self.note_serving(id, spec.resource, time);
            }
        }
        Ok(time > 0)
    }

    fn note_serving(&mut self, id: ObjectId, resource: ResourceId, time: Ticks) {
        let start = self.next_place();
        let claim = &mut self.objects[id].cargo_mut().claim;
        (claim.start, claim.time) = (start, time);
        let ticket = Ticket { priority: claim.priority, place: start, object: id, generation: 0 };
        let serving = &mut self.resources[resource].serving;
        serving.insert(serving.partition_point(|other| *other > ticket), ticket);
    }

    #[inline(always)]
    pub(super) fn end_service(&mut self, id: ObjectId, block: BlockId, spec: &SeizeSpec) -> Step {
        let claim = self.claim_of(id, spec);
        self.blocks[block].record(claim.group, |group| group.count += 1);
        if claim.start != 0 {
            self.resources[spec.resource].stop_serving(claim.priority, claim.start, id);
        }
        self.free_units(spec.resource, claim.units)
    }

    #[inline(always)]
    fn free_units(&mut self, resource: ResourceId, units: f64) -> Step {
        let spec = &self.specs.resources[resource];
        self.resources[resource].give_back(units, self.run.now);
        self.notify(&spec.watchers);
        if spec.is_interruptible { self.serve_line(resource, false) } else { self.hand_out(resource) }
    }

    pub(super) fn release(&mut self, id: ObjectId, block: BlockId, resource: ResourceId) -> Step {
        let held = &mut self.objects[id].cargo_mut().held;
        let Some(place) = held.iter().position(|entry| entry.0 == resource) else {
            return Err(self.fail(block, format!("an object holds no `{}` to give back", self.model.name(resource))));
        };
        let (_, units) = held.swap_remove(place);
        self.free_units(resource, units)
    }

    fn record_reneging(&mut self, id: ObjectId, block: BlockId, spec: &SeizeSpec, wait: Ticks) {
        let group = self.claim_of(id, spec).group;
        self.blocks[block].record(group, |group| group.tallies[1].record(wait));
        let object = &mut self.objects[id];
        object.waited += wait;
        object.cargo_mut().tracked_wait += if spec.tracks_wait { wait } else { 0 };
        self.show_object(id, Happening::Reneged);
    }

    pub(in crate::engine) fn renege(&mut self, id: ObjectId) -> Step {
        let Some((spec @ SeizeSpec { patience: Some((_, way)), .. }, _)) = self.request_of(id) else { return Ok(()) };
        let object = &mut self.objects[id];
        let (block, wait) = (object.block, self.run.now - object.since);
        object.move_on();
        self.resources[spec.resource].line.abandon(self.objects);
        self.change_queue(block, spec.resource, -1.0);
        self.record_reneging(id, block, spec, wait);
        self.notify(&self.specs.blocks[block].watchers);
        // Whoever stood behind it may need fewer units.
        self.serve_line(spec.resource, false)?;
        self.travel(id, *way)
    }
}
