//! What matters most: how far a measure moves when each param goes down and up.

use super::{MOST_ROWS, first_of};
use crate::experiment::{Bar, BarEnd, Findings};
use crate::report::caption::Caption;
use crate::report::number::{short, signed};
use crate::report::plot::{Align, Axis, COLORS, Color, Plot};
use crate::report::verdict::verdict;

const DOWN: Color = COLORS[0];
const UP: Color = COLORS[1];
/// The thickness of each of a param's two bars, in rows.
const THICKNESS: f64 = 0.38;

/// How to read the tornadoes of a sensitivity study.
pub(crate) fn note(findings: &Findings) -> Option<String> {
    let change = short(100.0 * findings.sensitivity.as_ref()?.change);
    Some(format!(
        "Each param was moved down and up by {change}%, a whole number by at least 1, while the others stayed. Those \
         that matter most come first. A thin line is a 95% interval, and where it crosses the dashed one, the change \
         could be chance."
    ))
}

/// A param's ends, each with its colour and the side of its row that it lies on.
fn ends(bar: &Bar) -> impl Iterator<Item = (&BarEnd, Color, f64)> {
    let ends = [(&bar.down, DOWN, -1.0), (&bar.up, UP, 1.0)].into_iter();
    ends.filter_map(|(end, color, side)| Some((end.as_ref()?, color, side)))
}

/// The tornado of a measure, if these are the findings of a sensitivity study.
pub(super) fn plot(findings: &Findings, caption: &Caption) -> Option<Plot> {
    let tornado = findings.tornado(&caption.name)?;
    let baseline = tornado.baseline.mean()?;
    let bars = &tornado.bars[..tornado.bars.len().min(MOST_ROWS)];
    let change = findings.sensitivity.as_ref()?.change;
    // A list or a distribution is too long to stand beside a bar.
    let setting = |end: &BarEnd, side: f64| match end.value.parse() {
        Ok(value) => format!("at {}", short(value)),
        Err(_) => format!("{}%", signed(100.0 * side * change)),
    };
    let at = |change: f64| (baseline + change) * caption.scale();
    let interval = |end: &BarEnd| {
        let reach = end.difference.half_width.unwrap_or_default();
        [at(end.difference.mean - reach), at(end.difference.mean + reach)]
    };
    let extent = |bar: &Bar| {
        let all = || ends(bar).flat_map(|(end, ..)| interval(end));
        [all().fold(at(0.0), f64::min), all().fold(at(0.0), f64::max)]
    };
    let labels = bars.iter().map(|bar| match bar.value.parse() {
        Ok(value) => format!("{} = {}", bar.param, short(value)),
        Err(_) => bar.param.clone(),
    });
    let x = Axis::over(bars.iter().flat_map(extent));
    let mut plot = Plot::of_rows(x, &caption.axis_title(), &Vec::from_iter(labels));
    plot.key(DOWN, "param lower");
    plot.key(UP, "param higher");
    for (row, bar) in bars.iter().enumerate() {
        let y = row as f64;
        let mut tip = bar.param.clone();
        for (end, color, side) in ends(bar) {
            plot.bar((at(0.0), y), (at(end.difference.mean), y + side * THICKNESS), color);
            plot.thin_line(interval(end).map(|x| (x, y + side * THICKNESS / 2.0)), Color::Text);
            let amount = caption.change(&end.difference);
            tip += &format!("\n{}: {amount}, {}", setting(end, side), verdict(&end.difference));
        }
        plot.row_tip(row, tip);
        // Each side of the row says which settings of the param took the measure there.
        let settings = |sign: f64| {
            let own = ends(bar).filter(|(end, ..)| sign * end.difference.mean > 0.0);
            Vec::from_iter(own.map(|(end, _, side)| setting(end, side))).join(", ")
        };
        let [left, right] = extent(bar);
        plot.label_beside((left, y), Align::End, &settings(-1.0));
        plot.label((right, y), &settings(1.0));
        if ends(bar).all(|(end, ..)| end.difference.mean == 0.0) {
            plot.label((right, y), "no change");
        }
    }
    plot.marker(at(0.0), &format!("as it is: {}", caption.value(Some(baseline))));
    Some(plot.of(caption).noted(first_of(MOST_ROWS, tornado.bars.len())))
}
