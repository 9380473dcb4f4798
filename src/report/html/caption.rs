//! Measures in the words of a reader who has not seen the scene's file.

use super::markup::escape;
use crate::experiment::{Interval, Statistic};
use crate::model::{ElementId, Model};
use crate::report::number::{plus_minus, share, short};

/// What a measure's numbers are in.
#[derive(Clone, Copy, PartialEq)]
enum Unit {
    Plain,
    Time,
    Share,
}

const WORDS: [(&str, &str, Unit); 28] = [
    ("through_time.mean", "mean time from start to end", Unit::Time),
    ("through_time.p90", "time within which 90% are through", Unit::Time),
    ("wait_time.mean", "mean total wait", Unit::Time),
    ("wait.mean", "mean wait", Unit::Time),
    ("wait.p90", "wait that 90% stay within", Unit::Time),
    ("wait.max", "longest wait", Unit::Time),
    ("time.mean", "mean time", Unit::Time),
    ("time.p90", "time that 90% stay within", Unit::Time),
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
    ("reached", "runs that reach it", Unit::Share),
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
        let caption = Self::of_chart(model, name);
        Self {
            words: caption.words + if model.find(name).is_some() { ": at the end" } else { "" },
            ..caption
        }
    }

    /// For a formula that is drawn over time.
    pub fn of_chart(model: &Model, name: &'a str) -> Self {
        let label = |owner: &str| Some(label(model, model.find(owner)?));
        let described = WORDS.iter().find_map(|(suffix, words, unit)| {
            Some((
                format!("{}: {words}", label(name.strip_suffix(suffix)?.strip_suffix('.')?)?),
                *unit,
            ))
        });
        let (words, unit) = match (described, name) {
            (Some(described), _) => described,
            (_, "run.steps") => ("Length of the run".into(), Unit::Time),
            (_, "objects.inside") => ("Objects still inside".into(), Unit::Plain),
            _ => (label(name).unwrap_or_else(|| in_words(name)), Unit::Plain),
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

/// An element's label, or else its name in words.
pub(super) fn label(model: &Model, id: ElementId) -> String {
    model
        .element(id)
        .spec
        .label()
        .map(|label| label.text.as_str())
        .map_or_else(|| in_words(model.name(id)), str::to_owned)
}

/// `within_budget` as `Within budget`. A formula stays as it is.
fn in_words(name: &str) -> String {
    if !name.chars().all(|c| c.is_alphanumeric() || c == '_') {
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

pub(super) fn time_unit(model: &Model) -> &str {
    if model.settings.unit.is_empty() {
        "steps"
    } else {
        &model.settings.unit
    }
}
