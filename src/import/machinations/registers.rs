//! Gives each register a formula that reads its inputs by their names.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};

use super::diagram::{Diagram, End, Fate};
use super::respell::Speller;
use crate::formula::quote_name;
use crate::import::report::excerpt;
use crate::scene::Kind;

impl Diagram {
    pub fn read_registers(&mut self) {
        let mut inputs = vec![Vec::new(); self.nodes.len()];
        for (index, link) in self.links.iter().enumerate() {
            if let (Fate::Variable, Some(End::Node(register))) = (link.fate, link.to) {
                inputs[register].push(index);
            }
        }
        let colors = self.paint();
        for (node, inputs) in inputs.into_iter().enumerate() {
            if self.nodes[node].part.kind != Kind::Register {
                continue;
            }
            let read = if self.nodes[node].part.fields.value.is_some() {
                HashSet::new()
            } else {
                self.register(node, &inputs, &colors)
            };
            for link in inputs.into_iter().filter(|link| !read.contains(link)) {
                self.drop_link(
                    link,
                    "its register does not read it, or has an earlier input of that name",
                );
            }
        }
    }

    /// What a formula calls the origin of a connection, or the one colour of it that the connection counts.
    /// A colour that is not among `colors` is on no token.
    fn origin(&self, link: usize, colors: &HashSet<String>) -> Option<String> {
        let link = &self.links[link];
        let part = &self.nodes[link.from?].part;
        let color = (link.filters && part.kind != Kind::Register).then_some(link.color.as_str());
        if color.is_some_and(|color| !colors.contains(color)) {
            return Some("0".into());
        }
        Some(
            [part.name.as_str()]
                .into_iter()
                .chain(color)
                .map(quote_name)
                .collect::<Vec<_>>()
                .join("."),
        )
    }

    /// Sets a register's formula, and gives the connections that it reads.
    fn register(&mut self, node: usize, inputs: &[usize], colors: &HashSet<String>) -> HashSet<usize> {
        let mut variables: HashMap<_, _> = inputs
            .iter()
            .rev()
            .map(|link| (self.links[*link].formula.clone(), *link))
            .collect();
        let mut source = self.nodes[node].source.clone();
        let is_extreme = source == "min" || source == "max";
        if is_extreme || source.is_empty() {
            // With no formula of its own, a register adds up its inputs, each times the number on it.
            variables = inputs.iter().map(|link| (format!("v{link}"), *link)).collect();
            let term = |link: &usize| match self.links[*link].formula.trim_start_matches('+') {
                "" | "1" | "=" => Some(format!("v{link}")),
                _ if is_extreme => Some(format!("v{link}")),
                factor => factor.parse::<f64>().ok().map(|factor| format!("v{link} * {factor}")),
            };
            let terms: Vec<_> = inputs.iter().filter_map(term).collect();
            source = if is_extreme {
                format!("{source}({})", terms.join(", "))
            } else {
                terms.join(" + ")
            };
        }
        let read = RefCell::new(HashSet::new());
        let names = |name: &str| match variables.get(name) {
            Some(link) => {
                read.borrow_mut().insert(*link);
                self.origin(*link, colors)
            }
            None => (name == "e" && source.contains("e^")).then(|| "exp(1)".to_owned()),
        };
        let mut speller = Speller::new(&names, &[]);
        speller.forgives_names = true;
        let formula = if source.is_empty() {
            Ok("0".into())
        } else {
            speller.formula(&source)
        };
        let mut notes = std::mem::take(&mut speller.notes);
        speller.guards_all = true;
        let guarded = speller
            .formula(&source)
            .ok()
            .filter(|guarded| Ok(guarded) != formula.as_ref());
        let mut read = read.into_inner();
        let register = &mut self.nodes[node];
        // A lone word that reads nothing was a caption all along.
        let is_prose = formula.is_err() || (read.is_empty() && source.chars().all(char::is_alphabetic));
        if is_prose && register.caption.is_empty() {
            register.part.fields.label = Some(source.as_str().into());
        }
        let formula = formula.unwrap_or_else(|why| {
            notes.push(format!(
                "{} is not a formula ({why}), so the register is 0",
                excerpt(&source)
            ));
            read.clear();
            "0".into()
        });
        register.part.fields.formula = Some(formula.as_str().into());
        register.guarded = guarded;
        notes.into_iter().for_each(|note| self.note_node(node, note));
        read
    }
}
