//! The strip under the diagram: what the mouse would do, the switches of the overlays, their legends, and the zoom.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use bevy_egui::egui::{self, Align, Color32, Layout, RichText, Ui};

use super::coloring::{self, Coloring, Legend};
use super::traffic::{self, Traffic};
use super::view::View;
use crate::app::commands::Command;
use crate::app::layout::{AddPanel, Region};
use crate::app::panels::widgets::{self, compact};
use crate::app::playback::binding::Binding;
use crate::app::playback::transport::Playback;
use crate::app::theme::Theme;
use crate::diagram::{Ink, shortened};

const ROW_HEIGHT: f32 = 20.0;
const SCALE_SIZE: egui::Vec2 = egui::vec2(56.0, 10.0);
const WIDEST_VALUE: f32 = 110.0;

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Hint>()
        .init_resource::<Foot>()
        .add_panel(Region::Canvas, show);
}

/// What the mouse would do.
#[derive(Resource, Default)]
pub(super) struct Hint(Option<(String, Ink)>);

impl Hint {
    pub fn set(&mut self, text: &str, ink: Ink) {
        self.0 = Some((text.to_owned(), ink));
    }
}

#[derive(Resource, Default)]
pub(in crate::app) struct Foot {
    /// How far down the window it reaches.
    pub bottom: f32,
    /// What it says in place of the hint and the switches, in a picture for others to see.
    pub caption: Option<String>,
}

#[derive(SystemParam)]
struct Overlays<'w> {
    playback: Res<'w, Playback>,
    binding: Res<'w, Binding>,
    traffic: Res<'w, Traffic>,
    coloring: ResMut<'w, Coloring>,
    commands: MessageWriter<'w, Command>,
}

fn small(text: impl Into<String>) -> RichText {
    RichText::new(text).small().weak()
}

/// As many of a hint's tips as there is room for, and at least the first.
fn tips_that_fit<'a>(ui: &Ui, mut hint: &'a str) -> &'a str {
    while widgets::text_width(ui, hint, egui::TextStyle::Small) > ui.available_width()
        && let Some((earlier, _)) = hint.rsplit_once('·')
    {
        hint = earlier.trim_end();
    }
    hint
}

fn show(InMut(ui): InMut<Ui>, view: Res<View>, hint: Res<Hint>, mut foot: ResMut<Foot>, mut overlays: Overlays) {
    let theme = Theme::of(ui);
    let frame = egui::Frame::new()
        .fill(theme.ink(Ink::Canvas))
        .inner_margin(egui::Margin::symmetric(18, 4));
    let panel = egui::Panel::bottom("foot").frame(frame).resizable(false);
    foot.bottom = ui.max_rect().bottom() - 1.0;
    panel.show_separator_line(false).show(ui, |ui| {
        ui.spacing_mut().interact_size.y = ROW_HEIGHT;
        ui.spacing_mut().button_padding = egui::vec2(8.0, 1.0);
        ui.spacing_mut().item_spacing = egui::vec2(6.0, 2.0);
        if overlays.playback.counts_hops() || overlays.coloring.field().is_some() {
            ui.horizontal_wrapped(|ui| overlays.legends(ui));
        }
        let row = egui::vec2(ui.available_width(), ROW_HEIGHT);
        ui.allocate_ui_with_layout(row, Layout::right_to_left(Align::Center), |ui| {
            ui.set_min_size(row);
            let text = match (&foot.caption, &hint.0) {
                (Some(caption), _) => widgets::strong(caption),
                (None, hint) => {
                    ui.add_sized(
                        [36.0, ROW_HEIGHT],
                        egui::Label::new(small(format!("{:.0}%", 100.0 * view.zoom))),
                    );
                    overlays.switches(ui);
                    let (text, ink) = hint.clone().unwrap_or((String::new(), Ink::Dim));
                    small(tips_that_fit(ui, &text)).color(theme.ink(ink))
                }
            };
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                ui.add(egui::Label::new(text).truncate());
            });
        });
    });
}

