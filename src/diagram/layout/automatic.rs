//! Places the figures that have no position, from left to right.

use std::collections::{HashMap, HashSet};

use indexmap::{IndexMap, IndexSet};
use petgraph::unionfind::UnionFind;

use super::patterns::{LARGEST_LAYERED, in_rows, layered, packed};
use super::{GAP, corner_below};
use crate::diagram::geometry::around;
use crate::diagram::{Edge, Figure, Rect, Style, Vec2};

/// The room above a block for a resource that it uses, and how far above the block that resource's centre is.
const PERCH: f32 = 84.0;
const PERCH_HEIGHT: f32 = 62.0;
/// Centres are multiples of this.
const SNAP: f32 = 2.0;

/// Lays out each connected cluster of what is not placed, and packs the clusters below what is.
pub(super) fn place_the_rest(figures: &mut [Figure], members: &[usize], edges: &[&Edge]) {
    let (placed, loose): (Vec<usize>, Vec<usize>) = members.iter().partition(|index| figures[**index].is_placed);
    let mut loose: IndexSet<_> = loose.into_iter().collect();
    let edges: Vec<_> = edges
        .iter()
        .copied()
        .filter(|edge| edge.figures.iter().all(|end| loose.contains(end)))
        .collect();
    let perches = Perches::of(&edges);
    loose.retain(|index| !perches.block_of.contains_key(index));

    let clusters = clusters(&loose, &edges);
    let rects: Vec<_> = clusters
        .iter()
        .map(|cluster| cluster.lay_out(figures, &perches))
        .collect();
    let start = around(placed.iter().map(|index| figures[*index].bounds())).map_or(Vec2::ZERO, corner_below);
    let corners = packed(&rects.iter().map(Rect::size).collect::<Vec<_>>());
    for ((cluster, rect), corner) in clusters.iter().zip(rects).zip(corners) {
        for index in &cluster.nodes {
            let center = &mut figures[*index].center;
            *center = ((*center + start + corner - rect.min) / SNAP).round() * SNAP;
        }
    }
    for (resource, block) in perches.block_of {
        figures[resource].center = figures[block].center - Vec2::Y * (figures[block].size.y / 2.0 + PERCH_HEIGHT);
    }
}

/// A resource sits above the first block that uses it, and so takes no part in the layers.
#[derive(Default)]
struct Perches {
    block_of: HashMap<usize, usize>,
    blocks: HashSet<usize>,
}

impl Perches {
    fn of(edges: &[&Edge]) -> Self {
        let mut perches = Self::default();
        for [resource, block] in edges
            .iter()
            .filter(|edge| edge.style == Style::Uses)
            .map(|edge| edge.figures)
        {
            if !perches.block_of.contains_key(&resource) && perches.blocks.insert(block) {
                perches.block_of.insert(resource, block);
            }
        }
        perches
    }

    fn room_above(&self, figure: usize) -> f32 {
        if self.blocks.contains(&figure) { PERCH } else { 0.0 }
    }
}

/// Figures that are laid out together, and the edges that decide how.
#[derive(Default)]
struct Cluster<'a> {
    nodes: Vec<usize>,
    edges: Vec<&'a Edge>,
}

fn clusters<'a>(nodes: &IndexSet<usize>, edges: &[&'a Edge]) -> Vec<Cluster<'a>> {
    // Weaker lines decide a place only for what has no stronger ones.
    let solid: HashSet<_> = edges
        .iter()
        .filter(|edge| edge.style.is_solid())
        .flat_map(|edge| edge.figures)
        .collect();
    let (mut sets, mut links) = (UnionFind::new(nodes.len()), Vec::new());
    for edge in edges {
        let [Some(from), Some(to)] = edge.figures.map(|end| nodes.get_index_of(&end)) else {
            continue;
        };
        if from != to && (!edge.style.is_dotted() || edge.figures.iter().any(|end| !solid.contains(end))) {
            sets.union(from, to);
            links.push((from, *edge));
        }
    }
    let mut clusters = IndexMap::<usize, Cluster>::new();
    for (place, figure) in nodes.iter().enumerate() {
        clusters.entry(sets.find_mut(place)).or_default().nodes.push(*figure);
    }
    for (from, edge) in links {
        clusters[&sets.find_mut(from)].edges.push(edge);
    }
    clusters.into_values().collect()
}

