//! Who fires, and in which order.

use super::EconomyState;
use crate::engine::row_set::RowSet;
use crate::engine::{Engine, Fallible, Happening, Sim, Stage};
use crate::model::{InputAction, LinkId, NodeId, NodeSpec, Role, Target};

/// The system of [`Stage::Gates`].
pub(in crate::engine) fn act_gates(mut engine: Engine) {
    engine.take_stage(Stage::Gates, |sim, _| sim.gates_stage());
}

/// The system of [`Stage::Flow`].
pub(in crate::engine) fn fire_nodes(mut engine: Engine) {
    engine.take_stage(Stage::Flow, |sim, _| sim.flow_stage());
}

/// The system of [`Stage::Settle`].
pub(in crate::engine) fn settle_values(mut engine: Engine) {
    engine.take_stage(Stage::Settle, |sim, is_resuming| sim.settle_stage(is_resuming));
}

impl Sim<'_> {
    pub(in crate::engine) fn gates_stage(&mut self) -> Fallible {
        let plan = &self.model.economy;
        self.run.economy.has_changed = false;
        while let Some(input) = self.run.inputs.pop_if(|input| input.step <= self.run.step) {
            match input.action {
                _ if input.node.section != crate::scene::Section::Nodes
                    || input.node.row as usize >= self.nodes.len() => {}
                InputAction::Click => self.run.economy.next_nodes.insert(input.node.row),
                InputAction::Nudge(steps) => self.nudge(NodeId(input.node.row), steps)?,
            }
        }
        self.swap_late_changes()?;
        self.run.economy.frozen.clear();
        for (measure, _) in &plan.frozen {
            let value = self.measure(measure).unwrap_or(0.0);
            self.run.economy.frozen.push(value);
        }
        let economy = &mut self.run.economy;
        economy.is_frozen = true;
        if !economy.next_sources.is_empty() {
            std::mem::swap(&mut economy.sources, &mut economy.next_sources);
        }
        while let Some(node) = self.run.economy.next_nodes.pop_first() {
            self.make_due(NodeId(node));
        }
        for node in &plan.enabling {
            let is_open = self.is_open(*node)?;
            let was_open = std::mem::replace(&mut self.nodes[*node].was_open, is_open);
            if is_open && !was_open {
                self.make_due(*node);
            }
        }
        let mut automatic = &plan.automatic_actors[..];
        while let Some(node) = next_in_order(&mut automatic, &mut self.run.economy.actors) {
            if self.nodes[node].acted_in != self.run.step as u32 {
                self.act(node)?;
            }
            while let Some(next) = self.run.economy.chain.pop() {
                match self.nodes[next].acted_in == self.run.step as u32 {
                    true => self.trigger_later(Target::Node(next)),
                    false => self.act(next)?,
                }
            }
        }
        Ok(())
    }

    fn make_due(&mut self, node: NodeId) {
        let economy = &mut self.run.economy;
        if self.specs.nodes[node].acts_in_gates_stage {
            &mut economy.actors
        } else {
            &mut economy.movers
        }
        .insert(node.0);
    }

    /// Fires a player or a trigger gate.
    fn act(&mut self, node: NodeId) -> Fallible {
        let spec = &self.specs.nodes[node];
        if !self.begin_firing(node, spec)? {
            return Ok(());
        }
        self.nodes[node].acted_in = self.run.step as u32;
        let Role::Player(rules) = &spec.role else {
            return self.act_as_trigger_gate(node, spec);
        };
        for (when, targets) in rules {
            if self.global(when)? != 0.0 {
                targets.iter().for_each(|target| self.trigger_now(*target));
                break;
            }
        }
        self.raise_later(&spec.triggers)
    }

    #[inline(always)]
    fn begin_firing(&mut self, node: NodeId, spec: &NodeSpec) -> Fallible<bool> {
        if spec.can_be_blocked && !self.is_open(node)? {
            return Ok(false);
        }
        self.nodes[node].fired += 1.0;
        self.run.economy.has_changed = true;
        self.show(|| Happening::Fired(node.into()));
        Ok(true)
    }

    #[inline]
    pub(super) fn trigger_now(&mut self, target: Target) {
        let economy = &mut self.run.economy;
        match target {
            Target::Node(node) if self.specs.nodes[node].acts_in_gates_stage => economy.chain.push(node),
            Target::Node(node) => economy.movers.insert(node.0),
            Target::Source(block) => economy.sources.insert(block.0),
            Target::Link(_) => {}
        }
    }

    pub(in crate::engine) fn trigger_later(&mut self, target: Target) {
        match target {
            Target::Node(node) => self.run.economy.next_nodes.insert(node.0),
            Target::Source(block) => self.run.economy.next_sources.insert(block.0),
            Target::Link(_) => {}
        }
    }

    /// Fires those of some triggers that are not blocked, for the next step.
    #[inline(always)]
    pub(super) fn raise_later(&mut self, triggers: &[LinkId]) -> Fallible {
        if triggers.is_empty() {
            Ok(())
        } else {
            self.raise(triggers)
        }
    }

    #[inline(never)]
    fn raise(&mut self, triggers: &[LinkId]) -> Fallible {
        for link in triggers {
            if self.is_link_open(*link)? {
                self.show(|| Happening::Triggered((*link).into()));
                self.trigger_later(self.specs.links[*link].to);
            }
        }
        Ok(())
    }

    #[inline(never)]
    pub(in crate::engine) fn flow_stage(&mut self) -> Fallible {
        let mut from = 0;
        while let Some(delay) = self.run.economy.delays.first_from(from) {
            self.release_due(NodeId(delay))?;
            from = delay + 1;
        }
        let (mut automatic, mut merged) = (&self.model.economy.automatic_movers[..], Vec::new());
        let EconomyState { movers, firing, .. } = &mut self.run.economy;
        if !movers.is_empty() {
            std::mem::swap(&mut merged, firing);
            merged.clear();
            merged.extend(std::iter::from_fn(|| next_in_order(&mut automatic, movers)));
        }
        for node in if merged.is_empty() { automatic } else { &merged } {
            let spec = &self.specs.nodes[*node];
            if spec.has_simple_flows {
                self.fire::<Simple>(*node, spec)
            } else {
                self.fire_any(*node, spec)
            }?;
        }
        if !merged.is_empty() {
            self.run.economy.firing = merged;
        }
        while let Some(node) = self.run.economy.supplied.pop_first() {
            let spec = &self.specs.nodes[NodeId(node)];
            let mut is_supplied = true;
            for input in &spec.inputs {
                is_supplied &= self.links[*input].full_in == self.run.step as u32 || !self.is_link_open(*input)?;
            }
            for id in spec.triggers.iter().filter(|_| is_supplied) {
                if self.model.links[*id].only.is_none() || self.links[*id].full_in == self.run.step as u32 {
                    self.raise_later(&[*id])?;
                }
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn fire_any(&mut self, node: NodeId, spec: &NodeSpec) -> Fallible {
        if let Role::End(_) = spec.role {
            self.run.economy.triggered_ends.push(node);
            return Ok(());
        }
        self.fire::<General>(node, spec)
    }

    #[inline(always)]
    fn fire<F: Flows>(&mut self, node: NodeId, spec: &NodeSpec) -> Fallible {
        if !self.begin_firing(node, spec)? {
            return Ok(());
        }
        let is_short = match spec.role {
            _ if spec.is_converter => return self.gather::<F>(node, spec),
            Role::Trader if !F::ARE_SIMPLE => self.trade(node, spec)?,
            _ if spec.all_or_nothing => self.move_all(spec)? && !spec.pushes,
            _ if spec.pushes => self.push_any::<F>(spec).map(|()| false)?,
            _ => self.pull_any::<F>(spec)?,
        };
        if !spec.has_triggers {
            return Ok(());
        }
        if is_short {
            self.raise_later(&spec.reverse_triggers)?;
        }
        if spec.inputs.is_empty() {
            self.raise_later(&spec.triggers)
        } else {
            Ok(())
        }
    }

    pub(in crate::engine) fn settle_stage(&mut self, is_resuming: bool) -> Fallible {
        if !is_resuming {
            self.run.economy.is_frozen = false;
            self.swap_late_changes()?;
            self.commit_pools()?;
            for (index, (measure, watchers)) in self.model.economy.frozen.iter().enumerate() {
                if !watchers.is_empty() && self.measure(measure) != Some(self.run.economy.frozen[index]) {
                    self.mark(watchers);
                }
            }
            self.settle_all()?;
        }
        if is_resuming || self.run.stale.is_unsettled {
            self.run.economy.has_changed = true;
            self.resume_moving()?;
        }
        while let Some(source) = self.run.economy.sources.pop_first() {
            self.run.economy.has_changed = true;
            self.trigger_source(crate::model::BlockId(source))?;
        }
        self.depart_after_economy()
    }
}

/// The next node in file order of those that are automatic or triggered.
#[inline(always)]
fn next_in_order(automatic: &mut &[NodeId], triggered: &mut RowSet) -> Option<NodeId> {
    let first = automatic.first().copied();
    let next = match triggered.first_from(0).map(NodeId) {
        Some(node) if first.is_none_or(|first| node <= first) => {
            triggered.remove(node.0);
            node
        }
        _ => first?,
    };
    if first == Some(next) {
        *automatic = &automatic[1..];
    }
    Some(next)
}
