//! A window in which a scene drives sprites. Edit `assets/examples/cafe.ron` while it runs, and it starts again.

use bevy::prelude::*;
use flowgate::prelude::*;

const DOOR: Vec2 = Vec2::new(-460.0, 0.0);
const COUNTER: Vec2 = Vec2::new(60.0, 230.0);
const WALKING_SPEED: f32 = 220.0;
const WOOD: Color = Color::srgb(0.45, 0.3, 0.2);
const GOLD: Color = Color::srgb(0.95, 0.75, 0.2);
/// Guests are coloured by how many cups they order.
const COATS: [Color; 3] = [
    Color::srgb(0.3, 0.6, 0.9),
    Color::srgb(0.3, 0.7, 0.45),
    Color::srgb(0.9, 0.4, 0.35),
];
const TABLES: u64 = 12;

fn main() -> AppExit {
    App::new()
        .add_plugins((DefaultPlugins, FlowgatePlugin, FlowgateAssetPlugin))
        .insert_resource(ClearColor(Color::srgb(0.96, 0.93, 0.87)))
        // Each tick of `FixedUpdate` is one step of the scene.
        .insert_resource(Time::<Fixed>::from_hz(10.0))
        .add_systems(Startup, open_cafe)
        .add_systems(Update, ((dress_guests, walk_guests).chain(), show_till))
        .run()
}

fn open_cafe(mut commands: Commands, assets: Res<AssetServer>) {
    commands.insert_resource(ActiveModel(assets.load("examples/cafe.ron")));
    commands.spawn(Camera2d);
    commands.spawn(rectangle(WOOD, Vec2::new(14.0, 120.0), DOOR));
    commands.spawn(rectangle(WOOD, Vec2::new(260.0, 44.0), COUNTER));
    for table in 0..TABLES {
        commands.spawn(rectangle(WOOD, Vec2::splat(44.0), seat(table) + Vec2::X * 42.0));
    }
}

fn rectangle(color: Color, size: Vec2, place: Vec2) -> impl Bundle {
    (
        Sprite::from_color(color, size),
        Transform::from_translation(place.extend(0.0)),
    )
}

fn seat(guest: u64) -> Vec2 {
    let table = guest % TABLES;
    Vec2::new((table % 4) as f32 * 130.0, (table / 4) as f32 * -100.0 - 40.0)
}

/// The engine spawns an entity for each object, and despawns it with its children. The game adds what it likes.
fn dress_guests(mut commands: Commands, guests: Query<(Entity, &Fields), Added<Object>>) {
    for (guest, fields) in &guests {
        let cups = fields.get("cups").and_then(Value::as_number).unwrap_or(1.0) as usize;
        commands.entity(guest).insert((
            Sprite::from_color(COATS[cups % COATS.len()], Vec2::splat(26.0)),
            Transform::from_translation(DOOR.extend(1.0)),
            children![rectangle(GOLD, Vec2::new(16.0, 8.0), Vec2::Y * 17.0)],
        ));
    }
}

/// Moves each guest towards the place of its block, and sends on those who have walked far enough.
fn walk_guests(
    mut guests: Query<(&Object, &InBlock, &mut Transform)>,
    blocks: Query<(&Name, Has<External>)>,
    time: Res<Time>,
    mut send_on: MessageWriter<SendOn>,
) {
    let mut line = COUNTER + Vec2::new(-90.0, -110.0);
    let mut served = COUNTER + Vec2::new(-90.0, -50.0);
    for (guest, block, mut transform) in guests.iter_mut().sort_by_key::<&Object, _>(|guest| guest.number()) {
        let Ok((name, is_walking)) = blocks.get(block.0) else {
            continue;
        };
        let goal = match (name.as_str(), guest.state()) {
            ("counter", ObjectState::Busy(_)) => take_place(&mut served, 60.0),
            ("walk_in" | "counter", _) => take_place(&mut line, -38.0),
            ("walk_to_table" | "drink", _) => seat(guest.number()),
            _ => DOOR,
        };
        let goal = goal.extend(1.0);
        transform.translation = transform
            .translation
            .move_towards(goal, WALKING_SPEED * time.delta_secs());
        if is_walking && transform.translation == goal {
            send_on.write(SendOn::new(guest));
        }
    }
}

fn take_place(next: &mut Vec2, gap: f32) -> Vec2 {
    std::mem::replace(next, *next + Vec2::X * gap)
}

/// The till is a bar that grows with its pool.
fn show_till(mut commands: Commands, pools: Query<(Entity, &Pool), Changed<Pool>>) {
    for (till, pool) in &pools {
        let size = Vec2::new(30.0, 4.0 + (2.0 * pool.value() as f32).min(110.0));
        let place = COUNTER + Vec2::new(170.0, size.y / 2.0 - 22.0);
        commands.entity(till).insert(rectangle(GOLD, size, place));
    }
}
