//! Reads the JSON file in which Prosimos and Simod keep their parameters.

use std::collections::HashMap;
use std::rc::Rc;

use serde_json::Value;

use super::calendar::{Calendar, Period};
use super::one_line;
use super::parameters::{Parameters, Person, Timetable, Work};
use super::time::{Bounds, Time};
use crate::import::report::{Remark, Report};
use crate::import::{ImportError, MAX_VALUES};
use crate::text::excerpt;

/// Sections that change a simulation, and what a scene does without them.
const NOT_READ: [(&str, &str); 4] = [
    ("batch_processing", "each task starts as soon as somebody is free"),
    (
        "prioritisation_rules",
        "all cases are served in the order in which they come",
    ),
    ("branch_rules", "branches are taken by their chances alone"),
    ("multitask", "each person does one task at a time"),
];
/// Sections that matter only through those above.
const ATTRIBUTES: [&str; 3] = ["case_attributes", "event_attributes", "global_attributes"];

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn is_filled(value: &Value) -> bool {
    !list(value).is_empty() || value.as_object().is_some_and(|fields| !fields.is_empty())
}

/// A number, which may be in quotes.
fn number(value: &Value) -> Option<f64> {
    let number = value.as_f64().or_else(|| value.as_str()?.trim().parse().ok());
    number.filter(|number: &f64| number.is_finite())
}

/// An id or a name, which may be a number.
fn text(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Null => String::new(),
        other => other.to_string(),
    }
}

fn fault(cause: impl std::fmt::Display) -> ImportError {
    ImportError(format!("its Prosimos file {cause}"))
}

pub fn read(json: &str, report: &mut Report) -> Result<Parameters, ImportError> {
    if json.matches([',', '[', '{']).nth(MAX_VALUES).is_some() {
        return Err(fault("is over the limit of 4,000,000 values"));
    }
    let json = json.trim_start_matches('\u{feff}');
    let root: Value = serde_json::from_str(json).map_err(|error| fault(format_args!("is not JSON: {error}")))?;
    if !root["task_resource_distribution"].is_array() {
        return Err(fault("has no `task_resource_distribution`"));
    }
    let mut parameters = Parameters::default();
    let places = read_people(&root, &mut parameters, report)?;
    for task in list(&root["task_resource_distribution"]) {
        let id = text(&task["task_id"]);
        let mut people = Vec::new();
        for entry in list(&task["resources"]) {
            let person = text(&entry["resource_id"]);
            let unknown = || {
                fault(format_args!(
                    "gives a task to {}, who is in no profile",
                    excerpt(&person)
                ))
            };
            people.push((*places.get(&person).ok_or_else(unknown)?, time(entry, &id, report)?));
        }
        let work = Work {
            time: people.first().map_or(Time::fixed(0.0), |(_, time)| time.clone()),
            people,
            fixed_cost: 0.0,
        };
        parameters.work.insert(id, work);
    }
    for event in list(&root["event_distribution"]) {
        let id = text(&event["event_id"]);
        let wait = time(event, &id, report)?;
        parameters.waits.entry(id).or_insert(wait);
    }
    let gateways = list(&root["gateway_branching_probabilities"]).iter();
    for flow in gateways.flat_map(|gateway| list(&gateway["probabilities"])) {
        let chance = number(&flow["value"]);
        parameters
            .chances
            .extend(chance.map(|chance| (text(&flow["path_id"]), chance)));
    }
    let gap = &root["arrival_time_distribution"];
    if is_filled(gap) {
        let timetable = Timetable {
            name: "Arrival hours".into(),
            calendar: Rc::new(calendar(&root["arrival_time_calendar"])?),
        };
        parameters.arrivals.push((timetable, time(gap, "arrivals", report)?));
    }
    for (section, consequence) in NOT_READ.iter().filter(|(section, _)| is_filled(&root[section])) {
        report.general(Remark::changes(
            format_args!("its `{section}` is not read"),
            consequence,
        ));
    }
    for section in ATTRIBUTES.iter().filter(|section| is_filled(&root[**section])) {
        report.general(Remark::harmless(format_args!("the cases do not carry its `{section}`")));
    }
    Ok(parameters)
}

