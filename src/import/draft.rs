//! The elements of a scene in the making, and their text.

use std::collections::{HashMap, HashSet};

use crate::scene::{Kind, write};

/// An element whose values are already spelt as RON.
#[derive(Clone, Debug)]
pub(super) struct Part {
    pub kind: Kind,
    pub name: String,
    /// Those that `kind` does not have are not written, so the kind can change.
    fields: Vec<(&'static str, String)>,
}

impl Part {
    pub fn new(kind: Kind, name: impl Into<String>) -> Self {
        Self {
            kind,
            name: name.into(),
            fields: Vec::new(),
        }
    }

    pub fn get(&self, field: &str) -> Option<&str> {
        self.fields
            .iter()
            .find(|entry| entry.0 == field)
            .map(|entry| entry.1.as_str())
    }

    pub fn has(&self, field: &str) -> bool {
        self.get(field).is_some()
    }

    /// Sets a field, or with `None` leaves it out.
    pub fn set(&mut self, field: &'static str, value: impl Into<Option<String>>) {
        self.remove(field);
        self.fields.extend(value.into().map(|value| (field, value)));
    }

    pub fn with(mut self, field: &'static str, value: impl Into<Option<String>>) -> Self {
        self.set(field, value);
        self
    }

    pub fn flag(&mut self, field: &'static str, is_on: bool) {
        self.set(field, is_on.then(|| "true".to_owned()));
    }

    pub fn remove(&mut self, field: &str) -> Option<String> {
        let index = self.fields.iter().position(|entry| entry.0 == field)?;
        Some(self.fields.remove(index).1)
    }
}

/// A number, without a long run of zeros.
pub(super) fn number(value: f64) -> String {
    if value == 0.0 || (1e-9..1e15).contains(&value.abs()) {
        (value + 0.0).to_string()
    } else {
        format!("{value:e}")
    }
}

/// The names that are taken in one name space.
#[derive(Default)]
pub(super) struct Names {
    taken: HashSet<String>,
    repeats: HashMap<String, usize>,
}

impl Names {
    /// Takes a name, with a number after it if that is needed to tell it from the others.
    pub fn claim(&mut self, wanted: &str) -> String {
        let mut name = wanted.to_owned();
        while !self.taken.insert(name.clone()) {
            let count = self.repeats.entry(wanted.to_owned()).or_insert(1);
            *count += 1;
            name = format!("{wanted}_{count}");
        }
        name
    }
}

/// A scene's text, one element a line. It remembers where each element stands, under a key of the caller's.
pub(super) struct Page<K> {
    pub text: String,
    depth: usize,
    /// The offset at which each line or field starts, and whose it is.
    places: Vec<(usize, Option<(K, &'static str)>)>,
}

impl<K: Copy> Page<K> {
    pub fn new() -> Self {
        Self {
            text: "(\n".into(),
            depth: 1,
            places: Vec::new(),
        }
    }

    fn indent(&mut self, key: Option<K>) {
        self.places.push((self.text.len(), key.map(|key| (key, ""))));
        self.text.push_str(&"    ".repeat(self.depth));
    }

    /// Writes a line and its comma.
    pub fn line(&mut self, key: Option<K>, text: &str) {
        self.indent(key);
        self.text.extend([text, ",\n"]);
    }

    /// Writes `head`, which ends in a bracket, then what `body` writes, and the closing bracket; or nothing for no body.
    pub fn section(&mut self, head: &str, body: impl FnOnce(&mut Self)) {
        let (start, places) = (self.text.len(), self.places.len());
        self.indent(None);
        self.text.extend([head, "\n"]);
        self.depth += 1;
        body(self);
        self.depth -= 1;
        if self.places.len() == places + 1 {
            self.text.truncate(start);
            return self.places.truncate(places);
        }
        self.line(
            None,
            [("[", "]"), ("{", "}")]
                .iter()
                .find(|pair| head.ends_with(pair.0))
                .map_or(")", |pair| pair.1),
        );
    }

    pub fn part(&mut self, key: Option<K>, part: &Part) {
        self.indent(key);
        if part.kind.section().is_map() {
            self.text.extend([&write::text(&part.name), ": "]);
        }
        self.text.extend([part.kind.word(), "("]);
        let fields = part
            .kind
            .fields()
            .filter_map(|field| Some((field.name, part.get(field.name)?)));
        for (index, (field, value)) in fields.enumerate() {
            self.places.push((self.text.len(), key.map(|key| (key, field))));
            self.text
                .extend([if index == 0 { "" } else { ", " }, field, ": ", value]);
        }
        self.text.push_str("),\n");
    }

    pub fn finish(mut self) -> Self {
        self.places.push((self.text.len(), None));
        self.text.push_str(")\n");
        self
    }

    /// The element at an offset, and its field there, which is empty before its first.
    pub fn at(&self, offset: usize) -> Option<(K, &'static str)> {
        self.places[..self.places.partition_point(|place| place.0 <= offset)]
            .last()?
            .1
    }
}
