//! Gathers the rows of a table or the events of an XES file, checks them, and makes a log of them.

use indexmap::IndexSet;
use smol_str::SmolStr;

use super::columns::Field;
use super::lifecycle::{self, Entry, Transition};
use super::times::{Stamp, Written, common_zone};
use super::{MAX_ACTIVITIES, MAX_EVENTS, too_many_events};
use crate::clock::{DAY, HOUR};
use crate::logs::log::date_at;
use crate::logs::{Event, Log, LogError};
use crate::model::grouped;
use crate::tables::{Order, WrittenDate};
use crate::text::excerpt;

/// What programs write in a cell that has no value.
const PLACEHOLDERS: [&str; 10] = ["", "-", "na", "n/a", "#n/a", "nan", "nat", "null", "none", "not_set"];
const MAX_YEARS: f64 = 50.0;
/// The most letters of an activity's or a resource's name.
const MAX_NAME: usize = 1000;

/// The text of each [`Field`] that a log has, in one row.
pub(super) type Cells<'a> = [Option<&'a str>; Field::ALL.len()];

/// How a message counts the rows of a file.
#[derive(Clone, Copy)]
pub(super) enum Place {
    Line,
    Event,
}

/// A row, whose times are of this type.
struct Record<Time> {
    number: u64,
    case: u32,
    activity: u32,
    person: Option<u32>,
    transition: Transition,
    queued: Option<Time>,
    start: Option<Time>,
    end: Time,
}

pub(super) struct Records {
    place: Place,
    cases: IndexSet<SmolStr>,
    activities: IndexSet<SmolStr>,
    people: IndexSet<SmolStr>,
    records: Vec<Record<Written>>,
    /// How many activities have a start and no end.
    unfinished: usize,
}

impl Place {
    fn blame(self, number: u64, cause: &str) -> LogError {
        match self {
            Self::Line => format!("line {number} {cause}").into(),
            Self::Event => format!("event {number} {cause}").into(),
        }
    }
}

impl<Time: Copy> Record<Time> {
    fn times(&self) -> impl Iterator<Item = &Time> + Clone {
        self.queued.iter().chain(&self.start).chain([&self.end])
    }
}

impl Record<Written> {
    fn resolve(self, order: Order) -> Option<Record<Stamp>> {
        let optional = |time: Option<Written>| time.map_or(Some(None), |time| time.resolve(order).map(Some));
        Some(Record {
            number: self.number,
            case: self.case,
            activity: self.activity,
            person: self.person,
            transition: self.transition,
            queued: optional(self.queued)?,
            start: optional(self.start)?,
            end: self.end.resolve(order)?,
        })
    }
}

impl Records {
    pub fn new(place: Place) -> Self {
        Self {
            place,
            cases: IndexSet::new(),
            activities: IndexSet::new(),
            people: IndexSet::new(),
            records: Vec::new(),
            unfinished: 0,
        }
    }

    /// Adds the row with this number.
    pub fn add(&mut self, number: u64, cells: Cells) -> Result<(), LogError> {
        let place = self.place;
        let blame = |cause: &str| place.blame(number, cause);
        let value = |field: Field| {
            let is_placeholder = |cell: &&str| PLACEHOLDERS.iter().any(|word| cell.eq_ignore_ascii_case(word));
            cells[field as usize].filter(|cell| !is_placeholder(cell))
        };
        let name = |field: Field| match cells[field as usize].unwrap_or_default() {
            "" => Err(blame(&format!("has no {}", field.word()))),
            name if name.len() > MAX_NAME => Err(blame(&format!("has a name of over {MAX_NAME} letters"))),
            name => Ok(name),
        };
        let time = |field: Field| {
            let unknown = |cell| {
                let (cell, word) = (excerpt(cell), field.word());
                blame(&format!(
                    "has {cell} for its {word}, which is not a date; write it as 2027-01-04 09:30:00"
                ))
            };
            value(field)
                .map(|cell| Written::parse(cell).ok_or_else(|| unknown(cell)))
                .transpose()
        };
        let case = name(Field::Case)?;
        let activity = name(Field::Activity)?;
        let person = value(Field::Resource).map(|_| name(Field::Resource)).transpose()?;
        let transition = value(Field::Lifecycle)
            .and_then(Transition::named)
            .unwrap_or(Transition::Complete);
        let (start, end) = match (time(Field::Start)?, time(Field::End)?) {
            (start, Some(end)) => (start, end),
            (Some(only), None) if cells[Field::End as usize].is_none() => (None, only),
            (None, None) if value(Field::Queued).is_none() => return Err(blame("has no date")),
            (_, None) => {
                self.unfinished += 1;
                return Ok(());
            }
        };
        if transition == Transition::Other {
            return Ok(());
        }
        self.records.push(Record {
            number,
            case: place_in(&mut self.cases, case),
            activity: place_in(&mut self.activities, activity),
            person: person.map(|person| place_in(&mut self.people, person)),
            transition,
            // The heading may mean something else, and nobody has asked for this column.
            queued: value(Field::Queued).and_then(Written::parse),
            start,
            end,
        });
        if self.activities.len() > MAX_ACTIVITIES {
            let activity = excerpt(activity);
            return Err(format!(
                "it is over the limit of {MAX_ACTIVITIES} different activities, such as {activity}; \
                 if that is no activity, name the right column with --activity"
            )
            .into());
        }
        if self.records.len() > MAX_EVENTS {
            return Err(too_many_events());
        }
        Ok(())
    }

