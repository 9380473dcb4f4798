//! The Tables tab: lists a scene's tables, adds them, and shows one.

use std::path::Path;

use bevy::prelude::*;
use bevy_egui::egui::{self, Id, Sense, Ui};

use super::line_edit::LineEdit;
use super::table_grid::{Cells, Cursor, Grid};
use super::widgets;
use crate::app::document::Document;
use crate::app::drawing::Drawing;
use crate::app::edits::EditRequest;
use crate::app::files::request::AddTable;
use crate::app::layout::{AddPanel, Phase, Region, Respond, Tab};
use crate::app::notices::Notice;
use crate::diagram::Ink;
use crate::editing::{CellAt, Edit, Editor, Sheet};
use crate::scene::edit::Change;
use crate::scene::{Scene, file, qualified};
use crate::tables::Table;

const LIST_WIDTH: f32 = 170.0;
const INVITATION: &str = "A table holds a model's data: formulas read its columns, and an element can be repeated for its rows. \
    Drop a CSV file or a workbook on the window, or make a new table and paste cells from a spreadsheet into it.";

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<OpenTable>()
        .add_systems(Respond, add_files.in_set(Phase::Act))
        .add_panel(Region::Tab(Tab::Tables), show);
}

/// The table that is shown, by its agent's place and its own.
#[derive(Resource, Default)]
struct OpenTable {
    place: (usize, usize),
    cursor: Cursor,
}

impl OpenTable {
    /// Shows the table that is about to be added.
    fn expect_new(&mut self, scene: &Scene) {
        self.place = (0, scene.agents[0].tables.len());
        self.cursor = Cursor::default();
    }
}

fn add_files(
    mut requests: MessageReader<AddTable>,
    document: Res<Document>,
    drawing: Res<Drawing>,
    mut open: ResMut<OpenTable>,
    mut tab: ResMut<Tab>,
    mut edits: MessageWriter<EditRequest>,
    mut notices: MessageWriter<Notice>,
) {
    for AddTable(path) in requests.read() {
        match add_file(&drawing.editor(), document.path.as_deref(), path) {
            Ok((edit, news)) => {
                edits.write(EditRequest::new(&drawing, |_| Ok(edit)));
                notices.write(Notice::News(news));
                open.expect_new(&drawing.scene);
                *tab = Tab::Tables;
            }
            Err(cause) => _ = notices.write(Notice::Complaint(format!("Cannot add {}: {cause}", path.display()))),
        }
    }
}

/// A scene reads only files in or below its folder, so the cells of any other are copied into it.
fn add_file(editor: &Editor, scene_path: Option<&Path>, path: &Path) -> Result<(Edit, String), String> {
    let table = Table::from_path(path)?;
    let name = editor.table_name(&path.file_stem().unwrap_or_default().to_string_lossy());
    let path = path.canonicalize().map_err(|error| error.to_string())?;
    Ok(
        match scene_path.and_then(|scene| path.strip_prefix(file::folder_of(scene)).ok()) {
            Some(relative) => (
                editor.link_table(&name, relative),
                format!("Added the table {name}, which follows its file"),
            ),
            None => (
                editor.write_table(0, &name, &Sheet::of(&table)?),
                format!("Copied the table {name} into the scene, as its file is not in the scene's folder"),
            ),
        },
    )
}

