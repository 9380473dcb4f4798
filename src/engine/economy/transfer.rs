//! Pushing and pulling: tokens on their way along flows.

use super::colors::Parts;
use super::{Final, Flows, General, falls_short, least, whole_tokens};
use crate::engine::{Fallible, Happening, Sim};
use crate::model::{ColorId, Intake, LinkId, LinkSpec, NodeId, NodeSpec, Role};

impl Sim<'_> {
    /// Whether a flow is there at all, or has been left out by an activator.
    #[inline(always)]
    pub(super) fn is_usable<F: Flows>(&mut self, id: LinkId, spec: &LinkSpec) -> Fallible<bool> {
        if F::ARE_SIMPLE || !spec.can_be_blocked || self.is_link_open(id)? {
            return Ok(true);
        }
        self.show(|| Happening::Blocked(id.into()));
        Ok(false)
    }

    /// What a flow's origin holds for it, blocked or not.
    #[inline(always)]
    pub(super) fn stock<F: Flows>(&self, spec: &LinkSpec) -> f64 {
        let only = if F::ARE_SIMPLE { None } else { spec.only };
        if F::ARE_ENDLESS || (!F::ARE_FIXED && spec.from_source) {
            return if only.is_none_or(|only| only == spec.color) {
                f64::INFINITY
            } else {
                0.0
            };
        }
        self.nodes[spec.from].givable(only)
    }

    /// How much of an amount a flow's origin could give it, blocked or not.
    #[inline(always)]
    pub(super) fn available<F: Flows>(&self, spec: &LinkSpec, wanted: f64) -> f64 {
        match self.stock::<F>(spec) {
            stock if F::ARE_ENDLESS || stock >= wanted => wanted,
            stock if spec.fractional => stock.max(0.0),
            stock => whole_tokens(stock),
        }
    }

    /// How much of an amount a flow's origin can give it.
    #[inline(always)]
    pub(super) fn supply<F: Flows>(&mut self, spec: &LinkSpec, wanted: f64) -> Fallible<f64> {
        Ok(if F::ARE_SIMPLE || self.is_open(spec.from)? {
            self.available::<F>(spec, wanted)
        } else {
            0.0
        })
    }

    /// What a flow's target will take. A pool that spills takes everything.
    #[inline(always)]
    pub(super) fn room<F: Flows>(&mut self, spec: &LinkSpec) -> Fallible<f64> {
        if !F::ARE_SIMPLE && spec.can_be_blocked && !self.is_open(spec.receiver)? {
            Ok(0.0)
        } else {
            self.room_if_open::<F>(spec)
        }
    }

    #[inline(always)]
    fn room_if_open<F: Flows>(&mut self, spec: &LinkSpec) -> Fallible<f64> {
        if F::ARE_SIMPLE || !self.can_refuse(spec) {
            Ok(f64::INFINITY)
        } else {
            self.space(spec)
        }
    }

    /// Whether a flow's target turns away what does not fit.
    #[inline]
    pub(super) fn can_refuse(&self, spec: &LinkSpec) -> bool {
        spec.intake == Intake::Limited
            && !matches!(self.specs.nodes[spec.receiver].role, Role::Pool { spills: true, .. })
    }

    #[inline(always)]
    pub(super) fn push_any<F: Flows>(&mut self, node: &NodeSpec) -> Fallible {
        for id in F::outputs(node) {
            let spec = &self.specs.links[*id];
            if self.is_usable::<F>(*id, spec)? {
                let asked = self.ask::<F>(*id, spec)?;
                let room = self.room::<F>(spec)?;
                self.move_some::<F>(*id, spec, asked, self.available::<F>(spec, asked), room)?;
            }
        }
        Ok(())
    }

    /// Pulls what there is, and tells whether that fell short.
    #[inline(always)]
    pub(super) fn pull_any<F: Flows>(&mut self, node: &NodeSpec) -> Fallible<bool> {
        let mut is_short = false;
        for id in F::inputs(node) {
            let spec = &self.specs.links[*id];
            if !spec.is_skipped_by_pulls && self.is_usable::<F>(*id, spec)? {
                let asked = self.ask::<F>(*id, spec)?;
                let supply = self.supply::<F>(spec, asked)?;
                let room = self.room_if_open::<F>(spec)?;
                is_short |= self.move_some::<F>(*id, spec, asked, supply, room)?;
            }
        }
        Ok(is_short)
    }

    /// Moves as much as there is both supply and room for, and tells whether that fell short of what was asked.
    #[inline(always)]
    pub(super) fn move_some<F: Flows>(
        &mut self,
        id: LinkId,
        spec: &LinkSpec,
        asked: f64,
        supply: f64,
        room: f64,
    ) -> Fallible<bool> {
        let amount = if F::ARE_SIMPLE { supply } else { least(supply, room) };
        let is_short = falls_short(amount, asked);
        if is_short {
            self.tell::<F>(|| {
                if room < supply {
                    Happening::Blocked(id.into())
                } else {
                    Happening::Starved(id.into())
                }
            });
        }
        if amount > 0.0 {
            self.carry::<F>(id, spec, id, amount, !is_short)?;
        }
        Ok(is_short)
    }

    /// Takes tokens from a flow's origin, and hands them over along `onward`, which only a trader makes another flow.
    #[inline(always)]
    pub(super) fn carry<F: Flows>(
        &mut self,
        id: LinkId,
        spec: &LinkSpec,
        onward: LinkId,
        amount: f64,
        is_full: bool,
    ) -> Fallible {
        let onward_spec = if onward == id { spec } else { &self.specs.links[onward] };
        match self.take_from_origin::<F>(spec, amount) {
            Some(color) => self.deliver::<F>(onward, onward_spec, amount, color, is_full),
            None => self.carry_colors(spec, onward, amount, is_full),
        }
    }

    /// Notes that a flow's origin gives tokens. Gives their colour, unless that must be looked up in the pool.
    #[inline(always)]
    fn take_from_origin<F: Flows>(&mut self, spec: &LinkSpec, amount: f64) -> Option<ColorId> {
        if F::ARE_ENDLESS || (!F::ARE_FIXED && spec.from_source) {
            self.nodes[spec.from].total += amount;
            return Some(spec.color);
        }
        (!self.give(spec.from, amount).has_colors).then_some(ColorId::NONE)
    }

    /// Takes tokens from a flow's origin into the converter at its end, where their colours no longer matter.
    #[inline(always)]
    pub(super) fn use_up<F: Flows>(&mut self, id: LinkId, spec: &LinkSpec, amount: f64) {
        self.nodes[spec.receiver].total += amount;
        match self.take_from_origin::<F>(spec, amount) {
            Some(color) => self.note_moved::<F>(id, spec, amount, color, true),
            None => self.use_up_colors(id, spec, amount),
        }
    }

    #[cold]
    #[inline(never)]
    fn use_up_colors(&mut self, id: LinkId, spec: &LinkSpec, amount: f64) {
        for (color, part) in self.take_colors(spec, amount) {
            self.note_moved::<General>(id, spec, part, color, true);
        }
    }

    #[cold]
    #[inline(never)]
    fn carry_colors(&mut self, spec: &LinkSpec, onward: LinkId, amount: f64, is_full: bool) -> Fallible {
        let onward_spec = &self.specs.links[onward];
        let parts = self.take_colors(spec, amount);
        let (mut taken, mut delivered) = (0.0, 0.0);
        for (index, (color, part)) in parts.iter().enumerate() {
            taken += part;
            let ready = match taken {
                // The last part makes up for rounding, so that exactly the amount arrives.
                _ if index + 1 == parts.len() => amount,
                // A token of several colours that must stay whole takes that of its last part.
                taken if onward_spec.needs_whole_tokens => whole_tokens(taken),
                taken => taken,
            };
            if ready > delivered {
                self.deliver::<General>(onward, onward_spec, ready - delivered, *color, is_full)?;
                delivered = ready;
            }
        }
        Ok(())
    }

    /// Takes the colours of an amount that a flow's origin has given.
    fn take_colors(&mut self, spec: &LinkSpec, amount: f64) -> Parts {
        let shuffle = spec.shuffle_stream.filter(|_| spec.only.is_none());
        let stream = shuffle.map(|stream| &mut self.run.streams[stream as usize]);
        self.nodes[spec.from].colors().take(spec.only, amount, stream)
    }

    #[inline(always)]
    pub(super) fn note_moved<F: Flows>(
        &mut self,
        id: LinkId,
        spec: &LinkSpec,
        amount: f64,
        color: ColorId,
        is_full: bool,
    ) {
        self.run.economy.carried[id] += amount;
        self.tell::<F>(|| Happening::Moved(id.into(), amount, color.0 as usize));
        if !F::ARE_SIMPLE && spec.is_awaited && is_full {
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
    pub(super) fn deliver<F: Flows>(
        &mut self,
        id: LinkId,
        spec: &LinkSpec,
        amount: f64,
        color: ColorId,
        is_full: bool,
    ) -> Fallible {
        self.note_moved::<F>(id, spec, amount, color, is_full);
        let to = spec.receiver;
        if spec.intake == Intake::Pool {
            self.receive(to, amount, color);
            return Ok(());
        }
        if !F::ARE_SIMPLE && spec.intake == Intake::Limited {
            return self.receive_some(spec, amount, color);
        }
        self.nodes[to].total += amount;
        if F::ARE_FINAL || spec.intake == Intake::Drain {
            return Ok(());
        }
        let next = &self.specs.nodes[to];
        match &next.role {
            Role::Gate(gate) if F::ARE_SIMPLE && next.is_final_gate => {
                self.sort::<Final>(to, next, gate, amount, color)
            }
            _ => self.pass_through(id, to, amount, color),
        }
    }

    #[inline(never)]
    fn receive_some(&mut self, spec: &LinkSpec, amount: f64, color: ColorId) -> Fallible {
        let taken = self.part_that_fits(spec, amount)?;
        self.nodes[spec.receiver].lost += amount - taken;
        if !matches!(self.specs.nodes[spec.receiver].role, Role::Trader | Role::Machine(_)) {
            self.receive(spec.receiver, taken, color);
        }
        Ok(())
    }

    /// Has a gate, a delay or a converter deal with the tokens that a flow brings it.
    #[inline(never)]
    fn pass_through(&mut self, id: LinkId, to: NodeId, amount: f64, color: ColorId) -> Fallible {
        let spec = &self.specs.nodes[to];
        match &spec.role {
            Role::Gate(gate) if spec.is_final_gate && !self.is_observed => {
                self.sort::<Final>(to, spec, gate, amount, color)
            }
            Role::Gate(gate) => self.passing(to, move |sim| sim.sort::<General>(to, spec, gate, amount, color)),
            Role::Delay { .. } => self.enter_delay(to, amount, color),
            _ => self.feed_converter(id, to, spec, amount),
        }
    }

    /// Does what a node does with tokens that pass through it, unless they have come round to it again.
    #[inline(always)]
    pub(super) fn passing(&mut self, node: NodeId, pass: impl FnOnce(&mut Sim) -> Fallible) -> Fallible {
        let depth = self.run.economy.depth + 1;
        if self.nodes[node].depth != 0 {
            return Err(self.circle(node));
        }
        self.nodes[node].depth = depth;
        self.run.economy.depth = depth;
        if depth < 16 {
            pass(self)
        } else {
            self.pass_on_more_stack(pass)
        }?;
        self.nodes[node].depth = 0;
        self.run.economy.depth = depth - 1;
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
        let mut circle: Vec<_> = (0..self.nodes.len() as u32).map(NodeId).collect();
        circle.retain(|other| self.nodes[*other].depth >= first);
        circle.sort_by_key(|other| self.nodes[*other].depth);
        circle.truncate(30);
        let names: Vec<_> = circle.into_iter().chain([node]).map(|id| model.name(id)).collect();
        self.fail(
            node,
            format!(
                "tokens came round the circle `{}` without reaching a pool; put one in it",
                names.join("` → `")
            ),
        )
    }
}
