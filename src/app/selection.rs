//! What is selected, and which object is followed.

use bevy::prelude::*;

use crate::diagram::{Part, Wire};
use crate::editing::Selected;
use crate::scene::Place;

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Selection>();
}

/// What the inspector shows, and what commands act on.
#[derive(Resource, Default)]
pub struct Selection {
    /// What is selected on the canvas.
    pub items: Vec<Selected>,
    /// The number of the object whose history is kept.
    pub followed: Option<u64>,
    /// A repeated element, and the member of it whose measures are shown while it is selected.
    pub(super) member: Option<(Place, usize)>,
}

impl Selection {
    /// The element that is selected, if just one is.
    pub(super) fn place(&self) -> Option<Place> {
        match self.items[..] {
            [Selected::Part(Part::Element(place)) | Selected::Wire(Wire { owner: place, .. })] => Some(place),
            _ => None,
        }
    }

    /// The selected elements and agents.
    pub(super) fn parts(&self) -> impl Iterator<Item = Part> {
        self.items.iter().filter_map(|selected| match selected {
            Selected::Part(part) => Some(*part),
            Selected::Wire(_) => None,
        })
    }

    pub(super) fn places(&self) -> Vec<Place> {
        let element = |part| match part {
            Part::Element(place) => Some(place),
            Part::Agent(_) => None,
        };
        self.parts().filter_map(element).collect()
    }

    pub(super) fn select(&mut self, place: Place) {
        self.clear();
        self.items.push(Selected::Part(Part::Element(place)));
    }

    pub(super) fn follow(&mut self, object: u64) {
        self.clear();
        self.followed = Some(object);
    }

    pub(super) fn clear(&mut self) {
        *self = Self::default();
    }
}
