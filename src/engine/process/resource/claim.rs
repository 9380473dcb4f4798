//! Claims: what each object has asked of a resource, holds of it, or has lost.

use std::ops::{Index, IndexMut};

use smallvec::SmallVec;

use super::holders::Slot;
use super::ticket::{Priority, Ticket};
use crate::engine::Sim;
use crate::engine::event::Generation;
use crate::engine::process::{GroupId, Holding};
use crate::engine::time::Ticks;
use crate::model::{Action, BlockId, ObjectId, ResourceId, SeizeSpec, Wanted};

/// A claim's place in [`Claims`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::engine) struct ClaimId(pub(super) u32);

impl ClaimId {
    pub const NONE: Self = Self(u32::MAX);
}

/// Some of a team's members, in the order of their rows.
pub(super) type Allowed = SmallVec<[ResourceId; 4]>;

/// Where a claim stands.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::engine) enum ClaimState {
    /// It has not had its units yet.
    Waiting,
    /// It has units that cannot be taken back.
    Kept,
    /// It has units that an interruption can take. Of equal priorities, the last to have started loses them first.
    Held { start_order: u64 },
    /// It was interrupted, and stands in line again.
    Lost { since: Ticks },
    /// It was interrupted together with a later claim on the same resource, which stands in line for both.
    LostWith(ClaimId),
}

/// What a claim's units are for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Phase {
    /// A service, or whatever follows a `Seize`.
    Working,
    /// A changeover, after which the service takes this long.
    ChangingOver { work: Ticks },
    /// Nothing any more: its service is over, and its object is blocked.
    Finished,
    /// The repair of this resource. Such a claim has no object and no block.
    Repairing(ResourceId),
}

/// A request for units. Once it is granted, each further resource that it took has a claim with the same place.
#[derive(Clone, Copy)]
pub(in crate::engine) struct Claim {
    pub object: ObjectId,
    /// The `Seize` or `Service` that made it.
    pub block: BlockId,
    /// Once it is granted, this is the one resource that it took.
    pub wanted: Wanted,
    pub(super) phase: Phase,
    pub(super) preempts: bool,
    /// Whether it counts in its resource's [`super::ResourceRow::working`].
    pub(super) is_working: bool,
    /// Whether some of its candidates have been ruled out.
    is_narrowed: bool,
    pub state: ClaimState,
    pub units: f64,
    pub(super) priority: Priority,
    /// Its place in line, which it keeps for after an interruption.
    pub(super) place: u64,
    /// The whole time of its service, once that has been drawn.
    pub time: Ticks,
    /// Its value of `by`.
    pub(super) group: Option<GroupId>,
    /// Where it stands among its resource's holders.
    pub(super) slot: Option<Slot>,
    /// The object's claim before this one.
    earlier: ClaimId,
}

impl Claim {
    /// The resource that it waits for or has taken. It must not be waiting for a list.
    #[inline(always)]
    pub fn resource(&self) -> ResourceId {
        match self.wanted {
            Wanted::One(resource) => resource,
            Wanted::Choices(_) => ResourceId::NONE,
        }
    }

    /// Whether it has its units.
    pub fn is_granted(&self) -> bool {
        matches!(self.state, ClaimState::Kept | ClaimState::Held { .. })
    }

    /// Whether an interruption has taken its units.
    pub fn is_lost(&self) -> bool {
        matches!(self.state, ClaimState::Lost { .. } | ClaimState::LostWith(_))
    }
}

/// All claims, each object's in a list from its latest back.
#[derive(Default)]
pub(in crate::engine) struct Claims {
    rows: Vec<Claim>,
    /// What tells each claim's present ticket from those that it has left behind. A long line reads many, so they lie together.
    generations: Vec<Generation>,
    free: Vec<ClaimId>,
    /// The latest claim of each object, by its row.
    latest: Vec<ClaimId>,
    /// The candidates that are left to the claims that wait for only some of a list.
    allowed: Vec<Allowed>,
    /// Numbers the places in line, and the starts of services.
    sequence: u64,
}

impl Index<ClaimId> for Claims {
    type Output = Claim;

    #[inline]
    fn index(&self, id: ClaimId) -> &Claim {
        &self.rows[id.0 as usize]
    }
}

impl IndexMut<ClaimId> for Claims {
    #[inline]
    fn index_mut(&mut self, id: ClaimId) -> &mut Claim {
        &mut self.rows[id.0 as usize]
    }
}

