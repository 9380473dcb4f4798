//! Colours, fonts and the look of widgets.

use std::collections::HashSet;
use std::sync::Arc;

use resvg::usvg::fontdb;
use skrifa::MetadataProvider;

use super::egui::{self, Color32, CornerRadius, FontData, FontFamily, FontId, Stroke, TextStyle};
use crate::diagram::{Ink, Palette, Rgb};

pub(super) const REGULAR: &[u8] = include_bytes!("../../assets/fonts/Inter-Regular.otf");
pub(super) const SEMI_BOLD: &[u8] = include_bytes!("../../assets/fonts/Inter-SemiBold.otf");

/// The colours in use.
#[derive(Clone, Copy, PartialEq)]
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

/// What has been handed to egui so far.
#[derive(Default)]
pub(super) struct Look {
    is_dark: Option<bool>,
    system_fonts: Option<fontdb::Database>,
    seen: HashSet<char>,
    revision: Option<u64>,
}

impl Look {
    /// Applies the theme, and tells whether the fonts are ready. They are from the second frame on.
    pub fn apply(&mut self, ctx: &egui::Context, is_dark: bool) -> bool {
        let before = self.is_dark.replace(is_dark);
        if before.is_none() {
            ctx.set_fonts(embedded_fonts());
        }
        if before != Some(is_dark) {
            ctx.set_theme(if is_dark { egui::Theme::Dark } else { egui::Theme::Light });
            ctx.global_style_mut(|style| restyle(style, Theme::new(is_dark)));
            ctx.request_repaint();
        }
        before.is_some() && ctx.fonts(|fonts| fonts.families().contains(&strong(1.0).family))
    }

    /// Adds a system font for each script in the text that the embedded ones lack.
    pub fn cover(&mut self, ctx: &egui::Context, revision: u64, text: &str) {
        if self.revision.replace(revision) == Some(revision) || text.is_ascii() {
            return;
        }
        let has = |bytes: &[u8], index: u32, c: char| {
            skrifa::FontRef::from_index(bytes, index).is_ok_and(|font| font.charmap().map(c).is_some())
        };
        let mut lacking: Vec<_> = text
            .chars()
            .filter(|c| !c.is_ascii() && self.seen.insert(*c) && !has(REGULAR, 0, *c))
            .collect();
        if lacking.is_empty() {
            return;
        }
        let fonts = self.system_fonts.get_or_insert_with(|| {
            let mut fonts = fontdb::Database::new();
            fonts.load_system_fonts();
            fonts
        });
        let mut faces: Vec<_> = fonts.faces().collect();
        faces.sort_by_key(|face| {
            (
                face.style != fontdb::Style::Normal,
                face.weight.0.abs_diff(400),
                !face.post_script_name.contains("Sans"),
            )
        });
        for face in faces {
            let data = fonts.with_face_data(face.id, |bytes, index| {
                let count = lacking.len();
                lacking.retain(|c| !has(bytes, index, *c));
                (lacking.len() < count).then(|| FontData {
                    index,
                    ..FontData::from_owned(bytes.to_vec())
                })
            });
            if let Some(data) = data.flatten() {
                use egui::epaint::text::{FontInsert, FontPriority, InsertFontFamily};
                let families = [FontFamily::Proportional, FontFamily::Monospace, strong(1.0).family];
                let families = families.map(|family| InsertFontFamily {
                    family,
                    priority: FontPriority::Lowest,
                });
                ctx.add_font(FontInsert::new(&face.post_script_name, data, families.into()));
                ctx.request_repaint();
            }
        }
    }
}

fn embedded_fonts() -> egui::FontDefinitions {
    let mut fonts = egui::FontDefinitions::default();
    let fallbacks = fonts.families[&FontFamily::Proportional].clone();
    let icons = egui_phosphor::Variant::Regular.font_bytes();
    let families = [
        ("inter", REGULAR, FontFamily::Proportional),
        ("strong", SEMI_BOLD, strong(1.0).family),
        ("icons", icons, FontFamily::Name("icons".into())),
    ];
    for (name, bytes, family) in families {
        fonts
            .font_data
            .insert(name.into(), Arc::new(FontData::from_static(bytes)));
        fonts.families.insert(family, [&[name.into()], &fallbacks[..]].concat());
    }
    fonts
        .families
        .entry(FontFamily::Monospace)
        .or_default()
        .push("inter".into());
    fonts
}

fn restyle(style: &mut egui::Style, theme: Theme) {
    let ink = |ink| theme.ink(ink);
    let sizes = [
        (TextStyle::Body, 13.0),
        (TextStyle::Button, 13.0),
        (TextStyle::Small, 11.5),
    ];
    style
        .text_styles
        .extend(sizes.map(|(name, size)| (name, FontId::proportional(size))));
    style.text_styles.extend([
        (TextStyle::Heading, strong(17.0)),
        (TextStyle::Monospace, FontId::monospace(12.5)),
    ]);
    (style.spacing.item_spacing, style.spacing.button_padding) = (egui::vec2(8.0, 6.0), egui::vec2(10.0, 4.0));
    (style.spacing.interact_size.y, style.spacing.slider_rail_height) = (22.0, 4.0);
    (style.spacing.window_margin, style.spacing.menu_margin) = (16.into(), 8.into());
    (style.spacing.icon_width, style.interaction.selectable_labels) = (17.0, false);
    // Bevy blends in linear light, which turns this fade grey, and thins dark text unless it is given more weight.
    style.spacing.scroll.fade.strength = 0.0;
    let visuals = &mut style.visuals;
    visuals.text_options = egui::Visuals::dark().text_options;
    (visuals.panel_fill, visuals.window_fill, visuals.extreme_bg_color) =
        (ink(Ink::Panel), ink(Ink::Panel), ink(Ink::Canvas));
    (visuals.faint_bg_color, visuals.window_stroke) = (ink(Ink::Raised), Stroke::new(1.0, ink(Ink::Rule)));
    (visuals.window_corner_radius, visuals.menu_corner_radius) = (10.into(), 8.into());
    (visuals.weak_text_color, visuals.hyperlink_color) = (Some(ink(Ink::Dim)), ink(Ink::Objects));
    (visuals.error_fg_color, visuals.warn_fg_color) = (ink(Ink::Trouble), ink(Ink::Tokens));
    visuals.selection.bg_fill = ink(Ink::Panel).lerp_to_gamma(ink(Ink::Objects), 0.35);
    visuals.selection.stroke = Stroke::new(1.0, ink(Ink::Text));
    (visuals.slider_trailing_fill, visuals.indent_has_left_vline) = (true, false);
    // A blinking cursor would keep an idle window drawing.
    visuals.text_cursor.blink = false;
    let widgets = &mut visuals.widgets;
    let states = [
        (&mut widgets.noninteractive, Ink::Panel, Ink::Rule),
        (&mut widgets.inactive, Ink::Raised, Ink::Rule),
        (&mut widgets.hovered, Ink::Rule, Ink::Edge),
        (&mut widgets.active, Ink::Rule, Ink::Objects),
        (&mut widgets.open, Ink::Raised, Ink::Edge),
    ];
    for (state, fill, border) in states {
        (state.weak_bg_fill, state.bg_fill, state.bg_stroke) =
            (ink(fill), ink(Ink::Rule), Stroke::new(1.0, ink(border)));
        (state.fg_stroke, state.corner_radius, state.expansion) =
            (Stroke::new(1.5, ink(Ink::Text)), CornerRadius::same(5), 0.0);
    }
}
