//! Searches for a short way around the obstacles, in level and upright pieces.

use smallvec::SmallVec;

use super::{Lane, Router};
use crate::diagram::{Edge, Rect, Style, Vec2};

/// How far beyond its ends a detour looks for obstacles, and the most that it takes on.
const REACH: f32 = 170.0;
const MOST_OBSTACLES: usize = 400;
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
/// Lines that may share a lane are drawn to it, since one trunk is easier to follow than many strands.
const BUS_PRICE: f32 = 0.6;
/// But the ways out of a choice part early, so that each label has a line of its own.
const FORK_PRICE: f32 = 2.0;
const TURN_COST: f32 = 50.0;
/// What it costs to pass over another line, and to turn on one, which would read as a junction.
const CROSSING_COST: f32 = 35.0;
const JUNCTION_COST: f32 = 150.0;
/// What it costs to enter a choice from below, where one of its ways out leaves.
const WAY_OUT_COST: f32 = 300.0;
/// Among more obstacles than each of these, the search heads for its goal so much more eagerly, since finding the
/// best way would take too long.
const EAGERNESS: [(usize, f32); 3] = [(120, 1.5), (50, 1.2), (0, 1.0)];
/// Costs are counted in whole parts of a unit, this many to one.
const PARTS: f32 = 16.0;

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
    is_labelled: bool,
    start: Vec2,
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
        is_labelled: edge.label_rect().is_some(),
        start,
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
    let eagerness = EAGERNESS.iter().find(|(least, _)| obstacles.len() >= *least)?.1;
    let estimate = |visit: &Visit| (search.least_cost(*visit) * eagerness * PARTS) as u32;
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

    /// What the rest of the way costs if nothing is in it.
    fn least_cost(&self, visit: Visit) -> f32 {
        let way = self.end - self.point(visit);
        let heading = visit.heading.map_or(way, |(dx, dy)| Vec2::new(dx as f32, dy as f32));
        let turns = match way.dot(heading) < 0.0 {
            true => 2.0,
            false => f32::from(way.perp_dot(heading) != 0.0),
        };
        way.abs().element_sum() + turns * TURN_COST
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
                let is_through = figure.is_some() && !rect.intersect(piece.inflate(LEAST_ROOM)).is_empty();
                let is_turn_too_near = is_turn && rect.inflate(STRAIGHT_START).contains(a);
                if is_turn_too_near || (is_through && !self.is_spoke(a, b)) {
                    return None;
                }
            } else if rect.intersect(piece.inflate(LEAST_ROOM)).is_empty() {
                price = CRAMPED_PRICE;
            } else {
                return None;
            }
        }
        let Edge { figures, style, .. } = *self.edge;
        let is_labelled_choice =
            |lane: Lane| style == Style::Objects && lane.figures[0] == figures[0] && self.is_labelled;
        let mut toll = if is_turn { TURN_COST } else { 0.0 };
        if b == self.end && a.y > b.y && self.router.is_choice[figures[1]] {
            toll += WAY_OUT_COST;
        }
        for (rect, lane) in self.router.lanes.near(piece.inflate(0.5)) {
            let is_alongside = (rect.width() > rect.height()) == (a.y == b.y);
            match self.may_share(lane, b - a) {
                true if is_alongside && is_labelled_choice(lane) => price = FORK_PRICE,
                true if is_alongside => price = BUS_PRICE,
                true => {}
                false if is_alongside => toll += SHARED_PRICE * a.distance(b),
                false if is_turn && rect.contains(a) => toll += JUNCTION_COST,
                false if !rect.contains(a) => toll += CROSSING_COST,
                false => {}
            }
        }
        Some(((a.distance(b) * price + toll) * PARTS) as u32 + 1)
    }

    /// Whether a piece leads straight away from the start, or straight to the end.
    fn is_spoke(&self, a: Vec2, b: Vec2) -> bool {
        let is_along = |way: Vec2| way.perp_dot(b - a) == 0.0 && way.dot(b - a) >= 0.0;
        is_along(a - self.start) || is_along(self.end - b)
    }

    /// Edges to or from one figure may share a lane, as a fork does, unless its label needs it.
    fn may_share(&self, lane: Lane, heading: Vec2) -> bool {
        let [has_same_start, has_same_end] = [0, 1].map(|end| lane.figures[end] == self.edge.figures[end]);
        let is_fork = has_same_start && !has_same_end && !lane.is_short_with_label;
        let is_merge = has_same_end && !has_same_start;
        (is_fork || is_merge) && lane.style == self.edge.style && lane.heading.dot(heading) >= 0.0
    }
}
