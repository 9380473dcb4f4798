//! Plots with no renderer. The report draws one as SVG and the app with egui, both from its [`Picture`].

mod axis;
mod picture;

pub(crate) use axis::{Axis, round_step};
pub(crate) use picture::{Align, FONT_SIZE, Shape};

use crate::diagram::Rgb;

/// The colour of a mark.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Color {
    /// This one, which shows on a dark ground and on a light one.
    Own(Rgb),
    /// The theme's colour of text.
    Text,
    /// The theme's colour for the labels of axes.
    Dim,
    /// What stays in the background.
    Faint,
    /// What hardly shows, such as a grid.
    Pale,
}

const fn own(rgb: u32) -> Color {
    Color::Own(Rgb::hex(rgb))
}

/// The colours of series. The first is that of anything drawn alone.
pub(crate) const COLORS: [Color; 12] = [
    own(0x3d8bea),
    own(0xe39a0b),
    own(0x2ba56b),
    own(0xe0523f),
    own(0x9a70ea),
    own(0x16a5b8),
    own(0xd25ca6),
    own(0x7c879d),
    own(0x8aa812),
    own(0xb5733a),
    own(0x5d63d6),
    own(0xf08fa8),
];

/// Half the thickness of a bar, in rows.
const HALF_ROW: f64 = 0.32;

/// An x and a y, in the numbers of the axes.
pub(crate) type Point = (f64, f64);

#[derive(Clone, Debug)]
enum Mark {
    Line {
        points: Vec<Point>,
        color: Color,
        width: f32,
    },
    /// An x with its least and its greatest y, from left to right.
    Band {
        edges: Vec<[f64; 3]>,
        color: Color,
        opacity: f32,
    },
    Box {
        corners: [Point; 2],
        color: Color,
        opacity: f32,
        /// It is left out if it does not fit.
        text: String,
    },
    Dot {
        at: Point,
        radius: f32,
        color: Color,
    },
    Label {
        at: Point,
        align: Align,
        text: String,
    },
    /// A dashed line from top to bottom.
    Marker {
        x: f64,
        color: Color,
    },
}

/// An entry of the legend.
#[derive(Clone, Debug)]
struct Key {
    swatch: Swatch,
    color: Color,
    text: String,
}

#[derive(Clone, Copy, Debug)]
enum Swatch {
    /// With its opacity.
    Square(f32),
    Dashes,
}

/// What is said of a part of a plot when the pointer is on it.
#[derive(Clone, Debug)]
pub(crate) struct Tip {
    /// That part lies between these.
    pub corners: [Point; 2],
    pub text: String,
    /// A run that it stands for.
    #[cfg_attr(not(feature = "app"), expect(dead_code, reason = "only the app can replay a run"))]
    pub run: Option<u64>,
}

/// Two titled axes, the marks between them, and a legend.
#[derive(Clone, Debug)]
pub(crate) struct Plot {
    pub title: String,
    /// The name of what it shows, for those who look for that in the scene or the CSV files.
    pub name: String,
    /// How to read it.
    pub note: String,
    /// Whether its sizes are drawn by their logarithms, if they can be.
    pub is_log: bool,
    x: Axis,
    x_title: String,
    y: Axis,
    y_title: String,
    marks: Vec<Mark>,
    keys: Vec<Key>,
    tips: Vec<Tip>,
    /// The lines whose values the pointer reads off: each one's name, and its place among the marks.
    series: Vec<(String, usize)>,
}

impl Plot {
    /// Two axes, each with its title.
    pub fn new(x: Axis, x_title: &str, y: Axis, y_title: &str) -> Self {
        Self {
            title: String::new(),
            name: String::new(),
            note: String::new(),
            is_log: false,
            x,
            x_title: x_title.trim().to_owned(),
            y,
            y_title: y_title.trim().to_owned(),
            marks: Vec::new(),
            keys: Vec::new(),
            tips: Vec::new(),
            series: Vec::new(),
        }
    }

    /// A row for each label, the first at the top with a y of 0.
    pub fn of_rows(x: Axis, x_title: &str, labels: &[String]) -> Self {
        Self::new(x, x_title, Axis::of_names(labels.to_vec()).reversed(), "")
    }

    pub fn titled(self, title: impl Into<String>) -> Self {
        Self {
            title: title.into(),
            ..self
        }
    }

    pub fn noted(self, note: impl Into<String>) -> Self {
        Self {
            note: note.into(),
            ..self
        }
    }

    /// Whether [`Plot::is_log`] makes a difference.
    #[cfg(feature = "app")]
    pub fn can_be_log(&self) -> bool {
        self.x.logarithmic().or(self.y.logarithmic()).is_some()
    }

