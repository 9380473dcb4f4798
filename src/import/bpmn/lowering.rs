//! Turns processes, activities and events into steps.

use std::collections::HashMap;

use super::diagram::{Boundary, Diagram, Flow, Node, NodeKind, Process, Trigger};
use super::drawing::Drawing;
use super::parameters::Parameters;
use super::sketch::Sketch;
use super::steps::{Fork, Kind, Purpose, SOURCE, StepId, Steps};
use super::time::Time;
use crate::clock::HOUR;
use crate::import::report::Remark;

/// The guess for a wait that the file does not give.
const USUAL_WAIT: (&str, f64) = ("1 h", HOUR);

pub struct Lowering<'a, 'd> {
    pub steps: Steps,
    pub parameters: Option<&'a Parameters>,
    pub drawing: &'a mut Drawing<'d>,
    pub sketch: &'a mut Sketch,
    /// The guessed waits, by their events' ids.
    guesses: HashMap<String, Time>,
    /// The error events on the boundaries of the activities that are being lowered, from the outermost in.
    catchers: Vec<Catcher>,
}

struct Catcher {
    /// Each error's id, which is empty for any, and where a case goes on after it.
    ways: Vec<(String, StepId)>,
    /// The steps that end the activity for those errors.
    throws: Vec<StepId>,
}

/// A process that is being lowered. Its lists are by node, and hold only what a case can reach.
pub struct Scope<'p> {
    pub process: &'p Process<'p>,
    /// The lines at which each node is entered and left.
    pub entries: Vec<StepId>,
    pub exits: Vec<StepId>,
    pub inputs: Vec<usize>,
    pub outputs: Vec<Vec<&'p Flow<'p>>>,
    boundaries: Vec<Vec<usize>>,
    /// The node that catches each link.
    links: HashMap<&'p str, usize>,
    level: Level,
    /// Where its ends lead.
    done: StepId,
    /// The steps of its terminating ends.
    terminators: Vec<StepId>,
}

#[derive(Clone, Copy, PartialEq)]
enum Level {
    Pool,
    SubProcess,
}

pub fn lower(diagram: &Diagram, parameters: Option<&Parameters>, drawing: &mut Drawing, sketch: &mut Sketch) -> Steps {
    let mut lowering = Lowering {
        steps: Steps::default(),
        parameters,
        drawing,
        sketch,
        guesses: HashMap::new(),
        catchers: Vec::new(),
    };
    lowering.steps.add(Kind::Source, "arrive", None);
    let sink = lowering.steps.add(Kind::Sink, "case_done", None);
    let done = lowering.steps.add(Kind::Mark, "whole_case", Some(sink));
    if let [pool] = &diagram.pools[..] {
        let mut starts = pool.nodes.iter().filter(|node| matches!(node.kind, NodeKind::Start));
        if let (Some(start), None) = (starts.next(), starts.next()) {
            lowering.draw_as(SOURCE, start);
        }
    }
    let pools = diagram.pools.iter();
    let starts: Vec<_> = pools.map(|pool| lowering.process(pool, Level::Pool, done)).collect();
    let mut steps = lowering.steps;
    steps[SOURCE].next = steps.fork(&starts);
    steps[done].kind = Kind::Gather {
        since: SOURCE,
        purpose: Purpose::Completion(done + 1..steps.len()),
    };
    steps
}

/// Whether an error end lies anywhere inside an activity.
fn can_fail(node: &Node) -> bool {
    match &node.kind {
        NodeKind::End(Trigger::Error(_)) => true,
        NodeKind::SubProcess(process) => process.nodes.iter().any(can_fail),
        _ => false,
    }
}

