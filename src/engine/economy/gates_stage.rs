//! The Gates stage: values are frozen, and then players and trigger gates act.

use super::General;
use crate::engine::{Engine, Fallible, Sim, Stage};
use crate::model::{Duty, InputAction, Mode, NodeId, PlayerRule, Role, Target};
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
        self.count_skipped_turns();
        self.enable(Duty::EnablingPlayer)?;
        let economy = &mut self.run.economy;
        economy.players.extend(&economy.on_duty[Duty::Player]);
        while let Some(player) = self.run.economy.players.pop_first() {
            self.act_once(NodeId(player))?;
            while let Some(next) = self.run.economy.next_players.pop() {
                self.act_or_put_off(next)?;
            }
        }
        self.enable(Duty::Enabling)?;
        self.act_in_chain()?;
        let economy = &mut self.run.economy;
        economy.trigger_gates.extend(&economy.on_duty[Duty::Gate]);
        while let Some(gate) = self.run.economy.trigger_gates.pop_first() {
            self.act_once(NodeId(gate))?;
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

    /// Makes due those nodes with this duty whose activators have come to hold.
    #[inline(always)]
    fn enable(&mut self, duty: Duty) -> Fallible {
        let mut from = 0;
        while let Some(node) = self.run.economy.on_duty[duty].first_from(from).map(NodeId) {
            let is_open = self.is_open(node)?;
            let was_open = std::mem::replace(&mut self.nodes[node].was_open, is_open);
            if is_open && !was_open {
                self.make_due(node);
            }
            from = node.0 + 1;
        }
        Ok(())
    }

    pub(super) fn make_due(&mut self, node: NodeId) {
        let (economy, spec) = (&mut self.run.economy, &self.specs.nodes[node]);
        let due = match spec.role {
            Role::Player(_) => &mut economy.players,
            _ if spec.acts_in_gates_stage => &mut economy.trigger_gates,
            // It fires in every step as it is, and is counted while it sleeps.
            _ if spec.mode == Mode::Automatic => return,
            _ => &mut economy.movers,
        };
        due.insert(node.0);
    }

    /// Lets the players and trigger gates act that others have triggered in this stage.
    #[inline(always)]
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

    #[inline(never)]
    fn act_or_put_off(&mut self, node: NodeId) -> Fallible {
        if self.has_acted(node) {
            self.trigger_later(Target::Node(node));
        }
        self.act_once(node)
    }

    /// Fires a player or a trigger gate, unless it has acted in this step.
    fn act_once(&mut self, node: NodeId) -> Fallible {
        let spec = &self.specs.nodes[node];
        let had_changed = self.run.economy.has_changed;
        if self.has_acted(node) || !self.begin_firing::<General>(node, spec)? {
            return Ok(());
        }
        self.nodes[node].acted_in = self.run.step as u32;
        let Role::Player(rules) = &spec.role else {
            return self.act_as_trigger_gate(node, spec);
        };
        for rule in rules {
            if self.global(&rule.when)? != 0.0 {
                self.follow_rule(rule)?;
                return self.raise_triggers(spec);
            }
        }
        if self.pass_turn(node, spec) {
            self.run.economy.has_changed = had_changed;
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
