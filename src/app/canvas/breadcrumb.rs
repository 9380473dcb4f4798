//! Going inside a `Copy`, and the bar that leads back out.

use bevy::prelude::*;
use bevy_egui::egui::{self, RichText, Ui};
use egui_phosphor::regular as icons;

use crate::app::commands::{Available, Command};
use crate::app::drawing::{Drawing, LayOut};
use crate::app::layout::{AddPanel, Phase, Region, Respond};
use crate::app::notices::Notice;
use crate::app::panels::widgets;
use crate::app::playback::binding::Binding;
use crate::app::selection::Selection;
use crate::app::theme::{self, Theme};
use crate::app::trail::{Crumb, Trail};
use crate::diagram::Ink;
use crate::scene::Place;

/// The menu of members lists this many. The inspector leads to any other.
const MOST_IN_MENU: usize = 200;

pub(super) fn plugin(app: &mut App) {
    app.add_message::<GoInside>()
        .add_systems(Respond, go.in_set(Phase::Edit))
        .add_panel(Region::Canvas, show);
}

/// Asks to see one of the copies that a `Copy` makes, by its position.
#[derive(Message, Clone, Copy)]
pub(in crate::app) struct GoInside {
    pub copy: Place,
    pub member: usize,
}

fn go(
    (mut commands, mut requests): (MessageReader<Command>, MessageReader<GoInside>),
    drawing: Res<Drawing>,
    binding: Res<Binding>,
    selection: Res<Selection>,
    mut available: ResMut<Available>,
    mut layouts: MessageWriter<LayOut>,
    mut notices: MessageWriter<Notice>,
) {
    let selected = selection.place().filter(|place| drawing.scene[*place].kind.is_copy());
    available.set(&[Command::GoInside], selected.is_some());
    available.set(&[Command::GoOut], !drawing.trail().0.is_empty());
    let mut wanted = requests.read().last().copied();
    for command in commands.read() {
        match command {
            Command::GoInside => wanted = selected.map(|copy| GoInside { copy, member: 0 }),
            Command::GoOut => {
                let mut trail = drawing.trail().clone();
                trail.0.pop();
                layouts.write(LayOut::Along(trail));
            }
            _ => {}
        }
    }
    match wanted.map(|wanted| trail_into(wanted, &drawing, &binding)) {
        Some(Ok(trail)) => drop(layouts.write(LayOut::Along(trail))),
        Some(Err(reason)) => drop(notices.write(Notice::Complaint(reason))),
        None => {}
    }
}

fn trail_into(GoInside { copy, member }: GoInside, drawing: &Drawing, binding: &Binding) -> Result<Trail, String> {
    if let Some(file) = drawing.other_file() {
        return Err(format!("Open {file} to go inside its own copies."));
    }
    let scene = &drawing.scene;
    let model = &binding.model;
    let scope = binding.copies(copy).get(member).copied();
    let written = scene[copy].spec.template().map_or("", |name| name);
    let name = match scope.filter(|_| written.contains('{')) {
        Some(scope) => &model.scene.definition(model.blueprint[scope].agent).name,
        None => written,
    };
    if !scene.agents.iter().any(|agent| agent.template && agent.name == name) {
        return Err("This Copy names no template yet. Choose one in the inspector.".into());
    }
    let mut trail = drawing.trail().clone();
    trail.0.push(Crumb::new(scene, copy, name, None));
    // The member's own way says which member of each outer Copy it is in.
    let scopes = scope.into_iter().flat_map(|scope| model.blueprint.outward(scope));
    for (crumb, scope) in trail.0.iter_mut().rev().zip(scopes) {
        crumb.member = binding.member_name(scope);
    }
    Ok(trail)
}

fn show(InMut(ui): InMut<Ui>, drawing: Res<Drawing>, binding: Res<Binding>, mut layouts: MessageWriter<LayOut>) {
    let crumbs = &drawing.trail().0;
    let Some(last) = crumbs.last() else { return };
    let mut trail = drawing.trail().clone();
    let frame = egui::Frame::new()
        .fill(Theme::of(ui).ink(Ink::Panel))
        .inner_margin(egui::Margin::symmetric(18, 6));
    let bar = egui::Panel::top("breadcrumb").frame(frame).resizable(false);
    bar.show(ui, |ui| {
        widgets::level_row(ui, |ui| {
            let link = |ui: &mut Ui, text: RichText| ui.add(egui::Button::new(text).frame(false)).clicked();
            if link(ui, RichText::new("Whole scene").color(Theme::of(ui).ink(Ink::Objects))) {
                trail.0.clear();
            }
            for (depth, crumb) in crumbs.iter().enumerate() {
                ui.label(theme::icon(icons::CARET_RIGHT).size(12.0).weak());
                if depth + 1 == crumbs.len() {
                    ui.label(widgets::strong(crumb.copy.as_str()));
                } else if link(
                    ui,
                    RichText::new(crumb.copy.as_str()).color(Theme::of(ui).ink(Ink::Objects)),
                ) {
                    trail.0.truncate(depth + 1);
                }
                if let Some(crumb) = trail.0.get_mut(depth) {
                    member_menu(ui, &binding, depth, crumb);
                }
            }
            let note = RichText::new(match drawing.other_file() {
                Some(file) => format!("Open {file} to edit this"),
                None => format!("Edits change every copy of {}", last.template),
            });
            ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
                ui.add(egui::Label::new(note.small().weak()).truncate());
            });
        });
    });
    if trail != *drawing.trail() {
        layouts.write(LayOut::Along(trail));
    }
}

fn member_menu(ui: &mut Ui, binding: &Binding, depth: usize, crumb: &mut Crumb) {
    const ALL: &str = "all together";
    let Some(names) = binding.members_on_trail(depth) else {
        return;
    };
    let watched = crumb.member.as_ref().filter(|member| names.contains(*member));
    let menu = widgets::menu(("member", depth), watched.map_or(ALL, |member| member)).width(48.0);
    let response = menu.show_ui(ui, |ui| {
        ui.selectable_value(&mut crumb.member, None, ALL);
        for name in names.iter().take(MOST_IN_MENU) {
            ui.selectable_value(&mut crumb.member, Some(name.clone()), name.as_str());
        }
    });
    ui.ctx()
        .accesskit_node_builder(response.response.id, |node| node.set_label("Member"));
}
