//! The words that mean something before the shader declares anything: keywords and the names of built-in types.

use crate::preprocess::Dialect;
use crate::qualifiers::{Flags, Storage};
use crate::types::{Image, ImageKind, Scalar, Shape, Type};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Keyword {
    Type(Type),
    Storage(Storage),
    Flag(Flags),
    Attribute,
    Varying,
    Layout,
    /// OpenGL's `atomic_uint`.
    Counter,
    Precision,
    Struct,
    Bool(bool),
    If,
    Else,
    For,
    While,
    Do,
    Switch,
    Case,
    Default,
    Break,
    Continue,
    Return,
    Discard,
    Demote,
    Terminate,
    /// Kept back by the language, or part of a feature that Vulkan lacks.
    Reserved,
}

pub fn keyword(word: &str) -> Option<Keyword> {
    Some(match word {
        "in" => Keyword::Storage(Storage::In),
        "out" => Keyword::Storage(Storage::Out),
        "inout" => Keyword::Storage(Storage::InOut),
        "uniform" => Keyword::Storage(Storage::Uniform),
        "buffer" => Keyword::Storage(Storage::Buffer),
        "shared" => Keyword::Storage(Storage::Shared),
        "attribute" => Keyword::Attribute,
        "varying" => Keyword::Varying,
        "const" => Keyword::Flag(Flags::CONST),
        "precise" => Keyword::Flag(Flags::PRECISE),
        "invariant" => Keyword::Flag(Flags::INVARIANT),
        "flat" => Keyword::Flag(Flags::FLAT),
        "smooth" => Keyword::Flag(Flags::SMOOTH),
        "noperspective" => Keyword::Flag(Flags::NO_PERSPECTIVE),
        "__explicitInterpAMD" => Keyword::Flag(Flags::EXPLICIT_INTERPOLATION),
        "pervertexEXT" | "pervertexNV" => Keyword::Flag(Flags::PER_VERTEX),
        "centroid" => Keyword::Flag(Flags::CENTROID),
        "patch" => Keyword::Flag(Flags::PATCH),
        "sample" => Keyword::Flag(Flags::SAMPLE),
        "coherent" | "devicecoherent" | "queuefamilycoherent" | "workgroupcoherent" | "subgroupcoherent" => {
            Keyword::Flag(Flags::COHERENT)
        }
        "volatile" => Keyword::Flag(Flags::VOLATILE),
        "restrict" => Keyword::Flag(Flags::RESTRICT),
        "readonly" => Keyword::Flag(Flags::READ_ONLY),
        "writeonly" => Keyword::Flag(Flags::WRITE_ONLY),
        "nonprivate" => Keyword::Flag(Flags::NON_PRIVATE),
        "nonuniformEXT" => Keyword::Flag(Flags::NON_UNIFORM),
        "lowp" | "mediump" | "highp" => Keyword::Flag(Flags::PRECISION),
        "atomic_uint" => Keyword::Counter,
        "layout" => Keyword::Layout,
        "precision" => Keyword::Precision,
        "struct" => Keyword::Struct,
        "true" => Keyword::Bool(true),
        "false" => Keyword::Bool(false),
        "if" => Keyword::If,
        "else" => Keyword::Else,
        "for" => Keyword::For,
        "while" => Keyword::While,
        "do" => Keyword::Do,
        "switch" => Keyword::Switch,
        "case" => Keyword::Case,
        "default" => Keyword::Default,
        "break" => Keyword::Break,
        "continue" => Keyword::Continue,
        "return" => Keyword::Return,
        "discard" => Keyword::Discard,
        "terminateInvocation" => Keyword::Terminate,
        "demote" => Keyword::Demote,
        "asm" | "class" | "union" | "enum" | "typedef" | "template" | "this" | "goto" | "inline" | "noinline"
        | "public" | "static" | "extern" | "external" | "interface" | "long" | "short" | "half" | "fixed"
        | "unsigned" | "input" | "output" | "sizeof" | "cast" | "namespace" | "using" | "common" | "partition"
        | "active" | "filter" | "resource" | "superp" | "subroutine" => Keyword::Reserved,
        _ => return built_in_type(word).map(Keyword::Type),
    })
}

/// Whether a shader may declare `word`, a keyword, as a name of its own. It may if the word came with Vulkan, an
/// extension or a later version than the shader's.
pub fn is_free(word: &str, keyword: Keyword, dialect: Dialect) -> bool {
    match keyword {
        Keyword::Type(Type::Numeric(numeric)) => match numeric.scalar {
            _ if word.ends_with("_t") || word.as_bytes()[1].is_ascii_digit() => true,
            Scalar::U32 => !dialect.is_at_least(130, 300),
            _ => false,
        },
        // OpenGL has none of these in any version.
        Keyword::Type(
            Type::Sampler { .. }
            | Type::Image(Image { kind: ImageKind::Texture, .. } | Image { shape: Shape::Subpass, .. }),
        ) => true,
        Keyword::Type(Type::Image(Image { kind: ImageKind::Storage, .. }))
        | Keyword::Storage(Storage::Buffer | Storage::Shared) => !dialect.is_at_least(420, 310),
        Keyword::Flag(flags) if flags.intersects(Flags::MEMORY) => !dialect.is_at_least(420, 310),
        Keyword::Flag(Flags::SAMPLE | Flags::PRECISE) => !dialect.is_at_least(400, 320),
        Keyword::Flag(Flags::PATCH) => !dialect.is_at_least(400, 300),
        Keyword::Flag(Flags::FLAT | Flags::SMOOTH | Flags::NO_PERSPECTIVE) => !dialect.is_at_least(130, 300),
        Keyword::Reserved => match word {
            "subroutine" | "resource" => !dialect.is_at_least(400, 300),
            "common" | "partition" | "active" | "filter" | "superp" => !dialect.is_at_least(130, 300),
            _ => false,
        },
        Keyword::Demote | Keyword::Terminate => true,
        _ => false,
    }
}

