//! Values on their way into and out of JavaScript.

use rquickjs::{Array, Ctx, Exception, IntoJs, Object, Result, Type};
use smol_str::SmolStr;

use super::Fields;
use crate::formula::Value;

const MAX_LEVELS: usize = 64;
/// Parts that are shared, or holes in an array, cost JavaScript nothing but are each copied here.
const MAX_VALUES: usize = 1_000_000;

pub(super) fn to_js<'js>(ctx: &Ctx<'js>, value: &Value) -> Result<rquickjs::Value<'js>> {
    match value {
        Value::Null => Ok(rquickjs::Value::new_null(ctx.clone())),
        Value::Bool(flag) => flag.into_js(ctx),
        Value::Number(number) => Ok(rquickjs::Value::new_number(ctx.clone(), *number)),
        Value::Text(text) => text.as_str().into_js(ctx),
        Value::List(items) => {
            let array = Array::new(ctx.clone())?;
            items
                .iter()
                .enumerate()
                .try_for_each(|(index, item)| array.set(index, to_js(ctx, item)?))?;
            Ok(array.into_value())
        }
        Value::Flawed(_) => to_js(ctx, &value.as_text().cloned().map_or(Value::Null, Value::Text)),
        Value::Record(fields) => object_to_js(ctx, fields).map(Object::into_value),
    }
}

pub(super) fn object_to_js<'js>(ctx: &Ctx<'js>, fields: &[(SmolStr, Value)]) -> Result<Object<'js>> {
    let object = Object::new(ctx.clone())?;
    fields
        .iter()
        .try_for_each(|(name, value)| object.set(name.as_str(), to_js(ctx, value)?))?;
    Ok(object)
}

pub(super) fn from_js(value: &rquickjs::Value) -> Result<Value> {
    Copier { left: MAX_VALUES }.value(value, 0)
}

pub(super) fn fields_from_js(object: &Object) -> Result<Fields> {
    Copier { left: MAX_VALUES }.fields(object, 0)
}

struct Copier {
    left: usize,
}

impl Copier {
    fn value(&mut self, value: &rquickjs::Value, level: usize) -> Result<Value> {
        if level > MAX_LEVELS || self.left == 0 {
            let message = "an object is over the limit of 64 levels or 1,000,000 values, or holds itself";
            return Err(Exception::throw_range(value.ctx(), message));
        }
        self.left -= 1;
        Ok(match value.type_of() {
            Type::Bool => Value::Bool(value.get()?),
            Type::Int | Type::Float => Value::Number(value.get()?),
            Type::String => {
                let text: String = value.get()?;
                self.left = self.left.saturating_sub(text.len() / 64);
                Value::Text(text.into())
            }
            Type::Array => {
                let array: Object = value.get()?;
                let indices = 0..array.get::<_, f64>("length")? as u32;
                Value::List(
                    indices
                        .map(|index| self.value(&array.get(index)?, level + 1))
                        .collect::<Result<_>>()?,
                )
            }
            Type::Object | Type::Proxy => Value::Record(self.fields(&value.get()?, level + 1)?.into()),
            _ => Value::Null,
        })
    }

    fn fields(&mut self, object: &Object, level: usize) -> Result<Fields> {
        let properties = object.props::<String, rquickjs::Value>();
        let defined = properties.filter(|property| !matches!(property, Ok((_, value)) if value.is_undefined()));
        defined
            .map(|property| property.and_then(|(key, value)| Ok((key.into(), self.value(&value, level)?))))
            .collect()
    }
}
