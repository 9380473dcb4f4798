//! What version 2 of machinations.io's files adds: connections that name their type, and resources with names.

use std::collections::{HashMap, HashSet};

use super::diagram::{BLACK, Link, Reading};
use super::label::percentage;
use super::xml::{self, Tag, child, text, word};
use crate::import::report::{Remark, Report};
use crate::scene::Kind;
use crate::text::excerpt;

const COMPARISONS: [(&str, &str); 6] = [
    ("greaterthan", ">"),
    ("greaterorequal", ">="),
    ("lessthan", "<"),
    ("lessorequal", "<="),
    ("equal", "=="),
    ("notequal", "!="),
];
/// What `*` does, for the report.
const TRIGGER: &str = "a trigger that fires when all of its origin's inputs have delivered";
/// The resource of tokens that were given none.
const DEFAULT_RESOURCE: &str = "graphite";

/// A connection that has a `formulaType`.
pub struct Typed<'a> {
    pub cell: Tag<'a>,
    /// The kind of node that it starts at.
    pub from: Option<Kind>,
    /// For what is said once about the whole file.
    pub report: &'a mut Report,
    /// For what is said about this connection.
    pub remarks: &'a mut Vec<Remark>,
}

impl Typed<'_> {
    /// Gives a link the text that version 1 has for the same meaning. It fails, with the reason, if there is none.
    pub fn spell(&mut self, link: &mut Link) -> Result<(), String> {
        let [form, variant] = ["formulaType", "formulaTypeParams"].map(|attribute| word(self.cell, attribute));
        link.formula = match (form.as_str(), variant.as_str()) {
            ("number", _) => self.number(),
            ("formula", _) => {
                link.reading = Reading::MathJs;
                if !link.part.fields.fractional {
                    self.assume(
                        "a `formula` with no `allowDecimals` moves whole tokens, and carries what is left over",
                    );
                }
                self.value_or("")
            }
            ("chance", _) | ("sortingtrigger", "chance") => self.chance(),
            ("all", _) => "all".into(),
            ("weights", _) => self.value_or("1"),
            ("dice" | "diceroll", _) => {
                self.assume("`dice` has the number of dice in `formulaValue`, and their faces in `formulaValue2`");
                format!("{}D{}", self.value_or("1"), self.second().unwrap_or("6".into()))
            }
            ("between", _) | ("condition" | "sortingtrigger", "between") => {
                self.assume("`between` holds from `formulaValue` to `formulaValue2`, with both ends");
                let high = self.second().ok_or("its range has no `formulaValue2`")?;
                format!("{}..{high}", self.value_or("0"))
            }
            ("variable", _) => self.value_or(""),
            ("modifyvalue", _) if self.from == Some(Kind::Gate) => return Err("a gate has no value to pass on".into()),
            ("modifyvalue", "overwrite") => self.inferred(
                "overwrite",
                "the modifier `=`, which copies the origin's value",
                "=".into(),
            ),
            ("modifyvalue", "addchange") => {
                let factor = self.value_or("1");
                let sign = if factor.starts_with(['+', '-']) { "" } else { "+" };
                self.inferred(
                    "add-change",
                    "a modifier that adds its value, or else 1, for each unit of change",
                    format!("{sign}{factor}"),
                )
            }
            ("condition" | "sortingtrigger", variant)
                if let Some((_, sign)) = COMPARISONS.iter().find(|entry| entry.0 == variant) =>
            {
                let name = text(self.cell, "formulaTypeParams").unwrap_or_default();
                self.inferred(
                    name,
                    &format!("the condition `{sign}x`"),
                    format!("{sign}{}", self.value_or("0")),
                )
            }
            ("trigger", variant) => self.trigger(variant, link)?,
            ("sortingtrigger", "weights" | "") => {
                self.assume("a `sorting-trigger` is a branch of its gate, whose weight is its value or else 1");
                self.value_or("1")
            }
            _ => self.unknown(link.part.kind)?,
        };
        Ok(())
    }

    fn number(&mut self) -> String {
        let value = self.value_or("");
        if value.is_empty() {
            self.assume("a `number` with no value is 1");
        } else if value.eq_ignore_ascii_case("all") {
            self.assume("a `number` whose value is `all` moves all");
        }
        value
    }

    fn chance(&mut self) -> String {
        if let Some(second) = self.second().filter(|second| second.parse() != Ok(1.0)) {
            let what = format!(
                "its `formulaValue2` {} may be a number of tokens, but is left out",
                excerpt(&second)
            );
            self.remarks.push(Remark::changes(what, "each success moves one"));
        }
        if text(self.cell, "formulaValue").is_none() {
            self.remarks
                .push(Remark::assumed("its chance has no value, and is read as 100%"));
        }
        percentage(self.value_or("100").trim_end_matches('%').trim_end())
    }

    fn trigger(&mut self, variant: &str, link: &mut Link) -> Result<String, String> {
        Ok(match variant {
            "anychange" => {
                link.reading = Reading::AnyChange;
                self.inferred("any-change", TRIGGER, "*".into())
            }
            "receivingresource" => self.inferred("receiving-resource", TRIGGER, "*".into()),
            "failedaction" => self.inferred(
                "failed-action",
                "a trigger that fires when its origin pulls and falls short",
                "!".into(),
            ),
            // These give at the moment at which they raise their triggers.
            "sendingresource"
                if matches!(
                    self.from,
                    Some(Kind::TokenSource | Kind::Gate | Kind::Converter | Kind::Trader)
                ) =>
            {
                self.remarks
                    .push(Remark::assumed("`sending-resource` fires whenever its origin acts"));
                "*".into()
            }
            "sendingresource" => {
                return Err("no trigger of a scene fires when its origin gives, as `sending-resource` does".into());
            }
            "givenchance" => {
                link.reading = Reading::ByChance;
                let what = "`given-chance` fires when `*` would, with its value as the percentage";
                self.remarks.push(Remark::assumed(what));
                self.chance()
            }
            _ => return Err(format!("{} is not known", self.type_name())),
        })
    }

    fn unknown(&mut self, kind: Kind) -> Result<String, String> {
        let (value, what) = (self.value_or(""), format!("{} is not known", self.type_name()));
        // A bare number means nothing without its type, where `25%` or `>3` speak for themselves.
        if !value.is_empty() && value.parse::<f64>().is_err() {
            self.remarks.push(Remark::assumed(format!(
                "{what}, and its value {} is read as written",
                excerpt(&value)
            )));
            return Ok(value);
        }
        if kind != Kind::Flow {
            return Err(what);
        }
        self.remarks.push(Remark::changes(
            what,
            format!("it has the default formula in place of {}", excerpt(&value)),
        ));
        Ok(String::new())
    }

    fn type_name(&self) -> String {
        let form = excerpt(text(self.cell, "formulaType").unwrap_or_default());
        match text(self.cell, "formulaTypeParams") {
            Some(variant) => format!("the formulaType {form} with {}", excerpt(variant)),
            None => format!("the formulaType {form}"),
        }
    }

    fn value_or(&self, default: &str) -> String {
        let value = text(self.cell, "formulaValue").or(text(self.cell, "formula"));
        value.map_or(default.into(), xml::plain)
    }

    fn second(&self) -> Option<String> {
        text(self.cell, "formulaValue2").map(xml::plain)
    }

    fn inferred(&mut self, form: &str, meaning: &str, formula: String) -> String {
        self.assume(&format!("{} is read as {meaning}", excerpt(form)));
        formula
    }

    fn assume(&mut self, what: &str) {
        self.report.general(Remark::assumed(what));
    }
}

