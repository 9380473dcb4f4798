//! Editors for every type of field. Each keystroke goes into the document, so faults show as they are typed.

use bevy::prelude::{MessageWriter, Resource};
use bevy_egui::egui::{self, Id, Ui};
use egui_phosphor::regular as icons;

use super::line_edit::LineEdit;
use super::typed::{Typing, preview};
use super::widgets::{self, icon_button, sentence};
use crate::app::document::Document;
use crate::app::drawing::Drawing;
use crate::app::edits::EditRequest;
use crate::app::theme::Theme;
use crate::diagram::Ink;
use crate::editing::{Edit, Editor, Proposal};
use crate::scene::edit::{Change, Path};
use crate::scene::{Data, Entry, Field, FieldType, Item, Kind, Place, Scene, rivals_of, write};

const LABEL_WIDTH: f32 = 84.0;

/// Edits the fields of one agent's elements, or of the scene.
pub(super) struct Form<'a> {
    pub scene: &'a Scene,
    pub agent: usize,
    pub selected: Option<Place>,
    pub document: &'a Document,
    pub drawing: &'a Drawing,
    pub focus: &'a mut FieldFocus,
    pub edits: MessageWriter<'a, EditRequest>,
}

/// Which field is to get the focus, and what is said of the one that has it.
#[derive(Resource, Default)]
pub(super) struct FieldFocus {
    pub wants_name: bool,
    /// A field that has just been added, and gets the focus when it is first shown.
    pub wanted: Option<Id>,
    pub help: Option<&'static str>,
}

/// Where a value is in the text, and the id of its widget. That outlasts a rename, so that the focus does too.
pub(super) struct Slot {
    pub path: Path,
    pub id: Id,
}

impl Slot {
    pub fn field(&self, name: &'static str) -> Self {
        Self {
            path: self.path.field(name),
            id: self.id.with(name),
        }
    }
}

/// A label on the left of what `add` shows.
pub(super) fn labelled<T>(ui: &mut Ui, label: &str, help: &str, add: impl FnOnce(&mut Ui) -> T) -> T {
    let row = ui.horizontal_top(|ui| {
        let (rect, response) = ui.allocate_exact_size(egui::vec2(LABEL_WIDTH, 24.0), egui::Sense::hover());
        let text = ui.painter().layout(
            label.to_owned(),
            egui::FontId::proportional(12.0),
            Theme::of(ui).ink(Ink::Dim),
            LABEL_WIDTH,
        );
        ui.painter().galley(
            rect.left_center() - egui::Vec2::Y * text.size().y / 2.0,
            text,
            Theme::of(ui).ink(Ink::Dim),
        );
        response.on_hover_text(help);
        ui.vertical(add).inner
    });
    row.inner
}

impl<'a> Form<'a> {
    /// Asks for an edit. Edits with the same `gesture` are undone together.
    pub fn edit(&mut self, gesture: Option<u64>, propose: impl FnOnce(&Editor) -> Proposal) {
        self.edits
            .write(EditRequest::new(self.drawing, propose).during(gesture));
    }

    /// Sets a value, or with none removes it.
    pub fn set(&mut self, path: Path, value: Option<String>, gesture: Option<u64>) {
        self.edits
            .write(EditRequest::set(self.drawing, path, value).during(gesture));
    }

