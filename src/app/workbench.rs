//! All of the app's state.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use super::canvas::Canvas;
use super::editing::{Editor, Proposal, Selected, path_of};
use super::files::Files;
use super::lab::{self, Lab};
use super::panels::Panels;
use super::playback::{Binding, Playback};
use super::theme::{Look, Theme};
use super::{Document, Waker, egui};
use crate::diagram::{self, Diagram, Part, Wire};
use crate::experiment::Variant;
use crate::model::{ElementId, Overrides};
use crate::report::Report;
use crate::scene::edit::{Change, Path};
use crate::scene::{Place, Scene, Span};

/// The tabs under the canvas.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Tab {
    /// Measures over the time of the run on the canvas.
    #[default]
    Charts,
    /// The summary of many runs.
    Results,
    /// Sweeps and searches.
    Experiments,
    /// The scene's RON text.
    Text,
    /// Its faults and warnings.
    Problems,
}

/// A passing message.
pub(super) struct Toast {
    pub text: String,
    pub is_complaint: bool,
    pub since: Instant,
}

/// The document, its run, and what the window shows of them.
pub struct Workbench {
    /// The scene being edited.
    pub document: Document,
    /// What is selected.
    pub selection: Vec<Selected>,
    /// The tab that is open.
    pub tab: Tab,
    /// The scene that the diagram and the selection refer to.
    pub(super) scene: Arc<Scene>,
    pub(super) diagram: Diagram,
    pub(super) options: diagram::Options,
    pub(super) binding: Binding,
    pub(super) playback: Playback,
    pub(super) canvas: Canvas,
    pub(super) panels: Panels,
    pub(super) files: Files,
    pub(super) lab: Lab,
    pub(super) look: Look,
    pub(super) toast: Option<Toast>,
    pub(super) waker: Waker,
    pub(super) wants_to_quit: bool,
    charts: Vec<String>,
}

impl Workbench {
    /// A workbench on a document, which keeps preferences and drafts in `home`. `wake` must ask for a new frame.
    pub fn new(document: Document, home: Option<PathBuf>, wake: impl Fn() + Send + Sync + 'static) -> Self {
        let waker: Waker = Arc::new(wake);
        let (selection, tab, scene, diagram, options, binding, canvas, panels, lab, look, toast, charts) =
            Default::default();
        let (playback, files) = (Playback::new(Arc::clone(&waker)), Files::new(home, Arc::clone(&waker)));
        let mut bench = Self {
            document,
            selection,
            tab,
            scene,
            diagram,
            options,
            binding,
            playback,
            canvas,
            panels,
            files,
            lab,
            look,
            toast,
            waker,
            wants_to_quit: false,
            charts,
        };
        bench.refresh(&[]);
        bench
    }

    /// The step that the run on the canvas has reached, once it has caught up with what was asked of it.
    pub fn settled_step(&self) -> Option<u64> {
        let snapshot = self.playback.snapshot.as_ref().filter(|_| !self.playback.is_behind());
        snapshot
            .map(|snapshot| snapshot.step)
            .filter(|step| *step == self.playback.step())
    }

    /// Where an element of the top-level agent is drawn in the window.
    pub fn position_of(&self, name: &str) -> Option<egui::Pos2> {
        let place = crate::scene::Directory::of(&self.scene).element(0, name)?;
        Some(
            self.canvas
                .view
                .to_screen(self.diagram.figures[self.diagram.figure_of(Part::Element(place))?].center),
        )
    }

    pub(super) fn theme(&self) -> Theme {
        Theme::new(!self.files.preferences.is_light)
    }

    pub(super) fn replace_document(&mut self, mut document: Document) {
        document.revision += self.document.revision;
        (self.document, self.selection, self.options, self.lab) =
            (document, Vec::new(), Default::default(), Lab::default());
        self.playback.clear();
        self.refresh(&[]);
        self.canvas.view.wants_fit = true;
    }

    pub(super) fn tell(&mut self, text: String) {
        self.toast = Some(Toast {
            text,
            is_complaint: false,
            since: Instant::now(),
        });
    }

    pub(super) fn complain(&mut self, text: String) {
        self.toast = Some(Toast {
            text,
            is_complaint: true,
            since: Instant::now(),
        });
    }

    /// Makes an edit, or says why not. Edits with the same `gesture` are undone together.
    pub fn edit(&mut self, gesture: Option<u64>, propose: impl FnOnce(&Editor) -> Proposal) {
        let proposal = propose(&Editor::new(&self.scene, &self.diagram));
        match proposal.and_then(|edit| self.document.change(&edit.changes, gesture).map(|()| edit.select)) {
            Ok(select) => self.refresh(&select),
            Err(reason) => {
                self.complain(reason);
                self.refresh(&[]);
            }
        }
    }

    /// Sets a value, or with none removes it.
    pub(super) fn set(&mut self, path: Path, value: Option<String>, gesture: Option<u64>) {
        self.edit(gesture, |_| {
            Ok(value
                .map_or(Change::Remove(path.clone()), |value| Change::Set(path, value))
                .into())
        });
    }

