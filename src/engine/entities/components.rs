//! The components of elements and objects. They are copies, so changing one changes nothing in the run.

use bevy::app::App;
use bevy::ecs::entity::EntityHashSet;
use bevy::ecs::prelude::*;
use bevy::ecs::reflect::ReflectComponent;
use bevy::reflect::{Reflect, impl_reflect_opaque};

use crate::engine::{BranchView, ObjectState};
use crate::formula::Value;
use crate::model::ElementId;
use crate::scene::Kind;

impl_reflect_opaque!((in flowgate::model) ElementId(Clone, Debug, PartialEq));
impl_reflect_opaque!((in flowgate::scene) Kind(Clone, Debug, PartialEq));
impl_reflect_opaque!((in flowgate::formula) Value(Clone, Debug, PartialEq));

/// Declares components whose fields can be read, each by a method of its name, and registers them for reflection.
macro_rules! components {
    ($($(#[$about:meta])* $name:ident { $($(#[$doc:meta])* $field:ident: $type:ty,)* })*) => {
        $(
            $(#[$about])*
            #[derive(Component, Reflect, Clone, Copy, Debug, PartialEq)]
            #[reflect(Component, Clone, Debug, PartialEq)]
            pub struct $name {
                $($(#[$doc])* pub(super) $field: $type,)*
            }

            impl $name {
                $($(#[$doc])* pub fn $field(&self) -> $type {
                    self.$field
                })*
            }
        )*

        fn register_plain(app: &mut App) {
            app$(.register_type::<$name>())*;
        }
    };
}

components! {
    /// Any element of the model. Its `Name` is the one in the scene.
    Element {
        /// Which of the model's elements it is.
        id: ElementId,
        /// Its kind.
        kind: Kind,
    }

    /// A block of any kind. While objects are in it, it has [`Contents`].
    Block {
        /// Which of the model's blocks it is.
        element: ElementId,
        /// How many objects have left it.
        count: u64,
        /// Its measure `inside`: how many objects it delays, serves or holds.
        inside: u64,
        /// How many objects wait in it for a resource.
        queue: u64,
    }

    /// A resource.
    ResourcePool {
        /// Which of the model's resources it is.
        element: ElementId,
        /// The units in use.
        busy: f64,
        /// The units that it has now.
        capacity: f64,
        /// How many objects wait for it.
        queue: u64,
        /// Whether it has failed, and is not yet repaired.
        is_down: bool,
        /// The units that blocked objects keep.
        blocked: f64,
        /// Whether it is being changed over.
        is_changing_over: bool,
    }

    /// A schedule.
    ScheduleValue {
        /// Its value now.
        value: f64,
    }

    /// An economy node of any kind.
    EconomyNode {
        /// Which of the model's nodes it is.
        element: ElementId,
        /// How often it has fired.
        fired: u64,
        /// Its measure `total`: the tokens that it has received, or as a source made.
        total: f64,
        /// Whether it is an `End` or a `Milestone` that has been reached.
        is_reached: bool,
    }

    /// A register.
    Register {
        /// Its value.
        value: f64,
    }

    /// A converter with `slots` or a `time`.
    Machine {
        /// How many of its slots are in use.
        busy: f64,
    }

    /// A delay or a queue of an economy.
    TokenDelay {
        /// The tokens in it.
        value: f64,
    }

    /// A flow or a state connection.
    Connection {
        /// The tokens that it has moved.
        total: f64,
    }

    /// A living object. Its entity is despawned, with its children, when it ends.
    Object {
        /// Its number, counted from 1 in order of creation.
        number: u64,
        /// The block that it is in. [`InBlock`] has that block's entity.
        block: ElementId,
        /// What it does there.
        state: ObjectState,
        /// Since when, in steps.
        since: f64,
        /// When it was made, in steps.
        born: f64,
    }
}

/// A block in which objects wait for a [`crate::engine::SendOn`].
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq)]
#[reflect(Component, Clone, Debug, PartialEq)]
pub struct External;

/// A pool of tokens.
#[derive(Component, Reflect, Clone, Debug, PartialEq)]
#[reflect(Component, Clone, Debug, PartialEq)]
pub struct Pool {
    pub(super) value: f64,
    pub(super) colors: Vec<(usize, f64)>,
}

impl Pool {
    /// The tokens in it.
    pub fn value(&self) -> f64 {
        self.value
    }

    /// The coloured tokens in it, each count with its colour's place in [`crate::model::Model::color_names`].
    pub fn colors(&self) -> &[(usize, f64)] {
        &self.colors
    }
}

/// A gate.
#[derive(Component, Reflect, Clone, Debug, PartialEq)]
#[reflect(Component, Clone, Debug, PartialEq)]
pub struct Gate {
    pub(super) branches: Vec<(ElementId, BranchView)>,
}

impl Gate {
    /// Each branch, with its place in the cycle, the bag or the credits.
    pub fn branches(&self) -> &[(ElementId, BranchView)] {
        &self.branches
    }
}

/// An object's fields.
#[derive(Component, Reflect, Clone, Debug, PartialEq)]
#[reflect(Component, Clone, Debug, PartialEq)]
pub struct Fields(pub(super) Vec<(String, Value)>);

impl Fields {
    /// The field with this name.
    pub fn get(&self, name: &str) -> Option<&Value> {
        self.iter().find(|field| field.0 == name).map(|field| field.1)
    }

    /// Each field, with its name.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &Value)> + Clone {
        self.0.iter().map(|(name, value)| (name.as_str(), value))
    }
}

/// The resources that an object has taken in a `Seize`.
#[derive(Component, Reflect, Clone, Debug, PartialEq)]
#[reflect(Component, Clone, Debug, PartialEq)]
pub struct Holdings(pub(super) Vec<(ElementId, f64)>);

impl Holdings {
    /// Each resource, with the units held.
    pub fn iter(&self) -> impl Iterator<Item = (ElementId, f64)> {
        self.0.iter().copied()
    }
}

/// The entity of the block that an object is in.
#[derive(Component, Reflect, Clone, Debug, PartialEq)]
#[reflect(Component, Clone, Debug, PartialEq)]
#[relationship(relationship_target = Contents)]
pub struct InBlock(pub Entity);

/// The entities of the objects in a block, in no order. An empty block does not have it.
#[derive(Component, Reflect, Debug)]
#[reflect(Component, Debug)]
#[relationship_target(relationship = InBlock)]
pub struct Contents(EntityHashSet);

pub(super) fn plugin(app: &mut App) {
    register_plain(app);
    app.register_type::<External>()
        .register_type::<Pool>()
        .register_type::<Gate>()
        .register_type::<Fields>()
        .register_type::<Holdings>()
        .register_type::<InBlock>()
        .register_type::<Contents>();
}
