//! What an import tells its owner: each repair, guess and omission, and whether it changes the results.

use crate::text::excerpt;
use std::collections::BTreeMap;
use std::fmt::{self, Display};

use indexmap::{IndexMap, IndexSet};

const NAMES_PER_LINE: usize = 6;

/// What a remark means for the results, the gravest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    /// The scene gives no useful results until its owner acts.
    ToDo,
    /// The results can differ from the other tool's.
    Changes,
    /// The other tool does not document the form, so the results are right only if our reading is.
    Assumed,
    /// The scene means what the file did.
    Harmless,
}

impl Effect {
    /// The heading of the remarks that have this effect.
    pub fn heading(self) -> &'static str {
        match self {
            Self::ToDo => "Before you run it",
            Self::Changes => "These change the results",
            Self::Assumed => "These are assumed, so check them",
            Self::Harmless => "These are harmless",
        }
    }
}

/// Something to tell the owner. Its text is a clause in lower case, with no full stop.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Remark {
    effect: Effect,
    text: String,
}

impl Remark {
    fn new(effect: Effect, text: impl Display) -> Self {
        // A line break from the file would end the comment that holds the report.
        let text = text.to_string().replace(char::is_control, " ");
        Self { effect, text }
    }

    /// Something that the owner must do.
    pub fn to_do(what: impl Display) -> Self {
        Self::new(Effect::ToDo, what)
    }

    /// A repair or an omission, and what that does to a run. It reads "`what`, so `consequence`".
    pub fn changes(what: impl Display, consequence: impl Display) -> Self {
        Self::new(Effect::Changes, format_args!("{what}, so {consequence}"))
    }

    /// A reading that is inferred.
    pub fn assumed(what: impl Display) -> Self {
        Self::new(Effect::Assumed, what)
    }

    /// Another spelling, or the omission of something that does nothing.
    pub fn harmless(what: impl Display) -> Self {
        Self::new(Effect::Harmless, what)
    }
}

/// The remarks of an import. Each stands once, with the names of all that it is about.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Report(BTreeMap<Effect, IndexMap<String, IndexSet<String>>>);

impl Report {
    /// Remarks on the file as a whole.
    pub(super) fn general(&mut self, remark: Remark) {
        self.names_of(remark);
    }

    /// Remarks on one element.
    pub(super) fn about(&mut self, name: &str, remark: Remark) {
        self.names_of(remark).insert(excerpt(name));
    }

    fn names_of(&mut self, Remark { effect, text }: Remark) -> &mut IndexSet<String> {
        self.0.entry(effect).or_default().entry(text).or_default()
    }

    /// Whether there is nothing to tell.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The effects that have remarks, the gravest first.
    pub fn effects(&self) -> impl Iterator<Item = Effect> {
        self.0.keys().copied()
    }

    /// The remarks with one effect: a line for each, or several where it is about many elements.
    pub fn lines(&self, effect: Effect) -> impl Iterator<Item = String> {
        self.0.get(&effect).into_iter().flatten().flat_map(|(text, names)| {
            let names: Vec<_> = names.iter().map(String::as_str).collect();
            let lines = names.chunks(NAMES_PER_LINE);
            let lines = lines.map(|names| format!("{}: {text}.", names.join(", ")));
            let general = names.is_empty().then(|| sentence(text));
            lines.chain(general).collect::<Vec<_>>()
        })
    }

    /// The report as the comment at the top of a scene.
    pub(super) fn to_comment(&self, tool: &str) -> String {
        if self.is_empty() {
            return format!("// Imported from {tool}. Nothing had to be repaired or left out.\n");
        }
        let lines: String = self.to_string().lines().map(|line| format!("// {line}\n")).collect();
        format!("// Imported from {tool}.\n{lines}")
    }
}

/// Each heading, with its remarks below it.
impl Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        for effect in self.effects() {
            writeln!(out, "{}:", effect.heading())?;
            self.lines(effect).try_for_each(|line| writeln!(out, "  - {line}"))?;
        }
        Ok(())
    }
}

fn sentence(clause: &str) -> String {
    let mut letters = clause.chars();
    let first: String = letters.next().into_iter().flat_map(char::to_uppercase).collect();
    format!("{first}{}.", letters.as_str())
}
