//! Draws the plots that the report has too.

use bevy::math::{Rect, Vec2};
use bevy_egui::egui::{self, Align2, Color32, Painter, Pos2, RichText, Sense, Ui};

use super::widgets;
use crate::app::theme::{Theme, color};
use crate::diagram::Ink;
use crate::report::figures::Section;
use crate::report::plot::{Align, Color, FONT_SIZE, Plot, Shape};

/// The least width of a plot that has another beside it.
const NARROWEST: f32 = 360.0;
/// The greatest width of any.
const WIDEST: f32 = 720.0;
const GAP: f32 = 28.0;
/// The least height to which a plot is squeezed, so that all of it is in sight.
const LOWEST: f32 = 140.0;
const TITLE_HEIGHT: f32 = 26.0;

fn ink(theme: Theme, of_plot: Color) -> Color32 {
    match of_plot {
        Color::Own(rgb) => color(rgb),
        Color::Text => theme.ink(Ink::Text),
        Color::Dim => theme.ink(Ink::Dim),
        Color::Faint => theme.ink(Ink::Edge),
        Color::Pale => theme.ink(Ink::Rule),
    }
}

/// Draws a plot without its title, and gives the run that a click on it asks for.
pub(in crate::app) fn show(ui: &mut Ui, plot: &Plot, size: egui::Vec2) -> Option<u64> {
    let (rect, response) = ui.allocate_exact_size(size, Sense::CLICK);
    response.widget_info(|| egui::WidgetInfo::labeled(egui::WidgetType::Image, true, plot.description()));
    if !ui.is_rect_visible(rect) {
        return None;
    }
    let picture = plot.picture(Vec2::new(size.x, size.y));
    let canvas = Canvas {
        painter: ui.painter(),
        origin: rect.min,
        theme: Theme::of(ui),
    };
    picture.shapes.iter().for_each(|shape| canvas.paint(shape));

    let pointer = response.hover_pos()? - rect.min;
    let pointer = Some(Vec2::new(pointer.x, pointer.y)).filter(|at| picture.area.contains(*at))?;
    let highlight = canvas.theme.ink(Ink::Text).gamma_multiply(0.07);
    let Some((area, tip)) = picture.tips().find(|(area, _)| area.contains(pointer)) else {
        response.on_hover_text_at_pointer(picture.reading_at(pointer.x)?);
        let hairline = (1.0, canvas.theme.ink(Ink::Edge));
        ui.painter()
            .vline(canvas.at(pointer).x, canvas.rect(picture.area).y_range(), hairline);
        return None;
    };
    ui.painter().rect_filled(canvas.rect(area), 0.0, highlight);
    let invitation = tip.run.map_or("", |_| "\nClick to replay one of them.");
    let response = response.on_hover_text_at_pointer(tip.text.clone() + invitation);
    tip.run.filter(|_| response.clicked())
}

/// Where a picture is drawn.
struct Canvas<'a> {
    painter: &'a Painter,
    origin: Pos2,
    theme: Theme,
}

impl Canvas<'_> {
    fn at(&self, point: Vec2) -> Pos2 {
        self.origin + egui::vec2(point.x, point.y)
    }

    fn rect(&self, rect: Rect) -> egui::Rect {
        egui::Rect::from_min_max(self.at(rect.min), self.at(rect.max))
    }

    fn paint(&self, shape: &Shape) {
        let ink = |color: &Color| ink(self.theme, *color);
        match shape {
            Shape::Line { points, color, width } => {
                let mut points: Vec<_> = points.iter().map(|point| self.at(*point)).collect();
                points.dedup();
                // A joint at a sharp turn would be drawn as a spike.
                let segment = |ends: &[Pos2]| match egui::Rect::from_two_pos(ends[0], ends[1]) {
                    // egui shortens a level or upright line to whole pixels, which would leave gaps in fine steps.
                    piece if piece.size().min_elem() == 0.0 => {
                        egui::Shape::rect_filled(piece.expand(width / 2.0), 0.0, ink(color))
                    }
                    _ => egui::Shape::line_segment([ends[0], ends[1]], (*width, ink(color))),
                };
                self.painter.extend(points.windows(2).map(segment));
            }
            Shape::Dashes { ends, color } => {
                let ends = ends.map(|end| self.at(end));
                self.painter
                    .extend(egui::Shape::dashed_line(&ends, (1.3, ink(color)), 3.0, 2.0));
            }
            Shape::Band { edges, color, opacity } => {
                let (mut strip, fill) = (egui::Mesh::default(), ink(color).gamma_multiply(*opacity));
                edges
                    .iter()
                    .flatten()
                    .for_each(|point| strip.colored_vertex(self.at(*point), fill));
                for last in 2..strip.vertices.len() as u32 {
                    strip.add_triangle(last - 2, last - 1, last);
                }
                self.painter.add(strip);
            }
            Shape::Box { rect, color, opacity } => {
                let fill = self.theme.ink(Ink::Panel).lerp_to_gamma(ink(color), *opacity);
                self.painter.rect_filled(self.rect(*rect), 0.0, fill);
            }
            Shape::Dot { at, radius, color } => {
                self.painter.circle_filled(self.at(*at), *radius, ink(color));
            }
            Shape::Text { at, align, color, text } => {
                let anchor = match align {
                    Align::Start => Align2::LEFT_CENTER,
                    Align::Middle => Align2::CENTER_CENTER,
                    Align::End => Align2::RIGHT_CENTER,
                };
                let font = egui::FontId::proportional(FONT_SIZE);
                self.painter.text(self.at(*at), anchor, text, font, ink(color));
            }
        }
    }
}

