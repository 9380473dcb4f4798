//! Works out what must be evaluated again when something changes, and in which order.

use petgraph::graph::{DiGraph, NodeIndex};

use super::*;

impl Model {
    /// Adds the watchers and the plans of everything after the marks.
    pub(super) fn watch(&mut self, marks: Marks) {
        let mut watches: Vec<(Read, Watcher)> = Vec::new();
        let mut watch = |formula: &Formula, watcher| {
            watches.extend(formula.expr.reads().into_iter().map(|read| (read.clone(), watcher)));
        };
        for (resource, row) in self.resources.iter().zip(0..).skip(marks.resources) {
            watch(&resource.capacity, Watcher::Capacity(ResourceId(row)));
        }
        let is_blocking =
            |block: &BlockSpec| matches!(&block.action, Action::Seize(seize) if seize.options.is_blocking);
        let has_blocking = self.blocks[marks.blocks..].iter().any(is_blocking);
        let mut entrances = Vec::new();
        for (block, row) in self.blocks.iter().zip(0..).skip(marks.blocks) {
            match &block.action {
                Action::Seize(seize) if seize.options.queue_limit.is_some() && has_blocking => {
                    let resources = self.resources_in(&seize.wanted).map(ElementId::from);
                    let watcher = Watcher::Entrance(BlockId(row));
                    entrances.extend(resources.chain([BlockId(row).into()]).map(|id| (id, watcher)));
                }
                Action::Source(source) => {
                    if let Timing::Rate { rate, .. } = &source.timing {
                        watch(rate, Watcher::Rate(BlockId(row)));
                    }
                }
                _ => {}
            }
        }
        for (node, in_circle) in self.settling_order(marks) {
            let rank = *self.nodes[node].rank.get_or_insert(self.economy.settling.len() as u32);
            if rank as usize == self.economy.settling.len() {
                self.economy.settling.push(node);
            }
            let can_be_watched = self.settled_from(node).iter().all(|formula| formula.can_be_watched());
            let is_register = matches!(self.nodes[node].role, Role::Register(_));
            let follows = is_register && can_be_watched && !in_circle;
            let watcher = if follows {
                Watcher::Follower(rank)
            } else {
                Watcher::Settler(rank)
            };
            let reads = self
                .settled_from(node)
                .into_iter()
                .flat_map(|formula| formula.expr.reads());
            watches.extend(reads.map(|read| (read.clone(), watcher)));
            if self.nodes[node]
                .modifiers
                .iter()
                .any(|link| matches!(self.links[*link].label, Label::Copy { .. }))
            {
                watches.push((Read::Stock(node), watcher));
            }
            if !can_be_watched {
                self.economy.always_settling.push(rank);
            }
        }
        for row in marks.blocks as u32..self.blocks.len() as u32 {
            self.subscribe_hold(BlockId(row));
        }
        for (read, watcher) in watches {
            self.subscribe(&read, watcher);
        }
        for (element, watcher) in entrances {
            self.subscribe_to(element, watcher);
        }
        self.plan(marks);
    }

    /// All the `Hold`s that read an element share one watcher, so that a change costs nothing for those that know of it.
    fn subscribe_hold(&mut self, block: BlockId) {
        let Action::Hold(hold) = &self.blocks[block].action else {
            return;
        };
        let mut subjects = IndexSet::new();
        for read in Vec::from_iter(hold.until.expr.reads().into_iter().cloned()) {
            let Some(element) = element_read_by(&read) else {
                self.subscribe(&read, Watcher::Hold(block));
                continue;
            };
            let (subject, is_new) = self.held_on.insert_full(element);
            if is_new {
                self.subscribe_to(element, Watcher::Holds(subject as u32));
            }
            subjects.insert(subject as u32);
        }
        if let Action::Hold(hold) = &mut self.blocks[block].action {
            hold.subjects = subjects.into_iter().collect();
        }
    }

    fn subscribe(&mut self, read: &Read, watcher: Watcher) {
        match read {
            _ if let Some(element) = element_read_by(read) => self.subscribe_to(element, watcher),
            Read::Frozen(index) => {
                self.economy.frozen[*index].1.push(watcher);
                self.subscribe(&Read::Measure(Box::new(self.economy.frozen[*index].0.clone())), watcher);
            }
            Read::Measure(_) => {
                self.is_process_watched = true;
                self.object_watchers.push(watcher);
            }
            _ => {}
        }
    }

    fn subscribe_to(&mut self, element: ElementId, watcher: Watcher) {
        self.is_process_watched |= matches!(element.section, Section::Resources | Section::Blocks);
        let watchers = match element.section {
            Section::Schedules => &mut self.schedules[element.row as usize].watchers,
            Section::Resources => {
                let resource = &self.resources[element.row as usize];
                for team in &resource.teams {
                    add_watcher(&mut self.resource_plan.teams[*team].watchers, watcher);
                }
                let members = resource.members.clone();
                if let Some(leader) = resource
                    .leader
                    .filter(|_| resource.listed_in.is_empty() && resource.watchers.is_empty())
                {
                    self.resources[leader].followers_in_view.push(ResourceId(element.row));
                }
                // A repeated resource changes only when its members do.
                for member in members.into_iter().flatten() {
                    self.subscribe_to(member.into(), watcher);
                }
                &mut self.resources[element.row as usize].watchers
            }
            Section::Blocks => &mut self.blocks[element.row as usize].watchers,
            Section::Nodes => {
                let watchers = &mut self.nodes[element.row as usize].watchers;
                if watchers.is_empty() {
                    self.economy.watched.push(NodeId(element.row));
                }
                watchers
            }
            _ => return,
        };
        add_watcher(watchers, watcher);
    }

