//! A resource's shifts, as a grid of the week's quarter hours.

use std::ops::Range;

use indexmap::IndexMap;

use super::{Edit, Editor, Proposal};
use crate::clock::{Clock, DAYS, days_in_words, span_in_words, weekly_spans};
use crate::diagram::{Part, Vec2};
use crate::formula::seconds_in;
use crate::model::Settings;
use crate::scene::edit::Path;
use crate::scene::{Item, Kind, Place, write};

/// The slots of a day.
pub const SLOTS: usize = 96;
const SLOT_SECONDS: u64 = 15 * 60;
/// Where a new schedule stands, from its resource.
const ABOVE: Vec2 = Vec2::new(0.0, -90.0);

/// How many units are on duty in each slot of the week, as a formula. An empty one is none.
#[derive(Clone, Debug, PartialEq)]
pub struct Shifts {
    slots: Vec<String>,
    /// Whether the schedule has times between quarter hours, which the grid shows rounded.
    pub is_rounded: bool,
}

impl Default for Shifts {
    fn default() -> Self {
        Self {
            slots: vec![String::new(); DAYS.len() * SLOTS],
            is_rounded: false,
        }
    }
}

impl Shifts {
    /// Reads a schedule's `week`. Where entries overlap they add up.
    fn of(week: &Item) -> Result<Self, String> {
        let mut shifts = Self::default();
        for entry in week.entries() {
            let units = entry.value.plain();
            for span in weekly_spans(&entry.key)? {
                shifts.is_rounded |= span.start % SLOT_SECONDS != 0 || span.end % SLOT_SECONDS != 0;
                let [start, end] =
                    [span.start, span.end].map(|time| ((time + SLOT_SECONDS / 2) / SLOT_SECONDS) as usize);
                shifts.slots[start..end]
                    .iter_mut()
                    .for_each(|slot| *slot = sum(slot, &units));
            }
        }
        Ok(shifts)
    }

    /// Sets some slots of some days.
    pub fn paint(&mut self, days: Range<usize>, slots: Range<usize>, units: &str) {
        let units = if units.trim() == "0" { "" } else { units.trim() };
        for day in days {
            self.slots[day * SLOTS..][slots.clone()].fill(units.to_owned());
        }
    }

    /// The stretches of a day in which the same units, and some, are on duty.
    pub fn stretches(&self, day: usize) -> impl Iterator<Item = (Range<usize>, &str)> {
        let mut start = 0;
        let runs = self.slots[day * SLOTS..][..SLOTS].chunk_by(|a, b| a == b);
        runs.filter_map(move |run| {
            let slots = start..start + run.len();
            start = slots.end;
            (!run[0].is_empty()).then_some((slots, run[0].as_str()))
        })
    }

    /// The entries of a `week`, in which days with the same stretch share one.
    pub fn entries(&self) -> Vec<(String, &str)> {
        let mut days_of: IndexMap<_, Vec<usize>> = IndexMap::new();
        for day in 0..DAYS.len() {
            self.stretches(day)
                .for_each(|stretch| days_of.entry(stretch).or_default().push(day));
        }
        let key = |days: &[usize], slots| format!("{} {}", days_in_words(days), time_span(slots));
        days_of
            .into_iter()
            .map(|((slots, units), days)| (key(&days, slots), units))
            .collect()
    }
}

fn sum(before: &str, more: &str) -> String {
    match (before.parse::<f64>(), more.parse::<f64>()) {
        _ if before.is_empty() => more.to_owned(),
        (Ok(before), Ok(more)) => (before + more).to_string(),
        _ => format!("({before}) + ({more})"),
    }
}

/// Slots of a day, as in `09:00-17:30`.
pub fn time_span(slots: Range<usize>) -> String {
    span_in_words(slots.start as u64 * SLOT_SECONDS..slots.end as u64 * SLOT_SECONDS)
}

