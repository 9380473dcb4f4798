//! The inspector's lists of objects, and the history of the one that is followed.

use bevy::prelude::*;
use bevy_egui::egui::{self, RichText, Ui};

use super::widgets::{self, heading, pair, strong, with_unit};
use crate::app::layout::{AddPanel, Region};
use crate::app::playback::binding::Binding;
use crate::app::playback::live::Occupants;
use crate::app::playback::trace::Trace;
use crate::app::selection::Selection;
use crate::model::Model;
use crate::prelude::{Block, Fields, Holdings, Inspect, Object, ObjectState, Run, RunEntities};
use crate::scene::Section;

/// How many objects a list has at most, and how many facts an object.
const LISTED: usize = 30;
/// How many letters of an object's facts fit in its row, and of one fact in its own.
const ROW_LETTERS: usize = 22;
const FACT_LETTERS: usize = 32;

pub(super) fn plugin(app: &mut App) {
    app.add_panel(Region::Details, lists)
        .add_panel(Region::Details, followed);
}

type Belongings<'w, 's> = Query<'w, 's, (&'static Fields, &'static Holdings)>;

/// An object's fields, and then what it holds.
fn facts(object: Entity, belongings: &Belongings, model: &Model) -> Vec<(String, String)> {
    let Ok((fields, holdings)) = belongings.get(object) else {
        return Vec::new();
    };
    let fields = fields
        .iter()
        .map(|(name, value)| (name.to_string(), value.as_name().to_string()));
    let held = holdings
        .iter()
        .map(|(resource, units)| ("holds".to_owned(), format!("{units} {}", model.name(resource))));
    fields.chain(held).take(LISTED).collect()
}

const LISTS: [&str; 5] = ["Stopped", "Blocked", "Changing over", "In line", "Inside"];

fn list_of(state: ObjectState) -> Option<&'static str> {
    let [stopped, blocked, changing_over, in_line, inside] = LISTS;
    match state {
        ObjectState::Stopped => Some(stopped),
        ObjectState::Blocked => Some(blocked),
        ObjectState::ChangingOver(_) => Some(changing_over),
        ObjectState::InLine => Some(in_line),
        ObjectState::Busy(_) | ObjectState::Held => Some(inside),
        ObjectState::Carried => None,
    }
}

fn lists(
    InMut(ui): InMut<Ui>,
    binding: Res<Binding>,
    blocks: Query<&Block>,
    occupants: Occupants,
    belongings: Belongings,
    mut inspect: Inspect,
    mut selection: ResMut<Selection>,
) {
    let Some(place) = selection.place() else { return };
    let is_selected = |id| binding.place(id) == Some(place);
    let is_resource = binding
        .members(place)
        .first()
        .is_some_and(|id| id.section == Section::Resources);
    // A resource lists the objects of the blocks that use it.
    let (now, blocks): (_, Vec<_>) = inspect.run(|run| {
        let blocks = blocks.iter().map(Block::element);
        let blocks = blocks.filter(|block| {
            is_selected(*block) || (is_resource && run.resources_of(*block).into_iter().any(is_selected))
        });
        (run.run().time(), blocks.collect())
    });
    for title in LISTS {
        let listed = occupants.first(&blocks, LISTED, |object| list_of(object.state()) == Some(title));
        if !listed.is_empty() {
            ui.separator();
            heading(ui, title);
        }
        for (entity, object) in listed {
            let facts = facts(entity, &belongings, inspect.model());
            let words = facts.iter().filter_map(|(name, value)| match value.as_str() {
                "false" => None,
                "true" => Some(name),
                _ => Some(value),
            });
            let letters = words.flat_map(|word| "   ".chars().chain(word.chars()));
            let name = format!("#{}{}", object.number(), letters.take(ROW_LETTERS).collect::<String>());
            let time = ((now - object.since()) * 10.0).round() / 10.0;
            let time = with_unit(time, &binding.model.settings.unit);
            ui.add_space(-6.0);
            if widgets::row(ui, None, &name, &time, false, egui::Sense::click()).clicked() {
                selection.follow(object.number());
            }
        }
    }
}

fn followed(
    InMut(ui): InMut<Ui>,
    selection: Res<Selection>,
    binding: Res<Binding>,
    entities: Res<RunEntities>,
    objects: Query<&Object>,
    belongings: Belongings,
    mut engine: ParamSet<(Inspect, ResMut<Run>)>,
) {
    let Some(number) = selection.followed.filter(|_| selection.items.is_empty()) else {
        return;
    };
    let model = std::sync::Arc::clone(engine.p0().model());
    let mut run = engine.p1();
    let now = run.time();
    let trace = run.bypass_change_detection().observer_mut::<Trace>();
    let unit = &binding.model.settings.unit;
    pair(ui, RichText::new(format!("#{number}")).heading(), |ui| {
        ui.weak("Object")
    });
    let found = entities
        .object(number)
        .and_then(|entity| Some((entity, objects.get(entity).ok()?)));
    if let Some((entity, object)) = found {
        let own = [
            ("State".to_owned(), state(object, &model)),
            ("Age".to_owned(), with_unit(now - object.born(), unit)),
        ];
        for (name, value) in own.into_iter().chain(facts(entity, &belongings, &model)) {
            let value: String = value.chars().take(FACT_LETTERS).collect();
            pair(ui, RichText::new(name).weak(), |ui| ui.label(strong(value)));
        }
    } else if trace
        .as_ref()
        .is_some_and(|trace| !trace.history.is_empty() && !trace.has_ended)
    {
        ui.weak("The model holds too many objects to show the fields of each.");
    } else {
        ui.weak("It is not in the model at this step.");
    }
    ui.separator();
    heading(ui, "History");
    for (time, line) in trace.iter().flat_map(|trace| &trace.history) {
        pair(ui, line, |ui| ui.weak(instant(*time, &model)));
    }
}

fn instant(time: f64, model: &Model) -> String {
    match model.dates() {
        Some(clock) => clock.label(time),
        None => with_unit(time, &model.settings.unit),
    }
}

fn state(object: &Object, model: &Model) -> String {
    match object.state() {
        ObjectState::Busy(due) => format!("busy until {}", instant(due, model)),
        ObjectState::ChangingOver(_) => "waits for a changeover".into(),
        ObjectState::Blocked => "blocked".into(),
        ObjectState::Stopped => "stopped".into(),
        ObjectState::InLine => "in line".into(),
        ObjectState::Held => "held".into(),
        ObjectState::Carried => "in a batch".into(),
    }
}
