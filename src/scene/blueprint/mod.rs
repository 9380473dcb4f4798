//! A scene made flat: every member of an `each` and every element of a `Copy`, each with its path.
//!
//! This is the one place where a name is resolved. The compiler uses a blueprint that is expanded, and the diagram and
//! the editor use an [outline](Blueprint::outline), in which each written element stands once.

mod braces;
mod expand;
mod lookup;
mod members;
mod names;
mod rows;

use std::ops::{Index, Range};
use std::sync::Arc;

use bevy::platform::collections::HashMap;
pub(crate) use braces::fill_braces;
pub(crate) use expand::{Evaluator, expand};
pub use lookup::Reached;
pub(crate) use lookup::parts_of;
pub use members::Members;
pub(crate) use names::Declared;
pub use names::name_fault;
use smol_str::SmolStr;

use super::{Kind, Place, Section};

/// How many sections hold elements that run.
const RUNNING_SECTIONS: usize = Section::Connections as usize + 1;

/// A schedule, resource, block, node or connection of a [`Blueprint`], and of the model that is compiled from it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ElementId {
    /// The section that it belongs to.
    pub section: Section,
    /// Its place among the elements of that section.
    pub row: u32,
}

/// A [`Scope`] of a blueprint.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ScopeId(pub u32);

impl ScopeId {
    /// The top level.
    pub const MAIN: Self = Self(0);
}

/// A [`Repeat`] of a blueprint.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RepeatId(pub u32);

/// One member of a repeated element.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Member {
    /// What it is a member of.
    pub repeat: RepeatId,
    /// Its position, counted from 0.
    pub index: u32,
}

/// Where a name or a formula is read: in which scope, and for which member.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Context {
    /// The scope in which names are looked up first.
    pub scope: ScopeId,
    /// What `each` stands for.
    pub member: Option<Member>,
}

impl From<ScopeId> for Context {
    fn from(scope: ScopeId) -> Self {
        Self { scope, member: None }
    }
}

/// What a name stands for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Symbol {
    /// A param, by its place among those of all scopes.
    Param(usize),
    /// An entry of `measures`, by its place among those of all scopes.
    Measure(usize),
    /// A table, by its agent's place in [`super::Scene::definitions`] and its own among that agent's tables.
    Table(usize, usize),
    /// An element that runs.
    Element(ElementId),
    /// An agent or a copy.
    Scope(ScopeId),
    /// A template, which does not run itself.
    Template,
    /// All the members of a repeated element.
    Repeat(RepeatId),
    /// An element that has no row: in an outline, or while params are read, or because it is at fault.
    Unplaced,
}

/// The flat form of a scene.
#[derive(Clone, Debug, Default)]
pub struct Blueprint {
    scopes: Vec<Scope>,
    parts: [Vec<Part>; RUNNING_SECTIONS],
    repeats: Vec<Repeat>,
    /// The names that each of the scene's agents declares. All copies of a template share them.
    names: Arc<[names::Names]>,
    /// The agents that run, by their name in lower case, as addresses match them.
    addresses: HashMap<String, ScopeId>,
    /// The scopes that can be named by a path, by their agent's place in the scene.
    named_agents: HashMap<usize, ScopeId>,
    param_count: usize,
    measure_count: usize,
    /// The params and measures of all scopes, placed or not.
    formula_count: usize,
    /// How many elements there are, or are about to be, as the limit counts them.
    size: usize,
}

/// A running name space: `main`, an agent, or a copy of a template.
#[derive(Clone, Debug)]
pub struct Scope {
    /// Its whole name, such as `town.north.shop.2`.
    pub path: SmolStr,
    /// Its definition's place in [`super::Scene::definitions`].
    pub agent: usize,
    /// Where a name that it lacks is looked up next.
    pub parent: Option<ScopeId>,
    /// The `Copy` that made it, and which member of that it is.
    pub copy: Option<(Place, Option<Member>)>,
    /// The agent that it is, or is within.
    pub root: ScopeId,
    /// Its params' places among those of all scopes.
    pub params: Range<usize>,
    /// The same for its measures.
    pub measures: Range<usize>,
    /// What each of its definition's elements has become.
    symbols: Vec<Symbol>,
    rows: [Range<u32>; RUNNING_SECTIONS],
}

