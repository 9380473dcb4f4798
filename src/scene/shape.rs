//! Reads values that can be written in several shapes, or that keep their place in the text.

use std::fmt;
use std::marker::PhantomData;

use bevy::reflect::Reflect;
use serde::de::value::MapAccessDeserializer;
use serde::de::{self, DeserializeOwned, DeserializeSeed, EnumAccess, MapAccess, SeqAccess, VariantAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::de::ItemDeserializer;
use super::{Data, Item, Span};

/// A type that is read from a scalar, a list or a map, whichever is there. [`deserialize_by_shape`] does the rest.
///
/// The place is empty unless the text was read by [`super::Scene::parse`].
pub(crate) trait FromShape: Sized {
    /// What follows "expected" in the message about another shape.
    const EXPECTED: &str;

    /// From a number, a flag, text, or the word `None`.
    fn scalar(_: Item) -> Option<Self> {
        None
    }

    fn list<'de, A: SeqAccess<'de>>(_: A, _: Span) -> Result<Self, A::Error> {
        Err(Self::mismatch())
    }

    /// From a map or a record.
    fn map<'de, A: MapAccess<'de>>(_: A, _: Span) -> Result<Self, A::Error> {
        Err(Self::mismatch())
    }

    fn mismatch<E: de::Error>() -> E {
        E::custom(format_args!("expected {}", Self::EXPECTED))
    }
}

/// Implements `Deserialize` for types that implement [`FromShape`].
macro_rules! deserialize_by_shape {
    ($($name:ident $(<$inner:ident>)?),*) => {$(
        impl<'de $(, $inner: serde::de::DeserializeOwned)?> serde::Deserialize<'de> for $name $(<$inner>)? {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                deserializer.deserialize_any($crate::scene::shape::ShapeVisitor::at(0..0))
            }
        }
    )*};
}
pub(crate) use deserialize_by_shape;

/// All the items of a list.
pub(crate) fn collect<'de, T: Deserialize<'de>, A: SeqAccess<'de>>(mut items: A) -> Result<Vec<T>, A::Error> {
    let mut all = Vec::with_capacity(items.size_hint().unwrap_or(0));
    while let Some(item) = items.next_element()? {
        all.push(item);
    }
    Ok(all)
}

pub(crate) struct ShapeVisitor<T> {
    span: Span,
    target: PhantomData<T>,
}

impl<T: FromShape> ShapeVisitor<T> {
    pub fn at(span: Span) -> Self {
        Self {
            span,
            target: PhantomData,
        }
    }

    fn scalar<E: de::Error>(self, data: Data) -> Result<T, E> {
        T::scalar(Item { span: self.span, data }).ok_or_else(T::mismatch)
    }
}

impl<'de, T: FromShape> Visitor<'de> for ShapeVisitor<T> {
    type Value = T;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(T::EXPECTED)
    }

    /// Serde has no places, so [`ItemDeserializer`] hands each value over as a variant whose name is its place.
    fn visit_enum<A: EnumAccess<'de>>(self, placed: A) -> Result<T, A::Error> {
        let ([start, end], value) = placed.variant::<[usize; 2]>()?;
        value.newtype_variant_seed(Self::at(start..end))
    }

    fn visit_bool<E: de::Error>(self, flag: bool) -> Result<T, E> {
        self.scalar(Data::Flag(flag))
    }

    fn visit_i64<E: de::Error>(self, number: i64) -> Result<T, E> {
        self.visit_f64(number as f64)
    }

    fn visit_u64<E: de::Error>(self, number: u64) -> Result<T, E> {
        self.scalar(Data::Whole(number))
    }

    fn visit_f64<E: de::Error>(self, number: f64) -> Result<T, E> {
        self.scalar(Data::Number(number))
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<T, E> {
        self.scalar(Data::Text(text.into()))
    }

    fn visit_none<E: de::Error>(self) -> Result<T, E> {
        self.scalar(Data::Word("None".into()))
    }

    /// JSON's `null`.
    fn visit_unit<E: de::Error>(self) -> Result<T, E> {
        self.visit_none()
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<T, A::Error> {
        T::list(items, self.span)
    }

    fn visit_map<A: MapAccess<'de>>(self, entries: A) -> Result<T, A::Error> {
        T::map(entries, self.span)
    }
}

impl<'de, T: FromShape> DeserializeSeed<'de> for ShapeVisitor<T> {
    type Value = T;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<T, D::Error> {
        deserializer.deserialize_any(self)
    }
}

/// A value that is written alone, or a list of such.
#[derive(Clone, Debug, PartialEq, Reflect)]
pub enum OneOrMany<T> {
    /// Written alone.
    One(T),
    /// Written in square brackets.
    Many(Vec<T>),
}

deserialize_by_shape!(OneOrMany<T>);

impl<T> OneOrMany<T> {
    /// The one or the many.
    pub fn as_slice(&self) -> &[T] {
        match self {
            Self::One(one) => std::slice::from_ref(one),
            Self::Many(many) => many,
        }
    }
}

impl<T: DeserializeOwned> FromShape for OneOrMany<T> {
    const EXPECTED: &str = "what this field holds, or a list of such in square brackets";

    fn scalar(item: Item) -> Option<Self> {
        T::deserialize(ItemDeserializer::of(&item)).ok().map(Self::One)
    }

    fn list<'de, A: SeqAccess<'de>>(items: A, _: Span) -> Result<Self, A::Error> {
        collect(items).map(Self::Many)
    }

    fn map<'de, A: MapAccess<'de>>(entries: A, _: Span) -> Result<Self, A::Error> {
        T::deserialize(MapAccessDeserializer::new(entries)).map(Self::One)
    }
}

impl<T: Serialize> Serialize for OneOrMany<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::One(one) => one.serialize(serializer),
            Self::Many(many) => many.serialize(serializer),
        }
    }
}
