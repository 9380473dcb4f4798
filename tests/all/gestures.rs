//! Every kind in the palette, connected by gestures alone, gives a scene that runs.

use flowgate::diagram::{Diagram, Vec2};
use flowgate::editing::{Editor, Proposal};
use flowgate::engine::{Simulation, Status};
use flowgate::scene::{Kind, Place, Scene, Section, edit};

use crate::harness::model;
use crate::typed_scene::assert_ron_reads;

const WITH_TEMPLATE: &str = r#"(agents: {"part": (template: true)}, layout: {"part": (0, 900)})"#;

/// A scene that only the editor writes. Its elements are known by the order in which they were added.
struct Canvas {
    text: String,
    names: Vec<String>,
}

impl Canvas {
    fn scene(&self) -> Scene {
        Scene::parse(self.text.as_str(), None).unwrap()
    }

    fn place(&self, index: usize) -> Place {
        let scene = self.scene();
        let found = scene.places().find(|place| scene[*place].name == self.names[index]);
        found.unwrap()
    }

    fn edit(&mut self, gesture: impl FnOnce(&Editor) -> Proposal) {
        let scene = self.scene();
        let changes = gesture(&Editor::new(&scene, &Diagram::of(&scene))).unwrap().changes;
        self.text = edit::apply(&self.text, &changes).unwrap();
        assert_ron_reads(&self.text);
    }

    /// Drops a kind on the canvas, or at the end of a line from another element.
    fn add(&mut self, kind: Kind, from: Option<usize>) {
        let at = Vec2::X * 200.0 * self.names.len() as f32;
        let from = from.map(|from| self.place(from));
        self.edit(|editor| editor.add(kind, at, from));
        let scene = self.scene();
        let mut names = scene.places().map(|place| scene[place].name.to_string());
        let new = names.find(|name| !name.is_empty() && !self.names.contains(name));
        self.names.push(new.unwrap_or_default());
    }

    fn connect(&mut self, from: usize, to: usize) {
        let (from, to) = (self.place(from), self.place(to));
        self.edit(|editor| editor.connect(from, to, false));
    }
}

/// The kinds of a small model that uses a kind, and its lines. Something must reach the last of them.
fn recipe(kind: Kind) -> (Vec<Kind>, Vec<(usize, usize)>) {
    use Kind::*;
    let chain = |kinds: &[Kind]| (kinds.to_vec(), (1..kinds.len()).map(|to| (to - 1, to)).collect());
    let with = |kinds: &[Kind], lines: &[(usize, usize)]| (kinds.to_vec(), lines.to_vec());
    match kind {
        Source | Sink => chain(&[Source, Sink]),
        Service | Resource => with(&[Source, Service, Resource, Sink], &[(0, 1), (2, 1), (1, 3)]),
        Seize | Release => with(
            &[Source, Seize, Release, Resource, Sink],
            &[(0, 1), (1, 2), (3, 1), (3, 2), (2, 4)],
        ),
        SelectOutput | Branch => with(&[Source, kind, Sink, Sink], &[(0, 1), (1, 2), (1, 3)]),
        Split | Join => chain(&[Source, Split, Join, Sink]),
        Batch | Unbatch => chain(&[Source, Batch, Unbatch, Sink]),
        Exit | Enter => with(&[Source, Exit, Enter, Sink], &[(0, 1), (1, 2), (2, 3)]),
        TimeMeasureStart | TimeMeasureEnd => chain(&[Source, TimeMeasureStart, TimeMeasureEnd, Sink]),
        Schedule => chain(&[Schedule, Source, Sink]),
        TokenSource | Pool => chain(&[TokenSource, Pool]),
        Drain => with(&[TokenSource, Pool, Drain, Pool], &[(0, 1), (1, 2), (0, 3)]),
        Converter | Trader => chain(&[TokenSource, Pool, kind, Pool]),
        End | Milestone => with(&[TokenSource, kind, Pool], &[(0, 2), (2, 1)]),
        Player => chain(&[Player, TokenSource, Pool]),
        Register | Note | Group | NodeCopy => with(&[kind, TokenSource, Pool], &[(1, 2)]),
        _ if kind.section() == Section::Blocks => chain(&[Source, kind, Sink]),
        _ => chain(&[TokenSource, kind, Pool]),
    }
}

fn assert_runs(canvas: &Canvas, last: Kind) {
    let mut simulation = Simulation::new(model(&canvas.text));
    assert!(!matches!(simulation.advance(100), Status::Failed(_)), "{}", canvas.text);
    let measure = if last == Kind::Sink { "count" } else { "total" };
    let name = format!("{}.{measure}", canvas.names.last().unwrap());
    let reached = simulation.inspect(|run| run.value(&name));
    assert!(reached > Some(0.0), "{name} is {reached:?} in {}", canvas.text);
}

#[test]
fn every_kind_runs_whichever_way_it_is_drawn() {
    // Only a game sends objects on from an `External`.
    let in_palette =
        |kind: &&Kind| !matches!(kind.section(), Section::Connections | Section::Bends) && **kind != Kind::External;
    for kind in Kind::ALL.iter().filter(in_palette) {
        let (kinds, lines) = recipe(*kind);
        for draws_onward in [false, true] {
            let mut canvas = Canvas {
                text: if kind.is_copy() { WITH_TEMPLATE } else { "()" }.into(),
                names: Vec::new(),
            };
            let mut lines = lines.clone();
            for (index, kind) in kinds.iter().enumerate() {
                let line = lines
                    .iter()
                    .position(|(from, to)| draws_onward && *from < index && *to == index);
                canvas.add(*kind, line.map(|line| lines.remove(line).0));
            }
            for (from, to) in lines {
                canvas.connect(from, to);
            }
            assert_runs(&canvas, *kinds.last().unwrap());
        }
    }
}
