//! The state of a run that belongs to no element.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use bevy::ecs::resource::Resource;
use indexmap::IndexMap;

use super::budget::Stopwatch;
use super::calendar::Calendar;
use super::deadlines::Deadlines;
use super::economy::EconomyState;
use super::entities::Journal;
use super::plot::Plotter;
use super::process::ProcessState;
use super::time::{self, Ticks};
use super::watch::Stale;
use super::{RunObserver, Stage};
use crate::formula::{Ahead, FaultKind, Stream, Value};
use crate::model::{ElementId, Input, Measure, Model};
use crate::scene::{Problem, Span};

/// Whether a run can go on.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Status {
    /// There are steps left.
    #[default]
    Running,
    /// It reached its last step or an `End`.
    Finished,
    /// The model stopped it.
    Failed(RunError),
    /// It was cancelled from outside.
    Cancelled,
}

/// Why a model stopped its run.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("`{element}` stopped run {} at time {time}: {cause}", .run + 1)]
pub struct RunError {
    /// The name of the element at fault.
    pub element: String,
    /// Where it, or its formula, stands in the file.
    pub span: Option<Span>,
    /// The time, in steps.
    pub time: f64,
    /// The run's index, counted from 0.
    pub run: u64,
    /// What went wrong, with the values involved.
    pub cause: String,
    /// What sort of fault that is.
    pub kind: FaultKind,
}

impl From<&RunError> for Problem {
    fn from(error: &RunError) -> Self {
        Self {
            span: error.span.clone(),
            ..Self::new(error.to_string())
        }
    }
}

/// The model that is loaded.
#[derive(Resource, Default)]
pub(super) struct Loaded {
    pub base: Arc<Model>,
    /// `base` with the agents that this run has created.
    pub current: Arc<Model>,
    pub catalog: Vec<Measure>,
}

impl Loaded {
    /// Whether no model has been loaded yet. Every compiled one has `main`.
    pub fn is_empty(&self) -> bool {
        self.base.blueprint.scopes().is_empty()
    }
}

/// What a stage must have before it can go on.
pub(super) enum Growth {
    Objects(usize),
    Agent {
        template: smol_str::SmolStr,
        name: smol_str::SmolStr,
        params: crate::script::Fields,
        sender: String,
    },
}

/// How many of each kind of element have been started.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Started {
    pub agents: usize,
    pub params: usize,
    pub schedules: usize,
    pub resources: usize,
    pub blocks: usize,
    pub nodes: usize,
    pub links: usize,
    pub settling: usize,
    pub always_settling: usize,
    pub duties: usize,
    pub watched: usize,
}

/// The clock and the status of the current run.
#[derive(Resource, Default)]
pub struct Run {
    pub(super) now: Ticks,
    /// The instant at which Advance stops.
    pub(super) horizon: Ticks,
    pub(super) calendar: Calendar,
    pub(super) deadlines: Deadlines,
    pub(super) streams: Vec<Stream>,
    /// For each stream whose field is just one draw, the next draws.
    pub(super) ahead: Vec<Ahead>,
    pub(super) process: ProcessState,
    pub(super) stale: Stale,
    pub(super) observer: Option<Box<dyn RunObserver>>,
    pub(super) journal: Option<Journal>,
    /// Whether nobody but an observer will look at an object, so that a field that nothing reads need not be set.
    pub(crate) is_only_for_results: bool,
    pub(super) cancel: Arc<AtomicBool>,
    /// Runs while the engine works under a [`super::FrameBudget`].
    pub(super) stopwatch: Option<Stopwatch>,
    /// How many checks pass before one looks at those two.
    pub(super) checks_to_skip: i32,
    /// Events that were overtaken but are still in the calendar.
    pub(super) overtaken: usize,
    /// The events so far, and the steps in which something fired.
    pub(super) work: u64,
    pub(super) plotter: Option<Box<Plotter>>,

