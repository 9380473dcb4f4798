//! Paints on the canvas in the diagram's own coordinates.

use bevy_egui::egui::{self, Align2, Color32, FontId, Pos2, Stroke};

use super::view::View;
use crate::app::theme::{self, Theme};
use crate::diagram::{Anchor, Ink, Mark, Rect, Shape, Text, Vec2, text_width};

/// Text that would be smaller than this is left out.
const SMALLEST_TEXT: f32 = 5.0;

pub(super) struct Brush {
    pub painter: egui::Painter,
    pub view: View,
    pub theme: Theme,
    visible: Rect,
}

/// Paints shapes with egui, for icons and for what is drawn only now and then.
pub(in crate::app) fn paint_shapes<'a>(
    painter: &egui::Painter,
    theme: Theme,
    shapes: impl IntoIterator<Item = &'a Shape>,
    scale: f32,
    place: impl Fn(Vec2) -> Pos2,
) {
    for shape in shapes {
        let points: Vec<_> = shape.points.iter().copied().map(&place).collect();
        let stroke = shape
            .stroke
            .map_or(Stroke::NONE, |(ink, width)| Stroke::new(width * scale, theme.ink(ink)));
        match (shape.dashes, shape.fill) {
            (Some([dash, gap]), _) => painter.extend(egui::Shape::dashed_line(
                &points,
                stroke,
                (dash * scale).max(2.0),
                (gap * scale).max(3.0),
            )),
            (_, Some(fill)) => painter.extend([egui::Shape::convex_polygon(points, theme.ink(fill), stroke)]),
            _ if shape.is_closed => painter.extend([egui::Shape::closed_line(points, stroke)]),
            _ => painter.extend([egui::Shape::line(points, stroke)]),
        }
    }
}

impl Brush {
    pub fn new(ui: &egui::Ui, view: View) -> Self {
        Self {
            painter: ui.painter_at(view.rect),
            view,
            theme: Theme::of(ui),
            visible: view.visible().inflate(240.0),
        }
    }

    #[inline]
    pub fn sees(&self, point: Vec2) -> bool {
        self.visible.contains(point)
    }

    /// Whether the view is near enough for numbers and small marks.
    pub fn shows_detail(&self) -> bool {
        11.0 * self.view.zoom >= SMALLEST_TEXT
    }

    pub fn text(&self, text: &Text) {
        match text.anchor {
            Anchor::Start => self.aligned(text, Align2::LEFT_CENTER),
            Anchor::Middle => self.aligned(text, Align2::CENTER_CENTER),
        }
    }

    /// Text that stands at its point by this side, whatever its anchor.
    pub fn aligned(&self, text: &Text, align: Align2) {
        // Each size fills the glyph atlas anew, so sizes go in steps.
        let size = (text.size * self.view.zoom * 2.0).floor() / 2.0;
        if size >= SMALLEST_TEXT && self.sees(text.at) {
            let font = match text.is_strong {
                true => theme::strong(size),
                false => FontId::proportional(size),
            };
            let at = self.view.to_screen(text.at);
            self.painter.text(at, align, &text.text, font, self.theme.ink(text.ink));
        }
    }

    /// Centred text.
    pub fn label(&self, text: String, at: Vec2, size: f32, ink: Ink, is_strong: bool) {
        self.text(&Text {
            text,
            at,
            anchor: Anchor::Middle,
            size,
            ink,
            is_strong,
        });
    }

    /// Text on a ground, that ends at a point.
    pub fn badge(&self, text: String, end: Vec2, ink: Ink) {
        let half = Vec2::new(text_width(&text, 11.0) / 2.0 + 7.0, 9.0);
        self.bar(
            Rect::from_center_half_size(end - Vec2::X * half.x, half),
            self.theme.tint(ink),
        );
        self.label(text, end - Vec2::X * half.x, 11.0, ink, false);
    }

    /// A rectangle with round ends.
    pub fn bar(&self, rect: Rect, color: Color32) {
        let rect = egui::Rect::from_two_pos(self.view.to_screen(rect.min), self.view.to_screen(rect.max));
        self.painter.rect_filled(rect, rect.height() / 2.0, color);
    }

    pub fn line(&self, points: &[Vec2], is_closed: bool, width: f32, color: Color32) {
        let (points, stroke) = (
            points.iter().map(|point| self.view.to_screen(*point)).collect(),
            Stroke::new((width * self.view.zoom).max(1.0), color),
        );
        self.painter.add(if is_closed {
            egui::Shape::closed_line(points, stroke)
        } else {
            egui::Shape::line(points, stroke)
        });
    }

    /// A share of a circle, clockwise from the top.
    pub fn arc(&self, center: Vec2, radius: f32, share: f32, width: f32, color: Color32) {
        let angle = |piece: u8| std::f32::consts::TAU * (share * f32::from(piece) / 20.0 - 0.25);
        self.line(
            &(0..=20)
                .map(|piece| center + radius * Vec2::from_angle(angle(piece)))
                .collect::<Vec<_>>(),
            false,
            width,
            color,
        );
    }

    pub fn marks(&self, marks: &[Mark]) {
        for mark in marks {
            match mark {
                Mark::Shape(shape) => paint_shapes(&self.painter, self.theme, [shape], self.view.zoom, |point| {
                    self.view.to_screen(point)
                }),
                Mark::Text(text) => self.text(text),
            }
        }
    }

    pub fn dot(&self, at: Vec2, radius: f32, color: Color32) {
        let radius = (radius * self.view.zoom).max(1.5);
        self.painter.circle_filled(self.view.to_screen(at), radius, color);
    }
}
