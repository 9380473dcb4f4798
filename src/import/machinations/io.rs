//! Reads the XML of machinations.io.

use std::collections::HashMap;

use super::diagram::{Diagram, End, Fate, Link, Point, Reading};
use super::label::split_caption;
use super::version2::{Resources, Typed};
use super::xml::{self, Attributes, Tag, ZeroMax, child, flag, pair, text, word};
use crate::import::report::Remark;
use crate::import::{ImportError, MAX_ELEMENTS};
use crate::scene::Kind;
use crate::scene::spec::{Mode, Overflow};
use crate::text::excerpt;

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
    orchestratorStopped formulaTypeParams formulaValue2 resource updateInEachStep index description";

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
    let mut diagram = Diagram::new();
    diagram.has_custom_variables = version.is_some();
    let mut reader = Reader {
        resources: Resources::read(model, &mut diagram.report),
        diagram,
        frames,
        is_version_2: version.is_some(),
    };
    reader.settings(model, version);

    let mut ends = HashMap::new();
    let mut links = Vec::new();
    for cell in cells {
        if cell.has_attribute("index") {
            let what = "`index` is not an order of firing, so nodes fire in the order of their ids";
            reader.diagram.report.general(Remark::assumed(what));
        }
        let end = match kind(cell) {
            Some(Kind::Flow | Kind::Modifier) => Some(End::Link(links.len())),
            Some(Kind::Note | Kind::Group) | None => None,
            Some(_) => Some(End::Node(reader.diagram.nodes.len())),
        };
        if let Some(end) = end.filter(|_| !id(cell).is_empty())
            && *ends.entry(id(cell)).or_insert(end) != end
        {
            reader.note(
                cell,
                Remark::changes(
                    "its id is used twice",
                    "connections go to the first element that has it",
                ),
            );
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
    resources: Resources<'a>,
    /// Or any later one.
    is_version_2: bool,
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
        if let Some(version) = version.filter(|version| *version != "2").map(excerpt) {
            diagram.report.general(Remark::assumed(format!(
                "version {version} of this format is read as version 2"
            )));
        }
        let is_unknown =
            |tag: &Tag| tag.is_element() && !["root", "chart", "resources"].contains(&tag.tag_name().name());
        for tag in model.children().filter(is_unknown) {
            diagram.report.about(
                tag.tag_name().name(),
                Remark::assumed("this part of the file is not known, and is taken to change nothing"),
            );
        }
    }

    fn note(&mut self, cell: Tag, remark: Remark) {
        self.diagram
            .report
            .about(&format!("{} #{}", cell.tag_name().name(), id(cell)), remark);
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
            None => self.note(
                cell,
                Remark::changes(
                    "this kind of element is not known and is left out",
                    "nothing that it does happens",
                ),
            ),
        }
        let has_picture = cell.children().any(|tag| text(tag, "as") == Some("imageDetails"));
        if has_picture || text(cell, "label").is_some_and(|label| label.contains("<img")) {
            self.note(cell, Remark::harmless("its picture is left out"));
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
            if own.is_none() && self.is_version_2 && !caption.is_empty() {
                let what = "a register with no `formula` has its formula in `value`";
                self.diagram.report.general(Remark::assumed(what));
            }
            let whole = own.unwrap_or_else(|| std::mem::take(&mut caption));
            let (prefix, formula) = split_caption(&whole);
            source = formula.to_owned();
            let (head, tail) = split_caption(&caption);
            if caption.is_empty() || tail == formula {
                caption = if head.is_empty() { prefix } else { head }.to_owned();
            }
        }
        let color = self.color(cell);
        let description = text(cell, "description").map(xml::plain);
        if let Some(description) = &description {
            self.diagram
                .add_note(description, [centre[0] - width / 2.0, centre[1] + height], None);
        }
        let mut report = std::mem::take(&mut self.diagram.report);
        let node = self.diagram.add_node(kind, id(cell), &caption, centre);
        node.source = source;
        node.color = color;
        let chart = child(cell, "mxChartCell").filter(|chart| text(*chart, "visible") != Some("0"));
        node.is_charted = flag(cell, "inChart")
            || chart.is_some()
            || child(cell, "chartprop").is_some_and(|chart| flag(chart, "visible"));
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
                attributes.range(part, ["minValue", "maxValue"], ZeroMax::IsUnset);
                if text(cell, "updateInEachStep").is_some() && !flag(cell, "updateInEachStep") {
                    let what = "`updateInEachStep` is off, but a random formula is drawn anew in each step here";
                    attributes.report.about(&name, Remark::assumed(what));
                }
                if is_dial {
                    attributes.dial(part, "initialValue");
                }
            }
            Kind::TokenSource if self.is_version_2 && text(cell, "activation").is_none() => {
                part.fields.mode = Some(Mode::Automatic);
                report.general(Remark::assumed("a source with no `activation` is automatic"));
            }
            _ => {}
        }
        if description.is_some() {
            report.about(&name, Remark::harmless("its `description` is now a note below it"));
        }
        unread_attributes(cell)
            .into_iter()
            .for_each(|remark| report.about(&name, remark));
        self.diagram.report = report;
    }

    fn color(&self, cell: Tag) -> String {
        if let Some(resource) = text(cell, "resource") {
            return self.resources.color(resource);
        }
        if let Some(resource) = child(cell, "Resource") {
            return xml::named_color(text(resource, "name"), text(resource, "color"));
        }
        let json = text(cell, "resourcesColor").and_then(|json| serde_json::from_str(json).ok());
        let json: serde_json::Value = json.unwrap_or_default();
        xml::named_color(json["colorName"].as_str(), json["colorCode"].as_str())
    }

    /// Adds a connection, and gives what is to be reported about it.
    fn link(&mut self, cell: Tag, from: Option<End>, to: Option<End>) -> Vec<Remark> {
        let is_flow = kind(cell) == Some(Kind::Flow);
        let mut remarks = unread_attributes(cell);
        let mut link = Link::new(id(cell), is_flow, String::new());
        if let Some(End::Node(node)) = from {
            link.from = Some(node);
        }
        link.to = to;
        link.color = self.color(cell);
        link.filters = flag(cell, "colorCoding");
        link.part.fields.fractional = is_flow && flag(cell, "allowDecimals");
        if link.filters && cell.has_attribute("resource") {
            let what = "a connection with `colorCoding` moves or counts only its own `resource`";
            self.diagram.report.general(Remark::assumed(what));
        }
        if self.is_version_2 {
            link.part.fields.label = Some(caption(cell).as_str())
                .filter(|caption| !caption.is_empty())
                .map(Into::into);
        }
        if text(cell, "formulaType").is_some() {
            link.reading = Reading::Typed;
            let mut typed = Typed {
                cell,
                from: link.from.map(|node| self.diagram.nodes[node].part.kind),
                report: &mut self.diagram.report,
                remarks: &mut remarks,
            };
            if let Err(why) = typed.spell(&mut link) {
                link.fate = Fate::Dropped;
                remarks.push(Remark::changes(
                    format!("dropped ({why})"),
                    "it no longer acts on its target",
                ));
            }
        } else if let Some(formula) = text(cell, "formulaValue").or(text(cell, "formula")) {
            link.formula = xml::plain(formula);
        } else if !self.is_version_2 {
            link.formula = caption(cell);
        }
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
            (link.min, link.max) = attributes.bounds(["minValue", "maxValue"], ZeroMax::IsUnset);
            link.part.fields.shuffle = flag(cell, "shuffleSource");
            link.interval = text(cell, "interval").map(str::to_owned);
            link.is_instant = !matches!(word(cell, "resourceTransfer").as_str(), "" | "intervalbased");
        }
        self.diagram.add_link(link);
        remarks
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

fn unread_attributes(cell: Tag) -> Vec<Remark> {
    let is_known = |name: &str| KNOWN_ATTRIBUTES.split(' ').any(|known| known == name);
    let unknown = cell
        .attributes()
        .filter(|attribute| !attribute.value().is_empty() && !is_known(attribute.name()));
    let remarks = unknown.map(|attribute| {
        let name = excerpt(attribute.name());
        Remark::assumed(format!(
            "the attribute {name} is not known, and is taken to change nothing"
        ))
    });
    remarks.collect()
}
