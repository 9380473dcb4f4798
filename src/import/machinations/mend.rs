//! The last resort: mends what the loader or a trial run still finds at fault.

use super::diagram::{Diagram, End, Fate};
use crate::formula::FaultKind;
use crate::import::ImportError;
use crate::import::draft::{constant, number};
use crate::import::report::{Remark, Report};
use crate::import::trial::{Culprit, Draft, Fault};
use crate::scene::spec::Definition;
use crate::scene::{Kind, Section};
use crate::text::excerpt;

/// Far above any real total, and low enough that products of such numbers stay finite.
const CAP: f64 = 1e30;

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

    fn mend(&mut self, key: End, fault: &Fault) -> bool {
        if fault.kind == FaultKind::Overflow && self.contain(key, fault.cause) {
            return true;
        }
        match key {
            End::Node(node) => self.mend_node(node, fault),
            End::Link(link) => {
                match self.links[link]
                    .part
                    .fields
                    .every
                    .take_if(|_| fault.field == Some("every"))
                {
                    Some(_) => {
                        let what = format!("its interval is left out ({})", fault.cause);
                        self.note_link(link, Remark::changes(what, "it moves tokens on every use"));
                    }
                    None => self.drop_link(link, fault.cause),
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
    /// Bounds what has overflowed, and tells whether there was a bound left to give.
    fn contain(&mut self, key: End, cause: &str) -> bool {
        let what = format!("it grew without bound in a trial run ({cause})");
        if let End::Node(node) = key
            && let part = &mut self.nodes[node].part
            && part.kind == Kind::Pool
            && part.fields.capacity.is_none()
        {
            part.fields.capacity = Some(constant(CAP));
            self.note_node(
                node,
                Remark::changes(what, format!("it now has a capacity of {}", number(CAP))),
            );
            return true;
        }
        if self.is_capped {
            return false;
        }
        self.cap();
        let consequence = format!("registers, and all that modifiers change, now stop at {}", number(CAP));
        match key {
            End::Node(node) => self.note_node(node, Remark::changes(what, consequence)),
            End::Link(link) => self.note_link(link, Remark::changes(what, consequence)),
        }
        true
    }

    fn mend_node(&mut self, node: usize, &Fault { field, cause, .. }: &Fault) -> bool {
        let part = &mut self.nodes[node].part;
        if field == Some("color") {
            self.nodes[node].color.push_str("_color");
            self.note_node(node, Remark::harmless(format!("its colour is renamed ({cause})")));
            return true;
        }
        let field = field.or((part.kind == Kind::Register).then_some("formula"));
        if let Some(field) = field
            && let Some(old) = part.leave_out(field)
        {
            let what = format!("its {field} {} is left out ({cause})", excerpt(&old));
            let consequence = if field == "formula" {
                "the register is 0"
            } else {
                "it acts as if it had none"
            };
            self.note_node(node, Remark::changes(what, consequence));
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
        for node in self
            .nodes
            .iter_mut()
            .filter(|node| node.part.fields.formula.is_some() && !node.holds_list)
        {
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
