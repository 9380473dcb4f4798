//! The Record stage: ends the warm-up, and the run.

use super::{Engine, Fallible, Sim, Stage, Status};

/// The system of [`Stage::Record`].
pub(super) fn record_step(mut engine: Engine) {
    engine.take_stage(Stage::Record, |sim, _| sim.record_stage());
}

impl Sim<'_> {
    pub(super) fn record_stage(&mut self) -> Fallible {
        let (settings, step) = (&self.model.settings, self.run.step);
        let has_ending = self.reach_ends()?;
        if step == settings.warm_up {
            self.clear_measures()?;
        }
        self.run.work += u64::from(self.run.economy.has_changed);
        if self.run.plotter.is_some() {
            self.plot_step();
        }
        if has_ending || (step >= settings.steps && (!settings.drain || self.has_drained()?)) {
            self.evaluate_own_measures()?;
            self.run.status = Status::Finished;
        }
        Ok(())
    }
}
