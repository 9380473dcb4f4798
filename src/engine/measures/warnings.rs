//! The warnings that are read off a run's final state.

use std::borrow::Cow;

use super::{Level, Share, Warning};
use crate::engine::Sim;
use crate::engine::process::Standoff;
use crate::engine::process::drain::Drain;
use crate::model::{Action, BlockId, ElementId, ResourceId};
use crate::scene::Section;

/// A deadlock's message describes no more objects than this.
const DESCRIBED: usize = 8;

impl Sim<'_> {
    pub(in crate::engine) fn own_warnings(&self) -> Vec<Warning> {
        let warning = |code: &str, id: Option<ElementId>, message: String| Warning {
            code: code.into(),
            element: id.map_or("", |id| self.model.name(id)).into(),
            message,
        };
        let mut found = Vec::new();
        found.extend(self.deadlock().map(|(id, message)| warning("deadlock", id, message)));
        for id in self
            .lines()
            .filter(|id| self.is_overloaded(*id) && !self.is_in_overloaded_group(*id))
        {
            found.push(warning("overload", Some(id), self.overload_message(id)));
        }
        let noted = self.run.warnings.iter();
        found.extend(noted.map(|((code, id), message)| warning(code, *id, message.clone())));
        found
    }

    /// The resources, and the blocks in which objects wait for something else.
    pub(in crate::engine) fn lines(&self) -> impl Iterator<Item = ElementId> {
        let resources = (0..self.resources.len() as u32).map(|row| ResourceId(row).into());
        let blocks = (0..self.blocks.len() as u32).map(BlockId);
        resources.chain(
            blocks
                .filter(|id| self.specs.blocks[*id].action.gathers())
                .map(Into::into),
        )
    }

    fn length_of_line(&self, id: ElementId) -> Cow<'_, Level> {
        match id.section {
            Section::Resources => self.queue_of(ResourceId(id.row)),
            _ => Cow::Borrowed(&self.blocks[BlockId(id.row)].inside),
        }
    }

    /// Notes the area under each line's length, when this many quarters of the run have passed.
    pub(in crate::engine) fn note_quarter(&mut self, quarters: u32) {
        let mut areas = std::mem::take(&mut self.run.process.quarter_areas);
        for id in self.lines() {
            let area = self.length_of_line(id).area(self.run.now);
            if area > 0.0 {
                areas.entry(id).or_default()[quarters as usize - 1] = area;
            }
        }
        self.run.process.quarter_areas = areas;
        if quarters < 3 {
            self.schedule_quarter(quarters + 1);
        }
    }

    fn is_overloaded(&self, id: ElementId) -> bool {
        let (line, now, third) = (self.length_of_line(id), self.run.now, self.quarter(3));
        if line.value < 5.0 || now <= third {
            return false;
        }
        let [a, b, c] = self.run.process.quarter_areas.get(&id).copied().unwrap_or_default();
        let length = (third - self.quarter(2)) as f64;
        let last = (line.area(now) - c) / (now - third) as f64;
        let means = [a / length, (b - a) / length, (c - b) / length, last];
        let decided = match id.section {
            Section::Resources => {
                let resource = ResourceId(id.row);
                let decided_at = |member: &ResourceId| {
                    let users = self.specs.resources[*member].users.iter();
                    users.map(|user| self.decided(*user)).sum::<u64>() + self.resources[*member].waits.count()
                };
                self.model.members_of(&resource).iter().map(decided_at).sum()
            }
            _ => self.decided(BlockId(id.row)),
        };
        means.is_sorted_by(|earlier, later| earlier < later)
            && means[3] > 1.5 * means[1]
            && 100.0 * line.value >= decided as f64 + line.value
    }

    fn is_in_overloaded_group(&self, id: ElementId) -> bool {
        let group = (id.section == Section::Resources).then(|| self.specs.resources[id.row as usize].group);
        group.flatten().is_some_and(|group| self.is_overloaded(group.into()))
    }

    fn overload_message(&self, id: ElementId) -> String {
        let name = self.model.name(id);
        match id.section {
            Section::Resources => format!(
                "The queue for `{name}` grows through the whole run: work comes faster than it is done, so its waits \
                 only measure the run's length. Add capacity, or cut the work."
            ),
            _ => format!(
                "The line in `{name}` grows through the whole run: objects come faster than they can go on, so its \
                 waits only measure the run's length. See that what they wait for keeps up."
            ),
        }
    }

    /// Who waits for what, if some objects can never move again.
    fn deadlock(&self) -> Option<(Option<ElementId>, String)> {
        let standoffs = self.standoffs();
        if let Some(first) = standoffs.first() {
            let described: Vec<_> = standoffs.iter().take(DESCRIBED).map(|one| self.describe(one)).collect();
            let advice = "Take resources in one order everywhere, give one back first, or add a `patience`.";
            return Some((
                Some(first.place),
                format!("Deadlock: {}. {advice}", described.join("; ")),
            ));
        }
        (self.run.process.drain == Drain::Stuck).then(|| {
            let message = format!(
                "The run could not drain: objects wait for ever {}. See that what they wait for still comes after the \
                 sources stop.",
                self.where_objects_are()
            );
            (None, message)
        })
    }

    fn describe(&self, standoff: &Standoff) -> String {
        let quoted = |id: ResourceId| format!("`{}`", self.model.name(id));
        let holds = standoff.holds.map(|id| format!("holds {} and ", quoted(id)));
        let wants = standoff.wants.map_or_else(|| "the rest of its family".into(), quoted);
        let (place, holds) = (self.model.name(standoff.place), holds.unwrap_or_default());
        match standoff.place.section {
            Section::Resources => format!("the repair of `{place}` waits for {wants}"),
            _ => format!("an object in `{place}` {holds}waits for {wants}"),
        }
    }

    /// Adds the shares of objects that the end of the run has cut off.
    pub(super) fn add_unfinished(&self, shares: &mut Vec<Share>) {
        let advice = match self.model.settings.drain {
            false => "Use `drain: true` (--drain), or a longer run.",
            true if self.run.process.drain == Drain::Stuck => "See why the run cannot drain.",
            true => "An End stopped the run before they could leave.",
        };
        for id in (0..self.blocks.len() as u32).map(BlockId) {
            let block = &self.blocks[id];
            let line = if self.specs.blocks[id].action.gathers() {
                &block.inside
            } else {
                &block.queue
            };
            let waiting = line.value;
            let came = self.decided(id) as f64 + waiting;
            if came > 0.0 {
                shares.push(self.share("unfinished", Some(id.into()), waiting, came, 0.01).saying(|| {
                    format!(
                        "{{share}} of those who came to `{}` were still waiting at the end. Their waits are not counted, \
                         so the times look better than they are. {advice}",
                        self.model.name(id)
                    )
                }));
            }
        }
        let (inside, created) = (self.run.process.inside() as f64, self.run.process.created as f64);
        if created > 0.0
            && self
                .model
                .blocks
                .iter()
                .any(|block| matches!(block.action, Action::Sink(_)))
        {
            shares.push(self.share("unfinished", None, inside, created, 0.1).saying(|| {
                format!(
                    "{{share}} of all objects were still inside at the end. Through times leave them out, and so the \
                     slow ones above all. {advice}"
                )
            }));
        }
    }
}
