//! The inspector's live half: an element's measures, its warnings and its branches.

use bevy::prelude::*;
use bevy_egui::egui::{RichText, Ui};

use super::charts::ChartButtons;
use super::widgets::{self, callout, heading, pair, strong, with_unit};
use crate::app::document::Document;
use crate::app::drawing::Drawing;
use crate::app::layout::{AddPanel, Region};
use crate::app::playback::binding::Binding;
use crate::app::playback::diagnosis::Diagnosis;
use crate::app::playback::live::Live;
use crate::app::playback::transport::Playback;
use crate::app::selection::Selection;
use crate::diagram::{Ink, Part};
use crate::engine::BranchView;
use crate::formula::quote_path;
use crate::model::InputAction;
use crate::prelude::{Gate, Inspect};
use crate::report::number::{or_dash, short};
use crate::scene::blueprint::ScopeId;
use crate::scene::spec::Formula;
use crate::scene::{Kind, Spec};

/// The measures that are shown first, each with its name for people.
const MAIN: [(&str, &str); 16] = [
    ("", "Now"),
    ("mean", "Mean over time"),
    ("utilization", "Utilisation"),
    ("busy", "Busy"),
    ("capacity", "Capacity"),
    ("queue", "Waiting"),
    ("inside", "Inside"),
    ("count", "Done"),
    ("wait.mean", "Mean wait"),
    ("wait.p90", "90% waited under"),
    ("through_time.mean", "Mean time in all"),
    ("through_time.p90", "90% took under"),
    ("time.mean", "Mean time"),
    ("time.p90", "90% took under"),
    ("fired", "Times fired"),
    ("reached", "Reached"),
];
/// Those that follow them unless they are 0.
const RARE: [(&str, &str); 9] = [
    ("service_level", "Started in time"),
    ("total", "Tokens in all"),
    ("balked", "Turned away"),
    ("reneged", "Gave up"),
    ("interrupted", "Interrupted"),
    ("blocked", "Blocked"),
    ("failed", "Failures"),
    ("setup.count", "Changeovers"),
    ("lost", "Tokens lost"),
];

pub(super) fn plugin(app: &mut App) {
    app.add_panel(Region::Details, buttons)
        .add_panel(Region::Details, table)
        .add_panel(Region::Details, warnings)
        .add_panel(Region::Details, branches);
}

fn buttons(
    InMut(ui): InMut<Ui>,
    selection: Res<Selection>,
    drawing: Res<Drawing>,
    binding: Res<Binding>,
    mut playback: ResMut<Playback>,
) {
    let Some(place) = selection.place() else { return };
    let figure = drawing.diagram.figure_of(Part::Element(place));
    let is_interactive = figure.is_some_and(|figure| drawing.diagram.figures[figure].is_interactive);
    let Some(id) = binding.chosen(&selection, place).filter(|_| is_interactive) else {
        return;
    };
    let actions: &[_] = match drawing.scene[place].kind {
        Kind::Register => &[("Lower", InputAction::Nudge(-1.0)), ("Raise", InputAction::Nudge(1.0))],
        _ => &[("Fire in the next step", InputAction::Click)],
    };
    ui.horizontal(|ui| {
        for (label, action) in actions {
            if ui.button(*label).clicked() {
                playback.click(binding.model.name(id), *action);
            }
        }
    });
}

/// What people call a measure, by what follows the element's name.
pub(in crate::app) fn title_of(suffix: &str) -> &str {
    let known = MAIN.iter().chain(&RARE).find(|entry| entry.0 == suffix);
    known.map_or(suffix, |entry| entry.1)
}

/// A measure's value as people read it, by what follows the element's name.
pub(in crate::app) fn shown(suffix: &str, value: Option<f64>, unit: &str) -> String {
    let is_share = ["utilization", "service_level", "delayed"].contains(&suffix) || suffix.starts_with("share_");
    let is_time = ["wait.", "time.", "setup."].iter().any(|word| suffix.contains(word)) && !suffix.ends_with("count");
    match value {
        Some(share) if is_share => format!("{:.1}%", 100.0 * share),
        Some(time) if is_time => with_unit(time, unit),
        other => or_dash(other),
    }
}

