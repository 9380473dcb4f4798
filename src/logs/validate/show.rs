//! A validation in words and plots, for the terminal, a page and the app.

use std::io::{self, Write};

use serde_json::json;

use super::{Comparison, Measure, Validation};
use crate::clock::{DAY, HOUR, MINUTE};
use crate::model::grouped;
use crate::report::html::{self, markup};
use crate::report::number::{brief, with_margin};
use crate::report::plot::{Axis, COLORS, Plot};
use crate::report::table;

/// How many activities get plots on the page, the largest gaps first.
const MOST_PLOTS: usize = 60;
/// The share of the times that a plot shows. The longest would squeeze all the others.
const PLOTTED: f64 = 0.98;

impl Measure {
    fn words(self) -> &'static str {
        match self {
            Self::CasesAWeek => "Cases a week",
            Self::MeanCycleTime => "Cycle time, mean",
            Self::MedianCycleTime => "Cycle time, median",
            Self::LongCycleTime => "Cycle time, 90th percentile",
            Self::Count => "count per case",
            Self::Time => "time",
            Self::Wait => "wait",
        }
    }

    /// Its name in JSON.
    fn key(self) -> &'static str {
        match self {
            Self::CasesAWeek => "cases_a_week",
            Self::MeanCycleTime => "cycle_hours_mean",
            Self::MedianCycleTime => "cycle_hours_median",
            Self::LongCycleTime => "cycle_hours_p90",
            Self::Count => "count_per_case",
            Self::Time => "time_hours",
            Self::Wait => "wait_hours",
        }
    }

    fn is_time(self) -> bool {
        !matches!(self, Self::CasesAWeek | Self::Count)
    }
}

impl Comparison {
    /// The headings of [`Comparison::cells`].
    pub const HEADINGS: [&str; 4] = ["Measure", "Log", "Simulation", "Gap"];

    /// What it compares, in words.
    pub fn title(&self) -> String {
        match &self.activity {
            Some(activity) => format!("{activity}: {}", self.measure.words()),
            None => self.measure.words().to_owned(),
        }
    }

    /// The unit that suits its size, with its length.
    fn unit(&self) -> (&'static str, f64) {
        match self.real.max(self.simulated) {
            _ if !self.measure.is_time() => ("", 1.0),
            size if size >= 3.0 * DAY => (" days", DAY),
            size if size >= 2.0 * HOUR => (" h", HOUR),
            size if size >= MINUTE => (" min", MINUTE),
            _ => (" s", 1.0),
        }
    }

    /// Its title, its two values and their gap.
    pub fn cells(&self) -> [String; 4] {
        let (unit, length) = self.unit();
        let simulated = match self.half_width.filter(|half_width| *half_width > 1e-6 * self.simulated) {
            Some(half_width) => with_margin(self.simulated / length, half_width / length).join(" ± "),
            None => brief(self.simulated / length),
        };
        let gap = match (100.0 * self.gap()).round() {
            0.0 => "0%".to_owned(),
            percent if percent < 1e4 => format!("{percent:+}%"),
            _ => "over +9,999%".to_owned(),
        };
        [self.title(), brief(self.real / length) + unit, simulated + unit, gap]
    }

    /// For a mean of times: the share of them that is at or under each length, in the log and in the runs.
    pub(crate) fn plot(&self) -> Option<Plot> {
        let spread = self.spread.as_ref()?;
        let (unit, length) = self.unit();
        let longest = |times: &[f64]| times[(PLOTTED * times.len() as f64) as usize] / length;
        let end = longest(&spread.real).max(longest(&spread.simulated));
        let mut plot = Plot::new(
            Axis::from_zero([end]),
            unit.trim(),
            Axis::from_zero([100.0]),
            "% at or under",
        );
        for (name, times, color) in [
            ("Log", &spread.real, COLORS[0]),
            ("Simulation", &spread.simulated, COLORS[1]),
        ] {
            let points = times
                .iter()
                .enumerate()
                .map(|(place, time)| (time / length, 100.0 * (place as f64 + 0.5) / times.len() as f64));
            plot.series(name, points.take_while(|(time, _)| *time <= end), color);
        }
        Some(plot.titled(if self.activity.is_some() {
            self.title()
        } else {
            "Cycle time".to_owned()
        }))
    }
}