/// The colour of each resource that the file declares. No two have the same, since it is all that tells tokens apart.
#[derive(Default)]
pub struct Resources<'a>(HashMap<&'a str, String>);

impl<'a> Resources<'a> {
    pub fn read(model: Tag<'a>, report: &mut Report) -> Self {
        let mut resources = Self::default();
        let (mut taken, mut spare) = (HashSet::from([BLACK.to_owned()]), 0x80_8080_u32);
        for tag in child(model, "resources").iter().flat_map(Tag::children) {
            let Some(name) = text(tag, "name") else { continue };
            if ["name", "displayName"]
                .iter()
                .any(|attribute| word(tag, attribute) == DEFAULT_RESOURCE)
            {
                resources.0.insert(name, BLACK.into());
                continue;
            }
            let shown = text(tag, "displayName").unwrap_or(name);
            let mut color = xml::named_color(Some(shown), text(tag, "color"));
            while !taken.insert(color.clone()) {
                spare += 1;
                color = format!("#{spare:06x}");
            }
            report.about(
                shown,
                Remark::harmless(format!("this resource is the colour `{color}`")),
            );
            resources.0.insert(name, color);
        }
        resources
    }

    pub fn color(&self, name: &str) -> String {
        match self.0.get(name) {
            Some(color) => color.clone(),
            None if name.eq_ignore_ascii_case(DEFAULT_RESOURCE) => BLACK.into(),
            None => xml::color(name),
        }
    }
}
