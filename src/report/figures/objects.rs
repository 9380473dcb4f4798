//! The waits and the times of single objects, which a mean hides.

use super::percent;
use crate::experiment::{Distribution, Measured, Whole};
use crate::model::{Aspect, Model, TallyKind};
use crate::report::caption::Caption;
use crate::report::naming::{Parts, owner_in_words, tally_noun};
use crate::report::plot::{Axis, COLORS, Color, Plot, round_step};
use crate::report::words::time_unit;
use crate::scene::Kind;

pub(super) const NOTE: &str = "Each object counts once, in at most the first 200 runs. A wait counts when it is over, unless the \
    object gave up.";
const MOST_PLOTS: usize = 8;
/// About how many bars a histogram has.
const BARS: f64 = 30.0;
/// The share of the objects that an axis spans. The few beyond it would squeeze all the others.
const SPANNED: f64 = 0.99;
/// The bar of those who did not wait is left out if it is this many times as high as any other.
const DWARFING: f64 = 6.0;
/// A share that is only a float's error.
const SLACK: f64 = 1e-9;

/// The times of one tally.
struct Times<'a> {
    distribution: &'a Distribution,
    parts: Parts,
    tally: TallyKind,
    /// The caption of its mean, which writes times.
    caption: Caption,
}

impl<'a> Times<'a> {
    fn new(model: &Model, distribution: &'a Distribution) -> Option<Self> {
        let mean = format!("{}.mean", distribution.name);
        let parts = Parts::of(model, &mean).filter(|_| distribution.whole == Whole::Objects)?;
        let Aspect::Tally(tally, _) = parts.aspect else {
            return None;
        };
        Some(Self {
            distribution,
            parts,
            tally,
            caption: Caption::of_chart(model, &mean),
        })
    }

    /// Those that have been observed.
    fn all(measured: &'a Measured) -> impl Iterator<Item = Self> {
        let observed = measured.distributions.iter().filter(|one| !one.shares.is_empty());
        observed.filter_map(|one| Self::new(&measured.scenario.model, one))
    }

    /// Those that a measure tells of: its own tally's, or the waits of the block whose service level it is.
    fn behind(measured: &'a Measured, name: &str) -> Option<Self> {
        let parts = Parts::of(&measured.scenario.model, name).filter(|parts| parts.group.is_none())?;
        let tells_of = |times: &Self| match parts.aspect {
            Aspect::Tally(tally, _) => tally == times.tally,
            other => matches!(other, Aspect::Delayed | Aspect::ServiceLevel),
        };
        Self::all(measured).find(|times| times.parts.path == parts.path && tells_of(times))
    }

    fn longest(&self) -> f64 {
        self.percentile(1.0)
    }

    /// The least time with this share of the objects at or under it.
    fn percentile(&self, share: f64) -> f64 {
        let mut reached = self.cumulative().filter(|(_, covered)| *covered >= share - SLACK);
        reached.next().map_or(0.0, |(time, _)| time)
    }

    /// Each time, with the share of the objects at or under it.
    fn cumulative(&self) -> impl Iterator<Item = (f64, f64)> {
        self.distribution.shares.iter().scan(0.0, |covered, (time, share)| {
            *covered += share;
            Some((*time, *covered))
        })
    }

    /// Where an axis of them ends.
    fn far(&self) -> f64 {
        Some(self.percentile(SPANNED))
            .filter(|far| *far > 0.0)
            .unwrap_or_else(|| self.longest())
    }

    fn owner(&self, model: &Model) -> String {
        owner_in_words(model, self.parts.id, &self.parts.path)
    }

    fn axis_title(&self, model: &Model) -> String {
        format!("{} ({})", tally_noun(self.tally), time_unit(model))
    }

