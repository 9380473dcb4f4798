//! What one scenario's runs gave: key figures, endings, bands over time, histograms and a table.

use super::axis::Axis;
use super::caption::{Caption, owner_in_words};
use super::markup::{escape, figure, group, section, table};
use super::plot::{COLORS, Plot};
use super::{HEADLINES, over_time, resources};
use crate::experiment::Measured;
use crate::model::{Column, Model, grouped};
use crate::report::main_measures;
use crate::report::number::{presence, short};
use crate::report::selection::{key_figures, subjects};
use crate::scene::Kind;

/// The most rows of a plot of shares.
pub(super) const MOST_BARS: usize = 24;

pub(super) fn sections(measured: &Measured) -> String {
    let headlines = key_figures(measured, HEADLINES);
    let cards = group("cards", headlines.iter().map(|name| card(measured, name)));
    let reading = match measured.summary.runs {
        1 if measured.scenario.model.is_random() => "This is one run, so chance plays a large part. Make more runs.",
        1 => "",
        _ => "Each is a mean across runs. The true mean lies within the ± or the brackets with 95% confidence.",
    };
    let endings = group("pair", endings(measured).into_iter().chain(exits(measured)));
    let histograms = group("pair", headlines.iter().filter_map(|name| histogram(measured, name)));
    [
        section("Key figures", reading, &cards),
        section("Endings", "", &endings),
        over_time::of_scenario(measured),
        resources::sections(measured),
        section("From run to run", "How many runs gave each value.", &histograms),
        section("Measures", "summary.csv has every measure.", &measures(measured)),
    ]
    .concat()
}

fn card(measured: &Measured, name: &str) -> String {
    let caption = Caption::of_measure(&measured.scenario.model, name);
    let statistic = measured.summary.read(name);
    let [low, high] = [5, 95].map(|percent| statistic.get(Column::Percentile(percent)));
    let spread = if low == high || statistic.is_chance() {
        String::new()
    } else {
        format!("90% of runs: {} to {}", caption.value(low), caption.value(high))
    };
    let [words, value, spread] = [&caption.words, &caption.statistic(&statistic), &spread].map(|text| escape(text));
    let presence = presence(&statistic).map(|presence| format!("<em>It has a value {presence}.</em>"));
    let presence = presence.unwrap_or_default();
    format!("<div class=\"card\">{words}<b>{value}</b><small>{spread}</small>{presence}</div>\n")
}

/// The label of each element of a kind, and the name of one of its measures.
pub(super) fn of_kind<'a>(model: &'a Model, kind: Kind, suffix: &'a str) -> impl Iterator<Item = (String, String)> {
    let subjects = subjects(model)
        .into_iter()
        .filter(move |subject| model.kind(subject.id) == kind);
    subjects.map(move |subject| {
        (
            owner_in_words(model, subject.id, &subject.name),
            subject.measure(suffix),
        )
    })
}

/// Bars of shares between 0 and 1.
pub(super) fn shares(rows: impl Iterator<Item = (String, f64)>, title: &str) -> String {
    let (labels, shares): (Vec<_>, Vec<_>) = rows.take(MOST_BARS).unzip();
    // The axis goes past 100, to leave room for a full bar's label.
    let mut plot = Plot::of_rows(Axis::over([0.0, 112.0]), title, &labels);
    for (percent, y) in shares.into_iter().map(|share| 100.0 * share).zip((0..).map(f64::from)) {
        plot.bar((0.0, y - 0.32), (percent, y + 0.32), COLORS[0]);
        plot.label((percent, y), &format!("{}%", short(percent)));
    }
    plot.finish()
}

/// The label and the mean of one measure of each element of a kind.
fn means_of_kind(measured: &Measured, kind: Kind, suffix: &str) -> Vec<(String, f64)> {
    let all = of_kind(&measured.scenario.model, kind, suffix);
    all.filter_map(|(label, name)| Some((label, measured.summary.mean(&name)?)))
        .collect()
}

fn endings(measured: &Measured) -> Option<String> {
    let model = &measured.scenario.model;
    let mut rows = means_of_kind(measured, Kind::End, "reached");
    if rows.is_empty() {
        return None;
    }
    let ends: Vec<_> = model.elements().filter(|id| model.kind(*id) == Kind::End).collect();
    // An `End` in a copy ends only that copy, so a run can reach many of those.
    if ends.len() != rows.len()
        || ends
            .iter()
            .any(|id| model.blueprint[model.scope_of(*id)].copy.is_some())
    {
        return Some(figure("Endings reached", &shares(rows.into_iter(), "% reached")));
    }
    let rest = 1.0 - rows.iter().map(|row| row.1).sum::<f64>();
    rows.extend((rest > 1e-9).then(|| ("No ending".to_owned(), rest)));
    Some(figure("How runs end", &shares(rows.into_iter(), "% of runs")))
}

fn exits(measured: &Measured) -> Option<String> {
    let model = &measured.scenario.model;
    let rows = means_of_kind(measured, Kind::Sink, "count");
    // The mean of many sinks is no part of a whole.
    let is_complete = model.elements().filter(|id| model.kind(*id) == Kind::Sink).count() == rows.len();
    let total: f64 = rows.iter().map(|row| row.1).sum();
    let parts = rows.iter().map(|(label, count)| (label.clone(), count / total));
    (is_complete && rows.len() > 1 && total > 0.0)
        .then(|| figure("Where objects end", &shares(parts, "% of those that reach a sink")))
}

fn histogram(measured: &Measured, name: &str) -> Option<String> {
    let caption = Caption::of_measure(&measured.scenario.model, name);
    let statistic = measured.summary.get(name).filter(|statistic| !statistic.is_chance())?;
    let bins = measured
        .summary
        .histogram(name, (1.5 * (statistic.n() as f64).sqrt()).clamp(5.0, 40.0) as usize);
    let [first, .., last] = bins[..] else { return None };
    let scale = caption.scale;
    let x = Axis::over([first.low * scale, last.high * scale])
        .whole(first.low.fract().abs() == 0.5 && first.high - first.low >= 1.0);
    let y = Axis::from_zero(bins.iter().map(|bin| bin.runs as f64)).whole(true);
    let mut plot = Plot::new(x, &caption.unit, y, "runs");
    let gap = (first.high - first.low) * 0.05;
    for bin in &bins {
        plot.bar(
            ((bin.low + gap) * scale, 0.0),
            ((bin.high - gap) * scale, bin.runs as f64),
            COLORS[0],
        );
    }
    plot.marker(statistic.mean()? * scale, "mean");
    let presence = presence(&statistic).map(|presence| format!(" <small>{presence}</small>"));
    Some(figure(
        &(caption.html() + &presence.unwrap_or_default()),
        &plot.finish(),
    ))
}

fn measures(measured: &Measured) -> String {
    let names = main_measures(measured);
    let width = if measured.summary.runs == 1 { 2 } else { 6 };
    let rows = names.iter().map(|name| {
        let caption = Caption::of_measure(&measured.scenario.model, name);
        let statistic = measured.summary.read(name);
        let spread = [5, 50, 95].map(|percent| caption.value(statistic.get(Column::Percentile(percent))));
        let cells = [caption.statistic(&statistic)].into_iter().chain(spread);
        let cells = cells.chain([grouped(statistic.n())]).map(|text| escape(&text));
        [caption.html()].into_iter().chain(cells).take(width).collect()
    });
    let mean = if width == 2 { "Value" } else { "Mean ± 95%" };
    table(
        &["Measure", mean, "5th percentile", "Median", "95th percentile", "Runs"][..width],
        rows,
    )
}
