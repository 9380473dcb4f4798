//! Checks a tree against the sections and fields that a scene can have.

use std::collections::HashSet;

use super::fields::RUN;
use super::tree::{self, needs_quotes};
use super::{Agent, Data, Element, Entry, FORMAT, Field, FieldType, Item, Kind, MAIN, Problem, Scene, Section, file};
use crate::formula::{did_you_mean, nearest};

pub(crate) const MAX_ELEMENTS: usize = 200_000;
/// More faults than anyone reads. Finding the nearest name for each of very many would take long.
pub(crate) const MAX_PROBLEMS: usize = 100;

/// The keys of a scene, in the order in which a tidy file has them.
pub(super) const SCENE_KEYS: [&str; 20] = [
    "format",
    "title",
    "about",
    "run",
    "template",
    "params",
    "sliders",
    "schedules",
    "resources",
    "blocks",
    "nodes",
    "connections",
    "agents",
    "measures",
    "expect",
    "charts",
    "notes",
    "groups",
    "layout",
    "bends",
];
const MAIN_ONLY: [&str; 7] = ["format", "title", "about", "run", "agents", "expect", "charts"];

pub(super) fn scene(text: &str) -> Result<Scene, Problem> {
    if text.len() as u64 > file::MAX_BYTES {
        return Err(Problem::new("the scene is over the limit of 64 MB"));
    }
    let root = tree::parse(text)?;
    if !matches!(root.data, Data::Record(..)) {
        let help = "a scene looks like `(blocks: {…}, nodes: {…})`; other tools' files go through `flowgate import`";
        return Err(Problem::at(&root.span, "this is not a scene").help(help.to_owned()));
    }
    if let Some(format) = root
        .get("format")
        .filter(|format| format.number() != Some(f64::from(FORMAT)))
    {
        let message = format!(
            "this file has format {}, and this version reads format {FORMAT}",
            format.plain()
        );
        return Err(Problem::at(&format.span, message).help("a newer Flowgate may open it".to_owned()));
    }
    let agents = root.get("agents").map_or(&[][..], Item::entries);
    let count: usize = agents.iter().map(|agent| 1 + element_count(&agent.value)).sum();
    if count + element_count(&root) > MAX_ELEMENTS {
        return Err(Problem::new("the scene is over the limit of 200,000 elements"));
    }
    let mut decoder = Decoder {
        text,
        scene: Scene::default(),
    };
    decoder.agent(
        Agent {
            name: MAIN.into(),
            ..Agent::default()
        },
        root,
        true,
    );
    Ok(decoder.scene)
}

fn element_count(agent: &Item) -> usize {
    let keys = [
        "params",
        "schedules",
        "resources",
        "blocks",
        "nodes",
        "connections",
        "measures",
        "notes",
        "groups",
    ];
    keys.iter()
        .filter_map(|key| agent.get(key))
        .map(|section| section.entries().len() + section.items().len())
        .sum()
}

struct Decoder<'a> {
    text: &'a str,
    scene: Scene,
}

