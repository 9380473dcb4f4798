//! Gives every name of an agent its index, and compiles its params and measures.

use super::scope::Reach;
use super::*;
use crate::formula::Expr;
use crate::scene::BUILT_IN_NAMES;

/// Why a text cannot be a name, if it cannot.
pub fn name_fault(name: &str) -> Option<String> {
    if name.is_empty() || name.contains(['.', '`']) {
        return Some("a name is not empty, and has no dot or backtick".into());
    }
    BUILT_IN_NAMES
        .contains(&name)
        .then(|| format!("`{name}` is a built-in name; choose another"))
}

impl Compiler<'_> {
    pub(super) fn declare(&mut self, instance: &Instance) -> AgentId {
        let (id, source) = (
            AgentId(self.model.agents.len() as u32),
            &self.scene.agents[instance.source],
        );
        let (name, first_param) = (
            instance.name.clone(),
            self.model.agents.last().map_or(0, |last| last.params.end),
        );
        let address = name.to_lowercase();
        if address == "hash" {
            self.error(
                &source.name_span,
                "no agent may be called `hash`, which is where `create_agent` is sent",
            );
        } else if self.model.addresses.insert(address, id).is_some() {
            self.error(
                &source.name_span,
                format!("the name `{name}` is already used by an agent, in some letter case"),
            );
        }
        self.model.agents.push(AgentSpec {
            name: name.clone(),
            source: instance.source,
            names: HashMap::with_capacity(source.elements.len()),
            params: first_param..first_param + source.params.len(),
            elements: Default::default(),
        });
        if id != AgentId::MAIN {
            self.declare_name(AgentId::MAIN, &name, &source.name_span, Symbol::Agent);
        }
        for (param, index) in source.params.iter().zip(first_param..) {
            self.declare_name(id, &param.key, &param.key_span, Symbol::Param(index));
        }
        let before = self.model.heads.each_ref().map(|heads| heads.len() as u32);
        for (position, element) in source.elements.iter().enumerate() {
            let section = element.kind.section();
            let Some(heads) = self.model.heads.get(section as usize) else {
                break;
            };
            let symbol = Symbol::Element(ElementId {
                section,
                row: heads.len() as u32,
            });
            let name = if section.is_map() || element.get("name").is_some() {
                self.declare_name(id, &element.name, &element.name_span, symbol);
                self.model.qualify(id, &element.name)
            } else {
                [
                    element.text("from").unwrap_or_default(),
                    element.text("to").unwrap_or_default(),
                ]
                .join(" → ")
                .into()
            };
            self.model.heads[section as usize].push(Head {
                name,
                kind: element.kind,
                agent: id,
                position,
            });
        }
        self.model.agents[id].elements = std::array::from_fn(|at| before[at]..self.model.heads[at].len() as u32);
        for measure in &source.measures {
            self.declare_name(
                id,
                &measure.key,
                &measure.key_span,
                Symbol::Measure(self.model.measures.len()),
            );
            let formula = Formula {
                expr: Expr::Number(0.0),
                stream: Formula::NO_STREAM,
                site: 0,
            };
            self.model.measures.push(Named {
                name: self.model.qualify(id, &measure.key),
                formula,
            });
        }
        for slider in source
            .sliders
            .iter()
            .filter(|slider| source.params.iter().all(|param| param.key != slider.key))
        {
            let help = did_you_mean(&slider.key, source.params.iter().map(|param| &param.key));
            self.report(Problem::at(&slider.key_span, format!("there is no param `{}`", slider.key)).help(help));
        }
        id
    }

    fn declare_name(&mut self, agent: AgentId, name: &SmolStr, span: &Span, symbol: Symbol) {
        if let Some(fault) = name_fault(name) {
            self.error(span, fault);
        }
        if self.model.agents[agent].names.try_insert(name.clone(), symbol).is_err() {
            let help =
                "params, schedules, resources, blocks, nodes, connections, agents and measures share their names";
            self.report(Problem::at(span, format!("the name `{name}` is already used")).help(help.to_owned()));
        }
    }

    pub(super) fn params(&mut self, given: Option<Vec<(SmolStr, Value)>>) {
        let source = self.source();
        for param in &source.params {
            self.owner = param.key.clone();
            let (name, reach) = (self.model.qualify(self.agent, &param.key), Reach::Params);
            let flag_name = scene::qualified(&source.name, &param.key);
            let flag = self
                .model
                .overrides
                .params
                .iter()
                .rfind(|flag| flag.0 == flag_name)
                .map(|flag| flag.1.clone());
            let mut formula = match flag {
                Some(text) => self.flag_formula(&text, reach),
                None => self.formula_of(&param.value, "value", reach),
            };
            match &given {
                Some(given) => {
                    if let Some((_, value)) = given.iter().find(|field| field.0 == param.key) {
                        formula.expr = Expr::from_value(value.clone());
                    }
                }
                // Each copy may have other params, so a template's own settle nothing.
                None if source.template => formula.expr = Expr::Read(Read::Step),
                None => {}
            }
            self.model.params.push(Named { name, formula });
        }
    }

    pub(super) fn measures(&mut self) {
        for measure in &self.source().measures {
            self.owner = measure.key.clone();
            if let Some(&Symbol::Measure(index)) = self.model.agents[self.agent].names.get(&measure.key) {
                self.model.measures[index].formula = self.formula_of(&measure.value, "value", Reach::Measures(index));
            }
        }
    }
}
