//! Adding elements and agents.

use super::{Edit, Editor, Proposal};
use crate::diagram::{Diagram, Part, Vec2};
use crate::scene::edit::{self, Change, Path};
use crate::scene::{Kind, Place, Scene, Section, write};

/// A name for a new element, and fields that make it do something.
fn starter(kind: Kind) -> (&'static str, &'static str) {
    match kind {
        Kind::Source => ("arrive", "frequency: 5"),
        Kind::Delay => ("wait", "time: 3"),
        Kind::Service => ("serve", "time: 3"),
        Kind::Sink => ("leave", ""),
        Kind::SelectOutput => ("choose", "true_chance: 0.5"),
        Kind::Resource => ("staff", "capacity: 1"),
        Kind::Hold => ("hold", "until: true"),
        Kind::Join => ("join", "count: 2"),
        Kind::Batch => ("batch", "size: 2"),
        Kind::Exit => ("send", "to: \"main\""),
        Kind::TimeMeasureStart => ("start_timer", ""),
        Kind::TimeMeasureEnd => ("end_timer", ""),
        Kind::Schedule => ("shift", "every: 60, values: [1, 2], repeat: true"),
        Kind::Drain => ("drain", "mode: Automatic"),
        Kind::Gate => ("gate", "mode: Automatic"),
        Kind::Converter => ("converter", "mode: Automatic"),
        Kind::Trader => ("trader", "mode: Automatic"),
        Kind::Register => ("register", "formula: 0"),
        Kind::Note => ("", "text: \"A note\""),
        Kind::Group => ("", "label: \"Group\", size: (320, 200)"),
        _ => ("", ""),
    }
}

impl Editor<'_> {
    /// The agent whose frame holds a point.
    pub(super) fn agent_at(&self, at: Vec2) -> usize {
        let frames = self.diagram.frames.iter().filter(|frame| frame.rect.contains(at));
        frames
            .filter_map(|frame| {
                if let Part::Agent(agent) = frame.part {
                    Some(agent)
                } else {
                    None
                }
            })
            .next()
            .unwrap_or(0)
    }

    /// Adds an element at a point, and connects `from` to it.
    pub fn add(&self, kind: Kind, at: Vec2, from: Option<Place>) -> Proposal {
        let agent = from.map_or_else(|| self.agent_at(at), |from| from.agent);
        let (section, scope, (name, fields)) = (kind.section(), Path::agent(self.scene, agent), starter(kind));
        let point = write::point((at - self.diagram.origins[agent]).into());
        let mut edit = self.pin_layout();
        if !section.is_map() {
            edit.set(scope.field(section.key()).end(), format!("({fields}, at: {point})"));
            edit.select = vec![
                scope.field(section.key()).index(
                    self.scene.agents[agent]
                        .section(section)
                        .last()
                        .map_or(0, |last| last.index + 1),
                ),
            ];
            return Ok(edit);
        }
        let name = self.fresh_name(
            agent,
            &if name.is_empty() {
                kind.word().to_lowercase()
            } else {
                name.into()
            },
            |_| false,
        );
        // What is drawn onto from a node is fed by that node, and need not pull as well.
        let fields = if from.is_some() && fields.starts_with("mode") && kind == Kind::Gate {
            ""
        } else {
            fields
        };
        let resource = self.scene.agents[agent]
            .section(Section::Resources)
            .last()
            .filter(|_| kind == Kind::Release || (kind.field("resource").is_some() && self.is_unused(agent)));
        let fields = [
            resource.map(|resource| format!("resource: {}", write::text(&resource.name))),
            Some(fields.to_owned()).filter(|fields| !fields.is_empty()),
        ];
        let path = scope.field(section.key()).name(&name);
        edit.set(
            path.clone(),
            format!(
                "{}({})",
                kind.word(),
                fields.into_iter().flatten().collect::<Vec<_>>().join(", ")
            ),
        );
        edit.set(scope.field("layout").name(&name), point);
        if section == Section::Blocks && !matches!(kind, Kind::Source | Kind::Enter) {
            self.close_open_end(agent, &mut edit);
        }
        let lacks_resource = |place: &Place| {
            place.agent == agent
                && self.scene[*place].kind.field("resource").is_some()
                && self.scene[*place].get("resource").is_none()
        };
        let distance = |place: &Place| {
            let figure = self.diagram.figure_of(Part::Element(*place));
            figure.map_or(u32::MAX, |figure| {
                self.diagram.figures[figure].center.distance(at) as u32
            })
        };
        let nearest = self.scene.places().filter(lacks_resource).min_by_key(distance);
        if let Some(block) = nearest.filter(|_| kind == Kind::Resource && from.is_none()) {
            edit.set(self.path(block).field("resource"), write::text(&name));
        }
        edit.select = vec![path];
        from.map_or(Ok(edit.clone()), |from| self.then_connect(edit, from, &name))
    }

    /// Whether an agent's last resource has no block yet.
    fn is_unused(&self, agent: usize) -> bool {
        let scope = &self.scene.agents[agent];
        let last = scope
            .section(Section::Resources)
            .last()
            .map(|resource| resource.name.as_str());
        scope.elements.iter().all(|element| element.text("resource") != last)
    }

    /// Adds to an edit a connection to the element that it makes.
    fn then_connect(&self, edit: Edit, from: Place, name: &str) -> Proposal {
        let failed = |problem: crate::scene::Problem| problem.message;
        let scene =
            Scene::parse(edit::apply(&self.scene.text, &edit.changes).map_err(failed)?, None).map_err(failed)?;
        let nothing = Diagram::default();
        let after = Editor::new(&scene, &nothing);
        let ends = after
            .directory
            .element(from.agent, &self.scene[from].name)
            .zip(after.directory.element(from.agent, name));
        let (from, to) = ends.ok_or("Nothing can start from this.")?;
        let text = edit::apply(&scene.text, &after.connect(from, to, false)?.changes).map_err(failed)?;
        Ok(Edit {
            changes: vec![Change::Replace(0..self.scene.text.len(), text)],
            ..edit
        })
    }

    /// Adds an empty agent at a point.
    pub fn add_agent(&self, at: Vec2) -> Edit {
        let (name, mut edit) = (self.fresh_name(0, "agent", |_| false), self.pin_layout());
        edit.select = vec![Path::default().field("agents").name(&name)];
        edit.set(edit.select[0].clone(), "()".into());
        edit.set(Path::default().field("layout").name(&name), write::point(at.into()));
        edit
    }
}
