//! Imports BPMN 2.0, with the simulation parameters of BIMP or Prosimos.
//!
//! [`diagram`] reads the process and [`drawing`] its layout. [`bimp`] and [`prosimos`] read the [`parameters`].
//! [`lowering`] turns each element into a few [`steps`], [`tidy`] removes those that are not needed, and [`output`]
//! writes the rest as blocks, with the resources of [`people`].

mod bimp;
mod calendar;
mod defaults;
mod diagram;
mod drawing;
mod gateways;
mod lowering;
mod output;
mod parameters;
mod people;
mod placing;
mod prosimos;
mod results;
mod sketch;
mod steps;
mod tidy;
mod time;

use encoding_rs::{Encoding, UTF_8};

use self::drawing::Drawing;
use self::sketch::Sketch;
use super::report::Remark;
use super::{ImportError, Imported, xml};
use crate::model::Model;
use crate::text::excerpt;

type Tag<'a> = roxmltree::Node<'a, 'a>;

/// How much of a file is searched for its declaration, and for the name space of BPMN.
const HEAD_BYTES: usize = 1 << 16;

/// The encoding that a byte-order mark or the XML declaration names.
fn encoding_of(bytes: &[u8]) -> &'static Encoding {
    let mut reader = quick_xml::Reader::from_reader(&bytes[..bytes.len().min(HEAD_BYTES)]);
    let declared = match reader.read_event() {
        Ok(quick_xml::events::Event::Decl(declaration)) => {
            let label = declaration.encoding().and_then(Result::ok);
            label.and_then(|label| Encoding::for_label(label.as_bytes()))
        }
        _ => None,
    };
    // A declaration that could be read byte by byte is not in UTF-16, whatever it says.
    let declared = declared.map_or(UTF_8, Encoding::output_encoding);
    Encoding::for_bom(bytes).map_or(declared, |(encoding, _)| encoding)
}

/// Whether a file is XML that speaks of BPMN 2.0.
pub(super) fn is_bpmn(bytes: &[u8]) -> bool {
    let (head, ..) = encoding_of(bytes).decode(&bytes[..bytes.len().min(HEAD_BYTES)]);
    head.trim_start().starts_with('<') && head.contains(diagram::NAME_SPACE)
}

/// Converts a BPMN file. `params` is the text of a Prosimos file, and `title` stands in if the process has no name.
pub(super) fn convert(bytes: &[u8], params: Option<&str>, title: &str) -> Result<Imported, ImportError> {
    let (text, encoding, is_damaged) = encoding_of(bytes).decode(bytes);
    if is_damaged {
        let encoding = encoding.name();
        return Err(ImportError(format!(
            "it is not {encoding} text, as it declares; save it with that encoding"
        )));
    }
    let document = xml::parse(text.trim_start(), "BPMN file")?;
    let root = document.root_element();
    if !root.has_tag_name("definitions") {
        let tag = excerpt(root.tag_name().name());
        return Err(ImportError(format!(
            "its first tag is {tag}, and BPMN's is `definitions`"
        )));
    }
    let mut sketch = Sketch::new();
    let embedded = bimp::find(root);
    let parameters = match (params, embedded) {
        (Some(json), _) => Some(prosimos::read(json, &mut sketch.report)?),
        (None, Some(embedded)) => Some(bimp::read(embedded, &mut sketch.report)?),
        (None, None) => None,
    };
    if params.is_some() && embedded.is_some() {
        let remark = Remark::assumed("the Prosimos file is used, and not the BIMP parameters that the model also has");
        sketch.report.general(remark);
    }
    let diagram = diagram::read(root, parameters.as_ref(), &mut sketch.report)?;
    if params.is_some() && !diagram.has_parameters {
        return Err(ImportError(
            "its Prosimos file names none of its tasks, so it belongs to another model".into(),
        ));
    }
    let parameters = parameters.filter(|_| diagram.has_parameters);
    let mut drawing = Drawing::read(root);
    sketch.scene.title = diagram.title().unwrap_or(title).to_owned();
    drawing.add_frames_and_notes(&diagram, &mut sketch.scene);

    let mut steps = lowering::lower(&diagram, parameters.as_ref(), &mut drawing, &mut sketch);
    tidy::tidy(&mut steps, &mut sketch.report)?;
    let parameters = parameters.unwrap_or_else(|| defaults::parameters(&steps, &mut sketch));
    output::write(&steps, &parameters, &mut sketch);

    let (text, report) = sketch.finish();
    if let Err(problems) = Model::from_ron(&text) {
        let cause = problems.first().map_or("", |problem| &problem.message);
        return Err(ImportError(format!("it cannot be made into a scene: {cause}")));
    }
    Ok(Imported::new("BPMN", text, report))
}

/// The children of a tag that have a name, in any name space.
fn children<'a>(tag: Tag<'a>, name: &'static str) -> impl Iterator<Item = Tag<'a>> {
    tag.children().filter(move |child| child.has_tag_name(name))
}

/// An attribute that refers to an element, without the prefix that it may have.
fn reference<'a>(tag: Tag<'a>, attribute: &str) -> Option<&'a str> {
    tag.attribute(attribute)?.trim().rsplit(':').next()
}

/// A finite number in an attribute.
fn number(tag: Tag, attribute: &str) -> Option<f64> {
    let number = tag.attribute(attribute)?.trim().parse().ok();
    number.filter(|number: &f64| number.is_finite())
}

/// Text from the file on one line, with single spaces.
fn one_line(text: &str) -> String {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control());
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

fn name_of(tag: Tag) -> String {
    one_line(tag.attribute("name").unwrap_or_default())
}
