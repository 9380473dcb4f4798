//! The thread that runs the engine for the window.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::{Duration, Instant};

use super::Snapshot;
use super::trace::Trace;
use crate::app::Waker;
use crate::engine::{Simulation, Status};
use crate::model::{ElementId, Input, InputAction, Model, Probe};

/// How often a long stretch of work is shown.
const SHOW_EVERY: Duration = Duration::from_millis(40);
/// A thread that ignores a cancellation for this long is stuck in JavaScript, and is left to end by itself.
const PATIENCE: Duration = Duration::from_millis(500);
/// A chart has at most this many points. Beyond that, every other one is dropped.
const CHART_POINTS: u64 = 1500;

/// Where the window wants the run to be, and what it wants to see.
#[derive(Clone)]
pub(super) struct Request {
    pub serial: u64,
    pub model: Arc<Model>,
    pub run: u64,
    /// Clicks by step and name, so that they outlive an edit.
    pub inputs: Vec<(u64, String, InputAction)>,
    pub target: u64,
    /// Whether to stop short of the target. The step that the window last saw is already past.
    pub stops: bool,
    pub is_animated: bool,
    pub focus: Option<ElementId>,
    pub followed: Option<u64>,
    pub charts: Vec<String>,
    pub pause_when: Option<String>,
}

impl Request {
    pub fn new(model: Arc<Model>) -> Self {
        let (serial, run, inputs, target, stops, is_animated, focus, followed, charts, pause_when) = Default::default();
        Self {
            serial,
            model,
            run,
            inputs,
            target,
            stops,
            is_animated,
            focus,
            followed,
            charts,
            pause_when,
        }
    }

    pub fn asks_the_same(&self, other: &Self) -> bool {
        self.is_same_run(other)
            && self.stops == other.stops
            && (self.serial, self.target, self.focus, &self.inputs, &self.pause_when)
                == (
                    other.serial,
                    other.target,
                    other.focus,
                    &other.inputs,
                    &other.pause_when,
                )
    }

    /// Whether what has been recorded for the other holds for this one too.
    fn is_same_run(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.model, &other.model)
            && (self.run, self.followed, &self.charts) == (other.run, other.followed, &other.charts)
    }
}

pub(super) struct Worker {
    requests: Sender<Request>,
    snapshots: Receiver<Snapshot>,
    cancel: Arc<AtomicBool>,
    cancelled_at: Option<Instant>,
    last: Option<Request>,
    serial: u64,
    waker: Waker,
}

impl Worker {
    pub fn new(waker: Waker) -> Self {
        let ((requests, inbox), (outbox, snapshots), cancel) = (channel(), channel(), Arc::<AtomicBool>::default());
        let (flag, wake) = (Arc::clone(&cancel), Arc::clone(&waker));
        std::thread::spawn(move || serve(&inbox, &flag, |snapshot| outbox.send(snapshot).is_ok().then(&*wake)));
        Self {
            requests,
            snapshots,
            cancel,
            cancelled_at: None,
            last: None,
            serial: 0,
            waker,
        }
    }

    /// Sends a request, and gives its serial number. `is_urgent` breaks off the step under way.
    pub fn send(&mut self, mut request: Request, is_urgent: bool) -> u64 {
        self.serial += 1;
        request.serial = self.serial;
        if is_urgent {
            self.cancel.store(true, Ordering::SeqCst);
            self.cancelled_at.get_or_insert_with(Instant::now);
        }
        self.requests.send(self.last.insert(request).clone()).ok();
        self.serial
    }

    pub fn snapshots(&mut self) -> impl Iterator<Item = Snapshot> {
        self.cancelled_at.take_if(|_| !self.cancel.load(Ordering::SeqCst));
        if let Some(request) = self
            .last
            .take_if(|_| self.cancelled_at.is_some_and(|at| at.elapsed() > PATIENCE))
        {
            let serial = self.serial;
            *self = Self::new(Arc::clone(&self.waker));
            self.serial = serial - 1;
            self.send(request, false);
        }
        self.snapshots.try_iter()
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.cancel.store(true, Ordering::SeqCst);
    }
}

fn serve(inbox: &Receiver<Request>, cancel: &Arc<AtomicBool>, show: impl Fn(Snapshot) -> Option<()>) -> Option<()> {
    let mut player: Option<Player> = None;
    loop {
        let is_idle = player.as_ref().is_none_or(Player::has_arrived);
        let first = if is_idle { Some(inbox.recv().ok()?) } else { None };
        cancel.store(false, Ordering::SeqCst);
        if let Some(request) = first.into_iter().chain(inbox.try_iter()).last() {
            player = Some(Player::take_up(player, request, cancel));
        }
        if let Some(snapshot) = player.as_mut()?.work() {
            show(snapshot)?;
        }
    }
}

/// How many steps apart charts are sampled, this far into a run.
fn sample_gap(step: u64) -> u64 {
    step.div_ceil(CHART_POINTS).next_power_of_two()
}

struct Player {
    simulation: Simulation,
    request: Request,
    probes: Vec<Option<Probe>>,
    series: Vec<Vec<[f64; 2]>>,
    /// The condition to pause on, and whether it held after the last step.
    pause_when: Option<(Probe, bool)>,
    is_paused: bool,
    /// Whether the way to the target is a replay, of which only the end is worth showing.
    is_replaying: bool,
}

