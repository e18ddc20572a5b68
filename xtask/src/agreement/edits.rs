//! Edits of the kinds that people try on a shader to make it faster, done by pattern.
//!
//! They need not keep a shader's meaning, or even give valid GLSL: only what glslang accepts is used.

use std::sync::LazyLock;

use fastrand::Rng;
use regex_lite::{Captures, Regex};

#[derive(Clone, Copy, Debug)]
pub enum Edit<'a> {
    LoadsMoved,
    HalfFloats,
    Unrolling,
    TileSizes,
    BranchesAndSelects,
    /// This macro is set.
    Switch(&'a str),
}

macro_rules! pattern {
    ($text:literal) => {{
        static PATTERN: LazyLock<Regex> = LazyLock::new(|| Regex::new($text).expect("the pattern is valid"));
        &*PATTERN
    }};
}

impl Edit<'_> {
    pub const MECHANICAL: [Self; 5] =
        [Edit::LoadsMoved, Edit::HalfFloats, Edit::Unrolling, Edit::TileSizes, Edit::BranchesAndSelects];

    /// The text as it was, if it has nothing to edit.
    pub fn apply(self, text: &str, rng: &mut Rng) -> String {
        let attribute = |keyword: &Regex, name: &str| {
            with_extension(text, &keyword.replace_all(text, format!("[[{name}]] $0")), "GL_EXT_control_flow_attributes")
        };
        match self {
            Edit::LoadsMoved => move_loads(text, rng.bool()),
            Edit::HalfFloats => with_extension(text, &to_halves(text), "GL_EXT_shader_explicit_arithmetic_types"),
            Edit::Unrolling => {
                attribute(pattern!(r"\bfor\s*\("), if rng.u8(..4) == 0 { "unroll" } else { "dont_unroll" })
            }
            Edit::TileSizes => scale_sizes(text, rng.bool()),
            Edit::BranchesAndSelects => {
                attribute(pattern!(r"\bif\s*\("), if rng.bool() { "flatten" } else { "dont_flatten" })
            }
            Edit::Switch(_) => text.to_owned(),
        }
    }
}

fn with_extension(original: &str, edited: &str, extension: &str) -> String {
    if edited == original {
        return original.to_owned();
    }
    pattern!(r"#version.*").replace(edited, format!("$0\n#extension {extension} : require")).into_owned()
}

/// Doubles or halves the workgroup's size, the limits of loops and the named integer constants.
fn scale_sizes(text: &str, doubles: bool) -> String {
    let sizes = pattern!(r"(local_size_[xy]\s*=\s*|\bfor\s*\([^;]*;\s*\w+\s*<=?\s*|\bconst u?int \w+\s*=\s*)(\d+)\b");
    // A loop that no longer fits its array reads what was never set, and the driver then drops the whole shader.
    let has_fixed_array = pattern!(r"float\s*(\w+\s*)?\[\d+\]").is_match(text);
    let scale = |found: &Captures| match found[2].parse::<u32>() {
        _ if has_fixed_array && found[1].starts_with("for") => found[0].to_owned(),
        Ok(size @ 2..1024) => format!("{}{}", &found[1], if doubles { 2 * size } else { size / 2 }),
        _ => found[0].to_owned(),
    };
    sizes.replace_all(text, scale).into_owned()
}

/// Declares the local floats and vectors as halves, and converts what is assigned to them.
fn to_halves(text: &str) -> String {
    let declaration = pattern!(r"^(\s+(?:const )?)(float|vec[234]) (\w+)\s*=([^;]*);");
    let assignment = pattern!(r"^(\s+)(\w+)(\s*[-+*/]?=)([^;=][^;]*);");
    let converted = |ty: &str, value: &str| {
        format!("{ty}({})", pattern!(r"\b(\d+\.\d*)f?([^\we])").replace_all(&format!("{value} "), "${1}hf$2"))
    };
    let mut types = std::collections::HashMap::new();
    let edit = |line: &str| {
        if line.starts_with('}') {
            types.clear();
        } else if let Some(found) = declaration.captures(line).filter(|found| !has_top_level_comma(&found[4])) {
            let ty = if &found[2] == "float" { "float16_t".to_owned() } else { format!("f16{}", &found[2]) };
            let edited = format!("{}{ty} {} = {};", &found[1], &found[3], converted(&ty, &found[4]));
            types.insert(found[3].to_owned(), ty);
            return edited + &line[found[0].len()..];
        } else if let Some((found, ty)) =
            assignment.captures(line).and_then(|found| types.get(&found[2]).map(|ty| (found, ty)))
        {
            return format!(
                "{}{}{} {};{}",
                &found[1],
                &found[2],
                &found[3],
                converted(ty, &found[4]),
                &line[found[0].len()..]
            );
        }
        line.to_owned()
    };
    text.split_inclusive('\n').map(edit).collect()
}

