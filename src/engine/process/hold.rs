//! The `Hold` block.

use super::hold_line::{ANY, Class, Range, Waiter};
use super::patience::Patience;
use super::resource::Priority;
use super::travel::{Onward, STAYS};
use super::{BlockRow, GroupId, Waiting, Work};
use crate::engine::time::Ticks;
use crate::engine::{Fallible, Sim};
use crate::formula::Key;
use crate::model::{Action, Addend, BlockId, HoldSpec, ObjectId, TallyKind};

/// The share of its terms' size by which a sum may be off once they have changed sides.
const ROUNDING: f64 = 1e-9;
/// Sums of whole numbers below this are exact.
const EXACT_BELOW: f64 = 1e15;

impl BlockRow {
    /// Notes that it has been told of a change in one of its subjects, and must ask again to be told of the next.
    pub(in crate::engine) fn stop_listening(&mut self, subject: usize) {
        self.details().hold.is_listening[subject] = false;
    }

    /// Forgets which of its objects have been tested, and tells whether any wait.
    pub(in crate::engine) fn retest_hold(&mut self) -> bool {
        let Some(details) = self.details.as_mut().filter(|details| !details.hold.is_empty()) else {
            return false;
        };
        details.hold.begin_round();
        true
    }
}

impl Sim<'_> {
    pub(super) fn hold(&mut self, id: ObjectId, block: BlockId, spec: &HoldSpec) -> Onward {
        let priority = spec
            .priority
            .as_ref()
            .map_or(Ok(0.0), |priority| self.number(priority, id))?;
        let group = self.group_of(id, block, spec.waiting.by.as_ref())?;
        let patience = self.draw_patience(id, &spec.waiting)?;
        self.blocks[block].inside.add(1.0, self.run.now);
        self.refresh_registers(block)?;
        self.follow()?;
        // After a change, those who already wait are tested first.
        let is_behind_others = self.run.stale.holds.contains(block.0) && !self.blocks[block].details().hold.is_empty();
        if !is_behind_others {
            if self.number(&spec.until, id)? != 0.0 {
                self.let_through(id, block, spec, group, 0)?;
                self.blocks[block].count_one(group);
                return Ok(self.specs.blocks[block].next);
            }
            if let Some(Patience { time: 0, way }) = patience {
                self.blocks[block].inside.add(-1.0, self.run.now);
                self.count_reneging(id, block, group, 0);
                return Ok(way);
            }
        }
        let keys = std::array::from_fn(|place| {
            let key = spec.thresholds.get(place);
            key.and_then(|own| self.sum_of(&own.key, own.is_rearranged, id))
                .unwrap_or(ANY)
        });
        let class = self.class_of(id, spec);
        self.listen(block, spec);
        let waiter = Waiter {
            object: id,
            generation: self.objects[id].generation,
            group,
        };
        let is_waiting = |waiter: &Waiter| self.objects[waiter.object].generation == waiter.generation;
        self.blocks[block]
            .details()
            .hold
            .push(Priority::new(priority), waiter, keys, class.as_deref(), is_waiting);
        self.rest_in(id, block, Waiting::Others);
        self.start_patience(id, patience);
        if patience.is_some() && group.is_some() {
            self.objects[id].belongings_mut().hold_group = group;
        }
        STAYS
    }

    /// Asks to be told when anything that the condition reads changes next.
    fn listen(&mut self, block: BlockId, spec: &HoldSpec) {
        let is_listening = &mut self.blocks[block].details().hold.is_listening;
        is_listening.resize(spec.subjects.len(), false);
        let listeners = &mut self.run.stale.listeners;
        listeners.resize_with(listeners.len().max(self.model.held_on.len()), Vec::new);
        for (place, subject) in spec.subjects.iter().enumerate() {
            if !std::mem::replace(&mut is_listening[place], true) {
                listeners[*subject as usize].push((block, place));
            }
        }
    }

    /// The values of the fields that the condition reads, unless one is more than text or a number.
    fn class_of(&self, id: ObjectId, spec: &HoldSpec) -> Option<Class> {
        let key = |field: &_| self.objects[id].field(*field).map_or(Some(Key::None), Key::of);
        spec.has_classes.then(|| spec.fields.iter().map(key).collect())?
    }

    /// The range in which one side of a threshold lies, if it can be worked out.
    fn sum_of(&mut self, terms: &[Addend], is_rearranged: bool, id: ObjectId) -> Option<Range> {
        let (mut sum, mut size, mut are_whole) = (0.0, 0.0, true);
        for (sign, term) in terms {
            let number = self.try_number(term, id)?;
            sum += sign * number;
            size += number.abs();
            are_whole &= number as i64 as f64 == number;
        }
        let is_exact = !is_rearranged || are_whole && size < EXACT_BELOW;
        let error = if is_exact { 0.0 } else { ROUNDING * (size + 1.0) };
        sum.is_finite().then_some([sum - error, sum + error])
    }

    fn let_through(
        &mut self,
        id: ObjectId,
        block: BlockId,
        spec: &HoldSpec,
        group: Option<GroupId>,
        wait: Ticks,
    ) -> Fallible {
        self.blocks[block].inside.add(-1.0, self.run.now);
        self.blocks[block].observe(group, TallyKind::Wait, wait);
        self.judge_wait(id, block, group, spec.waiting.within.as_ref(), wait)
    }

    /// Counts out an object whose patience has run out. Its place in line is dropped when it is next looked at.
    pub(super) fn leave_hold(&mut self, id: ObjectId, block: BlockId) {
        self.blocks[block].details().hold.count_out();
        let has_groups = !self.blocks[block].details().groups.is_empty();
        let object = &mut self.objects[id];
        let group = has_groups.then(|| object.belongings_mut().hold_group).flatten();
        let wait = self.run.now - object.since;
        object.waiting = Waiting::Nothing;
        self.blocks[block].inside.add(-1.0, self.run.now);
        self.count_reneging(id, block, group, wait);
        self.notify(&self.specs.blocks[block].watchers);
    }

    /// Lets the first object through for which the condition is true, and comes back for the next.
    pub(in crate::engine) fn test_hold(&mut self, block: BlockId) -> Fallible<Option<Work>> {
        let Action::Hold(spec) = &self.specs.blocks[block].action else {
            return Ok(None);
        };
        self.listen(block, spec);
        if (spec.gates.iter()).any(|gate| self.try_number(gate, ObjectId::NONE) == Some(0.0)) {
            return Ok(None);
        }
        let tests = std::array::from_fn(|place| {
            let own = spec.thresholds.get(place)?;
            Some((own.op, self.sum_of(&own.bound, own.is_rearranged, ObjectId::NONE)?))
        });
        while let Some((position, waiter)) = self.blocks[block].details().hold.next_to_test(&tests) {
            let id = waiter.object;
            if self.objects[id].generation != waiter.generation {
                self.blocks[block].details().hold.remove(position);
            } else if self.objects[id].is_stopped {
                self.blocks[block].details().hold.pass_over(position);
            } else if self.number(&spec.until, id)? != 0.0 {
                self.blocks[block].details().hold.remove(position);
                self.blocks[block].details().hold.count_out();
                self.stop_patience(id);
                self.let_through(id, block, spec, waiter.group, self.run.now - self.objects[id].since)?;
                self.run.stale.holds.insert(block.0);
                return Ok(Some(Work::Leave(id, waiter.group)));
            } else if spec.fields.is_empty() {
                break;
            }
        }
        Ok(None)
    }
}
