//! Gives each living object an entity, and keeps its components up to date.

use bevy::ecs::entity::Entities;
use bevy::ecs::prelude::*;
use bevy::platform::collections::HashMap;

use super::components::{Fields, Holdings, InBlock, Object};
use super::{MaxObjectEntities, RunEntities};
use crate::engine::{Inspect, ObjectView};

type ObjectComponents = (
    Option<&'static mut Object>,
    Option<&'static mut Fields>,
    Option<&'static mut Holdings>,
    Option<&'static InBlock>,
);

pub(super) fn update_objects(
    mut commands: Commands,
    mut inspect: Inspect,
    mut entities: ResMut<RunEntities>,
    mut objects: Query<ObjectComponents>,
    mut spare: Local<HashMap<u64, Entity>>,
    limit: Res<MaxObjectEntities>,
    all: &Entities,
) {
    // What is left in `ended` after the living have been taken out of it is despawned.
    let mut ended = std::mem::replace(&mut entities.objects, std::mem::take(&mut *spare));
    inspect.run(|run| {
        for view in run.objects().take(limit.0) {
            let block = entities.element(view.block).filter(|block| all.contains(*block));
            let Some(entity) = ended.remove(&view.number) else {
                let name = Name::new(format!("object {}", view.number));
                let state = (object(&view), Fields(run.fields(&view)), Holdings(run.holdings(&view)));
                let entity = match block {
                    Some(block) => commands.spawn((name, state, InBlock(block))),
                    None => commands.spawn((name, state)),
                };
                entities.objects.insert(view.number, entity.id());
                continue;
            };
            entities.objects.insert(view.number, entity);
            let Ok((state, fields, holdings, place)) = objects.get_mut(entity) else {
                continue;
            };
            if let Some(mut state) = state {
                state.set_if_neq(object(&view));
            }
            // Most objects have not changed, and comparing in place allocates nothing.
            if let Some(mut fields) = fields.filter(|fields| !fields.iter().eq(run.each_field(&view))) {
                *fields = Fields(run.fields(&view));
            }
            if let Some(mut holdings) = holdings {
                holdings.set_if_neq(Holdings(run.holdings(&view)));
            }
            match block {
                _ if block == place.map(|place| place.0) => {}
                Some(block) => _ = commands.entity(entity).try_insert(InBlock(block)),
                None => _ = commands.entity(entity).try_remove::<InBlock>(),
            }
        }
    });
    for (_, entity) in ended.drain() {
        if let Ok(mut entity) = commands.get_entity(entity) {
            entity.try_despawn();
        }
    }
    *spare = ended;
}

fn object(view: &ObjectView) -> Object {
    Object {
        number: view.number,
        block: view.block,
        state: view.state,
        since: view.since,
        born: view.born,
    }
}
