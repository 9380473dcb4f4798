//! Finds each edge a path around the figures, and its label a free place.

use bevy::platform::collections::HashMap;

use super::geometry::{crosses, curve, is_within};
use super::{Edge, Figure, Polyline, Rect, Style, Vec2};

const CELL: f32 = 256.0;
const CLEARANCE: f32 = 16.0;
/// A line keeps this far from what it passes, where it can.
const ELBOW_ROOM: f32 = 24.0;
/// Detours are searched for this many edges at most, among at most this many obstacles each.
const MOST_SEARCHES: usize = 300;
const MOST_OBSTACLES: usize = 120;

/// Rectangles, found by where they are.
#[derive(Default)]
struct Obstacles {
    /// Each with the figure whose symbol it is.
    rects: Vec<(Rect, Option<usize>)>,
    cells: HashMap<(i32, i32), Vec<usize>>,
}

/// The cells that a rectangle touches, unless there are too many to be worth a look.
fn cells(rect: Rect) -> impl Iterator<Item = (i32, i32)> {
    let (low, high) = ((rect.min / CELL).floor().as_ivec2(), (rect.max / CELL).floor().as_ivec2());
    let is_vast = (rect.size() / CELL + 1.0).element_product() > 400.0;
    (low.x..=high.x).take_while(move |_| !is_vast).flat_map(move |x| (low.y..=high.y).map(move |y| (x, y)))
}

impl Obstacles {
    fn add(&mut self, rect: Rect, figure: Option<usize>) {
        cells(rect).for_each(|cell| self.cells.entry(cell).or_default().push(self.rects.len()));
        self.rects.push((rect, figure));
    }

    fn near(&self, rect: Rect) -> impl Iterator<Item = usize> {
        let candidates = cells(rect).filter_map(|cell| self.cells.get(&cell)).flatten().copied();
        candidates.filter(move |index| !self.rects[*index].0.intersect(rect).is_empty())
    }

    fn blocks(&self, path: &Polyline, own: &[usize]) -> bool {
        path.pieces().any(|(a, b)| {
            let mut others = self.near(Rect::from_corners(a, b).inflate(4.0)).map(|index| self.rects[index]);
            others.any(|(rect, figure)| {
                figure.is_none_or(|figure| !own.contains(&figure)) && crosses(a, b, rect.inflate(3.0))
            })
        })
    }
}

struct Router<'a> {
    figures: &'a [Figure],
    obstacles: Obstacles,
    /// The level and upright pieces that are taken, each with the figures of its edge.
    lanes: Obstacles,
    lane_ends: Vec<([usize; 2], Style)>,
    searches: usize,
}

pub(super) fn all(figures: &[Figure], edges: &mut [Edge]) {
    let mut router = Router {
        figures,
        obstacles: Obstacles::default(),
        lanes: Obstacles::default(),
        lane_ends: Vec::new(),
        searches: 0,
    };
    for (index, figure) in figures.iter().enumerate() {
        router.obstacles.add(figure.rect(), Some(index));
        figure.caption_rect().into_iter().for_each(|caption| router.obstacles.add(caption, None));
    }
    let mut between = HashMap::<[usize; 2], (usize, usize)>::new();
    let pair = |edge: &Edge| [edge.figures[0].min(edge.figures[1]), edge.figures[0].max(edge.figures[1])];
    edges
        .iter()
        .filter(|edge| edge.onto.is_none() && edge.bends.is_empty())
        .for_each(|edge| between.entry(pair(edge)).or_default().1 += 1);

    // Edges that end on another come after it, since they aim at its label.
    let depth = |index: usize| std::iter::successors(edges[index].onto, |onto| edges[*onto].onto).take(8).count();
    let is_level = |edge: &Edge| figures[edge.figures[0]].center.y == figures[edge.figures[1]].center.y;
    let mut order: Vec<_> = (0..edges.len()).collect();
    order.sort_by_cached_key(|index| (depth(*index), edges[*index].style, !is_level(&edges[*index])));
    for index in order {
        let target = edges[index].onto.map(|onto| {
            edges[onto].label_rect().unwrap_or(Rect::from_center_size(edges[onto].label_at, Vec2::splat(4.0)))
        });
        let edge = &mut edges[index];
        let fan = match between.get_mut(&pair(edge)).filter(|_| target.is_none() && edge.bends.is_empty()) {
            Some((done, count)) => {
                *done += 1;
                (*done as f32 - (*count + 1) as f32 / 2.0) * if edge.figures[0] < edge.figures[1] { 1.0 } else { -1.0 }
            }
            None => 0.0,
        };
        edge.path = router.path(edge, target, fan);
        router.place_label(edge);
    }
}

