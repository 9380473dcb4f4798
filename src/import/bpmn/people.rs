//! People as resources, and tasks as the blocks that use them.
//!
//! People who have the same hours, cost, tasks and times are one resource with several units, which runs far faster.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use indexmap::IndexMap;

use super::calendar::Calendar;
use super::parameters::{Parameters, Person, Timetable, Work};
use super::sketch::Sketch;
use super::time::{Time, short};
use crate::clock::MINUTE;
use crate::formula::Value;
use crate::import::draft::{constant, number};
use crate::import::report::Remark;
use crate::scene::spec::{Literal, OnShrink, OneOrMany, Pick, Resource, Service, Table, Text};

/// Up to this many resources each have a param for their number of people.
const MOST_PARAMS: usize = 30;
/// A task with more exceptions to its usual time, or a longer formula, gets a table of times.
const MOST_EXCEPTIONS: usize = 48;
const LONGEST_FORMULA: usize = 9000;
/// The headings of such a table's numbers.
const NUMBER_COLUMNS: [&str; 4] = ["a", "b", "c", "d"];

/// People who are alike.
pub struct Pool {
    pub name: String,
    /// A number or a param, unless it is 0.
    pub cost_per_hour: Option<String>,
    /// The people on duty, on average over the week.
    pub strength: f64,
}

#[derive(Default)]
pub struct Staff {
    pub pools: Vec<Pool>,
    /// The pool of each of [`Parameters::people`] who can work.
    pool_of: HashMap<usize, usize>,
    schedules: HashMap<Rc<Calendar>, String>,
}

impl Staff {
    /// Adds the resources that some tasks need to the scene.
    pub fn hire<'a>(parameters: &Parameters, tasks: impl Iterator<Item = &'a str>, sketch: &mut Sketch) -> Self {
        let mut duties = vec![Vec::new(); parameters.people.len()];
        for (task, work) in tasks.filter_map(|task| Some((task, parameters.work.get(task)?))) {
            for (person, time) in &work.people {
                duties[*person].push((task, time.formula()));
            }
        }
        let mut alike = IndexMap::<_, Vec<usize>>::new();
        for (place, (person, duties)) in parameters.people.iter().zip(duties).enumerate() {
            if duties.is_empty() {
                sketch
                    .report
                    .about(&person.name, Remark::harmless("it has no task, and is left out"));
            } else if person.count < 1.0 || person.timetable.calendar.share() == 0.0 {
                sketch
                    .report
                    .about(&person.name, Remark::harmless("it is never on duty, and is left out"));
            } else {
                let likeness = (&person.timetable.calendar, person.cost_per_hour.to_bits(), duties);
                alike.entry(likeness).or_default().push(place);
            }
        }
        let mut staff = Self::default();
        let has_params = alike.len() <= MOST_PARAMS || parameters.are_guesses;
        for places in alike.values() {
            staff
                .pool_of
                .extend(places.iter().map(|place| (*place, staff.pools.len())));
            let people: Vec<_> = places.iter().map(|place| &parameters.people[*place]).collect();
            staff.add_pool(&people, parameters, has_params, sketch);
        }
        staff
    }

    fn add_pool(&mut self, people: &[&Person], parameters: &Parameters, has_param: bool, sketch: &mut Sketch) {
        let first = people[0];
        let label = match people.len() {
            1 => first.name.clone(),
            _ if people.iter().all(|person| person.role == first.role) && !first.role.is_empty() => first.role.clone(),
            count => format!("{} and {} more", first.name, count - 1),
        };
        let name = sketch.name(&label, "staff");
        let count: f64 = people.iter().map(|person| person.count).sum();
        let mut size = number(count);
        let mut cost_per_hour = (first.cost_per_hour != 0.0).then(|| number(first.cost_per_hour));
        if parameters.are_guesses {
            size = sketch.name_with(&name, "staff", "count");
            sketch.ask_for(&size, count, "the number of people in this lane");
            let cost = sketch.name_with(&name, "staff", "cost_per_hour");
            sketch.ask_for(&cost, first.cost_per_hour, "what an hour of their work costs");
            cost_per_hour = Some(cost);
        } else if has_param {
            size = sketch.name_with(&name, "staff", "count");
            sketch.scene.params.push(size.as_str(), constant(count));
        }
        let schedule = self.schedule(&first.timetable, sketch);
        if let Some(schedule) = schedule.as_ref().filter(|_| has_param) {
            sketch.link(schedule, &name);
        }
        let resource = Resource {
            on_shrink: schedule.is_some().then_some(OnShrink::Interrupt),
            capacity: Some(match schedule {
                Some(schedule) if size == "1" => schedule.as_str().into(),
                Some(schedule) => format!("{size} * {schedule}").as_str().into(),
                None => size.as_str().into(),
            }),
            label: super::output::label(&label, &name),
            ..Resource::default()
        };
        sketch.scene.resources.push(name.as_str(), resource);
        self.pools.push(Pool {
            name,
            cost_per_hour,
            strength: count * first.timetable.calendar.share(),
        });
    }

    /// The name of a schedule with these hours, unless they are all hours.
    pub fn schedule(&mut self, timetable: &Timetable, sketch: &mut Sketch) -> Option<String> {
        if timetable.calendar.share() == 1.0 {
            return None;
        }
        let schedule = self.schedules.entry(Rc::clone(&timetable.calendar)).or_insert_with(|| {
            let name = sketch.name(&timetable.name, "hours");
            sketch
                .scene
                .schedules
                .push(name.as_str(), timetable.calendar.schedule());
            name
        });
        Some(schedule.clone())
    }

    /// The pools that can do some work, each with its time.
    pub fn able<'a>(&'a self, work: &'a Work) -> Vec<(&'a Pool, &'a Time)> {
        let mut seen = HashSet::new();
        let pools = work
            .people
            .iter()
            .filter_map(|(person, time)| Some((*self.pool_of.get(person)?, time)));
        let pools = pools.filter(|(pool, _)| seen.insert(*pool));
        pools.map(|(pool, time)| (&self.pools[pool], time)).collect()
    }
}

