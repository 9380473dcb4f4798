//! The cells of a table, as in a spreadsheet. Only those in view are drawn.

use bevy_egui::egui::text::{CCursor, CCursorRange};
use bevy_egui::egui::{self, Align2, Event, FontId, Id, Key, Modifiers, Rect, Sense, Ui};

use crate::app::theme::{self, Theme};
use crate::diagram::Ink;
use crate::editing::{CellAt, Sheet};
use crate::tables::Table;

const ROW_HEIGHT: f32 = 24.0;
/// The room for the rows' numbers.
const GUTTER: f32 = 52.0;
const PADDING: f32 = 8.0;
/// A column is as wide as the longest text among this many of its first rows.
const MEASURED_ROWS: usize = 30;

/// A table's cells. Row 0 has the headings.
#[derive(Clone, Copy)]
pub(super) enum Cells<'a> {
    /// Those of a file, which can only be read.
    File(&'a Table),
    Written(&'a Sheet),
}

impl Cells<'_> {
    fn height(self) -> usize {
        match self {
            Self::File(table) => table.len() + 1,
            Self::Written(sheet) => sheet.height(),
        }
    }

    fn width(self) -> usize {
        match self {
            Self::File(table) => table.headings().len(),
            Self::Written(sheet) => sheet.width(),
        }
    }

    fn text(self, at: CellAt) -> String {
        match self {
            Self::File(table) if at.row == 0 => table.headings()[at.column].clone(),
            Self::File(table) => table.text(at.row - 1, at.column).to_owned(),
            Self::Written(sheet) => sheet.get(at).as_name().into(),
        }
    }
}

/// The cell that is being typed in.
#[derive(Default)]
pub(super) struct Cursor {
    at: Option<CellAt>,
    /// Its text so far, once it has the focus.
    typed: Option<String>,
}

impl Cursor {
    pub fn go_to(&mut self, at: CellAt) {
        self.at = Some(at);
        self.typed = None;
    }
}

/// The table after an edit, or why the edit is refused.
type Changed = Option<Result<Sheet, String>>;

fn changing(sheet: &Sheet, change: impl FnOnce(&mut Sheet) -> Result<(), String>) -> Changed {
    let mut new = sheet.clone();
    match change(&mut new) {
        Ok(()) => (new != *sheet).then_some(Ok(new)),
        Err(reason) => Some(Err(reason)),
    }
}

pub(super) struct Grid<'a> {
    id: Id,
    cells: Cells<'a>,
    /// Where each column starts, and the last ends.
    edges: Vec<f32>,
}

impl<'a> Grid<'a> {
    pub fn new(id: Id, cells: Cells<'a>) -> Self {
        let mut edges = vec![GUTTER];
        for column in 0..cells.width() {
            let texts = (0..cells.height().min(MEASURED_ROWS)).map(|row| cells.text(CellAt { row, column }));
            let letters = texts.map(|text| text.chars().count()).max().unwrap_or(0);
            edges.push(edges[column] + (7.6 * letters as f32 + 2.0 * PADDING).clamp(90.0, 280.0));
        }
        Self { id, cells, edges }
    }

    pub fn show(&self, ui: &mut Ui, cursor: &mut Cursor) -> Changed {
        let size = egui::vec2(self.edges[self.cells.width()], self.cells.height() as f32 * ROW_HEIGHT);
        let area = egui::ScrollArea::both().id_salt(self.id).auto_shrink(false);
        let contents = area.show_viewport(ui, |ui, view| {
            let origin = ui.allocate_exact_size(size, Sense::hover()).0.min;
            // The headings stay at the top.
            let rect_of = |at: CellAt| {
                let top = if at.row == 0 {
                    view.top()
                } else {
                    at.row as f32 * ROW_HEIGHT
                };
                let rect = Rect::from_x_y_ranges(
                    self.edges[at.column]..=self.edges[at.column + 1],
                    top..=top + ROW_HEIGHT,
                );
                rect.translate(origin.to_vec2())
            };
            let first_row = ((view.top() / ROW_HEIGHT) as usize).max(1);
            let rows = first_row..((view.bottom() / ROW_HEIGHT) as usize + 1).min(self.cells.height());
            let is_in_view =
                |column: &usize| self.edges[*column] < view.right() && self.edges[column + 1] > view.left();
            let mut changed = None;
            let mut clicked = None;
            for row in rows.chain([0]) {
                for column in (0..self.cells.width()).filter(is_in_view) {
                    let at = CellAt { row, column };
                    let response = self.cell(ui, at, rect_of(at));
                    if let Cells::Written(sheet) = self.cells {
                        clicked = clicked.or(response.clicked().then_some(at));
                        response.context_menu(|ui| changed = changed.take().or(removals(ui, sheet, at)));
                    }
                }
            }
            if let (Cells::Written(sheet), Some(at)) = (self.cells, cursor.at)
                && at.row < sheet.height()
                && at.column < sheet.width()
            {
                changed = changed.or(self.edit(ui, sheet, at, rect_of(at), cursor));
            }
            if let Some(at) = clicked {
                cursor.go_to(at);
            }
            changed
        });
        contents.inner
    }

