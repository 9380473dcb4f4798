//! The report as one HTML page, which loads nothing and runs nothing.

mod across_runs;
mod caption;
mod markup;
mod plot;
mod sweep;
mod tune;

use std::io::{self, Write};

use indexmap::IndexMap;
use markup::{escape, group, notice, section, table};

use super::number::evidence;
use super::{Report, table as text};
use crate::diagram::{Diagram, Palette};
use crate::experiment::Measured;
use crate::model::grouped;
use crate::scene::{Scene, qualified};

/// How many measures get a card and a plot.
const HEADLINES: usize = 6;
/// How many scenarios a warning names, and how many kinds of warning are shown.
const NAMED: usize = 4;
const MOST_NOTICES: usize = 30;
const MOST_DRAWN: usize = 1000;
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; font-src data:";

/// Writes a report as a page. It holds no date or path, so the same findings give the same bytes.
pub fn write(report: &Report, mut out: impl Write) -> io::Result<()> {
    let (scene, all) = (report.scene(), report.scenarios());
    let title = escape(
        scene
            .map(|scene| &*scene.title)
            .filter(|title| !title.is_empty())
            .unwrap_or("Simulation report"),
    );
    let about = escape(scene.map_or("", |scene| &scene.about));
    let scope = all.first().map(text::scope).unwrap_or_default();
    let scope = if all.len() > 1 {
        format!("{} scenarios, each with {scope}", grouped(all.len() as u64))
    } else {
        scope
    };
    let findings = match report {
        Report::Run(_) => all.iter().map(across_runs::sections).collect(),
        Report::Sweep(_) => sweep::sections(report),
        Report::Tune(tuned) => tune::section(tuned) + &all.iter().map(across_runs::sections).collect::<String>(),
    };
    writeln!(
        out,
        "<!doctype html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <meta http-equiv=\"Content-Security-Policy\" content=\"{POLICY}\">\n\
         <title>{title}</title>\n<style>\n{style}</style></head><body>\n\
         <header><h1>{title}</h1><p>{about}</p>{scope}</header>\n{notices}{findings}{model}{inputs}\
         <footer>Made by Flowgate {version}. The same scene, inputs and seed give the same numbers.</footer></body></html>",
        style = include_str!("style.css"),
        scope = markup::note(&scope),
        notices = faults(report) + &notices(all),
        model = scene.map(diagram).unwrap_or_default(),
        inputs = all.first().map(|first| inputs(report, first)).unwrap_or_default(),
        version = env!("CARGO_PKG_VERSION"),
    )
}

/// The scenarios that have no results, and the warnings about the experiment as a whole.
fn faults(report: &Report) -> String {
    let stopped = report.stopped().iter().take(MOST_NOTICES);
    let stopped = stopped.map(|stopped| notice("bad", "No results:", &format!("{}.", stopped.problem().message)));
    let warnings = report.warnings().iter();
    let warnings = warnings.map(|warning| notice("", &format!("Warning ({}).", warning.code), &warning.message));
    stopped.chain(warnings).collect()
}

/// Warnings and false expectations, then the expectations that hold throughout.
fn notices(all: &[Measured]) -> String {
    let mut found = IndexMap::<_, Vec<String>>::new();
    let mut holding = IndexMap::<_, Option<String>>::new();
    for measured in all.iter().filter(|measured| measured.summary.runs > 0) {
        let title = (all.len() > 1).then(|| measured.scenario.variant.title());
        for warning in measured.summary.warnings() {
            let runs = || Some(format!("In {}", warning.extent(measured.summary.runs)?));
            let place = title.as_ref().map_or_else(runs, |title| Some(format!("With {title}")));
            found
                .entry(("", format!("Warning ({}).", warning.code), warning.message))
                .or_default()
                .extend(place);
        }
        for check in measured.checks() {
            let values = evidence(&check);
            let held = holding.entry(check.text.clone()).or_insert(Some(values.clone()));
            if !check.holds {
                *held = None;
                let place = title
                    .as_ref()
                    .map_or_else(|| values.clone(), |title| format!("With {title}, {values}"));
                found
                    .entry(("bad", "Not as expected:".into(), format!("{}.", check.text)))
                    .or_default()
                    .push(place);
            }
        }
    }
    let troubles = found.iter().take(MOST_NOTICES).map(|((tone, lead, message), places)| {
        let more = if places.len() > NAMED {
            format!(" And {} more.", places.len() - NAMED)
        } else {
            String::new()
        };
        let places: String = places.iter().take(NAMED).map(|place| format!(" {place}.")).collect();
        notice(tone, lead, &format!("{message}{places}{more}"))
    });
    let more = (found.len() > MOST_NOTICES).then(|| notice("", "And more:", "the JSON output lists them all."));
    let held = holding.into_iter().filter_map(|(condition, values)| {
        let values = if all.len() > 1 {
            values.map(|_| "in every scenario".to_owned())
        } else {
            values
        }?;
        Some(notice("good", "As expected:", &format!("{condition} ({values}).")))
    });
    troubles.chain(more).chain(held).collect()
}

fn diagram(scene: &Scene) -> String {
    if scene.agents.iter().map(|agent| agent.elements.len()).sum::<usize>() > MOST_DRAWN {
        return section(
            "The model",
            "",
            &markup::note("It has too many elements to draw on a page."),
        );
    }
    section(
        "The model",
        "",
        &group("diagram", [Diagram::of(scene).to_svg(&Palette::LIGHT)]),
    )
}

fn inputs(report: &Report, first: &Measured) -> String {
    let (model, varied) = (&first.scenario.model, report.varied_params());
    let params = model
        .scene
        .agents
        .iter()
        .filter(|agent| !agent.template)
        .flat_map(|agent| {
            agent.params.iter().map(|param| {
                let name = qualified(&agent.name, &param.key);
                let value = match first.scenario.param(&name) {
                    _ if report.scenarios().len() > 1 && varied.contains(&&*name) => "varies".to_owned(),
                    crate::formula::Value::Null => param.value.plain(),
                    value => value.as_name().to_string(),
                };
                vec![escape(&name), escape(&value)]
            })
        });
    let params: Vec<_> = params.collect();
    let (settings, unit) = (&model.settings, caption::time_unit(model));
    let mut rows = vec![
        ("Runs", grouped(first.summary.runs)),
        ("Length", format!("{} {unit}", grouped(settings.steps))),
        ("Warm-up", format!("{} {unit}", grouped(settings.warm_up))),
        (
            "Drained at the end",
            if settings.drain { "yes" } else { "no" }.to_owned(),
        ),
        ("Seed", settings.seed.to_string()),
    ];
    rows.extend(
        model
            .overrides
            .clicks
            .iter()
            .map(|(node, step)| ("Click", format!("{node} in step {step}"))),
    );
    let rows = rows.iter().map(|(name, value)| vec![escape(name), escape(value)]);
    let params = (!params.is_empty()).then(|| table(&["Param", "Value"], params.into_iter()));
    section(
        "Inputs",
        "",
        &group(
            "pair inputs",
            params.into_iter().chain([table(&["Setting", "Value"], rows)]),
        ),
    )
}
