//! Advice on a name in a formula that stands for nothing. What it offers must load.

use super::scope::{Names, Reach};
use super::*;
use crate::formula::{self, quote_path};
use crate::scene::blueprint::RepeatId;

impl Names<'_> {
    /// Offers the measure of an element that was likely meant, or else lists those that it has.
    pub(super) fn other_measure(&self, id: ElementId, name: &[&str], rest: &[&str]) -> Option<String> {
        let (element, suffix) = (&name[..name.len() - rest.len()], rest.join("."));
        let whole = |suffix: &str| quote_path(&[element, &[suffix]].concat().join("."));
        let all = self.model.aspects(id).map(|entry| entry.0);
        let all: Vec<&str> = all
            .filter(|suffix| !suffix.is_empty() && self.accepts(&whole(suffix)))
            .collect();
        let mean = format!("{suffix}.mean");
        let meant = all.iter().find(|known| **known == mean);
        if let Some(meant) = meant.or_else(|| formula::nearest(&suffix, &all)) {
            return Some(format!("did you mean `{}`?", whole(meant)));
        }
        let mut words: Vec<&str> = all.iter().filter_map(|suffix| suffix.split('.').next()).collect();
        words.dedup();
        words.truncate(30);
        let example = whole(all.first()?);
        Some(format!("its measures are {}, as in `{example}`", words.join(", ")))
    }

    /// The fault of a name that stops at a copy or an agent.
    pub(super) fn not_a_value(&self, scope: ScopeId, name: &[&str]) -> (String, Option<String>) {
        let blueprint = &self.model.blueprint;
        let what = if blueprint[scope].copy.is_some() {
            "a copy"
        } else {
            "an agent"
        };
        let mut inner: Vec<_> = blueprint.names_in(scope).take_while(|_| self.suggests).collect();
        inner.sort_unstable();
        let whole = inner
            .iter()
            .take(100)
            .map(|inner| quote_path(&[name, &[inner]].concat().join(".")));
        let example = whole.into_iter().find(|whole| self.accepts(whole));
        let help = example.map(|example| format!("name something within it, as in `{example}`"));
        (
            format!("`{}` is {what}, which has no value of its own", name.join(".")),
            help,
        )
    }

    /// The fault of a name that stops at a repeated element, with `rest` left over.
    pub(super) fn not_one_member(&self, repeat: RepeatId, name: &[&str], rest: &[&str]) -> (String, Option<String>) {
        let group = &name[..name.len() - rest.len()];
        let all = quote_path(&[group, &["*"], rest].concat().join("."));
        let group = quote_path(&group.join("."));
        if rest.is_empty() || (self.suggests && self.accepts(&format!("mean({all} + 0)"))) {
            let help = format!(
                "`{all}` is the list of them, as in `sum({all})`, and `{group}.{{each.name}}` a member's partner"
            );
            return (
                format!("`{group}` has many members, but this needs one value"),
                Some(help),
            );
        }
        let members = &self.model.blueprint[repeat].members;
        let listed: Vec<_> = (0..members.len().min(12)).map(|index| members.name(index)).collect();
        let more = if members.len() > listed.len() { ", …" } else { "" };
        let known = format!("the members of `{group}` are {}{more}", listed.join(", "));
        let near = self.nearest_name(name).map(|near| format!("did you mean `{near}`?"));
        let help = near.or((!members.is_empty()).then_some(known));
        (format!("there is no member `{}`", name.join(".")), help)
    }

    /// Whether a formula that is just this name would load here.
    fn accepts(&self, name: &str) -> bool {
        let mut names = Names::new(self.model, self.context, self.reach);
        names.suggests = false;
        formula::parse(name).is_ok_and(|ast| formula::compile(&ast, &mut names).is_ok())
    }

    /// The name that differs from this one by a slip in its start, and that would load here.
    pub(super) fn nearest_name(&self, name: &[&str]) -> Option<String> {
        const MOST_TRIES: usize = 8;
        if !self.suggests {
            return None;
        }
        let blueprint = &self.model.blueprint;
        let stuck = blueprint.lookup_all(self.context.scope, name).into_iter().next();
        let place = stuck.map_or(0, |(_, rest)| name.len() - rest.len());
        let mut candidates: Vec<SmolStr> = match stuck {
            _ if place == name.len() => return None,
            Some((Symbol::Scope(scope), _)) => blueprint.names_in(scope).map(SmolStr::from).collect(),
            Some((Symbol::Repeat(repeat), _)) => {
                let members = &blueprint[repeat].members;
                (0..members.len()).map(|index| members.name(index)).collect()
            }
            Some(_) => return None,
            None => {
                let declared = blueprint
                    .outward(self.context.scope)
                    .flat_map(|scope| blueprint.names_in(scope));
                declared.chain(scene::BUILT_IN_NAMES).map(SmolStr::from).collect()
            }
        };
        candidates.sort_unstable();
        for _ in 0..MOST_TRIES {
            let near = formula::nearest(name[place], &candidates)?.clone();
            let whole = quote_path(
                &[&name[..place], &[near.as_str()], &name[place + 1..]]
                    .concat()
                    .join("."),
            );
            if self.accepts(&whole) {
                return Some(whole);
            }
            candidates.retain(|candidate| *candidate != near);
        }
        None
    }

    pub(super) fn unknown(&self, name: &[&str], meant: Option<String>) -> (String, Option<String>) {
        let full = name.join(".");
        if name[0] == "each" {
            let help =
                "it is known in an element that has `each`; a template gets it through the `params` of its `Copy`";
            return (format!("there is no `{full}` here"), Some(help.to_owned()));
        }
        let as_field =
            (self.reach == Reach::Object).then(|| format!("an object's field is `obj.{full}`, and text is '{full}'"));
        (
            format!("there is no name `{full}`"),
            meant
                .filter(|meant| self.suggests && self.accepts(meant))
                .map(|meant| format!("did you mean `{meant}`?"))
                .or(as_field)
                .or_else(|| self.owner_of(&full)),
        )
    }

    /// Suggests a whole name for a measure that was written without its element, such as `wait`.
    fn owner_of(&self, measure: &str) -> Option<String> {
        let wanted = [measure.to_owned(), format!("{measure}.mean")];
        let mut all = (self.reach == Reach::Summary && self.suggests)
            .then(|| self.model.measure_names())?
            .into_iter();
        let whole = all.find(|name| {
            wanted
                .iter()
                .any(|end| name.strip_suffix(end).is_some_and(|owner| owner.ends_with('.')))
                && self.accepts(&quote_path(name))
        })?;
        Some(format!(
            "a measure starts with its element's name, as in `{}`",
            quote_path(&whole)
        ))
    }
}
