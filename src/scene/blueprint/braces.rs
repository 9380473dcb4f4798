//! Names in which `{formula}` stands for that formula's value.

use smol_str::SmolStr;

use super::{Context, Evaluator, Symbol};
use crate::scene::Span;

/// A name with each `{formula}` replaced by its value, unless it exists as it is written. `span` is its place.
///
/// It gives none if a formula is at fault, which has then been reported.
pub(crate) fn fill_braces(
    evaluator: &mut impl Evaluator,
    context: Context,
    name: &str,
    span: &Span,
) -> Option<SmolStr> {
    if !name.contains('{') {
        return Some(name.into());
    }
    let parts: Vec<_> = name.split('.').map(|part| part.trim_matches('`')).collect();
    if let Some((symbol, rest)) = evaluator.blueprint().lookup(context.scope, &parts)
        && (rest.is_empty() || matches!(symbol, Symbol::Element(_)))
        && !rest.iter().any(|part| part.contains('{'))
    {
        return Some(name.into());
    }
    let (mut filled, mut rest) = (String::new(), name);
    while let Some((before, inside)) = rest.split_once('{')
        && let Some(end) = closing_brace(inside)
    {
        filled += before;
        filled += &evaluator.value_of(context, &inside[..end], span)?.as_name();
        rest = &inside[end + 1..];
    }
    Some((filled + rest).into())
}

/// Where the brace closes that opened just before this text.
fn closing_brace(text: &str) -> Option<usize> {
    let (mut open, mut is_quoted) = (1, false);
    text.find(|c| {
        is_quoted ^= c == '\'';
        if !is_quoted {
            open += i32::from(c == '{') - i32::from(c == '}');
        }
        open == 0
    })
}
