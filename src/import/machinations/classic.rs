//! Reads the XML of the classic Machinations tool.

use super::diagram::{BLACK, Diagram, End, Link};
use super::label::split_caption;
use super::xml::{Attributes, Tag, ZeroMax, color, flag, text, word};
use crate::formula::function_names;
use crate::import::report::Remark;
use crate::import::{ImportError, MAX_ELEMENTS};
use crate::scene::Kind;
use crate::scene::spec::Mode;
use crate::text::excerpt;

const KINDS: [(&str, Kind); 12] = [
    ("pool", Kind::Pool),
    ("source", Kind::TokenSource),
    ("drain", Kind::Drain),
    ("converter", Kind::Converter),
    ("trader", Kind::Trader),
    ("gate", Kind::Gate),
    ("register", Kind::Register),
    ("delay", Kind::TokenDelay),
    ("delayer", Kind::TokenDelay),
    ("queue", Kind::TokenDelay),
    ("endcondition", Kind::End),
    ("artificialplayer", Kind::Player),
];

pub fn read(graph: Tag) -> Result<Diagram, ImportError> {
    let tags: Vec<_> = graph.children().filter(Tag::is_element).collect();
    if tags.len() > MAX_ELEMENTS {
        return Err(ImportError::too_many());
    }
    if !tags.iter().any(|tag| text(*tag, "symbol").is_some()) {
        return Err(ImportError("it is a graph with no Machinations elements".into()));
    }
    let mut diagram = settings(graph);
    // Connections name their ends by position among all the tags.
    let position = |tag, attribute| {
        text(tag, attribute)?
            .parse::<usize>()
            .ok()
            .filter(|at| *at < tags.len())
    };
    let is_chart: Vec<_> = tags.iter().map(|tag| word(*tag, "symbol") == "chart").collect();
    let feeds_chart = |tag| position(tag, "end").is_some_and(|end| is_chart[end]);
    let (mut ends, mut links) = (Vec::new(), Vec::new());
    for (id, tag) in tags.iter().copied().enumerate() {
        ends.push(if !tag.has_tag_name("connection") {
            node(&mut diagram, tag, &id.to_string())
        } else if feeds_chart(tag) {
            None
        } else {
            links.push((id, tag));
            Some(End::Link(links.len() - 1))
        });
    }
    let origin = |tag| {
        if let End::Node(node) = ends[position(tag, "start")?]? {
            Some(node)
        } else {
            None
        }
    };
    for node in tags.iter().copied().filter(|tag| feeds_chart(*tag)).filter_map(origin) {
        diagram.nodes[node].is_charted = true;
    }
    let codes_colors = flag(graph, "colorCoding");
    for (id, tag) in links {
        let is_flow =
            matches!(word(tag, "type").as_str(), kind if kind.starts_with("resource") || kind.starts_with("flow"));
        // Version 3.0 calls a label its modifier.
        let label = text(tag, "label").or(text(tag, "modifier")).unwrap_or_default();
        let mut link = Link::new(&id.to_string(), is_flow, label.into());
        (link.from, link.to) = (origin(tag), position(tag, "end").and_then(|end| ends[end]));
        let ink = color(text(tag, "color").unwrap_or(BLACK));
        // Colour is only decoration, unless it sets a connection apart from its origin.
        if codes_colors && link.from.is_some_and(|from| diagram.nodes[from].ink != ink) {
            (link.color, link.filters) = (ink, true);
        }
        if is_flow {
            let mut attributes = Attributes {
                tag,
                name: &format!("#{id}"),
                report: &mut diagram.report,
            };
            (link.min, link.max) = attributes.bounds(["min", "max"], ZeroMax::IsUnset);
        }
        link.points = tag
            .children()
            .filter(Tag::is_element)
            .map(|point| pair(point, ["x", "y"]))
            .collect();
        diagram.add_link(link);
    }
    Ok(diagram)
}

fn settings(graph: Tag) -> Diagram {
    let mut diagram = Diagram {
        is_classic: true,
        ..Diagram::new()
    };
    diagram.title = text(graph, "name").unwrap_or_default().into();
    diagram.about = text(graph, "author")
        .map(|author| format!("By {author}."))
        .unwrap_or_default();
    diagram.runs = Attributes {
        tag: graph,
        name: "graph",
        report: &mut diagram.report,
    }
    .count("numberOfRuns");
    diagram.read_dice(graph, "");
    diagram.report.general(Remark::changes(
        "the classic tool moved tokens in real time",
        "totals agree only in the long run",
    ));
    if word(graph, "timeMode") == "turnbased" {
        diagram.report.general(Remark::changes(
            "the diagram is turn-based",
            "here a turn is one step, however many actions are taken",
        ));
    }
    diagram
}

/// The classic tool's symbols are smaller than those of machinations.io, so its diagrams are spread out more.
fn pair(tag: Tag, attributes: [&str; 2]) -> [f32; 2] {
    super::xml::pair(tag, attributes).map(|length| 1.4 * length)
}

