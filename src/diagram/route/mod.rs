//! Finds each edge a path around the figures, and its label a free place.

mod course;
mod detour;
mod hops;
mod label;

use bevy::platform::collections::HashMap;
use course::Course;

use super::geometry::crosses;
use super::grid::Grid;
use super::{Edge, Figure, Polyline, Rect, Style, Vec2};

/// Detours are searched for this many edges at most, and free places for this many labels.
const MOST_SEARCHES: usize = 300;
const MOST_LABELS: usize = 2000;
/// A connection goes in level and upright pieces if it is longer than this, or than a third of this at a hub, where
/// more than so many flows meet. Many long curves would be a tangle, while square lines share their lanes.
const LONGEST_CURVE: f32 = 600.0;
const MOST_AT_A_FIGURE: usize = 5;
/// Among more flows than this, all go square.
const MOST_CURVED: usize = 60;
/// Figures in line that are nearer than this have nothing between them.
const NEIGHBOURS: f32 = 300.0;
/// Connections that end on one another may form a circle, so a chain of them is followed only this far.
const LONGEST_CHAIN: usize = 8;

/// How far the control point of a curved line lies to one side, in the order in which they are tried.
const BULGES: [f32; 9] = [0.0, 40.0, -40.0, 80.0, -80.0, 130.0, -130.0, 190.0, -190.0];
/// How much the bulges of lines between the same two figures differ.
const FAN_STEP: f32 = 56.0;
/// Further out in its fan than this, a line follows the outermost arc and looks for no better way.
const WIDEST_FAN: f32 = 20.0;
/// The radius of a corner, and of one that the scene's `bends` ask for.
const CORNER_RADIUS: f32 = 12.0;
const BEND_RADIUS: f32 = 14.0;
/// The room that lines and labels keep around them.
const MARGIN: f32 = 3.0;
/// A shorter line would be all arrowhead, and a shorter piece takes no lane.
const SHORTEST_LINE: f32 = 12.0;
const SHORTEST_LANE: f32 = 8.0;
/// A line that is longer than its label by less than this has no room for a fork.
const SHORT_LINE: f32 = 100.0;
/// The size of what a line aims at on a connection that has no label, and how near to its target it may be blocked.
const BARE_TARGET: f32 = 4.0;
const TARGET_ROOM: f32 = 8.0;

/// The edge that has taken a level or upright piece.
#[derive(Clone, Copy)]
struct Lane {
    figures: [usize; 2],
    style: Style,
    heading: Vec2,
    is_short_with_label: bool,
}

/// A straight piece of an edge.
#[derive(Clone, Copy)]
struct Stroke {
    edge: usize,
    ends: [Vec2; 2],
}

struct Router {
    /// Symbols, each with its figure, and captions and labels, with none.
    obstacles: Grid<Option<usize>>,
    lanes: Grid<Lane>,
    /// Every straight piece of a line that is shown.
    strokes: Grid<Stroke>,
    /// How many flows start or end at each figure.
    flows: Vec<usize>,
    /// Whether each figure is a choice, whose second way out leaves downward.
    is_choice: Vec<bool>,
    is_crowded: bool,
    searches: usize,
    labels: usize,
}

pub(super) fn all(figures: &[Figure], edges: &mut [Edge]) {
    let mut router = Router::new(figures, edges);
    let mut fans = Fans::of(edges);
    let order = routing_order(figures, edges);
    // Labels keep off the lines of their own round, and the lines of later rounds keep off them.
    for round in order.chunk_by(|a, b| a.0 == b.0) {
        for (_, index) in round {
            let target = edges[*index].onto.map(|onto| edges[onto].as_target());
            let edge = &mut edges[*index];
            let course = Course::new(figures, edge, target);
            let fan = fans.next(edge);
            edge.path = router.path(edge, &course, fan);
            if !edge.is_on_demand && fan.abs() <= WIDEST_FAN {
                router.take_lanes(*index, edge);
            }
        }
        for (_, index) in round {
            router.place_label(*index, &mut edges[*index]);
        }
    }
    hops::find(&router.strokes, edges);
}

/// When an edge is routed. Those that end on another come after it, since they aim at its label.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Round {
    depth: usize,
    is_weak: bool,
}

