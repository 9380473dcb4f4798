//! A scene as a Bevy asset, which is loaded again when its file changes.

use std::path::PathBuf;
use std::sync::Arc;

use bevy::app::{App, Plugin, PreUpdate};
use bevy::asset::io::file::FileAssetReader;
use bevy::asset::io::{AssetSourceId, Reader};
use bevy::asset::{Asset, AssetApp, AssetLoader, AssetPlugin, Assets, AsyncReadExt, Handle, LoadContext};
use bevy::ecs::prelude::*;
use bevy::reflect::TypePath;

use super::SimulationWorld;
use crate::model::{Model, Overrides};
use crate::scene::{Problem, Scene, file};

/// Lets the `AssetServer` load scenes, and runs the one that [`ActiveModel`] names. Add it after Bevy's `AssetPlugin`.
pub struct FlowgateAssetPlugin;

/// A scene that has been loaded and checked. One with faults fails to load, with the command line's messages.
#[derive(Asset, TypePath, Clone, Debug)]
pub struct ModelAsset(pub Arc<Model>);

/// The scene to run. Its first run starts once it has loaded, and again whenever it is reloaded or replaced.
///
/// If an edit leaves the scene with faults, the run at hand goes on.
#[derive(Resource, Clone, Debug)]
pub struct ActiveModel(pub Handle<ModelAsset>);

impl Plugin for FlowgateAssetPlugin {
    fn build(&self, app: &mut App) {
        let assets = app.get_added_plugins::<AssetPlugin>();
        let assets = assets.first().expect("FlowgateAssetPlugin is added after AssetPlugin");
        let root = FileAssetReader::get_base_path().join(&assets.file_path);
        app.init_asset::<ModelAsset>()
            .register_asset_loader(SceneLoader { root })
            .add_systems(PreUpdate, load_active_model.run_if(resource_exists::<ActiveModel>));
    }
}

fn load_active_model(
    mut commands: Commands,
    active: Res<ActiveModel>,
    assets: Res<Assets<ModelAsset>>,
    mut last: Local<Option<Arc<Model>>>,
) {
    let Some(ModelAsset(model)) = assets.get(&active.0) else {
        return;
    };
    if last.as_ref().is_none_or(|last| !Arc::ptr_eq(last, model)) {
        let model = Arc::clone(last.insert(Arc::clone(model)));
        commands.queue(|world: &mut World| world.load_model(model));
    }
}

#[derive(TypePath)]
struct SceneLoader {
    /// The folder of the default asset source.
    root: PathBuf,
}

impl AssetLoader for SceneLoader {
    type Asset = ModelAsset;
    type Settings = ();
    type Error = BevyError;

    async fn load(&self, reader: &mut dyn Reader, _: &(), context: &mut LoadContext<'_>) -> Result<ModelAsset> {
        let mut bytes = Vec::new();
        file::require_size(reader.take(file::MAX_BYTES + 1).read_to_end(&mut bytes).await? as u64)?;
        let text = file::decode(&bytes)?;
        let path = context.path().clone();
        let explain = |problems: Vec<Problem>| {
            let rendered = problems.iter().map(|problem| problem.render(&path.to_string(), &text));
            let rendered = rendered.collect::<Vec<_>>().join("\n");
            BevyError::from(anstream::adapter::strip_str(&rendered).to_string())
        };
        let folder = (*path.source() == AssetSourceId::Default).then(|| self.root.join(file::folder_of(path.path())));
        let scene = Scene::parse(&*text, folder.as_deref()).map_err(|problem| explain(vec![problem]))?;
        let model = Model::compile(scene, &Overrides::default()).map_err(explain)?;
        // The compiler has read these by its own rules. Asking for them here has the server watch them too.
        for name in model.scene.files.names() {
            context.read_asset_bytes(path.path().with_file_name(name)).await.ok();
        }
        Ok(ModelAsset(Arc::new(model)))
    }

    fn extensions(&self) -> &[&str] {
        &["flowgate.ron"]
    }
}
