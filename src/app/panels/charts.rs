//! The Charts tab: measures over the time of the run on the canvas.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use bevy_egui::egui::{self, Color32, Ui};
use egui_phosphor::regular as icons;
use egui_plot::{FilledArea, PlotUi};

use super::plots::{self, Scale};
use super::widgets;
use crate::app::drawing::Drawing;
use crate::app::edits::EditRequest;
use crate::app::layout::{AddPanel, Phase, Region, Respond, Tab};
use crate::app::playback::binding::Binding;
use crate::app::playback::samples::{Line, Samples};
use crate::app::playback::transport::Playback;
use crate::app::theme::{Theme, color};
use crate::diagram::Ink;
use crate::experiment::Role;
use crate::model::Model;
use crate::report::number::or_dash;
use crate::scene::edit::{Change, Path};
use crate::scene::spec::Chart;
use crate::scene::write;

const NARROWEST: f32 = 240.0;
const GAP: f32 = 24.0;
/// The axis of a longer run than this grows with it, or its start would be a sliver.
const LONGEST_WHOLE_AXIS: u64 = 1500;
/// The colours of members' lines, as tokens would be called.
const MEMBER_COLORS: [&str; 12] = [
    "blue", "gold", "green", "red", "purple", "cyan", "pink", "lime", "orange", "brown", "grey", "black",
];

pub(super) fn plugin(app: &mut App) {
    app.add_message::<ToggleChart>()
        .add_systems(Respond, toggle.in_set(Phase::Act))
        .add_panel(Region::Tab(Tab::Charts), show);
}

/// Asks for a formula to be pinned as a chart, or taken off if it is one.
#[derive(Message)]
struct ToggleChart(String);

/// Shows the icon that pins a measure.
#[derive(SystemParam)]
pub(super) struct ChartButtons<'w> {
    samples: Res<'w, Samples>,
    toggles: MessageWriter<'w, ToggleChart>,
}

impl ChartButtons<'_> {
    pub fn show(&mut self, ui: &mut Ui, formula: &str) {
        let (ink, verb) = match self.samples.entry_of(formula) {
            Some(_) => (Ink::Objects, "Stop charting"),
            None => (Ink::Edge, "Chart"),
        };
        if widgets::icon_button(ui, icons::CHART_LINE, &format!("{verb} {formula}"), ink).clicked() {
            self.toggles.write(ToggleChart(formula.to_owned()));
        }
    }
}

/// Writes out the charts of a scene that pinned none, so that those which it had by default stay.
fn pin_all(entries: &[Chart]) -> Change {
    let path = Path::default().field("charts");
    match entries {
        [] => Change::Remove(path),
        _ => Change::Set(path, write::list(entries.iter().map(write::value))),
    }
}

fn toggle(
    mut toggles: MessageReader<ToggleChart>,
    samples: Res<Samples>,
    drawing: Res<Drawing>,
    mut tab: ResMut<Tab>,
    mut edits: MessageWriter<EditRequest>,
) {
    for ToggleChart(formula) in toggles.read() {
        let path = Path::default().field("charts");
        let known = samples.entry_of(formula);
        let change = match (known, drawing.whole.charts.len()) {
            (_, 0) => {
                let mut entries = samples.entries.clone();
                match known {
                    Some(index) => drop(entries.remove(index)),
                    None => entries.push(Chart::of(formula)),
                }
                pin_all(&entries)
            }
            (Some(_), 1) => Change::Remove(path),
            (Some(index), _) => Change::Remove(path.index(index)),
            (None, _) => Change::Set(path.end(), write::text(formula)),
        };
        edits.write(EditRequest::of_whole(&drawing, [change]));
        *tab = Tab::Charts;
    }
}

