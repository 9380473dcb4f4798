//! Where a scene names its own parts. Unlike a model, this works on a scene that has faults.

use std::collections::HashMap;

use super::{Data, Element, Entry, Field, FieldType, Item, Kind, MAIN, Scene, Section, Span};
use crate::formula::{DottedName, names_in};

/// An element of a [`Scene`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Place {
    /// Its agent's place in [`Scene::agents`].
    pub agent: usize,
    /// Its own place in that agent's elements.
    pub position: usize,
}

impl std::ops::Index<Place> for Scene {
    type Output = Element;

    fn index(&self, place: Place) -> &Element {
        &self.agents[place.agent].elements[place.position]
    }
}

impl Scene {
    /// Every element, agent by agent.
    pub fn places(&self) -> impl Iterator<Item = Place> {
        let agents = self.agents.iter().enumerate();
        agents.flat_map(|(agent, scope)| (0..scope.elements.len()).map(move |position| Place { agent, position }))
    }

    /// The block that objects go to from a block that names none, if they can.
    pub fn next_entry(&self, place: Place) -> Option<Place> {
        let next = self.agents[place.agent].elements.get(place.position + 1)?;
        let takes_objects = next.kind.section() == Section::Blocks && !matches!(next.kind, Kind::Source | Kind::Enter);
        takes_objects.then_some(Place {
            position: place.position + 1,
            ..place
        })
    }
}

/// A string that names other parts of the scene.
#[derive(Clone, Debug)]
pub struct Reference<'a> {
    /// The string.
    pub text: &'a str,
    /// Where it stands, with its quotes.
    pub span: &'a Span,
    /// The field that it is in, or in a record the record's.
    pub field: &'static str,
    /// Which of a list of records it is in.
    pub case: Option<usize>,
    /// What it is: a formula, some kind of name, or with [`FieldType::Assignments`] a pool that is set.
    pub holds: FieldType,
}

impl Reference<'_> {
    /// Whether it is a formula, and not a plain name.
    pub fn is_formula(&self) -> bool {
        matches!(self.holds, FieldType::Formula | FieldType::Label)
    }

    /// The dotted names in it.
    pub(crate) fn names(&self) -> Vec<DottedName> {
        if self.is_formula() {
            return names_in(self.text);
        }
        let (mut name, mut start) = (DottedName::new(), 0);
        for part in self.text.split('.') {
            name.push((part.trim_matches('`').to_owned(), start..start + part.len()));
            start += part.len() + 1;
        }
        vec![name]
    }

    /// The references in a value that holds this type.
    pub fn all_in<'a>(item: &'a Item, field: &'static str, holds: FieldType) -> Vec<Reference<'a>> {
        use FieldType::*;
        let each = |holds| {
            item.items()
                .iter()
                .flat_map(|one| Reference::all_in(one, field, holds))
                .collect()
        };
        match (holds, &item.data) {
            (Formula | Label | Block | Resource | Name, Data::Text(text)) => {
                vec![Reference {
                    text,
                    span: &item.span,
                    field,
                    case: None,
                    holds,
                }]
            }
            (Formula | Formulas(_), _) => each(Formula),
            (Names, _) => each(Name),
            (Assignments, _) => item
                .entries()
                .iter()
                .flat_map(|entry| in_assignment(entry, field))
                .collect(),
            (Record(fields), _) => in_record(item, fields.iter()),
            (Records(fields), _) => in_cases(item.items(), fields),
            _ => Vec::new(),
        }
    }
}

/// What the formula reads, and then what is set.
fn in_assignment<'a>(entry: &'a Entry, field: &'static str) -> Vec<Reference<'a>> {
    let mut references = Reference::all_in(&entry.value, field, FieldType::Formula);
    references.push(Reference {
        text: &entry.key,
        span: &entry.key_span,
        field,
        case: None,
        holds: FieldType::Assignments,
    });
    references
}

fn in_record<'a>(record: &'a Item, fields: impl Iterator<Item = &'static Field> + Clone) -> Vec<Reference<'a>> {
    let mut references = Vec::new();
    for entry in record.entries() {
        if let Some(field) = fields.clone().find(|field| field.name == entry.key) {
            references.extend(Reference::all_in(&entry.value, field.name, field.holds));
        }
    }
    references
}

fn in_cases<'a>(records: &'a [Item], fields: &'static [Field]) -> Vec<Reference<'a>> {
    let mut references = Vec::new();
    for (case, record) in records.iter().enumerate() {
        let own = in_record(record, fields.iter());
        references.extend(own.into_iter().map(|reference| Reference {
            case: Some(case),
            ..reference
        }));
    }
    references
}

impl Element {
    /// Every string in it that names something.
    pub fn references(&self) -> Vec<Reference<'_>> {
        in_record(&self.body, self.kind.fields())
    }
}

/// Every name that a scene declares.
pub struct Directory<'a> {
    /// By agent and name. Params and measures have no place.
    declared: HashMap<(usize, &'a str), Option<Place>>,
    agents: HashMap<String, usize>,
}

/// What a dotted name starts with.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Found {
    /// The agent that declares it.
    pub agent: usize,
    /// Which part of the dotted name it is: 1 after an agent's name, and otherwise 0.
    pub part: usize,
    /// The element, unless it is a param or a measure.
    pub place: Option<Place>,
}

impl<'a> Directory<'a> {
    /// Lists a scene's names.
    pub fn of(scene: &'a Scene) -> Self {
        let elements = scene.places().filter(|place| !scene[*place].name.is_empty());
        let mut declared: HashMap<_, _> = elements
            .map(|place| ((place.agent, scene[place].name.as_str()), Some(place)))
            .collect();
        for (index, agent) in scene.agents.iter().enumerate() {
            declared.extend(
                agent
                    .params
                    .iter()
                    .chain(&agent.measures)
                    .map(|entry| ((index, entry.key.as_str()), None)),
            );
        }
        Self {
            declared,
            agents: scene
                .agents
                .iter()
                .enumerate()
                .map(|(index, agent)| (agent.name.to_lowercase(), index))
                .collect(),
        }
    }

    /// The agent with a name, in any letter case.
    pub fn agent(&self, name: &str) -> Option<usize> {
        self.agents.get(&name.to_lowercase()).copied()
    }

    /// Whether an agent has no use yet for a name.
    pub fn is_free(&self, agent: usize, name: &str) -> bool {
        self.find(agent, &[name]).is_none() && self.agent(name).is_none() && name != MAIN
    }

    /// Looks a dotted name up from within an agent.
    pub fn find(&self, agent: usize, name: &[&str]) -> Option<Found> {
        let within = |agent: usize, part: usize| {
            Some(Found {
                agent,
                part,
                place: *self.declared.get(&(agent, *name.get(part)?))?,
            })
        };
        within(agent, 0)
            .or_else(|| within(0, 0))
            .or_else(|| within(self.agent(name.first()?)?, 1))
    }

    /// The element that a name such as `lab.test` or `nurse.queue` starts with.
    pub fn element(&self, agent: usize, name: &str) -> Option<Place> {
        self.find(
            agent,
            &name.split('.').map(|part| part.trim_matches('`')).collect::<Vec<_>>(),
        )?
        .place
    }

    pub(crate) fn find_dotted(&self, agent: usize, name: &DottedName) -> Option<Found> {
        self.find(agent, &name.iter().map(|part| part.0.as_str()).collect::<Vec<_>>())
    }
}
