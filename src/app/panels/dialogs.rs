//! Questions that must be answered, the gallery of examples, and the help sheet.

use super::top_bar::keys;
use super::widgets::{self, strong};
use crate::app::egui::{self, RichText, Ui};
use crate::app::files::{Next, Question};
use crate::app::theme::Theme;
use crate::app::{Command, Workbench};
use crate::diagram::Ink;
use crate::examples;
use crate::scene::Scene;

#[derive(Clone, Copy, PartialEq)]
pub(in crate::app) enum Sheet {
    Gallery,
    Help,
}

const GESTURES: [(&str, &str); 9] = [
    ("Add an element", "Double-click, or drag from the palette"),
    ("Connect", "Drag from a rim"),
    ("Trigger or activate", "Shift and drag from a rim"),
    ("Add the next element", "Drag from a rim to empty space"),
    ("Select several", "Drag a box, or Shift and click"),
    ("Bend an edge", "Drag it"),
    ("Follow an object", "Click it"),
    ("Pan", "Drag with the right or middle button"),
    ("Zoom", "Scroll"),
];

pub(super) fn show(ctx: &egui::Context, bench: &mut Workbench) {
    if let Some(question) = bench.files.question.take() {
        return ask(ctx, bench, question);
    }
    let Some(sheet) = bench.panels.sheet else { return };
    let height = ctx.content_rect().height() - 200.0;
    let title = if sheet == Sheet::Gallery {
        "Examples"
    } else {
        "Mouse and keys"
    };
    let answer = modal(ctx, title, 720.0, &["Close"], |ui| {
        egui::ScrollArea::vertical()
            .max_height(height)
            .min_scrolled_height(height)
            .show(ui, |ui| {
                if sheet == Sheet::Gallery {
                    gallery(ui, bench)
                } else {
                    help(ui)
                }
            });
    });
    bench.panels.sheet.take_if(|_| answer.is_some());
}

/// Shows a dialog, and gives the button that was pressed. Enter is the first, and Escape the last.
fn modal(ctx: &egui::Context, title: &str, width: f32, buttons: &[&str], body: impl FnOnce(&mut Ui)) -> Option<usize> {
    let frame = egui::Frame::window(&ctx.global_style());
    let response = egui::Modal::new(egui::Id::new(title)).frame(frame).show(ctx, |ui| {
        ui.set_width(width);
        ui.heading(title);
        body(ui);
        ui.add_space(8.0);
        let theme = Theme::of(ui);
        let button = |(index, label): (usize, &&str)| match index {
            0 => egui::Button::new(strong(*label).color(theme.ink(Ink::Canvas))).fill(theme.ink(Ink::Objects)),
            _ => egui::Button::new(*label),
        };
        let clicks = ui.horizontal(|ui| {
            buttons
                .iter()
                .enumerate()
                .map(|entry| ui.add(button(entry)).clicked())
                .collect::<Vec<_>>()
        });
        clicks.inner.iter().position(|clicked| *clicked)
    });
    let pressed = |key| ctx.input_mut(|input| input.consume_key(egui::Modifiers::NONE, key));
    response
        .inner
        .or(pressed(egui::Key::Enter).then_some(0))
        .or(pressed(egui::Key::Escape).then_some(buttons.len() - 1))
}

