//! Opening, saving and watching files, so that no work is ever lost.

mod export;
mod recovery;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use egui_file_dialog::FileDialog;
use notify::Watcher;
pub(super) use recovery::Draft;
use recovery::Recovery;

use super::{Document, Waker, Workbench, egui};
use crate::examples::Example;
use crate::import::{Imported, import};
use crate::scene::{Section, file};

const RECENT_FILES: usize = 10;
const EMPTY_SCENE: &str = "(\n    run: (steps: 100),\n)\n";

/// What takes the place of the open document.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Next {
    New,
    Open(PathBuf),
    Example(Example),
    /// Another tool's file that has been converted, and its name.
    Imported(Imported, String),
    Quit,
}

/// What a file is being picked for.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Purpose {
    Open,
    SaveAs(Option<Next>),
    Svg,
    Png,
    Report,
}

/// Something that the user must answer before going on.
pub(super) enum Question {
    Unsaved(Next),
    /// The file has changed on disk to this text, while there are edits here.
    Conflict(String),
    Recover(Draft),
    Imported(Vec<String>),
}

#[derive(serde::Serialize, serde::Deserialize, Default)]
#[serde(default)]
pub(super) struct Preferences {
    pub is_light: bool,
    pub recent: Vec<PathBuf>,
}

pub(super) struct Files {
    pub preferences: Preferences,
    pub question: Option<Question>,
    /// Where preferences and drafts are kept, if anywhere.
    home: Option<PathBuf>,
    recovery: Option<Recovery>,
    picker: Option<(Purpose, FileDialog)>,
    /// An import makes trial runs, so it has a thread of its own.
    import: Option<std::sync::mpsc::Receiver<Result<Next, String>>>,
    watcher: Option<notify::RecommendedWatcher>,
    is_disk_stirred: Arc<AtomicBool>,
    /// When the CSV files of the scene's schedules were last changed.
    table_times: Vec<Option<std::time::SystemTime>>,
    waker: Waker,
}

impl Files {
    pub fn new(home: Option<PathBuf>, waker: Waker) -> Self {
        let stored = home
            .as_ref()
            .and_then(|home| std::fs::read(home.join("preferences.json")).ok());
        let preferences = stored
            .and_then(|json| serde_json::from_slice(&json).ok())
            .unwrap_or_default();
        let recovery = home.as_ref().and_then(|home| Recovery::new(&home.join("drafts")).ok());
        let question = recovery.as_ref().and_then(Recovery::abandoned).map(Question::Recover);
        let (picker, import, watcher, is_disk_stirred, table_times) = Default::default();
        Self {
            preferences,
            question,
            home,
            recovery,
            picker,
            import,
            watcher,
            is_disk_stirred,
            table_times,
            waker,
        }
    }

    pub fn is_asking(&self) -> bool {
        self.question.is_some() || self.picker.is_some()
    }

    pub fn store_preferences(&self) {
        // They are a convenience, so failing to keep them is not worth a message.
        if let Some((home, json)) = self
            .home
            .as_ref()
            .zip(serde_json::to_vec_pretty(&self.preferences).ok())
        {
            file::replace(&home.join("preferences.json"), json).ok();
        }
    }

    /// Watches a file's folder, since editors save by putting a new file in its place.
    fn follow(&mut self, path: &Path) {
        let (is_stirred, wake) = (Arc::clone(&self.is_disk_stirred), Arc::clone(&self.waker));
        let on_event = move |event: notify::Result<notify::Event>| {
            if event.is_ok_and(|event| !event.kind.is_access()) {
                is_stirred.store(true, Ordering::Relaxed);
                wake();
            }
        };
        self.watcher = notify::recommended_watcher(on_event).ok();
        self.watcher
            .as_mut()
            .map(|watcher| watcher.watch(file::folder_of(path), notify::RecursiveMode::NonRecursive));
        self.preferences.recent.retain(|recent| recent != path);
        self.preferences.recent.insert(0, path.to_owned());
        self.preferences.recent.truncate(RECENT_FILES);
        self.store_preferences();
    }
}

fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into()
}

