//! Results as tables for a terminal.

use std::io::{self, Write};

use comfy_table::{CellAlignment, Table, presets};

use super::number::{interval, long, or_dash, reach};
use super::selection::key_figures;
use super::verdict::{change, conclusion, heading, on_fresh_runs, pairs, title_among, verdict, verdicts};
use super::{Report, main_measures};
use crate::experiment::{BarEnd, Check, Findings, Measured, Tornado, Tuned};
use crate::model::{Column, grouped};
use crate::text::{abridged, printable};

/// How many measures a sweep compares, unless told which.
const COMPARED: usize = 6;
/// The most characters shown of a param's value, which may be a long list or formula.
const LONGEST_VALUE: usize = 20;

/// Which measures a table has.
#[derive(Clone, Debug, Default)]
pub enum Shown {
    /// A few for each element.
    #[default]
    Main,
    /// Every one.
    All,
    /// Those with these names, and all of the elements with these names.
    Named(Vec<String>),
}

impl Shown {
    fn names<'a>(&self, all: impl Iterator<Item = &'a str>, main: impl FnOnce() -> Vec<String>) -> Vec<String> {
        match self {
            Self::Main => main(),
            Self::All => all.map(str::to_owned).collect(),
            Self::Named(wanted) => all
                .filter(|name| wanted.iter().any(|wanted| is_named(name, wanted)))
                .map(str::to_owned)
                .collect(),
        }
    }
}

/// Whether a measure has this name, or belongs to what has it.
pub(crate) fn is_named(measure: &str, name: &str) -> bool {
    measure
        .strip_prefix(name)
        .is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

/// Writes a report as text.
pub fn write(report: &Report, shown: &Shown, mut out: impl Write) -> io::Result<()> {
    if let Some(first) = report.scenarios().first() {
        writeln!(out, "{}\n", printable(&heading(first)))?;
    }
    match report {
        Report::Run(_) => {}
        Report::Sweep(findings) if findings.sensitivity.is_some() => return sensitivity(report, findings, shown, out),
        Report::Sweep(_) => return sweep(report, shown, out),
        Report::Tune(tuned) => winner(tuned, &mut out)?,
    }
    report
        .scenarios()
        .iter()
        .try_for_each(|measured| measures(measured, shown, &mut out))
}

pub(crate) fn print(out: &mut impl Write, header: &[&str], rows: impl Iterator<Item = Vec<String>>) -> io::Result<()> {
    let mut table = Table::new();
    table
        .load_style(presets::NOTHING)
        .set_header(header.iter().map(|title| printable(title)));
    table.add_rows(rows.map(|row| row.into_iter().map(|cell| printable(&cell))));
    table
        .column_iter_mut()
        .skip(1)
        .for_each(|column| column.set_cell_alignment(CellAlignment::Right));
    writeln!(out, "{}", table.trim_fmt())
}

fn measures(measured: &Measured, shown: &Shown, out: &mut impl Write) -> io::Result<()> {
    let summary = &measured.summary;
    let names = shown.names(summary.names(), || main_measures(measured));
    let statistics = names.iter().map(|name| (name.clone(), summary.read(name)));
    let in_full = |number: Option<f64>| number.map_or_else(|| or_dash(None), long);
    if summary.runs == 1 {
        let rows = statistics.map(|(name, statistic)| vec![name, in_full(statistic.mean())]);
        print(out, &["measure", "value"], rows)?;
    } else {
        let rows = statistics.map(|(name, statistic)| {
            let reach = reach(&statistic).map_or_else(|| or_dash(None), |reach| reach.replace("± ", ""));
            let [p5, p50, p95] = [5, 50, 95].map(|percent| in_full(statistic.get(Column::Percentile(percent))));
            vec![
                name,
                in_full(statistic.mean()),
                reach,
                p5,
                p50,
                p95,
                grouped(statistic.n()),
            ]
        });
        print(out, &["measure", "mean", "± 95%", "p5", "p50", "p95", "runs"], rows)?;
    }
    if let Shown::Main = shown {
        writeln!(out, "\nThese are the main measures; --all or --json gives every one.")?;
    }
    Ok(())
}

/// The measures that a sweep's table compares, unless told which.
pub fn compared(baseline: &Measured) -> Vec<String> {
    key_figures(baseline, COMPARED)
}

fn sensitivity(report: &Report, findings: &Findings, shown: &Shown, mut out: impl Write) -> io::Result<()> {
    let Some(first) = findings.scenarios.first().filter(|first| first.place == 0) else {
        return sweep(report, shown, out);
    };
    let cells = |end: &Option<BarEnd>| match end {
        Some(end) if matches!(verdict(&end.difference), "same" | "higher" | "lower") => {
            [abridged(&end.value, LONGEST_VALUE), change(&end.difference)]
        }
        Some(end) => [abridged(&end.value, LONGEST_VALUE), change(&end.difference) + " ?"],
        None => [or_dash(None), or_dash(None)],
    };
    for name in shown.names(report.measure_names().into_iter(), || compared(first)) {
        let Some(Tornado { baseline, bars }) = findings.tornado(&name) else {
            continue;
        };
        writeln!(out, "{} is {}", printable(&name), interval(&baseline))?;
        let rows = bars.iter().map(|bar| {
            let own = [bar.param.clone(), abridged(&bar.value, LONGEST_VALUE)];
            [own, cells(&bar.down), cells(&bar.up)].concat()
        });
        let header = ["param", "value", "down to", "change ± 95%", "up to", "change ± 95%"];
        print(&mut out, &header, rows)?;
        writeln!(out)?;
    }
    writeln!(
        out,
        "The params that matter most come first. Changes are paired run by run, and one with ? could be chance.\n\
         --show NAME picks other measures."
    )
}

fn sweep(report: &Report, shown: &Shown, mut out: impl Write) -> io::Result<()> {
    let scenarios = report.scenarios();
    let Some(first) = scenarios.first() else { return Ok(()) };
    for name in shown.names(report.measure_names().into_iter(), || compared(first)) {
        let rows = scenarios.iter().map(|measured| {
            let difference = measured.difference(&name);
            let against_first = [
                difference.map(|difference| change(&difference) + &pairs(&difference, measured)),
                difference.as_ref().map(verdict).map(str::to_owned),
            ];
            let own = [title_among(measured, first), interval(&measured.summary.read(&name))];
            own.into_iter()
                .chain(against_first.map(Option::unwrap_or_default))
                .collect()
        });
        print(&mut out, &[&name, "mean ± 95%", "against the first", "verdict"], rows)?;
        writeln!(out)?;
    }
    writeln!(
        out,
        "Differences are paired run by run, on common random numbers. --show NAME picks other measures."
    )
}

fn winner(tuned: &Tuned, out: &mut impl Write) -> io::Result<()> {
    let best = tuned
        .best
        .iter()
        .map(|best| format!("Best: {}", best.scenario.variant.title()));
    let verdict = |check: &Check| format!("`{}` {}", check.text, on_fresh_runs(tuned, check));
    for line in best
        .chain([conclusion(tuned)])
        .chain(verdicts(tuned).iter().map(verdict))
    {
        writeln!(out, "{}", printable(&line))?;
    }
    tuned.best.iter().try_for_each(|_| writeln!(out))
}
