//! Makes a scene from a log: roles with rotas, queues, fitted times, and delays for the waiting that those leave over.

mod arrivals;
mod calibrate;
mod delays;
mod forks;
mod hours;
mod roles;
mod routes;
mod scene;
mod staffing;
mod trial;
mod units;
mod weekly;
mod work;

use std::borrow::Cow;

use arrivals::Arrivals;
use delays::{Delays, FreeSpells};
use roles::Role;
use routes::{Routes, Step};
use staffing::{Business, Staffing};
use trial::Trial;
use weekly::Weekly;
use work::WorkTime;

use super::log::date_at;
use super::{Log, LogError, Progress, Stage, Validation, validate};
use crate::clock::{MINUTE, WEEK};
use crate::fit::WeeklyRates;

/// An activity has no `Delay` if that would explain less than this share of its waiting, or of its own time.
const NEGLIGIBLE: f64 = 0.05;

/// Where a scene's large tables go.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tables<'a> {
    /// In its own text.
    Inside,
    /// In CSV files beside it, whose names start with this.
    Beside(&'a str),
}

/// A table that belongs beside a scene.
#[derive(Clone, Debug, PartialEq)]
pub struct TableFile {
    /// The name of its file.
    pub name: String,
    /// Its cells, as CSV.
    pub text: String,
}

/// A scene that was made from a log.
#[derive(Clone, Debug)]
pub struct Discovered {
    /// The scene, as RON.
    pub text: String,
    /// The files that it reads.
    pub files: Vec<TableFile>,
    /// What was found, and what had to be assumed, in a sentence each.
    pub notes: Vec<String>,
    /// How its runs compare with the log.
    pub validation: Validation,
}

/// All that has been learnt of a process.
struct Process<'a> {
    /// The log, with estimated starts if it had none.
    log: Cow<'a, Log>,
    arrivals: Arrivals,
    roles: Vec<Role>,
    /// By role.
    staffing: Vec<Staffing>,
    routes: Routes,
    /// How fast delays pass.
    pace: Weekly,
    /// What the variance of the delays that the log shows is divided by.
    steadiness: f64,
    activities: Vec<Activity>,
}

struct Activity {
    /// The roles that serve it, the main one first.
    roles: Vec<usize>,
    time: WorkTime,
    /// What the delays that the log shows before it are multiplied by. With 0 there are none.
    stretch: f64,
}

/// Makes a scene with this title from a log, and compares the two.
pub fn discover(log: &Log, title: &str, tables: Tables, progress: &Progress) -> Result<Discovered, LogError> {
    let mut process = Process::of(log, progress)?;
    calibrate::calibrate(&mut process, log, progress)?;
    let trial = Trial::of(&process);
    let validation = validate(trial.model(&process)?, log, Some(trial.runs_to_compare()), progress)?;
    let scene::Written { definition, files } = scene::write(&process, title, tables);
    Ok(Discovered {
        text: definition.to_ron(),
        files,
        notes: process.notes(log),
        validation,
    })
}

impl<'a> Process<'a> {
    fn of(log: &'a Log, progress: &Progress) -> Result<Self, LogError> {
        let mut log = Cow::Borrowed(log);
        if !log.has_starts {
            work::estimate_starts(log.to_mut());
        }
        let business = Business::of(&log);
        let arrivals = Arrivals::of(&log, &business)?;
        let roles = roles::find(&log);
        progress.reach(Stage::Discovering, 0.3)?;
        let staffing: Vec<_> = roles.iter().map(|role| Staffing::of(role, &log, &business)).collect();
        let mut role_of = vec![0; log.events.len()];
        let mut minutes = vec![Vec::new(); log.activities.len()];
        let mut free = Vec::new();
        for (place, (role, staffing)) in roles.iter().zip(&staffing).enumerate() {
            for event in role.events() {
                role_of[event] = place;
                minutes[log.events[event].activity].push(staffing.work(&log.events[event]) / MINUTE);
            }
            let events = role.events().map(|event| &log.events[event]);
            free.push(FreeSpells::of(events, &staffing.rota, log.span().start));
        }
        progress.reach(Stage::Discovering, 0.6)?;
        let pace = delays::pace(&log, &business);
        let routes = Routes::of(&log, |event, ready| {
            Delays::before(event, ready, &free[role_of[log.place_of(event)]], &pace)
        });
        let activity = |(place, minutes): (usize, Vec<f64>)| {
            let delays = &routes.stops[&Step::Activity(place)].whole.delays;
            let work = minutes.iter().sum::<f64>() * MINUTE;
            Activity {
                roles: roles::serving(&roles, place),
                stretch: f64::from(delays.sum > NEGLIGIBLE * delays.waits.max(work)),
                time: WorkTime::fit(minutes),
            }
        };
        let activities = minutes.into_iter().enumerate().map(activity).collect();
        Ok(Self {
            log,
            arrivals,
            roles,
            staffing,
            routes,
            pace,
            steadiness: 1.0,
            activities,
        })
    }

    fn notes(&self, log: &Log) -> Vec<String> {
        let forks = self
            .routes
            .stops
            .keys()
            .filter(|step| matches!(step, Step::Split(_)))
            .count();
        let delayed = self.activities.iter().filter(|activity| activity.stretch > 0.0).count();
        let roles = self.roles.len();
        let mut notes = vec![format!(
            "Roles found: {roles}; forks into parallel work: {forks}; activities with a delay that no queue explains: {delayed}."
        )];
        let assumption = match (log.has_starts, log.people.is_empty()) {
            (true, false) => None,
            (true, true) => {
                Some("With no resources in the log, each activity has as many units as it ever used at once.")
            }
            (false, false) => Some(
                "With no start times in the log, the times of work are estimates, from each resource's previous event. \
                 Check them before you trust a queue.",
            ),
            (false, true) => Some(
                "With neither start times nor resources in the log, work takes no time and all waiting is a delay. \
                 Fill in the times before you ask about queues.",
            ),
        };
        notes.extend(assumption.map(str::to_owned));
        if !self.routes.has_room_for_history() {
            notes.push("There are so many routes that the next activity follows from the last one alone.".into());
        }
        if self.log.span().end - self.log.span().start < WEEK {
            notes.push("The log is shorter than a week, so the scene is closed on the days that it lacks.".into());
        }
        notes
    }
}

/// The weekly pattern of some times, if they are not all the same.
fn rates_of(times: impl Iterator<Item = f64>) -> Option<WeeklyRates> {
    WeeklyRates::of(&times.map(date_at).collect::<Vec<_>>()).ok()
}

/// A number to three significant digits, which is all that a log can tell.
fn rounded(number: f64) -> f64 {
    crate::fit::rounded(number, number, 3)
}
