//! What clicks and drags on the canvas do. A drag changes the diagram as it goes, and the text once, at its end.

use super::hit::Hit;
use crate::app::editing::{Editor, snap};
use crate::app::egui::{self, CursorIcon, Key, PointerButton};
use crate::app::panels::Finder;
use crate::app::{Command, Selected, Workbench};
use crate::diagram::{Part, Rect, Vec2};
use crate::model::InputAction;
use crate::scene::{Kind, Place};

/// A moved figure lines up with another that is this near to level or upright.
const ALIGNMENT: f32 = 8.0;

pub(super) enum Gesture {
    Select(Rect, Vec2),
    /// The point that is held, from where it was grabbed, and where it is now.
    Move {
        grip: Vec2,
        anchor: Vec2,
        moving: Moving,
    },
    /// The figure that it starts from, and what it is over, with the reason if that is refused.
    Connect {
        from: usize,
        over: Option<(Place, Option<String>)>,
    },
    Bend(usize, usize),
    Resize(usize),
}

/// What moves with the selection.
pub(super) struct Moving {
    parts: Vec<Part>,
    figures: Vec<usize>,
    frames: Vec<usize>,
    edges: Vec<usize>,
}

/// Handles the pointer, and gives what it is over.
pub(super) fn handle(canvas: &egui::Response, bench: &mut Workbench) -> Option<Hit> {
    let (ctx, view) = (&canvas.ctx, bench.canvas.view);
    let (modifiers, pressed_at) = ctx.input(|input| (input.modifiers, input.pointer.press_origin()));
    nudge(ctx, bench);
    let pointer = view.to_world(canvas.hover_pos().or(canvas.interact_pointer_pos())?);
    if let Some(start) = pressed_at
        .map(|at| view.to_world(at))
        .filter(|_| canvas.drag_started_by(PointerButton::Primary))
    {
        bench.canvas.objects.clear();
        bench.canvas.gesture = begin(bench, start, modifiers.shift);
    }
    if let Some(mut gesture) = bench.canvas.gesture.take() {
        drag(bench, &mut gesture, pointer, modifiers);
        match (ctx.input(|input| input.key_pressed(Key::Escape)), canvas.dragged()) {
            (true, _) => bench.refresh(&[]),
            (_, true) => bench.canvas.gesture = Some(gesture),
            _ => finish(bench, gesture, pointer, modifiers),
        }
        return None;
    }
    let hit = Hit::at(bench, pointer);
    ctx.set_cursor_icon(match hit {
        Some(Hit::Rim(_)) => CursorIcon::Crosshair,
        Some(Hit::Corner(_)) => CursorIcon::ResizeNwSe,
        Some(Hit::Object(_)) => CursorIcon::PointingHand,
        _ => CursorIcon::Default,
    });
    let revision = bench.canvas.revision;
    if canvas.clicked() {
        click(bench, hit, pointer, modifiers.shift || modifiers.command);
    }
    if canvas.double_clicked() && bench.canvas.revision == revision {
        double_click(bench, hit, pointer, ctx);
    }
    hit.filter(|_| bench.canvas.revision == revision)
}

fn click(bench: &mut Workbench, hit: Option<Hit>, pointer: Vec2, adds: bool) {
    let selected = hit.and_then(|hit| hit.selected(bench));
    match (hit, selected) {
        (Some(Hit::Object(number)), _) => {
            return (bench.selection, bench.playback.followed) = (Vec::new(), Some(number));
        }
        (Some(Hit::Frame(frame)), Some(Selected::Part(Part::Agent(agent))))
            if pointer.x < bench.diagram.frames[frame].rect.min.x + 28.0 =>
        {
            return bench.toggle_fold(agent);
        }
        (Some(Hit::Figure(index)), Some(Selected::Part(Part::Element(place)))) if !adds => {
            // While paused, the first click only selects, so that editing a node does not fire it.
            let figure = &bench.diagram.figures[index];
            let fires = figure.is_interactive && (bench.playback.is_playing || bench.selected_place() == Some(place));
            let action = if figure.kind == Kind::Register {
                InputAction::Nudge(f64::from((figure.center.y - pointer.y).signum()))
            } else {
                InputAction::Click
            };
            bench
                .binding
                .id(place)
                .filter(|_| fires)
                .inspect(|id| bench.playback.input(bench.binding.model.name(*id), action));
        }
        _ => {}
    }
    let was_selected = selected.is_some_and(|selected| bench.selection.contains(&selected));
    bench.selection.retain(|other| adds && Some(*other) != selected);
    bench.selection.extend(selected.filter(|_| !(adds && was_selected)));
    bench.playback.followed = None;
}

