//! Units go back to their resource, or on to the object that a `Join` sends on.

use super::request::Visit;
use super::{ClaimId, ClaimState};
use crate::engine::{Fallible, Sim};
use crate::model::{BlockId, ObjectId, ResourceId, SeizeSpec};

impl Sim<'_> {
    /// Ends an object's service, and gives back what the service took.
    #[inline(always)]
    pub(in crate::engine) fn end_service(&mut self, object: ObjectId, block: BlockId, spec: &SeizeSpec) -> Fallible {
        let visit = |claim| Visit {
            object,
            block,
            spec,
            claim,
        };
        match self.present_claim(object, spec) {
            None => self.end_visit(visit(None)),
            Some(claim) => self.end_visit(visit(Some(claim))),
        }
    }

    #[inline(always)]
    fn end_visit(&mut self, visit: Visit) -> Fallible {
        let Visit { block, spec, .. } = visit;
        let group = self.group_in(visit);
        self.blocks[block].count_one(group);
        self.change_inside(block, spec, -1.0);
        self.notify(&self.specs.blocks[block].watchers);
        if let Some(claim) = visit.claim {
            self.give_back(claim);
            self.hand_out(spec.resource)?;
            return self.serve_line_if_due(spec.resource);
        }
        let pool = &mut self.resources[spec.resource];
        // Unless the resource has shrunk, the unit just changes hands.
        if !pool.line.fifo.is_empty()
            && pool.spare() == 0.0
            && let Some(next) = pool.line.fifo.pop_front()
        {
            return self.start_first_in_fifo(next, spec.is_sole_user.then_some((block, spec)));
        }
        self.return_units(spec.resource, 1.0);
        if !self.resources[spec.resource].line.fifo.is_empty() {
            self.reborrow().serve_line(spec.resource)?;
        }
        Ok(())
    }

    /// The `Release` block.
    pub(in crate::engine) fn release(&mut self, object: ObjectId, block: BlockId, resource: ResourceId) -> Fallible {
        let held = self
            .run
            .process
            .claims
            .select(object, |claim| claim.resource == resource);
        if held.is_empty() {
            let cause = format!("an object holds no `{}` to give back", self.model.name(resource));
            return Err(self.fail(block, cause));
        }
        held.into_iter().for_each(|claim| self.give_back(claim));
        self.serve_line(resource)
    }

    /// Ends a claim that has its units. The caller then serves the line.
    #[inline(always)]
    fn give_back(&mut self, id: ClaimId) {
        let claim = self.run.process.claims[id];
        self.strike_off(id);
        self.close_claim(id);
        self.return_units(claim.resource, claim.units);
        if claim.slot.is_some() && self.objects[claim.object].has_claims {
            self.reborrow().enrol_latest(claim.object, claim.resource);
        }
    }

    /// Gives all that one object has seized to another, with what it waits to get back.
    pub(in crate::engine) fn bequeath(&mut self, object: ObjectId, heir: ObjectId) {
        for id in self.run.process.claims.select(object, |_| true).into_iter().rev() {
            let claim = self.run.process.claims[id];
            let was_queued = self.is_queued_in(heir, claim.block);
            self.transfer_claim(id, heir);
            if let ClaimState::Lost { .. } = claim.state {
                self.stop(heir);
                // Two victims that become one count once in their block.
                self.change_block_queue(claim.block, -f64::from(was_queued));
            } else if claim.is_granted() {
                self.merge_alike(id);
            }
        }
    }

    /// Makes one claim of all that an object has seized of a resource on the same terms. The latest remains.
    pub(super) fn merge_alike(&mut self, id: ClaimId) {
        let claims = &self.run.process.claims;
        if claims.is_alone(id) {
            return;
        }
        let claim = claims[id];
        let mut alike = claims.select(claim.object, |other| {
            other.resource == claim.resource
                && std::mem::discriminant(&other.state) == std::mem::discriminant(&claim.state)
                && !self.is_for_service(other)
        });
        alike.sort_unstable_by_key(|other| claims[*other].place);
        let Some(latest) = alike.pop() else { return };
        for earlier in alike {
            self.run.process.claims[latest].units += self.run.process.claims[earlier].units;
            self.strike_off(earlier);
            self.close_claim(earlier);
        }
        self.enrol_latest(claim.object, claim.resource);
    }
}
