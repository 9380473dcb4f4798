//! The size, outline and words of each element's symbol.

use super::geometry::{circle, is_within, rounded_rect, shortened, text_width, wrapped};
use super::wording::{detail, signs};
use super::{Part, Rect, Vec2};
use crate::scene::spec::{Mode, Node};
use crate::scene::{Agent, Element, Kind, Place, Spec};

pub(super) const CAPTION_SIZE: f32 = 13.0;
pub(super) const DETAIL_SIZE: f32 = 11.5;
pub(super) const LINE: f32 = 16.0;
/// How far outside an interactive symbol its second outline is.
pub(super) const RING_GAP: f32 = 4.0;

/// The greatest widths of the two lines of text in a box.
const WIDEST_TITLE: f32 = 220.0;
const WIDEST_DETAIL: f32 = 150.0;
const WIDEST_RESOURCES: f32 = 100.0;
const WIDEST_NAME: f32 = 360.0;
/// A caption outside its symbol wraps at this width, to at most this many lines.
const CAPTION_WIDTH: f32 = 120.0;
const CAPTION_LINES: usize = 3;
const NARROWEST_TEXT: f32 = 24.0;
/// The width of a note that gives none, the bounds on one that does, and its most lines.
const NOTE_WIDTH: f64 = 240.0;
const NARROWEST_NOTE: f64 = 40.0;
const WIDEST_NOTE: f64 = 2000.0;
const NOTE_LINES: usize = 60;

/// An element's symbol, a note, or a folded agent.
#[derive(Clone, Debug, PartialEq)]
pub struct Figure {
    /// What it stands for.
    pub part: Part,
    /// Its element's kind. A folded agent is a [`Kind::Group`].
    pub kind: Kind,
    /// Its centre.
    pub center: Vec2,
    /// The size of its symbol.
    pub size: Vec2,
    /// Whether the scene says where it is.
    pub is_placed: bool,
    /// Whether a click fires it, or sets it.
    pub is_interactive: bool,
    /// Whether its element is repeated.
    pub is_stack: bool,
    /// Its name on one line, and as it is written on or beside its symbol.
    pub(super) name: String,
    pub(super) caption: Vec<String>,
    pub(super) detail: String,
    /// The resources that it uses and has no line to.
    pub(super) resources: String,
    /// Machinations' marks for its mode and its action.
    pub(super) signs: String,
    /// Whether it is a random gate, or a delay that is a queue.
    pub(super) is_variant: bool,
    pub(super) takes_tokens: bool,
    pub(super) color: Option<String>,
}

impl Figure {
    pub(super) fn of(place: Place, element: &Element) -> Self {
        let spec = &element.spec;
        let is_set_by_hand = matches!(spec, Spec::Node(Node::Register(register)) if register.formula.is_none());
        let mut figure = Self {
            is_interactive: spec.mode() == Some(Mode::Interactive) || is_set_by_hand,
            detail: shortened(&detail(spec), DETAIL_SIZE, WIDEST_DETAIL),
            is_stack: spec.each().is_some(),
            signs: match element.kind {
                Kind::TokenSource | Kind::Player => signs(spec, Mode::Automatic),
                _ => signs(spec, Mode::Passive),
            },
            is_variant: match spec {
                Spec::Node(Node::Gate(gate)) => gate.random,
                Spec::Node(Node::Delay(delay)) => delay.queue,
                Spec::Node(Node::Converter(converter)) => converter.is_machine(),
                _ => false,
            },
            color: spec.color().map(|color| color.to_string()),
            ..Self::blank(Part::Element(place), element.kind)
        };
        if let Spec::Note(note) = spec {
            let width = note.width.unwrap_or(NOTE_WIDTH);
            let width = width.clamp(NARROWEST_NOTE, WIDEST_NOTE) as f32;
            figure.caption = wrapped(
                note.text.as_deref().unwrap_or_default(),
                CAPTION_SIZE,
                width,
                NOTE_LINES,
            );
            figure.size = Vec2::new(figure.caption_width(), LINE * figure.caption.len().max(1) as f32);
        } else {
            figure.name = shortened(element.caption(), CAPTION_SIZE, WIDEST_NAME);
            let title = shortened(element.caption(), CAPTION_SIZE, WIDEST_TITLE);
            figure.size = symbol_size(element.kind, &title, &figure.detail);
            figure.caption = match figure.holds_caption() {
                true => vec![title],
                false => wrapped(element.caption(), CAPTION_SIZE, CAPTION_WIDTH, CAPTION_LINES),
            };
        }
        figure
    }

