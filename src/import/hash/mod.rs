//! HASH's `init.json` and `globals.json`.

mod agent;
mod block;
mod builder;
mod code;
mod globals;
mod json;
mod output;
mod part;
mod supplies;
mod wiring;

use std::collections::HashMap;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use serde_json::Value;

use self::agent::Agent;
use self::builder::Scripts;
pub(super) use self::builder::agent_in;
use super::draft::Names;
use super::report::{Remark, Report};
use super::{ImportError, Imported, MAX_ELEMENTS, content, trial};
use crate::scene::spec::Formula;
use crate::scene::{Kind, MAIN, file};
use crate::text::excerpt;

const LONGEST_NAME: usize = 200;

/// The process agents of a simulation. A lone one is the top level of the scene.
#[derive(Default)]
struct Project {
    /// Each global's name, and its value unless that is left out.
    params: Vec<(String, Option<Formula>)>,
    agents: Vec<Agent>,
    report: Report,
}

/// Converts the JSON of some agents, with the globals and scripts of the project whose folder it was found in.
pub(super) fn convert_project(init: &str, folder: &Path) -> Result<Imported, ImportError> {
    let is_in_behaviors = folder.canonicalize().is_ok_and(|folder| folder.ends_with("behaviors"));
    let folders = [folder.to_owned(), folder.join("..")];
    let globals = first_of("globals.json", &folders[..1 + usize::from(is_in_behaviors)])?;
    let scripts = |name: &str| match Path::new(name).file_name().and_then(|name| name.to_str()) {
        Some(name) if name.ends_with(".js") => first_of(name, &[folder.to_owned(), folder.join("behaviors")]),
        _ => Ok(None),
    };
    convert(init, globals.as_deref().map(content).transpose()?, &scripts)
}

/// The text of the file with this name, in the first of the folders that has one.
fn first_of(name: &str, folders: &[PathBuf]) -> Result<Option<String>, ImportError> {
    for folder in folders {
        match file::read_text(&folder.join(name)) {
            Ok(text) => return Ok(Some(text)),
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {}
            Err(error) => return Err(ImportError(format!("the {name} beside it cannot be read: {error}"))),
        }
    }
    Ok(None)
}

pub(super) fn convert(init: &str, globals: Option<&str>, scripts: Scripts) -> Result<Imported, ImportError> {
    let mut project = Project::default();
    let written = match json::parse(init, "its")? {
        Value::Array(agents) => agents,
        agent => vec![agent],
    };
    let all = builder::with_created(written, scripts, &mut project.report)?;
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
             `@hash/process/source.js` in its `behaviors`, or one that names a script of the visual builder \
             beside it"
                .into(),
        ));
    }
    let mut top = Names::with_built_ins();
    let globals = json::parse(
        globals.filter(|globals| !globals.is_empty()).unwrap_or("{}"),
        "globals.json's",
    )?;
    let other_globals = project.read_globals(globals, &mut top)?;
    let (mut addresses, mut lower_case) = (HashMap::new(), Names::with_built_ins());
    lower_case.claim("hash");
    for (index, fields) in all.iter().enumerate() {
        let aliases = ["agent_name", "agent_id"].map(|key| fields[key].as_str().filter(|name| !name.is_empty()));
        let given = aliases[0]
            .or(aliases[1])
            .map_or_else(|| format!("agent_{}", index + 1), str::to_owned);
        if !is_process(fields) {
            let behaviors: Vec<_> = json::list(&fields["behaviors"]).iter().map(json::shown).collect();
            let what = format!(
                "this agent has no process blocks, and is left out with its behaviours [{}]",
                behaviors.join(", ")
            );
            let remark = match behaviors.is_empty() {
                true => Remark::harmless("this agent has no behaviours, and is left out"),
                false => Remark::changes(what, "nothing that they do happens"),
            };
            project.report.about(&given, remark);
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
                project.report.about(
                    &given,
                    Remark::harmless(format!("this agent is now called {}", excerpt(&name))),
                );
            }
            (name, Names::with_built_ins())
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
    let scene = trial::make_sound(&mut project)?;
    Ok(Imported::new("HASH", scene.text, project.report))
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
                    let what = format!("{} is no agent of the scene", excerpt(to));
                    self.report
                        .about(&exit.part.name, Remark::changes(what, "its objects are not delivered"));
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

/// A text without the characters that a name cannot have.
fn legal(name: &str) -> String {
    name.chars()
        .take(LONGEST_NAME)
        .map(|c| if matches!(c, '.' | '`') { '_' } else { c })
        .collect()
}
