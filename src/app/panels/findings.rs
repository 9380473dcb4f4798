//! What a sweep or a search found.

use bevy_egui::egui::{self, RichText, Ui};
use indexmap::IndexSet;

use super::plots;
use super::results::controls::Remark;
use super::results::{Finder, Kept, cards};
use super::widgets::{self, callout, strong};
use crate::app::lab::Finished;
use crate::app::theme::Theme;
use crate::diagram::Ink;
use crate::experiment::{Measured, Tuned};
use crate::report::caption::Caption;
use crate::report::figures::{Section, scenarios, search};
use crate::report::plot::Plot;
use crate::report::reading::Reading;
use crate::report::selection::{HEADLINES, key_figures};
use crate::report::{Report, table, verdict};

/// The most measures that a search shows, and the most rows of a table of scenarios.
const MOST_FOUND: usize = 12;
const MOST_ROWS: usize = 200;

/// The findings of the Experiments tab, as they are drawn.
#[derive(Default)]
pub(super) struct Findings {
    pub finder: Finder,
    view: Kept<(Finished, String), View>,
}

#[derive(Default)]
struct View {
    remarks: Vec<Remark>,
    /// Those of a sweep.
    comparisons: Vec<Comparison>,
    sections: Vec<Section>,
    /// The measures of a search's winner, and the points that it tried.
    winner: Vec<Reading>,
    trials: Vec<Plot>,
}

/// One measure in all scenarios.
struct Comparison {
    name: String,
    plots: Vec<Plot>,
    rows: Vec<Row>,
    is_folded: bool,
}

struct Row {
    title: String,
    reading: Reading,
    /// The codes of the scenario's warnings.
    warnings: String,
}

impl Findings {
    /// Shows a report, led by some measures or else by the key figures. It gives the params of a winner that are to go
    /// into the scene.
    pub fn show(&mut self, ui: &mut Ui, report: &Finished, leading: &[String]) -> Option<Vec<(String, String)>> {
        let view = self.view.get((report.clone(), self.finder.text.clone()), || {
            let names = match self.finder.is_in_use() {
                true => self
                    .finder
                    .found(report)
                    .take(MOST_FOUND)
                    .map(|one| one.name.clone())
                    .collect(),
                false => report
                    .scenarios()
                    .first()
                    .map(|first| leaders(first, leading))
                    .unwrap_or_default(),
            };
            View::new(report, &names)
        });
        Remark::show_all(ui, &view.remarks);
        if self.finder.is_in_use() && view.comparisons.is_empty() && view.winner.is_empty() {
            ui.weak("No measure has those words.");
            return None;
        }
        let Report::Tune(tuned) = &**report else {
            view.sweep(ui, report);
            return None;
        };
        let applied = verdict(ui, tuned);
        cards::cards(ui, &view.winner, "");
        ui.add_space(6.0);
        plots::grid(ui, &mut view.trials);
        applied
    }
}

/// The measures that have some names or belong to what has them, or else the key figures.
fn leaders(first: &Measured, wanted: &[String]) -> Vec<String> {
    let is_wanted = |name: &&str| wanted.iter().any(|wanted| table::is_named(name, wanted));
    let named = first.summary.names().filter(is_wanted).take(MOST_FOUND);
    match Vec::from_iter(named.map(str::to_owned)) {
        none if none.is_empty() => key_figures(first, HEADLINES),
        names => names,
    }
}

fn warning_codes(measured: &Measured) -> String {
    let codes = measured.summary.warnings().into_iter().map(|warning| warning.code);
    let codes: IndexSet<_> = codes.filter(|code| code != "idle_interactive").collect();
    Vec::from_iter(codes).join(", ")
}

