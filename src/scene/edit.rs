//! Changes to RON text that leave its comments, order and formatting as they were.

use indexmap::IndexMap;
use smol_str::SmolStr;

use super::decode::SCENE_KEYS;
use super::tree::{self, blank_length};
use super::{Data, Item, Place, Problem, Scene, Span, write};

/// One step down from a value to a part of it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    /// A field of a record.
    Field(SmolStr),
    /// An entry of a map.
    Name(SmolStr),
    /// An item of a list. One past its end is a new item.
    Index(usize),
}

/// The way from the top of a scene to one of its values.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Path(Vec<Step>);

impl Path {
    fn then(&self, step: Step) -> Self {
        Self([&self.0[..], &[step]].concat())
    }

    /// A field of this record.
    pub fn field(&self, name: &str) -> Self {
        self.then(Step::Field(name.into()))
    }

    /// An entry of this map.
    pub fn name(&self, name: &str) -> Self {
        self.then(Step::Name(name.into()))
    }

    /// An item of this list.
    pub fn index(&self, index: usize) -> Self {
        self.then(Step::Index(index))
    }

    /// A new item at the end of this list.
    pub fn end(&self) -> Self {
        self.index(usize::MAX)
    }

    /// An agent of a scene.
    pub fn agent(scene: &Scene, agent: usize) -> Self {
        if agent == 0 { Self::default() } else { Self::default().field("agents").name(&scene.agents[agent].name) }
    }

    /// An element of a scene.
    pub fn element(scene: &Scene, place: Place) -> Self {
        let (element, section) = (&scene[place], scene[place].kind.section());
        let path = Self::agent(scene, place.agent).field(section.key());
        if section.is_map() { path.name(&element.name) } else { path.index(element.index) }
    }
}

/// A change to a scene's text. Values are RON, as [`super::write`] spells it.
#[derive(Clone, Debug, PartialEq)]
pub enum Change {
    /// Replaces a value, or adds it along with whatever must hold it.
    Set(Path, String),
    /// Removes a value, if it is there.
    Remove(Path),
    /// Gives an entry of a map another key.
    Rekey(Path, String),
    /// Replaces a range of the text.
    Replace(Span, String),
}

/// Applies changes, all of whose paths and places refer to the text as it is now.
pub fn apply(text: &str, changes: &[Change]) -> Result<String, Problem> {
    let root = tree::parse(text)?;
    let (mut splices, mut additions) = (Vec::new(), Vec::new());
    for change in changes {
        match change {
            Change::Replace(span, new) => splices.push((span.clone(), new.clone())),
            Change::Set(path, value) => match find(&root, &path.0) {
                Some((_, item)) => splices.push((item.span.clone(), value.clone())),
                None => additions.push((&path.0[..], value.clone())),
            },
            Change::Rekey(path, key) => {
                splices.extend(find(&root, &path.0).map(|(key_span, _)| (key_span, write::text(key))))
            }
            Change::Remove(_) => {}
        }
    }
    let mut text = splice(text, splices);
    // Additions go at the end, so they leave the paths of removals as they were.
    if !additions.is_empty() {
        let mut splices = Vec::new();
        add(&text, &tree::parse(&text)?, 0, additions, &mut splices);
        text = splice(&text, splices);
    }
    let root = tree::parse(&text)?;
    let removed =
        changes.iter().filter_map(|change| if let Change::Remove(path) = change { find(&root, &path.0) } else { None });
    let splices = removed.map(|(key, item)| (removal(&text, key.start..item.span.end), String::new())).collect();
    let text = splice(&text, splices);
    tree::parse(&text).map(|_| text)
}

fn child<'a>(item: &'a Item, step: &Step) -> Option<(Span, &'a Item)> {
    match step {
        Step::Index(index) => item.items().get(*index).map(|item| (item.span.clone(), item)),
        Step::Field(key) | Step::Name(key) => {
            item.entries().iter().find(|entry| entry.key == *key).map(|entry| (entry.key_span.clone(), &entry.value))
        }
    }
}

/// The value at a path, and where its key stands.
fn find<'a>(root: &'a Item, path: &[Step]) -> Option<(Span, &'a Item)> {
    path.iter().try_fold((root.span.clone(), root), |(_, item), step| child(item, step))
}

