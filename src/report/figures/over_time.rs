//! The charts over time.

use super::first_of;
use crate::experiment::{Band, BandPoint, Chart, Measured, Role};
use crate::model::Model;
use crate::report::caption::Caption;
use crate::report::plot::{Axis, COLORS, Color, Plot, Point};
use crate::report::words::time_unit;

/// How many scenarios get a line each.
const MOST_SCENARIOS: usize = 8;
/// The most plots of a sweep, where each member of a list needs its own.
const MOST_PLOTS: usize = 16;

type Line = Vec<Point>;

/// What a chart's plot needs besides its lines.
pub(crate) struct Frame<'a> {
    model: &'a Model,
    pub caption: Caption,
    is_log: bool,
}

impl<'a> Frame<'a> {
    /// For a formula, whose label takes the place of its words.
    pub fn new(model: &'a Model, formula: &str, label: Option<&String>, is_log: bool) -> Self {
        let series = Chart::series_in(formula).into_iter();
        let mut caption = Caption::together(formula, series.map(|one| Caption::of_chart(model, one)).collect());
        if let Some(label) = label {
            caption.words.clone_from(label);
        }
        Self { model, caption, is_log }
    }

    /// For the whole entry of `charts` that a line is of.
    fn of_entry(model: &'a Model, band: &Band) -> Self {
        Self::new(model, &band.group, band.label.as_ref(), band.is_log)
    }

    fn line(&self, band: &Band, value: impl Fn(&BandPoint) -> f64) -> Line {
        let point = |point: &BandPoint| (point.step as f64, value(point) * self.caption.scale());
        band.points.iter().map(point).collect()
    }

    /// Axes that span some points, with the end of the warm-up marked.
    pub fn plot(&self, points: impl IntoIterator<Item = Point>) -> Plot {
        let (steps, values): (Vec<_>, Vec<_>) = points.into_iter().unzip();
        let last = steps.iter().copied().fold(0.0, f64::max);
        let is_whole = values.iter().all(|value| value.fract() == 0.0);
        let y = Axis::from_zero(values).whole(is_whole);
        let (x, x_title) = match self.model.dates() {
            Some(clock) => (Axis::over(steps).dated(clock), format!("from {}", clock.label(0.0))),
            None => (Axis::over(steps).whole(true), time_unit(self.model)),
        };
        let y_title = Some(self.caption.axis_title()).filter(|title| *title != self.caption.words);
        let mut plot = Plot::new(x, &x_title, y, y_title.as_deref().unwrap_or("value")).of(&self.caption);
        plot.is_log = self.is_log;
        let warm_up = self.model.settings.warm_up as f64;
        if (1.0..last).contains(&warm_up) {
            plot.marker(warm_up, "warm-up ends");
        }
        plot
    }

    /// What the legend calls one item of a list.
    pub fn item_name(&self, name: &str, formula: &str) -> String {
        match name == formula {
            true => Caption::of_chart(self.model, formula).words,
            false => name.to_owned(),
        }
    }

    /// A line for each of some names, with a legend.
    fn named_lines(&self, lines: Vec<(String, Line)>) -> Plot {
        let mut plot = self.plot(lines.iter().flat_map(|(_, line)| line).copied());
        for ((name, line), color) in lines.into_iter().zip(COLORS) {
            plot.series(&name, line, color);
        }
        plot
    }
}

/// The edges of a band between two lines that have the same steps.
pub(crate) fn between<'a>(lower: &'a [Point], upper: &'a [Point]) -> impl Iterator<Item = [f64; 3]> + 'a {
    lower.iter().zip(upper).map(|(low, high)| [low.0, low.1, high.1])
}

/// The lines of each entry of `charts`.
fn entries(measured: &Measured) -> impl Iterator<Item = &[Band]> {
    let entries = measured
        .bands
        .chunk_by(|a, b| a.group == b.group && b.role != Role::Whole);
    entries.filter(|lines| lines.iter().any(|band| band.points.len() > 1))
}

fn of_entry(model: &Model, lines: &[Band]) -> Plot {
    let frame = Frame::of_entry(model, &lines[0]);
    let member_line = |band: &Band| {
        let name = match &band.role {
            Role::Member(name) => frame.item_name(name, &band.formula),
            _ => band.formula.clone(),
        };
        (name, frame.line(band, |point| point.mean))
    };
    match lines {
        [whole] if whole.role == Role::Whole => across_runs(&frame, whole),
        [mean, least, greatest] if mean.role == Role::Mean => across_members(&frame, [mean, least, greatest]),
        members => frame.named_lines(members.iter().map(member_line).collect()),
    }
}

