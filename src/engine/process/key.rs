//! The keys by which batches, joins and changeovers tell objects apart.

use crate::engine::{Fallible, Sim};
use crate::formula::{Key, Value};
use crate::model::{Formula, ObjectId};

impl Sim<'_> {
    pub(super) fn key_of(&mut self, id: ObjectId, key: Option<&Formula>) -> Fallible<Key> {
        let Some(key) = key else { return Ok(Key::None) };
        let value = self.value(key, id)?;
        self.key_from(&value, key.site)
    }

    pub(super) fn key_from(&mut self, value: &Value, site: u32) -> Fallible<Key> {
        Key::of(value).ok_or_else(|| self.fail_at(site, &format!("the value is {value}, but must be text or a number")))
    }
}
