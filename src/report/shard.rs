//! Shard files: one JSON document each, with all that is needed to join them anywhere.

use std::fs::File;
use std::io::{self, BufReader, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::de::{self, DeserializeSeed, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Serialize};

use super::Report;
use crate::experiment::{Collector, Outcome, Scenario, Shard, Study, Variant};
use crate::model::Overrides;
use crate::scene::{KeptColumn, Problem, Scene};

const FORMAT: u32 = 1;
const VERSION: &str = env!("CARGO_PKG_VERSION");

/// What all shards of one experiment have in common.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Plan {
    /// Whether it is a sweep, rather than a run.
    pub is_sweep: bool,
    /// The scene's text.
    pub scene: String,
    /// What the scene's schedules read from files.
    pub columns: Vec<KeptColumn>,
    /// The flags.
    pub overrides: Overrides,
    /// The scenarios.
    pub variants: Vec<Variant>,
}

impl Plan {
    fn study(&self) -> Result<Study, Vec<Problem>> {
        let scene = Scene::parse(self.scene.as_str(), None).map_err(|problem| vec![problem])?;
        let scene = Arc::new(Scene {
            columns: self.columns.clone(),
            ..scene
        });
        let scenarios = self
            .variants
            .iter()
            .map(|variant| Scenario::new(&scene, &self.overrides, variant.clone()));
        Ok(Study::new(scenarios.collect::<Result<_, _>>()?))
    }

    fn difference(&self, other: &Self) -> Option<&'static str> {
        let differences = [
            (self.scene != other.scene, "another scene"),
            (self.columns != other.columns, "other numbers in a schedule's file"),
            (self.overrides.seed != other.overrides.seed, "another --seed"),
            (self.overrides != other.overrides, "other flags"),
            (self != other, "other scenarios"),
        ];
        differences.into_iter().find(|entry| entry.0).map(|entry| entry.1)
    }
}

/// Writes a shard as its runs finish. Unless it is finished, what it wrote is not a whole document.
pub struct Writer<W> {
    out: W,
    separator: &'static str,
}

impl<W: Write> Writer<W> {
    /// Writes all that comes before the outcomes.
    pub fn start(plan: &Plan, shard: Shard, mut out: W) -> io::Result<Self> {
        let (shard, plan) = (serde_json::to_string(&shard)?, serde_json::to_string(plan)?);
        write!(
            out,
            r#"{{"format":{FORMAT},"version":"{VERSION}","shard":{shard},"plan":{plan},"outcomes":["#
        )?;
        Ok(Self { out, separator: "\n" })
    }

    /// Writes one outcome.
    pub fn add(&mut self, outcome: &Outcome) -> io::Result<()> {
        self.out
            .write_all(std::mem::replace(&mut self.separator, ",\n").as_bytes())?;
        Ok(serde_json::to_writer(&mut self.out, outcome)?)
    }

    /// Ends the document.
    pub fn finish(mut self) -> io::Result<()> {
        self.out.write_all(b"\n]}\n").and_then(|()| self.out.flush())
    }
}

/// A shard file without its outcomes. The rest is read once the format is known to be this one.
#[derive(Deserialize)]
struct Head {
    format: u32,
    version: String,
    #[serde(default)]
    shard: serde_json::Value,
    #[serde(default)]
    plan: serde_json::Value,
}

/// A full set of shard files.
pub struct Merge {
    files: Vec<(Shard, PathBuf)>,
    study: Study,
    is_sweep: bool,
}

impl Merge {
    /// Checks that the files are all the shards of one experiment, in any order.
    pub fn open(paths: &[PathBuf]) -> Result<Self, Problem> {
        let first = paths.first().ok_or_else(|| Problem::new("there are no shards"))?;
        let (shard, plan) = read_head(first)?;
        let (count, mut files) = (shard.count, vec![(shard, first.clone())]);
        for path in &paths[1..] {
            let (shard, other) = read_head(path)?;
            if let Some(what) = plan
                .difference(&other)
                .or((shard.count != count).then_some("another count of shards"))
            {
                let problem = refuse(path, format!("it was made with {what} than {}", first.display()));
                return Err(problem.help("give every shard the same command, but for the I of --shard I/N".to_owned()));
            }
            files.push((shard, path.clone()));
        }
        files.sort_by_key(|(shard, _)| shard.index);
        if let Some([(shard, one), (_, other)]) = files.windows(2).find(|pair| pair[0].0 == pair[1].0) {
            return Err(refuse(
                other,
                format!("shard {}/{count} is repeated; {} is it too", shard.index, one.display()),
            ));
        }
        let is_missing = |index: &u64| files.binary_search_by_key(index, |(shard, _)| shard.index).is_err();
        let missing: Vec<_> = (1..=count)
            .filter(is_missing)
            .take(20)
            .map(|index| index.to_string())
            .collect();
        if !missing.is_empty() {
            let lacking = count - files.len() as u64;
            let list = missing.join(", ") + if lacking > 20 { ", …" } else { "" };
            let verb = if lacking == 1 { "is" } else { "are" };
            return Err(Problem::new(format!(
                "{lacking} of the {count} shards {verb} missing: {list}"
            )));
        }
        let study = plan
            .study()
            .map_err(|problems| refuse(first, format!("its scene is at fault: {}", problems[0].message)))?;
        Ok(Self {
            files,
            study,
            is_sweep: plan.is_sweep,
        })
    }

