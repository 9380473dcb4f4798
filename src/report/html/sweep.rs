//! Scenarios side by side.

use indexmap::IndexMap;

use super::across_runs::{MOST_BARS, of_kind, shares};
use super::axis::Axis;
use super::caption::Caption;
use super::markup::{escape, figure, group, legend, note, section, table};
use super::plot::{COLORS, Plot};
use super::{HEADLINES, over_time};
use crate::experiment::{Measured, Variant};
use crate::report::Report;
use crate::report::number::presence;
use crate::report::selection::key_figures;
use crate::report::table::{pairs, title_among, verdict};
use crate::scene::Kind;

/// The scenarios that differ only in the param along a plot, each with its value of that param.
type Curves<'a> = IndexMap<String, Vec<(f64, &'a Measured)>>;

pub(super) fn sections(report: &Report) -> String {
    let all = report.scenarios();
    let Some(first) = all.first() else { return String::new() };
    let model = &first.scenario.model;
    let curves = curves(report);
    let comparison = |name: &String| {
        let caption = Caption::of_measure(model, name);
        let plot = match &curves {
            Some((param, curves)) => along_param(param, curves, name, &caption),
            None => by_scenario(all, name, &caption),
        };
        let pair = [format!("<figure>{plot}</figure>"), differences(all, name, &caption)];
        format!("<h3>{}</h3>{}", caption.html(), group("pair", pair))
    };
    let comparisons: String = key_figures(first, HEADLINES).iter().map(comparison).collect();
    let endings = of_kind(model, Kind::End, "reached")
        .take(MOST_BARS)
        .map(|(label, name)| {
            let rows = all
                .iter()
                .filter_map(|one| Some((one.scenario.variant.title(), one.summary.mean(&name)?)));
            figure(&escape(&label), &shares(rows, "% of runs"))
        });
    let lines = over_time::of_sweep(all);
    let reading = "Means across runs, with their 95% intervals. All scenarios meet the same random numbers, so each is \
        compared with the first run by run. A difference in bold is too large to be chance.";
    [
        section("Scenarios compared", reading, &comparisons),
        section("Endings", &first_few(all, MOST_BARS), &group("pair", endings)),
        section(
            "Over time",
            &format!("Means across runs. {}", first_few(all, over_time::MOST_SCENARIOS)),
            &lines,
        ),
        section("Scenarios", "summary.csv has every measure of each.", &params(report)),
    ]
    .concat()
}

fn first_few(all: &[Measured], most: usize) -> String {
    if all.len() > most {
        format!("The first {most} scenarios are drawn.")
    } else {
        String::new()
    }
}

/// For a grid, the numeric param with most values and a curve for each setting of the others.
fn curves(report: &Report) -> Option<(&str, Curves<'_>)> {
    let along = |param: &str| {
        let mut curves = Curves::new();
        for measured in report.scenarios() {
            let mut others: Variant = measured.scenario.variant.clone();
            others.params.retain(|(name, _)| name != param);
            let x = measured
                .scenario
                .param(param)
                .as_number()
                .filter(|_| others.name.is_none())?;
            curves.entry(others.title()).or_default().push((x, measured));
        }
        curves
            .values_mut()
            .for_each(|curve| curve.sort_by(|a, b| a.0.total_cmp(&b.0)));
        Some(curves).filter(|curves| curves.len() < report.scenarios().len())
    };
    let choices = report
        .varied_params()
        .into_iter()
        .filter_map(|param| Some((param, along(param)?)));
    choices.min_by_key(|(_, curves)| curves.len())
}

/// A measure's interval as it is shown: its low end, its mean and its high end.
fn span(measured: &Measured, name: &str, caption: &Caption) -> Option<[f64; 3]> {
    let statistic = measured.summary.get(name)?;
    let mean = statistic.mean()?;
    let span = statistic
        .interval()
        .map_or([mean; 3], |interval| [interval.low, mean, interval.high]);
    Some(span.map(|value| value * caption.scale))
}

fn along_param(param: &str, curves: &Curves, name: &str, caption: &Caption) -> String {
    let spans = |curve: &Vec<(f64, &Measured)>| -> Vec<_> {
        curve
            .iter()
            .filter_map(|(x, measured)| Some((*x, span(measured, name, caption)?)))
            .collect()
    };
    let drawn: Vec<_> = curves.values().take(COLORS.len()).map(spans).collect();
    let xs = curves.values().flatten().map(|point| point.0);
    let x = Axis::over(xs.clone())
        .padded()
        .whole(xs.clone().all(|x| x.fract() == 0.0));
    let mut plot = Plot::new(
        x,
        param,
        Axis::from_zero(drawn.iter().flatten().flat_map(|point| point.1)),
        &caption.unit,
    );
    for (curve, color) in drawn.iter().zip(COLORS) {
        plot.line(curve.iter().map(|(x, span)| (*x, span[1])), color);
        if curve.len() > MOST_BARS {
            let edge = |at: usize| curve.iter().map(move |(x, span)| (*x, span[at]));
            plot.area(edge(0).chain(edge(2).rev()), color, 0.2);
            continue;
        }
        for (x, [low, mean, high]) in curve {
            plot.line([(*x, *low), (*x, *high)], color);
            plot.dot((*x, *mean), 3.5, color);
        }
    }
    let names = legend(
        COLORS
            .into_iter()
            .zip(curves.keys().cloned())
            .filter(|_| curves.len() > 1),
    );
    let rest = if curves.len() > drawn.len() {
        note(&format!("{} of {} curves are drawn.", drawn.len(), curves.len()))
    } else {
        String::new()
    };
    plot.finish() + &names + &rest
}

fn by_scenario(all: &[Measured], name: &str, caption: &Caption) -> String {
    let rows = all
        .iter()
        .take(MOST_BARS)
        .map(|one| (one.scenario.variant.title(), span(one, name, caption)));
    let (labels, spans): (Vec<_>, Vec<_>) = rows.unzip();
    let mut plot = Plot::of_rows(
        Axis::from_zero(spans.iter().flatten().flatten().copied()),
        &caption.unit,
        &labels,
    );
    for (span, y) in spans.into_iter().zip((0..).map(f64::from)) {
        let Some([low, mean, high]) = span else { continue };
        plot.bar((0.0, y - 0.32), (mean, y + 0.32), COLORS[0]);
        plot.line([(low, y), (high, y)], "#12151b");
    }
    plot.finish() + &note(&first_few(all, MOST_BARS))
}

fn differences(all: &[Measured], name: &str, caption: &Caption) -> String {
    let rows = all.iter().map(|measured| {
        let statistic = measured.summary.get(name).unwrap_or_default();
        let presence = presence(&statistic).map(|presence| format!("<br><small>{presence}</small>"));
        let own = [
            escape(&title_among(measured, &all[0])),
            escape(&caption.statistic(&statistic)) + &presence.unwrap_or_default(),
        ];
        let compared = measured.difference(name).map(|difference| {
            let sign = if difference.mean > 0.0 { "+" } else { "" };
            let change = format!(
                "{sign}{}",
                caption.interval(Some(difference.mean), difference.half_width)
            );
            let change = if caption.scale == 1.0 {
                change
            } else {
                change.replace('%', " pts")
            };
            let change = change + &pairs(&difference, measured);
            let tag = if difference.stands_out { "b" } else { "small" };
            [&change, verdict(&difference)].map(|text| format!("<{tag}>{}</{tag}>", escape(text)))
        });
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