    pub(super) fn of_agent(index: usize, agent: &Agent) -> Self {
        let title = shortened(&agent.name, CAPTION_SIZE, WIDEST_TITLE);
        let size = Vec2::new((text_width(&title, CAPTION_SIZE) + 52.0).max(140.0), 52.0);
        let detail = format!("agent, {} elements", agent.elements.len());
        Self {
            size,
            name: title.clone(),
            caption: vec![title],
            detail,
            ..Self::blank(Part::Agent(index), Kind::Group)
        }
    }

    pub(super) fn blank(part: Part, kind: Kind) -> Self {
        Self {
            part,
            kind,
            center: Vec2::ZERO,
            size: Vec2::ZERO,
            is_placed: false,
            is_interactive: false,
            is_stack: false,
            name: String::new(),
            caption: Vec::new(),
            detail: String::new(),
            resources: String::new(),
            signs: String::new(),
            is_variant: false,
            takes_tokens: false,
            color: None,
        }
    }

    /// Says in a service's box which resources it uses, where no line does.
    pub(super) fn name_resources(&mut self, resources: &str) {
        self.resources = shortened(resources, DETAIL_SIZE, WIDEST_RESOURCES);
        let room = WIDEST_DETAIL - self.resources_width();
        self.detail = shortened(&self.detail, DETAIL_SIZE, room);
        let line = self.resources_width() + text_width(&self.detail, DETAIL_SIZE);
        self.size.x = self.size.x.max(line + 24.0);
    }

    /// How much of its second line the names of its resources take.
    pub(super) fn resources_width(&self) -> f32 {
        match self.resources.is_empty() {
            true => 0.0,
            false => text_width(&self.resources, DETAIL_SIZE) * 1.08 + 6.0,
        }
    }

    fn caption_width(&self) -> f32 {
        self.caption
            .iter()
            .map(|line| text_width(line, CAPTION_SIZE))
            .fold(NARROWEST_TEXT, f32::max)
    }

    /// The agent that it belongs to.
    pub fn agent(&self) -> usize {
        self.part.agent()
    }

    /// Whether it fires in every step.
    pub fn is_automatic(&self) -> bool {
        self.signs.contains('*')
    }

    /// The rectangle of its symbol.
    pub fn rect(&self) -> Rect {
        Rect::from_center_size(self.center, self.size)
    }

    /// The middle of the count on a stack.
    pub fn count_at(&self) -> Vec2 {
        let corner = Vec2::new(self.rect().max.x, self.rect().min.y);
        corner
            + if self.holds_caption() {
                Vec2::new(-4.0, -14.0)
            } else {
                Vec2::new(6.0, -18.0)
            }
    }

    /// Whether its caption is inside its symbol.
    pub fn holds_caption(&self) -> bool {
        use Kind::*;
        let is_box = self.kind.section() < crate::scene::Section::Nodes;
        (is_box && !matches!(self.kind, Source | Sink | Enter | Exit | SelectOutput | Branch))
            || matches!(self.kind, Note | Group | NodeCopy)
    }

    /// Whether objects take one of several ways from it.
    pub(super) fn is_choice(&self) -> bool {
        matches!(self.kind, Kind::SelectOutput | Kind::Branch)
    }

    /// Whether a count is shown on a line of its own under its caption.
    pub fn has_count_line(&self) -> bool {
        matches!(
            self.kind,
            Kind::Source | Kind::Sink | Kind::Enter | Kind::Exit | Kind::TokenDelay
        )
    }

