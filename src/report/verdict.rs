//! What an experiment was and what it found, in the sentences that the terminal, the report and the app share.

use super::number::{evidence, margin, or_dash, presence, signed};
use super::words::counted;
use crate::experiment::{Check, Difference, Goal, Measured, Statistic, Tuned};
use crate::model::grouped;

/// What was run, in a line.
pub fn heading(measured: &Measured) -> String {
    match measured.scenario.model.scene.title.as_str() {
        "" => scope(measured),
        title => format!("{title}: {}", scope(measured)),
    }
}

/// The runs, their length and their seed.
pub fn scope(measured: &Measured) -> String {
    let model = &measured.scenario.model;
    let settings = &model.settings;
    let length = |steps: u64| counted(&grouped(steps), &settings.unit);
    let runs = match measured.summary.runs {
        1 => "1 run".to_owned(),
        runs => format!("{} runs", grouped(runs)),
    };
    let mut parts = vec![format!("{runs} of {}", length(settings.steps))];
    parts.extend(model.dates().map(|clock| format!("from {}", clock.label(0.0))));
    parts.extend((settings.warm_up > 0).then(|| format!("warm-up {}", length(settings.warm_up))));
    parts.extend(settings.drain.then(|| "drained".to_owned()));
    parts.push(format!("seed {}", settings.seed));
    parts.join(", ")
}

/// A scenario's title, with its runs if an interruption left it fewer than the first.
pub fn title_among(measured: &Measured, first: &Measured) -> String {
    let title = measured.scenario.variant.title();
    let runs = measured.summary.runs;
    if runs == first.summary.runs {
        title
    } else {
        format!("{title} ({} runs)", grouped(runs))
    }
}

/// Whether a difference is real, in words.
pub fn verdict(difference: &Difference) -> &'static str {
    match (difference.is_real, difference.half_width) {
        (true, _) if difference.stands_out && difference.mean > 0.0 => "higher",
        (true, _) if difference.stands_out => "lower",
        (true, _) if difference.mean > 0.0 => "may be higher",
        (true, _) => "may be lower",
        (false, None | Some(0.0)) if difference.mean == 0.0 => "same",
        (false, None) => "needs more runs",
        (false, Some(_)) => "could be chance",
    }
}

/// A difference with its 95% interval.
pub fn change(difference: &Difference) -> String {
    match difference.half_width.filter(|half_width| *half_width > 0.0) {
        Some(half_width) => format!("{} ± {}", signed(difference.mean), margin(half_width)),
        None => signed(difference.mean),
    }
}

/// How many runs a difference is of, as in ` in 7 pairs`, unless it is of all.
pub fn pairs(difference: &Difference, measured: &Measured) -> String {
    match difference.n {
        n if n == measured.summary.runs => String::new(),
        1 => " in 1 pair".to_owned(),
        n => format!(" in {} pairs", grouped(n)),
    }
}

/// What a search sought, in words.
pub fn goal(goal: &Goal) -> String {
    match goal {
        Goal::Minimize(formula) => format!("the smallest {formula}"),
        Goal::Maximize(formula) => format!("the largest {formula}"),
        Goal::Target(formula, target) => format!("{formula} nearest to {target}"),
    }
}

/// How a search ended, in a sentence or two.
pub fn conclusion(tuned: &Tuned) -> String {
    let count = grouped(tuned.trials.len() as u64);
    let tried = if tuned.is_exhaustive {
        format!("all {count} points")
    } else {
        format!("the {count} points tried")
    };
    match (&tuned.best, tuned.ranking().first()) {
        (Some(best), _) => {
            let query = best.scenario.model.query(tuned.goal.formula());
            let reads = query.iter().flat_map(|query| query.reads());
            let scarcest = reads
                .filter_map(|read| best.summary.get(read.0))
                .max_by_key(Statistic::absences);
            let among = if tuned.checks.is_empty() {
                ""
            } else {
                " among those that meet the conditions"
            };
            let found = format!("Of {tried}, it has {}{among}.", goal(&tuned.goal));
            let params = &best.scenario.variant.params;
            // A param is the same on any runs.
            if params.iter().any(|param| param.0 == tuned.goal.formula()) {
                return found;
            }
            let presence = scarcest
                .as_ref()
                .and_then(presence)
                .map(|presence| format!(", {presence}"));
            format!(
                "{found} On fresh runs that is {}{}.",
                or_dash(tuned.value),
                presence.unwrap_or_default()
            )
        }
        (None, Some(nearest)) => {
            format!(
                "Of {tried}, none meets the conditions. The nearest is {}.",
                nearest.variant.title()
            )
        }
        (None, None) => format!("Of {tried}, none has a value for {}.", tuned.goal.formula()),
    }
}

/// The conditions of a search's winner, or else of its nearest miss.
pub fn verdicts(tuned: &Tuned) -> &[Check] {
    tuned.nearest_miss().map_or(&tuned.checks, |nearest| &nearest.checks)
}

/// Whether one of those holds, in words and numbers.
pub fn on_fresh_runs(tuned: &Tuned, check: &Check) -> String {
    let verdict = match check.holds {
        true if tuned.best.is_some() => "holds on fresh runs",
        true => "holds",
        false => "does not hold",
    };
    match evidence(check) {
        values if values.is_empty() => format!("{verdict}."),
        values => format!("{verdict}: {values}."),
    }
}
