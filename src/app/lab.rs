//! Experiments that run beside the window.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, channel};
use std::time::Instant;

use super::Waker;
use crate::experiment::{Control, ExperimentError, Goal, Scenario, Search, Study, Variant, Vary, grid};
use crate::model::{Model, Overrides};
use crate::report::Report;
use crate::scene::{Problem, Scene};

type Outcome = Result<Report, ExperimentError>;

/// One experiment: under way, or its outcome.
#[derive(Default)]
pub(super) struct Job {
    running: Option<(Arc<Control>, Receiver<Outcome>, Instant)>,
    pub report: Option<Report>,
    pub error: Option<String>,
    /// The model that it was started on, to tell when its report is out of date.
    pub model: Option<Arc<Model>>,
    /// The measure that is plotted.
    pub measure: String,
}

impl Job {
    pub fn start(
        &mut self,
        model: &Arc<Model>,
        waker: &Waker,
        work: impl FnOnce(&Control) -> Result<Report, ExperimentError> + Send + 'static,
    ) {
        self.cancel();
        let (control, (sender, receiver), wake) = (Arc::new(Control::default()), channel(), Arc::clone(waker));
        (self.running, self.error, self.model) = (
            Some((Arc::clone(&control), receiver, Instant::now())),
            None,
            Some(Arc::clone(model)),
        );
        std::thread::spawn(move || sender.send(work(&control)).map(|()| wake()).is_ok());
    }

    pub fn cancel(&self) {
        self.running.iter().for_each(|(control, ..)| control.cancel());
    }

    /// The runs that are done, the runs in all, and the seconds so far.
    pub fn progress(&self) -> Option<(u64, u64, f64)> {
        self.running.as_ref().map(|(control, _, start)| {
            (
                control.progress().0,
                control.progress().1,
                start.elapsed().as_secs_f64(),
            )
        })
    }

    pub fn poll(&mut self) {
        let Some(outcome) = self
            .running
            .as_ref()
            .and_then(|(_, receiver, _)| receiver.try_recv().ok())
        else {
            return;
        };
        let describe =
            |problem: &Problem| format!("{}. {}", problem.message, problem.help.as_deref().unwrap_or_default());
        self.running = None;
        (self.report, self.error) = match outcome {
            Ok(report) => (Some(report), None),
            Err(ExperimentError::Stopped(error)) => (None, Some(error.to_string())),
            Err(ExperimentError::Invalid(problems)) => (None, problems.first().map(describe)),
        };
    }
}

impl Drop for Job {
    fn drop(&mut self) {
        self.cancel();
    }
}

/// What an experiment does with the params that it varies.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Aim {
    #[default]
    Compare,
    Minimize,
    Maximize,
    Target,
}

/// The form of the Experiments tab.
#[derive(Clone, Default)]
pub(super) struct Plan {
    /// Params, each with its values as `--vary` takes them.
    pub varied: Vec<(String, String)>,
    pub aim: Aim,
    pub goal: String,
    pub target: f64,
    pub requirement: String,
}

#[derive(Default)]
pub(super) struct Lab {
    pub results: Job,
    pub experiment: Job,
    pub plan: Plan,
    /// Replaces the scene's number of runs.
    pub runs: Option<u64>,
}

pub(super) fn compare(
    scene: &Arc<Scene>,
    overrides: &Overrides,
    variants: Vec<Variant>,
    control: &Control,
) -> Result<crate::experiment::Findings, ExperimentError> {
    let scenarios = variants
        .into_iter()
        .map(|variant| Scenario::new(scene, overrides, variant))
        .collect::<Result<_, _>>()?;
    Ok(Study::new(scenarios).with_samples().run(control)?)
}

impl Plan {
    pub fn run(self, scene: Arc<Scene>, overrides: Overrides, control: &Control) -> Result<Report, ExperimentError> {
        let vary = |(param, values): &(String, String)| {
            format!("{param}={values}")
                .parse()
                .map_err(|fault| Problem::new(format!("The values of `{param}`: {fault}")))
        };
        let varied: Vec<Vary> = self.varied.iter().map(vary).collect::<Result<_, _>>()?;
        let goal = match self.aim {
            Aim::Compare => return compare(&scene, &overrides, grid(&varied)?, control).map(Report::Sweep),
            Aim::Minimize => Goal::Minimize(self.goal),
            Aim::Maximize => Goal::Maximize(self.goal),
            Aim::Target => Goal::Target(self.goal, self.target),
        };
        let requirements = Some(self.requirement)
            .into_iter()
            .filter(|text| !text.trim().is_empty())
            .collect();
        Ok(Report::Tune(Box::new(
            Search {
                scene,
                overrides,
                varied,
                goal,
                requirements,
            }
            .run(control)?,
        )))
    }
}
