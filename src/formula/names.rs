//! Finds the names that a formula reads, for the editor and the diagram.

use std::ops::Range;

use super::syntax::split_at_braces;
use super::{Ast, Form, LabelText, function_names, is_name_char, parse, quote_name};

/// The parts of a dotted name, each with its place in the text.
pub(crate) type DottedName = Vec<(String, Range<usize>)>;

/// The names in a formula, which may have any of the forms of a connection's. One that does not parse has none.
pub(crate) fn names_in(text: &str) -> Vec<DottedName> {
    let pieces = match LabelText::of(text) {
        LabelText::Compare(_, bound) => vec![bound],
        LabelText::Between(low, high) if parse(text).is_err() => vec![low, high],
        LabelText::Between(..) | LabelText::Formula => vec![LabelText::without_interval_mark(text.trim()).0],
        LabelText::Star | LabelText::All | LabelText::Else => Vec::new(),
    };
    let mut names = Vec::new();
    for piece in pieces {
        let offset = piece.as_ptr().addr() - text.as_ptr().addr();
        parse(piece)
            .into_iter()
            .for_each(|ast| collect(ast, offset, &mut names));
    }
    names
}

fn collect(ast: Ast, offset: usize, names: &mut Vec<DottedName>) {
    let parts = match ast.form {
        Form::Name(parts) => {
            for (part, span) in &parts {
                // Backticks stand outside the part's text.
                let start = offset + span.start + (span.len() - part.len()) / 2;
                let mut rest = part.as_str();
                while let Some([_, formula, after]) = split_at_braces(rest) {
                    let offset = start + formula.as_ptr().addr() - part.as_ptr().addr();
                    parse(formula).into_iter().for_each(|ast| collect(ast, offset, names));
                    rest = after;
                }
            }
            return names.push(
                parts
                    .into_iter()
                    .map(|(part, span)| (part, span.start + offset..span.end + offset))
                    .collect(),
            );
        }
        Form::Literal(_) | Form::Dice { .. } | Form::Duration { .. } => Vec::new(),
        Form::List(items) => items,
        Form::Group(inner) | Form::Percent(inner) | Form::Negate(inner) | Form::Not(inner) => vec![*inner],
        Form::Chain(first, rest) => [*first]
            .into_iter()
            .chain(rest.into_iter().map(|(_, part)| part))
            .collect(),
        Form::Choose(parts) => Vec::from(*parts),
        Form::Index(parts) => Vec::from(*parts),
        Form::Call(_, arguments) => arguments.into_iter().map(|(_, argument)| argument).collect(),
    };
    parts.into_iter().for_each(|part| collect(part, offset, names));
}

/// A dotted name as a formula must spell it.
pub(crate) fn quote_path(name: &str) -> String {
    let spell = |(index, part): (usize, &str)| {
        let is_member = part == "*" || (!part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit()));
        if index > 0 && is_member {
            part.to_owned()
        } else {
            quote_name(part)
        }
    };
    name.split('.').enumerate().map(spell).collect::<Vec<_>>().join(".")
}

/// Parts a list of formulas at its commas, but not at those within a formula's brackets or quotes.
pub(crate) fn split_list(text: &str) -> Vec<&str> {
    let mut open = 0;
    let mut is_quoted = false;
    let parts = text.split(|c| {
        is_quoted ^= c == '\'';
        open += if is_quoted {
            0
        } else {
            i32::from("([".contains(c)) - i32::from(")]".contains(c))
        };
        c == ',' && open == 0 && !is_quoted
    });
    parts.map(str::trim).collect()
}

/// Some text as a bare name. If it would not do alone, it comes after a word for its kind.
pub(crate) fn name_for(text: &str, kind: &str) -> String {
    const MOST_LETTERS: usize = 36;
    let lower = text.to_lowercase();
    let words = lower
        .split(|letter: char| !is_name_char(letter) || letter == '_')
        .filter(|word| !word.is_empty());
    let mut joined = String::new();
    for word in words {
        if !joined.is_empty() && joined.chars().count() + word.chars().count() >= MOST_LETTERS {
            break;
        }
        joined.extend(word.chars().take(MOST_LETTERS).chain(['_']));
    }
    let word = joined.trim_end_matches('_');
    let is_usable =
        word.starts_with(char::is_alphabetic) && quote_name(word) == word && !function_names().contains(&word);
    match word {
        _ if is_usable => word.to_owned(),
        "" => kind.to_owned(),
        _ => format!("{kind}_{word}"),
    }
}
