//! How many of a role are at work at each time of the week.

use std::collections::BTreeSet;
use std::ops::Range;

use super::hours::{count_starts, open_slots, within_hours, without_lulls};
use super::roles::{Member, Role};
use super::units::Units;
use super::weekly::{SLOT, SLOTS, SLOTS_A_DAY, Weekly};
use crate::clock::{DAY, HOUR};
use crate::logs::{Event, Log};

/// A role with this many events shows its own hours. A smaller one keeps within those of the whole log.
const ENOUGH_FOR_HOURS: usize = 300;
/// Someone with fewer events is taken to keep the hours of their role.
const ENOUGH_FOR_A_SHIFT: usize = 12;
/// Someone who is there on this share of their days counts as always there, since few events hide the other days.
const FULL_TIME: f64 = 0.75;
/// Out of hours, there are this many units for each that the work there keeps busy.
const SPARE: f64 = 1.5;
/// A rota has no steps of up to this share of its units.
const SMALL_STEP: f64 = 0.15;
/// Work that lasts through a closure of this length was left for the night.
const NIGHT: f64 = 4.0 * HOUR;

/// When a whole log is at work.
pub(super) struct Business {
    /// Its usual hours, as 1s.
    pub hours: Weekly,
    /// Its starts within those hours.
    starts: Weekly,
    /// How often each slot comes in the log.
    recurrences: Weekly,
    /// For each event, from when it could have started until it did.
    waits: Vec<Range<f64>>,
}

impl Business {
    pub fn of(log: &Log) -> Self {
        let recurrences = Weekly::recurring_in(&log.span());
        let starts = count_starts(log.events.iter().map(|event| event.start));
        let mut waits: Vec<_> = log.events.iter().map(|event| event.queued..event.start).collect();
        for (event, ready) in log.followers() {
            waits[log.place_of(event)].start = ready;
        }
        let hours = without_lulls(&open_slots(&starts, &recurrences), waits.iter().cloned());
        Self {
            starts: product(&starts, &hours),
            hours,
            recurrences,
            waits,
        }
    }
}

/// What becomes of work in hand when a role's hours end.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum AtClosing {
    Finish,
    Pause,
}

pub(super) struct Staffing {
    /// All of the role's units, whether or not they are ever at work together.
    pub head_count: f64,
    /// The units at work.
    pub rota: Weekly,
    /// Its usual hours, as 1s. The rota also covers the odd hours at which some work was done.
    hours: Weekly,
    pub at_closing: AtClosing,
    /// The share of its time at work that the log keeps it busy.
    pub load: f64,
}

impl Staffing {
    pub fn of(role: &Role, log: &Log, business: &Business) -> Self {
        let events = role.events().map(|event| &log.events[event]);
        let starts = count_starts(events.clone().map(|event| event.start));
        let is_large = events.clone().count() >= ENOUGH_FOR_HOURS;
        let hours = open_slots(
            &starts,
            if is_large {
                &business.recurrences
            } else {
                &business.starts
            },
        );
        let hours = without_lulls(&hours, role.events().map(|event| business.waits[event].clone()));
        let starts = Weekly::counting(events.clone().map(|event| within_hours(event.start, &hours)));
        let usual_starts = Weekly::of(|slot| hours.values()[slot] * starts.values()[slot].max(0.1));
        let days = days_of(events.clone());

        let mut head_count = 0.0;
        let mut present = [0.0; SLOTS];
        for member in &role.members {
            let units = Units::of(member, role, log);
            let shift = Shift::of(member, log, &usual_starts, &days);
            let is_on = shift.hours.as_ref().unwrap_or(&hours).values();
            head_count += units.most;
            for (slot, present) in present.iter_mut().enumerate() {
                *present += units.by_time_of_day[slot % SLOTS_A_DAY] * shift.attendance * is_on[slot];
            }
        }
        // Work that nobody signed took people too.
        let with_unsigned = starts.sum() / (starts.sum() - role.unsigned.len() as f64);
        let mut staffing = Self {
            head_count,
            rota: hours.clone(),
            at_closing: at_closing(events.clone(), &hours),
            hours,
            load: 0.0,
        };
        let mean_work = events.map(|event| staffing.work(event)).sum::<f64>() / starts.sum();
        staffing.rota = Weekly::of(|slot| {
            let units = if staffing.hours.values()[slot] > 0.0 {
                (present[slot] * with_unsigned).round()
            } else if starts.values()[slot] > 0.0 {
                let rate = starts.values()[slot] / (business.recurrences.values()[slot].max(1.0) * SLOT);
                (SPARE * rate * mean_work).ceil()
            } else {
                return 0.0;
            };
            units.clamp(1.0, (head_count * with_unsigned).round())
        });
        staffing.rota = steadied(&staffing.rota);
        staffing.head_count = head_count.max(staffing.rota.max());
        staffing.load = mean_work * starts.sum() / staffing.rota.area(log.span().start, log.span().end);
        staffing
    }