fn double_click(bench: &mut Workbench, hit: Option<Hit>, pointer: Vec2, ctx: &egui::Context) {
    match (hit, hit.and_then(|hit| hit.selected(bench))) {
        (None, _) => bench.panels.finder = Some(Finder::elements(snap(pointer), None)),
        (Some(Hit::Bend(edge, bend)), _) => {
            bench.diagram.edges[edge].bends.remove(bend);
            bench.edit(None, |editor| Ok(editor.moved(&[], &[edge])));
        }
        (_, Some(Selected::Part(Part::Agent(agent)))) => bench.toggle_fold(agent),
        (Some(Hit::Figure(index)), _) if bench.diagram.figures[index].is_interactive => {}
        (_, Some(_)) => bench.run(Command::Rename, ctx),
        _ => {}
    }
}

impl Workbench {
    pub(in crate::app) fn toggle_fold(&mut self, agent: usize) {
        let name = self.scene.agents[agent].name.to_string();
        if !self.options.folded.remove(&name) {
            self.options.folded.insert(name);
        }
        self.refresh(&[]);
    }
}

fn begin(bench: &mut Workbench, start: Vec2, adds: bool) -> Option<Gesture> {
    let Some(hit) = Hit::at(bench, start) else {
        bench.selection.retain(|_| adds);
        return Some(Gesture::Select(Rect::from_corners(start, start), start));
    };
    if let Hit::Rim(from) = hit {
        return Some(Gesture::Connect { from, over: None });
    }
    let selected = hit.selected(bench)?;
    if !bench.selection.contains(&selected) {
        bench.selection = vec![selected];
    }
    let anchor = match hit {
        Hit::Figure(index) => bench.diagram.figures[index].center,
        Hit::Frame(index) => bench.diagram.frames[index].rect.min,
        Hit::Corner(index) => return Some(Gesture::Resize(index)),
        Hit::Bend(edge, bend) => return Some(Gesture::Bend(edge, bend)),
        Hit::Edge(index) => {
            let edge = &mut bench.diagram.edges[index];
            let place = edge
                .bends
                .iter()
                .filter(|bend| edge.path.nearest(**bend).1 < edge.path.nearest(start).1)
                .count();
            edge.bends.insert(place, start);
            return Some(Gesture::Bend(index, place));
        }
        Hit::Object(_) | Hit::Rim(_) => return None,
    };
    Some(Gesture::Move {
        grip: start - anchor,
        anchor,
        moving: Moving::of(bench),
    })
}

impl Moving {
    fn of(bench: &Workbench) -> Self {
        let diagram = &bench.diagram;
        let chosen: std::collections::HashSet<_> = bench
            .selection
            .iter()
            .filter_map(|selected| {
                if let Selected::Part(part) = selected {
                    Some(*part)
                } else {
                    None
                }
            })
            .collect();
        let agent_of = |part: Part| {
            if let Part::Element(place) = part {
                Part::Agent(place.agent)
            } else {
                part
            }
        };
        let groups: Vec<_> = diagram
            .frames
            .iter()
            .filter(|frame| matches!(frame.part, Part::Element(_)) && chosen.contains(&frame.part))
            .collect();
        let moves = |part: Part, center: Vec2| {
            chosen.contains(&part)
                || chosen.contains(&agent_of(part))
                || groups
                    .iter()
                    .any(|group| agent_of(group.part) == agent_of(part) && group.rect.contains(center))
        };
        let figures: Vec<_> = (0..diagram.figures.len())
            .filter(|index| moves(diagram.figures[*index].part, diagram.figures[*index].center))
            .collect();
        let frames: Vec<_> = (0..diagram.frames.len())
            .filter(|index| moves(diagram.frames[*index].part, diagram.frames[*index].rect.min))
            .collect();
        let is_carried = |index: &usize| {
            !diagram.edges[*index].bends.is_empty()
                && diagram.edges[*index]
                    .figures
                    .iter()
                    .all(|end| figures.binary_search(end).is_ok())
        };
        let parts = figures
            .iter()
            .map(|index| diagram.figures[*index].part)
            .chain(frames.iter().map(|index| diagram.frames[*index].part));
        Self {
            parts: parts.collect(),
            edges: (0..diagram.edges.len()).filter(is_carried).collect(),
            figures,
            frames,
        }
    }

    fn shift(&self, bench: &mut Workbench, by: Vec2) {
        let diagram = &mut bench.diagram;
        self.figures
            .iter()
            .for_each(|index| diagram.figures[*index].center += by);
        for index in &self.frames {
            let rect = &mut diagram.frames[*index].rect;
            *rect = Rect {
                min: rect.min + by,
                max: rect.max + by,
            };
        }
        self.edges
            .iter()
            .for_each(|index| diagram.edges[*index].bends.iter_mut().for_each(|bend| *bend += by));
        self.parts.iter().for_each(|part| {
            if let Part::Agent(agent) = part {
                diagram.origins[*agent] += by
            }
        });
    }
}

