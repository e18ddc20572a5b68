//! Declares a stored type as the mirror of one of the compiler's.
//!
//! The conversions name every field and variant of the original, so one that is added there does not compile until it
//! is stored. If the original's is renamed, `#[serde(rename)]` must keep the stored name.

/// The stored form of a `T`.
pub trait Mirror<T>: Sized {
    fn store(original: &T) -> Self;

    /// Fails for a name that this release does not know.
    fn load(&self) -> Result<T, String>;
}

macro_rules! stored_as_is {
    ($($type:ty),*) => {$(
        impl Mirror<$type> for $type {
            fn store(original: &Self) -> Self {
                original.clone()
            }

            fn load(&self) -> Result<Self, String> {
                Ok(self.clone())
            }
        }
    )*};
}

stored_as_is!(bool, u32, u64, String);

impl<T, M: Mirror<T>> Mirror<Option<T>> for Option<M> {
    fn store(original: &Option<T>) -> Self {
        original.as_ref().map(M::store)
    }

    fn load(&self) -> Result<Option<T>, String> {
        self.as_ref().map(M::load).transpose()
    }
}

impl<T, M: Mirror<T>> Mirror<Vec<T>> for Vec<M> {
    fn store(original: &Vec<T>) -> Self {
        original.iter().map(M::store).collect()
    }

    fn load(&self) -> Result<Vec<T>, String> {
        self.iter().map(M::load).collect()
    }
}

/// Every key is optional. The fields after `except` are stored elsewhere, and load as their defaults.
macro_rules! mirror_struct {
    (
        $(#[$meta:meta])* $name:ident { $($(#[$field_meta:meta])* $field:ident: $type:ty,)* }
        $(except $($other:ident),*)?
    ) => {
        $(#[$meta])*
        #[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
        #[serde(default)]
        pub struct $name {
            $($(#[$field_meta])* #[serde(skip_serializing_if = "crate::json::is_default")] pub $field: $type,)*
        }

        impl Mirror<wavescope_core::$name> for $name {
            fn store(wavescope_core::$name { $($field,)* $($($other: _,)*)? }: &wavescope_core::$name) -> Self {
                $name { $($field: Mirror::store($field),)* }
            }

            fn load(&self) -> Result<wavescope_core::$name, String> {
                Ok(wavescope_core::$name { $($field: self.$field.load()?,)* $($($other: Default::default(),)*)? })
            }
        }
    };
}

/// The first variant is the default.
macro_rules! mirror_enum {
    ($name:ident { $first:ident, $($variant:ident $(($value:ident: $type:ty))?),* $(,)? }) => {
        #[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
        #[serde(rename_all = "snake_case")]
        pub enum $name {
            #[default]
            $first,
            $($variant $(($type))?,)*
        }

        impl Mirror<wavescope_core::$name> for $name {
            fn store(original: &wavescope_core::$name) -> Self {
                match original {
                    wavescope_core::$name::$first => $name::$first,
                    $(wavescope_core::$name::$variant $(($value))? => $name::$variant $((Mirror::store($value)))?,)*
                }
            }

            fn load(&self) -> Result<wavescope_core::$name, String> {
                Ok(match self {
                    $name::$first => wavescope_core::$name::$first,
                    $($name::$variant $(($value))? => wavescope_core::$name::$variant $(($value.load()?))?,)*
                })
            }
        }
    };
}

pub(crate) use {mirror_enum, mirror_struct};
