//! Editors for every type of field. Each keystroke goes into the document, so faults show as they are typed.

use egui_phosphor::regular as icons;

use super::line_edit::LineEdit;
use super::widgets::{self, icon_button, sentence};
use crate::app::Workbench;
use crate::app::egui::{self, Id, Ui};
use crate::app::theme::Theme;
use crate::diagram::Ink;
use crate::formula::{function_names, quote_name};
use crate::model::{can_end, measure_suffixes};
use crate::report::number::short;
use crate::scene::edit::{Change, Path};
use crate::scene::{ALTERNATIVES, Data, Entry, Field, FieldType, Item, Kind, Scene, Section, tree, write};

const LABEL_WIDTH: f32 = 84.0;

/// Edits the fields of one agent's elements, or of the scene.
pub(super) struct Form<'a> {
    pub bench: &'a mut Workbench,
    pub scene: &'a Scene,
    pub agent: usize,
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

impl Form<'_> {
    /// The fields of a record, with those that have a heading folded under it.
    pub fn record(&mut self, ui: &mut Ui, path: &Path, entries: &[Entry], fields: &[&'static Field]) {
        let value = |field: &Field| entries.iter().find(|entry| entry.key == field.name).map(|entry| &entry.value);
        let mut headings: indexmap::IndexSet<_> = fields.iter().map(|field| field.heading).collect();
        headings.sort_by_key(|heading| (!heading.is_empty(), *heading == "More"));
        for heading in headings {
            let group = || fields.iter().filter(|field| field.heading == heading);
            let mut show = |ui: &mut Ui| group().for_each(|field| self.field(ui, path, field, value(field), fields));
            if heading.is_empty() {
                show(ui);
            } else {
                let is_used =
                    group().any(|field| value(field).is_some() && !["label", "from", "to", "at"].contains(&field.name));
                egui::CollapsingHeader::new(egui::RichText::new(heading).weak())
                    .id_salt((path, heading))
                    .default_open(is_used)
                    .show_unindented(ui, show);
            }
        }
    }

    fn field(&mut self, ui: &mut Ui, owner: &Path, field: &Field, item: Option<&Item>, siblings: &[&Field]) {
        let (path, label) = (owner.field(field.name), sentence(&field.name.replace('_', " ")));
        let id = Id::new(&path);
        let new = match field.holds {
            FieldType::Assignments | FieldType::Template => {
                ui.weak(&label).on_hover_text(field.help);
                return self.map(
                    ui,
                    &path,
                    item.map_or(&[], Item::entries),
                    field.holds,
                    if field.holds == FieldType::Template { "size" } else { "obj.size" },
                );
            }
            FieldType::Record(fields) => return self.nested(ui, &path, &label, item, fields),
            FieldType::Records(fields) => {
                for (index, record) in item.map_or(&[][..], Item::items).iter().enumerate() {
                    self.nested(
                        ui,
                        &path.index(index),
                        &format!("{} {}", label.trim_end_matches('s'), index + 1),
                        Some(record),
                        fields,
                    );
                }
                return self.nested(ui, &path.end(), label.trim_end_matches('s'), None, fields);
            }
            FieldType::Flag => {
                let mut is_set = item.is_some_and(|item| item.data == Data::Flag(true));
                ui.checkbox(&mut is_set, &label)
                    .on_hover_text(field.help)
                    .changed()
                    .then(|| is_set.then(|| "true".to_owned()))
            }
            FieldType::Word(words) => {
                let words = words.iter().filter(|word| **word != "OnEnabling").map(|word| (*word).to_owned());
                labelled(ui, &label, field.help, |ui| choice(ui, id, &label, item, "default", words.collect()))
            }
            FieldType::Block | FieldType::Resource => {
                let (names, unset) = (
                    self.names_for(field),
                    if field.name.starts_with("next") || field.name.starts_with("true") {
                        "next entry"
                    } else {
                        "none"
                    },
                );
                labelled(ui, &label, field.help, |ui| choice(ui, id, &label, item, unset, names))
                    .map(|name| name.as_deref().map(write::text))
            }
            holds => {
                let default = field.help.split_once("Default ").map_or("", |(_, rest)| rest.trim_end_matches('.'));
                let hint = default.split(", ").next().unwrap_or_default();
                labelled(ui, &label, field.help, |ui| {
                    self.text_with_hint(ui, LineEdit { hint, ..LineEdit::new(id, &label, "") }, item, holds)
                })
            }
        };
        self.remarks(ui, id, item, field);
        if let Some(value) = new {
            let rivals = ALTERNATIVES
                .iter()
                .filter(|set| set.contains(&field.name) && value.is_some())
                .flat_map(|set| set.iter());
            let rivals =
                rivals.filter(|rival| **rival != field.name && siblings.iter().any(|sibling| sibling.name == **rival));
            let mut changes: Vec<_> = rivals.map(|rival| Change::Remove(owner.field(rival))).collect();
            changes.push(value.map_or(Change::Remove(path.clone()), |value| Change::Set(path, value)));
            self.bench.edit(Some(id.value()), |editor| {
                let mut edit = editor.pin_layout();
                edit.changes.extend(changes);
                Ok(edit)
            });
        }
    }

    fn nested(&mut self, ui: &mut Ui, path: &Path, title: &str, item: Option<&Item>, fields: &'static [Field]) {
        let Some(item) = item else {
            return ui
                .button(format!("Add {}", title.to_lowercase()))
                .clicked()
                .then(|| self.bench.set(path.clone(), Some("()".into()), None))
                .unwrap_or_default();
        };
        if widgets::pair(ui, widgets::strong(title), |ui| {
            icon_button(ui, icons::X, &format!("Remove {}", title.to_lowercase()), Ink::Dim)
        })
        .clicked()
        {
            return self.bench.set(path.clone(), None, None);
        }
        self.record(ui, path, item.entries(), &fields.iter().collect::<Vec<_>>());
    }

    /// A map of names to values. Params and measures are declared in it, so a new name reaches their readers.
    pub fn map(&mut self, ui: &mut Ui, path: &Path, entries: &[Entry], holds: FieldType, new_name: &str) {
        let is_declaration = holds == FieldType::Formula;
        for (index, entry) in entries.iter().enumerate().take(200) {
            let (id, own) = (Id::new((path, index)), path.name(&entry.key));
            ui.horizontal_top(|ui| {
                let key = LineEdit { waits_for_enter: true, ..LineEdit::new(id.with("name"), "Name", &entry.key) };
                match ui.allocate_ui(egui::vec2(LABEL_WIDTH + 24.0, 24.0), |ui| key.show(ui, |_| Vec::new())).inner {
                    Some(new) if is_declaration => {
                        self.bench.edit(None, |editor| editor.rename(self.agent, &entry.key, new.trim()))
                    }
                    Some(new) => self.bench.edit(None, |_| Ok(Change::Rekey(own.clone(), new.trim().into()).into())),
                    None => {}
                }
                let holds = if holds == FieldType::Template { holds } else { FieldType::Formula };
                if let Some(value) = ui
                    .allocate_ui(egui::vec2(ui.available_width() - 24.0, 24.0), |ui| {
                        self.text(ui, id, &entry.key, Some(&entry.value), holds)
                    })
                    .inner
                {
                    self.bench.set(own.clone(), value.or(Some("\"\"".into())), Some(id.value()));
                }
                if icon_button(ui, icons::X, &format!("Remove {}", entry.key), Ink::Dim).clicked() {
                    let slider =
                        is_declaration.then(|| Path::agent(self.scene, self.agent).field("sliders").name(&entry.key));
                    let changes = [own].into_iter().chain(slider).map(Change::Remove).collect();
                    self.bench.edit(None, |_| Ok(crate::app::editing::Edit { changes, select: Vec::new() }));
                }
            });
            self.faults(ui, &(entry.key_span.start..entry.value.span.end));
        }
        if ui.button(format!("Add {}", if is_declaration { new_name } else { "entry" })).clicked() {
            let is_taken = |name: &str| entries.iter().any(|entry| entry.key == name);
            let unused = (1..)
                .map(|number| if number == 1 { new_name.to_owned() } else { format!("{new_name}{number}") })
                .find(|name| !is_taken(name));
            self.bench.edit(None, |editor| {
                let name = if is_declaration {
                    editor.fresh_name(self.agent, new_name, is_taken)
                } else {
                    unused.unwrap_or_default()
                };
                Ok(Change::Set(path.name(&name), "1".into()).into())
            });
        }
    }

    /// A field that is typed. It gives the new value as RON, or `Some(None)` if the field has been emptied.
    pub fn text(
        &self,
        ui: &mut Ui,
        id: Id,
        name: &str,
        item: Option<&Item>,
        holds: FieldType,
    ) -> Option<Option<String>> {
        self.text_with_hint(ui, LineEdit::new(id, name, ""), item, holds)
    }

    fn text_with_hint(
        &self,
        ui: &mut Ui,
        field: LineEdit,
        item: Option<&Item>,
        holds: FieldType,
    ) -> Option<Option<String>> {
        use FieldType::*;
        let written = || item.map_or("", |item| &self.scene.text[item.span.clone()]).to_owned();
        let shown = match holds {
            Template | Points => written(),
            Formulas(_) | Names | Point => {
                item.map_or(&[][..], Item::items).iter().map(Item::plain).collect::<Vec<_>>().join(", ")
            }
            _ => item.map(Item::plain).unwrap_or_default(),
        };
        let field =
            LineEdit { is_multiline: holds == Code || ["About", "Text"].contains(&field.name), value: &shown, ..field };
        let typed = field.show(ui, |word| {
            if matches!(holds, Formula | Label | Formulas(_) | Name | Names) {
                self.completions(word)
            } else {
                Vec::new()
            }
        })?;
        let parts = |spell: fn(&str) -> String| {
            crate::formula::split_list(&typed)
                .into_iter()
                .filter(|part| !part.is_empty())
                .map(spell)
                .collect::<Vec<_>>()
        };
        let value = match holds {
            _ if typed.trim().is_empty() => return Some(None),
            Formula | Label => write::formula(&typed),
            Formulas(None) => write::list(parts(write::formula)),
            Formulas(Some(_)) | Point => format!("({})", parts(write::formula).join(", ")),
            Names => write::list(parts(write::text)),
            Whole | Number => typed.trim().parse::<f64>().map(|_| typed.trim().to_owned()).ok()?,
            Template | Points
                if tree::parse(&typed)
                    .is_ok_and(|item| !matches!(item.data, Data::Word(_)) && item.span.len() == typed.trim().len()) =>
            {
                typed.trim().to_owned()
            }
            _ => write::text(&typed),
        };
        Some(Some(value))
    }

    fn names_for(&self, field: &Field) -> Vec<String> {
        let fits = |kind: Kind| match field.holds {
            FieldType::Resource => kind == Kind::Resource,
            _ if field.name == "start" => kind == Kind::TimeMeasureStart,
            _ => kind.section() == Section::Blocks && kind != Kind::Enter && !can_end(Kind::Trigger, kind),
        };
        let is_visible = |agent: usize| agent == self.agent || (agent == 0 && field.holds == FieldType::Resource);
        self.scene
            .places()
            .filter(|place| is_visible(place.agent) && fits(self.scene[*place].kind))
            .map(|place| self.scene[place].name.to_string())
            .collect()
    }

    /// The names, measures and functions that start with a word.
    pub fn completions(&self, word: &str) -> Vec<String> {
        if !word.starts_with(|c: char| c.is_alphabetic() || c == '_') {
            return Vec::new();
        }
        let agents = || [self.agent, 0].into_iter().map(|agent| &self.scene.agents[agent]);
        let entries =
            agents().flat_map(|agent| agent.params.iter().chain(&agent.measures)).map(|entry| quote_name(&entry.key));
        let stem = word.split('.').next().unwrap_or_default();
        let elements = agents()
            .flat_map(|agent| &agent.elements)
            .filter(|element| element.name.starts_with(stem))
            .take(50)
            .flat_map(|element| {
                let suffixes = measure_suffixes(element.kind).filter(|suffix| word.contains('.') && !suffix.is_empty());
                [quote_name(&element.name)]
                    .into_iter()
                    .chain(suffixes.map(|suffix| format!("{}.{suffix}", quote_name(&element.name))))
            });
        let setters = agents()
            .flat_map(|agent| &agent.elements)
            .flat_map(|element| [element.get("set"), element.get("template")])
            .flatten()
            .flat_map(Item::entries);
        let fields = setters.map(|entry| format!("obj.{}", entry.key.trim_start_matches("obj.")));
        let functions = function_names().into_iter().map(|name| match name {
            "exponential" | "normal" | "lognormal" => format!("{name}(mean: "),
            _ => format!("{name}("),
        });
        let all = entries
            .chain(elements)
            .chain(functions)
            .chain(["time", "step", "obj.age"].map(str::to_owned))
            .chain(fields);
        all.filter(|name| name.starts_with(word)).collect::<indexmap::IndexSet<_>>().into_iter().collect()
    }

    /// The faults that lie within a part of the text.
    pub fn faults(&self, ui: &mut Ui, span: &crate::scene::Span) {
        let errors = self.bench.document.errors().filter(|_| self.bench.document.scene().text == self.scene.text);
        for problem in errors.filter(|problem| problem.span.as_ref().is_some_and(|at| span.contains(&at.start))).take(2)
        {
            ui.label(
                egui::RichText::new(widgets::problem_text(problem)).small().color(Theme::of(ui).ink(Ink::Trouble)),
            );
        }
    }

    /// What is said under a field: its faults, its help while it has the focus, and its distribution.
    fn remarks(&self, ui: &mut Ui, id: Id, item: Option<&Item>, field: &Field) {
        item.inspect(|item| self.faults(ui, &item.span));
        if ui.memory(|memory| memory.has_focus(id)) {
            ui.label(egui::RichText::new(field.help).small().weak());
        }
        let formula = item.and_then(Item::text).filter(|text| {
            matches!(field.holds, FieldType::Formula | FieldType::Label) && text.contains(['(', 'd', 'D'])
        });
        if let Some(samples) = formula.and_then(|text| self.bench.document.model()?.probe(text).ok()?.samples(4000)) {
            labelled(ui, "", "4,000 draws from this formula", |ui| preview(ui, samples));
        }
    }
}

