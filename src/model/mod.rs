//! A checked scene: every name is an index, and every formula is compiled. It is immutable and shared by threads.

mod aspect;
mod column;
mod compile;
mod economy;
mod hold;
mod ids;
mod listing;
mod measure;
mod odds;
mod only;
mod process;
mod query;
mod read;
mod resources;
mod settings;

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::sync::{Arc, OnceLock};

pub use aspect::measure_suffixes;
pub(crate) use aspect::*;
use bevy::platform::collections::HashMap;
pub use column::Column;
pub(crate) use compile::idle_trigger;
pub use compile::{can_end, can_start};
pub(crate) use economy::*;
pub(crate) use hold::*;
pub(crate) use ids::*;
use indexmap::IndexSet;
pub(crate) use listing::Star;
pub(crate) use measure::*;
pub(crate) use odds::*;
use only::{Needs, Only};
pub(crate) use process::*;
pub(crate) use query::EachValue;
pub use query::Query;
pub use read::Probe;
pub(crate) use read::*;
pub(crate) use resources::*;
pub(crate) use settings::steps_in;
pub use settings::{Input, InputAction, MAX_STEPS, Overrides, Settings, grouped};
use smol_str::SmolStr;

use crate::clock::Clock;
use crate::formula::Value;
pub use crate::scene::blueprint::{ElementId, name_fault};
pub(crate) use crate::scene::blueprint::{ScopeId, Symbol};
use crate::scene::{self, Blueprint, Element, Kind, Problem, Scene, Section};

/// A scene that is ready to run.
#[derive(Clone, Debug, Default)]
pub struct Model {
    /// The scene that it was compiled from.
    pub scene: Arc<Scene>,
    /// The scene's members and copies, each with its path. The tables below have the same rows.
    pub blueprint: Blueprint,
    /// The `run` section, with overrides applied.
    pub settings: Settings,
    /// The overrides that it was compiled with.
    pub overrides: Overrides,
    /// What is doubtful, though not wrong.
    pub warnings: Vec<Problem>,
    /// The clicks of [`Overrides`], by step.
    pub(crate) inputs: Vec<Input>,

    /// Whether a run can create agents, which may attach themselves to anything.
    pub(crate) can_grow: bool,
    /// Whether some `Join` looks for the relatives of an object.
    pub(crate) links_relatives: bool,
    pub(crate) params: Vec<Named>,
    pub(crate) schedules: Vec<ScheduleSpec>,
    pub(crate) resources: Vec<ResourceSpec>,
    pub(crate) blocks: Vec<BlockSpec>,
    pub(crate) nodes: Vec<NodeSpec>,
    pub(crate) links: Vec<LinkSpec>,
    pub(crate) measures: Vec<Named>,
    /// Those of the `measures` that are pooled, by their places. Their own formulas are the numerators.
    pub(crate) denominators: BTreeMap<usize, Formula>,
    key_figures: Vec<String>,
    pub(crate) expect: Vec<Query>,

    pub(crate) resource_plan: ResourcePlan,
    pub(crate) economy: EconomyPlan,
    /// What follows `objects.created` and its kin.
    pub(crate) object_watchers: Vec<Watcher>,
    /// The elements that a `Hold` reads. [`Watcher::Holds`] names one by its place.
    pub(crate) held_on: IndexSet<ElementId>,
    /// Whether anything follows those, or a block or a resource.
    pub(crate) is_process_watched: bool,
    pub(crate) sites: Vec<Site>,
    pub(crate) stream_keys: Vec<u64>,
    pub(crate) scripts: Vec<ScriptSpec>,
    pub(crate) fields: IndexSet<SmolStr>,
    /// Those of them that a formula or a block reads by name.
    fields_read: HashSet<FieldId>,
    /// The scene's colours. The first, with no name, is that of plain tokens.
    pub(crate) colors: IndexSet<SmolStr>,
    /// In a scene with many colours, those that can reach each node, by the node's name.
    reaching_colors: Option<Arc<HashMap<SmolStr, BTreeSet<ColorId>>>>,
    /// Which members results list, in a scene that has any.
    listing: Option<Arc<listing::Listing>>,
    /// Measures of the other members that `expect` reads.
    also_listed: Vec<Measure>,
    /// The percentiles of levels that some formula reads, beyond those that are always kept.
    pub(crate) percentiles: Vec<Measure>,
    /// What results have and runs keep, if that is not everything.
    pub(crate) only: Option<Arc<Only>>,
    /// Where the registers that hold lists are written.
    list_registers: HashSet<scene::Place>,
    /// The params that are lists.
    list_params: HashSet<usize>,
    /// Worked out when a formula first reads a value of `by`.
    vocabulary: OnceLock<Arc<compile::Vocabulary>>,
    /// Worked out when a formula first reads `obj.age`.
    rival_of_age: OnceLock<Option<String>>,
}

