//! Writes what has been learnt of a process as a scene.

mod blocks;
mod names;
mod plan;
mod tables;

use names::Naming;
use plan::Plan;

use super::arrivals::Spacing;
use super::staffing::AtClosing;
use super::weekly::{SLOT, Weekly};
use super::{Process, TableFile, Tables};
use crate::clock::WEEK;
use crate::logs::log::date_at;
use crate::model::grouped;
use crate::scene::spec::{Definition, End, Formula, OnShrink, Resource, Run, Schedule, Slider, Source};

pub(super) const CASES: &str = "cases";
const DEMAND: &str = "demand";
const ARRIVALS: &str = "arrivals";
const PACE: &str = "working_time";
const SOURCE: &str = "arrive";
const SINK: &str = "done";
const END: &str = "all_done";
/// The blocks of the hub that all cases come back to, in a tangled process.
const HUB: &str = "choose_next";
const HUB_DELAY: &str = "other_waiting";
const HUB_BRANCH: &str = "go_on";
const ROUTES: &str = "routes";
const TIMES: &str = "times";
const CYCLE_HOURS: &str = "cycle_hours";

/// A run may last this many times as long as the log, which leaves room for ten times the cases at half the demand.
const SPANS: f64 = 25.0;
const MOST_WEEKS: f64 = 50_000.0;
const RUNS: u64 = 10;

pub(super) struct Written {
    pub definition: Definition,
    pub files: Vec<TableFile>,
}

/// A scene in the making.
struct Writer<'a> {
    process: &'a Process<'a>,
    names: Naming,
    scene: Definition,
}

pub(super) fn write(process: &Process, title: &str, tables: Tables) -> Written {
    let steps = process.routes.in_order();
    let mut writer = Writer {
        process,
        names: Naming::of(process, &steps),
        scene: Definition {
            title: title.to_owned(),
            ..Definition::default()
        },
    };
    writer.add_frame();
    (0..process.roles.len()).for_each(|role| writer.add_role(role));
    let plan = Plan::of(process, &steps);
    writer.scene.blocks = blocks::of(&writer, &plan);
    let routes = plan.table(&writer.names);
    let tables = [(ROUTES, routes), (TIMES, tables::times(&writer, &steps))].map(|(name, cells)| {
        let (table, file) = cells?.place(name, tables);
        writer.scene.tables.push(name, table);
        file
    });
    Written {
        definition: writer.scene,
        files: tables.into_iter().flatten().collect(),
    }
}

fn formula(text: String) -> Formula {
    text.as_str().into()
}

fn schedule(weekly: &Weekly, value: impl Fn(f64) -> Formula) -> Schedule {
    Schedule {
        week: Some(
            weekly
                .entries()
                .into_iter()
                .map(|(when, number)| (when, value(number)))
                .collect(),
        ),
        ..Schedule::default()
    }
}

impl Writer<'_> {
    /// The run, the arrivals, the end and the measures.
    fn add_frame(&mut self) {
        let Process { log, arrivals, .. } = self.process;
        let scene = &mut self.scene;
        let span = log.span();
        let cases = log.cases().len();
        scene.about = format!(
            "Discovered from a log of {} cases, from {} to {}. Change the demand or a head count, and see what the cycle time does.",
            grouped(cases as u64),
            date_at(span.start).date(),
            date_at(span.end).date(),
        );
        let weeks = (SPANS * ((span.end - span.start) / WEEK).ceil().max(1.0)).min(MOST_WEEKS);
        let start = date_at(arrivals.first.div_euclid(SLOT) * SLOT);
        scene.run = Run {
            steps: Some(formula(format!("{weeks} weeks"))),
            runs: Some(RUNS),
            unit: Some("min".into()),
            start: Some(start.strftime("%Y-%m-%d %H:%M").to_string().into()),
            drain: true,
            ..Run::default()
        };
        scene.params.push(CASES, cases as f64);
        scene.params.push(DEMAND, 1);
        let slider = Slider {
            low: 0.5,
            high: 2.0,
            step: 0.05,
        };
        scene.sliders.push(DEMAND, slider);
        scene.schedules.push(ARRIVALS, arrivals.rates.schedule());
        if self.process.activities.iter().any(|activity| activity.stretch > 0.0) && !self.process.pace.is_level() {
            scene.schedules.push(PACE, schedule(&self.process.pace, Formula::from));
        }
        let end = End {
            when: Some(formula(format!("objects.inside == 0 && {SOURCE}.count >= {CASES}"))),
            label: Some("All cases done".into()),
            ..End::default()
        };
        scene.nodes.push(END, end);
        scene
            .measures
            .push(CYCLE_HOURS, formula(format!("{SINK}.through_time.mean / 1h")));
        scene.key_figures.push(CYCLE_HOURS.into());
    }

    fn source(&self) -> Source {
        let arrivals = &self.process.arrivals;
        let rate = Some(formula(format!("{DEMAND} * {ARRIVALS} / 1h")));
        let batch = arrivals
            .batches
            .as_ref()
            .map(|batches| match batches.first_key_value() {
                Some((size, _)) if batches.len() == 1 => size.to_string(),
                _ => format!(
                    "choice({:?}, {:?})",
                    Vec::from_iter(batches.keys()),
                    Vec::from_iter(batches.values())
                ),
            });
        let mut source = Source {
            limit: Some(CASES.into()),
            batch: batch.map(formula),
            label: Some("New case".into()),
            ..Source::default()
        };
        match arrivals.spacing {
            Spacing::Even => source.rate = rate,
            Spacing::Random => source.poisson_rate = rate,
        }
        source
    }

    fn add_role(&mut self, role: usize) {
        let staffing = &self.process.staffing[role];
        let names = &self.names.roles[role];
        let (param, all) = (&names.head_count, staffing.head_count);
        self.scene.params.push(param, all);
        let slider = Slider {
            low: 1.0,
            high: 2.0 * all + 2.0,
            step: 1.0,
        };
        self.scene.sliders.push(param, slider);
        let at_work = |units: f64| {
            formula(if units == all {
                param.clone()
            } else {
                format!("ceil({param} * {units} / {all})")
            })
        };
        let capacity = if staffing.rota.is_level() {
            at_work(staffing.rota.max())
        } else {
            self.scene
                .schedules
                .push(&names.rota, schedule(&staffing.rota, at_work));
            formula(names.rota.clone())
        };
        let resource = Resource {
            capacity: Some(capacity),
            on_shrink: (staffing.at_closing == AtClosing::Pause).then_some(OnShrink::Interrupt),
            ..Resource::default()
        };
        self.scene.resources.push(&names.resource, resource);
    }
}
