//! Runs a scene, and logs it as the real process was logged.

use std::sync::Arc;

use bevy::platform::collections::{HashMap, HashSet};

use super::ValidationError;
use crate::engine::Simulation;
use crate::logs::log::seconds_at;
use crate::logs::read::plain;
use crate::logs::{Event, Log, LogError, Progress};
use crate::model::{BlockId, Model};
use crate::report::visits::{Kept, Outcome, Visit, VisitSink, Visits, activity_name};
use crate::scene::Kind;
use crate::text::excerpt;

/// How many names a message lists.
const MOST_LISTED: usize = 8;

/// A scene whose blocks have been matched with a log's activities.
pub(in crate::logs) struct Runs<'a> {
    simulation: Simulation,
    model: Arc<Model>,
    matching: Arc<Matching>,
    real: &'a Log,
    progress: &'a Progress,
}

/// Finds the activity that a block stands for.
struct Matching {
    exact: HashMap<String, usize>,
    /// Without letter case, spaces and punctuation.
    loose: HashMap<String, usize>,
    /// The activities that a `Service` stands for. Any other may be a `Delay`.
    served: HashSet<usize>,
}

impl Matching {
    fn new(model: &Model, log: &Log) -> Self {
        let mut matching = Self {
            exact: log.activities.iter().cloned().zip(0..).collect(),
            loose: log.activities.iter().map(|name| plain(name)).zip(0..).collect(),
            served: HashSet::new(),
        };
        matching.served = services(model)
            .filter_map(|block| matching.named(model, block))
            .collect();
        matching
    }

    fn named(&self, model: &Model, block: BlockId) -> Option<usize> {
        let name = model.name(block);
        // The members of a repeated block, and the blocks of copies, go by each part of their paths.
        let names = || [activity_name(model, block), name].into_iter().chain(name.rsplit('.'));
        let exact = names().find_map(|name| self.exact.get(name));
        exact
            .or_else(|| names().find_map(|name| self.loose.get(&plain(name))))
            .copied()
    }

    fn matched(&self, model: &Model) -> HashSet<usize> {
        blocks(model)
            .filter_map(|block| self.activity_of(model, block))
            .collect()
    }

    fn activity_of(&self, model: &Model, block: BlockId) -> Option<usize> {
        match model.kind(block) {
            Kind::Service => self.named(model, block),
            Kind::Delay => self
                .named(model, block)
                .filter(|activity| !self.served.contains(activity)),
            _ => None,
        }
    }
}

/// Whether a model has blocks for most of a log's activities.
pub fn is_model_of(model: &Model, log: &Log) -> bool {
    2 * Matching::new(model, log).matched(model).len() > log.activities.len()
}

fn blocks(model: &Model) -> impl Iterator<Item = BlockId> + use<> {
    (0..model.blocks.len() as u32).map(BlockId)
}

fn services(model: &Model) -> impl Iterator<Item = BlockId> {
    blocks(model).filter(|block| model.kind(*block) == Kind::Service)
}

/// Some names in a sentence.
fn listed<'a>(names: impl Iterator<Item = &'a str>) -> Option<String> {
    let names: indexmap::IndexSet<_> = names.collect();
    let shown: Vec<_> = names.iter().take(MOST_LISTED).map(|name| excerpt(name)).collect();
    match names.len() - shown.len() {
        0 => (!shown.is_empty()).then(|| shown.join(", ")),
        more => Some(format!("{} and {more} more", shown.join(", "))),
    }
}

impl<'a> Runs<'a> {
    pub fn new(model: impl Into<Arc<Model>>, real: &'a Log, progress: &'a Progress) -> Result<Self, ValidationError> {
        let model = model.into();
        if model.clock().is_none() {
            let cause = "the scene needs a `unit` of time in `run`, such as \"min\", to be compared with a log";
            return Err(LogError::from(cause).into());
        }
        let matching = Matching::new(&model, real);
        if matching.matched(&model).is_empty() {
            let activities = listed(real.activities.iter().map(String::as_str)).unwrap_or_default();
            let cause =
                format!("no Service or Delay has the label or the name of an activity of the log: {activities}");
            return Err(LogError(cause).into());
        }
        Ok(Self {
            simulation: Simulation::new(Arc::clone(&model)),
            model,
            matching: Arc::new(matching),
            real,
            progress,
        })
    }

    /// A sentence on the activities that only the log has, and one on those that only the scene has.
    pub fn unmatched(&self) -> Vec<String> {
        let model = &*self.model;
        let matched = self.matching.matched(model);
        let lacking = self
            .real
            .activities
            .iter()
            .enumerate()
            .filter(|(place, _)| !matched.contains(place));
        let lacking = listed(lacking.map(|(_, name)| name.as_str()));
        let extra = services(model).filter(|block| self.matching.named(model, *block).is_none());
        let extra = listed(extra.map(|block| activity_name(model, block)));
        let lacking = lacking.map(|names| format!("The scene has no block for {names}."));
        let extra = extra.map(|names| format!("The log has no activity for {names}, whose time counts as waiting."));
        lacking.into_iter().chain(extra).collect()
    }

    /// The cases that began after the warm-up of a run, and were finished when it ended.
    pub fn log_of(&mut self, run: u64) -> Result<Log, ValidationError> {
        let recorder = Recorder {
            matching: Arc::clone(&self.matching),
            activities: Vec::new(),
            events: Vec::new(),
            left_out: HashSet::new(),
            warm_up: self.model.settings.warm_up as f64,
        };
        self.simulation
            .run_mut()
            .replace_observer(Some(Box::new(Visits::new(Kept::Whole, recorder))));
        self.simulation.run_mut().set_cancel_flag(self.progress.cancel_flag());
        self.simulation.restart(run);
        self.simulation
            .finish()
            .map_err(ValidationError::Stopped)?
            .ok_or(LogError::from("it was cancelled"))?;
        let visits = self
            .simulation
            .run_mut()
            .observer_mut::<Visits<Recorder>>()
            .expect("it was set above");
        visits.end_run();
        let recorder = visits.sink_mut();
        let mut events = std::mem::take(&mut recorder.events);
        events.retain(|(case, _)| !recorder.left_out.contains(case));

        let clock = self.model.clock().expect("a scene without one has been refused");
        let origin = seconds_at(clock.start);
        for (_, event) in &mut events {
            for time in [&mut event.queued, &mut event.start, &mut event.end] {
                *time = origin + *time * clock.step;
            }
            if !self.real.has_starts {
                event.start = event.end;
            }
        }
        Ok(Log::default().with_events(events))
    }
}

/// Keeps the visits of one run that the real log would have. Their times are in steps.
struct Recorder {
    matching: Arc<Matching>,
    /// By block.
    activities: Vec<Option<usize>>,
    events: Vec<(u64, Event)>,
    left_out: HashSet<u64>,
    warm_up: f64,
}

impl VisitSink for Recorder {
    fn learn(&mut self, model: &Model) {
        let new = blocks(model).skip(self.activities.len());
        self.activities
            .extend(new.map(|block| self.matching.activity_of(model, block)));
    }

    fn visit(&mut self, visit: &Visit) {
        if visit.outcome == Outcome::Unfinished || visit.entered < self.warm_up {
            self.left_out.insert(visit.case);
        }
        let Some(activity) = self.activities[visit.block].filter(|_| visit.outcome == Outcome::Done) else {
            return;
        };
        let event = visit.start.zip(visit.end).map(|(start, end)| Event {
            activity,
            person: None,
            queued: visit.entered,
            start,
            end,
        });
        self.events.extend(event.map(|event| (visit.case, event)));
    }
}
