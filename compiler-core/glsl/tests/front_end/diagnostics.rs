//! What wrong programs are told.

use expect_test::{Expect, expect};

use crate::{compile, messages};

#[track_caller]
fn check(name: &str, lines: &[&str], expected: Expect) {
    let output = compile(name, &lines.join("\n"));
    assert!(output.spirv.is_none());
    expected.assert_eq(&messages(&output));
}

#[test]
fn each_wrong_statement_gets_one_message() {
    let lines = [
        "#version 450",
        "uniform Scene { vec3 light; float shininess; } scene; in vec2 uv; out vec4 color;",
        "float twice(float x) { return x * 2.0; }",
        "void main() {",
        "    vec3 n = normalise(scene.light);",
        "    color.rgb = n * 2.0; color.a = scene.shinyness;",
        "    color = uv;",
        "    color.xx = uv;",
        "    uv.x = 1.0;",
        "    color.x = uv.z + uv[2];",
        "    color.x = twice(uv) + 1.0;",
        "    color = vec4(uv, 1.0);",
        "    color.x = dot(uv, color);",
        "    if (uv.x) { int i = 1.5; }",
        "    flaot f = 1.0;",
        "    color.x = f; color.y = 1.0",
        "    color *= mat3(1.0);",
        "    color.x = (1.0 + ;",
        "    switch (1) { case 1: case 1: continue; }",
        "    color.x = gl_VertexIndex + 09;",
        "    return 1;",
        "}",
    ];
    check(
        "a.frag",
        &lines,
        expect![[r#"
            a.frag:5:14: there is no function named `normalise`; did you mean `normalize`?
            a.frag:6:42: `Scene` has no member `shinyness`; did you mean `shininess`?
            a.frag:7:13: expected `vec4`, found `vec2`
            a.frag:8:11: cannot write to a swizzle that repeats a component
            a.frag:9:8: cannot write to an input
            a.frag:10:18: `vec2` has no components `z`
            a.frag:11:15: `twice` takes (float), not (vec2)
            a.frag:12:13: `vec4` needs 4 components, but gets 3
            a.frag:13:15: no overload of `dot` takes (vec2, vec4)
            a.frag:14:12: expected `bool`, found `float`
            a.frag:14:25: expected `int`, found `float`
            a.frag:15:5: there is no type named `flaot`; did you mean `float`?
            a.frag:16:28: expected `;` after `1.0`
            a.frag:17:11: `*` cannot combine `vec4` and `mat3`
            a.frag:18:22: expected a value, found `;`
            a.frag:19:26: this `switch` already has this label
            a.frag:19:34: `continue` must be in a loop
            a.frag:20:15: `gl_VertexIndex` does not exist in fragment shaders
            a.frag:21:5: a `void` function cannot return a value
        "#]],
    );
}

#[test]
fn each_wrong_declaration_gets_one_message() {
    let lines = [
        "#version 450",
        "layout(locaton = 0) in vec2 a;",
        "in int b;",
        "layout(binding = 0) out vec4 c;",
        "layout(local_size_x = 8) in;",
        "uniform U { float x; layout(offset = 2) float y; };",
        "layout(rgba8) uniform uimage2D image;",
        "const float d = gl_FragCoord.x;",
        "float e[0];",
        "float g; int g;",
        "int sample;",
        "float4 h;",
        "void f(out sampler2D s) {}",
        "void main() { gl_FragDepth = a.x + c.x; }",
    ];
    check(
        "a.frag",
        &lines,
        expect![[r#"
        a.frag:2:8: there is no layout qualifier named `locaton`; did you mean `location`?
        a.frag:3:8: a fragment input of type `int` must be `flat`
        a.frag:4:30: `binding` does not apply to a fragment output
        a.frag:5:8: `local_size_x` is for compute shaders, and this is a fragment shader
        a.frag:6:47: the offset of `y` is misaligned or overlaps another member
        a.frag:7:32: this format does not suit `uimage2D`
        a.frag:8:30: a global constant needs a constant value
        a.frag:9:9: the size of an array must be positive, not 0
        a.frag:10:14: `g` is already declared in this scope
        a.frag:11:5: `sample` is a keyword, so it cannot be a name
        a.frag:12:1: `float4` is HLSL, and HLSL source is not supported yet; compile it to SPIR-V with DXC and open that
        a.frag:13:22: samplers and images can be only plain uniforms or input parameters
    "#]],
    );
}

#[test]
fn faults_of_the_whole_shader() {
    check(
        "a.comp",
        &["layout(buffer_reference) buffer R { int a, b, a; };", "void main() { R(0ul).a++; }"],
        expect![[r#"
            a.comp:1:47: `a` is declared twice
        "#]],
    );
    check(
        "a.comp",
        &[""],
        expect![[r#"
        a.comp:1:1: the shader has no `void main()`
    "#]],
    );
    check(
        "a.comp",
        &["void f(); void g() { f(); } void f() { g(); }", "void main() { f(); }"],
        expect![[r#"
        a.comp:1:22: this call of `f` is recursive, which GLSL forbids
    "#]],
    );
    check(
        "a.comp",
        &["void f();", "void main() { f(); }"],
        expect![[r#"
        a.comp:2:15: `f` has no body
    "#]],
    );
    check(
        "a.comp",
        &["void main() {", "  if (true) {", "}"],
        expect![[r#"
        a.comp:1:13: this `{` is never closed
    "#]],
    );
    check(
        "a.vert",
        &["layout(location = 0) in mat2 a;", "layout(location = 1) in vec2 b;", "void main() {}"],
        expect![[r#"
            a.vert:2:30: location 1 is already in use
        "#]],
    );
}

#[test]
fn memory_qualifiers_are_enforced() {
    let lines = [
        "readonly buffer A { int a; }; writeonly buffer B { int b[]; }; layout(r32f) uniform readonly image2D image;",
        "void main() {",
        "    a = 1;",
        "    b[0] = b[1];",
        "    b[0] += b.length();",
        "    imageStore(image, ivec2(0), vec4(0));",
        "    int local; atomicAdd(local, 1);",
        "    dFdx(1.0);",
        "}",
    ];
    check(
        "a.comp",
        &lines,
        expect![[r#"
        a.comp:3:5: cannot write to `readonly` memory
        a.comp:4:10: `writeonly` memory cannot be read
        a.comp:5:10: `writeonly` memory cannot be read
        a.comp:6:16: a `readonly` image cannot be written
        a.comp:7:26: an atomic operation needs a place in a buffer or in shared memory
        a.comp:8:5: `dFdx` does not exist in compute shaders
    "#]],
    );
}
