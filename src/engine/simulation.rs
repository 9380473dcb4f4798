//! Loading, restarting and reading a model in a world; and a world of its own for those who need no `App`.

use std::sync::Arc;

use bevy::app::App;
use bevy::ecs::prelude::*;

use super::run::Loaded;
use super::tables::{self, Scripts};
use super::{FlowgatePlugin, Inspector, Pace, Plotter, Run, RunError, RunResult, SimStep, Status, Stretch};
use crate::model::Model;

/// What a world with [`FlowgatePlugin`] can do.
pub trait SimulationWorld {
    /// Loads a model, and starts its first run.
    fn load_model(&mut self, model: impl Into<Arc<Model>>);

    /// Starts the run with this index, counted from 0.
    fn restart(&mut self, run: u64);

    /// Reads the run as it stands. That changes nothing in it.
    fn inspect<T>(&mut self, read: impl FnOnce(&mut Inspector) -> T) -> T;
}

impl SimulationWorld for World {
    fn load_model(&mut self, model: impl Into<Arc<Model>>) {
        let base = model.into();
        *self.resource_mut::<Loaded>() = Loaded {
            catalog: base.catalog().collect(),
            current: Arc::clone(&base),
            base,
        };
        tables::drop_objects(self);
        self.restart(0);
    }

    fn restart(&mut self, run: u64) {
        let loaded = self.resource_mut::<Loaded>().into_inner();
        if !Arc::ptr_eq(&loaded.current, &loaded.base) {
            loaded.current = Arc::clone(&loaded.base);
        }
        self.non_send_mut::<Scripts>().0 = None;
        tables::fit(self);
        tables::borrow(self, |sim| {
            sim.discard_objects();
            sim.run.reset(sim.model, run);
            // A fault here is kept as the run's status.
            sim.start_new().ok();
        });
    }

    fn inspect<T>(&mut self, read: impl FnOnce(&mut Inspector) -> T) -> T {
        tables::borrow(self, |sim| read(&mut Inspector(sim)))
    }
}

/// A model in a world of its own, which runs as fast as it can.
pub struct Simulation {
    app: App,
}

impl Simulation {
    /// Loads a model, and starts its first run.
    pub fn new(model: impl Into<Arc<Model>>) -> Self {
        let mut simulation = Self { app: App::new() };
        simulation.app.add_plugins(FlowgatePlugin);
        // Nobody would read the messages.
        simulation.run_mut().process.outbox = None;
        simulation.load(model);
        simulation
    }

    /// Replaces the model, and starts its first run.
    pub fn load(&mut self, model: impl Into<Arc<Model>>) {
        self.app.world_mut().load_model(model);
    }

    /// Starts the run with this index, counted from 0.
    pub fn restart(&mut self, run: u64) {
        self.app.world_mut().restart(run);
    }

    /// The clock and the status.
    pub fn run(&self) -> &Run {
        self.app.world().resource()
    }

    /// The run, to give it inputs or an observer.
    pub fn run_mut(&mut self) -> &mut Run {
        self.app.world_mut().resource_mut::<Run>().into_inner()
    }

    /// Takes this many steps, or fewer if the run ends.
    pub fn advance(&mut self, steps: u64) -> &Status {
        let world = self.app.world_mut();
        world.resource_mut::<Pace>().steps_per_tick = steps;
        world.run_schedule(SimStep);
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
        self.app.world_mut().inspect(read)
    }
}
