//! Reads the attributes that both Machinations formats have.

use super::diagram::{BLACK, Diagram, Point};
use super::part::Part;
use crate::import::draft::constant;
use crate::import::report::{Remark, Report};
use crate::model::MAX_STEPS;
use crate::scene::Kind;
use crate::scene::spec::{Mode, PoolAction};
use crate::text::excerpt;

/// Further out than this, a coordinate is a fault of the file.
const FURTHEST: f32 = 1e7;
/// What both tools show in the box for a bound that was never set.
const NO_BOUND: f64 = 9999.0;

pub type Tag<'a> = roxmltree::Node<'a, 'a>;

/// An attribute that is there and not blank.
pub fn text<'a>(tag: Tag<'a>, attribute: &str) -> Option<&'a str> {
    tag.attribute(attribute)
        .map(str::trim)
        .filter(|value| !value.is_empty())
}

/// An attribute's letters and digits in lower case, so that `pull-any` and `Pull Any` are one word.
pub fn word(tag: Tag, attribute: &str) -> String {
    text(tag, attribute)
        .unwrap_or_default()
        .replace(|c: char| !c.is_alphanumeric(), "")
        .to_lowercase()
}

pub fn flag(tag: Tag, attribute: &str) -> bool {
    matches!(word(tag, attribute).as_str(), "1" | "true")
}

pub fn child<'a>(tag: Tag<'a>, name: &str) -> Option<Tag<'a>> {
    tag.children().find(|child| child.has_tag_name(name))
}

/// Two lengths, with 0 for one that is missing.
pub fn pair(tag: Tag, attributes: [&str; 2]) -> Point {
    let length = |attribute| {
        text(tag, attribute)?
            .parse::<f32>()
            .ok()
            .filter(|length| length.abs() < FURTHEST)
    };
    attributes.map(|attribute| length(attribute).unwrap_or(0.0))
}

/// A colour as a scene names it.
pub fn color(text: &str) -> String {
    let name = text.trim().to_lowercase();
    match name
        .strip_prefix("0x")
        .or(name.strip_prefix('#'))
        .and_then(|hex| u32::from_str_radix(hex, 16).ok())
    {
        Some(0) => BLACK.into(),
        Some(code) => format!("#{code:06x}"),
        None if !name.contains(char::is_alphanumeric) => BLACK.into(),
        None => name.chars().filter(|c| c.is_alphanumeric()).take(40).collect(),
    }
}

/// The colour of a resource. Any name but a built-in one is the author's own, which does not say how to draw it.
pub fn named_color(name: Option<&str>, code: Option<&str>) -> String {
    let is_built_in = |name: &&str| [BLACK, "blue", "green", "red", "orange"].contains(&name.to_lowercase().as_str());
    color(name.filter(is_built_in).or(code).or(name).unwrap_or(BLACK))
}

/// The text of HTML, line by line.
pub fn plain(html: &str) -> String {
    let mut pieces = html.split('<');
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let name = piece
            .trim_start_matches('/')
            .split([' ', '/', '>'])
            .next()
            .unwrap_or_default()
            .to_lowercase();
        let is_block = ["div", "p", "li", "tr", "hr", "h1", "h2", "h3", "h4", "h5", "h6"].contains(&name.as_str());
        // Formulas are stored unescaped, as in `<span><=3</span>`.
        let is_tag = name.starts_with(|c: char| c.is_ascii_alphabetic())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || c == ':');
        match piece.split_once('>').filter(|_| is_tag) {
            Some((_, after)) if name == "br" || (is_block && !text.ends_with('\n')) => text.extend(["\n", after]),
            Some((_, after)) => text.push_str(after),
            None => text.extend(["<", piece]),
        }
    }
    let text = html_escape::decode_html_entities(&text)
        .replace('\u{a0}', " ")
        .replace(['\u{200b}', '\u{feff}'], "");
    text.trim().lines().map(str::trim).collect::<Vec<_>>().join("\n")
}

/// What a maximum of 0 means.
#[derive(Clone, Copy, PartialEq)]
pub enum ZeroMax {
    IsUnset,
    IsBound,
}

/// The attributes of one element. What cannot be read is reported under its name.
pub struct Attributes<'a> {
    pub tag: Tag<'a>,
    pub name: &'a str,
    pub report: &'a mut Report,
}

