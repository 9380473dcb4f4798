//! Finds objects that wait for each other, and so can never move again.
//!
//! Every object that waits is a suspect. A suspect is cleared once something that it waits for is in the hands of an
//! object that is no suspect, which may clear others in turn. Those who remain are deadlocked.

use bevy::platform::collections::{HashMap, HashSet};
use indexmap::IndexSet;

use super::family::FamilyId;
use super::{ClaimState, Waiting};
use crate::engine::Sim;
use crate::model::{Action, Aspect, BlockId, LevelKind, LevelStat, Measure, ObjectId, Read, ResourceId};
use crate::scene::Section;

/// What keeps an object waiting for as long as only suspects have it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Bottleneck {
    Resource(ResourceId),
    Family(FamilyId),
}

/// A wait that lasts while all its bottlenecks do.
struct Wait {
    /// The object, or the outermost batch that it is in.
    suspect: ObjectId,
    block: BlockId,
    bottlenecks: Vec<Bottleneck>,
}

/// Where deadlocked objects are, what they hold, and a resource that they wait for.
#[derive(PartialEq, Eq, Hash)]
pub(in crate::engine) struct Standoff {
    pub block: BlockId,
    pub holds: Option<ResourceId>,
    /// None for the rest of their family.
    pub wants: Option<ResourceId>,
}

