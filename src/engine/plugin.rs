//! The plugin, and the order of a tick.

use bevy::app::{App, First, FixedUpdate, Plugin};
use bevy::ecs::prelude::*;
use bevy::ecs::schedule::{InternedScheduleLabel, ScheduleLabel};

use super::{FrameBudget, budget, entities, mail, step, tables};

/// Adds the engine, and runs it from `FixedUpdate`. Nothing runs until
/// [`super::SimulationWorld::load_model`] is called.
pub struct FlowgatePlugin;

impl FlowgatePlugin {
    /// The plugin, run from another schedule, each run of which is then a tick.
    pub fn in_schedule(schedule: impl ScheduleLabel) -> impl Plugin {
        ScheduledPlugin(schedule.intern())
    }
}

/// The parts of a tick, in order. They are in the plugin's schedule.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FlowgateSystems {
    /// The engine reads the messages that were sent to it.
    Input,
    /// It takes as many steps as [`Pace`] says, each through the stages of [`super::SimStep`].
    Step,
    /// It copies the run to the entities, and writes its messages.
    Writeback,
}

/// How many steps a tick takes. Results do not depend on it.
#[derive(Resource, Clone, Copy, Debug, PartialEq)]
pub struct Pace {
    /// Steps for each tick. The default is 1, and 0 pauses.
    pub steps_per_tick: u64,
}

impl Default for Pace {
    fn default() -> Self {
        Self { steps_per_tick: 1 }
    }
}

impl Plugin for FlowgatePlugin {
    fn build(&self, app: &mut App) {
        app.add_plugins(Self::in_schedule(FixedUpdate));
    }
}

struct ScheduledPlugin(InternedScheduleLabel);

impl Plugin for ScheduledPlugin {
    fn build(&self, app: &mut App) {
        use FlowgateSystems::{Input, Step, Writeback};
        tables::install(app.world_mut());
        mail::add_to(app, self.0);
        app.init_resource::<Pace>()
            .add_plugins(entities::plugin)
            .add_systems(First, budget::renew.run_if(resource_exists::<FrameBudget>))
            .configure_sets(self.0, (Input, Step, Writeback).chain())
            .add_systems(
                self.0,
                (take_paced_steps.in_set(Step), entities::write_back.in_set(Writeback)),
            );
    }
}

fn take_paced_steps(world: &mut World) {
    let steps = world.resource::<Pace>().steps_per_tick;
    step::take_steps(world, steps);
}
