//! Turns a scene into a model, and collects its faults on the way.

mod blocks;
mod bulk;
mod colors;
mod drawn;
mod faults;
mod formulas;
mod labels;
mod links;
mod lints;
mod lists;
mod named;
mod nodes;
mod params;
mod pooled;
mod queries;
mod regions;
mod resources;
mod rotas;
mod schedules;
mod scope;
mod specialise;
mod suggest;
mod tables;
mod teams;
mod watch;
mod week;
mod words;

use std::collections::HashSet;
use std::sync::Arc;

use smol_str::SmolStr;

pub use self::links::{can_end, can_start};
pub(crate) use self::lints::idle_trigger;
pub(super) use self::words::Vocabulary;
use super::*;
use crate::formula::did_you_mean;
use crate::scene::blueprint::{self, Context, parts_of};
use crate::scene::spec::{self, Own, OwnFields, Text};
use crate::scene::{MAX_PROBLEMS, Span, Spec};
use crate::script::{Sandbox, Script};

/// A formula as the scene has it.
type Written = spec::Formula;

pub(super) fn model(scene: Arc<Scene>, overrides: &Overrides) -> Result<Model, Vec<Problem>> {
    with_list_registers(scene, overrides, HashSet::new())
}

fn with_list_registers(
    scene: Arc<Scene>,
    overrides: &Overrides,
    list_registers: HashSet<scene::Place>,
) -> Result<Model, Vec<Problem>> {
    let (settings, mut problems) = Settings::of(&scene, overrides);
    let (blueprint, faults_of_names) = Blueprint::declare(&scene);
    problems.extend(scene.problems.iter().cloned().chain(faults_of_names));
    let is_copied = scene.copied_templates();
    let is_spare = |agent: usize| scene.agents[agent].template && !is_copied[agent];
    let has_spare_templates = (0..scene.agents.len()).any(is_spare);
    let mut blank = Model {
        scene: Arc::clone(&scene),
        blueprint,
        settings,
        overrides: overrides.clone(),
        colors: colors::of_scene(&scene, &mut problems),
        can_grow: has_spare_templates || scene.sends_create_agent(),
        list_registers,
        ..Model::default()
    };
    if blank.can_grow {
        blank.resource_plan.wanted_by_templates = Arc::new(resources::names_in_templates(&scene));
    }
    let agents = |wanted: &dyn Fn(usize) -> bool| -> Vec<_> {
        let agents = (0..scene.agents.len()).filter(|agent| wanted(*agent));
        agents.map(|agent| (agent, scene.agents[agent].name.clone())).collect()
    };

    // A template that no `Copy` names is checked as if it ran, and then left out.
    let mut whole = blank.clone();
    let mut compiler = Compiler::new(&mut whole, &scene);
    compiler.faults = problems.len();
    compiler.problems = problems;
    compiler.has_every_agent = true;
    compiler.add(&agents(&|agent| !is_copied[agent]));
    let found = compiler.model.find_list_registers();
    if !found.is_subset(&blank.list_registers) {
        drop(compiler);
        drop(whole);
        return with_list_registers(scene, overrides, &found | &blank.list_registers);
    }
    compiler.finish()?;
    if !has_spare_templates {
        return Ok(whole);
    }
    blank.reaching_colors = whole.reaching_colors.clone();
    blank.fields = whole.fields.clone();
    let mut compiler = Compiler::new(&mut blank, &scene);
    compiler.add(&agents(&|agent| !scene.agents[agent].template));
    compiler.finish()?;
    for row in 0..blank.nodes.len() as u32 {
        if let Some(id) = whole
            .find(blank.name(NodeId(row)))
            .filter(|id| whole.nodes[id.row as usize].mode == Mode::Passive)
        {
            blank.nodes[NodeId(row)].mode = whole.nodes[id.row as usize].mode;
        }
    }
    let is_on_duty = |(node, duty): &(NodeId, Duty)| *duty != Duty::Mover || blank.nodes[*node].mode == Mode::Automatic;
    blank.economy.duties.retain(is_on_duty);
    Ok(Model {
        warnings: whole.warnings,
        ..blank
    })
}

