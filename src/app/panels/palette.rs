//! The elements that can be added.

use bevy::prelude::*;
use bevy_egui::egui::{self, Sense, Ui};

use super::sliders;
use super::widgets::{self, heading};
use crate::app::canvas::view::View;
use crate::app::drawing::Drawing;
use crate::app::edits::EditRequest;
use crate::app::layout::{AddPanel, Region};
use crate::scene::{Kind, Section};

/// Each shelf of the palette, with how many of its kinds are shown before "More".
const SHELVES: [(&str, usize); 3] = [("Process", 8), ("Economy", 6), ("Canvas", 2)];

pub(super) fn plugin(app: &mut App) {
    app.add_panel(Region::Palette, show);
}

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
    // A resource belongs with the first blocks, which are shown before "More".
    let is_common = |kind: &Kind| *kind == Kind::Resource || (*kind as usize) <= Kind::Sink as usize;
    kinds.sort_by_key(|kind| (rank(kind), !is_common(kind)));
    kinds
}

fn show(
    InMut(ui): InMut<Ui>,
    drawing: Res<Drawing>,
    view: Res<View>,
    mut edits: MessageWriter<EditRequest>,
    mut search: Local<String>,
) {
    ui.add(
        egui::TextEdit::singleline(&mut *search)
            .hint_text("Search")
            .margin(egui::Margin::symmetric(10, 6))
            .desired_width(f32::INFINITY),
    );
    let for_sliders = sliders::height(&drawing.scene).min(0.45 * ui.available_height());
    let area = egui::ScrollArea::vertical()
        .id_salt("kinds")
        .max_height(ui.available_height() - for_sliders)
        .auto_shrink([false, true]);
    if let Some(kind) = area.show(ui, |ui| shelves(ui, &search)).inner {
        let at = view.free_spot(&drawing.diagram);
        edits.write(EditRequest::new(&drawing, |editor| editor.add(kind, at, None)));
    }
}

/// Shows the kinds that fit a search, and gives the one that was clicked.
fn shelves(ui: &mut Ui, search: &str) -> Option<Kind> {
    let kinds = matching(search);
    let mut clicked = None;
    ui.spacing_mut().item_spacing.y = 2.0;
    for (shelf, first) in SHELVES {
        let (kinds, id): (Vec<_>, _) = (
            kinds.iter().filter(|kind| shelf_of(**kind) == Some(shelf)).collect(),
            ui.id().with(shelf),
        );
        let (is_open, is_searched) = (ui.data(|data| data.get_temp(id)).unwrap_or(false), !search.is_empty());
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
                clicked = Some(**kind);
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
    clicked
}
