//! What a search tried, and what won.

use super::markup::{self, Tone, escape, figure, group, notice, table};
use crate::experiment::Tuned;
use crate::model::grouped;
use crate::report::figures::search;
use crate::report::number::or_dash;
use crate::report::verdict::{conclusion, on_fresh_runs, verdicts};

const LISTED: usize = 8;

pub(super) fn section(tuned: &Tuned) -> String {
    let verdict = match &tuned.best {
        Some(best) => {
            format!(
                "<p class=\"winner\">{}</p><p>{}</p>",
                escape(&best.scenario.variant.title()),
                escape(&conclusion(tuned))
            )
        }
        None => notice(Tone::Bad, "No winner.", &conclusion(tuned)),
    };
    let checks = verdicts(tuned).iter().map(|check| {
        notice(
            if check.holds { Tone::Good } else { Tone::Bad },
            &check.text,
            &on_fresh_runs(tuned, check),
        )
    });
    let ranking = tuned.ranking();
    let params = ranking.first().map_or(0, |trial| trial.variant.params.len());
    let plots = search::plots(tuned);
    let rows = ranking.iter().take(LISTED).map(|trial| {
        let meets = if trial.shortfall == 0.0 { "met" } else { "missed" };
        vec![
            escape(&trial.variant.title()),
            or_dash(trial.value),
            meets.to_owned(),
            grouped(trial.runs),
        ]
    });
    let best = figure(
        "The best points, as the search measured them",
        &table(&["Point", "Goal", "Conditions", "Runs"], rows),
    );
    let details = group(
        "pair",
        plots.iter().map(markup::plot).chain((params > 0).then_some(best)),
    );
    markup::section("Best choice", "", &(verdict + &checks.collect::<String>() + &details))
}