    fn histogram(&self, model: &Model) -> Plot {
        let shares = &self.distribution.shares;
        let is_whole = shares.iter().all(|(time, _)| time.fract() == 0.0);
        let width = round_step(self.far() / BARS).max(if is_whole { 1.0 } else { 0.0 });
        let place = |time: f64| (time / width + SLACK) as usize;
        // A bar for those at 0 comes first, and one for the few beyond the rest comes last.
        let mut bars = vec![0.0; place(self.far()) + 3];
        let last = bars.len() - 1;
        for (time, share) in shares {
            bars[if *time == 0.0 { 0 } else { last.min(place(*time) + 1) }] += share;
        }
        let left_of = |bar: usize| (bar as f64 - 1.0) * width;
        let at_zero = bars[0];
        if at_zero > DWARFING * bars[1..].iter().copied().fold(0.0, f64::max) {
            bars[0] = 0.0;
        }
        let filled = || bars.iter().copied().enumerate().filter(|(_, share)| *share > 0.0);
        let edges = filled().flat_map(|(bar, _)| [left_of(bar), left_of(bar + 1)]);
        let x = Axis::over(edges.chain([0.0])).whole(is_whole);
        let y = Axis::from_zero(bars.iter().map(|share| 100.0 * share));
        let mut plot = Plot::new(x, &self.axis_title(model), y, "% of objects");
        let time = |time: f64| self.caption.value(Some(time));
        let no_time = if self.tally == TallyKind::Wait {
            "no wait"
        } else {
            "no time"
        };
        if at_zero > bars[0] {
            plot.key(COLORS[2], format!("{no_time}: {}, not drawn", percent(at_zero)));
        }
        for (bar, share) in filled() {
            let [left, right] = [left_of(bar), left_of(bar + 1)];
            let (color, range) = match bar {
                0 => (COLORS[2], no_time.to_owned()),
                _ if bar == last => (Color::Faint, format!("{} or more", time(left))),
                _ => (
                    COLORS[0],
                    format!("{} to under {}", self.caption.digits(left), time(right)),
                ),
            };
            let text = format!("{range}: {}", percent(share));
            if color != COLORS[0] {
                plot.key(color, &text);
            }
            plot.bar((left + 0.05 * width, 0.0), (right - 0.05 * width, 100.0 * share), color);
            plot.column_tip(left, right, text, None);
        }
        let most = self.percentile(0.9);
        if most > 0.0 {
            plot.marker(most, &format!("90% within about {}", time(most)));
        }
        plot.name.clone_from(&self.distribution.name);
        plot.titled(format!(
            "{}: each object's {}",
            self.owner(model),
            tally_noun(self.tally)
        ))
    }
}

/// A line for each of some tallies, of the share of the objects that are within each time.
fn within(model: &Model, lines: &[(String, Times)]) -> Option<Plot> {
    let lines = lines
        .get(..lines.len().min(COLORS.len()))
        .filter(|lines| lines.len() > 1)?;
    let far = lines.iter().map(|(_, times)| times.far()).fold(0.0, f64::max);
    let x_title = lines[0].1.axis_title(model);
    let mut plot = Plot::new(
        Axis::over([0.0, far]),
        &x_title,
        Axis::over([0.0, 100.0]),
        "% of objects within it",
    );
    for ((name, times), color) in lines.iter().zip(COLORS) {
        // Points that are closer than this fall on one pixel.
        let stretch = |time: f64| (500.0 * time / far).ceil();
        let mut stairs = vec![(0.0, 0.0)];
        let points: Vec<_> = times.cumulative().take_while(|(time, _)| *time <= far).collect();
        for points in points.chunk_by(|a, b| stretch(a.0) == stretch(b.0)) {
            let (time, covered) = points[points.len() - 1];
            stairs.extend([(time, stairs[stairs.len() - 1].1), (time, 100.0 * covered)]);
        }
        stairs.push((far, stairs[stairs.len() - 1].1));
        plot.series(name, stairs, color);
    }
    (far > 0.0).then_some(plot)
}

/// A histogram of each tally that has more than one time, and then the waits of all together.
pub(super) fn plots(measured: &Measured) -> Vec<Plot> {
    let model = &measured.scenario.model;
    let mut all: Vec<_> = Times::all(measured)
        .filter(|times| times.distribution.shares.len() > 1)
        .collect();
    // A resource with one block has that block's waits.
    let is_resource = |times: &Times| model.kind(times.parts.id) == Kind::Resource;
    let of_blocks = all.iter().filter(|times| !is_resource(times));
    let of_blocks: Vec<_> = of_blocks.map(|times| &times.distribution.shares).collect();
    all.retain(|times| !is_resource(times) || !of_blocks.contains(&&times.distribution.shares));
    let mut plots: Vec<_> = all
        .iter()
        .take(MOST_PLOTS)
        .map(|times| times.histogram(model))
        .collect();
    let waits = all.into_iter().filter(|times| times.tally == TallyKind::Wait);
    let waits: Vec<_> = waits.map(|times| (times.owner(model), times)).collect();
    plots.extend(within(model, &waits).map(|plot| plot.titled("The waits side by side")));
    plots
}

/// The histogram of the times that a measure tells of.
#[cfg(feature = "app")]
pub(super) fn behind(measured: &Measured, name: &str) -> Option<Plot> {
    let times = Times::behind(measured, name).filter(|times| times.longest() > 0.0)?;
    Some(times.histogram(&measured.scenario.model))
}

/// The times that a measure tells of, with a line for each of some named scenarios.
pub(super) fn compared(scenarios: &[(String, &Measured)], name: &str) -> Option<Plot> {
    let model = &scenarios.first()?.1.scenario.model;
    let lines = scenarios
        .iter()
        .filter_map(|(title, measured)| Some((title.clone(), Times::behind(measured, name)?)));
    let lines: Vec<_> = lines.collect();
    let times = &lines.first()?.1;
    let title = format!("{}: share within each {}", times.owner(model), tally_noun(times.tally));
    Some(within(model, &lines)?.titled(title))
}
