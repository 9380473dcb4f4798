//! Collects what an import repaired or left out.

use indexmap::{IndexMap, IndexSet};

const NAMES_PER_LINE: usize = 6;
const LONGEST_EXCERPT: usize = 120;

/// Messages, each with the elements that it is about.
#[derive(Default)]
pub(super) struct Report(IndexMap<String, IndexSet<String>>);

impl Report {
    /// Notes something about the file as a whole.
    pub fn general(&mut self, message: impl Into<String>) {
        self.0.entry(message.into()).or_default();
    }

    /// Notes something about one element.
    pub fn about(&mut self, name: &str, message: impl Into<String>) {
        self.0.entry(message.into()).or_default().insert(excerpt(name));
    }

    /// One line for each message, or several where it is about many elements.
    pub fn into_lines(self) -> Vec<String> {
        let mut lines = Vec::new();
        for (message, names) in self.0 {
            let names: Vec<_> = names.into_iter().collect();
            lines.extend(
                names
                    .chunks(NAMES_PER_LINE)
                    .map(|names| format!("{}: {message}", names.join(", "))),
            );
            lines.extend(names.is_empty().then_some(message));
        }
        lines
    }
}

/// Text from the file, in backticks, short and plain enough for one line of a terminal.
pub(super) fn excerpt(text: &str) -> String {
    let mut characters = text.chars().map(|c| if c.is_control() { ' ' } else { c });
    let start: String = characters.by_ref().take(LONGEST_EXCERPT).collect();
    format!("`{start}{}`", if characters.next().is_some() { "…" } else { "" })
}
