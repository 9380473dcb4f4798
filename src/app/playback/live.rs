//! Finds the engine's components for the elements on the canvas.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;

use crate::model::ElementId;
use crate::prelude::{Contents, Object, RunEntities};

/// One kind of the engine's components, by element.
#[derive(SystemParam)]
pub(in crate::app) struct Live<'w, 's, T: Component> {
    entities: Res<'w, RunEntities>,
    components: Query<'w, 's, &'static T>,
}

impl<T: Component> Live<'_, '_, T> {
    pub fn get(&self, id: ElementId) -> Option<&T> {
        self.components.get(self.entities.element(id)?).ok()
    }

    /// Those of all the members of a repeated element.
    pub fn all<'a>(&'a self, ids: &'a [ElementId]) -> impl Iterator<Item = &'a T> + Clone {
        ids.iter().filter_map(|id| self.get(*id))
    }
}

/// The objects in blocks.
#[derive(SystemParam)]
pub(in crate::app) struct Occupants<'w, 's> {
    contents: Live<'w, 's, Contents>,
    objects: Query<'w, 's, &'static Object>,
}

impl Occupants<'_, '_> {
    /// The few that have been longest in some blocks, of those that pass a test.
    pub fn first(
        &self,
        blocks: &[ElementId],
        most: usize,
        is_wanted: impl Fn(&Object) -> bool,
    ) -> Vec<(Entity, &Object)> {
        let key = |object: &Object| (object.since(), object.number());
        let mut first: Vec<(Entity, &Object)> = Vec::new();
        for entity in self.contents.all(blocks).flat_map(|contents| contents.iter()) {
            let Some(object) = self.objects.get(entity).ok().filter(|object| is_wanted(object)) else {
                continue;
            };
            let place = first.partition_point(|(_, other)| key(other) < key(object));
            if place < most {
                first.truncate(most - 1);
                first.insert(place, (entity, object));
            }
        }
        first
    }
}
