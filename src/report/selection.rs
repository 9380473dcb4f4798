//! Which of the very many measures a reader is shown first.

use indexmap::{IndexMap, IndexSet};

use self::Preference::*;
use crate::experiment::Measured;
use crate::model::{Column, ElementId, Model};
use crate::scene::{Kind, qualified};

/// How many key figures a scene gets that names none.
pub(crate) const HEADLINES: usize = 8;
/// More members or copies than this are shown as their mean, under a name with a star.
const MOST_MEMBERS: usize = 12;
/// The measures that are worth a line for each value of `by`, and for the elements of created agents.
pub(super) const MAIN_EXTRAS: [&str; 8] = [
    "count",
    "share_reneged",
    "wait.mean",
    "through_time.mean",
    "time.mean",
    "value.mean",
    "service_level",
    "utilization",
];
const QUEUES: &[Kind] = &[Kind::Service, Kind::Seize, Kind::Hold];
/// What a manager would ask of a scene that names no key figures, in that order.
const QUESTIONS: [Question; 13] = [
    Question::new(&[Kind::End], "reached", First, 4),
    Question::new(&[Kind::Milestone], "time", First, 3),
    Question::new(QUEUES, "share_reneged", Greatest, 2),
    Question::new(QUEUES, "share_balked", Greatest, 1),
    Question::new(
        &[Kind::Service, Kind::Seize, Kind::Hold, Kind::Sink],
        "service_level",
        Least,
        1,
    ),
    Question::new(&[Kind::Resource], "wait.mean", Greatest, 2),
    Question::new(&[Kind::Sink], "through_time.mean", Busiest, 1),
    Question::new(&[Kind::Resource], "utilization", Greatest, 2),
    Question::new(&[Kind::Sink], "count", Busiest, 1),
    Question::new(&[Kind::Hold, Kind::Join, Kind::Batch], "wait.mean", Greatest, 1),
    Question::new(&[Kind::Pool, Kind::Register], "", Charted, 4),
    Question::new(&[Kind::Resource], "wait.p90", Greatest, 1),
    Question::new(&[Kind::Drain], "total", Greatest, 1),
];
/// The measures that are worth a line for any element that has them, unless they are 0 in every run.
const IF_ANY: [&str; 15] = [
    "wait_time.mean",
    "service_level",
    "balked",
    "share_balked",
    "reneged",
    "share_reneged",
    "interrupted",
    "blocked.mean",
    "setup.count",
    "failed",
    "down.mean",
    "undelivered",
    "lost",
    "time",
    "value.mean",
];

/// A gate has these too.
const IF_ANY_OF_GATE: [&str; 2] = ["fired", "total"];

/// The measures that are always worth a line. The empty one is the element's bare name.
fn always_shown(kind: Kind) -> &'static [&'static str] {
    match kind {
        Kind::Source | Kind::Exit => &["count"],
        Kind::Service | Kind::Seize => &["count", "wait.mean", "wait.p90", "queue.mean", "queue.max"],
        Kind::Sink => &["count", "through_time.mean", "through_time.p90"],
        Kind::Delay => &["count", "inside.mean"],
        Kind::Hold | Kind::Join | Kind::Batch => &["count", "wait.mean", "inside.mean"],
        Kind::TimeMeasureEnd => &["time.mean", "time.p90"],
        Kind::Resource => &["utilization", "wait.mean", "queue.mean"],
        Kind::Pool | Kind::TokenDelay | Kind::Register => &["", "mean"],
        Kind::TokenSource | Kind::Drain | Kind::Trader | Kind::Flow => &["total"],
        Kind::Converter => &["total", "busy.mean"],
        // Only what can be reached, such as an `End`, has this.
        _ => &["reached"],
    }
}

/// The suffixes of all that [`main_measures`] and [`key_figures`] look at, so that runs need keep no others.
pub(crate) fn main_suffixes() -> impl Iterator<Item = &'static str> {
    let always = Kind::ALL.iter().flat_map(|kind| always_shown(*kind)).copied();
    let others = IF_ANY.into_iter().chain(IF_ANY_OF_GATE).chain(MAIN_EXTRAS);
    let asked = QUESTIONS.iter().map(|question| question.suffix);
    IndexSet::<_>::from_iter(always.chain(others).chain(asked)).into_iter()
}

