//! The report as one HTML page, which loads nothing and runs nothing.

mod across_runs;
pub(crate) mod fit;
mod inputs;
pub(crate) mod markup;
mod notices;
mod svg;
mod sweep;
mod tune;

use std::io::{self, Write};

use markup::escape;

use super::{Report, verdict};
use crate::model::grouped;

const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; font-src data:";

/// Writes a report as a page. It does not say when or where it was made, so the same findings give the same bytes.
pub fn write(report: &Report, mut out: impl Write) -> io::Result<()> {
    let scene = report.scene();
    let all = report.scenarios();
    let title = scene.map(|scene| &*scene.title).filter(|title| !title.is_empty());
    let scope = all.first().map(verdict::scope).unwrap_or_default();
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
    let body = [
        markup::note(&scope),
        notices::notices(report),
        findings,
        scene.map(inputs::diagram).unwrap_or_default(),
        all.first()
            .map(|first| inputs::inputs(report, first))
            .unwrap_or_default(),
    ];
    let about = scene.map_or("", |scene| &scene.about);
    out.write_all(page(title.unwrap_or("Simulation report"), about, &body.concat()).as_bytes())
}

/// A whole page, light or dark as its reader's system is.
pub(crate) fn page(title_text: &str, about_text: &str, body_html: &str) -> String {
    format!(
        "<!doctype html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <meta http-equiv=\"Content-Security-Policy\" content=\"{POLICY}\">\n\
         <title>{title}</title>\n<style>\n{style}</style></head><body>\n\
         <header><h1>{title}</h1><p>{about}</p></header>\n{body_html}\
         <footer>Made by Flowgate {version}. The same scene, inputs and seed give the same numbers.</footer></body></html>\n",
        title = escape(title_text),
        about = escape(about_text),
        style = include_str!("style.css"),
        version = env!("CARGO_PKG_VERSION"),
    )
}
