//! Moves an object from block to block until it must wait. This is the one place where a block's kind is matched.

use super::{Waiting, Work};
use crate::engine::event::EventKind;
use crate::engine::time::{Ticks, later};
use crate::engine::{Fallible, Happening, Sim};
use crate::formula::{Value, weighted_index};
use crate::model::{Action, BlockId, BlockSpec, Formula, ObjectId, Term, Test};

const MAX_HOPS: u32 = 1_000_000;
/// The last hops before the limit are noted, to name the loop's blocks.
const NOTED_HOPS: u32 = 1_000;

/// Where an object goes from a block, or [`STAYS`].
pub(super) type Onward = Fallible<BlockId>;
pub(super) const STAYS: Onward = Ok(BlockId::NONE);

/// An object that is about to enter a block.
#[derive(Clone, Copy)]
pub(in crate::engine) struct Trip {
    pub(super) id: ObjectId,
    pub(super) block: BlockId,
    /// How many blocks it has already passed at this instant.
    pub(super) hops: u32,
}

impl Trip {
    #[inline]
    pub(super) fn new(id: ObjectId, block: BlockId) -> Self {
        Self { id, block, hops: 0 }
    }
}

impl Sim<'_> {
    /// Makes a move, and all that follow from it at this instant.
    #[inline(always)]
    pub(in crate::engine) fn travel(&mut self, mut trip: Trip) -> Fallible {
        loop {
            self.pass_blocks(trip)?;
            if !self.run.stale.is_unsettled {
                return Ok(());
            }
            let Some(next) = self.next_trip()? else { return Ok(()) };
            trip = next;
        }
    }

    /// As [`Self::travel`], for callers that are too rare to have a copy of it.
    #[inline(never)]
    pub(in crate::engine) fn travel_rarely(&mut self, trip: Trip) -> Fallible {
        self.travel(trip)
    }

    #[inline(always)]
    fn pass_blocks(
        &mut self,
        Trip {
            id,
            mut block,
            mut hops,
        }: Trip,
    ) -> Fallible {
        while block != BlockId::NONE {
            hops += 1;
            if self.run.stale.is_behind {
                self.reborrow().catch_up()?;
            }
            if self.objects[id].is_stopped {
                self.reborrow().put_off(id, Work::Enter(id, block));
                break;
            }
            block = if self.objects[id].is_blocking() {
                self.reborrow().pass_as_blocker(id, block, hops)?
            } else {
                self.pass_block(id, block, hops)?
            };
        }
        self.objects[id].hops = hops;
        Ok(())
    }

    #[inline(always)]
    fn pass_block(&mut self, id: ObjectId, block: BlockId, hops: u32) -> Onward {
        let spec = &self.specs.blocks[block];
        if self.is_observed || spec.is_side_exit || hops > MAX_HOPS - NOTED_HOPS {
            self.reborrow().note_entry(id, block, hops)?;
        }
        self.run.process.last_move = self.run.now;
        let from = std::mem::replace(&mut self.objects[id].block, block);
        let next = self.enter(id, from, block, spec)?;
        self.notify(&spec.watchers);
        Ok(next)
    }

    /// Moves an object that still keeps the units of a blocking service.
    #[cold]
    #[inline(never)]
    fn pass_as_blocker(&mut self, id: ObjectId, block: BlockId, hops: u32) -> Onward {
        let action = &self.specs.blocks[block].action;
        let kept_units = self.before_blocker_enters(id, action)?;
        let next = self.pass_block(id, block, hops)?;
        if let Some(kept) = kept_units {
            self.after_blocker_entered(id, action, kept)?;
        }
        Ok(next)
    }

    #[cold]
    fn note_entry(&mut self, id: ObjectId, block: BlockId, hops: u32) -> Fallible {
        self.show_object(id, |number| Happening::Entered(number, block.into()));
        if self.specs.blocks[block].is_side_exit {
            self.release_relatives(id, block);
        }
        if hops > MAX_HOPS - NOTED_HOPS {
            self.run.process.suspects.insert(block);
        }
        if hops <= MAX_HOPS {
            return Ok(());
        }
        let names: Vec<_> = self
            .run
            .process
            .suspects
            .iter()
            .take(30)
            .map(|id| self.model.name(*id))
            .collect();
        let cause = format!(
            "an object passed the limit of 1,000,000 blocks with no time going by, in the loop `{}`; let something in it take time",
            names.join("` → `")
        );
        Err(self.fail(block, cause))
    }

    #[inline(always)]
    fn enter(&mut self, id: ObjectId, from: BlockId, block: BlockId, spec: &BlockSpec) -> Onward {
        match &spec.action {
            Action::Seize(seize) => self.request(id, block, seize),
            Action::Sink(sink) => self.sink(id, block, sink),
            Action::Delay(time) => {
                let time = self.time_of(time, id)?;
                self.delay(id, block, spec.next, time)
            }
            _ => self.enter_other(id, from, block, spec),
        }
    }

    #[inline(always)]
    pub(super) fn delay(&mut self, id: ObjectId, block: BlockId, next: BlockId, time: Ticks) -> Onward {
        if time == 0 {
            return self.pass(block, next);
        }
        self.blocks[block].inside.add(1.0, self.run.now);
        self.wait_for(id, block, time);
        STAYS
    }

    #[inline(always)]
    fn enter_other(&mut self, id: ObjectId, from: BlockId, block: BlockId, spec: &BlockSpec) -> Onward {
        let mut next = spec.next;
        match &spec.action {
            Action::Exit(exit) => return self.reborrow().exit(id, block, exit),
            Action::Hold(hold) => return self.reborrow().hold(id, block, hold),
            Action::PacedDelay(delay) => return self.reborrow().paced_delay(id, block, delay),
            Action::Split { copies, .. } => return self.reborrow().split(id, block, copies),
            Action::Join(count) => return self.reborrow().join(id, block, count),
            Action::Assemble(assembly) => return self.reborrow().assemble(id, from, block, assembly),
            Action::Gather(gather) => return self.reborrow().gather(id, block, gather),
            Action::Cancel(_) => return self.reborrow().begin_cancelling(id, block),
            Action::Record(record) => return self.reborrow().record(id, block, record),
            Action::Batch(batch) => return self.reborrow().batch(id, block, batch),
            Action::External => return self.reborrow().wait_for_app(id, block),
            Action::Unbatch => return self.reborrow().unbatch(id, block),
            Action::Release(resources) => self.reborrow().release(id, block, resources)?,
            Action::Assign(set) => self.assign(id, set)?,
            Action::Stamp => self.stamp(id, block),
            Action::Elapsed { start } => self.record_elapsed(id, block, *start),
            Action::Select { test, otherwise } => next = if self.passes(id, test)? { next } else { *otherwise },
            Action::Weights { cases, fixed, stream } => {
                next = match fixed {
                    Some(weights) => cases[weights.draw(&mut self.run.streams[*stream as usize])].1,
                    None => self.reborrow().draw_case(id, block, cases, *stream)?,
                }
            }
            Action::Choose(choose) => {
                // Nobody sees this block, so the member takes the object to have come straight from the one before.
                self.objects[id].block = from;
                next = self.reborrow().choose_member(id, block, choose)?;
            }
            Action::Cases(cases) => {
                for (when, way) in cases {
                    if self.number(when, id)? != 0.0 {
                        return self.pass(block, *way);
                    }
                }
            }
            Action::Enter | Action::Source(_) | Action::Seize(_) | Action::Sink(_) | Action::Delay(_) => {}
        }
        self.pass(block, next)
    }

    #[inline]
    pub(super) fn pass(&mut self, block: BlockId, next: BlockId) -> Onward {
        self.blocks[block].all.count += 1;
        Ok(next)
    }

    /// Lets the registers that follow a block catch up with it, before one of its formulas reads them.
    #[inline(always)]
    pub(super) fn refresh_registers(&mut self, block: BlockId) -> Fallible {
        if self.is_watched {
            self.mark(&self.specs.blocks[block].watchers);
            if !self.run.stale.followers.is_empty() {
                self.reborrow().follow()?;
            }
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn time_of(&mut self, time: &Term, id: ObjectId) -> Fallible<Ticks> {
        match time {
            Term::Formula(formula) => self.duration(formula, id),
            Term::Script(script) => self.reborrow().script_time(*script, id),
        }
    }

    #[inline(always)]
    pub(super) fn rest_in(&mut self, id: ObjectId, block: BlockId, waiting: Waiting) {
        let object = &mut self.objects[id];
        object.block = block;
        object.since = self.run.now;
        object.waiting = waiting;
    }

    #[inline(always)]
    pub(super) fn wait_for(&mut self, id: ObjectId, block: BlockId, time: Ticks) {
        self.rest_in(id, block, Waiting::Time);
        self.objects[id].due = self.schedule(
            later(self.run.now, time),
            EventKind::End,
            id.0,
            self.objects[id].generation,
        );
    }

    /// Ends an object's delay or service.
    #[inline(always)]
    pub(in crate::engine) fn end_wait(&mut self, id: ObjectId) -> Fallible<Trip> {
        Ok(Trip::new(id, self.leave_timed_block(id)?))
    }

    #[inline(always)]
    pub(super) fn leave_timed_block(&mut self, id: ObjectId) -> Onward {
        let block = self.objects[id].block;
        let spec = &self.specs.blocks[block];
        self.objects[id].waiting = Waiting::Nothing;
        if let Action::Seize(seize) = &spec.action {
            return self.end_service(id, block, seize);
        }
        let state = &mut self.blocks[block];
        state.inside.add(-1.0, self.run.now);
        state.all.count += 1;
        self.notify(&spec.watchers);
        Ok(spec.next)
    }

    #[inline(always)]
    fn passes(&mut self, id: ObjectId, test: &Test) -> Fallible<bool> {
        match test {
            Test::Term(Term::Formula(formula)) => Ok(self.number(formula, id)? != 0.0),
            Test::Term(Term::Script(script)) => self.reborrow().script_condition(*script, id),
            Test::Field { field, remove } => {
                let object = &mut self.objects[id];
                let is_true = object.field(*field).is_some_and(Value::is_truthy);
                if *remove {
                    object.remove_field(*field);
                }
                Ok(is_true)
            }
        }
    }

    fn draw_case(&mut self, id: ObjectId, block: BlockId, cases: &[(Formula, BlockId)], stream: u32) -> Onward {
        let mut weights = smallvec::SmallVec::<[f64; 8]>::new();
        for (weight, _) in cases {
            weights.push(self.number(weight, id)?);
        }
        match weighted_index(weights.iter().copied(), &mut self.run.streams[stream as usize]) {
            Ok(index) => Ok(cases[index].1),
            Err(fault) => Err(self.fail(block, format!("{}, but they are {weights:?}", fault.message()))),
        }
    }
}
