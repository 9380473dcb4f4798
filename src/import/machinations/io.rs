//! Reads the XML of machinations.io.

use std::collections::HashMap;

use super::diagram::{BLACK, Diagram, End, Fate, Link, Point};
use super::label::split_caption;
use super::xml::{self, Attributes, Tag, child, flag, pair, text};
use crate::import::report::excerpt;
use crate::import::{ImportError, MAX_ELEMENTS};
use crate::scene::Kind;
use crate::scene::spec::Overflow;

const MAX_NESTING: usize = 64;
/// A narrower box was never sized to its text, which runs over it.
const NARROWEST_NOTE: f32 = 100.0;
const KINDS: [(&str, Kind); 13] = [
    ("mxPoolShapeCell", Kind::Pool),
    ("mxSourceShapeCell", Kind::TokenSource),
    ("mxDrainShapeCell", Kind::Drain),
    ("mxConverterShapeCell", Kind::Converter),
    ("mxTraderShapeCell", Kind::Trader),
    ("mxGateShapeCell", Kind::Gate),
    ("mxMachinationRegisterCell", Kind::Register),
    ("mxDelayShapeCell", Kind::TokenDelay),
    ("mxEndConditionShapeCell", Kind::End),
    ("mxResourceConnectionCell", Kind::Flow),
    ("mxStateConnectionCell", Kind::Modifier),
    ("mxTextCell", Kind::Note),
    ("mxGroupCell", Kind::Group),
];
/// The attributes that are read, and those that only hold the editor's looks and state.
const KNOWN_ATTRIBUTES: &str = "id parent source target label value formula formulaType formulaValue activation \
    actionMode number capacity overflow distributionMode isInteractive initialValue step minValue maxValue queue \
    interval colorCoding resourcesColor resourceTransfer shuffleSource allowDecimals inChart collapsed style title \
    vertex edge type width height isMachination blinkStatus connectable visible inChartProperties formulaOnTop \
    prevLabel displayCapacity __latestValue initialSourceId initialTargetId resourceCount defaultSpacing maxFontSize \
    orchestratorStopped";

pub fn read(model: Tag) -> Result<Diagram, ImportError> {
    let root = child(model, "root").ok_or_else(|| ImportError("its `mxGraphModel` has no `root`".into()))?;
    let mut cells: Vec<_> = root.children().filter(Tag::is_element).collect();
    if cells.len() > MAX_ELEMENTS {
        return Err(ImportError::too_many());
    }
    if cells.iter().all(|cell| kind(*cell).is_none()) && !cells.iter().all(|cell| is_layer(*cell)) {
        return Err(ImportError("it is a drawing with no Machinations elements".into()));
    }
    cells.sort_by_cached_key(|cell| id(*cell).parse().unwrap_or(u64::MAX));
    let frames = cells
        .iter()
        .map(|cell| (id(*cell), (text(*cell, "parent"), geometry(*cell).0)))
        .collect();
    let version = text(model, "version")
        .or(text(root, "version"))
        .filter(|version| *version != "1");
    let mut reader = Reader {
        diagram: Diagram::default(),
        frames,
        omits_defaults: version.is_some(),
    };
    reader.settings(model, version);

    let mut ends = HashMap::new();
    let mut links = Vec::new();
    for cell in cells {
        let end = match kind(cell) {
            Some(Kind::Flow | Kind::Modifier) => Some(End::Link(links.len())),
            Some(Kind::Note | Kind::Group) | None => None,
            Some(_) => Some(End::Node(reader.diagram.nodes.len())),
        };
        if let Some(end) = end.filter(|_| !id(cell).is_empty())
            && *ends.entry(id(cell)).or_insert(end) != end
        {
            reader.note(cell, "its id is used twice, and connections go to the first".into());
        }
        match (kind(cell), end) {
            (_, Some(End::Link(_))) => links.push(cell),
            (Some(kind), Some(_)) => reader.node(cell, kind),
            (kind, _) => reader.decoration(cell, kind),
        }
    }
    let end = |cell, attribute| ends.get(text(cell, attribute)?).copied();
    let notes: Vec<_> = links
        .into_iter()
        .map(|cell| reader.link(cell, end(cell, "source"), end(cell, "target")))
        .collect();
    // A note names both ends, so it waits until every connection is there.
    for (index, notes) in notes.into_iter().enumerate() {
        notes.into_iter().for_each(|note| reader.diagram.note_link(index, note));
    }
    Ok(reader.diagram)
}

struct Reader<'a> {
    diagram: Diagram,
    /// Each cell's parent, and its corner within that.
    frames: HashMap<&'a str, (Option<&'a str>, Point)>,
    omits_defaults: bool,
}

