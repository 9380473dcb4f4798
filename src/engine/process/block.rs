//! The state and the measures of a block.

use bevy::platform::collections::HashMap;
use indexmap::IndexMap;
use smol_str::SmolStr;

use super::GroupId;
use super::assembly::WaitingParts;
use super::batch::OpenBatches;
use super::hold_line::HoldLine;
use super::resource::Entrance;
use super::source::Clock;
use super::split_join::WaitingFamilies;
use crate::engine::event::Generation;
use crate::engine::measures::{Level, Tally, Values};
use crate::engine::time::Ticks;
use crate::engine::{Fallible, Sim};
use crate::formula::{Expr, Value};
use crate::model::{Action, BlockId, BlockSpec, Formula, ObjectId, Read, TallyKind};

const MAX_GROUPS: usize = 1000;

/// A block of any kind. All have the same fields, so that they share one table.
#[derive(Default)]
#[repr(C)]
pub(in crate::engine) struct BlockRow {
    pub(in crate::engine) all: Group,
    /// Not kept by some services; see [`Sim::inside_of`].
    pub(in crate::engine) inside: Level,
    pub(in crate::engine) queue: Level,
    /// Tells a source's next arrival from those that were overtaken.
    pub(in crate::engine) generation: Generation,
    /// How many of its queue wait to get back what an interruption took.
    pub(super) victims: u32,
    /// The objects whose service here is over, and that keep its units.
    pub(in crate::engine) blocked: Level,
    pub(super) clock: Clock,
    pub(in crate::engine) details: Option<Box<Details>>,
}

/// The measures that `by` keeps apart.
#[derive(Default)]
pub(in crate::engine) struct Group {
    pub count: u64,
    pub tallies: [Tally; 2],
    pub counts: Counts,
    /// The times of its changeovers.
    pub setups: Option<Box<Tally>>,
    /// What a `Record` has recorded.
    pub values: Option<Box<Values>>,
}

/// What only some blocks have.
#[derive(Default)]
pub(in crate::engine) struct Details {
    pub groups: IndexMap<SmolStr, Group, bevy::platform::hash::FixedHasher>,
    /// The places in `groups` of numbers, by their bits, which spares writing each out as a name.
    numbered_groups: HashMap<u64, u16>,
    /// The lists of `process_data`.
    pub through_times: Vec<f64>,
    pub waits: Vec<f64>,
    pub(super) hold: HoldLine,
    pub(super) families: WaitingFamilies,
    pub(super) parts: WaitingParts,
    pub(super) batches: OpenBatches,
    pub(super) entrance: Entrance,
}

#[derive(Clone, Copy, Default)]
pub(in crate::engine) struct Counts {
    pub balked: u64,
    pub interrupted: u64,
    pub in_time: u64,
    pub undelivered: u64,
}

impl BlockRow {
    #[inline]
    pub(super) fn details(&mut self) -> &mut Details {
        self.details.get_or_insert_with(new_details)
    }

    pub(in crate::engine) fn reset(&mut self, spec: &BlockSpec, now: Ticks) {
        self.details = None;
        self.inside.restart(0.0, now);
        self.queue.restart(0.0, now);
        self.blocked.restart(0.0, now);
        self.victims = 0;
        if matches!(spec.action, Action::Source(_)) {
            self.clock = Clock::default();
        }
        self.all.clear();
    }

    pub(in crate::engine) fn clear_measures(&mut self, now: Ticks) {
        self.all.clear();
        self.inside.clear(now);
        self.queue.clear(now);
        self.blocked.clear(now);
        if let Some(details) = &mut self.details {
            details.groups.values_mut().for_each(Group::clear);
            details.through_times.clear();
            details.waits.clear();
        }
    }

    /// Counts an object that leaves, also under its value of `by`.
    #[inline]
    pub(super) fn count_one(&mut self, group: Option<GroupId>) {
        self.change_groups(group, |group| group.count += 1);
    }

    /// Adds a time to one of the block's tallies, also under a value of `by`.
    #[inline(always)]
    pub(super) fn observe(&mut self, group: Option<GroupId>, kind: TallyKind, time: Ticks) {
        self.change_groups(
            group,
            #[inline(always)]
            |group| group.tally_mut(kind).record(time),
        );
    }

    /// Adds one to one of its counts, also under a value of `by`.
    #[inline(always)]
    pub(super) fn count(&mut self, group: Option<GroupId>, count: impl Fn(&mut Counts) -> &mut u64) {
        self.change_groups(group, |group| *count(&mut group.counts) += 1);
    }

    pub(super) fn observe_setup(&mut self, group: Option<GroupId>, time: Ticks) {
        self.change_groups(group, |group| group.setups.get_or_insert_default().record(time));
    }

