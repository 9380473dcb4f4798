//! What one scenario's runs gave: key figures, endings, bands over time, histograms and a table.

use super::HEADLINES;
use super::caption::{Caption, label, time_unit};
use super::markup::{escape, figure, group, section, table};
use super::plot::{Axis, COLORS, Plot};
use crate::experiment::{Band, BandPoint, Measured};
use crate::model::{Column, Model, grouped};
use crate::report::number::{presence, short};
use crate::report::{headline_measures, main_measures};
use crate::scene::Kind;

/// The most rows of a plot of shares.
pub(super) const MOST_BARS: usize = 24;

pub(super) fn sections(measured: &Measured) -> String {
    let (headlines, is_single) = (headline_measures(measured, HEADLINES), measured.summary.runs == 1);
    let cards = group("cards", headlines.iter().map(|name| card(measured, name)));
    let reading = match is_single {
        true if measured.scenario.model.is_random() => "This is one run, so chance plays a large part. Make more runs.",
        true => "",
        false => "Each is a mean across runs. The true mean lies within the ± or the brackets with 95% confidence.",
    };
    let bands = measured.bands.iter().filter(|band| band.points.len() > 1);
    let sampled = bands
        .clone()
        .flat_map(|band| &band.points)
        .map(|point| point.runs)
        .max()
        .unwrap_or_default();
    let band_note = format!(
        "The line is the median of {} {sampled} runs, among those still going. Half of them lie in the dark band, and 90% in the light one. \
         In a long run each point is a mean over a stretch of time, and the thin lines are the least and the most within it.",
        if sampled as u64 == measured.summary.runs {
            "all"
        } else {
            "the first"
        }
    );
    let bands = group("pair", bands.map(|band| over_time(&measured.scenario.model, band)));
    let histograms = group("pair", headlines.iter().filter_map(|name| histogram(measured, name)));
    [
        section("Key figures", reading, &cards),
        section(
            "Endings",
            "",
            &group("pair", endings(measured).into_iter().chain(exits(measured))),
        ),
        section("Over time", if is_single { "" } else { &band_note }, &bands),
        section("From run to run", "How many runs gave each value.", &histograms),
        section("Measures", "summary.csv has every measure.", &measures(measured)),
    ]
    .concat()
}

fn card(measured: &Measured, name: &str) -> String {
    let caption = Caption::of_measure(&measured.scenario.model, name);
    let statistic = measured.summary.get(name).unwrap_or_default();
    let [low, high] = [5, 95].map(|percent| statistic.get(Column::Percentile(percent)));
    let spread = match low == high {
        true => String::new(),
        false => format!("90% of runs: {} to {}", caption.value(low), caption.value(high)),
    };
    let [words, value, spread] = [&caption.words, &caption.statistic(&statistic), &spread].map(|text| escape(text));
    let presence = presence(&statistic).map(|presence| format!("<em>It has a value {presence}.</em>"));
    let presence = presence.unwrap_or_default();
    format!("<div class=\"card\">{words}<b>{value}</b><small>{spread}</small>{presence}</div>\n")
}

/// The label of each element of a kind, and the name of one of its measures.
pub(super) fn of_kind<'a>(model: &'a Model, kind: Kind, suffix: &'a str) -> impl Iterator<Item = (String, String)> {
    let elements = model.elements().filter(move |id| model.kind(*id) == kind);
    elements.map(move |id| (label(model, id), format!("{}.{suffix}", model.name(id))))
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

fn endings(measured: &Measured) -> Option<String> {
    let ends = of_kind(&measured.scenario.model, Kind::End, "reached");
    let mut rows: Vec<_> = ends
        .filter_map(|(label, name)| Some((label, measured.summary.mean(&name)?)))
        .collect();
    // Of several endings a run may reach more than one, so what is left over is known only for one.
    if let [(_, share)] = rows[..] {
        rows.push(("Not reached".into(), 1.0 - share));
    }
    (!rows.is_empty()).then(|| figure("How runs end", &shares(rows.into_iter(), "% of runs")))
}

