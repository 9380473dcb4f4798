//! Activators, and modifiers on connections.

use super::Activation;
use crate::engine::{Fallible, Sim};
use crate::formula::{Op, near};
use crate::model::{Formula, Label, LinkId, LinkSpec, NodeId};

/// A condition whose bounds have been evaluated.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::engine) enum Condition {
    Compare(Op, f64),
    Between(f64, f64),
    Else,
}

impl Condition {
    #[inline(always)]
    pub fn holds(self, value: f64) -> bool {
        match self {
            Self::Compare(op, bound) => op.holds(value, bound),
            Self::Between(low, high) => Op::AtLeast.holds(value, low) && Op::AtMost.holds(value, high),
            Self::Else => false,
        }
    }
}

/// Which of a connection's numbers modifiers act on.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Aim {
    Amount,
    Points,
    Every,
}

impl Sim<'_> {
    #[inline(always)]
    pub(in crate::engine) fn is_open(&mut self, node: NodeId) -> Fallible<bool> {
        let spec = &self.specs.nodes[node];
        if !spec.has_activators {
            return Ok(true);
        }
        if let Some((pool, [low, high])) = spec.window {
            return Ok((low <= self.pools[pool].value()) & (self.pools[pool].value() <= high));
        }
        self.nodes[node].activation = self.activation(self.nodes[node].activation, &spec.activators)?;
        Ok(self.nodes[node].activation.is_open)
    }

    #[inline(always)]
    pub(in crate::engine) fn is_link_open(&mut self, link: LinkId) -> Fallible<bool> {
        let activators = &self.specs.links[link].activators;
        if activators.is_empty() {
            return Ok(true);
        }
        self.links[link].activation = self.activation(self.links[link].activation, activators)?;
        Ok(self.links[link].activation.is_open)
    }

    /// While values are frozen the answer is kept, so that a random condition is drawn once a step.
    #[inline(always)]
    fn activation(&mut self, known: Activation, activators: &[LinkId]) -> Fallible<Activation> {
        let step = if self.run.economy.is_frozen {
            self.run.step as u32
        } else {
            0
        };
        if step != 0 && known.step == step {
            return Ok(known);
        }
        Ok(Activation {
            step,
            is_open: self.activators_hold(activators)?,
        })
    }

    #[inline(never)]
    pub(in crate::engine) fn activators_hold(&mut self, activators: &[LinkId]) -> Fallible<bool> {
        for id in activators {
            let spec = &self.specs.links[*id];
            if self.is_link_open(*id)? {
                let value = self.global_or(spec.origin.as_deref(), 0.0)?;
                if !self.condition(spec)?.holds(value) {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }

    #[inline(always)]
    pub(super) fn condition(&mut self, spec: &LinkSpec) -> Fallible<Condition> {
        Ok(match &spec.label {
            Label::Compare(op, bound) => Condition::Compare(*op, self.modified(spec, bound, Aim::Amount)?),
            Label::Between(ends) => {
                let (low, high) = (self.global(&ends[0])?, self.global(&ends[1])?);
                let moved = self.modify(spec, low, Aim::Amount)?;
                Condition::Between(moved, high + (moved - low))
            }
            _ => Condition::Else,
        })
    }

    #[inline(always)]
    pub(super) fn modified(&mut self, spec: &LinkSpec, formula: &Formula, aim: Aim) -> Fallible<f64> {
        let number = self.global(formula)?;
        if spec.modifiers.is_empty() {
            Ok(number)
        } else {
            self.modify(spec, number, aim)
        }
    }

    /// A connection's number after its modifiers.
    #[inline(never)]
    pub(super) fn modify(&mut self, target: &LinkSpec, mut number: f64, aim: Aim) -> Fallible<f64> {
        let mut added = 0.0;
        for id in &target.modifiers {
            let spec = &self.specs.links[*id];
            let (Label::Copy { to_every } | Label::Add { to_every, .. }) = spec.label else {
                continue;
            };
            if to_every != (aim == Aim::Every) || !self.is_link_open(*id)? {
                continue;
            }
            let now = self.global_or(spec.origin.as_deref(), 0.0)? + self.links[*id].cleared;
            match spec.label {
                Label::Copy { .. } => number = now,
                _ => added += self.effect(spec, self.links[*id].before, now, aim)?,
            }
        }
        match (number + added, target.modifiers.first()) {
            (total, Some(id)) if !total.is_finite() => Err(self.fail(*id, format!("the modified number is {total}"))),
            (total, _) => Ok(total),
        }
    }

    /// What a modifier adds as its origin goes from one value to another.
    pub(super) fn effect(&mut self, spec: &LinkSpec, before: f64, now: f64, aim: Aim) -> Fallible<f64> {
        let Label::Add {
            factor, per, in_points, ..
        } = &spec.label
        else {
            return Ok(0.0);
        };
        let change = match per {
            _ if now == before => return Ok(0.0),
            None => now - before,
            Some(formula) => match self.global(formula)? {
                0.0 => return Err(self.refuse(formula.site, 0.0, "other than 0")),
                per => near::floor(now / per) - near::floor(before / per),
            },
        };
        let (factor, scale) = (
            self.global(factor)?,
            if *in_points && aim != Aim::Points { 100.0 } else { 1.0 },
        );
        Ok(self.modify(spec, factor, if *in_points { Aim::Points } else { aim.for_factor() })? * change / scale)
    }
}

impl Aim {
    /// What a modifier's own modifiers act on.
    fn for_factor(self) -> Self {
        if self == Self::Every { Self::Amount } else { self }
    }
}
