//! Adding elements and agents.

use super::{Edit, Editor, Proposal};
use crate::diagram::{Diagram, Part, Vec2};
use crate::scene::edit::{self, Change, Path};
use crate::scene::spec::{self, Block, Mode, Node, OneOrMany, Point, Text};
use crate::scene::{Kind, MAIN, Place, Scene, Section, Spec, write};

/// A name for a new element, and fields that make it do something. It is called by its kind if the name is empty.
fn starter(kind: Kind) -> (&'static str, Spec) {
    use Kind::*;
    // Gives some fields of a kind, and leaves the rest out.
    macro_rules! with {
        ($kind:ident { $($field:ident: $value:expr),* }) => {
            spec::$kind { $($field: $value,)* ..Default::default() }.into()
        };
    }
    let automatic = Some(Mode::Automatic);
    match kind {
        Source => (
            "arrive",
            with!(Source {
                frequency: Some(5.into())
            }),
        ),
        Delay => ("wait", with!(Delay { time: Some(3.into()) })),
        Service => ("serve", with!(Service { time: Some(3.into()) })),
        SelectOutput => (
            "choose",
            with!(SelectOutput {
                true_chance: Some(0.5.into())
            }),
        ),
        Resource => (
            "staff",
            with!(Resource {
                capacity: Some(1.into())
            }),
        ),
        Hold => (
            "hold",
            with!(Hold {
                until: Some(true.into())
            }),
        ),
        Join => ("join", with!(Join { count: Some(2.into()) })),
        Batch => ("batch", with!(Batch { size: Some(2.into()) })),
        Exit => ("send", with!(Exit { to: Some(MAIN.into()) })),
        Schedule => {
            let values = Some([1, 2].into_iter().collect());
            (
                "shift",
                with!(Schedule {
                    every: Some(60.into()),
                    values: values,
                    repeat: true
                }),
            )
        }
        Drain => ("", with!(Drain { mode: automatic })),
        Gate => ("", with!(Gate { mode: automatic })),
        Converter => ("", with!(Converter { mode: automatic })),
        Trader => ("", with!(Trader { mode: automatic })),
        Register => (
            "",
            with!(Register {
                formula: Some(0.into())
            }),
        ),
        Note => (
            "",
            with!(Note {
                text: Some("A note".into())
            }),
        ),
        Group => (
            "",
            with!(Group {
                label: Some("Group".into()),
                size: Some(Point([320.0, 200.0]))
            }),
        ),
        Record => (
            "",
            with!(Record {
                value: Some("obj.age".into())
            }),
        ),
        Sink => ("leave", kind.blank()),
        TimeMeasureStart => ("start_timer", kind.blank()),
        TimeMeasureEnd => ("end_timer", kind.blank()),
        _ => ("", kind.blank()),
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
            .unwrap_or(self.diagram.ground)
    }

    /// Adds an element at a point, and connects `from` to it.
    pub fn add(&self, kind: Kind, at: Vec2, from: Option<Place>) -> Proposal {
        let agent = from.map_or_else(|| self.agent_at(at), |from| from.agent);
        let (section, scope) = (kind.section(), Path::agent(self.scene, agent));
        let (name, mut spec) = starter(kind);
        let point = Point((at - self.diagram.origins[agent]).into());
        self.fit_in(&mut spec, agent, point, from.is_some());
        let mut edit = self.pin_layout();
        if !section.is_map() {
            edit.set(scope.field(section.key()).end(), write::value(&spec));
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
        let path = scope.field(section.key()).name(&name);
        edit.set(path.clone(), write::value(&spec));
        edit.set(scope.field("layout").name(&name), write::value(&point));
        if kind.takes_objects() {
            self.close_open_end(agent, &mut edit);
        }
        let lacks_resource = |place: &Place| {
            place.agent == agent
                && self.scene[*place].spec.groups().resource_use().is_some()
                && self.scene[*place].spec.resources().is_empty()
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

    /// Fills in the fields of a new element that depend on where it is put, and on whether a line leads to it.
    fn fit_in(&self, spec: &mut Spec, agent: usize, at: Point, is_fed: bool) {
        let scope = &self.scene.agents[agent];
        let last = scope.section(Section::Resources).last();
        let resource = last.map(|resource| Text::from(resource.name.clone()));
        let specs = scope.elements.iter().map(|element| &element.spec);
        let used: Vec<_> = specs
            .flat_map(|spec| spec.resources().iter().chain(spec.further_resources()))
            .collect();
        let is_used = |name: &Text| used.contains(&name);
        let unused = resource.clone().filter(|name| !is_used(name));
        let mut others = self.scene.agents.iter().filter(|other| other.name != scope.name);
        let template = others
            .rfind(|other| other.template)
            .map(|other| Text::from(other.name.clone()));
        match spec {
            Spec::Block(Block::Service(service)) => service.resource = unused.map(OneOrMany::One),
            Spec::Block(Block::Seize(seize)) => seize.resource = unused.map(OneOrMany::One),
            Spec::Block(Block::Release(release)) => release.resource = resource.map(OneOrMany::One),
            Spec::Block(Block::Copy(copy)) => copy.of = template,
            Spec::Node(Node::Copy(copy)) => copy.of = template,
            // A gate that a node feeds need not pull as well.
            Spec::Node(Node::Gate(gate)) if is_fed => gate.mode = None,
            Spec::Note(note) => note.at = Some(at),
            Spec::Group(group) => group.at = Some(at),
            _ => {}
        }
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
