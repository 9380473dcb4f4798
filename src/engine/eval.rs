//! Evaluates a model's formulas against the run.

use super::time::{self, Ticks};
use super::{Fallible, Halt, Run, Sim};
use crate::formula::{Expr, Sampler, Value};
use crate::model::{Formula, ObjectId, Read, Series, whole};

const TIME: &str = "a time, which is finite and at least 0";
const SIGN: u64 = 1 << 63;

/// Gives each time the bits of its ticks, and makes a draw that is no time a negative float.
#[inline(always)]
fn encode_times(times: &mut [f64]) {
    // With no jump for each, the processor works on several at once.
    if times.iter().fold(true, |all, time| all & time::is_short(*time)) {
        return times
            .iter_mut()
            .for_each(|time| *time = f64::from_bits(time::short_ticks(*time) as u64));
    }
    for time in times {
        *time = f64::from_bits(time::ticks(*time).map_or(time.to_bits() | SIGN, |ticks| ticks as u64));
    }
}

impl Sim<'_> {
    /// A formula's number, for an object on the move.
    #[inline(always)]
    pub(super) fn number(&mut self, formula: &Formula, object: ObjectId) -> Fallible<f64> {
        if let Expr::Number(number) = formula.expr {
            return Ok(number);
        }
        if let Expr::Read(Read::Field(field)) = formula.expr
            && let Some(number) = self.objects[object].number_in(field)
        {
            return Ok(number);
        }
        match self.at_hand(formula) {
            Some(number) => number,
            None => self.reborrow().compute(formula, object),
        }
    }

    /// The number of a formula that takes no working out.
    #[inline(always)]
    fn at_hand(&mut self, formula: &Formula) -> Option<Fallible<f64>> {
        if let Expr::Number(number) = formula.expr {
            return Some(Ok(number));
        }
        match &formula.expr {
            Expr::Read(Read::Stock(id)) => Some(Ok(self.nodes[*id].level.value)),
            Expr::Read(Read::Schedule(id)) => Some(Ok(self.run.process.schedules[*id].value)),
            Expr::Draw(sampler) => Some(self.drawn_number(formula, sampler)),
            _ => None,
        }
    }

    /// The number of a formula that is just a draw from this distribution.
    #[inline(always)]
    pub(super) fn drawn_number(&mut self, formula: &Formula, sampler: &Sampler) -> Fallible<f64> {
        match f64::from_bits(self.draw(sampler, formula.stream, |_| {})) {
            number if number.abs() < f64::INFINITY => Ok(number),
            number => Err(self.reborrow().refuse(formula.site, number, "finite")),
        }
    }

    /// An exponential draw with a mean of 1, from a stream that gives nothing else.
    #[inline(always)]
    pub(super) fn unit_exponential(&mut self, stream: u32) -> f64 {
        f64::from_bits(self.draw(&Sampler::Exponential { mean: 1.0 }, stream, |_| {}))
    }

    #[inline(always)]
    fn draw(&mut self, sampler: &Sampler, stream: u32, encode: impl Fn(&mut [f64])) -> u64 {
        let Run { ahead, streams, .. } = &mut *self.run;
        let ahead = &mut ahead[stream as usize];
        match ahead.take() {
            Some(draw) => draw,
            None => ahead.refill(sampler, &mut streams[stream as usize], encode),
        }
    }

    #[inline(never)]
    pub(super) fn compute(&mut self, formula: &Formula, object: ObjectId) -> Fallible<f64> {
        let number = formula.expr.number(&mut self.reader(formula, object));
        // Only the test of an end meets an absent measure, and that is no fault of the model.
        number.map_err(|fault| {
            if fault.is_unobserved() {
                Halt
            } else {
                self.fail_in_formula(formula.site, &fault)
            }
        })
    }

    /// A formula that reads no object. Advance must not inline this; see [`super::apart`].
    #[inline(always)]
    pub(super) fn global(&mut self, formula: &Formula) -> Fallible<f64> {
        match self.at_hand(formula) {
            Some(number) => number,
            None => self.compute(formula, ObjectId::NONE),
        }
    }

    #[inline(always)]
    pub(super) fn global_or(&mut self, formula: Option<&Formula>, default: f64) -> Fallible<f64> {
        if let Some(formula) = formula {
            self.global(formula)
        } else {
            Ok(default)
        }
    }

    pub(super) fn value(&mut self, formula: &Formula, object: ObjectId) -> Fallible<Value> {
        formula
            .expr
            .value(&mut self.reader(formula, object))
            .map_err(|fault| self.fail_in_formula(formula.site, &fault))
    }

    /// A formula's number, if it has one. Whoever needs it evaluates it again, and reports the fault.
    pub(super) fn try_number(&mut self, formula: &Formula, object: ObjectId) -> Option<f64> {
        formula.expr.number(&mut self.reader(formula, object)).ok()
    }

    #[inline(always)]
    pub(super) fn duration(&mut self, formula: &Formula, object: ObjectId) -> Fallible<Ticks> {
        if let Expr::Draw(sampler) = &formula.expr {
            return self.drawn_duration(formula, sampler, encode_times);
        }
        if let Some((shift, sampler)) = formula.expr.shifted_draw() {
            return self.drawn_duration(formula, sampler, move |times| {
                times.iter_mut().for_each(|time| *time += shift);
                encode_times(times);
            });
        }
        let time = self.number(formula, object)?;
        self.ticks_of(time, formula.site)
    }

    #[inline(always)]
    fn drawn_duration(&mut self, formula: &Formula, sampler: &Sampler, encode: impl Fn(&mut [f64])) -> Fallible<Ticks> {
        match self.draw(sampler, formula.stream, encode) {
            ticks if ticks < SIGN => Ok(ticks as Ticks),
            bits => Err(self.reborrow().refuse(formula.site, f64::from_bits(bits), TIME)),
        }
    }

    #[inline(always)]
    pub(super) fn ticks_of(&mut self, time: f64, site: u32) -> Fallible<Ticks> {
        if let Some(ticks) = time::ticks(time) {
            Ok(ticks)
        } else {
            Err(self.reborrow().refuse(site, time, TIME))
        }
    }

    #[inline(always)]
    pub(super) fn count(&mut self, formula: &Formula, object: ObjectId, least: f64) -> Fallible<u64> {
        let number = self.number(formula, object)?;
        if let Some(count) = whole(number, least) {
            Ok(count)
        } else {
            Err(self.reborrow().refuse_count(formula.site, number, least))
        }
    }

    #[cold]
    fn refuse_count(&mut self, site: u32, number: f64, least: f64) -> Halt {
        self.refuse(site, number, &format!("a whole number from {least} up"))
    }

    /// One number of a list, and where it was written.
    #[inline]
    pub(super) fn nth(&mut self, series: &Series, index: usize) -> Fallible<(f64, u32)> {
        match series {
            Series::Numbers(numbers, site) => Ok((numbers[index], *site)),
            Series::Formulas(formulas) => Ok((self.global(&formulas[index])?, formulas[index].site)),
            Series::Drawn(list) => Ok((self.item_of(list, index)?, list.formula.site)),
        }
    }

    fn item_of(&mut self, list: &crate::model::DrawnList, index: usize) -> Fallible<f64> {
        let site = list.formula.site;
        if !self.run.drawn_lists.contains_key(&site) {
            let value = self.value(&list.formula, ObjectId::NONE)?;
            self.run.drawn_lists.insert(site, value);
        }
        let length = list.sample.len();
        let items = self.run.drawn_lists[&site]
            .items()
            .filter(|items| items.len() == length);
        let place = list.order.as_ref().map_or(index, |order| order[index]);
        items.and_then(|items| items[place].as_number()).ok_or_else(|| {
            self.fail_at(
                site,
                &format!("it must give a list of as many numbers in every run, which is {length}"),
            )
        })
    }

    #[cold]
    pub(super) fn refuse(&mut self, site: u32, number: f64, wanted: &str) -> Halt {
        self.fail_at(site, &format!("the value is {number}, but must be {wanted}"))
    }
}
