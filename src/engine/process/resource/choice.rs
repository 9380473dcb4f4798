//! Lists and `also`: which resources can serve a claim, and which it takes.

use std::hint::select_unpredictable;

use rand::RngExt;

use super::claim::Allowed;
use super::free::FreeMembers;
use super::rest::NOT_RESTING;
use super::ticket::Ticket;
use super::{Claim, ClaimId};
use crate::engine::Sim;
use crate::engine::time::Ticks;
use crate::model::{ChoicesSpec, Formula, ObjectId, ResourceId, TeamId, Wanted, Watcher};

/// What is asked of one team.
#[derive(Clone, Copy)]
struct Need<'a> {
    team: TeamId,
    units: f64,
    /// The members that may serve, in the order of their rows, unless all may.
    allowed: Option<&'a [ResourceId]>,
}

impl<'w> Sim<'w> {
    #[inline]
    pub(super) fn choices_of(&self, id: ClaimId) -> Option<&'w ChoicesSpec> {
        match self.run.process.claims[id].wanted {
            Wanted::One(_) => None,
            Wanted::Choices(choices) => Some(&self.model.resource_plan.choices[choices]),
        }
    }

    /// Sets `obj.resource`, unless nothing will ever look at it.
    #[inline(always)]
    pub(super) fn name_resource(&mut self, choices: &ChoicesSpec, object: ObjectId, resource: ResourceId) {
        let is_wanted = choices.is_field_read || self.is_observed || !self.run.is_only_for_results;
        if let Some(field) = choices.field.filter(|_| is_wanted) {
            self.objects[object].set_field(field, self.specs.resources[resource].short_name.clone());
        }
    }

    /// Whether nobody whom a ticket must not pass is ahead of it for a resource.
    #[inline(always)]
    pub(super) fn is_next_for(&self, resource: ResourceId, ticket: &Ticket) -> bool {
        self.first_in_line(resource)
            .is_none_or(|first| first <= ticket || first.claim == ticket.claim)
    }

    #[inline(always)]
    fn can_serve(&self, resource: ResourceId, units: f64, ticket: &Ticket) -> bool {
        units <= self.resources[resource].spare() && self.is_next_for(resource, ticket)
    }

    #[inline(always)]
    fn meets(&self, need: Need, member: ResourceId, ticket: &Ticket) -> bool {
        need.allowed
            .is_none_or(|allowed| allowed.binary_search(&member).is_ok())
            && self.can_serve(member, need.units, ticket)
    }

    /// The first of a team, in the order of its `pick`, that can serve a ticket now.
    #[inline(always)]
    fn first_to_meet(&self, need: Need, ticket: &Ticket) -> Option<ResourceId> {
        if let Some(&[only]) = need.allowed {
            return self.can_serve(only, need.units, ticket).then_some(only);
        }
        let members = &self.model.resource_plan.teams[need.team].members;
        if need.units == 0.0 {
            std::hint::cold_path();
            return members.iter().copied().find(|member| self.meets(need, *member, ticket));
        }
        let free = self.run.process.sharing.free_members(need.team);
        if let FreeMembers::Unlisted = free {
            return self.longest_rested(need, ticket);
        }
        let first = members[free.first()? as usize];
        if self.meets(need, first, ticket) {
            return Some(first);
        }
        self.later_to_meet(need, ticket)
    }

    #[inline(never)]
    fn longest_rested(&self, need: Need, ticket: &Ticket) -> Option<ResourceId> {
        let members = self.model.resource_plan.teams[need.team].members.iter().copied();
        let rested_since = &self.run.process.sharing.rested_since[..];
        let since = |member: &ResourceId| rested_since[*member];
        let rest = |member: ResourceId| (member, since(&member));
        let longer =
            |first: (ResourceId, Ticks), next: (ResourceId, Ticks)| select_unpredictable(next.1 < first.1, next, first);
        // Each four are compared among themselves, which need not wait for the best so far.
        let (fours, others) = self.model.resource_plan.teams[need.team].members.as_chunks();
        let of_four = |&[a, b, c, d]: &[ResourceId; 4]| longer(longer(rest(a), rest(b)), longer(rest(c), rest(d)));
        let best = fours.iter().map(of_four).fold((ResourceId::NONE, NOT_RESTING), longer);
        let (longest, start) = others.iter().copied().map(rest).fold(best, longer);
        match start {
            NOT_RESTING => None,
            _ if self.meets(need, longest, ticket) => Some(longest),
            _ => members
                .filter(|member| self.meets(need, *member, ticket))
                .min_by_key(since),
        }
    }

    #[inline(never)]
    fn later_to_meet(&self, need: Need, ticket: &Ticket) -> Option<ResourceId> {
        let members = &self.model.resource_plan.teams[need.team].members;
        let free = self.run.process.sharing.free_members(need.team);
        let place = free.find_after_first(|place| self.meets(need, members[place as usize], ticket))?;
        Some(members[place as usize])
    }

    #[inline]
    fn first_need(&self, choices: &ChoicesSpec, id: ClaimId) -> Need<'_> {
        let claims = &self.run.process.claims;
        Need {
            team: choices.first,
            units: claims[id].units,
            allowed: claims.allowed(id),
        }
    }

    fn further_resource(&self, team: TeamId, ticket: &Ticket) -> Option<ResourceId> {
        let need = Need {
            team,
            units: 1.0,
            allowed: None,
        };
        self.first_to_meet(need, ticket)
    }

    /// A resource from which a ticket's claim can have its amount now, if it can have all that it asks for.
    #[inline(always)]
    pub(super) fn server_for(&mut self, ticket: &Ticket) -> Option<ResourceId> {
        let claims = &self.run.process.claims;
        match claims[ticket.claim].wanted {
            Wanted::One(resource) => self
                .can_serve(resource, claims.units_wanted(ticket.claim), ticket)
                .then_some(resource),
            Wanted::Choices(choices) => {
                let choices = &self.model.resource_plan.choices[choices];
                let free = self.run.process.sharing.free_members(choices.first);
                if free.is_empty() && claims[ticket.claim].units > 0.0 {
                    return None;
                }
                self.server_among(choices, ticket)
            }
        }
    }

    #[inline(always)]
    fn server_among(&self, choices: &ChoicesSpec, ticket: &Ticket) -> Option<ResourceId> {
        let first = self.first_to_meet(self.first_need(choices, ticket.claim), ticket)?;
        (choices.also.is_empty() || self.has_further_resources(choices, ticket)).then_some(first)
    }

    #[inline(never)]
    fn has_further_resources(&self, choices: &ChoicesSpec, ticket: &Ticket) -> bool {
        choices
            .also
            .iter()
            .all(|team| self.further_resource(*team, ticket).is_some())
    }

    /// The first of a claim's candidates at which it can interrupt enough holders.
    pub(super) fn server_by_preemption(&mut self, ticket: &Ticket) -> Option<ResourceId> {
        let wanted = self.run.process.claims[ticket.claim].wanted;
        let allowed = self.run.process.claims.allowed(ticket.claim).map(Allowed::from_slice);
        self.model.candidates(&wanted).iter().copied().find(|candidate| {
            allowed
                .as_ref()
                .is_none_or(|allowed| allowed.binary_search(candidate).is_ok())
                && self.is_next_for(*candidate, ticket)
                && self.can_preempt(ticket.claim, *candidate)
        })
    }

    /// Draws one of all that can serve, if the claim's team picks at random.
    #[inline(never)]
    fn drawn_server(&mut self, choices: &ChoicesSpec, ticket: &Ticket) -> Option<ResourceId> {
        let FreeMembers::Random { places: free, .. } = self.run.process.sharing.free_members(choices.first) else {
            return None;
        };
        let members = &self.model.resource_plan.teams[choices.first].members;
        let need = self.first_need(choices, ticket.claim);
        let mut stream = self.run.streams[choices.stream as usize].clone();
        // Usually any free one will do. Drawing again among those that will keeps the chances even.
        let lucky = (!free.is_empty()).then(|| members[free[stream.random_range(0..free.len())] as usize]);
        let drawn = lucky.filter(|member| self.meets(need, *member, ticket)).or_else(|| {
            let candidates = need.allowed.filter(|allowed| allowed.len() == 1).unwrap_or(members);
            let able: Vec<_> = candidates
                .iter()
                .filter(|member| self.meets(need, **member, ticket))
                .collect();
            (!able.is_empty()).then(|| *able[stream.random_range(0..able.len())])
        });
        self.run.streams[choices.stream as usize] = stream;
        drawn
    }

    /// Gives a claim for a list its resource, and makes a claim for each further resource that it takes.
    #[inline(always)]
    pub(super) fn take_choices(&mut self, ticket: &Ticket, server: ResourceId, wait: Ticks) {
        let id = ticket.claim;
        let Some(choices) = self.choices_of(id) else { return };
        let resource = match choices.stream {
            Formula::NO_STREAM => server,
            _ => self.drawn_server(choices, ticket).unwrap_or(server),
        };
        let Claim { object, units, .. } = self.run.process.claims[id];
        self.run.process.claims.settle_on(id, resource);
        self.name_resource(choices, object, resource);
        self.take_units_for_work(resource, units);
        self.resources[resource].waits.record(wait);
        if !choices.also.is_empty() {
            self.take_further_resources(choices, ticket, wait);
        }
    }

    #[inline(never)]
    fn take_further_resources(&mut self, choices: &ChoicesSpec, ticket: &Ticket, wait: Ticks) {
        for team in &choices.also {
            let Some(further) = self.further_resource(*team, ticket) else {
                continue;
            };
            self.open_companion(ticket.claim, further);
            self.take_units_for_work(further, 1.0);
            self.resources[further].waits.record(wait);
        }
    }

    /// Puts a claim in the lines of all that could serve it.
    #[inline(always)]
    pub(super) fn join_lines(&mut self, id: ClaimId) {
        let ticket = self.run.process.claims.ticket(id);
        match self.run.process.claims[id].wanted {
            Wanted::One(resource) => self.resources[resource].line.join(ticket),
            Wanted::Choices(_) => self.join_shared_lines(ticket),
        }
        self.count_waiting(id, 1.0);
    }

    fn join_shared_lines(&mut self, ticket: Ticket) {
        self.in_lines_of(ticket.claim, |line, _| line.join(ticket));
    }

    /// Takes a claim out of all its lines, wherever it stands in them.
    pub(super) fn leave_lines(&mut self, id: ClaimId) {
        self.run.process.claims.void_tickets(id);
        self.in_lines_of(id, |line, claims| line.abandon(|ticket| claims.is_current(ticket)));
        let claim = self.run.process.claims[id];
        let has_held_up_others = match self.choices_of(id) {
            // Beside one who needs a single unit and cannot start, nothing is free.
            Some(choices) => claim.units > 1.0 || self.model.resource_plan.teams[choices.first].has_preemption,
            None => false,
        };
        if has_held_up_others {
            self.serve_candidates_soon(claim.wanted);
        } else if let Wanted::One(resource) = claim.wanted
            && self.specs.resources[resource].is_shared
        {
            self.note_lines_due(resource);
        }
    }

    /// Has the lines of a request's candidates served before anything else moves.
    pub(super) fn serve_candidates_soon(&mut self, wanted: Wanted) {
        for candidate in self.model.candidates(&wanted) {
            self.mark(&[Watcher::Capacity(*candidate)]);
        }
    }
}
