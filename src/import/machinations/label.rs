//! Rewrites the forms that the text of a connection can have.

use super::math::{Speller, Spelt, constant};
use crate::formula::{Ast, Form, LabelText, Op, Value, parse};
use crate::import::draft::number;
use crate::import::report::Remark;
use crate::text::excerpt;

/// The two sides of `Caption: formula`. The first is empty if there is no caption.
pub fn split_caption(text: &str) -> (&str, &str) {
    // A colon after a question mark belongs to `c ? a : b`, unless the question is the caption.
    let head = text
        .split_once('?')
        .filter(|(_, after)| !after.starts_with(':'))
        .map_or(text, |(head, _)| head);
    head.rfind(':').map_or(("", text.trim()), |colon| {
        (text[..colon].trim(), text[colon + 1..].trim())
    })
}

/// The ends of `2-5`, where that is no sum.
fn range(text: &str) -> Option<(u32, u32)> {
    let (low, high) = text.split_once('-')?;
    let is_bare = !text.starts_with('+');
    Some((low.trim().parse().ok()?, high.trim().parse().ok()?)).filter(|(low, high)| is_bare && low <= high)
}

/// A formula as a percentage, given its value in points.
pub fn percentage(points: &str) -> String {
    if points.parse::<f64>().is_ok() && !points.starts_with('-') {
        format!("{points}%")
    } else {
        format!("({points})%")
    }
}

/// Whether a formula of the scene is a chance: `25%` or `3 * 50%`.
pub fn is_chance(text: &str) -> bool {
    match parse(text).map(|ast| ast.form) {
        Ok(Form::Percent(_)) => true,
        Ok(Form::Chain(tries, rest)) => {
            matches!(tries.form, Form::Literal(Value::Number(tries)) if tries.fract() == 0.0)
                && matches!(
                    rest[..],
                    [(
                        Op::Multiply,
                        Ast {
                            form: Form::Percent(_),
                            ..
                        }
                    )]
                )
        }
        _ => false,
    }
}

impl Speller<'_> {
    /// The condition that a text is, if it has the form of one.
    pub fn condition(&mut self, text: &str) -> Option<Spelt> {
        let mut text = text.to_owned();
        for (theirs, ours) in [
            ("≥", ">="),
            ("≤", "<="),
            ("≠", "!="),
            ("=>", ">="),
            ("=<", "<="),
            ("<>", "!="),
            ("===", "=="),
        ] {
            text = text.replace(theirs, ours);
        }
        if text.len() > 1 && text.starts_with('=') && !text.starts_with("==") && text != "=i" {
            text.insert(0, '=');
        }
        if let Some((low, high)) = range(&text) {
            return Some(Ok(format!("{low}..{high}")));
        }
        match LabelText::of(&text) {
            LabelText::Compare(_, bound) => {
                let sign = text.trim().strip_suffix(bound)?;
                Some(self.formula(bound).map(|bound| format!("{sign}{bound}")))
            }
            LabelText::Between(low, high) => {
                let high = self.formula(high.trim_start_matches('.'));
                Some(self.formula(low).and_then(|low| Ok(format!("{low}..{}", high?))))
            }
            _ => None,
        }
    }

    /// A number or a chance.
    pub fn amount(&mut self, text: &str) -> Spelt {
        let spelt = self.formula(text)?;
        let has_percent = spelt.ends_with('%') || spelt.contains("% +") || spelt.contains("% -");
        if !has_percent || is_chance(&spelt) {
            return Ok(spelt);
        }
        let points = constant(&spelt).map(|share| number((share * 1e10).round() / 1e8));
        let chance = percentage(&points.unwrap_or_else(|| format!("100 * ({spelt})")));
        self.remark(Remark::assumed(format!(
            "{} is read as the one percentage {}",
            excerpt(text),
            excerpt(&chance)
        )));
        Ok(chance)
    }

    /// A gate's weight or percentage. There a fraction is a probability.
    pub fn share(&mut self, text: &str) -> Spelt {
        let fraction = text.split_once('/').and_then(|(above, below)| {
            Some((
                above.trim().parse::<u32>().ok()?,
                below.trim().parse::<u32>().ok().filter(|below| *below > 0)?,
            ))
        });
        let Some((above, below)) = fraction else {
            return self.amount(text);
        };
        let points = 100 * u64::from(above);
        let is_whole = points % u64::from(below) == 0;
        let chance = percentage(&if is_whole {
            (points / u64::from(below)).to_string()
        } else {
            format!("{points} / {below}")
        });
        self.remark(Remark::harmless(format!(
            "the fraction {} is written {}",
            excerpt(text),
            excerpt(&chance)
        )));
        Ok(chance)
    }

    /// A modifier's factor, with its sign.
    pub fn factor(&mut self, text: &str) -> Spelt {
        let (text, to_every) = LabelText::without_interval_mark(text);
        let factor = match text {
            "=" => text.to_owned(),
            // A modifier may take points away, where a chance cannot be negative.
            _ if text.strip_prefix('-').is_some_and(is_chance) => self.formula(text)?,
            _ => self.amount(text)?,
        };
        let sign = if factor.starts_with(['-', '=']) { "" } else { "+" };
        Ok(format!(
            "{sign}{}{}",
            factor.replace(" / ", "/"),
            if to_every { "i" } else { "" }
        ))
    }
}
