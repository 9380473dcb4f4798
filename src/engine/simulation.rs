//! Loading, restarting and reading a model in a world; and a world of its own for those who need no `App`.

use std::sync::Arc;

use bevy::ecs::prelude::*;

use super::entities::{self, Kept};
use super::run::Loaded;
use super::tables::{self, Engine, Tables, with_engine};
use super::{
    Inspector, Plotter, Run, RunError, RunResult, Status, Stretch, has_overrun, inspect, mail, restart_to_end_in_time,
    step,
};
use crate::model::Model;

/// What a world with [`super::FlowgatePlugin`] can do.
pub trait SimulationWorld {
    /// Loads a model, and starts its first run. The entities of the model before it are despawned.
    fn load_model(&mut self, model: impl Into<Arc<Model>>);

    /// Starts the run with this index, counted from 0. The elements keep their entities.
    fn restart(&mut self, run: u64);

    /// Takes this many steps now, whatever the [`super::Pace`], and tells whether there was time for them in the
    /// [`super::FrameBudget`]. The entities follow in the next Writeback. Do not call it from inside a step.
    fn advance(&mut self, steps: u64) -> bool;

    /// Reads the run as it stands. That changes nothing in it. Until a model is loaded, every value is absent.
    fn inspect<T>(&mut self, read: impl FnOnce(&mut Inspector) -> T) -> T;
}

impl SimulationWorld for World {
    fn load_model(&mut self, model: impl Into<Arc<Model>>) {
        if !self.resource::<Loaded>().is_empty() {
            mail::discard(self);
        }
        let base = model.into();
        with_engine(self, |engine| {
            *engine.loaded = Loaded {
                catalog: base.catalog().collect(),
                current: Arc::clone(&base),
                base,
            };
            *engine.tables = Tables::default();
            engine.start_run(0);
        });
        entities::begin_run(self, Kept::Nothing);
    }

    fn restart(&mut self, run: u64) {
        if self.resource::<Loaded>().is_empty() {
            return;
        }
        mail::discard(self);
        with_engine(self, |engine| engine.start_run(run));
        entities::begin_run(self, Kept::Elements);
    }

    fn advance(&mut self, steps: u64) -> bool {
        step::take_steps(self, steps)
    }

    fn inspect<T>(&mut self, read: impl FnOnce(&mut Inspector) -> T) -> T {
        with_engine(self, |engine| {
            inspect::look(&engine.loaded, &mut engine.tables, &mut engine.run, read)
        })
    }
}

impl Engine<'_> {
    fn start_run(&mut self, index: u64) {
        let loaded = &mut *self.loaded;
        if !Arc::ptr_eq(&loaded.current, &loaded.base) {
            loaded.current = Arc::clone(&loaded.base);
        }
        *self.scripts = Default::default();
        self.tables.fit(&loaded.current);
        let mut sim = self.sim();
        sim.discard_objects();
        sim.run.reset(sim.model, index);
        // A fault here is kept as the run's status.
        sim.start_new().ok();
    }
}

/// A model in a world of its own, which runs as fast as it can. It has the plugin's stages, but no entities.
pub struct Simulation {
    world: World,
}

impl Simulation {
    /// Loads a model, and starts its first run.
    pub fn new(model: impl Into<Arc<Model>>) -> Self {
        let mut simulation = Self { world: World::new() };
        tables::install(&mut simulation.world);
        simulation.load(model);
        simulation
    }

    /// Replaces the model, and starts its first run.
    pub fn load(&mut self, model: impl Into<Arc<Model>>) {
        self.world.load_model(model);
    }

    /// Starts the run with this index, counted from 0.
    pub fn restart(&mut self, run: u64) {
        self.world.restart(run);
    }

    /// The clock and the status.
    pub fn run(&self) -> &Run {
        self.world.resource()
    }

    /// The run, to give it inputs or an observer.
    pub fn run_mut(&mut self) -> &mut Run {
        self.world.resource_mut::<Run>().into_inner()
    }

    /// Takes this many steps, or fewer if the run ends.
    pub fn advance(&mut self, steps: u64) -> &Status {
        self.world.advance(steps);
        if has_overrun(&self.world) {
            // They have seen all that the run will do again.
            let observer = self.run_mut().observer.take();
            let plotter = self.run_mut().plotter.take();
            restart_to_end_in_time(&mut self.world);
            self.world.advance(u64::MAX);
            self.run_mut().observer = observer;
            self.run_mut().plotter = plotter;
        }
        self.run().status()
    }

    /// Has a run that has just started follow the plotter's formulas.
    pub(crate) fn start_plotting(&mut self, plotter: Plotter) {
        if self.run().is_running() {
            self.run_mut().plotter = Some(Box::new(plotter));
            self.inspect(|run| run.0.plot_step());
        }
    }

    /// What each of the plotter's formulas has been.
    pub(crate) fn finish_plotting(&mut self) -> Vec<Vec<Option<Stretch>>> {
        let run = self.run_mut();
        let plotter = run.plotter.take();
        plotter.map_or_else(Vec::new, |plotter| plotter.finish(run.step))
    }

    /// Runs to the end, and gives the results, or none if it was cancelled.
    pub fn finish(&mut self) -> Result<Option<RunResult>, RunError> {
        match self.advance(u64::MAX) {
            Status::Failed(error) => Err(error.clone()),
            Status::Cancelled => Ok(None),
            Status::Running | Status::Finished => Ok(Some(self.inspect(|run| run.result()))),
        }
    }

    /// Reads the run as it stands. That changes nothing in it.
    pub fn inspect<T>(&mut self, read: impl FnOnce(&mut Inspector) -> T) -> T {
        self.world.inspect(read)
    }
}
