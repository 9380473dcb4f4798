//! Taking units back from their holders, for a higher priority, a failure or a capacity that has shrunk.

use smallvec::SmallVec;

use super::ticket::{Priority, Ticket};
use super::{Claim, ClaimId, ClaimState};
use crate::engine::advance::is_live;
use crate::engine::event::Class;
use crate::engine::process::Waiting;
use crate::engine::{Fallible, Sim};
use crate::model::{BlockId, ObjectId, OnInterrupt, ResourceId, SeizeSpec};

/// Why units are taken back.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Cause {
    /// The resource is down, or has fewer units than are in use.
    Shortage,
    /// This claim outranks their holders.
    Preemption(ClaimId),
}

impl Sim<'_> {
    /// Notes that a claim has its units, and whether they can be taken back.
    #[inline(always)]
    pub(super) fn mark_held(&mut self, id: ClaimId, on_interrupt: OnInterrupt) {
        let claims = &mut self.run.process.claims;
        let Claim { object, resource, .. } = claims[id];
        if on_interrupt == OnInterrupt::Keep || !self.specs.resources[resource].is_interruptible {
            claims[id].state = ClaimState::Kept;
            return;
        }
        let start_order = claims.next_in_sequence();
        claims[id].state = ClaimState::Held { start_order };
        self.strike_off(id);
        if self.run.process.claims.is_alone(id) {
            self.enrol(id);
        } else {
            self.reborrow().enrol_latest(object, resource);
        }
    }

    /// Enters a claim among its resource's holders.
    #[inline(always)]
    fn enrol(&mut self, id: ClaimId) {
        let claims = &mut self.run.process.claims;
        if let (ClaimState::Held { start_order }, None) = (claims[id].state, claims[id].slot) {
            let ticket = Ticket {
                place: start_order,
                ..claims.ticket(id)
            };
            claims[id].slot = Some(self.resources[claims[id].resource].holders.add(ticket));
        }
    }

    #[inline(always)]
    pub(super) fn strike_off(&mut self, id: ClaimId) {
        let claim = &mut self.run.process.claims[id];
        if let Some(slot) = claim.slot.take() {
            self.resources[claim.resource].holders.remove(slot);
        }
    }

    /// An object loses all its units of a resource at once, so only its latest claim stands among the holders.
    pub(super) fn enrol_latest(&mut self, object: ObjectId, resource: ResourceId) {
        let mut held = self.held_claims(object, resource);
        held.sort_unstable_by_key(|id| self.run.process.claims[*id].place);
        held.pop().into_iter().for_each(|latest| self.enrol(latest));
        held.into_iter().for_each(|earlier| self.strike_off(earlier));
    }

    fn held_claims(&self, object: ObjectId, resource: ResourceId) -> SmallVec<[ClaimId; 4]> {
        self.run.process.claims.select(object, |claim| {
            claim.resource == resource && matches!(claim.state, ClaimState::Held { .. })
        })
    }

    /// Whether some wait is still to end at this instant. The units that it gives back count before any interruption.
    #[inline(always)]
    pub(super) fn has_ends_due(&mut self) -> bool {
        let now = self.run.now;
        while let Some(event) = self.run.calendar.first_due(now, Class::End) {
            if is_live(event, self.objects, self.blocks) {
                return true;
            }
            self.run.calendar.pop(now, |_| {});
            self.run.forget_overtaken(1);
        }
        false
    }

    /// Why some of a resource's holders must now be interrupted, if any must.
    #[inline(always)]
    pub(super) fn due_interruption(&mut self, id: ResourceId) -> Option<Cause> {
        let pool = &self.resources[id];
        if pool.holders.is_empty() {
            return None;
        }
        if pool.spare() < 0.0 && (pool.is_down || self.specs.resources[id].interrupts_on_shrink) {
            return Some(Cause::Shortage);
        }
        let first = pool.line.first()?.claim;
        let preempts = self.seize_spec(self.run.process.claims[first].block)?.options.preempts;
        (preempts && self.can_preempt(first)).then_some(Cause::Preemption(first))
    }

    /// Whether the holders below a claim's priority have enough units for it.
    #[inline(always)]
    pub(super) fn can_preempt(&mut self, id: ClaimId) -> bool {
        let Claim { resource, priority, .. } = self.run.process.claims[id];
        self.resources[resource].holders.first_below(priority).is_some() && self.reborrow().has_enough_victims(id)
    }

    fn has_enough_victims(&mut self, id: ClaimId) -> bool {
        self.sparing_own_claims(id, |sim| {
            let claims = &sim.run.process.claims;
            let pool = &mut sim.resources[claims[id].resource];
            let mut lacking = claims.units_wanted(id) - pool.spare();
            pool.holders.any_below(claims[id].priority, |victim| {
                lacking -= claims.units_at_stake(victim);
                lacking <= 0.0
            })
        })
    }

    /// An object never interrupts itself or its own batch, so their claims stand aside while victims are sought.
    fn sparing_own_claims<T>(&mut self, id: ClaimId, seek: impl FnOnce(&mut Self) -> T) -> T {
        let Claim { object, resource, .. } = self.run.process.claims[id];
        let is_in_batch = self.objects[object].is_batch() || self.objects[object].waiting == Waiting::Carried;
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

    pub(super) fn interrupt_for(&mut self, id: ResourceId, cause: Cause) {
        match cause {
            Cause::Shortage => self.interrupt_until(id, 0.0, cause),
            Cause::Preemption(claim) => self.preempt(claim),
        }
    }

    /// Interrupts holders until there are enough free units for a claim.
    pub(super) fn preempt(&mut self, id: ClaimId) {
        let claims = &self.run.process.claims;
        let (resource, units) = (claims[id].resource, claims.units_wanted(id));
        self.sparing_own_claims(id, |sim| sim.interrupt_until(resource, units, Cause::Preemption(id)));
    }

    /// Interrupts holders until this many units are spare, or none is left.
    fn interrupt_until(&mut self, id: ResourceId, spare: f64, cause: Cause) {
        while self.resources[id].spare() < spare
            && let Some(victim) = self.resources[id].holders.first_below(Priority::ABOVE_ALL)
        {
            self.interrupt(victim, cause);
        }
    }

    /// Takes all of one resource from the object of a claim, and puts that claim back in line.
    fn interrupt(&mut self, id: ClaimId, cause: Cause) {
        let Claim {
            object,
            block,
            resource,
            ..
        } = self.run.process.claims[id];
        let Some(spec) = self.seize_spec(block) else { return };
        let was_queued = self.is_queued_in(object, block);
        let units = self.run.process.claims.units_at_stake(id);
        self.strike_off(id);
        self.run.process.claims[id].state = ClaimState::Lost { since: self.run.now };
        if !self.run.process.claims.is_alone(id) {
            for other in self.held_claims(object, resource) {
                self.run.process.claims[other].state = ClaimState::LostWith(id);
            }
        }
        self.return_units(resource, units);

        let mut ticket = self.run.process.claims.ticket(id);
        // Otherwise a more urgent object could take these units, and then wait for ever for what the victim has.
        if cause == Cause::Shortage && self.holds_other_than(object, resource) {
            ticket.priority = Priority::ABOVE_ALL;
        }
        self.resources[resource].line.rejoin(ticket);
        self.count_victim(block, spec, resource, was_queued, 1.0);
        self.blocks[block].details().counts.interrupted += 1;
        self.stop(object);
    }

    /// Gives a victim its units back.
    pub(super) fn regain(&mut self, id: ClaimId, spec: &SeizeSpec) -> Fallible {
        let claims = &self.run.process.claims;
        let claim = claims[id];
        self.take_units(claim.resource, claims.units_wanted(id));
        if !self.run.process.claims.is_alone(id) {
            let claims = &self.run.process.claims;
            for other in claims.select(claim.object, |other| other.state == ClaimState::LostWith(id)) {
                self.mark_held(other, OnInterrupt::Resume);
            }
        }
        self.mark_held(id, OnInterrupt::Resume);
        let is_queued = self.is_queued_in(claim.object, claim.block);
        self.count_victim(claim.block, spec, claim.resource, is_queued, -1.0);
        if let ClaimState::Lost { since } = claim.state {
            self.track_wait(claim.object, spec, self.run.now - since);
        }
        self.resume(claim.object, claim.resource)
    }

    /// Counts a victim into its queues, or out of them. In its block it counts once, however much it waits for there.
    fn count_victim(&mut self, block: BlockId, spec: &SeizeSpec, resource: ResourceId, is_counted: bool, change: f64) {
        self.resources[resource].queue.add(change, self.run.now);
        if !is_counted {
            self.change_block_queue(block, change);
            if spec.time.is_some() {
                self.change_inside(block, spec, -change);
            }
        }
        self.notify(&self.specs.blocks[block].watchers);
    }

    pub(super) fn change_block_queue(&mut self, block: BlockId, change: f64) {
        self.blocks[block].queue.add(change, self.run.now);
        self.notify(&self.specs.blocks[block].watchers);
    }

    /// Whether an object counts in a block's queue as a victim.
    pub(super) fn is_queued_in(&self, object: ObjectId, block: BlockId) -> bool {
        let mut claims = self.run.process.claims.of(object);
        claims.any(|(_, claim)| claim.block == block && matches!(claim.state, ClaimState::Lost { .. }))
    }

    /// Whether an object, or the batch that it is in, holds units of any other resource.
    fn holds_other_than(&self, object: ObjectId, resource: ResourceId) -> bool {
        let whole = self.outermost_batch(object);
        self.holdings_of(whole)
            .any(|(held, units)| held != resource && units > 0.0)
    }

    /// All that an object and its members hold, through a `Seize` or in a `Service`.
    pub(in crate::engine) fn holdings_of(&self, object: ObjectId) -> impl Iterator<Item = (ResourceId, f64)> {
        let state = &self.objects[object];
        let is_served = matches!(state.waiting, Waiting::Time | Waiting::Suspended | Waiting::Start);
        let service = is_served.then(|| self.seize_spec(state.block)).flatten();
        let unclaimed = service.filter(|spec| spec.is_fifo).map(|spec| (spec.resource, 1.0));
        let claims = self.with_members(object).into_iter();
        let claims = claims.flat_map(|member| self.run.process.claims.of(member));
        let granted = claims.filter(|(_, claim)| claim.is_granted());
        granted.map(|(_, claim)| (claim.resource, claim.units)).chain(unclaimed)
    }
}
