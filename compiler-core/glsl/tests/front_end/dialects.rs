//! Source that was not written for Vulkan.

use expect_test::expect;
use spirv::Decoration;
use wavescope_source::Stage;

use crate::module::Module;
use crate::{SHADERS, compile, compile_with, messages};

#[test]
fn assumptions_are_stated() {
    let stated = |(name, text)| {
        compile(name, text).assumptions.iter().map(|line| format!("{name}: {line}\n")).collect::<String>()
    };
    expect![[r#"
        counters.comp: Each atomic counter is a uint in a storage buffer of its own.
        counters.comp: Uniforms outside a block are gathered in one std140 uniform block, in their order.
        counters.comp: Resources without a binding take the lowest free ones of their set, in their order.
        toy.frag: This is a Shadertoy shader: a main function calls mainImage, and its inputs are uniforms.
        toy.frag: Uniforms outside a block are gathered in one std140 uniform block, in their order.
        toy.frag: iChannel1 is a samplerCube.
        toy.frag: Resources without a binding take the lowest free ones of their set, in their order.
        legacy.vert: Uniforms outside a block are gathered in one std140 uniform block, in their order.
        legacy.vert: The initial values of uniforms are left to the application.
        legacy.vert: Inputs and outputs without a location take the next free ones, in their order.
        legacy.vert: Resources without a binding take the lowest free ones of their set, in their order.
    "#]]
    .assert_eq(&SHADERS.map(stated).concat());
}

#[test]
fn loose_uniforms_form_a_std140_block() {
    let module = Module::compile(
        "a.frag",
        "#version 100
         precision mediump float; uniform vec3 tint; uniform sampler2D texture; uniform float gain; varying vec2 uv;
         void main() { gl_FragColor = texture2D(texture, uv) * vec4(tint, gain); }",
    );
    assert_eq!(module.offsets("gl_DefaultUniformBlock"), [0, 12]);
    assert_eq!(module.decoration("texture", Decoration::Binding), Some(1));
    assert_eq!(module.decoration("gl_FragColor", Decoration::Location), Some(0));
}

#[test]
fn the_stage_is_told_from_the_content() {
    let stage_of = |text| {
        let output = compile_with("pasted", text, &[("VERTEX", "1")], &[("size.h", "layout(local_size_x = 8) in;")]);
        output.spirv.as_ref().map_or_else(|| messages(&output), |_| format!("{}\n", output.assumptions[0]))
    };
    let texts = [
        "// gl_Position\nout vec4 color; void main() { color = vec4(1); }",
        "void main() {\n#if VERTEX\ngl_Position = vec4(1);\n#else\ngl_FragColor = vec4(1);\n#endif\n}",
        "#include \"size.h\"\nvoid main() {}",
        "buffer B { int a; }; void main() { a = 1; }",
        "void main() { gl_FragDepth = 1;\n#ifndef GL_FRAGMENT_SHADER\nnonsense\n#endif\n}",
        "void f(out int a) {} void main() {}",
        "void main() { gl_Position = gl_FragCoord; }",
        "float4 main(float2 uv : TEXCOORD0) : SV_Target { return 0; }",
        "#extension GL_EXT_ray_tracing : require\nvoid main() {}",
        "#extension GL_EXT_mesh_shader : require\nvoid main() {}",
        "#extension GL_EXT_descriptor_heap : require\nvoid main() {}",
    ];
    expect![[r#"
        This is a fragment shader, since it has outputs but no position.
        This is a vertex shader, since it uses gl_Position.
        This is a compute shader, since it uses local_size_x.
        This is a compute shader, since it has memory to write but no outputs.
        This is a fragment shader, since it uses gl_FragDepth.
        pasted:1:1: nothing in the shader tells its stage; end the file's name in .vert, .tesc, .tese, .geom, .frag or .comp, or choose a stage
        pasted:1:29: `gl_Position` belongs in a vertex shader, but `gl_FragCoord` in a fragment shader; end the file's name in .vert, .tesc, .tese, .geom, .frag or .comp, or choose a stage
        pasted:1:1: `float4` is HLSL, and HLSL source is not supported yet; compile it to SPIR-V with DXC and open that
        pasted:1:12: ray-tracing shaders (GL_EXT_ray_tracing) are not supported yet
        pasted:1:12: mesh and task shaders (GL_EXT_mesh_shader) are not supported yet
        pasted:1:12: descriptor heaps (GL_EXT_descriptor_heap) are not supported yet
    "#]].assert_eq(&texts.map(stage_of).concat());
    for (name, text) in SHADERS {
        let unnamed = compile("pasted", text);
        assert_eq!(unnamed.assumptions[1..], compile(name, text).assumptions, "{name}");
        let stage = Stage::ALL.into_iter().find(|stage| name.ends_with(stage.extension())).unwrap();
        assert!(unnamed.assumptions[0].starts_with(&format!("This is a {} shader", stage.name())), "{name}");
    }
}
