//! Bounds on the input. They keep time and memory small, and recursion within a browser's 1 MB of stack.

use std::ops::RangeInclusive;

pub use wavescope_source::limits::*;

/// Bytes of source, counting a file each time that it is included.
pub const SOURCE_BYTES: usize = 8 << 20;
/// A file that `#pragma once` skips counts this many times less, since it is only fetched.
pub const SKIPPED_FILE_DISCOUNT: usize = 64;
/// Files included, and names given by `#line`.
pub const FILES: usize = 4096;
pub const INCLUDE_DEPTH: u32 = 64;
/// Tokens that macros produce or take as arguments, plus the bytes that `##` joins.
pub const MACRO_TOKENS: usize = 2 << 20;
pub const MACRO_PARAMETERS: usize = 256;
/// Statements, parentheses and macro arguments inside each other.
pub const NESTING: u32 = 256;
/// Operators on one path through an expression, as in a long sum.
pub const EXPRESSION_DEPTH: u16 = 1024;
/// Arrays and structs inside each other.
pub const TYPE_DEPTH: u8 = 32;
/// Scalars in one type.
pub const TYPE_SCALARS: u64 = 1 << 26;
/// Scalars that constant expressions make or compare, all together.
pub const CONSTANT_SCALARS: usize = 4 << 20;
/// Members looked at and letters of paths made, to find the samplers in structs.
pub const OPAQUE_STEPS: usize = 2 << 20;
/// Members of a struct, and cases of a switch. SPIR-V allows no more.
pub const MEMBERS: usize = 16_383;
/// Operands of a constructor, and global variables in use. Each list must fit one instruction.
pub const OPERANDS: usize = 65_000;
pub const PARAMETERS: usize = 255;
pub const OVERLOADS: usize = 256;
/// Functions written again for other formats of their image parameters.
pub const FUNCTION_COPIES: usize = 256;
/// Bytes in a name or a number.
pub const TOKEN_BYTES: usize = 1024;
/// Locations of stage inputs, and of outputs.
pub const LOCATIONS: u32 = 4096;
pub const SPIRV_WORDS: usize = 8 << 20;
/// Errors, and warnings, reported for one shader.
pub const DIAGNOSTICS: usize = 32;
/// Line numbers, indices and the values of layout qualifiers.
pub const LARGEST_INT: u32 = i32::MAX as u32;
/// The hardware has six bits for each.
pub const TEXEL_OFFSETS: RangeInclusive<i64> = -32..=31;
