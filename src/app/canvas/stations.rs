//! The objects that are in blocks: queues, and a ring for each one that is served.

use bevy::prelude::*;
use bevy_egui::egui::Ui;

use super::brush::Brush;
use super::gauges::InView;
use super::pointer::Pointer;
use crate::app::layout::{AddPanel, Region};
use crate::app::playback::live::{Live, Occupants};
use crate::diagram::Ink;
use crate::model::ResourceState;
use crate::prelude::{Block, Inspect, Object, ObjectState, ResourcePool};
use crate::report::number::short;
use crate::scene::Kind;

const MOST_IN_QUEUE: usize = 6;
const MOST_INSIDE: usize = 8;
/// A queue of this length is drawn as trouble.
const LONG_QUEUE: u64 = 5;
const RING_GAP: f32 = 16.0;
const RING_RADIUS: f32 = 5.5;

pub(super) fn plugin(app: &mut App) {
    app.add_panel(Region::Canvas, show);
}

fn show(
    InMut(ui): InMut<Ui>,
    in_view: InView,
    blocks: Live<Block>,
    pools: Live<ResourcePool>,
    occupants: Occupants,
    mut inspect: Inspect,
    mut pointer: ResMut<Pointer>,
) {
    let brush = in_view.brush(ui);
    let blue = brush.theme.ink(Ink::Objects);
    let now = inspect.run(|run| run.run().time());
    for (figure, ids) in in_view.figures(&brush) {
        let has_queue = match figure.kind {
            Kind::Service | Kind::Seize => true,
            Kind::Delay | Kind::Hold | Kind::Join | Kind::Batch => false,
            _ => continue,
        };
        let rect = figure.rect();
        let row = Vec2::new(rect.min.x + 18.0, rect.max.y - 13.0);
        let (count, word): (u64, _) = match has_queue {
            true => (blocks.all(ids).map(Block::queue).sum(), "wait"),
            false => (blocks.all(ids).map(Block::inside).sum(), "in"),
        };
        if count > 0 {
            let ink = match has_queue && count >= LONG_QUEUE {
                true => Ink::Trouble,
                false => Ink::Dim,
            };
            let text = format!("{} {word}", short(count as f64));
            brush.badge(text, Vec2::new(rect.max.x - 8.0, row.y), ink);
        }
        let width = rect.width() - if count > 0 { 76.0 } else { 24.0 };
        let room = ((width / RING_GAP) as usize).min(MOST_INSIDE);

        let busy = occupants.first(ids, room, |object| is_at_work(object.state()));
        let resources: indexmap::IndexSet<_> = match figure.kind {
            Kind::Service => inspect.run(|run| {
                ids.iter()
                    .take(room)
                    .flat_map(|id| run.resource_of(*id))
                    .take(room)
                    .collect()
            }),
            _ => default(),
        };
        let servers: f64 = resources
            .iter()
            .filter_map(|id| pools.get(*id))
            .map(ResourcePool::capacity)
            .sum();
        for slot in 0..(servers as usize).max(busy.len()).min(room) {
            let at = row + Vec2::X * RING_GAP * slot as f32;
            let ink = if slot < busy.len() { Ink::Edge } else { Ink::Rule };
            brush.arc(at, RING_RADIUS, 1.0, 1.5, brush.theme.ink(ink));
            if let Some((_, object)) = busy.get(slot) {
                ring(&brush, at, object, now);
                pointer.objects.push((at, object.number()));
            }
        }

        let blocked: f64 = inspect.run(|run| ids.iter().filter_map(|id| run.measure(*id, "blocked")).sum());
        if blocked > 0.0 {
            let text = match ids.len() > 1 || blocked > 1.0 {
                true => format!("{} blocked", short(blocked)),
                false => "blocked".into(),
            };
            let ink = ResourceState::Blocked.ink();
            brush.badge(text, Vec2::new(rect.max.x, rect.max.y + 12.0), ink);
            // A bar across its way out.
            let way_out = Vec2::new(rect.max.x + 5.0, figure.center.y);
            let bar = [way_out - Vec2::Y * 10.0, way_out + Vec2::Y * 10.0];
            brush.line(&bar, false, 3.0, brush.theme.ink(ink));
        }

        let most = if has_queue { MOST_IN_QUEUE } else { room };
        let waiting = occupants.first(ids, most, |object| {
            matches!(object.state(), ObjectState::InLine | ObjectState::Held)
        });
        for (place, (_, object)) in waiting.into_iter().enumerate() {
            let at = match has_queue {
                true => Vec2::new(rect.min.x - 12.0 - 10.0 * place as f32, figure.center.y - 17.0),
                false => row + Vec2::X * 11.0 * place as f32,
            };
            brush.dot(at, 4.0, blue);
            pointer.objects.push((at, object.number()));
        }
    }
}

/// Whether an object is on a machine or under way, and not waiting for its turn.
fn is_at_work(state: ObjectState) -> bool {
    match state {
        ObjectState::Busy(_) | ObjectState::ChangingOver(_) | ObjectState::Blocked | ObjectState::Stopped => true,
        ObjectState::InLine | ObjectState::Held | ObjectState::Carried => false,
    }
}

/// Each state has a shape as well as a colour: an arc that grows, a full disc or a cross.
fn ring(brush: &Brush, at: Vec2, object: &Object, now: f64) {
    let arc = |due: f64, ink: Ink| {
        let progress = (now - object.since()) / (due - object.since());
        brush.arc(
            at,
            RING_RADIUS,
            progress.clamp(0.1, 1.0) as f32,
            2.2,
            brush.theme.ink(ink),
        );
    };
    match object.state() {
        ObjectState::Busy(due) => arc(due, Ink::Objects),
        ObjectState::ChangingOver(due) => {
            arc(due, ResourceState::ChangingOver.ink());
            brush.dot(at, 2.0, brush.theme.ink(ResourceState::ChangingOver.ink()));
        }
        ObjectState::Blocked => brush.dot(at, RING_RADIUS + 1.0, brush.theme.ink(ResourceState::Blocked.ink())),
        ObjectState::Stopped => {
            for arm in [Vec2::splat(4.5), Vec2::new(4.5, -4.5)] {
                brush.line(&[at - arm, at + arm], false, 2.2, brush.theme.ink(Ink::Trouble));
            }
        }
        ObjectState::InLine | ObjectState::Held | ObjectState::Carried => {}
    }
}