/// Figures that follow one another, from left to right.
type Chain = Vec<usize>;

impl Cluster<'_> {
    /// Places its figures relative to one another, and gives the rectangle around them.
    fn lay_out(&self, figures: &mut [Figure], perches: &Perches) -> Rect {
        let sizes: Vec<_> = self
            .nodes
            .iter()
            .map(|index| room(&figures[*index], perches.room_above(*index)))
            .collect();
        let is_layered = (2..=LARGEST_LAYERED).contains(&self.nodes.len());
        let centers = if is_layered {
            layered(&self.nodes, &sizes, &self.edges)
        } else {
            in_rows(&sizes)
        };
        for (index, center) in self.nodes.iter().zip(centers) {
            figures[*index].center = center;
        }
        if is_layered && self.edges.iter().any(|edge| edge.style == Style::Objects) {
            self.straighten(figures, perches);
        }
        let with_perch = |index: &usize| {
            let bounds = figures[*index].bounds();
            Rect {
                min: bounds.min - Vec2::Y * perches.room_above(*index),
                ..bounds
            }
        };
        around(self.nodes.iter().map(with_perch)).unwrap_or(Rect::EMPTY)
    }

    /// Puts each chain on one level, as a process is drawn by hand.
    fn straighten(&self, figures: &mut [Figure], perches: &Perches) {
        let mut top = 0.0;
        for row in share_rows(self.chains(figures), figures) {
            let height_above =
                |index: &usize| figures[*index].center.y - figures[*index].bounds().min.y + perches.room_above(*index);
            let level = top + row.iter().map(height_above).fold(0.0, f32::max);
            for index in &row {
                figures[*index].center.y = level;
            }
            top = row
                .iter()
                .map(|index| figures[*index].bounds().max.y)
                .fold(level, f32::max)
                + GAP;
        }
    }

    fn chains(&self, figures: &[Figure]) -> Vec<Chain> {
        let (mut chains, mut done) = (Vec::new(), HashSet::new());
        for first in &self.nodes {
            if !done.contains(first) {
                let chain: Chain =
                    std::iter::successors(Some(*first), |from| self.next(*from, figures, &done)).collect();
                done.extend(chain.iter().copied());
                chains.push(chain);
            }
        }
        chains
    }

    /// The figure to the right that a chain goes on to, by the main way if it can.
    fn next(&self, from: usize, figures: &[Figure], done: &HashSet<usize>) -> Option<usize> {
        let is_open = |to: usize| !done.contains(&to) && figures[to].center.x > figures[from].center.x;
        let ways = self
            .edges
            .iter()
            .filter(|edge| edge.style.is_solid() && edge.figures[0] == from);
        let best = ways
            .filter(|edge| is_open(edge.figures[1]))
            .min_by_key(|edge| !edge.is_main_way())?;
        Some(best.figures[1])
    }
}

/// The size that a figure needs. It is even about the centre, so that symbols line up whatever their captions.
fn room(figure: &Figure, perch: f32) -> Vec2 {
    let bounds = figure.bounds();
    let half_height = (bounds.max.y - figure.center.y).max(figure.center.y - bounds.min.y);
    Vec2::new(bounds.width(), 2.0 * (half_height + perch))
}

/// The figures of each row. Chains share one where they fit side by side, but the first is kept for the main line.
fn share_rows(chains: Vec<Chain>, figures: &[Figure]) -> Vec<Vec<usize>> {
    let is_left_of = |left: &Chain, right: &Chain| {
        figures[left[left.len() - 1]].bounds().max.x < figures[right[0]].bounds().min.x - GAP
    };
    let mut rows = Vec::<Vec<Chain>>::new();
    for chain in chains {
        let is_clear = |other: &Chain| is_left_of(other, &chain) || is_left_of(&chain, other);
        match rows.iter_mut().skip(1).find(|row| row.iter().all(is_clear)) {
            Some(row) => row.push(chain),
            None => rows.push(vec![chain]),
        }
    }
    rows.iter().map(|row| row.concat()).collect()
}
