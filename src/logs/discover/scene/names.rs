//! Names for a scene's elements. Text from the log reaches a formula only as letters, digits and underscores.

use std::collections::BTreeMap;

use super::super::Process;
use super::super::roles::Role;
use super::super::routes::Step;
use super::tables::HEADINGS;
use super::{ARRIVALS, CASES, CYCLE_HOURS, DEMAND, END, HUB, HUB_BRANCH, HUB_DELAY, PACE, ROUTES, SINK, SOURCE, TIMES};
use crate::formula::name_for;
use crate::import::draft::Names;
use crate::logs::Log;

/// What names of people often start with, and says nothing of their role.
const EMPTY_WORDS: [&str; 7] = ["id", "user", "usr", "res", "resource", "person", "emp"];

pub(super) struct RoleNames {
    pub resource: String,
    pub head_count: String,
    pub rota: String,
}

/// The blocks that a step may have, in the order in which a case passes them.
pub(super) struct StepNames {
    pub note: String,
    pub delay: String,
    /// Its own name, which is that of its `Service` if it is an activity.
    pub own: String,
    pub branch: String,
}

pub(super) struct Naming {
    pub roles: Vec<RoleNames>,
    pub steps: BTreeMap<Step, StepNames>,
}

impl Naming {
    pub fn of(process: &Process, steps: &[Step]) -> Self {
        let mut names = Names::with_built_ins();
        let own = [
            ARRIVALS,
            CASES,
            CYCLE_HOURS,
            DEMAND,
            END,
            HUB,
            HUB_BRANCH,
            HUB_DELAY,
            PACE,
            ROUTES,
            SINK,
            SOURCE,
            TIMES,
        ];
        for name in own.into_iter().chain(HEADINGS) {
            names.claim(name);
        }
        let log = &process.log;
        let mut own_name = |step: &Step| match step {
            Step::Start => SOURCE.to_owned(),
            Step::End => SINK.to_owned(),
            Step::Activity(activity) => names.claim(&name_for(&log.activities[*activity], "task")),
            Step::Split(_) | Step::Branch(_) => names.claim("split"),
            Step::Join(_) => names.claim("join"),
        };
        // Activities choose first, since their names are the ones that results show.
        let own: Vec<_> = steps
            .iter()
            .chain([&Step::End])
            .map(|step| (*step, own_name(step)))
            .collect();
        let step_names = |(step, own): (Step, String)| {
            let step_names = StepNames {
                note: names.claim(&format!("to_{own}")),
                delay: names.claim(&format!("before_{own}")),
                branch: names.claim(&format!("after_{own}")),
                own,
            };
            (step, step_names)
        };
        let steps = own.into_iter().map(step_names).collect();
        let role_names = |role| {
            let resource = names.claim(&role_word(role, log));
            RoleNames {
                head_count: names.claim(&format!("{resource}_count")),
                rota: names.claim(&format!("{resource}_rota")),
                resource,
            }
        };
        Self {
            roles: process.roles.iter().map(role_names).collect(),
            steps,
        }
    }
}

/// What all of a role's members are called but for their numbers, or else a name from its main activity.
fn role_word(role: &Role, log: &Log) -> String {
    let title = |person: u32| without_number(&log.people[person as usize]);
    let mut titles = role.members.iter().map(|member| member.person.map(title));
    let shared = titles
        .next()
        .flatten()
        .filter(|first| titles.all(|title| title == Some(first)));
    match shared.map(|title| name_for(title, "role")) {
        Some(word) if word.len() > 2 && word != "role" && !EMPTY_WORDS.contains(&&*word) => word,
        _ => format!("{}_team", name_for(&log.activities[role.main_activity()], "task")),
    }
}

/// A name without the number or the single letter that ends it, as in `Clerk-003` or `Technician B`.
fn without_number(name: &str) -> &str {
    let is_other = |letter: char| !letter.is_alphabetic();
    match name.trim_end_matches(is_other).rsplit_once(is_other) {
        Some((title, last)) if last.chars().count() == 1 => title.trim_end_matches(is_other),
        _ => name.trim_end_matches(is_other),
    }
}
