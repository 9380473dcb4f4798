//! Blocks that change, stamp or record an object in no time.

use super::object::FEW_FIELDS;
use super::travel::Onward;
use crate::engine::{Fallible, Sim};
use crate::formula::Value;
use crate::model::{Assignment, BlockId, NodeId, ObjectId, Place, RecordSpec, TallyKind};

impl Sim<'_> {
    #[inline(always)]
    pub(super) fn assign(&mut self, id: ObjectId, set: &[Assignment]) -> Fallible {
        if set.len() > FEW_FIELDS {
            return self.reborrow().assign_many(id, set);
        }
        for Assignment { place, formula } in set {
            match *place {
                Place::Field(field) if formula.expr.is_arithmetic() => {
                    let number = self.number(formula, id)?;
                    self.objects[id].set_field(field, Value::Number(number));
                }
                Place::Field(field) if formula.expr.is_truth() => {
                    let number = self.number(formula, id)?;
                    self.objects[id].set_field(field, Value::Bool(number != 0.0));
                }
                Place::Field(field) => {
                    let value = self.reborrow().value(formula, id)?;
                    self.objects[id].set_field(field, value);
                }
                Place::Pool(pool) => {
                    let value = self.number(formula, id)?;
                    self.reborrow().assign_stock(pool, value)?;
                }
            }
        }
        Ok(())
    }

    /// A field with a higher id than any that the object has is new, which takes no search to tell.
    #[inline(never)]
    fn assign_many(&mut self, id: ObjectId, set: &[Assignment]) -> Fallible {
        let mut highest = self.objects[id].fields().iter().map(|field| field.0.0).max();
        for assignment in set {
            match assignment.place {
                Place::Field(field) if Some(field.0) > highest => {
                    highest = Some(field.0);
                    let value = self.value(&assignment.formula, id)?;
                    self.objects[id].fields_mut().push((field, value));
                }
                _ => self.assign(id, std::slice::from_ref(assignment))?,
            }
        }
        Ok(())
    }

    #[inline(never)]
    pub(super) fn assign_stock(&mut self, pool: NodeId, value: f64) -> Fallible {
        self.set_stock(pool, value)?;
        self.follow()
    }

    /// The `Record` block.
    pub(super) fn record(&mut self, id: ObjectId, block: BlockId, spec: &RecordSpec) -> Onward {
        let value = self.number(&spec.value, id)?;
        let group = self.group_of(id, block, spec.by.as_ref())?;
        self.blocks[block].record(group, value);
        self.blocks[block].count_one(group);
        Ok(self.specs.blocks[block].next)
    }

    #[inline]
    pub(super) fn stamp(&mut self, id: ObjectId, block: BlockId) {
        let stamps = &mut self.objects[id].belongings_mut().stamps;
        stamps.retain(|stamp| stamp.0 != block);
        stamps.push((block, self.run.now));
    }

    #[inline(always)]
    pub(super) fn record_elapsed(&mut self, id: ObjectId, block: BlockId, start: BlockId) {
        let stamps = self.objects[id]
            .belongings()
            .map_or(&[][..], |belongings| &belongings.stamps);
        if let Some((_, stamp)) = stamps.iter().find(|stamp| stamp.0 == start) {
            self.blocks[block]
                .all
                .tally_mut(TallyKind::Time)
                .record(self.run.now - stamp);
        }
    }
}
