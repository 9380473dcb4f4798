//! How many tokens a flow asks for when it is used.

use super::state::Aim;
use super::{SLACK, whole_tokens};
use crate::engine::{Sim, Step};
use crate::formula::binomial;
use crate::model::{Formula, Label, LinkId, LinkSpec, ObjectId};

/// The most draws that one batch of uses makes. For more uses, the sum is drawn from its normal limit, or else scaled up.
const MAX_DRAWS: f64 = 4096.0;

impl Sim<'_> {
    /// Uses a flow once.
    #[inline(always)]
    pub(super) fn ask<const SIMPLE: bool>(&mut self, id: LinkId, spec: &LinkSpec) -> Step<f64> {
        self.ask_times::<SIMPLE>(id, spec, 1.0)
    }

    /// Uses a flow several times, in a time that does not grow with their number.
    #[inline(always)]
    pub(super) fn ask_times<const SIMPLE: bool>(&mut self, id: LinkId, spec: &LinkSpec, times: f64) -> Step<f64> {
        let amount = match &spec.label {
            Label::Number(formula) if (SIMPLE || spec.asks_whole) && times == 1.0 => self.global(formula)?,
            _ => self.ask_with_carry(id, spec, times)?,
        };
        let link = &mut self.links[id];
        (link.asked, link.asked_in) = (amount, self.run.step as u32);
        Ok(amount)
    }

    #[inline(never)]
    fn ask_with_carry(&mut self, id: LinkId, spec: &LinkSpec, times: f64) -> Step<f64> {
        let amount = self.amount_of_uses(id, spec, times)?;
        let amount = if amount > 0.0 { amount } else { 0.0 };
        if spec.fractional {
            return Ok(amount);
        }
        let carry = &mut self.links[id].carry;
        let (exact, whole) = (amount + *carry, whole_tokens(amount + *carry));
        *carry = if exact - whole > SLACK { exact - whole } else { 0.0 };
        Ok(whole)
    }

    #[inline(always)]
    fn amount_of_uses(&mut self, id: LinkId, spec: &LinkSpec, times: f64) -> Step<f64> {
        let times = if spec.is_plain {
            times
        } else {
            self.moving_uses(id, spec, times)?
        };
        match &spec.label {
            _ if times == 0.0 => Ok(0.0),
            Label::Chance { points, tries, stream } => {
                let (chance, tries) = (self.bounded(spec, points, Aim::Points)?.max(0.0) / 100.0, tries * times);
                let certain = whole_tokens(chance);
                Ok(certain * tries
                    + binomial(
                        tries,
                        (chance - certain).max(0.0),
                        &mut self.run.streams[*stream as usize],
                    ))
            }
            Label::Number(formula) if formula.is_random() && times > 1.0 => self.sum_of_draws(spec, formula, times),
            Label::Number(formula) => Ok(self.bounded(spec, formula, Aim::Amount)? * times),
            _ => {
                let all = self.available::<false>(spec, f64::INFINITY);
                let amount = self.modify(spec, all, Aim::Amount)?;
                self.clamp(spec, amount, 1.0)
                    .map(|amount| if spec.fractional { amount } else { whole_tokens(amount) })
            }
        }
    }

    /// How many of some uses move tokens, given `every`.
    fn moving_uses(&mut self, id: LinkId, spec: &LinkSpec, times: f64) -> Step<f64> {
        let is_random = spec.every.as_ref().is_some_and(|every| every.is_random());
        let (mut left, mut moving) = (times, 0.0);
        while left > 0.0 {
            if !is_random || self.links[id].uses == 0.0 {
                self.links[id].every = self.global_or(spec.every.as_deref(), 1.0)?;
            }
            let every = (self.modify(spec, self.links[id].every, Aim::Every)? - SLACK)
                .ceil()
                .max(1.0);
            let link = &mut self.links[id];
            let to_go = (every - link.uses).max(1.0);
            if left < to_go {
                link.uses += left;
                break;
            }
            (left, moving, link.uses) = (left - to_go, moving + 1.0, 0.0);
            if !is_random || moving == MAX_DRAWS {
                let every = if is_random { (times - left) / moving } else { every };
                link.uses = (left % every).floor();
                return Ok(moving + (left / every).floor());
            }
        }
        Ok(moving)
    }

    fn sum_of_draws(&mut self, spec: &LinkSpec, formula: &Formula, times: f64) -> Step<f64> {
        let limit = || {
            if times > MAX_DRAWS {
                formula.expr.normal_sum(times)
            } else {
                None
            }
        };
        if spec.is_plain
            && let Some(expr) = formula.expr.exact_sum(times).or_else(limit)
        {
            return self.compute(&Formula { expr, ..*formula }, ObjectId::NONE);
        }
        let draws = times.min(MAX_DRAWS);
        let mut total = 0.0;
        for _ in 0..draws as u32 {
            total += self.bounded(spec, formula, Aim::Amount)?.max(0.0);
        }
        Ok(total * (times / draws))
    }

    /// A connection's number after its modifiers, `min` and `max`.
    #[inline(always)]
    pub(super) fn bounded(&mut self, spec: &LinkSpec, formula: &Formula, aim: Aim) -> Step<f64> {
        let number = self.global(formula)?;
        if spec.is_plain {
            return Ok(number);
        }
        let number = self.modify(spec, number, aim)?;
        self.clamp(spec, number, if aim == Aim::Points { 100.0 } else { 1.0 })
    }

    fn clamp(&mut self, spec: &LinkSpec, number: f64, scale: f64) -> Step<f64> {
        let min = self.global_or(spec.min.as_deref(), f64::NEG_INFINITY)?;
        Ok(number
            .max(min * scale)
            .min(self.global_or(spec.max.as_deref(), f64::INFINITY)? * scale))
    }
}
