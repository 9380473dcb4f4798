//! The shapes and the texts of the diagram, which change only when it does.

use bevy::prelude::*;
use bevy_egui::egui::Ui;

use super::brush::Brush;
use super::view::View;
use crate::app::drawing::Drawing;
use crate::app::layout::{AddPanel, Region};
use crate::diagram::{Mark, Shape, Text};

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Marks>().add_panel(Region::Canvas, show);
}

#[derive(Resource, Default)]
pub(super) struct Marks {
    pub shapes: Vec<Shape>,
    texts: Vec<Text>,
}

fn show(InMut(ui): InMut<Ui>, view: Res<View>, drawing: Res<Drawing>, mut marks: ResMut<Marks>) {
    if drawing.is_changed() {
        *marks = Marks::default();
        for mark in drawing.diagram.marks() {
            match mark {
                Mark::Shape(shape) => marks.shapes.push(shape),
                Mark::Text(text) => marks.texts.push(text),
            }
        }
    }
    let brush = Brush::new(ui, *view);
    marks.texts.iter().for_each(|text| brush.text(text));
}