fn show(
    InMut(ui): InMut<Ui>,
    drawing: Res<Drawing>,
    mut open: ResMut<OpenTable>,
    mut edits: MessageWriter<EditRequest>,
) {
    let scene = &drawing.scene;
    let agents = scene.agents.iter().enumerate();
    let all: Vec<_> = agents
        .flat_map(|(agent, scope)| (0..scope.tables.len()).map(move |index| (agent, index)))
        .collect();
    if !all.contains(&open.place) {
        *open = OpenTable {
            place: all.first().copied().unwrap_or_default(),
            cursor: Cursor::default(),
        };
    }
    let (list, rest) = ui.max_rect().split_left_right_at_x(ui.max_rect().left() + LIST_WIDTH);
    let mut ui_in = |rect| ui.new_child(egui::UiBuilder::new().max_rect(rect));
    let (mut list, mut rest) = (ui_in(list), ui_in(rest.with_min_x(rest.left() + 18.0)));
    if all.is_empty() {
        rest.set_max_width(560.0);
        rest.weak(INVITATION);
    } else {
        table(&mut rest, &drawing, &mut open, &mut edits);
    }
    if list.button("New table").clicked() {
        edits.write(EditRequest::new(&drawing, |editor| {
            Ok(editor.write_table(0, &editor.table_name("table"), &Sheet::blank()))
        }));
        open.expect_new(scene);
        open.cursor.go_to(CellAt::default());
    }
    egui::ScrollArea::vertical().id_salt("tables").show(&mut list, |ui| {
        ui.spacing_mut().item_spacing.y = 2.0;
        for (agent, index) in all {
            let scope = &scene.agents[agent];
            let name = qualified(&scope.name, &scope.tables[index].key);
            let rows = scope.loaded_tables[index].as_ref().map(|table| table.len().to_string());
            let is_open = open.place == (agent, index);
            if widgets::row(ui, None, &name, rows.as_deref().unwrap_or("!"), is_open, Sense::click()).clicked() {
                open.place = (agent, index);
                open.cursor = Cursor::default();
            }
        }
    });
}

fn table(ui: &mut Ui, drawing: &Drawing, open: &mut OpenTable, edits: &mut MessageWriter<EditRequest>) {
    let (agent, index) = open.place;
    let scope = &drawing.scene.agents[agent];
    let (name, written) = (&scope.tables[index].key, &scope.tables[index].value);
    let loaded = &scope.loaded_tables[index];
    let sheet = written.file.is_none().then(|| Sheet::written(written));
    let mut changed: Option<Result<Sheet, String>> = None;
    ui.horizontal(|ui| {
        let field = LineEdit {
            waits_for_enter: true,
            ..LineEdit::new(Id::new(("table's name", open.place)), "Table's name", name)
        };
        if let Some(new) = ui
            .allocate_ui(egui::vec2(160.0, 24.0), |ui| field.show(ui, |_| Vec::new()))
            .inner
        {
            edits.write(EditRequest::new(drawing, |editor| {
                editor.rename(agent, name, new.trim())
            }));
        }
        if let Some(sheet) = &sheet {
            let mut grow = |rows, columns| {
                let mut sheet = sheet.clone();
                sheet.grow(sheet.height() + rows, sheet.width() + columns);
                changed = Some(Ok(sheet));
            };
            if ui.button("Add row").clicked() {
                grow(1, 0);
            }
            if ui.button("Add column").clicked() {
                grow(0, 1);
            }
        } else if let Ok(table) = loaded {
            let button = ui.button("Copy into the scene");
            if button
                .on_hover_text("Then you can edit it here, and it no longer follows the file.")
                .clicked()
            {
                changed = Some(Sheet::of(table));
            }
        }
        if ui.button("Delete table").clicked() {
            edits.write(EditRequest::new(drawing, |editor| {
                Ok(Change::Remove(editor.table_path(agent, name)).into())
            }));
        }
    });
    let note = match &written.file {
        Some(file) => format!("From {}, and read again when that changes.", file.text),
        None => "Click a cell to type or paste. Right-click to remove its row or column.".into(),
    };
    ui.label(egui::RichText::new(note).size(12.0).weak());
    if let Err(cause) = loaded {
        widgets::callout(ui, Ink::Trouble, "It cannot be read", &widgets::sentence(cause));
    }
    let cells = sheet
        .as_ref()
        .map(Cells::Written)
        .or(loaded.as_deref().ok().map(Cells::File));
    if let Some(cells) = cells {
        let grid = Grid::new(Id::new(("table", open.place)), cells);
        changed = changed.or(grid.show(ui, &mut open.cursor));
    }
    if let Some(changed) = changed {
        edits.write(EditRequest::new(drawing, |editor| {
            Ok(editor.write_table(agent, name, &changed?))
        }));
    }
}