fn splice(text: &str, mut splices: Vec<(Span, String)>) -> String {
    splices.sort_by_key(|(span, _)| (span.start, span.end));
    let (mut result, mut done) = (String::with_capacity(text.len()), 0);
    for (span, new) in splices {
        result += &text[done..span.start.max(done)];
        // Of changes that overlap, the first counts.
        result += if span.start < done { "" } else { &new };
        done = done.max(span.end);
    }
    result + &text[done..]
}

type Addition<'a> = (&'a [Step], String);

/// Groups additions by their first step. Each new item of a list stands alone.
fn by_first_step<'a>(additions: Vec<Addition<'a>>) -> impl Iterator<Item = (&'a Step, Vec<Addition<'a>>)> {
    let mut groups = IndexMap::<_, Vec<_>>::new();
    for (order, (path, value)) in additions.into_iter().enumerate() {
        let Some((step, rest)) = path.split_first() else { continue };
        groups.entry((step, (*step == Step::Index(usize::MAX)).then_some(order))).or_default().push((rest, value));
    }
    groups.into_iter().map(|((step, _), group)| (step, group))
}

/// Whether the value under a key is laid out with an entry on each line.
fn is_tall(step: &Step, depth: usize) -> bool {
    let is_section = |key: &str| SCENE_KEYS.contains(&key) && !["run", "charts", "template"].contains(&key);
    matches!(step, Step::Field(key) if depth.is_multiple_of(2) && depth <= 2 && is_section(key))
}

/// Spells a new entry, with all that is to be added under it.
fn spell(step: &Step, mut group: Vec<Addition>, depth: usize, indent: &str) -> String {
    let key = match step {
        Step::Field(key) => format!("{key}: "),
        Step::Name(key) => format!("{}: ", write::text(key)),
        Step::Index(_) => String::new(),
    };
    let (open, close) = match group[0].0.first() {
        None => return key + &group.swap_remove(0).1,
        Some(Step::Field(_)) => ('(', ')'),
        Some(Step::Name(_)) => ('{', '}'),
        Some(Step::Index(_)) => ('[', ']'),
    };
    let inner = format!("{indent}    ");
    let entries: Vec<_> = by_first_step(group).map(|(step, group)| spell(step, group, depth + 1, &inner)).collect();
    match is_tall(step, depth) {
        true => format!(
            "{key}{open}\n{}{indent}{close}",
            entries.iter().map(|entry| format!("{inner}{entry},\n")).collect::<String>()
        ),
        false => format!("{key}{open}{}{close}", entries.join(", ")),
    }
}

