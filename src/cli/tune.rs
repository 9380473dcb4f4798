//! `flowgate tune`.

use super::failure::Source;
use super::flags::RunFlags;
use super::output::OutputFlags;
use super::{Outcome, progress};
use crate::experiment::{Goal, Search, Vary, number};
use crate::model::Overrides;
use crate::report::{Contents, Report};

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("goal").required(true))]
pub(super) struct Arguments {
    /// A param and its range: 1..40 is whole numbers, 1.0..40.0 any, and a,b,c just those
    #[arg(long, value_name = "NAME=RANGE", required = true)]
    vary: Vec<Vary>,
    /// Seek the smallest mean of this measure, or of a formula of measures
    #[arg(long, value_name = "MEASURE", group = "goal", value_parser = |text: &str| Ok::<_, String>(Goal::Minimize(text.into())))]
    minimize: Option<Goal>,
    /// Seek the largest
    #[arg(long, value_name = "MEASURE", group = "goal", value_parser = |text: &str| Ok::<_, String>(Goal::Maximize(text.into())))]
    maximize: Option<Goal>,
    /// Seek the mean nearest to a value
    #[arg(long, value_name = "MEASURE=VALUE", group = "goal", value_parser = target)]
    target: Option<Goal>,
    /// A condition that the winner must meet, as in "talk.service_level >= 0.8"
    #[arg(long = "require", value_name = "CONDITION")]
    requirements: Vec<String>,
    #[command(flatten)]
    run: RunFlags,
    #[command(flatten)]
    output: OutputFlags,
}

fn target(text: &str) -> Result<Goal, &'static str> {
    let target = text
        .rsplit_once('=')
        .and_then(|(measure, value)| Some(Goal::Target(measure.trim().into(), number(value).ok()?)));
    target.ok_or("write MEASURE=VALUE, as in pulls=40")
}

pub(super) fn run(arguments: &Arguments) -> Outcome {
    let source = Source::read(&arguments.run.scene)?;
    arguments
        .run
        .require_unset(arguments.vary.iter().map(|vary| &vary.param))?;
    let goals = [&arguments.minimize, &arguments.maximize, &arguments.target];
    let search = Search {
        scene: source.scene.clone(),
        overrides: Overrides {
            queries: arguments.output.show.clone(),
            ..arguments.run.overrides(&source.scene)?
        },
        varied: arguments.vary.clone(),
        goal: goals
            .into_iter()
            .find_map(Clone::clone)
            .expect("clap requires one goal"),
        requirements: arguments.requirements.clone(),
    };
    let contents = Contents {
        runs: true,
        trials: true,
    };
    let mut output = arguments.output.open(&source, contents)?;
    let tuned = progress::watched(arguments.run.threads, progress::SEARCHING, |control| {
        search.run_with(control, |outcome| output.add(outcome))
    });
    let tuned = tuned.map_err(|error| source.blame(error))?;
    output.finish(Report::Tune(Box::new(tuned)))
}
