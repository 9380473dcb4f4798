//! The diagram as an SVG picture.

use std::fmt::Write;

use super::{Anchor, Diagram, Ink, Mark, Palette, Rgb, Shape, Text};

impl Shape {
    /// The colour of its line.
    pub fn stroke_color(&self, palette: &Palette) -> Option<Rgb> {
        let (ink, _) = self.stroke?;
        Some(
            self.token_color
                .as_ref()
                .filter(|_| ink == Ink::Tokens)
                .map_or(palette.get(ink), |name| palette.token(name)),
        )
    }
}

impl Diagram {
    /// A picture that needs no other file.
    pub fn to_svg(&self, palette: &Palette) -> String {
        let (bounds, mut marks) = (self.bounds().inflate(24.0), self.marks());
        marks.sort_by_key(|mark| {
            if let Mark::Shape(shape) = mark {
                (false, Some(shape.layer))
            } else {
                (true, None)
            }
        });
        let (x, y, width, height) = (
            bounds.min.x.floor(),
            bounds.min.y.floor(),
            bounds.width().ceil(),
            bounds.height().ceil(),
        );
        let mut svg = format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"{x} {y} {width} {height}\" width=\"{width}\" height=\"{height}\" \
             font-family=\"Inter, system-ui, sans-serif\" stroke-linejoin=\"round\" stroke-linecap=\"round\">\n\
             <rect x=\"{x}\" y=\"{y}\" width=\"{width}\" height=\"{height}\" fill=\"{}\"/>\n",
            palette.get(Ink::Canvas)
        );
        for mark in &marks {
            svg += &match mark {
                Mark::Shape(shape) => shape_element(shape, palette),
                Mark::Text(text) => text_element(text, palette),
            };
        }
        svg + "</svg>\n"
    }
}

fn shape_element(shape: &Shape, palette: &Palette) -> String {
    let points: Vec<_> = shape
        .points
        .iter()
        .map(|point| format!("{:.1},{:.1}", point.x, point.y))
        .collect();
    let (tag, fill) = (
        if shape.is_closed { "polygon" } else { "polyline" },
        shape.fill.map_or("none".into(), |ink| palette.get(ink).to_string()),
    );
    let mut element = format!("<{tag} points=\"{}\" fill=\"{fill}\"", points.join(" "));
    if let Some((color, (_, width))) = shape.stroke_color(palette).zip(shape.stroke) {
        write!(element, " stroke=\"{color}\" stroke-width=\"{width}\"").ok();
    }
    if let Some([dash, gap]) = shape.dashes {
        write!(element, " stroke-dasharray=\"{dash} {gap}\"").ok();
    }
    element + "/>\n"
}

fn text_element(text: &Text, palette: &Palette) -> String {
    let (anchor, weight) = (
        if text.anchor == Anchor::Start {
            "start"
        } else {
            "middle"
        },
        if text.is_strong { 600 } else { 400 },
    );
    // XML has no way to write control characters.
    let words = text
        .text
        .replace(|c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'), " ");
    format!(
        "<text x=\"{:.1}\" y=\"{:.1}\" font-size=\"{}\" font-weight=\"{weight}\" text-anchor=\"{anchor}\" fill=\"{}\">{}</text>\n",
        text.at.x,
        text.at.y + 0.36 * text.size,
        text.size,
        palette.get(text.ink),
        html_escape::encode_text(&words)
    )
}
