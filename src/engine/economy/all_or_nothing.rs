//! Moves that are planned for all of a node's flows, and made only if every one can be made in full.

use super::SLACK;
use crate::engine::{Happening, Sim, Step};
use crate::model::{LinkId, NodeId, NodeSpec};

impl Sim<'_> {
    /// Pushes or pulls everything in full or nothing, and tells whether it was nothing.
    #[inline(never)]
    pub(super) fn move_all(&mut self, node: &NodeSpec) -> Step<bool> {
        let flows = if node.pushes { &node.outputs } else { &node.inputs };
        for id in flows {
            let spec = &self.specs.links[*id];
            self.links[*id].planned = if !spec.is_fed && self.is_usable::<false>(*id, spec)? {
                self.ask::<false>(*id, spec)?
            } else {
                0.0
            };
        }
        if !(self.can_supply::<false>(flows)? && self.has_room(flows)?) {
            return Ok(true);
        }
        for id in flows {
            let amount = self.links[*id].planned;
            if amount > 0.0 {
                self.carry::<false>(*id, &self.specs.links[*id], *id, amount, true)?;
            }
        }
        Ok(false)
    }

    /// Trades all or nothing, and tells whether it was nothing.
    pub(super) fn trade(&mut self, node: NodeId, spec: &NodeSpec) -> Step<bool> {
        let pairs = || spec.inputs.iter().copied().zip(spec.outputs.iter().copied());
        for (input, output) in pairs() {
            let link = &self.specs.links[input];
            let is_there = !link.is_fed
                && self.is_usable::<false>(input, link)?
                && self.is_usable::<false>(output, &self.specs.links[output])?;
            let amount = if is_there { self.ask::<false>(input, link)? } else { 0.0 };
            (self.links[input].planned, self.links[output].planned) = (amount, amount);
        }
        if !(self.can_supply::<false>(&spec.inputs)? && self.has_room(&spec.outputs)?) {
            return Ok(true);
        }
        for (input, output) in pairs() {
            let (link, amount) = (&self.specs.links[input], self.links[input].planned);
            if amount > 0.0 {
                self.nodes[node].total += amount;
                self.note_moved::<false>(input, link, amount, link.only.unwrap_or(link.color), true);
                self.carry::<false>(input, link, output, amount, true)?;
            }
        }
        Ok(false)
    }

    /// Whether the origins can give all that is planned on some flows together.
    #[inline(always)]
    pub(super) fn can_supply<const SIMPLE: bool>(&mut self, flows: &[LinkId]) -> Step<bool> {
        match *flows {
            [id] => self.can_give::<SIMPLE>(id, self.links[id].planned, 0.0),
            _ => self.can_supply_together(flows),
        }
    }

    #[inline(never)]
    fn can_supply_together(&mut self, flows: &[LinkId]) -> Step<bool> {
        for id in flows {
            self.pools[self.specs.links[*id].from].planned = 0.0;
        }
        for (index, id) in flows.iter().enumerate() {
            let (spec, amount) = (&self.specs.links[*id], self.links[*id].planned);
            if amount > 0.0 {
                let pool = &mut self.pools[spec.from];
                pool.planned += amount;
                let excess = if spec.from_source {
                    0.0
                } else {
                    pool.planned - pool.givable(None)
                };
                let of_color = if spec.only.is_some() {
                    self.planned_like(*id, &flows[..=index])
                } else {
                    amount
                };
                if !self.can_give::<false>(*id, of_color, excess)? {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }

    /// Whether a flow's origin can give it an amount, where `excess` more is planned than it has in all colours.
    #[inline(always)]
    fn can_give<const SIMPLE: bool>(&mut self, id: LinkId, amount: f64, excess: f64) -> Step<bool> {
        let spec = &self.specs.links[id];
        let can_give = amount <= 0.0
            || ((SIMPLE || self.is_open(spec.from)?)
                && amount <= self.stock::<SIMPLE>(spec) + SLACK
                && excess <= SLACK);
        if !can_give {
            self.show(move || Happening::Starved(id.into()));
        }
        Ok(can_give)
    }

    /// What is planned on those of some flows that take the same colour from the same origin as this one.
    fn planned_like(&self, id: LinkId, flows: &[LinkId]) -> f64 {
        let (specs, links) = (self.specs.links, &*self.links);
        let is_alike = |other: &&LinkId| (specs[**other].from, specs[**other].only) == (specs[id].from, specs[id].only);
        flows.iter().filter(is_alike).map(|other| links[*other].planned).sum()
    }

    /// Whether the targets can take all that is planned on some flows together.
    fn has_room(&mut self, flows: &[LinkId]) -> Step<bool> {
        for id in flows {
            self.pools[self.specs.links[*id].receiver].planned = 0.0;
        }
        for id in flows {
            let (spec, amount) = (&self.specs.links[*id], self.links[*id].planned);
            self.pools[spec.receiver].planned += amount;
            if amount > 0.0 && self.room::<false>(spec)? + SLACK < self.pools[spec.receiver].planned {
                self.show(|| Happening::Blocked((*id).into()));
                return Ok(false);
            }
        }
        Ok(true)
    }
}