fn table(
    InMut(ui): InMut<Ui>,
    selection: Res<Selection>,
    binding: Res<Binding>,
    mut inspect: Inspect,
    mut charts: ChartButtons,
) {
    let Some(id) = selection.place().and_then(|place| binding.chosen(&selection, place)) else {
        return;
    };
    let measures = inspect.run(|run| run.measures(id));
    if measures.is_empty() {
        return;
    }
    let name = quote_path(binding.model.name(id));
    let mut row = |ui: &mut Ui, suffix: &str, title: &str, value: Option<f64>| {
        let formula = format!("{name}.{suffix}").trim_end_matches('.').to_owned();
        pair(ui, RichText::new(title).weak(), |ui| {
            charts.show(ui, &formula);
            ui.label(strong(shown(suffix, value, &binding.model.settings.unit)));
        });
    };
    let find = |suffix: &str| {
        measures
            .iter()
            .find(|measure| measure.0 == suffix)
            .map(|measure| measure.1)
    };
    ui.separator();
    match binding.model.blueprint[id].context == ScopeId::MAIN.into() {
        true => heading(ui, "So far"),
        false => heading(ui, &format!("So far in {}", binding.model.name(id))),
    }
    ui.spacing_mut().interact_size.y = 18.0;
    for (suffix, title) in MAIN {
        if let Some(value) = find(suffix) {
            row(ui, suffix, title, value);
        }
    }
    for (suffix, title) in RARE {
        if let Some(value) = find(suffix).flatten().filter(|value| *value != 0.0) {
            row(ui, suffix, title, Some(value));
        }
    }
    widgets::fold("All measures").show_unindented(ui, |ui| {
        for (suffix, value) in &measures {
            row(ui, suffix, if suffix.is_empty() { "value" } else { suffix }, *value);
        }
    });
}

fn warnings(
    InMut(ui): InMut<Ui>,
    selection: Res<Selection>,
    drawing: Res<Drawing>,
    document: Res<Document>,
    binding: Res<Binding>,
    diagnosis: Res<Diagnosis>,
    mut inspect: Inspect,
) {
    let Some(place) = selection.place() else { return };
    // A block shows the warnings of its resource too.
    let block = binding.members(place).first();
    let resource = block.and_then(|block| binding.place(inspect.run(|run| run.resource_of(*block))?));
    let is_own = |name: &str| {
        binding
            .place_named(name)
            .is_some_and(|at| at == place || Some(at) == resource)
    };
    // The members of a stack would all say the same.
    let mut codes = std::collections::HashSet::new();
    let own = diagnosis.warnings.iter().filter(|warning| is_own(&warning.element));
    for warning in own.filter(|warning| codes.insert(&warning.code)) {
        let title = match warning.code.as_str() {
            "overload" => "This queue keeps growing".into(),
            code => widgets::code_title(code),
        };
        callout(ui, Ink::Trouble, &title, &warning.message);
    }
    let name = Some(&drawing.scene[place].name_span);
    for lint in document
        .problems()
        .iter()
        .filter(|lint| lint.warning.is_some() && lint.span.as_ref() == name)
    {
        callout(ui, Ink::Tokens, "Is this meant?", &lint.message);
    }
}

fn branches(InMut(ui): InMut<Ui>, selection: Res<Selection>, binding: Res<Binding>, gates: Live<Gate>) {
    let gate = selection
        .place()
        .and_then(|place| gates.get(binding.chosen(&selection, place)?));
    let Some(branches @ [(_, first), ..]) = gate.map(Gate::branches) else {
        return;
    };
    let title = match first {
        BranchView::Turn(_) => "Cycle",
        BranchView::Drawn(_) => "Bag",
        BranchView::Credit(_) => "Credits",
        BranchView::Stateless => "Branches",
    };
    heading(ui, title);
    for (link, view) in branches {
        let link = binding.model.element(*link);
        let Spec::Connection(connection) = &link.spec else {
            continue;
        };
        let formula = connection.formula().map_or("1".into(), Formula::plain);
        let formula = binding
            .model
            .param(&formula)
            .and_then(|param| param.as_number())
            .map_or(formula, short);
        let state = match view {
            BranchView::Turn(Some(taken)) => format!("its turn: {} of {formula} taken", short(*taken)),
            BranchView::Drawn(drawn) => format!("{drawn} of {formula} drawn"),
            BranchView::Credit(credit) => format!("{formula}, credit {}", short(*credit)),
            BranchView::Turn(None) | BranchView::Stateless => formula,
        };
        pair(
            ui,
            RichText::new(link.spec.ends()[1].map_or("", |to| to)).weak(),
            |ui| ui.label(strong(state)),
        );
    }
}
