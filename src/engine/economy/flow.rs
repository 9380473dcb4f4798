//! How many tokens a flow asks for when it is used.

use super::modifier::Quantity;
use super::{Flows, General, whole_tokens};
use crate::engine::{Fallible, Halt, Sim};
use crate::formula::{Expr, Outcomes, binomial, multinomial, near};
use crate::model::{Formula, Intake, Label, LinkId, LinkSpec, ObjectId, SLACK, grouped};

/// Up to this many uses at once, drawing for each is as quick as working out their distribution.
pub(super) const FEW_DRAWS: f64 = 4096.0;
/// The most draws that one push may need.
const MOST_DRAWS: f64 = 1e8;

impl Sim<'_> {
    /// Uses a flow once.
    #[inline(always)]
    pub(super) fn ask<F: Flows>(&mut self, id: LinkId, spec: &LinkSpec) -> Fallible<f64> {
        self.ask_times::<F>(id, spec, 1.0)
    }

    /// Uses a flow several times.
    #[inline(always)]
    pub(super) fn ask_times<F: Flows>(&mut self, id: LinkId, spec: &LinkSpec, times: f64) -> Fallible<f64> {
        let amount = match &spec.label {
            _ if spec.fixed_amount > 0.0 && times == 1.0 => spec.fixed_amount,
            Label::Number(
                formula @ Formula {
                    expr: Expr::Draw(sampler),
                    ..
                },
            ) if (F::ARE_SIMPLE || spec.asks_whole) && times == 1.0 => self.drawn_number(formula, sampler)?,
            _ => self.ask_with_carry(id, spec, times)?,
        };
        if spec.intake == Intake::Converter {
            let link = &mut self.links[id];
            link.asked = amount;
            link.asked_in = self.run.step as u32;
        }
        Ok(amount)
    }

    /// The amount of some uses of a flow, parts of a token too.
    #[inline]
    pub(super) fn exact_amount(&mut self, id: LinkId, spec: &LinkSpec, times: f64) -> Fallible<f64> {
        let times = if spec.is_unadjusted {
            times
        } else {
            self.moving_uses(id, spec, times)?
        };
        match times {
            0.0 => Ok(0.0),
            1.0 => self.amount_of_use(spec),
            _ => self.amount_of_uses(id, spec, times),
        }
    }

    #[inline(never)]
    fn ask_with_carry(&mut self, id: LinkId, spec: &LinkSpec, times: f64) -> Fallible<f64> {
        let amount = self.exact_amount(id, spec, times)?;
        if spec.fractional {
            return Ok(amount);
        }
        let carry = &mut self.links[id].carry;
        let exact = amount + *carry;
        let whole = whole_tokens(exact);
        *carry = if whole == 0.0 || exact - whole > SLACK {
            exact - whole
        } else {
            0.0
        };
        Ok(whole)
    }

    #[inline(always)]
    pub(super) fn amount_of_use(&mut self, spec: &LinkSpec) -> Fallible<f64> {
        let amount = match &spec.label {
            Label::Number(formula) => self.bounded(spec, formula, Quantity::Amount)?,
            Label::Chance { points, tries, stream } => {
                let tokens = self.try_chances(spec, points, *tries, *stream)?;
                self.clamp(tokens, spec.min_tokens.as_deref(), spec.max_tokens.as_deref(), 1.0)?
            }
            _ => {
                let all = self.available::<General>(spec, f64::INFINITY);
                let amount = self.adjusted(spec, all, Quantity::Amount)?;
                if spec.fractional { amount } else { whole_tokens(amount) }
            }
        };
        Ok(if amount > 0.0 { amount } else { 0.0 })
    }

    /// The tokens that some tries give. Each full 100% is a certain one.
    #[inline(always)]
    fn try_chances(&mut self, spec: &LinkSpec, points: &Formula, tries: f64, stream: u32) -> Fallible<f64> {
        let (certain, chance) = split_chance(self.bounded(spec, points, Quantity::Points)?);
        Ok(certain * tries + binomial(tries, chance, &mut self.run.streams[stream as usize]))
    }

    /// The total of many uses, with its true mean and spread.
    fn amount_of_uses(&mut self, id: LinkId, spec: &LinkSpec, times: f64) -> Fallible<f64> {
        if !self.is_adjusted_at_random(spec)
            && let Some(total) = self.total_in_one_draw(spec, times)?
        {
            return Ok(total);
        }
        let mut total = 0.0;
        for _ in 0..self.draws_for(id, times)? {
            self.check_cancel()?;
            total += self.amount_of_use(spec)?;
        }
        Ok(total)
    }

    /// The total of many uses in a time that does not grow with their number, if its distribution is known.
    fn total_in_one_draw(&mut self, spec: &LinkSpec, times: f64) -> Fallible<Option<f64>> {
        let is_many = times > FEW_DRAWS;
        match &spec.label {
            Label::Chance { points, .. } if points.is_random() => Ok(None),
            Label::Chance { points, tries, stream } if spec.min_tokens.is_none() && spec.max_tokens.is_none() => {
                self.try_chances(spec, points, tries * times, *stream).map(Some)
            }
            Label::Chance { points, tries, stream } => {
                let (certain, chance) = split_chance(self.bounded(spec, points, Quantity::Points)?);
                let outcomes = is_many.then(|| Outcomes::of_tries(*tries, chance)).flatten();
                self.total_of_outcomes(outcomes, times, *stream, |sim, hits| {
                    sim.clamp(
                        certain * tries + hits,
                        spec.min_tokens.as_deref(),
                        spec.max_tokens.as_deref(),
                        1.0,
                    )
                })
            }
            Label::Number(formula) if formula.is_random() => {
                let is_left_alone = spec.modifiers.is_empty() && spec.min.is_none() && spec.max.is_none();
                let mut sum = formula.expr.exact_sum(times).filter(|_| is_left_alone);
                if sum.is_none() && is_many {
                    let outcomes = self.outcomes(formula);
                    let adjust = |sim: &mut Self, number| sim.adjusted(spec, number, Quantity::Amount);
                    if let Some(total) = self.total_of_outcomes(outcomes, times, formula.stream, adjust)? {
                        return Ok(Some(total));
                    }
                    sum = formula.expr.normal_sum(times).filter(|_| is_left_alone);
                }
                sum.map(|expr| self.compute(&Formula { expr, ..*formula }, ObjectId::NONE))
                    .transpose()
            }
            _ => Ok(Some(self.amount_of_use(spec)? * times)),
        }
    }

    pub(super) fn outcomes(&mut self, formula: &Formula) -> Option<Outcomes> {
        formula.expr.outcomes(&mut self.reader(formula, ObjectId::NONE))
    }

    fn total_of_outcomes(
        &mut self,
        outcomes: Option<Outcomes>,
        times: f64,
        stream: u32,
        tokens_for: impl Fn(&mut Self, f64) -> Fallible<f64>,
    ) -> Fallible<Option<f64>> {
        let Some(outcomes) = outcomes else { return Ok(None) };
        let mut total = 0.0;
        for (number, count) in self.count_outcomes(outcomes, times, stream) {
            total += tokens_for(self, number)?.max(0.0) * count;
        }
        Ok(Some(total))
    }

    /// Each number with how often it comes out in some draws.
    pub(super) fn count_outcomes(&mut self, Outcomes(mut all): Outcomes, draws: f64, stream: u32) -> Vec<(f64, f64)> {
        // With the likeliest last, rounding in the probabilities goes to it, and not to an outcome that is all but impossible.
        all.sort_by(|a, b| a.1.total_cmp(&b.1));
        let total = all.iter().map(|outcome| outcome.1).sum();
        let chances = all.iter_mut().map(|outcome| &mut outcome.1);
        multinomial(draws, total, chances, &mut self.run.streams[stream as usize]);
        all
    }

    pub(super) fn is_adjusted_at_random(&self, spec: &LinkSpec) -> bool {
        let bounds = [&spec.min, &spec.max, &spec.min_tokens, &spec.max_tokens];
        let modifiers = self.model.formulas_behind(&spec.modifiers);
        bounds.into_iter().flatten().any(|bound| bound.is_random()) || modifiers.into_iter().any(Formula::is_random)
    }

    /// A number of draws as a count, unless it is over the limit.
    pub(super) fn draws_for(&mut self, element: impl Into<crate::model::ElementId>, draws: f64) -> Fallible<u64> {
        if draws > MOST_DRAWS {
            Err(self.too_many_draws(element, draws))
        } else {
            Ok(draws as u64)
        }
    }

    #[cold]
    fn too_many_draws(&mut self, element: impl Into<crate::model::ElementId>, draws: f64) -> Halt {
        let cause = format!(
            "one push needs {} draws, over the limit of 100,000,000; push fewer tokens at once, or use dice, chances or \
             a `choice`, whose totals take one draw",
            if draws < 1e18 {
                grouped(draws as u64)
            } else {
                format!("{draws:e}")
            }
        );
        self.fail(element, cause)
    }

    /// How many of some uses move tokens, given `every`.
    fn moving_uses(&mut self, id: LinkId, spec: &LinkSpec, times: f64) -> Fallible<f64> {
        let is_drawn = spec.every.as_ref().is_some_and(|every| every.is_random());
        let varies = is_drawn || (times > 1.0 && self.is_adjusted_at_random(spec));
        let (mut left, mut moving) = (times, 0.0);
        while left > 0.0 {
            if !is_drawn || self.links[id].uses == 0.0 {
                self.links[id].every = self.global_or(spec.every.as_deref(), 1.0)?;
            }
            let every = near::ceil(self.modify(spec, self.links[id].every, Quantity::Every)?).max(1.0);
            let link = &mut self.links[id];
            let to_go = (every - link.uses).max(1.0);
            if left < to_go {
                link.uses += left;
                break;
            }
            left -= to_go;
            moving += 1.0;
            link.uses = 0.0;
            if !varies {
                link.uses = (left % every).floor();
                return Ok(moving + (left / every).floor());
            }
            if moving % FEW_DRAWS == 0.0 {
                // The rounds so far tell how many there will be, so a hopeless push is stopped early.
                self.draws_for(id, (moving * times / (times - left)).round())?;
                self.check_cancel()?;
            }
        }
        Ok(moving)
    }

    /// A formula's number after a connection's modifiers, `min` and `max`.
    #[inline(always)]
    pub(super) fn bounded(&mut self, spec: &LinkSpec, formula: &Formula, quantity: Quantity) -> Fallible<f64> {
        let number = self.global(formula)?;
        if spec.is_unadjusted {
            Ok(number)
        } else {
            self.adjusted(spec, number, quantity)
        }
    }

    fn adjusted(&mut self, spec: &LinkSpec, number: f64, quantity: Quantity) -> Fallible<f64> {
        let number = self.modify(spec, number, quantity)?;
        let scale = if quantity == Quantity::Points { 100.0 } else { 1.0 };
        self.clamp(number, spec.min.as_deref(), spec.max.as_deref(), scale)
    }

    #[inline(always)]
    pub(super) fn clamp(
        &mut self,
        mut number: f64,
        min: Option<&Formula>,
        max: Option<&Formula>,
        scale: f64,
    ) -> Fallible<f64> {
        if let Some(min) = min {
            number = number.max(self.global(min)? * scale);
        }
        if let Some(max) = max {
            number = number.min(self.global(max)? * scale);
        }
        Ok(number)
    }
}

/// The certain tokens in some percentage points, and the chance of one more.
#[inline]
fn split_chance(points: f64) -> (f64, f64) {
    let share = points.max(0.0) / 100.0;
    let certain = whole_tokens(share);
    (certain, (share - certain).max(0.0))
}
