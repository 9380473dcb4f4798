//! Requests that are more than one unit in order of arrival: priorities, limits, patience and preemption.

use super::Waiting;
use super::line::Ticket;
use super::object::Claim;
use super::travel::{Onward, STAYS};
use crate::engine::event::What;
use crate::engine::time::{Ticks, later};
use crate::engine::{Happening, Sim, Step};
use crate::model::{BlockId, ObjectId, ResourceId, SeizeSpec};

impl Sim<'_> {
    #[inline(always)]
    fn next_place(&mut self) -> u64 {
        self.run.process.sequence += 1;
        self.run.process.sequence
    }

    /// Asks for units of a resource that is not plain.
    #[inline(always)]
    pub(super) fn claim(&mut self, id: ObjectId, block: BlockId, spec: &SeizeSpec, next: BlockId) -> Onward {
        let resource = spec.resource;
        let units = if let Some(amount) = &spec.terms.amount { self.count(amount, id, 0.0)? as f64 } else { 1.0 };
        let priority = if let Some(priority) = &spec.terms.priority { self.number(priority, id)? } else { 0.0 };
        let (group, place) = (self.group_of(id, block, spec.terms.by.as_ref())?, self.next_place());
        self.objects[id].cargo_mut().claim = Claim { units, priority, place, group, ..Claim::default() };
        // Drawn for every object, so that each has the same patience in every scenario.
        let patience = match &spec.terms.patience {
            Some((patience, way)) => Some((self.duration(patience, id)?, *way)),
            None => None,
        };

        let pool = &self.resources[resource];
        let is_first = pool.line.first().is_none_or(|first| first.priority < priority);
        if is_first && units <= pool.spare() {
            return self.start_at_once::<false>(id, block, spec, units, next);
        }
        if units > pool.capacity() && !pool.is_down && self.specs.resources[resource].is_fixed {
            let (name, capacity) = (self.model.name(resource), pool.capacity());
            return Err(self
                .fail(block, format!("an object needs {units} of `{name}`, whose capacity is only ever {capacity}")));
        }
        let victims = if is_first && spec.terms.preempts { self.victims_for(resource, units, priority) } else { None };
        if let Some(victims) = victims.filter(|_| !self.has_ends_due()) {
            self.interrupt(resource, victims);
            let onward = self.start_at_once::<false>(id, block, spec, units, next)?;
            return self.serve_line(resource, false).map(|()| onward);
        }
        if victims.is_none() {
            if let Some((limit, way)) = &spec.terms.queue_limit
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
            spec,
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
    pub(super) fn join_line(&mut self, id: ObjectId, block: BlockId, spec: &SeizeSpec, rank: (f64, u64), why: Waiting) {
        self.rest_in(id, block, why);
        let ticket = Ticket { priority: rank.0, place: rank.1, object: id, generation: self.objects[id].generation };
        self.resources[spec.resource].line.push(ticket);
        self.change_queue::<false>(block, spec, 1.0);
    }

    pub(super) fn note_serving(&mut self, id: ObjectId, resource: ResourceId, time: Ticks) {
        let start = self.next_place();
        let claim = &mut self.objects[id].cargo_mut().claim;
        (claim.start, claim.time) = (start, time);
        let ticket = Ticket { priority: claim.priority, place: start, object: id, generation: 0 };
        let serving = &mut self.resources[resource].serving;
        serving.insert(serving.partition_point(|other| *other > ticket), ticket);
    }

    #[inline(never)]
    pub(super) fn end_claim(&mut self, id: ObjectId, block: BlockId, spec: &SeizeSpec) -> Step {
        self.end_service::<false>(id, block, spec)
    }

    fn record_reneging(&mut self, id: ObjectId, block: BlockId, spec: &SeizeSpec, wait: Ticks) {
        let group = self.claim_of::<false>(id).group;
        self.blocks[block].observe(group, 1, wait);
        let object = &mut self.objects[id];
        object.waited += wait;
        object.cargo_mut().tracked_wait += if spec.terms.tracks_wait { wait } else { 0 };
        self.show_object(id, Happening::Reneged);
    }

    pub(in crate::engine) fn renege(&mut self, id: ObjectId) -> Step {
        let Some(spec) = self.request_of(id) else { return Ok(()) };
        let Some((_, way)) = &spec.terms.patience else { return Ok(()) };
        let object = &mut self.objects[id];
        let (block, wait) = (object.block, self.run.now - object.since);
        object.move_on();
        self.resources[spec.resource].line.abandon(self.objects);
        self.change_queue::<false>(block, spec, -1.0);
        self.record_reneging(id, block, spec, wait);
        self.notify(&self.specs.blocks[block].watchers);
        // Whoever stood behind it may need fewer units.
        self.serve_line(spec.resource, false)?;
        self.travel(id, *way)
    }
}
