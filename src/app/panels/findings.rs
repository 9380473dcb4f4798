//! What a sweep or a search found.

use bevy_egui::egui::{self, RichText, Ui};
use egui_plot::{Line, Points};

use super::plots;
use super::results::{cautions, first_measure, remarks};
use super::widgets::{self, callout, strong};
use crate::app::theme::Theme;
use crate::diagram::Ink;
use crate::experiment::{Measured, Tuned};
use crate::report::number::interval;
use crate::report::{Report, main_measures, table};

/// Shows a report, and gives the params of its winner if they are to go into the scene.
pub(super) fn show(ui: &mut Ui, report: &Report, measure: &mut String) -> Option<Vec<(String, String)>> {
    remarks(ui, report);
    match report {
        Report::Tune(tuned) => winner(ui, tuned),
        Report::Run(found) | Report::Sweep(found) => {
            sweep(ui, &found.scenarios, measure);
            None
        }
    }
}

fn sweep(ui: &mut Ui, scenarios: &[Measured], measure: &mut String) {
    let Some(first) = scenarios.first() else { return };
    if first.summary.get(measure).is_none() {
        *measure = first_measure(first);
    }
    widgets::menu("compared", strong(&*measure)).show_ui(ui, |ui| {
        main_measures(first)
            .into_iter()
            .take(500)
            .for_each(|name| drop(ui.selectable_value(measure, name.clone(), name)));
    });
    let (theme, shown) = (Theme::of(ui), &scenarios[..scenarios.len().min(200)]);
    let statistics: Vec<_> = shown
        .iter()
        .map(|measured| measured.summary.get(measure).unwrap_or_default())
        .collect();
    // One param that is a number makes the axis. Otherwise the scenarios are numbered.
    let x = |index: usize| match &shown[index].scenario.variant.params[..] {
        [(_, value)] => value.parse().unwrap_or(index as f64 + 1.0),
        _ => shown[index].place as f64 + 1.0,
    };
    plots::plot(ui, "sweep")
        .height(110.0)
        .set_margin_fraction(egui::vec2(0.06, 0.15))
        .show(ui, |plot| {
            for (index, statistic) in statistics.iter().enumerate() {
                let Some(mean) = statistic.mean() else { continue };
                if let Some(interval) = statistic.interval() {
                    let bar = vec![[x(index), interval.low], [x(index), interval.high]];
                    plot.line(Line::new("", bar).color(theme.ink(Ink::Objects)).width(1.5));
                }
                plot.points(
                    Points::new(shown[index].scenario.variant.title(), vec![[x(index), mean]])
                        .radius(3.5)
                        .color(theme.ink(Ink::Objects)),
                );
            }
        });
    egui::Grid::new("scenarios")
        .spacing([18.0, 4.0])
        .min_row_height(16.0)
        .show(ui, |ui| {
            for title in ["Scenario", "Mean, with its 95% interval", "Against the first"] {
                ui.label(RichText::new(title).small().weak());
            }
            ui.end_row();
            for (measured, statistic) in shown.iter().zip(&statistics) {
                ui.label(table::title_among(measured, first));
                ui.label(strong(interval(statistic)));
                if let Some(difference) = measured.difference(measure) {
                    ui.label(table::change(&difference) + &table::pairs(&difference, measured));
                    ui.colored_label(
                        theme.ink(if difference.stands_out { Ink::Text } else { Ink::Dim }),
                        table::verdict(&difference),
                    );
                }
                let codes: indexmap::IndexSet<_> = measured
                    .summary
                    .warnings()
                    .into_iter()
                    .map(|warning| warning.code)
                    .filter(|code| code != "idle_interactive")
                    .collect();
                codes
                    .iter()
                    .for_each(|code| drop(ui.colored_label(theme.ink(Ink::Tokens), code)));
                ui.end_row();
            }
        });
}

/// Shows what a search found, and gives the winner's params if they are to go into the scene.
fn winner(ui: &mut Ui, tuned: &Tuned) -> Option<Vec<(String, String)>> {
    match &tuned.best {
        Some(best) => callout(ui, Ink::Good, &best.scenario.variant.title(), &table::conclusion(tuned)),
        None => callout(ui, Ink::Trouble, "No winner", &table::conclusion(tuned)),
    }
    for check in table::verdicts(tuned) {
        ui.label(format!("{} {}", check.text, table::on_fresh_runs(tuned, check)));
    }
    let is_applied = tuned.best.is_some() && ui.button("Use these params").clicked();
    let points = |meets: bool| {
        let trials = tuned.trials.iter().filter(|trial| (trial.shortfall == 0.0) == meets);
        trials
            .filter_map(|trial| Some([trial.variant.params.first()?.1.parse().ok()?, trial.value?]))
            .collect::<Vec<_>>()
    };
    let (good, dim) = (Theme::of(ui).ink(Ink::Good), Theme::of(ui).ink(Ink::Dim));
    plots::plot(ui, "trials")
        .height(120.0)
        .set_margin_fraction(egui::vec2(0.06, 0.15))
        .show(ui, |plot| {
            plot.points(
                Points::new("meets the conditions", points(true))
                    .radius(3.5)
                    .color(good),
            );
            plot.points(
                Points::new("misses them", points(false))
                    .radius(4.0)
                    .shape(egui_plot::MarkerShape::Cross)
                    .color(dim),
            );
        });
    let best = tuned.best.as_ref()?;
    cautions(ui, best);
    is_applied.then(|| best.scenario.variant.params.clone())
}
