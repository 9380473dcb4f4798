//! Places whatever has no position, from left to right.

use std::collections::{HashMap, HashSet};

use dagre::graph::{Graph, GraphOptions};
use dagre::{EdgeLabel, LayoutOptions, NodeLabel, RankDir};
use indexmap::IndexMap;
use petgraph::unionfind::UnionFind;

use super::{Diagram, Edge, Figure, Frame, HEADER, Options, Part, Rect, Style, Vec2};
use crate::scene::{Kind, Scene};

const GAP: f32 = 56.0;
/// The room above a block for a resource that it uses.
const PERCH: f32 = 84.0;
/// The layered layout takes far more than linear time, so larger parts are laid out in rows.
const LARGEST_LAYERED: usize = 150;

pub(super) fn arrange(diagram: &mut Diagram, scene: &Scene, options: &Options) {
    let mut own_figures = vec![Vec::new(); scene.agents.len()];
    diagram.figures.iter().enumerate().for_each(|(index, figure)| own_figures[figure.agent()].push(index));
    let mut own_edges = vec![Vec::new(); scene.agents.len()];
    diagram
        .edges
        .iter()
        .filter(|edge| edge.ends[0].agent == edge.ends[1].agent)
        .for_each(|edge| own_edges[edge.ends[0].agent].push(edge));
    let positions = |agent: usize| -> HashMap<&str, Vec2> {
        let entries = scene.agents[agent].layout.iter().filter(|_| !options.ignores_layout);
        entries.filter_map(|entry| Some((entry.key.as_str(), entry.value.point()?.into()))).collect()
    };
    let (figures, origins, mut taken) = (&mut diagram.figures, positions(0), Rect::EMPTY);

    for (agent, members) in own_figures.iter().enumerate() {
        let written = positions(agent);
        for index in members {
            let figure = &mut figures[*index];
            let at = match figure.part {
                Part::Agent(_) => Some(figure.size / 2.0),
                Part::Element(place) if figure.kind == Kind::Note => {
                    scene[place].get("at").and_then(|at| at.point()).map(|at| Vec2::from(at) + figure.size / 2.0)
                }
                Part::Element(place) => written.get(scene[place].name.as_str()).copied(),
            };
            (figure.center, figure.is_placed) = (at.unwrap_or_default(), at.is_some());
        }
        place_the_rest(figures, members, &own_edges[agent]);

        let is_folded = members.first().is_some_and(|first| matches!(figures[*first].part, Part::Agent(_)));
        let mut frames: Vec<_> = Diagram::groups(scene, agent).filter(|_| !is_folded).collect();
        let rects = members.iter().map(|index| figures[*index].bounds()).chain(frames.iter().map(|frame| frame.rect));
        let mut rect = rects.reduce(|a, b| a.union(b)).unwrap_or(if agent == 0 {
            Rect::EMPTY
        } else {
            Rect::new(0.0, 0.0, 200.0, 80.0)
        });
        if agent > 0 && !is_folded {
            rect = Rect { min: rect.min - Vec2::new(32.0, HEADER + 16.0), max: rect.max + 32.0 };
            let kind = if scene.agents[agent].template { "template" } else { "agent" };
            frames.insert(
                0,
                Frame { part: Part::Agent(agent), rect, title: format!("{} ({kind})", scene.agents[agent].name) },
            );
        }
        let below = if taken.is_empty() { Vec2::ZERO } else { Vec2::new(taken.min.x, taken.max.y + GAP) - rect.min };
        let origin = if agent == 0 {
            Vec2::ZERO
        } else {
            origins.get(scene.agents[agent].name.as_str()).copied().unwrap_or(below.round())
        };
        let moved = |rect: Rect| Rect { min: rect.min + origin, max: rect.max + origin };
        members.iter().for_each(|index| figures[*index].center += origin);
        diagram.frames.extend(frames.into_iter().map(|frame| Frame { rect: moved(frame.rect), ..frame }));
        diagram.origins.push(origin);
        taken = taken.union(moved(rect));
    }
}

