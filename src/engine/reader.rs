//! What the names in a formula read from the run.

use super::{Sim, time};
use crate::formula::{Env, Fault, Stream, Value};
use crate::model::{FieldId, Formula, Measure, ObjectId, Read};

pub(super) struct Reader<'a, 'w> {
    sim: &'a mut Sim<'w>,
    object: ObjectId,
    stream: u32,
    /// Whether an absent measure is a fault, not 0.
    is_strict: bool,
}

impl Reader<'_, '_> {
    fn field(&self, field: FieldId) -> Result<&Value, Fault> {
        let lacks = || Fault::absent(format!("this object has no field `{}`", self.sim.field_name(field)));
        self.sim.objects[self.object].field(field).ok_or_else(lacks)
    }

    fn measure(&self, measure: &Measure) -> Result<f64, Fault> {
        let fallback = (!self.is_strict && !self.sim.run.economy.is_testing_end).then_some(0.0);
        self.sim.measure(measure).or(fallback).ok_or_else(Fault::unobserved)
    }

    /// The number of a name that takes little finding, unless it has none.
    #[inline(never)]
    fn usual_number(&self, read: &Read) -> Option<f64> {
        let (sim, run) = (&self.sim, &*self.sim.run);
        match read {
            Read::Field(field) => sim.objects[self.object].number_in(*field),
            Read::Time => Some(run.time()),
            Read::Step => Some(time::step_of(run.now) as f64),
            Read::Age => Some(time::steps(run.now - sim.objects[self.object].born)),
            Read::Param(index) => run.params[*index].as_finite(),
            Read::Schedule(id) => Some(run.process.schedules[*id].value),
            Read::Measure(measure) => sim.present_count(measure),
            Read::Frozen(index)
                if run.economy.is_frozen
                    && (!run.economy.has_player_set || sim.model.economy.frozen[*index].0.counts_firings()) =>
            {
                Some(run.economy.frozen[*index])
            }
            _ => None,
        }
    }

    #[inline(never)]
    fn other_number(&self, read: &Read) -> Result<f64, Fault> {
        match read {
            Read::Field(field) => self.field(*field)?.to_number(),
            Read::Param(index) => self.sim.run.params[*index].to_number(),
            Read::List(node) => self.sim.list_in(*node).to_number(),
            Read::Measure(measure) => self.measure(measure),
            Read::Calendar(part) => Ok(self
                .sim
                .model
                .clock()
                .map_or(0.0, |clock| clock.read(*part, self.sim.run.time()))),
            Read::Frozen(index) => self.measure(&self.sim.model.economy.frozen[*index].0),
            // A summary across runs is 0 within one, and the rest are usual.
            _ => Ok(0.0),
        }
    }
}

impl Env<Read> for Reader<'_, '_> {
    #[inline(always)]
    fn number(&mut self, read: &Read) -> Result<f64, Fault> {
        self.stored_number(read).map_or_else(|| self.other_number(read), Ok)
    }

    fn value(&mut self, read: &Read) -> Result<Value, Fault> {
        match read {
            Read::Field(field) => self.field(*field).cloned(),
            Read::Param(index) => Ok(self.sim.run.params[*index].clone()),
            Read::List(node) => Ok(self.sim.list_in(*node)),
            _ => self.number(read).map(Value::Number),
        }
    }

    #[inline]
    fn stored(&self, read: &Read) -> Option<&Value> {
        match read {
            Read::Field(field) => self.sim.objects[self.object].field(*field),
            Read::Param(index) => self.sim.run.params.get(*index),
            Read::List(node) => self.sim.nodes[*node].list.as_deref(),
            _ => None,
        }
    }

    #[inline(always)]
    fn stored_number(&self, read: &Read) -> Option<f64> {
        match read {
            Read::Stock(id) => Some(self.sim.nodes[*id].level.value),
            _ => self.usual_number(read),
        }
    }

    #[inline]
    fn stream(&mut self) -> Result<&mut Stream, Fault> {
        self.sim
            .run
            .streams
            .get_mut(self.stream as usize)
            .ok_or_else(|| Fault::new("this may not be random".into()))
    }

    fn is_strict(&self) -> bool {
        self.is_strict
    }

    fn replace_strict(&mut self, strict: bool) -> bool {
        std::mem::replace(&mut self.is_strict, strict)
    }
}

impl<'w> Sim<'w> {
    /// An environment in which an absent measure is a fault.
    pub(super) fn strict_reader(&mut self, stream: u32) -> Reader<'_, 'w> {
        Reader {
            sim: self,
            object: ObjectId::NONE,
            stream,
            is_strict: true,
        }
    }

    #[inline(always)]
    pub(super) fn reader(&mut self, formula: &Formula, object: ObjectId) -> Reader<'_, 'w> {
        Reader {
            sim: self,
            object,
            stream: formula.stream,
            is_strict: false,
        }
    }
}