/// The block of a task that at least one pool can do.
pub fn service(name: &str, able: &[(&Pool, &Time)], sketch: &mut Sketch) -> Service {
    let names: Vec<Text> = able.iter().map(|(pool, _)| pool.name.as_str().into()).collect();
    let time = time_by_conditions(able).unwrap_or_else(|| time_by_table(name, able, sketch));
    Service {
        pick: (names.len() > 1).then_some(Pick::LongestRested),
        resource: Some(match &names[..] {
            [name] => OneOrMany::One(name.clone()),
            _ => OneOrMany::Many(names),
        }),
        time: Some(time.as_str().into()),
        ..Service::default()
    }
}

/// The time of most pools, after a condition for each of the others.
fn time_by_conditions(able: &[(&Pool, &Time)]) -> Option<String> {
    let mut pools_by_time = IndexMap::<String, Vec<&str>>::new();
    for (pool, time) in able {
        pools_by_time.entry(time.formula()).or_default().push(&pool.name);
    }
    pools_by_time.sort_by(|_, a, _, b| a.len().cmp(&b.len()));
    let (usual, most) = pools_by_time.pop()?;
    let exception = |(time, pools): (&String, &Vec<&str>)| {
        let tests: Vec<_> = pools.iter().map(|pool| format!("obj.resource == '{pool}'")).collect();
        format!("{} ? {time} : ", tests.join(" || "))
    };
    let formula = pools_by_time.iter().map(exception).collect::<String>() + &usual;
    let is_short = able.len() - most.len() <= MOST_EXCEPTIONS && formula.len() <= LONGEST_FORMULA;
    (is_short || able.len() == 1).then_some(formula)
}

/// Puts each pool's distribution in a table, in minutes, and gives the formula that reads it.
fn time_by_table(task: &str, able: &[(&Pool, &Time)], sketch: &mut Sketch) -> String {
    let table = sketch.name_with(task, "task", "times");
    let cell = |column: &str| format!("{table}.{column}[obj.resource]");
    let mut kinds = IndexMap::<&str, String>::new();
    let mut rows = Vec::new();
    for (pool, time) in able {
        let mut numbers = [0.0; NUMBER_COLUMNS.len()];
        let formula = if time.numbers.len() > numbers.len() {
            time.formula()
        } else {
            time.spelt(|place, is_length| {
                numbers[place] = short(time.numbers[place] / if is_length { MINUTE } else { 1.0 });
                cell(NUMBER_COLUMNS[place])
            })
        };
        let kind = kinds.insert_full(&time.pattern, formula).0 as f64;
        let numbers = [kind].into_iter().chain(numbers).map(Value::Number);
        rows.push(
            [Value::Text(pool.name.as_str().into())]
                .into_iter()
                .chain(numbers)
                .map(Literal)
                .collect(),
        );
    }
    let columns = ["resource", "kind"].into_iter().chain(NUMBER_COLUMNS);
    let contents = Table {
        columns: columns.map(Text::from).collect(),
        rows,
        ..Table::default()
    };
    sketch.scene.tables.push(table.as_str(), contents);
    let last = kinds.pop().map(|(_, formula)| formula).unwrap_or_default();
    let choice = |(kind, formula): (usize, &String)| format!("{} == {kind} ? {formula} : ", cell("kind"));
    kinds.values().enumerate().map(choice).collect::<String>() + &last
}
