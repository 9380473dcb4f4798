//! Gives all branches of a gate one kind of formula.

use super::diagram::Diagram;
use super::label::{is_chance, percentage};
use super::spelling::constant;
use crate::formula::{Form, LabelText, parse};
use crate::import::draft::number;
use crate::import::report::excerpt;
use crate::scene::Kind;

#[derive(Clone, Copy, PartialEq)]
enum Branch {
    Weight,
    Percentage,
    Condition,
    /// It has no formula or `else`, and takes what the others leave.
    Rest,
}

impl Diagram {
    pub fn unify_branches(&mut self) {
        let mut branches = vec![Vec::new(); self.nodes.len()];
        for index in self.ranked() {
            let link = &self.links[index];
            let is_branch = matches!(link.part.kind, Kind::Flow | Kind::Trigger) && link.formula != "*";
            if let Some(gate) = link
                .from
                .filter(|from| is_branch && self.nodes[*from].part.kind == Kind::Gate)
            {
                branches[gate].push((index, branch(&link.formula)));
            }
        }
        for (gate, branches) in branches.iter().enumerate() {
            let count = |kind: Branch| branches.iter().filter(|branch| branch.1 == kind).count();
            if count(Branch::Condition) > 0 {
                self.as_conditions(gate, branches);
            } else if count(Branch::Percentage) > 0 {
                self.as_percentages(gate, branches, count(Branch::Rest));
            } else {
                self.as_weights(gate, branches);
            }
        }
    }

    fn as_conditions(&mut self, gate: usize, branches: &[(usize, Branch)]) {
        for &(link, kind) in branches {
            if kind != Branch::Condition && self.links[link].formula != "else" {
                let old = excerpt(&std::mem::replace(&mut self.links[link].formula, "else".into()));
                self.note_link(link, format!("its gate tests conditions, so {old} is now `else`"));
            }
        }
        let node = &mut self.nodes[gate];
        let Some((_, dice)) = self
            .dice
            .iter()
            .find(|dice| dice.0 == node.dice && node.part.fields.random)
        else {
            return;
        };
        match parse(dice).map(|ast| ast.form) {
            Ok(Form::Dice { count: 1.0, sides, .. }) if sides >= 1.0 => {
                node.part.fields.die = (sides != 6.0).then(|| sides.into());
            }
            _ => self.note_node(
                gate,
                format!("a gate rolls one die, so it has a D6 in place of {}", excerpt(dice)),
            ),
        }
    }

    fn as_percentages(&mut self, gate: usize, branches: &[(usize, Branch)], blanks: usize) {
        let mut left = 100.0;
        for &(link, kind) in branches.iter().filter(|branch| branch.1 != Branch::Rest) {
            let formula = &mut self.links[link].formula;
            if kind == Branch::Weight {
                *formula = percentage(formula);
            }
            left -= 100.0 * constant(formula).unwrap_or(0.0);
        }
        let share = (left.max(0.0) / blanks as f64 * 1e4).round() / 1e4;
        for (link, _) in branches.iter().filter(|branch| branch.1 == Branch::Rest) {
            self.links[*link].formula = percentage(&number(share));
        }
        if branches.iter().any(|branch| branch.1 != Branch::Percentage) {
            let message = "it mixed weights and percentages: a weight is now that percentage, \
                           and branches with no formula share the rest";
            self.note_node(gate, message);
        }
    }

    fn as_weights(&mut self, gate: usize, branches: &[(usize, Branch)]) {
        for &(link, _) in branches.iter().filter(|branch| branch.1 == Branch::Rest) {
            if std::mem::replace(&mut self.links[link].formula, "1".into()) == "else" {
                self.note_link(link, "its gate has no conditions, so `else` is now the weight 1");
            }
        }
        // Weights that are taken in turn are rounded down, which would lose these.
        let weights: Option<Vec<_>> = branches
            .iter()
            .map(|branch| constant(&self.links[branch.0].formula))
            .collect();
        let Some(weights) = weights.filter(|weights| weights.iter().any(|weight| weight.fract() > 0.0)) else {
            return;
        };
        let total: f64 = weights.iter().map(|weight| weight.max(0.0)).sum();
        for (&(link, _), weight) in branches.iter().zip(weights) {
            self.links[link].formula = percentage(&number((weight.max(0.0) / total * 1e6).round() / 1e4));
        }
        self.note_node(gate, "its weights are not whole numbers, and are now percentages");
    }
}

fn branch(formula: &str) -> Branch {
    match LabelText::of(formula) {
        LabelText::Compare(..) | LabelText::Between(..) => Branch::Condition,
        _ if formula.is_empty() || formula == "else" => Branch::Rest,
        _ if is_chance(formula) => Branch::Percentage,
        _ => Branch::Weight,
    }
}
