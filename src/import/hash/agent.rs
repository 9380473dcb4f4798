//! Reads one process agent: its blocks, its resources and its other fields.

use std::collections::{HashMap, HashSet};

use indexmap::IndexMap;
use serde_json::Value;

use super::block::{self, Block};
use super::part::Part;
use super::{json, legal};
use crate::import::draft::Names;
use crate::import::report::{Remark, Report};
use crate::scene::Kind;
use crate::text::excerpt;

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
                Remark::assumed(format!(
                    "its {labels} labels belong to its {behaviors} behaviours in order, from the first"
                )),
            );
        }
        let mut seen = HashSet::new();
        for (index, behavior) in behaviors.iter().enumerate() {
            let Some(kind) = block::kind(behavior) else {
                // Ages and the use of resources are always kept.
                if !block::is_age(behavior) && block::library_name(behavior).as_deref() != Some("resource_data") {
                    report.about(
                        given,
                        Remark::changes(
                            format!("the behaviour {} cannot be carried over", json::shown(behavior)),
                            "nothing that it does happens",
                        ),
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
                    Remark::changes(
                        "this label is used again",
                        "only the first such block has its parameters",
                    ),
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
                report.about(
                    key,
                    Remark::harmless("no block has this label, and its parameters are left out"),
                );
            }
        }
        let resources = agent.read_resources(fields, report);
        agent.read_code(fields, &resources, report);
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
                Remark::harmless(format!(
                    "that name is taken or not allowed, so this is called {}",
                    excerpt(&name)
                )),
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
                (None, None) => report.about(
                    &name,
                    Remark::changes(
                        "the agent has no number for this resource",
                        "it serves one object at a time",
                    ),
                ),
                (Some(units), Some(most)) if units != most => {
                    report.about(
                        &name,
                        Remark::changes(
                            format!("its capacity is the agent's {units} and not the {most} of max_resources"),
                            format!("its utilization is a share of {units}"),
                        ),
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
}
