//! The words of a diagram from far out, where they keep their size on the screen while the symbols shrink.
//!
//! Each figure gets its name and room for one number, wherever they cover nothing. Labels take what is left.

use super::figure::CAPTION_SIZE;
use super::geometry::{around, broken, crosses, text_width, wrapped};
use super::grid::Grid;
use super::{Anchor, Diagram, Edge, Figure, Ink, Rect, Text, Vec2};
use crate::scene::Kind;

/// No text is drawn smaller than this, in pixels.
pub const SMALLEST_TEXT: f32 = 10.0;
/// From this zoom on, a diagram's own words are large enough.
pub const NEAR_ZOOM: f32 = SMALLEST_TEXT / CAPTION_SIZE;

/// Names have this size if all of them fit so.
const ROOMY_TEXT: f32 = 11.0;
/// These are multiples of the size of the text: the height of a line, the width of a number, and the widths at which
/// a name is tried.
const LINE: f32 = 1.12;
const NUMBER_WIDTH: f32 = 2.6;
const NAME_WIDTHS: [f32; 4] = [13.0, 9.0, 6.5, 4.0];
/// Where names are short of room, or there are more of them than this, a wider label would bury them.
const MOST_WITH_LABELS: usize = 60;
const WIDEST_CRAMPED_LABEL: f32 = 5.0;
/// How many pixels a name may reach beyond the diagram before it wraps.
const MOST_OVERHANG: f32 = 24.0;
const MOST_LINES: usize = 4;
/// [`text_width`] errs on the wide side by about this much, which is too much where room is short.
const TIGHT: f32 = 0.94;
/// Further out than this, symbols are specks, which names may cover.
const SPECKS_ZOOM: f32 = 0.18;
/// A scene opens nearer, and so not whole, if more than this share of its names would be left out.
const MOST_LEFT_OUT: f32 = 0.008;
const ZOOM_STEP: f32 = 1.04;
/// So many figures are enough to tell how near a scene must be seen.
const MOST_JUDGED: usize = 400;

/// Where a figure's name and number are.
#[derive(Clone, Debug, PartialEq)]
pub struct Tag {
    /// Its place in [`Diagram::figures`].
    pub figure: usize,
    /// The lines of its name.
    pub name: Vec<Text>,
    /// The rectangle around them.
    pub rect: Rect,
    /// The middle of its number, if it has one and there is room.
    pub number_at: Option<Vec2>,
}

/// The words that are shown at one zoom. Positions and sizes are in the diagram's units.
#[derive(Clone, Debug, Default)]
pub struct Overview {
    /// The size of its text.
    pub size: f32,
    /// The figures that have room for their names.
    pub tags: Vec<Tag>,
    /// How many have none.
    pub left_out: usize,
    /// The labels of edges, each with the rectangle of its ground.
    pub labels: Vec<(Text, Rect)>,
    /// Headings, notes, and the marks of modes.
    pub texts: Vec<Text>,
}

impl Diagram {
    /// The words for the part of the diagram that lies in an area.
    pub fn overview(&self, zoom: f32, area: Rect) -> Overview {
        let within = |index: &usize| area.contains(self.figures[*index].center);
        let figures: Vec<_> = (0..self.figures.len()).filter(within).collect();
        let strokes = self.strokes_in(area);
        let mut placer = Placer::names(self, &strokes, &figures, zoom, ROOMY_TEXT);
        if placer.displaced > 0 {
            placer = Placer::names(self, &strokes, &figures, zoom, SMALLEST_TEXT);
        }
        placer.is_cramped = placer.displaced > 0 || figures.len() > MOST_WITH_LABELS;
        let size = placer.overview.size;
        let signs = figures.iter().filter_map(|index| self.figures[*index].signs_text(size));
        signs.for_each(|signs| placer.place_signs(signs));
        let edges = self.shown_edges().filter(|edge| area.contains(edge.label_at));
        edges.for_each(|edge| placer.place_label(edge));
        placer.overview
    }

