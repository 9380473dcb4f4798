//! Writes steps as the blocks of a scene, with their places and their lines.

use std::collections::HashMap;
use std::rc::Rc;

use super::calendar::Calendar;
use super::drawing::point;
use super::parameters::{Parameters, Timetable};
use super::people::{self, Staff};
use super::results::Totals;
use super::sketch::{CASES, Sketch};
use super::steps::{Kind, SOURCE, StepId, Steps, Test, Way};
use super::time::Time;
use crate::clock::HOUR;
use crate::diagram::Vec2;
use crate::import::report::Remark;
use crate::scene::spec::{Assign, Bend, Block, Branch, Case, Delay, Formula, Join, Service, Sink, Source, Split, Text};

const USUAL_CASES: f64 = 1000.0;
const USUAL_GAP: (&str, f64) = ("1 h", HOUR);
/// A line with more corners than this is left to be routed.
const MOST_CORNERS: usize = 12;

/// A label, unless it says no more than the name.
pub fn label(text: &str, name: &str) -> Option<Text> {
    (!text.is_empty() && text != name).then(|| text.into())
}

fn formula(text: &str) -> Option<Formula> {
    Some(text.into())
}

enum Task {
    Served(Box<Service>),
    /// Nobody does it, so it only takes this time.
    Unattended(Time),
}

struct Writer<'a> {
    steps: &'a Steps,
    parameters: &'a Parameters,
    sketch: &'a mut Sketch,
    staff: Staff,
    names: HashMap<StepId, String>,
    /// How many lines have been written from the present block to each other.
    lines: HashMap<StepId, u64>,
    totals: Totals,
}

pub fn write(steps: &Steps, parameters: &Parameters, sketch: &mut Sketch) {
    let blocks: Vec<_> = steps
        .in_use()
        .into_iter()
        .filter(|step| !steps[*step].is_line())
        .collect();
    let cases = parameters
        .cases
        .filter(|cases| *cases >= 1.0)
        .unwrap_or(USUAL_CASES)
        .floor()
        .min(1e9);
    sketch.scene.params.push(CASES, cases);
    // It heads the params, some of which are there already.
    sketch.scene.params.0.rotate_right(1);
    let name = |step: &StepId| (*step, sketch.name(&steps[*step].label, steps[*step].what));
    let names = blocks.iter().map(name).collect();
    let tasks = blocks.iter().filter_map(|step| match &steps[*step].kind {
        Kind::Task { id, .. } => Some(id.as_str()),
        _ => None,
    });
    let mut writer = Writer {
        staff: Staff::hire(parameters, tasks, sketch),
        steps,
        parameters,
        sketch,
        names,
        lines: HashMap::new(),
        totals: Totals::default(),
    };
    for (place, step) in blocks.iter().enumerate() {
        writer.lines.clear();
        let block = writer.block(*step, blocks.get(place + 1).copied());
        let name = writer.names[step].as_str();
        writer.sketch.scene.blocks.push(name, block);
        if let Some(at) = steps[*step].at {
            writer.sketch.scene.layout.push(name, point(at));
        }
    }
    writer.totals.source.clone_from(&writer.names[&SOURCE]);
    writer.totals.write(cases, parameters, &writer.staff, writer.sketch);
}

