//! Teams, and the lines that their resources serve together.
//!
//! An object that would take any of a team stands in one line for the whole team. A resource's line is then its own
//! and those of its teams, read as one. Requests with `also` have lines of their own, in which all ask the same. So if
//! the first cannot be served, none can, and the whole line is passed over.

use bevy::platform::collections::HashMap;
use smallvec::SmallVec;

use super::claim::Allowed;
use super::free::FreeMembers;
use super::line::Line;
use super::rest::NOT_RESTING;
use super::ticket::Ticket;
use super::{ClaimId, Claims, ResourceRow};
use crate::engine::Sim;
use crate::engine::time::Ticks;
use crate::model::{ChoicesId, ResourceId, ResourceSpec, TeamId, Wanted};

/// A line of claims.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum LineId {
    /// That of one resource.
    Own(ResourceId),
    /// By its place in [`Sharing`].
    Shared(u32),
}

/// The state of all teams.
#[derive(Default)]
pub(in crate::engine) struct Sharing {
    teams: Vec<Team>,
    lines: Vec<SharedLine>,
    /// The lines of requests with `also`: by the request, the one candidate that `allow` leaves, and the amount's bits.
    lines_with_also: HashMap<(ChoicesId, Option<ResourceId>, u64), u32>,
    /// The lines whose first may now be able to start.
    due: Vec<LineId>,
    /// When the longest rest of each resource that keeps them began. A pick reads them all, so they lie together.
    pub(super) rested_since: Vec<Ticks>,
}

struct Team {
    free: FreeMembers,
    line: Option<u32>,
}

struct SharedLine {
    line: Line,
    /// Whether those behind its claims may go first.
    is_passable: bool,
}

impl Sharing {
    pub fn clear(&mut self) {
        self.teams.clear();
        self.lines.clear();
        self.lines_with_also.clear();
        self.due.clear();
        self.rested_since.clear();
    }

    #[inline]
    pub(super) fn has_lines_due(&self) -> bool {
        !self.due.is_empty()
    }

    /// Notes that the first in each of some shared lines may now be able to start.
    #[inline(always)]
    pub(super) fn note_due(&mut self, lines: &[u32]) {
        for index in lines {
            if self.lines[*index as usize].line.becomes_due() {
                self.due.push(LineId::Shared(*index));
            }
        }
    }

    #[inline]
    pub(super) fn free_members(&self, team: TeamId) -> &FreeMembers {
        &self.teams[team].free
    }

    fn line<'a>(&'a self, id: LineId, resources: &'a [ResourceRow]) -> &'a Line {
        match id {
            LineId::Own(resource) => &resources[resource].line,
            LineId::Shared(index) => &self.lines[index as usize].line,
        }
    }
}

