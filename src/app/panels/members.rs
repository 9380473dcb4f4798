//! The inspector's list of the members of a repeated element, which any measure can sort.

use bevy::prelude::*;
use bevy_egui::egui::{self, RichText, Ui};
use egui_phosphor::regular as icons;

use super::charts::ChartButtons;
use super::measures::shown;
use super::widgets::{self, heading, pair, strong};
use crate::app::canvas::breadcrumb::GoInside;
use crate::app::layout::{AddPanel, Phase, Region, Respond};
use crate::app::playback::binding::Binding;
use crate::app::playback::stack::{Reading, Stack};
use crate::app::selection::Selection;
use crate::diagram::Ink;
use crate::model::grouped;
use crate::prelude::{Inspect, Inspector};
use crate::scene::Place;

const ROW_HEIGHT: f32 = 26.0;
const ROWS_IN_VIEW: usize = 8;

pub(super) fn plugin(app: &mut App) {
    app.add_message::<OpenMember>()
        .add_systems(Respond, open.in_set(Phase::Act))
        .add_panel(Region::Details, show);
}

/// Asks to see one member: its measures, or for a `Copy` its inside.
#[derive(Message)]
pub(in crate::app) struct OpenMember {
    pub place: Place,
    pub member: usize,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Order {
    #[default]
    AsWritten,
    Falling,
    Rising,
}

/// How the list of the selected element is shown.
struct Listing {
    place: Place,
    reading: Reading,
    order: Order,
}

fn open(
    mut requests: MessageReader<OpenMember>,
    binding: Res<Binding>,
    mut selection: ResMut<Selection>,
    mut inside: MessageWriter<GoInside>,
) {
    for &OpenMember { place, member } in requests.read() {
        if Stack::at(&binding, place).is_copy() {
            inside.write(GoInside { copy: place, member });
        } else {
            selection.select(place);
            selection.member = Some((place, member));
        }
    }
}

fn show(
    InMut(ui): InMut<Ui>,
    selection: Res<Selection>,
    binding: Res<Binding>,
    mut inspect: Inspect,
    mut charts: ChartButtons,
    mut opens: MessageWriter<OpenMember>,
    mut listing: Local<Option<Listing>>,
) {
    let Some(place) = selection.place() else { return };
    let stack = Stack::at(&binding, place);
    let readings = stack.key_readings();
    let Some(first) = readings.first().filter(|_| stack.len() > 1 || stack.is_copy()) else {
        return;
    };
    listing.take_if(|old| old.place != place || readings.iter().all(|known| known.inner != old.reading.inner));
    let Listing { reading, order, .. } = listing.get_or_insert_with(|| Listing {
        place,
        reading: first.clone(),
        order: Order::default(),
    });
    ui.separator();
    match (stack.len(), stack.is_copy()) {
        (1, _) => heading(ui, "So far"),
        (count, true) => heading(ui, &format!("{} copies", grouped(count as u64))),
        (count, false) => heading(ui, &format!("{} members", grouped(count as u64))),
    }
    inspect.run(|run| {
        widgets::level_row(ui, |ui| {
            reading_menus(ui, run, &stack, &readings, reading);
            order_button(ui, order);
        });
        let text = |value| shown(&reading.suffix, value, &binding.model.settings.unit);
        let title = if stack.adds_up(reading) { "Total" } else { "Mean" };
        pair(ui, RichText::new(title).weak(), |ui| {
            stack.formula(reading).inspect(|formula| charts.show(ui, formula));
            ui.label(strong(text(stack.whole(run, reading))));
        });
        let rows = sorted(run, &stack, reading, *order);
        let name = stack.names();
        let height = ROW_HEIGHT * rows.len().min(ROWS_IN_VIEW) as f32;
        let area = egui::ScrollArea::vertical().id_salt("members").max_height(height);
        ui.scope(|ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            area.min_scrolled_height(height)
                .show_rows(ui, ROW_HEIGHT, rows.len(), |ui, range| {
                    for &(member, value) in &rows[range] {
                        let is_chosen = selection.member == Some((place, member));
                        if widgets::row(ui, None, &name(member), &text(value), is_chosen, egui::Sense::click())
                            .clicked()
                        {
                            opens.write(OpenMember { place, member });
                        }
                    }
                });
        });
    });
}

/// Each member with its value. Those that have none come last.
fn sorted(run: &Inspector, stack: &Stack, reading: &Reading, order: Order) -> Vec<(usize, Option<f64>)> {
    let mut rows: Vec<_> = (0..stack.len())
        .map(|member| (member, stack.value(run, reading, member)))
        .collect();
    let sign = match order {
        Order::AsWritten => return rows,
        Order::Falling => -1.0,
        Order::Rising => 1.0,
    };
    let key = |value: Option<f64>| value.map_or(f64::INFINITY, |value| sign * value);
    rows.sort_by(|a, b| key(a.1).total_cmp(&key(b.1)));
    rows
}

fn reading_menus(ui: &mut Ui, run: &Inspector, stack: &Stack, readings: &[Reading], reading: &mut Reading) {
    let model = run.model();
    let menus = if stack.is_copy() { 2.0 } else { 1.0 };
    let width = (ui.available_width() - 18.0) / menus - ui.spacing().item_spacing.x;
    let name = |reading: &Reading| reading.inner.map_or("", |inner| model.scene[inner].name.as_str());
    if stack.is_copy() {
        let menu = widgets::menu("inner", name(reading)).width(width).truncate();
        let menu = menu.show_ui(ui, |ui| {
            for other in readings {
                if ui.selectable_label(other.inner == reading.inner, name(other)).clicked() {
                    *reading = other.clone();
                }
            }
        });
        ui.ctx()
            .accesskit_node_builder(menu.response.id, |node| node.set_label("Element"));
    }
    let word = |suffix: &str| if suffix.is_empty() { "value" } else { suffix }.to_owned();
    let menu = widgets::menu("measure", word(&reading.suffix)).width(width).truncate();
    let menu = menu.show_ui(ui, |ui| {
        let first = stack.elements(reading.inner).first();
        for (suffix, _) in first.into_iter().flat_map(|id| model.aspects(*id)) {
            ui.selectable_value(&mut reading.suffix, suffix.into(), word(suffix));
        }
    });
    ui.ctx()
        .accesskit_node_builder(menu.response.id, |node| node.set_label("Measure"));
}

fn order_button(ui: &mut Ui, order: &mut Order) {
    let (glyph, ink, next, label) = match order {
        Order::AsWritten => (
            icons::ARROWS_DOWN_UP,
            Ink::Dim,
            Order::Falling,
            "Sort from the greatest",
        ),
        Order::Falling => (icons::ARROW_DOWN, Ink::Objects, Order::Rising, "Sort from the least"),
        Order::Rising => (
            icons::ARROW_UP,
            Ink::Objects,
            Order::AsWritten,
            "List in their own order",
        ),
    };
    if widgets::icon_button(ui, glyph, label, ink).clicked() {
        *order = next;
    }
}
