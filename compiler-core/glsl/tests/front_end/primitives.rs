//! The rules of tessellation and geometry shaders and of transform feedback.

use expect_test::expect;

use crate::{compile, messages};

/// The first message about each shader, which is `head`, a line, and an empty `main` unless the line has one.
fn refusals(name: &str, head: &str, lines: &[&str]) -> String {
    let refusal = |line: &&str| {
        let main = if line.contains("main") { "" } else { "void main() {}" };
        let output = compile(name, &format!("#version 450\n{head}\n{line}\n{main}"));
        assert!(output.spirv.is_none(), "{line}");
        messages(&output).lines().next().unwrap().to_owned() + "\n"
    };
    lines.iter().map(refusal).collect()
}

#[test]
fn a_control_shader_keeps_to_its_own_vertex() {
    let lines = [
        "in vec4 one;",
        "in vec4 few[3];",
        "out vec4 many[4];",
        "patch in vec4 shared_input;",
        "layout(vertices = 4) out;",
        "layout(triangles) in;",
        "void main() { gl_out[0].gl_Position.x = 1; }",
        "void main() { if (gl_InvocationID == 0) barrier(); }",
        "void main() { if (gl_InvocationID == 0) return; barrier(); }",
        "void wait() { barrier(); }",
        "in gl_PerVertex { vec4 gl_Position; } gl_in[]; void main() { gl_in[0].gl_PointSize; }",
        "in gl_PerVertex { vec3 gl_Position; } gl_in[];",
    ];
    expect![[r#"
        a.tesc:3:9: `one` must be an array, with an element for each vertex
        a.tesc:3:9: `few` has 32 elements, as `gl_MaxPatchVertices` says
        a.tesc:3:10: `many` has 3 elements, as the layout's `vertices` says
        a.tesc:3:15: `patch` does not apply to a tessellation control input
        a.tesc:3:8: `vertices` is already 3
        a.tesc:3:8: `triangles` is for tessellation evaluation and geometry shaders, and this is a tessellation control shader
        a.tesc:3:21: an output can only be written at the index `gl_InvocationID`
        a.tesc:3:41: `barrier` must be in `main`, outside all branches and loops, before any `return`
        a.tesc:3:49: `barrier` must be in `main`, outside all branches and loops, before any `return`
        a.tesc:3:15: `barrier` must be in `main`, outside all branches and loops, before any `return`
        a.tesc:3:71: `gl_PerVertex` has no member `gl_PointSize`
        a.tesc:3:24: `gl_Position` cannot be of type `vec3`
    "#]].assert_eq(&refusals("a.tesc", "layout(vertices = 3) out;", &lines));
}

#[test]
fn a_geometry_shader_declares_its_primitives() {
    let lines = [
        "layout(points, max_vertices = 1) out;",
        "layout(lines) in; layout(max_vertices = 1) out;",
        "layout(lines) in; layout(points) out;",
        "in vec4 early[3]; layout(lines) in;",
        "layout(lines) in; layout(triangles) in;",
        "layout(triangle_strip) in;",
        "layout(invocations = 0) in;",
        "layout(lines) in; void main() { gl_in[2]; }",
        "void main() { EmitStreamVertex(4); }",
        "layout(stream = 1) out Block { layout(stream = 2) vec4 member; };",
    ];
    expect![[r#"
        a.geom:4:6: a geometry shader needs a declaration such as `layout(triangles) in;`
        a.geom:4:6: a geometry shader needs a declaration such as `layout(triangle_strip) out;`
        a.geom:4:6: a geometry shader needs a declaration such as `layout(max_vertices = 3) out;`
        a.geom:3:9: `early` has 2 elements, as the input primitive says
        a.geom:3:26: `triangles` contradicts an earlier layout qualifier
        a.geom:3:26: this layout goes with `out`
        a.geom:3:8: `invocations` must be from 1 to 32
        a.geom:3:39: the index 2 is outside `gl_PerVertex[2]`
        a.geom:3:15: a stream must be from 0 to 3
        a.geom:3:56: a member's `stream` must be that of its block, which is 1
    "#]]
    .assert_eq(&refusals("a.geom", "", &lines));
}

#[test]
fn captured_outputs_must_fit_their_buffer() {
    let lines = [
        "layout(xfb_offset = 12) out float overlapping;",
        "layout(xfb_offset = 20) out double misaligned;",
        "layout(xfb_stride = 12) out;",
        "layout(xfb_stride = 16) out; layout(xfb_stride = 32) out;",
        "layout(xfb_buffer = 4) out;",
        "layout(xfb_buffer = 3, xfb_offset = 0) out Block { float member; } blocks[2];",
        "layout(xfb_offset = 16) out float open[];",
        "layout(xfb_offset = 16) in float attribute_input;",
    ];
    expect![[r#"
        a.vert:3:35: offset 12 of feedback buffer 0 is already in use
        a.vert:3:36: `xfb_offset = 20` is not a multiple of 8
        a.vert:2:33: the `xfb_stride` of buffer 0 must be a multiple of 4, and at least 16
        a.vert:3:57: the `xfb_stride` of buffer 0 is already 16
        a.vert:3:8: `xfb_buffer` must be from 0 to 3
        a.vert:3:68: each block of an array takes a buffer, and there are 4
        a.vert:3:35: this array needs a size
        a.vert:3:34: `xfb_offset` does not apply to a vertex input
    "#]]
    .assert_eq(&refusals("a.vert", "layout(xfb_offset = 0) out vec4 first;", &lines));
}
