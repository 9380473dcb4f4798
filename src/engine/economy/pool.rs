//! What pools, registers and delays hold.

use super::colors::Stacks;
use super::{GateRow, NodeRow, falls_short, left_of, whole_tokens};
use crate::engine::measures::Level;
use crate::engine::{Fallible, Halt, Sim};
use crate::formula::{Fault, Op};
use crate::model::{ColorId, LinkSpec, NodeId, Role};

impl NodeRow {
    /// The tokens in it, or a register's value.
    pub fn value(&self) -> f64 {
        self.level.value
    }

    /// Its value with what has come and gone in this step.
    pub(super) fn value_now(&self) -> f64 {
        self.level.value - self.given + self.received
    }

    /// What it held before any node fired, and has not yet given.
    #[inline]
    pub(super) fn givable(&self, only: Option<ColorId>) -> f64 {
        match only {
            None => self.level.value - self.given,
            Some(color) => self.stacks.as_ref().map_or(0.0, |stacks| stacks.count(color)),
        }
    }

    pub fn count(&self, color: ColorId) -> f64 {
        let in_transit = self.parcels.iter().filter(|parcel| parcel.color == color);
        self.givable(Some(color)) + in_transit.map(|parcel| parcel.amount).sum::<f64>()
    }

    /// Its tokens by colour, which are kept apart from now on.
    pub(super) fn colors(&mut self) -> &mut Stacks {
        let (held, received) = (self.givable(None), self.received);
        self.has_colors = true;
        self.is_followed = true;
        self.stacks.get_or_insert_with(|| {
            let mut stacks = Box::<Stacks>::default();
            stacks.settle(held.max(0.0), ColorId::NONE);
            stacks.arriving.push((ColorId::NONE, received));
            stacks
        })
    }

    #[cold]
    fn note_color(&mut self, color: ColorId, amount: f64) {
        self.colors().arriving.push((color, amount));
    }

    /// The first of some requests, each of one colour or of any, that it cannot meet after those before it.
    pub(super) fn first_unmet(&self, requests: &[(Option<ColorId>, f64)]) -> Option<usize> {
        self.stacks.as_ref()?.first_unmet(requests)
    }
}

