//! Tells what a file holds from its bytes, and a GLSL file's stage from its name.

use std::borrow::Cow;

use wavescope_isa::looks_like_instruction;
use wavescope_source::Stage;

/// The largest input file.
pub const MAX_FILE_BYTES: usize = 64 << 20;

const SPIRV_MAGIC: u32 = 0x0723_0203;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Content<'a> {
    Glsl(Cow<'a, str>),
    Wgsl(Cow<'a, str>),
    /// A listing of machine code.
    Assembly(Cow<'a, str>),
    Spirv,
    /// SPIR-V as assembly or as hexadecimal numbers.
    SpirvText(Cow<'a, str>),
    /// A pipeline file of amdllpc.
    Pipeline(Cow<'a, str>),
    Elf,
}

pub fn identify(bytes: &[u8]) -> Content<'_> {
    if bytes.starts_with(&SPIRV_MAGIC.to_le_bytes()) || bytes.starts_with(&SPIRV_MAGIC.to_be_bytes()) {
        Content::Spirv
    } else if bytes.starts_with(b"\x7fELF") {
        Content::Elf
    } else {
        let text = decode_text(bytes);
        if wavescope_pal::pipe::is_pipeline(&text) {
            Content::Pipeline(text)
        } else if wavescope_spirv::is_text(&text) {
            Content::SpirvText(text)
        } else if is_wgsl(&text) {
            Content::Wgsl(text)
        } else if is_assembly(&text) {
            Content::Assembly(text)
        } else {
            Content::Glsl(text)
        }
    }
}

/// A pipeline file may start with any text, and then only its name tells what it is.
pub fn identify_file<'a>(name: &str, bytes: &'a [u8]) -> Content<'a> {
    let is_pipe = endings(name).next().is_some_and(|ending| ending.eq_ignore_ascii_case("pipe"));
    if is_pipe { Content::Pipeline(decode_text(bytes)) } else { identify(bytes) }
}

/// The text of a file whose content says that it is WGSL, or whose name does while its content says nothing else.
pub(crate) fn wgsl_text<'a>(name: &str, bytes: &'a [u8]) -> Option<Cow<'a, str>> {
    match (bytes.len() <= MAX_FILE_BYTES).then(|| identify_file(name, bytes))? {
        Content::Wgsl(text) => Some(text),
        Content::Glsl(text) if endings(name).next().is_some_and(|it| it.eq_ignore_ascii_case("wgsl")) => Some(text),
        _ => None,
    }
}

/// UTF-8, or UTF-16 where a byte order mark says so. Every line of the result ends in `\n` or `\r\n`.
pub fn decode_text(bytes: &[u8]) -> Cow<'_, str> {
    let text = decode(bytes);
    let has_lone_return = text.split('\r').skip(1).any(|rest| !rest.starts_with('\n'));
    if has_lone_return { text.replace("\r\n", "\n").replace('\r', "\n").into() } else { text }
}

fn decode(bytes: &[u8]) -> Cow<'_, str> {
    // A crate for all encodings would add 150 kB of tables to the page's download, and as much to the compiler's.
    let utf16 = |units: &[u8], unit: fn([u8; 2]) -> u16| {
        String::from_utf16_lossy(&units.as_chunks().0.iter().copied().map(unit).collect::<Vec<_>>()).into()
    };
    match bytes {
        [0xff, 0xfe, units @ ..] => utf16(units, u16::from_le_bytes),
        [0xfe, 0xff, units @ ..] => utf16(units, u16::from_be_bytes),
        [0xef, 0xbb, 0xbf, text @ ..] | text => {
            // The strict check is several times as fast as the lossy one.
            str::from_utf8(text).map_or_else(|_| String::from_utf8_lossy(text), Cow::Borrowed)
        }
    }
}

/// The stage of a SPIR-V binary's first entry point.
pub fn stage_of_spirv(bytes: &[u8]) -> Option<Stage> {
    wavescope_spirv::first_stage(&wavescope_spirv::words_from_bytes(bytes).ok()?)
}

