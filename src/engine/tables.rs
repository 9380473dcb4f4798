//! Borrows the engine's tables as slices, and grows them between borrows.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use bevy::ecs::change_detection::ContiguousMut;
use bevy::ecs::component::Mutable;
use bevy::ecs::prelude::*;
use bevy::ecs::system::SystemState;

use super::run::{Growth, Loaded};
use super::{Block, Connection, Gate, Node, Object, Pool, ResourcePool, Run, RunError, Status};
use crate::model::{BlockSpec, ElementId, LinkSpec, Model, NodeSpec, ResourceSpec, grouped};
use crate::scene::Span;
use crate::script::Sandbox;

/// A stage cannot go on: the run has stopped, or [`Run::growth`] says what it needs.
#[derive(Debug)]
pub(super) struct Halt;

pub(super) type Step<T = ()> = Result<T, Halt>;

/// The JavaScript of the current run, made when it is first needed.
#[derive(Default)]
pub(super) struct Scripts(pub Option<Sandbox>);

/// The whole simulation, borrowed from the world.
pub(super) struct Sim<'w> {
    pub model: &'w Model,
    pub specs: Specs<'w>,
    pub run: &'w mut Run,
    pub objects: &'w mut [Object],
    pub blocks: &'w mut [Block],
    pub resources: &'w mut [ResourcePool],
    pub nodes: &'w mut [Node],
    pub pools: &'w mut [Pool],
    pub gates: &'w mut [Gate],
    pub links: &'w mut [Connection],
    pub loaded: &'w Loaded,
    pub scripts: &'w mut Scripts,
    /// Whether the run has an observer.
    pub is_observed: bool,
    /// Whether anything watches a block, a resource or the count of objects.
    pub is_watched: bool,
}

/// The model's tables, one load nearer than through the model.
#[derive(Clone, Copy)]
pub(super) struct Specs<'w> {
    pub blocks: &'w [BlockSpec],
    pub resources: &'w [ResourceSpec],
    pub nodes: &'w [NodeSpec],
    pub links: &'w [LinkSpec],
}

type Column<T> = Query<'static, 'static, &'static mut T>;
type Borrows = (
    Res<'static, Loaded>,
    ResMut<'static, Run>,
    NonSendMut<'static, Scripts>,
    (Column<Object>, Column<Block>, Column<ResourcePool>),
    (Column<Node>, Column<Pool>, Column<Gate>, Column<Connection>),
);

/// The cached queries, and the entities of each table in the order of its rows.
#[derive(Resource, Default)]
pub(super) struct Tables {
    state: Option<Box<SystemState<Borrows>>>,
    entities: [Vec<Entity>; 5],
}

fn slice<'w, T: Component<Mutability = Mutable>>(query: Query<'w, '_, &mut T>) -> &'w mut [T] {
    let column = query.contiguous_iter_inner().ok().and_then(|mut tables| tables.next());
    // Plain access would mark every row as changed, each time.
    column.map_or(&mut [], |column| ContiguousMut::bypass_change_detection_split(column).0)
}

pub(super) fn borrow<T>(world: &mut World, work: impl FnOnce(&mut Sim) -> T) -> T {
    let cached = world.resource_mut::<Tables>().state.take();
    let mut state = cached.unwrap_or_else(|| Box::new(SystemState::new(world)));
    let (loaded, run, scripts, (objects, blocks, resources), (nodes, pools, gates, links)) =
        state.get_mut(world).expect("FlowgatePlugin adds these resources");
    let loaded = loaded.into_inner();
    let model = &*loaded.current;
    let result = work(&mut Sim {
        model,
        specs: Specs {
            blocks: &model.blocks,
            resources: &model.resources,
            nodes: &model.nodes,
            links: &model.links,
        },
        is_observed: run.observer.is_some(),
        is_watched: model.is_process_watched,
        run: run.into_inner(),
        objects: slice(objects),
        blocks: slice(blocks),
        resources: slice(resources),
        nodes: slice(nodes),
        pools: slice(pools),
        gates: slice(gates),
        links: slice(links),
        loaded,
        scripts: scripts.into_inner(),
    });
    world.resource_mut::<Tables>().state = Some(state);
    result
}

/// Does work that can be resumed, growing the tables whenever it asks.
pub(super) fn drive(world: &mut World, work: impl Fn(&mut Sim) -> Step) {
    while let Some(growth) = borrow(world, |sim| {
        sim.start_new()
            .and_then(|()| work(sim))
            .err()
            .and(sim.run.growth.take())
    }) {
        match growth {
            Growth::Objects(needed) if grow_objects(world, needed) => {}
            Growth::Objects(needed) => {
                let cause = format!(
                    "there is no memory for {} objects at once, short of the limit `max_objects`; look for a queue that grows",
                    grouped(needed as u64)
                );
                borrow(world, |sim| sim.fail_as("objects", None, cause));
                return;
            }
            Growth::Agent {
                template,
                name,
                params,
                sender,
            } => {
                let added =
                    Arc::make_mut(&mut world.resource_mut::<Loaded>().current).add_agent(&template, &name, params);
                // A copy with a fault is in the model too, and a stopped run can still be read.
                fit(world);
                if let Err(cause) = added {
                    borrow(world, |sim| {
                        sim.fail_as(&sender, None, format!("cannot create an agent: {cause}"))
                    });
                    return;
                }
            }
        }
    }
}

