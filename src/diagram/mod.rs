//! A scene as geometry, with no renderer: layout, symbols and the routes of edges.
//!
//! The canvas and the SVG export both draw the [`Mark`]s that it gives. Units are pixels at 100%, with y downward.

mod edges;
mod figure;
mod geometry;
mod layout;
mod marks;
mod palette;
mod route;
mod svg;
mod symbols;
mod wording;

use std::collections::{HashMap, HashSet};

pub use bevy::math::{Rect, Vec2};
pub use edges::{Edge, Style, Wire};
pub use figure::Figure;
pub use geometry::{Polyline, text_width};
pub use marks::{Anchor, Layer, Mark, Shape, Text};
pub use palette::{Ink, Palette, Rgb};
pub use symbols::{icon, ink_of};

use crate::scene::{Kind, Place, Scene};

/// What a figure or a frame stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Part {
    /// An element.
    Element(Place),
    /// An agent, by its place in [`Scene::agents`].
    Agent(usize),
}

/// A group, or an agent that is not folded.
#[derive(Clone, Debug, PartialEq)]
pub struct Frame {
    /// What it stands for.
    pub part: Part,
    /// Where it is.
    pub rect: Rect,
    /// Its heading.
    pub title: String,
}

impl Frame {
    /// The strip that holds its heading.
    pub fn header(&self) -> Rect {
        Rect::from_corners(self.rect.min, Vec2::new(self.rect.max.x, self.rect.min.y + HEADER))
    }
}

/// The height of a frame's heading.
const HEADER: f32 = 28.0;
/// What a diagram with nothing in it takes up.
const EMPTY_BOUNDS: Rect = Rect {
    min: Vec2::ZERO,
    max: Vec2::new(800.0, 480.0),
};

/// How a scene is shown, apart from what its file says.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Options {
    /// The names of the agents that are drawn as one box.
    pub folded: HashSet<String>,
    /// Whether to place everything anew, as if the scene had no `layout` and no `bends`.
    pub ignores_layout: bool,
    /// Which of its agents and templates are drawn.
    pub extent: Extent,
}

/// How much of a scene a diagram shows.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Extent {
    /// All of it, with each template in a frame.
    #[default]
    Everything,
    /// All but the templates for which the box of a `Copy` stands.
    TopLevel,
    /// One template alone, by its place in [`Scene::agents`].
    Inside(usize),
}

impl Extent {
    /// For each agent, whether it is drawn.
    fn agents(self, scene: &Scene) -> Vec<bool> {
        match self {
            Self::Everything => vec![true; scene.agents.len()],
            Self::TopLevel => scene
                .copied_templates()
                .into_iter()
                .map(|is_copied| !is_copied)
                .collect(),
            Self::Inside(template) => (0..scene.agents.len()).map(|agent| agent == template).collect(),
        }
    }
}

/// A scene, laid out.
#[derive(Clone, Debug, Default)]
pub struct Diagram {
    /// The symbols and notes.
    pub figures: Vec<Figure>,
    /// The lines between them.
    pub edges: Vec<Edge>,
    /// The frames around them.
    pub frames: Vec<Frame>,
    /// What each agent's own coordinates are counted from.
    pub origins: Vec<Vec2>,
    /// The agent that has no frame: `main`, or the template whose inside this is.
    pub ground: usize,
    shown: Vec<bool>,
    figure_of: HashMap<Part, usize>,
}

impl Diagram {
    /// Lays a scene out, with every agent open.
    pub fn of(scene: &Scene) -> Self {
        Self::with(scene, &Options::default())
    }

    /// Lays a scene out.
    pub fn with(scene: &Scene, options: &Options) -> Self {
        let mut diagram = Self {
            shown: options.extent.agents(scene),
            ..Self::default()
        };
        if let Extent::Inside(template) = options.extent {
            diagram.ground = template;
        }
        for (index, agent) in scene
            .agents
            .iter()
            .enumerate()
            .filter(|(index, _)| diagram.shown[*index])
        {
            let is_folded = index != diagram.ground && options.folded.contains(agent.name.as_str());
            if is_folded {
                diagram.figure_of.insert(Part::Agent(index), diagram.figures.len());
                diagram.figures.push(Figure::of_agent(index, agent));
            }
            for (position, element) in agent.elements.iter().enumerate() {
                let place = Place { agent: index, position };
                if element.kind.section().is_map() || element.kind == Kind::Note {
                    diagram.figures.extend((!is_folded).then(|| Figure::of(place, element)));
                    diagram
                        .figure_of
                        .insert(Part::Element(place), diagram.figures.len() - 1);
                }
            }
        }
        diagram.edges = edges::all(scene, &diagram);
        for edge in diagram.edges.iter().filter(|edge| edge.style == Style::Tokens) {
            diagram.figures[edge.figures[1]].takes_tokens = true;
        }
        layout::arrange(&mut diagram, scene, options);
        if !options.ignores_layout {
            edges::bend(&mut diagram, scene);
        }
        diagram.route();
        diagram
    }

    /// Whether an agent's elements are in it.
    pub fn shows(&self, agent: usize) -> bool {
        self.shown.get(agent) == Some(&true)
    }

    /// Finds every edge's path again, after figures or bends have moved.
    pub fn route(&mut self) {
        route::all(&self.figures, &mut self.edges);
    }

    /// The place in [`Diagram::figures`] of what shows a part. The elements of a folded agent share its box.
    pub fn figure_of(&self, part: Part) -> Option<usize> {
        self.figure_of.get(&part).copied()
    }

    /// The rectangle around everything.
    pub fn bounds(&self) -> Rect {
        let points = self
            .edges
            .iter()
            .flat_map(|edge| &edge.path.points)
            .map(|point| Rect::from_center_size(*point, Vec2::ONE));
        let rects = self
            .figures
            .iter()
            .map(Figure::bounds)
            .chain(self.frames.iter().map(|frame| frame.rect));
        let labels = self.edges.iter().filter_map(Edge::label_rect);
        geometry::around(rects.chain(points).chain(labels)).unwrap_or(EMPTY_BOUNDS)
    }
}
