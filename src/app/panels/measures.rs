//! The inspector's live half: an element's measures, who is in it, and an object's history.

use egui_phosphor::regular as icons;

use super::widgets::{self, callout, heading, pair, strong};
use crate::app::Workbench;
use crate::app::egui::{self, RichText, Ui};
use crate::app::playback::{Focus, Snapshot};
use crate::diagram::{Ink, Part};
use crate::engine::{BranchView, ObjectState};
use crate::model::InputAction;
use crate::report::number::{or_dash, short};
use crate::scene::{Item, Kind, Place};

/// The measures that are shown first, each with its name for people.
const MAIN: [(&str, &str); 22] = [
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
    ("service_level", "Started in time"),
    ("through_time.mean", "Mean time in all"),
    ("through_time.p90", "90% took under"),
    ("time.mean", "Mean time"),
    ("time.p90", "90% took under"),
    ("fired", "Times fired"),
    ("reached", "Reached"),
    ("total", "Tokens in all"),
    ("balked", "Turned away"),
    ("reneged", "Gave up"),
    ("interrupted", "Interrupted"),
    ("lost", "Tokens lost"),
];

/// What a click in this panel asks for.
enum Wish {
    Chart(String),
    Follow(u64),
    Input(InputAction),
}

pub(super) fn element(ui: &mut Ui, bench: &mut Workbench, place: Place) {
    let Some((snapshot, id)) = bench.playback.snapshot.as_ref().zip(bench.binding.id(place)) else {
        return;
    };
    let Some(focus) = snapshot.focus.as_ref().filter(|focus| focus.id == id) else {
        return;
    };
    let mut wish = None;
    if !focus.measures.is_empty() {
        ui.separator();
    }
    if bench
        .diagram
        .figure_of(Part::Element(place))
        .is_some_and(|figure| bench.diagram.figures[figure].is_interactive)
    {
        let register = [("Lower", InputAction::Nudge(-1.0)), ("Raise", InputAction::Nudge(1.0))];
        let actions = if bench.scene[place].kind == Kind::Register {
            &register[..]
        } else {
            &[("Fire in the next step", InputAction::Click)]
        };
        wish = ui
            .horizontal(|ui| {
                actions
                    .iter()
                    .filter(|(label, _)| ui.button(*label).clicked())
                    .last()
                    .map(|action| Wish::Input(action.1))
            })
            .inner;
    }
    let charted = table(ui, bench, focus);
    let name = snapshot.model.name(id);
    let resource = bench.scene[place].text("resource");
    for warning in snapshot
        .warnings
        .iter()
        .filter(|warning| warning.element == name || Some(warning.element.as_str()) == resource)
    {
        let title = if warning.code == "overload" {
            "This queue keeps growing".into()
        } else {
            widgets::sentence(&warning.code.replace('_', " "))
        };
        callout(ui, Ink::Trouble, &title, &warning.message);
    }
    let lints = bench
        .document
        .problems()
        .iter()
        .filter(|lint| lint.warning.is_some() && lint.span.as_ref() == Some(&bench.scene[place].name_span));
    lints.for_each(|lint| callout(ui, Ink::Tokens, "Is this meant?", &lint.message));
    branches(ui, snapshot, focus);
    match wish.or(charted).or(objects(ui, snapshot, focus)) {
        Some(Wish::Chart(formula)) => bench.toggle_chart(&formula),
        Some(Wish::Follow(number)) => (bench.selection, bench.playback.followed) = (Vec::new(), Some(number)),
        Some(Wish::Input(action)) => bench.playback.input(bench.binding.model.name(id), action),
        None => {}
    }
}

fn with_unit(number: f64, unit: &str) -> String {
    format!("{} {unit}", short(number)).trim_end().to_owned()
}

