//! Objects, which live in rows that are used again.

use smol_str::SmolStr;

use super::GroupId;
use super::family::FamilyId;
use super::relatives::Ring;
use super::stop::Stop;
use crate::engine::event::Generation;
use crate::engine::time::{self, Ticks};
use crate::formula::{Key, Value};
use crate::model::{BlockId, FieldId, ObjectId};

/// Up to this many fields are simply searched in order.
pub(super) const FEW_FIELDS: usize = 16;

/// An object, or a row that is ready to be one.
#[derive(Default)]
#[repr(align(64))]
pub(in crate::engine) struct ObjectRow {
    /// Counted from 1, and 0 while the row is not in use.
    pub(in crate::engine) number: u64,
    pub(in crate::engine) born: Ticks,
    /// Its total wait for resources.
    pub(in crate::engine) waited: Ticks,
    /// When it began to wait, or to be served.
    pub(in crate::engine) since: Ticks,
    /// When its delay or its service ends, or how long that still takes if it is suspended.
    pub(in crate::engine) due: Ticks,
    /// The block that it entered last.
    pub(in crate::engine) block: BlockId,
    pub(in crate::engine) generation: Generation,
    /// How many blocks it had passed at the instant `since`.
    pub(super) hops: u32,
    pub(in crate::engine) waiting: Waiting,
    /// Whether it waits for units that an interruption took from it or from a member.
    pub(in crate::engine) is_stopped: bool,
    pub(super) holding: Holding,
    /// What `belongings` may hold. The box itself is kept for the row's next object.
    filled: Filled,
    belongings: Option<Box<Belongings>>,
}

/// How much of an object's belongings is in use, which spares most objects a look at the rest.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Filled {
    #[default]
    Nothing,
    Fields,
    Anything,
}

/// Whether an object has claims on resources.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Holding {
    #[default]
    Nothing,
    Units,
    /// Among them are those of a blocking service that is over.
    Blocking,
}

/// What an object at rest waits for.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(in crate::engine) enum Waiting {
    /// It is on the move, or would be if it were not stopped.
    #[default]
    Nothing,
    /// The end of its delay or service, or of its time as a message.
    Time,
    Units,
    /// Units, or else the end of its patience.
    UnitsOrTimeout,
    /// A place in the next station, while it keeps the units of the last.
    Blocked,
    /// The condition of a `Hold`, or else the end of its patience.
    ConditionOrTimeout,
    /// It is stopped in the middle of a delay or a service.
    Suspended,
    /// It is stopped, and has the units for a service that has not begun.
    Start,
    /// A `Hold`, a `Join` or a `Batch`.
    Others,
    /// The batch that it is in.
    Carried,
}

impl Waiting {
    pub fn is_in_line(self) -> bool {
        matches!(self, Self::Units | Self::UnitsOrTimeout | Self::Blocked)
    }
}

/// What only some objects have.
#[derive(Default)]
pub(in crate::engine) struct Belongings {
    fields: Vec<(FieldId, Value)>,
    pub stamps: Vec<(BlockId, Ticks)>,
    pub members: Vec<ObjectId>,
    /// The batch that it is in, while it is carried.
    pub batch: ObjectId,
    /// Its innermost family.
    pub(super) family: Option<FamilyId>,
    pub(super) ring: Option<Ring>,
    pub(super) stop: Stop,
    /// The key for which its service needs its machine set up.
    pub(super) setup_key: Option<(Key, Value)>,
    /// Its value of `by` in the `Hold` where its patience runs.
    pub(super) hold_group: Option<GroupId>,
    /// Its total wait in blocks with `track_wait`.
    pub tracked_wait: Ticks,
    /// The agent that it is sent to, where that is not written in the `Exit`.
    pub address: Option<SmolStr>,
}

impl ObjectRow {
    /// When it was made, in steps.
    pub fn born(&self) -> f64 {
        time::steps(self.born)
    }

    /// What it has besides its fields, if anything.
    #[inline]
    pub(in crate::engine) fn belongings(&self) -> Option<&Belongings> {
        if self.filled == Filled::Anything {
            self.belongings.as_deref()
        } else {
            None
        }
    }

    /// Whether it holds a resource, or is a batch.
    #[inline]
    pub(super) fn is_loaded(&self) -> bool {
        self.holding != Holding::Nothing || self.is_batch()
    }

    #[inline]
    pub(super) fn is_batch(&self) -> bool {
        self.belongings()
            .is_some_and(|belongings| !belongings.members.is_empty())
    }

