//! `runs.csv`: a row for each run, in constant memory.

use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Seek, Write};
use std::path::{Path, PathBuf};

use indexmap::IndexMap;

use super::{cells, header, push_numbers, scenario_cells};
use crate::experiment::Outcome;
use crate::report::{Report, folder};

/// The runs of an experiment on their way to `runs.csv`.
///
/// They wait in a nameless file, since the last run may still add a column.
pub struct RunsFile {
    folder: PathBuf,
    /// Each run's scenario and count of extras, as bytes, and then the text of its row.
    spool: BufWriter<File>,
    /// The measures that only some runs have, each with its value in the others.
    extras: IndexMap<String, Option<f64>>,
    line: Vec<u8>,
    written: io::Result<()>,
}

impl RunsFile {
    /// Makes the folder, and fails now if the files of [`crate::report::export`] or this one could not be put there.
    pub fn create(folder: &Path) -> io::Result<Self> {
        folder::prepare(folder)?;
        let spool = BufWriter::with_capacity(1 << 16, tempfile::tempfile_in(folder)?);
        Ok(Self {
            folder: folder.to_owned(),
            spool,
            extras: IndexMap::new(),
            line: Vec::new(),
            written: Ok(()),
        })
    }

    /// Adds a run. A failure to write is kept for [`RunsFile::commit`], so that the experiment is not lost with it.
    pub fn add(&mut self, outcome: &Outcome) {
        let mut extras: Vec<_> = self.extras.values().copied().collect();
        for extra in &outcome.result.extras {
            if let Some(place) = self.extras.get_index_of(&extra.name) {
                extras[place] = extra.value;
            } else {
                self.extras
                    .insert(extra.name.clone(), extra.counts_from_zero.then_some(0.0));
                extras.push(extra.value);
            }
        }
        self.line.clear();
        self.line
            .extend([outcome.scenario, extras.len()].map(usize::to_ne_bytes).as_flattened());
        push_numbers(&mut self.line, [Some((outcome.run + 1) as f64)]);
        push_numbers(&mut self.line, outcome.result.values.iter().copied().chain(extras));
        self.line.push(b'\n');
        if self.written.is_ok() {
            self.written = self.spool.write_all(&self.line);
        }
    }

    /// Writes the file, with the scenarios and measures of the report that its runs led to.
    pub fn commit(self, report: &Report) -> io::Result<()> {
        let Self {
            folder,
            spool,
            extras,
            mut line,
            written,
        } = self;
        written?;
        let mut spool = BufReader::with_capacity(1 << 16, spool.into_inner().map_err(io::IntoInnerError::into_error)?);
        spool.rewind()?;
        let (params, all) = (report.varied_params(), report.scenarios());
        let measures = all
            .first()
            .map(|first| first.scenario.model.measure_names())
            .unwrap_or_default();
        let measures = measures.iter().chain(extras.keys()).map(String::as_str);
        let names: Vec<_> = params.iter().copied().chain(["run"]).chain(measures).collect();
        let scenarios: Vec<_> = all
            .iter()
            .map(|measured| cells(scenario_cells(measured, &params)))
            .collect();
        folder::write(&folder, folder::RUNS, |out| {
            header(out, &["scenario"], &names, &[])?;
            while !spool.fill_buf()?.is_empty() {
                let mut head = [[0; size_of::<usize>()]; 2];
                spool.read_exact(head.as_flattened_mut())?;
                let [scenario, known] = head.map(usize::from_ne_bytes);
                line.clone_from(
                    scenarios
                        .get(scenario)
                        .ok_or_else(|| io::Error::other("a run has no scenario"))?,
                );
                spool.read_until(b'\n', &mut line)?;
                line.pop();
                push_numbers(&mut line, extras[known..].values().copied());
                line.push(b'\n');
                out.write_all(&line)?;
            }
            Ok(())
        })
    }
}
