//! Tells each connection's kind and formula from its text and its ends.

use std::collections::HashSet;

use super::aims::Aim;
use super::diagram::{Diagram, End, Fate, Reading};
use super::label::split_caption;
use super::math::{Dialect, Speller, Spelt, UnknownName, constant};
use crate::import::report::Remark;
use crate::model::{can_end, can_start};
use crate::scene::Kind;
use crate::text::excerpt;

impl Diagram {
    pub fn read_links(&mut self) {
        for index in 0..self.links.len() {
            let link = &self.links[index];
            match (link.fate, link.from, link.to) {
                (Fate::Kept, Some(from), Some(to)) => self.read_link(index, self.nodes[from].part.kind, self.kind(to)),
                (Fate::Kept, ..) => self.drop_idle_link(index, "it has a loose end"),
                _ => {}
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

    fn read_link(&mut self, index: usize, from: Kind, to: Kind) {
        let dice = self.dice.clone();
        let mut speller = Speller::new(&|_| None, &dice);
        let link = &mut self.links[index];
        let written = std::mem::take(&mut link.formula);
        let (caption, text) = split_caption(&written);
        if !caption.is_empty() {
            link.part.fields.label = Some(caption.into());
            speller.remark(Remark::harmless("the caption in its formula is now its label"));
        }
        if link.reading != Reading::Written {
            speller.unknown_name = UnknownName::CustomVariable;
        }
        let (aim, text) = if self.is_classic && link.part.kind != Kind::Flow {
            Aim::of(text, to)
        } else {
            (None, text)
        };
        let read = match (link.reading, link.part.kind) {
            (Reading::Done, kind) => Ok((kind, text.to_owned())),
            (_, Kind::Flow) => Ok((Kind::Flow, self.flow_formula(index, text, from, &mut speller))),
            _ => state(text, from, to, &mut speller),
        };
        let link = &mut self.links[index];
        link.aim = aim.filter(|_| matches!(read, Ok((Kind::Modifier, _))));
        match read {
            Ok((Kind::Register, name)) => {
                link.fate = Fate::Variable;
                link.formula = name;
            }
            Ok((kind, _)) if !can_start(kind, from) => {
                return self.drop_link(index, &format!("{} cannot start at {}", a(kind), a(from)));
            }
            Ok((kind, _)) if !can_end(kind, to) && link.aim.is_none() => {
                return self.drop_link(index, &format!("{} cannot end at {}", a(kind), a(to)));
            }
            Ok((kind, formula)) => {
                link.part.kind = kind;
                link.formula = formula;
            }
            Err(why) => return self.drop_link(index, &format!("{} cannot be read: {why}", excerpt(text))),
        }
        for remark in self.take_findings(speller.found) {
            self.note_link(index, remark);
        }
    }

    /// Sets a flow's `every` and `shuffle`, and gives its formula.
    fn flow_formula(&mut self, index: usize, text: &str, from: Kind, speller: &mut Speller) -> String {
        let link = &mut self.links[index];
        let (mut every, fields, is_branch) = (link.interval.take(), &mut link.part.fields, from == Kind::Gate);
        let mark = if self.is_classic && !is_branch && !text.contains('|') {
            '/'
        } else {
            '|'
        };
        let mut text = text;
        if let Some((amount, interval)) = text.split_once(mark).filter(|(_, interval)| !interval.starts_with('|')) {
            speller.remark(Remark::harmless("the interval in its formula is now `every`"));
            text = amount.trim();
            every = Some(interval.trim().to_owned());
        }
        match every.as_deref().map(|every| (every, speller.formula(every))) {
            Some((_, Ok(every))) if every != "1" && every != "0" => fields.every = Some(every.as_str().into()),
            Some((every, Err(why))) => speller.remark(Remark::changes(
                format!("the interval {} is left out ({why})", excerpt(every)),
                "it moves tokens on every use",
            )),
            _ => {}
        }
        if let Some(amount) = text.strip_prefix("draw").filter(|_| self.is_classic) {
            fields.shuffle = true;
            text = amount.trim();
        }
        fields.shuffle &= from == Kind::Pool;
        if fields.shuffle && fields.fractional {
            fields.shuffle = false;
            speller.remark(Remark::changes(
                "parts of a token cannot be shuffled",
                "it takes the newest tokens first",
            ));
        }
        let read = match text {
            "" => Ok(String::new()),
            _ if text.eq_ignore_ascii_case("all") && from == Kind::Pool => Ok("all".into()),
            _ if text.eq_ignore_ascii_case("all") => Err("only a pool can give all".into()),
            _ if is_branch => branch(text, speller),
            _ if link.reading == Reading::MathJs => {
                speller.dialect = Dialect::MathJs;
                // Bare, a percentage at the end would make it a chance.
                let bracketed = |amount: String| {
                    if amount.ends_with('%') {
                        format!("({amount})")
                    } else {
                        amount
                    }
                };
                speller.formula(text).map(bracketed)
            }
            _ => speller.amount(text),
        };
        read.unwrap_or_else(|why| {
            let what = format!("{} is not a formula ({why}), and is kept as a label", excerpt(text));
            speller.remark(Remark::changes(what, "its formula is 1"));
            fields.label.get_or_insert(text.into());
            String::new()
        })
    }

    /// Mends and remarks on what depends on a connection's neighbours.
    pub fn review_links(&mut self) {
        let (_, outputs) = self.flows();
        let kept = self.ranked();
        let modifiers = kept
            .iter()
            .map(|index| &self.links[*index])
            .filter(|link| link.part.kind == Kind::Modifier);
        let modified: HashSet<_> = modifiers.filter_map(|link| link.to).collect();
        let can_give = |diagram: &Self, node: usize| {
            matches!(diagram.nodes[node].part.kind, Kind::Pool | Kind::TokenDelay) && !outputs[node].is_empty()
        };
        for index in kept {
            let link = &self.links[index];
            if let (Reading::AnyChange, Some(from)) = (link.reading, link.from)
                && (can_give(self, from) || modified.contains(&End::Node(from)))
            {
                let what = "`any-change` now fires only when its origin's inputs deliver";
                self.note_link(
                    index,
                    Remark::changes(what, "it misses what the origin gives away or gets from a modifier"),
                );
            }
            let link = &self.links[index];
            let Some((_, to)) = link.flow_ends() else { continue };
            if link.is_instant {
                let what = "an instantaneous transfer is an ordinary flow here";
                let remark = match can_give(self, to) {
                    true => Remark::changes(what, "its tokens can go on only in the next step"),
                    false => Remark::harmless(what),
                };
                self.note_link(index, remark);
            }
            let formula = &mut self.links[index].formula;
            if !modified.contains(&End::Link(index)) && constant(formula).is_some_and(|amount| amount < 0.0) {
                let zero = if formula.ends_with('%') { "0%" } else { "0" };
                let old = excerpt(&std::mem::replace(formula, zero.into()));
                self.note_link(
                    index,
                    Remark::harmless(format!("{old} is below 0 and moves nothing, so it is written 0")),
                );
            }
        }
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
    match to {
        Kind::Register if can_start(Kind::Modifier, from) => Ok((Kind::Register, text.into())),
        Kind::Register if !text.is_empty() => Ok((Kind::Modifier, String::new())),
        _ if !text.is_empty() => Ok((Kind::Modifier, speller.factor(text)?)),
        _ if can_start(Kind::Modifier, from) && can_end(Kind::Modifier, to) => {
            speller.remark(Remark::assumed("it has no formula, and is read as the modifier `+1`"));
            Ok((Kind::Modifier, "+1".into()))
        }
        _ => {
            speller.remark(Remark::assumed("it has no formula, and is read as a trigger"));
            Ok((Kind::Trigger, "*".into()))
        }
    }
}

/// A kind with its article.
fn a(kind: Kind) -> String {
    let title = kind.title().to_lowercase();
    format!("{} {title}", if title.starts_with(['a', 'e']) { "an" } else { "a" })
}