fn exits(measured: &Measured) -> Option<String> {
    let sinks = of_kind(&measured.scenario.model, Kind::Sink, "count");
    let rows: Vec<_> = sinks
        .filter_map(|(label, name)| Some((label, measured.summary.mean(&name)?)))
        .collect();
    let total: f64 = rows.iter().map(|row| row.1).sum();
    let parts = rows.iter().map(|(label, count)| (label.clone(), count / total));
    (rows.len() > 1 && total > 0.0).then(|| figure("Where objects end", &shares(parts, "% of those that reach a sink")))
}

/// The axes for some bands of one chart, with the end of the warm-up marked.
pub(super) fn time_plot(model: &Model, caption: &Caption, points: impl Iterator<Item = (f64, f64)> + Clone) -> Plot {
    let (x, y) = (points.clone().map(|point| point.0), points.map(|point| point.1));
    let (is_whole, last) = (y.clone().all(|y| y.fract() == 0.0), x.clone().fold(0.0, f64::max));
    let mut plot = Plot::new(
        Axis::over(x).whole(true),
        time_unit(model),
        Axis::from_zero(y).whole(is_whole),
        &caption.unit,
    );
    if (1.0..last).contains(&(model.settings.warm_up as f64)) {
        plot.marker(model.settings.warm_up as f64, "warm-up ends");
    }
    plot
}

fn over_time(model: &Model, band: &Band) -> String {
    let caption = Caption::of_chart(model, &band.formula);
    let scale = caption.scale;
    let edge = |at: usize| {
        band.points
            .iter()
            .map(move |point: &BandPoint| (point.step as f64, point.percentiles[at] * scale))
    };
    let extreme = |pick: fn(&BandPoint) -> f64| {
        band.points
            .iter()
            .map(move |point| (point.step as f64, pick(point) * scale))
    };
    let extremes = [extreme(|point| point.min), extreme(|point| point.max)];
    let has_stretches = band.points.windows(2).any(|pair| pair[1].step > pair[0].step + 1);
    let extremes = extremes.into_iter().filter(|_| has_stretches);
    let mut plot = time_plot(
        model,
        &caption,
        edge(0).chain(edge(4)).chain(extremes.clone().flatten()),
    );
    extremes.for_each(|line| plot.thin_line(line));
    plot.area(edge(0).chain(edge(4).rev()), COLORS[0], 0.14);
    plot.area(edge(1).chain(edge(3).rev()), COLORS[0], 0.24);
    plot.line(edge(2), COLORS[0]);
    figure(&caption.html(), &plot.finish())
}

fn histogram(measured: &Measured, name: &str) -> Option<String> {
    let (caption, statistic) = (
        Caption::of_measure(&measured.scenario.model, name),
        measured.summary.get(name)?,
    );
    let bins = measured
        .summary
        .histogram(name, (1.5 * (statistic.n() as f64).sqrt()).clamp(5.0, 40.0) as usize);
    let [first, .., last] = bins[..] else { return None };
    let scale = caption.scale;
    let x = Axis::over([first.low * scale, last.high * scale])
        .whole(first.low.fract().abs() == 0.5 && first.high - first.low >= 1.0);
    let y = Axis::from_zero(bins.iter().map(|bin| bin.runs as f64)).whole(true);
    let (mut plot, gap) = (Plot::new(x, &caption.unit, y, "runs"), (first.high - first.low) * 0.05);
    bins.iter().for_each(|bin| {
        plot.bar(
            ((bin.low + gap) * scale, 0.0),
            ((bin.high - gap) * scale, bin.runs as f64),
            COLORS[0],
        )
    });
    plot.marker(statistic.mean()? * scale, "mean");
    let presence = presence(&statistic).map(|presence| format!(" <small>{presence}</small>"));
    Some(figure(
        &(caption.html() + &presence.unwrap_or_default()),
        &plot.finish(),
    ))
}

fn measures(measured: &Measured) -> String {
    let (names, width) = (main_measures(measured), if measured.summary.runs == 1 { 2 } else { 6 });
    let rows = names.iter().map(|name| {
        let caption = Caption::of_measure(&measured.scenario.model, name);
        let statistic = measured.summary.get(name).unwrap_or_default();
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
