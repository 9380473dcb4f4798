//! The Experiments tab: sweeps and searches.

use bevy::prelude::*;
use bevy_egui::egui::{self, Id, RichText, Ui};
use egui_phosphor::regular as icons;
use egui_plot::{Line, Points};

use super::line_edit::LineEdit;
use super::results::{Jobs, cautions, controls};
use super::typed::Typing;
use super::widgets::{self, callout, strong};
use crate::app::drawing::Drawing;
use crate::app::edits::EditRequest;
use crate::app::lab::{Plan, Task};
use crate::app::layout::{AddPanel, Region, Tab};
use crate::app::theme::Theme;
use crate::diagram::Ink;
use crate::editing::Edit;
use crate::experiment::{Measured, Tuned};
use crate::report::number::{evidence, interval, or_dash};
use crate::report::{Report, headline_measures, main_measures, table};
use crate::scene::edit::{Change, Path};
use crate::scene::{Agent, Item, write};

const TASKS: [(Task, &str); 4] = [
    (Task::Compare, "Compare all"),
    (Task::Minimize, "Minimise"),
    (Task::Maximize, "Maximise"),
    (Task::Target, "Aim for"),
];

pub(super) fn plugin(app: &mut App) {
    app.add_panel(Region::Tab(Tab::Experiments), show);
}

fn show(InMut(ui): InMut<Ui>, drawing: Res<Drawing>, mut jobs: Jobs, mut edits: MessageWriter<EditRequest>) {
    let scene = &*drawing.scene;
    if scene.agents[0].params.is_empty() {
        ui.weak("Experiments vary params. Click on the empty canvas, add a param in the inspector, and use its name in a field.");
        return;
    }
    ui.horizontal(|ui| controls(ui, &mut jobs, Tab::Experiments));
    let plan = &mut jobs.lab.plan;
    let whole = ui.available_rect_before_wrap();
    let (left, right) = whole.split_left_right_at_x(whole.left() + (0.36 * whole.width()).min(300.0));
    egui::ScrollArea::vertical().id_salt("plan").show(
        &mut ui.new_child(egui::UiBuilder::new().max_rect(left.shrink2(egui::vec2(0.0, 2.0)))),
        |ui| {
            varied(ui, plan, &scene.agents[0]);
            task(ui, plan, Typing { scene, agent: 0 });
        },
    );
    let (ui, job) = (
        &mut ui.new_child(egui::UiBuilder::new().max_rect(right.with_min_x(right.left() + 20.0))),
        &mut jobs.lab.experiment,
    );
    job.error
        .iter()
        .for_each(|error| callout(ui, Ink::Trouble, "The experiment stopped", error));
    let mut applied = None;
    egui::ScrollArea::vertical()
        .id_salt("findings")
        .auto_shrink(false)
        .show(ui, |ui| match &job.report {
            Some(Report::Tune(tuned)) => applied = winner(ui, tuned),
            Some(report) => sweep(ui, report.scenarios(), &mut job.measure),
            None if job.error.is_some() => {}
            None => drop(ui.weak(
                "Every scenario runs on the same random numbers, so that differences between them are not luck.",
            )),
        });
    if let Some(params) = applied {
        let path = Path::default().field("params");
        let set = |(name, value): &(String, String)| Change::Set(path.name(name), write::formula(value));
        let edit = Edit {
            changes: params.iter().map(set).collect(),
            select: Vec::new(),
        };
        edits.write(EditRequest::new(&drawing, |_| Ok(edit)));
    }
}

/// Values around a param's own, within its slider if it has one.
fn suggestion(main: &Agent, param: usize) -> (String, String) {
    let (name, value) = (
        &main.params[param].key,
        main.params[param].value.number().unwrap_or(1.0),
    );
    let slider = main
        .sliders
        .iter()
        .find(|slider| slider.key == *name)
        .and_then(|slider| slider.value.items().get(1))
        .and_then(Item::number);
    let values = match value.fract() == 0.0 && value.abs() < 20.0 {
        true => format!(
            "{value}..{}",
            slider.unwrap_or(f64::MAX).floor().clamp(value + 1.0, value + 3.0)
        ),
        false => [1.0, 0.8, 1.2]
            .map(|factor| crate::report::number::short(value * factor).replace(',', ""))
            .join(","),
    };
    (name.to_string(), values)
}

