//! Runs a study one run at a time, under an observer.

use std::sync::Arc;

use super::series::Sampler;
use super::{Collector, Control, Findings, Outcome, Study};
use crate::engine::{Observer, RunError, Simulation};

impl Study {
    /// As [`Study::run_with`] for the first scenario, on one thread, so that `observer` sees the runs in order.
    ///
    /// `end_run` is called after each run, even one that was stopped. The observer is given back.
    pub fn run_observed<T: Observer>(
        &self,
        control: &Control,
        observer: T,
        end_run: impl Fn(&mut T),
        mut see: impl FnMut(&Outcome),
    ) -> (Result<Findings, RunError>, T) {
        let model = &self.scenarios[0].model;
        let (mut simulation, mut collector) = (Simulation::new(Arc::clone(model)), Collector::new(self));
        let (sampler, mut error) = (Sampler::new(model, !self.sampled.is_empty()), None);
        simulation.run_mut().set_cancel_flag(control.cancel_flag());
        simulation.run_mut().replace_observer(Some(Box::new(observer)));
        control.plan(self.runs.end - self.runs.start);
        for run in self.runs.clone().take_while(|_| !control.is_cancelled()) {
            simulation.restart(run);
            let samples = if self.sampled.contains(&run) {
                sampler.sample(&mut simulation)
            } else {
                Vec::new()
            };
            let end = simulation.finish();
            simulation.run_mut().observer_mut().into_iter().for_each(&end_run);
            let Ok(Some(result)) = end else {
                error = end.err();
                break;
            };
            let outcome = Outcome {
                scenario: 0,
                run,
                result,
                samples,
                work: simulation.run().work(),
            };
            control.count_done(1);
            see(&outcome);
            if collector.add(outcome).is_break() {
                break;
            }
        }
        let observer: Box<dyn std::any::Any> = simulation.run_mut().replace_observer(None).expect("it was set above");
        (
            error.map_or_else(|| Ok(collector.finish()), Err),
            *observer.downcast().expect("it has not been replaced"),
        )
    }
}