/// The stage that a name such as `a.frag` or `a.frag.glsl` gives.
pub fn stage_from_name(name: &str) -> Option<Stage> {
    endings(name).find_map(|ending| Stage::ALL.into_iter().find(|stage| ending.eq_ignore_ascii_case(stage.extension())))
}

/// What a file's name says that it holds, if that is something we cannot compile.
pub(crate) fn unsupported_kind(name: &str) -> Option<&'static str> {
    endings(name).take(2).find_map(|ending| {
        Some(match ending.to_ascii_lowercase().as_str() {
            "task" | "mesh" => "task and mesh shaders",
            "rgen" | "rint" | "rahit" | "rchit" | "rmiss" | "rcall" => "ray tracing shaders",
            "hlsl" => "HLSL sources",
            "slang" | "metal" => "Slang and MSL sources",
            _ => return None,
        })
    })
}

/// The parts of a file name that follow a dot, last first.
fn endings(path: &str) -> impl Iterator<Item = &str> {
    let name = path.rsplit(['/', '\\']).next().unwrap_or(path);
    name.split_once('.').into_iter().flat_map(|(_, endings)| endings.rsplit('.'))
}

/// The lines before the first that only GLSL would have.
fn lines_before_glsl(text: &str) -> impl Iterator<Item = &str> {
    const GLSL_STARTS: [&str; 6] = ["#version", "#extension", "void ", "layout", "uniform ", "precision "];
    text.lines().map(str::trim_start).take_while(|line| !GLSL_STARTS.iter().any(|start| line.starts_with(start)))
}

fn is_assembly(text: &str) -> bool {
    lines_before_glsl(text).any(|line| looks_like_instruction(without_comment(line)))
}

fn is_wgsl(text: &str) -> bool {
    const STARTS: [&str; 5] = ["@vertex", "@fragment", "@compute", "@workgroup_size", "@group("];
    let starts_function = |line: &str| line.starts_with("fn ") && line.contains('(');
    lines_before_glsl(text).any(|line| starts_function(line) || STARTS.iter().any(|start| line.starts_with(start)))
}

/// A line of a listing, up to its `;` or `//`.
pub(crate) fn without_comment(line: &str) -> &str {
    line.split([';', '/']).next().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lone_carriage_return_ends_a_line() {
        let lines = |bytes: &[u8]| decode_text(bytes).lines().map(String::from).collect::<Vec<_>>();
        assert_eq!(lines(b"s_nop 0 ; one\rs_nop 1\r\n\rs_endpgm\r"), ["s_nop 0 ; one", "s_nop 1", "", "s_endpgm"]);
        assert!(matches!(decode_text(b"a\r\nb\n"), Cow::Borrowed("a\r\nb\n")));
    }

    #[test]
    fn text_is_the_same_however_it_was_saved() {
        let utf16: Vec<u8> = "\u{feff}void main() {}".encode_utf16().flat_map(u16::to_le_bytes).collect();
        for bytes in [&b"void main() {}"[..], b"\xef\xbb\xbfvoid main() {}", &utf16] {
            assert_eq!(identify(bytes), Content::Glsl("void main() {}".into()));
        }
    }

    #[test]
    fn listings_are_told_from_glsl_with_similar_names() {
        assert!(is_assembly("; a comment\nmain:\n\ts_endpgm\n"));
        assert!(is_assembly("BB0:\n\tv_mov_b32_e32 v0, 0 ; 7e000280"));
        assert!(!is_assembly("float f()\n{\n  v_uv += 1.0;\n  s_total = 2;\n}"));
        assert!(!is_assembly("#version 450\nout vec2\nv_uv\n;"));
    }

    #[test]
    fn the_stage_comes_from_any_ending_of_the_name() {
        assert_eq!(stage_from_name("dir.vert/a.FRAG.glsl"), Some(Stage::Fragment));
        assert_eq!(stage_from_name("dir.vert/comp"), None);
        assert_eq!(unsupported_kind("a.mesh.glsl"), Some("task and mesh shaders"));
    }
}
