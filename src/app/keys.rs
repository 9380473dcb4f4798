//! Turns keys into commands, unless they belong to a text field or a dialog.

use bevy::prelude::*;
use bevy_egui::egui::{self, KeyboardShortcut, Ui};

use super::commands::{Available, Command};
use super::layout::{AddPanel, Region};

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Keyboard>()
        .init_resource::<Clipboard>()
        .add_panel(Region::Keys, take_keys)
        .add_panel(Region::Overlay, note_typing);
}

/// Who had the keys in the last frame.
#[derive(Resource, Default)]
pub(super) struct Keyboard {
    /// Whether a dialog has been shown.
    is_captured: bool,
    /// Escape takes the focus away before a frame starts, so egui cannot be asked.
    was_typing: bool,
    /// Whether neither a dialog nor a text field has the keys in this frame.
    is_free: bool,
}

impl Keyboard {
    /// Takes the keys for a dialog, in each frame in which it is shown. False means that another has them.
    pub fn capture(&mut self) -> bool {
        !std::mem::replace(&mut self.is_captured, true)
    }

    pub fn is_free(&self) -> bool {
        self.is_free
    }
}

/// What was last copied or pasted, for the menu, which cannot ask the system.
#[derive(Resource, Default)]
pub(super) struct Clipboard(pub String);

fn note_typing(InMut(ui): InMut<Ui>, mut keyboard: ResMut<Keyboard>) {
    keyboard.was_typing = ui.ctx().text_edit_focused();
}

fn take_keys(
    InMut(ui): InMut<Ui>,
    available: Res<Available>,
    mut keyboard: ResMut<Keyboard>,
    mut clipboard: ResMut<Clipboard>,
    mut commands: MessageWriter<Command>,
) {
    let ctx = ui.ctx();
    // By default a field keeps the focus through a drag elsewhere, and would get the keys meant for what was dragged.
    ctx.options_mut(|options| options.input_options.surrender_focus_on = egui::SurrenderFocusOn::Presses);
    let is_typing = ctx.text_edit_focused() || keyboard.was_typing;
    keyboard.is_free = !is_typing && !keyboard.is_captured;
    if std::mem::take(&mut keyboard.is_captured) {
        return;
    }
    let mut keyed: Vec<_> = Command::ALL
        .iter()
        .filter(|command| available.has(**command) && (!is_typing || command.works_while_typing()))
        .flat_map(|command| command.shortcuts().iter().map(move |keys| (*command, keys)))
        .collect();
    // Ctrl+Z would also match with Shift down.
    keyed.sort_by_key(|(_, keys)| !keys.modifiers.shift);
    for (command, keys) in keyed {
        if !is_spoken_for(command, ctx) && consume(keys, ctx) {
            commands.write(command);
        }
    }
    if is_typing {
        return;
    }
    for event in ctx.input(|input| input.events.clone()) {
        let command = match event {
            egui::Event::Cut if available.has(Command::Cut) => Command::Cut,
            egui::Event::Copy if available.has(Command::Copy) => Command::Copy,
            egui::Event::Paste(text) => {
                clipboard.0 = text;
                Command::Paste
            }
            _ => continue,
        };
        commands.write(command);
    }
}

/// Whether a command's key has another use at the moment.
fn is_spoken_for(command: Command, ctx: &egui::Context) -> bool {
    match command {
        // The window turns these keys into events of their own, which bring the system's clipboard.
        Command::Cut | Command::Copy | Command::Paste => true,
        // Escape first closes a menu, or calls a drag off.
        Command::Deselect => egui::Popup::is_any_open(ctx) || ctx.input(|input| input.pointer.any_down()),
        // Space presses the widget that Tab has reached.
        Command::Play => ctx.memory(|memory| memory.focused().is_some()),
        _ => false,
    }
}

fn consume(keys: &KeyboardShortcut, ctx: &egui::Context) -> bool {
    ctx.input_mut(|input| {
        let is_pressed = input.consume_shortcut(keys);
        // The key's letter must not be typed into what the command opens.
        let is_letter = |event: &egui::Event| matches!(event, egui::Event::Text(_));
        if is_pressed
            && keys.modifiers.is_none()
            && let Some(letter) = input.events.iter().position(is_letter)
        {
            input.events.remove(letter);
        }
        is_pressed
    })
}
