//! The messages that carry objects between a model and the app that embeds it.

use bevy::app::App;
use bevy::ecs::message::MessageCursor;
use bevy::ecs::prelude::*;
use smol_str::SmolStr;

use super::Run;
use super::run::Loaded;
use crate::formula::Value;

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

/// What has been sent to the engine, and waits for a step to start.
#[derive(Resource, Default)]
pub(super) struct Inbox {
    cursor: MessageCursor<SendMessage>,
    arrivals: Vec<AgentMessage>,
}

/// Hands the waiting messages to a step that is about to start.
pub(super) fn deliver(world: &mut World) {
    let arrivals = std::mem::take(&mut world.resource_mut::<Inbox>().arrivals);
    world.resource_mut::<Run>().process.inbox.extend(arrivals);
}

pub(super) fn plugin(app: &mut App) {
    app.add_message::<AgentMessage>().add_message::<SendMessage>();
    app.world_mut().resource_mut::<Run>().process.outbox = Some(Vec::new());
}

pub(super) fn take_messages(
    messages: Res<Messages<SendMessage>>,
    mut inbox: ResMut<Inbox>,
    run: Res<Run>,
    loaded: Res<Loaded>,
) {
    let Inbox { cursor, arrivals } = &mut *inbox;
    if run.is_running() || loaded.is_empty() {
        arrivals.extend(cursor.read(&messages).map(|message| message.0.clone()));
    } else {
        cursor.clear(&messages);
    }
}

pub(super) fn give_messages(mut messages: MessageWriter<AgentMessage>, mut run: ResMut<Run>) {
    let outbox = &mut run.bypass_change_detection().process.outbox;
    messages.write_batch(outbox.iter_mut().flat_map(|outbox| outbox.drain(..)));
}

/// Drops all that was sent to the run that is being left, read or not.
pub(super) fn discard(world: &mut World) {
    let Some(messages) = world.get_resource::<Messages<SendMessage>>() else {
        return;
    };
    let cursor = messages.get_cursor_current();
    *world.resource_mut::<Inbox>() = Inbox {
        cursor,
        ..Inbox::default()
    };
    world.resource_mut::<Run>().process.inbox.clear();
}
