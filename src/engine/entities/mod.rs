//! The run as a Bevy app sees it: an entity for each element and each object, and messages about them.
//!
//! The engine works on packed tables of its own, and never reads these entities. Writeback copies the tables to them.

mod announce;
mod components;
mod elements;
mod objects;

pub(super) use announce::Journal;
pub use announce::{Announce, NodeFired, ObjectEnded, ObjectMoved, RunEnded, RunStarted, TokensMoved};
use bevy::app::App;
use bevy::ecs::component::Mutable;
use bevy::ecs::prelude::*;
use bevy::ecs::schedule::{ScheduleLabel, SingleThreadedExecutor};
use bevy::platform::collections::HashMap;
pub use components::*;

use super::Run;
use crate::model::ElementId;

/// Finds the entities of the run. One that the app has despawned is still listed.
#[derive(Resource, Default)]
pub struct RunEntities {
    elements: HashMap<ElementId, Entity>,
    objects: HashMap<u64, Entity>,
}

impl RunEntities {
    /// The entity of an element, which [`crate::model::Model::find`] gives by name.
    pub fn element(&self, id: ElementId) -> Option<Entity> {
        self.elements.get(&id).copied()
    }

    /// The entity of a living object, by its number.
    pub fn object(&self, number: u64) -> Option<Entity> {
        self.objects.get(&number).copied()
    }
}

/// The most objects that have entities at once. By default there is no limit.
///
/// The blocks share them evenly, each for its oldest objects. The rest run as usual, unseen.
#[derive(Resource, Clone, Copy, Debug, PartialEq)]
pub struct MaxObjectEntities(pub usize);

impl Default for MaxObjectEntities {
    fn default() -> Self {
        Self(usize::MAX)
    }
}

/// A schedule of its own, since loading a model runs it too.
#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
struct Writeback;

pub(super) fn plugin(app: &mut App) {
    let mut schedule = Schedule::new(Writeback);
    schedule.set_executor(SingleThreadedExecutor::new());
    schedule.add_systems(
        (
            elements::spawn_elements,
            elements::update_elements,
            objects::update_objects,
            announce::announce_happenings,
            announce::announce_ending,
        )
            .chain()
            .run_if(resource_changed::<Run>.or_eager(resource_changed::<MaxObjectEntities>)),
    );
    app.add_schedule(schedule)
        .init_resource::<RunEntities>()
        .init_resource::<MaxObjectEntities>()
        .add_plugins((components::plugin, announce::plugin));
}

/// Copies the run to the entities, if it has moved.
pub(super) fn write_back(world: &mut World) {
    world.run_schedule(Writeback);
}

/// What a new run shares with the one before.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kept {
    Nothing,
    Elements,
}

/// Replaces the entities of the last run by those of one that has just started, in a world that has any.
pub(super) fn begin_run(world: &mut World, kept: Kept) {
    let model = std::sync::Arc::clone(&world.resource::<super::run::Loaded>().base);
    let Some(mut entities) = world.get_resource_mut::<RunEntities>() else {
        return;
    };
    let mut old: Vec<Entity> = entities.objects.drain().map(|(_, entity)| entity).collect();
    let is_gone = |id: &ElementId, _: &mut Entity| kept == Kept::Nothing || !model.has(*id);
    old.extend(entities.elements.extract_if(is_gone).map(|(_, entity)| entity));
    for entity in old {
        // The app may have despawned it already.
        world.try_despawn(entity).ok();
    }
    announce::announce_start(world);
    write_back(world);
}

/// Sets a component, unless the app has removed it. It counts as changed only if its value has.
fn update<C: Component<Mutability = Mutable> + PartialEq>(query: &mut Query<&mut C>, entity: Entity, value: C) {
    if let Ok(mut component) = query.get_mut(entity) {
        component.set_if_neq(value);
    }
}
