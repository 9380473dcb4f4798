//! The Results tab: every measure across many runs.

use std::sync::Arc;

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use bevy_egui::egui::{self, Sense, Ui};
use egui_phosphor::regular as icons;
use egui_plot::{Bar, BarChart, FilledArea, Line};

use super::plots::{self, Scale};
use super::widgets::{self, callout};
use crate::app::document::Document;
use crate::app::files::request::{Export, Pick};
use crate::app::lab::{Lab, Progress, StartJob};
use crate::app::layout::{AddPanel, Region, Tab};
use crate::app::playback::transport::PlayRun;
use crate::app::theme::Theme;
use crate::clock::Clock;
use crate::diagram::Ink;
use crate::experiment::{Band, Measured, Role};
use crate::model::{Column, grouped};
use crate::report::number::{evidence, interval, or_dash};
use crate::report::{Report, headline_measures, main_measures};

const MOST_CALLOUTS: usize = 10;

pub(super) fn plugin(app: &mut App) {
    app.add_panel(Region::Tab(Tab::Results), show);
}

/// What the Results and Experiments tabs both work with.
#[derive(SystemParam)]
pub(super) struct Jobs<'w> {
    pub lab: ResMut<'w, Lab>,
    document: Res<'w, Document>,
    starts: MessageWriter<'w, StartJob>,
    picks: MessageWriter<'w, Pick>,
}

/// The number of runs, and the button that starts or cancels a tab's job, with its progress.
pub(super) fn controls(ui: &mut Ui, jobs: &mut Jobs, tab: Tab) {
    let mut runs = jobs.lab.runs(&jobs.document);
    ui.weak("Runs");
    let mut field = egui::DragValue::new(&mut runs).range(1..=10_000_000);
    if jobs.lab.chooses_runs(tab) {
        field = field.custom_formatter(|_, _| "as needed".into());
    }
    if ui.add(field).changed() {
        jobs.lab.runs = Some(runs);
    }
    if jobs.lab.runs.is_some() && widgets::icon_button(ui, icons::X, "Use the usual number of runs", Ink::Dim).clicked()
    {
        jobs.lab.runs = None;
    }
    let job = jobs.lab.job(tab);
    let models = job.model.as_ref().zip(jobs.document.model());
    let is_stale = models.is_some_and(|(then, now)| !Arc::ptr_eq(then, now));
    if let Some(Progress { done, all, seconds }) = job.progress() {
        ui.button("Cancel").clicked().then(|| job.cancel());
        let share = done as f64 / all.max(1) as f64;
        ui.add(
            egui::ProgressBar::new(share as f32)
                .desired_width(100.0)
                .desired_height(6.0)
                .fill(Theme::of(ui).ink(Ink::Objects)),
        );
        ui.weak(if done == 0 {
            String::new()
        } else {
            format!(
                "{} of {}, {:.0} s left",
                grouped(done),
                grouped(all),
                seconds * (1.0 - share) / share
            )
        });
        return ui.ctx().request_repaint();
    }
    let has_report = job.report.is_some();
    if ui.button("Start").clicked() {
        jobs.starts.write(StartJob(tab));
    }
    if has_report && ui.button("Export report…").clicked() {
        jobs.picks.write(Pick::Export(Export::Report));
    }
    if has_report && is_stale {
        ui.colored_label(Theme::of(ui).ink(Ink::Tokens), "The scene has changed since.");
    }
}

fn show(InMut(ui): InMut<Ui>, mut jobs: Jobs, mut replays: MessageWriter<PlayRun>) {
    ui.horizontal(|ui| controls(ui, &mut jobs, Tab::Results));
    let job = &mut jobs.lab.results;
    job.error
        .iter()
        .for_each(|error| callout(ui, Ink::Trouble, "The runs stopped", error));
    job.report.iter().for_each(|report| remarks(ui, report));
    let Some(measured) = job.report.as_ref().and_then(|report| report.scenarios().first()) else {
        ui.weak("One run is one possible day. Many give each measure with its 95% confidence interval.");
        return;
    };
    if measured.summary.get(&job.measure).is_none() {
        job.measure = first_measure(measured);
    }
    let replayed = ui.columns_const(|[left, right]| {
        egui::ScrollArea::vertical()
            .auto_shrink(false)
            .show(left, |ui| list(ui, measured, &mut job.measure));
        plot_measure(right, measured, &job.measure)
    });
    if let Some(run) = replayed {
        replays.write(PlayRun(run));
    }
}

/// The scenarios that stopped, and the warnings about an experiment as a whole.
pub(super) fn remarks(ui: &mut Ui, report: &Report) {
    for stopped in report.stopped().iter().take(MOST_CALLOUTS) {
        let text = widgets::problem_text(&stopped.problem());
        callout(ui, Ink::Trouble, "A scenario has no results", &text);
    }
    if let Some(more @ 1..) = report.stopped().len().checked_sub(MOST_CALLOUTS) {
        ui.weak(format!("{more} more have none. The exported report lists them all."));
    }
    for warning in report.warnings().iter().take(MOST_CALLOUTS) {
        callout(ui, Ink::Tokens, &widgets::code_title(&warning.code), &warning.message);
    }
}

/// A scenario's warnings, and its expectations that are false.
pub(super) fn cautions(ui: &mut Ui, measured: &Measured) {
    for warning in measured
        .summary
        .warnings()
        .iter()
        .filter(|warning| warning.code != "idle_interactive")
        .take(MOST_CALLOUTS)
    {
        let mut title = widgets::code_title(&warning.code);
        if let Some(extent) = warning.extent(measured.summary.runs) {
            title += &format!(", in {extent}");
        }
        callout(ui, Ink::Tokens, &title, &warning.message);
    }
    for check in measured.checks().iter().filter(|check| !check.holds) {
        callout(ui, Ink::Trouble, &format!("False: {}", check.text), &evidence(check));
    }
}

