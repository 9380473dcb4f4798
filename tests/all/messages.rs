//! What a Bevy app that embeds the engine can read and send.

use flowgate::prelude::*;

use crate::harness::{Headless, model};

const SHOP: &str = r#"(
    blocks: {
        "order": Enter(),
        "make": Delay(time: "obj.size"),
        "ship": Exit(to: "game", next_block: "delivery"),
    },
    nodes: {"bell": Source(mode: Passive)},
)"#;

fn message(to: &str, message_type: &str) -> AgentMessage {
    AgentMessage {
        to: to.into(),
        message_type: message_type.into(),
        fields: vec![("size".into(), Value::Number(2.0))],
    }
}

fn received(app: &mut Headless) -> Vec<AgentMessage> {
    app.messages()
}

#[test]
fn an_object_goes_in_and_comes_back_out() {
    let mut app = Headless::new(SHOP);
    app.0.world_mut().write_message(SendMessage(message("MAIN", "order")));
    assert_eq!(received(app.ticks(2).has(&[("ship.count", 1.0)])), []);
    assert_eq!(received(app.ticks(1)), [message("game", "delivery")]);
}

#[test]
fn a_message_triggers_a_node() {
    let mut app = Headless::new(SHOP);
    app.0.world_mut().write_message(SendMessage(message("main", "bell")));
    app.ticks(3).has(&[("bell.fired", 1.0), ("objects.inside", 0.0)]);
}

#[test]
fn a_message_that_nothing_takes_raises_a_warning() {
    let mut app = Headless::new(SHOP);
    app.0.world_mut().write_message(SendMessage(message("main", "refund")));
    let warnings = app.ticks(1).0.world_mut().inspect(|run| run.warnings());
    assert_eq!(
        warnings.iter().map(|warning| &*warning.code).collect::<Vec<_>>(),
        ["undelivered"]
    );
}

#[test]
fn messages_between_agents_can_be_read_too() {
    let mut app = Headless::new(
        r#"(blocks: {"arrive": Source(at: [0], template: {"size": 2}), "send": Exit(to: "lab", next_block: "in")},
            agents: {"lab": (blocks: {"in": Enter(), "leave": Sink()})})"#,
    );
    assert_eq!(
        received(app.ticks(1).has(&[("lab.leave.count", 1.0)])),
        [message("lab", "in")]
    );
}

#[test]
fn a_run_that_a_faulty_copy_stopped_can_still_be_read() {
    let mut app = Headless::new(
        r#"(blocks: {"plan": Source(at: [0], template: {"template": "branch", "agent_name": "shop", "share": 7}),
                "open": Exit(to: "hash", next_block: "create_agent")},
            agents: {"branch": (template: true, params: {"share": 1}, resources: {"desk": ()}, nodes: {"cash": Pool()},
                blocks: {"arrive": Source(rate: 1, set: {"obj.rich": "chance(share)"}), "leave": Sink()})})"#,
    );
    app.ticks(2).0.world_mut().inspect(|run| {
        assert!(matches!(run.run().status(), Status::Failed(error) if error.cause.contains("chance(7)")));
        assert!(
            run.result()
                .extras
                .iter()
                .any(|extra| extra.name.text == "shop.leave.count")
        );
    });
}

#[test]
fn nothing_has_a_value_before_a_model_is_loaded() {
    let shop = model(SHOP);
    let (probe, bell) = (shop.probe("bell.fired").unwrap(), shop.find("bell").unwrap());
    let mut app = Headless::empty();
    app.world().restart(1);
    app.ticks(2).world().inspect(|run| {
        assert_eq!(run.value("bell.fired"), None);
        assert_eq!(run.value("time"), None);
        assert_eq!(run.read(&probe), None);
        assert_eq!(run.measure(bell, "fired"), None);
        assert_eq!(run.stock(bell), None);
        assert_eq!(run.measures(bell), []);
        assert_eq!(run.branches(bell), []);
        assert_eq!(run.objects().count(), 0);
        assert_eq!(run.warnings(), []);
        assert_eq!(run.result().values, []);
    });
    // Nor has what belongs to another model.
    app.world().load_model(model("()"));
    assert_eq!(app.world().inspect(|run| run.read(&probe)), None);
}

#[test]
fn a_message_waits_for_the_first_model() {
    let mut app = Headless::empty();
    app.world().write_message(SendMessage(message("main", "order")));
    app.ticks(1).ticks(1).ticks(1).world().load_model(model(SHOP));
    app.ticks(1).has(&[("order.count", 1.0)]);
}

#[test]
fn a_message_never_arrives_in_a_later_run() {
    let send = |app: &mut Headless| _ = app.world().write_message(SendMessage(message("main", "order")));
    let restarts: [fn(&mut Headless); 2] = [|app| app.world().restart(1), |app| app.world().load_model(model(SHOP))];
    for restart in restarts {
        let mut app = Headless::new(SHOP);
        // One is read after the end, and one is still unread at the restart.
        app.world().advance(u64::MAX);
        send(&mut app);
        send(app.ticks(1));
        restart(&mut app);
        app.ticks(1).has(&[("order.count", 0.0)]);

        // One waits in a pause, and one is sent to the new run.
        app.world().insert_resource(Pace { steps_per_tick: 0 });
        send(&mut app);
        restart(app.ticks(1));
        send(&mut app);
        app.ticks(1).world().insert_resource(Pace { steps_per_tick: 1 });
        app.ticks(1).has(&[("order.count", 1.0)]);
    }
}

const ARENA: &str = r#"(
    run: (steps: 3, drain: true),
    blocks: {
        "arrive": Source(at: [1, 1]),
        "duel": External(),
        "judge": SelectOutput(condition: "obj.won", true_block: "feast", false_block: "lose"),
        "feast": External(),
        "win": Sink(),
        "lose": Sink(),
    },
)"#;

fn object(app: &mut Headless, name: &str) -> Object {
    let entity = app.named(name);
    *app.world().get::<Object>(entity).unwrap()
}

#[test]
fn an_object_waits_in_an_external_block_until_the_game_sends_it_on() {
    let mut app = Headless::new(ARENA);
    let duel = app.ticks(5).has(&[("duel.inside", 2.0)]).named("duel");
    assert!(app.world().get::<External>(duel).is_some());

    // Neither a repeated order nor a late one carries it through the next such block.
    let won = SendOn::new(&object(&mut app, "object 2")).with("won", Value::Bool(true));
    app.world().write_message_batch([won.clone(), won.clone()]);
    app.ticks(1).world().write_message(won);
    app.ticks(1).has(&[
        ("duel.inside", 1.0),
        ("duel.wait.mean", 4.0),
        ("feast.inside", 1.0),
        ("win.count", 0.0),
    ]);

    let lost = SendOn::new(&object(&mut app, "object 1")).with("won", Value::Bool(false));
    let fed = SendOn::new(&object(&mut app, "object 2"));
    app.world().write_message_batch([lost, fed]);
    app.ticks(1).has(&[("win.through_time.mean", 6.0), ("lose.count", 1.0)]);
    assert_eq!(*app.world().resource::<Run>().status(), Status::Finished);
}

#[test]
fn an_external_block_with_no_game_raises_a_warning() {
    let result = Simulation::new(model(ARENA)).finish().unwrap().unwrap();
    assert!(
        result
            .warnings
            .iter()
            .any(|warning| warning.code == "external" && warning.element == "duel")
    );
}

#[test]
fn the_scene_of_the_windowed_example_loads() {
    assert_eq!(model(include_str!("../../assets/examples/cafe.ron")).warnings, []);
}
