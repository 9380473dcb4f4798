//! Searches for a short way around the obstacles, in level and upright pieces.

use smallvec::SmallVec;

use super::Router;
use crate::diagram::{Edge, Rect, Vec2};

/// How far beyond its ends a detour looks for obstacles, and the most that it takes on.
const REACH: f32 = 170.0;
const MOST_OBSTACLES: usize = 120;
/// The most crossings that one search goes on from.
const MOST_VISITS: u32 = 40_000;

/// The ways run beside each obstacle at this distance and at twice it, at multiples of [`SNAP`].
const CLEARANCE: f32 = 16.0;
const SNAP: f32 = 8.0;
/// A line keeps this far from what it passes where it can, and always keeps the least room.
const ELBOW_ROOM: f32 = 24.0;
const LEAST_ROOM: f32 = 6.0;
/// A line leaves its own figure straight from the centre, and turns no nearer to it than this.
const STRAIGHT_START: f32 = 20.0;

/// What a unit of length costs without elbow room and on another line's lane, where it otherwise costs 1.
const CRAMPED_PRICE: f32 = 1.6;
const SHARED_PRICE: f32 = 8.0;
const TURN_COST: f32 = 50.0;

/// Right, down, left and up.
const HEADINGS: [(isize, isize); 4] = [(1, 0), (0, 1), (-1, 0), (0, -1)];

/// A crossing of an upright and a level way, and the heading that it was reached on.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Visit {
    crossing: (usize, usize),
    heading: Option<(isize, isize)>,
}

struct Search<'a> {
    router: &'a Router,
    edge: &'a Edge,
    end: Vec2,
    /// Where the upright and the level ways run, in order.
    xs: Vec<f32>,
    ys: Vec<f32>,
}

/// The corners of a detour, if one is found.
pub(super) fn find(router: &Router, edge: &Edge, start: Vec2, end: Vec2) -> Option<Vec<Vec2>> {
    let obstacles = router
        .obstacles
        .distinct_near(Rect::from_corners(start, end).inflate(REACH));
    if obstacles.len() > MOST_OBSTACLES {
        return None;
    }
    let [xs, ys] = [0, 1].map(|axis| ways(&obstacles, axis, start[axis], end[axis]));
    let search = Search {
        router,
        edge,
        end,
        xs,
        ys,
    };

    let (first, goal) = (
        Visit {
            crossing: search.crossing_at(start),
            heading: None,
        },
        search.crossing_at(end),
    );
    let mut visits = 0;
    let moves = |from: &Visit| {
        visits += 1;
        if visits < MOST_VISITS {
            search.moves(*from)
        } else {
            SmallVec::new()
        }
    };
    let estimate = |visit: &Visit| (search.point(*visit) - end).abs().element_sum() as u32;
    let (path, _) = pathfinding::prelude::astar(&first, moves, estimate, |visit| visit.crossing == goal)?;
    let turns = path.windows(2).filter(|pair| pair[0].heading != pair[1].heading);
    Some(turns.map(|pair| search.point(pair[0])).chain([end]).collect())
}

/// Where ways cross one axis: beside the obstacles, through both ends, and half way between them.
fn ways(obstacles: &[Rect], axis: usize, start: f32, end: f32) -> Vec<f32> {
    let mut ways = vec![];
    for rect in obstacles {
        for distance in [CLEARANCE, 2.0 * CLEARANCE] {
            ways.extend([rect.min[axis] - distance, rect.max[axis] + distance].map(|way| (way / SNAP).round() * SNAP));
        }
    }
    ways.extend([start, end, start.midpoint(end)]);
    ways.sort_by(f32::total_cmp);
    ways.dedup();
    ways
}

impl Search<'_> {
    fn point(&self, Visit { crossing: (x, y), .. }: Visit) -> Vec2 {
        Vec2::new(self.xs[x], self.ys[y])
    }

    fn crossing_at(&self, point: Vec2) -> (usize, usize) {
        (
            self.xs.partition_point(|x| *x < point.x),
            self.ys.partition_point(|y| *y < point.y),
        )
    }

    /// The neighbours that a line can go on to, each with its cost.
    fn moves(&self, from: Visit) -> SmallVec<[(Visit, u32); 4]> {
        let onward = HEADINGS.into_iter().filter(|(dx, dy)| from.heading != Some((-dx, -dy)));
        let step = |(dx, dy)| {
            let x = from.crossing.0.checked_add_signed(dx).filter(|x| *x < self.xs.len())?;
            let y = from.crossing.1.checked_add_signed(dy).filter(|y| *y < self.ys.len())?;
            let to = Visit {
                crossing: (x, y),
                heading: Some((dx, dy)),
            };
            let is_turn = from.heading.is_some() && from.heading != to.heading;
            Some((to, self.cost(self.point(from), self.point(to), is_turn)?))
        };
        onward.filter_map(step).collect()
    }

    /// What a piece costs, unless it is barred.
    fn cost(&self, a: Vec2, b: Vec2, is_turn: bool) -> Option<u32> {
        let piece = Rect::from_corners(a, b);
        let mut price = 1.0;
        for (rect, figure) in self.router.obstacles.near(piece.inflate(ELBOW_ROOM)) {
            if self.edge.joins(figure) || rect.contains(self.end) {
                if is_turn && rect.inflate(STRAIGHT_START).contains(a) {
                    return None;
                }
            } else if rect.intersect(piece.inflate(LEAST_ROOM)).is_empty() {
                price = CRAMPED_PRICE;
            } else {
                return None;
            }
        }
        if self.is_taken(piece, a.y == b.y) {
            price = SHARED_PRICE;
        }
        Some((a.distance(b) * price + if is_turn { TURN_COST } else { 0.0 }) as u32 + 1)
    }

    /// Whether a piece would run along another line. Edges to or from one figure may share a lane, as a fork does.
    fn is_taken(&self, piece: Rect, is_level: bool) -> bool {
        let edge = self.edge;
        self.router.lanes.near(piece.inflate(0.5)).any(|(rect, lane)| {
            let [has_same_start, has_same_end] = [0, 1].map(|end| lane.figures[end] == edge.figures[end]);
            let is_fork = has_same_start != has_same_end && lane.style == edge.style;
            let may_share = is_fork && (edge.label.is_empty() || has_same_end);
            (rect.width() > rect.height()) == is_level && !may_share
        })
    }
}