    fn cell(&self, ui: &Ui, at: CellAt, rect: Rect) -> egui::Response {
        let (theme, text) = (Theme::of(ui), self.cells.text(at));
        let response = ui.interact(rect, self.id.with(at), Sense::CLICK);
        let is_heading = at.row == 0;
        let ground = theme.ink(if is_heading { Ink::Raised } else { Ink::Panel });
        let painter = ui.painter();
        painter.rect(rect, 0.0, ground, (1.0, theme.ink(Ink::Rule)), egui::StrokeKind::Middle);
        if at.column == 0 && is_heading {
            // The rows' numbers scroll under this corner.
            let corner = Rect::from_x_y_ranges(rect.left() - GUTTER..=rect.left() - 1.0, rect.expand(4.0).y_range());
            painter.rect_filled(corner, 0.0, theme.ink(Ink::Panel));
        } else if at.column == 0 {
            let beside = rect.left_center() - egui::vec2(PADDING, 0.0);
            painter.text(
                beside,
                Align2::RIGHT_CENTER,
                at.row,
                FontId::proportional(11.0),
                theme.ink(Ink::Dim),
            );
        }
        let font = if is_heading {
            theme::strong(12.5)
        } else {
            FontId::proportional(13.0)
        };
        let inside = rect.shrink2(egui::vec2(PADDING, 0.0));
        let is_number = !is_heading && text.starts_with(|c: char| c.is_ascii_digit() || c == '-') && text.len() < 24;
        let align = if is_number {
            Align2::RIGHT_CENTER
        } else {
            Align2::LEFT_CENTER
        };
        let line: String = text.lines().next().unwrap_or_default().chars().take(200).collect();
        let clipped = painter.with_clip_rect(inside);
        clipped.text(align.pos_in_rect(&inside), align, line, font, theme.ink(Ink::Text));
        let name = || format!("Row {}, column {}: {text}", at.row, at.column + 1);
        response.widget_info(|| egui::WidgetInfo::labeled(egui::WidgetType::Button, true, name()));
        response
    }

    /// Shows the field over a cell. Enter goes down and Tab goes on. After typing in the last row, they add another.
    fn edit(&self, ui: &mut Ui, sheet: &Sheet, at: CellAt, rect: Rect, cursor: &mut Cursor) -> Changed {
        let id = self.id.with("field");
        let old = self.cells.text(at);
        let is_new = cursor.typed.is_none();
        let typed = cursor.typed.get_or_insert_with(|| old.clone());
        if is_new {
            let mut state = egui::text_edit::TextEditState::default();
            let all = CCursorRange::two(CCursor::new(0), CCursor::new(old.chars().count()));
            state.cursor.set_char_range(Some(all));
            state.store(ui.ctx(), id);
            ui.memory_mut(|memory| memory.request_focus(id));
            ui.scroll_to_rect(
                rect.with_min_y(rect.top() - if at.row == 0 { 0.0 } else { ROW_HEIGHT }),
                None,
            );
        }
        if let Some(copied) = take_pasted_cells(ui) {
            *cursor = Cursor::default();
            return changing(sheet, |sheet| sheet.paste(at, &copied));
        }
        let next = next_cell(ui, at, sheet.width());
        let is_called_off = ui.input(|input| input.key_pressed(Key::Escape));
        let field = egui::TextEdit::singleline(typed)
            .id(id)
            .lock_focus(true)
            .margin(egui::Margin::symmetric(7, 4));
        let response = ui.place(rect, field);
        if next.is_none() && (is_new || response.has_focus()) {
            return None;
        }
        let typed = std::mem::take(cursor)
            .typed
            .filter(|typed| *typed != old && !is_called_off);
        if let Some(next) = next {
            cursor.go_to(next);
        }
        changing(sheet, |sheet| {
            sheet.grow(
                next.map_or(0, |next| next.row + 1)
                    .min(sheet.height() + usize::from(typed.is_some())),
                0,
            );
            typed.map_or(Ok(()), |typed| sheet.type_in(at, &typed))
        })
    }
}

/// Takes a paste of several cells from the input. A single one is left to the field.
fn take_pasted_cells(ui: &Ui) -> Option<String> {
    let has_cells = |event: &Event| matches!(event, Event::Paste(text) if text.trim_end_matches(['\r', '\n']).contains(['\t', '\n']));
    ui.input_mut(
        |input| match input.events.remove(input.events.iter().position(has_cells)?) {
            Event::Paste(text) => Some(text),
            _ => None,
        },
    )
}

/// The cell that a key leads to, which may be under the last row.
fn next_cell(ui: &Ui, at: CellAt, width: usize) -> Option<CellAt> {
    let pressed = |modifiers, key| ui.input_mut(|input| input.consume_key(modifiers, key));
    let index = at.row * width + at.column;
    let index = if pressed(Modifiers::SHIFT, Key::Tab) {
        index.saturating_sub(1)
    } else if pressed(Modifiers::NONE, Key::Tab) {
        index + 1
    } else if pressed(Modifiers::NONE, Key::ArrowUp) {
        index.checked_sub(width).unwrap_or(index)
    } else if pressed(Modifiers::NONE, Key::Enter) || pressed(Modifiers::NONE, Key::ArrowDown) {
        index + width
    } else {
        return None;
    };
    Some(CellAt {
        row: index / width,
        column: index % width,
    })
}

fn removals(ui: &mut Ui, sheet: &Sheet, at: CellAt) -> Changed {
    let mut new = sheet.clone();
    if ui.add_enabled(at.row > 0, egui::Button::new("Remove row")).clicked() {
        new.remove_row(at.row);
    }
    if ui
        .add_enabled(sheet.width() > 1, egui::Button::new("Remove column"))
        .clicked()
    {
        new.remove_column(at.column);
    }
    (new != *sheet).then_some(Ok(new))
}
