//! The Charts tab: measures over the time of the run on the canvas.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use bevy_egui::egui::{self, Ui};
use egui_phosphor::regular as icons;

use super::{plots, widgets};
use crate::app::drawing::Drawing;
use crate::app::edits::EditRequest;
use crate::app::layout::{AddPanel, Phase, Region, Respond, Tab};
use crate::app::playback::binding::Binding;
use crate::app::playback::samples::{Line, Samples};
use crate::app::playback::transport::Playback;
use crate::app::theme::Theme;
use crate::diagram::Ink;
use crate::experiment::{self, Role};
use crate::model::Model;
use crate::report::figures::over_time::{Frame, between};
use crate::report::plot::{COLORS, Color, Plot, Point};
use crate::scene::edit::{Change, Path};
use crate::scene::spec::Chart;
use crate::scene::{Scene, write};

const NARROWEST: f32 = 240.0;
const GAP: f32 = 24.0;
/// The axis of a longer run than this grows with it, or its start would be a sliver.
const LONGEST_WHOLE_AXIS: u64 = 1500;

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
        let frame = frame(chart, &binding.model);
        ui.spacing_mut().item_spacing = egui::vec2(8.0, 2.0);
        widgets::pair(ui, &frame.caption.words, |ui| {
            let label = format!("Remove the chart of {}", chart.group);
            if widgets::icon_button(ui, icons::X, &label, Ink::Edge).clicked() {
                toggles.write(ToggleChart(chart.group.clone()));
            }
            let mut changes = series_menu(ui, lines, &charts, &samples, &drawing.whole, &binding.model);
            if plots::log_button(ui, &chart.group, chart.is_log) {
                changes = with_log(&samples, &drawing.whole, &chart.group);
            }
            edits.write_batch(changes.map(|changes| EditRequest::of_whole(&drawing, changes)));
            let value = frame.caption.value(lines[0].value());
            match chart.role {
                Role::Whole => drop(ui.label(widgets::strong(value))),
                Role::Mean => drop(ui.label(widgets::strong(format!("mean {value}")))),
                _ if series(lines).is_none() => drop(ui.weak(format!("{} members", lines.len()))),
                _ => {}
            }
        });
        plots::show(ui, &plot(lines, &frame, span, Theme::of(ui)), ui.available_size());
    };
    egui::ScrollArea::horizontal().show(ui, |ui| {
        ui.spacing_mut().item_spacing.x = GAP;
        ui.horizontal_top(|ui| {
            for lines in &charts {
                ui.allocate_ui_with_layout(size, egui::Layout::top_down(egui::Align::Min), |ui| chart(ui, lines));
            }
        });
    });
}

/// The changes that switch a chart between a linear and a logarithmic scale.
fn with_log(samples: &Samples, scene: &Scene, formula: &str) -> Option<Vec<Change>> {
    let index = samples.entry_of(formula)?;
    let mut entry = samples.entries[index].clone();
    entry.log ^= true;
    Some(replace(samples, scene, index, vec![entry], None))
}

/// The changes that put some charts in the place of one, and maybe remove another.
fn replace(samples: &Samples, scene: &Scene, index: usize, mut new: Vec<Chart>, removed: Option<usize>) -> Vec<Change> {
    let first = new.remove(0);
    if scene.charts.is_empty() {
        let mut entries = samples.entries.clone();
        entries[index] = first;
        entries.extend(new);
        removed.map(|index| entries.remove(index));
        return vec![pin_all(&entries)];
    }
    let path = Path::default().field("charts");
    let mut changes = vec![Change::Set(path.index(index), write::value(&first))];
    changes.extend(new.iter().map(|chart| Change::Set(path.end(), write::value(chart))));
    changes.extend(removed.map(|index| Change::Remove(path.index(index))));
    changes
}

/// The formulas that a chart draws, unless they are the members of a list, which cannot share a chart.
fn series(lines: &[Line]) -> Option<Vec<&str>> {
    let series = experiment::Chart::series_in(&lines[0].chart.group);
    (series.len() == lines.len()).then_some(series)
}

/// Offers to draw another chart's lines in this one, or each of its own apart. It gives the edit that was chosen.
fn series_menu(
    ui: &mut Ui,
    own: &[Line],
    all: &[&[Line]],
    samples: &Samples,
    scene: &Scene,
    model: &Model,
) -> Option<Vec<Change>> {
    let group = &own[0].chart.group;
    let (index, own) = (samples.entry_of(group)?, series(own)?);
    let others = all.iter().filter(|lines| lines[0].chart.group != *group);
    let others = others.filter_map(|lines| Some((&lines[0].chart, series(lines)?)));
    let others: Vec<_> = others
        .filter(|(_, series)| own.len() + series.len() <= COLORS.len())
        .collect();
    if others.is_empty() && own.len() == 1 {
        return None;
    }
    let button = widgets::icon_button(
        ui,
        icons::STACK_SIMPLE,
        &format!("Combine the chart of {group}"),
        Ink::Edge,
    );
    let log = samples.entries[index].log;
    let chart = |formula: &str| Chart {
        log,
        ..Chart::of(formula)
    };
    let menu = egui::Popup::menu(&button).show(|ui| {
        for (other, series) in others {
            if ui
                .button(format!("Draw with {}", frame(other, model).caption.words))
                .clicked()
            {
                let both = chart(&write::list(
                    [&own[..], &series].concat().into_iter().map(str::to_owned),
                ));
                return Some(replace(
                    samples,
                    scene,
                    index,
                    vec![both],
                    samples.entry_of(&other.group),
                ));
            }
        }
        let is_parted = own.len() > 1 && ui.button("Draw each apart").clicked();
        is_parted.then(|| replace(samples, scene, index, own.iter().map(|one| chart(one)).collect(), None))
    });
    menu?.inner
}

fn frame<'a>(chart: &experiment::Chart, model: &'a Model) -> Frame<'a> {
    Frame::new(model, &chart.group, chart.label.as_ref(), chart.is_log)
}

/// A chart's lines, on an axis that reaches a step.
fn plot(lines: &[Line], frame: &Frame, span: u64, theme: Theme) -> Plot {
    let scale = frame.caption.scale();
    let all: Vec<_> = lines.iter().map(|line| stairs(line, scale)).collect();
    let has_size = all.iter().flatten().any(|point| point.1 != 0.0);
    let corners = [(0.0, 0.0), (span as f64, if has_size { 0.0 } else { scale })];
    let mut plot = frame.plot(all.iter().flatten().copied().chain(corners));
    let own = Color::Own(theme.0.get(lines[0].ink));
    if let ([_, least, greatest], Role::Mean) = (&all[..], &lines[0].chart.role) {
        plot.band(between(least, greatest), own, 0.2);
        plot.shaded_key(own, 0.2, "least to greatest");
    }
    for ((line, points), color) in lines.iter().zip(all).zip(COLORS) {
        match &line.chart.role {
            Role::Whole => {
                plot.band(points.iter().map(|(step, value)| [*step, 0.0, *value]), own, 0.12);
                plot.series("", points, own);
            }
            Role::Member(name) => plot.series(&frame.item_name(name, &line.chart.formula), points, color),
            Role::Mean => plot.series("mean", points, own),
            Role::Least | Role::Greatest => {}
        }
    }
    plot
}

/// A value holds until the next sample.
fn stairs(line: &Line, scale: f64) -> Vec<Point> {
    let mut stairs = Vec::<Point>::new();
    for [time, value] in line.points() {
        stairs.extend(stairs.last().map(|before| (time, before.1)));
        stairs.push((time, value * scale));
    }
    stairs
}
