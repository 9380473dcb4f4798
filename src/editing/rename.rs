//! Renaming, with every reference.

use std::collections::HashMap;

use super::{Edit, Editor, Proposal};
use crate::formula::{DottedName, is_name_char, quote_name};
use crate::model::name_fault;
use crate::scene::edit::{Change, Path};
use crate::scene::{FieldType, Kind, Reference, write};

/// Old names in one agent, each with its new one.
pub(super) type Renames<'a> = HashMap<&'a str, String>;

impl Editor<'_> {
    /// Renames an element, a param, a measure or (in agent 0) an agent.
    pub fn rename(&self, agent: usize, old: &str, new: &str) -> Proposal {
        if let Some(fault) = name_fault(if old.is_empty() { old } else { new }) {
            return Err(format!("This name will not do: {fault}."));
        }
        if !self.is_free(agent, new)
            && (old.to_lowercase() != new.to_lowercase() || self.directory.find(agent, &[new]).is_some())
        {
            return Err(format!("The name `{new}` is already used."));
        }
        let (scope, mut edit) = (
            Path::agent(self.scene, agent),
            self.rename_all(agent, &[(old, new.to_owned())].into()),
        );
        edit.select = match self.directory.element(agent, old) {
            Some(place) if self.scene[place].kind.section().is_map() => {
                vec![scope.field(self.scene[place].kind.section().key()).name(new)]
            }
            _ => self
                .directory
                .agent(old)
                .map(|_| scope.field("agents").name(new))
                .into_iter()
                .collect(),
        };
        Ok(edit)
    }

    pub(super) fn rename_all(&self, agent: usize, renames: &Renames) -> Edit {
        let (scope, mut edit) = (&self.scene.agents[agent], Edit::default());
        let entries = [&scope.params, &scope.sliders, &scope.measures, &scope.layout]
            .into_iter()
            .flatten()
            .map(|entry| (&entry.key, &entry.key_span));
        let agents = self.scene.agents[1..]
            .iter()
            .filter(|_| agent == 0)
            .map(|inner| (&inner.name, &inner.name_span));
        for (name, span) in entries
            .chain(scope.elements.iter().map(|element| (&element.name, &element.name_span)))
            .chain(agents)
        {
            edit.changes.extend(
                renames
                    .get(name.as_str())
                    .map(|new| Change::Replace(span.clone(), write::text(new))),
            );
        }
        for (reader, scope) in self.scene.agents.iter().enumerate() {
            let top = self
                .scene
                .expect
                .iter()
                .chain(&self.scene.charts)
                .filter(|_| reader == 0);
            let formulas = scope
                .params
                .iter()
                .chain(&scope.measures)
                .map(|entry| &entry.value)
                .chain(top);
            let references = formulas.flat_map(|item| Reference::all_in(item, "", FieldType::Formula));
            for reference in references.chain(scope.elements.iter().flat_map(|element| element.references())) {
                edit.changes.extend(self.respelt(&reference, reader, agent, renames));
            }
        }
        for place in self.scene.places() {
            let element = &self.scene[place];
            let addressee = element.text("to").map_or(Some(agent), |to| self.directory.agent(to));
            for (field, item) in element
                .kind
                .fields()
                .filter_map(|field| Some((field, element.get(field.name)?)))
            {
                let text = item.text().unwrap_or_default();
                let new = match (element.kind, field.name) {
                    (Kind::Exit, "next_block") if addressee == Some(agent) => renames.get(text).cloned(),
                    (Kind::Exit, "to") if agent == 0 => {
                        addressee.and_then(|to| renames.get(self.scene.agents[to].name.as_str()).cloned())
                    }
                    _ if field.holds == FieldType::Code && (agent == 0 || agent == place.agent) => {
                        Some(in_code(text, renames))
                    }
                    _ => None,
                };
                edit.changes.extend(
                    new.filter(|new| new != text)
                        .map(|new| Change::Replace(item.span.clone(), write::text(&new))),
                );
            }
        }
        edit
    }

    fn respelt(&self, reference: &Reference, reader: usize, agent: usize, renames: &Renames) -> Option<Change> {
        let part_of = |name: &DottedName| match self.directory.find_dotted(reader, name) {
            Some(found) if found.agent == agent => Some(found.part),
            Some(found) if found.part == 1 && agent == 0 => Some(0),
            _ => None,
        };
        let mut text = reference.text.to_owned();
        for name in reference.names().iter().rev() {
            if let Some((new, span)) =
                part_of(name).and_then(|part| Some((renames.get(name[part].0.as_str())?, name[part].1.clone())))
            {
                text.replace_range(
                    span,
                    &if reference.is_formula() {
                        quote_name(new)
                    } else {
                        new.clone()
                    },
                );
            }
        }
        (text != reference.text).then(|| Change::Replace(reference.span.clone(), write::text(&text)))
    }
}

/// Renames what JavaScript reads by a plain dot, as in `state.gold`.
fn in_code(code: &str, renames: &Renames) -> String {
    let owners = ["state", "globals()", "counts", "counts?", "_times", "current", "avg"];
    let mut pieces = code.split('.');
    let mut renamed = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let (name, rest) = piece.split_at(piece.find(|c| !is_name_char(c)).unwrap_or(piece.len()));
        renamed += &match renames
            .get(name)
            .filter(|_| owners.iter().any(|owner| renamed.ends_with(owner)))
        {
            Some(new) if quote_name(new) == *new || renamed.ends_with('?') => format!(".{new}{rest}"),
            Some(new) => format!("[{}]{rest}", write::text(new)),
            None => format!(".{piece}"),
        };
    }
    renamed
}
