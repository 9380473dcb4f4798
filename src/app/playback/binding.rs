//! Ties the elements of a running model to those of the scene on the canvas, which may be newer.

use std::sync::Arc;

use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use indexmap::{IndexMap, IndexSet};
use smol_str::SmolStr;

use crate::app::drawing::{Drawing, LaidOut};
use crate::app::layout::{Phase, Respond};
use crate::app::selection::Selection;
use crate::app::trail::Trail;
use crate::diagram::Style;
use crate::model::{ElementId, Model};
use crate::scene::blueprint::ScopeId;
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
    /// Where each running element shows: at its own symbol, or at the box of the `Copy` that it is within.
    places: HashMap<ElementId, Place>,
    /// The rows that stand for a repeated element as a whole.
    heads: HashMap<Place, Vec<ElementId>>,
    boxes: HashMap<Place, CopyBox>,
    /// For each `Copy` on the trail, the names of its members.
    members_on_trail: Vec<IndexSet<SmolStr>>,
    /// The edge of each connection.
    links: HashMap<Place, usize>,
    /// The edge that objects take between two blocks.
    ways: HashMap<[Place; 2], usize>,
}

/// What the box of a `Copy` stands for.
#[derive(Default)]
struct CopyBox {
    copies: Vec<ScopeId>,
    /// The elements within them, however deep, by their place in the model's scene.
    contents: IndexMap<Place, Vec<ElementId>>,
}

/// How a scope of the model appears on the canvas.
#[derive(Clone, Copy)]
enum Appearance {
    Hidden,
    /// Its elements have symbols.
    Open,
    /// It is within the box of this `Copy`.
    Boxed(Place),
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

/// The place in the drawing of each element of a model's scene that is still there.
fn places_now(model: &Model, drawing: &Drawing) -> HashMap<Place, Place> {
    if let Some(file) = drawing.other_file() {
        let mut templates = model.scene.agents.iter();
        let root = templates.find_map(|agent| agent.defined_by.filter(|_| agent.file.as_deref() == Some(file)));
        let Some(agent) = root else { return HashMap::new() };
        let pairs = model
            .scene
            .definition(agent)
            .elements
            .iter()
            .zip(&drawing.scene.agents[0].elements);
        let same = pairs.enumerate().filter(|(_, (old, new))| old.name == new.name);
        return same
            .map(|(position, _)| (Place { agent, position }, Place { agent: 0, position }))
            .collect();
    }
    let current = identities(&drawing.scene);
    let old = identities(&model.scene).into_iter();
    old.filter_map(|(identity, old)| Some((old, *current.get(&identity)?)))
        .collect()
}

impl Binding {
    pub(super) fn new(model: &Arc<Model>, drawing: &Drawing) -> Self {
        let Drawing { scene, diagram, .. } = drawing;
        let now = places_now(model, drawing);
        let mut binding = Self {
            model: Arc::clone(model),
            ..default()
        };
        let scopes = binding.bind_scopes(drawing.trail(), &now);
        for id in model.elements() {
            let part = &model.blueprint[id];
            let is_alike = |place: &&Place| part.is_head || scene[**place].kind == part.kind;
            let place = match (
                scopes[part.context.scope.0 as usize],
                now.get(&part.place).filter(is_alike),
            ) {
                (Appearance::Open, Some(place)) if part.is_head => {
                    binding.heads.entry(*place).or_default().push(id);
                    *place
                }
                (Appearance::Open, Some(place)) => {
                    binding.members.entry(*place).or_default().push(id);
                    *place
                }
                (Appearance::Boxed(place), _) if part.is_head => place,
                (Appearance::Boxed(place), _) => {
                    let contents = &mut binding.boxes.entry(place).or_default().contents;
                    contents.entry(part.place).or_default().push(id);
                    place
                }
                _ => continue,
            };
            binding.places.insert(id, place);
        }
        for (index, edge) in diagram.edges.iter().enumerate().rev() {
            if edge.wire.field.is_empty() {
                binding.links.insert(edge.wire.owner, index);
            } else if matches!(edge.style, Style::Objects | Style::Message) {
                binding.ways.insert(edge.ends, index);
            }
        }
        binding
    }

