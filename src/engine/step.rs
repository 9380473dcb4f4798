//! The order of a step, and the taking of many.

use bevy::ecs::prelude::*;
use bevy::ecs::schedule::{ScheduleLabel, SingleThreadedExecutor};

use super::entities::Announce;
use super::tables::{Engine, with_engine};
use super::time::step_of;
use super::{Fallible, FrameBudget, Run, Sim, advance, economy, mail, record};

/// The schedule of one simulation step. Its system sets are the [`Stage`]s, in order.
///
/// Add a system between two stages to act there in every step, and give it the condition [`stage_ended`].
/// While the schedule has none but the engine's, a tick of many steps runs it for the last alone, which is far faster.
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

    fn next(self) -> Self {
        Self::ALL[(self as usize + 1) % Self::ALL.len()]
    }
}

pub(super) fn schedule() -> Schedule {
    let mut schedule = Schedule::new(SimStep);
    schedule.set_executor(SingleThreadedExecutor::new());
    schedule.configure_sets((Stage::Advance, Stage::Gates, Stage::Flow, Stage::Settle, Stage::Record).chain());
    schedule.add_systems((
        advance::advance_to_next_step.in_set(Stage::Advance),
        economy::act_gates.in_set(Stage::Gates),
        economy::fire_nodes.in_set(Stage::Flow),
        economy::settle_values.in_set(Stage::Settle),
        record::record_step.in_set(Stage::Record),
    ));
    schedule
}

/// The stage that ended last in this run of [`SimStep`].
#[derive(Resource, Default)]
pub(super) struct EndedStage(Option<Stage>);

/// A run condition for a system that follows a stage: true once in each step, just after that stage.
///
/// Without it the system also runs when the stage has failed, or has been left half done for a [`FrameBudget`].
pub fn stage_ended(stage: Stage) -> impl SystemCondition<()> {
    IntoSystem::into_system(move |ended: Res<EndedStage>| ended.0 == Some(stage))
}

/// Takes this many steps, and tells whether there was time for them. A step that is under way counts as the first.
pub(super) fn take_steps(world: &mut World, steps: u64) -> bool {
    if steps == 0 || !world.resource::<Run>().is_running() {
        return true;
    }
    let budget = world.get_resource::<FrameBudget>();
    if budget.is_some_and(FrameBudget::is_spent) {
        return false;
    }
    let stopwatch = budget.map(FrameBudget::start);
    if let Some(wanted) = world.get_resource::<Announce>().copied() {
        with_engine(world, |engine| engine.sim().keep_journal(wanted));
    }
    let mut run = world.resource_mut::<Run>();
    let goal = run.step().saturating_add(steps);
    run.begin_turn(stopwatch);

    world.schedule_scope(SimStep, |world, schedule| go_towards(goal, world, schedule));

    let mut run = world.resource_mut::<Run>();
    let has_arrived = !run.is_running() || run.step() >= goal;
    if let (Some(stopwatch), Some(mut budget)) = (run.stopwatch.take(), world.get_resource_mut::<FrameBudget>()) {
        budget.charge(&stopwatch);
    }
    has_arrived
}

fn go_towards(goal: u64, world: &mut World, schedule: &mut Schedule) {
    // This counts systems that were added since the last tick. Running the schedule reports a fault in it.
    let has_guests = schedule.initialize(world).is_err() || schedule.systems_len() > Stage::ALL.len();
    while world.resource::<Run>().can_go_towards(goal) {
        let run = world.resource::<Run>();
        let next = run.step() + 1;
        if !run.is_mid_step() {
            mail::deliver(world);
            if next < goal && !has_guests {
                with_engine(world, |engine| engine.fast_forward(goal - 1));
                continue;
            }
        }
        world.resource_mut::<Run>().goal = next;
        schedule.run(world);
        // The app's own systems or conditions may have held a stage back, or started another run.
        if world.resource::<Run>().step() != next {
            return;
        }
    }
}

impl Run {
    /// Whether the engine stopped in the middle of a step, as it may for a [`FrameBudget`].
    pub fn is_mid_step(&self) -> bool {
        self.is_running() && (self.is_resuming || self.stage != Stage::Advance)
    }

    fn can_go_towards(&self, goal: u64) -> bool {
        let is_out_of_time = self.stopwatch.as_ref().is_some_and(|stopwatch| stopwatch.is_overdue());
        self.is_running() && self.step() < goal && !is_out_of_time
    }

    /// Counts the steps that an unfinished Advance has run through, and makes it end with the present one.
    fn suspend_advance(&mut self) {
        self.step = self.step.max(step_of(self.now).saturating_sub(1));
        self.wake();
    }
}

impl Engine<'_> {
    /// Does one stage, if it is the next. `work` is told whether the stage was begun before.
    pub(super) fn take_stage(&mut self, stage: Stage, work: impl Fn(&mut Sim, bool) -> Fallible) {
        if self.run.is_running() && self.run.stage == stage {
            self.drive(|sim| sim.take(stage, &work));
            self.ended.0 = (self.run.stage != stage).then_some(stage);
        } else {
            self.ended.0 = None;
        }
        if stage == Stage::Record && self.run.is_running() && !self.run.is_mid_step() {
            self.drive(|sim| sim.checkpoint());
        }
    }

    /// Takes whole steps without going back to the schedule, which would cost more than most steps do.
    fn fast_forward(&mut self, goal: u64) {
        self.run.goal = goal;
        self.drive(|sim| {
            loop {
                sim.take(Stage::Advance, |sim, is_resuming| sim.advance(is_resuming))?;
                sim.take(Stage::Gates, |sim, _| sim.gates_stage())?;
                sim.take(Stage::Flow, |sim, _| sim.flow_stage())?;
                sim.take(Stage::Settle, |sim, is_resuming| sim.settle_stage(is_resuming))?;
                sim.take(Stage::Record, |sim, _| sim.record_stage())?;
                if !sim.run.is_running() {
                    return Ok(());
                }
                sim.checkpoint()?;
                if sim.run.step >= goal {
                    return Ok(());
                }
            }
        });
    }
}

impl Sim<'_> {
    /// Does a stage if it is the next.
    #[inline(always)]
    fn take(&mut self, stage: Stage, work: impl FnOnce(&mut Sim, bool) -> Fallible) -> Fallible {
        if self.run.stage != stage {
            return Ok(());
        }
        let is_resuming = std::mem::replace(&mut self.run.is_resuming, true);
        if let Err(halt) = work(self, is_resuming) {
            if stage == Stage::Advance && self.run.is_running() && self.run.growth.is_none() {
                self.run.suspend_advance();
            }
            return Err(halt);
        }
        self.run.stage = stage.next();
        self.run.is_resuming = false;
        Ok(())
    }
}
