//! The runs of one scenario, summed up.

use std::borrow::Cow;
use std::ops::Range;

use bevy::platform::collections::HashMap;
use bevy::platform::hash::FixedHasher;
use indexmap::{IndexMap, IndexSet};

use super::accumulator::Accumulator;
use super::natural::natural_key;
use super::ratio::Ratio;
use super::statistic::Sample;
use super::warnings::Raised;
use super::{Bin, Check, Kept, Outcome, Statistic, SummaryWarning};
use crate::engine::ExtraName;
use crate::model::{Column, Model, Query, grouped};

/// A measure that is asked for may be absent in one run of this many, with no warning.
const RUNS_PER_ABSENCE: u64 = 20;

/// Every measure and warning of a scenario, across its runs.
#[derive(Clone, Debug, Default)]
pub struct Summary {
    /// How many runs it holds.
    pub runs: u64,
    /// HASH's `process_data`, from the first run.
    pub process_data: Option<serde_json::Value>,
    first_run: u64,
    is_random: bool,
    /// The measures that every run has, in the order of a run's values.
    pub(super) regular: IndexMap<String, Accumulator, FixedHasher>,
    /// Those that only some runs have.
    pub(super) extras: IndexMap<String, Extra, FixedHasher>,
    /// The pooled measures, which are these ratios and not the means of the runs' own.
    pub(super) ratios: HashMap<String, Ratio>,
    /// The measures that the scene or a flag asks for by name.
    named: IndexSet<String>,
    raised: Raised,
    lints: Vec<SummaryWarning>,
}

#[derive(Clone, Debug)]
pub(super) struct Extra {
    pub name: ExtraName,
    values: Accumulator,
}

impl Summary {
    pub(super) fn new(model: &Model) -> Self {
        let lints = model.warnings.iter().map(|lint| SummaryWarning {
            code: lint.warning.unwrap_or_default().into(),
            message: lint.message.clone(),
            runs: 0,
        });
        let names = model.measure_names().into_iter();
        let own = model.measures.iter().map(|named| named.name.as_str());
        let expected = model.expectations().iter().flat_map(Query::reads).map(|read| read.0);
        Self {
            is_random: model.is_random(),
            regular: names.map(|name| (name, Accumulator::default())).collect(),
            named: own
                .chain(expected)
                .chain(model.key_figures().iter().map(String::as_str))
                .map(str::to_owned)
                .collect(),
            lints: lints.collect(),
            ..Self::default()
        }
    }

    /// Adds the run that follows the last one.
    pub(super) fn add(&mut self, outcome: &Outcome) {
        let Outcome { run, result, .. } = outcome;
        if self.runs == 0 {
            self.first_run = *run;
        }
        for (values, value) in self.regular.values_mut().zip(&result.values) {
            if let Some(value) = value {
                values.add(*value, *run);
            }
        }
        for extra in &result.extras {
            let values = self.extra_mut(&extra.name);
            if let Some(value) = extra.value {
                values.add(value, *run);
            }
        }
        for ratio in &result.ratios {
            self.ratios.entry_ref(&ratio.name).or_default().add(ratio.parts);
        }
        self.runs += 1;
        self.raised.add(result);
        if result.process_data.is_some() {
            self.process_data.clone_from(&result.process_data);
        }
    }

    /// The values of a measure that only some runs have. The runs that lacked it are added only now, all at once.
    fn extra_mut(&mut self, name: &ExtraName) -> &mut Accumulator {
        let place = self.extras.get_index_of(&name.text).unwrap_or_else(|| {
            let extra = Extra {
                name: name.clone(),
                values: Accumulator::default(),
            };
            self.extras.insert_full(name.text.clone(), extra).0
        });
        let runs = self.indices();
        let values = &mut self.extras[place].values;
        if name.counts_from_zero {
            values.add_runs(0.0, runs.start + values.moments.n..runs.end);
        }
        values
    }

    fn unseen(&self, counts_from_zero: bool) -> Accumulator {
        let mut values = Accumulator::default();
        if counts_from_zero {
            values.add_runs(0.0, self.indices());
        }
        values
    }

    fn indices(&self) -> Range<u64> {
        self.first_run..self.first_run + self.runs
    }

    /// Lists these measures, which include its own, in this order. It is called after the last run.
    pub(super) fn list_extras(&mut self, names: &IndexSet<ExtraName>) {
        for name in names {
            self.extra_mut(name);
        }
        self.extras
            .sort_by_cached_key(|_, extra| names.get_index_of(&extra.name));
    }

    /// Frees what only a histogram needs, and all measures but some. It is called after the last run.
    ///
    /// What is kept moves to a new allocation. Shrunk in place, it would leave a gap just too small for the next
    /// scenario's measures, and a large sweep would hold ten times the memory that it uses.
    pub(super) fn settle(&mut self, kept: &Kept) {
        let own: Vec<_> = self.extra_names().cloned().collect();
        for name in own.iter().filter(|name| kept.has(&name.text)) {
            self.extra_mut(name).settle();
        }
        self.extras.retain(|_, extra| kept.has(&extra.name.text));
        self.extras = self.extras.drain(..).collect();
        self.regular
            .retain(|name, _| kept.has(name) || self.named.contains(name));
        self.regular = self.regular.drain(..).collect();
        self.regular.values_mut().for_each(Accumulator::settle);
        self.raised.settle();
        self.process_data.take_if(|_| *kept != Kept::All);
    }

    /// The names of the measures that every run has, in the order of a run's values.
    pub(crate) fn regular_names(&self) -> impl Iterator<Item = &str> {
        self.regular.keys().map(String::as_str)
    }

    /// Notes that a measure has been asked for, so that there is a warning if many runs lack it.
    pub fn note_named(&mut self, name: &str) {
        self.named.insert(name.to_owned());
    }

