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
pub const ALL: &[Example] = examples![
    "clinic",
    "billing",
    "two_agents",
    "gates",
    "gacha",
    "idle_game",
    "crafting",
    "board_game",
    "cookie_clicker",
    "science_factory",
    "free_to_play",
    "opening_hand",
    "call_centre_shifts",
    "treatment_centre",
    "urgent_care_calls",
    "clinic_diary",
    "stroke_pathway",
    "job_shop",
    "stool_line",
    "multi_skill_calls",
    "machine_shop",
    "assembly_line",
    "tie_dye_orders",
    "inventory",
    "erlang_a",
    "erlang_b",
    "erlang_c",
];