fn show(
    InMut(ui): InMut<Ui>,
    samples: Res<Samples>,
    binding: Res<Binding>,
    playback: Res<Playback>,
    drawing: Res<Drawing>,
    mut toggles: MessageWriter<ToggleChart>,
    mut edits: MessageWriter<EditRequest>,
) {
    let charts: Vec<_> = samples.lines.chunk_by(|a, b| a.chart.group == b.chart.group).collect();
    if charts.is_empty() {
        ui.weak("Select an element, and click the chart icon beside any of its measures to pin it here.");
        return;
    }
    let count = charts.len() as f32;
    let width = ((ui.available_width() - GAP * (count - 1.0)) / count).max(NARROWEST) - 0.5;
    let size = egui::vec2(width, ui.available_height());
    let span = match binding.model.settings.steps {
        steps @ ..=LONGEST_WHOLE_AXIS => steps,
        steps => playback.reached().next_power_of_two().clamp(128, steps),
    };
    let mut chart = |ui: &mut Ui, lines: &[Line]| {
        let chart = &lines[0].chart;
        ui.spacing_mut().item_spacing.x = 8.0;
        widgets::pair(ui, chart.label.as_ref().unwrap_or(&chart.group), |ui| {
            let label = format!("Remove the chart of {}", chart.group);
            if widgets::icon_button(ui, icons::X, &label, Ink::Edge).clicked() {
                toggles.write(ToggleChart(chart.group.clone()));
            }
            if log_button(ui, &chart.group, chart.is_log) {
                edits.write_batch(with_log(&drawing, &samples, &chart.group));
            }
            match lines
                .iter()
                .find(|line| matches!(line.chart.role, Role::Whole | Role::Mean))
            {
                Some(line) if lines.len() > 1 => ui.label(widgets::strong(format!("mean {}", or_dash(line.value())))),
                Some(line) => ui.label(widgets::strong(or_dash(line.value()))),
                None => ui.weak(format!("{} members", lines.len())),
            };
        });
        plot(ui, lines, &binding.model, span);
    };
    egui::ScrollArea::horizontal().show(ui, |ui| {
        ui.spacing_mut().item_spacing.x = GAP;
        ui.horizontal_top(|ui| {
            for lines in charts {
                ui.allocate_ui_with_layout(size, egui::Layout::top_down(egui::Align::Min), |ui| chart(ui, lines));
            }
        });
    });
}

fn log_button(ui: &mut Ui, formula: &str, is_log: bool) -> bool {
    let ink = Theme::of(ui).ink(if is_log { Ink::Objects } else { Ink::Edge });
    let button = ui.add(egui::Button::new(egui::RichText::new("log").small().color(ink)).frame(false));
    widgets::named(button, &format!("Switch the scale of {formula}")).clicked()
}

/// The edit that switches a chart between a linear and a logarithmic scale.
fn with_log(drawing: &Drawing, samples: &Samples, formula: &str) -> Option<EditRequest> {
    let index = samples.entry_of(formula)?;
    let mut entries = samples.entries.clone();
    entries[index].log ^= true;
    let path = Path::default().field("charts");
    let change = match drawing.whole.charts.is_empty() {
        true => pin_all(&entries),
        false => Change::Set(path.index(index), write::value(&entries[index])),
    };
    Some(EditRequest::of_whole(drawing, [change]))
}

fn plot(ui: &mut Ui, lines: &[Line], model: &Model, span: u64) {
    let chart = &lines[0].chart;
    let theme = Theme::of(ui);
    let scale = Scale::of(chart.is_log);
    let own = theme.ink(lines[0].ink);
    let plot = plots::over_time(ui, (&chart.group, chart.is_log), scale, model.dates())
        .include_x(0.0)
        .include_x(span as f64)
        .include_y(0.0)
        .include_y(1.0)
        .set_margin_fraction(egui::vec2(0.03, 0.08));
    plot.show(ui, |plot| {
        for (line, member_color) in lines.iter().zip(MEMBER_COLORS) {
            let drawn = |name: &str| egui_plot::Line::new(name, stairs(line, scale)).width(1.5);
            match &line.chart.role {
                Role::Whole => plot.line(drawn("").color(own).fill(0.0).fill_alpha(0.12)),
                Role::Member(name) => plot.line(drawn(name).color(color(theme.0.token(member_color)))),
                Role::Mean => plot.line(drawn("mean").color(own)),
                Role::Least | Role::Greatest => {}
            }
        }
        band(plot, lines, scale, own);
    });
}

/// A value holds until the next sample.
fn stairs(line: &Line, scale: Scale) -> Vec<[f64; 2]> {
    let mut stairs = Vec::<[f64; 2]>::new();
    for [time, value] in line.points() {
        let Some(place) = scale.place(value) else { continue };
        stairs.extend(stairs.last().map(|before| [time, before[1]]));
        stairs.push([time, place]);
    }
    stairs
}

/// The area between the least and the greatest of many members.
fn band(plot: &mut PlotUi, lines: &[Line], scale: Scale, color: Color32) {
    let find = |role: Role| lines.iter().find(|line| line.chart.role == role);
    let Some((least, greatest)) = find(Role::Least).zip(find(Role::Greatest)) else {
        return;
    };
    let place = |point: [f64; 2]| scale.place(point[1]).unwrap_or(0.0);
    let pairs = least.points().zip(greatest.points());
    let (times, (lows, highs)): (Vec<_>, (Vec<_>, Vec<_>)) =
        pairs.map(|(low, high)| (low[0], (place(low), place(high)))).unzip();
    if times.len() > 1 {
        plot.add(FilledArea::new("", &times, &lows, &highs).fill_color(color.gamma_multiply(0.2)));
    }
}
