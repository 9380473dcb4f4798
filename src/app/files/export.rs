//! Writes the diagram as a picture, and results as a report.

use std::io;

use bevy::prelude::*;
use resvg::{tiny_skia, usvg};

use super::request::{Export, ExportTo};
use crate::app::drawing::Drawing;
use crate::app::lab::Lab;
use crate::app::layout::{Phase, Respond, Tab};
use crate::app::notices::Notice;
use crate::app::theme::{self, Theme};
use crate::report::{self, Protection};

/// The longer side of a PNG, at most.
const MOST_PIXELS: f32 = 8000.0;

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Respond, export.in_set(Phase::Act));
}

fn export(
    mut requests: MessageReader<ExportTo>,
    drawing: Res<Drawing>,
    theme: Res<Theme>,
    lab: Res<Lab>,
    tab: Res<Tab>,
    mut notices: MessageWriter<Notice>,
) {
    for ExportTo(export, path) in requests.read() {
        let svg = || drawing.diagram.to_svg(&theme.0);
        let protection = Protection::default();
        let write = |contents: &[u8]| report::export_file(path, contents, &protection).map_err(io::Error::other);
        let result = match (export, &lab.job(*tab).report) {
            (Export::Svg, _) => write(svg().as_bytes()),
            (Export::Png, _) => png(&svg()).and_then(|png| write(&png)),
            (Export::Report, Some(found)) => report::export(found, path, &protection).map_err(io::Error::other),
            (Export::Report, None) => continue,
        };
        notices.write(match result {
            Ok(()) => Notice::News(format!("Exported to {}", path.display())),
            Err(error) => Notice::Complaint(format!("Not exported: {error}")),
        });
    }
}

fn png(svg: &str) -> io::Result<Vec<u8>> {
    let mut fonts = usvg::fontdb::Database::new();
    [theme::REGULAR, theme::SEMI_BOLD]
        .into_iter()
        .for_each(|font| fonts.load_font_data(font.to_vec()));
    if !svg.is_ascii() {
        fonts.load_system_fonts();
    }
    let resolvers = usvg::Resolvers {
        font: &usvg::FontdbResolver::new(|| fonts),
        ..Default::default()
    };
    let tree = usvg::Tree::from_str(svg, &usvg::Options::default(), &resolvers).map_err(io::Error::other)?;
    let (width, height) = (tree.size().width(), tree.size().height());
    let scale = (MOST_PIXELS / width.max(height)).min(2.0);
    let mut picture = tiny_skia::Pixmap::new((width * scale).ceil() as u32, (height * scale).ceil() as u32)
        .ok_or(io::ErrorKind::InvalidInput)?;
    resvg::render(
        &tree,
        tiny_skia::Transform::from_scale(scale, scale),
        &mut picture.as_mut(),
    );
    picture.encode_png().map_err(io::Error::other)
}