fn is_foreign(path: &Path) -> bool {
    path.extension()
        .is_some_and(|extension| extension.eq_ignore_ascii_case("xml") || extension.eq_ignore_ascii_case("json"))
}

fn imported(path: &Path) -> Result<Next, String> {
    import(path)
        .map(|imported| Next::Imported(imported, stem(path)))
        .map_err(|error| error.to_string())
}

impl Workbench {
    /// Replaces the document, but asks first if that would lose changes.
    pub(super) fn go_to(&mut self, next: Next) {
        if self.document.is_modified() {
            self.files.question = Some(Question::Unsaved(next))
        } else {
            self.discard_for(next)
        }
    }

    pub(super) fn discard_for(&mut self, next: Next) {
        match next {
            Next::New => self.replace_document(Document::new(EMPTY_SCENE, "untitled", None)),
            Next::Example(example) => {
                self.replace_document(Document::new(example.text, example.name, None));
                self.playback.is_playing = true;
            }
            Next::Imported(Imported { text, notes }, name) => {
                self.replace_document(Document::new(text, &name, None));
                (self.document.saved, self.toast) = (None, None);
                if !notes.is_empty() {
                    self.files.question.get_or_insert(Question::Imported(notes));
                }
            }
            Next::Open(path) => self.open(&path).unwrap_or_else(|message| self.complain(message)),
            Next::Quit => {
                self.files.recovery.take().into_iter().for_each(Recovery::discard);
                self.wants_to_quit = true;
            }
        }
    }

    /// Opens a file that has been picked or dropped.
    pub(super) fn take_file(&mut self, path: PathBuf) {
        if !is_foreign(&path) {
            return self.go_to(Next::Open(path));
        }
        self.tell(format!("Importing {}…", path.display()));
        let ((sender, receiver), wake) = (std::sync::mpsc::channel(), Arc::clone(&self.waker));
        self.files.import = Some(receiver);
        std::thread::spawn(move || sender.send(imported(&path)).is_ok().then(&*wake));
    }

    /// Opens a scene, or imports another tool's file as a new one.
    pub fn open(&mut self, path: &Path) -> Result<(), String> {
        if is_foreign(path) {
            return imported(path).map(|next| self.discard_for(next));
        }
        let unreadable = |error| format!("cannot read {}: {error}", path.display());
        let (text, path) = (
            file::read_text(path).map_err(unreadable)?,
            path.canonicalize().map_err(unreadable)?,
        );
        self.files.follow(&path);
        self.replace_document(Document::new(text, &stem(&path), Some(path)));
        Ok(())
    }

    /// Saves, and then goes on to what is next. A file that has changed on disk is not overwritten without asking.
    pub(super) fn save(&mut self, then: Option<Next>) {
        match (self.document.path.clone(), self.changed_on_disk()) {
            (None, _) => self.pick(Purpose::SaveAs(then)),
            (_, Some(theirs)) => self.files.question = Some(Question::Conflict(theirs)),
            (Some(path), None) => self.save_to(&path, then),
        }
    }

    fn save_to(&mut self, path: &Path, then: Option<Next>) {
        if let Err(error) = file::replace(path, self.document.text()) {
            return self.complain(format!("Cannot save {}: {error}", path.display()));
        }
        self.document.saved = Some(self.document.text().to_owned());
        let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        if self.document.path.replace(path.clone()).as_ref() != Some(&path) {
            self.files.follow(&path);
            self.document.reload();
        }
        then.into_iter().for_each(|next| self.discard_for(next));
    }

    fn changed_on_disk(&self) -> Option<String> {
        file::read_text(self.document.path.as_ref()?)
            .ok()
            .filter(|text| self.document.saved.as_ref() != Some(text))
    }

    /// Takes the text on disk as the saved one, and as the document too unless the edits are kept. Undo brings them back.
    pub(super) fn resolve_conflict(&mut self, theirs: String, keeps_edits: bool) {
        if !keeps_edits {
            self.document.set_text(theirs.clone(), None);
        }
        self.document.saved = Some(theirs);
    }

