//! The report as one HTML page, which loads nothing and runs nothing.

mod across_runs;
mod axis;
mod caption;
mod inputs;
mod markup;
mod notices;
mod over_time;
mod plot;
mod resources;
mod sweep;
mod tune;

use std::io::{self, Write};

use markup::escape;

use super::{Report, table as text};
use crate::model::grouped;

/// How many measures get a card and a plot, in a scene that names no key figures.
const HEADLINES: usize = 6;
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; font-src data:";

/// Writes a report as a page. It does not say when or where it was made, so the same findings give the same bytes.
pub fn write(report: &Report, mut out: impl Write) -> io::Result<()> {
    let scene = report.scene();
    let all = report.scenarios();
    let title = scene.map(|scene| &*scene.title).filter(|title| !title.is_empty());
    let title = escape(title.unwrap_or("Simulation report"));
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
        notices = notices::notices(report),
        model = scene.map(inputs::diagram).unwrap_or_default(),
        inputs = all
            .first()
            .map(|first| inputs::inputs(report, first))
            .unwrap_or_default(),
        version = env!("CARGO_PKG_VERSION"),
    )
}
