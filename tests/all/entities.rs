//! What a Bevy app sees of a run: its entities, their components, and the messages about them.

use bevy::prelude::*;
use flowgate::prelude::*;

use crate::harness::{Headless, model};
use crate::random_scene::RandomScene;

const SHOP: &str = r#"(
    run: (steps: 10),
    resources: {"desk": (capacity: 1)},
    blocks: {
        "arrive": Source(at: [1, 1], set: {"obj.size": 3}),
        "take": Seize(resource: "desk"),
        "work": Delay(time: "obj.size"),
        "give": Release(resource: "desk"),
        "leave": Sink(),
    },
    nodes: {"mine": Source(), "sort": Gate(), "ore": Pool(), "slag": Pool(), "idle": Pool(start: 7),
        "both": Register(formula: "ore + slag")},
    connections: [Flow(from: "mine", to: "sort"), Flow(from: "sort", to: "ore"), Flow(from: "sort", to: "slag")],
)"#;

fn names<Filter: bevy::ecs::query::QueryFilter>(app: &mut Headless) -> Vec<String> {
    let mut query = app.world().query_filtered::<&Name, Filter>();
    let mut names: Vec<_> = query.iter(app.0.world()).map(Name::to_string).collect();
    names.sort();
    names
}

fn component<'a, C: Component>(app: &'a mut Headless, name: &str) -> &'a C {
    let entity = app.named(name);
    app.0.world().get(entity).unwrap()
}

#[test]
fn each_component_finds_its_kind_and_no_other() {
    let mut app = Headless::new(SHOP);
    assert_eq!(names::<With<Gate>>(&mut app), ["sort"]);
    assert_eq!(names::<With<Pool>>(&mut app), ["idle", "ore", "slag"]);
    assert_eq!(names::<With<Register>>(&mut app), ["both"]);
    assert_eq!(names::<With<ResourcePool>>(&mut app), ["desk"]);
    assert_eq!(names::<With<Block>>(&mut app).len(), 5);
    assert_eq!(names::<With<EconomyNode>>(&mut app).len(), 6);
    assert_eq!(names::<With<Connection>>(&mut app).len(), 3);
    assert_eq!(names::<With<Object>>(&mut app).len(), 0);
    assert_eq!(names::<With<Object>>(app.ticks(1)), ["object 1", "object 2"]);
    assert_eq!(names::<With<Object>>(app.ticks(3)), ["object 2"]);
}

#[test]
fn components_say_what_they_hold() {
    let mut app = Headless::new(SHOP);
    let (first, second) = (app.ticks(2).named("object 1"), app.named("object 2"));
    let desk = *component::<ResourcePool>(&mut app, "desk");
    assert_eq!((desk.busy(), desk.capacity(), desk.queue()), (1.0, 1.0, 1));
    assert_eq!(
        component::<Contents>(&mut app, "work").iter().collect::<Vec<_>>(),
        [first]
    );
    assert_eq!(
        component::<Contents>(&mut app, "take").iter().collect::<Vec<_>>(),
        [second]
    );
    assert_eq!(
        component::<Object>(&mut app, "object 1").state(),
        ObjectState::Busy(4.0)
    );
    assert_eq!(
        component::<Fields>(&mut app, "object 1").get("size"),
        Some(&Value::Number(3.0))
    );
    assert!(
        component::<Holdings>(&mut app, "object 1")
            .iter()
            .eq([(desk.element(), 1.0)])
    );
    assert_eq!(component::<Register>(&mut app, "both").value(), 2.0);
    assert_eq!(component::<Gate>(&mut app, "sort").branches().len(), 2);

    let work = app.ticks(2).named("work");
    assert_eq!(*component::<InBlock>(&mut app, "object 2"), InBlock(work));
    assert_eq!(names::<With<Contents>>(&mut app), ["work"]);
}

#[test]
fn components_can_be_reflected() {
    let mut app = Headless::new(SHOP);
    let idle = app.named("idle");
    let registry = app.world().resource::<AppTypeRegistry>().clone();
    let registry = registry.read();
    let pool = registry.get_with_short_type_path("Pool").unwrap();
    let pool = pool
        .data::<ReflectComponent>()
        .unwrap()
        .reflect(app.0.world().entity(idle));
    assert_eq!(pool.unwrap().path::<f64>("value"), Ok(&7.0));
}

#[derive(Resource, Default)]
struct Seen(Vec<String>);

#[test]
fn only_what_changed_counts_as_changed() {
    type Any = Or<(Changed<Pool>, Changed<Object>, Changed<ResourcePool>, Changed<Fields>)>;
    let mut app = Headless::new(SHOP);
    app.0
        .init_resource::<Seen>()
        .add_systems(Update, |changed: Query<&Name, Any>, mut seen: ResMut<Seen>| {
            seen.0 = changed.iter().map(Name::to_string).collect();
            seen.0.sort();
        });
    assert_eq!(app.ticks(1).ticks(1).world().resource::<Seen>().0, ["slag"]);
    assert_eq!(app.ticks(1).world().resource::<Seen>().0, ["ore"]);
    assert_eq!(app.ticks(1).world().resource::<Seen>().0, ["desk", "object 2", "slag"]);
}

