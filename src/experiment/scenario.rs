//! A scene with some params changed.

use std::sync::Arc;

use crate::formula::Value;
use crate::model::{Model, Overrides};
use crate::scene::{Problem, Scene};

/// Some params, each with the formula that replaces its own.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Variant {
    /// Its label, if it has one.
    pub name: Option<String>,
    /// The params that it sets.
    pub params: Vec<(String, String)>,
}

impl Variant {
    /// Its label, or else its params.
    pub fn title(&self) -> String {
        let params = || {
            self.params
                .iter()
                .map(|(name, formula)| format!("{name} = {formula}"))
                .collect::<Vec<_>>()
                .join(", ")
        };
        self.name.clone().unwrap_or_else(|| {
            if self.params.is_empty() {
                "as written".into()
            } else {
                params()
            }
        })
    }
}

/// A variant of a scene, ready to run.
#[derive(Clone, Debug)]
pub struct Scenario {
    /// How it differs from the scene.
    pub variant: Variant,
    /// Its model.
    pub model: Arc<Model>,
}

impl From<Arc<Model>> for Scenario {
    fn from(model: Arc<Model>) -> Self {
        Self {
            variant: Variant::default(),
            model,
        }
    }
}

impl Scenario {
    /// Compiles a variant on top of some overrides.
    pub fn new(scene: &Arc<Scene>, overrides: &Overrides, variant: Variant) -> Result<Self, Vec<Problem>> {
        let overrides = Overrides {
            params: [&overrides.params[..], &variant.params].concat(),
            ..overrides.clone()
        };
        let in_scenario = |problem: Problem| match variant.params.is_empty() {
            true => problem,
            false => Problem {
                message: format!("{} (with {})", problem.message, variant.title()),
                ..problem
            },
        };
        let model = Model::compile(Arc::clone(scene), &overrides)
            .map_err(|all| all.into_iter().map(in_scenario).collect::<Vec<_>>())?;
        Ok(Self {
            variant,
            model: Arc::new(model),
        })
    }

    /// A param's value in this scenario, or its formula if it differs from run to run.
    pub fn param(&self, name: &str) -> Value {
        let given = || {
            self.model
                .overrides
                .params
                .iter()
                .rfind(|param| param.0 == name)
                .map(|param| Value::Text(param.1.as_str().into()))
        };
        self.model.param(name).or_else(given).unwrap_or_default()
    }
}