/// Each edge with its round. Within one, straight lines between neighbours choose first, and then strong and short ones.
fn routing_order(figures: &[Figure], edges: &[Edge]) -> Vec<(Round, usize)> {
    let round = |edge: &Edge| Round {
        depth: std::iter::successors(edge.onto, |onto| edges[*onto].onto)
            .take(LONGEST_CHAIN)
            .count(),
        is_weak: edge.is_faint || (edge.style.is_dotted() && edge.style != Style::Uses),
    };
    let mut order: Vec<_> = edges.iter().map(round).zip(0..edges.len()).collect();
    order.sort_by_cached_key(|(round, index)| {
        let edge = &edges[*index];
        let [from, to] = edge.figures.map(|figure| figures[figure].center);
        let is_aligned = (to - from).abs().min_element() < 1.0;
        let is_direct = is_aligned && from.distance(to) < NEIGHBOURS;
        (
            *round,
            !is_direct,
            edge.style,
            !edge.is_main_way,
            !is_aligned,
            from.distance(to) as u32,
        )
    });
    order
}

impl Edge {
    /// What a line that ends on this one aims at.
    fn as_target(&self) -> Rect {
        self.label_rect()
            .unwrap_or(Rect::from_center_size(self.label_at, Vec2::splat(BARE_TARGET)))
    }

    /// Whether it starts or ends at this figure, if that is one.
    fn joins(&self, figure: Option<usize>) -> bool {
        figure == Some(self.figures[0]) || (figure == Some(self.figures[1]) && self.onto.is_none())
    }
}

/// Parts the edges that join the same two figures.
struct Fans(HashMap<[usize; 2], Fan>);

#[derive(Default)]
struct Fan {
    edges: usize,
    routed: usize,
}

impl Fans {
    fn of(edges: &[Edge]) -> Self {
        let mut fans = HashMap::<_, Fan>::new();
        for pair in edges.iter().filter_map(Self::pair) {
            fans.entry(pair).or_default().edges += 1;
        }
        Self(fans)
    }

    fn pair(edge: &Edge) -> Option<[usize; 2]> {
        let [from, to] = edge.figures;
        (edge.onto.is_none() && edge.bends.is_empty()).then_some([from.min(to), from.max(to)])
    }

    /// How many places to one side of the middle of its fan an edge goes.
    fn next(&mut self, edge: &Edge) -> f32 {
        let Some(fan) = Self::pair(edge).and_then(|pair| self.0.get_mut(&pair)) else {
            return 0.0;
        };
        fan.routed += 1;
        let side = fan.routed as f32 - (fan.edges + 1) as f32 / 2.0;
        if edge.figures[0] < edge.figures[1] { side } else { -side }
    }
}

impl Router {
    fn new(figures: &[Figure], edges: &[Edge]) -> Self {
        let mut flows = vec![0; figures.len()];
        for edge in edges.iter().filter(|edge| edge.style == Style::Tokens) {
            edge.figures.into_iter().for_each(|end| flows[end] += 1);
        }
        let mut obstacles = Grid::new();
        for (index, figure) in figures.iter().enumerate() {
            obstacles.add(figure.rect(), Some(index));
            if let Some(caption) = figure.caption_rect() {
                obstacles.add(caption, None);
            }
        }
        Self {
            obstacles,
            lanes: Grid::new(),
            strokes: Grid::new(),
            is_crowded: flows.iter().sum::<usize>() / 2 > MOST_CURVED,
            flows,
            is_choice: figures.iter().map(Figure::is_choice).collect(),
            searches: 0,
            labels: 0,
        }
    }