/// Lays out each connected part of what is not placed, and packs the parts below what is.
fn place_the_rest(figures: &mut [Figure], members: &[usize], edges: &[&Edge]) {
    let loose: IndexMap<usize, ()> =
        members.iter().filter(|index| !figures[**index].is_placed).map(|index| (*index, ())).collect();
    let links: Vec<_> = edges
        .iter()
        .filter_map(|edge| Some((loose.get_index_of(&edge.figures[0])?, loose.get_index_of(&edge.figures[1])?, *edge)))
        .collect();

    // A resource sits above the first block that uses it, and so takes no part in the layers.
    let (mut perched, mut perches) = (HashMap::new(), HashSet::new());
    for (_, _, edge) in links.iter().filter(|link| link.2.style == Style::Uses) {
        if !perched.contains_key(&edge.figures[0]) && perches.insert(edge.figures[1]) {
            perched.insert(edge.figures[0], edge.figures[1]);
        }
    }
    let mut sets = UnionFind::new(loose.len());
    let is_free = |edge: &Edge| {
        edge.figures.iter().all(|figure| !perched.contains_key(figure)) && edge.figures[0] != edge.figures[1]
    };
    // Weaker lines decide a place only for what has no stronger ones.
    let solid: HashSet<_> =
        links.iter().filter(|link| link.2.style <= Style::Tokens).flat_map(|link| link.2.figures).collect();
    let shapes_layout =
        |edge: &Edge| edge.style <= Style::State || edge.figures.iter().any(|figure| !solid.contains(figure));
    let links: Vec<_> = links.into_iter().filter(|link| is_free(link.2) && shapes_layout(link.2)).collect();
    for (from, to, _) in &links {
        sets.union(*from, *to);
    }
    let mut parts = IndexMap::<usize, (Vec<usize>, Vec<&Edge>)>::new();
    for (place, index) in loose.keys().enumerate().filter(|(_, index)| !perched.contains_key(*index)) {
        parts.entry(sets.find_mut(place)).or_default().0.push(*index);
    }
    links.iter().for_each(|(from, _, edge)| parts[&sets.find_mut(*from)].1.push(edge));

    let room = |index: usize, figures: &[Figure]| {
        let bounds = figures[index].bounds();
        // Room is even about the centre, so that a row of symbols lines up whatever their captions.
        let half_height = (bounds.max.y - figures[index].center.y).max(figures[index].center.y - bounds.min.y);
        Vec2::new(bounds.width(), 2.0 * (half_height + if perches.contains(&index) { PERCH } else { 0.0 }))
    };
    let mut rects = Vec::new();
    for (nodes, edges) in parts.values() {
        let sizes: Vec<_> = nodes.iter().map(|index| room(*index, figures)).collect();
        let centers =
            if (2..=LARGEST_LAYERED).contains(&nodes.len()) { layered(nodes, &sizes, edges) } else { in_rows(&sizes) };
        nodes.iter().zip(centers).for_each(|(index, center)| figures[*index].center = center);
        if nodes.len() <= LARGEST_LAYERED && edges.iter().any(|edge| edge.style == Style::Objects) {
            straighten(figures, nodes, edges, &perches);
        }
        let with_perch = |index: &usize| {
            let bounds = figures[*index].bounds();
            Rect { min: bounds.min - Vec2::Y * if perches.contains(index) { PERCH } else { 0.0 }, ..bounds }
        };
        rects.push(nodes.iter().map(with_perch).fold(Rect::EMPTY, |a, b| a.union(b)));
    }
    let placed = members
        .iter()
        .filter(|index| figures[**index].is_placed)
        .map(|index| figures[*index].bounds())
        .reduce(|a, b| a.union(b));
    let start = placed.map_or(Vec2::ZERO, |placed| Vec2::new(placed.min.x, placed.max.y + GAP));
    let corners = packed(&rects.iter().map(Rect::size).collect::<Vec<_>>());
    for (((nodes, _), rect), corner) in parts.values().zip(rects).zip(corners) {
        nodes.iter().for_each(|index| {
            figures[*index].center = ((figures[*index].center + start + corner - rect.min) / 2.0).round() * 2.0
        });
    }
    for (resource, block) in perched {
        figures[resource].center = figures[block].center - Vec2::Y * (figures[block].size.y / 2.0 + PERCH - 22.0);
    }
}