#[test]
fn a_restart_keeps_the_elements_and_a_load_replaces_them() {
    let mut app = Headless::new(SHOP);
    let ore = app.ticks(1).named("ore");
    app.world().restart(1);
    assert_eq!(app.named("ore"), ore);
    assert_eq!(component::<Pool>(&mut app, "ore").value(), 0.0);
    assert_eq!(names::<With<Object>>(&mut app).len(), 0);
    app.world().load_model(model(r#"(nodes: {"gold": Pool()})"#));
    assert_eq!(names::<With<Element>>(&mut app), ["gold"]);
}

#[test]
fn the_elements_of_a_created_agent_last_for_its_run() {
    let mut app = Headless::new(
        r#"(blocks: {"plan": Source(at: [1], template: {"template": "branch", "agent_name": "shop"}),
                "open": Exit(to: "hash", next_block: "create_agent")},
            agents: {"branch": (template: true, nodes: {"cash": Pool()})})"#,
    );
    assert_eq!(names::<With<Pool>>(app.ticks(2)), ["shop.cash"]);
    app.world().restart(0);
    assert_eq!(names::<With<Pool>>(&mut app).len(), 0);
}

#[test]
fn the_blocks_share_a_limit_on_entities() {
    let mut app = Headless::new(&SHOP.replace("at: [1, 1]", "at: [1], batch: 50"));
    assert_eq!(names::<With<Object>>(app.ticks(4)).len(), 49);
    app.world().insert_resource(Pace { steps_per_tick: 0 });
    app.world().insert_resource(MaxObjectEntities(3));
    assert_eq!(
        names::<With<Object>>(app.ticks(1)),
        ["object 2", "object 3", "object 4"]
    );
    assert_eq!(component::<Block>(&mut app, "take").queue(), 48);
}

#[test]
fn happenings_are_announced_only_on_request() {
    let mut app = Headless::new(SHOP);
    assert_eq!(app.messages::<RunStarted>(), [RunStarted { index: 0 }]);
    assert_eq!(app.ticks(3).messages::<ObjectMoved>(), []);
    assert_eq!(app.messages::<NodeFired>(), []);

    app.world().insert_resource(Announce::ALL);
    let [take, work, give, leave, mine, second] =
        ["take", "work", "give", "leave", "mine", "object 2"].map(|name| app.named(name));
    let moved = |object, entity, from, to| ObjectMoved {
        time: 4.0,
        object,
        entity,
        from: Some(from),
        to,
    };
    assert_eq!(
        app.ticks(1).messages::<ObjectMoved>(),
        [
            moved(1, None, work, give),
            moved(1, None, give, leave),
            moved(2, Some(second), take, work)
        ]
    );
    let ending = ObjectEnded {
        time: 4.0,
        object: 1,
        block: Some(leave),
    };
    assert_eq!(app.messages::<ObjectEnded>(), [ending]);
    assert_eq!(app.messages::<NodeFired>(), [NodeFired { time: 4.0, node: mine }]);
    assert_eq!(app.messages::<TokensMoved>().len(), 2);

    app.world().insert_resource(Announce::default());
    assert_eq!(app.ticks(20).messages::<ObjectMoved>(), []);
    let ending = RunEnded {
        index: 0,
        status: Status::Finished,
    };
    assert_eq!(app.messages::<RunEnded>(), [ending]);
    assert_eq!(app.ticks(1).messages::<RunEnded>(), []);
}

/// Stands in for a sprite where there is no renderer.
#[cfg(not(feature = "app"))]
#[derive(Component, Default)]
struct Sprite {}

type OfTheEngine = Or<(With<Element>, With<Object>)>;

/// Does something else to each of the engine's entities in each tick.
fn meddle(mut commands: Commands, entities: Query<Entity, OfTheEngine>, mut turn: Local<usize>) {
    let all: Vec<_> = entities.iter().collect();
    for (entity, other) in all.iter().zip(all.iter().rev()) {
        *turn += 1;
        let (action, other) = (*turn % 23, *other);
        commands
            .entity(*entity)
            .queue_silenced(move |mut entity: EntityWorldMut| match action {
                0 => entity.despawn(),
                1 => _ = entity.remove::<(Block, Pool, Fields, InBlock, Name)>(),
                2 => _ = entity.remove::<Contents>(),
                3 => _ = entity.clone_and_spawn(),
                4 if other != entity.id() && entity.world().get_entity(other).is_ok() => {
                    _ = entity.insert(InBlock(other))
                }
                5 | 6 => {
                    if let Some(mut pool) = entity.get_mut::<Pool>() {
                        *pool.path_mut::<f64>("value").unwrap() = -1.0;
                    }
                    if let Some(mut object) = entity.get_mut::<Object>() {
                        *object.path_mut::<u64>("number").unwrap() = 1;
                    }
                }
                7..12 => _ = entity.with_child(Sprite::default()),
                _ => _ = entity.insert((Sprite::default(), Transform::default())),
            });
    }
}

#[test]
fn nothing_done_to_an_entity_changes_a_result() {
    let random = (0..60).map(|seed| RandomScene::text(seed, seed % 3 == 0));
    for text in random.chain([SHOP.to_owned()]) {
        let expected = Simulation::new(model(&text)).finish().unwrap();
        let mut app = Headless::new(&text);
        app.0.insert_resource(Announce::ALL).add_systems(FixedUpdate, meddle);
        for _ in 0..2 {
            app.world().restart(0);
            while *app.ticks(10).world().resource::<Run>().status() == Status::Running {}
            assert!(Some(app.world().inspect(|run| run.result())) == expected, "{text}");
        }
    }
}