/// One measure of the few elements of some kinds that it says most about.
struct Question {
    kinds: &'static [Kind],
    suffix: &'static str,
    preference: Preference,
    most: usize,
}

/// Which elements answer a [`Question`], where more could.
enum Preference {
    /// Those that come first in the scene.
    First,
    /// Those with the greatest mean of the measure.
    Greatest,
    /// Those with the least.
    Least,
    /// Those that most objects pass.
    Busiest,
    /// Those that the scene charts.
    Charted,
}

impl Question {
    const fn new(kinds: &'static [Kind], suffix: &'static str, preference: Preference, most: usize) -> Self {
        Self {
            kinds,
            suffix,
            preference,
            most,
        }
    }

    /// The names of the measures that answer it. They are in the scene's order, so that they seldom change places.
    fn answers(&self, measured: &Measured, subjects: &[Subject]) -> Vec<String> {
        let (model, summary) = (&measured.scenario.model, &measured.summary);
        let rank = |subject: &Subject| {
            let mean = summary.mean(&subject.measure(self.suffix));
            Some(match self.preference {
                First => 0.0,
                Greatest => -mean?,
                Least => mean?,
                Busiest => -summary.mean(&subject.measure("count"))?,
                Charted => {
                    let mut charts = model.scene.charts.iter();
                    f64::from(!charts.any(|chart| chart.formula.plain() == subject.name))
                }
            })
        };
        let fits = |subject: &Subject| {
            self.kinds.contains(&model.kind(subject.id)) && summary.has(&subject.measure(self.suffix))
        };
        let fitting = subjects.iter().enumerate().filter(|(_, subject)| fits(subject));
        let mut ranked: Vec<_> = fitting
            .filter_map(|(place, subject)| Some((rank(subject)?, place)))
            .collect();
        ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
        ranked.truncate(self.most);
        ranked.sort_by_key(|(_, place)| *place);
        ranked
            .into_iter()
            .map(|(_, place)| subjects[place].measure(self.suffix))
            .collect()
    }
}

/// An element as tables show it: itself, or the mean of many who are alike.
pub(super) struct Subject {
    /// Its name in results, which may have stars.
    pub name: String,
    /// It, or the first of them.
    pub id: ElementId,
}

impl Subject {
    /// The name of one of its measures.
    pub fn measure(&self, suffix: &str) -> String {
        match suffix {
            "" => self.name.clone(),
            _ => format!("{}.{suffix}", self.name),
        }
    }
}

/// Each scope's path, with a star for each member in it. A scope comes after the one around it.
fn starred_scopes(model: &Model) -> Vec<String> {
    let mut paths: Vec<String> = Vec::new();
    for scope in model.blueprint.scopes() {
        paths.push(match scope.copy.zip(scope.parent) {
            Some(((place, member), parent)) => {
                starred(&paths[parent.0 as usize], &model.scene[place].name, member.is_some())
            }
            None => scope.path.to_string(),
        });
    }
    paths
}

fn starred(scope: &str, name: &str, is_member: bool) -> String {
    qualified(scope, name) + if is_member { ".*" } else { "" }
}

/// Every element that has a name, with the members of large groups taken together.
pub(super) fn subjects(model: &Model) -> Vec<Subject> {
    let scopes = starred_scopes(model);
    let mut alike = IndexMap::<String, Vec<ElementId>>::new();
    for id in model.elements().filter(|id| model.aspects(*id).next().is_some()) {
        let context = model.blueprint[id].context;
        let name = starred(
            &scopes[context.scope.0 as usize],
            &model.element(id).name,
            context.member.is_some(),
        );
        alike.entry(name).or_default().push(id);
    }
    let mut subjects = Vec::new();
    for (name, ids) in &alike {
        let own = |id: &ElementId| Subject {
            name: model.name(*id).to_owned(),
            id: *id,
        };
        if ids.len() <= MOST_MEMBERS {
            subjects.extend(ids.iter().map(own));
        } else if name.strip_suffix(".*").is_none_or(|group| !alike.contains_key(group)) {
            // Where a group has measures of its own, as a repeated resource does, those say more than a mean.
            subjects.push(Subject {
                name: name.clone(),
                id: ids[0],
            });
        }
    }
    subjects
}

