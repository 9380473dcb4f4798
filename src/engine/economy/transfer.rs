//! Pushing and pulling: tokens on their way along flows.
//!
//! `SIMPLE` says that the node at work is [`NodeSpec::is_simple`]. The code is the same for all nodes, and the copy for
//! simple ones leaves out what cannot happen to their flows.

use super::{dust, falls_short, least, whole_tokens};
use crate::engine::{Fallible, Happening, Sim};
use crate::model::{ColorId, Intake, LinkId, LinkSpec, NodeId, NodeSpec, Role};

impl Sim<'_> {
    /// Whether a flow is there at all, or has been left out by an activator.
    #[inline(always)]
    pub(super) fn is_usable<const SIMPLE: bool>(&mut self, id: LinkId, spec: &LinkSpec) -> Fallible<bool> {
        if SIMPLE || !spec.can_close || self.is_link_open(id)? {
            return Ok(true);
        }
        self.show(|| Happening::Blocked(id.into()));
        Ok(false)
    }

    /// What a flow's origin holds for it, blocked or not.
    #[inline(always)]
    pub(super) fn stock<const SIMPLE: bool>(&self, spec: &LinkSpec) -> f64 {
        let only = if SIMPLE { None } else { spec.only };
        if spec.from_source {
            return if only.is_none_or(|only| only == spec.color) {
                f64::INFINITY
            } else {
                0.0
            };
        }
        self.pools[spec.from].givable(only)
    }

    /// How much of an amount a flow's origin could give it, blocked or not.
    #[inline(always)]
    pub(super) fn available<const SIMPLE: bool>(&self, spec: &LinkSpec, wanted: f64) -> f64 {
        match self.stock::<SIMPLE>(spec) {
            stock if stock >= wanted => wanted,
            stock if spec.fractional => stock.max(0.0),
            stock => whole_tokens(stock),
        }
    }

    /// How much of an amount a flow's origin can give it.
    #[inline(always)]
    pub(super) fn supply<const SIMPLE: bool>(&mut self, spec: &LinkSpec, wanted: f64) -> Fallible<f64> {
        Ok(if SIMPLE || self.is_open(spec.from)? {
            self.available::<SIMPLE>(spec, wanted)
        } else {
            0.0
        })
    }

    /// What a flow's target will take. A pool that spills takes everything.
    #[inline(always)]
    pub(super) fn room<const SIMPLE: bool>(&mut self, spec: &LinkSpec) -> Fallible<f64> {
        if !SIMPLE && spec.can_close && !self.is_open(spec.receiver)? {
            Ok(0.0)
        } else {
            self.room_if_open::<SIMPLE>(spec)
        }
    }

    #[inline(always)]
    fn room_if_open<const SIMPLE: bool>(&mut self, spec: &LinkSpec) -> Fallible<f64> {
        if SIMPLE || !self.can_refuse(spec) {
            Ok(f64::INFINITY)
        } else {
            self.space(spec)
        }
    }

    /// Whether a flow's target turns away what does not fit.
    #[inline(always)]
    pub(super) fn can_refuse(&self, spec: &LinkSpec) -> bool {
        spec.intake == Intake::Limited
            && !matches!(self.specs.nodes[spec.receiver].role, Role::Pool { spills: true, .. })
    }

    #[inline(always)]
    pub(super) fn push_any<const SIMPLE: bool>(&mut self, node: &NodeSpec) -> Fallible {
        for id in &node.outputs {
            let spec = &self.specs.links[*id];
            if self.is_usable::<SIMPLE>(*id, spec)? {
                let asked = self.ask::<SIMPLE>(*id, spec)?;
                let room = self.room::<SIMPLE>(spec)?;
                self.move_some::<SIMPLE>(*id, spec, asked, self.available::<SIMPLE>(spec, asked), room)?;
            }
        }
        Ok(())
    }

    /// Pulls what there is, and tells whether that fell short.
    #[inline(always)]
    pub(super) fn pull_any<const SIMPLE: bool>(&mut self, node: &NodeSpec) -> Fallible<bool> {
        let mut is_short = false;
        for id in &node.inputs {
            let spec = &self.specs.links[*id];
            if !spec.is_fed && self.is_usable::<SIMPLE>(*id, spec)? {
                let asked = self.ask::<SIMPLE>(*id, spec)?;
                let (supply, room) = (self.supply::<SIMPLE>(spec, asked)?, self.room_if_open::<SIMPLE>(spec)?);
                is_short |= self.move_some::<SIMPLE>(*id, spec, asked, supply, room)?;
            }
        }
        Ok(is_short)
    }

    /// Moves as much as there is both supply and room for, and tells whether that fell short of what was asked.
    #[inline(always)]
    pub(super) fn move_some<const SIMPLE: bool>(
        &mut self,
        id: LinkId,
        spec: &LinkSpec,
        asked: f64,
        supply: f64,
        room: f64,
    ) -> Fallible<bool> {
        let amount = if SIMPLE { supply } else { least(supply, room) };
        let is_short = falls_short(amount, asked);
        if is_short {
            self.show(|| {
                if room < supply {
                    Happening::Blocked(id.into())
                } else {
                    Happening::Starved(id.into())
                }
            });
        }
        if amount > 0.0 {
            self.carry::<SIMPLE>(id, spec, id, amount, !is_short)?;
        }
        Ok(is_short)
    }

    /// Takes tokens from a flow's origin, and hands them over along `onward`, which only a trader makes another flow.
    #[inline(always)]
    pub(super) fn carry<const SIMPLE: bool>(
        &mut self,
        id: LinkId,
        spec: &LinkSpec,
        onward: LinkId,
        amount: f64,
        is_full: bool,
    ) -> Fallible {
        let onward_spec = if onward == id { spec } else { &self.specs.links[onward] };
        match self.take_from_origin::<SIMPLE>(spec, amount) {
            Some(color) => self.deliver::<SIMPLE>(onward, onward_spec, amount, color, is_full),
            None => self.carry_colors(spec, onward, amount, is_full),
        }
    }

    /// Notes that a flow's origin gives tokens. Gives their colour, unless that must be looked up in the pool.
    #[inline(always)]
    pub(super) fn take_from_origin<const SIMPLE: bool>(&mut self, spec: &LinkSpec, amount: f64) -> Option<ColorId> {
        if spec.from_source {
            self.nodes[spec.from].total += amount;
            return Some(if SIMPLE { ColorId::PLAIN } else { spec.color });
        }
        (!self.give::<SIMPLE>(spec.from, amount)).then_some(ColorId::PLAIN)
    }

    #[inline(never)]
    fn carry_colors(&mut self, spec: &LinkSpec, onward: LinkId, amount: f64, is_full: bool) -> Fallible {
        let onward_spec = &self.specs.links[onward];
        let (mut taken, mut delivered) = (0.0, 0.0);
        while delivered < amount {
            // The last part makes up for rounding, so that exactly the amount arrives.
            let part = self.pools[spec.from].take_newest(spec.only, amount - taken);
            let (color, part) = part.unwrap_or((spec.only.unwrap_or(ColorId::PLAIN), amount));
            taken = if amount - taken - part <= dust(amount) {
                amount
            } else {
                taken + part
            };
            // A token of several colours that must stay whole takes that of its last part.
            let ready = if onward_spec.needs_whole_tokens && taken < amount {
                whole_tokens(taken)
            } else {
                taken
            };
            if ready > delivered {
                self.deliver::<false>(onward, onward_spec, ready - delivered, color, is_full)?;
                delivered = ready;
            }
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn note_moved<const SIMPLE: bool>(
        &mut self,
        id: LinkId,
        spec: &LinkSpec,
        amount: f64,
        color: ColorId,
        is_full: bool,
    ) {
        self.links[id].total += amount;
        self.show(|| Happening::Moved(id.into(), amount, color.0 as usize));
        if !SIMPLE && spec.is_awaited && is_full {
            self.links[id].full_in = self.run.step as u32;
            self.run.economy.supplied.insert(spec.receiver.0);
            for trigger in self.specs.nodes[spec.receiver]
                .triggers
                .iter()
                .filter(|trigger| self.specs.links[**trigger].only == Some(color))
            {
                self.links[*trigger].full_in = self.run.step as u32;
            }
        }
    }

    /// Hands tokens to a flow's target, which destroys those that it cannot take.
    #[inline(always)]
    pub(super) fn deliver<const SIMPLE: bool>(
        &mut self,
        id: LinkId,
        spec: &LinkSpec,
        amount: f64,
        color: ColorId,
        is_full: bool,
    ) -> Fallible {
        self.note_moved::<SIMPLE>(id, spec, amount, color, is_full);
        let to = spec.receiver;
        if spec.intake == Intake::Pool {
            self.receive::<SIMPLE>(to, amount, color);
            return Ok(());
        }
        if !SIMPLE && spec.intake == Intake::Limited {
            return self.receive_some(spec, amount, color);
        }
        self.nodes[to].total += amount;
        match spec.intake {
            Intake::Converter => {
                self.links[id].held += amount;
                if self.nodes[to].is_gathering {
                    Ok(())
                } else {
                    self.pass_through(to, amount, color)
                }
            }
            Intake::Passage => self.pass_through(to, amount, color),
            _ => Ok(()),
        }
    }

    #[inline(never)]
    fn receive_some(&mut self, spec: &LinkSpec, amount: f64, color: ColorId) -> Fallible {
        let taken = self.part_that_fits(spec, amount)?;
        self.nodes[spec.receiver].lost += amount - taken;
        if !matches!(self.specs.nodes[spec.receiver].role, Role::Trader) {
            self.receive::<false>(spec.receiver, taken, color);
        }
        Ok(())
    }

    #[inline(never)]
    fn pass_through(&mut self, to: NodeId, amount: f64, color: ColorId) -> Fallible {
        let spec = &self.specs.nodes[to];
        match &spec.role {
            Role::Gate(gate) if spec.is_simple && spec.is_last => self.sort::<true>(to, spec, gate, amount, color),
            _ => self.pass_further(to, spec, amount, color),
        }
    }

    #[inline(never)]
    fn pass_further(&mut self, to: NodeId, spec: &NodeSpec, amount: f64, color: ColorId) -> Fallible {
        match &spec.role {
            Role::Gate(gate) => self.passing(to, move |sim| sim.sort::<false>(to, spec, gate, amount, color)),
            Role::Delay { .. } => self.enter_delay(to, amount, color),
            _ => self.convert(to, spec),
        }
    }

    /// Does what a node does with tokens that pass through it, unless they have come round to it again.
    #[inline(always)]
    pub(super) fn passing(&mut self, node: NodeId, pass: impl FnOnce(&mut Sim) -> Fallible) -> Fallible {
        let depth = self.run.economy.depth + 1;
        if self.nodes[node].depth != 0 {
            return Err(self.circle(node));
        }
        (self.nodes[node].depth, self.run.economy.depth) = (depth, depth);
        if depth < 16 {
            pass(self)
        } else {
            self.pass_on_more_stack(pass)
        }?;
        (self.nodes[node].depth, self.run.economy.depth) = (0, depth - 1);
        Ok(())
    }

    /// A chain of gates may be far longer than a stack is deep.
    #[cold]
    fn pass_on_more_stack(&mut self, pass: impl FnOnce(&mut Sim) -> Fallible) -> Fallible {
        self.check_cancel()?;
        let mut sim = self.reborrow();
        stacker::maybe_grow(64 << 10, 1 << 20, move || pass(&mut sim))
    }

    #[cold]
    pub(super) fn circle(&mut self, node: NodeId) -> crate::engine::Halt {
        let (model, first) = (self.model, self.nodes[node].depth);
        let mut circle: Vec<_> = self.nodes.iter().filter(|other| other.depth >= first).collect();
        circle.sort_by_key(|other| other.depth);
        let names: Vec<_> = circle
            .iter()
            .take(30)
            .map(|other| other.id)
            .chain([node])
            .map(|id| model.name(id))
            .collect();
        self.fail(
            node,
            format!(
                "tokens came round the circle `{}` without reaching a pool; put one in it",
                names.join("` → `")
            ),
        )
    }
}
