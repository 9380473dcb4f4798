//! An object asks for units: it starts at once, joins the line, or is turned away. In line, it may give up.

use super::ticket::{Priority, Ticket};
use super::{ClaimId, Place, Standing, Visit};
use crate::engine::process::Waiting;
use crate::engine::process::patience::Patience;
use crate::engine::process::travel::{Onward, STAYS};
use crate::engine::time::Ticks;
use crate::engine::{Fallible, Halt, Happening, Sim};
use crate::formula::Op;
use crate::model::{BlockId, ChoicesSpec, ObjectId, ResourceId, SeizeSpec, Wanted};

/// What a newcomer can do.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Admission {
    Start(ResourceId),
    /// Interrupt others, and start.
    Preempt(ResourceId),
    /// Wait at the head of the line for the ends that are due at this instant, and then interrupt if it still must.
    PreemptLater(ResourceId),
    Wait,
}

impl Sim<'_> {
    /// Takes in an object that comes to a `Seize` or a `Service`.
    #[inline(always)]
    pub(in crate::engine) fn request(&mut self, object: ObjectId, block: BlockId, spec: &SeizeSpec) -> Onward {
        let Some(resource) = spec.fifo else {
            return self.reborrow().request_by_claim(object, block, spec);
        };
        let visit = Visit::new(object, block, spec, resource);
        let admission = self.admission(visit);
        self.let_in(visit, admission, None)
    }

    /// Kept out of the event loop, which would otherwise be too large to keep its values in registers.
    #[inline(never)]
    fn request_by_claim(&mut self, object: ObjectId, block: BlockId, spec: &SeizeSpec) -> Onward {
        let claim = self.read_claim(object, block, spec)?;
        let visit = Visit::new(object, block, spec, claim);
        let patience = self.draw_patience(object, &spec.options.waiting)?;
        let admission = self.admission(visit);
        if let (Admission::Wait, Some((limit, way))) = (admission, &spec.options.queue_limit) {
            let limit = self.number(limit, object)?;
            if !self.has_place(visit, limit) {
                return self.turn_away(visit, limit, *way, patience);
            }
        }
        self.let_in(visit, admission, patience)
    }

    /// Reads the fields that are settled on entry.
    #[inline(always)]
    fn read_claim(&mut self, object: ObjectId, block: BlockId, spec: &SeizeSpec) -> Fallible<ClaimId> {
        let options = &spec.options;
        let mut units = 1.0;
        if let Some(amount) = &options.amount {
            units = self.count(amount, object, 0.0)? as f64;
            if let Wanted::One(resource) = spec.wanted
                && let Some(capacity) = self.specs.resources[resource].literal_capacity
                && units > capacity
            {
                return Err(self.refuse_amount(block, resource, units, capacity));
            }
        }
        let priority = match &options.priority {
            Some(priority) => Priority::new(self.number(priority, object)?),
            None => Priority::DEFAULT,
        };
        let group = self.group_of(object, block, options.waiting.by.as_ref())?;
        let id = self.open_claim(object, block, spec.wanted);
        let claim = &mut self.run.process.claims[id];
        claim.preempts = options.preempts;
        claim.units = units;
        claim.priority = priority;
        claim.group = group;
        if let Wanted::Choices(choices) = spec.wanted {
            let plan = &self.model.resource_plan;
            let ChoicesSpec { allow, first, .. } = &plan.choices[choices];
            if allow.is_some() || units > plan.teams[*first].least_literal_capacity {
                self.rule_out(id, choices)?;
            }
        }
        Ok(id)
    }

    #[cold]
    fn refuse_amount(&mut self, block: BlockId, resource: ResourceId, units: f64, capacity: f64) -> Halt {
        let name = self.model.name(resource);
        let cause = format!("an object needs {units} of `{name}`, whose capacity is only ever {capacity}");
        self.fail(block, cause)
    }

    #[inline(always)]
    pub(super) fn admission(&mut self, visit: Visit<impl Standing>) -> Admission {
        let id = match visit.place() {
            // With one unit each, none is spare while anyone waits.
            Place::Fifo(resource) if self.resources[resource].spare() >= 1.0 => return Admission::Start(resource),
            Place::Fifo(_) => return Admission::Wait,
            Place::Claim(id) => id,
        };
        let ticket = self.newcomers_ticket(id);
        if let Some(resource) = self.server_for(&ticket) {
            return Admission::Start(resource);
        }
        match visit.spec.options.preempts.then(|| self.server_by_preemption(&ticket)) {
            Some(Some(resource)) if self.has_ends_due() => Admission::PreemptLater(resource),
            Some(Some(resource)) => Admission::Preempt(resource),
            _ => Admission::Wait,
        }
    }

    /// The ticket of a claim that would stand behind all others of its priority.
    #[inline(always)]
    pub(super) fn newcomers_ticket(&self, id: ClaimId) -> Ticket {
        self.run.process.claims.rank(id, u64::MAX)
    }

    /// Whether one more may wait in a block. For a blocked object, a part on a broken machine is not in the buffer.
    #[inline(always)]
    pub(super) fn has_place(&self, visit: Visit<impl Standing>, limit: f64) -> bool {
        let block = &self.blocks[visit.block];
        let victims = if self.objects[visit.object].is_blocking() {
            block.victims
        } else {
            0
        };
        Op::AtMost.holds(block.queue.value - f64::from(victims) + 1.0, limit)
    }

    fn turn_away(
        &mut self,
        visit: Visit<impl Standing>,
        limit: f64,
        way: BlockId,
        patience: Option<Patience>,
    ) -> Onward {
        if self.objects[visit.object].is_blocking() {
            self.block_at_entrance(visit, limit, patience);
            return STAYS;
        }
        if way == BlockId::NONE {
            let cause =
                "its queue is full, and an object came that no `blocking` service keeps; give it a `full_block`";
            return Err(self.fail(visit.block, cause.into()));
        }
        let group = self.group_in(visit);
        self.blocks[visit.block].count(group, |counts| &mut counts.balked);
        self.show_object(visit.object, Happening::Balked);
        visit.claim().into_iter().for_each(|claim| self.close_claim(claim));
        Ok(way)
    }

    /// Lets an object start, or wait its turn.
    #[inline(always)]
    pub(super) fn let_in(
        &mut self,
        visit: Visit<impl Standing>,
        admission: Admission,
        patience: Option<Patience>,
    ) -> Onward {
        match (admission, patience) {
            (Admission::Start(resource), _) => self.start_at_once(visit, resource),
            (Admission::Preempt(resource), _) => self.reborrow().preempt_and_start(visit.of_any_kind(), resource),
            (Admission::PreemptLater(resource), _) => {
                self.join_line(visit, patience);
                self.reborrow().serve_line(resource)?;
                STAYS
            }
            (Admission::Wait, Some(Patience { time: 0, way })) => {
                self.give_up(visit, 0);
                Ok(way)
            }
            (Admission::Wait, _) => {
                self.join_line(visit, patience);
                STAYS
            }
        }
    }

    #[inline(never)]
    fn preempt_and_start(&mut self, visit: Visit, resource: ResourceId) -> Onward {
        visit
            .claim()
            .into_iter()
            .for_each(|claim| self.preempt(claim, resource));
        let onward = self.start_at_once(visit, resource)?;
        // A victim may have held more than was needed.
        self.serve_line_if_due(resource)?;
        Ok(onward)
    }

    #[inline(always)]
    fn join_line(&mut self, visit: Visit<impl Standing>, patience: Option<Patience>) {
        let Visit { object, block, .. } = visit;
        match visit.place() {
            Place::Claim(claim) => self.join_lines(claim),
            Place::Fifo(resource) => {
                self.resources[resource].line.fifo.push_back(object);
                self.count_in_fifo(resource, visit.spec, 1.0);
            }
        }
        self.blocks[block].queue.add(1.0, self.run.now);
        self.rest_in(object, block, Waiting::Units);
        self.start_patience(object, patience);
    }

    #[inline(always)]
    fn give_up(&mut self, visit: Visit<impl Standing>, wait: Ticks) {
        let group = self.group_in(visit);
        self.count_reneging(visit.object, visit.block, group, wait);
        self.track_wait(visit.object, visit.spec, wait);
        visit.claim().into_iter().for_each(|claim| self.close_claim(claim));
    }

    /// Takes an object whose patience has run out from its lines.
    #[inline(never)]
    pub(in crate::engine) fn leave_queue(&mut self, object: ObjectId, block: BlockId, spec: &SeizeSpec) -> Fallible {
        let claim = self.run.process.claims.latest(object);
        self.leave_lines(claim);
        self.count_waiting(claim, -1.0);
        self.blocks[block].queue.add(-1.0, self.run.now);
        let wait = self.end_wait_for_units(object);
        let visit = Visit::new(object, block, spec, claim);
        self.give_up(visit, wait);
        self.notify(&self.specs.blocks[block].watchers);
        // Whoever stood behind it may need fewer units.
        match spec.wanted {
            Wanted::One(resource) => self.serve_line_if_due(resource),
            Wanted::Choices(_) => Ok(()),
        }
    }
}
