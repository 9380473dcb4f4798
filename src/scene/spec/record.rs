//! The macro that declares a kind's struct from its own fields and the groups that it shares with other kinds.

/// Declares a struct whose fields are those of some groups, and its own in braces, in that order.
///
/// Each field is declared once. Serde reads and writes it, its doc comment is its help, and `#[reflect(@…)]` gives it
/// a [`Heading`](super::Heading) or a [`FieldType`](super::FieldType) other than that of its Rust type.
///
/// Each group is a method that borrows the group's fields, and [`OwnFields::own`] borrows the rest. The compiler takes
/// them apart with no `..`, so a field that it does not handle is a compile error.
macro_rules! record {
    ($(#[doc = $doc:literal])* pub struct $name:ident: $($part:tt),*) => {
        record!(@next [$(#[doc = $doc])*] $name [] [] [$($part)*]);
    };
    (@next $docs:tt $name:ident $fields:tt $groups:tt [$group:ident $($rest:tt)*]) => {
        $group!(@add $docs $name $fields $groups [$($rest)*]);
    };
    (@next $docs:tt $name:ident [$($fields:tt)*] $groups:tt [{ $($own:tt)* } $($rest:tt)*]) => {
        record!(@own $name $($own)*);
        record!(@next $docs $name [$($fields)* $($own)*] $groups [$($rest)*]);
    };
    (@next [$($docs:tt)*] $name:ident [$($(#[$($attribute:tt)*])* $field:ident: $type:ty,)*] [$($groups:tt)*] []) => {
        $($docs)*
        #[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize, bevy::reflect::Reflect)]
        #[serde(default, deny_unknown_fields)]
        pub struct $name {
            $($(#[$($attribute)*])* #[serde(skip_serializing_if = "is_default")] pub $field: $type,)*
        }

        impl Groups for $name {
            $($groups)*
        }
    };
    (
        @add $docs:tt $name:ident [$($fields:tt)*] [$($groups:tt)*] $rest:tt
        $group:ident $view:ident { $($(#[$($attribute:tt)*])* $field:ident: $type:ty,)* }
    ) => {
        impl $name {
            pub(crate) fn $group(&self) -> $view<'_> {
                $view { $($field: &self.$field,)* }
            }
        }

        record!(
            @next $docs $name
            [$($fields)* $($(#[$($attribute)*])* $field: $type,)*]
            [$($groups)* fn $group(&self) -> Option<$view<'_>> { Some($name::$group(self)) }]
            $rest
        );
    };
    (@view $group:ident $view:ident { $($(#[$($attribute:tt)*])* $field:ident: $type:ty,)* }) => {
        #[derive(Clone, Copy)]
        pub(crate) struct $view<'a> {
            $(pub $field: &'a $type,)*
        }
    };
    (@own $name:ident $($(#[$($attribute:tt)*])* $field:ident: $type:ty,)*) => {
        const _: () = {
            #[allow(dead_code, reason = "what only the canvas shows is never compiled")]
            pub(crate) struct Fields<'a> {
                $(pub $field: &'a $type,)*
            }

            impl OwnFields for $name {
                type Borrowed<'a> = Fields<'a>;

                fn own(&self) -> Fields<'_> {
                    Fields { $($field: &self.$field,)* }
                }
            }
        };
    };
}

/// Declares an enum of words, one of which a field holds.
macro_rules! words {
    ($(#[$doc:meta])* pub enum $name:ident { $($words:tt)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize, bevy::reflect::Reflect)]
        pub enum $name { $($words)* }
    };
}

/// The fields of a record that are in no group.
pub(crate) trait OwnFields {
    type Borrowed<'a>
    where
        Self: 'a;

    fn own(&self) -> Self::Borrowed<'_>;
}

/// Names what [`OwnFields::own`] gives, as in `let Own::<Hold> { until } = hold.own()`.
pub(crate) type Own<'a, T> = <T as OwnFields>::Borrowed<'a>;

pub(super) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
