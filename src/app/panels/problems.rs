//! The Problems tab, and the banner that shows the first fault over the canvas.

use egui_phosphor::regular as icons;

use super::widgets;
use crate::app::egui::{self, RichText, Ui};
use crate::app::theme::{self, Theme};
use crate::app::{Tab, Workbench};
use crate::diagram::Ink;
use crate::engine::Status;
use crate::scene::Problem;

const TOAST_SECONDS: f32 = 4.0;

/// The faults and lints of the text, then the fault and the warnings of the run.
fn all(bench: &Workbench) -> Vec<Problem> {
    let mut problems = bench.document.problems().to_vec();
    if let Some(snapshot) = &bench.playback.snapshot {
        // The model's own places are those of an older text, if the layout has changed since.
        let span = |name: &str| {
            Some(
                bench.scene[bench.binding.place(snapshot.model.find(name)?)?]
                    .name_span
                    .clone(),
            )
            .filter(|_| bench.document.parses())
        };
        if let Status::Failed(error) = &snapshot.status {
            problems.push(Problem {
                span: span(&error.element),
                ..error.into()
            });
        }
        let warnings = snapshot.warnings.iter().take(100);
        problems.extend(warnings.map(|warning| Problem {
            span: span(&warning.element),
            warning: Some("run"),
            ..Problem::new(&warning.message)
        }));
    }
    problems
}

pub(super) fn count(bench: &Workbench) -> usize {
    all(bench).len()
}

fn visit(bench: &mut Workbench, problem: &Problem) {
    match problem.span.as_ref().map(|span| (bench.place_at(span), span.start)) {
        Some((Some(place), _)) => bench.show_place(place),
        Some((None, offset)) => (bench.tab, bench.panels.text.wanted) = (Tab::Text, Some(offset)),
        None => {}
    }
}

fn line(ui: &mut Ui, bench: &Workbench, problem: &Problem) -> egui::Response {
    let (glyph, ink) = if problem.warning.is_some() {
        (icons::WARNING, Ink::Tokens)
    } else {
        (icons::X_CIRCLE, Ink::Trouble)
    };
    let place = problem
        .position(bench.document.text())
        .map(|(line, _)| format!("Line {line}: "))
        .unwrap_or_default();
    let row = ui.horizontal_top(|ui| {
        ui.label(theme::icon(glyph).color(Theme::of(ui).ink(ink)));
        ui.add(
            egui::Label::new(place + &widgets::problem_text(problem))
                .wrap()
                .sense(egui::Sense::click()),
        )
    });
    row.inner.on_hover_cursor(egui::CursorIcon::PointingHand)
}

pub(super) fn show(ui: &mut Ui, bench: &mut Workbench) {
    let problems = all(bench);
    if problems.is_empty() {
        ui.weak("No problems.");
    }
    egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        for problem in problems.iter().take(100) {
            line(ui, bench, problem).clicked().then(|| visit(bench, problem));
        }
    });
}

pub(super) fn banner(ctx: &egui::Context, bench: &mut Workbench) {
    bench
        .toast
        .take_if(|toast| toast.since.elapsed().as_secs_f32() > TOAST_SECONDS);
    let (fault, rect, theme) = (
        all(bench).into_iter().find(|problem| problem.warning.is_none()),
        bench.canvas.view.rect,
        bench.theme(),
    );
    if fault.is_none() && bench.toast.is_none() {
        return;
    }
    let ground = |ink| {
        egui::Frame::new()
            .fill(theme.tint(ink))
            .corner_radius(8)
            .inner_margin(egui::Margin::symmetric(12, 8))
    };
    egui::Area::new("banner".into())
        .fixed_pos(rect.min + egui::vec2(12.0, 10.0))
        .fade_in(false)
        .show(ctx, |ui| {
            ui.set_max_width(rect.width() - 24.0);
            if let Some(problem) = fault {
                ground(Ink::Trouble).show(ui, |ui| {
                    line(ui, bench, &problem).clicked().then(|| visit(bench, &problem));
                    if bench.playback.step() > 0 && bench.document.errors().next().is_some() {
                        ui.label(RichText::new("The last good version goes on running.").small().weak());
                    }
                });
            }
            if let Some(toast) = &bench.toast {
                ground(if toast.is_complaint { Ink::Tokens } else { Ink::Good })
                    .show(ui, |ui| ui.label(widgets::sentence(&toast.text)));
                ctx.request_repaint();
            }
        });
}
