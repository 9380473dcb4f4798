//! Saves a picture of the window once the run has reached its step, and exits.

use std::path::PathBuf;

use bevy::prelude::*;
use bevy::render::view::screenshot::{Screenshot, ScreenshotCaptured};
use bevy::window::RequestRedraw;

use super::document::Document;
use super::playback::transport::Playback;
use crate::report::{Destination, Protection, WriteError, export_file};

/// Fonts, the fitted view and shapes each take a frame to reach the screen.
const FRAMES_BEFORE: u32 = 6;

#[derive(Resource)]
struct Shot {
    path: PathBuf,
    protection: Protection,
    settled_frames: u32,
}

pub(super) fn request(app: &mut App, path: PathBuf, step: u64, force: bool) -> Result<(), String> {
    let protection = Protection {
        inputs: app.world().resource::<Document>().files(),
        force,
    };
    match Destination::file(&path, &protection) {
        Ok(_) => {}
        Err(error @ WriteError::Foreign(_)) => return Err(format!("{error}; `--force` replaces it")),
        Err(error) => return Err(error.to_string()),
    }
    app.world_mut().resource_mut::<Playback>().seek(step);
    app.add_systems(Update, take_screenshot).insert_resource(Shot {
        path,
        protection,
        settled_frames: 0,
    });
    Ok(())
}

fn take_screenshot(
    mut commands: Commands,
    playback: Res<Playback>,
    mut shot: ResMut<Shot>,
    mut redraw: MessageWriter<RequestRedraw>,
) {
    redraw.write(RequestRedraw);
    shot.settled_frames += u32::from(playback.settled_step().is_some());
    if shot.settled_frames == FRAMES_BEFORE {
        commands.spawn(Screenshot::primary_window()).observe(save_screenshot);
    }
}

fn save_screenshot(captured: On<ScreenshotCaptured>, shot: Res<Shot>, mut exit: MessageWriter<AppExit>) {
    let save = || -> Result {
        let mut png = std::io::Cursor::new(Vec::new());
        let format = bevy::image::ImageFormat::Png
            .as_image_crate_format()
            .ok_or("there is no PNG encoder")?;
        captured
            .image
            .clone()
            .try_into_dynamic()?
            .to_rgb8()
            .write_to(&mut png, format)?;
        Ok(export_file(&shot.path, png.get_ref(), &shot.protection)?)
    };
    let failure = save().inspect_err(|error| {
        let text = error.to_string();
        eprintln!("error: no screenshot: {}", text.lines().next().unwrap_or_default());
    });
    exit.write(if failure.is_ok() {
        AppExit::Success
    } else {
        AppExit::error()
    });
}
