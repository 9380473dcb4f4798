//! Splits a formula into numbers, words and signs.

use crate::formula::is_name_char;
use crate::text::excerpt;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Token<'a> {
    Number(f64),
    Word(&'a str),
    /// An operator or a bracket, in the scene's spelling if it has one.
    Sign(&'static str),
}

/// Other spellings of signs, each before any that starts it.
const SPELLINGS: [(&str, &str); 13] = [
    ("**", "^"),
    ("%%", "%"),
    (".*", ".*"),
    ("./", "/"),
    (".^", "^"),
    ("===", "=="),
    ("×", "*"),
    ("÷", "/"),
    ("−", "-"),
    ("–", "-"),
    ("≥", ">="),
    ("≤", "<="),
    ("≠", "!="),
];
const SIGNS: &str = "<= >= == != && || < > + - * / % ^ ! ? : , ( ) [ ]";

pub fn tokens(text: &str) -> Result<Vec<Token<'_>>, String> {
    let (mut tokens, mut rest) = (Vec::new(), text.trim_start());
    while let Some(first) = rest.chars().next() {
        let mut signs = SPELLINGS.into_iter().chain(SIGNS.split(' ').map(|sign| (sign, sign)));
        let (length, token) = if let Some((written, sign)) = signs.find(|(written, _)| rest.starts_with(written)) {
            (written.len(), Token::Sign(sign))
        } else if first.is_ascii_digit() || first == '.' {
            let digits = leading_number(rest);
            let number = digits.parse().ok().filter(|number: &f64| number.is_finite());
            let number = number.ok_or_else(|| format!("{} is not a number", excerpt(digits)))?;
            (digits.len(), Token::Number(number))
        } else if is_name_char(first) {
            let word = &rest[..rest.find(|c| !is_name_char(c)).unwrap_or(rest.len())];
            (word.len(), Token::Word(word))
        } else {
            return Err(format!("it holds {}", excerpt(&first.to_string())));
        };
        tokens.push(token);
        rest = rest[length..].trim_start();
    }
    Ok(tokens)
}

/// The `2` of `2a` and of `2e`, and all of `2e3`.
fn leading_number(text: &str) -> &str {
    let is_digit = |c: char| c.is_ascii_digit();
    let rest = text.trim_start_matches(|c| is_digit(c) || c == '.');
    let exponent = rest.strip_prefix(['e', 'E']);
    let exponent = exponent.map(|digits| digits.strip_prefix(['+', '-']).unwrap_or(digits));
    let rest = match exponent {
        Some(digits) if digits.starts_with(is_digit) => digits.trim_start_matches(is_digit),
        _ => rest,
    };
    &text[..text.len() - rest.len()]
}
