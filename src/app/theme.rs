//! The colours and the fonts that panels draw with.

use bevy::ecs::resource::Resource;
use bevy_egui::egui::{self, Color32, FontFamily, FontId};

use crate::diagram::{Ink, Palette, Rgb};

pub(super) const REGULAR: &[u8] = include_bytes!("../../assets/fonts/Inter-Regular.otf");
pub(super) const SEMI_BOLD: &[u8] = include_bytes!("../../assets/fonts/Inter-SemiBold.otf");

/// The colours in use.
#[derive(Resource, Clone, Copy, PartialEq)]
pub(super) struct Theme(pub Palette);

impl Theme {
    pub fn of(ui: &egui::Ui) -> Self {
        Self::new(ui.visuals().dark_mode)
    }

    pub fn new(is_dark: bool) -> Self {
        Self(if is_dark { Palette::DARK } else { Palette::LIGHT })
    }

    pub fn ink(&self, ink: Ink) -> Color32 {
        color(self.0.get(ink))
    }

    /// An ink, thinned to a ground for text in that ink.
    pub fn tint(&self, ink: Ink) -> Color32 {
        self.ink(Ink::Panel).lerp_to_gamma(self.ink(ink), 0.16)
    }
}

pub(super) fn color(Rgb([r, g, b]): Rgb) -> Color32 {
    Color32::from_rgb(r, g, b)
}

pub(super) fn strong(size: f32) -> FontId {
    FontId::new(size, FontFamily::Name("strong".into()))
}

pub(super) fn icon(glyph: &str) -> egui::RichText {
    egui::RichText::new(glyph).font(FontId::new(16.0, FontFamily::Name("icons".into())))
}

/// The colour as Bevy's renderer takes it.
pub(super) fn srgb(Rgb([r, g, b]): Rgb) -> bevy::color::Color {
    bevy::color::Color::srgb_u8(r, g, b)
}

/// Whether egui has loaded the app's fonts, which it has from the second frame on.
pub(super) fn has_fonts(ctx: &egui::Context) -> bool {
    ctx.fonts(|fonts| fonts.families().contains(&strong(1.0).family))
}
