//! The regions of the window, and the order of a frame.
//!
//! A panel is a system that takes a `Ui`. It changes its own feature's resources, and writes messages for the rest.
//! [`Respond`] runs after each panel, so the next one sees what was asked for.

use bevy::ecs::schedule::{ScheduleLabel, SingleThreadedExecutor};
use bevy::ecs::system::SystemId;
use bevy::prelude::*;
use bevy_egui::egui::{self, Panel, Ui};

use super::theme::{self, Theme};
use crate::diagram::Ink;

/// A window narrower than this gets narrower side panels.
const NARROW: f32 = 1200.0;

pub(super) fn plugin(app: &mut App) {
    let mut respond = Schedule::new(Respond);
    respond.set_executor(SingleThreadedExecutor::new());
    respond.configure_sets((Phase::Act, Phase::Edit, Phase::LayOut, Phase::Follow).chain());
    app.add_schedule(respond)
        .init_resource::<Panels>()
        .init_resource::<Tab>()
        .init_resource::<Egui>();
}

/// The schedule that carries out what panels and keys ask for.
#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Respond;

/// The sets of [`Respond`], in order.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Phase {
    /// Commands and requests are read.
    Act,
    /// The document changes.
    Edit,
    /// It is laid out again.
    LayOut,
    /// All that is worked out from it catches up.
    Follow,
}

/// The tabs under the canvas.
#[derive(Resource, Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Tab {
    #[default]
    Charts,
    Results,
    Experiments,
    Tables,
    Text,
    Problems,
}

/// Where a panel goes. The panels of one region are drawn in the order in which they were added.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Region {
    /// Draws nothing, and runs before the fonts are ready.
    Style,
    /// Draws nothing, and sees the input first.
    Keys,
    TopBar,
    Palette,
    Inspector,
    /// The sections that scroll within the inspector.
    Details,
    TabBar,
    Tab(Tab),
    Timeline,
    Canvas,
    /// Dialogs and banners, over all else.
    Overlay,
}

/// The context that the window is drawn with, for systems that are not panels.
#[derive(Resource, Default, Deref)]
pub(super) struct Egui(egui::Context);

#[derive(Resource, Default)]
struct Panels(Vec<(Region, SystemId<InMut<'static, Ui>>)>);

pub(super) trait AddPanel {
    fn add_panel<M>(
        &mut self,
        region: Region,
        panel: impl IntoSystem<InMut<'static, Ui>, (), M> + 'static,
    ) -> &mut Self;
}

impl AddPanel for App {
    fn add_panel<M>(
        &mut self,
        region: Region,
        panel: impl IntoSystem<InMut<'static, Ui>, (), M> + 'static,
    ) -> &mut Self {
        let id = self.world_mut().register_system(panel);
        self.world_mut().resource_mut::<Panels>().0.push((region, id));
        self
    }
}

/// Draws the panels of a region.
pub(super) fn draw(ui: &mut Ui, world: &mut World, region: Region) {
    let panels = world.resource::<Panels>().0.iter();
    let panels: Vec<_> = panels.filter(|panel| panel.0 == region).map(|panel| panel.1).collect();
    for panel in panels {
        world
            .run_system_with(panel, ui)
            .expect("each plugin adds what its panels need");
        world.run_schedule(Respond);
    }
}

/// Draws the whole window, and acts on its input.
pub fn show(ui: &mut Ui, world: &mut World) {
    world.resource_mut::<Egui>().0 = ui.ctx().clone();
    draw(ui, world, Region::Style);
    if !theme::has_fonts(ui.ctx()) {
        return ui.ctx().request_repaint();
    }
    draw(ui, world, Region::Keys);

    let ground = egui::Frame::new().fill(Theme::of(ui).ink(Ink::Panel));
    let frame = |x: i8, y: i8| ground.inner_margin(egui::Margin::symmetric(x, y));
    let size = ui.max_rect().size();
    let is_narrow = size.x < NARROW;
    Panel::top("top bar")
        .frame(frame(12, 9))
        .show(ui, |ui| draw(ui, world, Region::TopBar));
    Panel::left("palette")
        .frame(frame(14, 12))
        .resizable(false)
        .exact_size(if is_narrow { 160.0 } else { 180.0 })
        .show(ui, |ui| draw(ui, world, Region::Palette));
    Panel::right("inspector")
        .frame(frame(14, 12))
        .resizable(false)
        .exact_size(if is_narrow { 280.0 } else { 316.0 })
        .show(ui, |ui| draw(ui, world, Region::Inspector));
    // Charts are glanced at and the other tabs are read, so each keeps a height of its own.
    let (id, share) = match world.resource::<Tab>() {
        Tab::Charts => ("charts", 0.27),
        _ => ("tabs", 0.4),
    };
    Panel::bottom(egui::Id::new((id, is_narrow)))
        .frame(frame(18, 8))
        .resizable(true)
        .default_size(share * size.y)
        .size_range(120.0..=0.7 * size.y)
        .show(ui, |ui| tabs(ui, world));
    Panel::bottom("timeline")
        .frame(frame(18, 8))
        .resizable(false)
        .show(ui, |ui| draw(ui, world, Region::Timeline));
    egui::CentralPanel::no_frame().show(ui, |ui| draw(ui, world, Region::Canvas));
    draw(ui, world, Region::Overlay);
}

fn tabs(ui: &mut Ui, world: &mut World) {
    draw(ui, world, Region::TabBar);
    ui.add_space(4.0);
    // The contents get just the room that there is, and so cannot make the panel grow.
    let (rect, _) = ui.allocate_exact_size(ui.available_size(), egui::Sense::hover());
    let open = Region::Tab(*world.resource::<Tab>());
    draw(&mut ui.new_child(egui::UiBuilder::new().max_rect(rect)), world, open);
}