/// The button that switches a plot between a linear and a logarithmic scale.
pub(super) fn log_button(ui: &mut Ui, name: &str, is_log: bool) -> bool {
    let ink = Theme::of(ui).ink(if is_log { Ink::Objects } else { Ink::Dim });
    let button = ui.add(egui::Button::new(RichText::new("log").small().color(ink)).frame(false));
    widgets::named(button, &format!("Switch the scale of {name}")).clicked()
}

/// A line on how to read what is near it.
pub(super) fn note(ui: &mut Ui, text: &str) {
    if !text.is_empty() {
        ui.add(egui::Label::new(RichText::new(text).small().weak()).wrap());
    }
}

/// A plot under its title. Its scale is remembered by what it shows, and so outlasts the next runs.
fn titled(ui: &mut Ui, plot: &mut Plot) -> Option<u64> {
    let id = egui::Id::new(("is log", &plot.title, plot.axis_titles()));
    ui.spacing_mut().item_spacing.y = 2.0;
    widgets::pair(ui, widgets::strong(&plot.title), |ui| {
        // Titles stand level whether or not they have a button.
        ui.set_min_height(ui.spacing().interact_size.y);
        if plot.can_be_log() && log_button(ui, &plot.title, plot.is_log) {
            ui.data_mut(|data| data.insert_temp(id, !plot.is_log));
        }
    });
    plot.is_log = ui.data(|data| data.get_temp(id)).unwrap_or(plot.is_log);
    let width = ui.available_width();
    let height = match plot.has_rows() {
        true => plot.height(width),
        false => plot
            .height(width)
            .min((ui.clip_rect().height() - TITLE_HEIGHT).max(LOWEST)),
    };
    let replayed = show(ui, plot, egui::vec2(width, height));
    note(ui, &plot.note);
    replayed
}

/// Draws some items in as many columns as there is room for plots.
pub(super) fn in_columns<T>(ui: &mut Ui, items: &mut [T], mut draw: impl FnMut(&mut Ui, &mut T)) {
    let room = ui.available_width() + GAP;
    let columns = (room / (NARROWEST + GAP)).floor().max(1.0);
    let size = egui::vec2((room / columns - GAP - 0.5).min(WIDEST), 0.0);
    for row in items.chunks_mut(columns as usize) {
        ui.horizontal_top(|ui| {
            ui.spacing_mut().item_spacing.x = GAP;
            for item in row {
                ui.allocate_ui_with_layout(size, egui::Layout::top_down(egui::Align::Min), |ui| {
                    ui.set_width(size.x);
                    ui.spacing_mut().item_spacing.x = 8.0;
                    draw(ui, item);
                });
            }
        });
        ui.add_space(8.0);
    }
}

/// Draws plots with their titles, and gives the run that a click on one asks for.
pub(in crate::app) fn grid(ui: &mut Ui, plots: &mut [Plot]) -> Option<u64> {
    let mut replayed = None;
    in_columns(ui, plots, |ui, plot| replayed = titled(ui, plot).or(replayed));
    replayed
}

/// As [`grid`], for those of some sections that have plots.
pub(super) fn sections(ui: &mut Ui, sections: &mut [Section]) -> Option<u64> {
    let mut replayed = None;
    for section in sections.iter_mut().filter(|section| !section.plots.is_empty()) {
        ui.separator();
        widgets::heading(ui, section.title);
        note(ui, &section.note);
        replayed = grid(ui, &mut section.plots).or(replayed);
    }
    replayed
}