impl Reader<'_> {
    fn settings(&mut self, model: Tag, version: Option<&str>) {
        let diagram = &mut self.diagram;
        let mut attributes = Attributes {
            tag: model,
            name: "mxGraphModel",
            report: &mut diagram.report,
        };
        diagram.steps = attributes.count("diagram_time_steps_limit");
        diagram.runs = attributes.count("diagram_number_of_total_runs");
        diagram.read_dice(model, "diagram_");
        if let Some(version) = version.map(excerpt) {
            diagram.report.general(format!(
                "version {version} of this format is only known in part; what it leaves out is read as passive, \
                 pull any and deterministic"
            ));
        }
        let is_unknown = |tag: &Tag| tag.is_element() && !["root", "chart"].contains(&tag.tag_name().name());
        for tag in model.children().filter(is_unknown) {
            diagram.report.about(
                tag.tag_name().name(),
                "this part of the file is not known, and is left out",
            );
        }
    }

    fn note(&mut self, cell: Tag, message: String) {
        self.diagram
            .report
            .about(&format!("{} #{}", cell.tag_name().name(), id(cell)), message);
    }

    /// A point of a cell, which counts from the corner of the cell's group.
    fn place(&self, cell: Tag) -> impl Fn(Point) -> Point + use<> {
        let frame = |id: Option<&str>| self.frames.get(id?);
        let groups = std::iter::successors(frame(text(cell, "parent")), |inner| frame(inner.0)).take(MAX_NESTING);
        let [left, top] = groups.fold([0.0; 2], |[x, y], (_, corner)| [x + corner[0], y + corner[1]]);
        move |[x, y]| [left + x, top + y]
    }

    fn decoration(&mut self, cell: Tag, kind: Option<Kind>) {
        let (corner, size) = geometry(cell);
        let (corner, caption) = (self.place(cell)(corner), caption(cell));
        match kind {
            Some(Kind::Group) => {
                let open = child(cell, "mxGeometry").and_then(|tag| child(tag, "mxRectangle"));
                let open = open
                    .filter(|_| flag(cell, "collapsed"))
                    .map(|open| pair(open, ["width", "height"]));
                self.diagram.add_group(&caption, corner, open.unwrap_or(size));
            }
            Some(_) => self
                .diagram
                .add_note(&caption, corner, Some(size[0]).filter(|width| *width >= NARROWEST_NOTE)),
            None if is_layer(cell) => {}
            None => self.note(cell, "this kind of element is not known, and is left out".into()),
        }
        let has_picture = cell.children().any(|tag| text(tag, "as") == Some("imageDetails"));
        if has_picture || text(cell, "label").is_some_and(|label| label.contains("<img")) {
            self.note(cell, "its picture is left out".into());
        }
    }

    fn node(&mut self, cell: Tag, kind: Kind) {
        let ([x, y], [width, height]) = geometry(cell);
        let centre = self.place(cell)([x + width / 2.0, y + height / 2.0]);
        let (mut caption, mut source) = (caption(cell), String::new());
        let is_dial = flag(cell, "isInteractive");
        if kind == Kind::Register && !is_dial {
            // Older files have no `formula`, and keep it in the caption.
            let own = text(cell, "formula").or(text(cell, "formulaValue")).map(xml::plain);
            let whole = own.unwrap_or_else(|| std::mem::take(&mut caption));
            let (prefix, formula) = split_caption(&whole);
            source = formula.to_owned();
            let (head, tail) = split_caption(&caption);
            if caption.is_empty() || tail == formula {
                caption = if head.is_empty() { prefix } else { head }.to_owned();
            }
        }
        let mut report = std::mem::take(&mut self.diagram.report);
        let node = self.diagram.add_node(kind, id(cell), &caption, centre);
        (node.source, node.color) = (source, color(cell));
        let chart = child(cell, "mxChartCell").filter(|chart| text(*chart, "visible") != Some("0"));
        node.is_charted = flag(cell, "inChart") || chart.is_some();
        let (name, part) = (node.part.name.clone(), &mut node.part);
        let mut attributes = Attributes {
            tag: cell,
            name: &name,
            report: &mut report,
        };
        attributes.firing(part, ["activation", "actionMode"]);
        match kind {
            Kind::Pool => {
                attributes.stock(part, ["number", "capacity"]);
                let spills = attributes.choice("overflow", &[("block", false), ("drain", true)]);
                part.fields.overflow = spills.then_some(Overflow::Drain);
            }
            Kind::Gate => {
                let ways = [("deterministic", false), ("dice", true), ("random", true)];
                part.fields.random = attributes.choice("distributionMode", &ways);
            }
            Kind::TokenDelay => part.fields.queue = flag(cell, "queue"),
            Kind::Register => {
                attributes.range(part, ["minValue", "maxValue"]);
                if is_dial {
                    attributes.dial(part, "initialValue");
                }
            }
            Kind::TokenSource if self.omits_defaults && text(cell, "activation").is_none() => {
                attributes.report.about(
                    &name,
                    "the file gives this source no activation; check that it is passive",
                );
            }
            _ => {}
        }
        unknown_attributes(cell).for_each(|message| report.about(&name, message));
        self.diagram.report = report;
    }

    /// Adds a connection, and gives what is to be reported about it.
    fn link(&mut self, cell: Tag, from: Option<End>, to: Option<End>) -> Vec<String> {
        let is_flow = kind(cell) == Some(Kind::Flow);
        let mut notes: Vec<_> = unknown_attributes(cell).collect();
        let written = text(cell, "formula").map(xml::plain).unwrap_or_else(|| caption(cell));
        let value = text(cell, "formulaValue").map(xml::plain).unwrap_or(written);
        let formula = match text(cell, "formulaType") {
            None | Some("weights" | "variable") => Some(value),
            Some("all") => Some("all".into()),
            Some(unknown) => {
                // A bare number means nothing without its type, where `25%` or `>3` speak for themselves.
                let is_clear = !value.is_empty() && value.parse::<f64>().is_err();
                let outcome = if is_clear { "is read as written" } else { "is left out" };
                let (unknown, shown) = (excerpt(unknown), excerpt(&value));
                notes.push(format!(
                    "the formulaType {unknown} is not known, so its value {shown} {outcome}"
                ));
                is_clear.then_some(value)
            }
        };
        let is_lost = formula.is_none() && !is_flow;
        let mut link = Link::new(id(cell), is_flow, formula.unwrap_or_default());
        (link.from, link.to) = (
            if let Some(End::Node(node)) = from {
                Some(node)
            } else {
                None
            },
            to,
        );
        (link.color, link.filters) = (color(cell), flag(cell, "colorCoding"));
        let points = child(cell, "mxGeometry").and_then(|geometry| child(geometry, "Array"));
        let points = points.iter().flat_map(Tag::children).filter(Tag::is_element);
        link.points = points
            .map(|point| pair(point, ["x", "y"]))
            .map(self.place(cell))
            .collect();
        if is_flow {
            let name = format!("#{}", link.id);
            let mut attributes = Attributes {
                tag: cell,
                name: &name,
                report: &mut self.diagram.report,
            };
            (link.min, link.max) = attributes.bounds(["minValue", "maxValue"]);
            link.part.fields.fractional = flag(cell, "allowDecimals");
            link.interval = text(cell, "interval").map(str::to_owned);
            if text(cell, "resourceTransfer").is_some_and(|transfer| transfer != "interval-based") {
                notes.push("an instantaneous transfer is an ordinary flow here".into());
            }
            if flag(cell, "shuffleSource") {
                notes.push("its origin is not shuffled here, but gives its newest tokens first".into());
            }
        }
        if is_lost {
            link.fate = Fate::Dropped;
            notes.push("dropped, as its kind cannot be told without its formula".into());
        }
        self.diagram.add_link(link);
        notes
    }
}

