//! The dialog in which a file or a folder is picked.

use std::path::Path;

use bevy::prelude::*;
use bevy_egui::egui::{self, Ui};
use egui_file_dialog::{DialogState, FileDialog};

use super::request::{Export, ExportTo, FileRequest, Pick};
use crate::app::commands::Command;
use crate::app::document::Document;
use crate::app::keys::Keyboard;
use crate::app::layout::{AddPanel, Phase, Region, Respond};

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Picker>()
        .add_systems(Respond, open.in_set(Phase::Follow))
        .add_panel(Region::Overlay, show);
}

#[derive(Resource, Default)]
struct Picker(Option<(Pick, FileDialog)>);

fn open(
    mut commands: MessageReader<Command>,
    mut picks: MessageReader<Pick>,
    document: Res<Document>,
    mut picker: ResMut<Picker>,
) {
    let commanded = commands.read().filter_map(|command| match command {
        Command::Open => Some(Pick::Open),
        Command::SaveAs => Some(Pick::SaveAs(None)),
        Command::ExportSvg => Some(Pick::Export(Export::Svg)),
        Command::ExportPng => Some(Pick::Export(Export::Png)),
        _ => None,
    });
    let Some(pick) = commanded.chain(picks.read().cloned()).last() else {
        return;
    };
    // The file's own folder may be gone.
    let mut folders = document.path.iter().flat_map(|path| path.ancestors());
    let folder = folders.find(|folder| folder.is_dir()).map(Path::to_owned);
    let (title, extension) = match pick {
        Pick::Open => ("Open a scene, or a Machinations or HASH file", ""),
        Pick::SaveAs(_) => ("Save the scene", "ron"),
        Pick::Export(Export::Svg) => ("Export the diagram", "svg"),
        Pick::Export(Export::Png) => ("Export the diagram", "png"),
        Pick::Export(Export::Report) => ("Choose a folder for the report", ""),
    };
    let name = Path::new(&document.file_name()).with_extension(extension);
    let mut dialog = FileDialog::new()
        .title(title)
        .initial_directory(folder.or_else(|| std::env::current_dir().ok()).unwrap_or_default())
        .default_file_name(&name.to_string_lossy())
        .anchor(egui::Align2::CENTER_CENTER, [0.0, 0.0]);
    match pick {
        Pick::Open => dialog.pick_file(),
        Pick::Export(Export::Report) => dialog.pick_directory(),
        // This dialog itself asks before a file that exists is replaced.
        Pick::SaveAs(_) | Pick::Export(Export::Svg | Export::Png) => dialog.save_file(),
    }
    picker.0 = Some((pick, dialog));
}

fn show(
    InMut(ui): InMut<Ui>,
    mut picker: ResMut<Picker>,
    mut keyboard: ResMut<Keyboard>,
    mut requests: MessageWriter<FileRequest>,
    mut exports: MessageWriter<ExportTo>,
) {
    let Some((pick, mut dialog)) = picker.0.take_if(|_| keyboard.capture()) else {
        return;
    };
    dialog.update(ui.ctx());
    match (dialog.take_picked(), pick) {
        (Some(path), Pick::Open) => drop(requests.write(FileRequest::Take(path))),
        (Some(path), Pick::SaveAs(then)) => drop(requests.write(FileRequest::SaveTo(path, then))),
        (Some(path), Pick::Export(export)) => drop(exports.write(ExportTo(export, path))),
        (None, pick) if *dialog.state() == DialogState::Open => picker.0 = Some((pick, dialog)),
        (None, _) => {}
    }
}
