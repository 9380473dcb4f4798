//! A scene as a Bevy asset.

use std::fs;
use std::path::Path;

use bevy::asset::AssetLoadFailedEvent;
use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use flowgate::prelude::*;

use crate::harness::Headless;

fn mine(start: u32) -> String {
    format!(
        r#"(schedules: {{"yield": (every: 10, file: "yield.csv")}}, nodes: {{"mine": Source(), "ore": Pool(start: {start})}},
            connections: [Flow(from: "mine", to: "ore", formula: "yield")])"#
    )
}

/// An app that runs `levels/mine.ron`. Only [`reload`] reloads it, so that the test does not race a watcher.
fn game(folder: &Path) -> Headless {
    let assets = AssetPlugin {
        file_path: folder.display().to_string(),
        watch_for_changes_override: Some(false),
        ..default()
    };
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, assets, FlowgatePlugin, FlowgateAssetPlugin))
        .insert_resource(TimeUpdateStrategy::FixedTimesteps(0));
    let handle = app.world().resource::<AssetServer>().load("levels/mine.ron");
    app.insert_resource(ActiveModel(handle));
    Headless(app)
}

fn reload(app: &mut Headless) -> &mut Headless {
    app.world().resource::<AssetServer>().reload("levels/mine.ron");
    app
}

/// Lets frames pass, with no tick, until the scene has started or failed to load.
fn loaded(app: &mut Headless) -> Result<(), String> {
    loop {
        if !app.ticks(0).messages::<RunStarted>().is_empty() {
            return Ok(());
        }
        if let Some(failure) = app.messages::<AssetLoadFailedEvent<ModelAsset>>().pop() {
            return Err(failure.error.to_string());
        }
        std::thread::yield_now();
    }
}

#[test]
fn a_scene_starts_again_when_it_is_reloaded_unless_it_has_faults() {
    let folder = tempfile::tempdir().unwrap();
    let levels = folder.path().join("levels");
    fs::create_dir(&levels).unwrap();
    fs::write(levels.join("yield.csv"), "3\n4\n").unwrap();
    fs::write(levels.join("mine.ron"), mine(0)).unwrap();
    let mut app = game(folder.path());
    loaded(&mut app).unwrap();
    app.ticks(2).has(&[("ore", 6.0)]);

    // As Notepad saves it.
    let utf_16 = format!("\u{feff}{}", mine(100));
    let utf_16: Vec<u8> = utf_16.encode_utf16().flat_map(u16::to_le_bytes).collect();
    fs::write(levels.join("mine.ron"), utf_16).unwrap();
    loaded(reload(&mut app)).unwrap();
    app.ticks(1).has(&[("ore", 103.0)]);

    fs::write(levels.join("mine.ron"), mine(0).replace(r#"to: "ore""#, r#"to: "oar""#)).unwrap();
    let message = loaded(reload(&mut app)).unwrap_err();
    assert!(
        message.contains("levels/mine.ron:2") && message.contains("`oar`"),
        "{message}"
    );
    app.ticks(1).has(&[("ore", 106.0)]);
}
