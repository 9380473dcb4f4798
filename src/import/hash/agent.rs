//! Reads one process agent: its blocks, its resources and its other fields.

use std::collections::{HashMap, HashSet};

use indexmap::IndexMap;
use serde_json::Value;

use super::block::{self, Block};
use super::part::Part;
use super::{json, legal};
use crate::formula::is_name_char;
use crate::import::draft::Names;
use crate::import::report::{Report, excerpt};
use crate::scene::{FieldType, Kind};

/// The fields of an agent that are read as a whole.
const STRUCTURE: [&str; 5] = [
    "agent_name",
    "agent_id",
    "behaviors",
    "process_labels",
    "process_parameters",
];

#[derive(Default)]
pub struct Agent {
    pub name: String,
    pub blocks: Vec<Block>,
    pub resources: Vec<Part>,
    /// The numbers on the agent that its JavaScript reads, or that objects use up.
    pub nodes: Vec<Part>,
    /// The first block with each label.
    pub labels: HashMap<String, usize>,
    pub names: Names,
}

impl Agent {
    /// Reads the agent that the scene calls `name`, and HASH `given`.
    pub fn read(name: String, given: &str, fields: &Value, names: Names, report: &mut Report) -> Self {
        let mut agent = Self {
            name,
            names,
            ..Self::default()
        };
        let (labels, parameters) = (json::list(&fields["process_labels"]), &fields["process_parameters"]);
        let behaviors = json::list(&fields["behaviors"]);
        if labels.len() != behaviors.len() {
            let (labels, behaviors) = (labels.len(), behaviors.len());
            report.about(
                given,
                format!("it has {labels} labels for {behaviors} behaviours; check how they pair up"),
            );
        }
        let mut seen = HashSet::new();
        for (index, behavior) in behaviors.iter().enumerate() {
            let Some(kind) = block::kind(behavior) else {
                let is_age = behavior.as_str().is_some_and(|name| name.starts_with("@hash/age/"));
                // Ages and the use of resources are always kept.
                if !is_age && block::library_name(behavior).as_deref() != Some("resource_data") {
                    report.about(
                        given,
                        format!("the behaviour {} cannot be carried over", json::shown(behavior)),
                    );
                }
                continue;
            };
            let written = labels.get(index).and_then(Value::as_str).unwrap_or_default();
            let label = written.trim();
            let mut block = Block {
                label: label.into(),
                ..Block::new(Part::new(kind, label))
            };
            // A label has one set of parameters, so a repeat of it would only copy them without bound.
            let is_first = seen.insert((label, kind));
            if !is_first && !label.is_empty() {
                report.about(
                    label,
                    "this label is used again, and its parameters go to the first such block",
                );
            }
            block.read(
                if is_first {
                    parameters.get(written).unwrap_or(&parameters[label])
                } else {
                    &Value::Null
                },
                report,
            );
            agent.labels.entry(label.into()).or_insert(agent.blocks.len());
            agent.blocks.push(block);
        }
        for key in parameters.as_object().into_iter().flat_map(|all| all.keys()) {
            if key != "max_resources" && !agent.labels.contains_key(key.trim()) {
                report.about(key, "no block has this label, so its parameters are left out");
            }
        }
        let resources = agent.read_resources(fields, report);
        agent.read_fields(fields, &resources, report);
        agent.wire(report);
        agent.use_up_supplies(report);
        agent
    }

    /// Takes a name, and reports it if that is not the one that HASH had.
    pub fn claim(&mut self, wanted: &str, report: &mut Report) -> String {
        let name = self.names.claim(&legal(wanted));
        if name != wanted {
            report.about(
                wanted,
                format!(
                    "that name is taken or not allowed, so this is called {}",
                    excerpt(&name)
                ),
            );
        }
        name
    }

    /// Declares the resources, and gives the agent's fields that they were.
    fn read_resources(&mut self, fields: &Value, report: &mut Report) -> HashSet<String> {
        let parameters = &fields["process_parameters"];
        let listed = parameters["max_resources"].as_object().into_iter().flatten();
        let listed = listed.filter(|(name, most)| !name.is_empty() && !most.is_null());
        let mut maxima: IndexMap<_, _> = listed.map(|(name, most)| (name.clone(), json::numeric(most))).collect();
        for block in &self.blocks {
            if let Some(resource) = &block.resource {
                let most = maxima.entry(resource.clone()).or_default();
                *most = most.or(json::numeric(&parameters[&block.label]["max_resources"]));
            }
        }
        for (field, most) in &maxima {
            let (name, units) = (self.claim(field, report), json::numeric(&fields[field]));
            match (units, *most) {
                (None, None) => report.about(&name, "the agent has no number for this resource, so its capacity is 1"),
                (Some(units), Some(most)) if units != most => {
                    report.about(
                        &name,
                        format!("its capacity is the agent's {units}, not the {most} of max_resources"),
                    );
                }
                _ => {}
            }
            self.resources
                .push(Part::new(Kind::Resource, name).with("capacity", units.or(*most).unwrap_or(1.0)));
        }
        for block in &mut self.blocks {
            if let Some(index) = block
                .resource
                .as_ref()
                .and_then(|resource| maxima.get_index_of(resource))
            {
                block.part.set("resource", self.resources[index].name.as_str());
            }
        }
        maxima.into_keys().collect()
    }

    fn read_fields(&mut self, fields: &Value, resources: &HashSet<String>, report: &mut Report) {
        let code = self.blocks.iter().flat_map(|block| {
            let fields = block.part.kind.fields().filter(|field| field.holds == FieldType::Code);
            fields.filter_map(|field| block.part.text(field.name))
        });
        let words: HashSet<_> = code
            .flat_map(|code| code.split(|c| !is_name_char(c)))
            .map(str::to_owned)
            .collect();
        let others = fields.as_object().into_iter().flatten();
        for (key, value) in others.filter(|(key, _)| !STRUCTURE.contains(&key.as_str()) && !resources.contains(*key)) {
            match value.as_f64() {
                Some(value) if !key.is_empty() && words.contains(key) => {
                    let name = self.claim(key, report);
                    self.nodes.push(Part::new(Kind::Register, name).with("value", value));
                }
                _ if value.is_null() => {}
                _ => report.about(key, "this field of the agent is no resource, and is left out"),
            }
        }
    }
}