impl Router<'_> {
    /// `fan` parts edges that join the same two figures.
    fn path(&mut self, edge: &Edge, target: Option<Rect>, fan: f32) -> Polyline {
        let [from, to] = edge.figures.map(|index| &self.figures[index]);
        let (start, end) = (from.center, target.map_or(to.center, |rect| rect.center()));
        let outlines = [from, to].map(|figure| figure.outline(0.0));
        // A line that would pass through its own figure's caption starts beyond it.
        let trim = |path: &mut Polyline, end: usize, figure: &Figure| {
            let caption = figure.caption_rect().filter(|caption| path.pieces().any(|(a, b)| crosses(a, b, *caption)));
            let margin = 1.0 + end as f32 + if figure.is_interactive { 4.0 } else { 0.0 };
            path.trim_start(|point| match caption {
                Some(_) => figure.bounds().inflate(4.0).contains(point),
                None => is_within(&outlines[end], point, margin),
            });
        };
        let trimmed = |mut path: Polyline| {
            trim(&mut path, 0, from);
            path.points.reverse();
            match target {
                Some(rect) => path.trim_start(|point| rect.contains(point)),
                None => trim(&mut path, 1, to),
            }
            path.points.reverse();
            path
        };
        if !edge.bends.is_empty() {
            return trimmed(Polyline::rounded(&[&[start], &edge.bends[..], &[end]].concat(), 14.0));
        }
        if edge.figures[0] == edge.figures[1] && target.is_none() {
            let (half, top) = (from.size.x / 2.0 + 18.0, from.bounds().min.y - start.y - 18.0 - 24.0 * edge.nth as f32);
            let corners = [(0.0, 0.0), (half, 0.0), (half, top), (-half, top), (-half, 0.0), (0.0, 0.0)];
            return trimmed(Polyline::rounded(&corners.map(|corner| start + Vec2::from(corner)), 12.0));
        }
        let arc = |bulge: f32| match bulge == 0.0 {
            true => trimmed(Polyline { points: vec![start, end] }),
            false => trimmed(Polyline {
                points: curve(start, start.midpoint(end) + (end - start).normalize_or_zero().perp() * bulge, end, 20)
                    .collect(),
            }),
        };
        let is_aligned = (end - start).abs().min_element() < 1.0;
        let is_square = matches!(edge.style, Style::Objects | Style::Message | Style::Uses | Style::Sets);
        let bulges: &[f32] = match (is_square, is_aligned && (fan == 0.0 || end.x > start.x && edge.nth == 0)) {
            (true, true) => &[0.0],
            (true, false) => &[],
            (false, _) => &[0.0, 40.0, -40.0, 80.0, -80.0, 130.0, -130.0, 190.0, -190.0],
        };
        let fan = if is_square { 0.0 } else { fan * 56.0 };
        let own = &edge.figures[..if target.is_some() { 1 } else { 2 }];
        let is_free = |path: &Polyline| {
            // The label that it ends on is no obstacle.
            let mut path = path.clone();
            if let Some(rect) = target {
                path.points.reverse();
                path.trim_start(|point| rect.inflate(8.0).contains(point));
            }
            path.length() > 12.0 && !self.obstacles.blocks(&path, own)
        };
        let direct = bulges.iter().map(|bulge| arc(bulge + fan)).find(is_free);
        let found = direct
            .or_else(|| self.detour(edge, start, end, own).map(|corners| trimmed(Polyline::rounded(&corners, 12.0))));
        let path = found.unwrap_or_else(|| arc(fan));
        for (a, b) in path
            .pieces()
            .filter(|(a, b)| (*a - *b).abs().min_element() < 0.5 && a.distance(*b) > 8.0 && !edge.is_on_demand)
        {
            self.lanes.add(Rect::from_corners(a, b).inflate(3.0), None);
            self.lane_ends.push((edge.figures, edge.style));
        }
        path
    }

    /// The corners of a short way around the obstacles, in level and upright pieces.
    fn detour(&mut self, edge: &Edge, start: Vec2, end: Vec2, own: &[usize]) -> Option<Vec<Vec2>> {
        let area = Rect::from_corners(start, end).inflate(170.0);
        let mut near: Vec<_> = self.obstacles.near(area).collect();
        near.sort_unstable();
        near.dedup();
        self.searches += 1;
        if self.searches > MOST_SEARCHES || near.len() > MOST_OBSTACLES {
            return None;
        }
        let rects = near.iter().map(|index| self.obstacles.rects[*index]);
        let lines = |axis: usize| {
            let sides = rects.clone().flat_map(|(rect, _)| {
                [1.0, 2.0].map(|lane| [rect.min[axis] - lane * CLEARANCE, rect.max[axis] + lane * CLEARANCE])
            });
            let mut lines: Vec<_> = sides
                .flatten()
                .map(|side| (side / 8.0).round() * 8.0)
                .chain([start[axis], end[axis], start[axis].midpoint(end[axis])])
                .collect();
            lines.sort_by(f32::total_cmp);
            lines.dedup();
            lines
        };
        let (xs, ys) = (lines(0), lines(1));
        let point = |(x, y): (usize, usize)| Vec2::new(xs[x], ys[y]);
        let index = |at: Vec2| (xs.partition_point(|x| *x < at.x), ys.partition_point(|y| *y < at.y));
        let cost_of = |a: Vec2, b: Vec2, is_turn: bool| {
            let (piece, mut price) = (Rect::from_corners(a, b), 1.0);
            for (rect, figure) in
                self.obstacles.near(piece.inflate(ELBOW_ROOM)).map(|index| self.obstacles.rects[index])
            {
                let is_own = figure.is_some_and(|figure| own.contains(&figure)) || rect.contains(end);
                // A line leaves its own figure straight from the centre.
                match is_own {
                    true if is_turn && rect.inflate(ELBOW_ROOM - 4.0).contains(a) => return None,
                    true => {}
                    false if !rect.intersect(piece.inflate(6.0)).is_empty() => return None,
                    false => price = 1.6,
                }
            }
            // Edges to or from one figure may share a lane, as a fork does.
            let is_shared = self.lanes.near(piece.inflate(0.5)).any(|lane| {
                let ((ends, style), size) = (self.lane_ends[lane], self.lanes.rects[lane].0.size());
                let is_fork = (ends[0] == edge.figures[0]) != (ends[1] == edge.figures[1]) && style == edge.style;
                (size.x > size.y) == (a.y == b.y) && !(is_fork && (edge.label.is_empty() || ends[1] == edge.figures[1]))
            });
            Some((a.distance(b) * if is_shared { 8.0 } else { price } + if is_turn { 50.0 } else { 0.0 }) as u32 + 1)
        };
        let (goal, mut budget) = (index(end), 40_000_u32);
        let moves = |&((x, y), heading): &((usize, usize), u8)| {
            budget = budget.saturating_sub(1);
            let next = [(x + 1, y), (x, y + 1), (x.wrapping_sub(1), y), (x, y.wrapping_sub(1))].into_iter().zip(0..);
            let inside =
                next.filter(|((x, y), way)| *x < xs.len() && *y < ys.len() && budget > 0 && (way + 2) % 4 != heading);
            let costed = inside.filter_map(|(to, way)| {
                Some(((to, way), cost_of(point((x, y)), point(to), heading != way && heading < 4)?))
            });
            costed.collect::<smallvec::SmallVec<[_; 4]>>()
        };
        let estimate = |(at, _): &((usize, usize), u8)| (point(*at) - end).abs().element_sum() as u32;
        let (steps, _) = pathfinding::prelude::astar(&(index(start), 4), moves, estimate, |(at, _)| *at == goal)?;
        let turns = steps.windows(2).filter(|pair| pair[0].1 != pair[1].1).map(|pair| point(pair[0].0));
        Some(turns.chain([end]).collect())
    }

    fn place_label(&mut self, edge: &mut Edge) {
        let length = edge.path.length();
        edge.label_at = edge.path.at(length / 2.0);
        let Some(size) = edge.label_rect().map(|rect| rect.size()) else { return };
        let along = [0.5, 0.4, 0.6, 0.3, 0.7, 0.2, 0.8].map(|share| edge.path.at(length * share));
        let beside = [
            Vec2::Y * 18.0,
            Vec2::Y * -18.0,
            Vec2::X * (size.x / 2.0 + 6.0),
            Vec2::X * -(size.x / 2.0 + 6.0),
            Vec2::Y * 40.0,
            Vec2::Y * -40.0,
        ];
        let on_the_line = along
            .into_iter()
            .filter(|_| length > size.x + 30.0 || length > 70.0 && edge.path.at(0.0).x == edge.path.at(length).x);
        // Tokens would hide a label that sat on their way, so a flow's goes beside it.
        let normal = (edge.path.at(0.55 * length) - edge.path.at(0.45 * length)).normalize_or(Vec2::X).perp();
        let aside = normal * (normal.abs().dot(size / 2.0) + 5.0) * if normal.y > 0.0 { -1.0 } else { 1.0 };
        let clear = along
            .into_iter()
            .take(3)
            .flat_map(|point| [point + aside, point - aside])
            .filter(|_| edge.style == Style::Tokens);
        let mut places =
            clear.chain(on_the_line).chain(beside.into_iter().flat_map(|offset| along.map(|point| point + offset)));
        let free = places.find(|at| self.obstacles.near(Rect::from_center_size(*at, size + 6.0)).next().is_none());
        edge.label_at = free.unwrap_or(edge.label_at);
        self.obstacles.add(Rect::from_center_size(edge.label_at, size), None);
    }
}
