//! Which of the very many measures a reader is shown first.

use crate::experiment::Measured;
use crate::model::Column;
use crate::scene::Kind;

/// The measures that are worth a line for each value of `by`, and for the elements of created agents.
const MAIN_EXTRAS: [&str; 5] = ["count", "wait.mean", "through_time.mean", "time.mean", "utilization"];

/// The measures that are worth a line for each kind. Those after `|` are shown only if they are not 0.
fn worth_showing(kind: Kind) -> &'static str {
    match kind {
        Kind::Source => "count",
        Kind::Service | Kind::Seize => {
            "count wait.mean wait.p90 queue.mean queue.max | service_level balked reneged interrupted"
        }
        Kind::Sink => "count through_time.mean through_time.p90 | wait_time.mean",
        Kind::Delay | Kind::Hold | Kind::Join | Kind::Batch => "count inside.mean",
        Kind::TimeMeasureEnd => "time.mean time.p90",
        Kind::Exit => "count | undelivered",
        Kind::Resource => "utilization wait.mean queue.mean",
        Kind::Pool | Kind::TokenDelay => "value mean | lost",
        Kind::Register => "value mean",
        Kind::TokenSource | Kind::Drain | Kind::Converter | Kind::Trader | Kind::Flow => "total",
        Kind::Gate => "| fired total lost",
        Kind::End => "reached",
        _ => "",
    }
}

/// The scene's own measures, then a few for each element.
pub fn main_measures(measured: &Measured) -> Vec<String> {
    let (model, summary) = (&measured.scenario.model, &measured.summary);
    let mut names = own_measures(measured);
    for id in model.elements() {
        let (always, if_any) = worth_showing(model.kind(id))
            .split_once('|')
            .unwrap_or((worth_showing(model.kind(id)), ""));
        let name = |suffix: &str| {
            if suffix == "value" {
                model.name(id).to_owned()
            } else {
                format!("{}.{suffix}", model.name(id))
            }
        };
        names.extend(
            always
                .split_whitespace()
                .map(name)
                .filter(|name| summary.get(name).is_some()),
        );
        names.extend(
            if_any
                .split_whitespace()
                .map(name)
                .filter(|name| summary.column(name, Column::Max).is_some_and(|max| max != 0.0)),
        );
    }
    let extras = summary
        .extra_names()
        .filter(|name| MAIN_EXTRAS.contains(&name.suffix()));
    names.extend(extras.map(|name| name.text.clone()));
    if summary.mean("run.steps") != Some(model.settings.steps as f64) {
        names.push("run.steps".into());
    }
    if !model.blocks.is_empty() {
        names.push("objects.inside".into());
    }
    names
}

fn own_measures(measured: &Measured) -> Vec<String> {
    measured
        .scenario
        .model
        .measures
        .iter()
        .map(|named| named.name.to_string())
        .collect()
}

/// At most this many measures that tell most: the scene's own, those that `expect` reads, then times, loads and stocks.
pub fn headline_measures(measured: &Measured, most: usize) -> Vec<String> {
    let model = &measured.scenario.model;
    let mut names: indexmap::IndexSet<String> = own_measures(measured).into_iter().collect();
    names.extend(
        model
            .expectations()
            .iter()
            .flat_map(|query| query.reads())
            .map(|(name, _)| name.to_owned()),
    );
    let telling = [
        (Kind::End, ".reached"),
        (Kind::Sink, ".through_time.mean"),
        (Kind::Resource, ".wait.mean"),
        (Kind::Resource, ".utilization"),
        (Kind::Sink, ".count"),
        (Kind::Pool, ""),
        (Kind::Register, ""),
    ];
    for (kind, suffix) in telling {
        names.extend(
            model
                .elements()
                .filter(|id| model.kind(*id) == kind)
                .take(most)
                .map(|id| format!("{}{suffix}", model.name(id))),
        );
    }
    names.into_iter().take(most).collect()
}