    pub fn typing(&self) -> Typing<'a> {
        Typing {
            scene: self.scene,
            agent: self.agent,
        }
    }

    /// The fields of a record, with those that have a heading folded under it.
    pub fn record(&mut self, ui: &mut Ui, at: &Slot, entries: &[Entry], fields: &[&'static Field]) {
        let value = |field: &Field| {
            entries
                .iter()
                .find(|entry| entry.key == field.name)
                .map(|entry| &entry.value)
        };
        let mut headings: indexmap::IndexSet<_> = fields.iter().map(|field| field.heading).collect();
        headings.sort_by_key(|heading| (!heading.is_empty(), *heading == "More"));
        for heading in headings {
            let group = || fields.iter().filter(|field| field.heading == heading);
            let mut show = |ui: &mut Ui| group().for_each(|field| self.field(ui, at, field, value(field), fields));
            if heading.is_empty() {
                show(ui);
            } else {
                let is_used =
                    group().any(|field| value(field).is_some() && !["label", "from", "to", "at"].contains(&field.name));
                widgets::fold(heading)
                    .id_salt((at.id, heading))
                    .default_open(is_used)
                    .show_unindented(ui, show);
            }
        }
    }

    pub fn field(&mut self, ui: &mut Ui, owner: &Slot, field: &Field, item: Option<&Item>, siblings: &[&Field]) {
        let (at, label) = (owner.field(field.name), sentence(&field.name.replace('_', " ")));
        let id = at.id;
        let item = item.filter(|item| !item.is_none());
        let new = match field.holds {
            FieldType::Params => {
                ui.weak(&label).on_hover_text(field.help);
                return self.params_of_copy(ui, &at, item);
            }
            FieldType::Assignments | FieldType::Template | FieldType::Parts => {
                ui.weak(&label).on_hover_text(field.help);
                return self.map(
                    ui,
                    &at,
                    item.map_or(&[], Item::entries),
                    field.holds,
                    match field.holds {
                        FieldType::Template => "size",
                        FieldType::Parts => "block",
                        _ => "obj.size",
                    },
                );
            }
            FieldType::Record(fields) | FieldType::Records(fields) if field.name == "failures" => {
                return self.one_or_more_records(ui, &at, "Failure", item, fields);
            }
            FieldType::Record(fields) => return self.nested(ui, &at, &label, item, fields),
            FieldType::Records(fields) => {
                for (index, record) in item.map_or(&[][..], Item::items).iter().enumerate() {
                    self.nested(
                        ui,
                        &Slot {
                            path: at.path.index(index),
                            id: id.with(index),
                        },
                        &format!("{} {}", label.trim_end_matches('s'), index + 1),
                        Some(record),
                        fields,
                    );
                }
                return self.nested(
                    ui,
                    &Slot {
                        path: at.path.end(),
                        id,
                    },
                    label.trim_end_matches('s'),
                    None,
                    fields,
                );
            }
            FieldType::Flag => {
                let mut is_set = item.is_some_and(|item| item.data == Data::Flag(true));
                let tick = labelled(ui, &label, field.help, |ui| ui.checkbox(&mut is_set, ""));
                ui.ctx()
                    .accesskit_node_builder(tick.id, |node| node.set_label(label.as_str()));
                tick.on_hover_text(field.help)
                    .changed()
                    .then(|| is_set.then(|| "true".to_owned()))
            }
            FieldType::Word(words) => {
                let words = words.iter().map(|word| (*word).to_owned());
                labelled(ui, &label, field.help, |ui| {
                    choice(ui, id, &label, item, "default", words.collect())
                })
            }
            FieldType::Resource => self.resources(ui, id, &label, field, item),
            FieldType::Block | FieldType::TemplateName => {
                let next = self
                    .selected
                    .filter(|place| self.scene[*place].onward_field() == Some(field.name));
                let next = next.and_then(|place| self.scene.next_entry(place));
                let unset = next.map_or("none".into(), |next| {
                    format!("{} (the next entry)", self.scene[next].name)
                });
                let names = self.names_for(field);
                labelled(ui, &label, field.help, |ui| choice(ui, id, &label, item, &unset, names))
                    .map(|name| name.as_deref().map(write::text))
            }
            holds => {
                let default = field
                    .help
                    .split_once("Default ")
                    .map_or("", |(_, rest)| rest.trim_end_matches('.'));
                let hint = default.split(", ").next().unwrap_or_default();
                labelled(ui, &label, field.help, |ui| {
                    self.typing().text_with_hint(
                        ui,
                        LineEdit {
                            hint,
                            ..LineEdit::new(id, &label, "")
                        },
                        item,
                        holds,
                    )
                })
            }
        };
        self.remarks(ui, id, item, field);
        if let (Some(each), Some(place), "each") = (&new, self.selected, field.name) {
            self.edit(Some(id.value()), |editor| Ok(editor.set_each(place, each.clone())));
        } else if let Some(value) = new {
            let is_sibling = |rival: &&str| siblings.iter().any(|sibling| sibling.name == *rival);
            let rivals = rivals_of(field.name).filter(|rival| value.is_some() && is_sibling(rival));
            let mut changes: Vec<_> = rivals.map(|rival| Change::Remove(owner.path.field(rival))).collect();
            changes.push(value.map_or(Change::Remove(at.path.clone()), |value| Change::Set(at.path, value)));
            self.edit(Some(id.value()), |editor| {
                let mut edit = editor.pin_layout();
                edit.changes.extend(changes);
                Ok(edit)
            });
        }
    }

    pub fn nested(&mut self, ui: &mut Ui, at: &Slot, title: &str, item: Option<&Item>, fields: &'static [Field]) {
        let Some(item) = item else {
            if ui.button(format!("Add {}", title.to_lowercase())).clicked() {
                self.set(at.path.clone(), Some("()".into()), None);
            }
            return;
        };
        if widgets::pair(ui, widgets::strong(title), |ui| {
            icon_button(ui, icons::X, &format!("Remove {}", title.to_lowercase()), Ink::Dim)
        })
        .clicked()
        {
            return self.set(at.path.clone(), None, None);
        }
        self.record(ui, at, item.entries(), &fields.iter().collect::<Vec<_>>());
    }

    /// A map of names to values. Params and measures are declared in it, so a new name reaches their readers.
    pub fn map(&mut self, ui: &mut Ui, at: &Slot, entries: &[Entry], holds: FieldType, new_name: &str) {
        let agent = self.agent;
        let (path, is_declaration) = (&at.path, holds == FieldType::Formula);
        for (index, entry) in entries.iter().enumerate().take(200) {
            let (id, own) = (at.id.with(index), path.name(&entry.key));
            ui.horizontal_top(|ui| {
                let key = LineEdit {
                    waits_for_enter: true,
                    ..LineEdit::new(id.with("name"), "Name", &entry.key)
                };
                if self.focus.wanted.take_if(|wanted| *wanted == key.id).is_some() {
                    key.focus(ui);
                }
                match ui
                    .allocate_ui(egui::vec2(0.45 * ui.available_width(), 24.0), |ui| {
                        key.show(ui, |_| Vec::new())
                    })
                    .inner
                {
                    Some(new) if is_declaration => {
                        self.edit(None, |editor| editor.rename(agent, &entry.key, new.trim()))
                    }
                    Some(new) => self.edit(None, |_| Ok(Change::Rekey(own.clone(), new.trim().into()).into())),
                    None => {}
                }
                let holds = if holds == FieldType::Template {
                    holds
                } else {
                    FieldType::Formula
                };
                if let Some(value) = ui
                    .allocate_ui(egui::vec2(ui.available_width() - 24.0, 24.0), |ui| {
                        self.typing().text(ui, id, &entry.key, Some(&entry.value), holds)
                    })
                    .inner
                {
                    self.set(own.clone(), value.or(Some("\"\"".into())), Some(id.value()));
                }
                if icon_button(ui, icons::X, &format!("Remove {}", entry.key), Ink::Dim).clicked() {
                    let slider =
                        is_declaration.then(|| Path::agent(self.scene, self.agent).field("sliders").name(&entry.key));
                    let changes = [own].into_iter().chain(slider).map(Change::Remove).collect();
                    self.edit(None, |_| {
                        Ok(Edit {
                            changes,
                            select: Vec::new(),
                        })
                    });
                }
            });
            self.faults(ui, &(entry.key_span.start..entry.value.span.end));
        }
        if ui
            .button(format!("Add {}", if is_declaration { new_name } else { "entry" }))
            .clicked()
        {
            let is_taken = |name: &str| entries.iter().any(|entry| entry.key == name);
            let unused = (1..)
                .map(|number| {
                    if number == 1 {
                        new_name.to_owned()
                    } else {
                        format!("{new_name}{number}")
                    }
                })
                .find(|name| !is_taken(name));
            self.edit(None, |editor| {
                let name = if is_declaration {
                    editor.fresh_name(agent, new_name, is_taken)
                } else {
                    unused.unwrap_or_default()
                };
                Ok(Change::Set(path.name(&name), "1".into()).into())
            });
            self.focus.wanted = Some(at.id.with(entries.len()).with("name"));
        }
    }

    /// A line for each param of the selected `Copy`'s template, which shows the template's value until one is typed.
    fn params_of_copy(&mut self, ui: &mut Ui, at: &Slot, given: Option<&Item>) {
        let of = self.selected.and_then(|place| self.scene[place].spec.template());
        let template = self
            .scene
            .agents
            .iter()
            .find(|agent| Some(&agent.name) == of.map(|of| &of.text));
        let params = template.into_iter().flat_map(|template| &template.params);
        let mut lines: indexmap::IndexMap<_, _> = params.map(|param| (&param.key, param.value.plain())).collect();
        for entry in given.map_or(&[][..], Item::entries) {
            lines.entry(&entry.key).or_default();
        }
        for (name, hint) in lines.iter().take(200) {
            let (id, item) = (at.id.with(name), given.and_then(|given| given.get(name)));
            let line = LineEdit {
                hint,
                ..LineEdit::new(id, name, "")
            };
            let help = "This copy's value. Left empty, it is the template's.";
            if let Some(value) = labelled(ui, name, help, |ui| {
                self.typing().text_with_hint(ui, line, item, FieldType::Formula)
            }) {
                self.set(at.path.name(name), value, Some(id.value()));
            }
        }
        given.inspect(|given| self.faults(ui, &given.span));
    }

    pub fn names_for(&self, field: &Field) -> Vec<String> {
        if field.holds == FieldType::TemplateName {
            let templates = self.scene.agents.iter().filter(|agent| agent.template);
            return templates.map(|agent| agent.name.to_string()).collect();
        }
        let fits = |kind: Kind| match field.holds {
            FieldType::Resource => kind == Kind::Resource,
            _ if field.name == "start" => kind == Kind::TimeMeasureStart,
            _ => kind.takes_objects(),
        };
        let is_repeated = self
            .selected
            .is_some_and(|place| self.scene[place].spec.each().is_some());
        let is_visible = |agent: usize| agent == self.agent || (agent == 0 && field.holds == FieldType::Resource);
        self.scene
            .places()
            .filter(|place| is_visible(place.agent) && fits(self.scene[*place].kind))
            .flat_map(|place| {
                // A member of a repeated element often uses its own member of another.
                let element = &self.scene[place];
                let partner =
                    (is_repeated && element.spec.each().is_some()).then(|| format!("{}.{{each.name}}", element.name));
                std::iter::once(element.name.to_string()).chain(partner)
            })
            .collect()
    }

    /// The faults that lie within a part of the text.
    pub fn faults(&self, ui: &mut Ui, span: &crate::scene::Span) {
        let errors = self
            .document
            .errors()
            .filter(|_| self.document.scene().text == self.scene.text);
        for problem in errors
            .filter(|problem| problem.span.as_ref().is_some_and(|at| span.contains(&at.start)))
            .take(2)
        {
            ui.label(
                egui::RichText::new(widgets::problem_text(problem))
                    .small()
                    .color(Theme::of(ui).ink(Ink::Trouble)),
            );
        }
    }

    /// What is said under a field: its faults and its distribution. Its help goes to the foot of the inspector.
    fn remarks(&mut self, ui: &mut Ui, id: Id, item: Option<&Item>, field: &Field) {
        item.inspect(|item| self.faults(ui, &item.span));
        if ui.memory(|memory| memory.has_focus(id)) {
            self.focus.help = Some(field.help);
        }
        let formula = item.and_then(Item::text).filter(|text| {
            matches!(field.holds, FieldType::Formula | FieldType::Label) && text.contains(['(', 'd', 'D'])
        });
        if let Some(samples) = formula.and_then(|text| self.document.model()?.probe(text).ok()?.samples(4000)) {
            labelled(ui, "", "4,000 draws from this formula", |ui| preview(ui, samples));
        }
    }
}

/// A menu of names. It gives the new choice, or `Some(None)` for the unset one.
pub(super) fn choice(
    ui: &mut Ui,
    id: Id,
    label: &str,
    item: Option<&Item>,
    unset: &str,
    names: Vec<String>,
) -> Option<Option<String>> {
    let (current, mut chosen) = (item.and_then(Item::text), None);
    let shown = current.map_or(egui::RichText::new(unset).weak(), |name| {
        egui::RichText::new(if name.is_empty() { "nowhere" } else { name })
    });
    let menu = widgets::menu(id, shown)
        .width(ui.available_width())
        .truncate()
        .show_ui(ui, |ui| {
            for name in [None].into_iter().chain(names.into_iter().map(Some)) {
                if ui
                    .selectable_label(name.as_deref() == current, name.as_deref().unwrap_or(unset))
                    .clicked()
                {
                    chosen = Some(name);
                }
            }
        });
    ui.ctx()
        .accesskit_node_builder(menu.response.id, |node| node.set_label(label));
    chosen
}
