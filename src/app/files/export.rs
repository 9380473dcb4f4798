//! Writes the diagram as a picture, and results as a report.

use std::io;
use std::path::Path;

use resvg::{tiny_skia, usvg};

use super::Purpose;
use crate::app::{Workbench, theme};
use crate::scene::file;

/// The longer side of a PNG, at most.
const MOST_PIXELS: f32 = 8000.0;

impl Workbench {
    pub(super) fn export(&mut self, purpose: &Purpose, path: &Path) {
        let svg = || self.diagram.to_svg(&self.theme().0);
        let result = match purpose {
            Purpose::Svg => file::replace(path, svg()),
            Purpose::Png => png(&svg()).and_then(|png| file::replace(path, png)),
            _ => self
                .shown_report()
                .map_or(Ok(()), |report| crate::report::export(report, path)),
        };
        match result {
            Ok(()) => self.tell(format!("Exported to {}", path.display())),
            Err(error) => self.complain(format!("Cannot write {}: {error}", path.display())),
        }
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