/// Adds the people, and gives their places by their ids.
fn read_people(
    root: &Value,
    parameters: &mut Parameters,
    report: &mut Report,
) -> Result<HashMap<String, usize>, ImportError> {
    if root["model_type"] == "FUZZY" {
        let what = "its calendars give only the chance that somebody is on duty";
        report.general(Remark::changes(
            what,
            "each person works at the times that are at least half as likely as their likeliest",
        ));
    }
    let mut timetables = HashMap::new();
    for entry in list(&root["resource_calendars"]) {
        let timetable = Timetable {
            name: one_line(&text(&entry["name"])),
            calendar: Rc::new(calendar(&entry["time_periods"])?),
        };
        timetables.insert(text(&entry["id"]), timetable);
    }
    let mut places = HashMap::new();
    for profile in list(&root["resource_profiles"]) {
        for person in list(&profile["resource_list"]) {
            let name = one_line(&text(&person["name"]));
            let timetable = timetables.get(&text(&person["calendar"])).cloned().unwrap_or_else(|| {
                report.about(
                    &name,
                    Remark::changes("its calendar is missing", "it works at all hours"),
                );
                Timetable::always()
            });
            places.insert(text(&person["id"]), parameters.people.len());
            parameters.people.push(Person {
                name,
                role: one_line(&text(&profile["name"])),
                count: number(&person["amount"]).unwrap_or(1.0).floor(),
                cost_per_hour: number(&person["cost_per_hour"]).unwrap_or(0.0),
                timetable,
            });
        }
    }
    Ok(places)
}

fn calendar(periods: &Value) -> Result<Calendar, ImportError> {
    let chance = |period: &Value| number(&period["probability"]).unwrap_or(1.0);
    let likeliest = list(periods).iter().map(chance).fold(0.0, f64::max);
    let likely = list(periods).iter().filter(|period| chance(period) >= likeliest / 2.0);
    Calendar::of_periods(likely.map(|period| {
        let field = |name: &str| period[name].as_str().unwrap_or_default();
        Period {
            first_day: field("from"),
            last_day: field("to"),
            from: field("beginTime"),
            to: field("endTime"),
        }
    }))
}

fn time(entry: &Value, owner: &str, report: &mut Report) -> Result<Time, ImportError> {
    let name = text(&entry["distribution_name"]).trim().to_lowercase();
    let value = |item: &Value| number(item.get("value").unwrap_or(item));
    let numbers: Vec<_> = list(&entry["distribution_params"]).iter().map_while(value).collect();
    let bounds = |min, max| Bounds { min, max };
    let (time, rest) = match (name.as_str(), &numbers[..]) {
        ("fix", &[seconds, ..]) => (Some(Time::fixed(seconds)), &[][..]),
        ("uniform" | "default", &[min, max, ref rest @ ..]) => (Some(Time::uniform(min, max)), rest),
        ("expon", &[mean, min, max, ref rest @ ..]) => {
            let beyond_min = if mean < min { mean } else { mean - min };
            (Some(Time::exponential(beyond_min, bounds(min, max))), rest)
        }
        ("norm", &[mean, sd, min, max, ref rest @ ..]) => (Some(Time::normal(mean, sd, bounds(min, max))), rest),
        ("lognorm", &[mean, variance, min, max, ref rest @ ..]) => {
            (Some(Time::lognormal(mean, variance, bounds(min, max))), rest)
        }
        ("gamma", &[mean, variance, min, max, ref rest @ ..]) => {
            (Some(Time::gamma(mean, variance, bounds(min, max))), rest)
        }
        ("histogram_sampling", _) => (histogram(&entry["histogram_data"]), &[][..]),
        _ => (None, &[][..]),
    };
    if !rest.is_empty() {
        let what = "some distributions have more numbers than Prosimos 2 reads, as files of its first version do";
        report.general(Remark::changes(
            what,
            "their times may be far from those that were meant",
        ));
    }
    time.and_then(Time::if_sound).ok_or_else(|| {
        let [owner, name] = [owner, &name].map(excerpt);
        fault(format_args!(
            "gives {owner} the distribution {name}, which is unknown, lacks a number, or is over the limit of 100 years"
        ))
    })
}

fn histogram(data: &Value) -> Option<Time> {
    let mut below = 0.0;
    let mut weighted = Vec::new();
    for (middle, share) in list(&data["bin_midpoints"]).iter().zip(list(&data["cdf"])) {
        let share = number(share)?;
        if share > below {
            weighted.push((number(middle)?, share - below));
            below = share;
        }
    }
    (!weighted.is_empty()).then(|| Time::choice(&weighted))
}
