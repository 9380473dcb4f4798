//! The window: Bevy's side of the app.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use bevy::log::{Level, LogPlugin};
use bevy::prelude::*;
use bevy::render::RenderPlugin;
use bevy::render::pipelined_rendering::PipelinedRenderingPlugin;
use bevy::render::view::screenshot::{Screenshot, ScreenshotCaptured};
use bevy::window::{FileDragAndDrop, PrimaryWindow, RequestRedraw, WindowCloseRequested, WindowResizeConstraints};
use bevy::winit::{EventLoopProxyWrapper, UpdateMode, WinitSettings, WinitUserEvent};
use bevy_egui::{EguiContexts, EguiPlugin, EguiPostUpdateSet, EguiPrimaryContextPass};

use super::files::Next;
use super::{Document, Workbench, canvas, egui, panels};
use crate::examples;
use crate::scene::file;

/// Frames that are drawn after the last change, so that everything that lags a frame catches up.
const SETTLING_FRAMES: u32 = 4;
const NO_WINDOW: &str = "Flowgate cannot open a window: it found no display, or no graphics driver with Vulkan, Metal or DirectX 12.\n\
    `flowgate run SCENE` runs a scene with no window, and `flowgate --help` lists the rest.";

static HAS_WINDOW: AtomicBool = AtomicBool::new(false);

/// How the app starts.
#[derive(Clone, Debug, Default)]
pub struct Launch {
    /// The file to open, or none for an example.
    pub scene: Option<PathBuf>,
    /// Where to save a picture of the window, before exiting.
    pub screenshot: Option<PathBuf>,
    /// How far to run before that picture.
    pub steps: u64,
}

#[derive(Resource)]
struct Shot {
    path: PathBuf,
    settled_frames: u32,
}

/// Opens the window, and returns when it closes.
pub fn launch(launch: Launch) -> Result<(), String> {
    // Bevy has no other way to say that it found no display or no driver.
    let usual_hook = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| match HAS_WINDOW.load(Ordering::Relaxed) {
        true => usual_hook(panic),
        false => {
            eprintln!("error: {NO_WINDOW}");
            std::process::exit(2);
        }
    }));
    let window = Window {
        title: "Flowgate".into(),
        resolution: (1440, 900).into(),
        resize_constraints: WindowResizeConstraints {
            min_width: 1024.0,
            min_height: 640.0,
            ..default()
        },
        ..default()
    };
    let plugins = DefaultPlugins
        .set(WindowPlugin {
            primary_window: Some(window),
            close_when_requested: false,
            ..default()
        })
        .set(RenderPlugin {
            synchronous_pipeline_compilation: true,
            ..default()
        })
        .set(LogPlugin {
            level: Level::ERROR,
            filter: "wgpu_hal=off".into(),
            ..default()
        })
        .disable::<PipelinedRenderingPlugin>();
    let mut app = App::new();
    app.add_plugins((
        plugins,
        EguiPlugin::default(),
        canvas::shapes::plugin,
        super::input::plugin,
    ));

    let proxy = std::sync::Mutex::new((**app.world().resource::<EventLoopProxyWrapper>()).clone());
    let wake = move || {
        drop(
            proxy
                .lock()
                .map(|proxy| proxy.send_event(WinitUserEvent::WakeUp).is_ok()),
        )
    };
    let home = dirs::state_dir()
        .or_else(dirs::data_local_dir)
        .filter(|_| launch.screenshot.is_none())
        .map(|home| home.join("flowgate"));
    let mut bench = Workbench::new(Document::new("()", "untitled", None), home, wake);
    match &launch.scene {
        Some(path) => bench.open(path)?,
        None => bench.discard_for(Next::Example(examples::ALL[0])),
    }
    if let Some(path) = launch.screenshot {
        (bench.playback.is_playing, bench.files.question) = (false, None);
        bench.playback.seek(launch.steps);
        app.insert_resource(Shot {
            path,
            settled_frames: 0,
        });
    }
    let idle = UpdateMode::reactive_low_power(Duration::from_secs(3600));
    app.insert_non_send(bench)
        .insert_resource(WinitSettings {
            focused_mode: idle,
            unfocused_mode: idle,
        })
        .add_systems(
            Update,
            (take_window_events, take_screenshot.run_if(resource_exists::<Shot>)),
        )
        .add_systems(EguiPrimaryContextPass, show)
        // Otherwise a letter that is drawn for the first time may reach the GPU a frame after the text that needs it.
        .configure_sets(
            PostUpdate,
            EguiPostUpdateSet::PostProcessOutput.before(bevy::asset::AssetEventSystems),
        );
    if app.run().is_success() {
        Ok(())
    } else {
        Err("the window closed with an error".into())
    }
}

fn take_window_events(
    mut bench: NonSendMut<Workbench>,
    mut closes: MessageReader<WindowCloseRequested>,
    mut drops: MessageReader<FileDragAndDrop>,
    mut window: Single<&mut Window, With<PrimaryWindow>>,
    mut exit: MessageWriter<AppExit>,
) {
    HAS_WINDOW.store(true, Ordering::Relaxed);
    for drop in drops.read() {
        if let FileDragAndDrop::DroppedFile { path_buf, .. } = drop {
            bench.take_file(path_buf.clone());
        }
    }
    if closes.read().count() > 0 {
        bench.go_to(Next::Quit);
    }
    if bench.wants_to_quit {
        exit.write(AppExit::Success);
    }
    let title = format!(
        "{}{} - Flowgate",
        bench.document.file_name(),
        if bench.document.is_modified() { " *" } else { "" }
    );
    if window.title != title {
        window.title = title;
    }
}

fn show(
    mut contexts: EguiContexts,
    mut bench: NonSendMut<Workbench>,
    mut redraw: MessageWriter<RequestRedraw>,
    mut quiet_frames: Local<u32>,
) -> Result {
    let ctx = contexts.ctx_mut()?;
    let whole = egui::UiBuilder::new()
        .layer_id(egui::LayerId::background())
        .max_rect(ctx.viewport_rect());
    let revision = bench.canvas.revision;
    panels::show(&mut egui::Ui::new(ctx.clone(), "window".into(), whole), &mut bench);
    let is_stirred =
        ctx.input(|input| !input.events.is_empty()) || bench.canvas.revision != revision || ctx.has_requested_repaint();
    *quiet_frames = if is_stirred { 0 } else { *quiet_frames + 1 };
    if *quiet_frames < SETTLING_FRAMES {
        redraw.write(RequestRedraw);
    }
    Ok(())
}

fn take_screenshot(
    mut commands: Commands,
    bench: NonSend<Workbench>,
    mut shot: ResMut<Shot>,
    mut redraw: MessageWriter<RequestRedraw>,
) {
    redraw.write(RequestRedraw);
    shot.settled_frames += u32::from(bench.document.model().is_none() || bench.settled_step().is_some());
    if shot.settled_frames == SETTLING_FRAMES {
        shot.settled_frames += 1;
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
        Ok(file::replace(&shot.path, png.into_inner())?)
    };
    let failure = save().inspect_err(|error| {
        eprintln!(
            "error: cannot write {}: {}",
            shot.path.display(),
            error.to_string().lines().next().unwrap_or_default()
        )
    });
    exit.write(if failure.is_ok() {
        AppExit::Success
    } else {
        AppExit::error()
    });
}