impl Attributes<'_> {
    fn unread(&mut self, attribute: &str) {
        let value = excerpt(text(self.tag, attribute).unwrap_or_default());
        self.report.about(
            self.name,
            Remark::changes(format!("the {attribute} {value} cannot be read"), "the default is used"),
        );
    }

    pub fn number(&mut self, attribute: &str) -> Option<f64> {
        let number = text(self.tag, attribute)?
            .parse()
            .ok()
            .filter(|number: &f64| number.is_finite());
        if number.is_none() {
            self.unread(attribute);
        }
        number
    }

    /// A count of steps or runs.
    pub fn count(&mut self, attribute: &str) -> Option<u64> {
        let count = self.number(attribute).filter(|count| *count >= 1.0)? as u64;
        if count > MAX_STEPS {
            self.report.about(
                self.name,
                Remark::changes(
                    format!("the {attribute} is over the limit"),
                    "it is cut to 1,000,000,000",
                ),
            );
        }
        Some(count.min(MAX_STEPS))
    }

    /// The lowest and the highest value, where they were set.
    pub fn bounds(&mut self, [min, max]: [&str; 2], zero: ZeroMax) -> (Option<f64>, Option<f64>) {
        let low = self.number(min).filter(|low| *low != -NO_BOUND);
        let high = self.number(max).filter(|high| *high != NO_BOUND);
        let high = high.filter(|high| *high != 0.0 || zero == ZeroMax::IsBound);
        if low.zip(high).is_some_and(|(low, high)| low > high) {
            self.report.about(
                self.name,
                Remark::assumed("its bounds were reversed, and are now in order"),
            );
            return (high, low);
        }
        (low, high)
    }

    /// The meaning of the word in an attribute. The first is the default.
    pub fn choice<T: Copy>(&mut self, attribute: &str, meanings: &[(&str, T)]) -> T {
        let word = word(self.tag, attribute);
        let found = meanings.iter().find(|meaning| meaning.0 == word);
        if found.is_none() && !word.is_empty() {
            self.unread(attribute);
        }
        found.unwrap_or(&meanings[0]).1
    }

    /// Sets `mode` and `action` from the attributes with these names.
    pub fn firing(&mut self, part: &mut Part, [mode, action]: [&str; 2]) {
        let modes = [
            ("passive", Mode::Passive),
            ("automatic", Mode::Automatic),
            ("interactive", Mode::Interactive),
            ("onstart", Mode::Enabling),
            ("enabling", Mode::Enabling),
            ("onenable", Mode::Enabling),
            ("agentic", Mode::Passive),
        ];
        match word(self.tag, mode).as_str() {
            "onenable" => self
                .report
                .general(Remark::assumed("`on-enable` is the mode `Enabling`")),
            "agentic" => {
                let remark = Remark::changes(
                    "its activation `agentic` is not known",
                    "it fires only when it is triggered",
                );
                self.report.about(self.name, remark);
            }
            _ => {}
        }
        part.fields.mode = Some(self.choice(mode, &modes));
        let actions = [
            ("pullany", None),
            ("pullall", Some(PoolAction::PullAll)),
            ("pushany", Some(PoolAction::PushAny)),
            ("pushall", Some(PoolAction::PushAll)),
        ];
        let applies = |action: &PoolAction| *action == PoolAction::PullAll || part.kind == Kind::Pool;
        part.fields.action = self.choice(action, &actions).filter(applies);
    }

    /// Sets a pool's `start` and `capacity`.
    pub fn stock(&mut self, part: &mut Part, [start, capacity]: [&str; 2]) {
        part.fields.start = self.number(start).filter(|start| *start != 0.0).map(constant);
        part.fields.capacity = self.number(capacity).filter(|capacity| *capacity >= 0.0).map(constant);
    }

    /// Sets the `value` and `step` of a register that is set by hand.
    pub fn dial(&mut self, part: &mut Part, value: &str) {
        part.fields.value = Some(constant(self.number(value).unwrap_or(0.0)));
        part.fields.step = self.number("step").filter(|step| *step != 1.0).map(constant);
    }

    /// Sets a register's `min` and `max`.
    pub fn range(&mut self, part: &mut Part, attributes: [&str; 2], zero: ZeroMax) {
        let (min, max) = self.bounds(attributes, zero);
        part.fields.min = min.map(constant);
        part.fields.max = max.map(constant);
    }
}

impl Diagram {
    /// Reads what the symbols for dice stand for, from the attributes whose names start with `prefix`.
    pub fn read_dice(&mut self, root: Tag, prefix: &str) {
        for (symbol, name) in [("D", "dice"), ("S", "skill"), ("M", "multiplayer"), ("ST", "strategy")] {
            let dice = text(root, &format!("{prefix}{name}")).or((symbol == "D").then_some("D6"));
            self.dice
                .extend(dice.map(|dice| (symbol, dice.chars().take(100).collect())));
        }
    }
}
