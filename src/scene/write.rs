//! Spells values as RON, the way a person would write them.

/// Text in double quotes.
pub fn text(text: &str) -> String {
    // `ron` would also escape the single quotes that formulas use for text.
    let escape = |c: char| {
        if c == '"' || c == '\\' || c.is_control() {
            c.escape_default().to_string()
        } else {
            c.into()
        }
    };
    format!("\"{}\"", text.chars().map(escape).collect::<String>())
}

/// A formula: bare if it is a plain number, and otherwise in quotes.
pub fn formula(formula: &str) -> String {
    let formula = formula.trim();
    let is_number = formula.parse::<f64>().is_ok_and(f64::is_finite) && !formula.starts_with('+');
    if is_number { formula.to_owned() } else { text(formula) }
}

/// A point, to the nearest whole unit.
pub fn point([x, y]: [f32; 2]) -> String {
    format!("({}, {})", x.round() as i64, y.round() as i64)
}

/// A list of values that are already spelt.
pub fn list(items: impl IntoIterator<Item = String>) -> String {
    format!("[{}]", items.into_iter().collect::<Vec<_>>().join(", "))
}

/// `Word(key: value, …)` on one line, from values that are already spelt. The word may be empty.
pub fn record<K: AsRef<str>>(word: &str, fields: impl IntoIterator<Item = (K, String)>) -> String {
    let fields: Vec<_> = fields
        .into_iter()
        .map(|(key, value)| format!("{}: {value}", key.as_ref()))
        .collect();
    format!("{word}({})", fields.join(", "))
}
