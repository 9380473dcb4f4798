//! The last resort: mends what the loader or a trial run still finds at fault.

use super::diagram::{Diagram, End, Fate};
use crate::import::draft::{Page, number};
use crate::import::report::{Report, excerpt};
use crate::import::trial::Draft;
use crate::scene::{Kind, write};

/// Far above any real total, and low enough that products of such numbers stay finite.
const CAP: f64 = 1e30;

impl Draft for Diagram {
    type Key = End;

    fn write(&mut self) -> Page<End> {
        self.repair();
        self.paint();
        self.page()
    }

    fn mend(&mut self, key: End, field: &'static str, cause: &str) -> bool {
        if let End::Node(node) = key
            && let Some(guarded) = self.nodes[node].guarded.take()
        {
            self.nodes[node].part.set("formula", write::formula(&guarded));
            self.note_node(node, format!("its formula is now guarded, as {cause}"));
            return true;
        }
        if cause.ends_with("inf") && !self.is_capped {
            self.cap();
            self.report.general(format!("what can grow without bound now stops at {}, as {cause}", number(CAP)));
            return true;
        }
        match key {
            End::Node(node) => self.mend_node(node, field, cause),
            End::Link(link) => {
                match self.links[link].part.remove(field).filter(|_| field == "every") {
                    Some(_) => self.note_link(link, format!("its interval is left out, as {cause}")),
                    None => self.drop_link(link, cause),
                }
                true
            }
        }
    }

    fn report(&mut self) -> &mut Report {
        &mut self.report
    }
}

impl Diagram {
    fn mend_node(&mut self, node: usize, field: &str, cause: &str) -> bool {
        let part = &mut self.nodes[node].part;
        if field == "color" {
            self.nodes[node].color.push_str("_color");
            self.note_node(node, format!("its colour is renamed, as {cause}"));
            return true;
        }
        let field = if field.is_empty() && part.kind == Kind::Register { "formula" } else { field };
        if let Some(old) = part.remove(field) {
            self.note_node(node, format!("its {field} {} is left out, as {cause}", excerpt(&old)));
            return true;
        }
        // A node with no field at fault is stopped by what leads into it.
        let inputs = self.ranked().into_iter().filter(|link| self.links[*link].to == Some(End::Node(node)));
        inputs.last().map(|link| self.drop_link(link, cause)).is_some()
    }

    /// Bounds registers, and the flows and pools that modifiers change.
    fn cap(&mut self) {
        self.is_capped = true;
        for node in self.nodes.iter_mut().filter(|node| node.part.has("formula")) {
            for (field, bound) in [("min", -CAP), ("max", CAP)] {
                let given = node.part.remove(field);
                node.part.set(field, given.unwrap_or_else(|| number(bound)));
            }
        }
        let modifiers = self.links.iter().filter(|link| link.fate == Fate::Kept && link.part.kind == Kind::Modifier);
        for target in modifiers.filter_map(|link| link.to).collect::<Vec<_>>() {
            match target {
                End::Link(link) => self.links[link].max = self.links[link].max.or(Some(CAP)),
                End::Node(pool) if !self.nodes[pool].part.has("capacity") => {
                    self.nodes[pool].part.set("capacity", number(CAP))
                }
                End::Node(_) => {}
            }
        }
    }
}