/// Moves the selection with the arrow keys.
fn nudge(ctx: &egui::Context, bench: &mut Workbench) {
    let ways = [
        (Key::ArrowLeft, Vec2::NEG_X),
        (Key::ArrowRight, Vec2::X),
        (Key::ArrowUp, Vec2::NEG_Y),
        (Key::ArrowDown, Vec2::Y),
    ];
    let by: Vec2 = ways
        .iter()
        .filter(|(key, _)| ctx.input(|input| input.key_pressed(*key)))
        .map(|(_, way)| *way * 10.0)
        .sum();
    if by != Vec2::ZERO
        && !bench.selection.is_empty()
        && ctx.memory(|memory| memory.focused().is_none())
        && !bench.panels.was_typing
    {
        let moving = Moving::of(bench);
        moving.shift(bench, by);
        bench.edit(None, |editor| Ok(editor.moved(&moving.parts, &moving.edges)));
    }
}

/// A point on the grid, or in line with a figure that stays put. Alt turns that off.
fn aligned(bench: &Workbench, point: Vec2, moving: &[usize], modifiers: egui::Modifiers) -> Vec2 {
    let visible = bench.canvas.view.visible();
    let others = bench
        .diagram
        .figures
        .iter()
        .enumerate()
        .filter(|(index, figure)| moving.binary_search(index).is_err() && visible.contains(figure.center));
    let line = |axis: usize| {
        others
            .clone()
            .map(|(_, figure)| figure.center[axis])
            .find(|other| (other - point[axis]).abs() < ALIGNMENT)
            .unwrap_or(snap(point)[axis])
    };
    if modifiers.alt {
        point.round()
    } else {
        Vec2::new(line(0), line(1))
    }
}

fn drag(bench: &mut Workbench, gesture: &mut Gesture, pointer: Vec2, modifiers: egui::Modifiers) {
    let moved = |old: &mut Vec2, new: Vec2| std::mem::replace(old, new) != new;
    let has_changed = match gesture {
        Gesture::Select(rect, start) => return *rect = Rect::from_corners(*start, pointer),
        Gesture::Connect { from, over } => {
            bench.canvas.objects.clear();
            let place = |selected| {
                if let Selected::Part(Part::Element(place)) = selected {
                    Some(place)
                } else {
                    None
                }
            };
            let (origin, target) = (
                place(Selected::Part(bench.diagram.figures[*from].part)),
                Hit::at(bench, pointer).and_then(|hit| place(hit.selected(bench)?)),
            );
            let ends = origin.zip(target).filter(|(origin, target)| origin != target);
            if ends.map(|ends| ends.1) != over.as_ref().map(|over| over.0) {
                *over = ends.map(|(origin, target)| {
                    (
                        target,
                        Editor::new(&bench.scene, &bench.diagram)
                            .connect(origin, target, modifiers.shift)
                            .err(),
                    )
                });
            }
            return;
        }
        Gesture::Move { grip, anchor, moving } => {
            let to = aligned(bench, pointer - *grip, &moving.figures, modifiers);
            moving.shift(bench, to - *anchor);
            moved(anchor, to)
        }
        Gesture::Bend(edge, bend) => {
            let to = aligned(bench, pointer, &[], modifiers);
            moved(&mut bench.diagram.edges[*edge].bends[*bend], to)
        }
        Gesture::Resize(frame) => {
            let rect = &mut bench.diagram.frames[*frame].rect;
            moved(&mut rect.max, snap(pointer).max(rect.min + 60.0))
        }
    };
    if has_changed {
        bench.diagram.route();
        bench.canvas.redraw(&bench.diagram);
    }
}

fn finish(bench: &mut Workbench, gesture: Gesture, pointer: Vec2, modifiers: egui::Modifiers) {
    match gesture {
        Gesture::Select(rect, _) => {
            let figures = bench
                .diagram
                .figures
                .iter()
                .filter(|figure| rect.contains(figure.center))
                .map(|figure| figure.part);
            let groups = bench
                .diagram
                .frames
                .iter()
                .filter(|frame| rect.union(frame.rect) == rect)
                .map(|frame| frame.part);
            let boxed: indexmap::IndexSet<_> = bench
                .selection
                .iter()
                .copied()
                .chain(figures.chain(groups).map(Selected::Part))
                .collect();
            bench.selection = boxed.into_iter().collect();
        }
        Gesture::Move { moving, .. } => bench.edit(None, |editor| Ok(editor.moved(&moving.parts, &moving.edges))),
        Gesture::Bend(edge, _) => bench.edit(None, |editor| Ok(editor.moved(&[], &[edge]))),
        Gesture::Resize(frame) => {
            let part = bench.diagram.frames[frame].part;
            bench.edit(None, |editor| Ok(editor.moved(&[part], &[])));
        }
        Gesture::Connect { from, over } => match (&bench.diagram.figures[from], over) {
            (
                &crate::diagram::Figure {
                    part: Part::Element(from),
                    ..
                },
                Some((to, _)),
            ) => bench.edit(None, |editor| editor.connect(from, to, modifiers.shift)),
            (
                figure @ &crate::diagram::Figure {
                    part: Part::Element(from),
                    ..
                },
                None,
            ) if !figure.contains(pointer, 12.0) => {
                bench.panels.finder = Some(Finder::elements(aligned(bench, pointer, &[], modifiers), Some(from)));
            }
            _ => {}
        },
    }
}
