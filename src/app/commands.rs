//! One table of commands, which feeds the menus, the keys and the command palette.

use super::editing::snap;
use super::egui::{self, Key, KeyboardShortcut, Modifiers};
use super::files::{Next, Purpose};
use super::panels::{Finder, Sheet};
use super::{Selected, Tab, Workbench};
use crate::diagram::Part;
use crate::scene::Place;

const NONE: Modifiers = Modifiers::NONE;
const CTRL: Modifiers = Modifiers::COMMAND;
const SHIFT_CTRL: Modifiers = Modifiers::COMMAND.plus(Modifiers::SHIFT);

macro_rules! commands {
    ($($command:ident $menu:literal $label:literal [$($modifiers:ident $key:ident),*];)*) => {
        /// Something that a menu, a key or the command palette does.
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub enum Command {
            $(#[doc = $label] $command,)*
        }

        impl Command {
            /// Every command, in the order of the menus.
            pub const ALL: &[Self] = &[$(Self::$command),*];

            /// The menu that it is in.
            pub fn menu(self) -> &'static str {
                match self { $(Self::$command => $menu,)* }
            }

            /// What it is called.
            pub fn label(self) -> &'static str {
                match self { $(Self::$command => $label,)* }
            }

            /// Its keys. The first is shown.
            pub fn shortcuts(self) -> &'static [KeyboardShortcut] {
                match self { $(Self::$command => const { &[$(KeyboardShortcut::new($modifiers, Key::$key)),*] },)* }
            }
        }
    };
}

commands! {
    New "File" "New" [CTRL N];
    Open "File" "Open or import…" [CTRL O];
    Examples "File" "Examples…" [CTRL E];
    Save "File" "Save" [CTRL S];
    SaveAs "File" "Save as…" [SHIFT_CTRL S];
    ExportSvg "File" "Export diagram as SVG…" [];
    ExportPng "File" "Export diagram as PNG…" [];
    Quit "File" "Quit" [CTRL Q];
    Undo "Edit" "Undo" [CTRL Z];
    Redo "Edit" "Redo" [SHIFT_CTRL Z, CTRL Y];
    Cut "Edit" "Cut" [CTRL X];
    Copy "Edit" "Copy" [CTRL C];
    Paste "Edit" "Paste" [CTRL V];
    Duplicate "Edit" "Duplicate" [CTRL D];
    Delete "Edit" "Delete" [NONE Delete, NONE Backspace];
    Rename "Edit" "Rename" [NONE F2];
    SelectAll "Edit" "Select all" [CTRL A];
    Deselect "Edit" "Select nothing" [NONE Escape];
    Add "Edit" "Add an element…" [NONE A];
    AddAgent "Edit" "Add an agent" [];
    Tidy "Edit" "Tidy layout" [CTRL L];
    Fit "View" "Fit to window" [NONE F];
    ZoomIn "View" "Zoom in" [NONE Plus, NONE Equals];
    ZoomOut "View" "Zoom out" [NONE Minus];
    ActualSize "View" "Actual size" [NONE Num0];
    ToggleTheme "View" "Switch between dark and light" [];
    Palette "View" "Command palette…" [CTRL K, SHIFT_CTRL P];
    Play "Run" "Play or pause" [NONE Space];
    Step "Run" "Step forward" [NONE Period];
    StepBack "Run" "Step back" [NONE Comma];
    Reset "Run" "Back to the start" [NONE Home];
    RunToEnd "Run" "Run to end" [NONE End];
    RunMany "Run" "Run many times" [CTRL R];
    Help "Help" "Mouse and keys" [NONE F1];
}

impl Command {
    /// Whether its key works while text is being typed, where the others belong to the text.
    fn works_while_typing(self) -> bool {
        self.menu() == "File" || matches!(self, Self::Palette | Self::RunMany | Self::Help)
    }
}

impl Workbench {
    pub(super) fn can(&self, command: Command) -> bool {
        use Command::*;
        match command {
            Undo => self.document.history().0 > 0,
            Redo => self.document.history().1 > 0,
            Cut | Copy | Duplicate | Delete | Rename => !self.selection.is_empty(),
            Paste => !self.panels.clipboard.is_empty(),
            Play | Step | StepBack | Reset | RunToEnd | RunMany => self.document.model().is_some(),
            _ => true,
        }
    }

