//! Guesses a value for each input from its type and the words of its name, so that a shader runs with no setting up.

use wavescope_core::Stage;

use crate::plan::Dimensions;
use crate::reflect::{Descriptor, Field, ImageType, Number, Scalar};

/// Where the memory lies that every address points at.
pub const POINTED_MEMORY: u64 = 1 << 40;

/// What a field is part of.
#[derive(Clone, Copy)]
pub enum Role<'a> {
    Input,
    PushConstant,
    Buffer(&'a Descriptor),
}

const SIZES: &[&str] = &["resolution", "viewport", "screen", "extent", "dimensions", "size", "dim", "dims"];
const COUNTS: &[&str] = &["count", "size", "length", "len", "num", "n", "total", "stride", "columns", "rows"];
const REPEATS: &[&str] = &["steps", "iterations", "samples", "octaves", "taps", "bounces"];
const RESULTS: &[&str] = &["out", "output", "result", "dst", "total", "count", "counter", "histogram", "bin", "sum"];
const DIRECTIONS: &[&str] = &["normal", "direction", "dir", "light", "sun", "eye", "view", "camera"];
const COLOURS: &[&str] = &["color", "colour", "tint", "albedo"];

/// The words of the last part of a name, in lower case.
struct Words(Vec<String>);

impl Words {
    fn of(name: &str) -> Self {
        let (mut words, mut after_lower_case) = (vec![String::new()], false);
        for letter in name.rsplit('.').next().unwrap_or(name).chars() {
            if !letter.is_alphabetic() || letter.is_uppercase() && after_lower_case {
                words.push(String::new());
            }
            after_lower_case = letter.is_lowercase();
            words
                .last_mut()
                .into_iter()
                .for_each(|word| word.extend(letter.to_lowercase().filter(char::is_ascii_alphabetic)));
        }
        Words(words)
    }

    /// In the singular or the plural.
    fn have(&self, wanted: &[&str]) -> bool {
        self.0.iter().any(|word| wanted.contains(&word.as_str()) || wanted.contains(&word.trim_end_matches('s')))
    }
}

pub fn value(field: &Field, role: Role, stage: Stage, dimensions: &Dimensions) -> String {
    let words = Words::of(&field.name);
    let is_result = |buffer: &Descriptor| !buffer.is_readable || buffer.is_writable && words.have(RESULTS);
    let text = match role {
        _ if field.scalar == Scalar::Address => return format!("{POINTED_MEMORY:#x}"),
        Role::Buffer(buffer) if is_result(buffer) => "0",
        _ if field.columns.length > 1 => "identity",
        Role::Input => input(field, &words, stage),
        _ if field.arrays.is_empty() || words.have(&["resolution"]) => {
            return uniform(field, &words, stage, dimensions);
        }
        _ => "random",
    };
    text.into()
}

fn input(field: &Field, words: &Words, stage: Stage) -> &'static str {
    match stage {
        Stage::Fragment if !field.scalar.is_float() => "1",
        _ if !field.scalar.is_float() => "random 0 4",
        _ if words.have(&["weight"]) => "0.4, 0.3, 0.2, 0.1",
        _ if words.have(&["tangent"]) => "1, 0, 0, 1",
        Stage::Fragment if words.have(DIRECTIONS) || words.have(&["position", "pos"]) => "xy",
        Stage::Fragment => "uv",
        _ if words.have(DIRECTIONS) => "0, 0, 1",
        _ if words.have(&["uv", "coord", "texcoord"]) || words.have(COLOURS) => "uv",
        _ if words.have(&["position", "pos", "place"]) || field.offset == 0 => "xy",
        _ => "random",
    }
}

fn uniform(field: &Field, words: &Words, stage: Stage, dimensions: &Dimensions) -> String {
    let ([width, height], rows) = (dimensions.size, field.rows.length as usize);
    let is_inverse = words.have(&["texel", "inv", "inverse", "rcp"]) && field.scalar.is_float();
    let values = match rows {
        2.. if is_inverse => vec![1.0 / f64::from(width), 1.0 / f64::from(height), width.into(), height.into()],
        2.. if words.have(SIZES) => vec![width.into(), height.into(), 1.0, 1.0],
        1 if words.have(&["width"]) && !field.scalar.is_float() => vec![width.into()],
        1 if words.have(&["height"]) && !field.scalar.is_float() => vec![height.into()],
        _ if !field.scalar.is_float() => vec![integer(words, stage, dimensions).into()],
        3.. if words.have(COLOURS) => vec![1.0, 0.9, 0.8, 1.0],
        3.. if words.have(DIRECTIONS) => vec![0.36, -0.48, 0.8, 1.0],
        _ if words.have(&["mouse", "offset", "bias"]) => vec![0.0],
        _ if words.have(&["delta", "dt", "ambient", "near"]) => vec![0.1],
        _ if words.have(&["shininess", "frequency", "bin"]) => vec![32.0],
        _ if words.have(&["log", "stop"]) => vec![-4.0],
        _ if words.have(&["level", "far"]) => vec![4.0],
        _ if words.have(&["time", "scale", "exposure", "intensity", "gamma", "aspect", "zoom"]) => vec![1.0],
        _ => vec![0.5],
    };
    let fits = |value: &f64| field.scalar.can_hold(Number::Real(*value));
    values
        .iter()
        .take(rows)
        .map(|value| if fits(value) { value } else { &1.0 }.to_string())
        .collect::<Vec<_>>()
        .join(", ")
}

/// In a compute shader, a count is taken to be that of the invocations along x.
fn integer(words: &Words, stage: Stage, dimensions: &Dimensions) -> u32 {
    match stage {
        _ if words.have(REPEATS) => 16,
        Stage::Compute if words.have(COUNTS) => dimensions.invocations[0],
        _ if words.have(COUNTS) || words.have(&["radius"]) => 4,
        _ if words.have(&["offset", "first", "base", "index"]) => 0,
        _ => 1,
    }
}

pub fn texture(descriptor: &Descriptor, image: ImageType) -> &'static str {
    let words = Words::of(&descriptor.name);
    match image {
        _ if !descriptor.is_readable || descriptor.is_writable && !image.texel.is_float() => "black",
        _ if image.depth || image.storage || words.have(&["bloom", "depth", "shadow"]) => "gradient",
        _ if words.have(&["normal", "bump", "height"]) => "bumps",
        _ if words.have(&["noise"]) => "noise",
        _ => "checker",
    }
}