impl Validation {
    /// What was compared, and how the mean cycle times stand.
    pub fn summary(&self) -> String {
        let runs = format!("{} {}", grouped(self.runs), if self.runs == 1 { "run" } else { "runs" });
        let scope = format!("{runs} beside a log of {} cases.", grouped(self.cases as u64));
        match self.get(Measure::MeanCycleTime, None).map(Comparison::cells) {
            Some([_, real, simulated, _]) => {
                format!("{scope} The mean cycle time is {simulated}, and {real} in the log.")
            }
            None => scope,
        }
    }

    /// The clear gaps and the others, under a heading each, unless there are none.
    pub fn groups(&self) -> impl Iterator<Item = (&'static str, &[Comparison])> {
        let (clear, others) = self
            .comparisons
            .split_at(self.comparisons.partition_point(|row| row.is_clear));
        let groups = [
            ("Gaps that chance does not explain", clear),
            ("Gaps that are small, or within chance", others),
        ];
        groups.into_iter().filter(|(_, rows)| !rows.is_empty())
    }

    /// Writes it for a terminal.
    pub fn write_table(&self, mut out: impl Write) -> io::Result<()> {
        writeln!(out, "{}", self.summary())?;
        self.notes.iter().try_for_each(|note| writeln!(out, "{note}"))?;
        for (heading, rows) in self.groups() {
            writeln!(out, "\n{heading}:")?;
            table::print(
                &mut out,
                &Comparison::HEADINGS,
                rows.iter().map(|row| row.cells().into()),
            )?;
        }
        Ok(())
    }

    /// As JSON, with times in hours.
    pub fn to_json(&self) -> serde_json::Value {
        let row = |row: &Comparison| {
            let length = if row.measure.is_time() { HOUR } else { 1.0 };
            json!({
                "measure": row.measure.key(),
                "activity": row.activity,
                "log": row.real / length,
                "simulation": row.simulated / length,
                "half_width": row.half_width.map(|half_width| half_width / length),
                "gap": row.gap(),
                "clear": row.is_clear,
            })
        };
        json!({
            "runs": self.runs,
            "cases": self.cases,
            "notes": self.notes,
            "comparisons": self.comparisons.iter().map(row).collect::<Vec<_>>(),
        })
    }

    /// As a page with this title.
    pub fn to_html(&self, title: &str) -> String {
        let plots = |rows: &mut dyn Iterator<Item = &Comparison>| {
            markup::group(
                "pair",
                rows.filter_map(Comparison::plot)
                    .take(MOST_PLOTS)
                    .map(|plot| markup::plot(&plot)),
            )
        };
        let mut body: String = self
            .notes
            .iter()
            .map(|note| markup::notice(markup::Tone::Warning, "", note))
            .collect();
        body += &markup::section(
            "Whole cases",
            "Each curve gives the share of the times that are at or under a length. The one further right is slower.",
            &plots(&mut self.comparisons.iter().filter(|row| row.activity.is_none())),
        );
        for (heading, rows) in self.groups() {
            let cells = rows
                .iter()
                .map(|row| row.cells().iter().map(|cell| markup::escape(cell)).collect());
            let note = "The largest come first. The simulation's means have their 95% intervals.";
            body += &markup::section(heading, note, &markup::table(&Comparison::HEADINGS, cells));
        }
        body += &markup::section(
            "Activities",
            "A wait lasts from the end of a case's earlier activities, so it includes queues, nights and delays.",
            &plots(&mut self.comparisons.iter().filter(|row| row.activity.is_some())),
        );
        html::page(title, &self.summary(), &body)
    }
}