impl Scope<'_> {
    /// The nodes at which it starts: its start events, or else all that nothing leads to.
    fn starts(&self) -> Vec<usize> {
        let nodes = &self.process.nodes;
        let events: Vec<_> = (0..nodes.len())
            .filter(|place| matches!(nodes[*place].kind, NodeKind::Start))
            .collect();
        if !events.is_empty() {
            return events;
        }
        let mut is_start: Vec<_> = nodes
            .iter()
            .map(|node| !matches!(node.kind, NodeKind::Boundary(_) | NodeKind::Catch(Trigger::Link(_))))
            .collect();
        self.process.flows.iter().for_each(|flow| is_start[flow.to] = false);
        (0..nodes.len()).filter(|place| is_start[*place]).collect()
    }

    /// Which nodes a case can reach from some.
    fn reached(&self, starts: &[usize]) -> Vec<bool> {
        let mut is_reached = vec![false; self.process.nodes.len()];
        let mut open = starts.to_vec();
        while let Some(place) = open.pop() {
            if std::mem::replace(&mut is_reached[place], true) {
                continue;
            }
            open.extend(self.outputs[place].iter().map(|flow| flow.to));
            open.extend(&self.boundaries[place]);
            if let NodeKind::Throw(Trigger::Link(name)) = &self.process.nodes[place].kind {
                open.extend(self.links.get(name.as_str()));
            }
        }
        is_reached
    }
}

impl Lowering<'_, '_> {
    /// Gives a step the name and the place of a node.
    pub fn draw_as(&mut self, step: StepId, node: &Node) -> StepId {
        self.steps[step].label.clone_from(&node.name);
        self.steps[step].at = self.drawing.take_place(node.id);
        step
    }

    pub fn remark(&mut self, node: &Node, remark: Remark) {
        self.sketch.report.about(node.title(), remark);
    }

    fn scope<'p>(&mut self, process: &'p Process<'p>, level: Level, done: StepId) -> Scope<'p> {
        let nodes = &process.nodes;
        let mut scope = Scope {
            process,
            entries: nodes.iter().map(|_| self.steps.add_loose_line()).collect(),
            exits: nodes.iter().map(|_| self.steps.add_loose_line()).collect(),
            inputs: vec![0; nodes.len()],
            outputs: vec![Vec::new(); nodes.len()],
            boundaries: vec![Vec::new(); nodes.len()],
            links: HashMap::new(),
            level,
            done,
            terminators: Vec::new(),
        };
        process
            .flows
            .iter()
            .for_each(|flow| scope.outputs[flow.from].push(flow));
        let places: HashMap<_, _> = nodes.iter().enumerate().map(|(place, node)| (node.id, place)).collect();
        let failing: Vec<_> = nodes.iter().map(can_fail).collect();
        for (place, node) in nodes.iter().enumerate() {
            match &node.kind {
                NodeKind::Catch(Trigger::Link(name)) => _ = scope.links.insert(name, place),
                NodeKind::Boundary(Boundary { host, trigger, .. }) => match (places.get(host), trigger) {
                    (Some(host), Trigger::Timer(_)) => scope.boundaries[*host].push(place),
                    (Some(host), Trigger::Error(_)) if failing[*host] => scope.boundaries[*host].push(place),
                    _ => {}
                },
                _ => {}
            }
        }
        scope
    }

    /// Lowers a process whose ends lead to `done`, and gives the step at which it starts.
    fn process(&mut self, process: &Process, level: Level, done: StepId) -> StepId {
        let first = self.steps.len();
        let mut scope = self.scope(process, level, done);
        let starts = scope.starts();
        let is_reached = scope.reached(&starts);
        for flow in process.flows.iter().filter(|flow| is_reached[flow.from]) {
            scope.inputs[flow.to] += 1;
        }
        for (place, node) in process.nodes.iter().enumerate() {
            if is_reached[place] {
                self.steps[scope.entries[place]].next = Some(self.node(&mut scope, place));
                self.steps[scope.exits[place]].next = Some(self.ways_out(&scope, place));
            } else if matches!(node.kind, NodeKind::Boundary(_)) {
                self.remark(
                    node,
                    Remark::changes("nothing sets off this boundary event", "no case takes its way"),
                );
            } else if !matches!(node.kind, NodeKind::End(_) | NodeKind::Gateway(_)) {
                self.remark(node, Remark::changes("no case can reach it", "it is left out"));
            }
        }
        let entries: Vec<_> = starts.iter().map(|start| scope.entries[*start]).collect();
        let has_start_events = starts
            .iter()
            .any(|start| matches!(process.nodes[*start].kind, NodeKind::Start));
        let start = if level == Level::Pool && has_start_events && starts.len() > 1 {
            Some(self.choose_start(&scope, &starts))
        } else {
            self.steps.fork(&entries)
        };
        for terminator in &scope.terminators {
            self.steps[*terminator].kind = Kind::Cancel(first..self.steps.len());
        }
        start.unwrap_or_else(|| self.end(&scope))
    }

