//! Tells each connection's kind and formula from its text and its ends.

use super::diagram::{Diagram, End, Fate};
use super::label::{range, split_caption};
use super::respell::{Speller, Spelt};
use crate::import::report::excerpt;
use crate::model::{can_end, can_start};
use crate::scene::Kind;

impl Diagram {
    pub fn read_links(&mut self) {
        let dice = self.dice.clone();
        for index in 0..self.links.len() {
            let link = &mut self.links[index];
            let (Fate::Kept, Some(from), Some(to)) = (link.fate, link.from, link.to) else {
                if link.fate == Fate::Kept {
                    self.drop_link(index, "it has a loose end");
                }
                continue;
            };
            let written = std::mem::take(&mut link.formula);
            let (caption, text) = split_caption(&written);
            let mut speller = Speller::new(&|_| None, &dice);
            if !caption.is_empty() {
                link.part.fields.label = Some(caption.into());
                speller.notes.push("the caption in its formula is now its label".into());
            }
            let (is_flow, from, to) = (link.part.kind == Kind::Flow, self.nodes[from].part.kind, self.kind(to));
            let read = match is_flow {
                true => Ok((Kind::Flow, self.flow_formula(index, text, from, &mut speller))),
                false => state(text, from, to, &mut speller),
            };
            match read {
                Ok((Kind::Register, name)) => {
                    (self.links[index].fate, self.links[index].formula) = (Fate::Variable, name)
                }
                Ok((kind, _)) if !can_start(kind, from) => {
                    self.drop_link(index, &format!("{} cannot start at {}", a(kind), a(from)));
                }
                Ok((kind, _)) if !can_end(kind, to) => {
                    self.drop_link(index, &format!("{} cannot end at {}", a(kind), a(to)));
                }
                Ok((kind, formula)) => (self.links[index].part.kind, self.links[index].formula) = (kind, formula),
                Err(why) => self.drop_link(index, &format!("{} cannot be read: {why}", excerpt(text))),
            }
            if self.links[index].fate != Fate::Dropped {
                speller.notes.into_iter().for_each(|note| self.note_link(index, note));
            }
        }
        for index in 0..self.links.len() {
            let link = &self.links[index];
            let aims_at_every =
                link.fate == Fate::Kept && link.part.kind == Kind::Modifier && link.formula.ends_with('i');
            if aims_at_every && !matches!(link.to, Some(to @ End::Link(_)) if self.kind(to) == Kind::Flow) {
                self.drop_link(index, "only a flow has an interval to modify");
            }
        }
    }

    /// Sets a flow's `every`, and gives its formula.
    fn flow_formula(&mut self, index: usize, text: &str, from: Kind, speller: &mut Speller) -> String {
        let mut every = self.links[index].interval.take();
        let (part, is_branch) = (&mut self.links[index].part, from == Kind::Gate);
        let mark = if self.is_classic && !is_branch && !text.contains('|') {
            '/'
        } else {
            '|'
        };
        let mut text = text;
        if let Some((amount, interval)) = text.split_once(mark).filter(|(_, interval)| !interval.starts_with('|')) {
            speller.notes.push("the interval in its formula is now `every`".into());
            (text, every) = (amount.trim(), Some(interval.trim().to_owned()));
        }
        match every.as_deref().map(|every| (every, speller.formula(every))) {
            Some((_, Ok(every))) if every != "1" && every != "0" => part.fields.every = Some(every.as_str().into()),
            Some((every, Err(why))) => speller
                .notes
                .push(format!("the interval {} is left out: {why}", excerpt(every))),
            _ => {}
        }
        let read = match range(text).filter(|_| self.is_classic) {
            _ if text.is_empty() => Ok(String::new()),
            _ if text.eq_ignore_ascii_case("all") => {
                if from == Kind::Pool {
                    Ok("all".into())
                } else {
                    Err("only a pool can give all".into())
                }
            }
            _ if is_branch => branch(text, speller),
            Some((low, high)) => Ok(format!("randomInt({low}, {})", u64::from(high) + 1)),
            None => speller.amount(text),
        };
        read.unwrap_or_else(|why| {
            speller.notes.push(format!(
                "{} is not a formula ({why}), so it is kept as a label beside the default",
                excerpt(text)
            ));
            part.fields.label.get_or_insert(text.into());
            String::new()
        })
    }
}

fn branch(text: &str, speller: &mut Speller) -> Spelt {
    if text.is_empty() || text.eq_ignore_ascii_case("else") {
        return Ok(text.to_lowercase());
    }
    speller.condition(text).unwrap_or_else(|| speller.share(text))
}

/// A state connection's kind and formula. The kind is `Register` for one that gives a register a variable.
fn state(text: &str, from: Kind, to: Kind, speller: &mut Speller) -> Result<(Kind, String), String> {
    match text {
        "*" => return Ok((Kind::Trigger, text.into())),
        "!" => return Ok((Kind::ReverseTrigger, String::new())),
        _ if from == Kind::Gate && to != Kind::Register => {
            return Ok((Kind::Trigger, branch(text, speller)?));
        }
        _ => {}
    }
    if let Some(condition) = speller.condition(text) {
        return Ok((Kind::Activator, condition?));
    }
    if to == Kind::Register && can_start(Kind::Modifier, from) {
        return Ok((Kind::Register, text.into()));
    }
    if !text.is_empty() {
        return Ok((
            Kind::Modifier,
            if to == Kind::Register {
                String::new()
            } else {
                speller.factor(text)?
            },
        ));
    }
    if can_start(Kind::Modifier, from) && can_end(Kind::Modifier, to) {
        speller
            .notes
            .push("it has no formula, and is read as the modifier `+1`".into());
        return Ok((Kind::Modifier, "+1".into()));
    }
    speller.notes.push("it has no formula, and is read as a trigger".into());
    Ok((Kind::Trigger, "*".into()))
}

/// A kind with its article.
fn a(kind: Kind) -> String {
    let title = kind.title().to_lowercase();
    format!("{} {title}", if title.starts_with(['a', 'e']) { "an" } else { "a" })
}