    fn sample(&self) -> Sample {
        Sample {
            runs: self.runs,
            is_random: self.is_random,
        }
    }

    fn values(&self, name: &str) -> Option<&Accumulator> {
        self.regular.get(name).or_else(|| Some(&self.extras.get(name)?.values))
    }

    /// The name of every measure: the scene's own first, then each element's.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.regular.keys().chain(self.extras.keys()).map(String::as_str)
    }

    /// The measures that only some runs may have: those of a value of `by`, or of a created agent.
    pub(crate) fn extra_names(&self) -> impl Iterator<Item = &ExtraName> {
        self.extras.values().map(|extra| &extra.name)
    }

    /// Every measure, in the order of [`Summary::names`].
    pub fn measures(&self) -> impl Iterator<Item = (&str, Statistic)> {
        let extras = self.extras.iter().map(|(name, extra)| (name, &extra.values));
        let all = self.regular.iter().chain(extras);
        all.map(|(name, values)| {
            (
                name.as_str(),
                self.pooled(name).unwrap_or_else(|| values.statistic(self.sample())),
            )
        })
    }

    /// Whether it has a measure of this name.
    pub fn has(&self, name: &str) -> bool {
        self.values(name).is_some()
    }

    /// One measure.
    pub fn get(&self, name: &str) -> Option<Statistic> {
        self.pooled(name)
            .or_else(|| Some(self.values(name)?.statistic(self.sample())))
    }

    fn pooled(&self, name: &str) -> Option<Statistic> {
        Some(Statistic::of_ratio(self.ratios.get(name)?, self.sample()))
    }

    /// A measure that a formula reads, which may be of a value of `by` that no run saw.
    pub(crate) fn read(&self, name: &str) -> Statistic {
        self.get(name).unwrap_or_else(|| self.read_unseen(name))
    }

    /// As [`Summary::read`], but quick, and with no percentiles. It may be called between runs.
    pub(super) fn read_moments(&self, name: &str) -> Statistic {
        let Some(values) = self.values(name) else {
            return self.read_unseen(name);
        };
        let mut statistic = (self.pooled(name)).unwrap_or_else(|| values.without_percentiles(self.sample()));
        if statistic.absences() > 0 && self.extras.get(name).is_some_and(|extra| extra.name.counts_from_zero) {
            statistic.moments.add(0.0, statistic.absences());
        }
        statistic
    }

    fn read_unseen(&self, name: &str) -> Statistic {
        self.unseen(is_zero_if_unseen(name)).statistic(self.sample())
    }

    /// One column of one measure.
    pub fn column(&self, name: &str, column: Column) -> Option<f64> {
        match column {
            Column::Percentile(_) => self.read(name).get(column),
            _ => self.read_moments(name).get(column),
        }
    }

    /// A measure's mean across runs.
    pub fn mean(&self, name: &str) -> Option<f64> {
        self.column(name, Column::Mean)
    }

    /// A measure's histogram across runs, with at most this many bars.
    pub fn histogram(&self, name: &str, bars: usize) -> Vec<Bin> {
        let values = self.values(name).filter(|_| !self.ratios.contains_key(name));
        values.map_or_else(Vec::new, |values| values.histogram(bars.max(1)))
    }

    /// The warnings of the runs, then those of the scene.
    pub fn warnings(&self) -> Vec<SummaryWarning> {
        let partial = self.named.iter().filter_map(|name| self.partial(name));
        let lints = self.lints.iter().map(|lint| SummaryWarning {
            runs: self.runs,
            ..lint.clone()
        });
        self.raised.warnings(self.runs).chain(partial).chain(lints).collect()
    }

    fn partial(&self, name: &str) -> Option<SummaryWarning> {
        let statistic = self.read_moments(name);
        if statistic.absences() * RUNS_PER_ABSENCE <= self.runs {
            return None;
        }
        let message = match statistic.n() {
            0 => format!("`{name}` has no observations in any run."),
            n => format!(
                "`{name}` has a value in only {} of {} runs. Its statistics leave out the others, which may be the \
                 ones that matter most, such as those that had not finished.",
                grouped(n),
                grouped(self.runs)
            ),
        };
        Some(SummaryWarning {
            code: "partial".into(),
            message,
            runs: statistic.absences(),
        })
    }

    /// The value of a formula of means.
    pub fn evaluate(&self, query: &Query) -> Option<f64> {
        self.bound(query).evaluate(|name, column| self.column(name, column))
    }

    /// Tests a condition. One that reads a measure that is absent in over half of the runs is false.
    pub fn check(&self, query: &Query) -> Check {
        Check::new(&self.bound(query), |name| self.read(name))
    }

    /// A formula whose `every` ranges over the values of `by` that these runs have.
    pub(super) fn bound<'a>(&self, query: &'a Query) -> Cow<'a, Query> {
        let mut query = Cow::Borrowed(query);
        if query.each_values().next().is_some() {
            query.to_mut().bind(|block| values_of(block, self.extra_names()));
        }
        query
    }
}

/// The values of a block's `by` among some measures, in the order in which people list them.
pub(super) fn values_of<'a>(block: &str, names: impl Iterator<Item = &'a ExtraName>) -> Vec<&'a str> {
    let own = names.filter(|name| name.element() == block);
    let mut values = Vec::from_iter(own.filter_map(ExtraName::group).collect::<IndexSet<_>>());
    values.sort_by_cached_key(|value| natural_key(value));
    values
}

/// Whether a measure of a value of `by` is 0, rather than absent, in a run that never saw that value.
pub(super) fn is_zero_if_unseen(name: &str) -> bool {
    [".count", ".sum", ".balked", ".reneged"]
        .iter()
        .any(|end| name.ends_with(end))
}
