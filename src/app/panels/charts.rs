//! The Charts tab: measures over the time of the run on the canvas.

use egui_phosphor::regular as icons;
use egui_plot::Line;

use super::widgets;
use crate::app::Workbench;
use crate::app::egui::{self, Ui};
use crate::app::theme::Theme;
use crate::diagram::{Ink, ink_of};
use crate::report::number::or_dash;

const NARROWEST: f32 = 240.0;

pub(super) fn show(ui: &mut Ui, bench: &mut Workbench) {
    let Some(snapshot) = bench
        .playback
        .snapshot
        .as_ref()
        .filter(|snapshot| !snapshot.series.is_empty())
    else {
        ui.weak("Select an element, and click the chart icon beside any of its measures to pin it here.");
        return;
    };
    let count = snapshot.series.len() as f32;
    let size = egui::vec2(
        ((ui.available_width() - 24.0 * (count - 1.0)) / count).max(NARROWEST) - 0.5,
        ui.available_height(),
    );
    // The axis of a long run grows with it, or its start would be a sliver.
    let span = Some(snapshot.model.settings.steps)
        .filter(|steps| *steps <= 1500)
        .unwrap_or(
            snapshot
                .step
                .next_power_of_two()
                .clamp(128, snapshot.model.settings.steps.max(128)),
        );
    let mut unpinned = None;
    egui::ScrollArea::horizontal().show(ui, |ui| {
        ui.spacing_mut().item_spacing.x = 24.0;
        ui.horizontal_top(|ui| {
            for (formula, points) in &snapshot.series {
                let element = snapshot.model.find(formula.split('.').next().unwrap_or_default());
                let color = Theme::of(ui).ink(element.map_or(Ink::Objects, |id| ink_of(snapshot.model.kind(id))));
                ui.allocate_ui_with_layout(size, egui::Layout::top_down(egui::Align::Min), |ui| {
                    ui.spacing_mut().item_spacing.x = 8.0;
                    widgets::pair(ui, formula, |ui| {
                        widgets::icon_button(ui, icons::X, &format!("Remove the chart of {formula}"), Ink::Edge)
                            .clicked()
                            .then(|| unpinned = Some(formula.clone()));
                        ui.label(widgets::strong(or_dash(points.last().map(|point| point[1]))));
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
    unpinned.inspect(|formula| bench.toggle_chart(formula));
}
