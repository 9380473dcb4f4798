//! Requests that are more than one unit in order of arrival: priorities, limits, patience and preemption.

use super::Waiting;
use super::serving::Slot;
use super::ticket::{Priority, Ticket};
use super::travel::{Onward, STAYS, Trip};
use crate::engine::event::What;
use crate::engine::time::{Ticks, later};
use crate::engine::{Happening, Sim, Step};
use crate::model::{BlockId, ObjectId, SeizeSpec};

/// An object's request in a `Seize` or a `Service` that is not plain.
#[derive(Clone, Copy)]
pub(super) struct Claim {
    pub units: f64,
    pub priority: Priority,
    /// Its place in line.
    pub place: u64,
    /// Where its service is kept, if that can be interrupted.
    pub slot: Option<Slot>,
    /// The time that its service takes from its next start.
    pub time: Ticks,
    /// Its value of `by`.
    pub group: Option<u16>,
}

impl Claim {
    /// What every request for a plain resource comes to.
    pub const PLAIN: Self = Self {
        units: 1.0,
        priority: Priority::DEFAULT,
        place: 0,
        slot: None,
        time: 0,
        group: None,
    };
}

impl Sim<'_> {
    #[inline(always)]
    pub(super) fn next_place(&mut self) -> u64 {
        self.run.process.sequence += 1;
        self.run.process.sequence
    }

    /// Asks for units of a resource that is not plain.
    #[inline(always)]
    pub(super) fn claim(&mut self, id: ObjectId, block: BlockId, spec: &SeizeSpec, next: BlockId) -> Onward {
        let resource = spec.resource;
        let units = if let Some(amount) = &spec.terms.amount {
            self.count(amount, id, 0.0)? as f64
        } else {
            1.0
        };
        let priority = if let Some(priority) = &spec.terms.priority {
            Priority::new(self.number(priority, id)?)
        } else {
            Priority::DEFAULT
        };
        let (group, place) = (self.group_of(id, block, spec.terms.by.as_ref())?, self.next_place());
        if id.0 as usize >= self.run.process.claims.len() {
            std::hint::cold_path();
            self.run.process.claims.resize(self.objects.len(), Claim::PLAIN);
        }
        self.run.process.claims[id] = Claim {
            units,
            priority,
            place,
            group,
            ..Claim::PLAIN
        };
        // Drawn for every object, so that each has the same patience in every scenario.
        let patience = match &spec.terms.patience {
            Some((patience, way)) => Some((self.duration(patience, id)?, *way)),
            None => None,
        };

        let pool = &self.resources[resource];
        if units <= pool.spare() && pool.line.is_below(priority) {
            return self.start_at_once::<false>(id, block, spec, units, next);
        }
        if units > pool.capacity() && !pool.is_down && self.specs.resources[resource].is_fixed {
            let (name, capacity) = (self.model.name(resource), pool.capacity());
            return Err(self.reborrow().fail(
                block,
                format!("an object needs {units} of `{name}`, whose capacity is only ever {capacity}"),
            ));
        }
        let preempts = spec.terms.preempts
            && self.can_force(resource, units, priority)
            && self.resources[resource].line.is_below(priority);
        if preempts && !self.has_ends_due() {
            let is_even = self.swaps_evenly(resource);
            self.force(resource, units);
            let onward = self.start_at_once::<false>(id, block, spec, units, next)?;
            if !is_even {
                self.serve_line_if_due(resource)?;
            }
            return Ok(onward);
        }
        if !preempts {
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
        self.rest_in(id, block, patience.map_or(Waiting::Units, |_| Waiting::UnitsOrTimeout));
        let generation = self.objects[id].generation;
        self.resources[resource].line.join(Ticket {
            priority,
            place,
            object: id,
            generation,
        });
        self.change_queue::<false>(block, spec, 1.0);
        if let Some((patience, _)) = patience {
            self.schedule(later(self.run.now, patience), What::Renege, id.0, generation);
        }
        if preempts {
            self.reborrow().serve_line(resource, false)?;
        }
        STAYS
    }

    #[inline(always)]
    fn record_reneging(&mut self, id: ObjectId, block: BlockId, spec: &SeizeSpec, wait: Ticks) {
        let group = self.claim_of::<false>(id).group;
        self.blocks[block].observe(group, 1, wait);
        self.objects[id].waited += wait;
        self.track_wait(id, spec, wait);
        self.show_object(id, Happening::Reneged);
    }

    #[inline(always)]
    pub(in crate::engine) fn renege(&mut self, id: ObjectId) -> Step<Trip> {
        let Some(spec) = self.request_of(id) else {
            return Ok(Trip::new(id, BlockId::NONE));
        };
        let way = spec
            .terms
            .patience
            .as_ref()
            .map_or(BlockId::NONE, |patience| patience.1);
        let object = &mut self.objects[id];
        let (block, wait) = (object.block, self.run.now - object.since);
        object.move_on();
        self.resources[spec.resource].line.abandon(self.objects);
        self.change_queue::<false>(block, spec, -1.0);
        self.record_reneging(id, block, spec, wait);
        self.notify(&self.specs.blocks[block].watchers);
        // Whoever stood behind it may need fewer units.
        self.serve_line_if_due(spec.resource)?;
        Ok(Trip::new(id, way))
    }
}
