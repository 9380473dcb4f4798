//! How long an imported scene runs, and what it measures.

use super::parameters::Parameters;
use super::people::Staff;
use super::sketch::{CASES, Sketch};
use crate::clock::{Clock, MINUTE, WEEK};
use crate::import::draft::number;
use crate::model::MAX_STEPS;
use crate::scene::spec::{End, Run, Text};

/// `steps` has room for this many times the cases, and for a run whose gaps are this much longer than their mean.
const SPARE_CASES: f64 = 10.0;
const SPARE_GAPS: f64 = 1.5;
const FEWEST_CASES: f64 = 100.0;
/// A longer sum is cut into measures of this many terms, to stay within the limits of a formula.
const MOST_TERMS: usize = 50;

/// What the blocks come to. Times are in seconds.
#[derive(Default)]
pub struct Totals {
    pub source: String,
    pub sinks: Vec<String>,
    /// Each task's block, and its fixed cost.
    pub tasks: Vec<(String, f64)>,
    /// The mean gap between cases, and the share of the week in which they arrive.
    pub gap: f64,
    pub open_share: f64,
    /// About how long the people take to do every task once, and all the waits take.
    pub work: f64,
    pub waits: f64,
}

impl Totals {
    pub fn write(&self, cases: f64, parameters: &Parameters, staff: &Staff, sketch: &mut Sketch) {
        let start = parameters.start.unwrap_or(Clock::DEFAULT_START);
        sketch.scene.run = Run {
            steps: Some(self.length(cases).as_str().into()),
            runs: Some(10),
            unit: Some("min".into()),
            start: Some(start.strftime("%Y-%m-%d %H:%M").to_string().into()),
            drain: true,
            ..Run::default()
        };
        // Otherwise the idle time up to `steps` would count in every utilisation.
        let when = format!("objects.inside == 0 && {}.count >= {CASES}", self.source);
        let end = End {
            when: Some(when.as_str().into()),
            ..End::default()
        };
        let name = sketch.name("", "all_cases_done");
        sketch.link(&name, &self.source);
        sketch.scene.nodes.push(name, end);
        self.write_measures(staff, sketch);
    }

    fn length(&self, cases: f64) -> String {
        let cases = cases.max(FEWEST_CASES);
        let gap = (self.gap / self.open_share).min(self.gap + WEEK);
        let arrivals = SPARE_CASES * SPARE_GAPS * cases * gap;
        // A drain may take 100 times `steps`, which must be enough for a backlog.
        let seconds = arrivals.max(cases * self.work / 4.0).max(self.waits);
        let most = (MAX_STEPS as f64 * MINUTE / WEEK).floor();
        match (seconds / WEEK).ceil().clamp(1.0, most) {
            1.0 => "1 week".into(),
            weeks => format!("{weeks} weeks"),
        }
    }

    fn write_measures(&self, staff: &Staff, sketch: &mut Sketch) {
        let of_sinks = |measure: &str| self.sinks.iter().map(|sink| format!("{sink}.{measure}")).collect();
        let done = sum(of_sinks("count"), "cases", sketch);
        let time = sum(of_sinks("through_time.sum"), "time", sketch);
        let tasks = self.tasks.iter().map(|(task, _)| format!("{task}.count"));
        let tasks = sum(tasks.collect(), "tasks", sketch);
        let paid = staff
            .pools
            .iter()
            .filter_map(|pool| Some(format!("{} * {}.busy.mean", pool.cost_per_hour.as_ref()?, pool.name)));
        let paid: Vec<_> = paid.collect();
        let wages = (!paid.is_empty()).then(|| format!("{} * run.measured / 1h", sum(paid, "wages", sketch)));
        let fixed = self.tasks.iter().filter(|(_, cost)| *cost != 0.0);
        let fixed = fixed.map(|(task, cost)| format!("{} * {task}.count", number(*cost)));
        let cost = sum(wages.into_iter().chain(fixed).collect(), "cost", sketch);
        let measures = [
            ("cases_done", done),
            ("cycle_hours", format!("{time} / cases_done / 1h")),
            ("tasks_per_case", format!("{tasks} / cases_done")),
            ("cost", cost),
            ("cost_per_case", "cost / cases_done".to_owned()),
        ];
        for (name, formula) in measures {
            sketch.scene.measures.push(name, formula.as_str());
        }
        sketch.scene.key_figures = ["cycle_hours", "tasks_per_case", "cost"].map(Text::from).into();
    }
}

/// A formula for the sum of some terms, which can stand in a product unless there is just one.
fn sum(mut terms: Vec<String>, what: &str, sketch: &mut Sketch) -> String {
    while terms.len() > MOST_TERMS {
        let part = |terms: &[String]| {
            let name = sketch.name_with(what, what, "part");
            sketch
                .scene
                .measures
                .push(name.as_str(), format!("sum({})", terms.join(", ")).as_str());
            name
        };
        terms = terms.chunks(MOST_TERMS).map(part).collect();
    }
    match &terms[..] {
        [] => "0".into(),
        [term] => term.clone(),
        _ => format!("sum({})", terms.join(", ")),
    }
}
