//! The points that a search tried.

use crate::experiment::{Trial, Tuned};
use crate::model::Column;
use crate::report::caption::Caption;
use crate::report::plot::{Axis, COLORS, Color, Plot};

/// The goal at each point against each param that is a number.
pub(crate) fn plots(tuned: &Tuned) -> Vec<Plot> {
    let ranking = tuned.ranking();
    let params = ranking.first().map_or(0, |trial| trial.variant.params.len());
    (0..params)
        .filter_map(|place| scatter(tuned, &ranking, place))
        .collect()
}

fn param_at(trial: &Trial, place: usize) -> Option<f64> {
    trial.variant.params.get(place)?.1.parse().ok()
}

/// The measure that the first condition reads, with its mean at a trial.
fn condition_at(trial: &Trial) -> Option<(&str, f64)> {
    match &trial.checks.first()?.values[..] {
        [(name, Column::Mean, statistic)] => Some((name, statistic.mean()?)),
        _ => None,
    }
}

fn scatter(tuned: &Tuned, ranking: &[&Trial], place: usize) -> Option<Plot> {
    let param = &ranking[0].variant.params[place].0;
    // A param against itself would say nothing.
    let is_own_goal = tuned.goal.formula() == param;
    let shows_condition = is_own_goal && ranking.iter().all(|trial| condition_at(trial).is_some());
    let height = |trial| match shows_condition {
        true => condition_at(trial),
        false => Some((tuned.goal.formula(), trial.value?)),
    };
    let (measure, _) = height(ranking[0])?;
    let caption = tuned
        .best
        .as_ref()
        .map(|best| Caption::of_measure(std::slice::from_ref(best), measure));
    let scale = caption.as_ref().map_or(1.0, Caption::scale);
    let point = |trial| Some((param_at(trial, place)?, height(trial)?.1 * scale));
    let points: Vec<(f64, f64)> = ranking.iter().copied().map(point).collect::<Option<_>>()?;
    let is_whole = points.iter().all(|point| point.0.fract() == 0.0);
    let x = Axis::over(points.iter().map(|point| point.0)).padded().whole(is_whole);
    let y = Axis::over(points.iter().map(|point| point.1)).rounded();
    let y_title = caption.as_ref().map_or_else(|| measure.to_owned(), Caption::axis_title);
    let mut plot = Plot::new(x, param, y, &y_title);
    for (point, trial) in points.iter().zip(ranking).rev() {
        let is_met = trial.shortfall == 0.0;
        plot.dot(*point, 3.0, if is_met { COLORS[0] } else { Color::Faint });
    }
    if tuned.best.is_some() {
        plot.dot(points[0], 6.0, COLORS[1]);
        plot.key(COLORS[1], "the winner");
    }
    let has_miss = ranking.iter().any(|trial| trial.shortfall != 0.0);
    if ranking.iter().any(|trial| trial.shortfall == 0.0) {
        plot.key(
            COLORS[0],
            if has_miss {
                "meets the conditions"
            } else {
                "other points"
            },
        );
    }
    if has_miss {
        plot.key(Color::Faint, "misses a condition");
    }
    let words = caption.map_or_else(|| measure.to_owned(), |caption| caption.words);
    Some(plot.titled(format!("{words}, against {param}")))
}