fn node(diagram: &mut Diagram, tag: Tag, id: &str) -> Option<End> {
    let (symbol, place) = (word(tag, "symbol"), pair(tag, ["x", "y"]));
    let written = text(tag, "caption").unwrap_or_default();
    let caption = written.replace('|', "\n");
    let Some(&(_, kind)) = KINDS.iter().find(|entry| entry.0 == symbol) else {
        let name = format!("{} #{id}", text(tag, "symbol").unwrap_or(tag.tag_name().name()));
        match symbol.as_str() {
            "textlabel" | "text" | "label" => diagram.add_note(&caption, place, None),
            "groupbox" | "group" => diagram.add_group(&caption, place, pair(tag, ["width", "height"])),
            "chart" => {
                let message = format!("what the chart {} showed is in `charts`", excerpt(&caption));
                diagram.report.about(&name, Remark::harmless(message));
            }
            _ => diagram.report.about(
                &name,
                Remark::changes(
                    "this kind of element is not known and is left out",
                    "nothing that it does happens",
                ),
            ),
        }
        return None;
    };
    let is_interactive = word(tag, "activationMode") == "interactive" || flag(tag, "interactive");
    let (caption, source) = match kind {
        Kind::Register if !is_interactive => match split_caption(written) {
            (head, tail) if let Some(formula) = formula_in(&tail.replace('|', " ")) => {
                (head.replace('|', "\n"), formula)
            }
            _ => (caption, String::new()),
        },
        _ => (
            caption,
            tag.children()
                .filter(Tag::is_text)
                .filter_map(|text| text.text())
                .collect(),
        ),
    };
    let mut report = std::mem::take(&mut diagram.report);
    let node = diagram.add_node(kind, id, &caption, place);
    node.source = source;
    [node.ink, node.color] = ["color", "resourceColor"].map(|name| color(text(tag, name).unwrap_or(BLACK)));
    let (name, part) = (node.part.name.clone(), &mut node.part);
    let mut attributes = Attributes {
        tag,
        name: &name,
        report: &mut report,
    };
    attributes.firing(part, ["activationMode", "pullMode"]);
    if is_interactive {
        part.fields.mode = Some(Mode::Interactive);
    }
    match kind {
        Kind::Pool => {
            let capacity = if tag.has_attribute("capacity") {
                "capacity"
            } else {
                "maxResources"
            };
            attributes.stock(part, ["startingResources", capacity]);
        }
        Kind::Gate => {
            let types = [
                ("deterministic", ""),
                ("dice", "D"),
                ("skill", "S"),
                ("multiplayer", "M"),
                ("strategy", "ST"),
            ];
            node.dice = attributes.choice("gateType", &types);
            part.fields.random = !node.dice.is_empty();
        }
        Kind::TokenDelay => part.fields.queue = symbol == "queue" || word(tag, "delayType") == "queue",
        Kind::Register => {
            attributes.range(part, ["min", "max"], ZeroMax::IsBound);
            if is_interactive {
                attributes.dial(part, "start");
            }
        }
        Kind::Player if attributes.number("actionsPerTurn").is_some_and(|actions| actions > 1.0) => {
            attributes.report.about(
                &name,
                Remark::changes("it has several actions in a turn", "here it takes one in each step"),
            );
        }
        _ => {}
    }
    diagram.report = report;
    Some(End::Node(diagram.nodes.len() - 1))
}

/// The formula that a register's caption is, with its products written out. Any other caption is only a label.
fn formula_in(caption: &str) -> Option<String> {
    let caption = caption.trim();
    if matches!(caption, "min" | "max") {
        return Some(caption.into());
    }
    let is_letter = caption.len() == 1 && caption.starts_with(char::is_alphabetic);
    if !is_letter && !caption.contains(['+', '-', '*', '/', '%', '(', ')', 'D']) {
        return None;
    }
    // Where there are words, the letters are no inputs. The formula's reader then says what is wrong with them.
    let calls = |name: &&str| caption.contains(&format!("{name}("));
    let has_words = caption.contains(|c: char| c.is_alphabetic() && !matches!(c, 'a'..='w' | 'D'));
    if has_words || function_names().iter().any(calls) {
        return Some(caption.into());
    }
    let mut formula = String::new();
    for character in caption.chars().filter(|c| !c.is_whitespace()) {
        let after_input = formula.ends_with(|c: char| c.is_ascii_lowercase());
        let after_value = after_input || formula.ends_with(|c: char| c.is_ascii_digit() || c == ')' || c == 'D');
        let starts_value = character.is_ascii_lowercase() || character == '(';
        if (after_value && starts_value) || (after_input && character.is_alphanumeric()) {
            formula.push('*');
        }
        formula.push(character);
    }
    Some(formula)
}
