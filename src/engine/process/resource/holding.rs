//! Who holds what, and which of their claims an interruption would take.

use smallvec::SmallVec;

use super::{ClaimId, ClaimState};
use crate::engine::Sim;
use crate::engine::process::Waiting;
use crate::model::{ObjectId, OnInterrupt, ResourceId};

impl Sim<'_> {
    /// Notes that a claim has its units, and whether they can be taken back.
    #[inline(always)]
    pub(super) fn mark_held(&mut self, id: ClaimId, on_interrupt: OnInterrupt) {
        let claims = &mut self.run.process.claims;
        let (object, resource) = (claims[id].object, claims[id].resource());
        if on_interrupt == OnInterrupt::Keep || !self.specs.resources[resource].is_interruptible {
            claims[id].state = ClaimState::Kept;
        } else {
            let start_order = claims.next_in_sequence();
            claims[id].state = ClaimState::Held { start_order };
            self.strike_off(id);
            if self.run.process.claims.is_alone(id) {
                self.enrol(id);
            } else {
                self.enrol_latest(object, resource);
            }
        }
        self.update_working(id);
    }

    /// Enters a claim among its resource's holders.
    #[inline(always)]
    fn enrol(&mut self, id: ClaimId) {
        let claims = &mut self.run.process.claims;
        if let (ClaimState::Held { start_order }, None) = (claims[id].state, claims[id].slot) {
            let ticket = claims.rank(id, start_order);
            claims[id].slot = Some(self.resources[claims[id].resource()].holders.add(ticket));
        }
    }

    #[inline(always)]
    pub(super) fn strike_off(&mut self, id: ClaimId) {
        let claim = &mut self.run.process.claims[id];
        if let Some(slot) = claim.slot.take() {
            self.resources[claim.resource()].holders.remove(slot);
        }
    }

    /// An object loses all its units of a resource at once, so only its latest claim stands among the holders.
    pub(super) fn enrol_latest(&mut self, object: ObjectId, resource: ResourceId) {
        let mut held = self.held_claims(object, resource);
        held.sort_unstable_by_key(|id| self.run.process.claims[*id].place);
        held.pop().into_iter().for_each(|latest| self.enrol(latest));
        held.into_iter().for_each(|earlier| self.strike_off(earlier));
    }

    /// An object's claims on a resource that an interruption can take.
    pub(super) fn held_claims(&self, object: ObjectId, resource: ResourceId) -> SmallVec<[ClaimId; 4]> {
        self.run.process.claims.select(object, |claim| {
            matches!(claim.state, ClaimState::Held { .. }) && claim.resource() == resource
        })
    }

    /// An object never interrupts itself or its own batch, so their claims stand aside while victims are sought.
    pub(super) fn sparing_own_claims<T>(
        &mut self,
        id: ClaimId,
        resource: ResourceId,
        seek: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let object = self.run.process.claims[id].object;
        let row = self.objects.get(object.0 as usize);
        let is_in_batch = row.is_some_and(|row| row.is_batch() || row.waiting == Waiting::Carried);
        if !is_in_batch && self.run.process.claims.is_alone(id) {
            return seek(self);
        }
        let party = self.with_members(self.outermost_batch(object));
        for member in &party {
            let held = self.held_claims(*member, resource);
            held.into_iter().for_each(|claim| self.strike_off(claim));
        }
        let found = seek(self);
        party.into_iter().for_each(|member| self.enrol_latest(member, resource));
        found
    }

    /// All that an object and its members hold, through a `Seize` or in a `Service`.
    pub(in crate::engine) fn holdings_of(&self, object: ObjectId) -> impl Iterator<Item = (ResourceId, f64)> {
        let row = &self.objects[object];
        let is_served = matches!(row.waiting, Waiting::Time | Waiting::Suspended | Waiting::Start);
        let unclaimed = is_served.then(|| self.seize_spec(row.block)?.fifo).flatten();
        let members = self.with_members(object).into_iter();
        let claims = members.flat_map(|member| self.run.process.claims.of(member));
        let granted = claims.filter(|(_, claim)| claim.is_granted());
        let claimed = granted.map(|(_, claim)| (claim.resource(), claim.units));
        claimed.chain(unclaimed.map(|resource| (resource, 1.0)))
    }

    /// The resources that an object holds through a `Seize`, each with its units.
    pub(in crate::engine) fn seized_by(&self, object: ObjectId) -> Vec<(ResourceId, f64)> {
        let mut seized = indexmap::IndexMap::new();
        for (_, claim) in self.run.process.claims.of(object) {
            if claim.is_granted() && !self.is_for_service(claim) {
                *seized.entry(claim.resource()).or_default() += claim.units;
            }
        }
        seized.into_iter().rev().collect()
    }
}
