//! `flowgate fit`.

use std::io::{self, Write};
use std::path::PathBuf;

use serde_json::json;

use super::failure::say;
use super::output::to_stdout;
use super::page::PageFlags;
use super::{Failure, Outcome};
use crate::fit::{Fit, Fits, Sample, WeeklyRates, choice_formula};
use crate::formula::seconds_in;
use crate::model::{grouped, name_fault};
use crate::report::number::short;
use crate::report::{html, table};
use crate::scene::spec::{self, Definition, Run};
use crate::scene::write;
use crate::tables::Table;
use crate::text::printable;

const PAGE: &str = "fit.html";
/// What the printed scene calls the schedule of `--arrivals`.
const SCHEDULE: &str = "arrivals";

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// A CSV or TSV file, or a workbook
    file: PathBuf,
    /// The heading of the column, which a table with only one does not need
    #[arg(long, value_name = "NAME")]
    column: Option<String>,
    /// Read the column as dates and times, and print a weekly schedule of rates
    #[arg(long)]
    arrivals: bool,
    /// The unit in which to count cells such as 0:04:30
    #[arg(long, default_value = "min", value_parser = unit_of_time)]
    unit: String,
    #[command(flatten)]
    page: PageFlags,
}

fn unit_of_time(text: &str) -> Result<String, &'static str> {
    seconds_in(text)
        .map(|_| text.to_owned())
        .ok_or("write s, min, h, day or week")
}

pub(super) fn run(arguments: &Arguments) -> Outcome {
    let file = &arguments.file;
    let table = Table::from_path(file).map_err(|cause| Failure::file("read", file, cause))?;
    let heading = match (&arguments.column, table.headings()) {
        (Some(heading), _) | (None, [heading]) => heading,
        (None, headings) => {
            let headings = printable(&headings.join("`, `"));
            return Err(Failure::input(format!("say with --column which to fit: `{headings}`")));
        }
    };
    if arguments.arrivals {
        arguments.fit_arrivals(&table, heading)
    } else {
        arguments.fit_distributions(&table, heading)
    }
}

impl Arguments {
    fn fit_distributions(&self, table: &Table, heading: &str) -> Outcome {
        let sample = Sample::of_column(table, heading, &self.unit).map_err(|cause| {
            let has_dates = WeeklyRates::of_column(table, heading).is_ok();
            Failure::input(cause + if has_dates { "; add --arrivals" } else { "" })
        })?;
        let fits = sample.fit();
        let choice = choice_formula(&self.table_name(), heading);
        let summary = self.summary(table, heading, &sample);
        self.save(|| html::fit::distributions(heading, &summary, &sample, &fits, &choice))?;
        to_stdout(|out| {
            if self.page.json {
                return writeln!(out, "{:#}", fits_as_json(&fits, &choice));
            }
            writeln!(out, "{}\n", printable(&summary))?;
            write_fits(out, &fits)?;
            if fits.is_good() {
                return Ok(());
            }
            let file = spec::Table {
                file: Some(table.source().into()),
                ..spec::Table::default()
            };
            let limit = short(fits.good_distance());
            writeln!(
                out,
                "\nNone fits well, since no distance is under {limit}. Draw from the values themselves:"
            )?;
            writeln!(out, "  {}", printable(&choice))?;
            writeln!(out, "with this in the scene:")?;
            writeln!(
                out,
                "  tables: {{{}: {}}}",
                write::text(&self.table_name()),
                write::value(&file)
            )?;
            if fits.n < table.len() {
                writeln!(
                    out,
                    "Remove the rows with empty cells first, since drawing one stops a run."
                )?;
            }
            Ok(())
        })
    }

    fn fit_arrivals(&self, table: &Table, heading: &str) -> Outcome {
        let rates = WeeklyRates::of_column(table, heading).map_err(Failure::input)?;
        let source = WeeklyRates::source(SCHEDULE);
        let summary = format!("{} arrivals in {} weeks.", grouped(rates.count()), short(rates.weeks()));
        self.save(|| html::fit::arrivals(heading, &summary, &rates))?;
        if rates.weeks() < 1.0 {
            say("note: the data covers less than a week, and the rest of the week gets no arrivals");
        }
        if self.page.json {
            let week: serde_json::Map<_, _> = rates
                .entries()
                .into_iter()
                .map(|(when, rate)| (when, rate.into()))
                .collect();
            let source = write::value(&spec::Block::from(source));
            let result = json!({"n": rates.count(), "weeks": rates.weeks(), "week": week, "source": source});
            return to_stdout(|out| writeln!(out, "{result:#}"));
        }
        let run = Run {
            steps: Some("1 week".into()),
            unit: Some(self.unit.as_str().into()),
            ..Run::default()
        };
        let mut blocks = Definition::default().blocks;
        blocks.push("arrive", source);
        blocks.push("leave", spec::Sink::default());
        to_stdout(|out| {
            writeln!(out, "// {summary} The schedule's values are arrivals per hour.")?;
            writeln!(out, "(\n    run: {},", write::value(&run))?;
            writeln!(out, "    schedules: {{\n        \"{SCHEDULE}\": (week: {{")?;
            for (when, rate) in rates.entries() {
                writeln!(out, "            \"{when}\": {rate},")?;
            }
            writeln!(out, "        }}),\n    }},\n    blocks: {},\n)", write::value(&blocks))
        })
    }

    fn save(&self, page: impl FnOnce() -> String) -> Outcome {
        self.page.open(PAGE, vec![self.file.clone()])?.save(page)
    }

    /// What a scene might call the file's table.
    fn table_name(&self) -> String {
        let stem = self.file.file_stem().unwrap_or_default().to_string_lossy();
        Some(stem.into_owned())
            .filter(|stem| name_fault(stem).is_none())
            .unwrap_or("data".into())
    }

    fn summary(&self, table: &Table, heading: &str, sample: &Sample) -> String {
        let count = sample.values().len();
        let (least, most) = sample.range();
        let [least, most, mean] = [least, most, sample.mean()].map(short);
        let is_in_unit = table
            .find_column(heading)
            .is_ok_and(|place| table.column(place, None).is_err());
        let unit = if is_in_unit {
            format!(" {}", self.unit)
        } else {
            String::new()
        };
        let gaps = match table.len() - count {
            0 => String::new(),
            empty => format!(" Empty cells passed over: {}.", grouped(empty as u64)),
        };
        let count = grouped(count as u64);
        format!("{count} values of `{heading}`, from {least} to {most}{unit}, with a mean of {mean}.{gaps}")
    }
}

fn write_fits(mut out: &mut dyn Write, fits: &Fits) -> io::Result<()> {
    table::print(&mut out, &Fit::HEADINGS, fits.fits.iter().map(Fit::cells))?;
    if !fits.left_out.is_empty() {
        writeln!(out)?;
    }
    fits.left_out
        .iter()
        .try_for_each(|left_out| writeln!(out, "{left_out}"))
}

fn fits_as_json(fits: &Fits, choice: &str) -> serde_json::Value {
    let listed = fits.fits.iter().map(|fit| {
        json!({
            "family": fit.distribution.family().name(),
            "formula": fit.distribution.formula(),
            "log_likelihood": fit.log_likelihood,
            "aic": fit.aic,
            "ks": fit.ks,
        })
    });
    let left_out = fits.left_out.iter();
    let left_out = left_out.map(|left_out| json!({"family": left_out.family.name(), "reason": left_out.reason}));
    json!({
        "n": fits.n,
        "fits": Vec::from_iter(listed),
        "left_out": Vec::from_iter(left_out),
        "fits_well": fits.is_good(),
        "choice": choice,
    })
}