/// One scenario's charts.
pub(super) fn of_scenario(measured: &Measured) -> impl Iterator<Item = Plot> {
    entries(measured).map(|lines| of_entry(&measured.scenario.model, lines))
}

/// The chart of the level that a measure sums up, if there is one.
#[cfg(feature = "app")]
pub(super) fn behind(measured: &Measured, name: &str) -> Option<Plot> {
    let level = name.trim_end_matches(".mean").trim_end_matches(".max");
    let is_of_level = |band: &Band| {
        [&band.group, &band.formula]
            .iter()
            .any(|formula| formula.replace('`', "") == level)
    };
    let lines = entries(measured).find(|lines| lines.iter().any(is_of_level))?;
    Some(of_entry(&measured.scenario.model, lines))
}

fn has_stretches(band: &Band) -> bool {
    band.points.windows(2).any(|pair| pair[1].step > pair[0].step + 1)
}

/// How to read one scenario's charts.
pub(super) fn note(measured: &Measured) -> String {
    let points = measured.bands.iter().flat_map(|band| &band.points);
    let sampled = points.map(|point| point.runs).max().unwrap_or_default() as u64;
    let which = if sampled == measured.summary.runs {
        "all"
    } else {
        "the first"
    };
    let mut sentences = Vec::new();
    if measured.summary.runs > 1 {
        sentences.push(format!(
            "These are of {which} {sampled} runs, for as long as each lasted."
        ));
    }
    if measured.bands.iter().any(has_stretches) {
        sentences.push("Each point is a mean over a stretch of time.".to_owned());
    }
    sentences.join(" ")
}

fn across_runs(frame: &Frame, band: &Band) -> Plot {
    let [p5, p25, median, p75, p95] = [0, 1, 2, 3, 4].map(|place| frame.line(band, |point| point.percentiles[place]));
    let extremes = [frame.line(band, |point| point.min), frame.line(band, |point| point.max)];
    let extremes = if has_stretches(band) { &extremes[..] } else { &[] };
    let mut plot = frame.plot(extremes.iter().chain([&p5, &p95]).flatten().copied());
    for line in extremes {
        plot.thin_line(line.iter().copied(), Color::Faint);
    }
    let has_spread = p5 != p95;
    plot.band(between(&p5, &p95), COLORS[0], 0.16);
    plot.band(between(&p25, &p75), COLORS[0], 0.26);
    plot.series(if has_spread { "median" } else { "" }, median, COLORS[0]);
    if has_spread {
        plot.shaded_key(COLORS[0], 0.4, "half of runs");
        plot.shaded_key(COLORS[0], 0.16, "90%");
    }
    if !extremes.is_empty() {
        plot.key(Color::Faint, "least and most");
    }
    plot
}

fn across_members(frame: &Frame, bands: [&Band; 3]) -> Plot {
    let [mean, least, greatest] = bands.map(|band| frame.line(band, |point| point.mean));
    let mut plot = frame.plot(least.iter().chain(&greatest).copied());
    plot.band(between(&least, &greatest), COLORS[2], 0.18);
    plot.series("mean of the members", mean, COLORS[2]);
    plot.shaded_key(COLORS[2], 0.18, "least to greatest");
    plot
}

/// The charts of a sweep, with a line for each of its first scenarios.
pub(super) fn of_sweep(all: &[Measured]) -> Vec<Plot> {
    let drawn = &all[..all.len().min(MOST_SCENARIOS)];
    // Scenarios may have different members.
    let mut charts = indexmap::IndexMap::new();
    for measured in drawn {
        let bands = measured.bands.iter();
        for band in bands.filter(|band| !matches!(band.role, Role::Least | Role::Greatest)) {
            charts.entry(&band.formula).or_insert((measured, band));
        }
    }
    let plot = |(first, band): (&Measured, &Band)| {
        let label = band.label.as_ref().filter(|_| band.formula == band.group);
        let frame = Frame::new(&first.scenario.model, &band.formula, label, band.is_log);
        let line = |measured: &Measured| {
            let own = measured.bands.iter().find(|own| own.formula == band.formula);
            let line = own.map(|own| frame.line(own, |point| point.mean));
            (measured.scenario.variant.title(), line.unwrap_or_default())
        };
        let plot = frame.named_lines(drawn.iter().map(line).collect());
        plot.noted(first_of(MOST_SCENARIOS, all.len()))
    };
    charts.into_values().take(MOST_PLOTS).map(plot).collect()
}
