//! The scene file: its text, its elements with their places, and edits that keep everything else as it was.

mod columns;
mod decode;
pub mod edit;
mod fields;
pub mod file;
mod kind;
mod problem;
mod references;
pub(crate) mod table;
pub mod tree;
pub mod write;

use std::path::{Path, PathBuf};

pub use columns::KeptColumn;
pub(crate) use decode::{MAX_ELEMENTS, MAX_PROBLEMS};
pub use fields::{ALTERNATIVES, Field, FieldType, RUN_FIELDS};
pub use kind::{Kind, Section};
pub use problem::{Problem, Span};
pub use references::{Directory, Found, Place, Reference};
use smol_str::SmolStr;
pub use tree::{Data, Entry, Item};

/// The newest format that this version reads.
pub const FORMAT: u32 = 1;
/// The name of the top-level agent.
pub const MAIN: &str = "main";
/// Names that a scene may not declare.
pub const BUILT_IN_NAMES: [&str; 6] = ["time", "step", "obj", "run", "objects", MAIN];

/// A scene whose brackets and field types have been read. Its names and formulas are checked by [`crate::model`].
#[derive(Clone, Debug, Default)]
pub struct Scene {
    /// The RON text.
    pub text: String,
    /// The folder that its `file:` fields are read from, if it has one.
    pub folder: Option<PathBuf>,
    /// Numbers that stand in for those files.
    pub columns: Vec<KeptColumn>,
    /// Its title, or empty.
    pub title: String,
    /// What it is about, or empty.
    pub about: String,
    /// The fields of the `run` section.
    pub run: Vec<Entry>,
    /// `main`, then the other agents in file order.
    pub agents: Vec<Agent>,
    /// Conditions on the measures across runs.
    pub expect: Vec<Item>,
    /// The formulas that are pinned as charts.
    pub charts: Vec<Item>,
    /// The faults found so far. What was at fault has been left out.
    pub problems: Vec<Problem>,
}

/// One name space of a scene.
#[derive(Clone, Debug, Default)]
pub struct Agent {
    /// Its name.
    pub name: SmolStr,
    /// Where its name stands.
    pub name_span: Span,
    /// Whether it only runs as copies made by `create_agent`.
    pub template: bool,
    /// Name to formula.
    pub params: Vec<Entry>,
    /// Param name to `(low, high, step)`.
    pub sliders: Vec<Entry>,
    /// Its elements, section by section, in file order.
    pub elements: Vec<Element>,
    /// Name to formula.
    pub measures: Vec<Entry>,
    /// Name to `(x, y)`.
    pub layout: Vec<Entry>,
}

/// A block, node, connection or other entry of a section.
#[derive(Clone, Debug)]
pub struct Element {
    /// Its kind.
    pub kind: Kind,
    /// Its name, which is empty for an unnamed entry of a list.
    pub name: SmolStr,
    /// Where its name stands, or else its first word.
    pub name_span: Span,
    /// Its place in its section, counted from 0.
    pub index: usize,
    /// Its fields, as a record.
    pub body: Item,
    /// Whether a field was at fault and left out, so that its absence is no further fault.
    pub damaged: bool,
}

impl Scene {
    /// Reads RON text. An error means that it does not parse; lesser faults are kept in [`Scene::problems`].
    pub fn parse(text: impl Into<String>, folder: Option<&Path>) -> Result<Self, Problem> {
        let text = text.into();
        let scene = decode::scene(&text)?;
        Ok(Self {
            text,
            folder: folder.map(Path::to_owned),
            ..scene
        })
    }
}

impl Agent {
    /// Its elements in one section.
    pub fn section(&self, section: Section) -> &[Element] {
        let start = self
            .elements
            .partition_point(|element| element.kind.section() < section);
        let end = self
            .elements
            .partition_point(|element| element.kind.section() <= section);
        &self.elements[start..end]
    }
}

impl Element {
    /// A field's value.
    pub fn get(&self, field: &str) -> Option<&Item> {
        self.body.get(field)
    }

    /// A field's text or word.
    pub fn text(&self, field: &str) -> Option<&str> {
        self.get(field)?.text()
    }

    /// Whether a flag is set.
    pub fn flag(&self, field: &str) -> bool {
        self.get(field).is_some_and(|item| item.data == Data::Flag(true))
    }

    /// Its label, or else its name.
    pub fn caption(&self) -> &str {
        self.text("label").unwrap_or(&self.name)
    }

    /// Where the whole entry stands.
    pub fn span(&self) -> Span {
        self.name_span.start.min(self.body.span.start)..self.body.span.end
    }

    /// Whether objects can leave it for the next entry, when no field says otherwise; and the field that would.
    pub fn onward_field(&self) -> Option<&'static str> {
        let cases = self.get("cases").map_or(&[][..], Item::items);
        let always = |case: &Item| case.get("when").is_none_or(|when| when.plain().trim() == "true");
        match self.kind {
            Kind::Sink | Kind::Exit => None,
            Kind::SelectOutput => Some("true_block"),
            Kind::Branch if cases.iter().any(always) => None,
            kind => (kind.section() == Section::Blocks).then_some("next_block"),
        }
    }
}

/// An element's name as it is written outside its agent.
pub fn qualified(agent: &str, name: &str) -> String {
    if agent == MAIN {
        name.to_owned()
    } else {
        format!("{agent}.{name}")
    }
}
