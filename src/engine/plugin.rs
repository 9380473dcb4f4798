//! The plugin, and the order of a step.

use bevy::app::{App, FixedUpdate, Plugin};
use bevy::ecs::prelude::*;
use bevy::ecs::schedule::{LogLevel, ScheduleBuildSettings, ScheduleLabel, SingleThreadedExecutor};
use smol_str::SmolStr;

use super::run::Loaded;
use super::tables::{self, Scripts, Tables};
use super::{Run, Sim, Status, Step};
use crate::formula::Value;

/// Adds the engine: the [`SimStep`] schedule, which `FixedUpdate` runs once a tick; the resources [`Run`] and
/// [`Pace`]; and the messages [`AgentMessage`] and [`SendMessage`]. Nothing runs until
/// [`super::SimulationWorld::load_model`] is called.
///
/// Do not despawn the engine's entities, or add or remove their components: that would renumber the rows of its tables.
pub struct FlowgatePlugin;

/// The schedule of one simulation step. Its system sets are the [`Stage`]s, in order.
#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
pub struct SimStep;

/// The stages of step k.
#[derive(SystemSet, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Stage {
    /// Events happen, up to and including instant k.
    #[default]
    Advance,
    /// Players and trigger gates act.
    Gates,
    /// Economy nodes fire.
    Flow,
    /// Modifiers, registers and watched formulas catch up, and objects that can now move do.
    Settle,
    /// End conditions are tested.
    Record,
}

impl Stage {
    /// The stages, in order.
    pub const ALL: [Self; 5] = [Self::Advance, Self::Gates, Self::Flow, Self::Settle, Self::Record];
}

/// How many steps one run of [`SimStep`] takes. Results do not depend on it.
///
/// With 0 the run is paused. With more than 1, Advance covers all but the last, and skips the later stages of those
/// steps in which they have nothing to do.
#[derive(Resource, Clone, Copy, Debug, PartialEq)]
pub struct Pace {
    /// Steps for each tick. The default is 1.
    pub steps_per_tick: u64,
}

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
#[derive(Message, Clone, Debug, PartialEq)]
pub struct SendMessage(pub AgentMessage);

impl Plugin for FlowgatePlugin {
    fn build(&self, app: &mut App) {
        let mut schedule = Schedule::new(SimStep);
        schedule.set_executor(SingleThreadedExecutor::new());
        schedule.set_build_settings(ScheduleBuildSettings {
            ambiguity_detection: LogLevel::Error,
            ..Default::default()
        });
        for pair in Stage::ALL.windows(2) {
            schedule.configure_sets(pair[0].before(pair[1]));
        }
        for stage in Stage::ALL {
            schedule.add_systems((move |world: &mut World| run_stage(world, stage)).in_set(stage));
        }
        let mut idle = Run::default();
        (idle.status, idle.process.outbox) = (Status::Finished, Some(Vec::new()));
        app.add_schedule(schedule)
            .insert_resource(idle)
            .insert_resource(Pace { steps_per_tick: 1 })
            .init_resource::<Loaded>()
            .init_resource::<Tables>()
            .init_non_send::<Scripts>()
            .add_message::<AgentMessage>()
            .add_message::<SendMessage>()
            .add_systems(FixedUpdate, (take_messages, run_step, give_messages).chain());
    }
}

fn run_step(world: &mut World) {
    world.run_schedule(SimStep);
}

fn take_messages(mut messages: MessageReader<SendMessage>, mut run: ResMut<Run>) {
    run.process
        .inbox
        .extend(messages.read().map(|message| message.0.clone()));
}

fn give_messages(mut messages: MessageWriter<AgentMessage>, mut run: ResMut<Run>) {
    messages.write_batch(run.process.outbox.iter_mut().flat_map(|outbox| outbox.drain(..)));
}

fn run_stage(world: &mut World, stage: Stage) {
    let pace = world.resource::<Pace>().steps_per_tick;
    let mut run = world.resource_mut::<Run>();
    if !run.is_running() || run.stage != stage || (stage == Stage::Advance && pace == 0) {
        return;
    }
    if stage == Stage::Advance {
        run.goal = run.step.saturating_add(pace);
    }
    tables::drive(world, |sim| {
        while sim.take(Stage::Advance)?
            && sim.take(Stage::Gates)?
            && sim.take(Stage::Flow)?
            && sim.take(Stage::Settle)?
            && sim.take(Stage::Record)?
        {}
        Ok(())
    });
}

impl Sim<'_> {
    /// Takes a stage if it is the next, and tells whether to go on. In the tick's last step each has a system to itself.
    #[inline(always)]
    fn take(&mut self, stage: Stage) -> Step<bool> {
        if self.run.stage != stage {
            return Ok(true);
        }
        let is_resuming = std::mem::replace(&mut self.run.is_resuming, true);
        match stage {
            Stage::Advance => self.advance(is_resuming),
            Stage::Gates => self.gates_stage(),
            Stage::Flow => self.flow_stage(),
            Stage::Settle => self.settle_stage(is_resuming),
            Stage::Record => self.record_stage(),
        }?;
        self.run.stage = Stage::ALL[(stage as usize + 1) % Stage::ALL.len()];
        self.run.is_resuming = false;
        Ok(self.run.is_running() && self.run.step < self.run.goal)
    }
}
