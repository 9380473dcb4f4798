//! Free units go to those who wait, and their services start.

use super::request::Visit;
use super::ticket::Priority;
use super::{ClaimId, ClaimState, Claims};
use crate::engine::event::EventKind;
use crate::engine::process::travel::{Onward, STAYS};
use crate::engine::process::{GroupId, ObjectRow, Waiting, Work};
use crate::engine::time::{Ticks, steps};
use crate::engine::{Fallible, Happening, Sim};
use crate::model::{BlockId, ObjectId, OnInterrupt, ResourceId, SeizeSpec};

/// What an object does once it has its units.
#[derive(Clone, Copy, PartialEq)]
enum Start {
    /// It stays for its service.
    Stays,
    /// Its service takes no time.
    Finishes,
    /// It goes on from a `Seize`.
    Leaves,
}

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

    pub(in crate::engine) fn recheck(&mut self, id: ResourceId) -> Fallible {
        self.resources[id].is_recheck_due = false;
        self.serve(id, Occasion::Recheck)
    }

    fn serve(&mut self, id: ResourceId, occasion: Occasion) -> Fallible {
        if self.specs.resources[id].is_fifo {
            while self.resources[id].spare() >= 1.0
                && let Some(object) = self.resources[id].line.fifo.pop_front()
            {
                self.take_units(id, 1.0);
                self.start_first_in_fifo(object, None)?;
            }
            return Ok(());
        }
        loop {
            self.hand_out(id)?;
            let Some(cause) = self.due_interruption(id) else {
                return Ok(());
            };
            if occasion == Occasion::Change && self.has_ends_due() {
                if !std::mem::replace(&mut self.resources[id].is_recheck_due, true) {
                    self.schedule(self.run.now, EventKind::Recheck, id.0, 0);
                }
                return Ok(());
            }
            self.interrupt_for(id, cause);
        }
    }

    /// As [`Self::serve_line`], after a change that seldom lets anyone start.
    #[inline(always)]
    pub(super) fn serve_line_if_due(&mut self, id: ResourceId) -> Fallible {
        if self.first_that_fits(id).is_some() || self.due_interruption(id).is_some() {
            self.reborrow().serve_line(id)?;
        }
        Ok(())
    }

    /// The first in line, if there are enough free units for it.
    #[inline(always)]
    fn first_that_fits(&self, id: ResourceId) -> Option<ClaimId> {
        let pool = &self.resources[id];
        let first = pool.line.first()?.claim;
        (self.run.process.claims.units_wanted(first) <= pool.spare()).then_some(first)
    }

    /// Gives free units to the first claim in line, for as long as there are enough.
    #[inline(always)]
    pub(super) fn hand_out(&mut self, id: ResourceId) -> Fallible {
        if self.specs.resources[id].has_aging_priorities {
            self.reborrow().read_priorities_again(id)?;
        }
        while let Some(claim) = self.first_that_fits(id) {
            let claims = &self.run.process.claims;
            let line = &mut self.resources[id].line;
            line.pop(|ticket| claims.is_current(ticket));
            if let Some(soon) = line.soon_called() {
                preview(soon, claims, self.objects);
            }
            self.grant(claim)?;
        }
        Ok(())
    }

    /// Puts the line in order by the priorities that grow with the wait, if units have come free.
    fn read_priorities_again(&mut self, id: ResourceId) -> Fallible {
        let pool = &mut self.resources[id];
        if !std::mem::take(&mut pool.has_gained) || pool.spare() <= 0.0 {
            return Ok(());
        }
        let mut tickets = pool.line.take_all(|ticket| self.run.process.claims.is_current(ticket));
        for ticket in &mut tickets {
            let claim = self.run.process.claims[ticket.claim];
            let options = self.seize_spec(claim.block).map(|spec| &spec.options);
            if let Some(priority) = options
                .filter(|options| options.is_aging)
                .and_then(|options| options.priority.as_ref())
                && claim.state == ClaimState::Waiting
            {
                ticket.priority = Priority::new(self.number(priority, claim.object)?);
                self.run.process.claims[ticket.claim].priority = ticket.priority;
            }
        }
        self.resources[id].line.put_back(tickets);
        Ok(())
    }

    /// Gives a claim that has left its line its units.
    #[inline(always)]
    fn grant(&mut self, id: ClaimId) -> Fallible {
        let claim = self.run.process.claims[id];
        let Some(spec) = self.seize_spec(claim.block) else {
            return Ok(());
        };
        if claim.is_lost() {
            return self.reborrow().regain(id, spec);
        }
        self.take_units(claim.resource, claim.units);
        self.start_from_line(Visit {
            object: claim.object,
            block: claim.block,
            spec,
            claim: Some(id),
        })
    }

    /// Starts an object that has been taken from a line with no claims, and has been given its unit.
    #[inline(always)]
    pub(super) fn start_first_in_fifo(
        &mut self,
        object: ObjectId,
        sole_user: Option<(BlockId, &SeizeSpec)>,
    ) -> Fallible {
        // Where the block is known, finding the service's time need not wait for the object to be fetched.
        let user = sole_user.or_else(|| {
            let block = self.objects[object].block;
            Some((block, self.seize_spec(block)?))
        });
        let Some((block, spec)) = user else { return Ok(()) };
        self.start_from_line(Visit {
            object,
            block,
            spec,
            claim: None,
        })
    }

    #[inline(always)]
    fn start_from_line(&mut self, visit: Visit) -> Fallible {
        let Visit {
            object, block, spec, ..
        } = visit;
        if visit.claim.is_some() && self.objects[object].waiting == Waiting::UnitsOrTimeout {
            self.objects[object].move_on();
            self.note_overtaken();
        }
        let wait = self.end_wait_for_units(object);
        let group = self.group_in(visit);
        self.change_queue(block, spec, -1.0);
        match self.start(visit, wait)? {
            Start::Stays => {}
            Start::Finishes => self.move_later(Work::Finish(object)),
            Start::Leaves => self.move_later(Work::Leave(object, group)),
        }
        Ok(())
    }

    /// Starts a newcomer that need not wait.
    #[inline(always)]
    pub(super) fn start_at_once(&mut self, visit: Visit) -> Onward {
        let units = visit.claim.map_or(1.0, |id| self.run.process.claims[id].units);
        let group = self.group_in(visit);
        self.take_units(visit.spec.resource, units);
        match self.start(visit, 0)? {
            Start::Stays => return STAYS,
            Start::Finishes => self.reborrow().end_instant_service(visit)?,
            Start::Leaves => self.blocks[visit.block].count_one(group),
        }
        Ok(self.specs.blocks[visit.block].next)
    }

    #[cold]
    #[inline(never)]
    fn end_instant_service(&mut self, visit: Visit) -> Fallible {
        self.end_service(visit.object, visit.block, visit.spec)
    }

    #[inline(always)]
    pub(super) fn group_in(&self, visit: Visit) -> Option<GroupId> {
        self.run.process.claims[visit.claim?].group
    }

    /// Records the wait of an object that has its units, and starts its service if it has one.
    #[inline(always)]
    fn start(&mut self, visit: Visit, wait: Ticks) -> Fallible<Start> {
        let Visit {
            object, block, spec, ..
        } = visit;
        let group = self.group_in(visit);
        self.blocks[block].observe(group, 0, wait);
        if visit.claim.is_some() {
            self.judge_wait(visit, wait)?;
        }
        let resource = spec.resource;
        self.show_object(object, move |number| Happening::Started(number, resource.into()));
        if spec.time.is_none() {
            self.reborrow().carry_units(visit);
            self.notify(&self.specs.blocks[block].watchers);
            return Ok(Start::Leaves);
        }
        self.change_inside(block, spec, 1.0);
        if self.objects[object].is_stopped {
            self.reborrow().put_off_service(visit);
            return Ok(Start::Stays);
        }
        self.start_service(visit)
    }

    /// Keeps the measures of a first wait that only some blocks have.
    #[inline(always)]
    fn judge_wait(
        &mut self,
        Visit {
            object, block, spec, ..
        }: Visit,
        wait: Ticks,
    ) -> Fallible {
        if let Some(within) = &spec.options.within {
            self.refresh_registers(block)?;
            let is_in_time = wait <= self.duration(within, object)?;
            self.blocks[block].details().counts.in_time += u64::from(is_in_time);
            self.notify(&self.specs.blocks[block].watchers);
        }
        self.track_wait(object, spec, wait);
        if spec.options.tracks_wait && self.run.process.keeps_lists {
            self.blocks[block].details().waits.push(steps(wait));
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn track_wait(&mut self, object: ObjectId, spec: &SeizeSpec, wait: Ticks) {
        if spec.options.tracks_wait {
            self.objects[object].belongings_mut().tracked_wait += wait;
        }
    }

    #[inline(always)]
    pub(super) fn change_inside(&mut self, block: BlockId, spec: &SeizeSpec, change: f64) {
        if !spec.inside_is_busy {
            self.blocks[block].inside.add(change, self.run.now);
        }
    }

    /// Draws a service's time, and sets it running.
    #[inline(always)]
    fn start_service(&mut self, visit: Visit) -> Fallible<Start> {
        let Visit {
            object, block, spec, ..
        } = visit;
        let Some(term) = &spec.time else {
            return Ok(Start::Leaves);
        };
        self.refresh_registers(block)?;
        let time = self.time_of(term, object)?;
        if let Some(id) = visit.claim {
            self.run.process.claims[id].time = time;
            // Units that come back at this instant are never taken.
            if time > 0 {
                self.mark_held(id, OnInterrupt::Resume);
            } else if self.run.process.claims[id].state == ClaimState::Waiting {
                self.mark_held(id, OnInterrupt::Keep);
            }
        }
        if time == 0 {
            return Ok(Start::Finishes);
        }
        self.wait_for(object, block, time);
        Ok(Start::Stays)
    }

    /// A stopped object keeps the units that it is granted, but starts no timer.
    #[cold]
    fn put_off_service(&mut self, visit: Visit) {
        visit
            .claim
            .into_iter()
            .for_each(|id| self.mark_held(id, OnInterrupt::Resume));
        self.rest_in(visit.object, visit.block, Waiting::Start);
        self.notify(&self.specs.blocks[visit.block].watchers);
    }

    /// Starts the service of an object that was stopped when it got its units.
    pub(in crate::engine) fn start_late(&mut self, object: ObjectId) -> Fallible {
        let block = self.objects[object].block;
        let Some(spec) = self.seize_spec(block) else {
            return Ok(());
        };
        self.objects[object].waiting = Waiting::Nothing;
        let visit = Visit {
            object,
            block,
            spec,
            claim: self.present_claim(object, spec),
        };
        if self.start_service(visit)? == Start::Finishes {
            self.move_later(Work::Finish(object));
        }
        Ok(())
    }

    /// Lets an object take its units with it from a `Seize`.
    fn carry_units(
        &mut self,
        Visit {
            object,
            block,
            spec,
            claim,
        }: Visit,
    ) {
        let id = claim.unwrap_or_else(|| self.open_claim(object, block, spec.resource));
        self.mark_held(id, spec.options.on_interrupt);
        self.merge_alike(id);
    }
}

/// Asks for several objects at once, so that the waits for memory overlap.
#[cold]
fn preview(soon: impl Iterator<Item = ClaimId>, claims: &Claims, objects: &[ObjectRow]) {
    std::hint::black_box(soon.fold(0, |any, id| any | claims[id].place | objects[claims[id].object].number));
}
