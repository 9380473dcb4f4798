//! Reads a shard file, which may be far larger than memory.

use std::fs::File;
use std::io::{BufReader, Read};
use std::path::{Path, PathBuf};

use encoding_rs_io::DecodeReaderBytes;
use serde::Deserialize;
use serde::de::{self, DeserializeSeed, IgnoredAny, MapAccess, SeqAccess, Visitor};

use super::{FORMAT, Fault, Plan, VERSION};
use crate::experiment::{Outcome, Shard};
use crate::scene::Problem;

/// A shard's file, without its plan and its outcomes.
pub(super) struct ShardFile {
    pub path: PathBuf,
    pub shard: Shard,
    pub faults: Vec<Fault>,
}

/// What every format has. The rest is read once the format is known to be this one.
#[derive(Deserialize)]
struct Head {
    format: u32,
    version: String,
    #[serde(default)]
    shard: serde_json::Value,
    #[serde(default)]
    plan: serde_json::Value,
    #[serde(default)]
    errors: Vec<serde_json::Value>,
}

impl ShardFile {
    pub fn open(path: &Path) -> Result<(Self, Plan), Problem> {
        let damaged = |error| unreadable(path, &error);
        let head: Head = serde_json::from_reader(open(path)?).map_err(damaged)?;
        let Head { format, version, .. } = &head;
        if *format != FORMAT || version != VERSION {
            let cause = format!(
                "it was made by version {version} in format {format}, and this is {VERSION} with format {FORMAT}"
            );
            return Err(refuse(path, cause).help("make and merge all shards with one version of Flowgate".to_owned()));
        }
        let faults = head.errors.into_iter().map(Fault::deserialize);
        let file = Self {
            path: path.to_owned(),
            shard: Shard::deserialize(head.shard).map_err(damaged)?,
            faults: faults.collect::<Result<_, _>>().map_err(damaged)?,
        };
        if !file.shard.is_valid() {
            return Err(damaged(de::Error::custom("its number is out of range")));
        }
        Ok((file, Plan::deserialize(head.plan).map_err(damaged)?))
    }

    /// Hands the outcomes on one by one, to a function that tells whether each belongs there.
    pub fn for_each_outcome(&self, take: impl FnMut(Outcome) -> bool) -> Result<(), Problem> {
        let mut reader = serde_json::Deserializer::from_reader(open(&self.path)?);
        let read = Outcomes(take).deserialize(&mut reader);
        read.map_err(|error| unreadable(&self.path, &error))
    }
}

pub(super) fn refuse(path: &Path, cause: impl std::fmt::Display) -> Problem {
    Problem::new(format!("cannot merge {}: {cause}", path.display()))
}

fn unreadable(path: &Path, error: &serde_json::Error) -> Problem {
    match error.classify() {
        serde_json::error::Category::Eof => refuse(path, "it is cut off; run that shard again"),
        _ => refuse(path, format!("it is not a shard, or is damaged ({error})"))
            .help("a shard is what `run` or `sweep` prints with --shard I/N --json".to_owned()),
    }
}

fn open(path: &Path) -> Result<impl Read, Problem> {
    if !path.metadata().map_err(|error| refuse(path, error))?.is_file() {
        return Err(refuse(path, "it is not a regular file, and a shard is read twice"));
    }
    let file = File::open(path).map_err(|error| refuse(path, error))?;
    // PowerShell's `>` writes UTF-16.
    Ok(BufReader::with_capacity(1 << 16, DecodeReaderBytes::new(file)))
}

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
