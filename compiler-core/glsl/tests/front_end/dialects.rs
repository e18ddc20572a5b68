//! Source that was not written for Vulkan.

use expect_test::expect;
use spirv::Decoration;
use wavescope_glsl::guess_stage;
use wavescope_source::Stage;

use crate::module::Module;
use crate::{SHADERS, compile};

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
    for (name, text) in SHADERS {
        assert_eq!(guess_stage(text).map(Stage::extension), name.split('.').next_back(), "{name}");
    }
    assert_eq!(guess_stage("// gl_Position\nout vec4 color; void main() { color = vec4(1); }"), Some(Stage::Fragment));
    assert_eq!(guess_stage("void f(out int a) {} void main() {}"), None);
    assert_eq!(guess_stage("void main() { gl_Position = gl_FragCoord; }"), None);
}
