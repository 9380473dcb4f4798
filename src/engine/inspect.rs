//! Reads a run as it stands, for viewers and for programs.

use std::sync::Arc;

use bevy::ecs::prelude::*;
use bevy::ecs::system::SystemParam;
use bevy::reflect::Reflect;

use super::measures::Memo;
use super::process::Waiting;
use super::run::Loaded;
use super::tables::{Scripts, Tables};
use super::time::steps;
use super::{Run, RunResult, Sim, Warning};
use crate::formula::{Expr, Value};
use crate::model::{
    Aspect, BlockId, ElementId, Formula, Measure, Model, NodeId, ObjectId, Probe, Read, Role, TallyKind,
};
use crate::scene::Section;

/// Lets a system read the run as it stands, even between two stages.
///
/// It borrows [`Run`], so take the clock from [`Inspector::run`] and not from a second parameter.
#[derive(SystemParam)]
pub struct Inspect<'w> {
    loaded: Res<'w, Loaded>,
    tables: ResMut<'w, Tables>,
    run: ResMut<'w, Run>,
}

impl Inspect<'_> {
    /// Reads the run. That changes nothing in it.
    pub fn run<T>(&mut self, read: impl FnOnce(&mut Inspector) -> T) -> T {
        look(&self.loaded, &mut self.tables, &mut self.run, read)
    }

    /// The model, with the agents that this run has created. It is empty until one is loaded.
    pub fn model(&self) -> &Arc<Model> {
        &self.loaded.current
    }
}

/// Formulas are evaluated on mutable borrows, but those of a reader draw nothing and run no JavaScript.
pub(super) fn look<T>(
    loaded: &Loaded,
    tables: &mut Tables,
    run: &mut ResMut<Run>,
    read: impl FnOnce(&mut Inspector) -> T,
) -> T {
    let mut scripts = Scripts::default();
    let mut sim = tables.borrow(loaded, run.bypass_change_detection(), &mut scripts);
    read(&mut Inspector(&mut sim))
}

impl Model {
    /// Whether it has this element, which may be of another model.
    pub(super) fn has(&self, id: ElementId) -> bool {
        let rows = match id.section {
            Section::Schedules => self.schedules.len(),
            Section::Resources => self.resources.len(),
            Section::Blocks => self.blocks.len(),
            Section::Nodes => self.nodes.len(),
            Section::Connections => self.links.len(),
            _ => 0,
        };
        (id.row as usize) < rows
    }

    /// Whether a name of a formula, which may be of another model, has anything to read here.
    fn can_read(&self, read: &Read) -> bool {
        match read {
            Read::Param(index) => *index < self.params.len(),
            Read::Schedule(id) => self.has((*id).into()),
            Read::Stock(id) => self.has((*id).into()),
            Read::Measure(measure) => match **measure {
                Measure::Of(id, _) => self.has(id),
                Measure::Group(id, ..) => self.has(id.into()),
                _ => true,
            },
            _ => true,
        }
    }
}

/// A view of the run, given by [`Inspect`] or [`super::SimulationWorld::inspect`].
pub struct Inspector<'a, 'w>(pub(super) &'a mut Sim<'w>);

/// An object as it stands.
#[derive(Clone, Debug, PartialEq)]
pub struct ObjectView {
    /// Its number, counted from 1.
    pub number: u64,
    /// The block that it is in.
    pub block: ElementId,
    /// What it does there.
    pub state: ObjectState,
    /// Since when, in steps.
    pub since: f64,
    /// When it was made, in steps.
    pub born: f64,
    pub(super) row: ObjectId,
}

/// What an object is doing.
#[derive(Reflect, Clone, Copy, Debug, PartialEq)]
pub enum ObjectState {
    /// It is delayed, served or sent until this time.
    Busy(f64),
    /// It waits for a resource.
    InLine,
    /// Its machine is being changed over for it until this time.
    ChangingOver(f64),
    /// Its service is over, and it keeps its units until the next station lets it in.
    Blocked,
    /// An interruption has taken units from it, and it can do nothing until it has them back.
    Stopped,
    /// It waits in a `Hold`, a `Join` or a `Batch`.
    Held,
    /// It is a member of a batch.
    Carried,
}

