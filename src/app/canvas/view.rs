//! Which part of the diagram is on screen.

use crate::app::egui::{self, PointerButton, Pos2};
use crate::diagram::{Rect, Vec2};

#[derive(Clone, Copy)]
pub(in crate::app) struct View {
    /// The canvas, in the window.
    pub rect: egui::Rect,
    /// The point of the diagram at its middle.
    pub center: Vec2,
    pub zoom: f32,
    pub wants_fit: bool,
    /// Whether it has been left as it was fitted, and so fits again when the canvas changes size.
    is_fitted: bool,
}

impl Default for View {
    fn default() -> Self {
        Self {
            rect: egui::Rect::ZERO,
            center: Vec2::ZERO,
            zoom: 1.0,
            wants_fit: true,
            is_fitted: false,
        }
    }
}

impl View {
    #[inline]
    pub fn to_screen(self, point: Vec2) -> Pos2 {
        self.rect.center() + egui::Vec2::from(((point - self.center) * self.zoom).to_array())
    }

    pub fn to_world(self, point: Pos2) -> Vec2 {
        self.center + Vec2::from(<[f32; 2]>::from(point - self.rect.center())) / self.zoom
    }

    pub fn visible(self) -> Rect {
        Rect::from_corners(self.to_world(self.rect.min), self.to_world(self.rect.max))
    }

    pub fn zoom_about(&mut self, point: Pos2, factor: f32) {
        let fixed = self.to_world(point);
        (self.zoom, self.is_fitted) = ((self.zoom * factor).clamp(0.02, 4.0), false);
        self.center += fixed - self.to_world(point);
    }

    /// Pans just enough to show a rectangle.
    pub fn reveal(&mut self, rect: Rect) {
        let (visible, rect) = (self.visible(), rect.inflate(20.0));
        self.center += (rect.max - visible.max).max(Vec2::ZERO) + (rect.min - visible.min).min(Vec2::ZERO);
    }

    pub(super) fn navigate(&mut self, canvas: &egui::Response, bounds: impl FnOnce() -> Rect) {
        let is_resized = std::mem::replace(&mut self.rect, canvas.rect) != canvas.rect;
        if std::mem::take(&mut self.wants_fit) || (is_resized && self.is_fitted) {
            let (bounds, room) = (bounds(), Vec2::new(self.rect.width() - 56.0, self.rect.height() - 72.0));
            (self.zoom, self.is_fitted) = ((room / bounds.size()).min_element().clamp(0.02, 1.0), true);
            self.center = bounds.center() + Vec2::Y * 8.0 / self.zoom;
        }
        self.is_fitted &= !canvas.is_pointer_button_down_on();
        if canvas.dragged_by(PointerButton::Middle) || canvas.dragged_by(PointerButton::Secondary) {
            self.center -= Vec2::from(<[f32; 2]>::from(canvas.drag_delta())) / self.zoom;
        }
        if let Some(pointer) = canvas.hover_pos() {
            let (scroll, pinch) = canvas
                .ctx
                .input(|input| (input.smooth_scroll_delta, input.zoom_delta()));
            self.center.x -= scroll.x / self.zoom;
            if scroll.y != 0.0 || pinch != 1.0 {
                self.zoom_about(pointer, pinch * (scroll.y / 300.0).exp());
            }
        }
    }
}
