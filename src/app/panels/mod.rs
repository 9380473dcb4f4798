//! The window's panels. Each is a plain function of a `Ui` and the [`Workbench`].

mod charts;
mod dialogs;
mod experiments;
mod finder;
mod form;
mod inspector;
mod line_edit;
mod measures;
mod palette;
mod problems;
mod results;
mod text;
mod top_bar;
mod typed;
mod widgets;

pub(super) use dialogs::Sheet;
pub(super) use finder::Finder;

use super::egui::{self, Frame, Panel, Ui};
use super::theme::{self, Theme};
use super::{Tab, Workbench, canvas};
use crate::diagram::Ink;
use crate::model::grouped;

/// What the panels remember between frames.
#[derive(Default)]
pub(super) struct Panels {
    pub finder: Option<Finder>,
    pub sheet: Option<Sheet>,
    /// What was last copied or pasted, for the menu, which cannot ask the system.
    pub clipboard: String,
    pub wants_name_focus: bool,
    /// Whether a text field had the focus in the last frame. Escape takes it away before a frame starts.
    pub was_typing: bool,
    /// A field that has just been added, and gets the focus when it is first shown.
    wanted_field: Option<egui::Id>,
    /// The help of the field that has the focus.
    help: Option<&'static str>,
    search: String,
    text: text::TextTab,
}

/// Draws the whole window, and acts on its input.
pub fn show(ui: &mut Ui, bench: &mut Workbench) {
    let ctx = ui.ctx().clone();
    if !bench.look.apply(&ctx, !bench.files.preferences.is_light) {
        return ctx.request_repaint();
    }
    ui.set_style(ctx.global_style());
    bench.look.cover(&ctx, bench.document.revision, bench.document.text());
    if ctx.input(|input| input.pointer.any_pressed()) {
        bench.document.end_gesture();
    }
    if !bench.files.is_asking() && bench.panels.finder.is_none() && bench.panels.sheet.is_none() {
        bench.take_keys(&ctx);
    }
    bench.update(if ctx.current_pass_index() == 0 {
        ctx.input(|input| input.unstable_dt).into()
    } else {
        0.0
    });

    let frame = |x: i8, y: i8| {
        Frame::new()
            .fill(bench.theme().ink(Ink::Panel))
            .inner_margin(egui::Margin::symmetric(x, y))
    };
    let ([top, side, bottom], size) = ([frame(12, 9), frame(14, 12), frame(18, 8)], ui.max_rect().size());
    let is_narrow = size.x < 1200.0;
    Panel::top("top bar").frame(top).show(ui, |ui| top_bar::show(ui, bench));
    Panel::left("palette")
        .frame(side)
        .resizable(false)
        .exact_size(if is_narrow { 160.0 } else { 180.0 })
        .show(ui, |ui| palette::show(ui, bench));
    Panel::right("inspector")
        .frame(side)
        .resizable(false)
        .exact_size(if is_narrow { 280.0 } else { 316.0 })
        .show(ui, |ui| inspector::show(ui, bench));
    // Charts are glanced at and the other tabs are read, so each keeps a height of its own.
    let (id, share) = if bench.tab == Tab::Charts {
        ("charts", 0.27)
    } else {
        ("tabs", 0.4)
    };
    Panel::bottom(egui::Id::new((id, is_narrow)))
        .frame(bottom)
        .resizable(true)
        .default_size(share * size.y)
        .size_range(120.0..=0.7 * size.y)
        .show(ui, |ui| tabs(ui, bench));
    Panel::bottom("timeline")
        .frame(bottom)
        .resizable(false)
        .show(ui, |ui| timeline(ui, bench));
    egui::CentralPanel::no_frame().show(ui, |ui| canvas::show(ui, bench));

    problems::banner(&ctx, bench);
    finder::show(&ctx, bench);
    dialogs::show(&ctx, bench);
    bench.tend_files(&ctx);
    bench.panels.was_typing = ctx.text_edit_focused();
    // What a panel has just changed is asked of the engine now, not when the pointer next moves.
    bench.update(0.0);
    if bench.playback.is_playing || bench.playback.is_behind() {
        ctx.request_repaint();
    }
}

