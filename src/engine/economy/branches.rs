//! Shares a gate's actions out among its branches, in a time that does not grow with their number.

use rand::RngExt;
use smallvec::SmallVec;

use super::credit::Shares;
use super::flow::FEW_DRAWS;
use super::{least, whole_tokens};
use crate::engine::{ConnectionRow, Fallible, GateRow, Sim};
use crate::formula::{Stream, multinomial, near};
use crate::model::{BranchRule, Condition, Formula, GateSpec, LinkId, NodeId, ObjectId, Odds};

#[derive(Clone, Copy)]
pub(super) struct Branch {
    pub link: LinkId,
    /// Its weight or its percentage.
    pub number: f64,
    pub condition: Condition,
    /// How many actions it takes.
    pub actions: f64,
}

pub(super) type Branches = SmallVec<[Branch; 4]>;

impl Sim<'_> {
    /// Gives each branch its number of some actions, and returns how many found none. `first` numbers the first action.
    #[inline]
    pub(super) fn pick(
        &mut self,
        node: NodeId,
        gate: &GateSpec,
        branches: &mut [Branch],
        actions: f64,
        first: f64,
    ) -> Fallible<f64> {
        let are_whole = || branches.iter().all(|branch| near::is_whole(branch.number));
        let Some(stream) = gate.stream.map(|stream| stream as usize) else {
            return Ok(match gate.rule {
                BranchRule::Weights if are_whole() => in_turn(&mut self.gates[node], branches, actions),
                BranchRule::Weights => {
                    let shares = Shares::of_weights(branches);
                    shares.convert_credits(&mut self.gates[node], &self.specs.nodes[node].outputs, self.links);
                    shares.share_out(self.links, branches, actions)
                }
                BranchRule::Percentages => Shares::of_percentages(branches).share_out(self.links, branches, actions),
                BranchRule::Conditions => by_number(branches, first, actions),
            });
        };
        Ok(match gate.rule {
            BranchRule::Weights if self.specs.nodes[node].acts_in_gates_stage && are_whole() => {
                from_bag(self.links, branches, &mut self.run.streams[stream])
            }
            BranchRule::Weights | BranchRule::Percentages => {
                at_random(gate.rule, branches, actions, &mut self.run.streams[stream])
            }
            BranchRule::Conditions if gate.die.is_random() => self.by_rolls(node, &gate.die, branches, actions)?,
            BranchRule::Conditions => {
                let sides = self.count(&gate.die, ObjectId::NONE, 1.0)?;
                by_die(branches, sides, actions, &mut self.run.streams[stream])
            }
        })
    }

    /// Tests each action on a roll of its own.
    fn by_rolls(&mut self, node: NodeId, roll: &Formula, branches: &mut [Branch], actions: f64) -> Fallible<f64> {
        if let Some(outcomes) = (actions > FEW_DRAWS).then(|| self.outcomes(roll)).flatten() {
            let rolls = self.count_outcomes(outcomes, actions, roll.stream);
            return Ok(rolls
                .into_iter()
                .map(|(number, count)| test(branches, number, count))
                .sum());
        }
        let mut missed = 0.0;
        for _ in 0..self.draws_for(node, actions)? {
            self.check_cancel()?;
            missed += test(branches, self.global(roll)?, 1.0);
        }
        Ok(missed)
    }
}

/// Takes each branch as many times running as its weight.
fn in_turn(gate: &mut GateRow, branches: &mut [Branch], actions: f64) -> f64 {
    branches
        .iter_mut()
        .for_each(|branch| branch.number = whole_tokens(branch.number));
    let cycle: f64 = branches.iter().map(|branch| branch.number).sum();
    if cycle == 0.0 {
        return actions;
    }
    let mut turn = branches.iter().position(|branch| branch.link >= gate.turn).unwrap_or(0);
    let mut taken = if branches[turn].link == gate.turn {
        gate.taken
    } else {
        0.0
    };
    // The last cycle is walked, even if it is a whole one, so that the turn ends where single actions would leave it.
    let mut left = if actions <= cycle { actions } else { actions % cycle };
    if left == 0.0 {
        left = cycle;
    }
    if left < actions {
        let cycles = ((actions - left) / cycle).round();
        branches
            .iter_mut()
            .for_each(|branch| branch.actions = cycles * branch.number);
    }
    while left > 0.0 {
        let share = least(branches[turn].number - taken, left);
        if share > 0.0 {
            branches[turn].actions += share;
            taken += share;
            left -= share;
        } else {
            turn = (turn + 1) % branches.len();
            taken = 0.0;
        }
    }
    gate.turn = branches[turn].link;
    gate.taken = taken;
    0.0
}

