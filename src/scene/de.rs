//! The tree as a serde `Deserializer`, whose errors have a place.

use std::fmt::Display;

use serde::de::value::{SeqDeserializer, StrDeserializer};
use serde::de::{self, DeserializeSeed, Deserializer, EnumAccess, MapAccess, SeqAccess, VariantAccess, Visitor};

use super::{Data, Entry, Item, Span};

/// Why a value is not of the type that its field has.
#[derive(Debug, thiserror::Error)]
#[error("{cause:?}")]
pub(super) struct Mismatch {
    pub cause: Cause,
    /// The innermost value or key at fault.
    pub span: Option<Span>,
}

#[derive(Debug)]
pub(super) enum Cause {
    /// A key that is none of these.
    Field(&'static [&'static str]),
    /// A word that is none of these.
    Word(&'static [&'static str]),
    /// A name or a formula without its quotes.
    Unquoted,
    Other(String),
}

impl From<Cause> for Mismatch {
    fn from(cause: Cause) -> Self {
        Self { cause, span: None }
    }
}

impl de::Error for Mismatch {
    fn custom<T: Display>(message: T) -> Self {
        Cause::Other(message.to_string()).into()
    }

    fn unknown_field(_: &str, known: &'static [&'static str]) -> Self {
        Cause::Field(known).into()
    }

    fn unknown_variant(_: &str, known: &'static [&'static str]) -> Self {
        Cause::Word(known).into()
    }
}

fn expected<T>(what: impl Display) -> Result<T, Mismatch> {
    Err(de::Error::custom(format_args!("expected {what}")))
}

/// Reads an item with a seed, and gives an error that has no place yet the item's.
fn read<'de, S: DeserializeSeed<'de>>(seed: S, item: &Item) -> Result<S::Value, Mismatch> {
    seed.deserialize(ItemDeserializer::of(item)).map_err(|mut mismatch| {
        mismatch.span.get_or_insert_with(|| item.span.clone());
        mismatch
    })
}

#[derive(Clone, Copy)]
pub(super) struct ItemDeserializer<'a> {
    item: &'a Item,
    /// Whether the visitor has been told the item's place.
    is_placed: bool,
}

impl<'a> ItemDeserializer<'a> {
    pub fn of(item: &'a Item) -> Self {
        Self { item, is_placed: false }
    }
}

/// Implements the methods for several types with one.
macro_rules! forward {
    ($to:ident: $($method:ident)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mismatch> {
            self.$to(visitor)
        }
    )*};
}