fn timeline(ui: &mut Ui, bench: &mut Workbench) {
    let settings = bench
        .document
        .model()
        .map(|model| model.settings.clone())
        .unwrap_or_default();
    let reached = bench.playback.snapshot.as_ref().map_or(0, |snapshot| snapshot.step);
    let last = settings.steps.max(reached);
    ui.horizontal(|ui| {
        let now = if settings.unit.is_empty() {
            format!("step {}", grouped(reached))
        } else {
            format!("{} {}", grouped(reached), settings.unit)
        };
        ui.allocate_ui(egui::vec2(92.0, 22.0), |ui| {
            ui.set_min_width(92.0);
            ui.add(egui::Label::new(egui::RichText::new(now).font(theme::strong(13.0))).truncate());
        });
        ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
            if bench.playback.run_index() > 0
                && ui
                    .button(format!("Run {}  ×", grouped(bench.playback.run_index() + 1)))
                    .on_hover_text("Go back to the first run")
                    .clicked()
            {
                bench.playback.replay(0);
            }
            let field = egui::TextEdit::singleline(&mut bench.playback.pause_when)
                .hint_text("Pause when…")
                .desired_width(110.0)
                .margin(widgets::FIELD_MARGIN);
            let field = ui.add(field);
            ui.ctx()
                .accesskit_node_builder(field.id, |node| node.set_label("Pause when"));
            let fault = bench
                .document
                .model()
                .filter(|_| !bench.playback.pause_when.trim().is_empty())
                .and_then(|model| model.probe(&bench.playback.pause_when).err());
            if let Some(problem) = &fault {
                ui.painter().rect_stroke(
                    field.rect,
                    6.0,
                    (1.0, Theme::of(ui).ink(Ink::Trouble)),
                    egui::StrokeKind::Inside,
                );
                field.on_hover_text(widgets::problem_text(problem));
            } else {
                field.on_hover_text("A condition, such as treat.queue > 10. Playing pauses when it comes true.");
            }
            ui.weak(grouped(last));
            let mut step = if bench.playback.is_playing {
                reached
            } else {
                bench.playback.step().min(last)
            } as f64;
            if widgets::slider(ui, "Timeline", &mut step, 0.0..=last as f64, ui.available_width()).changed() {
                bench.playback.is_playing = false;
                bench.playback.seek(step.round() as u64);
            }
        });
    });
}

fn tabs(ui: &mut Ui, bench: &mut Workbench) {
    let count = problems::count(bench);
    let problems = if count == 0 {
        "Problems".to_owned()
    } else {
        format!("Problems ({count})")
    };
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 24.0;
        let titles = [
            (Tab::Charts, "Charts"),
            (Tab::Results, "Results"),
            (Tab::Experiments, "Experiments"),
            (Tab::Text, "Text"),
            (Tab::Problems, &problems),
        ];
        for (tab, title) in titles {
            let (theme, is_open) = (Theme::of(ui), bench.tab == tab);
            let text = egui::RichText::new(title).color(theme.ink(if is_open { Ink::Text } else { Ink::Dim }));
            let response = ui.add(egui::Button::new(text).frame(false));
            if is_open {
                ui.painter().hline(
                    response.rect.x_range(),
                    response.rect.bottom() + 1.0,
                    (2.0, theme.ink(Ink::Objects)),
                );
            }
            if response.clicked() {
                bench.tab = tab;
            }
        }
    });
    ui.add_space(4.0);
    // The contents get just the room that there is, and so cannot make the panel grow.
    let (rect, _) = ui.allocate_exact_size(ui.available_size(), egui::Sense::hover());
    let ui = &mut ui.new_child(egui::UiBuilder::new().max_rect(rect));
    match bench.tab {
        Tab::Charts => charts::show(ui, bench),
        Tab::Results => results::show(ui, bench),
        Tab::Experiments => experiments::show(ui, bench),
        Tab::Text => text::show(ui, bench),
        Tab::Problems => problems::show(ui, bench),
    }
}
