//! Adds values to RON text, laid out like their neighbours.

use indexmap::IndexMap;

use super::path::{Finder, Step};
use super::{Splice, comma_end};
use crate::scene::spec::Definition;
use crate::scene::tree::blank_length;
use crate::scene::{Data, Item, write};

const INDENT: &str = "    ";
/// The depths at which sections stand: in the scene, and in one of its agents.
const SECTION_DEPTHS: [usize; 2] = [0, 2];
/// The keys of a scene whose values are short enough for one line.
const SHORT_SECTIONS: [&str; 3] = ["run", "charts", "template"];

/// A value, and the rest of the way to its place.
pub(super) struct Addition<'a> {
    pub steps: &'a [Step],
    pub value: &'a str,
}

/// The insertions that put values in their places, along with whatever must hold them.
pub(super) fn splices(text: &str, root: &Item, additions: Vec<Addition>) -> Vec<Splice> {
    let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let mut adder = Adder {
        text,
        newline,
        finder: Finder::default(),
        splices: Vec::new(),
    };
    adder.add(root, 0, additions);
    adder.splices
}

struct Adder<'a> {
    text: &'a str,
    newline: &'static str,
    finder: Finder<'a>,
    splices: Vec<Splice>,
}

impl<'a> Adder<'a> {
    fn add(&mut self, item: &'a Item, depth: usize, additions: Vec<Addition>) {
        let container = Container::new(self.text, item, depth);
        if item.is_none() {
            let value = spell(&Step::END, additions, depth, &container.indent);
            return self.splices.push((item.span.clone(), value));
        }
        // New entries with their ranks, by the end of the member that they follow.
        let mut new = IndexMap::<Option<usize>, Vec<(Option<usize>, String)>>::new();
        for (step, group) in by_first_step(additions) {
            if let Some(member) = self.finder.child(item, step) {
                self.add(member.value, depth + 1, group);
                continue;
            }
            let rank = match step {
                Step::Field(key) if depth == 0 => rank(key),
                _ => None,
            };
            new.entry(container.end_before(rank))
                .or_default()
                .push((rank, spell(step, group, depth, &container.indent)));
        }
        for (after, mut entries) in new {
            entries.sort_by_key(|(rank, _)| *rank);
            let entries: Vec<_> = entries.into_iter().map(|(_, entry)| entry).collect();
            match after {
                Some(end) => self.insert_after(&container, end, &entries),
                None => self.insert_into_empty(&container, &entries),
            }
        }
    }

    fn insert(&mut self, at: usize, new: &str) {
        self.splices.push((at..at, new.replace('\n', self.newline)));
    }

    fn insert_after(&mut self, container: &Container, end: usize, entries: &[String]) {
        let comma = comma_end(self.text, end);
        let line_end = if container.is_tall {
            line_end(self.text, comma.unwrap_or(end))
        } else {
            None
        };
        let Some(line_end) = line_end else {
            return self.insert(end, &format!(", {}", entries.join(", ")));
        };
        if comma.is_none() {
            self.insert(end, ",");
        }
        self.insert(line_end, &lines(entries, &container.indent));
    }

    fn insert_into_empty(&mut self, container: &Container, entries: &[String]) {
        let Item { span, data } = container.item;
        if matches!(data, Data::Word(_)) {
            return self.insert(span.end, &format!("({})", entries.join(", ")));
        }
        let close = first_closing_bracket(self.text, span.start);
        if !container.is_tall {
            return self.insert(close, &entries.join(", "));
        }
        let lines = lines(entries, &container.indent);
        match self.text[span.start..close].rsplit_once('\n') {
            Some((above, _)) => self.insert(span.start + above.trim_end_matches('\r').len(), &lines),
            None => self.insert(close, &format!("{lines}\n{}", container.own_indent)),
        }
    }
}

/// A list, a map or a record, and how it is laid out.
struct Container<'a> {
    item: &'a Item,
    last: Option<&'a Item>,
    /// Whether each member has a line of its own.
    is_tall: bool,
    /// The indent of the line that it starts on, and that of its members.
    own_indent: &'a str,
    indent: String,
}

