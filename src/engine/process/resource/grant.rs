//! Free units go to those who wait.

use smallvec::SmallVec;

use super::line::CALLS_BETWEEN_PREVIEWS;
use super::service::Start;
use super::team::LineId;
use super::ticket::{Priority, Ticket};
use super::{ClaimId, ClaimState, Claims, Place, Standing, Visit};
use crate::engine::event::EventKind;
use crate::engine::process::travel::{Onward, STAYS};
use crate::engine::process::{GroupId, ObjectRow, Work};
use crate::engine::time::Ticks;
use crate::engine::{Fallible, Sim};
use crate::model::{ObjectId, ResourceId, Wanted};

/// Why a line is served.
#[derive(Clone, Copy, PartialEq)]
enum Occasion {
    Change,
    /// The ends of this instant are over, so interruptions are put off no longer.
    Recheck,
}

impl Sim<'_> {
    /// Hands out a resource's free units, and interrupts its holders where the rules say so.
    ///
    /// Units that come back at this instant count first. So while any delay or service is still to end at it,
    /// interruptions are put off until a recheck after those ends.
    pub(in crate::engine) fn serve_line(&mut self, id: ResourceId) -> Fallible {
        self.serve(id, Occasion::Change)
    }

    /// Serves resources that have gained units in one move. The first in line for any of them chooses among them all.
    pub(in crate::engine) fn serve_lines(&mut self, ids: &[ResourceId]) -> Fallible {
        for id in ids.iter().filter(|id| self.specs.resources[**id].has_aging_priorities) {
            self.read_priorities_again(*id)?;
        }
        ids.iter().try_for_each(|id| self.serve_line(*id))
    }

    pub(in crate::engine) fn recheck(&mut self, id: ResourceId) -> Fallible {
        self.resources[id].is_recheck_due = false;
        self.serve(id, Occasion::Recheck)
    }

    fn serve(&mut self, id: ResourceId, occasion: Occasion) -> Fallible {
        if self.specs.resources[id].is_fifo {
            return self.serve_fifo(id);
        }
        loop {
            self.hand_out(id)?;
            let Some(interruption) = self.due_interruption(id) else {
                return Ok(());
            };
            if occasion == Occasion::Change && self.has_ends_due() {
                if !std::mem::replace(&mut self.resources[id].is_recheck_due, true) {
                    self.schedule(self.run.now, EventKind::Recheck, id.0, 0);
                }
                return Ok(());
            }
            self.carry_out(interruption);
        }
    }

    /// As [`Self::serve_line`], where an interruption is seldom due.
    #[inline(always)]
    pub(super) fn serve_line_if_due(&mut self, id: ResourceId) -> Fallible {
        if self.specs.resources[id].is_fifo {
            return self.serve_fifo_if_due(id);
        }
        self.hand_out(id)?;
        if self.due_interruption(id).is_some() {
            self.serve_line(id)?;
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn serve_fifo_if_due(&mut self, id: ResourceId) -> Fallible {
        if self.resources[id].line.fifo.is_empty() {
            return Ok(());
        }
        self.reborrow().serve_fifo(id)
    }

    #[inline(never)]
    fn serve_fifo(&mut self, id: ResourceId) -> Fallible {
        while self.resources[id].spare() >= 1.0
            && let Some(object) = self.resources[id].line.fifo.pop_front()
        {
            self.take_unshared(id, 1.0);
            self.start_first_in_fifo(object, id)?;
        }
        Ok(())
    }

    /// Gives free units to the first claim in line, for as long as there are enough.
    #[inline(always)]
    fn hand_out(&mut self, id: ResourceId) -> Fallible {
        let spec = &self.specs.resources[id];
        if spec.has_aging_priorities {
            self.read_priorities_again(id)?;
        }
        if spec.is_shared {
            return match self.run.process.sharing.has_lines_due() {
                true => self.hand_out_from_due_lines(),
                false => Ok(()),
            };
        }
        loop {
            let (claims, pool) = (&self.run.process.claims, &mut self.resources[id]);
            let fits = |first: &Ticket| claims.units_wanted(first.claim) <= pool.spare();
            let Some(ticket) = pool.line.first().copied().filter(fits) else {
                return Ok(());
            };
            pool.line.pop(|ticket| claims.is_current(ticket));
            if let Some(soon) = pool.line.soon_called() {
                preview(soon, claims, self.objects);
            }
            self.grant(&ticket, id)?;
        }
    }

    /// Where resources share lines, the first by priority and arrival in any of them chooses first.
    #[inline(never)]
    fn hand_out_from_due_lines(&mut self) -> Fallible {
        while let Some((line, ticket)) = self.first_due() {
            let Some(resource) = self.server_for(&ticket) else {
                self.pass_over(line);
                self.pass_over_those_without_units();
                continue;
            };
            self.leave_lines(ticket.claim);
            self.grant(&ticket, resource)?;
        }
        Ok(())
    }

    /// Puts a resource's lines in order by the priorities that grow with the wait, if units have come free.
    fn read_priorities_again(&mut self, id: ResourceId) -> Fallible {
        let pool = &mut self.resources[id];
        if !std::mem::take(&mut pool.has_gained) || pool.spare() <= 0.0 {
            return Ok(());
        }
        self.lines_served_by(id)
            .into_iter()
            .try_for_each(|line| self.read_priorities_in(line))
    }

    fn read_priorities_in(&mut self, id: LineId) -> Fallible {
        let (line, claims) = self.line_mut(id);
        let mut tickets = line.take_all(|ticket| claims.is_current(ticket));
        for ticket in &mut tickets {
            let claim = self.run.process.claims[ticket.claim];
            let options = self.seize_spec(claim.block).map(|spec| &spec.options);
            if let Some(options) = options.filter(|options| options.is_aging)
                && let Some(priority) = &options.priority
                && claim.state == ClaimState::Waiting
            {
                ticket.priority = Priority::new(self.number(priority, claim.object)?);
                self.run.process.claims[ticket.claim].priority = ticket.priority;
            }
        }
        self.line_mut(id).0.put_back(tickets);
        Ok(())
    }

    /// Gives a claim that has left its lines its units.
    #[inline(always)]
    fn grant(&mut self, ticket: &Ticket, resource: ResourceId) -> Fallible {
        let id = ticket.claim;
        self.count_waiting(id, -1.0);
        let claim = &self.run.process.claims[id];
        let (object, block) = (claim.object, claim.block);
        if claim.is_lost() {
            return self.regain(id);
        }
        let Some(spec) = self.seize_spec(block) else {
            return self.grant_repair(ticket, resource);
        };
        let visit = Visit::new(object, block, spec, id);
        self.take_claimed(ticket, resource, self.run.now - self.objects[object].since);
        self.stop_patience(object);
        self.start_from_line(visit)
    }

    /// Takes all that a claim asks for, with its amount from this resource.
    #[inline(always)]
    pub(super) fn take_claimed(&mut self, ticket: &Ticket, resource: ResourceId, wait: Ticks) {
        let claim = &self.run.process.claims[ticket.claim];
        match claim.wanted {
            Wanted::One(_) => self.take_units_for_work(resource, claim.units),
            Wanted::Choices(_) => self.take_choices(ticket, resource, wait),
        }
    }

    /// Starts an object that has been taken from a line with no claims, and has been given its unit.
    #[inline(always)]
    pub(super) fn start_first_in_fifo(&mut self, object: ObjectId, resource: ResourceId) -> Fallible {
        let block = self.objects[object].block;
        match self.seize_spec(block) {
            Some(spec) => self.start_from_fifo(Visit::new(object, block, spec, resource)),
            None => Ok(()),
        }
    }

    #[inline(always)]
    pub(super) fn start_from_fifo(&mut self, visit: Visit<ResourceId>) -> Fallible {
        self.count_in_fifo(visit.standing, visit.spec, -1.0);
        self.start_from_line(visit)
    }

    #[inline(always)]
    fn start_from_line(&mut self, visit: Visit<impl Standing>) -> Fallible {
        let wait = self.end_wait_for_units(visit.object);
        let group = self.group_in(visit);
        self.blocks[visit.block].queue.add(-1.0, self.run.now);
        match self.start(visit, wait)? {
            Start::Stays => {}
            Start::Finishes => self.move_later(Work::Finish(visit.object)),
            Start::Leaves => self.move_later(Work::Leave(visit.object, group)),
        }
        Ok(())
    }

    /// Starts a newcomer that need not wait.
    #[inline(always)]
    pub(super) fn start_at_once(&mut self, visit: Visit<impl Standing>, resource: ResourceId) -> Onward {
        let group = self.group_in(visit);
        match visit.place() {
            Place::Fifo(_) => self.take_unshared(resource, 1.0),
            Place::Claim(id) => self.take_claimed(&self.newcomers_ticket(id), resource, 0),
        }
        match self.start(visit, 0)? {
            Start::Stays => return STAYS,
            Start::Finishes => self.reborrow().end_instant_service(visit.of_any_kind())?,
            Start::Leaves => self.blocks[visit.block].count_one(group),
        }
        Ok(self.specs.blocks[visit.block].next)
    }

    #[cold]
    #[inline(never)]
    fn end_instant_service(&mut self, visit: Visit) -> Fallible {
        self.end_visit(visit)
    }

    #[inline(always)]
    pub(super) fn group_in(&self, visit: Visit<impl Standing>) -> Option<GroupId> {
        self.run.process.claims[visit.claim()?].group
    }
}

/// Asks for several objects at once, so that the waits for memory overlap.
#[cold]
fn preview<'a>(soon: impl Iterator<Item = &'a Ticket>, claims: &Claims, objects: &[ObjectRow]) {
    let calls = usize::from(CALLS_BETWEEN_PREVIEWS);
    let waiting = soon.take(4 * calls).filter(|ticket| claims.is_current(ticket));
    let ids: SmallVec<[ClaimId; CALLS_BETWEEN_PREVIEWS as usize]> =
        waiting.map(|ticket| ticket.claim).take(calls).collect();
    let touch = |id: &ClaimId| {
        let claim = &claims[*id];
        let number = objects.get(claim.object.0 as usize).map_or(0, |object| object.number);
        number | claim.place | claim.time as u64 | u64::from(claims.is_alone(*id))
    };
    std::hint::black_box(ids.iter().map(touch).fold(0, |any, bits| any | bits));
}
