//! Converters.

use super::modifier::Quantity;
use super::{Flows, General, falls_short, least, whole_tokens};
use crate::engine::{Fallible, Happening, Sim};
use crate::model::{Label, LinkId, LinkSpec, NodeId, NodeSpec, Role};

impl Sim<'_> {
    /// Pulls what a converter still needs, and converts if that was all of it.
    #[inline(always)]
    pub(super) fn fire_converter<F: Flows>(&mut self, node: NodeId, spec: &NodeSpec) -> Fallible {
        let all_or_nothing = F::ARE_FIXED || spec.all_or_nothing;
        if !F::ARE_FIXED {
            for id in &spec.inputs {
                self.plan_input::<F>(*id, spec)?;
            }
        }
        if all_or_nothing && !self.can_supply::<F>(F::inputs(spec))? {
            return self.raise_reverse_triggers(spec);
        }
        let mut is_short = false;
        for id in F::inputs(spec) {
            let (input, lacking) = (&self.specs.links[*id], self.planned::<F>(*id));
            if !F::ARE_FIXED && lacking <= 0.0 {
                continue;
            }
            let amount = if all_or_nothing {
                lacking
            } else {
                self.supply::<F>(input, lacking)?
            };
            if falls_short(amount, lacking) {
                is_short = true;
                self.tell::<F>(|| Happening::Starved((*id).into()));
            }
            if F::ARE_FIXED || amount > 0.0 {
                self.use_up::<F>(*id, input, amount);
                if !F::ARE_FIXED {
                    self.links[*id].held += amount;
                }
            }
        }
        if is_short {
            self.raise_reverse_triggers(spec)
        } else if F::ARE_FIXED {
            // It has pulled just what one conversion needs.
            self.make::<F>(node, spec, 1.0)
        } else {
            self.convert::<F>(node, spec)
        }
    }

    /// Keeps what is pushed to a converter along one of its inputs, and converts if it then can.
    pub(super) fn feed_converter(&mut self, input: LinkId, node: NodeId, spec: &NodeSpec, amount: f64) -> Fallible {
        self.links[input].held += amount;
        self.nodes[node].is_fed = true;
        if self.nodes[node].depth != 0 {
            return Err(self.circle(node));
        }
        self.convert::<General>(node, spec)
    }

    /// Uses an input, and plans to pull what the converter does not hold of that amount.
    #[inline(always)]
    fn plan_input<F: Flows>(&mut self, id: LinkId, converter: &NodeSpec) -> Fallible {
        let input = &self.specs.links[id];
        if (!F::ARE_SIMPLE && input.is_skipped_by_pulls) || !self.is_usable::<F>(id, input)? {
            self.links[id].planned = 0.0;
            return Ok(());
        }
        // A random amount is not drawn again while it is being gathered, or small draws would win.
        let asked = if self.links[id].is_owed {
            self.links[id].asked_in = self.run.step as u32;
            self.links[id].asked
        } else {
            self.ask::<F>(id, input)?
        };
        let link = &mut self.links[id];
        link.is_owed = !converter.all_or_nothing
            && asked > 0.0
            && matches!(&input.label, Label::Number(amount) if amount.is_random());
        link.planned = if asked > link.held { asked - link.held } else { 0.0 };
        Ok(())
    }

    /// How many tokens one conversion needs from an input.
    fn need(&mut self, id: LinkId, spec: &LinkSpec) -> Fallible<f64> {
        let link = &self.links[id];
        if link.asked_in == self.run.step as u32 {
            Ok(link.asked)
        } else {
            self.standing_need(id, spec)
        }
    }

    /// The need of an input that has not been used in this step.
    fn standing_need(&mut self, id: LinkId, spec: &LinkSpec) -> Fallible<f64> {
        let asked = self.links[id].asked;
        match &spec.label {
            _ if matches!(self.specs.nodes[spec.from].role, Role::Gate(_) | Role::Delay { .. }) => Ok(1.0),
            Label::Number(formula) if !formula.is_random() => {
                Ok(match self.bounded(spec, formula, Quantity::Amount)? {
                    amount if spec.fractional || amount <= 0.0 => amount.max(0.0),
                    amount => whole_tokens(amount).max(1.0),
                })
            }
            _ => Ok(if asked > 0.0 { asked } else { 1.0 }),
        }
    }

    /// Converts as often as what a converter holds allows.
    #[inline(always)]
    pub(super) fn convert<F: Flows>(&mut self, node: NodeId, spec: &NodeSpec) -> Fallible {
        let mut times = f64::INFINITY;
        for id in &spec.inputs {
            let input = &self.specs.links[*id];
            let need = match input.can_be_blocked {
                _ if F::ARE_SIMPLE => self.links[*id].asked,
                true if !self.is_link_open(*id)? => 0.0,
                _ => self.need(*id, input)?,
            };
            self.links[*id].need = need;
            if need > 0.0 {
                let held = self.links[*id].held;
                if falls_short(held, need) {
                    return Ok(());
                }
                let sets = if held <= need {
                    1.0
                } else {
                    whole_tokens(least(held / need, f64::MAX))
                };
                times = least(times, sets);
            }
        }
        if times == f64::INFINITY {
            return Ok(());
        }
        for id in &spec.inputs {
            let link = &mut self.links[*id];
            if link.need > 0.0 {
                let rest = link.held - link.need * times;
                link.held = if rest > 0.0 { rest } else { 0.0 };
                link.is_owed = false;
            }
        }
        self.make::<F>(node, spec, times)
    }

    /// Gives what some conversions make.
    #[inline(always)]
    pub(super) fn make<F: Flows>(&mut self, node: NodeId, spec: &NodeSpec, times: f64) -> Fallible {
        self.raise_triggers(spec)?;
        if F::ARE_FIXED || spec.cannot_loop {
            return self.produce_all::<F>(spec, times);
        }
        self.passing(node, move |sim| sim.produce_all::<F>(spec, times))
    }

    #[inline(always)]
    fn produce_all<F: Flows>(&mut self, spec: &NodeSpec, times: f64) -> Fallible {
        for id in F::outputs(spec) {
            self.produce::<F>(*id, times)?;
        }
        Ok(())
    }

    /// Whether an output is there, and lets through the colour that is made on it.
    #[inline(always)]
    pub(super) fn makes_tokens<F: Flows>(&mut self, id: LinkId, spec: &LinkSpec) -> Fallible<bool> {
        Ok(self.is_usable::<F>(id, spec)? && (F::ARE_SIMPLE || spec.only.is_none_or(|only| only == spec.color)))
    }

    #[inline(always)]
    fn produce<F: Flows>(&mut self, id: LinkId, times: f64) -> Fallible {
        let spec = &self.specs.links[id];
        if !self.makes_tokens::<F>(id, spec)? {
            return Ok(());
        }
        let amount = self.ask_times::<F>(id, spec, times)?;
        if times > 1.0 {
            // A converter further on needs what one use brings.
            self.links[id].asked = if spec.fractional {
                amount / times
            } else {
                (amount / times).max(1.0)
            };
        }
        if amount <= 0.0 {
            Ok(())
        } else if F::ARE_SIMPLE || !spec.can_be_blocked || self.is_open(spec.receiver)? {
            self.deliver::<F>(id, spec, amount, spec.color, true)
        } else {
            self.nodes[spec.receiver].lost += amount;
            self.show(|| Happening::Blocked(id.into()));
            Ok(())
        }
    }
}