    /// The zoom at which a scene opens, given the one that shows it whole.
    ///
    /// If that leaves names out, it is the least at which each has its usual place.
    pub fn legible_zoom(&self, whole: f32) -> f32 {
        if whole >= NEAR_ZOOM {
            return whole;
        }
        let figures: Vec<_> = (0..self.figures.len().min(MOST_JUDGED)).collect();
        let judged = around(figures.iter().map(|index| self.figures[*index].bounds()));
        let strokes = self.strokes_in(judged.unwrap_or_default());
        let names = |zoom: f32| Placer::names(self, &strokes, &figures, zoom, SMALLEST_TEXT);
        // Figures that stand on one another are no reason to go nearer.
        let near = names(NEAR_ZOOM);
        let few = (MOST_LEFT_OUT * figures.len() as f32) as usize;
        let least = whole.max(SPECKS_ZOOM);
        if least == whole && names(whole).overview.left_out <= near.overview.left_out + few {
            return whole;
        }
        let mut zooms = std::iter::successors(Some(least), |zoom| Some(zoom * ZOOM_STEP));
        let roomy = zooms.find(|zoom| *zoom >= NEAR_ZOOM || names(*zoom).displaced <= near.displaced + few);
        roomy.unwrap_or(least)
    }

    fn strokes_in(&self, area: Rect) -> Grid<[Vec2; 2]> {
        let mut strokes = Grid::new();
        let edges = self.shown_edges().filter(|edge| !edge.is_faint);
        for (a, b) in edges.flat_map(|edge| edge.path.pieces()) {
            let rect = Rect::from_corners(a, b).inflate(1.0).intersect(area);
            if !rect.is_empty() {
                strokes.add(rect, [a, b]);
            }
        }
        strokes
    }
}

impl Figure {
    /// Whether a run has one number for it that matters most.
    fn has_number(&self) -> bool {
        use Kind::*;
        let has_stock = matches!(self.kind, Pool | Register | Resource | Schedule);
        let has_objects = matches!(self.kind, Service | Seize | Delay | Hold | Join | Batch);
        has_stock || has_objects || self.has_count_line() || self.kind.is_copy()
    }
}

/// What takes up some room.
#[derive(Clone, Copy, PartialEq)]
enum Taker {
    Symbol(usize),
    /// A figure's caption as it is seen from near by. Its name has the first choice of that place.
    Caption(usize),
    Words,
}

#[derive(Clone, Copy, PartialEq)]
enum Choice {
    /// In or beside its symbol as from near by, with its number.
    Usual,
    /// On any side, with its number if that fits.
    Any,
}

struct Placer<'a> {
    taken: Grid<Taker>,
    /// The straight pieces of the lines, which names keep off where they can.
    strokes: &'a Grid<[Vec2; 2]>,
    overview: Overview,
    /// A pixel, in the diagram's units.
    pixel: f32,
    /// What a view of the whole diagram shows.
    limits: Rect,
    /// How many names are not in their usual place.
    displaced: usize,
    /// Whether only short labels are shown.
    is_cramped: bool,
}

impl<'a> Placer<'a> {
    fn names(diagram: &Diagram, strokes: &'a Grid<[Vec2; 2]>, figures: &[usize], zoom: f32, pixels: f32) -> Self {
        let mut placer = Self {
            taken: Grid::new(),
            strokes,
            overview: Overview {
                size: pixels / zoom,
                ..Overview::default()
            },
            pixel: 1.0 / zoom,
            limits: diagram.bounds().inflate(MOST_OVERHANG / zoom),
            displaced: 0,
            is_cramped: false,
        };
        let is_note = |index: &usize| diagram.figures[*index].kind == Kind::Note;
        let (notes, mut waiting): (Vec<_>, Vec<_>) = figures.iter().copied().partition(is_note);
        for index in waiting.iter().filter(|_| zoom >= SPECKS_ZOOM) {
            let figure = &diagram.figures[*index];
            placer.taken.add(figure.rect(), Taker::Symbol(*index));
            if let Some(caption) = figure.caption_rect() {
                placer.taken.add(caption, Taker::Caption(*index));
            }
            if figure.is_stack {
                let count = Vec2::new(3.0, 1.5) * placer.overview.size;
                placer
                    .taken
                    .add(Rect::from_center_size(figure.count_at(), count), Taker::Words);
            }
        }
        for frame in &diagram.frames {
            placer.place_text(frame.heading(placer.overview.size));
        }
        waiting.sort_by_key(|index| !diagram.figures[*index].has_number());
        for choice in [Choice::Usual, Choice::Any] {
            placer.displaced = waiting.len();
            waiting.retain(|index| !placer.place_name(*index, &diagram.figures[*index], choice));
        }
        placer.overview.left_out = waiting.len();
        notes
            .into_iter()
            .for_each(|note| placer.place_note(&diagram.figures[note]));
        placer
    }

