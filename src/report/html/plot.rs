//! Plots as SVG: axes, and the marks between them.

use super::axis::Axis;
use super::markup::escape;

/// The colours of lines. The first is that of anything drawn alone.
pub(super) const COLORS: [&str; 12] = [
    "#2878d4", "#e39a0b", "#2ba56b", "#e0523f", "#8f63e0", "#16a5b8", "#c9549c", "#5c677d", "#8aa812", "#a5652a",
    "#27408b", "#f08fa8",
];
pub(super) const FAINT: &str = "#b9c1d0";

const WIDTH: f64 = 480.0;
const HEIGHT: f64 = 250.0;
const TOP: f64 = 24.0;
const RIGHT: f64 = WIDTH - 22.0;
/// The room below the plot, for the numbers and the title of its axis.
const FOOT: f64 = 40.0;
/// About the width of a letter of a label.
const LETTER: f64 = 6.6;
const ROW_HEIGHT: f64 = 28.0;
const LONGEST_LABEL: usize = 26;

type Point = (f64, f64);

/// A plot that is being drawn.
pub(super) struct Plot {
    x: Axis,
    y: Axis,
    left: f64,
    bottom: f64,
    svg: String,
}

impl Plot {
    /// Draws two axes of numbers, each with its title.
    pub fn new(x: Axis, x_title: &str, y: Axis, y_title: &str) -> Self {
        let labels = y.ticks().collect();
        let mut plot = Self::frame(x, x_title, y, labels, HEIGHT);
        plot.text((0.0, 12.0), "start", y_title.trim());
        plot
    }

    /// Draws a line for each label, the first at the top with a y of 0.
    pub fn of_rows(x: Axis, x_title: &str, labels: &[String]) -> Self {
        let clipped = |label: &String| match label.char_indices().nth(LONGEST_LABEL) {
            Some((end, _)) => format!("{}…", &label[..end]),
            None => label.clone(),
        };
        let rows = (0..).map(f64::from).zip(labels.iter().map(clipped)).collect();
        let height = TOP + FOOT + ROW_HEIGHT * labels.len() as f64;
        Self::frame(x, x_title, Axis::of_rows(labels.len()), rows, height)
    }

    fn frame(x: Axis, x_title: &str, y: Axis, y_labels: Vec<(f64, String)>, height: f64) -> Self {
        let letters = y_labels
            .iter()
            .map(|(_, label)| label.chars().count())
            .max()
            .unwrap_or_default();
        let left = 12.0 + LETTER * letters as f64;
        let bottom = height - FOOT;
        let x_labels: Vec<_> = x.ticks().collect();
        let svg = format!("<svg class=\"plot\" role=\"img\" viewBox=\"0 0 {WIDTH} {height}\">");
        let mut plot = Self {
            x,
            y,
            left,
            bottom,
            svg,
        };
        for (tick, label) in y_labels {
            let y = plot.at((0.0, tick)).1;
            plot.svg += &format!("<path class=\"grid\" d=\"M{left:.1} {y:.1}H{RIGHT}\"/>");
            plot.text((left - 8.0, y + 4.0), "end", &label);
        }
        let is_crowded = x_labels
            .iter()
            .map(|(_, label)| (label.len() + 2) as f64 * LETTER)
            .sum::<f64>()
            > RIGHT - left;
        for (tick, label) in x_labels.into_iter().step_by(if is_crowded { 2 } else { 1 }) {
            let x = plot.at((tick, 0.0)).0;
            plot.svg += &format!("<path stroke=\"{FAINT}\" d=\"M{x:.1} {bottom}v4\"/>");
            plot.text((x, bottom + 17.0), "middle", &label);
        }
        plot.svg += &format!("<path stroke=\"{FAINT}\" d=\"M{left:.1} {bottom}H{RIGHT}\"/>");
        plot.text(((left + RIGHT) / 2.0, bottom + 34.0), "middle", x_title.trim());
        plot
    }

    fn at(&self, (x, y): Point) -> Point {
        (
            self.left + self.x.share(x) * (RIGHT - self.left),
            self.bottom - self.y.share(y) * (self.bottom - TOP),
        )
    }

    fn text(&mut self, (x, y): Point, anchor: &str, text: &str) {
        self.svg += &format!(
            "<text x=\"{x:.1}\" y=\"{y:.1}\" text-anchor=\"{anchor}\">{}</text>",
            escape(text)
        );
    }

    fn points(&self, points: impl IntoIterator<Item = Point>) -> String {
        points
            .into_iter()
            .map(|point| self.at(point))
            .map(|(x, y)| format!("{x:.1},{y:.1} "))
            .collect()
    }

    pub fn line(&mut self, points: impl IntoIterator<Item = Point>, color: &str) {
        let style = "fill=\"none\" stroke-width=\"1.8\" stroke-linejoin=\"round\"";
        self.svg += &format!(
            "<polyline {style} stroke=\"{color}\" points=\"{}\"/>",
            self.points(points)
        );
    }

    /// A line that stays in the background.
    pub fn thin_line(&mut self, points: impl IntoIterator<Item = Point>) {
        let style = "fill=\"none\" stroke-width=\"0.8\"";
        self.svg += &format!(
            "<polyline {style} stroke=\"{FAINT}\" points=\"{}\"/>",
            self.points(points)
        );
    }

    pub fn area(&mut self, outline: impl IntoIterator<Item = Point>, color: &str, opacity: f64) {
        self.svg += &format!(
            "<polygon fill=\"{color}\" opacity=\"{opacity}\" points=\"{}\"/>",
            self.points(outline)
        );
    }

    /// A box between two corners.
    pub fn bar(&mut self, (x0, y0): Point, (x1, y1): Point, color: &str) {
        self.area([(x0, y0), (x1, y0), (x1, y1), (x0, y1)], color, 0.85);
    }

    pub fn dot(&mut self, point: Point, radius: f64, color: &str) {
        let (x, y) = self.at(point);
        self.svg += &format!("<circle cx=\"{x:.1}\" cy=\"{y:.1}\" r=\"{radius}\" fill=\"{color}\"/>");
    }

    /// Text just right of a point.
    pub fn label(&mut self, point: Point, text: &str) {
        let (x, y) = self.at(point);
        self.text((x + 6.0, y + 4.0), "start", text);
    }

    /// A named, dashed line from top to bottom.
    pub fn marker(&mut self, x: f64, text: &str) {
        let x = self.at((x, 0.0)).0;
        let bottom = self.bottom;
        self.svg += &format!(
            "<path stroke=\"#12151b\" stroke-dasharray=\"3 3\" d=\"M{x:.1} {}V{bottom}\"/>",
            TOP - 6.0
        );
        self.text((x + 4.0, TOP - 4.0), "start", text);
    }

    pub fn finish(self) -> String {
        self.svg + "</svg>"
    }
}
