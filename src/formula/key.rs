//! A value in a form that can be looked up.

use smol_str::SmolStr;

use super::Value;

/// Text or a number. Two keys are the same only if they are exactly equal.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum Key {
    /// There is no value, as for a block without a `key`, where all objects go together.
    #[default]
    None,
    /// By its bits.
    Number(u64),
    Text(SmolStr),
}

impl Key {
    pub fn of(value: &Value) -> Option<Self> {
        let text = value.as_text().map(|text| Self::Text(text.clone()));
        // Adding 0 makes -0 the same as 0.
        text.or_else(|| Some(Self::Number((value.as_number()? + 0.0).to_bits())))
    }
}
