//! Objects, which live in a pool of entities.

use bevy::ecs::component::Component;
use smol_str::SmolStr;

use super::family::FamilyId;
use super::stop::Stop;
use crate::engine::event::Generation;
use crate::engine::time::{self, Ticks};
use crate::formula::Value;
use crate::model::{BlockId, ElementId, FieldId, ObjectId};

/// An object, or a pooled entity that is ready to be one.
#[derive(Component, Default)]
#[repr(align(64))]
pub struct Object {
    /// Counted from 1, and 0 while the entity is not in use.
    pub(in crate::engine) number: u64,
    pub(in crate::engine) born: Ticks,
    /// Its total wait for resources.
    pub(in crate::engine) waited: Ticks,
    /// When it began to wait, or to be served.
    pub(in crate::engine) since: Ticks,
    /// When its delay or its service ends, or how long that still takes if it is suspended.
    pub(in crate::engine) due: Ticks,
    /// Where it last came to rest.
    pub(in crate::engine) block: BlockId,
    pub(in crate::engine) generation: Generation,
    /// How many blocks it had passed at the instant `since`.
    pub(super) hops: u32,
    pub(in crate::engine) waiting: Waiting,
    /// Whether it waits for units that an interruption took from it or from a member.
    pub(in crate::engine) is_stopped: bool,
    pub(super) has_claims: bool,
    /// Whether `cargo` may hold anything. The box itself is kept for the row's next object.
    has_cargo: bool,
    cargo: Option<Box<Cargo>>,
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
        matches!(self, Self::Units | Self::UnitsOrTimeout)
    }
}

/// What only some objects have.
#[derive(Default)]
pub(in crate::engine) struct Cargo {
    pub fields: Vec<(FieldId, Value)>,
    pub stamps: Vec<(BlockId, Ticks)>,
    pub members: Vec<ObjectId>,
    /// The batch that it is in, while it is carried.
    pub batch: ObjectId,
    /// Its innermost family.
    pub(super) family: Option<FamilyId>,
    pub(super) stop: Stop,
    /// Its total wait in blocks with `track_wait`.
    pub tracked_wait: Ticks,
    /// The agent that it is sent to, where that is not written in the `Exit`.
    pub address: Option<SmolStr>,
}

impl Object {
    /// The object's number, counted from 1, or none while the entity is not in use.
    pub fn number(&self) -> Option<u64> {
        (self.number != 0).then_some(self.number)
    }

    /// The block that it is in.
    pub fn block(&self) -> Option<ElementId> {
        self.number().map(|_| self.block.into())
    }

    /// When it was made, in steps.
    pub fn born(&self) -> f64 {
        time::steps(self.born)
    }

    #[inline]
    pub(in crate::engine) fn cargo(&self) -> Option<&Cargo> {
        if self.has_cargo { self.cargo.as_deref() } else { None }
    }

    /// Whether it holds a resource, or is a batch.
    #[inline(always)]
    pub(super) fn is_loaded(&self) -> bool {
        self.has_claims || self.is_batch()
    }

    #[inline(always)]
    pub(super) fn is_batch(&self) -> bool {
        self.cargo().is_some_and(|cargo| !cargo.members.is_empty())
    }

    #[inline(always)]
    pub(super) fn family(&self) -> Option<FamilyId> {
        self.cargo()?.family
    }

    #[inline]
    pub(super) fn cargo_mut(&mut self) -> &mut Cargo {
        self.has_cargo = true;
        self.cargo.get_or_insert_with(new_cargo)
    }

    #[inline]
    pub(in crate::engine) fn field(&self, id: FieldId) -> Option<&Value> {
        self.fields().iter().find(|field| field.0 == id).map(|field| &field.1)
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
        self.cargo().map_or(&[], |cargo| &cargo.fields)
    }

    #[inline(always)]
    pub(super) fn set_field(&mut self, id: FieldId, value: Value) {
        let fields = &mut self.cargo_mut().fields;
        if fields.len() < fields.capacity() && fields.iter().all(|field| field.0 != id) {
            return fields.push((id, value));
        }
        put_field(fields, id, value);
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
        self.has_claims = false;
        if self.has_cargo {
            self.clear_cargo();
        }
    }

    #[inline(always)]
    fn clear_cargo(&mut self) {
        self.has_cargo = false;
        if let Some(cargo) = &mut self.cargo {
            let is_bare = |field: &(FieldId, Value)| matches!(field.1, Value::Number(_) | Value::Bool(_));
            if !(cargo.fields.iter().all(is_bare) && cargo.address.is_none()) {
                cargo.drop_all();
            }
            // Numbers need no dropping, which a call for each would find out.
            cargo.fields.drain(..).for_each(std::mem::forget);
            cargo.stamps.clear();
            cargo.members.clear();
            cargo.family = None;
            cargo.stop = Stop::default();
            cargo.tracked_wait = 0;
        }
    }
}

impl Cargo {
    #[inline(never)]
    fn drop_all(&mut self) {
        self.fields.clear();
        self.address = None;
    }
}

#[inline(never)]
fn put_field(fields: &mut Vec<(FieldId, Value)>, id: FieldId, value: Value) {
    if let Some(field) = fields.iter_mut().find(|field| field.0 == id) {
        field.1 = value;
        return;
    }
    // Most objects have a field or two, and there may be millions of them.
    if fields.len() < 4 {
        fields.reserve_exact(1);
    }
    fields.push((id, value));
}

#[cold]
fn new_cargo() -> Box<Cargo> {
    Box::default()
}
