//! What to say about a kind, a field or a word that a scene cannot have.

use super::de::Cause;
use super::spec::Definition;
use super::tree::needs_quotes;
use super::{Entry, FieldType, Item, Kind, Problem, Section, Span, rivals_of, run_fields};
use crate::formula::{did_you_mean, nearest};

/// What a record is the body of.
#[derive(Clone, Copy)]
pub(super) enum Owner {
    /// The scene, or one of its agents.
    Scope {
        is_main: bool,
    },
    Element(Kind),
}

impl Owner {
    /// Whether this is a section that belongs elsewhere.
    pub fn refuses(self, key: &str) -> bool {
        match self {
            Self::Scope { is_main: true } => Definition::AGENT_KEYS.contains(&key),
            Self::Scope { is_main: false } => Definition::TOP_LEVEL_KEYS.contains(&key),
            Self::Element(_) => false,
        }
    }
}

/// Puts into words why the part of `record` that is `written` at `span` cannot be read.
pub(super) fn explain(cause: Cause, span: &Span, record: &Item, owner: Owner, written: &str) -> Problem {
    let way = record.way_to(span.start);
    match (cause, way.last()) {
        (Cause::Field(known), Some(&(holder, entry))) => {
            let outer = way.iter().rev().nth(1).map(|(_, outer)| outer.key.as_str());
            unknown_field(entry, holder, known, owner, outer)
        }
        (Cause::Word(words), Some((_, entry))) => unknown_word(entry, words),
        (Cause::Other(message), _) => Problem::at(span, message),
        _ => needs_quotes(span, written),
    }
}

/// `outer` is the field that holds the record, unless that is the owner's own.
fn unknown_field(entry: &Entry, holder: &Item, known: &[&str], owner: Owner, outer: Option<&str>) -> Problem {
    let key = entry.key.as_str();
    // What is suggested must load: it is not given already, and neither is a field that it stands in for.
    let is_free = |name: &&str| {
        let is_taken = |name: &str| holder.get(name).is_some();
        !is_taken(name) && !rivals_of(name).any(is_taken) && (outer.is_some() || !owner.refuses(name))
    };
    let near = did_you_mean(key, known.iter().copied().filter(is_free));
    let name = match (outer, owner) {
        (Some(outer), _) => format!("`{outer}`"),
        (None, Owner::Element(kind)) => kind.title().to_owned(),
        (None, Owner::Scope { is_main }) => {
            let in_run = is_main && run_fields().iter().any(|field| field.name == key);
            let help = in_run.then(|| format!("write `run: ({key}: …)`")).or(near);
            return Problem::at(&entry.key_span, format!("a scene has no section `{key}`")).help(help);
        }
    };
    let all = format!("its fields are {}", known.join(", "));
    // A field of another kind is no slip of the keys, however like one of these it looks.
    let help = match kinds_with(|kind| kind.field(key).is_some()) {
        Some(kinds) => format!("`{key}` is for {kinds}; {all}"),
        None => near.unwrap_or(all),
    };
    Problem::at(&entry.key_span, format!("{name} has no field `{key}`")).help(help)
}

fn unknown_word(entry: &Entry, words: &[&str]) -> Problem {
    let word = entry.value.plain();
    let takes_it = |kind: Kind| {
        let holds = kind.field(&entry.key).map(|field| field.holds);
        matches!(holds, Some(FieldType::Word(words)) if words.contains(&word.as_str()))
    };
    let elsewhere = kinds_with(takes_it).map(|kinds| format!("`{}: {word}` is for {kinds}", entry.key));
    let problem = Problem::at(&entry.value.span, format!("expected one of {}", words.join(", ")));
    problem.help(elsewhere.or_else(|| did_you_mean(&word, words)))
}

/// The first few kinds that pass a test, in words.
fn kinds_with(test: impl Fn(Kind) -> bool) -> Option<String> {
    let kinds = Kind::ALL.iter().filter(|kind| test(**kind)).take(3);
    let names: indexmap::IndexSet<_> = kinds.map(|kind| format!("a {}", kind.title())).collect();
    (!names.is_empty()).then(|| Vec::from_iter(names).join(" or "))
}

/// The kind that a word is a slip for, if any, and the advice to give.
pub(super) fn for_kind(section: Section, word: &str) -> (Option<Kind>, String) {
    if let Some(kind) = Kind::ALL.iter().find(|kind| !word.is_empty() && kind.word() == word) {
        return (None, format!("`{word}` belongs in `{}`", kind.section().key()));
    }
    let words: Vec<_> = section.kinds().map(Kind::word).collect();
    match nearest(word, &words) {
        Some(near) => (
            section.kinds().find(|kind| kind.word() == *near),
            format!("write `{near}(…)`"),
        ),
        None => (None, format!("the kinds are {}", words.join(", "))),
    }
}