fn has_top_level_comma(expression: &str) -> bool {
    let mut depth = 0;
    expression.chars().any(|character| {
        depth += i32::from(character == '(') - i32::from(character == ')');
        character == ',' && depth == 0
    })
}

/// Moves each declaration that reads memory down to its first use, or up to the last line that it depends on.
fn move_loads(text: &str, downwards: bool) -> String {
    let load = pattern!(r"^\s+(?:const )?\w+ (\w+)\s*=([^;{}]*(?:texture|texelFetch|imageLoad|\[)[^;{}]*);\s*$");
    let mut lines: Vec<&str> = text.split_inclusive('\n').collect();
    let loads: Vec<&str> = lines.iter().copied().filter(|line| load.is_match(line)).collect();
    for line in loads {
        let (Some(found), Some(from)) =
            (load.captures(line), lines.iter().position(|&other| std::ptr::eq(other, line)))
        else {
            continue;
        };
        lines.remove(from);
        let to = if downwards {
            from + passable(lines[from..].iter().copied(), ['{', '}'], |other| {
                words(other).any(|word| word == &found[1])
            })
        } else {
            let defines_source = |other: &str| {
                words(other.split('=').next().unwrap_or(other)).any(|word| words(&found[2]).any(|read| read == word))
            };
            from - passable(lines[..from].iter().rev().copied(), ['}', '{'], defines_source)
        };
        lines.insert(to, line);
    }
    lines.concat()
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    pattern!(r"[A-Za-z_]\w*").find_iter(text).map(|word| word.as_str())
}

/// How many lines a statement can pass, staying in its block and ahead of the first that `stops` it.
fn passable<'a>(
    lines: impl Iterator<Item = &'a str>,
    [enter, leave]: [char; 2],
    stops: impl Fn(&str) -> bool,
) -> usize {
    let (mut depth, mut passed) = (0, 0);
    for (count, line) in (1..).zip(lines.take_while(|line| !stops(line))) {
        depth += line.matches(enter).count() as isize - line.matches(leave).count() as isize;
        if depth < 0 {
            break;
        } else if depth == 0 && line.trim_end().ends_with(';') {
            passed = count;
        }
    }
    passed
}

#[cfg(test)]
mod tests {
    use super::*;

    const SHADER: &str = "void main() {\n  vec2 p = uv * 2.0;\n  float k = s;\n  vec4 c = texture(t, p);\n  k += 1.5;\n  o = c * k;\n}\n";

    #[test]
    fn a_load_moves_as_far_as_its_operands_and_its_use_allow() {
        let line_of_load = |text: String| text.lines().position(|line| line.contains("texture"));
        assert_eq!([false, true].map(|downwards| line_of_load(move_loads(SHADER, downwards))), [Some(2), Some(4)]);
    }

    #[test]
    fn locals_become_halves_with_what_is_assigned_to_them() {
        let edited = to_halves(SHADER);
        assert!(
            edited.contains("f16vec2 p = f16vec2( uv * 2.0hf );") && edited.contains("k += float16_t( 1.5hf );"),
            "{edited}"
        );
        assert!(edited.contains("o = c * k;"));
    }

    #[test]
    fn sizes_are_scaled() {
        let text = "layout(local_size_x = 8, local_size_y = 1) in; for (int i = 0; i < 4; i++)";
        assert_eq!(
            scale_sizes(text, true),
            "layout(local_size_x = 16, local_size_y = 1) in; for (int i = 0; i < 8; i++)"
        );
    }
}