impl Editor<'_> {
    /// A resource's `capacity` as it is written.
    pub fn capacity_of(&self, resource: Place) -> String {
        let written = self.scene.written(&self.scene[resource]);
        written.get("capacity").map_or("1".into(), Item::plain)
    }

    /// The weekly schedule that is a resource's capacity, with its `week`.
    pub(super) fn rota_of(&self, resource: Place) -> Option<(Place, Item)> {
        let capacity = self.capacity_of(resource);
        let place = self.directory.element(resource.agent, capacity.trim())?;
        let schedule = &self.scene[place];
        let is_whole_formula = capacity.trim().trim_matches('`').ends_with(schedule.name.as_str());
        let week = self.scene.written(schedule).get("week")?.clone();
        (schedule.kind == Kind::Schedule && is_whole_formula).then_some((place, week))
    }

    /// Whether a schedule gives the weekly shifts of some resource.
    pub(super) fn is_rota(&self, schedule: Place) -> bool {
        let mut resources = self
            .scene
            .places()
            .filter(|place| self.scene[*place].kind == Kind::Resource);
        resources.any(|resource| self.rota_of(resource).is_some_and(|(rota, _)| rota == schedule))
    }

    /// A resource's shifts, or none if its capacity is no weekly schedule.
    pub fn shifts_of(&self, resource: Place) -> Result<Option<Shifts>, String> {
        if let Some(unit) = self
            .scene
            .run
            .unit
            .as_ref()
            .filter(|unit| Clock::new(None, unit).is_none())
        {
            return Err(format!(
                "Shifts need steps of time, but this scene's unit is `{}`. Make it s, min, h, day or week.",
                unit.text
            ));
        }
        self.rota_of(resource).map(|(_, week)| Shifts::of(&week)).transpose()
    }

    /// Whether a run that starts on Monday at 00:00 would be over before the first of some shifts.
    pub fn ends_before(&self, shifts: &Shifts) -> bool {
        let run = &self.scene.run;
        let steps = run
            .steps
            .as_ref()
            .map_or(Some(Settings::default().steps as f64), |steps| steps.number());
        let step_seconds = seconds_in(run.unit.as_deref().unwrap_or("min"));
        let first = shifts.slots.iter().position(|units| !units.is_empty());
        let (Some(steps), Some(step_seconds), Some(first), None) = (steps, step_seconds, first, &run.start) else {
            return false;
        };
        steps * step_seconds <= (first as u64 * SLOT_SECONDS) as f64
    }

    /// Makes a resource's capacity follow some shifts. A scene with no unit gets minutes, and a run that would not
    /// reach them gets a week.
    pub fn set_shifts(&self, resource: Place, shifts: &Shifts) -> Proposal {
        let entry = |(key, units): (String, &str)| format!("{}: {}", write::text(&key), write::formula(units));
        let entries: Vec<_> = shifts.entries().into_iter().map(entry).collect();
        if entries.is_empty() {
            return Err("Nobody would ever be on duty. Drag over the hours that are worked.".into());
        }
        let week = format!("{{{}}}", entries.join(", "));
        let mut edit = self.pin_layout();
        if self.scene.run.unit.is_none() {
            edit.set(Path::default().field("run").field("unit"), write::text("min"));
        }
        if self.ends_before(shifts) {
            edit.set(Path::default().field("run").field("steps"), write::text("1 week"));
        }
        match self.rota_of(resource) {
            Some((rota, _)) => edit.set(self.path(rota).field("week"), week),
            None => self.add_rota(resource, week, &mut edit),
        }
        Ok(edit)
    }

    fn add_rota(&self, resource: Place, week: String, edit: &mut Edit) {
        let scope = Path::agent(self.scene, resource.agent);
        let name = format!("{}_shifts", self.scene[resource].name);
        let name = self.fresh_name(resource.agent, &name, |_| false);
        edit.set(
            scope.field("schedules").name(&name),
            write::record("", [("week", week)]),
        );
        let capacity = write::text(&crate::formula::quote_name(&name));
        edit.set(self.path(resource).field("capacity"), capacity);
        if let Some(figure) = self.diagram.figure_of(Part::Element(resource)) {
            let mut at = self.diagram.figures[figure].center + ABOVE;
            while self
                .diagram
                .figures
                .iter()
                .any(|other| other.rect().inflate(40.0).contains(at))
            {
                at.y -= 40.0;
            }
            at -= self.diagram.origins[resource.agent];
            edit.set(scope.field("layout").name(&name), write::point(at.into()));
        }
    }
}
