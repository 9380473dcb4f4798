//! What the window is told about a run.

use std::sync::Arc;

use bevy::platform::collections::HashMap;

use super::Event;
use super::worker::Request;
use crate::engine::{BranchView, Inspector, ObjectState, ObjectView, Status, Warning};
use crate::model::{ElementId, Model};
use crate::scene::{Kind, Section};

/// How many of a block's objects are drawn, and how many are listed.
const DRAWN: usize = 8;
const LISTED: usize = 30;

#[derive(Default)]
pub(in crate::app) struct Snapshot {
    /// The request whose target it has reached.
    pub answers: Option<u64>,
    pub model: Arc<Model>,
    pub step: u64,
    pub status: Status,
    /// Whether "pause when" has just come true.
    pub is_paused: bool,
    pub gauges: HashMap<ElementId, Gauge>,
    pub bottleneck: Option<ElementId>,
    pub warnings: Vec<Warning>,
    pub focus: Option<Focus>,
    pub followed: Option<Listed>,
    pub history: Vec<(f64, String)>,
    pub series: Vec<(String, Vec<[f64; 2]>)>,
    pub events: Vec<(f64, Event)>,
}

/// What the canvas shows of one element.
#[derive(Default)]
pub(in crate::app) struct Gauge {
    /// A stock, a count or a resource's utilisation.
    pub value: Option<f64>,
    pub queue: f64,
    /// Objects inside, or a resource's busy units.
    pub inside: f64,
    pub capacity: f64,
    /// The tokens of each colour, by its place in the model's.
    pub colors: Vec<(usize, f64)>,
    /// The first objects that are delayed or served, each with how far along it is.
    pub busy: Vec<(u64, f32)>,
    /// The first objects that wait.
    pub waiting: Vec<u64>,
}

/// What the inspector shows of the selected element.
pub(in crate::app) struct Focus {
    pub id: ElementId,
    pub measures: Vec<(String, Option<f64>)>,
    pub objects: Vec<Listed>,
    pub branches: Vec<(ElementId, BranchView)>,
}

pub(in crate::app) struct Listed {
    pub view: ObjectView,
    /// Its fields, then what it holds.
    pub facts: Vec<(String, String)>,
}

impl Listed {
    fn of(run: &Inspector, view: ObjectView) -> Self {
        let fields = run
            .fields(&view)
            .into_iter()
            .map(|(name, value)| (name, value.as_name().to_string()));
        let held = run
            .holdings(&view)
            .into_iter()
            .map(|(resource, units)| ("holds".to_owned(), format!("{units} {}", run.model().name(resource))));
        Self {
            facts: fields.chain(held).take(LISTED).collect(),
            view,
        }
    }
}

/// Keeps the first few of a series, by a key, without sorting all of it.
fn keep_first(first: &mut Vec<ObjectView>, most: usize, object: &ObjectView) {
    let key = |object: &ObjectView| (object.since, object.number);
    let place = first.partition_point(|other| key(other) < key(object));
    if place < most {
        first.truncate(most - 1);
        first.insert(place, object.clone());
    }
}

impl Snapshot {
    pub(super) fn of(run: &mut Inspector, request: &Request) -> Self {
        let (model, time) = (&request.model, run.run().time());
        let mut gauges: HashMap<_, _> = model
            .elements()
            .filter(|id| id.section < Section::Connections)
            .map(|id| (id, gauge(run, id)))
            .collect();
        let focus = request.focus.filter(|id| model.elements().any(|known| known == *id));
        let uses_focus = |block: ElementId| {
            Some(block) == focus || (run.resource_of(block).is_some() && run.resource_of(block) == focus)
        };
        let (mut by_block, mut listed, mut followed) = (HashMap::<_, Vec<_>>::new(), Vec::new(), None);
        for object in run
            .objects()
            .filter(|object| object.state != ObjectState::Carried || Some(object.number) == request.followed)
        {
            let is_busy = matches!(object.state, ObjectState::Busy(_));
            keep_first(by_block.entry((object.block, is_busy)).or_default(), DRAWN, &object);
            if uses_focus(object.block) {
                keep_first(&mut listed, LISTED, &object);
            }
            if Some(object.number) == request.followed {
                followed = Some(Listed::of(run, object));
            }
        }
        for object in by_block.into_values().flatten() {
            match (gauges.get_mut(&object.block), object.state) {
                (Some(gauge), ObjectState::Busy(due)) => gauge
                    .busy
                    .push((object.number, ((time - object.since) / (due - object.since)) as f32)),
                (Some(gauge), ObjectState::InLine | ObjectState::Held) => gauge.waiting.push(object.number),
                _ => {}
            }
        }
        let loaded = model
            .elements()
            .filter(|id| id.section == Section::Resources && gauges[id].value > Some(0.8));
        let queues = loaded.filter_map(|id| Some((run.measure(id, "queue.mean").filter(|queue| *queue > 0.5)?, id)));
        Self {
            model: Arc::clone(model),
            step: run.run().step(),
            status: run.run().status().clone(),
            bottleneck: queues.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, id)| id),
            gauges,
            warnings: run.warnings(),
            focus: focus.map(|id| Focus {
                id,
                measures: run.measures(id),
                objects: listed.into_iter().map(|object| Listed::of(run, object)).collect(),
                branches: run.branches(id),
            }),
            followed,
            ..Self::default()
        }
    }
}

fn gauge(run: &Inspector, id: ElementId) -> Gauge {
    let (model, read) = (run.model(), |suffix: &str| run.measure(id, suffix));
    let amount = |suffix: &str| read(suffix).unwrap_or(0.0);
    match model.kind(id) {
        Kind::Resource => Gauge {
            value: read("utilization"),
            queue: amount("queue"),
            inside: amount("busy"),
            capacity: amount("capacity"),
            ..Gauge::default()
        },
        Kind::End => Gauge {
            value: read("reached"),
            ..Gauge::default()
        },
        _ if id.section == Section::Blocks => {
            let capacity = run
                .resource_of(id)
                .and_then(|resource| run.measure(resource, "capacity"))
                .unwrap_or(0.0);
            Gauge {
                value: read("count"),
                queue: amount("queue"),
                inside: amount("inside"),
                capacity,
                ..Gauge::default()
            }
        }
        _ => {
            let colors = model
                .color_names()
                .enumerate()
                .skip(1)
                .map(|(index, name)| (index, amount(name)));
            Gauge {
                value: run.stock(id),
                colors: colors.filter(|(_, count)| *count > 0.0).collect(),
                ..Gauge::default()
            }
        }
    }
}