    /// Where its caption and its count are, if they are outside its symbol.
    pub fn caption_rect(&self) -> Option<Rect> {
        let lines = self.caption.len() + usize::from(self.has_count_line());
        let size = Vec2::new(self.caption_width(), LINE * lines as f32);
        // The second way out of a branch leaves downward.
        let side = if self.is_choice() { -1.0 } else { 1.0 };
        let center = self.center + Vec2::Y * side * (self.size.y + size.y + 12.0) / 2.0;
        (!self.holds_caption() && lines > 0).then(|| Rect::from_center_size(center, size))
    }

    /// The rectangle around its symbol and its caption.
    pub fn bounds(&self) -> Rect {
        self.caption_rect()
            .map_or(self.rect(), |caption| caption.union(self.rect()))
    }

    /// Its outline, this far outside its symbol.
    pub fn outline(&self, margin: f32) -> Vec<Vec2> {
        use Kind::*;
        let (center, half) = (self.center, self.size / 2.0);
        let polygon = |corners: &[(f32, f32)], middle: (f32, f32), inner_radius: f32| {
            let (middle, scale) = (Vec2::from(middle), 1.0 + margin / (inner_radius * half.x));
            corners
                .iter()
                .map(|corner| center + half * (middle + (Vec2::from(*corner) - middle) * scale))
                .collect()
        };
        match self.kind {
            Source | Sink | Enter | Exit | Pool | TokenDelay | Trader => circle(center, half.x + margin),
            SelectOutput | Branch | Gate => {
                polygon(&[(0.0, -1.0), (1.0, 0.0), (0.0, 1.0), (-1.0, 0.0)], (0.0, 0.0), 0.707)
            }
            TokenSource => polygon(&[(0.0, -1.0), (1.0, 0.8), (-1.0, 0.8)], (0.0, 0.21), 0.59),
            Drain => polygon(&[(-1.0, -0.8), (1.0, -0.8), (0.0, 1.0)], (0.0, -0.21), 0.59),
            Converter => polygon(&[(-0.8, -1.0), (1.0, 0.0), (-0.8, 1.0)], (-0.21, 0.0), 0.59),
            Resource | Schedule => rounded_rect(self.rect().inflate(margin), half.y + margin),
            Register | End | Milestone | Player | Note => {
                rounded_rect(self.rect().inflate(margin), (5.0 + margin).max(1.0))
            }
            _ => rounded_rect(self.rect().inflate(margin), (10.0 + margin).max(1.0)),
        }
    }

    /// Whether a point is within a margin of its symbol. A negative margin leaves out the rim.
    pub fn contains(&self, point: Vec2, margin: f32) -> bool {
        self.rect().inflate(margin.max(0.0)).contains(point) && is_within(&self.outline(0.0), point, margin)
    }
}

/// A box grows with its words, and any other symbol has one size.
fn symbol_size(kind: Kind, title: &str, detail: &str) -> Vec2 {
    use Kind::*;
    let title_width = text_width(title, CAPTION_SIZE);
    let box_width = (title_width + 48.0).max(text_width(detail, DETAIL_SIZE) + 24.0);
    Vec2::from(match kind {
        Service | Seize | Delay | Hold | Join | Batch | External => (box_width.max(128.0), 64.0),
        // It has three lines of numbers.
        BlockCopy | NodeCopy => (box_width.max(164.0), 96.0),
        Assign | Record | Release | Split | Unbatch | TimeMeasureStart | TimeMeasureEnd => {
            (box_width.max(80.0), if detail.is_empty() { 38.0 } else { 48.0 })
        }
        Resource | Schedule => ((title_width + 84.0).max(120.0), 44.0),
        SelectOutput | Branch | Gate => (56.0, 56.0),
        Pool => (60.0, 60.0),
        Register => (66.0, 42.0),
        Source | Sink | Enter | Exit | TokenSource | Drain | Converter | Trader | TokenDelay | End | Milestone
        | Player => (46.0, 46.0),
        // These are drawn as lines, as text or as frames, and have a size only in the palette.
        Flow | Trigger | ReverseTrigger | Activator | Modifier | Note | Group | Bend => (46.0, 46.0),
    })
}
