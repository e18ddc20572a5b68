//! The form of a row of the opcode table, and the macro that turns the rows into the enum and its side table.

use super::{Class, Dialect, Family, Flags, Format, Opcode, Takes, Type};

pub(crate) struct Row {
    pub name: &'static str,
    pub results: &'static [Type],
    pub sources: &'static [Type],
    pub class: Class,
    pub family: Family,
    pub flags: Flags,
    pub commuted: Option<Opcode>,
    /// Other names, each valid from its dialect on.
    pub renames: &'static [(Dialect, &'static str)],
    pub spans: &'static [Span],
}

/// How a run of dialects encodes an opcode.
#[derive(Clone, Copy)]
pub(crate) struct Span {
    pub first: Dialect,
    pub last: Dialect,
    pub format: Format,
    pub number: u16,
    pub takes: Takes,
}

macro_rules! opcodes {
    ($(
        $name:ident [$($result:ident)*] [$($source:ident)*] $class:ident $([$($flag:ident)*])? $(~$twin:ident)?
        $({$($since:ident $rename:literal),*})?
        => $($first:ident - $last:ident $format:ident $number:literal $($letters:literal)?),*;
    )*) => {
        /// One variant per meaning, whatever its name and number on each generation.
        #[allow(non_camel_case_types)]
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[repr(u16)]
        pub enum Opcode {
            $($name),*
        }

        impl Opcode {
            pub const ALL: &[Opcode] = &[$(Opcode::$name),*];
        }

        pub(crate) static ROWS: [Row; Opcode::ALL.len()] = [$(Row {
            name: stringify!($name),
            results: &[$(Type::$result),*],
            sources: &[$(Type::$source),*],
            class: Class::$class,
            family: [$(Format::$format),*][0].family(),
            flags: Flags::empty()$($(.union(Flags::$flag))*)?,
            commuted: opcodes!(@twin $($twin)?),
            renames: &[$($((Dialect::$since, $rename)),*)?],
            spans: &[$(Span {
                first: Dialect::$first,
                last: Dialect::$last,
                format: Format::$format,
                number: $number,
                takes: Takes::empty()$(.union(Takes::from_letters($letters)))?,
            }),*],
        }),*];
    };
    (@twin) => { None };
    (@twin $twin:ident) => { Some(Opcode::$twin) };
}

pub(super) use opcodes;
