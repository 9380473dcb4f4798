//! The menus, and the controls of the run.

use egui_phosphor::regular as icons;

use super::widgets::{self, strong};
use crate::app::egui::{self, Align, Layout, Ui};
use crate::app::files::Next;
use crate::app::theme::{self, Theme};
use crate::app::{Command, Workbench};
use crate::diagram::Ink;
use crate::model::grouped;
use crate::report::number::short;

/// Steps a second.
const SPEEDS: [f64; 14] = [
    0.25,
    0.5,
    1.0,
    2.0,
    4.0,
    8.0,
    15.0,
    30.0,
    60.0,
    120.0,
    500.0,
    2000.0,
    10_000.0,
    f64::INFINITY,
];

pub(super) fn show(ui: &mut Ui, bench: &mut Workbench) {
    let whole = egui::Rect::from_min_size(ui.max_rect().min, egui::vec2(ui.available_width(), 30.0));
    ui.allocate_rect(whole, egui::Sense::hover());
    let middle = (whole.center().x - 190.0).max(whole.left() + 390.0);
    let mut part =
        |rect: egui::Rect, layout: Layout| ui.new_child(egui::UiBuilder::new().max_rect(rect).layout(layout));
    menus(
        &mut part(whole.with_max_x(middle - 12.0), Layout::left_to_right(Align::Center)),
        bench,
    );
    transport(
        &mut part(whole.with_min_x(middle), Layout::left_to_right(Align::Center)),
        bench,
    );
    let ui = &mut part(whole, Layout::right_to_left(Align::Center));
    for (command, label) in [
        (Command::RunMany, format!("Run {} times", grouped(bench.runs()))),
        (Command::RunToEnd, "Run to end".into()),
    ] {
        if ui
            .add_enabled(
                bench.can(command),
                egui::Button::new(label).min_size(egui::vec2(96.0, 30.0)),
            )
            .clicked()
        {
            bench.run(command, ui.ctx());
        }
    }
}

pub(super) fn keys(ctx: &egui::Context, command: Command) -> String {
    command
        .shortcuts()
        .first()
        .map(|keys| ctx.format_shortcut(keys))
        .unwrap_or_default()
}

fn menus(ui: &mut Ui, bench: &mut Workbench) {
    ui.scope(|ui| {
        egui::containers::menu::menu_style(ui.style_mut());
        (ui.spacing_mut().button_padding, ui.spacing_mut().item_spacing.x) = (egui::vec2(8.0, 4.0), 2.0);
        for commands in Command::ALL.chunk_by(|a, b| a.menu() == b.menu()) {
            ui.menu_button(egui::RichText::new(commands[0].menu()).weak(), |ui| {
                menu(ui, bench, commands)
            });
        }
    });
    ui.add_space(12.0);
    let name = bench.document.file_name() + if bench.document.is_modified() { "  •" } else { "" };
    ui.add(egui::Label::new(strong(name)).truncate())
        .on_hover_text(if bench.document.is_modified() {
            "Has unsaved changes"
        } else {
            "No changes"
        });
}

fn menu(ui: &mut Ui, bench: &mut Workbench, commands: &[Command]) {
    ui.set_min_width(240.0);
    (ui.spacing_mut().button_padding.x, ui.spacing_mut().item_spacing.y) = (8.0, 2.0);
    for command in commands {
        if ui
            .add_enabled(
                bench.can(*command),
                egui::Button::new(command.label()).shortcut_text(keys(ui.ctx(), *command)),
            )
            .clicked()
        {
            bench.run(*command, ui.ctx());
        }
        let recent = bench.files.preferences.recent.clone();
        if *command == Command::Open && !recent.is_empty() {
            ui.menu_button("Recent files", |ui| {
                for path in recent {
                    if ui
                        .button(path.file_name().unwrap_or_default().to_string_lossy())
                        .on_hover_text(path.to_string_lossy())
                        .clicked()
                    {
                        bench.go_to(Next::Open(path));
                    }
                }
            });
        }
    }
}

fn transport(ui: &mut Ui, bench: &mut Workbench) {
    let (theme, play) = (
        Theme::of(ui),
        if bench.playback.is_playing {
            icons::PAUSE
        } else {
            icons::PLAY
        },
    );
    ui.spacing_mut().button_padding.x = 6.0;
    for (command, glyph) in [
        (Command::Reset, icons::SKIP_BACK),
        (Command::Play, play),
        (Command::Step, icons::SKIP_FORWARD),
    ] {
        let button = match command {
            Command::Play => egui::Button::new(theme::icon(glyph).color(theme.ink(Ink::Canvas)))
                .fill(theme.ink(Ink::Objects))
                .min_size(egui::vec2(44.0, 30.0)),
            _ => egui::Button::new(theme::icon(glyph)).min_size(egui::vec2(30.0, 30.0)),
        };
        if widgets::named(ui.add_enabled(bench.can(command), button), command.label()).clicked() {
            bench.run(command, ui.ctx());
        }
    }
    ui.add_space(8.0);
    ui.weak("Speed");
    let mut notch = SPEEDS
        .iter()
        .position(|speed| *speed >= bench.playback.speed)
        .unwrap_or_default() as f64;
    widgets::slider(ui, "Speed", &mut notch, 0.0..=(SPEEDS.len() - 1) as f64, 112.0);
    bench.playback.speed = SPEEDS[notch.round() as usize];
    let unit = bench
        .document
        .model()
        .map(|model| model.settings.unit.as_str())
        .filter(|unit| (1..8).contains(&unit.len()))
        .unwrap_or("steps");
    ui.label(if bench.playback.speed.is_finite() {
        format!("{} {unit}/s", short(bench.playback.speed))
    } else {
        "fastest".into()
    });
}
