//! The table of each kind's fields, which reflection reads off the structs of [`super::spec`].

use std::sync::LazyLock;

use bevy::reflect::enums::EnumInfo;
use bevy::reflect::{NamedField, Reflect, TypeInfo, Typed};

use super::Kind;
use super::spec::{Formula, Literal, Map, Point, Run, Text};

/// What a field holds.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[reflect(opaque)]
pub enum FieldType {
    /// A number, or a formula in quotes.
    Formula,
    /// A connection's formula, which may also be a condition or a word such as `all`.
    Label,
    /// A list of formulas, of this length if one is given.
    Formulas(Option<usize>),
    /// Any text.
    Text,
    /// JavaScript.
    Code,
    /// `true` or `false`.
    Flag,
    /// A whole number, at least 0.
    Whole,
    /// A plain number.
    Number,
    /// One of these words. The first is the default, unless the help says otherwise.
    Word(&'static [&'static str]),
    /// The name of a block.
    Block,
    /// The name of a resource.
    Resource,
    /// The name of a template.
    TemplateName,
    /// The name of any element, or of a measure.
    Name,
    /// A list of names.
    Names,
    /// A map of literal values, which may nest.
    Template,
    /// A map from what is set to a formula.
    Assignments,
    /// A map from a template's params to formulas.
    Params,
    /// A map from the names of blocks to formulas.
    Parts,
    /// A record with these fields.
    Record(&'static [Field]),
    /// A list of records with these fields.
    Records(&'static [Field]),
    /// `(x, y)`
    Point,
    /// A list of points.
    Points,
    /// A formula, or a list or a map that is typed as the file has it.
    Any,
}

/// The attribute that folds a field under a heading in the inspector.
#[derive(Clone, Copy, Reflect)]
#[reflect(opaque)]
pub(super) struct Heading(pub &'static str);

/// A field of an element.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Field {
    /// Its key in the file.
    pub name: &'static str,
    /// What it holds.
    pub holds: FieldType,
    /// The heading that the inspector folds it under, or empty for a field that is always shown.
    pub heading: &'static str,
    /// What it means, in a line.
    pub help: &'static str,
}

/// Sets of fields of which an element takes just one.
const ALTERNATIVES: &[&[&str]] = &[
    &["frequency", "rate", "poisson_rate", "at"],
    &["template", "code_template"],
    &["time", "uniform_time", "triangular_time", "code_time"],
    &["true_chance", "condition", "condition_field", "code_condition"],
    &["to", "to_field", "to_code"],
    &["every", "durations"],
    &["values", "file"],
    &["formula", "value"],
    &["when", "weight"],
    &["on_interrupt", "interrupt_block"],
];

/// The fields that cannot stand beside this one.
pub fn rivals_of(field: &str) -> impl Iterator<Item = &'static str> {
    let sets = ALTERNATIVES.iter().filter(move |set| set.contains(&field));
    sets.copied().flatten().copied().filter(move |rival| *rival != field)
}

/// The fields of the `run` section.
pub fn run_fields() -> &'static [Field] {
    static FIELDS: LazyLock<&[Field]> = LazyLock::new(|| fields_of(Run::type_info()));
    &FIELDS
}

impl Kind {
    /// What it does, in a line.
    pub fn help(self) -> &'static str {
        self.type_info().docs().unwrap_or_default().trim()
    }

    /// Its fields, in the order of its struct.
    pub fn fields(self) -> std::slice::Iter<'static, Field> {
        static TABLE: LazyLock<Vec<&[Field]>> =
            LazyLock::new(|| Kind::ALL.iter().map(|kind| fields_of(kind.type_info())).collect());
        TABLE[self as usize].iter()
    }

    /// The field with this name.
    pub fn field(self, name: &str) -> Option<&'static Field> {
        self.fields().find(|field| field.name == name)
    }
}

fn fields_of(record: &'static TypeInfo) -> &'static [Field] {
    let describe = |field: &'static NamedField| Field {
        name: field.name(),
        holds: match field.get_attribute::<FieldType>() {
            Some(holds) => *holds,
            None => field.type_info().map_or(FieldType::Any, holds),
        },
        heading: field.get_attribute::<Heading>().map_or("", |heading| heading.0),
        help: field.docs().unwrap_or_default().trim(),
    };
    let fields = record.as_struct().into_iter().flat_map(|record| record.iter());
    Vec::leak(fields.map(describe).collect())
}

/// What a field of this Rust type holds, unless an attribute says more.
fn holds(info: &'static TypeInfo) -> FieldType {
    match info {
        _ if info.is::<Formula>() => FieldType::Formula,
        _ if info.is::<Text>() => FieldType::Text,
        _ if info.is::<bool>() => FieldType::Flag,
        _ if info.is::<u64>() => FieldType::Whole,
        _ if info.is::<f64>() => FieldType::Number,
        _ if info.is::<Point>() => FieldType::Point,
        _ if info.is::<Vec<Point>>() => FieldType::Points,
        _ if info.is::<Vec<Text>>() => FieldType::Names,
        _ if info.is::<Map<Formula>>() => FieldType::Assignments,
        _ if info.is::<Map<Literal>>() => FieldType::Template,
        TypeInfo::Array(array) => FieldType::Formulas(Some(array.capacity())),
        TypeInfo::Struct(_) => FieldType::Record(fields_of(info)),
        TypeInfo::List(list) => match list.item_info().map(holds) {
            Some(FieldType::Record(fields)) => FieldType::Records(fields),
            _ => FieldType::Any,
        },
        TypeInfo::Enum(variants) => match inside(variants, "Some").or_else(|| inside(variants, "Many")) {
            Some(inner) => holds(inner),
            None if variants.iter().all(|word| word.as_unit_variant().is_ok()) => {
                FieldType::Word(variants.variant_names())
            }
            None => FieldType::Any,
        },
        _ => FieldType::Any,
    }
}

/// The type that a variant wraps.
fn inside(variants: &EnumInfo, name: &str) -> Option<&'static TypeInfo> {
    variants
        .variant(name)?
        .as_tuple_variant()
        .ok()?
        .field_at(0)?
        .type_info()
}
