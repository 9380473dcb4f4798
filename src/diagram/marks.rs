//! What a renderer is asked to draw.

use super::figure::DETAIL_SIZE;
use super::geometry::{rounded_rect, shortened};
use super::{Diagram, Edge, Frame, Ink, Part, Style, Vec2};

const HEADING_SIZE: f32 = 12.0;
/// The length of an arrowhead, and of the small one on a line that a formula reads along.
const HEAD: f32 = 9.0;
const SMALL_HEAD: f32 = 6.0;
/// Half an arrowhead's width, and how far behind its tip the line stops, as shares of its length.
const HEAD_SPREAD: f32 = 0.48;
const HEAD_INSET: f32 = 0.3;
const SHORTEST_ARROW: f32 = 4.0;

/// One thing to draw.
#[derive(Clone, Debug, PartialEq)]
pub enum Mark {
    /// A line or an outline.
    Shape(Shape),
    /// One line of text, which goes above all shapes.
    Text(Text),
}

/// What is drawn over what.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Layer {
    /// Groups and agents.
    Frames,
    /// Lines and arrowheads.
    Edges,
    /// The grounds of the labels on edges.
    Labels,
    /// The last symbol of a stack.
    StackBottom,
    /// The one between that and the top.
    StackMiddle,
    /// Symbols.
    Bodies,
    /// What is drawn inside symbols.
    Glyphs,
}

/// A line, or with a fill an outline.
#[derive(Clone, Debug, PartialEq)]
pub struct Shape {
    /// What it is drawn over.
    pub layer: Layer,
    /// Its corners.
    pub points: Vec<Vec2>,
    /// Whether it ends where it starts.
    pub is_closed: bool,
    /// What it is filled with.
    pub fill: Option<Ink>,
    /// The colour and the width of its line.
    pub stroke: Option<(Ink, f32)>,
    /// The name of a token colour that replaces [`Ink::Tokens`] in its line.
    pub token_color: Option<String>,
    /// The lengths of its dashes and of their gaps.
    pub dashes: Option<[f32; 2]>,
}

impl Shape {
    pub(super) fn line(layer: Layer, points: Vec<Vec2>, ink: Ink, width: f32) -> Self {
        Self {
            layer,
            points,
            is_closed: false,
            fill: None,
            stroke: Some((ink, width)),
            token_color: None,
            dashes: None,
        }
    }

    pub(super) fn outline(layer: Layer, points: Vec<Vec2>, fill: Option<Ink>, stroke: Option<(Ink, f32)>) -> Self {
        Self {
            layer,
            points,
            is_closed: true,
            fill,
            stroke,
            token_color: None,
            dashes: None,
        }
    }
}

/// Which end of a text stands at its point.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Anchor {
    /// Its left end.
    Start,
    /// Its middle.
    Middle,
}

/// One line of text.
#[derive(Clone, Debug, PartialEq)]
pub struct Text {
    /// The words.
    pub text: String,
    /// Its point, at half its height.
    pub at: Vec2,
    /// Which end stands there.
    pub anchor: Anchor,
    /// Its size.
    pub size: f32,
    /// Its colour.
    pub ink: Ink,
    /// Whether it is semi-bold.
    pub is_strong: bool,
}

impl Text {
    pub(super) fn new(text: &str, at: Vec2, anchor: Anchor, size: f32, ink: Ink) -> Self {
        Self {
            text: text.to_owned(),
            at,
            anchor,
            size,
            ink,
            is_strong: false,
        }
    }

    pub(super) fn strong(self) -> Self {
        Self {
            is_strong: true,
            ..self
        }
    }
}

impl Diagram {
    /// Everything that is drawn while nothing runs.
    pub fn marks(&self) -> Vec<Mark> {
        let mut marks = Vec::new();
        self.frames.iter().for_each(|frame| frame.draw(&mut marks));
        self.edges
            .iter()
            .filter(|edge| !edge.is_on_demand)
            .for_each(|edge| edge.draw(&mut marks));
        self.figures.iter().for_each(|figure| figure.draw(&mut marks));
        marks
    }
}

impl Frame {
    fn draw(&self, marks: &mut Vec<Mark>) {
        let is_agent = matches!(self.part, Part::Agent(_));
        let shape = Shape::outline(
            Layer::Frames,
            rounded_rect(self.rect, 12.0),
            is_agent.then_some(Ink::Panel),
            Some((Ink::Rule, 1.5)),
        );
        let (title, indent) = (
            shortened(&self.title, HEADING_SIZE, self.rect.width() - 40.0),
            if is_agent { 30.0 } else { 14.0 },
        );
        let at = Vec2::new(self.rect.min.x + indent, self.header().center().y + 2.0);
        marks.extend([
            Mark::Shape(shape),
            Mark::Text(Text::new(&title, at, Anchor::Start, HEADING_SIZE, Ink::Dim).strong()),
        ]);
    }
}

impl Edge {
    /// Adds its line, its arrowhead and its label.
    pub fn draw(&self, marks: &mut Vec<Mark>) {
        let (ink, width, dashes) = match self.style {
            Style::Objects | Style::Tokens => (Ink::Edge, 1.6, None),
            Style::Message => (Ink::Objects, 1.4, Some([7.0, 5.0])),
            Style::State => (Ink::Triggers, 1.4, Some([5.0, 4.0])),
            Style::Uses => (Ink::Good, 1.2, Some([1.5, 4.5])),
            Style::Reads | Style::Sets => (Ink::Edge, 1.3, Some([1.5, 4.5])),
        };
        let (length, mut points) = (self.path.length(), self.path.points.clone());
        if self.style != Style::Uses && length > SHORTEST_ARROW {
            let (tip, head) = (
                self.path.at(length),
                if self.style == Style::Reads { SMALL_HEAD } else { HEAD },
            );
            let back = (self.path.at(length - head) - tip).normalize_or_zero() * head;
            let corners = vec![
                tip,
                tip + back + back.perp() * HEAD_SPREAD,
                tip + back - back.perp() * HEAD_SPREAD,
            ];
            marks.push(Mark::Shape(Shape::outline(Layer::Edges, corners, Some(ink), None)));
            points.pop();
            points.push(tip + back * HEAD_INSET);
        }
        marks.push(Mark::Shape(Shape {
            dashes,
            ..Shape::line(Layer::Edges, points, ink, width)
        }));
        if let Some(rect) = self.label_rect() {
            marks.push(Mark::Shape(Shape::outline(
                Layer::Labels,
                rounded_rect(rect, 10.0),
                Some(Ink::Canvas),
                Some((Ink::Rule, 1.0)),
            )));
            let ink = if self.style == Style::State {
                Ink::Triggers
            } else {
                Ink::Dim
            };
            marks.push(Mark::Text(Text::new(
                &self.label,
                rect.center(),
                Anchor::Middle,
                DETAIL_SIZE,
                ink,
            )));
        }
    }
}
