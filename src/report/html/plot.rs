//! Plots as SVG: axes, and the marks between them.

use super::markup::escape;
use crate::report::number::short;

/// The colours of lines. The first is that of anything drawn alone.
pub(super) const COLORS: [&str; 8] = [
    "#2878d4", "#e39a0b", "#2ba56b", "#e0523f", "#8f63e0", "#16a5b8", "#c9549c", "#5c677d",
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
const LONGEST_LABEL: usize = 26;

type Point = (f64, f64);

/// A range of numbers, with round ticks.
pub(super) struct Axis {
    low: f64,
    high: f64,
    step: f64,
}

impl Axis {
    /// One that just spans some values.
    pub fn over(values: impl IntoIterator<Item = f64>) -> Self {
        let finite = values.into_iter().filter(|value| value.is_finite());
        let ends = finite
            .map(|value| (value, value))
            .reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
        let (low, high) = match ends.unwrap_or_default() {
            (0.0, 0.0) => (0.0, 1.0),
            (low, high) if high - low <= high.abs() * 1e-9 => (low - low.abs() / 2.0, high + high.abs() / 2.0),
            ends => ends,
        };
        let power = 10_f64.powf(((high - low) / 6.0).log10().floor());
        let step = [1.0, 2.0, 5.0]
            .into_iter()
            .map(|digit| digit * power)
            .find(|step| (high - low) / step <= 6.0);
        Self {
            low,
            high,
            step: step.unwrap_or(10.0 * power),
        }
    }

    /// One that spans 0 too, so that sizes can be compared, and ends on ticks.
    pub fn from_zero(values: impl IntoIterator<Item = f64>) -> Self {
        Self::over(values.into_iter().chain([0.0])).rounded()
    }

    /// Widened to the next ticks.
    pub fn rounded(self) -> Self {
        Self {
            low: (self.low / self.step).floor() * self.step,
            high: (self.high / self.step).ceil() * self.step,
            ..self
        }
    }

    /// With a little room at both ends.
    pub fn padded(self) -> Self {
        let room = (self.high - self.low) * 0.06;
        Self {
            low: self.low - room,
            high: self.high + room,
            ..self
        }
    }

    /// With ticks at whole numbers only, if it is told so.
    pub fn whole(self, is_whole: bool) -> Self {
        Self {
            step: if is_whole { self.step.max(1.0) } else { self.step },
            ..self
        }
    }

    fn ticks(&self) -> impl Iterator<Item = (f64, String)> {
        let first = (self.low / self.step - 1e-9).ceil();
        let decimals = (-self.step.log10().floor()).clamp(0.0, 16.0) as usize;
        // Ticks that lie close together need more digits than `short` has.
        let is_narrow = decimals > 0 && self.high.abs().max(self.low.abs()) / self.step >= 1000.0;
        let ticks = (0..12).map(move |place| (first + f64::from(place)) * self.step);
        let label = move |tick: f64| {
            if is_narrow {
                format!("{tick:.decimals$}")
            } else {
                short(tick)
            }
        };
        ticks
            .take_while(|tick| *tick <= self.high + self.step * 1e-9)
            .map(move |tick| (tick, label(tick)))
    }

    fn share(&self, value: f64) -> f64 {
        (value - self.low) / (self.high - self.low)
    }
}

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
        let (count, rows) = (
            labels.len() as f64,
            (0..).map(f64::from).zip(labels.iter().map(clipped)).collect(),
        );
        Self::frame(
            x,
            x_title,
            Axis {
                low: count - 0.5,
                high: -0.5,
                step: 1.0,
            },
            rows,
            TOP + FOOT + 28.0 * count,
        )
    }

    fn frame(x: Axis, x_title: &str, y: Axis, y_labels: Vec<(f64, String)>, height: f64) -> Self {
        let letters = y_labels
            .iter()
            .map(|(_, label)| label.chars().count())
            .max()
            .unwrap_or_default();
        let (left, bottom, x_labels) = (
            12.0 + LETTER * letters as f64,
            height - FOOT,
            x.ticks().collect::<Vec<_>>(),
        );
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
        let (x, bottom) = (self.at((x, 0.0)).0, self.bottom);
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