impl Model {
    /// Adds a copy of a template, with some of its params replaced.
    pub(crate) fn add_agent(
        &mut self,
        template: &str,
        name: &str,
        params: Vec<(SmolStr, Value)>,
    ) -> Result<(), String> {
        let scene = Arc::clone(&self.scene);
        let is_called = |agent: &scene::Agent, name: &str| agent.name.to_lowercase() == name.to_lowercase();
        let source = (scene.agents.iter()).position(|agent| agent.template && is_called(agent, template));
        let source = source.ok_or_else(|| format!("there is no template `{template}`"))?;
        if !self.can_grow {
            return Err(format!(
                "`{template}` is the template of a `Copy`, so only an `Exit` of the scene can create one more"
            ));
        }
        let is_declared = self.blueprint.lookup(ScopeId::MAIN, &[name]).is_some();
        if is_declared || scene.agents.iter().any(|agent| is_called(agent, name)) {
            return Err(format!("the name `{name}` is already used"));
        }
        if name.to_lowercase() == "hash" || self.blueprint.addressed(name).is_some() {
            return Err(format!(
                "the name `{name}` is already used by an agent, in some letter case"
            ));
        }
        if let Some(fault) = name_fault(name) {
            return Err(fault);
        }
        if self.blueprint.is_full() {
            return Err("the model has grown past the limit of 200,000 elements".into());
        }
        let mut compiler = Compiler::new(self, &scene);
        compiler.given_params = Some(params);
        compiler.add(&[(source, name.into())]);
        (compiler.problems.into_iter().next()).map_or(Ok(()), |problem| Err(problem.message))
    }
}

struct Compiler<'a> {
    model: &'a mut Model,
    scene: &'a Scene,
    problems: Vec<Problem>,
    /// How many faults were found, those that only repeat one of `problems` included.
    faults: usize,
    /// Where the names of what is being compiled are looked up.
    context: Context,
    /// The name of what is being compiled, within its scope. Streams are derived from it.
    owner: SmolStr,
    /// What `create_agent` gave the agent that is being added.
    given_params: Option<Vec<(SmolStr, Value)>>,
    /// Whether the model gets the templates that no `Copy` names too, and so has every connection.
    has_every_agent: bool,
    /// How many characters the repeated formulas so far would be, written out.
    bulk: usize,
    /// The block at which objects enter each copy, once that has been worked out.
    entrances: HashMap<ScopeId, BlockId>,
    sandbox: Option<Sandbox>,
    scripts: HashMap<SmolStr, Script>,
    starts: HashMap<ScopeId, Starts>,
    /// Whether each agent that was asked about has a `Service` with `blocking`.
    blocking_agents: HashMap<ScopeId, bool>,
    /// What the formulas so far read, if only that is to be kept.
    needs: Needs,
}

/// A scope's `TimeMeasureStart` blocks, by label.
type Starts = HashMap<Option<SmolStr>, Vec<BlockId>>;

/// How many of each there were before some agents were added.
#[derive(Clone, Copy)]
struct Marks {
    scopes: usize,
    schedules: usize,
    resources: usize,
    teams: usize,
    choices: usize,
    failures: usize,
    blocks: usize,
    nodes: usize,
    links: usize,
}

impl<'a> Compiler<'a> {
    fn new(model: &'a mut Model, scene: &'a Scene) -> Self {
        Self {
            model,
            scene,
            problems: Vec::new(),
            faults: 0,
            context: Context::default(),
            owner: SmolStr::default(),
            given_params: None,
            has_every_agent: false,
            bulk: 0,
            entrances: HashMap::new(),
            sandbox: None,
            scripts: HashMap::new(),
            starts: HashMap::new(),
            blocking_agents: HashMap::new(),
            needs: Needs::default(),
        }
    }

    /// Compiles agents, each from its place in the scene and under a name.
    fn add(&mut self, agents: &[(usize, SmolStr)]) {
        let model = &*self.model;
        let marks = Marks {
            scopes: model.blueprint.scopes().len(),
            schedules: model.schedules.len(),
            resources: model.resources.len(),
            teams: model.resource_plan.teams.len(),
            choices: model.resource_plan.choices.len(),
            failures: model.resource_plan.failures.len(),
            blocks: model.blocks.len(),
            nodes: model.nodes.len(),
            links: model.links.len(),
        };
        blueprint::expand(self.scene, agents, self);
        let mut repeats = HashMap::new();
        for (section, first) in [
            (Section::Schedules, marks.schedules),
            (Section::Resources, marks.resources),
            (Section::Blocks, marks.blocks),
            (Section::Nodes, marks.nodes),
            (Section::Connections, marks.links),
        ] {
            for row in first as u32..self.model.blueprint.section(section).len() as u32 {
                self.element(ElementId { section, row }, &mut repeats);
            }
        }
        self.measures(marks);
        self.connect_joins(marks);
        self.connect_resources(marks);
        self.connect_nodes(marks);
        if self.problems.is_empty() {
            self.model.watch(marks);
            self.model.form_rotas(marks);
        }
    }

