//! Results as tidy CSV files. Runs are numbered from 1 in them, and an absent value is an empty cell.

mod log;
mod runs;

use std::io::{self, Write};

pub(crate) use log::EventLog;
pub(crate) use runs::RunsFile;

use super::Report;
use crate::experiment::{Measured, Statistic, Tuned};
use crate::formula::Value;

/// Text that a spreadsheet will not take for a formula.
fn text(cell: &str) -> String {
    let is_formula = cell.starts_with(['\t', '\r']) || cell.trim_start().starts_with(['=', '+', '-', '@']);
    if is_formula && !cell.parse().is_ok_and(f64::is_finite) {
        format!("'{cell}")
    } else {
        cell.to_owned()
    }
}

/// Adds a number with all of its digits.
fn push_number(line: &mut Vec<u8>, number: Option<f64>) {
    if let Some(number) = number.filter(|number| number.is_finite()) {
        // JSON's numbers are what spreadsheets read, and far quicker to make than `Display`'s.
        serde_json::to_writer(line, &Value::Number(number)).ok();
    }
}

/// Adds numbers, each after a comma.
fn push_numbers(line: &mut Vec<u8>, numbers: impl IntoIterator<Item = Option<f64>>) {
    for number in numbers {
        line.push(b',');
        push_number(line, number);
    }
}

/// Cells of text, parted by commas, for the start or the middle of a line.
fn cells<T: AsRef<str>>(cells: impl IntoIterator<Item = T>) -> Vec<u8> {
    let mut writer = csv::WriterBuilder::new().buffer_capacity(256).from_writer(Vec::new());
    writer
        .write_record(cells.into_iter().map(|cell| text(cell.as_ref())))
        .expect("memory can be written to");
    let mut line = writer.into_inner().unwrap_or_default();
    line.pop();
    line
}

/// Headings: the scene's names between the file's own. One that is also the file's is written as `main.NAME`.
fn header(out: &mut impl Write, before: &[&str], names: &[&str], after: &[&str]) -> io::Result<()> {
    let own = |headings: &[&str]| headings.iter().map(|heading| (*heading).to_owned()).collect::<Vec<_>>();
    let apart = |name: &&str| {
        format!(
            "{}{name}",
            if before.contains(name) || after.contains(name) {
                "main."
            } else {
                ""
            }
        )
    };
    write_line(
        out,
        cells([own(before), names.iter().map(apart).collect(), own(after)].concat()),
    )
}

fn write_line(out: &mut impl Write, mut line: Vec<u8>) -> io::Result<()> {
    line.push(b'\n');
    out.write_all(&line)
}

/// The cells that say which scenario a row is of.
fn scenario_cells(measured: &Measured, params: &[&str]) -> Vec<String> {
    let values = params
        .iter()
        .map(|name| measured.scenario.param(name).as_name().to_string());
    [measured.scenario.variant.title()].into_iter().chain(values).collect()
}

/// Writes a row for each scenario and measure.
pub fn summary(report: &Report, mut out: impl Write) -> io::Result<()> {
    let params = report.varied_params();
    let is_sweep = matches!(report, Report::Sweep(_));
    let columns: Vec<_> = Statistic::default().columns().map(|(name, _)| name).collect();
    let compared: &[&str] = if is_sweep {
        &["difference", "difference_half_width", "is_real"]
    } else {
        &[]
    };
    header(
        &mut out,
        &["scenario"],
        &params,
        &[&["measure"], &columns[..], compared].concat(),
    )?;
    for measured in report.scenarios() {
        let scenario = cells(scenario_cells(measured, &params));
        for (name, statistic) in measured.summary.measures() {
            let mut line = [&scenario[..], &cells([name])].join(&b',');
            push_numbers(&mut line, statistic.columns().map(|(_, value)| value));
            if let Some(difference) = measured.difference(name) {
                push_numbers(&mut line, [Some(difference.mean), difference.half_width]);
                write!(line, ",{}", difference.is_real)?;
            } else if is_sweep {
                line.extend(b",,,");
            }
            write_line(&mut out, line)?;
        }
    }
    Ok(())
}

/// Writes a row for each scenario, chart and stretch of steps.
pub fn series(report: &Report, mut out: impl Write) -> io::Result<()> {
    let params = report.varied_params();
    header(
        &mut out,
        &["scenario"],
        &params,
        &[
            "chart", "step", "n", "mean", "p5", "p25", "p50", "p75", "p95", "min", "max",
        ],
    )?;
    for measured in report.scenarios() {
        for band in &measured.bands {
            let start = cells(scenario_cells(measured, &params).iter().chain([&band.formula]));
            for point in &band.points {
                let mut line = start.clone();
                let own = [point.step as f64, point.runs as f64, point.mean];
                push_numbers(
                    &mut line,
                    own.into_iter()
                        .chain(point.percentiles)
                        .chain([point.min, point.max])
                        .map(Some),
                );
                write_line(&mut out, line)?;
            }
        }
    }
    Ok(())
}

/// Writes a row for each point that a search tried.
pub fn trials(tuned: &Tuned, mut out: impl Write) -> io::Result<()> {
    let params = tuned.trials.iter().take(1).flat_map(|trial| &trial.variant.params);
    header(
        &mut out,
        &["trial"],
        &params.map(|param| &*param.0).collect::<Vec<_>>(),
        &["goal", "meets_conditions", "runs"],
    )?;
    for (trial, number) in tuned.trials.iter().zip(1_u64..) {
        let mut line = cells(
            [&number.to_string()]
                .into_iter()
                .chain(trial.variant.params.iter().map(|param| &param.1)),
        );
        push_numbers(&mut line, [trial.value]);
        write!(line, ",{},{}", trial.shortfall == 0.0, trial.runs)?;
        write_line(&mut out, line)?;
    }
    Ok(())
}
