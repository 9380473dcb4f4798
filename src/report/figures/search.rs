//! The points that a search tried.

use crate::experiment::{Trial, Tuned};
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

fn scatter(tuned: &Tuned, ranking: &[&Trial], place: usize) -> Option<Plot> {
    let goal = tuned.goal.formula();
    let caption = tuned
        .best
        .as_ref()
        .map(|best| Caption::of_measure(std::slice::from_ref(best), goal));
    let scale = caption.as_ref().map_or(1.0, Caption::scale);
    let point = |trial: &&Trial| Some((trial.variant.params.get(place)?.1.parse().ok()?, trial.value? * scale));
    let points: Vec<(f64, f64)> = ranking.iter().map(point).collect::<Option<_>>()?;
    let is_whole = points.iter().all(|point| point.0.fract() == 0.0);
    let x = Axis::over(points.iter().map(|point| point.0)).padded().whole(is_whole);
    let y = Axis::over(points.iter().map(|point| point.1)).padded().rounded();
    let param = &ranking[0].variant.params[place].0;
    let y_title = caption.as_ref().map_or_else(|| goal.to_owned(), Caption::axis_title);
    let mut plot = Plot::new(x, param, y, &y_title);
    for (point, trial) in points.iter().zip(ranking).rev() {
        plot.dot(
            *point,
            3.0,
            if trial.shortfall == 0.0 {
                COLORS[0]
            } else {
                Color::Faint
            },
        );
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
    let words = caption.map_or_else(|| goal.to_owned(), |caption| caption.words);
    Some(plot.titled(format!("{words}, against {param}")))
}
