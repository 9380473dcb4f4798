//! Turns a scene into a model, and finds all of its faults on the way.

mod blocks;
mod colors;
mod declare;
mod formulas;
mod labels;
mod links;
mod lints;
mod nodes;
mod resources;
mod scope;
mod shortcuts;
mod watch;
mod words;

use std::sync::Arc;

use smol_str::SmolStr;

pub use self::declare::name_fault;
pub use self::links::{can_end, can_start};
pub(crate) use self::lints::idle_trigger;
pub(super) use self::words::Vocabulary;
use super::*;
use crate::formula::did_you_mean;
use crate::scene::{MAX_PROBLEMS, Span};
use crate::script::{Sandbox, Script};

pub(super) fn model(scene: Arc<Scene>, overrides: &Overrides) -> Result<Model, Vec<Problem>> {
    let (settings, mut problems) = Settings::of(&scene, overrides);
    problems.extend(scene.problems.iter().cloned());
    let mut blank = Model {
        scene: Arc::clone(&scene),
        settings,
        overrides: overrides.clone(),
        ..Model::default()
    };
    blank.colors = colors::of_scene(&scene, &mut problems);
    let instances = |with_templates: bool| -> Vec<_> {
        let agents = scene
            .agents
            .iter()
            .enumerate()
            .filter(|(_, agent)| with_templates || !agent.template);
        agents
            .map(|(source, agent)| Instance {
                source,
                name: agent.name.clone(),
                params: None,
            })
            .collect()
    };

    // Templates are checked as if they ran, and then left out.
    let mut whole = blank.clone();
    let mut compiler = Compiler::new(&mut whole, &scene);
    compiler.problems = problems;
    compiler.add(instances(true));
    compiler.finish()?;
    if scene.agents.iter().all(|agent| !agent.template) {
        return Ok(whole);
    }
    blank.reaching_colors = whole.reaching_colors.clone();
    blank.fields = whole.fields.clone();
    let mut compiler = Compiler::new(&mut blank, &scene);
    compiler.add(instances(false));
    compiler.finish()?;
    for row in 0..blank.nodes.len() as u32 {
        if let Some(id) = whole
            .find(blank.name(NodeId(row)))
            .filter(|id| whole.nodes[id.row as usize].mode == Mode::Passive)
        {
            blank.nodes[NodeId(row)].mode = whole.nodes[id.row as usize].mode;
        }
    }
    blank
        .economy
        .automatic_movers
        .retain(|node| blank.nodes[*node].mode == Mode::Automatic);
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
        let source = scene
            .agents
            .iter()
            .position(|agent| agent.template && agent.name.to_lowercase() == template.to_lowercase());
        let source = source.ok_or_else(|| format!("there is no template `{template}`"))?;
        let is_template = scene
            .agents
            .iter()
            .any(|agent| agent.name.to_lowercase() == name.to_lowercase());
        if is_template || self.agents[AgentId::MAIN].names.contains_key(name) {
            return Err(format!("the name `{name}` is already used"));
        }
        let elements: usize = self.heads.iter().map(Vec::len).sum();
        if elements + self.agents.len() + self.params.len() + self.measures.len() > scene::MAX_ELEMENTS {
            return Err("the model has grown past the limit of 200,000 elements".into());
        }
        let mut compiler = Compiler::new(self, &scene);
        compiler.add(vec![Instance {
            source,
            name: name.into(),
            params: Some(params),
        }]);
        compiler
            .problems
            .into_iter()
            .next()
            .map_or(Ok(()), |problem| Err(problem.message))
    }
}

/// An agent to compile.
struct Instance {
    source: usize,
    name: SmolStr,
    /// What `create_agent` gave a copy of a template.
    params: Option<Vec<(SmolStr, Value)>>,
}

struct Compiler<'a> {
    model: &'a mut Model,
    scene: &'a Scene,
    problems: Vec<Problem>,
    agent: AgentId,
    /// The name of what is being compiled, within its agent. Streams are derived from it.
    owner: SmolStr,
    sandbox: Option<Sandbox>,
    scripts: HashMap<SmolStr, Script>,
    starts: HashMap<AgentId, Starts>,
}

/// An agent's `TimeMeasureStart` blocks, by label.
type Starts = HashMap<Option<SmolStr>, Vec<BlockId>>;

/// How many of each there were before some agents were added.
#[derive(Clone, Copy)]
struct Marks {
    resources: usize,
    blocks: usize,
    nodes: usize,
    links: usize,
}

impl<'a> Compiler<'a> {
    fn new(model: &'a mut Model, scene: &'a Scene) -> Self {
        let (owner, scripts, starts) = Default::default();
        Self {
            model,
            scene,
            problems: Vec::new(),
            agent: AgentId::MAIN,
            owner,
            sandbox: None,
            scripts,
            starts,
        }
    }