    pub fn into_log(mut self) -> Result<Log, LogError> {
        let records = self.take_resolved()?;
        let zone = common_zone(records.iter().flat_map(Record::times).copied());
        let (activities, activity_places) = in_alphabet(&self.activities);
        let (people, person_places) = in_alphabet(&self.people);
        let entry = |record: Record<Stamp>| {
            let start = record.start.unwrap_or(record.end);
            if record.end.in_zone(zone.unwrap_or(0)) < start.in_zone(zone.unwrap_or(0)) {
                return Err(self.place.blame(record.number, "ends before it starts"));
            }
            let seconds = |stamp: Stamp| zone.map_or(stamp.wall, |zone| stamp.in_zone(zone));
            let start = seconds(start);
            let event = Event {
                activity: activity_places[record.activity as usize],
                person: record.person.map(|person| person_places[person as usize] as u32),
                queued: record.queued.map_or(start, seconds).min(start),
                start,
                // The clocks may have been put back meanwhile.
                end: seconds(record.end).max(start),
            };
            Ok(Entry {
                case: record.case.into(),
                event,
                transition: record.transition,
            })
        };
        let entries = records.into_iter().map(entry).collect::<Result<Vec<_>, _>>()?;
        let (events, unpaired) = lifecycle::pair(&entries);
        drop(entries);

        let mut log = Log::default().with_events(events);
        log.has_starts = log.events.iter().any(|event| event.start < event.end);
        log.people = people;
        keep_used(&mut log, activities);
        require_span(&log)?;
        log.notes = notes(&log, self.unfinished + unpaired, zone);
        Ok(log)
    }

    /// The records, once all their dates have shown whether the day or the month comes first.
    fn take_resolved(&mut self) -> Result<Vec<Record<Stamp>>, LogError> {
        let records = std::mem::take(&mut self.records);
        let order = records
            .iter()
            .flat_map(Record::times)
            .filter_map(Written::date)
            .find_map(WrittenDate::shown_order);
        let resolve = |record: Record<Written>| {
            let number = record.number;
            if order.is_none() && record.times().filter_map(Written::date).any(WrittenDate::needs_order) {
                let cause = "has a date whose day and month could be either way round, and no other date shows which; \
                             write them as 2027-04-03";
                return Err(self.place.blame(number, cause));
            }
            let cause = "has a date that does not exist, with the day and the month in the order of the others";
            record
                .resolve(order.unwrap_or(Order::DayFirst))
                .ok_or_else(|| self.place.blame(number, cause))
        };
        records.into_iter().map(resolve).collect()
    }
}

fn place_in(names: &mut IndexSet<SmolStr>, name: &str) -> u32 {
    names
        .get_index_of(name)
        .unwrap_or_else(|| names.insert_full(name.into()).0) as u32
}

/// Some names in order, and the new place of each. So the order of a file's rows makes no difference.
fn in_alphabet(names: &IndexSet<SmolStr>) -> (Vec<String>, Vec<usize>) {
    let mut sorted: Vec<_> = names.iter().map(SmolStr::to_string).collect();
    sorted.sort_unstable();
    let places = names
        .iter()
        .map(|name| sorted.partition_point(|other| other.as_str() < name.as_str()))
        .collect();
    (sorted, places)
}

/// Gives a log those of its activities that were finished at least once.
fn keep_used(log: &mut Log, activities: Vec<String>) {
    let mut places = vec![None; activities.len()];
    for event in &log.events {
        places[event.activity] = Some(0);
    }
    for (name, place) in activities
        .into_iter()
        .zip(&mut places)
        .filter(|(_, place)| place.is_some())
    {
        *place = Some(log.activities.len());
        log.activities.push(name);
    }
    for event in &mut log.events {
        event.activity = places[event.activity].unwrap_or_default();
    }
}

fn require_span(log: &Log) -> Result<(), LogError> {
    if log.events.is_empty() {
        return Err("it has no finished events".into());
    }
    let first = log
        .events
        .iter()
        .map(|event| event.queued)
        .fold(f64::INFINITY, f64::min);
    let last = log.span().end;
    if last - first > MAX_YEARS * 365.25 * DAY {
        let (first, last) = (date_at(first).date(), date_at(last).date());
        return Err(
            format!("its dates run from {first} to {last}, which is over the limit of {MAX_YEARS} years").into(),
        );
    }
    Ok(())
}

fn notes(log: &Log, unfinished: usize, zone: Option<i32>) -> Vec<String> {
    let count = |count: usize| grouped(count as u64);
    let span = log.span();
    let mut notes = vec![format!(
        "The log runs from {} to {}. Cases: {}; events: {}; activities: {}; resources: {}.",
        date_at(span.start).date(),
        date_at(span.end).date(),
        count(log.cases().len()),
        count(log.events.len()),
        count(log.activities.len()),
        count(log.people.len()),
    )];
    if unfinished > 0 {
        notes.push(format!("Events with no end were left out: {}.", count(unfinished)));
    }
    if let Some(zone) = zone {
        let hours = f64::from(zone) / HOUR;
        notes.push(format!(
            "Its times are in several zones, and were all moved to the commonest, UTC{hours:+}."
        ));
    }
    notes
}
