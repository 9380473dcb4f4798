//! A Bevy game whose bakery is a Flowgate scene. The game places orders, and hears when they are ready.

use bevy::prelude::*;
use flowgate::prelude::*;

const BAKERY: &str = r#"(
    run: (steps: 1000000),
    resources: {"oven": (capacity: 1)},
    blocks: {
        "order": Enter(),
        "bake": Service(resource: "oven", time: "2 * obj.loaves"),
        "pay": Assign(set: {"till": "till + 3 * obj.loaves"}),
        "ready": Exit(to: "game", next_block: "bread"),
    },
    nodes: {"till": Pool()},
)"#;

fn main() -> AppExit {
    let mut app = App::new();
    // Each tick of `FixedUpdate` is one step.
    app.add_plugins((MinimalPlugins, FlowgatePlugin))
        .insert_resource(Time::<Fixed>::from_hz(50.0))
        .add_systems(Startup, place_orders)
        .add_systems(Update, (serve_bread, close_when_rich).chain());
    app.world_mut()
        .load_model(Model::from_ron(BAKERY).expect("the scene has no faults"));
    app.run()
}

fn place_orders(mut orders: MessageWriter<SendMessage>) {
    for loaves in [1.0, 4.0, 2.0] {
        let fields = vec![("loaves".into(), Value::Number(loaves))];
        orders.write(SendMessage(AgentMessage {
            to: "main".into(),
            message_type: "order".into(),
            fields,
        }));
    }
}

fn serve_bread(mut messages: MessageReader<AgentMessage>) {
    for message in messages.read().filter(|message| message.to == "game") {
        println!("{} is ready: {:?}", message.message_type, message.fields);
    }
}

fn close_when_rich(mut inspect: Inspect, mut exit: MessageWriter<AppExit>) {
    if inspect.run(|run| run.value("till == 21 && objects.inside == 0")) == Some(1.0) {
        exit.write(AppExit::Success);
    }
}