    /// Makes an element the one that names are read for, and that faults are about.
    fn turn_to_element(&mut self, id: ElementId) -> &'a Element {
        let part = &self.model.blueprint[id];
        self.context = part.context;
        self.owner = part.name.clone();
        &self.scene[part.place]
    }

    /// Compiles an element, whose row is the next of its table.
    fn element(&mut self, id: ElementId, repeats: &mut links::Repeats) {
        let element = self.turn_to_element(id);
        match &element.spec {
            Spec::Schedule(schedule) => self.schedule(element, schedule),
            Spec::Resource(resource) => self.resource(id, element, resource),
            Spec::Block(block) => self.block(id, element, block),
            Spec::Node(node) => self.node(element, node),
            Spec::Connection(connection) => self.link(element, connection, repeats),
            Spec::Note(_) | Spec::Group(_) | Spec::Bend(_) => {}
        }
    }

    /// Adds what belongs to the scene as a whole.
    fn finish(mut self) -> Result<(), Vec<Problem>> {
        self.context = Context::default();
        self.check_overrides();
        if self.problems.is_empty() && self.model.reaching_colors.is_none() {
            self.model.reaching_colors = self.model.find_reaching_colors().map(Arc::new);
        }
        self.model.listing = self.model.list_members().map(Arc::new);
        self.keep_what_is_asked_for();
        self.key_figures();
        for condition in &self.scene.expect {
            self.owner = "expect".into();
            let formula = self.number_of(condition, "expect", scope::Reach::Summary);
            self.model.expect.push(Query::new(condition.plain(), formula.expr));
        }
        let only = self.measures_of_only();
        if self.problems.is_empty() {
            let warnings = lints::all(self.model).into_iter();
            self.model.warnings = warnings.map(|warning| self.scene.locate(warning)).collect();
            if self.model.overrides.narrows_results() {
                self.model.keep_only(self.needs, only);
            }
            return Ok(());
        }
        self.problems
            .sort_by_key(|problem| problem.span.as_ref().map(|span| span.start));
        self.problems.dedup();
        Err(self
            .problems
            .into_iter()
            .map(|problem| self.scene.locate(problem))
            .collect())
    }

    fn check_overrides(&mut self) {
        let overrides = self.model.overrides.clone();
        for (name, _) in &overrides.params {
            let of_scene = self.scene.definitions().flat_map(|agent| {
                let params = agent.params.iter();
                params.map(|param| SmolStr::from(scene::qualified(&agent.name, &param.key)))
            });
            let of_copies = self.model.params.iter().map(|param| param.name.clone());
            if !of_scene.clone().chain(of_copies).any(|known| known == name) {
                let all = || {
                    let names: Vec<_> = of_scene.clone().take(30).collect();
                    format!("the scene's params are: {}", names.join(", "))
                };
                let help = did_you_mean(name, of_scene.clone()).unwrap_or_else(all);
                self.report(Problem::new(format!("there is no param `{name}` to set")).help(help));
            }
        }
        for (name, step) in overrides.clicks {
            let interactive = || {
                let nodes = self.model.elements().filter(|id| id.section == Section::Nodes);
                nodes.filter(|id| self.model.nodes[id.row as usize].mode == Mode::Interactive)
            };
            let found = self
                .model
                .find(&name)
                .filter(|id| interactive().any(|node| node == *id));
            let help = did_you_mean(&name, interactive().map(|id| self.model.name(id)));
            match found {
                Some(node) if step > 0 => self.model.inputs.push(Input {
                    step,
                    node,
                    action: InputAction::Click,
                }),
                Some(_) => self.report(Problem::new("a click needs a step from 1 on")),
                None => self.report(Problem::new(format!("`{name}` is not an interactive node")).help(help)),
            }
        }
        self.model.inputs.sort_by_key(|input| input.step);
    }
}