fn layered(nodes: &[usize], sizes: &[Vec2], edges: &[&Edge]) -> Vec<Vec2> {
    let mut graph =
        Graph::<NodeLabel, EdgeLabel>::with_options(GraphOptions { directed: true, multigraph: true, compound: true });
    for (index, size) in nodes.iter().zip(sizes) {
        graph.set_node(
            index.to_string(),
            Some(NodeLabel { width: size.x.into(), height: size.y.into(), ..Default::default() }),
        );
    }
    for (name, edge) in edges.iter().enumerate().take(3 * LARGEST_LAYERED) {
        let width = edge.label_rect().map_or(0.0, |rect| rect.width()).into();

        let label = EdgeLabel {
            width,
            height: 12.0,
            weight: if is_main_way(edge) { 8 } else { 1 },
            label_offset: 0.0,
            ..Default::default()
        };
        graph.set_edge(edge.figures[0].to_string(), edge.figures[1].to_string(), Some(label), Some(&name.to_string()));
    }
    let options = LayoutOptions {
        rankdir: RankDir::LR,
        nodesep: 10.0,
        edgesep: 12.0,
        ranksep: 64.0,
        tie_keep_first: true,
        ..Default::default()
    };
    dagre::layout(&mut graph, Some(options));
    let center = |node: &NodeLabel| Some(Vec2::new(node.x? as f32, node.y? as f32));
    nodes.iter().map(|index| graph.node(&index.to_string()).and_then(center).unwrap_or_default()).collect()
}

fn is_main_way(edge: &Edge) -> bool {
    edge.style == Style::Tokens || matches!(edge.wire.field, "next_block" | "true_block") || edge.wire.case == Some(0)
}

/// Puts each run of blocks that follow one another on one level, as a process is drawn by hand.
fn straighten(figures: &mut [Figure], nodes: &[usize], edges: &[&Edge], perches: &HashSet<usize>) {
    let (mut rows, mut done) = (Vec::<Vec<Vec<usize>>>::new(), HashSet::new());
    let span =
        |chain: &[usize]| (figures[chain[0]].bounds().min.x - GAP, figures[chain[chain.len() - 1]].bounds().max.x);
    for first in nodes {
        let next = |from: &usize| {
            let ahead = edges.iter().filter(|edge| edge.figures[0] == *from && !done.contains(&edge.figures[1]));
            let ahead = ahead.filter(|edge| {
                figures[edge.figures[1]].center.x > figures[*from].center.x && edge.style <= Style::Tokens
            });
            ahead.min_by_key(|edge| !is_main_way(edge)).map(|edge| edge.figures[1])
        };
        let chain: Vec<_> = std::iter::successors(Some(*first).filter(|first| !done.contains(first)), next).collect();
        if chain.is_empty() {
            continue;
        }
        done.extend(chain.iter().copied());
        let is_clear = |other: &Vec<usize>| span(other).1 < span(&chain).0 || span(&chain).1 < span(other).0;
        // The first row is kept for the main line.
        match rows.iter_mut().skip(1).find(|row| row.iter().all(is_clear)) {
            Some(row) => row.push(chain),
            None => rows.push(vec![chain]),
        }
    }
    let mut bottom = 0.0;
    for row in rows {
        let members = || row.iter().flatten().copied();
        let above = |index: usize| {
            figures[index].center.y - figures[index].bounds().min.y + if perches.contains(&index) { PERCH } else { 0.0 }
        };
        let level = bottom + members().map(above).fold(0.0, f32::max);
        members().for_each(|index| figures[index].center.y = level);
        bottom = members().map(|index| figures[index].bounds().max.y).fold(level, f32::max) + GAP;
    }
}

/// Centres in rows that run to and fro, so that neighbours in the file stay neighbours.
fn in_rows(sizes: &[Vec2]) -> Vec<Vec2> {
    let cell = sizes.iter().fold(Vec2::ZERO, |a, b| a.max(*b)) + Vec2::new(72.0, 16.0);
    let columns = (sizes.len() as f32 * 1.6 * cell.y / cell.x).sqrt().ceil().max(1.0) as usize;
    let column = |index: usize| {
        if (index / columns).is_multiple_of(2) { index % columns } else { columns - 1 - index % columns }
    };
    (0..sizes.len()).map(|index| cell * Vec2::new(column(index) as f32, (index / columns) as f32)).collect()
}

/// The top left corners of rectangles set on shelves, in about the shape of a screen.
fn packed(sizes: &[Vec2]) -> Vec<Vec2> {
    let area: f32 = sizes.iter().map(|size| (*size + GAP).element_product()).sum();
    let width = sizes.iter().map(|size| size.x).fold((2.0 * area).sqrt(), f32::max);
    let (mut next, mut bottom) = (Vec2::ZERO, 0.0_f32);
    let corner = |size: &Vec2| {
        if next.x > 0.0 && next.x + size.x > width {
            next = Vec2::new(0.0, bottom + GAP);
        }
        bottom = bottom.max(next.y + size.y);
        let corner = next;
        next.x += size.x + GAP;
        corner
    };
    sizes.iter().map(corner).collect()
}