impl Sim<'_> {
    /// The objects that are alive, each with its row.
    pub(in crate::engine) fn living(&self) -> impl Iterator<Item = ObjectId> {
        let rows = (0..self.run.process.used as u32).map(ObjectId);
        rows.filter(|id| self.objects[*id].number != 0)
    }

    /// How objects are deadlocked, if any are.
    pub(in crate::engine) fn standoffs(&self) -> IndexSet<Standoff> {
        let can_keep_units =
            |spec: &crate::model::BlockSpec| matches!(&spec.action, Action::Seize(seize) if seize.time.is_none());
        if self.run.process.claims.is_empty() || !self.model.blocks.iter().any(can_keep_units) {
            return IndexSet::new();
        }
        let waits = self.lasting_waits();
        let is_for_units = |wait: &Wait| matches!(wait.bottlenecks[..], [Bottleneck::Resource(_), ..]);
        if !waits.iter().any(is_for_units) {
            return IndexSet::new();
        }
        let mut standoffs: IndexSet<_> = waits.iter().map(|wait| self.standoff(wait)).collect();
        // Those who hold something are the cause, and the others only wait behind them.
        standoffs.sort_by_key(|standoff| (standoff.holds.is_none(), standoff.block));
        standoffs
    }

    fn standoff(&self, wait: &Wait) -> Standoff {
        Standoff {
            block: wait.block,
            holds: self.holdings_of(wait.suspect).next().map(|(resource, _)| resource),
            wants: match wait.bottlenecks[..] {
                [Bottleneck::Resource(resource), ..] => Some(resource),
                _ => None,
            },
        }
    }

    /// The waits that nothing outside the suspects can end.
    fn lasting_waits(&self) -> Vec<Wait> {
        let mut waits: Vec<_> = self.living().flat_map(|id| self.waits_of(id)).map(Some).collect();
        let mut waits_left = HashMap::<ObjectId, usize>::new();
        let mut waits_on = HashMap::<Bottleneck, Vec<usize>>::new();
        for (index, wait) in waits.iter().flatten().enumerate() {
            *waits_left.entry(wait.suspect).or_default() += 1;
            for bottleneck in &wait.bottlenecks {
                waits_on.entry(*bottleneck).or_default().push(index);
            }
        }
        let is_free = |id: &ObjectId| self.objects[*id].waiting != Waiting::Carried && !waits_left.contains_key(id);
        let mut cleared: Vec<_> = self.living().filter(is_free).collect();
        while let Some(id) = cleared.pop() {
            let opened = self.bottlenecks_in_hands_of(id);
            for index in opened.filter_map(|bottleneck| waits_on.remove(&bottleneck)).flatten() {
                let Some(wait) = waits[index].take() else { continue };
                let left = waits_left.entry(wait.suspect).or_default();
                *left -= 1;
                if *left == 0 {
                    cleared.push(wait.suspect);
                }
            }
        }
        waits.into_iter().flatten().collect()
    }

    fn bottlenecks_in_hands_of(&self, id: ObjectId) -> impl Iterator<Item = Bottleneck> {
        let held = self.holdings_of(id).filter(|(_, units)| *units > 0.0);
        let members = self.with_members(id).into_iter();
        let families = members.filter_map(|member| self.outermost_family(member));
        held.map(|(resource, _)| Bottleneck::Resource(resource)).chain(families)
    }

    fn outermost_family(&self, id: ObjectId) -> Option<Bottleneck> {
        let family = self.objects[id].family()?;
        Some(Bottleneck::Family(self.run.process.families.outermost(family)))
    }

    /// An object's waits that may last for ever. One with a patience ends by itself.
    fn waits_of(&self, id: ObjectId) -> Vec<Wait> {
        let (object, claims) = (&self.objects[id], &self.run.process.claims);
        let lost = claims
            .of(id)
            .filter(|(_, claim)| matches!(claim.state, ClaimState::Lost { .. }));
        let mut waits: Vec<_> = lost
            .map(|(lost, claim)| (claim.block, self.shortage(claim.resource, claims.units_wanted(lost))))
            .collect();
        if matches!(object.waiting, Waiting::Units | Waiting::Others) {
            waits.push((object.block, self.bottlenecks_in_block(id)));
        }
        let lasting = waits.into_iter().filter_map(|(block, bottlenecks)| {
            Some(Wait {
                suspect: self.outermost_batch(id),
                block,
                bottlenecks: bottlenecks?,
            })
        });
        lasting.collect()
    }

    fn bottlenecks_in_block(&self, id: ObjectId) -> Option<Vec<Bottleneck>> {
        match &self.specs.blocks[self.objects[id].block].action {
            Action::Seize(spec) => {
                let claim = self.present_claim(id, spec);
                self.shortage(spec.resource, claim.map_or(1.0, |id| self.run.process.claims[id].units))
            }
            Action::Hold(hold) => {
                let reads = hold.until.expr.reads().into_iter();
                let reads = reads.filter(|read| !matches!(read, Read::Param(_) | Read::Field(_)));
                let resources: HashSet<_> = reads.map(|read| self.resource_in_use(read)).collect::<Option<_>>()?;
                let mut resources: Vec<_> = resources.into_iter().collect();
                resources.sort_unstable();
                (!resources.is_empty()).then(|| resources.into_iter().map(Bottleneck::Resource).collect())
            }
            // An object with no family waits for nobody but itself.
            Action::Join(_) => Some(self.outermost_family(id).into_iter().collect()),
            _ => None,
        }
    }

    /// A resource as a bottleneck, if only its holders can make this many units free.
    fn shortage(&self, id: ResourceId, units: f64) -> Option<Vec<Bottleneck>> {
        let pool = &self.resources[id];
        let is_short = pool.busy.value > 0.0 && pool.capacity_when_up - pool.busy.value < units;
        is_short.then(|| vec![Bottleneck::Resource(id)])
    }

    /// The resource whose `free` or `busy` is read, if it is up and has units in use.
    fn resource_in_use(&self, read: &Read) -> Option<ResourceId> {
        let Read::Measure(measure) = read else { return None };
        let Measure::Of(id, Aspect::Free | Aspect::Level(LevelKind::Busy, LevelStat::Now)) = **measure else {
            return None;
        };
        let resource = (id.section == Section::Resources).then_some(ResourceId(id.row))?;
        let pool = &self.resources[resource];
        (!pool.is_down && pool.busy.value > 0.0).then_some(resource)
    }
}
