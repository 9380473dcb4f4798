//! The words that a scene contains, which tell a misspelt value of `by` from one that a run may make.

use std::collections::HashSet;

use smol_str::SmolStr;

use crate::formula::{did_you_mean, is_name_char};
use crate::model::Model;
use crate::scene::{Data, Item, Kind, Reference, tree};

/// All that the texts of a run can be made of.
#[derive(Clone, Debug)]
pub(crate) enum Vocabulary {
    /// JavaScript or a message from outside can bring any text.
    Open,
    Words(HashSet<SmolStr>),
}

impl Vocabulary {
    pub(super) fn of(model: &Model) -> Self {
        let mut elements = model.scene.definitions().flat_map(|agent| &agent.elements);
        let is_open =
            elements.any(|element| element.kind == Kind::Enter || element.references().iter().any(Reference::is_code));
        if is_open {
            return Self::Open;
        }
        let mut words = HashSet::new();
        for root in model.scene.texts().flat_map(tree::parse) {
            collect(&root, &mut words);
        }
        for table in model
            .scene
            .definitions()
            .flat_map(|agent| &agent.loaded_tables)
            .flatten()
        {
            let cells =
                (0..table.len()).flat_map(|row| (0..table.headings().len()).map(move |column| table.text(row, column)));
            let parts = cells.flat_map(|cell| cell.split(|c| !is_name_char(c)));
            words.extend(parts.map(SmolStr::from));
        }
        let given = model.overrides.params.iter().map(|(_, value)| value);
        for value in given.chain(model.overrides.other_formulas.iter()) {
            words.extend(words_in(value).map(SmolStr::from));
        }
        Self::Words(words)
    }

    /// Whether a run might give a `by` this value.
    pub(super) fn can_make(&self, value: &str) -> bool {
        let Self::Words(words) = self else { return true };
        let is_made = |word: &str| words.contains(word) || word.parse::<f64>().is_ok() || word.parse::<bool>().is_ok();
        words_in(value).all(is_made)
    }

    /// Offers the word that a value was likely meant to be.
    pub(super) fn suggestion(&self, value: &str) -> Option<String> {
        let Self::Words(words) = self else { return None };
        let mut words: Vec<_> = words.iter().collect();
        words.sort_unstable();
        did_you_mean(value, words)
    }
}

fn collect(item: &Item, words: &mut HashSet<SmolStr>) {
    if let Data::Text(text) | Data::Word(text) = &item.data {
        words.extend(words_in(text).map(SmolStr::from));
    }
    item.items().iter().for_each(|item| collect(item, words));
    for entry in item.entries() {
        words.extend(words_in(&entry.key).map(SmolStr::from));
        collect(&entry.value, words);
    }
}

/// The words of a text, less those after a dot, which read a value and do not make one.
fn words_in(text: &str) -> impl Iterator<Item = &str> {
    text.split('.').enumerate().flat_map(|(index, part)| {
        let rest = match part.strip_prefix('`') {
            _ if index == 0 => part,
            Some(quoted) => quoted.split_once('`').map_or("", |(_, rest)| rest),
            None => part.trim_start_matches(is_name_char),
        };
        rest.split(|c| !is_name_char(c)).filter(|word| !word.is_empty())
    })
}
