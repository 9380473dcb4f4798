//! Gives every figure and frame its place, agent by agent.

mod automatic;
mod patterns;

use std::collections::HashMap;

use super::geometry::around;
use super::{Diagram, Figure, Frame, HEADER, Options, Part, Rect, Vec2};
use crate::scene::spec::Point;
use crate::scene::{Agent, Element, Place, Scene, Spec};

/// The room between things that are laid out apart.
const GAP: f32 = 56.0;
/// The room between an agent's frame and what it holds: left and above, and right and below.
const PADDING_BEFORE: Vec2 = Vec2::new(32.0, HEADER + 16.0);
const PADDING_AFTER: Vec2 = Vec2::splat(32.0);
/// What an agent with nothing to show takes up.
const EMPTY_AGENT: Rect = Rect {
    min: Vec2::ZERO,
    max: Vec2::new(200.0, 80.0),
};
/// The size of a group that gives none.
const GROUP_SIZE: Vec2 = Vec2::new(320.0, 200.0);

/// The points of a `layout` section, by name.
type Positions<'a> = HashMap<&'a str, Vec2>;

pub(super) fn arrange(diagram: &mut Diagram, scene: &Scene, options: &Options) {
    let Diagram {
        figures,
        edges,
        frames,
        origins,
        ground,
        shown,
        ..
    } = diagram;
    let mut own_figures = vec![Vec::new(); scene.agents.len()];
    for (index, figure) in figures.iter().enumerate() {
        own_figures[figure.agent()].push(index);
    }
    let mut own_edges = vec![Vec::new(); scene.agents.len()];
    for edge in edges.iter().filter(|edge| edge.ends[0].agent == edge.ends[1].agent) {
        own_edges[edge.ends[0].agent].push(edge);
    }
    let agent_positions = positions(&scene.agents[0], options);
    let mut taken = Rect::EMPTY;

    for (index, agent) in scene.agents.iter().enumerate() {
        if !shown[index] {
            origins.push(Vec2::ZERO);
            continue;
        }
        let (members, written) = (&own_figures[index], positions(agent, options));
        for member in members {
            place_as_written(&mut figures[*member], scene, &written);
        }
        automatic::place_the_rest(figures, members, &own_edges[index]);

        let is_folded = index != *ground && options.folded.contains(agent.name.as_str());
        let mut own_frames = if is_folded {
            Vec::new()
        } else {
            group_frames(index, agent)
        };
        let symbols = members.iter().map(|member| figures[*member].bounds());
        let contents = around(symbols.chain(own_frames.iter().map(|frame| frame.rect)));
        let (mut rect, mut origin) = (contents.unwrap_or(Rect::EMPTY), Vec2::ZERO);
        if index != *ground {
            rect = contents.unwrap_or(EMPTY_AGENT);
            if !is_folded {
                own_frames.insert(0, agent_frame(index, agent, rect));
                rect = own_frames[0].rect;
            }
            let below = if taken.is_empty() {
                Vec2::ZERO
            } else {
                corner_below(taken) - rect.min
            };
            origin = agent_positions
                .get(agent.name.as_str())
                .copied()
                .unwrap_or(below.round());
        }

        let moved = |rect: Rect| Rect {
            min: rect.min + origin,
            max: rect.max + origin,
        };
        for member in members {
            figures[*member].center += origin;
        }
        frames.extend(own_frames.into_iter().map(|frame| Frame {
            rect: moved(frame.rect),
            ..frame
        }));
        origins.push(origin);
        taken = taken.union(moved(rect));
    }
}

/// The top left corner of what goes below a rectangle.
fn corner_below(rect: Rect) -> Vec2 {
    Vec2::new(rect.min.x, rect.max.y + GAP)
}

fn positions<'a>(agent: &'a Agent, options: &Options) -> Positions<'a> {
    let entries = agent.layout.iter().filter(|_| !options.ignores_layout);
    entries
        .map(|entry| (entry.key.as_str(), entry.value.0.into()))
        .collect()
}

fn vector(point: Option<Point>) -> Option<Vec2> {
    point.map(|point| point.0.into())
}

fn place_as_written(figure: &mut Figure, scene: &Scene, written: &Positions) {
    let half = figure.size / 2.0;
    let center = match figure.part {
        Part::Agent(_) => Some(half),
        Part::Element(place) if let Spec::Note(note) = &scene[place].spec => {
            vector(note.at).map(|corner| corner + half)
        }
        Part::Element(place) => written.get(scene[place].name.as_str()).copied(),
    };
    figure.center = center.unwrap_or_default();
    figure.is_placed = center.is_some();
}

fn group_frames(index: usize, agent: &Agent) -> Vec<Frame> {
    let frame = |(position, element): (usize, &Element)| {
        let Spec::Group(group) = &element.spec else { return None };
        let corner = vector(group.at).unwrap_or_default();
        Some(Frame {
            part: Part::Element(Place { agent: index, position }),
            rect: Rect::from_corners(corner, corner + vector(group.size).unwrap_or(GROUP_SIZE)),
            title: element.caption().into(),
        })
    };
    agent.elements.iter().enumerate().filter_map(frame).collect()
}

fn agent_frame(index: usize, agent: &Agent, contents: Rect) -> Frame {
    Frame {
        part: Part::Agent(index),
        rect: Rect {
            min: contents.min - PADDING_BEFORE,
            max: contents.max + PADDING_AFTER,
        },
        title: format!("{} ({})", agent.name, if agent.template { "template" } else { "agent" }),
    }
}