    /// The seconds of work in an event, without the hours in which it lay idle.
    pub fn work(&self, event: &Event) -> f64 {
        let whole = event.end - event.start;
        let within_hours = self.hours.area(event.start, event.end);
        let was_left = match self.at_closing {
            AtClosing::Pause => within_hours > 0.0,
            AtClosing::Finish => whole - within_hours > NIGHT && self.hours.at(event.end) > 0.0,
        };
        // The area is not exact to the last digit, and would make equal times differ.
        if was_left && whole - within_hours > 1.0 {
            within_hours
        } else {
            whole
        }
    }

    /// Adds about a fifth to the units at work.
    pub fn reinforce(&mut self) {
        let before = self.rota.sum();
        self.rota = Weekly::of(|slot| (1.2 * self.rota.values()[slot]).ceil());
        self.load *= before / self.rota.sum();
        self.head_count = self.head_count.max(self.rota.max());
    }
}

/// When one member is at work.
struct Shift {
    /// Their own hours, if they have enough events to show them.
    hours: Option<Weekly>,
    /// The share of their days on which they are there.
    attendance: f64,
}

impl Shift {
    fn of(member: &Member, log: &Log, role_starts: &Weekly, role_days: &Days) -> Self {
        let events = member.events.iter().map(|event| &log.events[*event]);
        let own_hours = || open_slots(&Weekly::counting(events.clone().map(|event| event.start)), role_starts);
        let hours = (member.events.len() >= ENOUGH_FOR_A_SHIFT).then(own_hours);
        // A few hours in which others got all the work are no shift.
        let hours = hours.map(|hours| without_lulls(&hours, std::iter::empty()));
        let weekdays = hours.as_ref().unwrap_or(role_starts).values().chunks(SLOTS_A_DAY);
        let due = weekdays
            .zip(role_days)
            .filter(|(slots, _)| slots.iter().any(|value| *value > 0.0));
        let due: f64 = due.map(|(_, days)| days).sum();
        let seen = days_of(events).iter().sum();
        let attendance = days_present(member.events.len() as f64, seen, due) / due;
        Self {
            hours,
            attendance: if attendance < FULL_TIME { attendance } else { 1.0 },
        }
    }
}

/// For each day of the week, on how many dates some work started.
type Days = [f64; 7];

fn days_of<'a>(events: impl Iterator<Item = &'a Event>) -> Days {
    let dates: BTreeSet<_> = events.map(|event| event.start.div_euclid(DAY) as i64).collect();
    let mut days = Days::default();
    dates
        .into_iter()
        .for_each(|date| days[date.rem_euclid(7) as usize] += 1.0);
    days
}

/// The days on which someone was there, of the most that are possible, if their events fell at random on those days.
///
/// Someone with little to do is there on more days than show in the log.
fn days_present(events: f64, days_seen: f64, most: f64) -> f64 {
    // One event says nothing of other days, and a stand-in should not count as a full member.
    if events < ENOUGH_FOR_A_SHIFT as f64 {
        return days_seen.min(most);
    }
    let mut days = days_seen;
    for _ in 0..20 {
        days = (days_seen / (1.0 - (-events / days).exp())).min(most);
    }
    days
}

/// A rota without the small steps that chance has put in it. Neighbouring slots of about one size share their mean.
fn steadied(rota: &Weekly) -> Weekly {
    let mut units = rota.values().to_vec();
    let mut rest = &mut units[..];
    while let Some(first) = rest.first().copied() {
        let length = rest
            .iter()
            .take_while(|units| (*units - first).abs() <= SMALL_STEP * first)
            .count();
        let (run, later) = rest.split_at_mut(length);
        run.fill((run.iter().sum::<f64>() / length as f64).round());
        rest = later;
    }
    Weekly::of(|slot| units[slot])
}

/// Work is paused if it far more often ends after the next opening than runs on into the closure.
fn at_closing<'a>(events: impl Iterator<Item = &'a Event>, hours: &Weekly) -> AtClosing {
    let meets_closing = |event: &&Event| {
        hours.at(event.start) > 0.0 && event.end - event.start - hours.area(event.start, event.end) > 1.0
    };
    let votes = events
        .filter(meets_closing)
        .map(|event| if hours.at(event.end) > 0.0 { 1 } else { -3 });
    if votes.sum::<i64>() > 0 {
        AtClosing::Pause
    } else {
        AtClosing::Finish
    }
}

fn product(a: &Weekly, b: &Weekly) -> Weekly {
    Weekly::of(|slot| a.values()[slot] * b.values()[slot])
}