impl Player {
    fn take_up(old: Option<Self>, request: Request, cancel: &Arc<AtomicBool>) -> Self {
        let mut player = old.unwrap_or_else(|| {
            let (probes, series, pause_when, is_paused, is_replaying) = Default::default();
            let (simulation, request) = (Simulation::new(Model::default()), Request::new(Arc::default()));
            Self {
                simulation,
                request,
                probes,
                series,
                pause_when,
                is_paused,
                is_replaying,
            }
        });
        let (old, step) = (
            std::mem::replace(&mut player.request, request),
            player.simulation.run().step(),
        );
        let Request {
            inputs, target, model, ..
        } = &player.request;
        if !Arc::ptr_eq(&old.model, model) {
            player.simulation.load(Arc::clone(model));
            player.simulation.run_mut().set_cancel_flag(Arc::clone(cancel));
        }
        let added = inputs
            .strip_prefix(&old.inputs[..])
            .filter(|added| added.iter().all(|input| input.0 > step))
            .map(<[_]>::len);
        match added.filter(|_| player.request.is_same_run(&old) && *target >= step) {
            Some(added) => player.add_inputs(inputs.len() - added),
            None => player.restart(),
        }
        if player.request.pause_when != old.pause_when || !player.request.is_same_run(&old) {
            let probe = player
                .request
                .pause_when
                .as_ref()
                .and_then(|text| player.request.model.probe(text).ok());
            player.pause_when = probe.map(|probe| (probe, player.simulation.run().step() > 0));
            player.is_paused = false;
            player.test_pause();
        }
        if player.request.stops || old.stops {
            player.is_paused = player.request.stops;
        }
        player
    }

    fn restart(&mut self) {
        self.simulation.run_mut().replace_observer(None);
        self.simulation.restart(self.request.run);
        self.probes = self
            .request
            .charts
            .iter()
            .map(|formula| self.request.model.probe(formula).ok())
            .collect();
        (self.series, self.is_replaying, self.is_paused) = (vec![Vec::new(); self.probes.len()], true, false);
        self.add_inputs(0);
        self.sample();
    }

    fn add_inputs(&mut self, from: usize) {
        for (step, name, action) in &self.request.inputs[from..] {
            self.request.model.find(name).inspect(|node| {
                self.simulation.run_mut().add_input(Input {
                    step: *step,
                    node: *node,
                    action: *action,
                })
            });
        }
    }

    fn has_arrived(&self) -> bool {
        let run = self.simulation.run();
        *run.status() != Status::Cancelled
            && (self.is_paused || run.step() >= self.request.target || *run.status() != Status::Running)
    }

    fn sample(&mut self) {
        let gap = sample_gap(self.simulation.run().step());
        for line in self.series.iter_mut().filter(|line| line.len() as u64 > CHART_POINTS) {
            line.retain(|[step, _]| (*step as u64).is_multiple_of(gap));
        }
        Self::extend(&mut self.simulation, &self.probes, &mut self.series);
    }

    /// Adds each chart's present value to its line.
    fn extend(simulation: &mut Simulation, probes: &[Option<Probe>], lines: &mut [Vec<[f64; 2]>]) {
        simulation.inspect(|run| {
            let time = run.run().time();
            for (line, probe) in lines.iter_mut().zip(probes) {
                line.extend(
                    probe
                        .as_ref()
                        .and_then(|probe| run.read(probe))
                        .map(|value| [time, value]),
                );
            }
        });
    }

    /// Pauses when the condition comes true, not for as long as it stays so.
    fn test_pause(&mut self) {
        if let Some((probe, held)) = &mut self.pause_when {
            let holds = self
                .simulation
                .inspect(|run| run.read(probe))
                .is_some_and(|truth| truth != 0.0);
            self.is_paused = !std::mem::replace(held, holds) && holds && !self.is_replaying;
        }
    }

    /// Goes towards the target for a while.
    fn work(&mut self) -> Option<Snapshot> {
        if *self.simulation.run().status() == Status::Cancelled {
            self.restart();
        }
        let (start, target) = (Instant::now(), self.request.target);

        // A replay is shown less often, so that a slider does not make the charts flicker.
        let budget = if self.is_replaying { 5 * SHOW_EVERY } else { SHOW_EVERY };
        while !self.has_arrived() && start.elapsed() < budget {
            let step = self.simulation.run().step();
            let gap = sample_gap(step + 1);
            let is_near =
                step + if self.request.is_animated && !self.is_replaying {
                    64
                } else {
                    1
                } >= target;
            Trace::attach(&mut self.simulation, is_near, self.request.followed);
            let stride = if self.pause_when.is_some() || is_near {
                1
            } else {
                (gap - step % gap).min(target - step - 1)
            };
            if *self.simulation.advance(stride) == Status::Cancelled {
                return None;
            }
            if self.simulation.run().step().is_multiple_of(gap) {
                self.sample();
            }
            self.test_pause();
        }
        let has_arrived = self.has_arrived();
        self.is_replaying &= !has_arrived;
        let (events, history) = Trace::take(&mut self.simulation);
        let snapshot = self.simulation.inspect(|run| Snapshot::of(run, &self.request));
        let mut lines = self.series.clone();
        Self::extend(&mut self.simulation, &self.probes, &mut lines);
        let series = self.request.charts.iter().cloned().zip(lines).collect();
        Some(Snapshot {
            answers: has_arrived.then_some(self.request.serial),
            is_paused: self.is_paused,
            events,
            history,
            series,
            ..snapshot
        })
    }
}
