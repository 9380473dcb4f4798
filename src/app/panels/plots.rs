//! Plots in the app's colours, and their axes.

use std::ops::RangeInclusive;

use bevy_egui::egui::{self, Ui};
use egui_plot::{AxisHints, GridInput, GridMark, Plot};

use super::widgets::compact;
use crate::app::theme::Theme;
use crate::clock::Clock;
use crate::diagram::Ink;
use crate::report::number::{long, short};

const MOST_MARKS: usize = 100;
const HOUR: f64 = 3600.0;
const DAY: f64 = 24.0 * HOUR;
/// The seconds between marks on an axis of dates, for as long as they are under a week.
const DATE_GAPS: [f64; 11] = [
    1.0,
    10.0,
    60.0,
    300.0,
    900.0,
    HOUR,
    3.0 * HOUR,
    6.0 * HOUR,
    12.0 * HOUR,
    DAY,
    2.0 * DAY,
];

/// How values are laid along an axis.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Scale {
    Linear,
    Log,
}

impl Scale {
    pub fn of(is_log: bool) -> Self {
        if is_log { Self::Log } else { Self::Linear }
    }

    /// Where a value is drawn, if it can be.
    pub fn place(self, value: f64) -> Option<f64> {
        match self {
            Self::Linear => Some(value),
            Self::Log => (value > 0.0).then(|| value.log10()),
        }
    }

    fn value_at(self, place: f64) -> f64 {
        match self {
            Self::Linear => place,
            Self::Log => 10_f64.powf(place),
        }
    }
}

/// The least of 1, 2 or 5 times a power of ten that is at least this.
fn round_gap(least: f64) -> f64 {
    let power = 10_f64.powf(least.log10().floor());
    let mut gaps = [1.0, 2.0, 5.0].into_iter().map(|digit| digit * power);
    gaps.find(|gap| *gap >= least).unwrap_or(10.0 * power)
}

/// Marks a gap apart, of which one would be at `origin`.
fn marks((low, high): (f64, f64), origin: f64, step_size: f64) -> Vec<GridMark> {
    let indices = ((low - origin) / step_size).ceil() as i64..=((high - origin) / step_size).floor() as i64;
    let mark = |index: i64| GridMark {
        value: origin + index as f64 * step_size,
        step_size,
    };
    indices.take(MOST_MARKS).map(mark).collect()
}

fn number(mark: GridMark) -> String {
    // Four digits must be enough to tell it from the next mark.
    match mark.step_size >= mark.value.abs() / 1000.0 {
        true => compact(mark.value),
        false => long(mark.value),
    }
}

fn axis<'a>(ui: &Ui, hints: AxisHints<'a>, label: impl Fn(GridMark) -> String + 'a) -> Vec<AxisHints<'a>> {
    let hints = hints
        .formatter(move |mark, _: &RangeInclusive<f64>| label(mark))
        .tick_label_color(Theme::of(ui).ink(Ink::Dim))
        .tick_label_font(egui::FontId::proportional(11.0));
    vec![hints]
}

fn x_axis<'a>() -> AxisHints<'a> {
    AxisHints::new_x().label_spacing(44.0..=46.0)
}

fn y_axis<'a>() -> AxisHints<'a> {
    AxisHints::new_y().min_thickness(36.0).label_spacing(18.0..=19.0)
}

/// A label at the very edge would be cut off.
fn short_of_edge(input: &GridInput, margin: f64) -> (f64, f64) {
    (input.bounds.0, input.bounds.1 - margin * input.base_step_size)
}

/// A plot that does not move.
pub(super) fn plot<'a>(ui: &Ui, id: impl std::hash::Hash + std::fmt::Debug) -> Plot<'a> {
    Plot::new(id)
        .allow_drag(false)
        .allow_zoom(false)
        .allow_scroll(false)
        .allow_boxed_zoom(false)
        .allow_axis_zoom_drag(false)
        .show_background(false)
        .show_grid([false, true])
        .grid_color(Theme::of(ui).ink(Ink::Edge))
        .grid_spacing(4.0..=120.0)
        .x_grid_spacer(|input| marks(short_of_edge(&input, 3.0), 0.0, round_gap(16.0 * input.base_step_size)))
        .y_grid_spacer(|input| marks(input.bounds, 0.0, round_gap(8.0 * input.base_step_size)))
        .min_size(egui::vec2(40.0, 30.0))
        .custom_x_axes(axis(ui, x_axis(), number))
        .custom_y_axes(axis(ui, y_axis(), number))
}

/// A plot of percentages.
pub(super) fn of_percentages<'a>(ui: &Ui, id: impl std::hash::Hash + std::fmt::Debug) -> Plot<'a> {
    plot(ui, id).custom_y_axes(axis(ui, y_axis(), |mark| format!("{}%", short(mark.value))))
}

/// A plot over the steps of a run, which a clock turns into dates.
pub(super) fn over_time<'a>(
    ui: &Ui,
    id: impl std::hash::Hash + std::fmt::Debug,
    scale: Scale,
    clock: Option<Clock>,
) -> Plot<'a> {
    let mut plot = plot(ui, id).label_formatter(move |hover| {
        let (name, point) = match hover {
            egui_plot::HoverPosition::NearDataPoint {
                plot_name, position, ..
            } => (*plot_name, position),
            egui_plot::HoverPosition::Elsewhere { position } => ("", position),
        };
        let when = clock.map_or_else(
            || format!("step {}", long(point.x.round())),
            |clock| clock.label(point.x.round()),
        );
        Some(
            format!("{name}\n{when}\n{}", short(scale.value_at(point.y)))
                .trim()
                .to_owned(),
        )
    });
    if scale == Scale::Log {
        plot = plot
            .y_grid_spacer(|input| marks(input.bounds, 0.0, round_gap(8.0 * input.base_step_size).max(1.0)))
            .custom_y_axes(axis(ui, y_axis(), |mark| compact(Scale::Log.value_at(mark.value))));
    }
    let Some(clock) = clock else { return plot };
    plot.x_grid_spacer(move |input| {
        let least = 20.0 * input.base_step_size * clock.step;
        let gap = DATE_GAPS.into_iter().find(|gap| *gap >= least);
        let gap = gap.unwrap_or_else(|| 7.0 * DAY * round_gap(least / (7.0 * DAY)).max(1.0));
        marks(
            short_of_edge(&input, 6.0),
            -clock.start_seconds() / clock.step,
            gap / clock.step,
        )
    })
    .custom_x_axes(axis(ui, x_axis(), move |mark| date(clock, mark)))
}

/// The day at a midnight, and else the time of day.
fn date(clock: Clock, mark: GridMark) -> String {
    let Some(date) = clock.date_at(mark.value) else {
        return String::new();
    };
    let format = match mark.step_size * clock.step {
        gap if gap > 28.0 * DAY => "%b %Y",
        _ if date.time() == jiff::civil::Time::midnight() => "%a %-d %b",
        60.0.. => "%H:%M",
        _ => "%H:%M:%S",
    };
    date.strftime(format).to_string()
}