impl Sim<'_> {
    pub(in crate::engine) fn reset_node(&mut self, id: NodeId) {
        self.nodes[id] = NodeRow {
            level: Level::new(0.0, self.run.now),
            ..NodeRow::default()
        };
        self.gates[id] = GateRow::default();
        let spec = &self.specs.nodes[id];
        if matches!(spec.role, Role::Pool { .. }) && spec.color != ColorId::NONE {
            self.nodes[id].colors();
        }
    }

    pub(in crate::engine) fn start_node(&mut self, id: NodeId) -> Fallible {
        let mut value = 0.0;
        match &self.specs.nodes[id].role {
            Role::Pool { start, .. } => {
                for (color, formula) in start {
                    let amount = self.global(formula)?;
                    match color {
                        Some(_) if amount < 0.0 => return Err(self.refuse(formula.site, amount, "at least 0")),
                        Some(color) => self.nodes[id].note_color(*color, amount),
                        None => {}
                    }
                    value += amount;
                }
            }
            Role::Register(register) if register.step.is_some() => value = self.value_of_register(register)?,
            _ => return Ok(()),
        }
        self.nodes[id].first_value = value;
        self.store_finite(id, value)
    }

    /// What a flow can still bring to the pool that it leads to.
    #[inline]
    pub(super) fn space(&mut self, flow: &LinkSpec) -> Fallible<f64> {
        let space = self.exact_space(flow)?;
        Ok(if flow.fractional { space } else { whole_tokens(space) })
    }

    /// How much of an amount fits into the pool that a flow leads to. It may be one colour's part of a whole token.
    pub(super) fn part_that_fits(&mut self, flow: &LinkSpec, amount: f64) -> Fallible<f64> {
        Ok(match self.exact_space(flow)? {
            space if !falls_short(space, amount) => amount,
            space if flow.fractional || amount.fract() != 0.0 => space,
            space => whole_tokens(space),
        })
    }

    /// What still fits into the pool that a flow leads to, parts of a token too. A trader or a machine has no space.
    #[inline(always)]
    pub(super) fn exact_space(&mut self, flow: &LinkSpec) -> Fallible<f64> {
        let Role::Pool { capacity, .. } = &self.specs.nodes[flow.receiver].role else {
            return Ok(0.0);
        };
        let capacity = self.global_or(capacity.as_deref(), f64::INFINITY)?;
        Ok((capacity - self.nodes[flow.receiver].value_now()).max(0.0))
    }

    #[inline(always)]
    pub(super) fn touch(&mut self, id: NodeId) -> &mut NodeRow {
        let pool = &mut self.nodes[id];
        if !pool.is_touched {
            pool.is_touched = true;
            pool.touched_before = std::mem::replace(&mut self.run.economy.last_touched, id);
        }
        pool
    }

    /// Notes that a pool or a delay gives tokens.
    #[inline(always)]
    pub(super) fn give(&mut self, id: NodeId, amount: f64) -> &mut NodeRow {
        let pool = self.touch(id);
        pool.given += amount;
        pool
    }

    #[inline(always)]
    pub(super) fn receive(&mut self, id: NodeId, amount: f64, color: ColorId) {
        let pool = self.touch(id);
        if pool.has_colors || color != ColorId::NONE {
            pool.note_color(color, amount);
        }
        pool.total += amount;
        pool.received += amount;
    }

    #[inline(never)]
    pub(super) fn commit_pools(&mut self) -> Fallible {
        let economy = &mut self.run.economy;
        let mut next = std::mem::replace(&mut economy.last_touched, NodeId::NONE);
        if next == NodeId::NONE {
            economy.sleep.note_still_step();
            return Ok(());
        }
        economy.has_changed = true;
        economy.sleep.note_change();
        while let Some(pool) = self.nodes.get_mut(next.0 as usize) {
            let id = std::mem::replace(&mut next, pool.touched_before);
            let value = left_of(pool.level.value, pool.given) + pool.received;
            pool.given = 0.0;
            pool.received = 0.0;
            pool.is_touched = false;
            self.store_finite(id, value)?;
        }
        Ok(())
    }

    /// Sets a pool from outside the flows, cut at its capacity.
    pub(in crate::engine) fn set_stock(&mut self, id: NodeId, value: f64) -> Fallible {
        self.wake_economy();
        self.change_stock(id, value, value - self.nodes[id].value())
    }

    /// Sets a pool, and counts in its `total` what the capacity leaves of the amount that was added to it.
    pub(super) fn change_stock(&mut self, id: NodeId, mut value: f64, mut added: f64) -> Fallible {
        if let Role::Pool {
            capacity: Some(capacity),
            ..
        } = &self.specs.nodes[id].role
        {
            let capacity = self.global(capacity)?;
            if Op::Greater.holds(value, capacity) {
                added -= value - capacity;
                self.nodes[id].lost += value - capacity;
                self.mark(&self.specs.nodes[id].watchers);
                value = capacity;
            }
        }
        if added > 0.0 {
            self.nodes[id].total += added;
            self.mark(&self.specs.nodes[id].watchers);
        }
        self.store_finite(id, value)
    }

    #[inline(always)]
    fn store_finite(&mut self, id: NodeId, value: f64) -> Fallible {
        if !value.is_finite() {
            return Err(self.overflow(id, value));
        }
        self.store(id, value);
        Ok(())
    }

    #[cold]
    fn overflow(&mut self, id: NodeId, value: f64) -> Halt {
        self.fail_with(id, &Fault::not_finite(value, format!("its value has grown to {value}")))
    }

    #[inline(always)]
    pub(super) fn store(&mut self, id: NodeId, value: f64) {
        let pool = &mut self.nodes[id];
        let before = pool.level.value;
        pool.level.set(value, self.run.now);
        if pool.is_followed {
            std::hint::cold_path();
            self.tell_followers(id, before);
        }
    }

    #[inline(never)]
    fn tell_followers(&mut self, id: NodeId, before: f64) {
        let (pool, spec) = (&mut self.nodes[id], &self.specs.nodes[id]);
        let value = pool.value();
        if let Some(stacks) = &mut pool.stacks {
            stacks.settle(value.max(0.0), spec.color);
        }
        pool.is_followed = pool.has_colors || !spec.watchers.is_empty();
        self.wake_dependents(id);
        if value != before {
            self.mark(&spec.watchers);
        }
    }
}
