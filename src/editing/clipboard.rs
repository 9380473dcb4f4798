//! Copying and pasting, as the RON text of a small scene.

use std::collections::HashSet;

use super::rename::Renames;
use super::{Edit, Editor, Proposal};
use crate::diagram::{Diagram, Part, Vec2};
use crate::scene::edit::{self, Change, Path};
use crate::scene::spec::Point;
use crate::scene::{Kind, Place, Problem, Scene, Section, Spec, write};

impl Editor<'_> {
    /// The text of an element that says where its objects go, even if the scene leaves that to the order of entries.
    fn self_contained(&self, place: Place) -> Result<String, Problem> {
        let (element, text) = (
            &self.scene[place],
            &self.scene.text[self.scene[place].body_span.clone()],
        );
        let unnamed = element.implied_way();
        let next = write::text(self.scene.next_entry(place).map_or("", |next| &self.scene[next].name));
        edit::apply(
            text,
            &Vec::from_iter(unnamed.map(|field| Change::Set(Path::default().field(field), next))),
        )
    }

    /// Some elements, with the connections between them, as a scene.
    pub fn copy(&self, places: &[Place]) -> Result<String, Problem> {
        let (mut chosen, mut edit, top): (HashSet<_>, _, _) =
            (places.iter().copied().collect(), Edit::default(), Path::default());
        for edge in self.diagram.edges.iter().filter(|edge| edge.wire.field.is_empty()) {
            if edge.ends.iter().all(|end| chosen.contains(end)) {
                chosen.insert(edge.wire.owner);
            }
        }
        for place in self.scene.places().filter(|place| chosen.contains(place)) {
            let (element, section) = (&self.scene[place], self.scene[place].kind.section());
            let container = top.field(section.key());
            edit.set(
                if section.is_map() {
                    container.name(&element.name)
                } else {
                    container.end()
                },
                self.self_contained(place)?,
            );
            if let Some(figure) = self
                .diagram
                .figure_of(Part::Element(place))
                .filter(|_| section.is_map())
            {
                edit.set(
                    top.field("layout").name(&element.name),
                    write::point(self.diagram.figures[figure].center.into()),
                );
            }
        }
        edit::apply("()\n", &edit.changes)
    }

    /// Adds the elements of a scene under names that are free, around a point or else a little beside where they were.
    pub fn paste(&self, text: &str, at: Option<Vec2>) -> Proposal {
        let unreadable = |problem: Problem| format!("The clipboard does not hold a scene: {}.", problem.message);
        let original = Scene::parse(text, None).map_err(unreadable)?;
        original
            .problems
            .first()
            .cloned()
            .map_or(Ok(()), |problem| Err(unreadable(problem)))?;
        let bounds = Diagram::of(&original).bounds();
        let offset = super::snap(at.map_or(Vec2::new(30.0, bounds.height() + 30.0), |at| at - bounds.center()));
        let agent = self.agent_at(bounds.center() + offset);

        let (own, mut renames) = (&original.agents[0], Renames::new());
        let mut taken: HashSet<String> = own.elements.iter().map(|element| element.name.to_string()).collect();
        for name in own
            .elements
            .iter()
            .map(|element| element.name.as_str())
            .filter(|name| !name.is_empty() && !self.is_free(agent, name))
        {
            renames.insert(name, self.fresh_name(agent, name, |name| taken.contains(name)));
            taken.insert(renames[name].clone());
        }
        let renamed = edit::apply(
            text,
            &Editor::new(&original, &Diagram::default())
                .rename_all(0, &renames)
                .changes,
        );
        let clip = Scene::parse(renamed.map_err(unreadable)?, None).map_err(unreadable)?;
        let laid_out = Diagram::of(&clip);
        let (source, scope, mut edit) = (
            Editor::new(&clip, &laid_out),
            Path::agent(self.scene, agent),
            self.pin_layout(),
        );
        let moved = |point: Vec2| write::point((point + offset - self.diagram.origins[agent]).into());

        for param in clip.agents[0]
            .params
            .iter()
            .filter(|param| self.is_free(agent, &param.key))
        {
            edit.set(
                scope.field("params").name(&param.key),
                clip.text[param.value.span.clone()].to_owned(),
            );
        }
        let count = |section| {
            self.scene.agents[agent]
                .section(section)
                .last()
                .map_or(0, |last| last.index + 1)
        };
        for place in clip
            .places()
            .filter(|place| place.agent == 0 && clip[*place].kind != Kind::Bend)
        {
            let (element, section) = (&clip[place], clip[place].kind.section());
            let (container, mut body) = (
                scope.field(section.key()),
                source.self_contained(place).map_err(unreadable)?,
            );
            if let Some(Point(corner)) = match &element.spec {
                Spec::Note(note) => note.at,
                Spec::Group(group) => group.at,
                _ => None,
            } {
                body = edit::apply(&body, &[Change::Set(Path::default().field("at"), moved(corner.into()))])
                    .map_err(unreadable)?;
                edit.select.push(container.index(count(section) + element.index));
            }
            edit.set(
                if section.is_map() {
                    container.name(&element.name)
                } else {
                    container.end()
                },
                body,
            );
            if let Some(figure) = laid_out.figure_of(Part::Element(place)).filter(|_| section.is_map()) {
                edit.set(
                    scope.field("layout").name(&element.name),
                    moved(laid_out.figures[figure].center),
                );
                edit.select.push(container.name(&element.name));
            }
        }
        if !clip.agents[0].section(Section::Blocks).is_empty() {
            self.close_open_end(agent, &mut edit);
        }
        Ok(edit)
    }
}
