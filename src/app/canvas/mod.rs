//! The canvas. Symbols and edges are lyon shapes under a transparent egui panel, which takes all input and paints
//! text, tokens and whatever else changes from frame to frame.

mod animation;
mod brush;
mod gestures;
mod highlights;
mod hit;
mod live;
pub(super) mod shapes;
mod view;

use animation::Animation;
use brush::Brush;
pub(super) use brush::paint_shapes;
use gestures::Gesture;
pub(super) use view::View;

use super::editing::snap;
use super::{Workbench, egui};
use crate::diagram::{Diagram, Mark, Rect, Shape, Text, Vec2};
use crate::scene::Kind;

#[derive(Default)]
pub(super) struct Canvas {
    pub view: View,
    /// Counts the changes to `shapes`.
    pub revision: u64,
    shapes: Vec<Shape>,
    texts: Vec<Text>,
    gesture: Option<Gesture>,
    animation: Animation,
    dot: Option<egui::TextureHandle>,
    /// Where each object was drawn in the last frame, so that it can be clicked.
    objects: Vec<(Vec2, u64)>,
}

impl Canvas {
    /// Drops all that refers to the figures and edges of the diagram before this one.
    pub fn forget_diagram(&mut self, diagram: &Diagram) {
        (self.gesture, self.animation) = Default::default();
        self.redraw(diagram);
    }

    fn redraw(&mut self, diagram: &Diagram) {
        (self.shapes, self.texts, self.revision) = (Vec::new(), Vec::new(), self.revision + 1);
        for mark in diagram.marks() {
            match mark {
                Mark::Shape(shape) => self.shapes.push(shape),
                Mark::Text(text) => self.texts.push(text),
            }
        }
    }
}

pub(super) fn show(ui: &mut egui::Ui, bench: &mut Workbench) {
    let (response, painter) = ui.allocate_painter(ui.available_size(), egui::Sense::CLICK | egui::Sense::DRAG);
    bench.canvas.view.navigate(&response, || bench.diagram.bounds());
    if let Some((kind, pointer)) = response
        .dnd_release_payload::<Kind>()
        .zip(ui.ctx().pointer_latest_pos())
    {
        let at = snap(bench.canvas.view.to_world(pointer));
        bench.edit(None, |editor| editor.add(*kind, at, None));
    }
    let hover = gestures::handle(&response, bench);

    let dot = bench
        .canvas
        .dot
        .get_or_insert_with(|| brush::dot_texture(ui.ctx()))
        .id();
    let mut brush = Brush::new(painter, bench.canvas.view, bench.theme(), dot);
    highlights::beneath(&mut brush, bench, hover);
    bench.canvas.texts.iter().for_each(|text| brush.text(text));
    live::show(&mut brush, bench);
    animation::show(&mut brush, bench);
    bench.canvas.objects = brush.flush();
    highlights::above(&mut brush, bench, hover);
}

impl Workbench {
    /// A place in view where nothing stands.
    pub(in crate::app) fn free_spot(&self) -> Vec2 {
        let center = snap(self.canvas.view.center);
        let is_free = |at: &Vec2| {
            self.diagram.figures.iter().all(|figure| {
                figure
                    .bounds()
                    .intersect(Rect::from_center_size(*at, Vec2::new(170.0, 100.0)))
                    .is_empty()
            })
        };
        let mut ring =
            (0..200).map(|index| snap(center + Vec2::from_angle(index as f32 * 2.4) * 50.0 * (index as f32).sqrt()));
        ring.find(is_free).unwrap_or(center)
    }
}