    pub(super) fn recover(&mut self, mut draft: Draft) {
        let mut document = Document::new(draft.saved.clone().unwrap_or_default(), &draft.name, draft.path.clone());
        document.set_text(std::mem::take(&mut draft.text), None);
        draft.path.iter().for_each(|path| self.files.follow(path));
        self.replace_document(document);
        self.files.is_disk_stirred.store(true, Ordering::Relaxed);
        // The old draft goes only once the new one is safe.
        if self.keep_draft() {
            draft.discard();
        }
    }

    fn keep_draft(&mut self) -> bool {
        let result = self
            .files
            .recovery
            .as_mut()
            .map(|recovery| recovery.keep(&self.document));
        result.is_some_and(|result| {
            result
                .map_err(|error| self.complain(format!("Unsaved changes cannot be backed up: {error}")))
                .is_ok()
        })
    }

    pub(super) fn pick(&mut self, purpose: Purpose) {
        let folder = self
            .document
            .path
            .as_deref()
            .map(|path| file::folder_of(path).to_owned())
            .or_else(|| std::env::current_dir().ok());
        let (title, extension) = match purpose {
            Purpose::Open => ("Open a scene, or a Machinations or HASH file", ""),
            Purpose::SaveAs(_) => ("Save the scene", "ron"),
            Purpose::Svg => ("Export the diagram", "svg"),
            Purpose::Png => ("Export the diagram", "png"),
            Purpose::Report => ("Choose a folder for the report", ""),
        };
        let name = Path::new(&self.document.file_name()).with_extension(extension);
        let mut dialog = FileDialog::new()
            .title(title)
            .initial_directory(folder.unwrap_or_default())
            .default_file_name(&name.to_string_lossy())
            .anchor(egui::Align2::CENTER_CENTER, [0.0, 0.0]);
        match purpose {
            Purpose::Open => dialog.pick_file(),
            Purpose::Report => dialog.pick_directory(),
            _ => dialog.save_file(),
        }
        self.files.picker = Some((purpose, dialog));
    }

    /// Shows the file picker, follows the disk, and keeps the draft up to date.
    pub(super) fn tend_files(&mut self, ctx: &egui::Context) {
        if let Some((purpose, mut dialog)) = self.files.picker.take() {
            dialog.update(ctx);
            match (dialog.take_picked(), purpose) {
                (Some(path), Purpose::Open) => self.take_file(path),
                (Some(path), Purpose::SaveAs(then)) => self.save_to(&path, then),
                (Some(path), purpose) => self.export(&purpose, &path),
                (None, purpose) if *dialog.state() == egui_file_dialog::DialogState::Open => {
                    self.files.picker = Some((purpose, dialog))
                }
                _ => {}
            }
        }
        match self
            .files
            .import
            .as_ref()
            .filter(|_| self.files.question.is_none())
            .map(|import| import.try_recv())
        {
            Some(Ok(Ok(next))) => self.go_to(next),
            Some(Ok(Err(message))) => self.complain(message),
            _ => {}
        }
        if self.files.question.is_none() && self.files.is_disk_stirred.swap(false, Ordering::Relaxed) {
            // An editor may empty a file before it writes it.
            match self.changed_on_disk().filter(|theirs| !theirs.is_empty()) {
                Some(theirs) if self.document.is_modified() && theirs != self.document.text() => {
                    self.files.question = Some(Question::Conflict(theirs))
                }
                Some(theirs) => self.resolve_conflict(theirs, false),
                None => self.reload_tables(),
            }
        }
        if !ctx.input(|input| input.pointer.any_down()) {
            self.keep_draft();
        }
    }

    fn reload_tables(&mut self) {
        let scene = self.document.scene();
        let files = scene
            .agents
            .iter()
            .flat_map(|agent| agent.section(Section::Schedules))
            .filter_map(|schedule| schedule.text("file"));
        let times: Vec<_> = files
            .map(|name| scene.folder.as_ref()?.join(name).metadata().ok()?.modified().ok())
            .collect();
        if std::mem::replace(&mut self.files.table_times, times) != self.files.table_times {
            self.document.reload();
        }
    }
}