impl View {
    fn new(report: &Report, names: &[String]) -> Self {
        let mut view = Self {
            remarks: Remark::of_report(report),
            ..Self::default()
        };
        let all = report.scenarios();
        if let Report::Tune(tuned) = report {
            view.remarks.extend(all.iter().flat_map(Remark::of_scenario));
            view.winner = all.iter().flat_map(|best| Reading::of_each(best, names)).collect();
            view.trials = search::plots(tuned);
            return view;
        }
        let warnings: Vec<_> = all.iter().take(MOST_ROWS).map(warning_codes).collect();
        let comparison = |name: &String| {
            let caption = Caption::of_measure(all, name);
            let plots = scenarios::of_measure(report, &caption);
            let row = |(measured, warnings): (&Measured, &String)| Row {
                title: verdict::title_among(measured, &all[0]),
                reading: Reading::under(caption.clone(), measured),
                warnings: warnings.clone(),
            };
            Comparison {
                name: name.clone(),
                rows: all.iter().zip(&warnings).map(row).collect(),
                is_folded: scenarios::is_table_folded(report, &plots),
                plots,
            }
        };
        view.comparisons = names.iter().map(comparison).collect();
        view.sections = scenarios::sections(report, names);
        view
    }

    fn sweep(&mut self, ui: &mut Ui, report: &Report) {
        let rows = self.comparisons.iter().take(1).flat_map(|first| &first.rows);
        let warned: Vec<_> = rows.filter(|row| !row.warnings.is_empty()).collect();
        if let Some(Row { title, warnings, .. }) = warned.first() {
            let others = match warned.len() - 1 {
                0 => String::new(),
                more => format!(" The tables have those of {more} more."),
            };
            let text = RichText::new(format!("Warnings with {title}: {warnings}.{others}")).small();
            ui.add(egui::Label::new(text.color(Theme::of(ui).ink(Ink::Tokens))).wrap());
        }
        if self.comparisons.iter().all(|one| one.plots.len() == 1 && one.is_folded) {
            plots::in_columns(ui, &mut self.comparisons, |ui, comparison| comparison.show(ui));
        } else {
            self.comparisons.iter_mut().for_each(|comparison| comparison.show(ui));
        }
        plots::note(ui, &scenarios::heading(report).1);
        plots::sections(ui, &mut self.sections);
    }
}

impl Comparison {
    fn show(&mut self, ui: &mut Ui) {
        let table = |ui: &mut Ui| {
            let area = egui::ScrollArea::horizontal().id_salt(("table", &self.name));
            area.show(ui, |ui| differences(ui, &self.name, &self.rows));
        };
        if self.is_folded {
            plots::grid(ui, &mut self.plots);
            ui.add_space(-14.0);
            let fold = widgets::fold("Each scenario against the first");
            fold.id_salt(&self.name).show_unindented(ui, table);
            ui.add_space(10.0);
            return;
        }
        // The table stands beside the plot where there is room.
        plots::in_columns(ui, &mut [Some(&mut self.plots), None], |ui, plots| match plots {
            Some(plots) => drop(plots::grid(ui, plots)),
            None => table(ui),
        });
    }
}

fn differences(ui: &mut Ui, name: &str, rows: &[Row]) {
    let theme = Theme::of(ui);
    let grid = egui::Grid::new(("scenarios", name))
        .spacing([14.0, 4.0])
        .min_row_height(16.0);
    grid.show(ui, |ui| {
        for title in ["Scenario", "Mean", "Against the first"] {
            ui.label(RichText::new(title).small().weak());
        }
        ui.end_row();
        for Row {
            title,
            reading,
            warnings,
        } in rows
        {
            ui.label(title);
            ui.label(format!("{} {}", reading.value(), reading.presence).trim_end());
            match &reading.change {
                Some(change) if change.stands_out => ui.label(strong(format!("{}, {}", change.amount, change.verdict))),
                Some(change) => ui.weak(format!("{}, {}", change.amount, change.verdict)),
                None => ui.label(""),
            };
            ui.label(RichText::new(warnings).small().color(theme.ink(Ink::Tokens)));
            ui.end_row();
        }
    });
}

/// Says what a search found, and gives the winner's params if they are to go into the scene.
fn verdict(ui: &mut Ui, tuned: &Tuned) -> Option<Vec<(String, String)>> {
    let checks = verdict::verdicts(tuned).iter();
    let checks = checks.map(|check| format!("\n{} {}", check.text, verdict::on_fresh_runs(tuned, check)));
    let text = verdict::conclusion(tuned) + &String::from_iter(checks);
    let Some(best) = &tuned.best else {
        callout(ui, Ink::Trouble, "No winner", &text);
        return None;
    };
    callout(ui, Ink::Good, &best.scenario.variant.title(), &text);
    ui.button("Use these params")
        .clicked()
        .then(|| best.scenario.variant.params.clone())
}