/// A param, or an entry of `measures`.
#[derive(Clone, Debug)]
pub(crate) struct Named {
    pub name: SmolStr,
    pub formula: Formula,
}

impl Model {
    /// Checks a scene, and gives the faults that it finds, if any.
    pub fn compile(scene: impl Into<Arc<Scene>>, overrides: &Overrides) -> Result<Self, Vec<Problem>> {
        compile::model(scene.into(), overrides)
    }

    /// Reads and checks RON text that uses no CSV files.
    pub fn from_ron(text: &str) -> Result<Self, Vec<Problem>> {
        Self::compile(
            Scene::parse(text, None).map_err(|problem| vec![problem])?,
            &Overrides::default(),
        )
    }

    /// An element's whole name, such as `lab.test` or `lane.2.pay`.
    pub fn name(&self, id: impl Into<ElementId>) -> &str {
        &self.blueprint[id.into()].path
    }

    /// An element's name from a scope around it, such as `pay` from `lane.2`.
    pub(crate) fn name_within(&self, scope: ScopeId, id: impl Into<ElementId>) -> Option<&str> {
        match scope {
            ScopeId::MAIN => Some(self.name(id)),
            _ => (self.name(id).strip_prefix(self.blueprint[scope].path.as_str())?).strip_prefix('.'),
        }
    }

    /// An element's name without its agent's, as the type of a message has it.
    pub(crate) fn name_in_agent(&self, id: impl Into<ElementId>) -> &str {
        let id = id.into();
        let agent = self.blueprint[self.scope_of(id)].root;
        self.name_within(agent, id).unwrap_or(self.name(id))
    }

    /// An element's kind.
    pub fn kind(&self, id: impl Into<ElementId>) -> Kind {
        self.blueprint[id.into()].kind
    }

    /// An element as the scene has it. Members and copies share one.
    pub fn element(&self, id: impl Into<ElementId>) -> &Element {
        &self.scene[self.blueprint[id.into()].place]
    }

    pub(crate) fn scope_of(&self, id: impl Into<ElementId>) -> ScopeId {
        self.blueprint[id.into()].context.scope
    }

    /// Every element that runs, section by section.
    pub fn elements(&self) -> impl Iterator<Item = ElementId> + '_ {
        self.blueprint.elements()
    }

    /// The element with a name such as `triage` or `lab.test`.
    pub fn find(&self, name: &str) -> Option<ElementId> {
        match self
            .blueprint
            .lookup(ScopeId::MAIN, &name.split('.').collect::<Vec<_>>())?
        {
            (Symbol::Element(id), []) => Some(id),
            _ => None,
        }
    }

    /// The element of an agent that a message's type names.
    pub(crate) fn recipient(&self, agent: &str, message_type: &str) -> Option<ElementId> {
        let parts: smallvec::SmallVec<[&str; 4]> = message_type.split('.').collect();
        match self.blueprint.lookup_within(self.blueprint.addressed(agent)?, &parts) {
            (Symbol::Element(id), []) => Some(id),
            _ => None,
        }
    }

    /// The value of a param, if it is the same in every run.
    pub fn param(&self, name: &str) -> Option<Value> {
        self.params
            .iter()
            .find(|param| param.name == name)?
            .formula
            .expr
            .constant()
    }

    /// The wall clock of its runs, if their steps are a unit of time.
    pub fn clock(&self) -> Option<Clock> {
        self.settings.clock
    }

    /// That clock, if the scene gives a `start`, so that its times are shown as dates.
    pub fn dates(&self) -> Option<Clock> {
        self.settings.start.and(self.clock())
    }

    /// The names of the measures that the scene wants at the head of its results.
    pub fn key_figures(&self) -> &[String] {
        &self.key_figures
    }

    /// Whether two runs can differ.
    pub fn is_random(&self) -> bool {
        !self.stream_keys.is_empty() || self.can_grow
    }

    /// The names of the scene's token colours, by the index that [`crate::engine::Happening`] gives.
    pub fn color_names(&self) -> impl Iterator<Item = &str> {
        self.colors.iter().map(SmolStr::as_str)
    }

    /// Whether a field can make a difference to a run's results.
    pub(crate) fn depends_on(&self, field: FieldId) -> bool {
        // A script, and an agent that is created, get all of an object's fields.
        self.fields_read.contains(&field) || !self.scripts.is_empty() || self.can_grow
    }

    pub(crate) fn qualify(&self, scope: ScopeId, name: &str) -> SmolStr {
        self.blueprint[scope].qualify(name)
    }
}
