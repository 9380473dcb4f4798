//! Scenes that a release has saved open whole in every later one.

use std::fs;

use flowgate::engine::Simulation;

use crate::harness::{files_in, in_repository, model};

/// The fixtures are the examples of release 0.1.0, unchanged.
#[test]
fn the_examples_of_format_1_open_and_run() {
    let scenes = files_in(&in_repository("tests/fixtures/format_1"), "ron");
    assert_eq!(scenes.len(), 18);
    for path in scenes {
        let model = model(&fs::read_to_string(&path).unwrap());
        assert_eq!(model.warnings, [], "{path:?}");
        let result = Simulation::new(model).finish();
        assert!(matches!(result, Ok(Some(_))), "{path:?}: {result:?}");
    }
}