    #[inline]
    pub(super) fn family(&self) -> Option<FamilyId> {
        self.belongings()?.family
    }

    #[inline]
    pub(super) fn belongings_mut(&mut self) -> &mut Belongings {
        self.filled = Filled::Anything;
        self.belongings.get_or_insert_with(new_belongings)
    }

    #[inline]
    pub(super) fn fields_mut(&mut self) -> &mut Vec<(FieldId, Value)> {
        self.filled = self.filled.max(Filled::Fields);
        &mut self.belongings.get_or_insert_with(new_belongings).fields
    }

    #[inline]
    pub(in crate::engine) fn field(&self, id: FieldId) -> Option<&Value> {
        let fields = self.fields();
        if fields.len() > FEW_FIELDS {
            return Some(&fields[place_among_many(fields, id)?].1);
        }
        fields.iter().find(|field| field.0 == id).map(|field| &field.1)
    }

    /// A field that holds a finite number.
    #[inline(always)]
    pub(in crate::engine) fn number_in(&self, id: FieldId) -> Option<f64> {
        if let Some(&Value::Number(number)) = self.field(id) {
            number.is_finite().then_some(number)
        } else {
            None
        }
    }

    #[inline]
    pub(in crate::engine) fn fields(&self) -> &[(FieldId, Value)] {
        self.belongings.as_ref().map_or(&[], |belongings| &belongings.fields)
    }

    #[inline]
    pub(super) fn set_field(&mut self, id: FieldId, value: Value) {
        let fields = self.fields_mut();
        if fields.len() < fields.capacity().min(FEW_FIELDS) && fields.iter().all(|field| field.0 != id) {
            return fields.push((id, value));
        }
        put_field(fields, id, value);
    }

    /// Gives a field the value that it had before, or takes it off if it had none.
    pub(super) fn put_back_field(&mut self, id: FieldId, before: Option<Value>) {
        match before {
            Some(value) => self.set_field(id, value),
            None => self.remove_field(id),
        }
    }

    pub(super) fn remove_field(&mut self, id: FieldId) {
        self.fields_mut().retain(|field| field.0 != id);
    }

    #[inline(always)]
    pub(in crate::engine) fn is_blocking(&self) -> bool {
        self.holding == Holding::Blocking
    }

    /// Makes the events that name this object harmless.
    #[inline]
    pub(super) fn move_on(&mut self) {
        self.generation = self.generation.wrapping_add(1);
    }

    #[inline]
    pub(super) fn clear(&mut self) {
        self.number = 0;
        self.waiting = Waiting::Nothing;
        self.is_stopped = false;
        self.holding = Holding::Nothing;
        if self.filled != Filled::Nothing {
            self.clear_belongings();
        }
    }

    #[inline(never)]
    fn clear_belongings(&mut self) {
        let filled = std::mem::take(&mut self.filled);
        let Some(belongings) = &mut self.belongings else { return };
        // Numbers need no dropping, which a call for each would find out.
        while let Some(field) = belongings.fields.pop() {
            if matches!(field.1, Value::Number(_) | Value::Bool(_)) {
                std::mem::forget(field);
            }
        }
        if filled == Filled::Anything {
            belongings.stamps.clear();
            belongings.members.clear();
            belongings.family = None;
            belongings.ring = None;
            belongings.stop = Stop::default();
            belongings.tracked_wait = 0;
            belongings.address = None;
        }
    }
}

/// Where a field stands. Those that one `set` gives have ids in a row, so it looks first where that would put it.
#[inline(never)]
fn place_among_many(fields: &[(FieldId, Value)], id: FieldId) -> Option<usize> {
    let from_last = fields.last()?.0.0.wrapping_sub(id.0) as usize;
    let from_first = id.0.wrapping_sub(fields[0].0.0) as usize;
    let guesses = [from_first, (fields.len() - 1).wrapping_sub(from_last)].into_iter();
    let mut places = guesses.chain(0..fields.len());
    places.find(|place| fields.get(*place).is_some_and(|field| field.0 == id))
}

#[inline(never)]
fn put_field(fields: &mut Vec<(FieldId, Value)>, id: FieldId, value: Value) {
    if let Some(place) = place_among_many(fields, id) {
        fields[place].1 = value;
        return;
    }
    // Most objects have a field or two, and there may be millions of them.
    if fields.len() < 4 {
        fields.reserve_exact(1);
    }
    fields.push((id, value));
}

#[cold]
fn new_belongings() -> Box<Belongings> {
    Box::default()
}
