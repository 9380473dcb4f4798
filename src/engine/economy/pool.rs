//! What pools, registers and delays hold.

use std::collections::VecDeque;

use super::colors::Stacks;
use super::delay::Parcel;
use super::{NodeRow, dust, falls_short, whole_tokens};
use crate::engine::measures::Level;
use crate::engine::{Fallible, GateRow, Halt, Sim};
use crate::formula::Op;
use crate::model::{ColorId, LinkSpec, NodeId, Role};

/// The value of a pool, a register or a delay.
#[derive(Default)]
// What a step uses most comes first, and shares a cache line.
#[repr(C, align(64))]
pub(in crate::engine) struct PoolRow {
    is_touched: bool,
    given: f64,
    received: f64,
    /// What formulas read. The Flow stage leaves it alone, and Settle adds up what came and went.
    pub(in crate::engine) level: Level,
    /// Only in a scene that has colours.
    stacks: Option<Box<Stacks>>,
    /// What the flows of one firing plan to take from it, or to bring to it.
    pub(super) planned: f64,
    pub(super) parcels: VecDeque<Parcel>,
}

impl PoolRow {
    /// The tokens in it, or a register's value.
    pub fn value(&self) -> f64 {
        self.level.value
    }

    /// What it held when the Gates stage began, and has not yet given.
    #[inline(always)]
    pub(super) fn givable(&self, only: Option<ColorId>) -> f64 {
        only.map_or(self.level.value - self.given, |color| {
            self.stacks.as_ref().map_or(0.0, |stacks| stacks.count(color))
        })
    }

    pub(in crate::engine) fn count(&self, color: ColorId) -> f64 {
        let in_transit = self
            .parcels
            .iter()
            .filter(|parcel| parcel.color == color)
            .map(|parcel| parcel.amount);
        self.givable(Some(color)) + in_transit.sum::<f64>()
    }

    pub(super) fn take_newest(&mut self, only: Option<ColorId>, most: f64) -> Option<(ColorId, f64)> {
        self.stacks.as_mut()?.take_newest(only, most)
    }

    /// The first of some requests, each of one colour or of any, that it cannot meet after those before it.
    pub(super) fn first_unmet(&mut self, requests: &[(Option<ColorId>, f64)]) -> Option<usize> {
        self.stacks.as_mut()?.first_unmet(requests)
    }
}

impl Sim<'_> {
    pub(in crate::engine) fn reset_node(&mut self, id: NodeId) {
        let has_colors = self.model.colors.len() > 1 && matches!(self.specs.nodes[id].role, Role::Pool { .. });
        let stacks = has_colors.then(Box::default);
        self.nodes[id] = NodeRow {
            id,
            ..NodeRow::default()
        };
        self.gates[id] = GateRow::default();
        self.run.economy.touched.resize(self.nodes.len() + 1, id);
        self.pools[id] = PoolRow {
            level: Level::new(0.0, self.run.now),
            stacks,
            ..PoolRow::default()
        };
    }

    pub(in crate::engine) fn start_node(&mut self, id: NodeId) -> Fallible {
        let value = match &self.specs.nodes[id].role {
            Role::Pool { start: Some(start), .. } => self.global(start)?,
            Role::Register(register) if register.step.is_some() => self.value_of_register(register)?,
            _ => return Ok(()),
        };
        self.nodes[id].first_value = value;
        self.store(id, value);
        Ok(())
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

    /// What still fits into the pool that a flow leads to, parts of a token too. A trader has no space.
    #[inline]
    pub(super) fn exact_space(&mut self, flow: &LinkSpec) -> Fallible<f64> {
        let Role::Pool { capacity, .. } = &self.specs.nodes[flow.receiver].role else {
            return Ok(0.0);
        };
        let capacity = self.global_or(capacity.as_deref(), f64::INFINITY)?;
        let pool = &self.pools[flow.receiver];
        Ok((capacity - (pool.level.value - pool.given + pool.received)).max(0.0))
    }

    #[inline(always)]
    fn touch(&mut self, id: NodeId) -> &mut PoolRow {
        let pool = &mut self.pools[id];
        // Whether a pool has been touched is hard to predict, so it is always written down, and counted if it is new.
        let economy = &mut self.run.economy;
        economy.touched[economy.touches] = id;
        economy.touches += usize::from(!std::mem::replace(&mut pool.is_touched, true));
        pool
    }

    /// Notes that a pool or a delay gives tokens, and tells whether their colours must be found.
    #[inline(always)]
    pub(super) fn give<const SIMPLE: bool>(&mut self, id: NodeId, amount: f64) -> bool {
        let pool = self.touch(id);
        pool.given += amount;
        !SIMPLE && pool.stacks.is_some()
    }

    #[inline(always)]
    pub(super) fn receive<const SIMPLE: bool>(&mut self, id: NodeId, amount: f64, color: ColorId) {
        self.nodes[id].total += amount;
        self.admit::<SIMPLE>(id, amount, color);
    }

    #[inline(always)]
    pub(super) fn admit<const SIMPLE: bool>(&mut self, id: NodeId, amount: f64, color: ColorId) {
        let pool = self.touch(id);
        pool.received += amount;
        if !SIMPLE && let Some(stacks) = &mut pool.stacks {
            stacks.arriving.push((color, amount));
        }
    }

    #[inline(never)]
    pub(super) fn commit_pools(&mut self) -> Fallible {
        let touches = std::mem::take(&mut self.run.economy.touches);
        self.run.economy.is_stirred |= touches > 0;
        for place in 0..touches {
            let id = self.run.economy.touched[place];
            let pool = &mut self.pools[id];
            // A pool that has given all that it held is empty, whatever its sums have left over.
            let kept = pool.level.value - pool.given;
            let value = if kept.abs() <= dust(pool.given) { 0.0 } else { kept } + pool.received;
            (pool.given, pool.received, pool.is_touched) = (0.0, 0.0, false);
            self.store_finite(id, value)?;
        }
        Ok(())
    }

    /// Sets a pool from outside the flows, cut at its capacity.
    pub(in crate::engine) fn set_stock(&mut self, id: NodeId, value: f64) -> Fallible {
        self.change_stock(id, value, value - self.pools[id].value())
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
        self.fail(id, format!("its value has grown to {value}"))
    }

    #[inline(always)]
    pub(super) fn store(&mut self, id: NodeId, value: f64) {
        let (pool, spec) = (&mut self.pools[id], &self.specs.nodes[id]);
        // The stacks lie in the pool's second cache line, which a scene without colours need not fetch.
        if self.model.colors.len() > 1
            && let Some(stacks) = &mut pool.stacks
        {
            stacks.settle(value.max(0.0), spec.color);
        }
        let before = pool.level.value;
        pool.level.set(value, self.run.now);
        if spec.has_watchers {
            std::hint::cold_path();
            self.mark(if value == before { &[] } else { &spec.watchers });
        }
    }
}
