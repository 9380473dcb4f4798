//! How the resources spend their time.

use super::{MOST_ROWS, first_of, percent};
use crate::experiment::{Distribution, Measured, Whole};
use crate::model::{Model, ResourceState};
use crate::report::caption::Caption;
use crate::report::naming::owner_in_words;
use crate::report::number::short;
use crate::report::plot::{Axis, COLORS, Color, Plot};
use crate::report::selection::{Subject, subjects};
use crate::scene::Kind;

pub(super) const NOTE: &str = "Shares of the time, as means across runs.";
/// The most bars of one level.
const MOST_BARS: f64 = 40.0;
/// The states that divide a resource's time, each with the colour that it has on the canvas too.
const STATES: [(ResourceState, Color); 6] = [
    (ResourceState::Busy, COLORS[2]),
    (ResourceState::Blocked, COLORS[1]),
    (ResourceState::ChangingOver, COLORS[4]),
    (ResourceState::Down, COLORS[3]),
    (ResourceState::Idle, Color::Faint),
    (ResourceState::OffShift, Color::Pale),
];

pub(super) fn plots(measured: &Measured) -> Vec<Plot> {
    let levels = measured.distributions.iter();
    let levels = levels.filter(|level| level.whole == Whole::Time && level.shares.len() > 1);
    let levels = levels.map(|distribution| of_resource(&measured.scenario.model, distribution));
    division_of_time(measured).into_iter().chain(levels).collect()
}

fn of_resource(model: &Model, Distribution { name, shares, .. }: &Distribution) -> Plot {
    let axis_title = if name.ends_with("busy") {
        "units in use"
    } else {
        "number waiting"
    };
    level(shares, axis_title).of(&Caption::of_chart(model, name))
}

/// The share of the time at each value of a level. The values rise, and there are at least two.
pub(crate) fn level(shares: &[(f64, f64)], axis_title: &str) -> Plot {
    let least = shares[0].0;
    let span = shares[shares.len() - 1].0 - least;
    let is_whole = shares.iter().all(|(value, _)| value.fract() == 0.0);
    let (start, width) = match is_whole {
        true => (least - 0.5, ((span + 1.0) / MOST_BARS).ceil()),
        false => (least, span / MOST_BARS),
    };
    let left_of = |value: f64| start + width * ((value - start) / width).floor();
    let bars: Vec<_> = shares.chunk_by(|a, b| left_of(a.0) == left_of(b.0)).collect();
    let total = |bar: &[(f64, f64)]| bar.iter().map(|(_, share)| share).sum::<f64>();
    let x = Axis::over([start, left_of(least + span) + width]).whole(is_whole);
    let y = Axis::from_zero(bars.iter().map(|bar| 100.0 * total(bar)));
    let mut plot = Plot::new(x, axis_title, y, "% of the time");
    for bar in bars {
        let left = left_of(bar[0].0);
        let top = (left + 0.95 * width, 100.0 * total(bar));
        plot.bar((left + 0.05 * width, 0.0), top, COLORS[0]);
        let values = match bar {
            [(first, _), .., (last, _)] => format!("{} to {}", short(*first), short(*last)),
            _ => short(bar[0].0),
        };
        let text = format!("{values} for {} of the time", percent(total(bar)));
        plot.column_tip(left, left + width, text, None);
    }
    plot
}

fn division_of_time(measured: &Measured) -> Option<Plot> {
    let model = &measured.scenario.model;
    let shares = |subject: &Subject| STATES.map(|(state, _)| measured.summary.mean(&subject.measure(state.measure())));
    let resources = subjects(model).into_iter();
    let resources = resources.filter(|subject| model.kind(subject.id) == Kind::Resource);
    let rows = resources.map(|subject| (owner_in_words(model, subject.id, &subject.name), shares(&subject)));
    let rows: Vec<_> = rows.filter(|(_, row)| row[0].is_some()).collect();
    let note = first_of(MOST_ROWS, rows.len());
    let (labels, rows): (Vec<_>, Vec<_>) = rows.into_iter().take(MOST_ROWS).unzip();
    let mut plot = Plot::of_rows(Axis::over([0.0, 100.0]), "% of the time", &labels);
    for (row, shares) in rows.iter().enumerate() {
        let mut start = 0.0;
        let mut tip = labels[row].clone();
        for (share, (state, color)) in shares.iter().zip(STATES) {
            let Some(share) = share.filter(|share| *share > 0.0) else {
                continue;
            };
            plot.row_bar(row, start, start + 100.0 * share, color);
            start += 100.0 * share;
            tip += &format!("\n{} {}", percent(share), state.word());
        }
        plot.row_tip(row, tip);
    }
    for (place, (state, color)) in STATES.into_iter().enumerate() {
        if rows.iter().any(|shares| shares[place] > Some(0.0)) {
            plot.key(color, state.word());
        }
    }
    (!rows.is_empty()).then(|| plot.titled("How their time divides").noted(note))
}
