//! The elements that can be added, and the sliders of the params.

use super::widgets::{self, heading};
use crate::app::Workbench;
use crate::app::egui::{self, Sense, Ui};
use crate::report::number::short;
use crate::scene::edit::Path;
use crate::scene::{Item, Kind, Section};

/// Each shelf of the palette, with how many of its kinds are shown before "More".
const SHELVES: [(&str, usize); 3] = [("Process", 8), ("Economy", 6), ("Canvas", 2)];

pub(super) fn shelf_of(kind: Kind) -> Option<&'static str> {
    match kind.section() {
        Section::Schedules | Section::Resources | Section::Blocks => Some("Process"),
        Section::Nodes => Some("Economy"),
        Section::Notes | Section::Groups => Some("Canvas"),
        Section::Connections | Section::Bends => None,
    }
}

/// The kinds that can be added and fit a search, the best first.
pub(super) fn matching(search: &str) -> Vec<Kind> {
    let search = search.trim().to_lowercase();
    let rank = |kind: &Kind| {
        let title = kind.title().to_lowercase();
        let words = format!("{} {title} {} {}", shelf_of(*kind)?, kind.word(), kind.help()).to_lowercase();
        [
            title == search,
            title.starts_with(&search),
            title.contains(&search),
            search.split_whitespace().all(|word| words.contains(word)),
        ]
        .iter()
        .position(|fits| *fits)
    };
    let mut kinds: Vec<_> = Kind::ALL.iter().copied().filter(|kind| rank(kind).is_some()).collect();
    kinds.sort_by_key(rank);
    kinds
}

pub(super) fn show(ui: &mut Ui, bench: &mut Workbench) {
    ui.add(
        egui::TextEdit::singleline(&mut bench.panels.search)
            .hint_text("Search")
            .margin(egui::Margin::symmetric(10, 6))
            .desired_width(f32::INFINITY),
    );
    let count = bench
        .scene
        .agents
        .iter()
        .map(|agent| agent.sliders.len())
        .sum::<usize>();
    let room = if count == 0 {
        0.0
    } else {
        (34.0 + 46.0 * count as f32).min(0.45 * ui.available_height())
    };
    egui::ScrollArea::vertical()
        .id_salt("kinds")
        .max_height(ui.available_height() - room)
        .auto_shrink([false, true])
        .show(ui, |ui| shelves(ui, bench));
    if count > 0 {
        heading(ui, "Parameters");
        egui::ScrollArea::vertical()
            .id_salt("sliders")
            .show(ui, |ui| sliders(ui, bench));
    }
}

fn shelves(ui: &mut Ui, bench: &mut Workbench) {
    let kinds = matching(&bench.panels.search);
    ui.spacing_mut().item_spacing.y = 2.0;
    for (shelf, first) in SHELVES {
        let (kinds, id): (Vec<_>, _) = (
            kinds.iter().filter(|kind| shelf_of(**kind) == Some(shelf)).collect(),
            ui.id().with(shelf),
        );
        let (is_open, is_searched) = (
            ui.data(|data| data.get_temp(id)).unwrap_or(false),
            !bench.panels.search.is_empty(),
        );
        if !kinds.is_empty() {
            heading(ui, shelf);
        }
        for kind in kinds
            .iter()
            .take(if is_open || is_searched { usize::MAX } else { first })
        {
            let response = widgets::row(ui, Some(**kind), kind.title(), "", false, Sense::click_and_drag())
                .on_hover_text(kind.help());
            response.dnd_set_drag_payload(**kind);
            if let Some(pointer) = response.interact_pointer_pos().filter(|_| response.dragged()) {
                let layer = egui::LayerId::new(egui::Order::Tooltip, id);
                widgets::paint_kind(
                    &Ui::new(
                        ui.ctx().clone(),
                        id.with("ghost"),
                        egui::UiBuilder::new().layer_id(layer),
                    ),
                    **kind,
                    pointer,
                );
            }
            if response.clicked() {
                let at = bench.free_spot();
                bench.edit(None, |editor| editor.add(**kind, at, None));
            }
        }
        let more = egui::Button::new(egui::RichText::new(if is_open { "Fewer" } else { "More…" }).weak()).frame(false);
        if kinds.len() > first
            && !is_searched
            && ui.horizontal(|ui| (ui.add_space(33.0), ui.add(more)).1).inner.clicked()
        {
            ui.data_mut(|data| data.insert_temp(id, !is_open));
        }
    }
}

fn sliders(ui: &mut Ui, bench: &mut Workbench) {
    let scene = bench.scene.clone();
    for (index, agent) in scene.agents.iter().enumerate() {
        for slider in &agent.sliders {
            let (name, param) = (
                crate::scene::qualified(&agent.name, &slider.key),
                agent.params.iter().find(|param| param.key == slider.key),
            );
            let [Some(low), Some(high), Some(step)] =
                slider.value.items().iter().map(Item::number).collect::<Vec<_>>()[..]
            else {
                continue;
            };
            let known = param
                .and_then(|param| param.value.number())
                .or_else(|| bench.document.model()?.param(&name)?.as_number());
            widgets::pair(ui, &name, |ui| {
                ui.label(widgets::strong(known.map_or("random".into(), short)))
            });
            ui.add_space(-4.0);
            let mut value = known.unwrap_or(low);
            let response = widgets::slider(ui, &name, &mut value, low..=high, ui.available_width());
            let step = if step > 0.0 { step } else { (high - low) / 1000.0 };
            // Through text, to drop the digits that are only a float's error.
            let value: f64 = format!("{:.9e}", (low + ((value - low) / step).round() * step).min(high))
                .parse()
                .unwrap_or(low);
            if response.changed() && param.is_some() && Some(value) != known {
                bench.set(
                    Path::agent(&scene, index).field("params").name(&slider.key),
                    Some(value.to_string()),
                    Some(response.id.value()),
                );
            }
        }
    }
}