/// Adds rows for objects, and tells whether there was memory for them.
fn grow_objects(world: &mut World, needed: usize) -> bool {
    let most = world.resource::<Loaded>().current.settings.max_objects as usize;
    let entities = &world.resource::<Tables>().entities[0];
    let (have, capacity) = (entities.len(), entities.capacity());
    // Storage doubles, so it starts at a size whose doubles end just above the limit.
    let first = most.div_ceil(1 << (most / 64).max(1).ilog2());
    let rows = (have + have / 4).max(have + first).min(most).max(needed);
    if rows > 100_000 {
        // A failed allocation would abort, so what the new rows will take is tried first: their share of the
        // tables, their fields, and the doubling of the calendar and the lines.
        let tables = if rows > capacity {
            rows.max(2 * capacity) * 128
        } else {
            0
        };
        let fields = borrow(world, |sim| {
            sim.objects.last().map_or(0, |object| object.fields().len())
        });
        let wanted = tables + (rows - have) * (256 + 64 * fields) + have * 64;
        if std::hint::black_box(&mut Vec::<u8>::new())
            .try_reserve_exact(wanted)
            .is_err()
        {
            return false;
        }
    }
    resize::<Object>(world, 0, rows);
    true
}

/// Gives each element of the model an entity.
pub(super) fn fit(world: &mut World) {
    let model = &world.resource::<Loaded>().current;
    let [blocks, resources, nodes, links] = [
        model.blocks.len(),
        model.resources.len(),
        model.nodes.len(),
        model.links.len(),
    ];
    resize::<Block>(world, 1, blocks);
    resize::<ResourcePool>(world, 2, resources);
    resize::<(Node, Pool, Gate)>(world, 3, nodes);
    resize::<Connection>(world, 4, links);
}

pub(super) fn drop_objects(world: &mut World) {
    resize::<Object>(world, 0, 0);
}

fn resize<B: Bundle<Effect: bevy::ecs::bundle::NoBundleEffect> + Default>(
    world: &mut World,
    table: usize,
    rows: usize,
) {
    if world.resource::<Tables>().entities[table].len() == rows {
        return;
    }
    let mut entities = std::mem::take(&mut world.resource_mut::<Tables>().entities[table]);
    // The last rows go first, so that no other row is renumbered.
    for entity in entities.drain(rows.min(entities.len())..).rev() {
        world.despawn(entity);
    }
    let missing = rows - entities.len();
    entities.extend(world.spawn_batch((0..missing).map(|_| B::default())));
    world.resource_mut::<Tables>().entities[table] = entities;
}

impl Sim<'_> {
    /// Stops the run, and blames an element.
    #[cold]
    pub fn fail(&mut self, id: impl Into<ElementId>, cause: String) -> Halt {
        let id = id.into();
        self.fail_as(
            self.model.name(id),
            Some(self.model.element(id).name_span.clone()),
            cause,
        )
    }

    /// Stops the run, and blames a field.
    #[cold]
    pub fn fail_at(&mut self, site: u32, cause: &str) -> Halt {
        let site = &self.model.sites[site as usize];
        self.fail_as(&site.owner, site.span.clone(), format!("in `{}`, {cause}", site.field))
    }

    #[cold]
    pub fn fail_as(&mut self, element: &str, span: Option<Span>, cause: String) -> Halt {
        let (time, run) = (self.run.time(), self.run.index);
        self.run.status = Status::Failed(RunError {
            element: element.to_owned(),
            span,
            time,
            run,
            cause,
        });
        Halt
    }

    #[cold]
    pub fn pause_for(&mut self, growth: Growth) -> Halt {
        self.run.growth = Some(growth);
        Halt
    }

    #[inline(always)]
    pub fn check_cancel(&mut self) -> Step {
        if self.run.cancel.load(Ordering::Relaxed) {
            Err(self.reborrow().cancel())
        } else {
            Ok(())
        }
    }

    #[cold]
    fn cancel(&mut self) -> Halt {
        self.run.status = Status::Cancelled;
        Halt
    }

    pub fn warn(&mut self, code: &'static str, id: impl Into<ElementId>, message: impl FnOnce() -> String) {
        self.run.warnings.entry((code, Some(id.into()))).or_insert_with(message);
    }
}
