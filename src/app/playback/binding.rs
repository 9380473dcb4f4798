//! Ties the elements of a running model to those of the scene on the canvas, which may be newer.

use std::sync::Arc;

use bevy::platform::collections::HashMap;
use bevy::prelude::*;

use crate::app::drawing::{Drawing, LaidOut};
use crate::app::layout::{Phase, Respond};
use crate::diagram::Style;
use crate::model::{ElementId, Model};
use crate::scene::{Place, Scene, Section};

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Binding>()
        .add_systems(Respond, follow_drawing.in_set(Phase::Follow));
}

fn follow_drawing(mut laid_out: MessageReader<LaidOut>, drawing: Res<Drawing>, mut binding: ResMut<Binding>) {
    if laid_out.read().count() > 0 {
        *binding = Binding::new(&binding.model, &drawing);
    }
}

#[derive(Resource, Default)]
pub(in crate::app) struct Binding {
    /// The model that the engine has loaded.
    pub model: Arc<Model>,
    members: HashMap<Place, Vec<ElementId>>,
    places: HashMap<ElementId, Place>,
    /// The edge of each connection.
    links: HashMap<Place, usize>,
    /// The edge that objects take between two blocks.
    ways: HashMap<[Place; 2], usize>,
}

/// An element's agent, section, name and ends, and how many before it have the same.
type Identity<'a> = ((&'a str, Section, [&'a str; 3]), usize);

fn identities(scene: &Scene) -> HashMap<Identity<'_>, Place> {
    let mut repeats = HashMap::new();
    let identified = scene.places().map(|place| {
        let element = &scene[place];
        let ends = element.spec.ends().map(|end| end.filter(|_| element.name.is_empty()));
        let [from, to] = ends.map(|end| end.map_or("", |end| end));
        let key = (
            scene.agents[place.agent].name.as_str(),
            element.kind.section(),
            [element.name.as_str(), from, to],
        );
        (
            (key, *repeats.entry(key).and_modify(|count| *count += 1).or_default()),
            place,
        )
    });
    identified.collect()
}

impl Binding {
    pub(super) fn new(model: &Arc<Model>, drawing: &Drawing) -> Self {
        let Drawing { scene, diagram, .. } = drawing;
        let current = identities(scene);
        let now: HashMap<_, _> = identities(&model.scene)
            .iter()
            .filter_map(|(identity, old)| Some((*old, *current.get(identity)?)))
            .collect();
        let place_of = |id: ElementId| {
            let part = &model.blueprint[id];
            now.get(&part.place)
                .filter(|place| scene[**place].kind == part.kind && !part.is_chooser)
        };
        let places: HashMap<_, _> = model.elements().filter_map(|id| Some((id, *place_of(id)?))).collect();
        let mut members = HashMap::<_, Vec<_>>::new();
        for (id, place) in model.elements().filter_map(|id| Some((id, *places.get(&id)?))) {
            members.entry(place).or_default().push(id);
        }
        let edges = || diagram.edges.iter().enumerate().rev();
        Self {
            model: Arc::clone(model),
            members,
            places,
            links: edges()
                .filter(|(_, edge)| edge.wire.field.is_empty())
                .map(|(index, edge)| (edge.wire.owner, index))
                .collect(),
            ways: edges()
                .filter(|(_, edge)| matches!(edge.style, Style::Objects | Style::Message))
                .map(|(index, edge)| (edge.ends, index))
                .collect(),
        }
    }

    /// The running elements that an element of the scene stands for.
    pub fn members(&self, place: Place) -> &[ElementId] {
        self.members.get(&place).map_or(&[], Vec::as_slice)
    }

    /// The running element that an element of the scene stands for, if there is just one.
    pub fn id(&self, place: Place) -> Option<ElementId> {
        match self.members(place) {
            [id] => Some(*id),
            _ => None,
        }
    }

    /// Where the element that a warning or a fault names is.
    pub fn place_named(&self, name: &str) -> Option<Place> {
        self.place(self.model.find(name)?)
    }

    pub fn place(&self, id: ElementId) -> Option<Place> {
        self.places.get(&id).copied()
    }

    pub fn link(&self, id: ElementId) -> Option<usize> {
        self.links.get(&self.place(id)?).copied()
    }

    pub fn way(&self, [from, to]: [ElementId; 2]) -> Option<usize> {
        self.ways.get(&[self.place(from)?, self.place(to)?]).copied()
    }
}
