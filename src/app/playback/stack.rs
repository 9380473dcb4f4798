//! The members of a repeated element or of a `Copy`, and their measures.

use smol_str::SmolStr;

use super::binding::Binding;
use crate::formula::quote_name;
use crate::prelude::{ElementId, Inspector};
use crate::scene::blueprint::ScopeId;
use crate::scene::{Kind, Place};

/// The measures of which a total means something. Of any other, the members' mean is shown.
const ADDITIVE: &str = "count queue inside busy capacity total change fired reached balked reneged interrupted lost \
                        blocked failed down undelivered";

/// The kinds whose measures say most about a copy, in that order, each with that measure.
const TELLING: [(Kind, &str); 10] = [
    (Kind::Service, "queue"),
    (Kind::Resource, "utilization"),
    (Kind::Pool, ""),
    (Kind::End, "reached"),
    (Kind::Register, ""),
    (Kind::Seize, "queue"),
    (Kind::Hold, "inside"),
    (Kind::Delay, "inside"),
    (Kind::TokenDelay, ""),
    (Kind::Sink, "count"),
];

/// What is read of each member.
#[derive(Clone, PartialEq)]
pub(in crate::app) struct Reading {
    /// For a `Copy`, the element within it, by its place in the running model's scene.
    pub inner: Option<Place>,
    /// What follows the element's name in a formula.
    pub suffix: SmolStr,
}

/// What one symbol on the canvas stands for.
pub(in crate::app) struct Stack<'a> {
    binding: &'a Binding,
    place: Place,
    /// The copies, if it is a `Copy`.
    copies: &'a [ScopeId],
}

/// For each part of some paths, whether they differ in it.
fn differing<'a>(mut paths: impl Iterator<Item = &'a str>) -> Vec<bool> {
    let first: Vec<_> = paths.next().into_iter().flat_map(|path| path.split('.')).collect();
    let mut differs = vec![false; first.len()];
    for path in paths {
        for ((differs, part), first) in differs.iter_mut().zip(path.split('.')).zip(&first) {
            *differs |= part != *first;
        }
    }
    differs
}

impl<'a> Stack<'a> {
    pub fn at(binding: &'a Binding, place: Place) -> Self {
        Self {
            binding,
            place,
            copies: binding.copies(place),
        }
    }

    pub fn len(&self) -> usize {
        self.copies.len() + self.binding.members(self.place).len()
    }

    pub fn is_copy(&self) -> bool {
        !self.copies.is_empty()
    }

    fn path(&self, member: usize) -> &'a str {
        let model = &self.binding.model;
        match self.copies.get(member) {
            Some(scope) => &model.blueprint[*scope].path,
            None => model.name(self.binding.members(self.place)[member]),
        }
    }

    /// What tells the members apart, such as `iron` or `north.3`. A number alone gets the name before it.
    pub fn names(&self) -> impl Fn(usize) -> String {
        let differs = differing((0..self.len()).map(|member| self.path(member)));
        move |member| {
            let parts: Vec<_> = self.path(member).split('.').collect();
            let mut own: Vec<_> = (0..parts.len())
                .filter(|part| differs.get(*part) == Some(&true))
                .collect();
            match own[..] {
                [] => own.push(parts.len() - 1),
                [part] if part > 0 && parts[part].parse::<f64>().is_ok() => own.insert(0, part - 1),
                _ => {}
            }
            own.into_iter().map(|part| parts[part]).collect::<Vec<_>>().join(".")
        }
    }

    /// The running elements that are read, of all members.
    pub fn elements(&self, inner: Option<Place>) -> &'a [ElementId] {
        match inner {
            Some(inner) => self.binding.within(self.place, inner),
            None => self.binding.members(self.place),
        }
    }

    /// One reading for each element that a member has, the most telling first.
    pub fn key_readings(&self) -> Vec<Reading> {
        let inners: Vec<_> = match self.is_copy() {
            true => self.binding.contents(self.place).map(Some).collect(),
            false => vec![None],
        };
        let mut seen = [0; TELLING.len()];
        let mut ranked = Vec::new();
        for inner in inners {
            let Some(first) = self.elements(inner).first() else {
                continue;
            };
            let model = &self.binding.model;
            let telling = TELLING.iter().position(|(kind, _)| *kind == model.kind(*first));
            let has = |wanted: &&str| model.aspects(*first).any(|(suffix, _)| suffix == *wanted);
            let usual = ["reached", "inside", "count", "total", "fired"].into_iter().find(has);
            let Some(suffix) = telling.map(|rank| TELLING[rank].1).or(usual) else {
                continue;
            };
            // One of each kind says more than several of one.
            let rank = telling.map_or((usize::MAX, 0), |rank| {
                seen[rank] += 1;
                (seen[rank], rank)
            });
            ranked.push((
                rank,
                Reading {
                    inner,
                    suffix: suffix.into(),
                },
            ));
        }
        ranked.sort_by_key(|(rank, _)| *rank);
        ranked.into_iter().map(|(_, reading)| reading).collect()
    }

    /// Whether the values of several elements are added up, rather than averaged.
    pub fn adds_up(&self, reading: &Reading) -> bool {
        let first = self.elements(reading.inner).first();
        match reading.suffix.as_str() {
            "" => first.is_some_and(|id| self.binding.model.kind(*id) != Kind::Register),
            suffix => ADDITIVE.split_whitespace().any(|additive| additive == suffix),
        }
    }

    fn combined(&self, run: &Inspector, reading: &Reading, elements: &[ElementId]) -> Option<f64> {
        let mut sum = 0.0;
        let mut count = 0.0;
        for value in elements.iter().filter_map(|id| run.measure(*id, &reading.suffix)) {
            sum += value;
            count += 1.0;
        }
        (count > 0.0).then(|| {
            if count == 1.0 || self.adds_up(reading) {
                sum
            } else {
                sum / count
            }
        })
    }

    /// The total or the mean of all members.
    pub fn whole(&self, run: &Inspector, reading: &Reading) -> Option<f64> {
        self.combined(run, reading, self.elements(reading.inner))
    }

    pub fn value(&self, run: &Inspector, reading: &Reading, member: usize) -> Option<f64> {
        let all = self.elements(reading.inner);
        let own = match self.copies.get(member) {
            Some(scope) => {
                let rows = self.binding.model.blueprint[*scope].rows(all.first()?.section);
                &all[all.partition_point(|id| id.row < rows.start)..all.partition_point(|id| id.row < rows.end)]
            }
            None => all.get(member..=member)?,
        };
        self.combined(run, reading, own)
    }

    /// The formula that reads all members, such as `lane.*.pay.queue`.
    pub fn formula(&self, reading: &Reading) -> Option<String> {
        let model = &self.binding.model;
        let paths = self.elements(reading.inner).iter().map(|id| model.name(*id));
        let parts = paths.clone().next()?.split('.').zip(differing(paths));
        let spelt = parts.map(|(part, differs)| match part {
            _ if differs => "*".to_owned(),
            number if number.bytes().all(|digit| digit.is_ascii_digit()) => number.to_owned(),
            name => quote_name(name),
        });
        let suffix = Some(reading.suffix.to_string()).filter(|suffix| !suffix.is_empty());
        Some(spelt.chain(suffix).collect::<Vec<_>>().join("."))
    }
}
