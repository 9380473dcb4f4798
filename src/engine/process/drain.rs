//! A drain: the run goes on past `steps` until the last object has left, or until none can.

use std::collections::{BTreeSet, HashSet};

use bevy::ecs::world::World;

use crate::engine::advance::is_live;
use crate::engine::event::EventKind;
use crate::engine::run::Loaded;
use crate::engine::time::step_of;
use crate::engine::{Fallible, Run, Sim, SimulationWorld};
use crate::model::{Action, BlockId, ElementId, Formula, NodeId, ResourceId, Role, grouped};
use crate::scene::Section;

/// A message names no more blocks than this.
const NAMED_BLOCKS: usize = 8;

/// How a drain stands.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(in crate::engine) enum Drain {
    /// Objects may yet leave.
    #[default]
    Open,
    /// This run was made before, and nothing moved after this step.
    StuckAfter(u64),
    /// The objects that are left can never move.
    Stuck,
}

/// The last step in which an object moved, or `steps` if that is later.
fn last_busy_step(world: &World) -> u64 {
    let last_move = step_of(world.resource::<Run>().process.last_move);
    last_move.max(world.resource::<Loaded>().current.settings.steps)
}

/// Whether a run went on in the hope of a drain that never came, so that idle steps have stretched its results.
pub(crate) fn has_overrun(world: &World) -> bool {
    let run = world.resource::<Run>();
    run.process.drain == Drain::Stuck && run.step > last_busy_step(world)
}

/// Starts a run that has overrun again, with the same inputs. This time it ends with its last busy step.
pub(crate) fn restart_to_end_in_time(world: &mut World) {
    let last_step = last_busy_step(world);
    let mut run = world.resource_mut::<Run>();
    let (index, inputs) = (run.index, std::mem::take(&mut run.added_inputs));
    world.restart(index);
    let mut run = world.resource_mut::<Run>();
    run.process.drain = Drain::StuckAfter(last_step);
    inputs.into_iter().for_each(|input| run.add_input(input));
}

impl Sim<'_> {
    /// Whether a run that is past its `steps` is over.
    pub(in crate::engine) fn has_drained(&mut self) -> Fallible<bool> {
        if self.run.process.inside() == 0 {
            return Ok(true);
        }
        let is_stuck = match self.run.process.drain {
            Drain::StuckAfter(step) => self.run.step >= step,
            Drain::Open | Drain::Stuck => self.is_stuck()?,
        };
        if is_stuck {
            self.run.process.drain = Drain::Stuck;
        }
        Ok(is_stuck)
    }

    fn is_stuck(&mut self) -> Fallible<bool> {
        let is_timer = |kind| {
            matches!(
                kind,
                EventKind::End | EventKind::Renege | EventKind::BatchTimeout | EventKind::Message
            )
        };
        let mut events = self.run.calendar.iter().chain(self.run.deadlines.iter());
        let has_timer = events.any(|event| is_timer(event.kind()) && is_live(*event, self.objects, self.blocks));
        drop(events);
        let is_last = self.run.step >= self.model.settings.last_step();
        if has_timer && is_last {
            let cause = format!(
                "objects are still moving after {} steps, {}; draining stops at 100 times `steps`, or at 1,000,000,000",
                grouped(self.run.step),
                self.where_objects_are()
            );
            return Err(self.fail_as("drain", None, cause));
        }
        Ok(!has_timer && (is_last || !(self.can_app_free_anyone() || self.can_anyone_be_freed())))
    }

    /// The blocks that objects are in, for a message.
    pub(in crate::engine) fn where_objects_are(&self) -> String {
        let carriers = self.living().filter(|id| self.outermost_batch(*id) == *id);
        let blocks: BTreeSet<_> = carriers.map(|id| self.objects[id].block).collect();
        let place = |block: BlockId| {
            let name = self.model.name(block);
            match self.seize_spec(block) {
                Some(spec) if self.is_waited_in(block) => {
                    let resources = self.model.resources_in(&spec.wanted).take(NAMED_BLOCKS);
                    let names: Vec<_> = resources.map(|id| self.model.name(id)).collect();
                    format!("in `{name}` for `{}`", names.join("`, `"))
                }
                _ => format!("in `{name}`"),
            }
        };
        let places: Vec<_> = blocks.into_iter().take(NAMED_BLOCKS).map(place).collect();
        places.join(", and ")
    }

    fn is_waited_in(&self, block: BlockId) -> bool {
        self.blocks[block].queue.value > 0.0 || self.blocks[block].has_blocked_at_entrance()
    }

    fn is_down_or_repairing(&self, id: ResourceId) -> bool {
        let pool = &self.resources[id];
        pool.is_down() || (self.specs.resources[id].is_repairer && pool.busy.value > 0.0)
    }

    /// Whether some object waits on a repair, on a schedule with changes left, or on an economy that can still fire.
    fn can_anyone_be_freed(&self) -> bool {
        let rows = |count: usize| 0..count as u32;
        let lines = rows(self.resources.len())
            .map(ResourceId)
            .filter(|id| self.queue_length(*id) > 0.0);
        let mut open: Vec<ElementId> = lines.map(Into::into).collect();
        for (block, spec) in self.blocks.iter().zip(&self.model.blocks) {
            if let (Action::Seize(seize), true) = (&spec.action, block.has_blocked_at_entrance()) {
                open.extend(self.model.resources_in(&seize.wanted).map(ElementId::from));
            }
            if let (Action::Hold(hold), true) = (&spec.action, block.inside.value > 0.0) {
                open.extend(self.elements_read_by(&hold.until));
            }
        }
        let mut seen = HashSet::new();
        while let Some(id) = open.pop() {
            let row = id.row as usize;
            match id.section {
                _ if !seen.insert(id) => {}
                Section::Schedules if self.has_changes_left(row) => return true,
                Section::Resources if self.is_down_or_repairing(ResourceId(id.row)) => return true,
                Section::Resources => match &self.specs.resources[row].members {
                    Some(members) => open.extend(members.iter().copied().map(ElementId::from)),
                    None => open.extend(self.elements_read_by(&self.specs.resources[row].capacity)),
                },
                Section::Nodes | Section::Connections if self.can_economy_fire() && !self.is_plain_register(id) => {
                    return true;
                }
                Section::Nodes => {
                    let formulas = self.model.settled_from(NodeId(id.row));
                    if !formulas.iter().all(|formula| formula.can_be_watched()) {
                        return true;
                    }
                    open.extend(formulas.into_iter().flat_map(|formula| self.elements_read_by(formula)));
                }
                _ => {}
            }
        }
        false
    }

    fn is_plain_register(&self, id: ElementId) -> bool {
        id.section == Section::Nodes
            && matches!(self.specs.nodes[id.row as usize].role, Role::Register(_))
            && self.run.inputs.is_empty()
    }

    fn can_economy_fire(&self) -> bool {
        let plan = &self.model.economy;
        // With no object on the move, only time or a schedule can still enable a node.
        let can_change =
            || plan.acts_in_every_step || (0..self.model.schedules.len()).any(|row| self.has_changes_left(row));
        let can_be_enabled = plan.has_enabling_nodes && can_change();
        plan.has_automatic_nodes || can_be_enabled || self.run.economy.has_work() || !self.run.inputs.is_empty()
    }

    fn elements_read_by(&self, formula: &Formula) -> Vec<ElementId> {
        let reads = formula.expr.reads().into_iter();
        reads.filter_map(|read| self.model.element_behind(read)).collect()
    }
}
