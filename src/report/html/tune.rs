//! What a search tried, and what won.

use super::axis::Axis;
use super::markup::{self, Tone, escape, figure, group, legend, notice, table};
use super::plot::{COLORS, FAINT, Plot};
use crate::experiment::{Trial, Tuned};
use crate::model::grouped;
use crate::report::number::or_dash;
use crate::report::table::{conclusion, on_fresh_runs, verdicts};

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
    let plots = (0..params).filter_map(|place| scatter(tuned, &ranking, place));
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
    let details = group("pair", plots.chain((params > 0).then_some(best)));
    markup::section("Best choice", "", &(verdict + &checks.collect::<String>() + &details))
}

/// The goal at each point against one param, if that is a number.
fn scatter(tuned: &Tuned, ranking: &[&Trial], place: usize) -> Option<String> {
    let point = |trial: &&Trial| Some((trial.variant.params[place].1.parse::<f64>().ok()?, trial.value?));
    let points: Vec<_> = ranking.iter().map(point).collect::<Option<_>>()?;
    let x = Axis::over(points.iter().map(|point| point.0))
        .padded()
        .whole(points.iter().all(|point| point.0.fract() == 0.0));
    let param = &ranking[0].variant.params[place].0;
    let mut plot = Plot::new(
        x,
        param,
        Axis::over(points.iter().map(|point| point.1)).padded().rounded(),
        "",
    );
    for (point, trial) in points.iter().zip(ranking).rev() {
        plot.dot(*point, 3.0, if trial.shortfall == 0.0 { COLORS[0] } else { FAINT });
    }
    if tuned.best.is_some() {
        plot.dot(points[0], 6.0, COLORS[1]);
    }
    let has = |is_met: bool| ranking.iter().any(|trial| (trial.shortfall == 0.0) == is_met);
    let keys = [
        (tuned.best.is_some(), COLORS[1], "the winner"),
        (
            has(true),
            COLORS[0],
            if has(false) {
                "meets the conditions"
            } else {
                "other points"
            },
        ),
        (has(false), FAINT, "misses a condition"),
    ];
    let keys = legend(
        keys.into_iter()
            .filter(|key| key.0)
            .map(|(_, color, text)| (color, text.to_owned())),
    );
    Some(figure(
        &escape(&format!("{} against {param}", tuned.goal.formula())),
        &(plot.finish() + &keys),
    ))
}