impl Claims {
    pub fn clear(&mut self) {
        self.rows.clear();
        self.generations.clear();
        self.free.clear();
        self.latest.clear();
        self.allowed.clear();
        self.sequence = 0;
    }

    pub fn is_empty(&self) -> bool {
        self.rows.len() == self.free.len()
    }

    #[inline]
    pub(super) fn next_in_sequence(&mut self) -> u64 {
        self.sequence += 1;
        self.sequence
    }

    /// An object's latest claim. In a `Seize` or a `Service` that needs claims, that is the one which the block made.
    #[inline]
    pub fn latest(&self, object: ObjectId) -> ClaimId {
        self.latest[object]
    }

    /// An object's claims, from the latest back.
    pub fn of(&self, object: ObjectId) -> impl Iterator<Item = (ClaimId, &Claim)> {
        let entry = |id: ClaimId| (id != ClaimId::NONE).then(|| (id, &self[id]));
        let latest = self.latest.get(object.0 as usize).copied().and_then(entry);
        std::iter::successors(latest, move |(_, claim)| entry(claim.earlier))
    }

    /// Those of an object's claims that pass a test, as a list that outlives changes to them.
    pub fn select(&self, object: ObjectId, test: impl Fn(&Claim) -> bool) -> SmallVec<[ClaimId; 4]> {
        let passing = self.of(object).filter(|(_, claim)| test(claim));
        passing.map(|(id, _)| id).collect()
    }

    /// The claims for the further resources that were taken with this one.
    pub(super) fn companions(&self, id: ClaimId) -> SmallVec<[ClaimId; 4]> {
        let mut all = self.select(self[id].object, |other| other.place == self[id].place);
        all.retain(|other| *other != id);
        all.reverse();
        all
    }

    /// The candidates that are left to a waiting claim, in the order of their rows, unless all are.
    #[inline]
    pub fn allowed(&self, id: ClaimId) -> Option<&[ResourceId]> {
        self[id].is_narrowed.then(|| &self.allowed[id.0 as usize][..])
    }

    pub(super) fn allow_only(&mut self, id: ClaimId, candidates: Allowed) {
        self[id].is_narrowed = true;
        if self.allowed.len() < self.rows.len() {
            self.allowed.resize_with(self.rows.len(), Allowed::new);
        }
        self.allowed[id.0 as usize] = candidates;
    }

    /// Ties a claim for a list to the resource that it has taken.
    #[inline]
    pub(super) fn settle_on(&mut self, id: ClaimId, resource: ResourceId) {
        self[id].wanted = Wanted::One(resource);
        self[id].is_narrowed = false;
    }

    /// Whether its object has no other claim, which spares looking through them.
    #[inline]
    pub(super) fn is_alone(&self, id: ClaimId) -> bool {
        let latest = self.latest.get(self[id].object.0 as usize);
        self[id].earlier == ClaimId::NONE && latest.is_none_or(|latest| *latest == id)
    }

    /// The units that a claim in line needs.
    #[inline]
    pub fn units_wanted(&self, id: ClaimId) -> f64 {
        match self[id].state {
            ClaimState::Waiting => self[id].units,
            _ => self.units_lost(id),
        }
    }

    #[inline(never)]
    fn units_lost(&self, id: ClaimId) -> f64 {
        self.units_with(id, |other| other.state == ClaimState::LostWith(id))
    }

    /// The units that interrupting a claim frees.
    #[inline]
    pub(super) fn units_at_stake(&self, id: ClaimId) -> f64 {
        let wanted = self[id].wanted;
        self.units_with(id, |other| {
            other.wanted == wanted && matches!(other.state, ClaimState::Held { .. })
        })
    }

    #[inline]
    fn units_with(&self, id: ClaimId, is_included: impl Fn(&Claim) -> bool) -> f64 {
        if self.is_alone(id) {
            return self[id].units;
        }
        let claims = self.of(self[id].object);
        let included = claims.filter(|(other, claim)| *other == id || is_included(claim));
        included.map(|(_, claim)| claim.units).sum()
    }

    #[inline]
    pub(super) fn ticket(&self, id: ClaimId) -> Ticket {
        Ticket {
            generation: self.generations[id.0 as usize],
            ..self.rank(id, self[id].place)
        }
    }

    /// A ticket that only says how a claim would rank at some place, and stands in no line.
    #[inline]
    pub(super) fn rank(&self, id: ClaimId, place: u64) -> Ticket {
        Ticket {
            priority: self[id].priority,
            place,
            claim: id,
            generation: 0,
        }
    }

