//! The event log: a row for each visit of an object to a block, written when the visit ends.

use std::io::{self, Write};

use bevy::platform::collections::HashMap;

use super::{cells, push_number};
use crate::engine::{Happening, RunObserver};
use crate::model::{Action, Model};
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
    line: Vec<u8>,
    /// The last time that was written, and its text. Most rows repeat it.
    latest: (Option<f64>, Vec<u8>),
}

#[derive(Clone, Copy)]
struct Visit {
    block: usize,
    entered: f64,
    start: Option<f64>,
}

struct Activity {
    /// The block's name and its resource's.
    cells: Vec<u8>,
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
            run: 1,
            visits: HashMap::new(),
            activities: Vec::new(),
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
        line.extend(&self.activities[visit.block].cells);
        for time in [visit.start, end, Some(visit.entered)] {
            if time != latest.0 {
                latest.0 = time;
                latest.1.clear();
                push_number(&mut latest.1, time);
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
        for (block, row) in model.blocks.iter().zip(0..).skip(self.activities.len()) {
            let (resource, has_queue) = match &block.action {
                Action::Seize(seize) => (model.name(seize.resource), true),
                Action::Release(resource) => (model.name(*resource), false),
                _ => ("", false),
            };
            let cells = cells([model.name(crate::model::BlockId(row)), resource]);
            self.activities.push(Activity { cells, has_queue });
        }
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
                            entered: time,
                            start,
                        },
                    ),
                    "done",
                )
            }
            Happening::Started(object, _) => {
                self.visits.entry(object).and_modify(|visit| visit.start = Some(time));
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
