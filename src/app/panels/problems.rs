//! The Problems tab, and the banner that shows the first fault over the canvas.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use bevy_egui::egui::{self, RichText, Ui};
use egui_phosphor::regular as icons;

use super::text::ShowInText;
use super::widgets;
use crate::app::canvas::view::{Reveal, View};
use crate::app::document::Document;
use crate::app::drawing::Drawing;
use crate::app::layout::{AddPanel, Region, Tab};
use crate::app::notices::{Notice, Toast};
use crate::app::playback::binding::Binding;
use crate::app::playback::diagnosis::Diagnosis;
use crate::app::playback::transport::Playback;
use crate::app::theme::{self, Theme};
use crate::diagram::Ink;
use crate::scene::Problem;

const MOST_LISTED: usize = 100;

pub(super) fn plugin(app: &mut App) {
    app.add_panel(Region::Tab(Tab::Problems), show)
        .add_panel(Region::Overlay, banner);
}

#[derive(SystemParam)]
pub(super) struct Problems<'w> {
    document: Res<'w, Document>,
    diagnosis: Res<'w, Diagnosis>,
    binding: Res<'w, Binding>,
    drawing: Res<'w, Drawing>,
    reveal: MessageWriter<'w, Reveal>,
    text: MessageWriter<'w, ShowInText>,
}

impl Problems<'_> {
    /// The faults and lints of the text, then the fault and the warnings of the run.
    pub fn all(&self) -> Vec<Problem> {
        // The model's own places are those of an older text, if the layout has changed since.
        let is_of_document = self.document.parses() && self.drawing.other_file().is_none();
        let span = |name: &str| {
            let place = self.binding.place_named(name).filter(|_| is_of_document)?;
            Some(self.document.scene()[place].name_span.clone())
        };
        let failure = self.diagnosis.failure.iter().map(|error| Problem {
            span: span(&error.element),
            ..error.into()
        });
        let warnings = self.diagnosis.warnings.iter().take(MOST_LISTED).map(|warning| Problem {
            span: span(&warning.element),
            warning: Some("run"),
            ..Problem::new(&warning.message)
        });
        let written = self.document.problems().iter().cloned();
        written.chain(failure).chain(warnings).collect()
    }

    /// Shows a problem, which leads to its element or its place in the text.
    fn link(&mut self, ui: &mut Ui, problem: &Problem) {
        let is_clicked = line(ui, &self.document, problem).clicked();
        if let Some(span) = problem.span.as_ref().filter(|_| is_clicked) {
            match self.document.place_at(span.start) {
                Some(place) => drop(self.reveal.write(Reveal(place))),
                None => drop(self.text.write(ShowInText(span.start))),
            }
        }
    }
}

fn line(ui: &mut Ui, document: &Document, problem: &Problem) -> egui::Response {
    let (glyph, ink) = if problem.warning.is_some() {
        (icons::WARNING, Ink::Tokens)
    } else {
        (icons::X_CIRCLE, Ink::Trouble)
    };
    let place = problem
        .position(document.text())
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

fn show(InMut(ui): InMut<Ui>, mut problems: Problems) {
    let all = problems.all();
    if all.is_empty() {
        ui.weak("No problems.");
    }
    egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        for problem in all.iter().take(MOST_LISTED) {
            problems.link(ui, problem);
        }
    });
}

fn banner(InMut(ui): InMut<Ui>, view: Res<View>, toast: Res<Toast>, playback: Res<Playback>, mut problems: Problems) {
    let fault = problems.all().into_iter().find(|problem| problem.warning.is_none());
    if fault.is_none() && toast.shown().is_none() {
        return;
    }
    let theme = Theme::of(ui);
    let ground = |ink| {
        egui::Frame::new()
            .fill(theme.tint(ink))
            .corner_radius(8)
            .inner_margin(egui::Margin::symmetric(12, 8))
    };
    egui::Area::new("banner".into())
        .fixed_pos(view.rect.min + egui::vec2(12.0, 10.0))
        .fade_in(false)
        .show(ui.ctx(), |ui| {
            ui.set_max_width(view.rect.width() - 24.0);
            if let Some(problem) = fault {
                ground(Ink::Trouble).show(ui, |ui| {
                    problems.link(ui, &problem);
                    if playback.reached() > 0 && problems.document.errors().next().is_some() {
                        ui.label(RichText::new("The last good version goes on running.").small().weak());
                    }
                });
            }
            if let Some(notice) = toast.shown() {
                let (ink, text) = match notice {
                    Notice::News(text) => (Ink::Good, text),
                    Notice::Complaint(text) => (Ink::Tokens, text),
                };
                ground(ink).show(ui, |ui| ui.label(widgets::sentence(text)));
                ui.ctx().request_repaint();
            }
        });
}