    fn line(&self) -> f32 {
        LINE * self.overview.size
    }

    fn width(&self, text: &str) -> f32 {
        TIGHT * text_width(text, self.overview.size)
    }

    fn is_free(&self, rect: Rect, figure: Option<usize>, choice: Choice) -> bool {
        let gap = Vec2::new(2.0, 0.0) * self.pixel;
        let padded = Rect::from_corners(rect.min - gap, rect.max + gap);
        let is_within = choice == Choice::Any || self.limits.union(rect) == self.limits;
        is_within
            && self.taken.near(padded).all(|(_, taker)| match taker {
                Taker::Symbol(index) => Some(index) == figure,
                Taker::Caption(index) => Some(index) == figure || choice == Choice::Any,
                Taker::Words => false,
            })
    }

    fn place_name(&mut self, index: usize, figure: &Figure, choice: Choice) -> bool {
        let size = self.overview.size;
        let mut forms = Vec::from(NAME_WIDTHS.map(|width| broken(&figure.name, size, width * size, MOST_LINES)));
        forms.dedup();
        forms.retain(|lines| lines.len() <= MOST_LINES);
        let block = |lines: &Vec<String>| {
            let width = lines.iter().map(|line| self.width(line)).fold(0.0, f32::max);
            Vec2::new(width, self.line() * lines.len() as f32)
        };
        let inside = forms.iter().flat_map(|lines| {
            let spots = self.spots_inside(figure, block(lines));
            spots.into_iter().map(move |spot| (lines, spot))
        });
        let outside = forms.iter().flat_map(|lines| {
            let spots = self.spots_outside(figure, block(lines), choice);
            spots.into_iter().map(move |spot| (lines, spot))
        });
        let is_free = |spot: &Spot| self.rects(spot).all(|rect| self.is_free(rect, Some(index), choice));
        let free = inside.chain(outside).filter(|(_, spot)| is_free(spot));
        let Some((lines, spot)) = free.min_by_key(|(_, spot)| self.lines_under(spot)) else {
            return false;
        };
        for rect in self.rects(&spot).collect::<Vec<_>>() {
            self.taken.add(rect, Taker::Words);
        }
        let text = |(row, line): (usize, &String)| {
            let at = Vec2::new(spot.name.center().x, spot.name.min.y + self.line() * (row as f32 + 0.5));
            Text::new(line, at, Anchor::Middle, size, Ink::Text)
        };
        let name = lines.iter().enumerate().map(text).collect();
        self.overview.tags.push(Tag {
            figure: index,
            name,
            rect: spot.name,
            number_at: spot.number,
        });
        true
    }

    /// How many pieces of lines a name and its number would hide.
    fn lines_under(&self, spot: &Spot) -> usize {
        let under = |rect: Rect| self.strokes.near(rect).filter(move |(_, [a, b])| crosses(*a, *b, rect));
        self.rects(spot).flat_map(under).count()
    }

    fn rects(&self, spot: &Spot) -> impl Iterator<Item = Rect> + use<> {
        let size = Vec2::new(NUMBER_WIDTH * self.overview.size, self.line());
        let number = spot.number.map(|at| Rect::from_center_size(at, size));
        [spot.name].into_iter().chain(number)
    }

    /// A name stays in its box while it fits, with its number below it or below the box.
    fn spots_inside(&self, figure: &Figure, name: Vec2) -> Vec<Spot> {
        let room = figure.size + Vec2::new(-4.0, 2.0) * self.pixel;
        let spot = |center: Vec2, number: Option<Vec2>| Spot {
            name: Rect::from_center_size(center, name),
            number,
        };
        let half_line = Vec2::Y * self.line() / 2.0;
        if !figure.holds_caption() || name.cmpgt(room).any() {
            Vec::new()
        } else if !figure.has_number() {
            vec![spot(figure.center, None)]
        } else if name.y + self.line() <= room.y {
            vec![spot(
                figure.center - half_line,
                Some(figure.center + Vec2::Y * name.y / 2.0),
            )]
        } else {
            let reach = Vec2::Y * (figure.size.y / 2.0 + self.pixel) + half_line;
            let sides = if figure.is_pill() { [-1.0, 1.0] } else { [1.0, -1.0] };
            sides
                .map(|side| spot(figure.center, Some(figure.center + side * reach)))
                .into()
        }
    }