    /// `fan` is the edge's place among those that join the same two figures.
    fn path(&mut self, edge: &mut Edge, course: &Course, fan: f32) -> Polyline {
        let Course { start, end, .. } = *course;
        if !edge.bends.is_empty() {
            return course.through(&[&[start], &edge.bends[..], &[end]].concat(), BEND_RADIUS);
        }
        if edge.figures[0] == edge.figures[1] && edge.onto.is_none() {
            return course.loop_around(edge.nth);
        }
        if fan.abs() > WIDEST_FAN {
            return course.arc(WIDEST_FAN.copysign(fan) * FAN_STEP);
        }
        let is_at_hub =
            edge.style == Style::Tokens && edge.figures.iter().any(|end| self.flows[*end] > MOST_AT_A_FIGURE);
        let longest_curve = if is_at_hub { LONGEST_CURVE / 3.0 } else { LONGEST_CURVE };
        let is_square = !edge.is_on_demand
            && (matches!(edge.style, Style::Objects | Style::Message | Style::Uses | Style::Sets)
                || start.distance(end) > longest_curve
                || (self.is_crowded && fan == 0.0));
        let is_aligned = (end - start).abs().min_element() < 1.0;
        let leads_its_fan = fan == 0.0 || (end.x > start.x && edge.nth == 0);
        let (bulges, aside): (&[f32], _) = match is_square {
            true if is_aligned && leads_its_fan => (&[0.0], 0.0),
            true => (&[], 0.0),
            false => (&BULGES, fan * FAN_STEP),
        };
        let direct = bulges
            .iter()
            .map(|bulge| course.arc(bulge + aside))
            .find(|arc| self.is_free(arc, edge, course));
        let is_known = edge.detour_between.take() == Some([start, end]);
        let detour = || {
            let known = Some(edge.path.clone()).filter(|path| is_known && self.is_free(path, edge, course));
            let path = known.or_else(|| self.detour(edge, course))?;
            edge.detour_between = Some([start, end]);
            Some(path)
        };
        direct.or_else(detour).unwrap_or_else(|| course.arc(aside))
    }

    fn is_free(&self, path: &Polyline, edge: &Edge, course: &Course) -> bool {
        // The label that it ends on is no obstacle.
        let mut path = path.clone();
        if let Some(rect) = course.target {
            path.points.reverse();
            path.trim_start(|point| rect.inflate(TARGET_ROOM).contains(point));
        }
        let is_blocked = |(a, b): (Vec2, Vec2)| {
            let mut near = self.obstacles.near(Rect::from_corners(a, b).inflate(MARGIN + 1.0));
            near.any(|(rect, figure)| !edge.joins(figure) && crosses(a, b, rect.inflate(MARGIN)))
        };
        path.length() > SHORTEST_LINE && !path.pieces().any(is_blocked)
    }

    fn detour(&mut self, edge: &Edge, course: &Course) -> Option<Polyline> {
        if edge.is_on_demand || self.searches == MOST_SEARCHES {
            return None;
        }
        self.searches += 1;
        Some(course.through(&detour::find(self, edge, course.start, course.end)?, CORNER_RADIUS))
    }

    fn take_lanes(&mut self, index: usize, edge: &Edge) {
        let is_short_with_label = edge
            .label_rect()
            .is_some_and(|label| edge.path.length() < label.width() + SHORT_LINE);
        for (a, b) in edge.path.pieces() {
            let stroke = Stroke {
                edge: index,
                ends: [a, b],
            };
            self.strokes.add(Rect::from_corners(a, b).inflate(1.0), stroke);
            let is_level_or_upright = (a - b).abs().min_element() < 0.5;
            if is_level_or_upright && a.distance(b) > SHORTEST_LANE {
                let lane = Lane {
                    figures: edge.figures,
                    style: edge.style,
                    heading: b - a,
                    is_short_with_label,
                };
                // It reaches into its corners, so that no other line takes them for its own.
                let corner = (b - a).normalize() * CORNER_RADIUS;
                self.lanes
                    .add(Rect::from_corners(a - corner, b + corner).inflate(MARGIN), lane);
            }
        }
    }

    /// A label goes where it covers nothing, or else where it covers only other lines.
    fn place_label(&mut self, index: usize, edge: &mut Edge) {
        edge.label_at = edge.path.at(edge.path.length() / 2.0);
        let Some(size) = edge.label_rect().map(|rect| rect.size()) else {
            return;
        };
        self.labels += 1;
        if self.labels > MOST_LABELS {
            return;
        }
        let rect = |at: &Vec2| Rect::from_center_size(*at, size + 2.0 * MARGIN);
        let covers_no_line = |at: &Vec2| {
            let mut others = self.strokes.near(rect(at)).filter(|(_, stroke)| stroke.edge != index);
            !others.any(|(_, Stroke { ends: [a, b], .. })| crosses(a, b, rect(at)))
        };
        let places = label::places(edge, size).into_iter();
        let mut free = places
            .filter(|at| self.obstacles.near(rect(at)).next().is_none())
            .peekable();
        let first = free.peek().copied();
        edge.label_at = free.find(covers_no_line).or(first).unwrap_or(edge.label_at);
        self.obstacles.add(Rect::from_center_size(edge.label_at, size), None);
    }
}
