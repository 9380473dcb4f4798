//! The warnings that are read off a run's final state.

use std::collections::BTreeSet;

use super::Warning;
use crate::engine::Sim;
use crate::engine::process::Waiting;
use crate::model::{Action, BlockId, ElementId, ObjectId, ResourceId};

impl Sim<'_> {
    /// The warnings that a run raises by itself. The others are in [`Self::shares`].
    pub(super) fn own_warnings(&self) -> Vec<Warning> {
        let warning = |code: &str, id: Option<ElementId>, message: String| Warning {
            code: code.into(),
            element: id.map_or("", |id| self.model.name(id)).into(),
            message,
        };
        let mut found: Vec<_> = self
            .deadlock()
            .map(|(id, message)| warning("deadlock", id, message))
            .into_iter()
            .collect();
        for id in (0..self.resources.len() as u32)
            .map(ResourceId)
            .filter(|id| self.is_overloaded(*id))
        {
            let message = format!(
                "The queue for `{}` grows through the whole run: work comes faster than it is done, so its waits only measure \
                 the run's length. Add capacity, or cut the work.",
                self.model.name(id)
            );
            found.push(warning("overload", Some(id.into()), message));
        }
        found.extend(
            self.run
                .warnings
                .iter()
                .map(|((code, id), message)| warning(code, *id, message.clone())),
        );
        found
    }

    fn is_overloaded(&self, id: ResourceId) -> bool {
        let (queue, now, third) = (self.queue_of(id), self.run.now, self.quarter(3));
        if queue.value < 5.0 || now <= third {
            return false;
        }
        let ([a, b, c], length) = (self.resources[id].quarters, (third - self.quarter(2)) as f64);
        let means = [
            a / length,
            (b - a) / length,
            (c - b) / length,
            (queue.area(now) - c) / (now - third) as f64,
        ];
        let arrivals = self.specs.resources[id]
            .users
            .iter()
            .map(|user| self.decided(*user))
            .sum::<u64>() as f64
            + queue.value;
        means.is_sorted_by(|earlier, later| earlier < later)
            && means[3] > 1.5 * means[1]
            && 100.0 * queue.value >= arrivals
    }

    /// Who waits for what, if some objects can never move again.
    fn deadlock(&self) -> Option<(Option<ElementId>, String)> {
        let waits = self.circular_waits();
        if let Some(&(block, ..)) = waits.first() {
            let name = |id: ElementId| self.model.name(id);
            let lines = waits.iter().take(8).map(|(block, wanted, held)| {
                format!(
                    "an object in `{}` holds `{}` and waits for `{}`",
                    name((*block).into()),
                    name((*held).into()),
                    name((*wanted).into())
                )
            });
            let advice = "Take resources in one order everywhere, give one back first, or add a `patience`.";
            return Some((
                Some(block.into()),
                format!("Deadlock: {}. {advice}", lines.collect::<Vec<_>>().join("; ")),
            ));
        }
        let stuck = self
            .blocks
            .iter()
            .zip(&self.model.blocks)
            .filter(|(block, _)| block.queue.value + self.inside_of(BlockId(block.element().row)).value > 0.0);
        let places = stuck
            .filter(|_| self.run.process.is_stuck)
            .take(8)
            .map(|(block, spec)| {
                let name = self.model.name(block.element());
                match &spec.action {
                    Action::Seize(seize) => format!("in `{name}` for `{}`", self.model.name(seize.resource)),
                    _ => format!("in `{name}`"),
                }
            });
        let advice = "See that what they wait for still comes after the sources stop.";
        self.run.process.is_stuck.then(|| {
            (
                None,
                format!(
                    "The run could not drain: objects wait for ever {}. {advice}",
                    places.collect::<Vec<_>>().join(", and ")
                ),
            )
        })
    }

    /// Each block in which an object waits for one resource while it holds another, where only such objects hold both.
    fn circular_waits(&self) -> BTreeSet<(BlockId, ResourceId, ResourceId)> {
        let is_contested = |id: &ResourceId| self.resources[*id].busy() > 0.0 && self.queue_of(*id).value > 0.0;
        let can_hold =
            |spec: &crate::model::BlockSpec| matches!(&spec.action, Action::Seize(seize) if seize.time.is_none());
        let mut stuck: BTreeSet<_> = (0..self.resources.len() as u32)
            .map(ResourceId)
            .filter(is_contested)
            .collect();
        if stuck.is_empty() || !self.model.blocks.iter().any(can_hold) {
            return BTreeSet::new();
        }
        let mut holdings = Vec::new();
        for (object, id) in self.objects[..self.run.process.used].iter().zip((0..).map(ObjectId)) {
            let is_in_line = object.number != 0 && matches!(object.waiting, Waiting::Units | Waiting::Resumption);
            if let Some(Action::Seize(seize)) = is_in_line.then(|| &self.specs.blocks[object.block].action) {
                let held = self
                    .with_members(id)
                    .into_iter()
                    .filter_map(|member| self.objects[member].cargo())
                    .flat_map(|cargo| &cargo.held);
                holdings.extend(held.map(|(resource, units)| (object.block, seize.resource, *resource, *units)));
            }
        }
        loop {
            holdings.retain(|(_, wanted, held, _)| stuck.contains(wanted) && stuck.contains(held));
            let mut held = vec![0.0; self.resources.len()];
            holdings
                .iter()
                .for_each(|(.., resource, units)| held[*resource] += units);
            let before = stuck.len();
            stuck.retain(|id| held[*id] >= self.resources[*id].busy());
            if stuck.len() == before {
                return holdings
                    .into_iter()
                    .map(|(block, wanted, held, _)| (block, wanted, held))
                    .collect();
            }
        }
    }
}
