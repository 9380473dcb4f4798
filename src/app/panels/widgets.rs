//! Small pieces that several panels share.

use std::ops::RangeInclusive;

use bevy_egui::egui::{self, Align, Layout, Response, RichText, Sense, Ui};

use crate::app::canvas::brush::paint_shapes;
use crate::app::theme::{self, Theme};
use crate::diagram::{Ink, icon};
pub(in crate::app) use crate::report::number::compact;
use crate::report::number::short;
use crate::report::words::quantity;
pub(super) use crate::report::words::sentence;
use crate::scene::{Kind, Problem};

pub(super) const FIELD_MARGIN: egui::Margin = egui::Margin::symmetric(8, 4);

/// The room that a slider keeps for its knob at either end.
pub(super) const KNOB_RADIUS: f32 = 7.0;

/// The faults that every process has while it is being drawn, and the gesture for each. Their usual help speaks of text.
const REMEDIES: [(&str, &str); 4] = [
    (
        "objects have nowhere to go",
        "Drag from its rim to the next block, and end with a Sink.",
    ),
    (
        "needs a `timeout_block`",
        "Drag another line from its rim, for those who give up.",
    ),
    ("needs `false_block`", "Drag a second line from its rim."),
    ("needs `resource`", "Select it, and click Resource in the palette."),
];

pub(super) fn heading(ui: &mut Ui, title: &str) {
    ui.add_space(6.0);
    ui.label(RichText::new(title).font(theme::strong(11.5)).weak());
}

/// A heading that folds what is under it.
pub(super) fn fold(title: &str) -> egui::CollapsingHeader {
    egui::CollapsingHeader::new(RichText::new(title).weak())
        .icon(|ui, openness, icon| chevron(ui, icon.rect.center(), openness))
}

/// A button that opens a list of choices.
pub(in crate::app) fn menu(
    id: impl std::hash::Hash + std::fmt::Debug,
    chosen: impl Into<egui::WidgetText>,
) -> egui::ComboBox {
    egui::ComboBox::from_id_salt(id)
        .selected_text(chosen)
        .height(320.0)
        .icon(|ui, rect, _, _| chevron(ui, rect.center(), 1.0))
}

/// It points right at an `openness` of 0, and down at 1.
fn chevron(ui: &Ui, center: egui::Pos2, openness: f32) {
    let turn = egui::emath::Rot2::from_angle(openness * std::f32::consts::FRAC_PI_2);
    let points = [(-2.0, -4.0), (2.0, 0.0), (-2.0, 4.0)].map(|point| center + turn * egui::Vec2::from(point));
    ui.painter()
        .line(points.into(), egui::Stroke::new(1.3, Theme::of(ui).ink(Ink::Dim)));
}

/// A row that is as high as a menu from the start, so that all in it stands on one level.
pub(in crate::app) fn level_row(ui: &mut Ui, add: impl FnOnce(&mut Ui)) {
    ui.scope(|ui| {
        ui.spacing_mut().interact_size.y = 25.0;
        ui.horizontal(add);
    });
}

/// How wide some text is on one line.
pub(in crate::app) fn text_width(ui: &Ui, text: &str, style: egui::TextStyle) -> f32 {
    let font = style.resolve(ui.style());
    let line = ui
        .painter()
        .layout_no_wrap(text.into(), font, egui::Color32::PLACEHOLDER);
    line.size().x
}

/// A name on the left, and what `right` adds from the right.
pub(super) fn pair<T>(ui: &mut Ui, name: impl Into<egui::WidgetText>, right: impl FnOnce(&mut Ui) -> T) -> T {
    let row = |ui: &mut Ui| {
        let result = right(ui);
        ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
            ui.add(egui::Label::new(name).truncate())
        });
        result
    };
    ui.allocate_ui_with_layout(
        egui::vec2(ui.available_width(), 18.0),
        Layout::right_to_left(Align::Center),
        row,
    )
    .inner
}

pub(in crate::app) fn strong(text: impl Into<String>) -> RichText {
    RichText::new(text).font(theme::strong(13.0))
}

/// A button that is just an icon. `label` is its tooltip, and its name for screen readers.
pub(super) fn icon_button(ui: &mut Ui, glyph: &str, label: &str, ink: Ink) -> Response {
    let (rect, response) = ui.allocate_exact_size(egui::vec2(16.0, ui.spacing().interact_size.y), Sense::click());
    let color = Theme::of(ui).ink(if response.hovered() || response.has_focus() {
        Ink::Text
    } else {
        ink
    });
    let font = egui::FontId::new(14.0, egui::FontFamily::Name("icons".into()));
    ui.painter()
        .text(rect.center(), egui::Align2::CENTER_CENTER, glyph, font, color);
    named(response, label)
}

pub(super) fn named(response: Response, label: &str) -> Response {
    response.widget_info(|| egui::WidgetInfo::labeled(egui::WidgetType::Button, response.enabled(), label));
    response.on_hover_text(label)
}

