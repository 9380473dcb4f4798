//! A checked scene: every name is an index, and every formula is compiled. It is immutable and shared by threads.

mod compile;
mod economy;
mod ids;
mod measure;
mod process;
mod read;
mod settings;

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

use bevy::platform::collections::HashMap;
pub(crate) use compile::idle_trigger;
pub use compile::{can_end, can_start, name_fault};
pub(crate) use economy::*;
pub use ids::ElementId;
pub(crate) use ids::*;
use indexmap::IndexSet;
pub(crate) use measure::*;
pub use measure::{Column, measure_suffixes};
pub(crate) use process::*;
pub(crate) use read::*;
pub use read::{Probe, Query};
pub use settings::{Input, InputAction, MAX_STEPS, Overrides, Settings, grouped};
use smol_str::SmolStr;

use crate::formula::Value;
use crate::scene::{self, Element, Kind, Problem, Scene, Section};

/// A scene that is ready to run.
#[derive(Clone, Debug, Default)]
pub struct Model {
    /// The scene that it was compiled from.
    pub scene: Arc<Scene>,
    /// The `run` section, with overrides applied.
    pub settings: Settings,
    /// The overrides that it was compiled with.
    pub overrides: Overrides,
    /// What is doubtful, though not wrong.
    pub warnings: Vec<Problem>,
    /// The clicks of [`Overrides`], by step.
    pub(crate) inputs: Vec<Input>,

    pub(crate) agents: Vec<AgentSpec>,
    /// Agents by their name in lower case, as addresses match them.
    pub(crate) addresses: HashMap<String, AgentId>,
    heads: [Vec<Head>; 5],
    pub(crate) params: Vec<Named>,
    pub(crate) schedules: Vec<ScheduleSpec>,
    pub(crate) resources: Vec<ResourceSpec>,
    pub(crate) blocks: Vec<BlockSpec>,
    pub(crate) nodes: Vec<NodeSpec>,
    pub(crate) links: Vec<LinkSpec>,
    pub(crate) measures: Vec<Named>,
    pub(crate) expect: Vec<Query>,

    pub(crate) economy: EconomyPlan,
    /// What follows `objects.created` and its kin.
    pub(crate) object_watchers: Vec<Watcher>,
    /// Whether anything follows those, or a block or a resource.
    pub(crate) is_process_watched: bool,
    pub(crate) sites: Vec<Site>,
    pub(crate) stream_keys: Vec<u64>,
    pub(crate) scripts: Vec<ScriptSpec>,
    pub(crate) fields: IndexSet<SmolStr>,
    /// The scene's colours. The first, with no name, is that of plain tokens.
    pub(crate) colors: IndexSet<SmolStr>,
    /// In a scene with many colours, those that can reach each node, by the node's name.
    reaching_colors: Option<Arc<HashMap<SmolStr, BTreeSet<ColorId>>>>,
    /// Worked out when a formula first reads a value of `by`.
    vocabulary: OnceLock<Arc<compile::Vocabulary>>,
}

/// A running name space: `main`, an agent, or a copy of a template.
#[derive(Clone, Debug)]
pub(crate) struct AgentSpec {
    pub name: SmolStr,
    /// Its place in [`Scene::agents`].
    pub source: usize,
    pub names: HashMap<SmolStr, Symbol>,
    pub params: std::ops::Range<usize>,
    pub elements: [std::ops::Range<u32>; 5],
}

/// What a name stands for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Symbol {
    Param(usize),
    Element(ElementId),
    Measure(usize),
    Agent,
}

/// What is known of an element before it is compiled.
#[derive(Clone, Debug)]
struct Head {
    name: SmolStr,
    kind: Kind,
    agent: AgentId,
    /// Its place in its agent's elements.
    position: usize,
}

/// A param, or an entry of `measures`.
#[derive(Clone, Debug)]
pub(crate) struct Named {
    pub name: SmolStr,
    pub formula: Formula,
}

impl Model {
    /// Checks a scene, and gives all of its faults if it has any.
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

    fn head(&self, id: ElementId) -> &Head {
        &self.heads[id.section as usize][id.row as usize]
    }

    /// An element's name, with its agent's before it outside `main`.
    pub fn name(&self, id: impl Into<ElementId>) -> &str {
        &self.head(id.into()).name
    }

    /// An element's kind.
    pub fn kind(&self, id: impl Into<ElementId>) -> Kind {
        self.head(id.into()).kind
    }

    /// An element as the scene has it.
    pub fn element(&self, id: impl Into<ElementId>) -> &Element {
        let head = self.head(id.into());
        &self.scene.agents[self.agents[head.agent].source].elements[head.position]
    }

    /// Where an element is in the scene: its agent's place in [`Scene::agents`], and its own in that agent's elements.
    pub fn origin(&self, id: impl Into<ElementId>) -> (usize, usize) {
        let head = self.head(id.into());
        (self.agents[head.agent].source, head.position)
    }

    pub(crate) fn agent_of(&self, id: impl Into<ElementId>) -> AgentId {
        self.head(id.into()).agent
    }

    /// Every element that runs, section by section.
    pub fn elements(&self) -> impl Iterator<Item = ElementId> + '_ {
        let sections = Section::ALL.into_iter().zip(&self.heads);
        sections.flat_map(|(section, heads)| (0..heads.len() as u32).map(move |row| ElementId { section, row }))
    }

    /// The element with a name such as `triage` or `lab.test`.
    pub fn find(&self, name: &str) -> Option<ElementId> {
        match self.lookup(AgentId::MAIN, &name.split('.').collect::<Vec<_>>())? {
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

    /// Whether two runs can differ.
    pub fn is_random(&self) -> bool {
        !self.stream_keys.is_empty() || self.scene.agents.iter().any(|agent| agent.template)
    }

    /// The names of the scene's token colours, by the index that [`crate::engine::Happening`] gives.
    pub fn color_names(&self) -> impl Iterator<Item = &str> {
        self.colors.iter().map(SmolStr::as_str)
    }

    /// What the start of a dotted name stands for in an agent, and the rest of the name.
    pub(crate) fn lookup<'a, 'b>(&self, agent: AgentId, name: &'a [&'b str]) -> Option<(Symbol, &'a [&'b str])> {
        let (first, rest) = name.split_first()?;
        let own = |agent: AgentId, name: &str| self.agents[agent].names.get(name).copied();
        match own(agent, first).or_else(|| own(AgentId::MAIN, first)) {
            Some(Symbol::Agent) | None if !rest.is_empty() => {
                let inner = *self.addresses.get(&first.to_lowercase())?;
                let spec = &self.agents[inner];
                let is_reachable = spec.name == *first && !self.scene.agents[spec.source].template;
                own(inner, rest[0])
                    .filter(|_| is_reachable)
                    .map(|symbol| (symbol, &rest[1..]))
            }
            found => Some((found?, rest)),
        }
    }

    pub(crate) fn qualify(&self, agent: AgentId, name: &str) -> SmolStr {
        if agent == AgentId::MAIN {
            name.into()
        } else {
            scene::qualified(&self.agents[agent].name, name).into()
        }
    }
}