impl<'de> Deserializer<'de> for ItemDeserializer<'_> {
    type Error = Mismatch;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mismatch> {
        if !self.is_placed {
            return visitor.visit_enum(Placed(self.item));
        }
        match &self.item.data {
            Data::Whole(number) => visitor.visit_u64(*number),
            Data::Number(number) if number.is_finite() => visitor.visit_f64(*number),
            Data::Word(_) if self.item.is_none() => visitor.visit_none(),
            Data::Word(word) if word != "NaN" && word != "inf" => Err(Cause::Unquoted.into()),
            Data::Number(_) | Data::Word(_) => expected("a number that is finite"),
            Data::Text(text) => visitor.visit_str(text),
            Data::Flag(flag) => visitor.visit_bool(*flag),
            Data::List(items) => visitor.visit_seq(Items(items.iter())),
            Data::Map(entries) => visitor.visit_map(Entries::of(entries, false)),
            Data::Record(name, entries) => visitor.visit_map(Entries::of(entries, false)).map_err(|mismatch| {
                // `normal(mean: 3)` has the form of a record.
                let is_call = mismatch.span.is_none() && !name.is_empty();
                if is_call { Cause::Unquoted.into() } else { mismatch }
            }),
        }
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mismatch> {
        match self.item.data {
            Data::Flag(flag) => visitor.visit_bool(flag),
            _ => expected("`true` or `false`"),
        }
    }

    fn deserialize_u64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mismatch> {
        match self.item.data {
            Data::Whole(number) => visitor.visit_u64(number),
            Data::Number(number) if number >= 0.0 && number.fract() == 0.0 => visitor.visit_u64(number as u64),
            _ => expected("a whole number, 0 or more"),
        }
    }

    fn deserialize_f64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mismatch> {
        match self.item.number().filter(|number| number.is_finite()) {
            Some(number) => visitor.visit_f64(number),
            None => expected("a number"),
        }
    }

    fn deserialize_str<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mismatch> {
        match &self.item.data {
            Data::Text(text) => visitor.visit_str(text),
            Data::Word(_) => Err(Cause::Unquoted.into()),
            _ => expected("text in double quotes"),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mismatch> {
        if self.item.is_none() {
            visitor.visit_none()
        } else {
            visitor.visit_some(self)
        }
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mismatch> {
        match &self.item.data {
            Data::List(items) => visitor.visit_seq(Items(items.iter())),
            _ => expected("a list in square brackets"),
        }
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, length: usize, visitor: V) -> Result<V::Value, Mismatch> {
        if self.item.items().len() != length {
            return expected(format_args!("{length} numbers in round brackets"));
        }
        self.deserialize_seq(visitor)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Mismatch> {
        match &self.item.data {
            Data::Record(_, entries) | Data::Map(entries) => visitor.visit_map(Entries::of(entries, true)),
            _ => expected("fields in round brackets"),
        }
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        words: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Mismatch> {
        match self.item.text() {
            Some(word) => visitor.visit_enum(StrDeserializer::new(word)),
            None => Err(Cause::Word(words).into()),
        }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &'static str, visitor: V) -> Result<V::Value, Mismatch> {
        visitor.visit_newtype_struct(self)
    }

    forward!(deserialize_u64: deserialize_u8 deserialize_u16 deserialize_u32);
    forward!(deserialize_f64: deserialize_f32);
    forward!(deserialize_str: deserialize_string deserialize_identifier);
    serde::forward_to_deserialize_any! {
        i8 i16 i32 i64 char bytes byte_buf unit unit_struct tuple_struct map ignored_any
    }
}

/// An item as a variant whose name is its place, for [`super::shape::ShapeVisitor`].
struct Placed<'a>(&'a Item);

impl<'de> EnumAccess<'de> for Placed<'_> {
    type Error = Mismatch;
    type Variant = Self;

    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<(S::Value, Self), Mismatch> {
        let place = SeqDeserializer::<_, Mismatch>::new([self.0.span.start, self.0.span.end].into_iter());
        Ok((seed.deserialize(place)?, self))
    }
}

impl<'de> VariantAccess<'de> for Placed<'_> {
    type Error = Mismatch;

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, Mismatch> {
        seed.deserialize(ItemDeserializer {
            item: self.0,
            is_placed: true,
        })
    }

    fn unit_variant(self) -> Result<(), Mismatch> {
        expected("a value")
    }

    fn tuple_variant<V: Visitor<'de>>(self, _: usize, _: V) -> Result<V::Value, Mismatch> {
        expected("a value")
    }

    fn struct_variant<V: Visitor<'de>>(self, _: &'static [&'static str], _: V) -> Result<V::Value, Mismatch> {
        expected("a value")
    }
}

struct Items<'a>(std::slice::Iter<'a, Item>);

impl<'de> SeqAccess<'de> for Items<'_> {
    type Error = Mismatch;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Mismatch> {
        self.0.next().map(|item| read(seed, item)).transpose()
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.0.len())
    }
}

struct Entries<'a> {
    rest: &'a [Entry],
    /// In a struct, a field that is `None` is one that is left out.
    skips_none: bool,
}

impl<'a> Entries<'a> {
    fn of(rest: &'a [Entry], skips_none: bool) -> Self {
        Self { rest, skips_none }
    }
}

impl<'de> MapAccess<'de> for Entries<'_> {
    type Error = Mismatch;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Mismatch> {
        while self.skips_none && self.rest.first().is_some_and(|entry| entry.value.is_none()) {
            self.rest = &self.rest[1..];
        }
        let key = self.rest.first().map(|entry| Item {
            span: entry.key_span.clone(),
            data: Data::Text(entry.key.clone()),
        });
        key.map(|key| read(seed, &key)).transpose()
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Mismatch> {
        match self.rest.split_off_first() {
            Some(entry) => read(seed, &entry.value),
            None => expected("a value"),
        }
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.rest.len())
    }
}
