//! Parses JSON, and reads its values.

use serde_json::Value;

use crate::import::draft::constant;
use crate::import::{ImportError, MAX_VALUES};
use crate::scene::spec::{Form, Formula};
use crate::text::excerpt;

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

/// A value as the formula of a param, if it can be one.
pub fn param(value: &Value) -> Option<Formula> {
    match value {
        Value::Null | Value::Object(_) => None,
        Value::Bool(flag) => Some((*flag).into()),
        Value::Number(number) => number.as_f64().map(constant),
        Value::String(text) => {
            let quote = ['\'', '"'].into_iter().find(|quote| !text.contains(*quote))?;
            Some(Form::Text(format!("{quote}{text}{quote}").into()).into())
        }
        Value::Array(items) => items.iter().map(param).collect(),
    }
}