fn table(ui: &mut Ui, bench: &Workbench, focus: &Focus) -> Option<Wish> {
    let (mut wish, unit) = (None, &bench.binding.model.settings.unit);
    let mut row = |ui: &mut Ui, suffix: &str, title: &str, value: Option<f64>| {
        let formula = [bench.formula_name(focus.id), suffix.to_owned()]
            .join(".")
            .trim_end_matches('.')
            .to_owned();
        let text = match value {
            Some(share) if ["utilization", "service_level", "delayed"].contains(&suffix) => {
                format!("{:.1}%", 100.0 * share)
            }
            Some(time) if (suffix.contains("wait.") || suffix.contains("time.")) && !suffix.ends_with("count") => {
                with_unit(time, unit)
            }
            other => or_dash(other),
        };
        pair(ui, RichText::new(title).weak(), |ui| {
            let (ink, verb) = if bench.is_charted(&formula) {
                (Ink::Objects, "Stop charting")
            } else {
                (Ink::Edge, "Chart")
            };
            if widgets::icon_button(ui, icons::CHART_LINE, &format!("{verb} {formula}"), ink).clicked() {
                wish = Some(Wish::Chart(formula));
            }
            ui.label(strong(text));
        });
    };
    if focus.measures.is_empty() {
        return None;
    }
    heading(ui, "So far");
    ui.spacing_mut().interact_size.y = 18.0;
    for (place, (suffix, title)) in MAIN.into_iter().enumerate() {
        let is_rare = place >= MAIN.len() - 5 || suffix == "service_level";
        let found = focus
            .measures
            .iter()
            .find(|(name, value)| name == suffix && !(is_rare && value.is_none_or(|value| value == 0.0)));
        found.inspect(|(_, value)| row(ui, suffix, title, *value));
    }
    widgets::fold("All measures").show_unindented(ui, |ui| {
        focus
            .measures
            .iter()
            .for_each(|(suffix, value)| row(ui, suffix, if suffix.is_empty() { "value" } else { suffix }, *value));
    });
    wish
}

fn branches(ui: &mut Ui, snapshot: &Snapshot, focus: &Focus) {
    let Some((_, first)) = focus.branches.first() else {
        return;
    };
    let title = match first {
        BranchView::Turn(_) => "Cycle",
        BranchView::Drawn(_) => "Bag",
        BranchView::Credit(_) => "Credits",
        BranchView::Stateless => "Branches",
    };
    heading(ui, title);
    for (link, view) in &focus.branches {
        let link = snapshot.model.element(*link);
        let formula = link.get("formula").map_or("1".into(), Item::plain);
        let formula = snapshot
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
        pair(ui, RichText::new(link.text("to").unwrap_or_default()).weak(), |ui| {
            ui.label(strong(state))
        });
    }
}

fn objects(ui: &mut Ui, snapshot: &Snapshot, focus: &Focus) -> Option<Wish> {
    let mut wish = None;
    for (title, is_waiting) in [("In line", true), ("Inside", false)] {
        let mut listed = focus
            .objects
            .iter()
            .filter(|object| (object.view.state == ObjectState::InLine) == is_waiting)
            .peekable();
        if listed.peek().is_some() {
            ui.separator();
            heading(ui, title);
        }
        for object in listed {
            let facts = object
                .facts
                .iter()
                .filter(|(_, value)| value != "false")
                .map(|(name, value)| if value == "true" { name } else { value });
            let facts: String = facts
                .map(|fact| format!("   {fact}"))
                .collect::<String>()
                .chars()
                .take(22)
                .collect();
            let time = with_unit(
                ((snapshot.step as f64 - object.view.since) * 10.0).round() / 10.0,
                &snapshot.model.settings.unit,
            );
            ui.add_space(-6.0);
            if widgets::row(
                ui,
                None,
                &format!("#{}{facts}", object.view.number),
                &time,
                false,
                egui::Sense::click(),
            )
            .clicked()
            {
                wish = Some(Wish::Follow(object.view.number));
            }
        }
    }
    wish
}

pub(super) fn object(ui: &mut Ui, bench: &Workbench, number: u64) {
    pair(ui, RichText::new(format!("#{number}")).heading(), |ui| {
        ui.weak("Object")
    });
    let Some(snapshot) = &bench.playback.snapshot else {
        return;
    };
    let unit = &snapshot.model.settings.unit;
    if let Some(object) = &snapshot.followed {
        let state = match object.view.state {
            ObjectState::Busy(due) => format!("busy until {}", with_unit(due, unit)),
            ObjectState::InLine => "in line".into(),
            ObjectState::Held => "held".into(),
            ObjectState::Carried => "in a batch".into(),
        };
        let own = [
            ("State".to_owned(), state),
            (
                "Age".to_owned(),
                with_unit(snapshot.step as f64 - object.view.born, unit),
            ),
        ];
        for (name, value) in own.iter().chain(&object.facts) {
            pair(ui, RichText::new(name).weak(), |ui| {
                ui.label(strong(value.chars().take(26).collect::<String>()))
            });
        }
    } else {
        ui.weak("It is not in the model at this step.");
    }
    ui.separator();
    heading(ui, "History");
    for (time, line) in &snapshot.history {
        pair(ui, line, |ui| ui.weak(with_unit(*time, unit)));
    }
}