    pub fn axis_titles(&self) -> [&str; 2] {
        [&self.x_title, &self.y_title]
    }

    /// What a screen reader says of it.
    pub fn description(&self) -> String {
        let names = self.keys.iter().map(|key| key.text.as_str());
        let parts = [self.title.as_str()].into_iter().chain(self.axis_titles());
        let parts: Vec<_> = parts.chain(names).filter(|part| !part.is_empty()).collect();
        format!("Plot of {}", parts.join("; "))
    }

    /// Adds an entry to the legend.
    pub fn key(&mut self, color: Color, text: impl Into<String>) {
        self.shaded_key(color, 1.0, text);
    }

    /// Adds an entry to the legend for a band or a cell.
    pub fn shaded_key(&mut self, color: Color, opacity: f32, text: impl Into<String>) {
        self.keys.push(Key {
            swatch: Swatch::Square(opacity),
            color,
            text: text.into(),
        });
    }

    pub fn line(&mut self, points: impl IntoIterator<Item = Point>, color: Color) {
        let points = points.into_iter().collect();
        self.marks.push(Mark::Line {
            points,
            color,
            width: 1.8,
        });
    }

    /// A line from left to right that the pointer reads off. Unless its name is empty, it is in the legend.
    pub fn series(&mut self, name: &str, points: impl IntoIterator<Item = Point>, color: Color) {
        self.series.push((name.to_owned(), self.marks.len()));
        self.line(points, color);
        if !name.is_empty() {
            self.key(color, name);
        }
    }

    pub fn thin_line(&mut self, points: impl IntoIterator<Item = Point>, color: Color) {
        self.marks.push(Mark::Line {
            points: points.into_iter().collect(),
            color,
            width: 0.8,
        });
    }

    /// Shades what lies between two lines. Each item is an x, and the lower and the upper y there.
    pub fn band(&mut self, edges: impl IntoIterator<Item = [f64; 3]>, color: Color, opacity: f32) {
        let edges = edges.into_iter().collect();
        self.marks.push(Mark::Band { edges, color, opacity });
    }

    /// A box between two corners.
    pub fn bar(&mut self, from: Point, to: Point, color: Color) {
        self.marks.push(Mark::Box {
            corners: [from, to],
            color,
            opacity: 0.85,
            text: String::new(),
        });
    }

    /// A bar along a row, between two values.
    pub fn row_bar(&mut self, row: usize, from: f64, to: f64, color: Color) {
        self.bar((from, row as f64 - HALF_ROW), (to, row as f64 + HALF_ROW), color);
    }

    /// A cell of a heat map, whose axes are both of names.
    pub fn cell(&mut self, (x, y): Point, opacity: f32, text: String) {
        self.marks.push(Mark::Box {
            corners: [(x - 0.49, y - 0.48), (x + 0.49, y + 0.48)],
            color: COLORS[0],
            opacity,
            text,
        });
    }

    pub fn dot(&mut self, at: Point, radius: f32, color: Color) {
        self.marks.push(Mark::Dot { at, radius, color });
    }

    /// Text just right of a point.
    pub fn label(&mut self, at: Point, text: &str) {
        self.label_beside(at, Align::Start, text);
    }

    /// Text that starts just right of a point, or ends just left of it.
    pub fn label_beside(&mut self, at: Point, align: Align, text: &str) {
        let text = text.to_owned();
        self.marks.push(Mark::Label { at, align, text });
    }

    /// A dashed line from top to bottom, which the legend names.
    pub fn marker(&mut self, x: f64, text: &str) {
        let earlier = self.marks.iter().filter(|mark| matches!(mark, Mark::Marker { .. }));
        let color = [Color::Text, COLORS[3], COLORS[4]][earlier.count() % 3];
        self.marks.push(Mark::Marker { x, color });
        self.keys.push(Key {
            swatch: Swatch::Dashes,
            color,
            text: text.to_owned(),
        });
    }

    /// Has the pointer say something between two corners.
    pub fn tip(&mut self, corners: [Point; 2], text: String, run: Option<u64>) {
        self.tips.push(Tip { corners, text, run });
    }

    /// Has the pointer say something between two values of x, at any height.
    pub fn column_tip(&mut self, from: f64, to: f64, text: String, run: Option<u64>) {
        self.tip([(from, f64::MIN), (to, f64::MAX)], text, run);
    }

    /// Has the pointer say something all along a row.
    pub fn row_tip(&mut self, row: usize, text: String) {
        self.tip([(f64::MIN, row as f64 - 0.5), (f64::MAX, row as f64 + 0.5)], text, None);
    }
}
