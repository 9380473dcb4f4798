//! The charts over time.

use super::axis::Axis;
use super::caption::Caption;
use super::markup::{figure, group, legend, section};
use super::plot::{COLORS, Plot};
use crate::experiment::{Band, BandPoint, Measured, Role};
use crate::model::Model;
use crate::report::table::time_unit;

/// How many scenarios get a line each.
pub(super) const MOST_SCENARIOS: usize = 8;
/// The most plots of a sweep, where each member of a list needs its own.
const MOST_PLOTS: usize = 16;

type Line = Vec<(f64, f64)>;

/// What a chart's plot needs besides its lines.
struct Frame<'a> {
    model: &'a Model,
    caption: Caption<'a>,
    is_log: bool,
}

impl<'a> Frame<'a> {
    fn new(model: &'a Model, band: &Band, formula: &'a str) -> Self {
        let mut caption = Caption::of_chart(model, formula);
        if let Some(label) = band.label.as_ref().filter(|_| formula == band.group) {
            caption.words.clone_from(label);
        }
        Self {
            model,
            caption,
            is_log: band.is_log,
        }
    }

    fn line(&self, band: &Band, value: impl Fn(&BandPoint) -> f64) -> Line {
        let point = |point: &BandPoint| (point.step as f64, value(point) * self.caption.scale);
        band.points.iter().map(point).collect()
    }

    /// Axes that span some lines, with the end of the warm-up marked.
    fn plot<'l>(&self, lines: impl IntoIterator<Item = &'l Line>) -> Plot {
        let (steps, values): (Vec<_>, Vec<_>) = lines.into_iter().flatten().copied().unzip();
        let last = steps.iter().copied().fold(0.0, f64::max);
        let is_whole = values.iter().all(|value| value.fract() == 0.0);
        let y = if self.is_log {
            Axis::logarithmic(values)
        } else {
            Axis::from_zero(values).whole(is_whole)
        };
        let (x, title) = match self.model.dates() {
            Some(clock) => (Axis::over(steps).dated(clock), format!("from {}", clock.label(0.0))),
            None => (Axis::over(steps).whole(true), time_unit(self.model).to_owned()),
        };
        let mut plot = Plot::new(x, &title, y, &self.caption.unit);
        let warm_up = self.model.settings.warm_up as f64;
        if (1.0..last).contains(&warm_up) {
            plot.marker(warm_up, "warm-up ends");
        }
        plot
    }

    /// A line for each of some names, with a legend.
    fn named_lines(&self, lines: Vec<(String, Line)>) -> String {
        let mut plot = self.plot(lines.iter().map(|(_, line)| line));
        for ((_, line), color) in lines.iter().zip(COLORS) {
            plot.line(line.iter().copied(), color);
        }
        let names = legend(COLORS.into_iter().zip(lines.into_iter().map(|(name, _)| name)));
        figure(&self.caption.html(), &(plot.finish() + &names))
    }
}

fn between<'a>(lower: &'a Line, upper: &'a Line) -> impl Iterator<Item = (f64, f64)> + 'a {
    lower.iter().chain(upper.iter().rev()).copied()
}

/// One scenario's charts.
pub(super) fn of_scenario(measured: &Measured) -> String {
    let model = &measured.scenario.model;
    let entries = measured
        .bands
        .chunk_by(|a, b| a.group == b.group && b.role != Role::Whole);
    let entries = entries.filter(|lines| lines.iter().any(|band| band.points.len() > 1));
    let figures = entries.map(|lines| {
        let frame = Frame::new(model, &lines[0], &lines[0].group);
        match lines {
            [whole] if whole.role == Role::Whole => across_runs(&frame, whole),
            [mean, least, greatest] if mean.role == Role::Mean => across_members(&frame, [mean, least, greatest]),
            members => frame.named_lines(members.iter().map(|band| member_line(&frame, band)).collect()),
        }
    });
    section("Over time", &reading(measured), &group("pair", figures))
}

fn member_line(frame: &Frame, band: &Band) -> (String, Line) {
    let name = match &band.role {
        Role::Member(name) => name,
        _ => &band.formula,
    };
    (name.clone(), frame.line(band, |point| point.mean))
}

fn has_stretches(band: &Band) -> bool {
    band.points.windows(2).any(|pair| pair[1].step > pair[0].step + 1)
}

/// How to read the plots.
fn reading(measured: &Measured) -> String {
    let points = measured.bands.iter().flat_map(|band| &band.points);
    let sampled = points.map(|point| point.runs).max().unwrap_or_default();
    let mut sentences = Vec::new();
    if measured.summary.runs > 1 {
        let which = if sampled as u64 == measured.summary.runs {
            "all"
        } else {
            "the first"
        };
        sentences.push(format!(
            "A lone line is the median of {which} {sampled} runs, among those still going. Half of them lie in the \
             dark band, and 90% in the light one."
        ));
    }
    if measured.bands.iter().any(has_stretches) {
        let stretches = "Each point is a mean over a stretch of time, and grey lines are the least and the most in it.";
        sentences.push(stretches.to_owned());
    }
    sentences.join(" ")
}

fn across_runs(frame: &Frame, band: &Band) -> String {
    let [p5, p25, median, p75, p95] = [0, 1, 2, 3, 4].map(|place| frame.line(band, |point| point.percentiles[place]));
    let extremes = [frame.line(band, |point| point.min), frame.line(band, |point| point.max)];
    let extremes = if has_stretches(band) { &extremes[..] } else { &[] };
    let mut plot = frame.plot(extremes.iter().chain([&p5, &p95]));
    for line in extremes {
        plot.thin_line(line.iter().copied());
    }
    plot.area(between(&p5, &p95), COLORS[0], 0.14);
    plot.area(between(&p25, &p75), COLORS[0], 0.24);
    plot.line(median, COLORS[0]);
    figure(&frame.caption.html(), &plot.finish())
}

fn across_members(frame: &Frame, bands: [&Band; 3]) -> String {
    let [mean, least, greatest] = bands.map(|band| frame.line(band, |point| point.mean));
    let mut plot = frame.plot([&least, &greatest]);
    plot.area(between(&least, &greatest), COLORS[2], 0.18);
    plot.line(mean, COLORS[2]);
    let key = legend([(
        COLORS[2],
        "the members' mean, between the least and the greatest of them".to_owned(),
    )]);
    figure(&frame.caption.html(), &(plot.finish() + &key))
}

/// The charts of a sweep, with a line for each of its first scenarios.
pub(super) fn of_sweep(all: &[Measured]) -> String {
    let drawn = &all[..all.len().min(MOST_SCENARIOS)];
    // Scenarios may have different members.
    let mut charts = indexmap::IndexMap::new();
    for measured in drawn {
        let bands = measured
            .bands
            .iter()
            .filter(|band| !matches!(band.role, Role::Least | Role::Greatest));
        for band in bands {
            charts.entry(&band.formula).or_insert((measured, band));
        }
    }
    let figure = |(first, band): (&Measured, &Band)| {
        let frame = Frame::new(&first.scenario.model, band, &band.formula);
        let line = |measured: &Measured| {
            let own = measured.bands.iter().find(|own| own.formula == band.formula);
            let line = own.map(|own| frame.line(own, |point| point.mean));
            (measured.scenario.variant.title(), line.unwrap_or_default())
        };
        frame.named_lines(drawn.iter().map(line).collect())
    };
    group("pair", charts.into_values().take(MOST_PLOTS).map(figure))
}
