//! Paints on the canvas in the diagram's own coordinates.

use super::View;
use crate::app::egui::{self, Align2, Color32, FontId, Pos2, Stroke};
use crate::app::theme::{self, Theme};
use crate::diagram::{Anchor, Ink, Mark, Rect, Shape, Text, Vec2, text_width};

/// Text that would be smaller than this is left out.
const SMALLEST_TEXT: f32 = 5.0;

pub(super) struct Brush {
    pub painter: egui::Painter,
    pub view: View,
    pub theme: Theme,
    visible: Rect,
    /// Every token of the frame, as one mesh.
    dots: egui::Mesh,
    objects: Vec<(Vec2, u64)>,
}

/// A white disc with a soft rim.
pub(super) fn dot_texture(ctx: &egui::Context) -> egui::TextureHandle {
    let cover = |index: usize| {
        ((15.0 - (Vec2::new((index % 32) as f32, (index / 32) as f32) - 15.5).length()) / 2.5 + 0.5).clamp(0.0, 1.0)
    };
    let pixels = (0..32 * 32)
        .map(|index| Color32::WHITE.gamma_multiply(cover(index)))
        .collect();
    ctx.load_texture(
        "dot",
        egui::ColorImage::new([32, 32], pixels),
        egui::TextureOptions::LINEAR,
    )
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
    pub fn new(painter: egui::Painter, view: View, theme: Theme, dot: egui::TextureId) -> Self {
        Self {
            painter,
            view,
            theme,
            visible: view.visible().inflate(240.0),
            dots: egui::Mesh::with_texture(dot),
            objects: Vec::new(),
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
        // Each size fills the glyph atlas anew, so sizes go in steps.
        let size = (text.size * self.view.zoom * 2.0).floor() / 2.0;
        if size >= SMALLEST_TEXT && self.sees(text.at) {
            let font = if text.is_strong {
                theme::strong(size)
            } else {
                FontId::proportional(size)
            };
            let align = if text.anchor == Anchor::Start {
                Align2::LEFT_CENTER
            } else {
                Align2::CENTER_CENTER
            };
            self.painter.text(
                self.view.to_screen(text.at),
                align,
                &text.text,
                font,
                self.theme.ink(text.ink),
            );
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

    #[inline]
    pub fn dot(&mut self, at: Vec2, radius: f32, color: Color32) {
        let rect = egui::Rect::from_center_size(
            self.view.to_screen(at),
            egui::Vec2::splat((2.15 * radius * self.view.zoom).max(3.0)),
        );
        self.dots
            .add_rect_with_uv(rect, egui::Rect::from_min_max(Pos2::ZERO, Pos2::new(1.0, 1.0)), color);
    }

    /// Notes where an object is drawn, and rings it if it is the one followed.
    #[inline]
    pub fn object(&mut self, at: Vec2, number: u64, followed: Option<u64>) {
        self.objects.push((at, number));
        if followed == Some(number) {
            self.arc(at, 9.0, 1.0, 2.0, self.theme.ink(Ink::Text));
        }
    }

    /// Paints the dots, and gives the places of the objects among them.
    pub fn flush(&mut self) -> Vec<(Vec2, u64)> {
        self.painter.add(egui::Shape::mesh(std::mem::take(&mut self.dots)));
        std::mem::take(&mut self.objects)
    }
}
