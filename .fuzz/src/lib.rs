//! What the fuzz targets share: loading a text as a scene, and running it for a few steps.

use std::cell::RefCell;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use flowgate::engine::Simulation;
use flowgate::model::Model;

/// Raised five times a second. A scene may ask for any amount of work, so a hang is a run that ignores this.
static CANCEL: LazyLock<Arc<AtomicBool>> = LazyLock::new(|| {
    std::thread::spawn(|| {
        loop {
            std::thread::sleep(Duration::from_millis(200));
            CANCEL.store(true, Ordering::Relaxed);
        }
    });
    Arc::default()
});

thread_local! {
    static SIMULATION: RefCell<Simulation> = RefCell::new(Simulation::new(Model::default()));
}

/// Renders a scene's faults, or else runs it, and reads its results.
pub fn load_and_run(text: &str) {
    let mut model = match Model::from_ron(text) {
        Ok(model) => model,
        Err(problems) => return problems.iter().for_each(|problem| drop(problem.render("scene", text))),
    };
    model
        .warnings
        .iter()
        .for_each(|warning| drop(warning.render("scene", text)));
    let settings = &mut model.settings;
    (settings.steps, settings.warm_up, settings.max_objects) = (settings.steps.min(12), settings.warm_up.min(3), 500);
    SIMULATION.with_borrow_mut(|simulation| {
        CANCEL.store(false, Ordering::Relaxed);
        simulation.run_mut().set_cancel_flag(Arc::clone(&CANCEL));
        simulation.load(model);
        simulation.advance(40);
        // The app reads a run whatever has become of it.
        let result = simulation.inspect(|run| run.result());
        assert!(result.values.iter().flatten().all(|value| !value.is_nan()));
    });
}