    /// Beside the symbol, with the number in the symbol if that has room, and else under the name.
    fn spots_outside(&self, figure: &Figure, name: Vec2, choice: Choice) -> Vec<Spot> {
        let is_hollow = figure.holds_caption() || matches!(figure.kind, Kind::Pool | Kind::Register);
        let holds_number = is_hollow && figure.size.x >= 2.0 * self.overview.size;
        let is_above = figure.is_pill() || figure.caption_rect().is_some_and(|rect| rect.min.y < figure.center.y);
        let usual = if is_above { Vec2::NEG_Y } else { Vec2::Y };
        let spot = |side: Vec2, has_number_line: bool| {
            let block = name + Vec2::Y * if has_number_line { self.line() } else { 0.0 };
            let center = figure.center + side * ((figure.size + block) / 2.0 + 2.5 * self.pixel);
            let top = center - Vec2::Y * block.y / 2.0;
            let number = match has_number_line {
                true => Some(top + Vec2::Y * (name.y + self.line() / 2.0)),
                false => Some(figure.center).filter(|_| holds_number && figure.has_number()),
            };
            let name = Rect::from_center_size(top + Vec2::Y * name.y / 2.0, name);
            Spot { name, number }
        };
        let needs_line = figure.has_number() && !holds_number;
        let sides = [usual, -usual, Vec2::X, Vec2::NEG_X];
        let mut spots = vec![spot(usual, needs_line)];
        if choice == Choice::Any {
            spots.extend(sides[1..].iter().map(|side| spot(*side, needs_line)));
            spots.extend(sides.iter().filter(|_| needs_line).map(|side| spot(*side, false)));
        }
        spots
    }

    fn rect_of(&self, text: &Text) -> Rect {
        let size = Vec2::new(self.width(&text.text), self.line());
        Rect::from_center_size(text.at + Vec2::X * size.x / 2.0, size)
    }

    /// Adds text that starts at its point, if it covers nothing.
    fn place_text(&mut self, text: Text) {
        let rect = self.rect_of(&text);
        if self.is_free(rect, None, Choice::Any) {
            self.taken.add(rect, Taker::Words);
            self.overview.texts.push(text);
        }
    }

    /// The marks of a mode stand on the corner of their symbol, so only other words are in their way.
    fn place_signs(&mut self, signs: Text) {
        let rect = self.rect_of(&signs).inflate(-self.pixel);
        if self.pixel <= 1.0 / SPECKS_ZOOM && self.taken.near(rect).all(|(_, taker)| taker != Taker::Words) {
            self.taken.add(rect, Taker::Words);
            self.overview.texts.push(signs);
        }
    }

    /// As much of a note as fits where it stands.
    fn place_note(&mut self, note: &Figure) {
        let size = self.overview.size;
        let most_lines = ((note.size.y / self.line()) as usize).max(1);
        let lines = wrapped(&note.caption.join(" "), size, note.size.x.max(8.0 * size), most_lines);
        for (row, line) in lines.iter().enumerate() {
            let at = note.rect().min + Vec2::Y * (self.line() + 0.01) * (row as f32 + 0.5);
            self.place_text(Text::new(line, at, Anchor::Start, size, Ink::Dim));
        }
    }

    fn place_label(&mut self, edge: &Edge) {
        if edge.label_rect().is_none() || self.pixel > 1.0 / SPECKS_ZOOM {
            return;
        }
        let size = Vec2::new(
            self.width(&edge.label) + 6.0 * self.pixel,
            self.line() + 2.0 * self.pixel,
        );
        if self.is_cramped && size.x > WIDEST_CRAMPED_LABEL * self.overview.size {
            return;
        }
        let shifts = [0.0, -0.6, 0.6].map(|shift| edge.label_at + Vec2::Y * shift * size.y);
        let mut rects = shifts.into_iter().map(|at| Rect::from_center_size(at, size));
        // Its ground may touch the empty corner of a round symbol.
        if let Some(rect) = rects.find(|rect| self.is_free(rect.inflate(-2.0 * self.pixel), None, Choice::Any)) {
            self.taken.add(rect, Taker::Words);
            let text = edge.label_text(rect.center(), self.overview.size);
            self.overview.labels.push((text, rect));
        }
    }
}

/// A place for a name and a number.
struct Spot {
    name: Rect,
    number: Option<Vec2>,
}
