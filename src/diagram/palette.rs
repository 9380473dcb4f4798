//! The colours, by what they mean.

/// Red, green and blue.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Rgb(pub [u8; 3]);

impl Rgb {
    /// From `0xRRGGBB`.
    pub(crate) const fn hex(rgb: u32) -> Self {
        let [_, r, g, b] = rgb.to_be_bytes();
        Self([r, g, b])
    }
}

impl std::fmt::Display for Rgb {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "#{:02x}{:02x}{:02x}", self.0[0], self.0[1], self.0[2])
    }
}

/// What a colour is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Ink {
    /// The ground of the diagram.
    Canvas,
    /// The ground of panels and frames.
    Panel,
    /// The inside of symbols and buttons.
    Raised,
    /// Borders.
    Rule,
    /// Text.
    Text,
    /// Text of less weight.
    Dim,
    /// Lines between symbols.
    Edge,
    /// Objects and process blocks.
    Objects,
    /// Tokens and economy nodes.
    Tokens,
    /// Triggers and other state connections.
    Triggers,
    /// Resources, and what is well.
    Good,
    /// Faults, and what is overloaded.
    Trouble,
    /// Lines that are as thick as the objects that have gone along them.
    ObjectFlow,
    /// Likewise for tokens.
    TokenFlow,
}

/// A colour for each [`Ink`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Palette([u32; 14]);

impl Palette {
    /// Light on dark.
    pub const DARK: Self = Self([
        0x12151b, 0x191d25, 0x232935, 0x2d3442, 0xe4e8f0, 0x8d97aa, 0x5c677d, 0x5aa9ff, 0xf4b942, 0xb392f0, 0x4cc38a,
        0xf2705f, 0x33587f, 0x7a6130,
    ]);
    /// Dark on light.
    pub const LIGHT: Self = Self([
        0xfbfcfe, 0xf1f3f8, 0xffffff, 0xd5dae4, 0x1b2130, 0x5b6578, 0x8791a5, 0x1a6fd4, 0xb06f00, 0x7a4fd0, 0x17834f,
        0xcc3b28, 0x9dc0ec, 0xe0c38e,
    ]);

    /// The colour of an ink.
    pub fn get(&self, ink: Ink) -> Rgb {
        Rgb::hex(self.0[ink as usize])
    }

    /// The colour of tokens whose colour has this name, or is written `#rrggbb`.
    pub fn token(&self, name: &str) -> Rgb {
        const OTHERS: [u32; 6] = [0x2fb8c6, 0xe868b0, 0xa3c23a, 0xf08a3c, 0x9d7bea, 0xb08968];
        let written = name
            .strip_prefix('#')
            .filter(|digits| digits.len() == 6)
            .and_then(|digits| u32::from_str_radix(digits, 16).ok());
        match name.to_lowercase().as_str() {
            "" | "gold" | "yellow" => self.get(Ink::Tokens),
            "red" => self.get(Ink::Trouble),
            "green" => self.get(Ink::Good),
            "blue" => self.get(Ink::Objects),
            "purple" | "violet" => self.get(Ink::Triggers),
            "black" | "#000000" => self.get(Ink::Text),
            "grey" | "gray" | "white" | "silver" => self.get(Ink::Dim),
            known => {
                let named = ["cyan", "pink", "lime", "orange", "lilac", "brown"]
                    .iter()
                    .position(|other| *other == known);
                Rgb::hex(written.unwrap_or(
                    OTHERS[named.unwrap_or_else(|| name.bytes().map(usize::from).sum::<usize>() % OTHERS.len())],
                ))
            }
        }
    }
}
