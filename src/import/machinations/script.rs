//! Turns the scripts of the classic tool's artificial players into rules.

use std::collections::HashMap;

use super::diagram::Diagram;
use super::math::{Input, Speller};
use crate::formula::quote_name;
use crate::import::report::Remark;
use crate::model::{can_end, can_start};
use crate::scene::Kind;
use crate::scene::spec::Rule;
use crate::text::excerpt;

/// The most nodes in one command. Each may become a rule that repeats the condition.
const MAX_TARGETS: usize = 32;

/// Nodes by whether a script reads or fires them, their caption, and their ink or any.
type Captions<'a> = HashMap<(Kind, &'a str, Option<&'a str>), &'a str>;

impl Diagram {
    pub fn read_scripts(&mut self) {
        let mut captions = Captions::new();
        for node in self.nodes.iter().rev().filter(|node| !node.caption.is_empty()) {
            let kind = node.part.kind;
            let uses = [
                (Kind::Activator, can_start(Kind::Activator, kind)),
                (Kind::Trigger, can_end(Kind::Trigger, kind)),
            ];
            for (usage, _) in uses.into_iter().filter(|usage| usage.1) {
                captions.extend([None, Some(&*node.ink)].map(|ink| ((usage, &*node.caption, ink), &*node.part.name)));
            }
        }
        let mut players = Vec::new();
        for (index, node) in self
            .nodes
            .iter()
            .enumerate()
            .filter(|(_, node)| node.part.kind == Kind::Player)
        {
            // Players share captions such as `Money`, and each means the node in its own colour.
            let find = |usage: Kind, caption: &str| {
                let own = captions.get(&(usage, caption, Some(&node.ink)));
                own.or(captions.get(&(usage, caption, None)))
                    .map(|name| (*name).to_owned())
            };
            let (mut rules, mut notes) = (Vec::new(), Vec::new());
            for line in node
                .source
                .split(['\n', '\r', ';'])
                .map(str::trim)
                .filter(|line| !line.is_empty())
            {
                match line_rules(line, &find, &mut notes) {
                    Ok(more) => rules.extend(more),
                    Err(why) => notes.push(Remark::changes(
                        format!("the line {} is left out ({why})", excerpt(line)),
                        "the player never does that",
                    )),
                }
            }
            players.push((index, rules, notes));
        }
        for (index, rules, notes) in players {
            self.nodes[index].part.fields.rules = rules;
            notes.into_iter().for_each(|note| self.note_node(index, note));
        }
    }
}

/// The rules for `if (condition) command(a, b)`, or for a command alone.
fn line_rules(
    line: &str,
    find: &dyn Fn(Kind, &str) -> Option<String>,
    notes: &mut Vec<Remark>,
) -> Result<Vec<Rule>, String> {
    let (head, arguments) = line
        .strip_suffix(')')
        .and_then(|line| line.rsplit_once('('))
        .ok_or("it is no command")?;
    let head = head.trim_end();
    let test = head.trim_end_matches(|c: char| c.is_ascii_alphabetic());
    let command = &head[test.len()..];
    if !["fire", "fireAll", "fireRandom", "fireSequence"].contains(&command) {
        return Err(format!("players have no command {}", excerpt(command)));
    }
    let captions: Vec<_> = arguments
        .split(',')
        .map(str::trim)
        .filter(|caption| !caption.is_empty())
        .collect();
    if !(1..=MAX_TARGETS).contains(&captions.len()) {
        return Err(format!("it must name from 1 to {MAX_TARGETS} nodes"));
    }
    let target =
        |caption: &&str| find(Kind::Trigger, caption).ok_or_else(|| format!("nothing is called {}", excerpt(caption)));
    let targets = captions.iter().map(target).collect::<Result<Vec<_>, _>>()?;

    let names = |name: &str| match (find(Kind::Activator, name), name) {
        (Some(node), _) => Some(quote_name(&node)),
        (_, "random") => Some("random()".into()),
        (_, "steps") => Some("step".into()),
        _ => None,
    };
    let inputs = |name: &str| names(name).map(Input::from);
    let mut speller = Speller::new(&inputs, &[]);
    let condition = match test.trim().strip_prefix("if").map(str::trim) {
        _ if test.is_empty() => None,
        Some(test) => Some(
            speller.formula(
                test.strip_prefix('(')
                    .and_then(|test| test.strip_suffix(')'))
                    .unwrap_or(test),
            )?,
        ),
        None => return Err("it is no command".into()),
    };
    notes.append(&mut speller.found.remarks);

    let rule = |also: Option<String>, targets: &[String]| {
        let when = match (condition.clone(), also) {
            (Some(condition), Some(also)) => Some(format!("({condition}) && {also}")),
            (condition, also) => condition.or(also),
        };
        Rule {
            when: when.map(|when| when.as_str().into()),
            fire: targets.iter().map(Into::into).collect(),
            ..Rule::default()
        }
    };
    let count = targets.len();
    let one_each = |also: &dyn Fn(usize) -> String| {
        (0..count)
            .map(|at| rule((at + 1 < count).then(|| also(at)), &targets[at..=at]))
            .collect()
    };
    if count > 1 && matches!(command, "fireRandom" | "fireSequence") && test.contains("random") {
        notes.push(Remark::changes(
            format!("{} draws its condition again for each node", excerpt(line)),
            "it acts more often",
        ));
    }
    Ok(match command {
        "fireRandom" => one_each(&|at| format!("chance(1 / {})", count - at)),
        "fireSequence" => {
            notes.push(Remark::changes(
                format!("{} takes its turn from the step number", excerpt(line)),
                "a step in which it does not act skips a node",
            ));
            one_each(&|at| format!("step % {count} == {}", at + 1))
        }
        _ => vec![rule(None, &targets)],
    })
}