impl Writer<'_> {
    /// The block at the end of a line, whose corners are added to the scene.
    fn follow(&mut self, from: StepId, mut to: StepId) -> StepId {
        let mut corners: Vec<Vec2> = Vec::new();
        while let (Kind::Line(more), Some(next)) = (&self.steps[to].kind, self.steps[to].next) {
            corners.extend(more.iter().take(MOST_CORNERS + 1 - corners.len()));
            to = next;
        }
        self.sketch.link(&self.names[&from], &self.names[&to]);
        let count = self.lines.entry(to).or_default();
        let nth = std::mem::replace(count, *count + 1);
        let Some((start, end)) = self.steps[from].at.zip(self.steps[to].at) else {
            return to;
        };
        let is_level = |corner: &Vec2| (corner.y - start.y).abs() < 4.0 && (corner.y - end.y).abs() < 4.0;
        if corners.len() <= MOST_CORNERS && !corners.iter().all(is_level) {
            self.sketch.scene.bends.push(Bend {
                from: Some(self.name(from)),
                to: Some(self.name(to)),
                nth,
                points: corners.into_iter().map(point).collect(),
            });
        }
        to
    }

    fn name(&self, step: StepId) -> Text {
        self.names[&step].as_str().into()
    }

    fn way(&mut self, from: StepId, to: StepId) -> Option<Text> {
        let to = self.follow(from, to);
        Some(self.name(to))
    }

    /// The block of a step, where `following` is that of the next entry in the file.
    fn block(&mut self, id: StepId, following: Option<StepId>) -> Block {
        let step = &self.steps[id];
        let label = label(&step.label, &self.names[&id]);
        let next = step.next.map(|next| self.follow(id, next));
        let next_block = next.filter(|next| Some(*next) != following).map(|next| self.name(next));
        macro_rules! onward {
            ($kind:ident { $($field:ident: $value:expr),* }) => { onward!($kind { $($field: $value),* } from $kind::default()) };
            ($kind:ident { $($field:ident: $value:expr),* } from $rest:expr) => {
                $kind { label, next_block, $($field: $value,)* ..$rest }.into()
            };
        }
        match &step.kind {
            Kind::Source => onward!(Source {} from self.source()),
            Kind::Task { id: task, .. } => match self.task(id, task) {
                Task::Served(service) => onward!(Service {} from *service),
                Task::Unattended(time) => onward!(Delay {
                    time: formula(&time.formula())
                }),
            },
            Kind::Wait { formula: time, mean } => {
                self.totals.waits += mean;
                onward!(Delay { time: formula(time) })
            }
            Kind::Mark => onward!(Delay { time: formula("0") }),
            Kind::Assign(set) => {
                onward!(Assign {
                    set: set
                        .iter()
                        .map(|(field, value)| (field.as_str(), value.as_str().into()))
                        .collect()
                })
            }
            Kind::Branch(ways) => {
                let case = |way: &Way| {
                    let block = self.way(id, way.to);
                    match &way.test {
                        Test::Weight(weight) => Case {
                            weight: formula(weight),
                            block,
                            when: None,
                        },
                        Test::When(when) => Case {
                            when: formula(when),
                            block,
                            weight: None,
                        },
                    }
                };
                let mut cases: Vec<_> = ways.iter().map(case).collect();
                if let Some(last) = cases.last_mut().filter(|last| last.when.is_some()) {
                    last.when = Some(true.into());
                }
                onward!(Branch { cases: cases })
            }
            Kind::Split(fork) => {
                onward!(Split {
                    copies: fork.condition.as_deref().and_then(formula),
                    copy_block: self.way(id, fork.copy)
                })
            }
            Kind::Gather { since, .. } => onward!(Join {
                since: Some(self.name(*since))
            }),
            Kind::Cancel(range) => {
                let victims = range
                    .clone()
                    .filter(|victim| *victim != id && self.steps[*victim].keeps_objects());
                onward!(Join {
                    cancel: victims.map(|victim| self.name(victim)).collect()
                })
            }
            Kind::Sink | Kind::End | Kind::Line(_) => {
                self.totals.sinks.push(self.names[&id].clone());
                Sink {
                    label,
                    ..Sink::default()
                }
                .into()
            }
        }
    }

    fn task(&mut self, step: StepId, id: &str) -> Task {
        let name = &self.names[&step];
        let work = self.parameters.work.get(id);
        self.totals
            .tasks
            .push((name.clone(), work.map_or(0.0, |work| work.fixed_cost)));
        let title = Some(self.steps[step].label.as_str())
            .filter(|label| !label.is_empty())
            .unwrap_or(id);
        let Some(work) = work else {
            let remark = Remark::changes(
                "the parameters have nothing for this task",
                "it takes no time and nobody",
            );
            self.sketch.report.about(title, remark);
            return Task::Unattended(Time::fixed(0.0));
        };
        let able = self.staff.able(work);
        if able.is_empty() {
            let remark = Remark::changes(
                "nobody is given for this task",
                "it takes its time on the clock, with no queue",
            );
            self.sketch.report.about(title, remark);
            self.totals.waits += work.time.mean;
            return Task::Unattended(work.time.clone());
        }
        if let [(pool, _)] = able[..] {
            self.sketch.link(&pool.name, name);
        }
        let longest = able.iter().map(|(_, time)| time.mean).fold(0.0, f64::max);
        self.totals.work += longest / able.iter().map(|(pool, _)| pool.strength).sum::<f64>();
        Task::Served(Box::new(people::service(name, &able, self.sketch)))
    }

    fn source(&mut self) -> Source {
        let mut rates = self.parameters.arrivals.clone();
        if rates.is_empty() {
            let param = self.sketch.name("", "arrival_gap");
            self.sketch
                .ask_for(&param, USUAL_GAP.0, "the mean time between two cases");
            rates.push((Timetable::always(), Time::around_param(&param, USUAL_GAP.1)));
        }
        let mut calendar = Calendar::union(rates.iter().map(|(timetable, _)| &*timetable.calendar));
        if calendar.share() == 0.0 {
            self.sketch
                .report
                .general(Remark::assumed("the arrivals have no hours, so cases come at any time"));
            calendar = Calendar::always();
        }
        self.totals.gap = rates.iter().map(|(_, gap)| gap.mean).fold(0.0, f64::max);
        self.totals.open_share = calendar.share();
        let hours = Timetable {
            name: "Arrival hours".into(),
            calendar: Rc::new(calendar),
        };
        let mut frequency = String::new();
        for (place, (timetable, gap)) in rates.iter().enumerate() {
            let is_last = place + 1 == rates.len();
            let Some(schedule) = (!is_last)
                .then(|| self.staff.schedule(timetable, self.sketch))
                .flatten()
            else {
                frequency += &gap.formula();
                break;
            };
            frequency += &format!("{schedule} ? {} : ", gap.formula());
        }
        let open = self.staff.schedule(&hours, self.sketch);
        if let Some(open) = &open {
            self.sketch.link(open, &self.names[&SOURCE]);
        }
        Source {
            frequency: formula(&frequency),
            first_at: formula("0"),
            open: open.map(Text::from),
            limit: formula(CASES),
            ..Source::default()
        }
    }
}