/// Where one branch of a gate stands.
#[derive(Reflect, Clone, Debug, PartialEq)]
pub enum BranchView {
    /// It is in a cycle, and if it has the turn, has been taken this often running.
    Turn(Option<f64>),
    /// It has been drawn this often since the bag was filled.
    Drawn(u64),
    /// Its credit, where 1 is a whole action.
    Credit(f64),
    /// Nothing is kept between actions.
    Stateless,
}

impl<'w> Inspector<'_, 'w> {
    /// The model, with the agents that this run has created.
    pub fn model(&self) -> &'w Model {
        self.0.model
    }

    /// The clock and the status.
    pub fn run(&self) -> &Run {
        self.0.run
    }

    /// The results as they stand.
    pub fn result(&self) -> RunResult {
        if self.0.loaded.is_empty() {
            return RunResult::default();
        }
        self.0.result()
    }

    /// The warnings as they stand.
    pub fn warnings(&self) -> Vec<Warning> {
        self.0.warnings()
    }

    /// The value of a measure, or of any formula of measures, such as `triage.wait.mean`.
    pub fn value(&mut self, formula: &str) -> Option<f64> {
        if self.0.loaded.is_empty() {
            return None;
        }
        let own = self.0.model.measures.iter().position(|named| named.name == formula);
        match own {
            Some(index) => self.0.measure(&Measure::Own(index)),
            None => self.read(&self.0.model.probe(formula).ok()?),
        }
    }

    /// The value of a formula that was compiled beforehand, by the model that is loaded.
    pub fn read(&mut self, probe: &Probe) -> Option<f64> {
        let model = self.0.model;
        let mut is_ready = !self.0.loaded.is_empty() && self.0.run.params.len() == model.params.len();
        probe.0.visit(&mut |part| {
            is_ready &= !matches!(part, Expr::Read(read) if !model.can_read(read));
        });
        is_ready.then(|| probe.0.number(&mut self.0.strict_reader(Formula::NO_STREAM)).ok())?
    }

    /// One measure of an element, by what follows its name, such as `wait.mean`.
    pub fn measure(&self, id: ElementId, suffix: &str) -> Option<f64> {
        let (_, aspect) = self.aspects(id).find(|entry| entry.0 == suffix)?;
        self.0.measure(&Measure::Of(id, aspect))
    }

    /// Every measure of an element, each with what follows its name.
    pub fn measures(&self, id: ElementId) -> Vec<(String, Option<f64>)> {
        let mut memo = Memo::default();
        let read = |(suffix, aspect): (&str, _)| {
            (
                suffix.to_owned(),
                self.0.measure_with(&Measure::Of(id, aspect), &mut memo),
            )
        };
        self.aspects(id).map(read).collect()
    }

    fn aspects(&self, id: ElementId) -> impl Iterator<Item = (&str, Aspect)> {
        let model = self.0.model;
        model.has(id).then(|| model.aspects(id)).into_iter().flatten()
    }

    /// The value of a pool, a register, a delay or a schedule.
    pub fn stock(&self, id: ElementId) -> Option<f64> {
        match id.section {
            Section::Schedules => Some(self.0.run.process.schedules.get(id.row as usize)?.value),
            _ => self.measure(id, ""),
        }
    }

    /// The first resource that a `Seize` or a `Service` may take.
    pub fn resource_of(&self, block: ElementId) -> Option<ElementId> {
        self.resources_of(block).first().copied()
    }

    /// Every resource that a `Seize` or a `Service` may take: those of `resource`, and then those of `also`.
    pub fn resources_of(&self, block: ElementId) -> Vec<ElementId> {
        let is_block = block.section == Section::Blocks;
        let spec = self.0.seize_spec(BlockId(block.row)).filter(|_| is_block);
        let resources = spec
            .into_iter()
            .flat_map(|spec| self.0.model.resources_in(&spec.wanted));
        resources.map(Into::into).collect()
    }

    /// Each value that a level such as `busy` has had, from the least up, with its share of the time.
    ///
    /// It is empty unless the level's percentiles are kept, as those of a resource's `busy` and `queue` are.
    pub fn distribution(&self, id: ElementId, level: &str) -> Vec<(f64, f64)> {
        let Some((_, Aspect::Level(kind, _))) = self.aspects(id).find(|entry| entry.0 == level) else {
            return Vec::new();
        };
        let (level, now) = (self.0.level_with_percentiles(id, kind), self.0.run.now);
        let times = level.times(now).into_iter().flatten();
        times
            .map(|(value, time)| (value, time as f64 / level.measured(now) as f64))
            .collect()
    }

    /// The times in a tally such as `wait`, in no order, each with how many observations it stands for.
    ///
    /// They are exact up to 2,048 observations, and beyond that within 2%. A `Record`'s `value` has none.
    pub fn observations(&self, id: ElementId, tally: &str) -> Vec<(f64, f64)> {
        match self
            .aspects(id)
            .find(|entry| entry.0.strip_suffix(".mean") == Some(tally))
        {
            Some((_, Aspect::Tally(kind, _))) if kind != TallyKind::Value => self.0.observations(id, kind),
            _ => Vec::new(),
        }
    }

    /// The objects that are alive, in no order.
    pub fn objects(&self) -> impl Iterator<Item = ObjectView> {
        (0..self.0.run.process.used as u32).filter_map(|row| self.object_in(ObjectId(row)))
    }

    pub(super) fn object_in(&self, row: ObjectId) -> Option<ObjectView> {
        let object = &self.0.objects[row];
        // After a fault, the object that was moving may never have come to rest.
        let is_resting = object.number != 0 && (object.block.0 as usize) < self.0.blocks.len();
        is_resting.then(|| ObjectView {
            number: object.number,
            block: match object.waiting {
                Waiting::Blocked => self.0.blocked_in(row).unwrap_or(object.block).into(),
                _ => object.block.into(),
            },
            state: match object.waiting {
                Waiting::Carried => ObjectState::Carried,
                _ if object.is_stopped => ObjectState::Stopped,
                Waiting::Time if self.0.is_changing_over(row) => ObjectState::ChangingOver(steps(object.due)),
                Waiting::Time => ObjectState::Busy(steps(object.due)),
                Waiting::Units | Waiting::UnitsOrTimeout => ObjectState::InLine,
                Waiting::Blocked => ObjectState::Blocked,
                Waiting::Suspended | Waiting::Start => ObjectState::Stopped,
                Waiting::Others | Waiting::ConditionOrTimeout | Waiting::Nothing => ObjectState::Held,
            },
            since: steps(object.since),
            born: object.born(),
            row,
        })
    }

    /// An object's fields.
    pub fn fields(&self, object: &ObjectView) -> Vec<(String, Value)> {
        let fields = self.each_field(object);
        fields.map(|(name, value)| (name.into(), value.clone())).collect()
    }

    pub(super) fn each_field(&self, object: &ObjectView) -> impl Iterator<Item = (&str, &Value)> {
        let fields = self
            .0
            .objects
            .get(object.row.0 as usize)
            .into_iter()
            .flat_map(|row| row.fields());
        fields.map(|(field, value)| (self.0.field_name(*field).as_str(), value))
    }

    /// The resources that an object has seized, each with its units.
    pub fn holdings(&self, object: &ObjectView) -> Vec<(ElementId, f64)> {
        let seized = self.0.seized_by(object.row).into_iter();
        seized.map(|(resource, units)| (resource.into(), units)).collect()
    }

    /// Each branch of a gate, with its place in the cycle, the bag or the credits.
    pub fn branches(&self, id: ElementId) -> Vec<(ElementId, BranchView)> {
        let spec = self
            .0
            .model
            .nodes
            .get(id.row as usize)
            .filter(|_| id.section == Section::Nodes);
        let gate = spec.filter(|spec| matches!(spec.role, Role::Gate(_)));
        let branches = gate.into_iter().flat_map(|gate| &gate.outputs);
        branches
            .map(|link| ((*link).into(), self.0.view_of_branch(NodeId(id.row), *link)))
            .collect()
    }
}
