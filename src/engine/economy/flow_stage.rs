//! The Flow stage: delays and machines give what is due, and then nodes fire in file order.

use super::{Fixed, Flows, General, Simple, Single, SingleFixed, Supply};
use crate::engine::row_set::Word;
use crate::engine::{Engine, Fallible, Sim, Stage};
use crate::model::{MachineSpec, NodeId, NodeSpec, Role, Shortcut};

/// What a node does when it fires.
#[derive(Clone, Copy)]
enum Firing<'a> {
    PushAny,
    PullAny,
    MoveAll,
    Convert,
    Start(&'a MachineSpec),
    Trade,
}

/// The system of [`Stage::Flow`].
pub(in crate::engine) fn fire_nodes(mut engine: Engine) {
    engine.take_stage(Stage::Flow, |sim, _| sim.flow_stage());
}

impl Sim<'_> {
    #[inline]
    pub(in crate::engine) fn flow_stage(&mut self) -> Fallible {
        let mut from = 0;
        while let Some(row) = self.run.economy.delays.first_from(from) {
            match self.specs.nodes[NodeId(row)].role {
                Role::Machine(_) => self.finish_conversions(NodeId(row))?,
                _ => self.release_due(NodeId(row))?,
            }
            from = row + 1;
        }
        self.sleep_and_wake();
        let mut from = 0;
        while let Some(rows) = self.run.economy.take_movers_from(from) {
            from = rows.end();
            if self.is_observed {
                rows.map(NodeId).try_for_each(|node| self.fire_general(node))?;
            } else {
                self.fire_all(rows)?;
            }
        }
        self.raise_for_supplied()
    }

    #[inline(never)]
    fn fire_all(&mut self, rows: Word) -> Fallible {
        for node in rows.map(NodeId) {
            let spec = &self.specs.nodes[node];
            match spec.shortcut {
                Shortcut::Supply => self.fire::<Supply>(node, spec, Firing::PushAny),
                Shortcut::Push => self.fire::<Simple>(node, spec, Firing::PushAny),
                Shortcut::SinglePull => self.fire::<Single>(node, spec, Firing::PullAny),
                Shortcut::Pull => self.fire::<Simple>(node, spec, Firing::PullAny),
                Shortcut::SingleConversion if !self.nodes[node].is_fed => {
                    self.fire::<SingleFixed>(node, spec, Firing::Convert)
                }
                Shortcut::FixedConversion if !self.nodes[node].is_fed => {
                    self.fire::<Fixed>(node, spec, Firing::Convert)
                }
                Shortcut::Conversion | Shortcut::FixedConversion | Shortcut::SingleConversion => {
                    self.fire_simple_converter(node, spec)
                }
                Shortcut::None => self.fire_general(node),
            }?;
        }
        Ok(())
    }

    #[inline(never)]
    fn fire_simple_converter(&mut self, node: NodeId, spec: &NodeSpec) -> Fallible {
        self.fire::<Simple>(node, spec, Firing::Convert)
    }

    #[inline(never)]
    fn fire_general(&mut self, node: NodeId) -> Fallible {
        let spec = &self.specs.nodes[node];
        let firing = match &spec.role {
            Role::End(_) | Role::Milestone(_) => {
                self.run.economy.goals.push(node);
                return Ok(());
            }
            Role::Converter => Firing::Convert,
            Role::Machine(machine) => Firing::Start(machine),
            Role::Trader => Firing::Trade,
            _ if spec.all_or_nothing => Firing::MoveAll,
            _ if spec.pushes => Firing::PushAny,
            _ => Firing::PullAny,
        };
        self.fire::<General>(node, spec, firing)
    }

    #[inline(always)]
    fn fire<F: Flows>(&mut self, node: NodeId, spec: &NodeSpec, firing: Firing) -> Fallible {
        if !self.begin_firing::<F>(node, spec)? {
            return Ok(());
        }
        let is_short = match firing {
            Firing::Convert => return self.fire_converter::<F>(node, spec),
            Firing::Start(machine) => return self.start_conversions(node, spec, machine),
            Firing::Trade => self.trade(node, spec)?,
            Firing::MoveAll => self.move_all(spec)? && !spec.pushes,
            Firing::PushAny => self.push_any::<F>(spec).map(|()| false)?,
            Firing::PullAny => self.pull_any::<F>(spec)?,
        };
        if !spec.has_triggers {
            return Ok(());
        }
        if is_short {
            self.raise_reverse_triggers(spec)?;
        }
        // A node with inputs raises its triggers when they have all delivered.
        if spec.inputs.is_empty() {
            self.raise_triggers(spec)
        } else {
            Ok(())
        }
    }
}
