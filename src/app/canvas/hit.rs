//! What is under the pointer.

use super::view::View;
use crate::diagram::{Diagram, Edge, Part, Vec2};
use crate::editing::Selected;
use crate::scene::Kind;

/// How near counts as on, in pixels.
const REACH: f32 = 7.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Hit {
    Object(u64),
    Figure(usize),
    /// The rim of a figure, where connections start.
    Rim(usize),
    Edge(usize),
    /// An edge, and one of its bends.
    Bend(usize, usize),
    /// A frame's heading.
    Frame(usize),
    /// The corner that sizes a group.
    Corner(usize),
}

pub(super) fn selected_edge(edge: &Edge) -> Selected {
    if edge.wire.field.is_empty() {
        Selected::Part(Part::Element(edge.wire.owner))
    } else {
        Selected::Wire(edge.wire)
    }
}

impl Hit {
    /// What is at a point, of the diagram and of some objects that are drawn on it.
    pub fn at(point: Vec2, diagram: &Diagram, view: &View, objects: &[(Vec2, u64)]) -> Option<Self> {
        let reach = (REACH / view.zoom).min(12.0);
        let edges = || diagram.edges.iter().enumerate().filter(|(_, edge)| !edge.is_on_demand);
        let bend = edges().find_map(|(index, edge)| {
            Some(Self::Bend(
                index,
                edge.bends.iter().position(|bend| bend.distance(point) < reach + 3.0)?,
            ))
        });
        let object = || {
            objects
                .iter()
                .find(|(at, _)| at.distance(point) < 6.0)
                .map(|(_, number)| Self::Object(*number))
        };
        let figure = || {
            let index = diagram
                .figures
                .iter()
                .rposition(|figure| figure.contains(point, reach))?;
            let figure = &diagram.figures[index];
            let has_rim = !matches!(figure.kind, Kind::Note | Kind::Group) && !figure.contains(point, -5.0);
            Some(if has_rim { Self::Rim(index) } else { Self::Figure(index) })
        };
        let edge = || {
            let distance = |edge: &Edge| {
                if edge.label_rect().is_some_and(|rect| rect.contains(point)) {
                    0.0
                } else {
                    edge.path.nearest(point).0
                }
            };
            let nearest = edges()
                .map(|(index, edge)| (distance(edge), index))
                .min_by(|a, b| a.0.total_cmp(&b.0));
            nearest
                .filter(|(distance, _)| *distance < reach)
                .map(|(_, index)| Self::Edge(index))
        };
        let caption = || {
            diagram
                .figures
                .iter()
                .rposition(|figure| figure.caption_rect().is_some_and(|rect| rect.contains(point)))
                .map(Self::Figure)
        };
        let frame = || {
            diagram
                .frames
                .iter()
                .enumerate()
                .rev()
                .find_map(|(index, frame)| match frame.part {
                    Part::Element(_) if frame.rect.max.distance(point) < 2.0 * reach => Some(Self::Corner(index)),
                    _ => frame.header().contains(point).then_some(Self::Frame(index)),
                })
        };
        bend.or_else(object)
            .or_else(figure)
            .or_else(edge)
            .or_else(caption)
            .or_else(frame)
    }

    pub fn selected(self, diagram: &Diagram) -> Option<Selected> {
        Some(match self {
            Self::Object(_) => return None,
            Self::Figure(index) | Self::Rim(index) => Selected::Part(diagram.figures[index].part),
            Self::Edge(index) | Self::Bend(index, _) => selected_edge(&diagram.edges[index]),
            Self::Frame(index) | Self::Corner(index) => Selected::Part(diagram.frames[index].part),
        })
    }
}
