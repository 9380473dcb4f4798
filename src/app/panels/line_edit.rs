//! A text field over a value of the document, which completes names.

use bevy_egui::egui::text::{CCursor, CCursorRange};
use bevy_egui::egui::{self, Id, Key, Modifiers, Ui};

use super::widgets::FIELD_MARGIN;
use crate::formula::is_name_char;

const MOST_COMPLETIONS: usize = 6;

pub(super) struct LineEdit<'a> {
    pub id: Id,
    /// What screen readers call it.
    pub name: &'a str,
    pub value: &'a str,
    pub hint: &'a str,
    pub is_multiline: bool,
    /// Whether the text counts only once it is finished, as a new name does.
    pub waits_for_enter: bool,
}

/// What is being typed in the one field that has the focus. It may differ from the document's tidied value.
#[derive(Clone, Default)]
struct Typed(String);

/// Where the last word of a text starts.
fn last_word(text: &str) -> usize {
    text.trim_end_matches(|c| is_name_char(c) || c == '.').len()
}

/// The completions of the last word. A whole name has none, so that Tab moves on from it.
fn offered(text: &str, complete: impl Fn(&str) -> Vec<String>) -> Vec<String> {
    let word = &text[last_word(text)..];
    let mut names = complete(word);
    names.truncate(if names.iter().any(|name| name == word) {
        0
    } else {
        MOST_COMPLETIONS
    });
    names
}

impl<'a> LineEdit<'a> {
    pub fn new(id: Id, name: &'a str, value: &'a str) -> Self {
        Self {
            id,
            name,
            value,
            hint: "",
            is_multiline: false,
            waits_for_enter: false,
        }
    }

    /// Gives the field the focus, with all of its text selected.
    pub fn focus(&self, ui: &Ui) {
        ui.memory_mut(|memory| memory.request_focus(self.id));
        self.select(ui, 0, self.value.chars().count());
    }

    fn select(&self, ui: &Ui, from: usize, to: usize) {
        let mut state = egui::TextEdit::load_state(ui.ctx(), self.id).unwrap_or_default();
        state
            .cursor
            .set_char_range(Some(CCursorRange::two(CCursor::new(from), CCursor::new(to))));
        state.store(ui.ctx(), self.id);
    }

    /// Shows the field, and gives its new text if that has changed. `complete` lists the names that start with a word.
    pub fn show(self, ui: &mut Ui, complete: impl Fn(&str) -> Vec<String>) -> Option<String> {
        let typed = ui.data(|data| data.get_temp::<Typed>(self.id));
        let mut text = typed.clone().map_or_else(|| self.value.to_owned(), |typed| typed.0);
        let start = last_word(&text);
        let names = if typed.is_some() {
            offered(&text, &complete)
        } else {
            Vec::new()
        };
        let mut accepted = names
            .first()
            .filter(|_| ui.input_mut(|input| input.consume_key(Modifiers::NONE, Key::Tab)));

        let field = if self.is_multiline {
            egui::TextEdit::multiline(&mut text).desired_rows(3)
        } else if self.waits_for_enter {
            egui::TextEdit::singleline(&mut text)
        } else {
            // A long formula wraps, so that all of it can be read.
            egui::TextEdit::multiline(&mut text).desired_rows(1).return_key(None)
        };
        let response = ui.add(
            field
                .id(self.id)
                .hint_text(self.hint)
                .margin(FIELD_MARGIN)
                .desired_width(f32::INFINITY)
                .lock_focus(!names.is_empty()),
        );
        ui.ctx()
            .accesskit_node_builder(self.id, |node| node.set_label(self.name));
        if response.changed() {
            // A Tab may come in the very next frame, so what it does must follow the new text.
            let tab = !offered(&text, &complete).is_empty();
            let filter = egui::EventFilter {
                tab,
                horizontal_arrows: true,
                vertical_arrows: true,
                escape: false,
            };
            ui.memory_mut(|memory| memory.set_focus_lock_filter(self.id, filter));
        }
        if response.has_focus() && !self.is_multiline && ui.input(|input| input.key_pressed(Key::Enter)) {
            response.surrender_focus();
        }
        if response.gained_focus()
            && !self.is_multiline
            && typed.is_none()
            && !response.is_pointer_button_down_on()
            && !response.clicked()
        {
            self.select(ui, 0, text.chars().count());
        }
        let list = egui::Area::new(self.id.with("names"))
            .order(egui::Order::Foreground)
            .fixed_pos(response.rect.left_bottom() + egui::vec2(0.0, 2.0));
        let is_on_list = !names.is_empty() && {
            let list = list.fade_in(false).show(ui.ctx(), |ui| {
                egui::Frame::popup(ui.style()).inner_margin(4).show(ui, |ui| {
                    ui.set_width(response.rect.width() - 10.0);
                    ui.spacing_mut().item_spacing.y = 0.0;
                    for (index, name) in names.iter().enumerate() {
                        let row = super::widgets::row(
                            ui,
                            None,
                            name,
                            if index == 0 { "Tab" } else { "" },
                            index == 0,
                            egui::Sense::CLICK,
                        );
                        accepted = accepted.or(row.clicked().then_some(name));
                    }
                });
            });
            list.response.contains_pointer() && ui.input(|input| input.pointer.any_down())
        };
        if let Some(name) = accepted {
            text.replace_range(start.min(text.len()).., name);
            response.request_focus();
            self.select(ui, text.chars().count(), text.chars().count());
        }
        let is_edited = response.changed() || accepted.is_some();
        let is_open = (response.has_focus() && (is_edited || typed.is_some())) || is_on_list;
        ui.data_mut(|data| {
            if is_open {
                data.insert_temp(self.id, Typed(text.clone()));
            } else {
                data.remove::<Typed>(self.id);
            }
        });
        let is_finished =
            !is_open && (is_edited || typed.is_some()) && !ui.input(|input| input.key_pressed(Key::Escape));
        (text != self.value && if self.waits_for_enter { is_finished } else { is_edited }).then_some(text)
    }
}