/// A menu of names. It gives the new choice, or `Some(None)` for the unset one.
fn choice(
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
    let menu = egui::ComboBox::from_id_salt(id).selected_text(shown).width(ui.available_width()).truncate().show_ui(
        ui,
        |ui| {
            for name in [None].into_iter().chain(names.into_iter().map(Some)) {
                if ui.selectable_label(name.as_deref() == current, name.as_deref().unwrap_or(unset)).clicked() {
                    chosen = Some(name);
                }
            }
        },
    );
    ui.ctx().accesskit_node_builder(menu.response.id, |node| node.set_label(label));
    chosen
}

/// A small histogram of a formula's draws.
fn preview(ui: &mut Ui, mut samples: Vec<f64>) {
    let tail = samples.len() - samples.len() / 200 - 1;
    let (high, mean) =
        (*samples.select_nth_unstable_by(tail, f64::total_cmp).1, samples.iter().sum::<f64>() / samples.len() as f64);
    let low = samples.iter().copied().fold(high, f64::min);
    let bars =
        if samples.iter().all(|value| value.fract() == 0.0) { (high - low + 1.0).min(28.0) as usize } else { 28 };
    let mut counts = vec![0.0_f32; bars];
    for value in &samples[..=tail] {
        counts[(((value - low) / (high - low) * bars as f64) as usize).min(bars - 1)] += 1.0;
    }
    let (rect, _) = ui.allocate_exact_size(egui::vec2(ui.available_width(), 36.0), egui::Sense::hover());
    let (width, tallest) = (rect.width() / bars as f32, counts.iter().copied().fold(1.0, f32::max));
    for (index, count) in counts.iter().enumerate() {
        let corner = rect.left_bottom() + egui::Vec2::X * width * index as f32;
        let bar = egui::Rect::from_two_pos(corner, corner + egui::vec2(width - 1.0, -rect.height() * count / tallest));
        ui.painter().rect_filled(bar, 1.0, Theme::of(ui).ink(Ink::Objects).gamma_multiply(0.6));
    }
    let small = |number: f64| short(format!("{number:.1e}").parse().unwrap_or(number));
    ui.add_space(-4.0);
    widgets::pair(ui, egui::RichText::new(format!("{} to {}", small(low), small(high))).small().weak(), |ui| {
        ui.label(egui::RichText::new(format!("mean ≈ {}", small(mean))).small().weak())
    });
}
