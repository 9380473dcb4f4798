//! Mends the characters of a formula so that it parses, and checks the result.

use std::ops::Range;

use crate::formula::{self, Expr, Scope, SyntaxError, is_name_char};
use crate::model::Read;

/// Writes out what math.js and Machinations leave implied, and replaces each word for which `expand` has a text.
pub fn normalise(text: &str, expand: impl Fn(&str) -> Option<String>) -> String {
    let mut text = text.replace("**", "^").replace("%%", "%");
    for (theirs, ours) in [
        ("×", "*"),
        ("÷", "/"),
        ("−", "-"),
        ("–", "-"),
        ("≥", ">="),
        ("≤", "<="),
        ("≠", "!="),
    ] {
        text = text.replace(theirs, ours);
    }
    let (mut result, mut rest, mut after_value) = (String::new(), text.as_str(), false);
    while let Some(first) = rest.chars().next() {
        let word = &rest[..rest.find(|c| !is_name_char(c) && c != '.').unwrap_or(rest.len())];
        let token = if word.is_empty() {
            &rest[..first.len_utf8()]
        } else {
            word
        };
        rest = &rest[token.len()..];
        let (factor, token) = split_factor(token, rest);
        let is_operator = matches!(token, "and" | "or" | "not" | "mod");
        if after_value && first == '(' {
            result.push('*');
        }
        if !factor.is_empty() {
            result.extend([factor, "*"]);
        }
        match expand(token).filter(|_| !word.is_empty()) {
            Some(expansion) => result.push_str(&expansion),
            None if token == "mod" && !rest.starts_with('(') => result.push('%'),
            None => result.push_str(token),
        }
        if !first.is_whitespace() {
            after_value = !is_operator && (first == ')' || first.is_ascii_digit()) && factor.is_empty();
        }
    }
    result
}

/// The `2` and the `a` of `2a`. Dice and numbers with an exponent stay whole.
fn split_factor<'a>(word: &'a str, after: &str) -> (&'a str, &'a str) {
    let (digits, name) = word.split_at(
        word.find(|c: char| !c.is_ascii_digit() && c != '.')
            .unwrap_or(word.len()),
    );
    let has_exponent = name.eq_ignore_ascii_case("e") && after.starts_with(['+', '-']);
    if digits.is_empty() || name.is_empty() || has_exponent || formula::parse(word).is_ok() {
        return ("", word);
    }
    (digits, name)
}

/// A scope in which every name is something that changes.
struct AnyName;

impl Scope for AnyName {
    type Variable = Read;

    fn resolve(&mut self, _: &[&str], _: Option<&str>, _: Range<usize>) -> Result<Expr<Read>, SyntaxError> {
        Ok(Expr::Read(Read::Step))
    }

    fn declares(&self, _: &str) -> bool {
        false
    }
}

/// Whether the loader would take a formula, and its value if that is constant.
pub fn check(text: &str) -> Result<Option<f64>, String> {
    let ast = formula::parse(text).map_err(|error| error.message)?;
    let expr = formula::compile(&ast, &mut AnyName).map_err(|mut errors| errors.swap_remove(0).message)?;
    match expr.certain_fault() {
        Some(fault) => Err(fault.message().to_string()),
        None => Ok(expr.constant().and_then(|value| value.as_number())),
    }
}

/// The value of a formula that is constant.
pub fn constant(text: &str) -> Option<f64> {
    check(text).ok()?
}
