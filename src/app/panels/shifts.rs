//! The week's grid on which a resource's shifts are painted.

mod staffing;

use std::ops::Range;

use bevy::prelude::*;
use bevy_egui::egui::{self, Align2, FontId, PointerButton, Pos2, Rect, RichText, Sense, Ui};

use super::dialog::Dialog;
use super::widgets::FIELD_MARGIN;
use crate::app::canvas::view::View;
use crate::app::drawing::{Drawing, LaidOut};
use crate::app::edits::EditRequest;
use crate::app::keys::Keyboard;
use crate::app::layout::{AddPanel, Phase, Region, Respond};
use crate::app::notices::Notice;
use crate::app::selection::Selection;
use crate::app::theme::{self, Theme};
use crate::clock::{DAYS, short_day};
use crate::diagram::Ink;
use crate::editing::shifts::{SLOTS, Shifts, time_span};
use crate::scene::{Kind, Place};

const SLOT_SIZE: egui::Vec2 = egui::vec2(7.5, 32.0);
/// The room for the names of the days, and for the hours.
const MARGIN: egui::Vec2 = egui::vec2(40.0, 20.0);
/// A stroke covers whole half hours, and with Shift held quarter hours.
const SLOTS_IN_A_STROKE: usize = 2;

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Painting>()
        .add_systems(Respond, close_when_stale.in_set(Phase::Follow))
        .add_panel(Region::Details, offer)
        .add_panel(Region::Overlay, show)
        .add_plugins(staffing::plugin);
}

#[derive(Resource, Default)]
struct Painting(Option<Draft>);

struct Draft {
    resource: Place,
    shifts: Shifts,
    /// The shifts as the scene has them, if it has any.
    before: Option<Shifts>,
    /// The units that a stroke puts on duty.
    brush: String,
    /// Where the stroke at hand began.
    anchor: Option<Pos2>,
}

/// Another program may change the file while the grid is open, and the resource's place with it.
fn close_when_stale(mut laid_out: MessageReader<LaidOut>, mut painting: ResMut<Painting>) {
    if laid_out.read().count() > 0 {
        painting.0 = None;
    }
}

fn offer(
    InMut(ui): InMut<Ui>,
    selection: Res<Selection>,
    drawing: Res<Drawing>,
    mut painting: ResMut<Painting>,
    mut notices: MessageWriter<Notice>,
) {
    let Some(resource) = selection
        .place()
        .filter(|place| drawing.scene[*place].kind == Kind::Resource)
    else {
        return;
    };
    let button = ui.button("Shifts…");
    if !button
        .on_hover_text("Paint the hours that are worked in a week.")
        .clicked()
    {
        return;
    }
    let editor = drawing.editor();
    match editor.shifts_of(resource) {
        Ok(before) => {
            let usual = before
                .as_ref()
                .and_then(|shifts| Some(shifts.entries().first()?.1.to_owned()));
            let is_param = |units: &str| {
                drawing.scene.agents[resource.agent]
                    .params
                    .iter()
                    .any(|param| param.key == units)
            };
            let fixed =
                Some(editor.capacity_of(resource)).filter(|units| units.parse::<u32>().is_ok() || is_param(units));
            painting.0 = Some(Draft {
                resource,
                shifts: before.clone().unwrap_or_default(),
                before,
                brush: usual.or(fixed).unwrap_or("1".into()),
                anchor: None,
            });
        }
        Err(reason) => _ = notices.write(Notice::Complaint(reason)),
    }
}

fn show(
    InMut(ui): InMut<Ui>,
    drawing: Res<Drawing>,
    mut keyboard: ResMut<Keyboard>,
    mut view: ResMut<View>,
    mut painting: ResMut<Painting>,
    mut edits: MessageWriter<EditRequest>,
) {
    let Some(draft) = &mut painting.0 else { return };
    let dialog = Dialog::new("Shifts", &["Apply", "Cancel"]).with_width(MARGIN.x + SLOTS as f32 * SLOT_SIZE.x);
    let answer = dialog.show(ui.ctx(), &mut keyboard, |ui| {
        ui.horizontal(|ui| {
            let label = ui.label("On duty");
            let field = egui::TextEdit::singleline(&mut draft.brush).margin(FIELD_MARGIN);
            ui.add(field.desired_width(90.0)).labelled_by(label.id);
            ui.weak("Drag to paint, and drag with the right button to clear. Hold Shift for quarter hours.");
        });
        grid(ui, draft);
        ui.label(RichText::new(consequences(draft, &drawing)).size(12.0).weak());
    });
    if answer == Some("Apply") && draft.before.as_ref() != Some(&draft.shifts) {
        edits.write(EditRequest::new(&drawing, |editor| {
            if draft.before.is_none() {
                view.make_room_for(editor.spot_beside(draft.resource, Kind::Resource));
            }
            editor.set_shifts(draft.resource, &draft.shifts)
        }));
    }
    if answer.is_some() {
        painting.0 = None;
    }
}

