//! Finds objects that wait for each other, and so can never move again.
//!
//! Every object or repair that waits is a suspect. A suspect is cleared once something that it waits for is in the
//! hands of one that is no suspect, which may clear others in turn. Those who remain are deadlocked.

use bevy::platform::collections::{HashMap, HashSet};
use indexmap::IndexSet;
use smallvec::SmallVec;

use super::family::FamilyId;
use super::resource::ClaimId;
use super::{ClaimState, Waiting};
use crate::engine::Sim;
use crate::model::{Action, Aspect, BlockSpec, ElementId, LevelKind, LevelStat, Measure, ObjectId, Read, ResourceId};
use crate::scene::Section;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Suspect {
    /// An object that is in no batch.
    Object(ObjectId),
    /// The repair of this resource.
    Repair(ResourceId),
}

/// What stays shut for as long as only suspects have it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Bottleneck {
    Units(ResourceId),
    Repair(ResourceId),
    Family(FamilyId),
}

/// One way in which a wait could end: once all of these have opened.
type Way = SmallVec<[Bottleneck; 2]>;

/// A wait that lasts until one of its ways opens.
struct Wait {
    suspect: Suspect,
    /// The block that it is in, or the resource that it repairs.
    place: ElementId,
    ways: Vec<Way>,
}

/// Where deadlocked objects are, what they hold, and a resource that they wait for.
#[derive(PartialEq, Eq, Hash)]
pub(in crate::engine) struct Standoff {
    /// A block, or for a repair the resource that is down.
    pub place: ElementId,
    pub holds: Option<ResourceId>,
    /// None for the rest of their family.
    pub wants: Option<ResourceId>,
}

