//! Messages about what happens in a run, for those who ask for them.

use bevy::app::App;
use bevy::ecs::prelude::*;
use bevy::platform::collections::HashMap;

use super::RunEntities;
use crate::engine::{Happening, Inspector, Run, Sim, Status};
use crate::model::ElementId;

/// Which messages the engine writes. All are off by default, since each slows the run.
#[derive(Resource, Clone, Copy, Debug, Default, PartialEq)]
pub struct Announce {
    /// [`ObjectMoved`] and [`TokensMoved`].
    pub moves: bool,
    /// [`NodeFired`].
    pub firings: bool,
    /// [`ObjectEnded`].
    pub endings: bool,
}

impl Announce {
    /// Every message.
    pub const ALL: Self = Self {
        moves: true,
        firings: true,
        endings: true,
    };
}

/// An object came to a block. It may have left again by the end of the tick.
#[derive(Message, Clone, Copy, Debug, PartialEq)]
pub struct ObjectMoved {
    /// When, in steps.
    pub time: f64,
    /// The object's number.
    pub object: u64,
    /// Its entity, if it is still alive at the end of the tick.
    pub entity: Option<Entity>,
    /// The block that it left, or none if it is new.
    pub from: Option<Entity>,
    /// The block that it came to, or that made it.
    pub to: Entity,
}

/// An object ended.
#[derive(Message, Clone, Copy, Debug, PartialEq)]
pub struct ObjectEnded {
    /// When, in steps.
    pub time: f64,
    /// The object's number.
    pub object: u64,
    /// The block that it was in, or none for a [`crate::engine::SendMessage`] that entered no block.
    pub block: Option<Entity>,
}

/// A flow moved tokens.
#[derive(Message, Clone, Copy, Debug, PartialEq)]
pub struct TokensMoved {
    /// When, in steps.
    pub time: f64,
    /// The flow.
    pub connection: Entity,
    /// How many.
    pub amount: f64,
    /// Their colour's place in [`crate::model::Model::color_names`].
    pub color: usize,
}

/// A node fired.
#[derive(Message, Clone, Copy, Debug, PartialEq)]
pub struct NodeFired {
    /// When, in steps.
    pub time: f64,
    /// The node.
    pub node: Entity,
}

/// A model was loaded, or restarted. It is always written.
#[derive(Message, Clone, Copy, Debug, PartialEq)]
pub struct RunStarted {
    /// The run's index, counted from 0.
    pub index: u64,
}

/// A run finished, failed or was cancelled. It is always written.
#[derive(Message, Clone, Debug, PartialEq)]
pub struct RunEnded {
    /// The run's index, counted from 0.
    pub index: u64,
    /// How it ended.
    pub status: Status,
}

/// Whether [`RunEnded`] is still to be written for this run.
#[derive(Resource, Default)]
pub(super) struct EndingIsOwed(bool);

/// What has happened since the last writeback, of what [`Announce`] asks for.
pub(in crate::engine) struct Journal {
    wanted: Announce,
    /// The block that each living object is in.
    places: HashMap<u64, ElementId>,
    entries: Vec<Entry>,
}

struct Entry {
    time: f64,
    happening: Happening,
    /// Where the object was before.
    from: Option<ElementId>,
}

impl Journal {
    pub fn note(&mut self, time: f64, happening: Happening) {
        let (is_wanted, from) = match happening {
            Happening::Entered(number, block) => (self.wanted.moves, self.places.insert(number, block)),
            Happening::Ended(number) => (self.wanted.endings, self.places.remove(&number)),
            Happening::Moved(..) => (self.wanted.moves, None),
            Happening::Fired(_) => (self.wanted.firings, None),
            _ => return,
        };
        if is_wanted {
            self.entries.push(Entry { time, happening, from });
        }
    }
}

impl Sim<'_> {
    /// Opens, changes or closes the journal.
    pub(in crate::engine) fn keep_journal(&mut self, wanted: Announce) {
        match &mut self.run.journal {
            Some(journal) if wanted != Announce::default() || !journal.entries.is_empty() => journal.wanted = wanted,
            _ if wanted == Announce::default() => self.run.journal = None,
            _ => {
                let places = Inspector(self)
                    .objects()
                    .map(|view| (view.number, view.block))
                    .collect();
                self.run.journal = Some(Journal {
                    wanted,
                    places,
                    entries: Vec::new(),
                });
            }
        }
    }
}

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Announce>()
        .init_resource::<EndingIsOwed>()
        .add_message::<ObjectMoved>()
        .add_message::<ObjectEnded>()
        .add_message::<TokensMoved>()
        .add_message::<NodeFired>()
        .add_message::<RunStarted>()
        .add_message::<RunEnded>();
}

pub(super) fn announce_start(world: &mut World) {
    let mut run = world.resource_mut::<Run>();
    run.journal = None;
    let index = run.index();
    world.resource_mut::<EndingIsOwed>().0 = true;
    world.write_message(RunStarted { index });
}

pub(super) fn announce_ending(run: Res<Run>, mut is_owed: ResMut<EndingIsOwed>, mut endings: MessageWriter<RunEnded>) {
    if !run.is_running() && std::mem::take(&mut is_owed.0) {
        endings.write(RunEnded {
            index: run.index(),
            status: run.status().clone(),
        });
    }
}

pub(super) fn announce_happenings(
    mut run: ResMut<Run>,
    entities: Res<RunEntities>,
    mut moves: MessageWriter<ObjectMoved>,
    mut endings: MessageWriter<ObjectEnded>,
    mut flows: MessageWriter<TokensMoved>,
    mut firings: MessageWriter<NodeFired>,
) {
    let Some(journal) = &mut run.bypass_change_detection().journal else {
        return;
    };
    let entity_of = |id| entities.elements[&id];
    for Entry { time, happening, from } in journal.entries.drain(..) {
        match happening {
            Happening::Entered(object, block) => {
                moves.write(ObjectMoved {
                    time,
                    object,
                    entity: entities.object(object),
                    from: from.map(entity_of),
                    to: entity_of(block),
                });
            }
            Happening::Ended(object) => {
                let block = from.map(entity_of);
                endings.write(ObjectEnded { time, object, block });
            }
            Happening::Moved(flow, amount, color) => {
                flows.write(TokensMoved {
                    time,
                    connection: entity_of(flow),
                    amount,
                    color,
                });
            }
            Happening::Fired(node) => {
                let node = entity_of(node);
                firings.write(NodeFired { time, node });
            }
            _ => {}
        }
    }
}