    /// A step at which a way through a process ends.
    pub fn end(&mut self, scope: &Scope) -> StepId {
        let kind = match scope.level {
            Level::Pool => Kind::End,
            Level::SubProcess => Kind::Line(Vec::new()),
        };
        self.steps.add(kind, "end", Some(scope.done))
    }

    /// Lowers what happens at a node, and gives the first step of that.
    fn node(&mut self, scope: &mut Scope, place: usize) -> StepId {
        let node = &scope.process.nodes[place];
        let exit = scope.exits[place];
        match &node.kind {
            NodeKind::Task | NodeKind::SubProcess(_) => self.guarded_activity(scope, place),
            NodeKind::Gateway(gateway) => self.join(scope, place, *gateway),
            NodeKind::End(trigger) => self.end_event(scope, node, trigger),
            NodeKind::Throw(Trigger::Link(name)) if let Some(catch) = scope.links.get(name.as_str()) => {
                scope.exits[*catch]
            }
            NodeKind::Catch(Trigger::Link(_)) | NodeKind::Start | NodeKind::Boundary(_) => exit,
            NodeKind::Catch(Trigger::None) | NodeKind::Throw(_) => {
                self.note_unheard(node);
                let mark = self.steps.add(Kind::Mark, "event", Some(exit));
                self.draw_as(mark, node)
            }
            NodeKind::Catch(_) => self.wait_at(node, exit),
        }
    }

    fn note_unheard(&mut self, node: &Node) {
        if let NodeKind::Throw(Trigger::Other(what)) | NodeKind::End(Trigger::Other(what)) = &node.kind {
            self.remark(node, Remark::assumed(format_args!("its {what} sets nothing off")));
        }
    }

    /// How long an event takes to come.
    pub fn wait_for(&mut self, node: &Node) -> Time {
        let given = self.parameters.and_then(|parameters| parameters.waits.get(node.id));
        // The time of a task that receives a message is that of its work.
        let given = given.filter(|_| !matches!(node.kind, NodeKind::Task));
        let defined = match &node.kind {
            NodeKind::Catch(Trigger::Timer(seconds)) => *seconds,
            NodeKind::Boundary(boundary) if let Trigger::Timer(seconds) = boundary.trigger => seconds,
            _ => None,
        };
        let known = given.cloned().or_else(|| Time::fixed(defined?).if_sound());
        known.or_else(|| self.guesses.get(node.id).cloned()).unwrap_or_else(|| {
            let param = self.sketch.name_with(&node.name, "event", "wait");
            self.sketch
                .ask_for(&param, USUAL_WAIT.0, "the mean wait for this event");
            let guess = Time::around_param(&param, USUAL_WAIT.1);
            self.guesses.insert(node.id.to_owned(), guess.clone());
            guess
        })
    }

    pub fn wait(&mut self, time: &Time, next: StepId) -> StepId {
        let wait = Kind::Wait {
            formula: time.formula(),
            mean: time.mean,
        };
        self.steps.add(wait, "wait", Some(next))
    }

    fn wait_at(&mut self, node: &Node, next: StepId) -> StepId {
        let time = self.wait_for(node);
        let wait = self.wait(&time, next);
        self.draw_as(wait, node)
    }

