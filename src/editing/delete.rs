//! Deleting elements and lines, along with what cannot exist without them.

use std::collections::HashSet;

use super::{Edit, Editor, Selected};
use crate::diagram::{Part, Style, Wire};
use crate::formula::names_in;
use crate::scene::edit::Path;
use crate::scene::spec::Node;
use crate::scene::{Item, Place, Reference, Span, Spec, write};

impl Editor<'_> {
    /// Deletes what is selected. A block that led to a deleted one leads nowhere, rather than to whatever is next.
    pub fn delete(&self, selection: &[Selected]) -> Edit {
        let (mut edit, mut gone) = (self.pin_layout(), HashSet::new());
        for selected in selection {
            match *selected {
                Selected::Part(Part::Element(place)) => gone.extend([place]),
                Selected::Part(Part::Agent(agent)) => {
                    gone.extend(self.scene.places().filter(|place| place.agent == agent));
                    edit.remove(Path::agent(self.scene, agent));
                    edit.remove(Path::default().field("layout").name(&self.scene.agents[agent].name));
                }
                Selected::Wire(wire) => self
                    .diagram
                    .edges
                    .iter()
                    .filter(|edge| edge.wire == wire && edge.style != Style::Reads)
                    .for_each(|edge| {
                        self.cut(wire, edge.ends[1], &mut edit);
                        gone.extend(edge.bend_entry);
                    }),
            }
        }
        loop {
            let hangs = |place: &Place| {
                let ends = self.directory.ends(self.scene, *place);
                ends.iter().flatten().any(|end| gone.contains(end))
            };
            let more: Vec<_> = self
                .scene
                .places()
                .filter(|place| !gone.contains(place))
                .filter(hangs)
                .collect();
            if more.is_empty() {
                break;
            }
            gone.extend(more);
        }
        gone.extend(
            self.diagram
                .edges
                .iter()
                .filter(|edge| gone.contains(&edge.wire.owner))
                .filter_map(|edge| edge.bend_entry)
                .collect::<Vec<_>>(),
        );
        for place in self.scene.places() {
            if gone.contains(&place) {
                edit.remove(self.path(place));
                edit.remove(
                    Path::agent(self.scene, place.agent)
                        .field("layout")
                        .name(&self.scene[place].name),
                );
            } else {
                self.cut_all(place, &gone, &mut edit);
            }
        }
        for (index, chart) in self.scene.charts.iter().enumerate() {
            if names_in(&chart.formula.plain()).iter().any(|name| {
                self.directory
                    .find_dotted(0, name)
                    .and_then(|found| found.place)
                    .is_some_and(|read| gone.contains(&read))
            }) {
                edit.remove(Path::default().field("charts").index(index));
            }
        }
        edit
    }

    /// Cuts an element's lines to those that are gone. Its formulas stay, and show up as problems.
    fn cut_all(&self, owner: Place, gone: &HashSet<Place>, edit: &mut Edit) {
        let element = &self.scene[owner];
        let unnamed = element.implied_way();
        if let Some((field, next)) = unnamed
            .zip(self.scene.next_entry(owner))
            .filter(|(_, next)| gone.contains(next))
        {
            self.cut(
                Wire {
                    owner,
                    field,
                    case: None,
                },
                next,
                edit,
            );
        }
        // The next entry is no block to go to, but the one after it would be.
        let follower = Place {
            position: owner.position + 1,
            ..owner
        };
        if let Some(field) = unnamed.filter(|_| gone.contains(&follower) && self.scene.next_entry(owner).is_none()) {
            edit.set(self.path(owner).field(field), write::text(""));
        }
        for reference in element
            .references()
            .iter()
            .filter(|reference| !reference.is_formula() && !reference.is_code())
        {
            if let Some(target) = self
                .directory
                .element(owner.agent, reference.text)
                .filter(|target| gone.contains(target))
            {
                self.cut(
                    Wire {
                        owner,
                        field: reference.field,
                        case: reference.case,
                    },
                    target,
                    edit,
                );
            }
        }
    }

    fn cut(&self, wire: Wire, target: Place, edit: &mut Edit) {
        let (element, path) = (&self.scene[wire.owner], self.wire_path(wire));
        let names_target = |name: &str| self.directory.element(wire.owner.agent, name) == Some(target);
        match (wire.field, wire.case) {
            ("block", Some(case)) => edit.remove(self.path(wire.owner).field("cases").index(case)),
            ("fire", Some(case)) if let Spec::Node(Node::Player(player)) = &element.spec => {
                let names = player.rules[case].fire.iter().enumerate();
                let cut = names.filter(|(_, name)| names_target(name));
                cut.for_each(|(index, _)| edit.remove(path.index(index)));
            }
            ("resource" | "also" | "repairer", _) => {
                let written = self.scene.written(element);
                let is_cut = |used: &&Reference| used.field == wire.field && names_target(used.text);
                for used in element.references().iter().filter(is_cut) {
                    edit.remove(path_to(self.path(wire.owner), &written, used.span));
                }
            }
            ("set", _) => {
                let written = self.scene.written(element);
                let record = match wire.case {
                    Some(case) => written.get("rules").and_then(|rules| rules.items().get(case)),
                    None => Some(&written),
                };
                let entries = record
                    .and_then(|record| record.get("set"))
                    .into_iter()
                    .flat_map(|set| set.entries());
                let cut = entries.filter(|entry| names_target(&entry.key));
                cut.for_each(|entry| edit.remove(path.name(&entry.key)));
            }
            (field, _) if element.onward_field() == Some(field) => edit.set(path, write::text("")),
            _ => edit.remove(path),
        }
    }
}

/// The path of the value at a span, or of the outermost list that holds nothing else.
fn path_to(path: Path, item: &Item, span: &Span) -> Path {
    let holds = |item: &Item| item.span.contains(&span.start);
    if let Some(entry) = item.entries().iter().find(|entry| holds(&entry.value)) {
        return path_to(path.field(&entry.key), &entry.value, span);
    }
    let Some(index) = item.items().iter().position(holds) else {
        return path;
    };
    let inner = path_to(path.index(index), &item.items()[index], span);
    let is_alone = item.items().len() == 1 && inner == path.index(index);
    if is_alone { path } else { inner }
}
