//! The formula language: its parser, its compiled form, and the distributions that it draws from.

mod compile;
mod distribution;
mod evaluate;
mod expr;
mod function;
mod label;
mod names;
mod op;
mod sampler;
mod stream;
mod sum;
mod syntax;
mod value;

pub(crate) use compile::{Scope, compile};
pub(crate) use distribution::Family;
pub(crate) use expr::{Env, Expr, Fault, Variable};
pub use function::function_names;
pub(crate) use label::LabelText;
pub(crate) use names::{DottedName, names_in, quote_path, split_list};
pub(crate) use op::Op;
pub(crate) use sampler::{Ahead, Sampler, binomial, multinomial, weighted_index};
pub(crate) use stream::{Stream, stream, stream_key};
pub(crate) use syntax::{Ast, Form, SyntaxError, parse};
pub use syntax::{is_name_char, quote_name};
pub use value::Value;

/// The candidate that `word` most likely was meant to be.
pub(crate) fn nearest<S: AsRef<str>>(word: &str, candidates: impl IntoIterator<Item = S>) -> Option<S> {
    let plain = |name: &str| {
        name.chars()
            .take(80)
            .filter(|c| *c != '_')
            .collect::<String>()
            .to_lowercase()
    };
    let word = plain(word);
    candidates
        .into_iter()
        .map(|candidate| {
            (
                strsim::normalized_damerau_levenshtein(&word, &plain(candidate.as_ref())),
                candidate,
            )
        })
        .filter(|(likeness, _)| *likeness >= 0.5)
        .reduce(|best, next| if next.0 > best.0 { next } else { best })
        .map(|(_, candidate)| candidate)
}

/// "did you mean …?", if any candidate is near.
pub(crate) fn did_you_mean<S: AsRef<str>>(word: &str, candidates: impl IntoIterator<Item = S>) -> Option<String> {
    nearest(word, candidates).map(|name| format!("did you mean `{}`?", name.as_ref()))
}
