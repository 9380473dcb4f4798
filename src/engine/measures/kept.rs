//! How much of its past each level and tally keeps, which is no more than something will read.

use super::Level;
use crate::engine::Sim;
use crate::model::{Aspect, BlockId, ElementId, LevelKind, LevelStat, Measure, ResourceId, TallyKind, TallyStat};
use crate::scene::Section;

impl Sim<'_> {
    /// Settles that for elements that have just been reset, among them these resources.
    pub(in crate::engine) fn keep_what_is_read(&mut self, resources: impl Iterator<Item = ResourceId>) {
        let model = self.model;
        if let Some(read) = model.only.as_ref().and_then(|only| only.read.as_ref()) {
            self.forget_all();
            read.iter().for_each(|measure| self.keep(measure));
            return;
        }
        for id in resources {
            if !self.specs.resources[id].is_single() {
                self.resources[id].busy.keep_percentiles();
            }
            self.level_mut(id.into(), LevelKind::Queue).keep_percentiles();
        }
        for measure in &model.percentiles {
            match measure {
                Measure::Inside(_) => self.run.process.inside.keep_percentiles(),
                _ => measure
                    .parts()
                    .into_iter()
                    .for_each(|(id, aspect)| self.keep_percentiles(id, aspect)),
            }
        }
    }

    /// Keeps nothing but the areas under the lines, by which an overload is told.
    fn forget_all(&mut self) {
        self.run.process.inside.forget_past();
        self.nodes.iter_mut().for_each(|node| node.level.forget_past());
        for block in self.blocks.iter_mut() {
            for level in [&mut block.inside, &mut block.queue, &mut block.blocked] {
                level.forget_past();
            }
            for tally in &mut block.all.tallies {
                tally.is_only_summed = true;
            }
        }
        for pool in self.resources.iter_mut() {
            pool.levels().into_iter().for_each(Level::forget_past);
            pool.waits.is_only_summed = true;
        }
        for id in Vec::from_iter(self.lines()) {
            match id.section {
                Section::Resources => self.level_mut(id, LevelKind::Queue).keep_past(),
                _ => self.level_mut(id, LevelKind::Inside).keep_past(),
            }
        }
    }

    fn keep(&mut self, measure: &Measure) {
        if let Measure::Inside(stat) = measure
            && *stat != LevelStat::Now
        {
            self.run.process.inside.keep_past();
            self.run.process.inside.keep_percentiles();
        }
        for (id, aspect) in measure.parts() {
            match aspect {
                Aspect::Level(_, LevelStat::Now) => {}
                Aspect::Level(kind, _) => self.level_mut(id, kind).keep_past(),
                Aspect::Utilization | Aspect::ShareOfTime(_) => self.keep_time_use(ResourceId(id.row)),
                Aspect::Tally(_, TallyStat::Count | TallyStat::Sum | TallyStat::Mean) => {}
                Aspect::Tally(kind, _) => self.keep_observations(id, kind),
                Aspect::Delayed => self.keep_observations(id, TallyKind::Wait),
                _ => {}
            }
            self.keep_percentiles(id, aspect);
        }
    }

    fn keep_percentiles(&mut self, id: ElementId, aspect: Aspect) {
        if let Aspect::Level(kind, LevelStat::Percentile(_)) = aspect {
            self.level_mut(id, kind).keep_percentiles();
        }
    }

    fn keep_time_use(&mut self, id: ResourceId) {
        for id in self.model.members_of(&id).iter().chain([&id]) {
            for row in [*id, self.keeper_of_shifts(*id)] {
                self.resources[row].levels().into_iter().for_each(Level::keep_past);
            }
        }
    }

    fn keep_observations(&mut self, id: ElementId, kind: TallyKind) {
        if id.section == Section::Blocks {
            self.blocks[BlockId(id.row)].all.tally_mut(kind).is_only_summed = false;
            return;
        }
        for member in self.model.members_of(&ResourceId(id.row)) {
            self.resources[*member].waits.is_only_summed = false;
            for user in &self.specs.resources[*member].users {
                self.blocks[*user].all.tally_mut(TallyKind::Wait).is_only_summed = false;
            }
        }
    }

    /// Where a level is kept, which for some is in the one element whose level is always the same.
    fn level_mut(&mut self, id: ElementId, kind: LevelKind) -> &mut Level {
        let row = id.row as usize;
        match kind {
            LevelKind::Inside => match self.seize_spec(BlockId(id.row)).and_then(|spec| spec.inside_is_busy_of) {
                Some(resource) => &mut self.resources[resource].busy,
                None => &mut self.blocks[row].inside,
            },
            LevelKind::Blocked => &mut self.blocks[row].blocked,
            LevelKind::Queue if id.section == Section::Blocks => &mut self.blocks[row].queue,
            LevelKind::Queue => match self.specs.resources[row].sole_user {
                Some(block) => &mut self.blocks[block].queue,
                None => &mut self.resources[row].queue,
            },
            LevelKind::Busy => &mut self.resources[row].busy,
            LevelKind::Capacity => {
                let keeper = self.keeper_of_shifts(ResourceId(id.row));
                &mut self.resources[keeper].capacity
            }
            LevelKind::Down => &mut self.resources[row].down,
            LevelKind::Stock => &mut self.nodes[row].level,
        }
    }
}
