//! Joins a full set of shards into the answer that one command would have given.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use bevy::platform::collections::HashMap;

use super::Plan;
use super::read::{ShardFile, refuse};
use crate::experiment::{Collector, ExperimentError, Outcome, Study};
use crate::report::Report;
use crate::scene::{Problem, Scene};

/// How many missing shards a message lists.
const MOST_LISTED: usize = 20;

/// A full set of shard files.
pub struct Merge {
    files: Vec<ShardFile>,
    study: Study,
    is_sweep: bool,
}

/// The shards that have been read so far, all of one plan.
#[derive(Default)]
struct Gathering {
    files: Vec<ShardFile>,
    plan: Option<Plan>,
    /// Why the first JSON file that was passed over in a folder is no shard.
    passed_over: Option<Problem>,
}

impl Gathering {
    fn add(&mut self, (file, plan): (ShardFile, Plan)) -> Result<(), Problem> {
        if let Some((first, known)) = self.files.first().zip(self.plan.as_ref()) {
            let other_count = (file.shard.count != first.shard.count).then(|| "another count of shards".to_owned());
            if let Some(what) = known.difference(&plan).or(other_count) {
                let cause = format!("it was made with {what} than {}", first.path.display());
                let help = "give every shard the same command, but for the I of --shard I/N".to_owned();
                return Err(refuse(&file.path, cause).help(help));
            }
        }
        self.plan.get_or_insert(plan);
        self.files.push(file);
        Ok(())
    }

    /// Adds the shards in a folder. Other files may lie beside them, such as the scene or a job's log.
    fn add_folder(&mut self, folder: &Path) -> Result<(), Problem> {
        let entries = folder.read_dir().map_err(|error| refuse(folder, error))?;
        let mut paths: Vec<_> = entries.flatten().map(|entry| entry.path()).collect();
        paths.sort();
        for path in paths {
            match ShardFile::open(&path) {
                Ok(shard) => self.add(shard)?,
                Err(problem) if path.extension().is_some_and(|end| end.eq_ignore_ascii_case("json")) => {
                    self.passed_over.get_or_insert(problem);
                }
                Err(_) => {}
            }
        }
        Ok(())
    }

    /// Puts the files in order, and requires each shard once.
    fn complete(&mut self) -> Result<(), Problem> {
        let files = &mut self.files;
        let first = files
            .first()
            .ok_or_else(|| Problem::new("there are no shards to merge"))?;
        let count = first.shard.count;
        files.sort_by_key(|file| file.shard.index);
        if let Some([one, other]) = files.windows(2).find(|pair| pair[0].shard == pair[1].shard) {
            let index = one.shard.index;
            let cause = format!("shard {index}/{count} is repeated; {} is it too", one.path.display());
            return Err(refuse(&other.path, cause));
        }
        let lacking = count - files.len() as u64;
        if lacking == 0 {
            return Ok(());
        }
        let is_missing = |index: &u64| files.binary_search_by_key(index, |file| file.shard.index).is_err();
        let missing = (1..=count).filter(is_missing).take(MOST_LISTED);
        let list = missing.map(|index| index.to_string()).collect::<Vec<_>>().join(", ");
        let more = if lacking > MOST_LISTED as u64 { ", …" } else { "" };
        let verb = if lacking == 1 { "is" } else { "are" };
        let problem = Problem::new(format!("{lacking} of the {count} shards {verb} missing: {list}{more}"));
        Err(problem)
    }
}

impl Merge {
    /// Checks that these files, and those in these folders, are all the shards of one experiment, in any order.
    pub fn open(paths: &[PathBuf]) -> Result<Self, Problem> {
        let mut gathering = Gathering::default();
        for path in paths {
            if path.is_dir() {
                gathering.add_folder(path)?;
            } else {
                gathering.add(ShardFile::open(path)?)?;
            }
        }
        let hint = gathering.passed_over.take().map(|problem| problem.message);
        gathering.complete().map_err(|problem| problem.help(hint))?;
        let Gathering { files, plan, .. } = gathering;
        let plan = plan.expect("each file came with one");
        let at_fault = |cause: &str| refuse(&files[0].path, format!("its scene is at fault: {cause}"));
        let study = plan.study().map_err(|problems| at_fault(&problems[0].message))?;
        if study.scenarios.is_empty() {
            return Err(at_fault("it has no scenarios"));
        }
        Ok(Self {
            files,
            study,
            is_sweep: plan.is_sweep,
        })
    }

    /// The scene that the shards hold.
    pub fn scene(&self) -> &Arc<Scene> {
        &self.study.scenarios[0].model.scene
    }

    /// The shards' files.
    pub fn paths(&self) -> impl Iterator<Item = PathBuf> {
        self.files.iter().map(|file| file.path.clone())
    }

    /// Sums up the shards' runs, and shows each to `see`.
    pub fn join(&self, mut see: impl FnMut(&Outcome)) -> Result<Report, ExperimentError> {
        let mut collector = Collector::new(&self.study);
        // With the stopped scenarios out from the start, the baseline is the right one throughout.
        for fault in self.files.iter().flat_map(|file| &file.faults) {
            let _ = collector.stop(fault.failed(&self.scene().text));
        }
        let scenarios = self.study.scenarios.iter();
        let widths: Vec<_> = scenarios.map(|scenario| scenario.model.measure_names().len()).collect();
        let mut is_wanted = true;
        for file in &self.files {
            let stops: HashMap<_, _> = file.faults.iter().map(|fault| (fault.scenario, fault.run)).collect();
            let was_made = |(scenario, run): &(usize, u64)| stops.get(scenario).is_none_or(|stop| run < stop);
            let mut expected = file.shard.outcomes(&self.study).filter(was_made);
            file.for_each_outcome(|outcome| {
                let is_next = expected.next() == Some((outcome.scenario, outcome.run));
                let belongs = is_next && outcome.result.values.len() == widths[outcome.scenario];
                if belongs && is_wanted {
                    see(&outcome);
                    is_wanted = collector.add(outcome).is_continue();
                }
                belongs
            })?;
            if expected.next().is_some() {
                return Err(refuse(&file.path, "some of its runs are missing; run that shard again").into());
            }
        }
        Ok(Report::of_study(collector.finish()?, self.is_sweep))
    }
}
