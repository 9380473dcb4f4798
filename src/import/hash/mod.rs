//! HASH's `init.json` and `globals.json`.

mod agent;
mod block;
mod globals;
mod json;
mod output;
mod part;
mod supplies;
mod wiring;

use std::collections::HashMap;

use serde_json::Value;

use self::agent::Agent;
use super::draft::Names;
use super::report::{Report, excerpt};
use super::{ImportError, Imported, MAX_ELEMENTS, trial};

use crate::scene::spec::Formula;
use crate::scene::{BUILT_IN_NAMES, Kind, MAIN};

const LONGEST_NAME: usize = 200;

/// The process agents of a simulation. A lone one is the top level of the scene.
#[derive(Default)]
struct Project {
    /// Each global's name, and its value unless that is left out.
    params: Vec<(String, Option<Formula>)>,
    agents: Vec<Agent>,
    report: Report,
}

pub(super) fn convert(init: &str, globals: Option<&str>) -> Result<Imported, ImportError> {
    let init = json::parse(init, "its")?;
    let all = init.as_array().map_or(std::slice::from_ref(&init), Vec::as_slice);
    if all
        .iter()
        .map(|agent| 1 + json::list(&agent["behaviors"]).len())
        .sum::<usize>()
        > MAX_ELEMENTS
    {
        return Err(ImportError::too_many());
    }
    let is_process = |agent: &Value| {
        json::list(&agent["behaviors"])
            .iter()
            .any(|name| block::kind(name).is_some())
    };
    let count = all.iter().filter(|agent| is_process(agent)).count();
    if count == 0 {
        return Err(ImportError(
            "it is not the init.json of a HASH process model: no agent has a behaviour such as \
             `@hash/process/source.js` in its `behaviors`"
                .into(),
        ));
    }
    let mut project = Project::default();
    let mut top = name_space();
    let globals = json::parse(
        globals.filter(|globals| !globals.is_empty()).unwrap_or("{}"),
        "globals.json's",
    )?;
    let other_globals = project.read_globals(globals, &mut top)?;
    let (mut addresses, mut lower_case) = (HashMap::new(), name_space());
    lower_case.claim("hash");
    for (index, fields) in all.iter().enumerate() {
        let aliases = ["agent_name", "agent_id"].map(|key| fields[key].as_str().filter(|name| !name.is_empty()));
        let given = aliases[0]
            .or(aliases[1])
            .map_or_else(|| format!("agent_{}", index + 1), str::to_owned);
        if !is_process(fields) {
            let behaviors: Vec<_> = json::list(&fields["behaviors"]).iter().map(json::shown).collect();
            let message = format!(
                "this agent has no process blocks, and is left out with its behaviours [{}]",
                behaviors.join(", ")
            );
            project.report.about(&given, message);
            continue;
        }
        let (name, names) = if count == 1 {
            (MAIN.to_owned(), std::mem::take(&mut top))
        } else {
            // Addresses match in any letter case, so names must differ by more than that.
            let wanted = legal(&given);
            let unique = lower_case.claim(&wanted.to_lowercase());
            let name = top.claim(if unique == wanted.to_lowercase() {
                &wanted
            } else {
                &unique
            });
            if name != given {
                project
                    .report
                    .about(&given, format!("this agent is now called {}", excerpt(&name)));
            }
            (name, name_space())
        };
        for alias in aliases.into_iter().flatten() {
            addresses.entry(alias.to_lowercase()).or_insert(project.agents.len());
        }
        project
            .agents
            .push(Agent::read(name, &given, fields, names, &mut project.report));
    }
    project.address_exits(&addresses);
    project.copy_into_code(&other_globals);
    let text = trial::sound_text(&mut project)?;
    Ok(Imported {
        text,
        notes: project.report.into_lines(),
    })
}

impl Project {
    /// Points each exit at the names that its agent and its `Enter` have in the scene.
    fn address_exits(&mut self, addresses: &HashMap<String, usize>) {
        for agent in 0..self.agents.len() {
            for block in 0..self.agents[agent].blocks.len() {
                let exit = &self.agents[agent].blocks[block];
                let Some(to) = exit.to.as_ref().filter(|_| exit.part.kind == Kind::Exit) else {
                    continue;
                };
                let Some(target) = addresses.get(&to.to_lowercase()).map(|target| &self.agents[*target]) else {
                    let message = format!(
                        "{} is no agent of the scene, so its objects are not delivered",
                        excerpt(to)
                    );
                    self.report.about(&exit.part.name, message);
                    continue;
                };
                let enter = exit.ways.first().and_then(|(_, label)| target.labels.get(label));
                let enter = enter.map(|enter| target.blocks[*enter].part.name.clone());
                let name = target.name.clone();
                let part = &mut self.agents[agent].blocks[block].part;
                part.set("to", name);
                enter.into_iter().for_each(|enter| part.set("next_block", enter));
            }
        }
    }
}

fn name_space() -> Names {
    let mut names = Names::default();
    BUILT_IN_NAMES.iter().for_each(|name| drop(names.claim(name)));
    names
}

/// A text without the characters that a name cannot have.
fn legal(name: &str) -> String {
    name.chars()
        .take(LONGEST_NAME)
        .map(|c| if matches!(c, '.' | '`') { '_' } else { c })
        .collect()
}
