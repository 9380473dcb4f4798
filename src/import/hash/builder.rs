//! The scripts that HASH's visual builder writes. Each holds an agent as JSON, which is read and never run.

use std::collections::HashMap;

use serde_json::Value;

use super::{block, json};
use crate::import::ImportError;
use crate::import::report::{Remark, Report};
use crate::scene::file::MAX_BYTES;
use crate::text::excerpt;

/// How many places that look like the agent are tried, since each try may read the whole script.
const MAX_TRIES: usize = 20;

/// Gives the text of the script that has this file name, if the project has one.
pub type Scripts<'a> = &'a dyn Fn(&str) -> Result<Option<String>, ImportError>;

/// The JSON of `const agent = {…};`.
pub fn agent_in(script: &str) -> Option<&str> {
    let starts = script.match_indices("const").filter_map(|(at, word)| {
        let rest = script[at + word.len()..].trim_start().strip_prefix("agent")?;
        let rest = rest.trim_start().strip_prefix('=')?.trim_start();
        rest.starts_with('{').then_some((&script[..at], rest))
    });
    let mut starts = starts.take(MAX_TRIES).filter(|(before, _)| !ends_in_comment(before));
    starts.find_map(|(_, rest)| {
        let mut values = serde_json::Deserializer::from_str(rest).into_iter::<serde::de::IgnoredAny>();
        values.next()?.ok()?;
        Some(&rest[..values.byte_offset()])
    })
}

fn ends_in_comment(code: &str) -> bool {
    let line = code.rsplit('\n').next().unwrap_or_default();
    line.contains("//") || code.rfind("/*") > code.rfind("*/")
}

/// The agents of an `init.json`, with those that their scripts create in place of those that only create them.
pub fn with_created(agents: Vec<Value>, scripts: Scripts, report: &mut Report) -> Result<Vec<Value>, ImportError> {
    let mut known: HashMap<String, Option<String>> = HashMap::new();
    let (mut all, mut bytes) = (Vec::new(), 0);
    for mut agent in agents {
        let (mut created, mut others) = (Vec::new(), Vec::new());
        for behavior in json::list(&agent["behaviors"]) {
            // The behaviours of libraries start with their owner, as in `@hash/`.
            let Some(name) = behavior.as_str().map(str::trim).filter(|name| !name.starts_with('@')) else {
                others.push(behavior.clone());
                continue;
            };
            if !known.contains_key(name) {
                let script = scripts(name)?;
                known.insert(name.into(), script.as_deref().and_then(agent_in).map(str::to_owned));
            }
            let Some(text) = &known[name] else {
                others.push(behavior.clone());
                continue;
            };
            bytes += text.len() as u64;
            if bytes > MAX_BYTES {
                return Err(ImportError("its agents are over the limit of 64 MB".into()));
            }
            created.push(json::parse(text, &format!("{}'s", excerpt(name)))?);
            let what = "the agent that this script creates is there from the start, and the script is not run";
            report.about(name, Remark::harmless(what));
        }
        let is_process = others.iter().any(|behavior| block::kind(behavior).is_some());
        if created.is_empty() || is_process {
            all.push(agent);
        } else {
            others.retain(|behavior| !behavior.as_str().is_some_and(|name| name.contains("remove_self")));
            if !others.is_empty() {
                agent["behaviors"] = others.into();
                all.push(agent);
            }
        }
        all.append(&mut created);
    }
    Ok(all)
}