    /// Whether a ticket still stands for its claim.
    #[inline]
    pub(super) fn is_current(&self, ticket: &Ticket) -> bool {
        self.generations[ticket.claim.0 as usize] == ticket.generation
    }

    /// Makes the tickets that a claim has in any line void.
    #[inline]
    pub(super) fn void_tickets(&mut self, id: ClaimId) {
        let generation = &mut self.generations[id.0 as usize];
        *generation = generation.wrapping_add(1);
    }

    #[inline]
    fn link(&mut self, id: ClaimId, object: ObjectId) {
        if object.0 as usize >= self.latest.len() {
            self.latest.resize(object.0 as usize + 1, ClaimId::NONE);
        }
        self[id].object = object;
        self[id].earlier = std::mem::replace(&mut self.latest[object], id);
    }

    #[inline]
    fn unlink(&mut self, id: ClaimId) {
        let Claim { object, earlier, .. } = self[id];
        let mut later = self.latest[object];
        if later == id {
            self.latest[object] = earlier;
            return;
        }
        while self[later].earlier != id {
            later = self[later].earlier;
        }
        self[later].earlier = earlier;
    }
}

impl<'w> Sim<'w> {
    /// Starts a claim for one unit, behind all earlier ones.
    #[inline(always)]
    pub(super) fn open_claim(&mut self, object: ObjectId, block: BlockId, wanted: Wanted) -> ClaimId {
        let claims = &mut self.run.process.claims;
        let claim = Claim {
            object,
            block,
            wanted,
            phase: Phase::Working,
            preempts: false,
            is_working: false,
            is_narrowed: false,
            state: ClaimState::Waiting,
            units: 1.0,
            priority: Priority::DEFAULT,
            place: claims.next_in_sequence(),
            time: 0,
            group: None,
            slot: None,
            earlier: ClaimId::NONE,
        };
        let id = match claims.free.pop() {
            Some(id) => {
                claims[id] = claim;
                id
            }
            None => {
                claims.rows.push(claim);
                claims.generations.push(0);
                ClaimId(claims.rows.len() as u32 - 1)
            }
        };
        if object != ObjectId::NONE {
            self.attach_claim(id, object);
        }
        id
    }

    /// Starts the claim for a further resource that is taken with another. That other stays its object's latest.
    pub(super) fn open_companion(&mut self, first: ClaimId, resource: ResourceId) {
        let Claim {
            object,
            block,
            priority,
            place,
            group,
            ..
        } = self.run.process.claims[first];
        let id = self.open_claim(object, block, Wanted::One(resource));
        let companion = &mut self.run.process.claims[id];
        companion.priority = priority;
        companion.place = place;
        companion.group = group;
        self.transfer_claim(first, object);
    }

    #[inline(always)]
    fn attach_claim(&mut self, id: ClaimId, object: ObjectId) {
        self.run.process.claims.link(id, object);
        let holding = &mut self.objects[object].holding;
        if *holding == Holding::Nothing {
            *holding = Holding::Units;
        }
    }

    #[inline(always)]
    fn detach_claim(&mut self, id: ClaimId) {
        let claims = &mut self.run.process.claims;
        let object = claims[id].object;
        claims.unlink(id);
        if claims.latest[object] == ClaimId::NONE {
            self.objects[object].holding = Holding::Nothing;
        }
    }

    /// Forgets a claim that is neither in a line nor among a resource's holders.
    #[inline(always)]
    pub(super) fn close_claim(&mut self, id: ClaimId) {
        if self.run.process.claims[id].object != ObjectId::NONE {
            self.detach_claim(id);
        }
        self.run.process.claims.free.push(id);
    }

    /// Makes a claim an object's latest.
    pub(super) fn transfer_claim(&mut self, id: ClaimId, heir: ObjectId) {
        self.detach_claim(id);
        self.attach_claim(id, heir);
    }

    /// What a block asks of resources, if it is a `Seize` or a `Service`.
    #[inline]
    pub(in crate::engine) fn seize_spec(&self, block: BlockId) -> Option<&'w SeizeSpec> {
        match &self.specs.blocks.get(block.0 as usize)?.action {
            Action::Seize(spec) => Some(spec),
            _ => None,
        }
    }

    /// Whether a claim ends with its service, rather than at a `Release`.
    pub(in crate::engine) fn is_for_service(&self, claim: &Claim) -> bool {
        self.seize_spec(claim.block).is_some_and(|spec| spec.time.is_some())
    }
}