/// The measure that is plotted until another is chosen.
pub(super) fn first_measure(measured: &Measured) -> String {
    let key_figure = measured.scenario.model.key_figures().first().cloned();
    key_figure
        .or_else(|| headline_measures(measured, 1).pop())
        .unwrap_or_default()
}

fn list(ui: &mut Ui, measured: &Measured, chosen: &mut String) {
    cautions(ui, measured);
    let key_figures = measured.scenario.model.key_figures();
    // Finding and summing up the measures is too slow for every frame.
    let id = ui
        .id()
        .with((Arc::as_ptr(&measured.scenario.model), measured.summary.runs));
    let rows = || {
        let names: indexmap::IndexSet<_> = key_figures
            .iter()
            .cloned()
            .chain(headline_measures(measured, 8))
            .chain(main_measures(measured))
            .take(500)
            .collect();
        Arc::new(
            names
                .into_iter()
                .map(|name| (interval(&measured.summary.get(&name).unwrap_or_default()), name))
                .collect::<Vec<_>>(),
        )
    };
    ui.spacing_mut().item_spacing.y = 0.0;
    let rows = ui.data_mut(|data| Arc::clone(data.get_temp_mut_or_insert_with(id, rows)));
    for (place, (value, name)) in rows.iter().enumerate() {
        if !key_figures.is_empty() && (place == 0 || place == key_figures.len()) {
            widgets::heading(ui, if place == 0 { "Key figures" } else { "Other measures" });
            ui.add_space(4.0);
        }
        if widgets::row(ui, None, name, value, name == chosen, Sense::click()).clicked() {
            chosen.clone_from(name);
        }
    }
}

/// Plots a measure, and gives the run of the bar that was clicked.
fn plot_measure(ui: &mut Ui, measured: &Measured, name: &str) -> Option<u64> {
    let (blue, id) = (Theme::of(ui).ink(Ink::Objects), ui.id().with("over time"));
    // The mean of a long list is what a name with a star stands for in results.
    let formula = |band: &Band| {
        if band.role == Role::Mean {
            &band.group
        } else {
            &band.formula
        }
        .replace('`', "")
    };
    let level = name.trim_end_matches(".mean").trim_end_matches(".max");
    let band = measured.bands.iter().find(|band| formula(band) == level);
    let mut is_over_time = ui.data(|data| data.get_temp(id)).unwrap_or(false);
    let statistic = measured.summary.get(name).unwrap_or_default();
    let spread = [5, 95].map(|percent| or_dash(statistic.get(Column::Percentile(percent))));
    widgets::pair(ui, widgets::strong(name), |ui| {
        band.map(|_| ui.checkbox(&mut is_over_time, "Over time"))
    });
    ui.data_mut(|data| data.insert_temp(id, is_over_time));
    if let Some(band) = band.filter(|_| is_over_time) {
        over_time(ui, band, measured.scenario.model.dates());
        return None;
    }
    let runs = match statistic.absences() {
        0 => "runs".to_owned(),
        _ => format!("the {} runs that have it", grouped(statistic.n())),
    };
    ui.label(
        egui::RichText::new(format!(
            "90% of {runs} lie from {} to {}. Click a bar to replay one of its runs.",
            spread[0], spread[1]
        ))
        .small()
        .weak(),
    );
    let bins = measured
        .summary
        .histogram(name, ((statistic.n() as f64).sqrt() as usize * 2).clamp(8, 40));
    let fill = Theme::of(ui).ink(Ink::Panel).lerp_to_gamma(blue, 0.7);
    let bars = bins.iter().map(|bin| {
        Bar::new(bin.low.midpoint(bin.high), bin.runs as f64)
            .width(0.92 * (bin.high - bin.low))
            .fill(fill)
            .stroke(egui::Stroke::NONE)
    });
    let plot = plots::plot(ui, "histogram").show_crosshair(false).show(ui, |plot| {
        plot.bar_chart(
            BarChart::new("runs", bars.collect())
                .element_formatter(Box::new(|bar, _| format!("{} of the runs", bar.value))),
        );
        plot.pointer_coordinate()
    });
    let clicked = plot.inner.filter(|_| plot.response.clicked())?;
    bins.iter()
        .find(|bin| (bin.low..=bin.high).contains(&clicked.x))?
        .example
}

fn over_time(ui: &mut Ui, band: &Band, dates: Option<Clock>) {
    let caption = egui::RichText::new("The median, within bands that hold 50% and 90% of the runs.");
    ui.label(caption.small().weak());
    let blue = Theme::of(ui).ink(Ink::Objects);
    let scale = Scale::of(band.is_log);
    let steps: Vec<_> = band.points.iter().map(|point| point.step as f64).collect();
    let [p5, p25, median, p75, p95] = std::array::from_fn(|place| {
        let values = band.points.iter().map(|point| scale.place(point.percentiles[place]));
        values.map(Option::unwrap_or_default).collect::<Vec<_>>()
    });
    plots::over_time(ui, ("bands", band.is_log), scale, dates).show(ui, |plot| {
        for (low, high) in [(p5, p95), (p25, p75)] {
            plot.add(FilledArea::new("", &steps, &low, &high).fill_color(blue.gamma_multiply(0.2)));
        }
        let points: Vec<_> = steps.iter().zip(median).map(|(step, value)| [*step, value]).collect();
        plot.line(Line::new("median", points).color(blue));
    });
}