fn indent_at(text: &str, offset: usize) -> &str {
    let line = &text[text[..offset].rfind('\n').map_or(0, |newline| newline + 1)..];
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

/// Where the comma after a value ends, if it has one.
fn comma_end(text: &str, end: usize) -> Option<usize> {
    let next = end + blank_length(&text[end..])?;
    text[next..].starts_with(',').then_some(next + 1)
}

/// Where the line ends, if nothing but a comment is left on it.
fn line_end(text: &str, from: usize) -> Option<usize> {
    let line = text[from..].split_once('\n')?.0.trim_end_matches('\r');
    (line.trim().is_empty() || line.trim_start().starts_with("//")).then_some(from + line.len())
}

fn add(text: &str, container: &Item, depth: usize, additions: Vec<Addition>, splices: &mut Vec<(Span, String)>) {
    let members: Vec<(&str, &Span)> = match &container.data {
        Data::List(items) => items.iter().map(|item| ("", &item.span)).collect(),
        _ => container.entries().iter().map(|entry| (entry.key.as_str(), &entry.value.span)).collect(),
    };
    let (close, newline) = (container.span.end - 1, if text.contains("\r\n") { "\r\n" } else { "\n" });
    let own_indent = indent_at(text, container.span.start);
    let is_tall = text[members.last().map_or(container.span.start, |last| last.1.end)..close].contains('\n');
    let is_tall = is_tall
        || (members.is_empty()
            && depth <= 1
            && matches!((depth, &container.data), (0, _) | (_, Data::Map(_) | Data::List(_))));
    let deeper = format!("{own_indent}    ");
    let indent = members
        .last()
        .map(|last| indent_at(text, last.1.start))
        .filter(|indent| indent.len() > own_indent.len())
        .unwrap_or(&deeper);
    let rank = |key: &str| SCENE_KEYS.iter().position(|known| *known == key).filter(|_| depth == 0);

    // New entries, by the member that they follow.
    let mut new = IndexMap::<Option<usize>, Vec<(Option<usize>, String)>>::new();
    for (step, group) in by_first_step(additions) {
        if let Some((_, item)) = child(container, step) {
            add(text, item, depth + 1, group, splices);
            continue;
        }
        let own_rank = if let Step::Field(key) = step { rank(key) } else { None };
        let after = members
            .iter()
            .rposition(|member| own_rank.is_none() || rank(member.0) < own_rank)
            .or(members.len().checked_sub(1));
        new.entry(after).or_default().push((own_rank, spell(step, group, depth, indent)));
    }
    for (after, mut entries) in new {
        entries.sort_by_key(|entry| entry.0);
        let inline = entries.iter().map(|entry| entry.1.as_str()).collect::<Vec<_>>().join(", ");
        let lines = entries.iter().map(|entry| format!("\n{indent}{},", entry.1)).collect::<String>();
        let mut insert = |at: usize, new: String| splices.push((at..at, new.replace('\n', newline)));
        match after.map(|member| members[member].1.end) {
            _ if matches!(container.data, Data::Word(_)) => insert(container.span.end, format!("({inline})")),
            None if !is_tall => insert(close, inline),
            None => match text[container.span.start..close].rfind('\n') {
                Some(last) => insert(
                    container.span.start + text[container.span.start..][..last].trim_end_matches('\r').len(),
                    lines,
                ),
                None => insert(close, format!("{lines}\n{own_indent}")),
            },
            Some(end) => {
                match (comma_end(text, end), line_end(text, comma_end(text, end).unwrap_or(end)).filter(|_| is_tall)) {
                    (Some(_), Some(line_end)) => insert(line_end, lines),
                    (None, Some(line_end)) => {
                        insert(end, ",".into());
                        insert(line_end, lines);
                    }
                    (_, None) => insert(end, format!(", {inline}")),
                }
            }
        }
    }
}

/// The text that goes with an entry: its comma, and its whole line if it has that to itself.
fn removal(text: &str, entry: Span) -> Span {
    let (before, comma) = (text[..entry.start].trim_end_matches([' ', '\t']), comma_end(text, entry.end));
    let end = comma.unwrap_or(entry.end);
    let after = end + text[end..].len() - text[end..].trim_start_matches([' ', '\t']).len();
    match (before.ends_with('\n'), text[after..].starts_with(['\r', '\n']), comma) {
        (true, true, _) => before.len()..after + text[after..].find('\n').map_or(0, |newline| newline + 1),
        (false, true, Some(_)) => before.len()..end,
        (_, _, Some(_)) => entry.start..after,
        _ => before.strip_suffix(',').map_or(entry.start, str::len)..end,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SCENE: &str = "(\n    // The way in.\n    blocks: {\n        \"a\": Source(rate: 1), // Busy.\n        \"b\": Sink\n    },\n)\n";

    fn block(name: &str) -> Path {
        Path::default().field("blocks").name(name)
    }

    #[test]
    fn sets_adds_and_removes_around_comments() {
        let changes = [
            Change::Set(block("a").field("limit"), "3".into()),
            Change::Remove(block("a").field("rate")),
            Change::Set(block("b").field("label"), "\"B\"".into()),
            Change::Set(block("c"), "Sink()".into()),
            Change::Set(Path::default().field("layout").name("a"), "(1, 2)".into()),
        ];
        let wanted = "(\n    // The way in.\n    blocks: {\n        \"a\": Source(limit: 3), // Busy.\n        \"b\": Sink(label: \"B\"),\n        \
            \"c\": Sink(),\n    },\n    layout: {\n        \"a\": (1, 2),\n    },\n)\n";
        assert_eq!(apply(SCENE, &changes).unwrap(), wanted);
        assert_eq!(apply(&SCENE.replace('\n', "\r\n"), &changes).unwrap(), wanted.replace('\n', "\r\n"));
    }

    #[test]
    fn builds_sections_in_an_empty_scene() {
        let connections = Path::default().field("connections");
        let changes = [
            Change::Set(connections.end(), "1".into()),
            Change::Set(connections.end(), "2".into()),
            Change::Set(block("a"), "Sink()".into()),
        ];
        let wanted =
            "(\n    blocks: {\n        \"a\": Sink(),\n    },\n    connections: [\n        1,\n        2,\n    ],\n)";
        assert_eq!(apply("()", &changes).unwrap(), wanted);
    }
}
