//! Gives each living object an entity, and keeps its components up to date.

use bevy::ecs::entity::Entities;
use bevy::ecs::prelude::*;
use bevy::platform::collections::HashMap;

use super::components::{Fields, Holdings, InBlock, Object};
use super::{MaxObjectEntities, RunEntities};
use crate::engine::{Inspect, Inspector, ObjectState, ObjectView};
use crate::model::ObjectId;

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
        for view in shown(run, limit.0) {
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

/// The objects that get entities: all of them, or else the oldest of those served and of those waiting in each block.
fn shown(run: &Inspector, limit: usize) -> Vec<ObjectView> {
    if run.run().process.inside() <= limit as u64 {
        return run.objects().collect();
    }
    let mut groups: Vec<Vec<(u64, ObjectId)>> = vec![Vec::new(); 2 * run.model().blocks.len()];
    for view in run.objects() {
        let is_busy = matches!(view.state, ObjectState::Busy(_));
        groups[2 * view.block.row as usize + usize::from(is_busy)].push((view.number, view.row));
    }
    // What a small group leaves of its share goes to the larger ones.
    groups.sort_by_key(Vec::len);
    let mut shown = Vec::new();
    for (groups_left, mut group) in (1..=groups.len()).rev().zip(groups) {
        let share = (limit - shown.len()) / groups_left;
        if group.len() > share {
            group.select_nth_unstable(share);
            group.truncate(share);
        }
        shown.extend(group.into_iter().filter_map(|(_, row)| run.object_in(row)));
    }
    shown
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