/// The entries of `measures`: the scene's own, and then those of its agents and copies.
fn own_measures(model: &Model) -> Vec<String> {
    let mut alike = IndexMap::<String, Vec<usize>>::new();
    for (scope, path) in model.blueprint.scopes().iter().zip(starred_scopes(model)) {
        let written = &model.scene.definition(scope.agent).measures;
        for (measure, index) in written.iter().zip(scope.measures.clone()) {
            alike.entry(qualified(&path, &measure.key)).or_default().push(index);
        }
    }
    let names = |(name, indices): (String, Vec<usize>)| match indices.len() {
        ..=MOST_MEMBERS => indices
            .iter()
            .map(|index| model.measures[*index].name.to_string())
            .collect(),
        _ => vec![name],
    };
    alike.into_iter().flat_map(names).collect()
}

/// What `--only` names, the scene's key figures, and its own measures.
fn asked_for(model: &Model) -> IndexSet<String> {
    let named = model.overrides.only.iter().chain(model.key_figures());
    named.cloned().chain(own_measures(model)).collect()
}

/// Leaves out the names that `--only` did not keep. Without it, one that no run had is still worth a line.
fn kept(measured: &Measured, names: IndexSet<String>) -> impl Iterator<Item = String> {
    let keeps_all = measured.scenario.model.overrides.only.is_empty();
    names
        .into_iter()
        .filter(move |name| keeps_all || measured.summary.has(name))
}

/// The scene's key figures and its own measures, then a few for each element.
pub fn main_measures(measured: &Measured) -> Vec<String> {
    let model = &measured.scenario.model;
    let summary = &measured.summary;
    let mut names = asked_for(model);
    for subject in subjects(model) {
        let kind = model.kind(subject.id);
        let always = always_shown(kind).iter().map(|suffix| subject.measure(suffix));
        names.extend(always.filter(|name| summary.has(name)));
        let of_gate: &[&str] = if kind == Kind::Gate { &IF_ANY_OF_GATE } else { &[] };
        let if_any = of_gate.iter().chain(&IF_ANY).map(|suffix| subject.measure(suffix));
        names.extend(if_any.filter(|name| summary.column(name, Column::Max).is_some_and(|max| max != 0.0)));
    }
    // All the values of a block's `by` get the same lines.
    let extras = || {
        summary
            .extra_names()
            .filter(|name| MAIN_EXTRAS.contains(&name.suffix()))
    };
    let observed = extras().filter(|name| summary.column(&name.text, Column::N) != Some(0.0));
    let observed: IndexSet<_> = observed.map(|name| (name.element(), name.suffix())).collect();
    let shown = extras().filter(|name| observed.contains(&(name.element(), name.suffix())));
    names.extend(shown.map(|name| name.text.clone()));
    if summary.mean("run.steps") != Some(model.settings.steps as f64) {
        names.insert("run.steps".into());
    }
    if !model.blocks.is_empty() {
        names.insert("objects.inside".into());
    }
    kept(measured, names).collect()
}

/// The captions of every measure of some scenarios, the most telling first.
#[cfg(feature = "app")]
pub(crate) fn searchable(all: &[Measured]) -> Vec<super::caption::Caption> {
    let Some(first) = all.first() else { return Vec::new() };
    let mut names = IndexSet::<String>::from_iter(key_figures(first, HEADLINES));
    names.extend(main_measures(first));
    names.extend(first.summary.names().map(str::to_owned));
    let caption = |name: &String| super::caption::Caption::of_measure(&all[..1], name);
    names.iter().map(caption).collect()
}

/// The scene's key figures, or if it has none, this many of its [`headline_measures`].
pub(crate) fn key_figures(measured: &Measured, otherwise: usize) -> Vec<String> {
    let model = &measured.scenario.model;
    match model.key_figures().len() {
        0 => headline_measures(measured, otherwise),
        all => headline_measures(measured, all.max(model.overrides.only.len())),
    }
}

/// At most this many measures that tell most: the scene's key figures, its own measures, those that `expect` reads,
/// and then what a manager would ask.
fn headline_measures(measured: &Measured, most: usize) -> Vec<String> {
    let model = &measured.scenario.model;
    let expected = model.expectations().iter().flat_map(|query| query.reads());
    let mut names = asked_for(model);
    names.extend(expected.map(|(name, _)| name.to_owned()));
    let subjects = subjects(model);
    names.extend(
        QUESTIONS
            .iter()
            .flat_map(|question| question.answers(measured, &subjects)),
    );
    kept(measured, names).take(most).collect()
}
