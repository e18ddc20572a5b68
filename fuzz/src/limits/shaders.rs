//! The limits of what the compiler's core reads.

use super::text::{chain, each, glsl, nested, vertex_input};
use super::{Excess, excess};
use crate::bytes_of;

fn spirv(annotations: &str, declarations: &str, code: &str) -> Vec<u8> {
    let text = format!(
        "OpCapability Shader\nOpMemoryModel Logical GLSL450\nOpEntryPoint GLCompute %main \"main\"\n\
         OpExecutionMode %main LocalSize 1 1 1\n{annotations}\n%void = OpTypeVoid\n%action = OpTypeFunction %void\n\
         %bool = OpTypeBool\n%int = OpTypeInt 32 1\n%one = OpConstant %int 1\n%true = OpConstantTrue %bool\n\
         {declarations}\n%main = OpFunction %void None %action\n%start = OpLabel\n{code}\nOpReturn\nOpFunctionEnd\n"
    );
    text.into()
}

const GEOMETRY: &str = "layout(points) in; layout(points) out;";

pub const SHADERS: &[Excess] = &[
    excess("file.comp", "limit of 64 MiB", || vec![b' '; (64 << 20) + 1]),
    excess("source.comp", "larger than 8 MB", || glsl(&" ".repeat(9 << 20), "")),
    excess("files.comp", "more than 4096 files", || glsl(&each(5000, "#line 1 \"f@\"\n"), "")),
    excess("self.comp", "includes nest more than 64", || b"#include \"self.comp\"\n".into()),
    excess("macros.comp", "macros expand to more than", || {
        glsl(&format!("#define A0 n++;\n{}", chain(40, "#define A@ A$ A$\n")), "A39")
    }),
    excess("macro-parameters.comp", "at most 256 parameters", || {
        glsl(&format!("#define M({}z) z", each(300, "p@,")), "")
    }),
    excess("macro-nesting.comp", "macro arguments nest more than 256", || {
        glsl("#define M(x) x", &nested(2000, "M(", "n++;", ")"))
    }),
    excess("condition.comp", "condition nests more than 256", || {
        glsl(&format!("#if {}\n#endif", nested(100_000, "(", "1", ")")), "")
    }),
    excess("nesting.comp", "code nests more than 256", || glsl("", &nested(100_000, "{", "", "}"))),
    excess("expression.comp", "more than 1024 operators", || glsl("", &format!("n = n{};", " + n".repeat(100_000)))),
    excess("type-depth.comp", "nest more than 32", || glsl(&format!("int a{};", "[1]".repeat(100)), "")),
    excess("type-size.comp", "holds more than 67108864", || glsl("int a[10000][10000];", "")),
    excess("constants.comp", "constants hold more than", || {
        let structs = chain(40, "struct S@ { S$ a, b; }; const S@ c@ = S@(c$, c$);\n");
        glsl(&format!("#define S0 dmat4\nconst dmat4 c0 = dmat4(1);\n{structs}"), "")
    }),
    excess("members.comp", "at most 16383 members", || {
        glsl(&format!("struct S {{ {} }};", each(20_000, "int m@;")), "")
    }),
    excess("cases.comp", "more than 16383 entries", || {
        glsl("", &format!("switch (n) {{ {} }}", each(20_000, "case @: n++;")))
    }),
    excess("arguments.comp", "more than 65000 entries", || {
        glsl("", &format!("int a[] = int[]({}n);", "n,".repeat(70_000)))
    }),
    excess("globals.comp", "more than 65000 global", || glsl(&each(70_000, "int g@;"), &each(70_000, "g@++;"))),
    excess("parameters.comp", "at most 255 parameters", || {
        glsl(&format!("void f({}int z) {{}}", each(300, "int p@,")), "")
    }),
    excess("overloads.comp", "at most 256 overloads", || glsl(&chain(300, "void f(int a[@]) {}\n"), "")),
    excess("samplers.comp", "samplers in structs takes more than", || {
        let members = each(16_000, "int m@;");
        glsl(&format!("struct S {{ sampler2D s; {members} }}; uniform S u; void f(S s) {{}}"), &"f(u);".repeat(200))
    }),
    excess("formats.comp", "more than 256 copies of functions", || {
        let images = "layout(r8) uniform image2D x; layout(r16) uniform image2D y;";
        let parameters = "(image2D a, image2D b, image2D c, image2D d, image2D e, image2D f)";
        let callers = chain(20, &format!("void h@{parameters} {{ h$(b, c, d, e, f, x); h$(b, c, d, e, f, y); }}\n"));
        glsl(&format!("{images}\nvoid h0{parameters} {{}}\n{callers}"), "h19(x, x, x, x, x, x);")
    }),
    excess("word.comp", "more than 1024 characters", || glsl(&format!("int {};", "a".repeat(2000)), "")),
    excess("module.comp", "words of SPIR-V", || glsl("shared int a[60000000], b[60000000];", "n = int(a == b);")),
    excess("variable.comp", "limit of 131072 elements", || glsl("", "int a[200000]; a[n] = 1; n = a[r[0]];")),
    excess("inlining.comp", "too large once its calls are inlined", || {
        glsl(&format!("void f0() {{ r[n] += n; }}\n{}", chain(40, "void f@() { f$(); f$(); }\n")), "f39();")
    }),
    excess("calls.comp", "nest more than 256", || {
        glsl(&format!("void f0() {{ n++; }}\n{}", chain(5000, "void f@() { f$(); }\n")), "f4999();")
    }),
    excess("exits.comp", "too many exits and variables", || {
        let body = format!("while (n > 0) {{ {} }}", each(4000, "v@ += n; if (v@ == r[0]) break;"));
        glsl(&each(4000, "int v@;"), &body)
    }),
    excess("scratch.comp", "local arrays take more than 127 KiB", || glsl("", "int a[40000]; a[n] = 1; n = a[r[0]];")),
    excess("tables.comp", "constant arrays take more than 1024 KiB", || {
        let table = format!("const int t@[] = int[](@{});\n", ",1,2".repeat(30_000));
        glsl(&each(5, &table), &each(5, "n += t@[n];"))
    }),
    excess("bindings.comp", "more than 2048 bindings", || {
        glsl(&chain(3000, "layout(binding = @) buffer B@ { int b@; };\n"), &chain(3000, "b@++;"))
    }),
    excess("set.comp", "limit of 32 sets", || glsl("layout(set = 40) buffer C { int c; };", "c++;")),
    excess("descriptors.comp", "more than 1048576 descriptors", || {
        glsl("layout(binding = 1) uniform sampler2D maps[2000000];", "n = textureSize(maps[n], 0).x;")
    }),
    excess("workgroup.comp", "1 to 1024 invocations", || glsl("layout(local_size_x = 64, local_size_y = 64) in;", "")),
    excess("shared.comp", "limit of 65536", || glsl("shared int a[20000];", "a[n] = 1;")),
    excess("location.vert", "limit of 128", || glsl("layout(location = 200) out int a;", "a = 1;")),
    excess("varyings.vert", "more than 32 varyings", || {
        glsl(&each(40, "layout(location = @) out int v@;"), &each(40, "v@ = n;"))
    }),
    excess("colour.frag", "only 8 colour targets", || glsl("layout(location = 9) out int a;", "a = 1;")),
    excess("distances.vert", "more than 8 clip", || glsl("", "gl_ClipDistance[7] = 1; gl_CullDistance[7] = 1;")),
    excess("patch.tesc", "from 1 to 32", || glsl("layout(vertices = 33) out;", "")),
    excess("vertices.geom", "from 0 to 1024", || glsl(&format!("{GEOMETRY} layout(max_vertices = 2000) out;"), "")),
    excess("invocations.geom", "from 1 to 32", || {
        glsl(&format!("{GEOMETRY} layout(max_vertices = 1) out; layout(invocations = 33) in;"), "")
    }),
    excess("components.geom", "the hardware takes 4095", || {
        let globals = format!("{GEOMETRY} layout(max_vertices = 256) out; layout(location = 0) out mat4 a[2];");
        glsl(&globals, "a = mat4[](mat4(n) + n, mat4(n) + n); EmitVertex();")
    }),
    excess("streams.geom", "from 0 to 3", || {
        glsl(&format!("{GEOMETRY} layout(max_vertices = 1) out; layout(stream = 4) out;"), "")
    }),
    excess("buffers.vert", "from 0 to 3", || glsl("layout(xfb_buffer = 4) out;", "")),
    excess("stride.vert", "from 0 to 2048", || glsl("layout(xfb_buffer = 0, xfb_stride = 4096) out;", "")),
    excess("bound.spv", "limit of 1048576", || bytes_of(&[0x0723_0203, 0x1_0000, 0, u32::MAX, 0])),
    excess("decorations.spvasm", "more than 1048576 decorations", || {
        let group = format!("{}%group = OpDecorationGroup\n", "OpDecorate %group Restrict\n".repeat(2000));
        spirv(&format!("{group}OpGroupDecorate %group{}", " %one".repeat(2000)), "", "")
    }),
    excess("types.spvasm", "types nest more than 64", || {
        spirv("", &format!("%t0 = OpTypeStruct %int\n{}", chain(100, "%t@ = OpTypeStruct %t$\n")), "")
    }),
    excess("constructs.spvasm", "nest more than 256", || {
        let opening = each(5000, "OpSelectionMerge %m@ None\nOpBranchConditional %true %b@ %m@\n%b@ = OpLabel\n");
        let closing: String = (0..5000).rev().map(|at| format!("OpBranch %m{at}\n%m{at} = OpLabel\n")).collect();
        spirv("", "", &(opening + &closing))
    }),
    excess("points.pipe", "at most 32 control points", || {
        let state = "topology = VK_PRIMITIVE_TOPOLOGY_PATCH_LIST\npatchControlPoints = 33";
        format!("[TcsGlsl]\nlayout(vertices = 1) out; void main() {{}}\n[GraphicsPipelineState]\n{state}\n").into()
    }),
    excess("keys.pipe", "more keys than the limit of 65536", || {
        let nodes = each(70_000, "userDataNode[@].sizeInDwords = 1\n");
        format!("[CsGlsl]\nvoid main() {{}}\n[ResourceMapping]\n{nodes}").into()
    }),
    excess("binding.pipe", "limit of 64 bindings", || vertex_input(64, 0)),
    excess("offset.pipe", "limit of 4063 bytes", || vertex_input(0, 4064)),
    excess("listing.s", "longer than 4194304 words", || b"s_nop 0\n(then repeated 5000000 times)\ns_endpgm\n".into()),
];
