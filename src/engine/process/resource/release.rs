//! Units go back to their resource, or on to the object that a `Join` sends on.

use smallvec::SmallVec;

use super::{Claim, ClaimId, ClaimState, Phase, Place, Standing, Visit};
use crate::engine::process::travel::{Onward, STAYS};
use crate::engine::{Fallible, Halt, Sim};
use crate::model::{BlockId, ObjectId, ResourceId, SeizeSpec, Watcher};

impl Sim<'_> {
    /// Ends an object's service, or the changeover before it.
    #[inline(always)]
    pub(in crate::engine) fn end_service(&mut self, object: ObjectId, block: BlockId, spec: &SeizeSpec) -> Onward {
        let Some(resource) = spec.fifo else {
            return self.reborrow().end_claimed_service(object, block, spec);
        };
        self.end_visit(Visit::new(object, block, spec, resource))?;
        Ok(self.specs.blocks[block].next)
    }

    #[inline(never)]
    fn end_claimed_service(&mut self, object: ObjectId, block: BlockId, spec: &SeizeSpec) -> Onward {
        let id = self.run.process.claims.latest(object);
        if let Phase::ChangingOver { work } = self.run.process.claims[id].phase
            && self.end_changeover(id, work)
        {
            return STAYS;
        }
        self.end_visit(Visit::new(object, block, spec, id))?;
        Ok(self.specs.blocks[block].next)
    }

    /// Counts a finished service, and gives back what it took.
    #[inline(always)]
    pub(super) fn end_visit(&mut self, visit: Visit<impl Standing>) -> Fallible {
        let Visit { block, spec, .. } = visit;
        let group = self.group_in(visit);
        self.blocks[block].count_one(group);
        self.change_inside(block, spec, -1.0);
        self.notify(&self.specs.blocks[block].watchers);
        let resource = match visit.place() {
            Place::Fifo(resource) => resource,
            Place::Claim(id) if spec.options.is_blocking || spec.options.has_also => {
                return self.end_claims(id, spec);
            }
            Place::Claim(id) => {
                let resource = self.give_back(id);
                return self.serve_line_if_due(resource);
            }
        };
        let pool = &mut self.resources[resource];
        // Unless the resource has shrunk, the unit just changes hands.
        if !pool.line.fifo.is_empty()
            && pool.spare() == 0.0
            && let Some(next) = pool.line.fifo.pop_front()
        {
            // Where the block is known, finding the service's time need not wait for the object to be fetched.
            return match spec.is_sole_user {
                true => self.start_from_fifo(Visit::new(next, block, spec, resource)),
                false => self.start_first_in_fifo(next, resource),
            };
        }
        self.return_unshared(resource, 1.0);
        self.serve_fifo_if_due(resource)
    }

    fn end_claims(&mut self, id: ClaimId, spec: &SeizeSpec) -> Fallible {
        if spec.options.is_blocking {
            self.keep_units(id);
            return Ok(());
        }
        let mut all = self.run.process.claims.companions(id);
        all.insert(0, id);
        self.give_back_and_serve(&all)
    }

    /// The `Release` block. It does not see the units that a blocking service has left the object.
    #[inline(never)]
    pub(in crate::engine) fn release(
        &mut self,
        object: ObjectId,
        block: BlockId,
        resources: &[ResourceId],
    ) -> Fallible {
        let is_named =
            |claim: &Claim| claim.phase != Phase::Finished && resources.binary_search(&claim.resource()).is_ok();
        let mut held = self.run.process.claims.of(object).filter(|(_, claim)| is_named(claim));
        let (latest, has_more) = (held.next().map(|(id, _)| id), held.next().is_some());
        drop(held);
        match latest {
            None => Err(self.refuse_release(block, resources)),
            Some(id) if !has_more => {
                let resource = self.give_back(id);
                self.serve_line_if_due(resource)
            }
            Some(_) => {
                let mut all = self.run.process.claims.select(object, is_named);
                all.reverse();
                self.give_back_and_serve(&all)
            }
        }
    }

    #[cold]
    fn refuse_release(&mut self, block: BlockId, resources: &[ResourceId]) -> Halt {
        let names: Vec<_> = resources.iter().take(8).map(|id| self.model.name(*id)).collect();
        self.fail(
            block,
            format!("an object holds no `{}` to give back", names.join("` or `")),
        )
    }

    fn give_back_and_serve(&mut self, claims: &[ClaimId]) -> Fallible {
        let resources = self.give_back_all(claims);
        self.serve_lines(&resources)
    }

    pub(super) fn give_back_all(&mut self, claims: &[ClaimId]) -> SmallVec<[ResourceId; 4]> {
        claims.iter().map(|id| self.give_back(*id)).collect()
    }

    /// Ends a claim that has its units. The caller then serves the line of the resource that this gives.
    #[inline(always)]
    pub(super) fn give_back(&mut self, id: ClaimId) -> ResourceId {
        let claim = &self.run.process.claims[id];
        let (object, resource, units) = (claim.object, claim.resource(), claim.units);
        let had_slot = claim.slot.is_some();
        let was_alone = had_slot && self.run.process.claims.is_alone(id);
        self.end_claim(id);
        if self.specs.resources[resource].keeps_rests {
            self.resources[resource].rests.begin(units, self.run.now);
        }
        self.return_units(resource, units);
        if had_slot && !was_alone {
            self.enrol_latest(object, resource);
        }
        resource
    }

    #[inline(always)]
    fn end_claim(&mut self, id: ClaimId) {
        self.strike_off(id);
        self.run.process.claims[id].phase = Phase::Finished;
        self.update_working(id);
        self.close_claim(id);
    }

    /// Whether an object has a claim besides those of the service that it is in or waits for.
    pub(in crate::engine) fn holds_more_than_service(&self, object: ObjectId) -> bool {
        let is_earlier = |claim: &Claim| !self.is_for_service(claim) || claim.phase == Phase::Finished;
        self.run.process.claims.of(object).any(|(_, claim)| is_earlier(claim))
    }

    /// Gives up a service that has begun, whether the object has its units or waits to get them back.
    pub(in crate::engine) fn abandon_service(&mut self, object: ObjectId, block: BlockId, spec: &SeizeSpec) {
        if self.is_victim_in(object, block) {
            self.count_victim_in(block, -1);
        } else {
            self.blocks[block].all.counts.interrupted += 1;
            self.change_inside(block, spec, -1.0);
        }
        for id in self.run.process.claims.select(object, |_| true) {
            let resource = self.run.process.claims[id].resource();
            if self.run.process.claims[id].is_lost() {
                self.leave_lines(id);
                self.count_waiting(id, -1.0);
                self.end_claim(id);
            } else {
                self.give_back(id);
            }
            self.mark(&[Watcher::Capacity(resource)]);
        }
    }

    /// Gives all that one object has seized to another, with what it waits to get back.
    pub(in crate::engine) fn bequeath(&mut self, object: ObjectId, heir: ObjectId) {
        for id in self.run.process.claims.select(object, |_| true).into_iter().rev() {
            let claim = self.run.process.claims[id];
            let was_queued = self.is_victim_in(heir, claim.block);
            self.transfer_claim(id, heir);
            if let ClaimState::Lost { .. } = claim.state {
                self.stop(heir);
                // A victim counts once in a block, however much it has lost there.
                let is_still_queued = self.is_victim_in(object, claim.block);
                self.count_victim_in(claim.block, i32::from(!was_queued) - i32::from(!is_still_queued));
            } else if claim.is_granted() {
                self.update_working(id);
                self.merge_alike(id);
            }
        }
    }

    /// Makes one claim of all that an object has seized of a resource on the same terms. The latest remains.
    #[inline(always)]
    pub(super) fn merge_alike(&mut self, id: ClaimId) {
        let claims = &self.run.process.claims;
        let is_on_same_resource = |(other, claim): (ClaimId, &Claim)| other != id && claim.wanted == claims[id].wanted;
        if claims.of(claims[id].object).any(is_on_same_resource) {
            self.merge_claims_like(id);
        }
    }

    fn merge_claims_like(&mut self, id: ClaimId) {
        let claims = &self.run.process.claims;
        let claim = claims[id];
        let mut alike = claims.select(claim.object, |other| {
            other.wanted == claim.wanted
                && std::mem::discriminant(&other.state) == std::mem::discriminant(&claim.state)
                && !self.is_for_service(other)
        });
        alike.sort_unstable_by_key(|other| claims[*other].place);
        let Some(latest) = alike.pop() else { return };
        for earlier in alike {
            self.run.process.claims[latest].units += self.run.process.claims[earlier].units;
            self.end_claim(earlier);
        }
        self.update_working(latest);
        self.enrol_latest(claim.object, claim.resource());
    }
}
