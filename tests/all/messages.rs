//! What a Bevy app that embeds the engine can read and send.

use bevy::prelude::Messages;
use flowgate::engine::{AgentMessage, SendMessage, SimulationWorld, Status};
use flowgate::formula::Value;

use crate::harness::Headless;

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
    app.0
        .world_mut()
        .resource_mut::<Messages<AgentMessage>>()
        .drain()
        .collect()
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
        assert!(run.result().extras.iter().any(|extra| extra.name == "shop.leave.count"));
    });
}
