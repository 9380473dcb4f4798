//! Three ways to set out rectangles: in layers, in rows and on shelves.

use dagre::graph::{Graph, GraphOptions};
use dagre::{EdgeLabel, LayoutOptions, NodeLabel, RankDir};

use super::GAP;
use crate::diagram::{Edge, Vec2};

/// The layered layout takes far more than linear time, so it gets no more nodes and edges than this.
pub(super) const LARGEST_LAYERED: usize = 150;
const MOST_LAYERED_EDGES: usize = 3 * LARGEST_LAYERED;
/// How much more it matters that a main way is short and straight than that another is.
const MAIN_WAY_WEIGHT: i32 = 8;
/// The gaps between figures in rows.
const ROW_GAPS: Vec2 = Vec2::new(72.0, 16.0);
/// The width over the height that rows and shelves aim for.
const ROWS_ASPECT: f32 = 1.6;
const SHELVES_ASPECT: f32 = 2.0;

/// Centres in layers from left to right, so that edges point one way and seldom cross.
pub(super) fn layered(nodes: &[usize], sizes: &[Vec2], edges: &[&Edge]) -> Vec<Vec2> {
    let mut graph = Graph::<NodeLabel, EdgeLabel>::with_options(GraphOptions {
        directed: true,
        multigraph: true,
        compound: true,
    });
    for (index, size) in nodes.iter().zip(sizes) {
        graph.set_node(
            index.to_string(),
            Some(NodeLabel {
                width: size.x.into(),
                height: size.y.into(),
                ..Default::default()
            }),
        );
    }
    for (name, edge) in edges.iter().enumerate().take(MOST_LAYERED_EDGES) {
        let width = edge.label_rect().map_or(0.0, |rect| rect.width()).into();
        let label = EdgeLabel {
            width,
            height: 12.0,
            weight: if edge.is_main_way() { MAIN_WAY_WEIGHT } else { 1 },
            label_offset: 0.0,
            ..Default::default()
        };
        graph.set_edge(
            edge.figures[0].to_string(),
            edge.figures[1].to_string(),
            Some(label),
            Some(&name.to_string()),
        );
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
    nodes
        .iter()
        .map(|index| graph.node(&index.to_string()).and_then(center).unwrap_or_default())
        .collect()
}

/// Centres in rows that run to and fro, so that neighbours in the file stay neighbours.
pub(super) fn in_rows(sizes: &[Vec2]) -> Vec<Vec2> {
    let cell = sizes.iter().fold(Vec2::ZERO, |a, b| a.max(*b)) + ROW_GAPS;
    let columns = (sizes.len() as f32 * ROWS_ASPECT * cell.y / cell.x)
        .sqrt()
        .ceil()
        .max(1.0) as usize;
    let column = |index: usize| {
        if (index / columns).is_multiple_of(2) {
            index % columns
        } else {
            columns - 1 - index % columns
        }
    };
    (0..sizes.len())
        .map(|index| cell * Vec2::new(column(index) as f32, (index / columns) as f32))
        .collect()
}

/// The top left corners of rectangles set on shelves, in about the shape of a screen.
pub(super) fn packed(sizes: &[Vec2]) -> Vec<Vec2> {
    let area: f32 = sizes.iter().map(|size| (*size + GAP).element_product()).sum();
    let width = sizes
        .iter()
        .map(|size| size.x)
        .fold((SHELVES_ASPECT * area).sqrt(), f32::max);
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
