//! Measures in the words and the digits of a reader who has not seen the scene's file.

use super::naming::{Moment, Parts, owner_in_words};
use super::number::{brief, share, with_margin};
use super::unit::Unit;
use super::words::{counted, in_words, plural};
use crate::experiment::{Difference, Interval, Measured, Statistic};
use crate::model::{Model, ScopeId, Symbol};
use crate::scene::blueprint::parts_of;

/// The measures of the run as a whole.
const OF_THE_RUN: [(&str, &str, Unit); 8] = [
    ("run.steps", "Length of the run", Unit::Time),
    ("run.measured", "Length of the run after the warm-up", Unit::Time),
    ("objects.created", "Objects created", Unit::Count),
    ("objects.ended", "Objects ended", Unit::Count),
    ("objects.inside", "Objects still inside", Unit::Count),
    ("objects.inside.mean", "Mean work in progress", Unit::Plain),
    ("objects.inside.min", "Least work in progress", Unit::Count),
    ("objects.inside.max", "Most work in progress", Unit::Count),
];

/// A measure or a chart, as it is shown.
#[derive(Clone, Debug)]
pub(crate) struct Caption {
    pub name: String,
    /// It, in words, or else its name.
    pub words: String,
    pub unit: Unit,
    /// The scene's `unit`.
    step: String,
}

impl Caption {
    /// For a measure of some scenarios, of which there must be one at least.
    pub fn of_measure(all: &[Measured], name: &str) -> Self {
        let model = &all[0].scenario.model;
        let mut caption = Self::new(model, name, Moment::AtTheEnd);
        let is_from_0_to_1 = |measured: &Measured| {
            let mean = measured.summary.mean(name);
            mean.is_none_or(|mean| (0.0..=1.0).contains(&mean))
        };
        if caption.is_percent() && !all.iter().all(is_from_0_to_1) {
            caption.unit = Unit::Plain;
        }
        caption
    }

    /// For a formula that is drawn over time.
    pub fn of_chart(model: &Model, formula: &str) -> Self {
        Self::new(model, formula, Moment::AllAlong)
    }

    /// For a chart of one formula or several, which has their unit if they share one.
    pub fn together(name: &str, mut each: Vec<Self>) -> Self {
        let mut all = each.remove(0);
        let measured = |caption: &Self| caption.words.split_once(": ").map(|(_, what)| what.to_owned());
        let shared = measured(&all).filter(|what| each.iter().all(|one| measured(one).as_ref() == Some(what)));
        for one in each {
            if let Some(what) = &shared {
                all.words.truncate(all.words.len() - what.len() - ": ".len());
            }
            all.words += &format!(", {}", one.words);
            all.unit = if one.unit == all.unit { all.unit } else { Unit::Plain };
        }
        all.name = name.to_owned();
        all
    }

    fn new(model: &Model, name: &str, moment: Moment) -> Self {
        let of_element = |parts: Parts| {
            // A chart draws the members themselves, and not their mean.
            let path = match moment {
                Moment::AllAlong => parts.path.replace(".*", ""),
                Moment::AtTheEnd => parts.path.clone(),
            };
            let mut words = owner_in_words(model, parts.id, &path);
            words.extend(parts.group.as_ref().map(|group| format!(" ({group})")));
            let measured = parts.words_at(model, moment);
            words.extend((!measured.is_empty()).then(|| format!(": {measured}")));
            (words, Unit::of_aspect(parts.aspect))
        };
        let of_entry = || match model.blueprint.lookup_all(ScopeId::MAIN, &parts_of(name)).first() {
            Some((Symbol::Measure(index), [])) => {
                let words = in_words(&name.replace(".*", "").replace('.', " "));
                let average = if name.contains('*') { ", on average" } else { "" };
                Some((words + average, Unit::of_entry(model, *index)))
            }
            _ => None,
        };
        let of_run = OF_THE_RUN.iter().find(|entry| entry.0 == name);
        let known = of_run.map(|(_, words, unit)| ((*words).to_owned(), *unit));
        let known = known
            .or_else(|| Parts::of(model, name).map(of_element))
            .or_else(of_entry);
        let (words, unit) = known.unwrap_or_else(|| (in_words(name), Unit::Plain));
        Self {
            name: name.to_owned(),
            words,
            unit,
            step: model.settings.unit.clone(),
        }
    }

    /// Its name, unless its words say as much.
    pub fn other_name(&self) -> &str {
        if self.words == in_words(&self.name) {
            ""
        } else {
            &self.name
        }
    }

