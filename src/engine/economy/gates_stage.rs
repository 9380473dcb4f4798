//! The Gates stage: values are frozen, and then players and trigger gates act.

use super::trigger::next_in_order;
use crate::engine::{Engine, Fallible, Sim, Stage};
use crate::model::{InputAction, NodeId, PlayerRule, Role, Target};
use crate::scene::Section;

/// The system of [`Stage::Gates`].
pub(in crate::engine) fn act_gates(mut engine: Engine) {
    engine.take_stage(Stage::Gates, |sim, _| sim.gates_stage());
}

impl Sim<'_> {
    pub(in crate::engine) fn gates_stage(&mut self) -> Fallible {
        self.run.economy.has_changed = false;
        self.take_inputs()?;
        self.swap_late_changes()?;
        self.freeze();
        self.take_triggers();
        let plan = &self.model.economy;
        self.enable(&plan.enabling_players)?;
        let mut automatic = &plan.automatic_players[..];
        while let Some(player) = next_in_order(&mut automatic, &mut self.run.economy.players) {
            self.act_once(player)?;
            while let Some(next) = self.run.economy.next_players.pop() {
                self.act_or_put_off(next)?;
            }
        }
        self.enable(&plan.enabling)?;
        self.act_in_chain()?;
        let mut automatic = &plan.automatic_gates[..];
        while let Some(gate) = next_in_order(&mut automatic, &mut self.run.economy.trigger_gates) {
            self.act_once(gate)?;
            self.act_in_chain()?;
        }
        if self.run.economy.has_player_set {
            self.freeze_what_players_set();
        }
        Ok(())
    }

    fn take_inputs(&mut self) -> Fallible {
        while let Some(input) = self.run.inputs.pop_if(|input| input.step <= self.run.step) {
            if input.node.section != Section::Nodes || input.node.row as usize >= self.nodes.len() {
                continue;
            }
            match input.action {
                InputAction::Click => self.run.economy.next_nodes.insert(input.node.row),
                InputAction::Nudge(steps) => self.nudge(NodeId(input.node.row), steps)?,
            }
        }
        Ok(())
    }

    fn freeze(&mut self) {
        self.run.economy.frozen.clear();
        for (measure, _) in &self.model.economy.frozen {
            let value = self.measure(measure).unwrap_or(0.0);
            self.run.economy.frozen.push(value);
        }
        self.run.economy.is_frozen = true;
        self.run.economy.view += 1;
    }

    fn freeze_what_players_set(&mut self) {
        for (index, (measure, _)) in self.model.economy.frozen.iter().enumerate() {
            if !measure.counts_firings() {
                self.run.economy.frozen[index] = self.measure(measure).unwrap_or(0.0);
            }
        }
        self.run.economy.has_player_set = false;
    }

    /// Makes due what the last step triggered.
    fn take_triggers(&mut self) {
        let economy = &mut self.run.economy;
        if !economy.next_sources.is_empty() {
            std::mem::swap(&mut economy.sources, &mut economy.next_sources);
        }
        while let Some(node) = self.run.economy.next_nodes.pop_first() {
            self.make_due(NodeId(node));
        }
    }

    /// Makes due those of some nodes whose activators have come to hold.
    #[inline]
    fn enable(&mut self, nodes: &[NodeId]) -> Fallible {
        for node in nodes {
            let is_open = self.is_open(*node)?;
            let was_open = std::mem::replace(&mut self.nodes[*node].was_open, is_open);
            if is_open && !was_open {
                self.make_due(*node);
            }
        }
        Ok(())
    }

    fn make_due(&mut self, node: NodeId) {
        let (economy, spec) = (&mut self.run.economy, &self.specs.nodes[node]);
        let due = match spec.role {
            Role::Player(_) => &mut economy.players,
            _ if spec.acts_in_gates_stage => &mut economy.trigger_gates,
            _ => &mut economy.movers,
        };
        due.insert(node.0);
    }

    /// Lets the players and trigger gates act that others have triggered in this stage.
    #[inline]
    fn act_in_chain(&mut self) -> Fallible {
        loop {
            let economy = &mut self.run.economy;
            let Some(next) = economy.next_players.pop().or_else(|| economy.next_gates.pop()) else {
                return Ok(());
            };
            self.act_or_put_off(next)?;
        }
    }

    fn has_acted(&self, node: NodeId) -> bool {
        self.nodes[node].acted_in == self.run.step as u32
    }

    fn act_or_put_off(&mut self, node: NodeId) -> Fallible {
        if self.has_acted(node) {
            self.trigger_later(Target::Node(node));
        }
        self.act_once(node)
    }

    /// Fires a player or a trigger gate, unless it has acted in this step.
    fn act_once(&mut self, node: NodeId) -> Fallible {
        let spec = &self.specs.nodes[node];
        if self.has_acted(node) || !self.begin_firing(node, spec)? {
            return Ok(());
        }
        self.nodes[node].acted_in = self.run.step as u32;
        let Role::Player(rules) = &spec.role else {
            return self.act_as_trigger_gate(node, spec);
        };
        for rule in rules {
            if self.global(&rule.when)? != 0.0 {
                self.follow_rule(rule)?;
                break;
            }
        }
        self.raise_triggers(spec)
    }

    fn follow_rule(&mut self, rule: &PlayerRule) -> Fallible {
        for (pool, formula) in &rule.set {
            let value = self.global(formula)?;
            self.run.economy.has_player_set = true;
            self.run.economy.view += 1;
            self.set_stock(*pool, value)?;
            self.follow()?;
        }
        rule.fire.iter().for_each(|target| self.trigger_now(*target));
        Ok(())
    }
}