fn id<'a>(cell: Tag<'a>) -> &'a str {
    text(cell, "id").unwrap_or_default()
}

fn kind(cell: Tag) -> Option<Kind> {
    KINDS
        .iter()
        .find(|entry| cell.has_tag_name(entry.0))
        .map(|entry| entry.1)
}

fn is_layer(cell: Tag) -> bool {
    cell.has_tag_name("mxCell") && !flag(cell, "vertex") && !flag(cell, "edge")
}

fn caption(cell: Tag) -> String {
    let texts = ["label", "value"]
        .into_iter()
        .filter_map(|attribute| text(cell, attribute))
        .map(xml::plain);
    texts.into_iter().find(|text| !text.is_empty()).unwrap_or_default()
}

/// A cell's corner and size.
fn geometry(cell: Tag) -> (Point, Point) {
    child(cell, "mxGeometry")
        .map(|tag| (pair(tag, ["x", "y"]), pair(tag, ["width", "height"])))
        .unwrap_or_default()
}

fn color(cell: Tag) -> String {
    let json: serde_json::Value = text(cell, "resourcesColor")
        .and_then(|json| serde_json::from_str(json).ok())
        .unwrap_or_default();
    let (name, code) = match child(cell, "Resource") {
        Some(resource) => (text(resource, "name"), text(resource, "color")),
        None => (json["colorName"].as_str(), json["colorCode"].as_str()),
    };
    // Any other name is the author's own, which does not say how to draw it.
    let is_built_in = |name: &&str| [BLACK, "blue", "green", "red", "orange"].contains(&name.to_lowercase().as_str());
    xml::color(name.filter(is_built_in).or(code).or(name).unwrap_or(BLACK))
}

fn unknown_attributes(cell: Tag) -> impl Iterator<Item = String> {
    let is_known = |name: &str| KNOWN_ATTRIBUTES.split(' ').any(|known| known == name);
    let unknown = cell
        .attributes()
        .filter(move |attribute| !attribute.value().is_empty() && !is_known(attribute.name()));
    unknown.map(|attribute| {
        format!(
            "the attribute {} is not known, and is left out",
            excerpt(attribute.name())
        )
    })
}
