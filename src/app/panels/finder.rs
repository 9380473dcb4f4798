//! A list that is narrowed by typing: the command palette, and adding an element by name.

use super::{palette, top_bar, widgets};
use crate::app::editing::Editor;
use crate::app::egui::{self, Key, Modifiers, Sense};
use crate::app::{Command, Workbench};
use crate::diagram::{Part, Vec2};
use crate::scene::{Kind, Place, Section};

const SHOWN: usize = 10;

pub(in crate::app) struct Finder {
    /// Where an element is to go, and what it is to be connected from; or none for the command palette.
    spot: Option<(Vec2, Option<Place>)>,
    /// The kinds that can be connected to, once they have been worked out.
    allowed: Option<Vec<Kind>>,
    search: String,
    cursor: usize,
    frames: u32,
}

#[derive(Clone, Copy)]
enum Choice {
    Add(Kind),
    Run(Command),
    Show(Place),
}

impl Finder {
    pub fn elements(at: Vec2, from: Option<Place>) -> Self {
        Self {
            spot: Some((at, from)),
            ..Self::commands()
        }
    }

    pub fn commands() -> Self {
        Self {
            spot: None,
            allowed: None,
            search: String::new(),
            cursor: 0,
            frames: 0,
        }
    }

    fn choices(&mut self, bench: &Workbench) -> Vec<Choice> {
        let (kinds, search) = (
            palette::matching(&self.search).into_iter(),
            self.search.trim().to_lowercase(),
        );
        match self.spot {
            Some((at, Some(from))) => {
                let allowed = self.allowed.get_or_insert_with(|| {
                    let editor = Editor::new(&bench.scene, &bench.diagram);
                    Kind::ALL
                        .iter()
                        .copied()
                        .filter(|kind| kind.section().is_map() && editor.add(*kind, at, Some(from)).is_ok())
                        .collect()
                });
                // Kinds of the origin's own language come first.
                let mut kinds: Vec<_> = kinds.filter(|kind| allowed.contains(kind)).collect();
                kinds.sort_by_key(|kind| {
                    let title = kind.title().to_lowercase();
                    (
                        title != search,
                        !title.starts_with(&search),
                        kind.section() != bench.scene[from].kind.section(),
                    )
                });
                kinds.into_iter().map(Choice::Add).collect()
            }
            Some(_) => kinds.map(Choice::Add).collect(),
            None => {
                let fits = |text: &str| search.split_whitespace().all(|word| text.to_lowercase().contains(word));
                let commands = Command::ALL
                    .iter()
                    .filter(|command| bench.can(**command) && fits(command.label()))
                    .copied();
                let named = bench
                    .scene
                    .places()
                    .filter(|place| bench.scene[*place].kind.section() < Section::Connections);
                let places = named
                    .filter(|place| fits(&bench.scene[*place].name) || fits(bench.scene[*place].caption()))
                    .take(100);
                commands
                    .map(Choice::Run)
                    .chain(places.map(Choice::Show))
                    .chain(kinds.map(Choice::Add))
                    .collect()
            }
        }
    }
}

pub(super) fn show(ctx: &egui::Context, bench: &mut Workbench) {
    let Some(mut finder) = bench.panels.finder.take() else {
        return;
    };
    let (view, width) = (bench.canvas.view, if finder.spot.is_some() { 250.0 } else { 420.0 });
    let corner = finder
        .spot
        .map_or(view.rect.center_top() + egui::vec2(-width / 2.0, 24.0), |(at, _)| {
            view.to_screen(at) - egui::vec2(24.0, 22.0)
        });
    let pressed = |key| ctx.input_mut(|input| input.consume_key(Modifiers::NONE, key));
    let (down, up, enter, escape) = (
        pressed(Key::ArrowDown),
        pressed(Key::ArrowUp),
        pressed(Key::Enter),
        pressed(Key::Escape),
    );
    let mut chosen = None;
    let area = egui::Area::new("finder".into())
        .order(egui::Order::Foreground)
        .fixed_pos(corner)
        .fade_in(false)
        .show(ctx, |ui| {
            egui::Frame::popup(ui.style()).show(ui, |ui| {
                ui.set_width(width);
                let hint = if finder.spot.is_some() {
                    "Type what to add"
                } else {
                    "Type a command, or an element's name"
                };
                let id = egui::Id::new("finder search");
                ui.memory_mut(|memory| memory.request_focus(id));
                if ui
                    .add(
                        egui::TextEdit::singleline(&mut finder.search)
                            .id(id)
                            .hint_text(hint)
                            .margin(widgets::FIELD_MARGIN)
                            .desired_width(width),
                    )
                    .changed()
                {
                    finder.cursor = 0;
                }
                let choices = finder.choices(bench);
                finder.cursor = (finder.cursor + usize::from(down))
                    .saturating_sub(usize::from(up))
                    .min(choices.len().saturating_sub(1));
                ui.spacing_mut().item_spacing.y = 0.0;
                for (index, choice) in choices
                    .iter()
                    .enumerate()
                    .skip(finder.cursor.saturating_sub(SHOWN - 1))
                    .take(SHOWN)
                {
                    let (kind, title, note) = match *choice {
                        Choice::Add(kind) => (
                            Some(kind),
                            kind.title(),
                            finder
                                .spot
                                .map_or("Add", |_| palette::shelf_of(kind).unwrap_or_default())
                                .to_owned(),
                        ),
                        Choice::Run(command) => (None, command.label(), top_bar::keys(ctx, command)),
                        Choice::Show(place) => (
                            Some(bench.scene[place].kind),
                            bench.scene[place].name.as_str(),
                            "Go to".to_owned(),
                        ),
                    };
                    if widgets::row(ui, kind, title, &note, index == finder.cursor, Sense::CLICK).clicked()
                        || (enter && index == finder.cursor)
                    {
                        chosen = Some(*choice);
                    }
                }
                if choices.is_empty() {
                    ui.weak("Nothing fits.");
                }
            });
        });
    finder.frames += 1;
    match chosen {
        Some(Choice::Run(command)) => bench.run(command, ctx),
        Some(Choice::Add(kind)) => {
            let (at, from) = finder.spot.unwrap_or_else(|| (bench.free_spot(), None));
            bench.edit(None, |editor| editor.add(kind, at, from));
        }
        Some(Choice::Show(place)) => bench.show_place(place),
        None if escape || (finder.frames > 2 && area.response.clicked_elsewhere()) => {}
        None => bench.panels.finder = Some(finder),
    }
}

impl Workbench {
    /// Selects an element, and brings it into view.
    pub(super) fn show_place(&mut self, place: Place) {
        self.select(Some(place));
        let edge = || {
            self.diagram
                .edges
                .iter()
                .find(|edge| edge.wire.owner == place)
                .map(|edge| edge.figures[0])
        };
        if let Some(figure) = self.diagram.figure_of(Part::Element(place)).or_else(edge) {
            self.canvas.view.reveal(self.diagram.figures[figure].bounds());
        }
    }
}
