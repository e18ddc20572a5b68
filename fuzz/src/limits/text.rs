//! Long and deep texts from short patterns.

/// `pattern` once for each number below `count`, with `@` for that number and `$` for the one before it.
pub(super) fn each(count: usize, pattern: &str) -> String {
    let fill = |at: usize| pattern.replace('@', &at.to_string()).replace('$', &at.saturating_sub(1).to_string());
    (0..count).map(fill).collect()
}

/// As [`each`], from 1.
pub(super) fn chain(count: usize, pattern: &str) -> String {
    each(count, pattern)[each(1, pattern).len()..].into()
}

pub(super) fn nested(depth: usize, open: &str, middle: &str, close: &str) -> String {
    format!("{}{middle}{}", open.repeat(depth), close.repeat(depth))
}

pub(super) fn glsl(globals: &str, body: &str) -> Vec<u8> {
    format!("#version 450\nlayout(binding = 0) buffer B {{ int n, r[]; }};\n{globals}\nvoid main() {{ {body} }}\n")
        .into()
}

/// A pipeline file whose stride is 8192 bytes.
pub(super) fn vertex_input(binding: u32, offset: u32) -> Vec<u8> {
    let text = format!(
        "[VsGlsl]\nlayout(location = 0) in vec4 p; void main() {{ gl_Position = p; }}\n[VertexInputState]\n\
         binding[0].binding = {binding}\nbinding[0].stride = 8192\nattribute[0].binding = {binding}\n\
         attribute[0].format = VK_FORMAT_R32G32B32A32_SFLOAT\nattribute[0].offset = {offset}\n"
    );
    text.into()
}