    pub(super) fn record(&mut self, group: Option<GroupId>, value: f64) {
        self.change_groups(group, |group| group.values.get_or_insert_default().record(value));
    }

    /// Changes the measures of the whole block, and those of a value of `by`.
    #[inline(always)]
    fn change_groups(&mut self, group: Option<GroupId>, change: impl Fn(&mut Group)) {
        change(&mut self.all);
        if let Some(group) = group {
            change(self.group(group));
        }
    }

    /// Whether any blocked object waits to be let in.
    pub(in crate::engine) fn has_blocked_at_entrance(&self) -> bool {
        self.details
            .as_ref()
            .is_some_and(|details| !details.entrance.is_empty())
    }

    #[cold]
    fn group(&mut self, group: u16) -> &mut Group {
        &mut self.details().groups[usize::from(group)]
    }
}

#[cold]
fn new_details() -> Box<Details> {
    Box::default()
}

impl Group {
    /// One of the two tallies of times that every block has.
    #[inline(always)]
    pub fn tally(&self, kind: TallyKind) -> &Tally {
        &self.tallies[kind.slot()]
    }

    #[inline(always)]
    pub fn tally_mut(&mut self, kind: TallyKind) -> &mut Tally {
        &mut self.tallies[kind.slot()]
    }

    /// How many objects have started, given up or been turned away.
    pub fn decided(&self) -> u64 {
        self.tallies.iter().map(Tally::count).sum::<u64>() + self.counts.balked
    }

    fn clear(&mut self) {
        self.count = 0;
        self.tallies.iter_mut().for_each(Tally::clear);
        self.counts = Counts::default();
        self.setups = None;
        self.values = None;
    }
}

impl Sim<'_> {
    pub(in crate::engine) fn inside_of(&self, block: BlockId) -> &Level {
        match self.seize_spec(block).and_then(|spec| spec.inside_is_busy_of) {
            Some(resource) => &self.resources[resource].busy,
            None => &self.blocks[block].inside,
        }
    }

    /// The place of an object's value of `by` among those that the block has seen.
    #[inline(always)]
    pub(super) fn group_of(&mut self, id: ObjectId, block: BlockId, by: Option<&Formula>) -> Fallible<Option<GroupId>> {
        let Some(by) = by else { return Ok(None) };
        if let Expr::Read(Read::Field(field)) = by.expr
            && let Some(number) = self.objects[id].number_in(field)
            && let Some(group) = self.blocks[block].details().numbered_groups.get(&number.to_bits())
        {
            return Ok(Some(*group));
        }
        self.reborrow().find_group(id, block, by).map(Some)
    }

    fn find_group(&mut self, id: ObjectId, block: BlockId, by: &Formula) -> Fallible<u16> {
        if let Expr::Read(Read::Field(field)) = by.expr
            && let Some(Value::Text(name)) = self.objects[id].field(field)
            && let Some(index) = self.blocks[block].details().groups.get_index_of(name)
        {
            return Ok(index as u16);
        }
        let is_worked_out = matches!(by.expr, Expr::Call(..) | Expr::Binary(..) | Expr::Chain(..));
        let value = match is_worked_out && by.expr.is_single_number() && !by.expr.is_truth() {
            true => Value::Number(self.number(by, id)?),
            false => self.value(by, id)?,
        };
        let BlockRow { all, details, .. } = &mut self.blocks[block];
        let details = details.get_or_insert_with(new_details);
        let bits = if let Value::Number(number) = value {
            Some(number.to_bits())
        } else {
            None
        };
        if let Some(index) = bits.and_then(|bits| details.numbered_groups.get(&bits)) {
            return Ok(*index);
        }
        let name = value.as_name();
        if let Some(index) = details.groups.get_index_of(&name) {
            details.numbered_groups.extend(bits.map(|bits| (bits, index as u16)));
            return Ok(index as u16);
        }
        if bits.is_none() && self.model.is_measure_word(block.into(), &name) {
            let cause = format!("the value '{name}' is also the word of one of this block's measures; choose another");
            return Err(self.fail_at(by.site, &cause));
        }
        let index = details.groups.len();
        if index >= MAX_GROUPS {
            return Err(self.fail_at(by.site, "there are more values than the limit of 1,000"));
        }
        let group = details.groups.entry(name).or_default();
        for (tally, whole) in group.tallies.iter_mut().zip(&all.tallies) {
            tally.is_only_summed = whole.is_only_summed;
        }
        details.numbered_groups.extend(bits.map(|bits| (bits, index as u16)));
        Ok(index as u16)
    }
}
