//! Records what the canvas animates, and the history of the object that is followed.

use bevy::platform::collections::HashMap;

use crate::engine::{Happening, Observer, Simulation};
use crate::model::{ElementId, Model};

/// Things that happened, each with its time.
type Timed<T> = Vec<(f64, T)>;

/// More than can be told apart on a screen. The rest are not animated; the numbers never come from these.
const MOST_EVENTS: usize = 40_000;
const LONGEST_HISTORY: usize = 500;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::app) enum Event {
    /// An object went from one block to another.
    Hop(u64, [ElementId; 2]),
    Other(Happening),
}

#[derive(Default)]
pub(super) struct Trace {
    is_animating: bool,
    followed: Option<u64>,
    places: HashMap<u64, ElementId>,
    events: Vec<(f64, Event)>,
    history: Vec<(f64, String)>,
}

impl Trace {
    /// Watches a run if there is any reason to, since a run that nobody watches is faster.
    pub fn attach(simulation: &mut Simulation, is_animating: bool, followed: Option<u64>) {
        if !is_animating && followed.is_none() {
            simulation.run_mut().replace_observer(None);
            return;
        }
        let known = simulation.run_mut().observer_mut::<Self>().map(std::mem::take);
        let mut trace = known.unwrap_or(Self {
            followed,
            ..Self::default()
        });
        let was_animating = std::mem::replace(&mut trace.is_animating, is_animating);
        if is_animating && !was_animating {
            trace.places = simulation.inspect(|run| {
                run.objects()
                    .take(10 * MOST_EVENTS)
                    .map(|object| (object.number, object.block))
                    .collect()
            });
        }
        simulation.run_mut().replace_observer(Some(Box::new(trace)));
    }

    /// The events since the last call, and the whole history.
    pub fn take(simulation: &mut Simulation) -> (Timed<Event>, Timed<String>) {
        simulation
            .run_mut()
            .observer_mut::<Self>()
            .map(|trace| (std::mem::take(&mut trace.events), trace.history.clone()))
            .unwrap_or_default()
    }

    fn remember(&mut self, model: &Model, time: f64, happening: Happening) {
        let caption = |id| model.element(id).caption();
        let is_followed = |number| Some(number) == self.followed;
        let line = match happening {
            Happening::Entered(number, block) if is_followed(number) => format!("at {}", caption(block)),
            Happening::Started(number, resource) if is_followed(number) => format!("got {}", caption(resource)),
            Happening::Balked(number) if is_followed(number) => "found the queue full".into(),
            Happening::Reneged(number) if is_followed(number) => "gave up".into(),
            Happening::Interrupted(number) if is_followed(number) => "was interrupted".into(),
            Happening::Ended(number) if is_followed(number) => "ended".into(),
            _ => return,
        };
        self.history.drain(..self.history.len().saturating_sub(LONGEST_HISTORY));
        self.history.push((time, line));
    }
}

impl Observer for Trace {
    fn see(&mut self, model: &Model, time: f64, happening: Happening) {
        self.remember(model, time, happening);
        let event = match happening {
            _ if !self.is_animating => None,
            Happening::Entered(number, block) => self
                .places
                .insert(number, block)
                .map(|from| Event::Hop(number, [from, block])),
            Happening::Ended(number) => self.places.remove(&number).and(None),
            Happening::Started(..) | Happening::Balked(_) | Happening::Reneged(_) | Happening::Interrupted(_) => None,
            other => Some(Event::Other(other)),
        };
        self.events.extend(
            event
                .filter(|_| self.events.len() < MOST_EVENTS)
                .map(|event| (time, event)),
        );
    }
}
