//! Fields that hold a record, a list of records, or a map.

use bevy_egui::egui::{self, Id, Ui};
use egui_phosphor::regular as icons;

use super::resources::one_or_many;
use super::{Form, Slot, labelled};
use crate::app::panels::line_edit::LineEdit;
use crate::app::panels::widgets::{self, icon_button};
use crate::diagram::Ink;
use crate::editing::Edit;
use crate::scene::edit::{Change, Path};
use crate::scene::{Data, Entry, Field, FieldType, Item, write};

const MOST_ENTRIES: usize = 200;
const BLANK_RECORD: &str = "()";

/// What a record is called, and the fields that it can have.
pub(super) struct RecordType<'a> {
    pub title: &'a str,
    pub fields: &'static [Field],
}

/// Params and measures are maps of plain formulas, and their keys are names that others read.
fn declares(holds: FieldType) -> bool {
    holds == FieldType::Formula
}

impl Form<'_> {
    /// A record under a title, or the button that adds it.
    pub(super) fn nested(
        &mut self,
        ui: &mut Ui,
        at: &Slot,
        RecordType { title, fields }: RecordType,
        item: Option<&Item>,
    ) {
        let Some(item) = item else {
            if ui.button(format!("Add {}", title.to_lowercase())).clicked() {
                self.set(at.path.clone(), Some(BLANK_RECORD.into()), None);
            }
            return;
        };
        let remove = format!("Remove {}", title.to_lowercase());
        if widgets::pair(ui, widgets::strong(title), |ui| {
            icon_button(ui, icons::X, &remove, Ink::Dim)
        })
        .clicked()
        {
            return self.set(at.path.clone(), None, None);
        }
        self.record(ui, at, item.entries(), &fields.iter().collect::<Vec<_>>());
    }

    /// The records of a list, and a button that adds another. Some fields may have their only record with no list.
    pub(super) fn records(
        &mut self,
        ui: &mut Ui,
        at: &Slot,
        RecordType { title, fields }: RecordType,
        item: Option<&Item>,
    ) {
        let bare = item.filter(|item| !matches!(item.data, Data::List(_)));
        for (index, record) in one_or_many(item).iter().enumerate() {
            let (path, title) = match bare {
                Some(_) => (at.path.clone(), title.to_owned()),
                None => (at.path.index(index), format!("{title} {}", index + 1)),
            };
            let id = at.id.with(index);
            self.nested(
                ui,
                &Slot { path, id },
                RecordType { title: &title, fields },
                Some(record),
            );
        }
        if !ui.button(format!("Add {}", title.to_lowercase())).clicked() {
            return;
        }
        match bare {
            Some(only) => {
                let both = write::list([&self.scene.text[only.span.clone()], BLANK_RECORD].map(str::to_owned));
                self.set(at.path.clone(), Some(both), None);
            }
            None => self.set(at.path.end(), Some(BLANK_RECORD.into()), None),
        }
    }

    /// The map in an element's field.
    pub(super) fn entries(&mut self, ui: &mut Ui, at: &Slot, holds: FieldType, item: Option<&Item>) {
        let new_name = match holds {
            FieldType::Params => return self.params_of_copy(ui, at, item),
            FieldType::Template => "size",
            FieldType::Parts => "block",
            _ => "obj.size",
        };
        self.map(ui, at, item.map_or(&[], Item::entries), holds, new_name);
    }

    /// A map of names to values. Params and measures are declared in it, so a new name reaches their readers.
    pub fn map(&mut self, ui: &mut Ui, at: &Slot, entries: &[Entry], holds: FieldType, new_name: &str) {
        let key_width = key_width(ui, entries);
        for (index, entry) in entries.iter().enumerate().take(MOST_ENTRIES) {
            let own = Slot {
                path: at.path.name(&entry.key),
                id: at.id.with(index),
            };
            ui.horizontal_top(|ui| {
                self.key(ui, &own, &entry.key, holds, key_width);
                self.value(ui, &own, entry, holds);
                if icon_button(ui, icons::X, &format!("Remove {}", entry.key), Ink::Dim).clicked() {
                    self.remove_entry(own.path, &entry.key, holds);
                }
            });
            self.faults(ui, &(entry.key_span.start..entry.value.span.end));
        }
        let noun = if declares(holds) { new_name } else { "entry" };
        if ui.button(format!("Add {noun}")).clicked() {
            self.add_entry(&at.path, entries, holds, new_name);
            self.focus.wanted = Some(key_id(at.id.with(entries.len())));
        }
    }

    fn key(&mut self, ui: &mut Ui, own: &Slot, key: &str, holds: FieldType, width: f32) {
        let field = LineEdit {
            waits_for_enter: true,
            ..LineEdit::new(key_id(own.id), "Name", key)
        };
        if self.focus.wanted.take_if(|wanted| *wanted == field.id).is_some() {
            field.focus(ui);
        }
        let size = egui::vec2(width, 24.0);
        let Some(new) = ui.allocate_ui(size, |ui| field.show(ui, |_| Vec::new())).inner else {
            return;
        };
        let agent = self.agent;
        self.edit(None, |editor| match declares(holds) {
            true => editor.rename(agent, key, new.trim()),
            false => Ok(Change::Rekey(own.path.clone(), new.trim().into()).into()),
        });
    }

    fn value(&mut self, ui: &mut Ui, own: &Slot, entry: &Entry, holds: FieldType) {
        let field = LineEdit {
            has_icon: matches!(holds, FieldType::Assignments | FieldType::Parts),
            ..LineEdit::new(own.id, &entry.key, "")
        };
        let has_menu = field.has_icon;
        let holds = if holds == FieldType::Template {
            holds
        } else {
            FieldType::Formula
        };
        let size = egui::vec2(ui.available_width() - 24.0, 24.0);
        let typed = ui.allocate_ui(size, |ui| {
            self.typing().text_with_hint(ui, field, Some(&entry.value), holds)
        });
        if let Some(value) = typed.inner {
            self.set(own.path.clone(), value.or(Some(write::text(""))), Some(own.id.value()));
        }
        if has_menu {
            self.field_menu(ui, own, entry.key.trim_start_matches("obj."), holds, &entry.value);
        }
    }

    fn remove_entry(&mut self, path: Path, key: &str, holds: FieldType) {
        let slider = declares(holds).then(|| Path::agent(self.scene, self.agent).field("sliders").name(key));
        let edit = Edit {
            changes: [path].into_iter().chain(slider).map(Change::Remove).collect(),
            select: Vec::new(),
        };
        self.edit(None, |_| Ok(edit));
    }

    fn add_entry(&mut self, map: &Path, entries: &[Entry], holds: FieldType, new_name: &str) {
        let agent = self.agent;
        let is_taken = |name: &str| entries.iter().any(|entry| entry.key == name);
        let numbered = (2..).map(|number| format!("{new_name}{number}"));
        let mut names = [new_name.to_owned()].into_iter().chain(numbered);
        self.edit(None, |editor| {
            let name = match declares(holds) {
                true => editor.fresh_name(agent, new_name, is_taken),
                false => names.find(|name| !is_taken(name)).unwrap_or_default(),
            };
            Ok(Change::Set(map.name(&name), "1".into()).into())
        });
    }

    /// A line for each param of the selected `Copy`'s template, which shows the template's value until one is typed.
    fn params_of_copy(&mut self, ui: &mut Ui, at: &Slot, given: Option<&Item>) {
        let of = self.selected.and_then(|place| self.scene[place].spec.template());
        let mut agents = self.scene.agents.iter();
        let template = agents.find(|agent| Some(&agent.name) == of.map(|of| &of.text));
        let params = template.into_iter().flat_map(|template| &template.params);
        let mut lines: indexmap::IndexMap<_, _> = params.map(|param| (&param.key, param.value.plain())).collect();
        for entry in given.map_or(&[][..], Item::entries) {
            lines.entry(&entry.key).or_default();
        }
        for (name, hint) in lines.iter().take(MOST_ENTRIES) {
            let own = Slot {
                path: at.path.name(name),
                id: at.id.with(name),
            };
            let item = given.and_then(|given| given.get(name));
            let line = LineEdit {
                hint,
                has_icon: true,
                ..LineEdit::new(own.id, name, "")
            };
            let help = "This copy's value. Left empty, it is the template's.";
            let typed = labelled(ui, name, help, |ui| {
                self.typing().text_with_hint(ui, line, item, FieldType::Formula)
            });
            if let Some(item) = item {
                self.field_menu(ui, &own, name, FieldType::Formula, item);
            }
            if let Some(value) = typed {
                self.set(own.path, value, Some(own.id.value()));
            }
        }
        given.inspect(|given| self.faults(ui, &given.span));
    }
}

fn key_id(entry: Id) -> Id {
    entry.with("name")
}

/// The width of a map's names, which take room from its values if they are long.
fn key_width(ui: &Ui, entries: &[Entry]) -> f32 {
    const PADDING: f32 = 20.0;
    let width = |entry: &Entry| widgets::text_width(ui, &entry.key, egui::TextStyle::Body) + PADDING;
    let widest = entries.iter().take(MOST_ENTRIES).map(width).fold(0.0, f32::max);
    widest.min(0.6 * ui.available_width()).max(0.45 * ui.available_width())
}
