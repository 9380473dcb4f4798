//! The messages that carry objects between a model and the app that embeds it.

use bevy::app::App;
use bevy::ecs::message::MessageCursor;
use bevy::ecs::prelude::*;
use bevy::ecs::schedule::InternedScheduleLabel;
use smol_str::SmolStr;

use super::run::Loaded;
use super::tables::with_engine;
use super::{FlowgateSystems, Object, Run};
use crate::formula::Value;
use crate::model::ElementId;

/// An object that an `Exit` sent, at the instant of its arrival.
#[derive(Message, Clone, Debug, PartialEq)]
pub struct AgentMessage {
    /// The agent that it was sent to, which need not exist.
    pub to: SmolStr,
    /// Its type: the `next_block` of the `Exit`.
    pub message_type: SmolStr,
    /// The object's fields.
    pub fields: Vec<(SmolStr, Value)>,
}

/// Sends a new object into the model, as an `Exit` would. It arrives at the start of the next step.
///
/// It belongs to the run during which it was written, and is dropped if that run takes no further step.
/// One that is written before any model is loaded waits for the first.
#[derive(Message, Clone, Debug, PartialEq)]
pub struct SendMessage(pub AgentMessage);

/// Lets an object leave the `External` block that it waits in, at the start of the next step.
///
/// It does nothing if the object no longer waits there, so it is safe to write one in every frame.
#[derive(Message, Clone, Debug, PartialEq)]
pub struct SendOn {
    pub(super) object: u64,
    pub(super) block: ElementId,
    pub(super) fields: Vec<(SmolStr, Value)>,
}

impl SendOn {
    /// Sends this object on as it is.
    pub fn new(object: &Object) -> Self {
        Self {
            object: object.number(),
            block: object.block(),
            fields: Vec::new(),
        }
    }

    /// Sets one of its fields first.
    pub fn with(mut self, field: impl Into<SmolStr>, value: Value) -> Self {
        self.fields.push((field.into(), value));
        self
    }
}

/// The messages of one type that have been sent to the engine, and wait for a step to start.
#[derive(Resource)]
struct Inbox<M: Message> {
    cursor: MessageCursor<M>,
    waiting: Vec<M>,
}

impl<M: Message> Inbox<M> {
    /// An inbox for the messages that are written from now on.
    fn renew(world: &mut World) {
        if let Some(messages) = world.get_resource::<Messages<M>>() {
            let cursor = messages.get_cursor_current();
            let waiting = Vec::new();
            world.insert_resource(Self { cursor, waiting });
        }
    }

    fn take(world: &mut World) -> Vec<M> {
        let inbox = world.get_resource_mut::<Self>();
        inbox.map_or_else(Vec::new, |mut inbox| std::mem::take(&mut inbox.waiting))
    }
}

pub(super) fn add_to(app: &mut App, schedule: InternedScheduleLabel) {
    app.add_message::<AgentMessage>()
        .add_message::<SendMessage>()
        .add_message::<SendOn>()
        .add_systems(
            schedule,
            (
                (take_messages::<SendMessage>, take_messages::<SendOn>).in_set(FlowgateSystems::Input),
                give_messages.in_set(FlowgateSystems::Writeback),
            ),
        );
    app.world_mut().resource_mut::<Run>().process.outbox = Some(Vec::new());
    discard(app.world_mut());
}

fn take_messages<M: Message + Clone>(
    messages: Res<Messages<M>>,
    mut inbox: ResMut<Inbox<M>>,
    run: Res<Run>,
    loaded: Res<Loaded>,
) {
    let Inbox { cursor, waiting } = &mut *inbox;
    if run.is_running() || loaded.is_empty() {
        waiting.extend(cursor.read(&messages).cloned());
    } else {
        cursor.clear(&messages);
    }
}

fn give_messages(mut messages: MessageWriter<AgentMessage>, mut run: ResMut<Run>) {
    let outbox = &mut run.bypass_change_detection().process.outbox;
    messages.write_batch(outbox.iter_mut().flat_map(|outbox| outbox.drain(..)));
}

/// Hands the waiting messages to a step that is about to start.
pub(super) fn deliver(world: &mut World) {
    let arrivals = Inbox::<SendMessage>::take(world).into_iter().map(|message| message.0);
    world.resource_mut::<Run>().process.inbox.extend(arrivals);
    let orders = Inbox::<SendOn>::take(world);
    if !orders.is_empty() {
        with_engine(world, |engine| {
            let mut sim = engine.sim();
            orders.into_iter().for_each(|order| sim.send_on(order));
        });
    }
}

/// Drops all that was sent to the run that is being left, read or not.
pub(super) fn discard(world: &mut World) {
    Inbox::<SendMessage>::renew(world);
    Inbox::<SendOn>::renew(world);
    world.resource_mut::<Run>().process.inbox.clear();
}
