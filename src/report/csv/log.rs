//! The event log: a row for each visit of an object to a block, written when the visit ends.

use std::io::{self, Write};

use bevy::platform::collections::HashMap;

use super::{cells, push_number};
use crate::clock::Clock;
use crate::engine::{Happening, RunObserver};
use crate::model::{Action, BlockId, Model, ResourceId};
use crate::report::{Destination, Output, WriteError};

const HEADER: &str = "case,activity,resource,start,end,entered,outcome,run\n";

/// Writes what the objects of some runs do, for process-mining tools.
pub(crate) struct EventLog {
    file: Output,
    destination: Destination,
    written: io::Result<()>,
    /// The present run, counted from 1.
    run: u64,
    /// Where each object is, by its number.
    visits: HashMap<u64, Visit>,
    /// By block. They last for one run, since each creates its own agents.
    activities: Vec<Activity>,
    /// The cell of each resource.
    resources: Vec<Vec<u8>>,
    line: Vec<u8>,
    /// The last time that was written, and its text. Most rows repeat it.
    latest: (Option<f64>, Vec<u8>),
    /// The clock by which times are written as dates, if the scene has a `start`.
    dates: Option<Clock>,
}

#[derive(Clone, Copy)]
struct Visit {
    block: usize,
    /// Of a list, it is known once the object has it.
    resource: Option<ResourceId>,
    entered: f64,
    start: Option<f64>,
}

struct Activity {
    name: Vec<u8>,
    /// The block's resource, if it names just one.
    resource: Option<ResourceId>,
    has_queue: bool,
}

impl EventLog {
    /// Starts a file that takes its place on [`EventLog::commit`].
    pub fn create(destination: Destination) -> Result<Self, WriteError> {
        let mut file = destination.create_only()?;
        Ok(Self {
            written: file.write_all(HEADER.as_bytes()),
            file,
            destination,
            dates: None,
            run: 1,
            visits: HashMap::new(),
            activities: Vec::new(),
            resources: Vec::new(),
            line: Vec::new(),
            latest: (None, Vec::new()),
        })
    }

    /// Writes the visits that are still under way, and goes on to the next run.
    pub fn end_run(&mut self) {
        let mut open: Vec<_> = self.visits.drain().collect();
        open.sort_unstable_by_key(|(object, _)| *object);
        open.into_iter()
            .for_each(|(object, visit)| self.write(object, visit, None, "unfinished"));
        self.activities.clear();
        self.resources.clear();
        self.run += 1;
    }

    /// Puts the file in its place, unless some of it could not be written.
    pub fn commit(self) -> Result<(), WriteError> {
        self.written
            .map_err(|error| self.destination.unwritten(&self.file, error))?;
        self.destination.commit(vec![self.file])
    }

    fn write(&mut self, object: u64, visit: Visit, end: Option<f64>, outcome: &str) {
        let Self { line, latest, .. } = self;
        // A case must be unique across runs, and must not look like a date to a spreadsheet.
        line.clear();
        line.push(b'r');
        push_number(line, Some(self.run as f64));
        line.push(b'-');
        push_number(line, Some(object as f64));
        line.push(b',');
        line.extend(&self.activities[visit.block].name);
        line.push(b',');
        if let Some(resource) = visit.resource {
            line.extend(&self.resources[resource]);
        }
        for time in [visit.start, end, Some(visit.entered)] {
            if time != latest.0 {
                latest.0 = time;
                latest.1.clear();
                match time.zip(self.dates).and_then(|(time, clock)| clock.date_at(time)) {
                    // Every date has the same digits, since some tools take the first one's form for all.
                    Some(date) => drop(write!(latest.1, "{date:.3}")),
                    None => push_number(&mut latest.1, time),
                }
            }
            line.push(b',');
            line.extend(&latest.1);
        }
        line.push(b',');
        line.extend(outcome.as_bytes());
        line.push(b',');
        push_number(line, Some(self.run as f64));
        line.push(b'\n');
        if self.written.is_ok() {
            self.written = self.file.write_all(line);
        }
    }

    fn learn_blocks(&mut self, model: &Model) {
        self.dates = model.dates();
        for (block, row) in model.blocks.iter().zip(0..).skip(self.activities.len()) {
            let resources = match &block.action {
                Action::Seize(seize) => model.candidates(&seize.wanted),
                Action::Release(resources) => resources,
                _ => &[],
            };
            self.activities.push(Activity {
                name: cells([model.name(BlockId(row))]),
                resource: resources.first().copied().filter(|_| resources.len() == 1),
                has_queue: matches!(block.action, Action::Seize(_)),
            });
        }
        let new_resources = self.resources.len() as u32..model.resources.len() as u32;
        self.resources
            .extend(new_resources.map(|row| cells([model.name(ResourceId(row))])));
    }
}

impl RunObserver for EventLog {
    fn see(&mut self, model: &Model, time: f64, happening: Happening) {
        let (object, ended, outcome) = match happening {
            Happening::Entered(object, block) => {
                let block = block.row as usize;
                if block >= self.activities.len() {
                    self.learn_blocks(model);
                }
                let start = (!self.activities[block].has_queue).then_some(time);
                (
                    object,
                    self.visits.insert(
                        object,
                        Visit {
                            block,
                            resource: self.activities[block].resource,
                            entered: time,
                            start,
                        },
                    ),
                    "done",
                )
            }
            Happening::Started(object, resource) => {
                if let Some(visit) = self.visits.get_mut(&object) {
                    visit.start = Some(time);
                    if self.activities[visit.block].has_queue {
                        visit.resource.get_or_insert(ResourceId(resource.row));
                    }
                }
                return;
            }
            Happening::Interrupted(object) => {
                let requeue = |visit: &mut Visit| {
                    std::mem::replace(
                        visit,
                        Visit {
                            entered: time,
                            start: None,
                            ..*visit
                        },
                    )
                };
                (object, self.visits.get_mut(&object).map(requeue), "interrupted")
            }
            Happening::Balked(object) => (object, self.visits.remove(&object), "balked"),
            Happening::Reneged(object) => (object, self.visits.remove(&object), "reneged"),
            Happening::Ended(object) => (object, self.visits.remove(&object), "done"),
            _ => return,
        };
        if let Some(visit) = ended {
            self.write(object, visit, Some(time), outcome);
        }
    }
}
