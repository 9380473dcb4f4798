//! The example scenes, which are built into the program so that an installed copy has them.

/// A scene that comes with Flowgate.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Example {
    /// Its file's name, without `.ron`.
    pub name: &'static str,
    /// Its RON text.
    pub text: &'static str,
}

macro_rules! examples {
    ($($name:literal,)*) => {
        &[$(Example { name: $name, text: include_str!(concat!("../scenes/", $name, ".ron")) }),*]
    };
}

/// Every example. The app opens the first when it is given no scene.
pub const ALL: &[Example] = examples!["clinic",];