    /// Lays the document out again, and selects what stands at some paths, or else what was selected.
    pub(super) fn refresh(&mut self, select: &[Path]) {
        let kept = self.selection.iter().filter_map(|selected| {
            if let Selected::Part(part) = selected {
                Some(path_of(&self.scene, *part))
            } else {
                None
            }
        });
        let wanted: HashSet<_> = if select.is_empty() {
            kept.collect()
        } else {
            select.iter().cloned().collect()
        };
        self.scene = Arc::clone(self.document.scene());
        let parts = self
            .scene
            .places()
            .map(Part::Element)
            .chain((1..self.scene.agents.len()).map(Part::Agent));
        self.selection = parts
            .filter(|part| !wanted.is_empty() && wanted.contains(&path_of(&self.scene, *part)))
            .map(Selected::Part)
            .collect();
        self.diagram = Diagram::with(&self.scene, &self.options);
        self.binding = Binding::new(&self.binding.model, &self.scene, &self.diagram);
        self.canvas.forget_diagram(&self.diagram);
        let defaults = self.document.model().filter(|_| self.scene.charts.is_empty());
        self.charts = match defaults {
            Some(model) => crate::experiment::default_charts(model).take(2).collect(),
            None => self.scene.charts.iter().map(|chart| chart.plain()).collect(),
        };
    }

    /// Brings everything up to date with the document and the engine.
    pub(super) fn update(&mut self, seconds: f64) {
        if !Arc::ptr_eq(&self.scene, self.document.scene()) {
            self.refresh(&[]);
        }
        self.playback.focus = self.selected_place().and_then(|place| self.binding.id(place));
        self.playback
            .update(self.document.model(), self.charts.clone(), seconds);
        if let Some(snapshot) = self
            .playback
            .snapshot
            .as_ref()
            .filter(|snapshot| !Arc::ptr_eq(&snapshot.model, &self.binding.model))
        {
            self.binding = Binding::new(&snapshot.model, &self.scene, &self.diagram);
        }
        self.lab.results.poll();
        self.lab.experiment.poll();
    }

    /// The element that is selected, if just one is.
    pub(super) fn selected_place(&self) -> Option<Place> {
        match self.selection[..] {
            [Selected::Part(Part::Element(place)) | Selected::Wire(Wire { owner: place, .. })] => Some(place),
            _ => None,
        }
    }

    pub(super) fn select(&mut self, place: Option<Place>) {
        self.selection = place
            .map(|place| Selected::Part(Part::Element(place)))
            .into_iter()
            .collect();
        self.playback.followed = None;
    }

    /// The element whose text holds a place in the file.
    pub(super) fn place_at(&self, span: &Span) -> Option<Place> {
        let holds =
            |place: &Place| (self.scene[*place].span().start..=self.scene[*place].span().end).contains(&span.start);
        self.scene.places().find(holds).filter(|_| self.document.parses())
    }

    /// The name of a running element, as formulas spell it.
    pub(super) fn formula_name(&self, id: ElementId) -> String {
        crate::formula::quote_path(self.binding.model.name(id))
    }

    /// Pins a formula as a chart, or takes it off if it is one.
    pub(super) fn toggle_chart(&mut self, formula: &str) {
        let mut charts = self.charts.clone();
        match charts.iter().position(|chart| chart == formula) {
            Some(index) => drop(charts.remove(index)),
            None => charts.push(formula.to_owned()),
        }
        let list = crate::scene::write::list(charts.iter().map(|chart| crate::scene::write::text(chart)));
        self.set(
            Path::default().field("charts"),
            Some(list).filter(|_| !charts.is_empty()),
            None,
        );
        self.tab = Tab::Charts;
    }

    pub(super) fn is_charted(&self, formula: &str) -> bool {
        self.charts.iter().any(|chart| chart == formula)
    }

    pub(super) fn runs(&self) -> u64 {
        self.lab
            .runs
            .or(self
                .document
                .model()
                .map(|model| model.settings.runs)
                .filter(|runs| *runs > 1))
            .unwrap_or(30)
    }

    /// Starts the runs of the Results tab, or the experiment of the Experiments tab.
    pub(super) fn start_job(&mut self, tab: Tab) {
        let Some(model) = self
            .document
            .model()
            .filter(|_| self.document.errors().next().is_none())
        else {
            self.tab = Tab::Problems;
            return self.complain("Mend the scene's problems first.".into());
        };
        let (scene, overrides, plan) = (
            Arc::clone(&self.scene),
            Overrides {
                runs: Some(self.runs()),
                ..Overrides::default()
            },
            self.lab.plan.clone(),
        );
        self.tab = tab;
        match tab {
            Tab::Results => self.lab.results.start(model, &self.waker, move |control| {
                lab::compare(&scene, &overrides, vec![Variant::default()], control).map(Report::Run)
            }),
            _ => self
                .lab
                .experiment
                .start(model, &self.waker, move |control| plan.run(scene, overrides, control)),
        }
    }

    /// The report of the open tab.
    pub(super) fn shown_report(&self) -> Option<&Report> {
        if self.tab == Tab::Experiments {
            &self.lab.experiment
        } else {
            &self.lab.results
        }
        .report
        .as_ref()
    }
}