    pub(super) index: u64,
    pub(super) status: Status,
    /// The step whose Advance stage last ended.
    pub(super) step: u64,
    /// The stage that comes next.
    pub(super) stage: Stage,
    /// Whether that stage has begun, and was left for the tables to grow or for the next frame.
    pub(super) is_resuming: bool,
    /// The last step that this tick may cover.
    pub(super) goal: u64,
    pub(super) growth: Option<Growth>,
    pub(super) started: Started,
    pub(super) params: Vec<Value>,
    /// The lists that have been evaluated for this run, by the sites of their formulas.
    pub(super) drawn_lists: std::collections::BTreeMap<u32, Value>,
    pub(super) economy: EconomyState,
    /// The inputs that are still to come.
    pub(super) inputs: Vec<Input>,
    /// All that were added during the run, in case it must be made again.
    pub(super) added_inputs: Vec<Input>,
    /// The entries of `measures`, once the run has ended.
    pub(super) own_measures: Vec<Option<f64>>,
    pub(super) ratios: Vec<super::measures::RatioParts>,
    /// Warnings by code and element.
    pub(super) warnings: IndexMap<(&'static str, Option<ElementId>), String>,
}

impl Run {
    /// The time, in steps.
    pub fn time(&self) -> f64 {
        time::steps(self.now)
    }

    /// How many whole steps have been taken.
    pub fn step(&self) -> u64 {
        self.step - u64::from(self.is_running() && self.stage != Stage::Advance)
    }

    /// How much has happened: the events, and the steps in which something fired.
    pub(crate) fn work(&self) -> u64 {
        self.work
    }

    /// The run's index among the scene's runs, counted from 0.
    pub fn index(&self) -> u64 {
        self.index
    }

    /// Whether it can go on.
    pub fn status(&self) -> &Status {
        &self.status
    }

    #[inline]
    pub(super) fn is_running(&self) -> bool {
        matches!(self.status, Status::Running)
    }

    /// Adds a click or a change by hand. One for a step that has passed takes effect in the next.
    pub fn add_input(&mut self, input: Input) {
        let input = Input {
            step: input.step.max(self.step + 1),
            ..input
        };
        self.added_inputs.push(input);
        // They are kept latest first, so that the next is popped.
        self.inputs
            .insert(self.inputs.partition_point(|other| other.step > input.step), input);
    }

    /// Sets what sees this run and later ones, and gives back what did before.
    pub fn replace_observer(&mut self, observer: Option<Box<dyn RunObserver>>) -> Option<Box<dyn RunObserver>> {
        std::mem::replace(&mut self.observer, observer)
    }

    /// The observer, if it is of this type.
    pub fn observer_mut<T: RunObserver>(&mut self) -> Option<&mut T> {
        (&mut **self.observer.as_mut()? as &mut dyn std::any::Any).downcast_mut()
    }

    /// Sets a flag that cancels the run when any thread raises it.
    pub fn set_cancel_flag(&mut self, flag: Arc<AtomicBool>) {
        self.cancel = flag;
    }

    /// Goes back to instant 0, and keeps the memory.
    pub(super) fn reset(&mut self, model: &Model, index: u64) {
        self.index = index;
        self.now = 0;
        self.horizon = 0;
        self.step = 0;
        self.goal = 0;
        self.overtaken = 0;
        self.status = Status::Running;
        self.stage = Stage::Advance;
        self.is_resuming = false;
        self.growth = None;
        self.started = Started::default();
        self.work = 0;
        self.plotter = None;
        self.calendar.clear();
        self.deadlines.clear();
        self.streams.clear();
        self.ahead.clear();
        self.params.clear();
        self.drawn_lists.clear();
        self.own_measures.clear();
        self.ratios.clear();
        self.warnings.clear();
        self.inputs.clear();
        self.added_inputs.clear();
        self.inputs.extend(model.inputs.iter().rev());
        self.process.reset(model, index);
        self.economy.reset();
        self.stale.reset();
    }
}
