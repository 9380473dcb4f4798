//! Gives all branches of a gate one kind of formula.

use super::diagram::Diagram;
use super::label::{is_chance, percentage};
use super::math::{Speller, constant};
use crate::formula::{Form, LabelText, parse};
use crate::import::draft::number;
use crate::import::report::Remark;
use crate::scene::Kind;
use crate::text::excerpt;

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
                self.as_weights(branches);
            }
        }
    }

    fn as_conditions(&mut self, gate: usize, branches: &[(usize, Branch)]) {
        for &(link, kind) in branches {
            if kind != Branch::Condition && self.links[link].formula != "else" {
                let old = excerpt(&std::mem::replace(&mut self.links[link].formula, "else".into()));
                self.note_link(
                    link,
                    Remark::changes(
                        format!("its gate tests conditions and {old} is now `else`"),
                        "it is taken when no condition holds",
                    ),
                );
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
            // The scene reads a number that is not random as a count of faces.
            _ => match Speller::new(&|_| None, &[]).formula(dice) {
                Ok(roll) if constant(&roll).is_none() => node.part.fields.die = Some(roll.as_str().into()),
                _ => {
                    let what = format!("{} is no roll", excerpt(dice));
                    self.note_node(gate, Remark::changes(what, "the gate rolls a D6"));
                }
            },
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
            let consequence = "a weight now counts as that percentage, and branches with no formula share the rest";
            self.note_node(gate, Remark::changes("it mixed weights and percentages", consequence));
        }
    }

    fn as_weights(&mut self, branches: &[(usize, Branch)]) {
        for &(link, _) in branches.iter().filter(|branch| branch.1 == Branch::Rest) {
            if std::mem::replace(&mut self.links[link].formula, "1".into()) == "else" {
                self.note_link(
                    link,
                    Remark::changes("its gate has no conditions", "`else` is now the weight 1"),
                );
            }
        }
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
