//! Results as JSON. They are streamed, since a large scene has millions of measures.

use std::io::{self, Write};

use serde::Serialize;
use serde::ser::{SerializeMap, Serializer};

use super::Report;
use crate::experiment::{Check, Measured};

/// Writes a report as one JSON object.
pub fn write(report: &Report, mut out: impl Write) -> io::Result<()> {
    serde_json::to_writer(&mut out, report)?;
    writeln!(out)
}

impl Serialize for Report {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let params = self.varied_params();
        let entry = |measured| Entry {
            measured,
            params: Some(&params),
        };
        if let (Self::Run(_), [measured]) = (self, self.scenarios()) {
            return Entry { measured, params: None }.serialize(serializer);
        }
        let mut map = serializer.serialize_map(None)?;
        if let Self::Tune(tuned) = self {
            map.serialize_entry("best", &tuned.best.as_ref().map(entry))?;
            map.serialize_entry("value", &tuned.value)?;
            map.serialize_entry("require", &verdicts(&tuned.checks))?;
            map.serialize_entry("tried", &tuned.trials.len())?;
            map.serialize_entry("exhaustive", &tuned.is_exhaustive)?;
        } else {
            map.serialize_entry("scenarios", &self.scenarios().iter().map(entry).collect::<Vec<_>>())?;
        }
        let warnings = self.scenarios().iter().flat_map(|measured| measured.summary.warnings());
        map.serialize_entry("warnings", &warnings.collect::<Vec<_>>())?;
        map.end()
    }
}

fn verdicts(checks: &[Check]) -> Vec<serde_json::Value> {
    checks
        .iter()
        .map(|check| serde_json::json!({"condition": check.text, "holds": check.holds}))
        .collect()
}

struct Entry<'a> {
    measured: &'a Measured,
    params: Option<&'a [&'a str]>,
}

/// A map that is written as its entries are made.
struct Entries<F>(F);

impl<F: Fn() -> I, I: Iterator<Item = (K, V)>, K: Serialize, V: Serialize> Serialize for Entries<F> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0())
    }
}

impl Serialize for Entry<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Measured { scenario, summary, .. } = self.measured;
        let mut map = serializer.serialize_map(None)?;
        if let Some(params) = self.params {
            map.serialize_entry("name", &scenario.variant.name)?;
            map.serialize_entry(
                "params",
                &Entries(|| params.iter().map(|name| (name, scenario.param(name)))),
            )?;
        }
        map.serialize_entry("runs", &summary.runs)?;
        map.serialize_entry("seed", &scenario.model.settings.seed)?;
        map.serialize_entry("measures", &Entries(|| summary.measures()))?;
        let differences = || {
            summary
                .names()
                .filter_map(|name| Some((name, self.measured.difference(name)?)))
        };
        if self.params.is_some() && differences().next().is_some() {
            map.serialize_entry("differences", &Entries(differences))?;
        }
        map.serialize_entry("warnings", &summary.warnings())?;
        map.serialize_entry("expect", &verdicts(&self.measured.checks()))?;
        if let Some(process_data) = &summary.process_data {
            map.serialize_entry("process_data", process_data)?;
        }
        map.end()
    }
}
