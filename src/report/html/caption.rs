//! Measures in the words of a reader who has not seen the scene's file.

use super::markup::escape;
use crate::experiment::{Interval, Statistic};
use crate::model::{ElementId, Model, ScopeId, Symbol};
use crate::report::number::{plus_minus, share, short};
use crate::report::table::time_unit;

/// What a measure's numbers are in.
#[derive(Clone, Copy, PartialEq)]
enum Unit {
    Plain,
    Time,
    Share,
}

#[derive(Clone, Copy, PartialEq)]
enum Use {
    Measure,
    Chart,
}

const WORDS: &[(&str, &str, Unit)] = &[
    ("through_time.mean", "mean time from start to end", Unit::Time),
    ("through_time.p90", "time within which 90% are through", Unit::Time),
    ("wait_time.mean", "mean total wait", Unit::Time),
    ("wait.mean", "mean wait", Unit::Time),
    ("wait.p90", "wait that 90% stay within", Unit::Time),
    ("wait.max", "longest wait", Unit::Time),
    ("time.mean", "mean time", Unit::Time),
    ("time.p90", "time that 90% stay within", Unit::Time),
    ("time", "when it is reached", Unit::Time),
    ("value.mean", "mean value", Unit::Plain),
    ("blocked.mean", "mean number blocked", Unit::Plain),
    ("setup.count", "changeovers", Unit::Plain),
    ("failed", "failures", Unit::Plain),
    ("down.mean", "mean number down", Unit::Plain),
    ("change", "change", Unit::Plain),
    ("queue", "queue", Unit::Plain),
    ("queue.mean", "mean queue", Unit::Plain),
    ("queue.max", "longest queue", Unit::Plain),
    ("inside", "number inside", Unit::Plain),
    ("inside.mean", "mean number inside", Unit::Plain),
    ("busy", "in use", Unit::Plain),
    ("capacity", "capacity", Unit::Plain),
    ("utilization", "utilization", Unit::Share),
    ("service_level", "served in time", Unit::Share),
    ("delayed", "had to wait", Unit::Share),
    ("reached", "share that reach it", Unit::Share),
    ("count", "count", Unit::Plain),
    ("balked", "turned away", Unit::Plain),
    ("reneged", "gave up waiting", Unit::Plain),
    ("interrupted", "interrupted", Unit::Plain),
    ("undelivered", "undelivered", Unit::Plain),
    ("fired", "times fired", Unit::Plain),
    ("total", "total", Unit::Plain),
    ("lost", "lost", Unit::Plain),
    ("mean", "mean over time", Unit::Plain),
];

/// A measure or a chart, as it is shown.
pub(super) struct Caption<'a> {
    name: &'a str,
    /// It, in words, or else its name.
    pub words: String,
    /// What its numbers are multiplied by.
    pub scale: f64,
    /// What follows its numbers.
    pub unit: String,
}

impl<'a> Caption<'a> {
    /// For a measure, in which the bare name of an element is its last value.
    pub fn of_measure(model: &Model, name: &'a str) -> Self {
        Self::new(model, name, Use::Measure)
    }

    /// For a formula that is drawn over time.
    pub fn of_chart(model: &Model, name: &'a str) -> Self {
        Self::new(model, name, Use::Chart)
    }

    fn new(model: &Model, name: &'a str, used_as: Use) -> Self {
        let (words, unit) = match name {
            "run.steps" => ("Length of the run".into(), Unit::Time),
            "objects.inside" => ("Objects still inside".into(), Unit::Plain),
            _ => of_element(model, name, used_as).unwrap_or_else(|| (in_words(name), Unit::Plain)),
        };
        let (scale, unit) = match unit {
            Unit::Plain => (1.0, String::new()),
            Unit::Time => (1.0, format!(" {}", time_unit(model))),
            Unit::Share => (100.0, "%".into()),
        };
        Self {
            name,
            words,
            scale,
            unit,
        }
    }