impl Overlays<'_> {
    /// From right to left.
    fn switches(&mut self, ui: &mut Ui) {
        let model = &self.binding.model;
        let chosen = self.coloring.field().map(str::to_owned);
        if !model.fields.is_empty() || chosen.is_some() {
            let button = egui::Button::selectable(chosen.is_some(), RichText::new("Colour by").small());
            let mut choice = chosen.clone();
            egui::containers::menu::MenuButton::from_button(button).ui(ui, |ui| {
                egui::ScrollArea::vertical().max_height(320.0).show(ui, |ui| {
                    ui.selectable_value(&mut choice, None, "Nothing");
                    for field in &model.fields {
                        ui.selectable_value(&mut choice, Some(field.to_string()), format!("obj.{field}"));
                    }
                });
            });
            if choice != chosen {
                *self.coloring = Coloring::by(choice);
            }
        }
        let button = egui::Button::selectable(self.playback.counts_hops(), RichText::new("Flow and waiting").small());
        if ui.add(button).clicked() {
            self.commands.write(Command::ToggleFlow);
        }
    }

    fn legends(&self, ui: &mut Ui) {
        let theme = Theme::of(ui);
        if self.playback.counts_hops() {
            let Traffic {
                most_objects,
                most_tokens,
                most_waiting,
                ..
            } = *self.traffic;
            for (most, noun, ink) in [
                (most_objects, "objects", Ink::ObjectFlow),
                (most_tokens, "tokens", Ink::TokenFlow),
            ] {
                if most > 0.0 {
                    wedge(ui, theme.ink(ink));
                    entry(ui, format!("up to {} {noun}", compact(most)));
                }
            }
            if most_objects > 0.0 {
                scale(ui, |share| traffic::heat(theme, share));
                entry(
                    ui,
                    format!(
                        "up to {} waiting on average",
                        compact((10.0 * most_waiting).round() / 10.0)
                    ),
                );
            } else if most_tokens == 0.0 {
                entry(ui, "Nothing has gone along these lines yet.".into());
            }
        }
        let Some(field) = self.coloring.field() else { return };
        ui.label(RichText::new(format!("obj.{field}")).small());
        match self.coloring.legend(theme) {
            Legend::Values(values) => {
                for (value, color) in values {
                    let (rect, _) = ui.allocate_exact_size(egui::vec2(9.0, ROW_HEIGHT), egui::Sense::hover());
                    ui.painter().circle_filled(rect.center(), 4.5, color);
                    entry(ui, shortened(&value, 11.5, WIDEST_VALUE));
                }
            }
            Legend::Scale(least, most) => {
                ui.label(small(compact(least)));
                scale(ui, |share| coloring::on_scale(theme, share));
                entry(ui, compact(most));
            }
        }
    }
}

/// The words after a sample, and a gap before the next.
fn entry(ui: &mut Ui, text: String) {
    ui.add(egui::Label::new(small(text)).extend());
    ui.add_space(8.0);
}

fn wedge(ui: &mut Ui, color: Color32) {
    let (rect, _) = ui.allocate_exact_size(SCALE_SIZE, egui::Sense::hover());
    let corners = vec![rect.left_center(), rect.right_top(), rect.right_bottom()];
    ui.painter()
        .add(egui::Shape::convex_polygon(corners, color, egui::Stroke::NONE));
}

fn scale(ui: &mut Ui, color_at: impl Fn(f32) -> Color32) {
    const STEPS: u8 = 14;
    let (rect, _) = ui.allocate_exact_size(SCALE_SIZE, egui::Sense::hover());
    for step in (0..STEPS).map(f32::from) {
        let left = rect.left() + rect.width() * step / f32::from(STEPS);
        let color = color_at(step / f32::from(STEPS - 1));
        ui.painter().rect_filled(rect.with_min_x(left), 0.0, color);
    }
}
