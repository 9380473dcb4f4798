//! Scenarios side by side.

use super::markup::{self, escape, group, named, section, table};
use crate::experiment::Measured;
use crate::report::Report;
use crate::report::caption::Caption;
use crate::report::figures::scenarios;
use crate::report::reading::Reading;
use crate::report::selection::{HEADLINES, key_figures};
use crate::report::verdict::title_among;

pub(super) fn sections(report: &Report) -> String {
    let all = report.scenarios();
    let Some(first) = all.first() else { return String::new() };
    let headlines = key_figures(first, HEADLINES);
    let comparisons = headlines.iter().map(|name| comparison(report, name));
    let (title, note) = scenarios::heading(report);
    [
        section(title, &note, &group("comparisons", comparisons)),
        markup::sections(&scenarios::sections(report, &headlines)),
        section("Scenarios", "summary.csv has every measure of each.", &params(report)),
    ]
    .concat()
}

fn comparison(report: &Report, name: &str) -> String {
    let caption = Caption::of_measure(report.scenarios(), name);
    let plots = scenarios::of_measure(report, &caption);
    let figures = plots.iter().map(markup::untitled_plot);
    let table = differences(report.scenarios(), &caption);
    let heading = format!("<h3>{}</h3>", named(&caption.words, caption.other_name()));
    if !scenarios::is_table_folded(report, &plots) {
        return group("wide", [heading, group("pair", figures.chain([table]))]);
    }
    let table = markup::folded("Each scenario against the first", &table);
    let class = if plots.len() > 1 { "wide" } else { "narrow" };
    group(class, [heading, group("pair", figures), table])
}

fn differences(all: &[Measured], caption: &Caption) -> String {
    let rows = all.iter().map(|measured| {
        let reading = Reading::under(caption.clone(), measured);
        let mut value = escape(&reading.value());
        if !reading.presence.is_empty() {
            value += &format!("<br><small>{}</small>", reading.presence);
        }
        let compared = reading.change.map(|change| {
            let tag = if change.stands_out { "b" } else { "small" };
            [&change.amount, change.verdict].map(|text| format!("<{tag}>{}</{tag}>", escape(text)))
        });
        let own = [escape(&title_among(measured, &all[0])), value];
        [own, compared.unwrap_or_default()].concat()
    });
    table(&["Scenario", "Mean", "Against the first", ""], rows)
}

/// What labelled scenarios set. The titles of others say it already.
fn params(report: &Report) -> String {
    let all = report.scenarios();
    let params = report.varied_params();
    if all.iter().all(|measured| measured.scenario.variant.name.is_none()) {
        return String::new();
    }
    let rows = all.iter().map(|Measured { scenario, .. }| {
        let values = params.iter().map(|name| escape(&scenario.param(name).as_name()));
        [escape(&scenario.variant.title())].into_iter().chain(values).collect()
    });
    table(&[&["Scenario"], &params[..]].concat(), rows)
}
