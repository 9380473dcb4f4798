//! Reads any measure as it stands.

use super::Level;
use super::tally::Reading;
use crate::engine::Sim;
use crate::engine::process::Group;
use crate::engine::time::step_of;
use crate::model::{Action, Aspect, BlockId, ElementId, LevelKind, Measure, ResourceId, TallyKind, TallyStat};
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
                    None => matches!(
                        aspect,
                        Aspect::Count | Aspect::Tally(_, TallyStat::Count | TallyStat::Sum)
                    )
                    .then_some(0.0),
                }
            }
            Measure::Mean(star, aspect) => self.mean_of_members(star, *aspect),
            Measure::Steps => Some(step_of(self.run.now) as f64),
            Measure::Measured => Some((step_of(self.run.now) - self.run.economy.measured_from) as f64),
            Measure::Created => Some(process.created as f64),
            Measure::Ended => Some((process.created - process.inside()) as f64),
            Measure::Inside => Some(process.inside() as f64),
            Measure::Own(index) => *self.run.own_measures.get(*index)?,
        }
    }

    fn group(&self, row: usize, group: Option<usize>) -> &Group {
        let block = &self.blocks[row];
        group
            .and_then(|group| Some(&block.details.as_ref()?.groups[group]))
            .unwrap_or(&block.all)
    }

    fn level(&self, id: ElementId, kind: LevelKind) -> &Level {
        let row = id.row as usize;
        match kind {
            LevelKind::Inside => self.inside_of(BlockId(id.row)),
            LevelKind::Queue if id.section == Section::Blocks => &self.blocks[row].queue,
            LevelKind::Queue => self.queue_of(ResourceId(id.row)),
            LevelKind::Busy => &self.resources[row].busy,
            LevelKind::Capacity => &self.resources[row].capacity,
            LevelKind::Stock => &self.pools[row].level,
        }
    }

    fn reading<'a, 'm>(&'a self, key: TallyKey, memo: &'m mut Memo<'a>) -> &'m mut Reading<'a> {
        let (id, group, kind) = key;
        memo.0.take_if(|known| known.0 != key);
        let read = || match id.section {
            // A resource's waits are those of its blocks, so they are not recorded twice.
            Section::Resources => Reading::new(
                self.specs.resources[id.row as usize]
                    .users
                    .iter()
                    .map(|user| &self.blocks[*user].all.tallies[0]),
            ),
            _ => Reading::new([&self.group(id.row as usize, group).tallies[kind.slot()]]),
        };
        &mut memo.0.get_or_insert_with(|| (key, read())).1
    }

    fn aspect<'a>(&'a self, id: ElementId, group: Option<usize>, aspect: Aspect, memo: &mut Memo<'a>) -> Option<f64> {
        match aspect {
            Aspect::Tally(kind, stat) => self.reading((id, group, kind), memo).read(stat),
            Aspect::Delayed => self.reading((id, None, TallyKind::Wait), memo).share_above_zero(),
            _ => self.state(id, group, aspect),
        }
    }

    /// A measure that needs no tally to be read.
    fn state(&self, id: ElementId, group: Option<usize>, aspect: Aspect) -> Option<f64> {
        let (row, now) = (id.row as usize, self.run.now);
        Some(match aspect {
            Aspect::Tally(..) | Aspect::Delayed => return None,
            Aspect::Count => self.group(row, group).count as f64,
            Aspect::Level(kind, stat) => self.level(id, kind).read(stat, now)?,
            Aspect::Balked => self.blocks[row].counts().balked as f64,
            Aspect::Reneged => self.blocks[row].all.tallies[1].count() as f64,
            Aspect::Interrupted => self.blocks[row].counts().interrupted as f64,
            Aspect::ServiceLevel => {
                let has_goal =
                    matches!(&self.specs.blocks[row].action, Action::Seize(seize) if seize.options.within.is_some());
                let decided = Some(self.decided(BlockId(id.row))).filter(|decided| has_goal && *decided > 0)?;
                self.blocks[row].counts().in_time as f64 / decided as f64
            }
            Aspect::Undelivered => self.blocks[row].counts().undelivered as f64,
            Aspect::Free => self.resources[row].spare().max(0.0),
            Aspect::Utilization => {
                let pool = &self.resources[row];
                let available = Some(pool.capacity.area(now) + pool.overtime.area(now)).filter(|area| *area > 0.0)?;
                (pool.busy.area(now) / available).min(1.0)
            }
            Aspect::Fired => self.nodes[row].fired,
            Aspect::Total if id.section == Section::Nodes => self.nodes[row].total,
            Aspect::Total => self.links[row].total,
            Aspect::Lost => self.nodes[row].lost,
            Aspect::Change => self.pools[row].value() - self.nodes[row].first_value,
            Aspect::Reached => f64::from(self.nodes[row].is_reached),
            Aspect::Color(color) => self.pools[row].count(color) + 0.0,
        })
    }

    /// How many objects have started, given up or been turned away in a block.
    pub(super) fn decided(&self, block: BlockId) -> u64 {
        let block = &self.blocks[block];
        block.all.tallies.iter().map(super::Tally::count).sum::<u64>() + block.counts().balked
    }
}