    fn end_event(&mut self, scope: &mut Scope, node: &Node, trigger: &Trigger) -> StepId {
        if let Trigger::Error(error) = trigger {
            for catcher in self.catchers.iter_mut().rev() {
                let named = catcher.ways.iter().find(|(caught, _)| caught == error);
                let any = || {
                    catcher
                        .ways
                        .iter()
                        .find(|(caught, _)| caught.is_empty() || error.is_empty())
                };
                if let Some((_, way)) = named.or_else(any) {
                    let throw = self.steps.add(Kind::Mark, "error", Some(*way));
                    catcher.throws.push(throw);
                    return self.draw_as(throw, node);
                }
            }
            self.remark(
                node,
                Remark::assumed("no boundary event catches its error, so it terminates its process"),
            );
        }
        self.note_unheard(node);
        let end = self.end(scope);
        self.draw_as(end, node);
        if let Kind::Line(_) = self.steps[end].kind {
            self.steps[end].dissolve();
        }
        if !matches!(trigger, Trigger::Terminate | Trigger::Error(_)) {
            return end;
        }
        let terminator = self.steps.add(Kind::Mark, "terminate", Some(end));
        scope.terminators.push(terminator);
        terminator
    }

    fn activity(&mut self, node: &Node, next: StepId) -> StepId {
        let NodeKind::SubProcess(process) = &node.kind else {
            let task = Kind::Task {
                id: node.id.to_owned(),
                lane: node.lane.clone(),
            };
            let task = self.steps.add(task, "task", Some(next));
            return self.draw_as(task, node);
        };
        let done = self.steps.add(Kind::Mark, "sub_process_done", Some(next));
        let start = self.process(process, Level::SubProcess, done);
        let since = self.steps.add(Kind::Mark, "sub_process", Some(start));
        let purpose = Purpose::Completion(done + 1..since);
        self.steps[done].kind = Kind::Gather { since, purpose };
        if let Some(event) = process.nodes.iter().find(|node| matches!(node.kind, NodeKind::Start)) {
            self.draw_as(since, event);
        }
        if !node.name.is_empty() {
            self.steps[since].label.clone_from(&node.name);
            self.steps[done].label = format!("{} done", node.name);
        }
        since
    }

    /// An activity with the events on its boundary. A copy of the object waits in each timer, and whichever of the
    /// two is first cancels the other.
    fn guarded_activity(&mut self, scope: &Scope, place: usize) -> StepId {
        let nodes = &scope.process.nodes;
        let mut timers = Vec::new();
        let mut ways = Vec::new();
        for event in scope.boundaries[place].iter().copied() {
            match &nodes[event].kind {
                NodeKind::Boundary(boundary) if let Trigger::Error(error) = &boundary.trigger => {
                    ways.push((error.clone(), scope.exits[event]));
                }
                NodeKind::Boundary(boundary) => timers.push((event, boundary.interrupts)),
                _ => {}
            }
        }
        let first = self.steps.len();
        let finish = self
            .steps
            .add(Kind::Line(Vec::new()), "stop_timer", Some(scope.exits[place]));
        self.catchers.push(Catcher {
            ways,
            throws: Vec::new(),
        });
        let mut start = self.activity(&nodes[place], finish);
        let mut interruptions = self.catchers.pop().map(|catcher| catcher.throws).unwrap_or_default();
        let first_timer = self.steps.len();
        for (event, interrupts) in timers.iter().copied() {
            let mut next = scope.exits[event];
            if interrupts {
                next = self.steps.add(Kind::Mark, "interrupt", Some(next));
                interruptions.push(next);
            }
            let fork = Fork {
                copy: self.wait_at(&nodes[event], next),
                condition: None,
                is_closed: interrupts,
            };
            // A block is far larger than the circle on the boundary, and would hide its activity.
            self.steps[fork.copy].at = None;
            start = self.steps.add(Kind::Split(fork), "start_timer", Some(start));
        }
        if !timers.is_empty() {
            self.steps[finish].kind = Kind::Cancel(first_timer..self.steps.len());
        }
        for interruption in interruptions {
            self.steps[interruption].kind = Kind::Cancel(first..self.steps.len());
        }
        start
    }
}