    /// Sums up the shards' runs, and shows each to `see`.
    pub fn join(&self, mut see: impl FnMut(&Outcome)) -> Result<Report, Problem> {
        let mut collector = Collector::new(&self.study);
        let width = self
            .study
            .scenarios
            .first()
            .map(|first| first.model.measure_names().len());
        for (shard, path) in &self.files {
            let mut expected = shard.outcomes(&self.study);
            let take = |outcome: Outcome| {
                let is_next = expected.next() == Some((outcome.scenario, outcome.run));
                if !is_next || Some(outcome.result.values.len()) != width {
                    return false;
                }
                see(&outcome);
                collector.add(outcome).is_continue()
            };
            let mut reader = serde_json::Deserializer::from_reader(open(path)?);
            Outcomes(take)
                .deserialize(&mut reader)
                .map_err(|error| unreadable(path, &error))?;
            if expected.next().is_some() {
                return Err(refuse(path, "some of its runs are missing; run that shard again"));
            }
        }
        Ok(if self.is_sweep { Report::Sweep } else { Report::Run }(
            collector.finish(),
        ))
    }
}

fn refuse(path: &Path, cause: impl std::fmt::Display) -> Problem {
    Problem::new(format!("cannot merge {}: {cause}", path.display()))
}

fn unreadable(path: &Path, error: &serde_json::Error) -> Problem {
    match error.classify() {
        serde_json::error::Category::Eof => refuse(path, "it is cut off; run that shard again"),
        _ => refuse(path, format!("it is not a shard, or is damaged ({error})"))
            .help("a shard is what `run` or `sweep` prints with --shard I/N --json".to_owned()),
    }
}

fn open(path: &Path) -> Result<BufReader<File>, Problem> {
    if !path.metadata().map_err(|error| refuse(path, error))?.is_file() {
        return Err(refuse(path, "it is not a regular file, and a shard is read twice"));
    }
    Ok(BufReader::with_capacity(
        1 << 16,
        File::open(path).map_err(|error| refuse(path, error))?,
    ))
}

fn read_head(path: &Path) -> Result<(Shard, Plan), Problem> {
    let damaged = |error| unreadable(path, &error);
    let Head {
        format,
        version,
        shard,
        plan,
    } = serde_json::from_reader(open(path)?).map_err(damaged)?;
    if format != FORMAT || version != VERSION {
        let cause =
            format!("it was made by version {version} in format {format}, and this is {VERSION} with format {FORMAT}");
        return Err(refuse(path, cause).help("make and merge all shards with one version of Flowgate".to_owned()));
    }
    let (shard, plan) = (
        Shard::deserialize(shard).map_err(damaged)?,
        Plan::deserialize(plan).map_err(damaged)?,
    );
    if shard.is_valid() {
        Ok((shard, plan))
    } else {
        Err(damaged(de::Error::custom("its number is out of range")))
    }
}

/// Hands a document's outcomes on one by one, to a function that tells whether each belongs there.
struct Outcomes<F>(F);

impl<'de, F: FnMut(Outcome) -> bool> DeserializeSeed<'de> for &mut Outcomes<F> {
    type Value = ();

    fn deserialize<D: de::Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de, F: FnMut(Outcome) -> bool> Visitor<'de> for &mut Outcomes<F> {
    type Value = ();

    fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("a list of outcomes")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        while let Some(key) = map.next_key::<String>()? {
            if key == "outcomes" {
                map.next_value_seed(&mut *self)
            } else {
                map.next_value::<IgnoredAny>().map(drop)
            }?;
        }
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<(), A::Error> {
        while let Some(outcome) = list.next_element()? {
            if !self.0(outcome) {
                return Err(de::Error::custom("a run is out of place"));
            }
        }
        Ok(())
    }
}