    /// The formulas that decide what a register or a modified pool settles at.
    pub(crate) fn settled_from(&self, node: NodeId) -> Vec<&Formula> {
        match &self.nodes[node].role {
            Role::Register(register) if register.step.is_none() => {
                [Some(&register.formula), register.min.as_ref(), register.max.as_ref()]
                    .into_iter()
                    .flatten()
                    .collect()
            }
            _ => self.formulas_behind(&self.nodes[node].modifiers),
        }
    }

    /// The formulas of some state connections, and of those that act on them.
    pub(crate) fn formulas_behind(&self, links: &[LinkId]) -> Vec<&Formula> {
        let formulas = links.iter().map(|link| &self.links[*link]).flat_map(|link| {
            let own = link.origin.as_ref().into_iter().chain(link.label.formulas());
            own.chain(self.formulas_behind(&link.activators))
                .chain(self.formulas_behind(&link.modifiers))
        });
        formulas.collect()
    }

    /// The nodes that settle, each after those it reads, and with whether it is in a circle.
    fn settling_order(&self, marks: Marks) -> Vec<(NodeId, bool)> {
        let mut nodes = self.touched_nodes(marks);
        nodes.retain(|node| !self.settled_from(*node).is_empty());
        let mut graph = DiGraph::<NodeId, ()>::with_capacity(nodes.len(), nodes.len());
        for node in &nodes {
            graph.add_node(*node);
        }
        for (reader, node) in nodes.iter().enumerate() {
            for read in self
                .settled_from(*node)
                .into_iter()
                .flat_map(|formula| formula.expr.reads())
            {
                if let Some(read) = self.node_read_by(read).and_then(|read| nodes.binary_search(&read).ok()) {
                    graph.add_edge(NodeIndex::new(reader), NodeIndex::new(read), ());
                }
            }
        }
        let groups = petgraph::algo::kosaraju_scc(&graph).into_iter().flat_map(|mut group| {
            group.sort_unstable();
            let in_circle = group.len() > 1 || graph.contains_edge(group[0], group[0]);
            group.into_iter().map(move |index| (index.index(), in_circle))
        });
        groups.map(|(index, in_circle)| (nodes[index], in_circle)).collect()
    }

    /// The element that a name reads, as it stands or as it was frozen.
    pub(crate) fn element_behind(&self, read: &Read) -> Option<ElementId> {
        match read {
            Read::Frozen(index) => element_of(&self.economy.frozen[*index].0),
            _ => element_read_by(read),
        }
    }

    fn node_read_by(&self, read: &Read) -> Option<NodeId> {
        let element = self.element_behind(read)?;
        (element.section == Section::Nodes).then_some(NodeId(element.row))
    }

    /// Gives the nodes that are new, or newly connected, their duties.
    fn plan(&mut self, marks: Marks) {
        for id in self.touched_nodes(marks) {
            self.economy.has_more_than_goals |= !matches!(self.nodes[id].role, Role::End(_) | Role::Milestone(_));
            let Some(duty) = duty_of(&self.nodes[id]) else { continue };
            let node = &self.nodes[id];
            let mut conditions = self.formulas_behind(&node.activators);
            if let Role::End(when) | Role::Milestone(when) = &node.role {
                conditions.extend(when.as_deref());
            }
            let can_be_watched = conditions.iter().all(|formula| formula.can_be_watched());
            if let Role::Player(rules) = &node.role {
                conditions.extend(rules.iter().map(|rule| &rule.when));
            }
            // Nodes need no watcher, since whatever changes one outside a step wakes the economy.
            let reads = conditions.into_iter().flat_map(|formula| formula.expr.reads());
            let reads: Vec<_> = reads
                .filter(|read| self.node_read_by(read).is_none())
                .cloned()
                .collect();
            reads.iter().for_each(|read| self.subscribe(read, Watcher::Economy));

            let (plan, mode) = (&mut self.economy, self.nodes[id].mode);
            plan.duties.push((id, duty));
            plan.has_automatic_nodes |= mode == Mode::Automatic;
            plan.has_enabling_nodes |= mode == Mode::Enabling;
            plan.acts_in_every_step |= !can_be_watched;
        }
        self.economy.acts_in_every_step |= !self.economy.always_settling.is_empty();
    }
}

fn duty_of(node: &NodeSpec) -> Option<Duty> {
    Some(match (&node.role, node.mode) {
        (Role::End(when) | Role::Milestone(when), _) if when.is_some() || !node.activators.is_empty() => Duty::Goal,
        (Role::Player(_), Mode::Enabling) => Duty::EnablingPlayer,
        (Role::Player(_), Mode::Automatic) => Duty::Player,
        (_, Mode::Enabling) => Duty::Enabling,
        (_, Mode::Automatic) if node.acts_in_gates_stage => Duty::Gate,
        (_, Mode::Automatic) => Duty::Mover,
        _ => return None,
    })
}

/// The element that a name reads as it stands.
fn element_read_by(read: &Read) -> Option<ElementId> {
    match read {
        Read::Schedule(id) => Some((*id).into()),
        Read::Stock(id) | Read::List(id) => Some((*id).into()),
        Read::Measure(measure) => element_of(measure),
        _ => None,
    }
}

fn element_of(measure: &Measure) -> Option<ElementId> {
    match *measure {
        Measure::Of(id, _) => Some(id),
        Measure::Group(id, ..) => Some(id.into()),
        _ => None,
    }
}

fn add_watcher(watchers: &mut Vec<Watcher>, watcher: Watcher) {
    if watchers.last() != Some(&watcher) {
        watchers.push(watcher);
    }
}