impl Sim<'_> {
    /// Starts the teams that are new, once their resources have been reset.
    pub(in crate::engine) fn start_teams(&mut self) {
        let plan = &self.model.resource_plan;
        let now = self.run.now;
        let process = &mut self.run.process;
        let classes = plan.queue_classes as usize;
        process
            .queue_classes
            .resize_with(classes, || super::QueueClass::new(now));
        process.sharing.rested_since.resize(self.resources.len(), NOT_RESTING);
        for spec in &plan.teams[process.sharing.teams.len()..] {
            let mut free = FreeMembers::new(spec.pick, spec.members.len());
            for (member, place) in spec.members.iter().zip(0..) {
                let pool = &self.resources[*member];
                free.update(place, pool.spare() > 0.0, None);
                process.sharing.rested_since[*member] = pool.rests.longest(pool.spare());
            }
            process.sharing.teams.push(Team { free, line: None });
        }
    }

    /// Tells a resource's teams that its spare units have changed by this much.
    #[inline(always)]
    pub(super) fn update_teams(&mut self, id: ResourceId, change: f64) {
        let spec = &self.specs.resources[id];
        if spec.is_shared {
            self.update_free_members(id, spec, change);
            if change > 0.0 {
                self.note_lines_due(id);
            }
        }
    }

    #[inline(always)]
    pub(super) fn update_free_members(&mut self, id: ResourceId, spec: &ResourceSpec, change: f64) {
        let (pool, sharing) = (&self.resources[id], &mut self.run.process.sharing);
        if spec.keeps_rests {
            sharing.rested_since[id] = pool.rests.longest(pool.spare());
        }
        let gained_at = (change > 0.0).then_some(self.run.now);
        for (team, place) in &spec.listed_in {
            sharing.teams[*team].free.update(*place, pool.spare() > 0.0, gained_at);
        }
    }

    /// A line, and the claims that tell which of its tickets are void.
    #[inline]
    pub(super) fn line_mut(&mut self, id: LineId) -> (&mut Line, &Claims) {
        let process = &mut self.run.process;
        let line = match id {
            LineId::Own(resource) => &mut self.resources[resource].line,
            LineId::Shared(index) => &mut process.sharing.lines[index as usize].line,
        };
        (line, &process.claims)
    }

    /// Every line that a resource serves.
    pub(super) fn lines_served_by(&self, id: ResourceId) -> SmallVec<[LineId; 4]> {
        let shared = self.resources[id]
            .shared_lines
            .iter()
            .map(|index| LineId::Shared(*index));
        std::iter::once(LineId::Own(id)).chain(shared).collect()
    }

    /// Notes that the first in each of a resource's lines may now be able to start.
    #[inline(always)]
    pub(super) fn note_lines_due(&mut self, id: ResourceId) {
        let sharing = &mut self.run.process.sharing;
        let pool = &mut self.resources[id];
        if pool.line.becomes_due() {
            sharing.due.push(LineId::Own(id));
        }
        sharing.note_due(&pool.shared_lines);
    }

    /// The first by priority and arrival in all the lines that are due, and the place of its line among those.
    #[inline]
    pub(super) fn first_due(&mut self) -> Option<(usize, Ticket)> {
        let sharing = &self.run.process.sharing;
        let mut best: Option<(usize, &Ticket)> = None;
        for (index, id) in sharing.due.iter().enumerate() {
            if let Some(first) = sharing.line(*id, self.resources).first()
                && best.is_none_or(|(_, best)| first >= best)
            {
                best = Some((index, first));
            }
        }
        if let Some((index, ticket)) = best {
            return Some((index, *ticket));
        }
        while !self.run.process.sharing.due.is_empty() {
            self.pass_over(0);
        }
        None
    }

    /// Takes a line whose first cannot start off the list of those that are due.
    pub(super) fn pass_over(&mut self, index: usize) {
        let id = self.run.process.sharing.due.swap_remove(index);
        self.line_mut(id).0.is_due = false;
    }

    /// Passes over every line whose first lacks units. Whoever starts before it, it will still lack them.
    ///
    /// One operator who comes free makes the lines of all machines due, and a search for each in turn is quadratic.
    #[inline]
    pub(super) fn pass_over_those_without_units(&mut self) {
        for index in (0..self.run.process.sharing.due.len()).rev() {
            let sharing = &self.run.process.sharing;
            let first = sharing
                .line(sharing.due[index], self.resources)
                .first()
                .map(Ticket::ahead_of_all);
            if first.is_none_or(|first| self.server_for(&first).is_none()) {
                self.pass_over(index);
            }
        }
    }

    /// The first for a resource of those whom nobody may pass.
    #[inline(always)]
    pub(super) fn first_in_line(&self, id: ResourceId) -> Option<&Ticket> {
        let pool = &self.resources[id];
        let mut first = pool.line.first();
        for index in &pool.shared_lines {
            let shared = &self.run.process.sharing.lines[*index as usize];
            if !shared.line.is_empty() && !shared.is_passable {
                first = first.max(shared.line.first());
            }
        }
        first
    }

    /// Does something to each line that a claim stands in while it waits.
    #[inline(always)]
    pub(super) fn in_lines_of(&mut self, id: ClaimId, work: impl Fn(&mut Line, &Claims)) {
        let claim = &self.run.process.claims[id];
        let (wanted, units) = (claim.wanted, claim.units);
        let work_in_line = |sim: &mut Self, candidate| {
            let line = sim.line_for(wanted, candidate, units);
            let (line, claims) = sim.line_mut(line);
            work(line, claims);
        };
        match self.run.process.claims.allowed(id).map(Allowed::from_slice) {
            None => work_in_line(self, None),
            Some(allowed) => allowed.into_iter().for_each(|one| work_in_line(self, Some(one))),
        }
    }

    /// The line of a request for any of its candidates, or for one that `allow` has left it.
    #[inline(always)]
    fn line_for(&mut self, wanted: Wanted, candidate: Option<ResourceId>, units: f64) -> LineId {
        let choices = match wanted {
            Wanted::One(resource) => return LineId::Own(resource),
            Wanted::Choices(choices) => choices,
        };
        let spec = &self.model.resource_plan.choices[choices];
        match candidate {
            _ if !spec.also.is_empty() => self.line_with_also(choices, candidate, units),
            Some(candidate) => LineId::Own(candidate),
            None => self.line_of_team(spec.first),
        }
    }

    #[inline]
    fn line_of_team(&mut self, id: TeamId) -> LineId {
        if let Some(index) = self.run.process.sharing.teams[id].line {
            return LineId::Shared(index);
        }
        let index = self.open_line(self.model.resource_plan.teams[id].members.iter().copied(), false);
        self.run.process.sharing.teams[id].line = Some(index);
        LineId::Shared(index)
    }

    fn line_with_also(&mut self, choices: ChoicesId, candidate: Option<ResourceId>, units: f64) -> LineId {
        let key = (choices, candidate, units.to_bits());
        if let Some(index) = self.run.process.sharing.lines_with_also.get(&key) {
            return LineId::Shared(*index);
        }
        let (model, wanted) = (self.model, Wanted::Choices(choices));
        let first = if candidate.is_some() {
            candidate.as_slice()
        } else {
            model.candidates(&wanted)
        };
        let index = self.open_line(first.iter().chain(model.also(wanted).flatten()).copied(), true);
        self.run.process.sharing.lines_with_also.insert(key, index);
        LineId::Shared(index)
    }

    #[cold]
    fn open_line(&mut self, servers: impl Iterator<Item = ResourceId>, is_passable: bool) -> u32 {
        let lines = &mut self.run.process.sharing.lines;
        let index = lines.len() as u32;
        lines.push(SharedLine {
            line: Line::default(),
            is_passable,
        });
        for server in servers {
            self.resources[server].shared_lines.push(index);
            if let Some(leader) = self.specs.resources[server].leader
                && self.resources[leader].followers_lines.last() != Some(&index)
            {
                self.resources[leader].followers_lines.push(index);
            }
        }
        index
    }
}
