//! The Experiments tab: sweeps and searches.

use bevy::prelude::*;
use bevy_egui::egui::{self, Id, Ui};
use egui_phosphor::regular as icons;

use super::findings;
use super::line_edit::LineEdit;
use super::results::{Jobs, controls};
use super::typed::Typing;
use super::widgets::{self, callout};
use crate::app::drawing::Drawing;
use crate::app::edits::EditRequest;
use crate::app::lab::{Plan, Task};
use crate::app::layout::{AddPanel, Region, Tab};
use crate::diagram::Ink;
use crate::scene::edit::{Change, Path};
use crate::scene::{Agent, write};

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
    let scene = &*drawing.whole;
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
            Some(report) => applied = findings::show(ui, report, &mut job.measure),
            None if job.error.is_some() => {}
            None => drop(ui.weak(
                "Every scenario runs on the same random numbers, so that differences between them are not luck.",
            )),
        });
    if let Some(params) = applied {
        let path = Path::default().field("params");
        let set = |(name, value): &(String, String)| Change::Set(path.name(name), write::formula(value));
        edits.write(EditRequest::of_whole(&drawing, params.iter().map(set)));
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
        .map(|slider| slider.value.high);
    let values = match value.fract() == 0.0 && value.abs() < 20.0 {
        true => format!(
            "{value}..{}",
            slider.unwrap_or(f64::MAX).floor().clamp(value + 1.0, value + 3.0)
        ),
        false => [1.0, 0.8, 1.2]
            .map(|factor| crate::report::number::long(value * factor).replace(',', ""))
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
