//! Parses JSON, and spells its values as RON.

use serde_json::Value;

use crate::import::draft::number;
use crate::import::report::excerpt;
use crate::import::{ImportError, MAX_VALUES};
use crate::scene::write;

/// Parses a file, of which `whose` is the possessive for messages.
pub fn parse(text: &str, whose: &str) -> Result<Value, ImportError> {
    if text.bytes().filter(|byte| *byte == b',').count() > MAX_VALUES {
        return Err(ImportError::too_many());
    }
    serde_json::from_str(text).map_err(|error| match error.is_eof() {
        true => ImportError(format!("{whose} JSON is cut off before the end")),
        false => ImportError(format!("{whose} JSON cannot be read: {error}")),
    })
}

/// The items of a list, or none for anything else.
pub fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// A value for a message.
pub fn shown(value: &Value) -> String {
    value.as_str().map_or_else(|| excerpt(&value.to_string()), excerpt)
}

/// A number, also where a form has saved it as text.
pub fn numeric(value: &Value) -> Option<f64> {
    value
        .as_f64()
        .or_else(|| value.as_str()?.trim().parse().ok())
        .filter(|number| number.is_finite())
}

/// A value of a template.
pub fn literal(value: &Value) -> String {
    match value {
        Value::Null => "None".into(),
        Value::Bool(flag) => flag.to_string(),
        Value::Number(value) => number(value.as_f64().unwrap_or_default()),
        Value::String(text) => write::text(text),
        Value::Array(items) => write::list(items.iter().map(literal)),
        Value::Object(fields) => {
            let fields = fields
                .iter()
                .map(|(key, value)| format!("{}: {}", write::text(key), literal(value)));
            format!("{{{}}}", fields.collect::<Vec<_>>().join(", "))
        }
    }
}

/// A value as the formula of a param, if it can be one.
pub fn param(value: &Value) -> Option<String> {
    match value {
        Value::Null | Value::Object(_) => None,
        Value::String(text) => {
            let quote = ['\'', '"'].into_iter().find(|quote| !text.contains(*quote))?;
            Some(write::text(&format!("{quote}{text}{quote}")))
        }
        Value::Array(items) => items.iter().map(param).collect::<Option<Vec<_>>>().map(write::list),
        _ => Some(literal(value)),
    }
}
