//! The Charts tab: measures over the time of the run on the canvas.

use bevy::prelude::*;
use bevy_egui::egui::{self, Ui};
use egui_phosphor::regular as icons;
use egui_plot::Line;

use super::widgets;
use crate::app::drawing::Drawing;
use crate::app::edits::EditRequest;
use crate::app::layout::{AddPanel, Phase, Region, Respond, Tab};
use crate::app::playback::binding::Binding;
use crate::app::playback::samples::Samples;
use crate::app::playback::transport::Playback;
use crate::app::theme::Theme;
use crate::diagram::{Ink, ink_of};
use crate::report::number::or_dash;
use crate::scene::edit::Path;
use crate::scene::write;

const NARROWEST: f32 = 240.0;

pub(super) fn plugin(app: &mut App) {
    app.add_message::<ToggleChart>()
        .add_systems(Respond, toggle.in_set(Phase::Act))
        .add_panel(Region::Tab(Tab::Charts), show);
}

/// Asks for a formula to be pinned as a chart, or taken off if it is one.
#[derive(Message)]
pub(super) struct ToggleChart(pub String);

fn toggle(
    mut toggles: MessageReader<ToggleChart>,
    samples: Res<Samples>,
    drawing: Res<Drawing>,
    mut tab: ResMut<Tab>,
    mut edits: MessageWriter<EditRequest>,
) {
    for ToggleChart(formula) in toggles.read() {
        let mut charts = samples.formulas.clone();
        match charts.iter().position(|chart| chart == formula) {
            Some(index) => drop(charts.remove(index)),
            None => charts.push(formula.clone()),
        }
        let list = (!charts.is_empty()).then(|| write::list(charts.iter().map(|chart| write::text(chart))));
        edits.write(EditRequest::set(&drawing, Path::default().field("charts"), list));
        *tab = Tab::Charts;
    }
}

fn show(
    InMut(ui): InMut<Ui>,
    samples: Res<Samples>,
    binding: Res<Binding>,
    playback: Res<Playback>,
    mut toggles: MessageWriter<ToggleChart>,
) {
    if samples.lines.is_empty() {
        ui.weak("Select an element, and click the chart icon beside any of its measures to pin it here.");
        return;
    }
    let count = samples.lines.len() as f32;
    let size = egui::vec2(
        ((ui.available_width() - 24.0 * (count - 1.0)) / count).max(NARROWEST) - 0.5,
        ui.available_height(),
    );
    // The axis of a long run grows with it, or its start would be a sliver.
    let span = Some(binding.model.settings.steps)
        .filter(|steps| *steps <= 1500)
        .unwrap_or(
            playback
                .reached()
                .next_power_of_two()
                .clamp(128, binding.model.settings.steps.max(128)),
        );
    egui::ScrollArea::horizontal().show(ui, |ui| {
        ui.spacing_mut().item_spacing.x = 24.0;
        ui.horizontal_top(|ui| {
            for line in &samples.lines {
                let formula = &line.formula;
                let points: Vec<_> = line.points().collect();
                let element = binding.model.find(formula.split('.').next().unwrap_or_default());
                let color = Theme::of(ui).ink(element.map_or(Ink::Objects, |id| ink_of(binding.model.kind(id))));
                ui.allocate_ui_with_layout(size, egui::Layout::top_down(egui::Align::Min), |ui| {
                    ui.spacing_mut().item_spacing.x = 8.0;
                    widgets::pair(ui, formula, |ui| {
                        widgets::icon_button(ui, icons::X, &format!("Remove the chart of {formula}"), Ink::Edge)
                            .clicked()
                            .then(|| toggles.write(ToggleChart(formula.clone())));
                        ui.label(widgets::strong(or_dash(line.value())));
                    });
                    // A value holds until the next sample.
                    let stairs = points
                        .windows(2)
                        .flat_map(|pair| [pair[0], [pair[1][0], pair[0][1]]])
                        .chain(points.last().copied());
                    let line = Line::new(formula, stairs.collect::<Vec<_>>())
                        .color(color)
                        .width(1.5)
                        .fill(0.0)
                        .fill_alpha(0.12);
                    let plot = widgets::plot(ui, formula)
                        .include_x(0.0)
                        .include_x(span as f64)
                        .include_y(0.0)
                        .include_y(1.0);
                    plot.set_margin_fraction(egui::vec2(0.03, 0.08))
                        .show(ui, |plot| plot.line(line));
                });
            }
        });
    });
}
