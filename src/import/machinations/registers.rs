//! Gives each register a formula that reads its inputs by their names.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};

use super::diagram::{Diagram, End, Fate, Link};
use super::math::{Dialect, Findings, Input, Speller, Spelt, UnknownName};
use crate::formula::quote_name;
use crate::import::report::Remark;
use crate::scene::Kind;
use crate::text::excerpt;

/// What the formulas of registers need to know of the whole diagram.
struct Surroundings {
    /// The connections into each node that name a variable.
    inputs: Vec<Vec<usize>>,
    /// The colours that tokens can have.
    colors: HashSet<String>,
    /// The registers that hold a list.
    lists: HashSet<usize>,
}

/// A register's formula, as far as it could be read.
struct Attempt {
    formula: Spelt,
    found: Findings,
    /// The connections that it reads.
    read: HashSet<usize>,
}

impl Diagram {
    pub fn read_registers(&mut self) {
        let mut around = Surroundings {
            inputs: vec![Vec::new(); self.nodes.len()],
            colors: self.paint(),
            lists: HashSet::new(),
        };
        for (index, link) in self.links.iter().enumerate() {
            if let (Fate::Variable, Some(End::Node(register))) = (link.fate, link.to) {
                around.inputs[register].push(index);
            }
        }
        self.find_lists(&mut around);
        for node in 0..self.nodes.len() {
            let inputs = around.inputs[node].iter().copied();
            let part = &self.nodes[node].part;
            if part.fields.value.is_some() {
                inputs.for_each(|link| self.drop_link(link, "its register is set by hand"));
            } else if part.kind == Kind::Register {
                let read = self.set_formula(node, self.attempt(node, &around));
                for link in inputs.filter(|link| !read.contains(link)) {
                    self.drop_idle_link(
                        link,
                        "its register does not read it, or has an earlier input of that name",
                    );
                }
            }
        }
    }

    /// Follows lists from the registers that write one out to those that work on them.
    fn find_lists(&self, around: &mut Surroundings) {
        /// A register is looked at again for each list that it reads, up to this many times.
        const MAX_LOOKS: u8 = 8;
        let mut readers = vec![Vec::new(); self.nodes.len()];
        for (register, inputs) in around.inputs.iter().enumerate() {
            let origins = inputs.iter().filter_map(|link| self.links[*link].from);
            origins.for_each(|origin| readers[origin].push(register));
        }
        let is_computed = |node: &usize| self.nodes[*node].part.kind == Kind::Register;
        let writers = (0..self.nodes.len()).filter(|node| self.nodes[*node].source.contains('['));
        let (mut open, mut looks) = (Vec::from_iter(writers.filter(is_computed)), vec![0; self.nodes.len()]);
        while let Some(node) = open.pop() {
            if around.lists.contains(&node) || looks[node] == MAX_LOOKS {
                continue;
            }
            looks[node] += 1;
            if self.attempt(node, around).found.is_list {
                around.lists.insert(node);
                open.extend(&readers[node]);
            }
        }
    }

    /// What a formula calls the origin of a connection, or the one colour of it that the connection counts.
    fn origin(&self, link: &Link, around: &Surroundings) -> Option<Input> {
        let part = &self.nodes[link.from?].part;
        let name = quote_name(&part.name);
        Some(Input {
            is_list: around.lists.contains(&link.from?),
            text: match link.filters && part.kind != Kind::Register {
                false => name,
                true if around.colors.contains(&link.color) => format!("{name}.{}", quote_name(&link.color)),
                true => "0".into(),
            },
        })
    }

    /// A register's formula as the tool reads it, and the connection that each of its names stands for.
    fn source(&self, node: usize, inputs: &[usize]) -> (String, HashMap<String, usize>) {
        let source = self.nodes[node].source.as_str();
        if !matches!(source, "min" | "max" | "") {
            let variables = inputs
                .iter()
                .rev()
                .map(|link| (self.links[*link].formula.clone(), *link));
            return (source.to_owned(), variables.collect());
        }
        // With no formula of its own, a register adds up its inputs, each times the number on it.
        let term = |link: &usize| match self.links[*link].formula.trim_start_matches('+') {
            "" | "1" | "=" => Some(format!("v{link}")),
            _ if !source.is_empty() => Some(format!("v{link}")),
            factor => {
                let is_number = Speller::new(&|_| None, &self.dice).formula(factor).is_ok() && factor != "e";
                is_number.then(|| format!("v{link} * ({factor})"))
            }
        };
        let terms: Vec<_> = inputs.iter().filter_map(term).collect();
        let formula = match source {
            _ if terms.is_empty() => "0".into(),
            "" => terms.join(" + "),
            extreme => format!("{extreme}({})", terms.join(", ")),
        };
        (formula, inputs.iter().map(|link| (format!("v{link}"), *link)).collect())
    }

    fn attempt(&self, node: usize, around: &Surroundings) -> Attempt {
        let (source, variables) = self.source(node, &around.inputs[node]);
        let read = RefCell::new(HashSet::new());
        let inputs = |name: &str| {
            let link = *variables.get(name)?;
            read.borrow_mut().insert(link);
            self.origin(&self.links[link], around)
        };
        let mut speller = Speller::new(&inputs, if self.is_classic { &self.dice[..1] } else { &[] });
        speller.dialect = if self.is_classic {
            Dialect::Classic
        } else {
            Dialect::MathJs
        };
        speller.unknown_name = if self.has_custom_variables {
            UnknownName::CustomVariable
        } else {
            UnknownName::Zero
        };
        let formula = speller.formula(&source);
        // Only a fraction needs cutting, and the classic tool has whole numbers everywhere else.
        let cut = |formula: String| match self.is_classic && formula.contains(['/', '.', '%', '^']) {
            true => format!("fix({formula})"),
            false => formula,
        };
        Attempt {
            formula: formula.map(cut),
            found: speller.found,
            read: read.take(),
        }
    }

    /// Gives the connections that the formula reads.
    fn set_formula(
        &mut self,
        node: usize,
        Attempt {
            formula,
            found,
            mut read,
        }: Attempt,
    ) -> HashSet<usize> {
        let register = &mut self.nodes[node];
        let fields = &mut register.part.fields;
        // A lone word that reads nothing was a caption all along.
        let is_prose = formula.is_err() || (read.is_empty() && register.source.chars().all(char::is_alphabetic));
        if is_prose && register.caption.is_empty() {
            fields.label = Some(register.source.as_str().into());
        }
        fields.formula = Some(formula.as_deref().unwrap_or("0").into());
        if found.is_list {
            fields.min = None;
            fields.max = None;
            register.holds_list = true;
        }
        if let Err(why) = formula {
            let what = format!("{} is not a formula ({why})", excerpt(&register.source));
            self.note_node(node, Remark::changes(what, "the register is 0"));
            read.clear();
        }
        for remark in self.take_findings(found) {
            self.note_node(node, remark);
        }
        read
    }
}