fn varied(ui: &mut Ui, plan: &mut Plan, main: &Agent) {
    plan.varied
        .retain(|(name, _)| main.params.iter().any(|param| param.key == name));
    if plan.varied.is_empty() {
        plan.varied.push(suggestion(main, 0));
    }
    let mut removed = None;
    for (index, row) in plan.varied.iter_mut().enumerate() {
        ui.horizontal(|ui| {
            widgets::menu(("varied", index), &row.0)
                .width(0.4 * ui.available_width())
                .truncate()
                .show_ui(ui, |ui| {
                    for (place, param) in main.params.iter().enumerate() {
                        ui.selectable_label(param.key == row.0, param.key.as_str())
                            .clicked()
                            .then(|| *row = suggestion(main, place));
                    }
                });
            let values = egui::TextEdit::singleline(&mut row.1)
                .margin(widgets::FIELD_MARGIN)
                .desired_width(ui.available_width() - 26.0);
            ui.add(values).on_hover_text(
                "1..5 for whole numbers, 0..1:0.1 in steps, 2,4,8 for a list, or 0.0..1.0 to search all of a range.",
            );
            widgets::icon_button(ui, icons::X, "Stop varying this param", Ink::Dim)
                .clicked()
                .then(|| removed = Some(index));
        });
    }
    removed.map(|index| plan.varied.remove(index));
    let unused = main
        .params
        .iter()
        .position(|param| plan.varied.iter().all(|row| row.0 != param.key));
    plan.varied.extend(
        unused
            .filter(|_| ui.button("Vary another param").clicked())
            .map(|param| suggestion(main, param)),
    );
}

fn task(ui: &mut Ui, plan: &mut Plan, typing: Typing) {
    ui.horizontal(|ui| {
        let title = TASKS.iter().find(|task| task.0 == plan.task).map_or("", |task| task.1);
        widgets::menu("task", title).show_ui(ui, |ui| {
            TASKS.map(|(task, title)| ui.selectable_value(&mut plan.task, task, title))
        });
        (plan.task == Task::Target).then(|| ui.add(egui::DragValue::new(&mut plan.target)));
    });
    let fields = [
        (&mut plan.goal, "A measure, or a formula of them"),
        (&mut plan.requirement, "A condition to meet, if any"),
    ];
    for (text, hint) in fields.into_iter().filter(|_| plan.task != Task::Compare) {
        if let Some(new) = (LineEdit {
            hint,
            ..LineEdit::new(Id::new(hint), hint, text)
        })
        .show(ui, |word| typing.completions(word))
        {
            *text = new;
        }
    }
}

fn sweep(ui: &mut Ui, scenarios: &[Measured], measure: &mut String) {
    let Some(first) = scenarios.first() else { return };
    if first.summary.get(measure).is_none() {
        *measure = headline_measures(first, 1).pop().unwrap_or_default();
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
        _ => index as f64 + 1.0,
    };
    widgets::plot(ui, "sweep")
        .height(110.0)
        .set_margin_fraction(egui::vec2(0.06, 0.15))
        .show(ui, |plot| {
            for (index, statistic) in statistics.iter().enumerate() {
                let (Some(mean), half) = (statistic.mean(), statistic.half_width().unwrap_or(0.0)) else {
                    continue;
                };
                plot.line(
                    Line::new("", vec![[x(index), mean - half], [x(index), mean + half]])
                        .color(theme.ink(Ink::Objects))
                        .width(1.5),
                );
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
            for title in ["Scenario", "Mean ± 95%", "Against the first"] {
                ui.label(RichText::new(title).small().weak());
            }
            ui.end_row();
            for (measured, statistic) in shown.iter().zip(&statistics) {
                ui.label(measured.scenario.variant.title());
                ui.label(strong(interval(statistic)));
                if let Some(difference) = measured.difference(measure) {
                    ui.label(table::change(&difference));
                    ui.colored_label(
                        theme.ink(if difference.is_real { Ink::Text } else { Ink::Dim }),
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
    let Some(best) = &tuned.best else {
        callout(
            ui,
            Ink::Trouble,
            "No winner",
            &format!(
                "None of the {} points that were tried meets the conditions.",
                tuned.trials.len()
            ),
        );
        return None;
    };
    let text = format!(
        "Of {} points, it has {}. On fresh runs that is {}.",
        tuned.trials.len(),
        table::goal(&tuned.goal),
        or_dash(tuned.value)
    );
    callout(ui, Ink::Good, &best.scenario.variant.title(), &text);
    for check in &tuned.checks {
        ui.label(format!(
            "{} {} on fresh runs: {}.",
            check.text,
            if check.holds { "holds" } else { "does not hold" },
            evidence(check)
        ));
    }
    let is_applied = ui.button("Use these params").clicked();
    let points = |meets: bool| {
        let trials = tuned.trials.iter().filter(|trial| (trial.shortfall == 0.0) == meets);
        trials
            .filter_map(|trial| Some([trial.variant.params.first()?.1.parse().ok()?, trial.value?]))
            .collect::<Vec<_>>()
    };
    let (good, dim) = (Theme::of(ui).ink(Ink::Good), Theme::of(ui).ink(Ink::Dim));
    widgets::plot(ui, "trials")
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
    cautions(ui, best);
    is_applied.then(|| best.scenario.variant.params.clone())
}
