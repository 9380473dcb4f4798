//! An object asks for units: it starts at once, joins the line, or is turned away. In line, it may give up.

use super::ClaimId;
use super::ticket::Priority;
use crate::engine::event::EventKind;
use crate::engine::process::Waiting;
use crate::engine::process::travel::{Onward, STAYS, Trip};
use crate::engine::time::{Ticks, later};
use crate::engine::{Fallible, Halt, Happening, Sim};
use crate::formula::Op;
use crate::model::{BlockId, ObjectId, ResourceId, SeizeSpec};

/// An object in a `Seize` or a `Service`.
#[derive(Clone, Copy)]
pub(super) struct Visit<'a> {
    pub object: ObjectId,
    pub block: BlockId,
    pub spec: &'a SeizeSpec,
    pub claim: Option<ClaimId>,
}

/// What a newcomer can do.
enum Admission {
    Start,
    /// Interrupt others, and start.
    Preempt,
    /// Wait at the head of the line for the ends that are due at this instant, and then interrupt if it still must.
    PreemptLater,
    Wait,
}

impl Sim<'_> {
    /// Takes in an object that comes to a `Seize` or a `Service`.
    #[inline(always)]
    pub(in crate::engine) fn request(&mut self, object: ObjectId, block: BlockId, spec: &SeizeSpec) -> Onward {
        let visit = |claim| Visit {
            object,
            block,
            spec,
            claim,
        };
        if spec.is_fifo {
            return self.start_or_queue(visit(None));
        }
        let claim = self.read_claim(object, block, spec)?;
        self.start_or_queue(visit(Some(claim)))
    }

    /// Reads the fields that are settled on entry.
    #[inline(always)]
    fn read_claim(&mut self, object: ObjectId, block: BlockId, spec: &SeizeSpec) -> Fallible<ClaimId> {
        let id = self.open_claim(object, block, spec.resource);
        if let Some(amount) = &spec.options.amount {
            let units = self.count(amount, object, 0.0)? as f64;
            if self.specs.resources[spec.resource]
                .literal_capacity
                .is_some_and(|capacity| units > capacity)
            {
                return Err(self.reborrow().refuse_amount(block, spec.resource, units));
            }
            self.run.process.claims[id].units = units;
        }
        if let Some(priority) = &spec.options.priority {
            self.run.process.claims[id].priority = Priority::new(self.number(priority, object)?);
        }
        self.run.process.claims[id].group = self.group_of(object, block, spec.options.by.as_ref())?;
        Ok(id)
    }

    #[cold]
    fn refuse_amount(&mut self, block: BlockId, resource: ResourceId, units: f64) -> Halt {
        let name = self.model.name(resource);
        let capacity = self.resources[resource].capacity_when_up;
        let cause = format!("an object needs {units} of `{name}`, whose capacity is only ever {capacity}");
        self.fail(block, cause)
    }

    #[inline(always)]
    fn start_or_queue(&mut self, visit: Visit) -> Onward {
        let Visit {
            object, block, spec, ..
        } = visit;
        // Drawn for every object, so that each has the same patience in every scenario.
        let patience = match visit.claim.and(spec.options.patience.as_ref()) {
            Some((patience, way)) => Some((self.duration(patience, object)?, *way)),
            None => None,
        };
        match self.admission(visit) {
            Admission::Start => self.start_at_once(visit),
            Admission::Preempt => self.reborrow().preempt_and_start(visit),
            Admission::PreemptLater => {
                self.join_line(visit, patience.map(|(time, _)| time));
                self.reborrow().serve_line(spec.resource)?;
                STAYS
            }
            Admission::Wait => {
                if let Some((limit, way)) = visit.claim.and(spec.options.queue_limit.as_ref())
                    && !Op::AtMost.holds(self.blocks[block].queue.value + 1.0, self.number(limit, object)?)
                {
                    self.balk(visit);
                    return Ok(*way);
                }
                if let Some((0, way)) = patience {
                    self.give_up(visit, 0);
                    return Ok(way);
                }
                self.join_line(visit, patience.map(|(time, _)| time));
                STAYS
            }
        }
    }

    #[inline(always)]
    fn admission(&mut self, visit: Visit) -> Admission {
        let pool = &self.resources[visit.spec.resource];
        let Some(id) = visit.claim else {
            // With one unit each, none is spare while anyone waits.
            return if pool.spare() >= 1.0 {
                Admission::Start
            } else {
                Admission::Wait
            };
        };
        let claim = &self.run.process.claims[id];
        let has_enough = claim.units <= pool.spare();
        if !(has_enough || visit.spec.options.preempts) || !pool.line.is_below(claim.priority) {
            Admission::Wait
        } else if has_enough {
            Admission::Start
        } else if !self.can_preempt(id) {
            Admission::Wait
        } else if self.has_ends_due() {
            Admission::PreemptLater
        } else {
            Admission::Preempt
        }
    }

    #[inline(never)]
    fn preempt_and_start(&mut self, visit: Visit) -> Onward {
        visit.claim.into_iter().for_each(|claim| self.preempt(claim));
        let onward = self.start_at_once(visit)?;
        // A victim may have held more than was needed.
        self.serve_line(visit.spec.resource)?;
        Ok(onward)
    }

    #[inline(always)]
    fn join_line(&mut self, visit: Visit, patience: Option<Ticks>) {
        let Visit {
            object, block, spec, ..
        } = visit;
        let line = &mut self.resources[spec.resource].line;
        match visit.claim {
            Some(claim) => line.join(self.run.process.claims.ticket(claim)),
            None => line.fifo.push_back(object),
        }
        self.change_queue(block, spec, 1.0);
        let Some(patience) = patience else {
            return self.rest_in(object, block, Waiting::Units);
        };
        self.rest_in(object, block, Waiting::UnitsOrTimeout);
        let generation = self.objects[object].generation;
        self.schedule(later(self.run.now, patience), EventKind::Renege, object.0, generation);
    }

    #[inline(always)]
    pub(super) fn change_queue(&mut self, block: BlockId, spec: &SeizeSpec, change: f64) {
        self.blocks[block].queue.add(change, self.run.now);
        if !spec.is_sole_user {
            self.resources[spec.resource].queue.add(change, self.run.now);
        }
        self.notify_resource(spec.resource);
    }

    #[inline(always)]
    fn balk(&mut self, visit: Visit) {
        self.blocks[visit.block].details().counts.balked += 1;
        self.show_object(visit.object, Happening::Balked);
        visit.claim.into_iter().for_each(|claim| self.close_claim(claim));
    }

    #[inline(always)]
    fn give_up(&mut self, visit: Visit, wait: Ticks) {
        let group = self.group_in(visit);
        self.blocks[visit.block].observe(group, 1, wait);
        self.track_wait(visit.object, visit.spec, wait);
        self.show_object(visit.object, Happening::Reneged);
        visit.claim.into_iter().for_each(|claim| self.close_claim(claim));
    }

    /// Takes an object whose patience has run out from its line.
    #[inline(always)]
    pub(in crate::engine) fn renege(&mut self, object: ObjectId) -> Fallible<Trip> {
        let block = self.objects[object].block;
        let Some(spec) = self.seize_spec(block) else {
            return Ok(Trip::new(object, BlockId::NONE));
        };
        let claims = &mut self.run.process.claims;
        let claim = claims.latest(object);
        claims.void_tickets(claim);
        self.resources[spec.resource]
            .line
            .abandon(|ticket| claims.is_current(ticket));
        self.change_queue(block, spec, -1.0);
        self.objects[object].move_on();
        let wait = self.end_wait_for_units(object);
        let visit = Visit {
            object,
            block,
            spec,
            claim: Some(claim),
        };
        self.give_up(visit, wait);
        self.notify(&self.specs.blocks[block].watchers);
        // Whoever stood behind it may need fewer units.
        self.serve_line_if_due(spec.resource)?;
        let way = spec.options.patience.as_ref().map_or(BlockId::NONE, |(_, way)| *way);
        Ok(Trip::new(object, way))
    }
}
