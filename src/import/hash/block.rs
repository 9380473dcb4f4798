//! Turns one behaviour and its parameters into a block.

use serde_json::Value;

use super::json;
use super::part::Part;
use crate::import::report::{Remark, Report};
use crate::scene::{FieldType, Kind};
use crate::text::excerpt;

const CLOCKS: &[&str] = &["rate", "frequency"];
const TEMPLATES: &[&str] = &["template", "code_template"];
const TIMES: &[&str] = &["time", "uniform_time", "triangular_time", "code_time"];
const CONDITIONS: &[&str] = &["condition_field", "true_chance", "code_condition"];
const ADDRESSES: &[&str] = &["to", "to_field", "to_code"];
/// Parameters of which a block takes one, with the one that wins first.
const ALTERNATIVES: [&[&str]; 5] = [CLOCKS, TEMPLATES, TIMES, CONDITIONS, ADDRESSES];
/// The names that earlier versions of the library had for some parameters.
const OLDER_NAMES: [(Kind, &str, &str); 4] = [
    (Kind::SelectOutput, "a_chance", "true_chance"),
    (Kind::Sink, "count", "record_count"),
    (Kind::Sink, "time", "record_through_time"),
    (Kind::Sink, "wait_times", "record_wait_times"),
];
const KINDS: [(&str, Kind); 11] = [
    ("source", Kind::Source),
    ("sink", Kind::Sink),
    ("delay", Kind::Delay),
    ("seize", Kind::Seize),
    ("release", Kind::Release),
    ("service", Kind::Service),
    ("select_output", Kind::SelectOutput),
    ("exit", Kind::Exit),
    ("enter", Kind::Enter),
    ("time_measure_start", Kind::TimeMeasureStart),
    ("time_measure_end", Kind::TimeMeasureEnd),
];

pub struct Block {
    pub part: Part,
    /// Its entry in `process_labels`.
    pub label: String,
    /// The fields that name another block, each with that block's label.
    pub ways: Vec<(&'static str, String)>,
    /// The agent's field that it seizes or releases.
    pub resource: Option<String>,
    /// The agent that an exit sends to.
    pub to: Option<String>,
}

/// The name of a behaviour of the process library, without its folder and its ending.
pub fn library_name(behavior: &Value) -> Option<String> {
    let path = behavior.as_str()?.trim().to_lowercase();
    // HASH's own manual has `processs`, and a fork of the library has another owner.
    let (folder, file) = path.rsplit_once('/')?;
    folder
        .rsplit('/')
        .next()?
        .starts_with("process")
        .then(|| file.trim_end_matches(".js").to_owned())
}

/// Whether a behaviour is the one that counts the agent's steps in `age`.
pub fn is_age(behavior: &Value) -> bool {
    behavior.as_str().is_some_and(|name| name.starts_with("@hash/age/"))
}

/// The block that a behaviour is, if it is one.
pub fn kind(behavior: &Value) -> Option<Kind> {
    let name = library_name(behavior)?;
    KINDS.iter().find(|entry| entry.0 == name).map(|entry| entry.1)
}

impl Block {
    pub fn new(part: Part) -> Self {
        Self {
            part,
            label: String::new(),
            ways: Vec::new(),
            resource: None,
            to: None,
        }
    }

    pub fn read(&mut self, parameters: &Value, report: &mut Report) {
        let given = parameters.as_object().into_iter().flatten();
        for (key, value) in given.filter(|(key, value)| !value.is_null() && *value != "" && *key != "max_resources") {
            let older = OLDER_NAMES
                .iter()
                .find(|name| name.0 == self.part.kind && name.1 == key);
            let key = match older {
                Some((_, _, newer)) if parameters[newer].is_null() => {
                    report.general(Remark::assumed(format!("`{key}` is an older name of `{newer}`")));
                    *newer
                }
                _ => key.as_str(),
            };
            if !self.set(key, value) {
                let what = format!(
                    "its parameter {} with the value {} is left out",
                    excerpt(key),
                    json::shown(value)
                );
                report.about(
                    &self.part.name,
                    Remark::changes(what, "the block acts as if it had none"),
                );
            }
        }
        for fields in ALTERNATIVES {
            let given: Vec<_> = fields.iter().filter(|field| self.part.has(field)).collect();
            for loser in given.iter().skip(1) {
                self.part.remove(loser);
                report.about(
                    &self.part.name,
                    Remark::harmless(format!("`{}` wins over `{loser}`, which is left out", given[0])),
                );
            }
        }
        self.complete(report);
    }

    /// Sets a field, and tells whether the block has one of that name and type.
    fn set(&mut self, key: &str, value: &Value) -> bool {
        let Some(field) = self.part.kind.field(key) else {
            return false;
        };
        let formula = |value: &Value| json::numeric(value).map(Value::from);
        let checked = match (field.holds, value) {
            (FieldType::Flag, Value::Bool(false)) => return true,
            (FieldType::Flag, Value::Bool(true)) => Some(value.clone()),
            (FieldType::Formula, _) if key == "frequency" => {
                json::numeric(value).filter(|gap| *gap > 0.0).map(Value::from)
            }
            // HASH has no repeated blocks.
            (FieldType::Formula, _) if key != "choose" => formula(value),
            (FieldType::Formulas(Some(length)), Value::Array(items)) if items.len() == length => {
                items.iter().map(formula).collect()
            }
            (FieldType::Template, Value::Object(fields)) if fields.is_empty() => return true,
            (FieldType::Template, Value::Object(_)) => Some(value.clone()),
            (FieldType::Text | FieldType::Code | FieldType::Block | FieldType::Resource, Value::String(text)) => {
                match key {
                    "resource" => self.resource = Some(text.clone()),
                    "to" => self.to = Some(text.clone()),
                    _ if key.ends_with("_block") => self.ways.push((field.name, text.trim().to_owned())),
                    _ => {}
                }
                Some(value.clone())
            }
            _ => None,
        };
        checked.map(|value| self.part.set(field.name, value)).is_some()
    }

    /// Stands in for the fields that the block needs and lacks.
    pub fn complete(&mut self, report: &mut Report) {
        let part = &mut self.part;
        if part.kind.field("resource").is_some() && !part.has("resource") {
            part.kind = Kind::Delay;
            report.about(
                &part.name,
                Remark::changes("it has no resource and is now a delay", "no object queues for it"),
            );
        }
        let (needed, field, value, remark): (&[&str], _, _, _) = match part.kind {
            Kind::Source => (
                CLOCKS,
                "rate",
                0,
                Remark::changes("it has no rate or frequency", "it makes nothing"),
            ),
            Kind::Delay | Kind::Service => (TIMES, "time", 0, Remark::changes("it has no time", "it takes none")),
            Kind::SelectOutput => (
                CONDITIONS,
                "true_chance",
                1,
                Remark::changes("it has no condition", "every object takes its true way"),
            ),
            Kind::Exit if !ADDRESSES.iter().any(|field| part.has(field)) => {
                part.kind = Kind::Sink;
                return report.about(
                    &part.name,
                    Remark::changes("it has no address and is now a sink", "its objects end there"),
                );
            }
            _ => return,
        };
        if !needed.iter().any(|field| part.has(field)) {
            part.set(field, value);
            report.about(&part.name, remark);
        }
    }
}
