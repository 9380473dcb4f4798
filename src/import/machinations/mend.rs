//! The last resort: mends what the loader or a trial run still finds at fault.

use super::diagram::{Diagram, End, Fate};
use crate::import::ImportError;
use crate::import::draft::{constant, number};
use crate::import::report::{Report, excerpt};
use crate::import::trial::{Culprit, Draft};
use crate::scene::spec::Definition;
use crate::scene::{Kind, Section};

/// Far above any real total, and low enough that products of such numbers stay finite.
const CAP: f64 = 1e30;
/// Each trial finds one register at fault, so after this many all are guarded at once.
const MAX_UNGUARDED_STOPS: usize = 5;

impl Draft for Diagram {
    type Key = End;

    fn definition(&mut self) -> Result<Definition, ImportError> {
        self.repair();
        self.paint();
        Ok(self.scene())
    }

    fn key(&self, culprit: Culprit) -> Option<End> {
        let Culprit::Element { section, index, .. } = culprit else {
            return None;
        };
        match section {
            Section::Nodes => Some(End::Node(index)),
            Section::Connections => Some(End::Link(self.written_links[index])),
            _ => None,
        }
    }

    fn mend(&mut self, key: End, field: &'static str, cause: &str) -> bool {
        if let End::Node(node) = key
            && self.guard(node, cause)
        {
            self.unguarded_stops += 1;
            if self.unguarded_stops == MAX_UNGUARDED_STOPS {
                for node in 0..self.nodes.len() {
                    self.guard(node, "many like it stopped a run");
                }
            }
            return true;
        }
        if let End::Node(node) = key
            && let part = &mut self.nodes[node].part
            && cause.ends_with(" inf")
            && part.kind == Kind::Pool
            && part.fields.capacity.is_none()
        {
            part.fields.capacity = Some(constant(CAP));
            self.note_node(node, format!("it now has a capacity of {}, as {cause}", number(CAP)));
            return true;
        }
        if cause.ends_with("inf") && !self.is_capped {
            self.cap();
            self.report.general(format!(
                "what can grow without bound now stops at {}, as {cause}",
                number(CAP)
            ));
            return true;
        }
        match key {
            End::Node(node) => self.mend_node(node, field, cause),
            End::Link(link) => {
                match self.links[link].part.fields.every.take_if(|_| field == "every") {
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
    /// Gives a register its guarded formula, if it has one left to give.
    fn guard(&mut self, node: usize, cause: &str) -> bool {
        let Some(guarded) = self.nodes[node].guarded.take() else {
            return false;
        };
        self.nodes[node].part.fields.formula = Some(guarded.as_str().into());
        self.note_node(node, format!("its formula is now guarded, as {cause}"));
        true
    }

    fn mend_node(&mut self, node: usize, field: &str, cause: &str) -> bool {
        let part = &mut self.nodes[node].part;
        if field == "color" {
            self.nodes[node].color.push_str("_color");
            self.note_node(node, format!("its colour is renamed, as {cause}"));
            return true;
        }
        let field = if field.is_empty() && part.kind == Kind::Register {
            "formula"
        } else {
            field
        };
        if let Some(old) = part.leave_out(field) {
            self.note_node(node, format!("its {field} {} is left out, as {cause}", excerpt(&old)));
            return true;
        }
        // A node with no field at fault is stopped by what leads into it.
        let input = self
            .ranked()
            .into_iter()
            .rfind(|link| self.links[*link].to == Some(End::Node(node)));
        input.map(|link| self.drop_link(link, cause)).is_some()
    }

    /// Bounds registers, and the flows and pools that modifiers change.
    fn cap(&mut self) {
        self.is_capped = true;
        for node in self.nodes.iter_mut().filter(|node| node.part.fields.formula.is_some()) {
            node.part.fields.min.get_or_insert(constant(-CAP));
            node.part.fields.max.get_or_insert(constant(CAP));
        }
        let modifiers = self
            .links
            .iter()
            .filter(|link| link.fate == Fate::Kept && link.part.kind == Kind::Modifier);
        for target in modifiers.filter_map(|link| link.to).collect::<Vec<_>>() {
            match target {
                End::Link(link) => self.links[link].max = self.links[link].max.or(Some(CAP)),
                End::Node(pool) => {
                    self.nodes[pool].part.fields.capacity.get_or_insert(constant(CAP));
                }
            }
        }
    }
}
