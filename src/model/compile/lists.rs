//! Finds the registers that hold lists.
//!
//! A formula is compiled differently if a name in it is a list, and it may read a register that comes later. So a scene
//! in which such registers turn up is compiled a second time, with them known.

use std::collections::HashSet;

use super::*;

impl Model {
    /// Whether an element is a register that holds a list, and so has no measures.
    pub(crate) fn holds_list(&self, id: ElementId) -> bool {
        self.list_registers.contains(&self.blueprint[id].place)
    }

    /// Whether a name in a formula stands for a list.
    pub(super) fn reads_list(&self, read: &Read) -> bool {
        match read {
            Read::List(_) => true,
            Read::Param(index) => self.list_params.contains(index),
            _ => false,
        }
    }

    /// Where each register is written whose formula gives a list, itself or through other registers.
    pub(super) fn find_list_registers(&self) -> HashSet<scene::Place> {
        let formula_of = |node: NodeId| match &self.nodes[node].role {
            Role::Register(register) => Some(&register.formula.expr),
            _ => None,
        };
        let registers = (0..self.nodes.len() as u32)
            .map(NodeId)
            .filter(|node| formula_of(*node).is_some());
        let is_list = |node: NodeId, known: &HashSet<NodeId>| {
            let reads_list =
                |read: &Read| self.reads_list(read) || matches!(read, Read::Stock(node) if known.contains(node));
            formula_of(node).is_some_and(|formula| formula.is_list(&reads_list))
        };
        let mut found = HashSet::new();
        let mut open: Vec<_> = registers.clone().filter(|node| is_list(*node, &found)).collect();
        let mut readers: HashMap<NodeId, Vec<NodeId>> = HashMap::new();
        for reader in registers.take_while(|_| !open.is_empty()) {
            for read in formula_of(reader).into_iter().flat_map(|formula| formula.reads()) {
                if let Read::Stock(node) = read {
                    readers.entry(*node).or_default().push(reader);
                }
            }
        }
        while let Some(node) = open.pop() {
            if !found.contains(&node) && is_list(node, &found) {
                found.insert(node);
                open.extend(readers.remove(&node).unwrap_or_default());
            }
        }
        found
            .into_iter()
            .map(|node| self.blueprint[ElementId::from(node)].place)
            .collect()
    }
}