pub(super) fn paint_kind(ui: &Ui, kind: Kind, center: egui::Pos2) {
    paint_shapes(ui.painter(), Theme::of(ui), &icon(kind, 17.0), 1.0, |point| {
        center + egui::Vec2::from(point.to_array())
    });
}

/// A whole-width row that can be clicked, with a kind's symbol before its title and a note after it.
pub(super) fn row(ui: &mut Ui, kind: Option<Kind>, title: &str, note: &str, is_chosen: bool, sense: Sense) -> Response {
    let (rect, response) = ui.allocate_exact_size(egui::vec2(ui.available_width(), 26.0), sense);
    let (theme, font) = (Theme::of(ui), egui::FontId::proportional(13.0));
    if is_chosen || response.hovered() {
        ui.painter().rect_filled(
            rect,
            6.0,
            if is_chosen {
                theme.tint(Ink::Objects)
            } else {
                theme.ink(Ink::Raised)
            },
        );
    }
    kind.inspect(|kind| paint_kind(ui, *kind, rect.left_center() + egui::vec2(13.0, 0.0)));
    let indent = egui::vec2(if kind.is_some() { 33.0 } else { 8.0 }, 0.0);
    let note_rect = ui.painter().text(
        rect.right_center() - egui::vec2(8.0, 0.0),
        egui::Align2::RIGHT_CENTER,
        note,
        egui::FontId::proportional(11.5),
        theme.ink(Ink::Dim),
    );
    let mut job = egui::text::LayoutJob::simple_singleline(title.to_owned(), font, theme.ink(Ink::Text));
    job.wrap = egui::text::TextWrapping::truncate_at_width(note_rect.left() - rect.left() - indent.x);
    let galley = ui.painter().layout_job(job);
    let corner = rect.left_center() + indent - egui::Vec2::Y * galley.size().y / 2.0;
    ui.painter().galley(corner, galley, theme.ink(Ink::Text));
    response.widget_info(|| {
        egui::WidgetInfo::labeled(egui::WidgetType::Button, true, format!("{title} {note}").trim_end())
    });
    response
}

pub(super) fn slider(ui: &mut Ui, name: &str, value: &mut f64, range: RangeInclusive<f64>, width: f32) -> Response {
    let (rect, mut response) = ui.allocate_exact_size(egui::vec2(width, 18.0), Sense::CLICK | Sense::DRAG);
    let (track, theme, (low, high)) = (rect.shrink(KNOB_RADIUS), Theme::of(ui), range.into_inner());
    if let Some(pointer) = response.interact_pointer_pos() {
        let wanted = low + (high - low) * f64::from((pointer.x - track.left()) / track.width()).clamp(0.0, 1.0);
        (std::mem::replace(value, wanted) != wanted).then(|| response.mark_changed());
    }
    let share = if high > low {
        ((*value - low) / (high - low)).clamp(0.0, 1.0)
    } else {
        0.0
    };
    let knob = track.left_center() + egui::Vec2::X * track.width() * share as f32;
    ui.painter().rect_filled(track, 2.0, theme.ink(Ink::Rule));
    ui.painter()
        .rect_filled(track.with_max_x(knob.x), 2.0, theme.ink(Ink::Objects));
    ui.painter()
        .circle_filled(knob, if response.hovered() { 7.5 } else { 6.5 }, theme.ink(Ink::Text));
    response.widget_info(|| egui::WidgetInfo::slider(true, *value, name));
    response
}

/// A tinted box with a heading.
pub(super) fn callout(ui: &mut Ui, ink: Ink, title: &str, text: &str) {
    egui::Frame::new()
        .fill(Theme::of(ui).tint(ink))
        .corner_radius(8)
        .inner_margin(12)
        .show(ui, |ui| {
            ui.set_width(ui.available_width());
            ui.label(strong(title).color(Theme::of(ui).ink(ink)));
            ui.add(egui::Label::new(RichText::new(text).size(12.0)).wrap());
        });
}

/// A time, with its unit if the scene has one.
pub(super) fn with_unit(number: f64, unit: &str) -> String {
    match unit {
        "" => short(number),
        _ => quantity(number, unit),
    }
}

/// A warning's code as a heading.
pub(super) fn code_title(code: &str) -> String {
    sentence(&code.replace('_', " "))
}

pub(super) fn problem_text(problem: &Problem) -> String {
    let stop = |text: &str| sentence(text) + if text.ends_with(['.', '?']) { "" } else { "." };
    let mut remedies = REMEDIES.iter();
    if let Some((_, remedy)) = remedies.find(|(fault, _)| problem.message.contains(fault)) {
        let fault = problem.message.split(": ").next().unwrap_or_default();
        return format!("{} {remedy}", stop(fault));
    }
    [Some(&problem.message), problem.help.as_ref()]
        .into_iter()
        .flatten()
        .map(|text| stop(text))
        .collect::<Vec<_>>()
        .join(" ")
}
