//! Pushing, pulling and trading: tokens on their way along flows.

use smallvec::SmallVec;

use super::{SLACK, least, whole_tokens};
use crate::engine::{Happening, Sim, Step};
use crate::model::{ColorId, LinkId, LinkSpec, NodeId, NodeSpec, Role};

/// Flows, each with an amount that is to move on it.
pub(super) type Moves = SmallVec<[(LinkId, f64); 4]>;

impl Sim<'_> {
    /// Whether a flow is there at all, or has been left out by an activator.
    #[inline(always)]
    pub(super) fn is_usable(&mut self, id: LinkId, spec: &LinkSpec) -> Step<bool> {
        if !spec.can_close || self.is_link_open(id)? {
            return Ok(true);
        }
        self.show(|| Happening::Blocked(id.into()));
        Ok(false)
    }

    /// What a flow's origin could give it, blocked or not.
    #[inline(always)]
    pub(super) fn available(&self, spec: &LinkSpec) -> f64 {
        let stock = match (&self.model.nodes[spec.from].role, spec.only) {
            (Role::Source, only) => {
                return if only.is_none_or(|only| only == spec.color) { f64::INFINITY } else { 0.0 };
            }
            (_, only) => self.pools[spec.from].givable(only),
        };
        if spec.fractional { stock.max(0.0) } else { whole_tokens(stock) }
    }

    /// What a flow's origin can give it.
    #[inline(always)]
    pub(super) fn supply(&mut self, spec: &LinkSpec) -> Step<f64> {
        Ok(if self.is_open(spec.from)? { self.available(spec) } else { 0.0 })
    }

    /// What a flow's target will take. A pool that spills takes everything.
    #[inline(always)]
    pub(super) fn room(&mut self, spec: &LinkSpec) -> Step<f64> {
        let to = spec.receiver();
        match &self.model.nodes[to].role {
            _ if spec.can_close && !self.is_open(to)? => Ok(0.0),
            Role::Pool { capacity: Some(capacity), spills: false, .. } => self.space(to, capacity, spec.fractional),
            Role::Trader => Ok(0.0),
            _ => Ok(f64::INFINITY),
        }
    }

    #[inline(always)]
    pub(super) fn push_any(&mut self, node: &NodeSpec) -> Step {
        for id in &node.outputs {
            let spec = &self.model.links[*id];
            if self.is_usable(*id, spec)? {
                let asked = self.ask(*id, spec)?;
                self.move_some(*id, spec, asked, self.available(spec))?;
            }
        }
        Ok(())
    }

    /// Pulls what there is, and tells whether that fell short.
    #[inline(always)]
    pub(super) fn pull_any(&mut self, node: &NodeSpec) -> Step<bool> {
        let mut is_short = false;
        for id in &node.inputs {
            let spec = &self.model.links[*id];
            if !spec.is_fed && self.is_usable(*id, spec)? {
                let (asked, supply) = (self.ask(*id, spec)?, self.supply(spec)?);
                is_short |= self.move_some(*id, spec, asked, supply)?;
            }
        }
        Ok(is_short)
    }

    /// Moves as much of an amount as can be moved, and tells whether that fell short.
    #[inline(always)]
    pub(super) fn move_some(&mut self, id: LinkId, spec: &LinkSpec, asked: f64, supply: f64) -> Step<bool> {
        let room = self.room(spec)?;
        let amount = least(asked, least(supply, room));
        let is_short = amount < asked - SLACK;
        if is_short {
            self.show(|| if room < supply { Happening::Blocked(id.into()) } else { Happening::Starved(id.into()) });
        }
        if amount > 0.0 {
            self.carry(id, spec, id, amount, !is_short)?;
        }
        Ok(is_short)
    }

    /// Uses the flows of a node that are there, but for those that a pull skips.
    pub(super) fn ask_all(&mut self, flows: &[LinkId]) -> Step<Moves> {
        let mut moves = Moves::new();
        for id in flows {
            let spec = &self.model.links[*id];
            if !spec.is_fed && self.is_usable(*id, spec)? {
                moves.push((*id, self.ask(*id, spec)?));
            }
        }
        Ok(moves)
    }

    /// Pushes or pulls everything in full or nothing, and tells whether it was nothing.
    pub(super) fn move_all(&mut self, node: &NodeSpec) -> Step<bool> {
        let moves = self.ask_all(if node.pushes { &node.outputs } else { &node.inputs })?;
        if !(self.can_supply(&moves)? && self.has_room(&moves)?) {
            return Ok(true);
        }
        for (id, amount) in moves.into_iter().filter(|(_, amount)| *amount > 0.0) {
            self.carry(id, &self.model.links[id], id, amount, true)?;
        }
        Ok(false)
    }

    /// Whether the origins can give all of these together.
    #[inline(always)]
    pub(super) fn can_supply(&mut self, moves: &[(LinkId, f64)]) -> Step<bool> {
        for (index, (id, amount)) in moves.iter().enumerate().filter(|(_, entry)| entry.1 > 0.0) {
            let spec = &self.model.links[*id];
            let (mut of_colour, mut in_all) = (*amount, *amount);
            for (other, amount) in moves[..index].iter().map(|(other, amount)| (&self.model.links[*other], amount)) {
                if other.from == spec.from {
                    in_all += amount;
                    of_colour += if other.only == spec.only { *amount } else { 0.0 };
                }
            }
            let supply = self.supply(spec)?;
            if of_colour > supply + SLACK
                || (supply.is_finite() && in_all > self.pools[spec.from].givable(None) + SLACK)
            {
                self.show(|| Happening::Starved((*id).into()));
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Whether the targets can take all of these together.
    fn has_room(&mut self, moves: &[(LinkId, f64)]) -> Step<bool> {
        for (index, (id, _)) in moves.iter().enumerate().filter(|(_, entry)| entry.1 > 0.0) {
            let (links, spec) = (&self.model.links, &self.model.links[*id]);
            let room = self.room(spec)?;
            let same_target = moves[..=index].iter().filter(|(other, _)| links[*other].to == spec.to);
            if room.is_finite() && same_target.map(|(_, amount)| amount).sum::<f64>() > room + SLACK {
                self.show(|| Happening::Blocked((*id).into()));
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Trades all or nothing, and tells whether it was nothing.
    pub(super) fn trade(&mut self, node: NodeId, spec: &NodeSpec) -> Step<bool> {
        let (mut paid, mut received) = (Moves::new(), Moves::new());
        for (input, output) in spec.inputs.iter().zip(&spec.outputs) {
            let link = &self.model.links[*input];
            if !link.is_fed && self.is_usable(*input, link)? && self.is_usable(*output, &self.model.links[*output])? {
                let amount = self.ask(*input, link)?;
                paid.push((*input, amount));
                received.push((*output, amount));
            }
        }
        if !(self.can_supply(&paid)? && self.has_room(&received)?) {
            return Ok(true);
        }
        for ((input, amount), (output, _)) in paid.into_iter().zip(received).filter(|(paid, _)| paid.1 > 0.0) {
            let link = &self.model.links[input];
            self.nodes[node].total += amount;
            self.note_moved(input, link, amount, link.only.unwrap_or(link.color), true);
            self.carry(input, link, output, amount, true)?;
        }
        Ok(false)
    }

    /// Takes tokens from a flow's origin, and hands them over along `onward`, which only a trader makes another flow.
    #[inline(always)]
    pub(super) fn carry(&mut self, id: LinkId, spec: &LinkSpec, onward: LinkId, amount: f64, is_full: bool) -> Step {
        let onward_spec = if onward == id { spec } else { &self.model.links[onward] };
        let color = if matches!(self.model.nodes[spec.from].role, Role::Source) {
            self.nodes[spec.from].total += amount;
            spec.color
        } else if self.give(spec.from, amount) {
            return self.carry_colors(spec, onward, amount, is_full);
        } else {
            ColorId::PLAIN
        };
        self.deliver(onward, onward_spec, amount, color, is_full)
    }

    #[inline(never)]
    fn carry_colors(&mut self, spec: &LinkSpec, onward: LinkId, mut amount: f64, is_full: bool) -> Step {
        while let Some((color, taken)) = self.pools[spec.from].take_newest(spec.only, amount) {
            amount -= taken;
            self.deliver(onward, &self.model.links[onward], taken, color, is_full)?;
        }
        Ok(())
    }

    #[inline(always)]
    fn note_moved(&mut self, id: LinkId, spec: &LinkSpec, amount: f64, color: ColorId, is_full: bool) {
        self.links[id].total += amount;
        self.show(|| Happening::Moved(id.into(), amount, color.0 as usize));
        let receiver = &self.model.nodes[spec.receiver()];
        // Gates and converters raise their triggers when they act.
        if !receiver.triggers.is_empty() && is_full && !matches!(receiver.role, Role::Gate(_) | Role::Converter) {
            self.links[id].full_in = self.run.step as u32;
            self.run.economy.supplied.insert(spec.receiver().0);
            for trigger in receiver.triggers.iter().filter(|trigger| self.model.links[**trigger].only == Some(color)) {
                self.links[*trigger].full_in = self.run.step as u32;
            }
        }
    }

    /// Hands tokens to a flow's target, which destroys those that it cannot take.
    #[inline(always)]
    pub(super) fn deliver(&mut self, id: LinkId, spec: &LinkSpec, amount: f64, color: ColorId, is_full: bool) -> Step {
        self.note_moved(id, spec, amount, color, is_full);
        let to = spec.receiver();
        let node = &self.model.nodes[to];
        match &node.role {
            Role::Pool { capacity, .. } => {
                let space = match capacity {
                    Some(capacity) => self.space(to, capacity, spec.fractional)?,
                    None => f64::INFINITY,
                };
                self.receive(to, least(amount, space), color);
                if amount > space {
                    self.nodes[to].lost += amount - space;
                }
            }
            Role::Drain => self.nodes[to].total += amount,
            Role::Trader => self.nodes[to].lost += amount,
            Role::Converter if self.nodes[to].is_gathering => {
                self.nodes[to].total += amount;
                self.links[id].held += amount;
            }
            _ => return self.pass_through(id, to, node, amount, color),
        }
        Ok(())
    }

    #[inline(never)]
    fn pass_through(&mut self, id: LinkId, to: NodeId, node: &NodeSpec, amount: f64, color: ColorId) -> Step {
        self.nodes[to].total += amount;
        match &node.role {
            Role::Gate(gate) => self.passing(to, |sim| sim.sort(to, node, gate, amount, color)),
            Role::Delay { .. } => self.enter_delay(to, amount, color),
            _ => {
                self.links[id].held += amount;
                self.convert(to, node)
            }
        }
    }

    /// Does what a node does with tokens that pass through it, unless they have come round to it again.
    #[inline(always)]
    pub(super) fn passing(&mut self, node: NodeId, pass: impl FnOnce(&mut Self) -> Step) -> Step {
        if std::mem::replace(&mut self.nodes[node].is_passing, true) {
            return Err(self.circle(node));
        }
        self.run.economy.path.push(node);
        match self.run.economy.path.len() {
            ..16 => pass(self),
            // A chain of gates may be far longer than a stack is deep.
            _ => self.check_cancel().and_then(|()| stacker::maybe_grow(64 << 10, 1 << 20, || pass(self))),
        }?;
        self.run.economy.path.pop();
        self.nodes[node].is_passing = false;
        Ok(())
    }

    #[cold]
    pub(super) fn circle(&mut self, node: NodeId) -> crate::engine::Halt {
        let circle = self.run.economy.path.iter().skip_while(|other| **other != node).take(30).chain([&node]);
        let names: Vec<_> = circle.map(|node| self.model.name(*node)).collect();
        self.fail(
            node,
            format!("tokens came round the circle `{}` without reaching a pool; put one in it", names.join("` → `")),
        )
    }
}
