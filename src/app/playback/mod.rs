//! Playing a run, forwards and backwards.
//!
//! The engine runs on a thread of its own, so no scene can freeze the window. A run is its model, its index and its
//! clicks: to go back, or after an edit, it is replayed.

mod binding;
mod snapshot;
mod trace;
mod worker;

use std::sync::Arc;

pub(super) use binding::Binding;
pub(super) use snapshot::{Focus, Gauge, Snapshot};
pub(super) use trace::Event;
use worker::{Request, Worker};

use super::Waker;
use crate::engine::Status;
use crate::model::{ElementId, InputAction, Model};

/// Above this many steps a second, tokens would be a blur.
const FASTEST_ANIMATED: f64 = 200.0;

pub(super) struct Playback {
    pub is_playing: bool,
    /// Steps a second, which may be infinite.
    pub speed: f64,
    pub pause_when: String,
    /// The object whose history is kept.
    pub followed: Option<u64>,
    pub focus: Option<ElementId>,
    /// The run as it last stood.
    pub snapshot: Option<Snapshot>,
    /// What has happened since the canvas last looked.
    pub events: Vec<(f64, Event)>,
    /// The time that playing has reached, which the engine follows in whole steps.
    playhead: f64,
    /// Whether the engine has been asked to stop wherever it is, and has yet to say where that is.
    is_stopping: bool,
    request: Option<Request>,
    worker: Worker,
}

impl Playback {
    pub fn new(waker: Waker) -> Self {
        let (pause_when, followed, focus, snapshot, events, playhead, request) = Default::default();
        Self {
            is_playing: false,
            is_stopping: false,
            speed: 4.0,
            pause_when,
            followed,
            focus,
            snapshot,
            events,
            playhead,
            request,
            worker: Worker::new(waker),
        }
    }

    /// Forgets the run, for another document.
    pub fn clear(&mut self) {
        (
            self.is_playing,
            self.playhead,
            self.request,
            self.snapshot,
            self.followed,
        ) = (false, 0.0, None, None, None);
        self.pause_when.clear();
    }

    /// The step that has been asked for.
    pub fn step(&self) -> u64 {
        self.playhead as u64
    }

    pub fn run_index(&self) -> u64 {
        self.request.as_ref().map_or(0, |request| request.run)
    }

    /// Whether the engine has yet to reach what was asked for.
    pub fn is_behind(&self) -> bool {
        self.request.as_ref().is_some_and(|request| {
            self.snapshot
                .as_ref()
                .is_none_or(|snapshot| snapshot.answers != Some(request.serial))
        })
    }

    fn has_ended(&self) -> bool {
        !self.is_behind()
            && self
                .snapshot
                .as_ref()
                .is_some_and(|snapshot| snapshot.status != Status::Running)
    }

    pub fn toggle(&mut self) {
        if self.has_ended() {
            self.reset();
        } else if self.is_playing && self.is_behind() && self.speed > FASTEST_ANIMATED {
            self.is_stopping = true;
        }
        self.is_playing ^= true;
    }

    pub fn seek(&mut self, step: u64) {
        self.playhead = step as f64;
    }

    /// Goes back to the start, and forgets the clicks.
    pub fn reset(&mut self) {
        self.replay(self.run_index());
    }

    /// Goes to the start of the run with this index.
    pub fn replay(&mut self, run: u64) {
        (self.playhead, self.is_playing, self.followed) = (0.0, false, None);
        self.change(|request| (request.run, request.inputs) = (run, Vec::new()));
    }

    /// Clicks a node in the next step. Clicks that came later, before a rewind, are dropped.
    pub fn input(&mut self, node: &str, action: InputAction) {
        let step = self.snapshot.as_ref().map_or(0, |snapshot| snapshot.step) + 1;
        self.change(|request| {
            request.inputs.retain(|input| input.0 <= step);
            request.inputs.push((step, node.to_owned(), action));
        });
    }

    /// Whether a click on a node waits for the next step.
    pub fn is_pending(&self, node: &str) -> bool {
        let step = self.snapshot.as_ref().map_or(0, |snapshot| snapshot.step) + 1;
        self.request
            .iter()
            .flat_map(|request| &request.inputs)
            .any(|input| input.0 == step && input.1 == node)
    }

    fn change(&mut self, change: impl FnOnce(&mut Request)) {
        let Some(request) = &mut self.request else { return };
        let before = request.clone();
        change(request);
        if !request.asks_the_same(&before) {
            request.serial = self.worker.send(
                request.clone(),
                !Arc::ptr_eq(&request.model, &before.model) || request.target < before.target,
            );
        }
    }

    /// Takes in what the engine has done, and asks it for what is wanted now.
    pub fn update(&mut self, model: Option<&Arc<Model>>, charts: Vec<String>, seconds: f64) {
        let Some(model) = model else { return };
        for mut snapshot in self.worker.snapshots().filter(|_| self.request.is_some()) {
            self.events.append(&mut snapshot.events);
            self.snapshot = Some(snapshot);
        }
        if let Some(snapshot) = self.snapshot.as_mut().filter(|snapshot| snapshot.is_paused) {
            (self.playhead, self.is_playing, snapshot.is_paused) = (snapshot.step as f64, false, false);
            self.is_stopping = false;
        }
        let (reached, last) = (
            self.snapshot.as_ref().map_or(0, |snapshot| snapshot.step) as f64,
            model.settings.last_step() as f64,
        );
        if self.has_ended() && self.playhead >= reached {
            (self.playhead, self.is_playing) = (reached, false);
        } else if self.is_playing {
            // A slow model holds the playhead back, so that pausing stops it at once.
            let lead = (reached + 1.0 + self.speed * 0.25).max(self.playhead);
            self.playhead = (self.playhead + self.speed * seconds.clamp(1e-4, 0.2)).min(lead);
        }
        self.playhead = self.playhead.min(last);
        let (target, focus, followed, stops) = (self.step(), self.focus, self.followed, self.is_stopping);
        let is_animated = self.is_playing && self.speed <= FASTEST_ANIMATED;
        let pause_when = Some(self.pause_when.clone()).filter(|_| self.is_playing);
        let is_new = self.request.is_none();
        self.request.get_or_insert_with(|| Request::new(Arc::clone(model)));
        self.change(|request| {
            let serial = request.serial + u64::from(is_new);
            let inputs = std::mem::take(&mut request.inputs);
            *request = Request {
                serial,
                model: Arc::clone(model),
                run: request.run,
                inputs,
                target,
                stops,
                is_animated,
                focus,
                followed,
                charts,
                pause_when,
            };
        });
    }
}
