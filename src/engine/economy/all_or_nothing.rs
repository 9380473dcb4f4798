//! Moves that are planned for all of a node's flows, and made only if every one can be made in full.

use smallvec::SmallVec;

use super::{Flows, General, falls_short};
use crate::engine::{Fallible, Happening, Sim};
use crate::model::{LinkId, Links, NodeId, NodeSpec};

impl Sim<'_> {
    /// Pushes or pulls everything in full or nothing, and tells whether it was nothing.
    #[inline(never)]
    pub(super) fn move_all(&mut self, node: &NodeSpec) -> Fallible<bool> {
        let flows = if node.pushes { &node.outputs } else { &node.inputs };
        for id in flows {
            let spec = &self.specs.links[*id];
            self.links[*id].planned = if !spec.is_skipped_by_pulls && self.is_usable::<General>(*id, spec)? {
                self.ask::<General>(*id, spec)?
            } else {
                0.0
            };
        }
        if !(self.can_supply::<General>(flows)? && self.has_room(flows)?) {
            return Ok(true);
        }
        for id in flows {
            let amount = self.links[*id].planned;
            if amount > 0.0 {
                self.carry::<General>(*id, &self.specs.links[*id], *id, amount, true)?;
            }
        }
        Ok(false)
    }

    /// Trades all or nothing, and tells whether it was nothing.
    pub(super) fn trade(&mut self, node: NodeId, spec: &NodeSpec) -> Fallible<bool> {
        let pairs = || spec.inputs.iter().copied().zip(spec.outputs.iter().copied());
        for (input, output) in pairs() {
            let link = &self.specs.links[input];
            let is_there = !link.is_skipped_by_pulls
                && self.is_usable::<General>(input, link)?
                && self.is_usable::<General>(output, &self.specs.links[output])?;
            let amount = if is_there {
                self.ask::<General>(input, link)?
            } else {
                0.0
            };
            self.links[input].planned = amount;
            self.links[output].planned = amount;
        }
        if !(self.can_supply::<General>(&spec.inputs)? && self.has_room(&spec.outputs)?) {
            return Ok(true);
        }
        for (input, output) in pairs() {
            let (link, amount) = (&self.specs.links[input], self.links[input].planned);
            if amount > 0.0 {
                self.nodes[node].total += amount;
                self.note_moved::<General>(input, link, amount, link.only.unwrap_or(link.color), true);
                self.carry::<General>(input, link, output, amount, true)?;
            }
        }
        Ok(false)
    }

    /// What is to move on a flow in the firing at hand.
    #[inline(always)]
    pub(super) fn planned<F: Flows>(&self, id: LinkId) -> f64 {
        if F::ARE_FIXED {
            self.specs.links[id].fixed_amount
        } else {
            self.links[id].planned
        }
    }

    /// Whether the origins can give all that is planned on some flows together.
    #[inline(always)]
    pub(super) fn can_supply<F: Flows>(&mut self, flows: &[LinkId]) -> Fallible<bool> {
        match *flows {
            [id] => self.can_give::<F>(id, self.planned::<F>(id)),
            // No two of them draw on one pool.
            _ if F::ARE_FIXED => {
                for id in flows {
                    if !self.can_give::<F>(*id, self.planned::<F>(*id))? {
                        return Ok(false);
                    }
                }
                Ok(true)
            }
            _ => self.can_supply_together(flows),
        }
    }

    #[inline(never)]
    fn can_supply_together(&mut self, flows: &[LinkId]) -> Fallible<bool> {
        for id in flows {
            self.nodes[self.specs.links[*id].from].planned = 0.0;
        }
        for id in flows {
            let (spec, amount) = (&self.specs.links[*id], self.links[*id].planned);
            let pool = &mut self.nodes[spec.from];
            pool.planned += amount;
            let is_overdrawn = amount > 0.0 && !spec.from_source && falls_short(pool.givable(None), pool.planned);
            if is_overdrawn {
                self.show(|| Happening::Starved((*id).into()));
            }
            if is_overdrawn || !self.can_give::<General>(*id, amount)? {
                return Ok(false);
            }
        }
        Ok(self.has_colors_for(flows))
    }

    /// Whether each flow still finds its colour after the earlier flows have taken theirs, or the newest of any.
    fn has_colors_for(&mut self, flows: &[LinkId]) -> bool {
        let specs = self.specs.links;
        if flows.iter().all(|id| specs[*id].only.is_none()) {
            return true;
        }
        let mut flows = Links::from_slice(flows);
        flows.sort_by_key(|id| specs[*id].from);
        for flows in flows.chunk_by(|a, b| specs[*a].from == specs[*b].from) {
            let request = |id: &LinkId| (specs[*id].only, self.links[*id].planned);
            let requests: SmallVec<[_; 4]> = flows.iter().map(request).collect();
            if let Some(unmet) = self.nodes[specs[flows[0]].from].first_unmet(&requests) {
                self.show(|| Happening::Starved(flows[unmet].into()));
                return false;
            }
        }
        true
    }

    /// Whether a flow's origin can give it an amount.
    #[inline(always)]
    fn can_give<F: Flows>(&mut self, id: LinkId, amount: f64) -> Fallible<bool> {
        let spec = &self.specs.links[id];
        let can_give = (!F::ARE_FIXED && amount <= 0.0)
            || ((F::ARE_SIMPLE || self.is_open(spec.from)?) && !falls_short(self.stock::<F>(spec), amount));
        if !can_give {
            self.tell::<F>(move || Happening::Starved(id.into()));
        }
        Ok(can_give)
    }

    /// Whether the targets can take all that is planned on some flows together.
    pub(super) fn has_room(&mut self, flows: &[LinkId]) -> Fallible<bool> {
        for id in flows {
            self.nodes[self.specs.links[*id].receiver].planned = 0.0;
        }
        for id in flows {
            let (spec, amount) = (&self.specs.links[*id], self.links[*id].planned);
            self.nodes[spec.receiver].planned += amount;
            if amount <= 0.0 {
                continue;
            }
            let is_closed = spec.can_be_blocked && !self.is_open(spec.receiver)?;
            if is_closed
                || self.can_refuse(spec) && falls_short(self.exact_space(spec)?, self.nodes[spec.receiver].planned)
            {
                self.show(|| Happening::Blocked((*id).into()));
                return Ok(false);
            }
        }
        Ok(true)
    }
}