/// An element that runs.
#[derive(Clone, Debug)]
pub struct Part {
    /// Its name within its scope, such as `lane.3`. A connection with no name has its ends here.
    pub name: SmolStr,
    /// Its whole name.
    pub path: SmolStr,
    /// Its kind, which for the head of repeated blocks is `Branch`.
    pub kind: Kind,
    /// What is written for it. Members and copies share that.
    pub place: Place,
    /// Its scope, and which member it is.
    pub context: Context,
    /// Whether it is a [`Repeat::head`], and not a member.
    pub is_head: bool,
}

/// An element with `each`.
#[derive(Clone, Debug)]
pub struct Repeat {
    /// What is written for it.
    pub place: Place,
    /// The scope that it stands in.
    pub scope: ScopeId,
    /// Its members' names and values.
    pub members: Members,
    /// What each member has become: an element, or for a `Copy` a scope.
    pub symbols: Vec<Symbol>,
    /// The row that stands for it as a whole: the unseen block that picks a member by `choose`, or the resource
    /// whose measures are those of all the members together.
    pub head: Option<ElementId>,
}

impl Scope {
    /// The rows of its elements in a section, with those of the copies within it.
    pub fn rows(&self, section: Section) -> Range<u32> {
        self.rows.get(section as usize).cloned().unwrap_or_default()
    }

    /// What one of its definition's elements has become.
    pub fn symbol(&self, position: usize) -> Symbol {
        self.symbols.get(position).copied().unwrap_or(Symbol::Unplaced)
    }

    /// The whole name of something that it declares.
    pub fn qualify(&self, name: &str) -> SmolStr {
        match self.parent {
            None => name.into(),
            Some(_) => smol_str::format_smolstr!("{}.{name}", self.path),
        }
    }
}

impl Blueprint {
    /// Every scope: `main`, the other agents, and then the copies, each before those within it.
    pub fn scopes(&self) -> &[Scope] {
        &self.scopes
    }

    /// Every element with `each`.
    pub fn repeats(&self) -> &[Repeat] {
        &self.repeats
    }

    /// The elements of a section, in the order in which they run.
    pub fn section(&self, section: Section) -> &[Part] {
        self.parts.get(section as usize).map_or(&[], Vec::as_slice)
    }

    /// Every element that runs, section by section.
    pub fn elements(&self) -> impl Iterator<Item = ElementId> + '_ {
        let sections = Section::ALL.into_iter().zip(&self.parts);
        sections.flat_map(|(section, parts)| (0..parts.len() as u32).map(move |row| ElementId { section, row }))
    }

    /// A scope, and those around it from the inside out.
    pub fn outward(&self, scope: ScopeId) -> impl Iterator<Item = ScopeId> + Clone + '_ {
        std::iter::successors(Some(scope), |scope| self[*scope].parent)
    }

    /// The agent that messages to a name go to.
    pub fn addressed(&self, name: &str) -> Option<ScopeId> {
        self.addresses.get(&name.to_lowercase()).copied()
    }

    /// What is written for an element, a repeated element or a copy, and the scope in which that stands.
    pub fn origin(&self, symbol: Symbol) -> Option<(Place, ScopeId)> {
        match symbol {
            Symbol::Element(id) => Some((self[id].place, self[id].context.scope)),
            Symbol::Repeat(repeat) => Some((self[repeat].place, self[repeat].scope)),
            Symbol::Scope(scope) => Some((self[scope].copy?.0, self[scope].parent?)),
            _ => None,
        }
    }

    /// Whether a scope itself declares a param of this name.
    pub fn has_param(&self, scope: ScopeId, name: &str) -> bool {
        matches!(self.declared(scope, name), Some(Declared::Param(_)))
    }

    /// How many entries of `measures` all scopes have together.
    pub fn measure_count(&self) -> usize {
        self.measure_count
    }
}

impl Index<ScopeId> for Blueprint {
    type Output = Scope;

    fn index(&self, id: ScopeId) -> &Scope {
        &self.scopes[id.0 as usize]
    }
}

impl Index<ElementId> for Blueprint {
    type Output = Part;

    fn index(&self, id: ElementId) -> &Part {
        &self.parts[id.section as usize][id.row as usize]
    }
}

impl Index<RepeatId> for Blueprint {
    type Output = Repeat;

    fn index(&self, id: RepeatId) -> &Repeat {
        &self.repeats[id.0 as usize]
    }
}