    /// Whether its words or its name have every word of a search, in either case.
    #[cfg(feature = "app")]
    pub fn matches(&self, search: &str) -> bool {
        let own = format!("{} {}", self.words, self.name).to_lowercase();
        search.to_lowercase().split_whitespace().all(|word| own.contains(word))
    }

    fn is_percent(&self) -> bool {
        matches!(self.unit, Unit::Share | Unit::YesOrNo)
    }

    /// What its numbers are multiplied by.
    pub fn scale(&self) -> f64 {
        if self.is_percent() { 100.0 } else { 1.0 }
    }

    /// The title of an axis of it: its words after those of its element, and its unit.
    pub fn axis_title(&self) -> String {
        let what = match self.words.split(": ").collect::<Vec<_>>()[..] {
            [what] | [_, what] => what,
            _ => "value",
        };
        match self.unit {
            Unit::Share | Unit::YesOrNo => format!("{what} (%)"),
            Unit::Time => format!("{what} ({})", plural(&self.step)),
            Unit::Plain | Unit::Count => what.to_owned(),
        }
    }

    fn with_unit(&self, digits: &str) -> String {
        match self.unit {
            Unit::Share | Unit::YesOrNo => format!("{digits}%"),
            Unit::Time => counted(digits, &self.step),
            Unit::Plain | Unit::Count => digits.to_owned(),
        }
    }

    /// A number of it, without its unit. A share that is not all is never 100.
    pub fn digits(&self, number: f64) -> String {
        match self.is_percent() && (0.99..1.0).contains(&number) {
            true => format!("{:.10}", 100.0 * share(number).parse().unwrap_or(number))
                .trim_end_matches('0')
                .trim_end_matches('.')
                .to_owned(),
            false => brief(number * self.scale()),
        }
    }

    /// A number of it, with its unit.
    pub fn value(&self, number: Option<f64>) -> String {
        number.map_or_else(|| "–".to_owned(), |number| self.with_unit(&self.digits(number)))
    }

    /// Whether it is drawn as the share of runs in which it is 1.
    pub fn is_yes_or_no(&self, statistic: &Statistic) -> bool {
        match self.unit {
            Unit::YesOrNo => statistic.is_chance(),
            // What is 1 in every run is more likely a constant than a run of luck.
            Unit::Plain | Unit::Count => statistic.is_chance() && statistic.mean() != Some(1.0),
            Unit::Time | Unit::Share => false,
        }
    }

    /// Its mean across runs, and how far the 95% interval reaches, if at all: `± 0.8`, or `(0% to 11.4%)`.
    pub fn mean_and_margin(&self, statistic: &Statistic) -> [String; 2] {
        let two_digits = |chance: f64| match chance {
            0.9..0.99 => Some((100.0 * chance).round() / 100.0),
            _ => share(chance).parse().ok(),
        };
        match statistic.interval() {
            Some(Interval { low, high }) if self.is_yes_or_no(statistic) && statistic.runs() > 1 => {
                let values = [statistic.mean().unwrap_or_default(), low, high];
                let [mean, low, high] = values.map(|value| self.value(two_digits(value)));
                [mean, format!("({low} to {high})")]
            }
            _ => match statistic.mean() {
                Some(mean) => {
                    let [mean, margin] = self.rounded(mean, statistic.half_width());
                    [self.with_unit(&mean), margin]
                }
                None => [self.value(None), String::new()],
            },
        }
    }

    fn rounded(&self, mean: f64, half_width: Option<f64>) -> [String; 2] {
        // Less than this is only a float's error.
        match half_width.filter(|half_width| *half_width > 1e-12 * mean.abs()) {
            Some(half_width) => {
                let [mean, margin] = with_margin(mean * self.scale(), half_width * self.scale());
                [mean, format!("± {margin}")]
            }
            None => [self.digits(mean), String::new()],
        }
    }

    /// A difference of it with its 95% interval, as in `+1.2 min ± 0.3` or `-4.0 points ± 0.5`.
    pub fn change(&self, difference: &Difference) -> String {
        let [digits, margin] = self.rounded(difference.mean, difference.half_width);
        let change = match self.is_percent() {
            true => counted(&digits, "point"),
            false => self.with_unit(&digits),
        };
        let sign = if difference.mean > 0.0 { "+" } else { "" };
        format!("{sign}{change} {margin}").trim_end().to_owned()
    }
}