    pub(super) fn take_keys(&mut self, ctx: &egui::Context) {
        let is_typing = ctx.text_edit_focused() || self.panels.was_typing;
        let mut keyed: Vec<_> = Command::ALL
            .iter()
            .flat_map(|command| command.shortcuts().iter().map(move |keys| (*command, keys)))
            .collect();
        // Ctrl+Z would also match with Shift down.
        keyed.sort_by_key(|(_, keys)| !keys.modifiers.shift);
        for (command, keys) in keyed {
            // The window turns these keys into events of their own, which bring the system's clipboard.
            let is_clipboard = matches!(command, Command::Cut | Command::Copy | Command::Paste);
            // Escape first closes a menu or calls a drag off, and Space presses the widget that Tab has reached.
            let is_spoken_for = match command {
                Command::Deselect => egui::Popup::is_any_open(ctx) || ctx.input(|input| input.pointer.any_down()),
                Command::Play => ctx.memory(|memory| memory.focused().is_some()),
                _ => false,
            };
            if !is_clipboard
                && !is_spoken_for
                && (!is_typing || command.works_while_typing())
                && self.can(command)
                && ctx.input_mut(|input| input.consume_shortcut(keys))
            {
                // The key's letter must not be typed into what the command opens.
                let is_letter = |event: &egui::Event| matches!(event, egui::Event::Text(_)) && keys.modifiers.is_none();
                ctx.input_mut(|input| {
                    input
                        .events
                        .iter()
                        .position(is_letter)
                        .map(|at| input.events.remove(at))
                });
                self.run(command, ctx);
            }
        }
        for event in ctx
            .input(|input| input.events.clone())
            .into_iter()
            .filter(|_| !is_typing)
        {
            match event {
                egui::Event::Cut if self.can(Command::Cut) => self.run(Command::Cut, ctx),
                egui::Event::Copy if self.can(Command::Copy) => self.run(Command::Copy, ctx),
                egui::Event::Paste(text) => {
                    self.panels.clipboard = text;
                    self.run(Command::Paste, ctx);
                }
                _ => {}
            }
        }
    }

    fn selected_places(&self) -> Vec<Place> {
        self.selection
            .iter()
            .filter_map(|selected| {
                if let Selected::Part(Part::Element(place)) = selected {
                    Some(*place)
                } else {
                    None
                }
            })
            .collect()
    }

    /// Does what a command says.
    pub fn run(&mut self, command: Command, ctx: &egui::Context) {
        use Command::*;
        let (selection, places, step) = (self.selection.clone(), self.selected_places(), self.playback.step());
        let pointer = ctx
            .pointer_hover_pos()
            .filter(|pointer| self.canvas.view.rect.contains(*pointer))
            .map(|pointer| self.canvas.view.to_world(pointer));
        match command {
            New => self.go_to(Next::New),
            Open => self.pick(Purpose::Open),
            Examples => self.panels.sheet = Some(Sheet::Gallery),
            Save => self.save(None),
            SaveAs => self.pick(Purpose::SaveAs(None)),
            ExportSvg => self.pick(Purpose::Svg),
            ExportPng => self.pick(Purpose::Png),
            Quit => self.go_to(Next::Quit),
            Undo | Redo => {
                let _ = if command == Undo {
                    self.document.undo()
                } else {
                    self.document.redo()
                };
                self.refresh(&[]);
            }
            Cut | Copy => {
                self.panels.clipboard = super::editing::Editor::new(&self.scene, &self.diagram)
                    .copy(&places)
                    .unwrap_or_default();
                ctx.copy_text(self.panels.clipboard.clone());
                if command == Cut {
                    self.run(Delete, ctx);
                }
            }
            Paste => {
                let text = self.panels.clipboard.clone();
                self.edit(None, |editor| editor.paste(&text, pointer));
            }
            Duplicate => self.edit(None, |editor| {
                editor.paste(&editor.copy(&places).map_err(|problem| problem.message)?, None)
            }),
            Delete => {
                self.selection.clear();
                self.edit(None, |editor| Ok(editor.delete(&selection)));
            }
            Rename => self.panels.wants_name_focus = true,
            SelectAll => {
                self.selection = self
                    .diagram
                    .figures
                    .iter()
                    .map(|figure| Selected::Part(figure.part))
                    .collect()
            }
            Deselect => self.select(None),
            Add => self.panels.finder = Some(Finder::elements(snap(pointer.unwrap_or(self.free_spot())), None)),
            AddAgent => {
                let at = snap(self.diagram.bounds().min.with_y(self.diagram.bounds().max.y + 100.0));
                self.edit(None, |editor| Ok(editor.add_agent(at)));
                self.canvas.view.wants_fit = true;
            }
            Tidy => {
                self.edit(None, |editor| Ok(editor.tidy()));
                self.canvas.view.wants_fit = true;
            }
            Fit => self.canvas.view.wants_fit = true,
            ZoomIn | ZoomOut | ActualSize => {
                let factor = if command == ActualSize {
                    1.0 / self.canvas.view.zoom
                } else if command == ZoomIn {
                    1.25
                } else {
                    0.8
                };
                self.canvas.view.zoom_about(self.canvas.view.rect.center(), factor);
            }
            ToggleTheme => {
                self.files.preferences.is_light ^= true;
                self.files.store_preferences();
            }
            Palette => self.panels.finder = Some(Finder::commands()),
            Play => self.playback.toggle(),
            Step | StepBack | RunToEnd => {
                self.playback.is_playing = false;
                self.playback.seek(if command == RunToEnd {
                    u64::MAX
                } else {
                    step.saturating_add_signed(if command == Step { 1 } else { -1 })
                });
            }
            Reset => self.playback.reset(),
            RunMany => self.start_job(Tab::Results),
            Help => self.panels.sheet = Some(Sheet::Help),
        }
        ctx.request_repaint();
    }
}
