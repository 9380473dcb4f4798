//! What elements and their measures are called, for a reader who has not seen the scene's file.

use super::words::in_words;
use crate::model::{
    Aspect, ElementId, LevelKind, LevelStat, Model, ScopeId, Symbol, TALLY_PERCENTS, TallyKind, TallyStat,
};
use crate::scene::Kind;
use crate::scene::blueprint::parts_of;

/// When a level's bare name, such as `gold` or `nurse.queue`, is read.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Moment {
    AtTheEnd,
    AllAlong,
}

/// A measure's name, taken apart.
pub(super) struct Parts {
    /// Its element, or the first that a name with a star stands for.
    pub id: ElementId,
    /// That element's name.
    pub path: String,
    /// The value of the element's `by`, if it is of one.
    pub group: Option<String>,
    /// What follows those.
    pub suffix: String,
    pub aspect: Aspect,
}

impl Parts {
    /// Those of a measure of an element.
    pub fn of(model: &Model, name: &str) -> Option<Self> {
        let parts = parts_of(name);
        let (Symbol::Element(id), rest) = *model.blueprint.lookup_all(ScopeId::MAIN, &parts).first()? else {
            return None;
        };
        // A value of `by` may hold dots.
        let mut splits = (0..rest.len().max(1)).map(|length| rest.split_at(length));
        splits.find_map(|(group, suffix)| {
            let suffix = suffix.join(".");
            Some(Self {
                id,
                aspect: model.aspect(id, &suffix)?,
                path: parts[..parts.len() - rest.len()].join("."),
                group: (!group.is_empty()).then(|| group.join(".")),
                suffix,
            })
        })
    }

    /// What is measured of the element, as in `mean wait`.
    pub fn words(&self, model: &Model) -> String {
        self.words_at(model, Moment::AtTheEnd)
    }

    pub fn words_at(&self, model: &Model, moment: Moment) -> String {
        let kind = model.kind(self.id);
        let words = match self.aspect {
            Aspect::Level(level, stat) => return level_words(level, stat, kind, moment),
            Aspect::Tally(tally, stat) => return tally_words(tally, stat),
            Aspect::ShareOfTime(state) => return format!("share of the time {}", state.word()),
            Aspect::Color(_) => return format!("{} tokens", self.suffix),
            Aspect::Count if kind == Kind::Source => "arrivals",
            Aspect::Count if kind == Kind::Sink => "how many end here",
            Aspect::Count if kind == Kind::Service => "number served",
            Aspect::Count => "number that pass",
            Aspect::Balked => "number turned away",
            Aspect::Reneged => "number who gave up waiting",
            Aspect::ShareBalked => "share turned away",
            Aspect::ShareReneged => "share who gave up waiting",
            Aspect::Interrupted => "interruptions",
            Aspect::Delayed => "share who had to wait",
            Aspect::ServiceLevel if kind == Kind::Sink => "share through in time",
            Aspect::ServiceLevel => "share served in time",
            Aspect::Undelivered => "messages not delivered",
            Aspect::Free => "units free",
            Aspect::Utilization => "utilization",
            Aspect::Failed => "failures",
            Aspect::Fired => "times fired",
            Aspect::Total if kind == Kind::TokenSource => "tokens made",
            Aspect::Total if kind == Kind::Flow => "tokens moved",
            Aspect::Total => "tokens taken in",
            Aspect::Lost => "tokens lost",
            Aspect::Change => "change",
            Aspect::Reached if self.path.contains('*') => "share that reach it",
            Aspect::Reached => "share of runs that reach it",
            Aspect::ReachedIn => "when it is reached",
        };
        words.to_owned()
    }
}

fn level_words(level: LevelKind, stat: LevelStat, kind: Kind, moment: Moment) -> String {
    let noun = match level {
        LevelKind::Inside => "number inside",
        LevelKind::Blocked => "number blocked",
        LevelKind::Down => "number down",
        LevelKind::Queue => "queue",
        LevelKind::Busy => "units in use",
        LevelKind::Capacity => "capacity",
        LevelKind::Stock if kind == Kind::Converter => "slots in use",
        LevelKind::Stock => "value",
    };
    match (stat, noun, moment) {
        (LevelStat::Now, "value", Moment::AtTheEnd) => "at the end".to_owned(),
        (LevelStat::Now, "value", Moment::AllAlong) => String::new(),
        (LevelStat::Now, _, Moment::AtTheEnd) => format!("{noun} at the end"),
        (LevelStat::Now, _, Moment::AllAlong) => noun.to_owned(),
        (LevelStat::Mean, "value", _) => "mean over time".to_owned(),
        (LevelStat::Mean, ..) => format!("mean {noun}"),
        (LevelStat::Min, "queue", _) => "shortest queue".to_owned(),
        (LevelStat::Max, "queue", _) => "longest queue".to_owned(),
        (LevelStat::Min, ..) => format!("lowest {noun}"),
        (LevelStat::Max, ..) => format!("highest {noun}"),
        (LevelStat::Percentile(place), ..) => format!("{noun} not passed {}% of the time", TALLY_PERCENTS[place]),
    }
}

/// What a tally observes, as in `wait`.
pub(super) fn tally_noun(tally: TallyKind) -> &'static str {
    match tally {
        TallyKind::Wait => "wait",
        TallyKind::RenegeWait => "wait before giving up",
        TallyKind::ThroughTime => "time from start to end",
        TallyKind::WaitTime => "total wait",
        TallyKind::Time => "time",
        TallyKind::Setup => "changeover time",
        TallyKind::Value => "value",
    }
}

fn tally_words(tally: TallyKind, stat: TallyStat) -> String {
    let noun = tally_noun(tally);
    match (stat, tally) {
        (TallyStat::Count, TallyKind::Setup) => "changeovers".to_owned(),
        (TallyStat::Count, _) => format!("observations of the {noun}"),
        (TallyStat::Sum, _) => format!("{noun}, summed over all"),
        (TallyStat::Mean, _) => format!("mean {noun}"),
        (TallyStat::Sd, _) => format!("standard deviation of the {noun}"),
        (TallyStat::Min, TallyKind::Value) => "lowest value".to_owned(),
        (TallyStat::Max, TallyKind::Value) => "highest value".to_owned(),
        (TallyStat::Min, _) => format!("shortest {noun}"),
        (TallyStat::Max, _) => format!("longest {noun}"),
        (TallyStat::Percentile(0), _) => format!("median {noun}"),
        (TallyStat::Percentile(place), _) => format!("{noun} that {}% stay within", TALLY_PERCENTS[place]),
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