    fn add(&mut self, instances: Vec<Instance>) {
        let model = &*self.model;
        let marks = Marks {
            resources: model.resources.len(),
            blocks: model.blocks.len(),
            nodes: model.nodes.len(),
            links: model.links.len(),
        };
        let agents: Vec<_> = instances.iter().map(|instance| self.declare(instance)).collect();
        for (agent, instance) in agents.iter().zip(instances) {
            self.agent = *agent;
            self.params(instance.params);
        }
        let steps: [fn(&mut Self); 6] = [
            Self::schedules,
            Self::resources,
            Self::blocks,
            Self::nodes,
            Self::links,
            Self::measures,
        ];
        for step in steps {
            for agent in &agents {
                self.agent = *agent;
                step(self);
            }
        }
        self.connect_resources(marks);
        self.connect_nodes(marks);
        if self.problems.is_empty() {
            self.model.watch(marks);
        }
    }

    /// Adds what belongs to the scene as a whole.
    fn finish(mut self) -> Result<(), Vec<Problem>> {
        self.agent = AgentId::MAIN;
        self.check_overrides();
        if self.problems.is_empty() && self.model.reaching_colors.is_none() {
            self.model.reaching_colors = self.model.find_reaching_colors().map(Arc::new);
        }
        for item in &self.scene.expect {
            self.owner = "expect".into();
            let formula = self.formula_of(item, "expect", scope::Reach::Summary);
            self.model.expect.push(Query {
                text: item.plain(),
                expr: formula.expr,
            });
        }
        if self.problems.is_empty() {
            self.model.warnings = lints::all(self.model);
            return Ok(());
        }
        self.problems
            .sort_by_key(|problem| problem.span.as_ref().map(|span| span.start));
        self.problems.dedup();
        Err(self.problems)
    }

    fn check_overrides(&mut self) {
        let overrides = self.model.overrides.clone();
        for (name, _) in &overrides.params {
            let names = self.model.params.iter().map(|param| param.name.as_str());
            if !names.clone().any(|known| known == name) {
                let all = || {
                    format!(
                        "the scene's params are: {}",
                        names.clone().take(30).collect::<Vec<_>>().join(", ")
                    )
                };
                let help = did_you_mean(name, names.clone()).unwrap_or_else(all);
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

    fn is_full(&self) -> bool {
        self.problems.len() >= MAX_PROBLEMS
    }

    fn report(&mut self, problem: Problem) {
        if !self.is_full() {
            self.problems.push(problem);
        }
    }

    fn error(&mut self, span: &Span, message: impl Into<String>) {
        self.report(Problem::at(span, message));
    }

    /// The agent being compiled, as the scene has it.
    fn source(&self) -> &'a scene::Agent {
        &self.scene.agents[self.model.agents[self.agent].source]
    }

    /// Reports a field that an element must have, unless it had one that was at fault.
    fn missing(&mut self, element: &Element, what: &str) {
        if !element.damaged {
            let name = if element.name.is_empty() {
                element.kind.word()
            } else {
                &element.name
            };
            self.error(&element.name_span, format!("`{name}` needs {what}"));
        }
    }

    /// The one of these fields that an element has.
    fn one_of(&mut self, element: &Element, fields: &[&'static str], is_required: bool) -> Option<&'static str> {
        let mut given = fields.iter().filter_map(|field| Some((*field, element.get(field)?)));
        let first = given.next().map(|(field, _)| field);
        match (first, given.next()) {
            (Some(first), Some((second, item))) => {
                let message = format!("`{}` has both `{first}` and `{second}`", element.name);
                self.report(Problem::at(&item.span, message).help("keep one of them".to_owned()));
            }
            (None, _) if is_required => self.missing(element, &format!("one of `{}`", fields.join("`, `"))),
            _ => {}
        }
        first
    }

    /// The element that a field names, if `fits` accepts its kind.
    fn named(&mut self, item: &scene::Item, what: &str, fits: impl Fn(Kind) -> bool) -> Option<ElementId> {
        self.named_at(item.text().unwrap_or_default(), &item.span, what, fits)
    }

    fn takes_objects_from_here(&self, block: ElementId) -> bool {
        self.model.agent_of(block) == self.agent && !matches!(self.model.kind(block), Kind::Source | Kind::Enter)
    }

    fn named_at(&mut self, name: &str, span: &Span, what: &str, fits: impl Fn(Kind) -> bool) -> Option<ElementId> {
        let model = &*self.model;
        let parts: smallvec::SmallVec<[&str; 2]> = name.split('.').map(|part| part.trim_matches('`')).collect();
        let problem = match model.lookup(self.agent, &parts) {
            Some((Symbol::Element(id), [])) if fits(model.kind(id)) => return Some(id),
            _ if self.is_full() => return None,
            Some((Symbol::Element(id), [])) => {
                let kind = model.kind(id).title().to_lowercase();
                Problem::at(span, format!("`{name}` is a {kind}, but this must be a {what}"))
            }
            _ => {
                let own = format!("{}.", model.agents[self.agent].name);
                let names = model
                    .elements()
                    .filter(|id| fits(model.kind(*id)) && (what != "block" || self.takes_objects_from_here(*id)))
                    .map(|id| model.name(id));
                let names = names.map(|name| name.strip_prefix(&own).unwrap_or(name));
                let can_be_named = |name: &&str| model.lookup(self.agent, &Vec::from_iter(name.split('.'))).is_some();
                let help = did_you_mean(name, names.filter(can_be_named));
                Problem::at(span, format!("there is no {what} `{name}`")).help(help)
            }
        };
        self.report(problem);
        None
    }
}
