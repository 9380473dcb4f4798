//! A list that is narrowed by typing: the command palette, and adding an element by name.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use bevy_egui::egui::{self, Key, Modifiers, Sense, Ui};

use super::{palette, widgets};
use crate::app::canvas::view::{Reveal, View};
use crate::app::commands::{Available, Command};
use crate::app::drawing::{Drawing, LaidOut};
use crate::app::edits::EditRequest;
use crate::app::keys::Keyboard;
use crate::app::layout::{AddPanel, Egui, Phase, Region, Respond};
use crate::editing::snap;
use crate::scene::{Kind, Place, Section};

const SHOWN: usize = 10;

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<OpenFinder>()
        .add_message::<AskWhatToAdd>()
        .add_systems(Respond, open.in_set(Phase::Follow))
        .add_panel(Region::Overlay, show);
}

/// Asks the user for the kind of a new element.
#[derive(Message, Clone, Copy)]
pub(in crate::app) struct AskWhatToAdd {
    pub at: Vec2,
    /// What it is to be connected from.
    pub from: Option<Place>,
}

#[derive(Resource, Default)]
struct OpenFinder(Option<Finder>);

#[derive(Default)]
struct Finder {
    /// Where an element is to go, or none for the command palette.
    spot: Option<AskWhatToAdd>,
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

fn open(
    mut commands: MessageReader<Command>,
    mut requests: MessageReader<AskWhatToAdd>,
    mut laid_out: MessageReader<LaidOut>,
    egui: Res<Egui>,
    view: Res<View>,
    drawing: Res<Drawing>,
    mut open: ResMut<OpenFinder>,
) {
    if laid_out.read().count() > 0 {
        // The element that it was to connect from may be another by now.
        open.0
            .take_if(|finder| finder.spot.is_some_and(|spot| spot.from.is_some()));
    }
    let commanded = commands.read().filter_map(|command| match command {
        Command::Palette => Some(None),
        Command::Add => Some(Some(AskWhatToAdd {
            at: snap(view.pointer(&egui).unwrap_or_else(|| view.free_spot(&drawing.diagram))),
            from: None,
        })),
        _ => None,
    });
    if let Some(spot) = commanded.chain(requests.read().copied().map(Some)).last() {
        open.0 = Some(Finder { spot, ..default() });
    }
}

impl Finder {
    fn choices(&mut self, drawing: &Drawing, available: &Available) -> Vec<Choice> {
        let scene = &drawing.scene;
        let (kinds, search) = (
            palette::matching(&self.search).into_iter(),
            self.search.trim().to_lowercase(),
        );
        match self.spot {
            Some(AskWhatToAdd { at, from: Some(from) }) => {
                let allowed = self.allowed.get_or_insert_with(|| {
                    let editor = drawing.editor();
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
                        kind.section() != scene[from].kind.section(),
                    )
                });
                kinds.into_iter().map(Choice::Add).collect()
            }
            Some(_) => kinds.map(Choice::Add).collect(),
            None => {
                let fits = |text: &str| search.split_whitespace().all(|word| text.to_lowercase().contains(word));
                let commands = Command::ALL
                    .iter()
                    .filter(|command| available.has(**command) && fits(command.label()))
                    .copied();
                let scene = &drawing.whole;
                let named = scene
                    .places()
                    .filter(|place| scene[*place].kind.section() < Section::Connections);
                let places = named
                    .filter(|place| fits(&scene[*place].name) || fits(scene[*place].caption()))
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

/// Where what is chosen goes.
#[derive(SystemParam)]
struct Outlets<'w> {
    commands: MessageWriter<'w, Command>,
    edits: MessageWriter<'w, EditRequest>,
    reveal: MessageWriter<'w, Reveal>,
}

fn show(
    InMut(ui): InMut<Ui>,
    view: Res<View>,
    drawing: Res<Drawing>,
    available: Res<Available>,
    mut open: ResMut<OpenFinder>,
    mut keyboard: ResMut<Keyboard>,
    mut outlets: Outlets,
) {
    let Some(mut finder) = open.0.take_if(|_| keyboard.capture()) else {
        return;
    };
    let (ctx, scene) = (ui.ctx(), &drawing.whole);
    let width = if finder.spot.is_some() { 250.0 } else { 420.0 };
    let corner = match finder.spot {
        Some(spot) => view.to_screen(spot.at) - egui::vec2(24.0, 22.0),
        None => view.rect.center_top() + egui::vec2(-width / 2.0, 24.0),
    };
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
                let choices = finder.choices(&drawing, &available);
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
                        Choice::Run(command) => (None, command.label(), command.keys(ctx)),
                        Choice::Show(place) => {
                            (Some(scene[place].kind), scene[place].name.as_str(), "Go to".to_owned())
                        }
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
        Some(Choice::Run(command)) => drop(outlets.commands.write(command)),
        Some(Choice::Add(kind)) => {
            let at = finder
                .spot
                .map_or_else(|| view.free_spot(&drawing.diagram), |spot| spot.at);
            let from = finder.spot.and_then(|spot| spot.from);
            outlets
                .edits
                .write(EditRequest::new(&drawing, |editor| editor.add(kind, at, from)));
        }
        Some(Choice::Show(place)) => drop(outlets.reveal.write(Reveal(place))),
        None if escape || (finder.frames > 2 && area.response.clicked_elsewhere()) => {}
        None => open.0 = Some(finder),
    }
}