fn ask(ctx: &egui::Context, bench: &mut Workbench, question: Question) {
    let name = bench.document.file_name();
    let plain =
        |title: &str, text: String, buttons: &[&str]| modal(ctx, title, 440.0, buttons, |ui| drop(ui.label(text)));
    let answer = match &question {
        Question::Unsaved(_) => plain(
            "Save your changes?",
            format!("{name} has changes that are not saved."),
            &["Save", "Don't save", "Cancel"],
        ),
        Question::Conflict(_) => {
            let text = format!(
                "Another program has changed {name}, and you have unsaved edits here. If you load its version, Undo brings yours back. If you keep yours, saving replaces its version."
            );
            plain(
                "The file has changed on disk",
                text,
                &["Load the file", "Keep my edits"],
            )
        }
        Question::Recover(draft) => plain(
            "Recover unsaved work?",
            format!(
                "Flowgate did not close in good order, and {}.ron had unsaved changes.",
                draft.name
            ),
            &["Recover", "Discard", "Not now"],
        ),
        Question::Imported(notes) => modal(ctx, "Imported, with these notes", 620.0, &["Close"], |ui| {
            egui::ScrollArea::vertical()
                .max_height(360.0)
                .show(ui, |ui| notes.iter().take(1000).for_each(|note| drop(ui.label(note))));
        }),
    };
    match (answer, question) {
        (None, question) => bench.files.question = Some(question),
        (Some(0), Question::Unsaved(next)) => bench.save(Some(next)),
        (Some(1), Question::Unsaved(next)) => bench.discard_for(next),
        (Some(button), Question::Conflict(theirs)) => bench.resolve_conflict(theirs, button == 1),
        (Some(0), Question::Recover(draft)) => bench.recover(draft),
        (Some(1), Question::Recover(draft)) => draft.discard(),
        _ => {}
    }
}

fn gallery(ui: &mut Ui, bench: &mut Workbench) {
    static SCENES: std::sync::LazyLock<Vec<Scene>> = std::sync::LazyLock::new(|| {
        examples::ALL
            .iter()
            .map(|example| Scene::parse(example.text, None).unwrap_or_default())
            .collect()
    });
    for (examples, scenes) in examples::ALL.chunks(2).zip(SCENES.chunks(2)) {
        ui.columns_const::<2, _>(|columns| {
            for ((ui, example), scene) in columns.iter_mut().zip(examples).zip(scenes) {
                let (rect, card) = ui.allocate_exact_size(egui::vec2(ui.available_width(), 84.0), egui::Sense::click());
                let theme = Theme::of(ui);
                ui.painter().rect_filled(
                    rect,
                    8.0,
                    theme.ink(if card.hovered() { Ink::Rule } else { Ink::Raised }),
                );
                ui.painter().text(
                    rect.min + egui::vec2(12.0, 10.0),
                    egui::Align2::LEFT_TOP,
                    &scene.title,
                    crate::app::theme::strong(13.0),
                    theme.ink(Ink::Text),
                );
                let mut about = egui::text::LayoutJob::simple(
                    scene.about.clone(),
                    egui::FontId::proportional(11.5),
                    theme.ink(Ink::Dim),
                    rect.width() - 24.0,
                );
                about.wrap.max_rows = 3;
                ui.painter().galley(
                    rect.min + egui::vec2(12.0, 30.0),
                    ui.painter().layout_job(about),
                    theme.ink(Ink::Dim),
                );
                card.widget_info(|| egui::WidgetInfo::labeled(egui::WidgetType::Button, true, &scene.title));
                if card.clicked() {
                    bench.panels.sheet = None;
                    bench.go_to(Next::Example(*example));
                }
            }
        });
    }
}

fn help(ui: &mut Ui) {
    let keyed = Command::ALL
        .iter()
        .filter(|command| !command.shortcuts().is_empty())
        .map(|command| (command.label(), keys(ui.ctx(), *command)));
    let rows: Vec<_> = GESTURES
        .iter()
        .map(|(what, how)| (*what, (*how).to_owned()))
        .chain(keyed)
        .collect();
    ui.spacing_mut().item_spacing = egui::vec2(32.0, 3.0);
    ui.columns_const::<2, _>(|columns| {
        for (ui, half) in columns.iter_mut().zip(rows.chunks(rows.len().div_ceil(2))) {
            half.iter().for_each(|(what, how)| {
                drop(widgets::pair(ui, *what, |ui| {
                    ui.label(RichText::new(how).small().weak())
                }))
            });
        }
    });
}