/// Draws one action from a bag that holds each branch as many times as its weight, and is refilled when empty.
fn from_bag(links: &mut [ConnectionRow], branches: &mut [Branch], stream: &mut Stream) -> f64 {
    let left = |branch: &Branch, links: &[ConnectionRow]| {
        (whole_tokens(branch.number) - links[branch.link].credit as f64).max(0.0)
    };
    if branches.iter().all(|branch| left(branch, links) == 0.0) {
        branches.iter().for_each(|branch| links[branch.link].credit = 0);
    }
    branches
        .iter_mut()
        .for_each(|branch| branch.number = left(branch, links));
    let missed = at_random(BranchRule::Weights, branches, 1.0, stream);
    branches
        .iter()
        .for_each(|branch| links[branch.link].credit += branch.actions as i128);
    missed
}

#[inline]
fn at_random(rule: BranchRule, branches: &mut [Branch], actions: f64, stream: &mut Stream) -> f64 {
    let numbers = branches.iter().map(|branch| branch.number);
    if actions == 1.0 {
        let drawn = Odds::new(rule, numbers).draw(stream);
        let Some(branch) = branches.get_mut(drawn) else {
            return 1.0;
        };
        branch.actions = 1.0;
        return 0.0;
    }
    let total = rule.whole(numbers.sum());
    branches.iter_mut().for_each(|branch| branch.actions = branch.number);
    multinomial(
        actions,
        total,
        branches.iter_mut().map(|branch| &mut branch.actions),
        stream,
    );
    actions - branches.iter().map(|branch| branch.actions).sum::<f64>()
}

/// Gives actions that test this number to every branch that takes it, and returns them if none does.
fn test(branches: &mut [Branch], number: f64, actions: f64) -> f64 {
    let is_taken = branches.iter().any(|branch| branch.condition.holds(number));
    let takes = |branch: &&mut Branch| {
        if is_taken {
            branch.condition.holds(number)
        } else {
            branch.condition == Condition::Else
        }
    };
    let takers = branches
        .iter_mut()
        .filter(takes)
        .map(|branch| branch.actions += actions)
        .count();
    if takers == 0 { actions } else { 0.0 }
}

/// Cuts some whole numbers into stretches within which no condition changes, each as its first number and its length.
fn stretches(branches: &[Branch], first: f64, count: f64) -> Vec<(f64, f64)> {
    let bounds = branches.iter().flat_map(|branch| match branch.condition {
        Condition::Compare(_, bound) => [bound; 2],
        Condition::Between(low, high) => [low, high],
        Condition::Else => [first; 2],
    });
    let cuts = bounds
        .flat_map(|bound| [bound.round(), bound.round() + 1.0])
        .chain([first, first + count]);
    let mut cuts: Vec<_> = cuts.map(|cut| cut.clamp(first, first + count)).collect();
    cuts.sort_by(f64::total_cmp);
    cuts.dedup();
    cuts.windows(2).map(|pair| (pair[0], pair[1] - pair[0])).collect()
}

fn by_number(branches: &mut [Branch], first: f64, actions: f64) -> f64 {
    if actions == 1.0 {
        return test(branches, first, 1.0);
    }
    stretches(branches, first, actions)
        .into_iter()
        .map(|(number, length)| test(branches, number, length))
        .sum()
}

fn by_die(branches: &mut [Branch], sides: u64, actions: f64, stream: &mut Stream) -> f64 {
    if actions == 1.0 {
        return test(branches, stream.random_range(1..=sides) as f64, 1.0);
    }
    let mut faces = stretches(branches, 1.0, sides as f64);
    multinomial(
        actions,
        sides as f64,
        faces.iter_mut().map(|(_, length)| length),
        stream,
    );
    faces.into_iter().map(|(face, rolls)| test(branches, face, rolls)).sum()
}
