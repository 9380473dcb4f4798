//! Keeps lines joined to elements that are repeated: each member gets a line of its own.

use super::{Edit, Editor};
use crate::formula::quote_path;
use crate::scene::spec::{Formula, Text};
use crate::scene::{Place, Section, write};

/// What follows a repeated element's name to mean the member of the same name.
const PARTNER: &str = ".{each.name}";

impl Editor<'_> {
    /// Gives an element an `each`, which is spelt as RON, or takes it away. Its connections are repeated with it.
    pub fn set_each(&self, place: Place, each: Option<String>) -> Edit {
        let mut edit = self.pin_layout();
        let mut set = |place: Place, each: Option<String>| match each {
            Some(each) => edit.set(self.path(place).field("each"), each),
            None => edit.remove(self.path(place).field("each")),
        };
        set(place, each.clone());
        let mut ends = Vec::new();
        let is_connection = |other: &Place| self.scene[*other].kind.section() == Section::Connections;
        for connection in self.scene.places().filter(is_connection) {
            let (spec, joined) = (
                &self.scene[connection].spec,
                self.directory.ends(self.scene, connection),
            );
            let mut others = joined.into_iter().flatten().filter(|end| *end != place);
            let of_other_end = others.find_map(|end| self.scene[end].spec.each());
            // One that is repeated by something else was written so on purpose.
            if spec.each() != of_other_end.or(self.scene[place].spec.each()) {
                continue;
            }
            let known = ends.len();
            for ((field, name), end) in ["from", "to"].into_iter().zip(spec.ends()).zip(joined) {
                let name = name.filter(|_| end == Some(place));
                let name = name.and_then(|name| self.with_partner(name, place, each.is_some()));
                ends.extend(name.map(|name| (self.path(connection).field(field), name)));
            }
            if ends.len() > known && of_other_end.is_none() {
                set(connection, each.clone());
            }
        }
        for (path, name) in ends {
            edit.set(path, write::text(&name));
        }
        edit
    }

    /// A connection's end, with or without the partner after an element's name. One that names a member gives none.
    fn with_partner(&self, end: &Text, place: Place, has_partner: bool) -> Option<String> {
        let element = &self.scene[place];
        let before: Vec<_> = end.split('.').take_while(|part| *part != element.name).collect();
        let length = before.iter().map(|part| part.len() + 1).sum::<usize>() + element.name.len();
        let (name, rest) = end.split_at_checked(length)?;
        let rest = match element.spec.each() {
            Some(_) => rest.strip_prefix(PARTNER)?,
            None => rest,
        };
        Some([name, if has_partner { PARTNER } else { "" }, rest].concat())
    }

    /// What a new connection between two elements is repeated by.
    pub(super) fn each_between(&self, from: Place, to: Place) -> Result<Option<&Formula>, String> {
        match [from, to].map(|end| self.scene[end].spec.each()) {
            [Some(one), Some(other)] if one != other => {
                Err("These two are repeated by different things. Give them the same Each, or write the connection in the text.".into())
            }
            [one, other] => Ok(one.or(other)),
        }
    }

    /// An end of such a connection, given the element's name.
    pub(super) fn as_end(&self, place: Place, name: String) -> String {
        match self.scene[place].spec.each() {
            Some(_) => name + PARTNER,
            None => name,
        }
    }

    /// The name by which each member of `reader` finds its own member of `target`, if both have the same `each`.
    pub fn partner(&self, reader: Place, target: Place) -> Option<String> {
        let each = self.scene[target].spec.each()?;
        (self.scene[reader].spec.each() == Some(each)).then(|| self.name_from(reader.agent, target) + PARTNER)
    }

    /// A name for a field that takes a whole repeated element, such as `resource`.
    pub(super) fn partner_or_group(&self, reader: Place, target: Place) -> String {
        (self.partner(reader, target)).unwrap_or_else(|| self.name_from(reader.agent, target))
    }

    /// A name for a field that takes every member by a star, such as `fire`.
    pub(super) fn partner_or_all(&self, reader: Place, target: Place) -> String {
        let name = self.name_from(reader.agent, target);
        match self.scene[target].spec.each() {
            Some(_) => self.partner(reader, target).unwrap_or(name + ".*"),
            None => name,
        }
    }

    /// A formula for an element's value: for a repeated one, the partner's or else the total.
    pub(super) fn value_for(&self, reader: Place, target: Place) -> String {
        let name = quote_path(&self.name_from(reader.agent, target));
        match (self.scene[target].spec.each(), self.partner(reader, target)) {
            (None, _) => name,
            (_, Some(_)) => name + PARTNER,
            (_, None) => format!("sum({name}.*)"),
        }
    }
}