    /// How each scope appears at the end of a trail. `now` gives the place that each of the model's has on the canvas.
    fn bind_scopes(&mut self, trail: &Trail, now: &HashMap<Place, Place>) -> Vec<Appearance> {
        let model = Arc::clone(&self.model);
        let scopes = model.blueprint.scopes();
        let ids = || (0..scopes.len() as u32).map(ScopeId);
        let mut is_open: Vec<_> = scopes.iter().map(|scope| scope.copy.is_none()).collect();
        for crumb in &trail.0 {
            let is_made_by_it = |id: &ScopeId| {
                let scope = &model.blueprint[*id];
                scope.copy.zip(scope.parent).is_some_and(|((copy, _), parent)| {
                    let holder = &model.scene.definition(copy.agent).name;
                    is_open[parent.0 as usize] && model.scene[copy].name == crumb.copy && *holder == crumb.holder
                })
            };
            let copies: Vec<_> = ids().filter(is_made_by_it).collect();
            let names: IndexSet<_> = copies.iter().filter_map(|id| self.member_name(*id)).collect();
            let watched = crumb.member.as_ref().filter(|member| names.contains(*member));
            is_open.fill(false);
            for id in copies {
                is_open[id.0 as usize] = watched.is_none() || self.member_name(id).as_ref() == watched;
            }
            self.members_on_trail.push(names);
        }
        let mut appearances = Vec::<Appearance>::new();
        for (id, scope) in ids().zip(scopes) {
            let around = scope.copy.zip(scope.parent);
            let around = around.map(|((copy, _), parent)| (appearances[parent.0 as usize], now.get(&copy)));
            appearances.push(match around {
                _ if is_open[id.0 as usize] => Appearance::Open,
                Some((Appearance::Open, Some(copy))) => {
                    self.boxes.entry(*copy).or_default().copies.push(id);
                    Appearance::Boxed(*copy)
                }
                Some((boxed @ Appearance::Boxed(_), _)) => boxed,
                _ => Appearance::Hidden,
            });
        }
        appearances
    }

    /// Which member of its `Copy` a scope is, if that is repeated.
    pub fn member_name(&self, scope: ScopeId) -> Option<SmolStr> {
        let member = self.model.blueprint[scope].copy?.1?;
        Some(self.model.blueprint[member.repeat].members.name(member.index as usize))
    }

    pub fn members_on_trail(&self, depth: usize) -> Option<&IndexSet<SmolStr>> {
        self.members_on_trail.get(depth).filter(|names| !names.is_empty())
    }

    /// The copies that a `Copy` has made.
    pub fn copies(&self, place: Place) -> &[ScopeId] {
        self.boxes.get(&place).map_or(&[], |copy| &copy.copies)
    }

    /// The elements that those are made of, by their place in the model's scene.
    pub fn contents(&self, place: Place) -> impl Iterator<Item = Place> {
        self.boxes
            .get(&place)
            .into_iter()
            .flat_map(|copy| copy.contents.keys().copied())
    }

    /// What one of those has become in all the copies.
    pub fn within(&self, place: Place, inner: Place) -> &[ElementId] {
        let ids = self.boxes.get(&place).and_then(|copy| copy.contents.get(&inner));
        ids.map_or(&[], Vec::as_slice)
    }

    /// The running elements that an element of the scene stands for.
    pub fn members(&self, place: Place) -> &[ElementId] {
        self.members.get(&place).map_or(&[], Vec::as_slice)
    }

    /// For a resource, what has the measures of all its members together.
    pub fn wholes(&self, place: Place) -> &[ElementId] {
        let heads = self
            .heads
            .get(&place)
            .filter(|heads| heads[0].section == Section::Resources);
        heads.map_or(self.members(place), Vec::as_slice)
    }

    /// The one of them that the user means: the only one, or the member that is picked.
    pub fn chosen(&self, selection: &Selection, place: Place) -> Option<ElementId> {
        match (self.members(place), selection.member) {
            ([id], _) => Some(*id),
            (members, Some((of, member))) if of == place => members.get(member).copied(),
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
        let ends = [self.place(from)?, self.place(to)?];
        // A hop within a stack or a box is not one along an edge that leads back to it.
        let is_within = ends[0] == ends[1] && from != to;
        self.ways.get(&ends).copied().filter(|_| !is_within)
    }
}