impl<'a> Container<'a> {
    fn new(text: &'a str, item: &'a Item, depth: usize) -> Self {
        let last = item.items().last().or(item.entries().last().map(|entry| &entry.value));
        let closes_on_new_line = text[last.map_or(item.span.start, |last| last.span.end)..item.span.end].contains('\n');
        let is_section = depth == 1 && matches!(item.data, Data::Map(_) | Data::List(_));
        let is_tall = closes_on_new_line || (last.is_none() && (depth == 0 || is_section));
        let own_indent = indent_at(text, item.span.start);
        let indent = match last.map(|last| indent_at(text, last.span.start)) {
            Some(indent) if indent.len() > own_indent.len() => indent.to_owned(),
            _ => format!("{own_indent}{INDENT}"),
        };
        Self {
            item,
            last,
            is_tall,
            own_indent,
            indent,
        }
    }

    /// Where the member ends that a new one follows: the last of a lower rank, or else the last of all.
    fn end_before(&self, new_rank: Option<usize>) -> Option<usize> {
        let lower = new_rank.and_then(|_| self.item.entries().iter().rfind(|entry| rank(&entry.key) < new_rank));
        lower
            .map(|entry| &entry.value)
            .or(self.last)
            .map(|member| member.span.end)
    }
}

/// Where an empty list, map or record closes. That is not its end if it is wrapped, as in `Some([])`.
fn first_closing_bracket(text: &str, mut at: usize) -> usize {
    loop {
        at += blank_length(&text[at..]).unwrap_or(0);
        match text[at..].chars().next() {
            None | Some(')' | ']' | '}') => return at,
            Some(other) => at += other.len_utf8(),
        }
    }
}

/// The place of a key among those of a tidy scene.
fn rank(key: &str) -> Option<usize> {
    Definition::KEYS.iter().position(|known| *known == key)
}

/// Groups additions by their first step. Each new item of a list stands alone.
fn by_first_step<'a>(additions: Vec<Addition<'a>>) -> impl Iterator<Item = (&'a Step, Vec<Addition<'a>>)> {
    let mut groups = IndexMap::<_, Vec<_>>::new();
    for (order, Addition { steps, value }) in additions.into_iter().enumerate() {
        let Some((step, steps)) = steps.split_first() else {
            continue;
        };
        groups
            .entry((step, (*step == Step::END).then_some(order)))
            .or_default()
            .push(Addition { steps, value });
    }
    groups.into_iter().map(|((step, _), group)| (step, group))
}

/// Spells a new entry, with all that is to be added under it.
fn spell(step: &Step, group: Vec<Addition>, depth: usize, indent: &str) -> String {
    let key = match step {
        Step::Field(key) => format!("{key}: "),
        Step::Name(key) => format!("{}: ", write::text(key)),
        Step::Index(_) => String::new(),
    };
    let (open, close) = match group[0].steps.first() {
        None => return key + group[0].value,
        Some(Step::Field(_)) => ('(', ')'),
        Some(Step::Name(_)) => ('{', '}'),
        Some(Step::Index(_)) => ('[', ']'),
    };
    let inner = format!("{indent}{INDENT}");
    let entries: Vec<_> = by_first_step(group)
        .map(|(step, group)| spell(step, group, depth + 1, &inner))
        .collect();
    let is_long_section = |key: &str| Definition::KEYS.contains(&key) && !SHORT_SECTIONS.contains(&key);
    if SECTION_DEPTHS.contains(&depth) && matches!(step, Step::Field(key) if is_long_section(key)) {
        format!("{key}{open}{}\n{indent}{close}", lines(&entries, &inner))
    } else {
        format!("{key}{open}{}{close}", entries.join(", "))
    }
}

/// Entries, each on a new line and with its comma.
fn lines(entries: &[String], indent: &str) -> String {
    entries.iter().map(|entry| format!("\n{indent}{entry},")).collect()
}

fn indent_at(text: &str, offset: usize) -> &str {
    let line = &text[text[..offset].rfind('\n').map_or(0, |newline| newline + 1)..];
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

/// Where the line ends, if nothing but a comment is left on it.
fn line_end(text: &str, from: usize) -> Option<usize> {
    let line = text[from..].split_once('\n')?.0.trim_end_matches('\r');
    (line.trim().is_empty() || line.trim_start().starts_with("//")).then_some(from + line.len())
}
