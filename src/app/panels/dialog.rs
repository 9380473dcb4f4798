//! A dialog that must be answered.

use bevy_egui::egui::{self, Key, Ui};

use super::widgets::strong;
use crate::app::keys::Keyboard;
use crate::app::theme::Theme;
use crate::diagram::Ink;

pub(in crate::app) struct Dialog {
    title: &'static str,
    /// Enter presses the first. Escape presses "Cancel", or else the last.
    buttons: &'static [&'static str],
    width: f32,
}

impl Dialog {
    pub fn new(title: &'static str, buttons: &'static [&'static str]) -> Self {
        Self {
            title,
            buttons,
            width: 440.0,
        }
    }

    pub fn with_width(self, width: f32) -> Self {
        Self { width, ..self }
    }

    /// Shows it with a text for its body.
    pub fn say(self, ctx: &egui::Context, keyboard: &mut Keyboard, text: String) -> Option<&'static str> {
        self.show(ctx, keyboard, |ui| drop(ui.label(text)))
    }

    /// Shows it, unless it must wait for another, and gives the button that was pressed.
    pub fn show(
        self,
        ctx: &egui::Context,
        keyboard: &mut Keyboard,
        body: impl FnOnce(&mut Ui),
    ) -> Option<&'static str> {
        if !keyboard.capture() {
            return None;
        }
        let modal = egui::Modal::new(egui::Id::new(self.title)).frame(egui::Frame::window(&ctx.global_style()));
        let response = modal.show(ctx, |ui| {
            ui.set_width(self.width);
            ui.heading(self.title);
            body(ui);
            ui.add_space(8.0);
            ui.horizontal(|ui| self.buttons(ui)).inner
        });
        let pressed = |key| ctx.input_mut(|input| input.consume_key(egui::Modifiers::NONE, key));
        let entered = self.buttons.first().filter(|_| pressed(Key::Enter));
        let cancel = self.buttons.iter().find(|label| **label == "Cancel");
        let escaped = cancel.or(self.buttons.last()).filter(|_| pressed(Key::Escape));
        response.inner.or(entered.or(escaped).copied())
    }

    fn buttons(&self, ui: &mut Ui) -> Option<&'static str> {
        let theme = Theme::of(ui);
        let mut clicked = None;
        for (index, label) in self.buttons.iter().enumerate() {
            let button = match index {
                0 => egui::Button::new(strong(*label).color(theme.ink(Ink::Canvas))).fill(theme.ink(Ink::Objects)),
                _ => egui::Button::new(*label),
            };
            if ui.add(button).clicked() {
                clicked = Some(*label);
            }
        }
        clicked
    }
}
