//! Machinations diagrams: read by [`io`] or [`classic`], given meaning by [`links`], repaired, and written.

mod aims;
mod chances;
mod classic;
mod clicks;
mod colors;
mod diagram;
mod gates;
mod io;
mod label;
mod links;
mod math;
mod mend;
mod output;
mod params;
mod part;
mod registers;
mod repair;
mod script;
mod version2;
mod xml;

use roxmltree::Document;

use super::xml::MAX_NAME_SPACES;
use super::{ImportError, Imported, trial};

pub(super) fn convert(text: &str) -> Result<Imported, ImportError> {
    let document = parse(text)?;
    let root = document.root_element();
    let mut diagram = match root.descendants().find(|tag| tag.has_tag_name("mxGraphModel")) {
        Some(model) => io::read(model)?,
        None if root.has_tag_name("graph") => classic::read(root)?,
        None => {
            let tag = crate::text::excerpt(root.tag_name().name());
            return Err(ImportError(format!(
                "it is not a Machinations diagram: its first tag is {tag}, not `mxGraphModel` or `graph`"
            )));
        }
    };
    drop(document);
    if diagram.is_classic {
        diagram.add_gates_for_registers();
    }
    diagram.add_gates_for_chances();
    diagram.read_links();
    diagram.follow_aims();
    diagram.read_registers();
    diagram.add_sliders();
    diagram.read_scripts();
    diagram.repair();
    diagram.review_links();
    diagram.pair_trades();
    diagram.break_circles();
    diagram.unify_branches();
    let scene = trial::make_sound(&mut diagram)?;
    diagram.report_clicks(scene.stands_still);
    Ok(Imported::new("Machinations", scene.text, diagram.report))
}

fn parse(text: &str) -> Result<Document<'_>, ImportError> {
    if text.matches("xmlns").nth(MAX_NAME_SPACES).is_some() {
        return Err(ImportError(
            "it is not a Machinations diagram: those declare no XML name spaces".into(),
        ));
    }
    super::xml::parse(text, "Machinations diagram")
}
