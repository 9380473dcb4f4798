//! The Record stage: ends the warm-up, and the run.

use super::advance::is_live;
use super::event::What;
use super::{Sim, Status, Step};
use crate::model::{Action, ElementId, Formula, Measure, NodeId, Read, ResourceId, Role, grouped};
use crate::scene::Section;

impl Sim<'_> {
    pub(super) fn record_stage(&mut self) -> Step {
        let (settings, step) = (&self.model.settings, self.run.step);
        let has_ending = self.reach_ends()?;
        if step == settings.warm_up {
            self.clear_measures()?;
        }
        self.run.work += u64::from(self.run.economy.is_stirred);
        if self.run.plotter.is_some() {
            self.plot_step();
        }
        if has_ending || (step >= settings.steps && (!settings.drain || self.has_drained()?)) {
            self.evaluate_own_measures()?;
            self.run.status = Status::Finished;
        }
        Ok(())
    }

    fn has_drained(&mut self) -> Step<bool> {
        if self.run.process.inside() == 0 {
            return Ok(true);
        }
        let is_timer = |what| matches!(what, What::End | What::Renege | What::BatchTimeout | What::Message);
        let has_timer = (self.run.calendar.iter().chain(self.run.deadlines.iter()))
            .any(|event| is_timer(event.what()) && is_live(*event, self.objects, self.blocks));
        let is_last = self.run.step >= self.model.settings.last_step();
        if has_timer && is_last {
            let cause = format!(
                "objects are still moving after {} steps; draining stops at 100 times `steps`, or at 1,000,000,000",
                grouped(self.run.step)
            );
            return Err(self.fail_as("drain", None, cause));
        }
        let is_stuck = !has_timer && (is_last || !self.can_anyone_be_freed());
        self.run.process.is_stuck = is_stuck;
        Ok(is_stuck)
    }

    /// Whether some object waits on a repair, on a schedule with changes left, or on an economy that can still fire.
    fn can_anyone_be_freed(&self) -> bool {
        let rows = |count: usize| 0..count as u32;
        let lines = rows(self.resources.len())
            .map(ResourceId)
            .filter(|id| self.queue_of(*id).value > 0.0);
        let mut open: Vec<ElementId> = lines.map(Into::into).collect();
        for (block, spec) in self.blocks.iter().zip(&self.model.blocks) {
            if let (Action::Hold(hold), true) = (&spec.action, block.inside.value > 0.0) {
                open.extend(self.elements_read_by(&hold.until));
            }
        }
        let mut seen = std::collections::HashSet::new();
        while let Some(id) = open.pop() {
            let row = id.row as usize;
            match id.section {
                _ if !seen.insert(id) => {}
                Section::Schedules if self.has_changes_left(row) => return true,
                Section::Resources if self.resources[row].is_down => return true,
                Section::Resources => open.extend(self.elements_read_by(&self.specs.resources[row].capacity)),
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
        let has_automatic = !(plan.automatic_actors.is_empty() && plan.automatic_movers.is_empty());
        // With no object on the move, only time or a schedule can still enable a node.
        let can_change = || plan.is_restless || (0..self.model.schedules.len()).any(|row| self.has_changes_left(row));
        let can_be_enabled = !plan.enabling.is_empty() && can_change();
        has_automatic || can_be_enabled || self.run.economy.has_work() || !self.run.inputs.is_empty()
    }

    fn elements_read_by(&self, formula: &Formula) -> Vec<ElementId> {
        let element = |measure: &Measure| {
            if let Measure::Of(id, _) = measure {
                Some(*id)
            } else {
                None
            }
        };
        let elements = formula.expr.reads().into_iter().filter_map(|read| match read {
            Read::Schedule(id) => Some((*id).into()),
            Read::Stock(id) => Some((*id).into()),
            Read::Measure(measure) => element(measure),
            Read::Frozen(index) => element(&self.model.economy.frozen[*index].0),
            _ => None,
        });
        elements.collect()
    }
}