fn built_in_type(word: &str) -> Option<Type> {
    Some(Type::scalar(match word {
        "void" => return Some(Type::Void),
        "sampler" => return Some(Type::Sampler { shadow: false }),
        "samplerShadow" => return Some(Type::Sampler { shadow: true }),
        "bool" => Scalar::Bool,
        "int" | "int32_t" => Scalar::I32,
        "uint" | "uint32_t" => Scalar::U32,
        "float" | "float32_t" => Scalar::F32,
        "double" | "float64_t" => Scalar::F64,
        "float16_t" => Scalar::F16,
        "int8_t" => Scalar::I8,
        "uint8_t" => Scalar::U8,
        "int16_t" => Scalar::I16,
        "uint16_t" => Scalar::U16,
        "int64_t" => Scalar::I64,
        "uint64_t" => Scalar::U64,
        _ => return vector_or_matrix(word.as_bytes()).or_else(|| image(word)),
    }))
}

fn vector_or_matrix(word: &[u8]) -> Option<Type> {
    let (prefix, columns, rows) = match *word {
        [ref prefix @ .., b'v', b'e', b'c', rows @ b'2'..=b'4'] => (prefix, b'1', rows),
        [ref prefix @ .., b'm', b'a', b't', size @ b'2'..=b'4'] => (prefix, size, size),
        [ref prefix @ .., b'm', b'a', b't', columns @ b'2'..=b'4', b'x', rows @ b'2'..=b'4'] => (prefix, columns, rows),
        _ => return None,
    };
    let scalar = match prefix {
        b"" | b"f32" => Scalar::F32,
        b"i" | b"i32" => Scalar::I32,
        b"u" | b"u32" => Scalar::U32,
        b"d" | b"f64" => Scalar::F64,
        b"b" => Scalar::Bool,
        b"f16" => Scalar::F16,
        b"i8" => Scalar::I8,
        b"u8" => Scalar::U8,
        b"i16" => Scalar::I16,
        b"u16" => Scalar::U16,
        b"i64" => Scalar::I64,
        b"u64" => Scalar::U64,
        _ => return None,
    };
    (columns == b'1' || scalar.is_float()).then_some(Type::matrix(scalar, columns - b'0', rows - b'0'))
}

/// Removes `prefix` from `text` if it is there.
pub fn take_prefix(text: &mut &str, prefix: &str) -> bool {
    text.strip_prefix(prefix).map(|rest| *text = rest).is_some()
}

fn image(word: &str) -> Option<Type> {
    let (texel, mut rest) = match word.as_bytes() {
        [b'f', b'1', b'6', ..] => (Scalar::F16, &word[3..]),
        [b'i', b'6', b'4', b'i', ..] => (Scalar::I64, &word[3..]),
        [b'u', b'6', b'4', b'i', ..] => (Scalar::U64, &word[3..]),
        [b'i', b's' | b't' | b'i', ..] => (Scalar::I32, &word[1..]),
        [b'u', b's' | b't' | b'i', ..] => (Scalar::U32, &word[1..]),
        [b's' | b't' | b'i', ..] => (Scalar::F32, word),
        _ => return None,
    };
    let mut take = |prefix| take_prefix(&mut rest, prefix);
    let (kind, shape) = if take("subpassInput") {
        (ImageKind::Storage, Shape::Subpass)
    } else {
        let kinds = [(ImageKind::Combined, "sampler"), (ImageKind::Texture, "texture"), (ImageKind::Storage, "image")];
        let (kind, _) = kinds.into_iter().find(|(_, text)| take(text))?;
        (kind, Shape::SPELLED.into_iter().find(|(_, text)| take(text))?.0)
    };
    let multisampled = matches!(shape, Shape::Plane | Shape::Subpass) && take("MS");
    let arrayed = matches!(shape, Shape::Line | Shape::Plane | Shape::Cube) && take("Array");
    let compares = kind == ImageKind::Combined && texel.is_float() && !multisampled;
    let shadow = compares && !matches!(shape, Shape::Volume | Shape::Buffer) && take("Shadow");
    rest.is_empty().then_some(Type::Image(Image { kind, texel, shape, arrayed, multisampled, shadow }))
}

/// For spelling suggestions.
#[rustfmt::skip]
pub const COMMON_WORDS: &[&str] = &[
    "void", "bool", "int", "uint", "float", "double", "vec2", "vec3", "vec4", "ivec2", "ivec3", "ivec4", "uvec2",
    "uvec3", "uvec4", "mat2", "mat3", "mat4", "sampler2D", "sampler3D", "samplerCube", "sampler2DArray",
    "sampler2DShadow", "image2D", "uniform", "buffer", "shared", "layout", "const", "struct", "return", "discard",
    "break", "continue", "while", "switch", "true", "false",
];
