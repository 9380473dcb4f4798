//! The Text tab: the same scene as RON, with highlighting.

use bevy::prelude::*;
use bevy_egui::egui::text::{CCursor, LayoutJob};
use bevy_egui::egui::{self, Id, TextFormat, Ui};

use crate::app::canvas::view::Reveal;
use crate::app::document::Document;
use crate::app::drawing::Drawing;
use crate::app::layout::{AddPanel, Phase, Region, Respond, Tab};
use crate::app::selection::Selection;
use crate::app::theme::Theme;
use crate::diagram::Ink;
use crate::formula::is_name_char;
use crate::scene::tree::{blank_length, string_length};
use crate::scene::{Place, Span};

/// A text field lays all of its text out, so a larger scene is left to an editor.
const MOST_BYTES: usize = 1 << 20;

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Scroll>()
        .add_message::<ShowInText>()
        .add_systems(Respond, open.in_set(Phase::Act))
        .add_panel(Region::Tab(Tab::Text), show);
}

/// Asks for the Text tab, scrolled to an offset.
#[derive(Message)]
pub(super) struct ShowInText(pub usize);

#[derive(Resource, Default)]
struct Scroll {
    /// The element that was last scrolled to.
    shown: Option<Place>,
    /// A place in the text to scroll to.
    wanted: Option<usize>,
}

fn open(mut requests: MessageReader<ShowInText>, mut scroll: ResMut<Scroll>, mut tab: ResMut<Tab>) {
    for ShowInText(offset) in requests.read() {
        scroll.wanted = Some(*offset);
        *tab = Tab::Text;
    }
}

fn show(
    InMut(ui): InMut<Ui>,
    mut document: ResMut<Document>,
    mut selection: ResMut<Selection>,
    drawing: Res<Drawing>,
    mut scroll: ResMut<Scroll>,
    mut reveal: MessageWriter<Reveal>,
) {
    if document.text().len() > MOST_BYTES {
        ui.weak("This scene is over 1 MB. Edit its file in a text editor: each save shows up here.");
        return;
    }
    let (id, theme, place) = (
        Id::new("scene text"),
        Theme::of(ui),
        selection.place().filter(|_| drawing.other_file().is_none()),
    );
    let selected = place
        .filter(|_| document.parses())
        .map(|place| document.scene()[place].span());
    if std::mem::replace(&mut scroll.shown, place) != place && !ui.memory(|memory| memory.has_focus(id)) {
        scroll.wanted = scroll.wanted.or(selected.as_ref().map(|span| span.start));
    }
    let faults: Vec<_> = document.errors().filter_map(|problem| problem.span.clone()).collect();
    let mut layouter = |ui: &Ui, text: &dyn egui::TextBuffer, width: f32| {
        let mut job = highlighted(text.as_str(), theme, selected.as_ref(), &faults);
        job.wrap.max_width = width;
        ui.fonts_mut(|fonts| fonts.layout_job(job))
    };
    let (mut text, height) = (document.text().to_owned(), ui.available_height());
    egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        let field = egui::TextEdit::multiline(&mut text)
            .id(id)
            .code_editor()
            .margin(8)
            .desired_width(f32::INFINITY)
            .min_size(egui::vec2(0.0, height));
        let output = field.layouter(&mut layouter).show(ui);
        ui.ctx().accesskit_node_builder(id, |node| node.set_label("Scene text"));
        if let Some(before) = scroll.wanted.take().and_then(|offset| text.get(..offset)) {
            ui.scroll_to_rect(
                output
                    .galley
                    .pos_from_cursor(CCursor::new(before.chars().count()))
                    .translate(output.galley_pos.to_vec2()),
                Some(egui::Align::Center),
            );
        }
        let is_active = output.response.has_focus()
            && ui.input(|input| input.pointer.any_released() || !input.keys_down.is_empty());
        let cursor = output
            .cursor_range
            .filter(|_| is_active)
            .and_then(|range| text.char_indices().nth(range.primary.index.into()));
        if output.response.changed() {
            document.set_text(text, Some(id.value()));
        } else if let Some((offset, _)) = cursor {
            match document.place_at(offset) {
                Some(place) => drop(reveal.write(Reveal(place))),
                None => selection.clear(),
            }
        }
    });
}

fn highlighted(text: &str, theme: Theme, selected: Option<&Span>, faults: &[Span]) -> LayoutJob {
    let (mut job, mut at) = (LayoutJob::default(), 0);
    while let Some(first) = text[at..].chars().next() {
        let rest = &text[at..];
        let word = rest.find(|c| !is_name_char(c) && c != '.').unwrap_or(rest.len());
        let (length, ink) = match blank_length(rest) {
            None => (rest.len(), Ink::Edge),
            Some(blank @ 1..) => (blank, Ink::Edge),
            _ if first == '"' => {
                let length = string_length(rest).unwrap_or(rest.len());
                (
                    length,
                    if rest[length..].starts_with(':') {
                        Ink::Text
                    } else {
                        Ink::Good
                    },
                )
            }
            _ if word == 0 => (first.len_utf8(), Ink::Dim),
            _ if first.is_ascii_digit() => (word, Ink::Tokens),
            _ => (
                word,
                if rest[word..].starts_with(':') {
                    Ink::Triggers
                } else {
                    Ink::Objects
                },
            ),
        };
        let mut format = TextFormat::simple(egui::FontId::monospace(12.5), theme.ink(ink));
        if selected.is_some_and(|span| span.contains(&at)) {
            format.background = theme.tint(Ink::Objects);
        }
        if faults
            .iter()
            .any(|span| span.start < at + length && at < span.end.max(span.start + 1))
        {
            format.underline = egui::Stroke::new(1.5, theme.ink(Ink::Trouble));
        }
        job.append(&rest[..length], 0.0, format);
        at += length;
    }
    job
}