    /// Its words, then its name for those who will look for it in the CSV files.
    pub fn html(&self) -> String {
        let name = if self.words == in_words(self.name) {
            String::new()
        } else {
            format!(" <code>{}</code>", escape(self.name))
        };
        escape(&self.words) + &name
    }

    /// A number of it, with its unit.
    pub fn value(&self, number: Option<f64>) -> String {
        number.map_or_else(|| "–".to_owned(), |number| short(number * self.scale) + &self.unit)
    }

    /// Its mean across runs, with the interval.
    pub fn statistic(&self, statistic: &Statistic) -> String {
        match statistic.interval() {
            Some(Interval { low, high }) if statistic.is_chance() && statistic.runs() > 1 => {
                let [low, high] = [low, high].map(|end| short(share(end).parse().unwrap_or(end) * self.scale));
                format!("{} ({low} to {high})", self.value(statistic.mean()))
            }
            _ => self.interval(statistic.mean(), statistic.half_width()),
        }
    }

    /// A mean of it, with the half-width of its interval.
    pub fn interval(&self, mean: Option<f64>, half_width: Option<f64>) -> String {
        match mean.zip(half_width.filter(|half_width| *half_width > 0.0)) {
            Some((mean, half_width)) => plus_minus(mean * self.scale, half_width * self.scale) + &self.unit,
            None => self.value(mean),
        }
    }
}

/// A measure of an element in words, if it is one that has any.
fn of_element(model: &Model, name: &str, used_as: Use) -> Option<(String, Unit)> {
    let parts: Vec<_> = name.split('.').map(|part| part.trim_matches('`')).collect();
    let (Symbol::Element(id), rest) = *model.blueprint.lookup_all(ScopeId::MAIN, &parts).first()? else {
        return None;
    };
    let path = parts[..parts.len() - rest.len()].join(".");
    // A chart draws the members themselves, and not their mean.
    let owner = match used_as {
        Use::Chart => owner_in_words(model, id, &path.replace(".*", "")),
        Use::Measure => owner_in_words(model, id, &path),
    };
    let known = |suffix: &[&str]| WORDS.iter().find(|entry| entry.0 == suffix.join("."));
    match rest {
        [] if used_as == Use::Measure => Some((owner + ": at the end", Unit::Plain)),
        [] => Some((owner, Unit::Plain)),
        _ if let Some((_, words, unit)) = known(rest) => Some((format!("{owner}: {words}"), *unit)),
        [value, suffix @ ..] if model.aspect(id, &rest.join(".")).is_none() => {
            known(suffix).map(|(_, words, unit)| (format!("{owner} ({value}): {words}"), *unit))
        }
        _ => None,
    }
}

/// An element under a name that results have for it, such as `lane.2.pay` or `lane.*.pay`, in words.
pub(super) fn owner_in_words(model: &Model, id: ElementId, path: &str) -> String {
    let element = model.element(id);
    let mut parts: Vec<_> = path.split('.').filter(|part| *part != "*").collect();
    let words = match element.spec.label() {
        None => in_words(&parts.join(" ")),
        Some(label) => {
            if let Some(own) = parts.iter().rposition(|part| *part == element.name) {
                parts.remove(own);
            }
            match parts.join(" ").replace('_', " ") {
                rest if rest.is_empty() => label.text.to_string(),
                rest => format!("{} ({rest})", label.text),
            }
        }
    };
    words + if path.contains('*') { ", on average" } else { "" }
}

/// `within_budget` as `Within budget`. A formula stays as it is.
fn in_words(name: &str) -> String {
    if !name.chars().all(|c| c.is_alphanumeric() || c == '_' || c == ' ') {
        return name.to_owned();
    }
    let mut letters = name.chars();
    letters
        .next()
        .into_iter()
        .flat_map(char::to_uppercase)
        .chain(letters)
        .collect::<String>()
        .replace('_', " ")
}
