//! Taking units back from their holders, for a higher priority, a failure or a capacity that has shrunk.

use super::ticket::Priority;
use super::{Claim, ClaimId, ClaimState, Phase};
use crate::engine::advance::is_live;
use crate::engine::event::Class;
use crate::engine::process::{Waiting, Work};
use crate::engine::{Fallible, Sim};
use crate::model::{BlockId, ObjectId, OnInterrupt, ResourceId, SeizeSpec, Watcher};

/// Units that must be taken back.
#[derive(Clone, Copy)]
pub(super) struct Interruption {
    resource: ResourceId,
    cause: Cause,
}

#[derive(Clone, Copy, PartialEq)]
enum Cause {
    /// The resource is down, or has fewer units than are in use.
    Shortage,
    /// This claim outranks their holders.
    Preemption(ClaimId),
}

impl Sim<'_> {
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

    /// The interruption that a resource's state calls for, if any.
    #[inline(always)]
    pub(super) fn due_interruption(&mut self, id: ResourceId) -> Option<Interruption> {
        let pool = &self.resources[id];
        if !self.specs.resources[id].is_interruptible || pool.holders.is_empty() {
            return None;
        }
        if pool.spare() < 0.0 && (pool.is_down() || self.specs.resources[id].interrupts_on_shrink) {
            return Some(Interruption {
                resource: id,
                cause: Cause::Shortage,
            });
        }
        let first = *self.first_in_line(id)?;
        if !self.run.process.claims[first.claim].preempts || !self.can_preempt(first.claim, id) {
            return None;
        }
        Some(Interruption {
            resource: self.server_by_preemption(&first)?,
            cause: Cause::Preemption(first.claim),
        })
    }

    /// Whether the holders of a resource below a claim's priority have enough units for it.
    #[inline(always)]
    pub(super) fn can_preempt(&mut self, id: ClaimId, resource: ResourceId) -> bool {
        let priority = self.run.process.claims[id].priority;
        self.resources[resource].holders.first_below(priority).is_some() && self.has_enough_victims(id, resource)
    }

    fn has_enough_victims(&mut self, id: ClaimId, resource: ResourceId) -> bool {
        self.sparing_own_claims(id, resource, |sim| {
            let claims = &sim.run.process.claims;
            let pool = &mut sim.resources[resource];
            let mut lacking = claims.units_wanted(id) - pool.spare();
            pool.holders.any_below(claims[id].priority, |victim| {
                lacking -= claims.units_at_stake(victim);
                lacking <= 0.0
            })
        })
    }

    pub(super) fn carry_out(&mut self, Interruption { resource, cause }: Interruption) {
        match cause {
            Cause::Shortage => self.interrupt_until(resource, 0.0, cause),
            Cause::Preemption(claim) => self.preempt(claim, resource),
        }
    }

    /// Interrupts a resource's holders until there are enough free units for a claim.
    pub(super) fn preempt(&mut self, id: ClaimId, resource: ResourceId) {
        let units = self.run.process.claims.units_wanted(id);
        self.sparing_own_claims(id, resource, |sim| {
            sim.interrupt_until(resource, units, Cause::Preemption(id));
        });
    }

    /// Interrupts holders until this many units are spare, or none is left.
    fn interrupt_until(&mut self, id: ResourceId, spare: f64, cause: Cause) {
        while self.resources[id].spare() < spare
            && let Some(victim) = self.resources[id].holders.first_below(Priority::ABOVE_ALL)
        {
            self.interrupt(victim, cause);
        }
    }

    fn interrupt(&mut self, id: ClaimId, cause: Cause) {
        let claim = self.run.process.claims[id];
        if let Phase::Repairing(resource) = claim.phase {
            self.lose_units(id, cause);
            return self.pause_repair(resource);
        }
        let Some(spec) = self.seize_spec(claim.block) else {
            return;
        };
        self.blocks[claim.block].all.counts.interrupted += 1;
        if let OnInterrupt::Divert(way) = spec.options.on_interrupt
            && claim.phase != Phase::Finished
            // A service that takes no time is over, although its object has not had its turn to move yet.
            && self.objects[claim.object].waiting != Waiting::Nothing
        {
            return self.divert(id, spec, way, cause);
        }
        let was_queued = self.is_victim_in(claim.object, claim.block);
        self.lose_units(id, cause);
        if !was_queued {
            self.count_victim(&claim, spec, 1);
        }
        self.notify(&self.specs.blocks[claim.block].watchers);
        self.stop(claim.object);
    }

    /// Takes all that a claim's object has of its resource, and puts that claim back in line.
    fn lose_units(&mut self, id: ClaimId, cause: Cause) {
        let claims = &self.run.process.claims;
        let (object, resource) = (claims[id].object, claims[id].resource());
        let units = claims.units_at_stake(id);
        let is_alone = claims.is_alone(id);
        self.strike_off(id);
        self.mark_lost(id, ClaimState::Lost { since: self.run.now });
        if !is_alone {
            for other in self.held_claims(object, resource) {
                self.mark_lost(other, ClaimState::LostWith(id));
            }
        }
        self.return_units(resource, units);

        let mut ticket = self.run.process.claims.ticket(id);
        // Otherwise a more urgent object could take these units, and then wait for ever for what the victim has.
        if cause == Cause::Shortage && object != ObjectId::NONE && self.holds_other_than(object, resource) {
            ticket.priority = Priority::ABOVE_ALL;
        }
        self.resources[resource].line.rejoin(ticket);
        self.count_waiting_for(resource, 1.0);
        if self.specs.resources[resource].is_shared {
            self.note_lines_due(resource);
        }
    }

    fn mark_lost(&mut self, id: ClaimId, state: ClaimState) {
        self.run.process.claims[id].state = state;
        self.count_blocked_units(id, -1.0);
        self.update_working(id);
    }

    /// Ends the service of a victim, which gives back all that the service took and goes to another block.
    fn divert(&mut self, id: ClaimId, spec: &SeizeSpec, way: BlockId, cause: Cause) {
        let claim = self.run.process.claims[id];
        if self.objects[claim.object].waiting == Waiting::Time {
            self.suspend(claim.object);
        }
        self.objects[claim.object].waiting = Waiting::Nothing;
        self.change_inside(claim.block, spec, -1.0);
        self.notify(&self.specs.blocks[claim.block].watchers);
        let taken = self
            .run
            .process
            .claims
            .select(claim.object, |other| other.place == claim.place);
        for resource in self.give_back_all(&taken) {
            self.mark(&[Watcher::Capacity(resource)]);
        }
        // What it has seized of the same resource is lost as well.
        let seized = self.held_claims(claim.object, claim.resource());
        if let Some(latest) = seized
            .into_iter()
            .find(|id| self.run.process.claims[*id].slot.is_some())
        {
            self.interrupt(latest, cause);
        }
        self.move_later(Work::Enter(claim.object, way));
    }

    /// Gives a victim its units back.
    pub(super) fn regain(&mut self, id: ClaimId) -> Fallible {
        let claims = &self.run.process.claims;
        let claim = claims[id];
        let others = claims.select(claim.object, |other| other.state == ClaimState::LostWith(id));
        self.take_units(claim.resource(), claims.units_wanted(id));
        for regained in others.into_iter().chain([id]) {
            self.mark_held(regained, OnInterrupt::Resume);
            self.count_blocked_units(regained, 1.0);
        }
        if let Phase::Repairing(resource) = claim.phase {
            return self.run_repair(resource);
        }
        let Some(spec) = self.seize_spec(claim.block) else {
            return Ok(());
        };
        if !self.is_victim_in(claim.object, claim.block) {
            self.count_victim(&claim, spec, -1);
            if let ClaimState::Lost { since } = claim.state {
                self.track_wait(claim.object, spec, self.run.now - since);
            }
        }
        self.resume(claim.object, claim.resource())
    }

    /// Moves a victim into its block's queue from those that the block serves or keeps, or back.
    fn count_victim(&mut self, claim: &Claim, spec: &SeizeSpec, change: i32) {
        self.count_victim_in(claim.block, change);
        if claim.phase == Phase::Finished {
            self.change_blocked(claim.block, -f64::from(change));
        } else if spec.time.is_some() {
            self.change_inside(claim.block, spec, -f64::from(change));
        }
    }

    pub(super) fn count_victim_in(&mut self, block: BlockId, change: i32) {
        let row = &mut self.blocks[block];
        row.victims = row.victims.saturating_add_signed(change);
        row.queue.add(f64::from(change), self.run.now);
        self.notify(&self.specs.blocks[block].watchers);
    }

    /// Whether an object waits to get back units that it took in a block.
    pub(super) fn is_victim_in(&self, object: ObjectId, block: BlockId) -> bool {
        let mut claims = self.run.process.claims.of(object);
        claims.any(|(_, claim)| claim.block == block && matches!(claim.state, ClaimState::Lost { .. }))
    }

    /// Whether an object, or the batch that it is in, holds units of any other resource.
    fn holds_other_than(&self, object: ObjectId, resource: ResourceId) -> bool {
        let whole = self.outermost_batch(object);
        self.holdings_of(whole)
            .any(|(held, units)| held != resource && units > 0.0)
    }
}