fn consequences(draft: &Draft, drawing: &Drawing) -> String {
    let name = drawing.scene[draft.resource].caption();
    let mut text = format!("This is the capacity of {name} in every week. In the blank hours it is 0.");
    if drawing.scene.run.unit.is_none() {
        text += " The scene has no unit yet, so a step will be a minute.";
    }
    if drawing.editor().ends_before(&draft.shifts) {
        text += " The run would end before these hours, so it will last a week.";
    } else if draft.before.is_none() && drawing.scene.run.start.is_none() {
        text += " A run starts at 00:00 on Monday, so give it enough steps to reach these hours.";
    }
    if draft.shifts.is_rounded {
        text += " Some of its times lie between quarter hours, and a change here rounds them.";
    }
    text
}

/// The days and the slots that a stroke between two points covers.
fn covered(area: Rect, ends: [Pos2; 2], grain: usize) -> (Range<usize>, Range<usize>) {
    let stroke = Rect::from_two_pos(ends[0], ends[1]).translate(-area.min.to_vec2());
    let day = |y: f32| ((y / SLOT_SIZE.y) as usize).min(DAYS.len() - 1);
    let slot = |x: f32| ((x / SLOT_SIZE.x) as usize).min(SLOTS - 1) / grain * grain;
    let days = day(stroke.top())..day(stroke.bottom()) + 1;
    (days, slot(stroke.left())..slot(stroke.right()) + grain)
}

fn grid(ui: &mut Ui, draft: &mut Draft) {
    let size = SLOT_SIZE * egui::vec2(SLOTS as f32, DAYS.len() as f32);
    let (whole, _) = ui.allocate_exact_size(MARGIN + size, Sense::hover());
    let area = Rect::from_min_size(whole.min + MARGIN, size);
    let response = ui.interact(area, ui.id().with("week"), Sense::DRAG);
    response.widget_info(|| egui::WidgetInfo::labeled(egui::WidgetType::Other, true, "The week"));
    if response.drag_started() {
        draft.anchor = ui.input(|input| input.pointer.press_origin());
    }
    let mut shown = draft.shifts.clone();
    if let Some(pointer) = response.interact_pointer_pos().or(response.hover_pos()) {
        let grain = if ui.input(|input| input.modifiers.shift) {
            1
        } else {
            SLOTS_IN_A_STROKE
        };
        let (days, slots) = covered(area, [draft.anchor.unwrap_or(pointer), pointer], grain);
        let clears =
            response.dragged_by(PointerButton::Secondary) || response.drag_stopped_by(PointerButton::Secondary);
        if draft.anchor.is_some() {
            shown.paint(days, slots.clone(), if clears { "" } else { &draft.brush });
        }
        let corner = area.right_top() - egui::vec2(0.0, MARGIN.y + 28.0 + ui.spacing().item_spacing.y);
        let ink = Theme::of(ui).ink(Ink::Text);
        ui.painter()
            .text(corner, Align2::RIGHT_BOTTOM, time_span(slots), theme::strong(13.0), ink);
    }
    paint(ui, area, &shown);
    if response.drag_stopped() {
        draft.shifts = shown;
        draft.anchor = None;
    }
}

fn paint(ui: &Ui, area: Rect, shifts: &Shifts) {
    let (painter, theme) = (ui.painter(), Theme::of(ui));
    let x_of = |slot: usize| area.left() + slot as f32 * SLOT_SIZE.x;
    let label =
        |at: Pos2, align, text: &str| painter.text(at, align, text, FontId::proportional(11.5), theme.ink(Ink::Dim));
    let stretches = || (0..DAYS.len()).flat_map(|day| shifts.stretches(day));
    let most = stretches()
        .filter_map(|(_, units)| units.parse().ok())
        .fold(1.0, f32::max);
    for hour in (0..24).step_by(2) {
        label(
            egui::pos2(x_of(4 * hour), area.top() - 4.0),
            Align2::LEFT_BOTTOM,
            &format!("{hour:02}:00"),
        );
    }
    for day in 0..DAYS.len() {
        let name = short_day(day);
        let top = area.top() + day as f32 * SLOT_SIZE.y;
        let row = Rect::from_x_y_ranges(area.x_range(), top + 1.5..=top + SLOT_SIZE.y - 1.5);
        label(row.left_center() - egui::vec2(MARGIN.x, 0.0), Align2::LEFT_CENTER, name);
        painter.rect_filled(row, 4.0, theme.ink(Ink::Canvas));
        for hour in 1..24 {
            painter.vline(x_of(4 * hour), row.y_range(), (1.0, theme.ink(Ink::Rule)));
        }
        for (slots, units) in shifts.stretches(day) {
            let bar = Rect::from_x_y_ranges(x_of(slots.start) + 0.5..=x_of(slots.end) - 0.5, row.y_range());
            let strength = 0.25 + 0.35 * units.parse().map_or(0.5, |units: f32| (units / most).max(0.0));
            painter.rect_filled(
                bar,
                4.0,
                theme.ink(Ink::Canvas).lerp_to_gamma(theme.ink(Ink::Objects), strength),
            );
            let inside = painter.with_clip_rect(bar);
            inside.text(
                bar.center(),
                Align2::CENTER_CENTER,
                units,
                theme::strong(12.0),
                theme.ink(Ink::Text),
            );
        }
    }
}
