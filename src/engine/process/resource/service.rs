//! What an object does once it has its units: it takes them along from a `Seize`, or its service starts.

use super::{ClaimId, ClaimState, Phase, Place, Standing, Visit};
use crate::engine::process::{Waiting, Work};
use crate::engine::time::{Ticks, steps};
use crate::engine::{Fallible, Happening, Sim};
use crate::model::{BlockId, ObjectId, OnInterrupt, ResourceId, SeizeSpec, TallyKind, Wanted};

/// What an object does once it has its units.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Start {
    /// It stays for its service.
    Stays,
    /// Its service takes no time.
    Finishes,
    /// It goes on from a `Seize`.
    Leaves,
}

impl<'w> Sim<'w> {
    /// The visit of an object that is at rest in a `Seize` or a `Service`.
    #[inline(always)]
    pub(super) fn present_visit(&self, object: ObjectId) -> Option<Visit<'w>> {
        let block = self.objects[object].block;
        let spec = self.seize_spec(block)?;
        let place = match spec.fifo {
            Some(resource) => Place::Fifo(resource),
            None => Place::Claim(self.run.process.claims.latest(object)),
        };
        Some(Visit::new(object, block, spec, place))
    }

    /// The resource from which a visit that has its units has its amount.
    #[inline(always)]
    pub(super) fn resource_in(&self, visit: Visit<impl Standing>) -> ResourceId {
        match visit.place() {
            Place::Fifo(resource) => resource,
            Place::Claim(id) => self.run.process.claims[id].resource(),
        }
    }

    /// Records the wait of an object that has its units, and starts its service if it has one.
    #[inline(always)]
    pub(super) fn start(&mut self, visit: Visit<impl Standing>, wait: Ticks) -> Fallible<Start> {
        let Visit {
            object, block, spec, ..
        } = visit;
        let group = self.group_in(visit);
        self.blocks[block].observe(group, TallyKind::Wait, wait);
        if visit.claim().is_some() {
            self.judge_wait(object, block, group, spec.options.waiting.within.as_ref(), wait)?;
            self.track_wait(object, spec, wait);
            if spec.options.tracks_wait && self.run.process.keeps_lists {
                self.blocks[block].details().waits.push(steps(wait));
            }
        }
        let resource = self.resource_in(visit);
        self.show_object(object, move |number| Happening::Started(number, resource.into()));
        if spec.time.is_none() {
            self.reborrow().carry_units(visit.of_any_kind());
            return Ok(Start::Leaves);
        }
        self.change_inside(block, spec, 1.0);
        if self.objects[object].is_stopped {
            self.reborrow().put_off_service(visit.of_any_kind());
            return Ok(Start::Stays);
        }
        self.start_service(visit)
    }

    #[inline(always)]
    pub(super) fn track_wait(&mut self, object: ObjectId, spec: &SeizeSpec, wait: Ticks) {
        if spec.options.tracks_wait {
            self.objects[object].belongings_mut().tracked_wait += wait;
        }
    }

    #[inline(always)]
    pub(super) fn change_inside(&mut self, block: BlockId, spec: &SeizeSpec, change: f64) {
        if spec.inside_is_busy_of.is_none() {
            self.blocks[block].inside.add(change, self.run.now);
        }
    }

    /// Draws a service's time, and sets it running after any changeover.
    #[inline(always)]
    fn start_service(&mut self, visit: Visit<impl Standing>) -> Fallible<Start> {
        let Visit {
            object, block, spec, ..
        } = visit;
        let Some(term) = &spec.time else {
            return Ok(Start::Leaves);
        };
        self.refresh_registers(block)?;
        let mut changeover = 0;
        if let (Some(id), Some(setup)) = (visit.claim(), &spec.options.setup) {
            changeover = self.first_changeover(id, setup)?;
        }
        let time = self.time_of(term, object)?;
        if let Some(id) = visit.claim() {
            let claim = &mut self.run.process.claims[id];
            claim.time = time;
            // Units that come back at this instant are never taken.
            if time > 0 || changeover > 0 || spec.options.is_blocking {
                self.mark_all_held(id, spec, OnInterrupt::Resume);
            } else if claim.state == ClaimState::Waiting {
                self.mark_all_held(id, spec, OnInterrupt::Keep);
            }
            if changeover > 0 {
                self.start_changeover(id, changeover, time);
                return Ok(Start::Stays);
            }
        }
        if time == 0 {
            return Ok(Start::Finishes);
        }
        self.wait_for(object, block, time);
        Ok(Start::Stays)
    }

    /// Notes that a claim has its units, and so have those for the further resources that it took.
    #[inline(always)]
    fn mark_all_held(&mut self, id: ClaimId, spec: &SeizeSpec, on_interrupt: OnInterrupt) {
        self.mark_held(id, on_interrupt);
        if spec.options.has_also {
            self.mark_companions_held(id, on_interrupt);
        }
    }

    #[inline(never)]
    fn mark_companions_held(&mut self, id: ClaimId, on_interrupt: OnInterrupt) {
        for companion in self.run.process.claims.companions(id) {
            self.mark_held(companion, on_interrupt);
        }
    }

    /// A stopped object keeps the units that it is granted, but starts no timer.
    #[cold]
    fn put_off_service(&mut self, visit: Visit) {
        if let Some(id) = visit.claim() {
            self.mark_all_held(id, visit.spec, OnInterrupt::Resume);
        }
        self.rest_in(visit.object, visit.block, Waiting::Start);
        self.notify(&self.specs.blocks[visit.block].watchers);
    }

    /// Starts the service of an object that was stopped when it got its units.
    pub(in crate::engine) fn start_late(&mut self, object: ObjectId) -> Fallible {
        let Some(visit) = self.present_visit(object) else {
            return Ok(());
        };
        self.objects[object].waiting = Waiting::Nothing;
        if self.start_service(visit)? == Start::Finishes {
            self.move_later(Work::Finish(object));
        }
        Ok(())
    }

    /// What is left of a delay or a service that is suspended now.
    pub(in crate::engine) fn pause_work(&mut self, object: ObjectId) -> Ticks {
        let left = self.objects[object].due - self.run.now;
        let Some((visit, id)) = self
            .present_visit(object)
            .and_then(|visit| Some((visit, visit.claim()?)))
        else {
            return left;
        };
        let claim = self.run.process.claims[id];
        match claim.phase {
            Phase::ChangingOver { .. } => self.change_level(claim.resource(), |pool| &mut pool.changing_over, -1.0),
            _ if visit.spec.options.on_interrupt == OnInterrupt::Restart => return claim.time,
            _ => {}
        }
        left
    }

    /// Sets a suspended delay or service running again.
    pub(in crate::engine) fn resume_work(&mut self, object: ObjectId, left: Ticks) -> Fallible {
        if let Some(visit) = self.present_visit(object)
            && let (Some(id), Some(setup)) = (visit.claim(), &visit.spec.options.setup)
        {
            return self.resume_after_changeover(id, setup, left);
        }
        self.wait_for(object, self.objects[object].block, left);
        Ok(())
    }

    /// Lets an object take its units with it from a `Seize`.
    fn carry_units(
        &mut self,
        Visit {
            object,
            block,
            spec,
            standing: place,
        }: Visit,
    ) {
        let id = match place {
            Place::Fifo(resource) => self.open_claim(object, block, Wanted::One(resource)),
            Place::Claim(id) => id,
        };
        self.mark_all_held(id, spec, spec.options.on_interrupt);
        if spec.options.has_also {
            for companion in self.run.process.claims.companions(id) {
                self.merge_alike(companion);
            }
        }
        self.merge_alike(id);
        self.notify(&self.specs.blocks[block].watchers);
    }
}