impl Decoder<'_> {
    fn report(&mut self, problem: Problem) -> bool {
        if self.scene.problems.len() < MAX_PROBLEMS {
            self.scene.problems.push(problem);
        }
        false
    }

    fn expected(&mut self, item: &Item, what: &str) -> bool {
        let problem = Problem::at(&item.span, format!("expected {what}"));
        let help = match item.text() {
            Some("Some(…)") => Some("optional values are written bare, without `Some(…)`".to_owned()),
            Some("None") => Some("leave the field out".to_owned()),
            _ => None,
        };
        self.report(problem.help(help))
    }

    /// The entries of a map or a record, without repeats.
    fn entries(&mut self, item: Item, what: &str) -> Vec<Entry> {
        let (Data::Map(entries) | Data::Record(_, entries)) = item.data else {
            self.expected(&item, what);
            return Vec::new();
        };
        let mut entries = entries.into_vec();
        self.drop_repeats(&mut entries);
        entries
    }

    fn drop_repeats(&mut self, entries: &mut Vec<Entry>) {
        let has_repeat = |(index, entry): (usize, &Entry)| entries[..index].iter().any(|other| other.key == entry.key);
        if entries.len() < 16 && !entries.iter().enumerate().any(has_repeat) {
            return;
        }
        let mut seen = HashSet::with_capacity(entries.len());
        entries.retain(|entry| {
            let repeated = || Problem::at(&entry.key_span, format!("`{}` is given twice", entry.key));
            seen.insert(entry.key.clone()) || self.report(repeated().help("rename or remove one".to_owned()))
        });
    }

    fn list(&mut self, item: Item) -> Vec<Item> {
        let Data::List(items) = item.data else {
            self.expected(&item, "a list in square brackets");
            return Vec::new();
        };
        items.into_vec()
    }

    fn map_of(&mut self, item: Item, check: impl Fn(&mut Self, &mut Item) -> bool) -> Vec<Entry> {
        let mut entries = self.entries(item, "a map, as in `{\"name\": …}`");
        // The name stays declared, so that each use of it is not one more fault.
        for entry in &mut entries {
            if !check(self, &mut entry.value) {
                entry.value.data = Data::Number(1.0);
            }
        }
        entries
    }

    fn agent(&mut self, mut agent: Agent, item: Item, is_main: bool) {
        let slot = self.scene.agents.len();
        self.scene.agents.push(Agent::default());
        for Entry {
            key,
            key_span,
            mut value,
        } in self.entries(item, "an agent, as in `(blocks: {…})`")
        {
            match key.as_str() {
                key if (!is_main && MAIN_ONLY.contains(&key)) || (is_main && key == "template") => {
                    let place = if is_main { "an agent" } else { "the top level" };
                    self.report(Problem::at(&key_span, format!("`{key}` belongs to {place}, not here")));
                }
                "format" => {}
                "title" | "about" if !self.check(FieldType::Text, &mut value) => {}
                "title" => self.scene.title = value.plain(),
                "about" => self.scene.about = value.plain(),
                "template" => {
                    agent.template = self.check(FieldType::Flag, &mut value) && value.data == Data::Flag(true)
                }
                "run" => {
                    self.record(RUN.iter(), &mut value, "`run`");
                    self.scene.run = value.entries().to_vec();
                }
                "params" => agent.params = self.map_of(value, Self::formula_or_list),
                "measures" => agent.measures = self.map_of(value, Self::formula),
                "sliders" => agent.sliders = self.map_of(value, Self::slider),
                "layout" => agent.layout = self.map_of(value, |this, item| this.check(FieldType::Point, item)),
                "expect" | "charts" => {
                    let mut items = self.list(value);
                    items.retain_mut(|item| self.formula(item));
                    *(if key == "expect" {
                        &mut self.scene.expect
                    } else {
                        &mut self.scene.charts
                    }) = items;
                }
                "agents" => {
                    for entry in self.entries(value, "a map of agents") {
                        let inner = Agent {
                            name: entry.key,
                            name_span: entry.key_span,
                            ..Agent::default()
                        };
                        self.agent(inner, entry.value, false);
                    }
                }
                key => match Section::ALL.into_iter().find(|section| section.key() == key) {
                    Some(section) => self.section(section, value, &mut agent.elements),
                    None => {
                        let in_run = RUN.iter().any(|field| field.name == key);
                        let help = in_run.then(|| format!("write `run: ({key}: …)`"));
                        let problem = Problem::at(&key_span, format!("a scene has no section `{key}`"));
                        self.report(problem.help(help.or_else(|| did_you_mean(key, SCENE_KEYS))));
                    }
                },
            }
        }
        agent.elements.sort_by_key(|element| element.kind.section());
        self.scene.agents[slot] = agent;
    }

    fn section(&mut self, section: Section, item: Item, elements: &mut Vec<Element>) {
        let unnamed = |value: Item| Entry {
            key: "".into(),
            key_span: value.span.clone(),
            value,
        };
        let entries = match section.is_map() {
            true => self.entries(item, "a map, as in `{\"name\": …}`"),
            false => self.list(item).into_iter().map(unnamed).collect(),
        };
        elements.reserve(entries.len());
        for (
            index,
            Entry {
                key: mut name,
                key_span: mut name_span,
                value: mut body,
            },
        ) in entries.into_iter().enumerate()
        {
            let faults = self.scene.problems.len();
            let Some(kind) = self.kind(section, &mut body) else {
                continue;
            };
            self.record(kind.fields(), &mut body, kind.title());
            if let Some(given) = body.get("name") {
                (name, name_span) = (given.plain().into(), given.span.clone());
            }
            elements.push(Element {
                kind,
                name,
                name_span,
                index,
                body,
                damaged: self.scene.problems.len() > faults,
            });
        }
    }

    fn kind(&mut self, section: Section, body: &mut Item) -> Option<Kind> {
        if let Data::Word(word) = &body.data {
            if word.ends_with(')') {
                self.expected(body, "named fields, as in `Delay(time: 3)`");
            }
            body.data = Data::Record(word.trim_end_matches("(…)").into(), Box::default());
        }
        let (mut kinds, first) = (section.kinds(), section.kinds().next()?);
        let Data::Record(word, _) = &body.data else {
            self.expected(body, &format!("an element, as in `{}(…)`", first.word()));
            return None;
        };
        if let Some(kind) = kinds.find(|kind| kind.word() == word || kind.word().is_empty()) {
            return Some(kind);
        }
        let elsewhere = Kind::ALL.iter().find(|kind| !word.is_empty() && kind.word() == word);
        let near = nearest(word, section.kinds().map(Kind::word)).filter(|_| elsewhere.is_none());
        let help = match (elsewhere, near) {
            (Some(kind), _) => format!("`{word}` belongs in `{}`", kind.section().key()),
            (_, Some(near)) => format!("write `{near}(…)`"),
            _ => format!(
                "the kinds are {}",
                section.kinds().map(Kind::word).collect::<Vec<_>>().join(", ")
            ),
        };
        self.report(Problem::at(&body.span, format!("`{}` has no kind `{word}`", section.key())).help(help));
        section.kinds().find(|kind| Some(kind.word()) == near)
    }

    /// Keeps the fields that are known and of the right type.
    fn record<'f>(&mut self, fields: impl Iterator<Item = &'f Field> + Clone, item: &mut Item, owner: &str) -> bool {
        let Data::Record(_, entries) = &mut item.data else {
            self.expected(item, "fields in round brackets");
            item.data = Data::Record("".into(), Box::default());
            return false;
        };
        let (count, mut kept) = (entries.len(), std::mem::take(entries).into_vec());
        self.drop_repeats(&mut kept);
        kept.retain_mut(|entry| match fields.clone().find(|field| field.name == entry.key) {
            Some(field) => self.check(field.holds, &mut entry.value),
            None if self.scene.problems.len() >= MAX_PROBLEMS => false,
            None => {
                let names = fields.clone().map(|field| field.name);
                let all = || format!("its fields are {}", names.clone().collect::<Vec<_>>().join(", "));
                let problem = Problem::at(&entry.key_span, format!("{owner} has no field `{}`", entry.key));
                self.report(problem.help(did_you_mean(&entry.key, names.clone()).unwrap_or_else(all)))
            }
        });
        *entries = kept.into();
        entries.len() == count
    }

    fn check(&mut self, holds: FieldType, item: &mut Item) -> bool {
        use FieldType::*;
        match (holds, &item.data) {
            (_, Data::Word(word)) if word == "Some(…)" || word == "None" => self.expected(item, "a plain value"),
            (Formula | Label, _) => self.formula(item),
            (Formulas(Some(length)), _) if item.items().len() != length => {
                self.expected(item, &format!("{length} numbers in round brackets"))
            }
            (Formulas(_), _) => self.each(item, Self::formula),
            (Text | Code | Block | Resource | Name, Data::Text(_)) | (Flag, Data::Flag(_)) => true,
            (Text | Code | Block | Resource | Name, Data::Word(_)) => self.unquoted(item),
            (Text | Code | Block | Resource | Name, _) => self.expected(item, "text in double quotes"),
            (Flag, _) => self.expected(item, "`true` or `false`"),
            (Whole, Data::Number(number)) if *number >= 0.0 && number.fract() == 0.0 => true,
            (Whole, _) => self.expected(item, "a whole number, 0 or more"),
            (Number, Data::Number(number)) if number.is_finite() => true,
            (Number, _) => self.expected(item, "a number"),
            (Word(words), _) if item.text().is_some_and(|word| words.contains(&word)) => true,
            (Word(words), _) => {
                let problem = Problem::at(&item.span, format!("expected one of {}", words.join(", ")));
                self.report(problem.help(did_you_mean(&item.plain(), words)))
            }
            (Names, _) => self.each(item, |this, name| this.check(Name, name)),
            (Points, _) => self.each(item, |this, point| this.check(Point, point)),
            (Point, _) if item.items().len() == 2 => self.each(item, |this, number| this.check(Number, number)),
            (Point, _) => self.expected(item, "a point, as in `(120, 80)`"),
            (Template, _) => self.values(item, Self::literal),
            (Assignments, _) => self.values(item, Self::formula_or_list),
            (Record(fields), _) => self.record(fields.iter(), item, "this"),
            (Records(fields), _) => self.each(item, |this, one| this.record(fields.iter(), one, "this")),
        }
    }

    fn each(&mut self, item: &mut Item, check: impl Fn(&mut Self, &mut Item) -> bool) -> bool {
        let Data::List(items) = &mut item.data else {
            return self.expected(item, "a list in square brackets");
        };
        items
            .iter_mut()
            .map(|item| check(self, item))
            .filter(|is_good| !is_good)
            .count()
            == 0
    }

    fn values(&mut self, item: &mut Item, check: impl Fn(&mut Self, &mut Item) -> bool) -> bool {
        let faults = self.scene.problems.len();
        item.data = Data::Map(self.map_of(item.clone(), check).into());
        self.scene.problems.len() == faults
    }

    fn unquoted(&mut self, item: &Item) -> bool {
        self.report(needs_quotes(&item.span, &self.text[item.span.clone()]))
    }

    fn formula(&mut self, item: &mut Item) -> bool {
        match &item.data {
            Data::Number(number) if !number.is_finite() => self.expected(item, "a number that is finite"),
            Data::Word(word) if word == "NaN" || word == "inf" => self.expected(item, "a number that is finite"),
            Data::Number(_) | Data::Text(_) | Data::Flag(_) => true,
            Data::Word(_) | Data::Record(..) => self.unquoted(item),
            Data::List(_) | Data::Map(_) => self.expected(item, "a number, or a formula in double quotes"),
        }
    }

    fn formula_or_list(&mut self, item: &mut Item) -> bool {
        if matches!(item.data, Data::List(_)) {
            self.each(item, Self::formula_or_list)
        } else {
            self.formula(item)
        }
    }

    fn literal(&mut self, item: &mut Item) -> bool {
        match &item.data {
            Data::List(_) => self.each(item, Self::literal),
            Data::Map(_) | Data::Record(..) => self.values(item, Self::literal),
            Data::Word(word) if word == "None" => true,
            _ => self.formula(item),
        }
    }

    fn slider(&mut self, item: &mut Item) -> bool {
        match item.items().iter().map(Item::number).collect::<Vec<_>>()[..] {
            [Some(low), Some(high), Some(step)] if low <= high && step >= 0.0 && (high - low).is_finite() => true,
            _ => self.expected(item, "`(low, high, step)`, with low at or under high"),
        }
    }
}
