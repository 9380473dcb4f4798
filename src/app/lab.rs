//! The runs of the Results and Experiments tabs, which are made on other threads.

use std::sync::Arc;
use std::time::Instant;

use bevy::prelude::*;

use super::commands::{Available, Command};
use super::document::{Document, Opened};
use super::layout::{Phase, Respond, Tab};
use super::notices::Notice;
use super::waker::{Pending, Waker};
use crate::experiment::{Control, ExperimentError, Goal, Scenario, Search, Study, Variant, Vary, grid};
use crate::model::{Model, Overrides};
use crate::report::Report;
use crate::scene::{Problem, Scene};

/// How many runs are made of a scene that does not ask for several.
const DEFAULT_RUNS: u64 = 30;

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Lab>()
        .add_message::<StartJob>()
        .add_systems(Respond, (start.in_set(Phase::Act), follow.in_set(Phase::Follow)));
}

/// Asks for the runs of the Results tab, or the experiment of the Experiments tab.
#[derive(Message)]
pub(super) struct StartJob(pub Tab);

struct Running {
    control: Arc<Control>,
    outcome: Pending<Result<Report, ExperimentError>>,
    since: Instant,
}

/// How far a job has come.
pub(super) struct Progress {
    pub done: u64,
    pub all: u64,
    pub seconds: f64,
}

/// One experiment: under way, or its outcome.
#[derive(Default)]
pub(super) struct Job {
    running: Option<Running>,
    pub report: Option<Report>,
    pub error: Option<String>,
    /// The model that it was started on, to tell when its report is out of date.
    pub model: Option<Arc<Model>>,
    /// The measure that is plotted.
    pub measure: String,
}

impl Job {
    fn start(
        &mut self,
        model: &Arc<Model>,
        waker: &Waker,
        work: impl FnOnce(&Control) -> Result<Report, ExperimentError> + Send + 'static,
    ) {
        self.cancel();
        let control = Arc::new(Control::default());
        self.running = Some(Running {
            control: Arc::clone(&control),
            outcome: waker.spawn(move || work(&control)),
            since: Instant::now(),
        });
        self.error = None;
        self.model = Some(Arc::clone(model));
    }

    pub fn cancel(&self) {
        if let Some(running) = &self.running {
            running.control.cancel();
        }
    }

    pub fn progress(&self) -> Option<Progress> {
        let running = self.running.as_ref()?;
        let (done, all) = running.control.progress();
        let seconds = running.since.elapsed().as_secs_f64();
        Some(Progress { done, all, seconds })
    }

    fn poll(&mut self) {
        let Some(outcome) = self.running.as_mut().and_then(|running| running.outcome.poll()) else {
            return;
        };
        let describe =
            |problem: &Problem| format!("{}. {}", problem.message, problem.help.as_deref().unwrap_or_default());
        self.running = None;
        self.report = None;
        match outcome {
            Ok(report) => self.report = Some(report),
            Err(ExperimentError::Stopped(error)) => self.error = Some(error.to_string()),
            Err(ExperimentError::Invalid(problems)) => self.error = problems.first().map(describe),
        }
    }
}

impl Drop for Job {
    fn drop(&mut self) {
        self.cancel();
    }
}

/// What an experiment does with the params that it varies.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Task {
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
    pub task: Task,
    pub goal: String,
    pub target: f64,
    pub requirement: String,
}

#[derive(Resource, Default)]
pub(super) struct Lab {
    pub results: Job,
    pub experiment: Job,
    pub plan: Plan,
    /// Replaces the scene's number of runs.
    pub runs: Option<u64>,
}

impl Lab {
    pub fn job(&self, tab: Tab) -> &Job {
        match tab {
            Tab::Experiments => &self.experiment,
            _ => &self.results,
        }
    }

    /// Whether a tab's job decides for itself how many runs it needs, as a search does unless it is told.
    pub fn chooses_runs(&self, tab: Tab) -> bool {
        tab == Tab::Experiments && self.plan.task != Task::Compare && self.runs.is_none()
    }

    pub fn runs(&self, document: &Document) -> u64 {
        let of_scene = document.model().map(|model| model.settings.runs);
        self.runs.or(of_scene.filter(|runs| *runs > 1)).unwrap_or(DEFAULT_RUNS)
    }
}

fn start(
    mut commands: MessageReader<Command>,
    mut requests: MessageReader<StartJob>,
    document: Res<Document>,
    waker: Res<Waker>,
    mut lab: ResMut<Lab>,
    mut open: ResMut<Tab>,
    mut notices: MessageWriter<Notice>,
) {
    let commanded = commands.read().filter(|command| **command == Command::RunMany);
    let requested = requests.read().map(|request| request.0);
    let Some(tab) = commanded.map(|_| Tab::Results).chain(requested).last() else {
        return;
    };
    let Some(model) = document.model().filter(|_| document.errors().next().is_none()) else {
        *open = Tab::Problems;
        notices.write(Notice::Complaint("Mend the scene's problems first.".into()));
        return;
    };
    *open = tab;
    let scene = Arc::clone(document.scene());
    let overrides = Overrides {
        runs: (!lab.chooses_runs(tab)).then(|| lab.runs(&document)),
        ..default()
    };
    let plan = lab.plan.clone();
    match tab {
        Tab::Experiments => lab
            .experiment
            .start(model, &waker, move |control| plan.run(scene, overrides, control)),
        _ => lab.results.start(model, &waker, move |control| {
            compare(&scene, &overrides, vec![Variant::default()], control).map(Report::Run)
        }),
    }
}

fn follow(
    mut opened: MessageReader<Opened>,
    document: Res<Document>,
    mut lab: ResMut<Lab>,
    mut available: ResMut<Available>,
) {
    if opened.read().count() > 0 {
        *lab = Lab::default();
    }
    lab.results.poll();
    lab.experiment.poll();
    available.set(&[Command::RunMany], document.model().is_some());
}

fn compare(
    scene: &Arc<Scene>,
    overrides: &Overrides,
    variants: Vec<Variant>,
    control: &Control,
) -> Result<crate::experiment::Findings, ExperimentError> {
    let scenarios = Scenario::each(scene, overrides, &variants).collect::<Result<_, _>>()?;
    Ok(Study::new(scenarios).with_samples().run(control)?)
}

impl Plan {
    fn run(self, scene: Arc<Scene>, overrides: Overrides, control: &Control) -> Result<Report, ExperimentError> {
        let vary = |(param, values): &(String, String)| {
            format!("{param}={values}")
                .parse()
                .map_err(|fault| Problem::new(format!("The values of `{param}`: {fault}")))
        };
        let varied: Vec<Vary> = self.varied.iter().map(vary).collect::<Result<_, _>>()?;
        let goal = match self.task {
            Task::Compare => return compare(&scene, &overrides, grid(&varied)?, control).map(Report::Sweep),
            Task::Minimize => Goal::Minimize(self.goal),
            Task::Maximize => Goal::Maximize(self.goal),
            Task::Target => Goal::Target(self.goal, self.target),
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