impl Sim<'_> {
    /// The objects that are alive.
    pub(in crate::engine) fn living(&self) -> impl Iterator<Item = ObjectId> {
        let rows = (0..self.run.process.used as u32).map(ObjectId);
        rows.filter(|id| self.objects[*id].number != 0)
    }

    /// How objects are deadlocked, if any are.
    pub(in crate::engine) fn standoffs(&self) -> IndexSet<Standoff> {
        if self.run.process.claims.is_empty() || !self.can_hold_while_waiting() {
            return IndexSet::new();
        }
        let mut standoffs: IndexSet<_> = self.lasting_waits().iter().map(|wait| self.standoff(wait)).collect();
        if standoffs.iter().all(|standoff| standoff.wants.is_none()) {
            return IndexSet::new();
        }
        // Those who hold something are the cause, and the others only wait behind them.
        standoffs.sort_by_key(|standoff| (standoff.holds.is_none(), standoff.place));
        standoffs
    }

    fn can_hold_while_waiting(&self) -> bool {
        let can_keep_units = |block: &BlockSpec| match &block.action {
            Action::Seize(seize) => seize.time.is_none() || seize.options.is_blocking || seize.options.has_also,
            _ => false,
        };
        self.model.blocks.iter().any(can_keep_units) || self.model.resources.iter().any(|spec| spec.is_repairer)
    }

    fn standoff(&self, wait: &Wait) -> Standoff {
        Standoff {
            place: wait.place,
            holds: self.held_by(wait.suspect).first().copied(),
            wants: match wait.ways.first().and_then(|way| way.first()) {
                Some(Bottleneck::Units(resource) | Bottleneck::Repair(resource)) => Some(*resource),
                _ => None,
            },
        }
    }

    /// Every object that is in no batch, and every repair that needs a repairer.
    fn everyone(&self) -> impl Iterator<Item = Suspect> {
        let objects = self.living().filter(|id| self.objects[*id].waiting != Waiting::Carried);
        let resources = (0..self.resources.len() as u32).map(ResourceId);
        let repairs = resources.filter(|id| self.repair_claim(*id).is_some());
        objects.map(Suspect::Object).chain(repairs.map(Suspect::Repair))
    }

    /// The waits that nothing outside the suspects can end.
    fn lasting_waits(&self) -> Vec<Wait> {
        let (mut waits, mut cleared) = (Vec::new(), Vec::new());
        let mut waits_left = HashMap::<Suspect, usize>::new();
        let mut empty_handed_in = HashSet::new();
        for suspect in self.everyone() {
            // One with nothing in its hands clears nobody, so one such in each block is enough to look at.
            let block = self.block_of_empty_handed(suspect);
            if block.is_some_and(|block| empty_handed_in.contains(&block)) {
                continue;
            }
            let own = self.waits_of(suspect);
            if own.is_empty() {
                cleared.push(suspect);
                continue;
            }
            empty_handed_in.extend(block);
            waits_left.insert(suspect, own.len());
            waits.extend(own.into_iter().map(Some));
        }
        // For each bottleneck, the ways that it is part of.
        let mut ways_through = HashMap::<Bottleneck, Vec<(usize, usize)>>::new();
        for (wait_index, wait) in waits.iter().flatten().enumerate() {
            for (way_index, way) in wait.ways.iter().enumerate() {
                for bottleneck in way {
                    ways_through
                        .entry(*bottleneck)
                        .or_default()
                        .push((wait_index, way_index));
                }
            }
        }
        while let Some(suspect) = cleared.pop() {
            for opened in self.in_hands_of(suspect) {
                for (wait_index, way_index) in ways_through.remove(&opened).unwrap_or_default() {
                    let is_open =
                        |wait: &mut Wait| wait.ways[way_index].iter().all(|part| !ways_through.contains_key(part));
                    let Some(wait) = waits[wait_index].take_if(is_open) else {
                        continue;
                    };
                    let left = waits_left.entry(wait.suspect).or_default();
                    *left -= 1;
                    if *left == 0 {
                        cleared.push(wait.suspect);
                    }
                }
            }
        }
        waits.into_iter().flatten().collect()
    }

    fn block_of_empty_handed(&self, suspect: Suspect) -> Option<ElementId> {
        let Suspect::Object(id) = suspect else { return None };
        let is_empty_handed = !self.objects[id].is_stopped && self.in_hands_of(suspect).is_empty();
        is_empty_handed.then(|| self.objects[id].block.into())
    }

    fn held_by(&self, suspect: Suspect) -> SmallVec<[ResourceId; 2]> {
        match suspect {
            Suspect::Object(id) => {
                let held = self.holdings_of(id).filter(|(_, units)| *units > 0.0);
                held.map(|(resource, _)| resource).collect()
            }
            Suspect::Repair(id) => {
                let claim = self.repair_claim(id).map(|claim| &self.run.process.claims[claim]);
                claim
                    .filter(|claim| claim.is_granted())
                    .map(|claim| claim.resource())
                    .into_iter()
                    .collect()
            }
        }
    }

    fn in_hands_of(&self, suspect: Suspect) -> SmallVec<[Bottleneck; 4]> {
        let mut all: SmallVec<_> = self.held_by(suspect).into_iter().map(Bottleneck::Units).collect();
        match suspect {
            Suspect::Object(id) => all.extend(
                self.with_members(id)
                    .into_iter()
                    .filter_map(|member| self.family_of(member)),
            ),
            Suspect::Repair(id) => all.push(Bottleneck::Repair(id)),
        }
        all
    }

    fn family_of(&self, id: ObjectId) -> Option<Bottleneck> {
        let family = self.objects[id].family()?;
        Some(Bottleneck::Family(self.run.process.families.outermost(family)))
    }

    /// A suspect's waits that may last for ever. One with a patience ends by itself.
    fn waits_of(&self, suspect: Suspect) -> Vec<Wait> {
        let mut found = Vec::new();
        match suspect {
            Suspect::Repair(id) => {
                let claim = self.repair_claim(id).filter(|_| self.is_repair_waiting(id));
                found.extend(
                    claim
                        .into_iter()
                        .flat_map(|claim| self.shortages_of(claim))
                        .map(|ways| (id.into(), ways)),
                );
            }
            Suspect::Object(id) => {
                for (lost, claim) in self
                    .with_members(id)
                    .into_iter()
                    .flat_map(|one| self.run.process.claims.of(one))
                {
                    if matches!(claim.state, ClaimState::Lost { .. }) {
                        found.extend(
                            self.shortages_of(lost)
                                .into_iter()
                                .map(|ways| (claim.block.into(), ways)),
                        );
                    }
                }
                let object = &self.objects[id];
                if matches!(object.waiting, Waiting::Units | Waiting::Blocked | Waiting::Others) {
                    found.extend(
                        self.waits_in_block(id)
                            .into_iter()
                            .map(|ways| (object.block.into(), ways)),
                    );
                }
            }
        }
        found
            .into_iter()
            .map(|(place, ways)| Wait { suspect, place, ways })
            .collect()
    }

    fn waits_in_block(&self, id: ObjectId) -> Vec<Vec<Way>> {
        let only = |bottleneck| Way::from_elem(bottleneck, 1);
        let ways = match &self.specs.blocks[self.objects[id].block].action {
            Action::Seize(spec) => match spec.fifo {
                Some(resource) => self.shortage(&[resource], 1.0),
                None => return self.shortages_of(self.run.process.claims.latest(id)),
            },
            Action::Hold(hold) => {
                let reads = hold.until.expr.reads().into_iter();
                let reads = reads.filter(|read| !matches!(read, Read::Param(_) | Read::Field(_)));
                let resources: Option<Vec<_>> = reads.map(|read| self.resources_in_use(read)).collect();
                let ways = resources.map(|all| all.concat().into_iter().map(Bottleneck::Units).map(only).collect());
                ways.filter(|ways: &Vec<_>| !ways.is_empty())
            }
            // An object with no family waits for nobody but itself.
            Action::Join(_) | Action::Gather(_) => Some(self.family_of(id).into_iter().map(only).collect()),
            _ => None,
        };
        ways.into_iter().collect()
    }

    /// A wait for each of the things that a claim needs at once, and that only suspects could make free.
    fn shortages_of(&self, id: ClaimId) -> Vec<Vec<Way>> {
        let claims = &self.run.process.claims;
        let wanted = &claims[id].wanted;
        let candidates = claims.allowed(id).unwrap_or(self.model.candidates(wanted));
        let further = self.model.also(*wanted).map(|team| self.shortage(team, 1.0));
        let first = self.shortage(candidates, claims.units_wanted(id));
        std::iter::once(first).chain(further).flatten().collect()
    }

    /// The ways to get units of any one of some resources, if each depends on their holders or on a repair that waits.
    fn shortage(&self, candidates: &[ResourceId], units: f64) -> Option<Vec<Way>> {
        let way = |id: &ResourceId| {
            let pool = &self.resources[*id];
            let is_short =
                pool.busy.value > 0.0 && self.shifts_of(*id).capacity_when_up.value - pool.busy.value < units;
            let holders = is_short.then_some(Bottleneck::Units(*id));
            let repair = self.is_repair_waiting(*id).then_some(Bottleneck::Repair(*id));
            Some(holders.into_iter().chain(repair).collect::<Way>()).filter(|way| !way.is_empty())
        };
        let ways: Vec<_> = candidates.iter().map(way).collect::<Option<_>>()?;
        (!ways.is_empty()).then_some(ways)
    }

    /// The resources whose `free` or `busy` is read, if they are up and have units in use.
    fn resources_in_use(&self, read: &Read) -> Option<Vec<ResourceId>> {
        let Read::Measure(measure) = read else { return None };
        let Measure::Of(id, Aspect::Free | Aspect::Level(LevelKind::Busy, LevelStat::Now)) = **measure else {
            return None;
        };
        let resource = (id.section == Section::Resources).then_some(ResourceId(id.row))?;
        let members = self.model.members_of(&resource);
        let is_in_use = |id: &ResourceId| !self.resources[*id].is_down() && self.resources[*id].busy.value > 0.0;
        members.iter().all(is_in_use).then(|| members.to_vec())
    }
}
