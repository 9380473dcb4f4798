//! Converters.

use super::state::Aim;
use super::{falls_short, least, whole_tokens};
use crate::engine::{Fallible, Happening, Sim};
use crate::model::{ColorId, Label, LinkId, LinkSpec, NodeId, NodeSpec, Role};

impl Sim<'_> {
    /// Pulls what a converter still needs.
    #[inline(always)]
    pub(super) fn gather<const SIMPLE: bool>(&mut self, node: NodeId, spec: &NodeSpec) -> Fallible {
        let (mut is_empty, mut lacks_any) = (true, false);
        for id in &spec.inputs {
            let input = &self.specs.links[*id];
            if (!SIMPLE && input.is_fed) || !self.is_usable::<SIMPLE>(*id, input)? {
                (self.links[*id].planned, is_empty) = (0.0, false);
                continue;
            }
            // A random amount is not drawn again while it is being gathered, or small draws would win.
            let asked = if self.links[*id].is_owed {
                self.links[*id].asked
            } else {
                self.ask::<SIMPLE>(*id, input)?
            };
            let link = &mut self.links[*id];
            link.asked_in = self.run.step as u32;
            link.is_owed =
                !spec.all_or_nothing && asked > 0.0 && matches!(&input.label, Label::Number(f) if f.is_random());
            link.planned = if asked > link.held { asked - link.held } else { 0.0 };
            is_empty &= link.held == 0.0;
            lacks_any |= link.planned > 0.0;
        }
        if !spec.all_or_nothing {
            return self.take_planned::<SIMPLE>(node, spec);
        }
        if !self.can_supply::<SIMPLE>(&spec.inputs)? {
            return if spec.has_triggers {
                self.raise_later(&spec.reverse_triggers)
            } else {
                Ok(())
            };
        }
        if !(SIMPLE && is_empty && lacks_any) {
            return self.take_planned::<SIMPLE>(node, spec);
        }
        // All that it takes is used up at once, so it need not be kept.
        for id in &spec.inputs {
            let (input, amount) = (&self.specs.links[*id], self.links[*id].planned);
            if amount > 0.0 {
                self.take_from_origin::<SIMPLE>(input, amount);
                self.note_moved::<SIMPLE>(*id, input, amount, ColorId::PLAIN, true);
                self.nodes[node].total += amount;
            }
        }
        self.make::<SIMPLE>(node, spec, 1.0)
    }

    /// Takes as much as there is of what a converter lacks, and converts if that was all of it.
    #[inline(never)]
    fn take_planned<const SIMPLE: bool>(&mut self, node: NodeId, spec: &NodeSpec) -> Fallible {
        let mut is_short = false;
        self.nodes[node].is_gathering = true;
        for id in &spec.inputs {
            let (input, amount) = (&self.specs.links[*id], self.links[*id].planned);
            if amount > 0.0 {
                let supply = if spec.all_or_nothing {
                    amount
                } else {
                    self.supply::<SIMPLE>(input, amount)?
                };
                is_short |= self.move_some::<SIMPLE>(*id, input, amount, supply, f64::INFINITY)?;
            }
        }
        self.nodes[node].is_gathering = false;
        if is_short {
            self.raise_later(&spec.reverse_triggers)
        } else {
            self.convert(node, spec)
        }
    }

    /// How many tokens one conversion needs from an input.
    #[inline(always)]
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
            Label::Number(formula) if !formula.is_random() => Ok(match self.bounded(spec, formula, Aim::Amount)? {
                amount if spec.fractional || amount <= 0.0 => amount.max(0.0),
                amount => whole_tokens(amount).max(1.0),
            }),
            _ => Ok(if asked > 0.0 { asked } else { 1.0 }),
        }
    }

    /// Converts as often as what a converter holds allows.
    pub(super) fn convert(&mut self, node: NodeId, spec: &NodeSpec) -> Fallible {
        if self.nodes[node].depth != 0 {
            return Err(self.circle(node));
        }
        let mut times = f64::INFINITY;
        for id in &spec.inputs {
            let input = &self.specs.links[*id];
            let need = if !input.can_close || self.is_link_open(*id)? {
                self.need(*id, input)?
            } else {
                0.0
            };
            self.links[*id].need = need;
            if need > 0.0 {
                let held = self.links[*id].held;
                if falls_short(held, need) {
                    return Ok(());
                }
                times = least(
                    times,
                    if held <= need {
                        1.0
                    } else {
                        whole_tokens(least(held / need, f64::MAX))
                    },
                );
            }
        }
        if times == f64::INFINITY {
            return Ok(());
        }
        for id in &spec.inputs {
            let link = &mut self.links[*id];
            if link.need > 0.0 {
                let rest = link.held - link.need * times;
                (link.held, link.is_owed) = (if rest > 0.0 { rest } else { 0.0 }, false);
            }
        }
        self.make::<false>(node, spec, times)
    }

    /// Gives what some conversions make.
    #[inline(always)]
    fn make<const SIMPLE: bool>(&mut self, node: NodeId, spec: &NodeSpec, times: f64) -> Fallible {
        if spec.has_triggers {
            self.raise_later(&spec.triggers)?;
        }
        if spec.is_last {
            return self.produce_all::<SIMPLE>(spec, times);
        }
        self.passing(node, move |sim| sim.produce_all::<SIMPLE>(spec, times))
    }

    #[inline(always)]
    fn produce_all<const SIMPLE: bool>(&mut self, spec: &NodeSpec, times: f64) -> Fallible {
        for id in &spec.outputs {
            self.produce::<SIMPLE>(*id, times)?;
        }
        Ok(())
    }

    #[inline(always)]
    fn produce<const SIMPLE: bool>(&mut self, id: LinkId, times: f64) -> Fallible {
        let spec = &self.specs.links[id];
        if !self.is_usable::<SIMPLE>(id, spec)? || (!SIMPLE && spec.only.is_some_and(|only| only != spec.color)) {
            return Ok(());
        }
        let amount = self.ask_times::<SIMPLE>(id, spec, times)?;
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
        } else if SIMPLE || !spec.can_close || self.is_open(spec.receiver)? {
            self.deliver::<SIMPLE>(id, spec, amount, spec.color, true)
        } else {
            self.nodes[spec.receiver].lost += amount;
            self.show(|| Happening::Blocked(id.into()));
            Ok(())
        }
    }
}
