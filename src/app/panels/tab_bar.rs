//! The titles of the tabs under the canvas.

use bevy::prelude::*;
use bevy_egui::egui::{self, Ui};

use super::problems::Problems;
use crate::app::layout::{AddPanel, Region, Tab};
use crate::app::theme::Theme;
use crate::diagram::Ink;

pub(super) fn plugin(app: &mut App) {
    app.add_panel(Region::TabBar, show);
}

fn show(InMut(ui): InMut<Ui>, problems: Problems, mut open: ResMut<Tab>) {
    let problems = match problems.all().len() {
        0 => "Problems".to_owned(),
        count => format!("Problems ({count})"),
    };
    let titles = [
        (Tab::Charts, "Charts"),
        (Tab::Results, "Results"),
        (Tab::Experiments, "Experiments"),
        (Tab::Tables, "Tables"),
        (Tab::Text, "Text"),
        (Tab::Problems, &problems),
    ];
    let theme = Theme::of(ui);
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 24.0;
        for (tab, title) in titles {
            let ink = if *open == tab { Ink::Text } else { Ink::Dim };
            let response = ui.add(egui::Button::new(egui::RichText::new(title).color(theme.ink(ink))).frame(false));
            if *open == tab {
                let rect = response.rect;
                ui.painter()
                    .hline(rect.x_range(), rect.bottom() + 1.0, (2.0, theme.ink(Ink::Objects)));
            }
            if response.clicked() {
                *open = tab;
            }
        }
    });
}
