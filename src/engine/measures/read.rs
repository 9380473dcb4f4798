//! Reads any measure as it stands.

use std::borrow::Cow;

use super::tally::Reading;
use super::{Level, Tally, Values};
use crate::engine::Sim;
use crate::engine::process::Group;
use crate::engine::time::step_of;
use crate::model::{Action, Aspect, BlockId, ElementId, LevelKind, LevelStat, Measure, NodeId, ResourceId, TallyKind};
use crate::scene::Section;

/// An element, maybe one value of its `by`, and one of its tallies.
type TallyKey = (ElementId, Option<usize>, TallyKind);

/// The tally that was read last, since its ten measures come one after another.
#[derive(Default)]
pub(in crate::engine) struct Memo<'a>(Option<(TallyKey, Reading<'a>)>);

impl Sim<'_> {
    pub(in crate::engine) fn measure(&self, measure: &Measure) -> Option<f64> {
        match measure {
            Measure::Of(id, aspect) if !matches!(aspect, Aspect::Tally(..) | Aspect::Delayed) => {
                self.state(*id, None, *aspect)
            }
            _ => self.measure_with(measure, &mut Memo::default()),
        }
    }

    /// A measure that says how many there are now, or have been, which is never absent and takes no working out.
    #[inline(never)]
    pub(in crate::engine) fn present_count(&self, measure: &Measure) -> Option<f64> {
        match *measure {
            Measure::Of(id, Aspect::Count) => Some(self.blocks[id.row as usize].all.count as f64),
            Measure::Of(id, Aspect::Level(kind, LevelStat::Now)) => Some(self.present_level(id, kind)),
            Measure::Inside(LevelStat::Now) => Some(self.run.process.inside.value),
            _ => None,
        }
    }

    pub(in crate::engine) fn measure_with<'a>(&'a self, measure: &Measure, memo: &mut Memo<'a>) -> Option<f64> {
        let process = &self.run.process;
        match measure {
            Measure::Of(id, aspect) => self.aspect(*id, None, *aspect, memo),
            Measure::Group(id, key, aspect) => {
                match self.blocks[*id]
                    .details
                    .as_ref()
                    .and_then(|details| details.groups.get_index_of(key))
                {
                    Some(group) => self.aspect((*id).into(), Some(group), *aspect, memo),
                    None => aspect.counts_from_zero().then_some(0.0),
                }
            }
            Measure::Mean(star, aspect) => self.mean_of_members(star, *aspect),
            Measure::Steps => Some(step_of(self.run.now) as f64),
            Measure::Measured => Some((step_of(self.run.now) - self.run.economy.measured_from) as f64),
            Measure::Created => Some(process.created as f64),
            Measure::Ended => Some((process.created - process.inside()) as f64),
            Measure::Inside(stat) => process.inside.read(*stat, self.run.now),
            Measure::Own(index) => *self.run.own_measures.get(*index)?,
        }
    }

    fn group(&self, row: usize, group: Option<usize>) -> &Group {
        let block = &self.blocks[row];
        group
            .and_then(|group| Some(&block.details.as_ref()?.groups[group]))
            .unwrap_or(&block.all)
    }

    #[inline(always)]
    fn present_level(&self, id: ElementId, kind: LevelKind) -> f64 {
        match kind {
            LevelKind::Queue if id.section == Section::Resources => self.queue_length(ResourceId(id.row)),
            _ => self.level(id, kind).value,
        }
    }

    /// A level with its past.
    #[inline(always)]
    fn level(&self, id: ElementId, kind: LevelKind) -> Cow<'_, Level> {
        let row = id.row as usize;
        Cow::Borrowed(match kind {
            LevelKind::Inside => self.inside_of(BlockId(id.row)),
            LevelKind::Blocked => &self.blocks[row].blocked,
            LevelKind::Queue if id.section == Section::Blocks => &self.blocks[row].queue,
            LevelKind::Queue => return self.queue_of(ResourceId(id.row)),
            LevelKind::Busy => &self.resources[row].busy,
            LevelKind::Capacity => &self.shifts_of(ResourceId(id.row)).capacity,
            LevelKind::Down => &self.resources[row].down,
            LevelKind::Stock => &self.nodes[row].level,
        })
    }

    /// A level with its past, and with its percentiles if those are kept or can be worked out.
    pub(in crate::engine) fn level_with_percentiles(&self, id: ElementId, kind: LevelKind) -> Cow<'_, Level> {
        let level = self.level(id, kind);
        match kind {
            LevelKind::Busy if self.specs.resources[id.row as usize].is_single() => Cow::Owned(level.of_single_unit()),
            _ => level,
        }
    }

    fn reading<'a, 'm>(&'a self, key: TallyKey, memo: &'m mut Memo<'a>) -> &'m mut Reading<'a> {
        let (id, group, kind) = key;
        memo.0.take_if(|known| known.0 != key);
        let read = || match (id.section, kind) {
            (Section::Resources, _) => {
                let resource = ResourceId(id.row);
                Reading::new(
                    self.model
                        .members_of(&resource)
                        .iter()
                        .flat_map(|member| self.waits_at(*member)),
                )
            }
            (_, TallyKind::Setup) => Reading::new(self.group(id.row as usize, group).setups.as_deref()),
            _ => Reading::new([self.group(id.row as usize, group).tally(kind)]),
        };
        &mut memo.0.get_or_insert_with(|| (key, read())).1
    }

    /// The times in one of an element's tallies, each with how many it stands for.
    pub(in crate::engine) fn observations(&self, id: ElementId, kind: TallyKind) -> Vec<(f64, f64)> {
        self.reading((id, None, kind), &mut Memo::default()).observations()
    }

    /// Most of a resource's waits are those of its blocks, so they are not recorded twice.
    fn waits_at(&self, id: ResourceId) -> impl Iterator<Item = &Tally> {
        let of_blocks = self.specs.resources[id]
            .users
            .iter()
            .map(|user| self.blocks[*user].all.tally(TallyKind::Wait));
        of_blocks.chain(Some(&self.resources[id].waits).filter(|waits| waits.count() > 0))
    }

    fn aspect<'a>(&'a self, id: ElementId, group: Option<usize>, aspect: Aspect, memo: &mut Memo<'a>) -> Option<f64> {
        match aspect {
            Aspect::Tally(TallyKind::Value, stat) => match &self.group(id.row as usize, group).values {
                Some(values) => values.read(stat),
                None => Values::default().read(stat),
            },
            Aspect::Tally(kind, stat) => self.reading((id, group, kind), memo).read(stat),
            Aspect::Delayed => self.reading((id, group, TallyKind::Wait), memo).share_above_zero(),
            _ => self.state(id, group, aspect),
        }
    }

    /// A measure that needs no tally to be read.
    fn state(&self, id: ElementId, group: Option<usize>, aspect: Aspect) -> Option<f64> {
        let (row, now) = (id.row as usize, self.run.now);
        Some(match aspect {
            Aspect::Tally(..) | Aspect::Delayed => return None,
            Aspect::Count => self.group(row, group).count as f64,
            Aspect::Level(kind, LevelStat::Now) => self.present_level(id, kind),
            Aspect::Level(kind, stat @ LevelStat::Percentile(_)) => {
                self.level_with_percentiles(id, kind).read(stat, now)?
            }
            Aspect::Level(kind, stat) => self.level(id, kind).read(stat, now)?,
            Aspect::Balked => self.group(row, group).counts.balked as f64,
            Aspect::Reneged => self.group(row, group).tally(TallyKind::RenegeWait).count() as f64,
            Aspect::ShareBalked | Aspect::ShareReneged => {
                let group = self.group(row, group);
                let lost = match aspect {
                    Aspect::ShareBalked => group.counts.balked,
                    _ => group.tally(TallyKind::RenegeWait).count(),
                };
                (group.decided() > 0).then(|| lost as f64 / group.decided() as f64)?
            }
            Aspect::Interrupted => self.blocks[row].all.counts.interrupted as f64,
            Aspect::ServiceLevel => {
                let (action, group) = (&self.specs.blocks[row].action, self.group(row, group));
                let judged = if matches!(action, Action::Sink(_)) {
                    group.count
                } else {
                    group.decided()
                };
                (action.has_within() && judged > 0).then(|| group.counts.in_time as f64 / judged as f64)?
            }
            Aspect::Undelivered => self.blocks[row].all.counts.undelivered as f64,
            Aspect::Free => self.resources[row].free(),
            Aspect::Failed => {
                let resource = ResourceId(id.row);
                let members = self.model.members_of(&resource).iter();
                members.map(|member| self.resources[*member].failed).sum::<u64>() as f64
            }
            Aspect::ShareOfTime(state) => self.share_of_time(ResourceId(id.row), state)?,
            Aspect::Utilization => {
                let pool = &self.resources[row];
                let capacity = &self.shifts_of(ResourceId(id.row)).capacity;
                let available = Some(capacity.area(now) + pool.overtime.area(now)).filter(|area| *area > 0.0)?;
                (pool.busy.area(now) / available).min(1.0)
            }
            Aspect::Fired => self.firings(NodeId(id.row)) as f64,
            Aspect::Total if id.section == Section::Nodes => self.nodes[row].total,
            Aspect::Total => *self.run.economy.carried.get(row)?,
            Aspect::Lost => self.nodes[row].lost,
            Aspect::Change => self.nodes[row].value() - self.nodes[row].first_value,
            Aspect::Reached => f64::from(self.nodes[row].reached_in.is_some()),
            Aspect::ReachedIn => self.nodes[row].reached_in?.get().into(),
            Aspect::Color(color) => self.nodes[row].count(color) + 0.0,
        })
    }

    /// How many objects have started, given up or been turned away in a block.
    pub(super) fn decided(&self, block: BlockId) -> u64 {
        self.blocks[block].all.decided()
    }
}
