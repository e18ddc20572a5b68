//! Telling what kind of text was pasted: its stage, Shadertoy's conventions, and words from other languages.

use wavescope_source::Stage;

use crate::builtins::variables::{VARIABLES, modern_name};
use crate::lexer::{Lexer, join_lines};
use crate::log::Span;
use crate::names::Names;
use crate::token::{Kind, Token};

/// What Shadertoy wraps around `mainImage`.
const SHADERTOY_MAIN: &str =
    "void main() { vec4 color = vec4(0); mainImage(color, gl_FragCoord.xy); gl_FragColor = color; }";

/// The structs of old OpenGL's fixed-function state, each with the words that call for it.
const LEGACY_STATE: [(&[&str], &str); 7] = [
    (&["gl_DepthRange"], "uniform struct gl_DepthRangeParameters { float near, far, diff; } gl_DepthRange;"),
    (&["gl_Fog"], "uniform struct gl_FogParameters { vec4 color; float density, start, end, scale; } gl_Fog;"),
    (&["gl_LightModel"], "uniform struct gl_LightModelParameters { vec4 ambient; } gl_LightModel;"),
    (
        &["gl_FrontLightModelProduct", "gl_BackLightModelProduct"],
        "uniform struct gl_LightModelProducts { vec4 sceneColor; }
         gl_FrontLightModelProduct, gl_BackLightModelProduct;",
    ),
    (
        &["gl_FrontLightProduct", "gl_BackLightProduct"],
        "uniform struct gl_LightProducts { vec4 ambient, diffuse, specular; }
         gl_FrontLightProduct[8], gl_BackLightProduct[8];",
    ),
    (
        &["gl_FrontMaterial", "gl_BackMaterial", "gl_MaterialParameters"],
        "uniform struct gl_MaterialParameters { vec4 emission, ambient, diffuse, specular; float shininess; }
         gl_FrontMaterial, gl_BackMaterial;",
    ),
    (
        &["gl_LightSource"],
        "uniform struct gl_LightSourceParameters {
             vec4 ambient, diffuse, specular, position, halfVector;
             vec3 spotDirection;
             float spotExponent, spotCutoff, spotCosCutoff;
             float constantAttenuation, linearAttenuation, quadraticAttenuation;
         } gl_LightSource[8];",
    ),
];

/// Declares, ahead of the shader, the fixed-function state that it names.
pub fn add_legacy_state(tokens: &mut Vec<Token>, names: &mut Names) {
    for (words, declaration) in LEGACY_STATE {
        if words.iter().any(|word| names.find(word).is_some()) {
            tokens.splice(..0, hidden_tokens(declaration, names));
        }
    }
}

pub fn is_shadertoy(names: &Names) -> bool {
    names.find("mainImage").is_some()
}

/// Gives a Shadertoy shader that lacks one its `main`. Says whether it did.
pub fn add_shadertoy_main(tokens: &mut Vec<Token>, names: &mut Names) -> bool {
    let uses = |word| names.find(word).is_some_and(|name| tokens.iter().any(|token| token.name == name));
    if !uses("mainImage") || uses("main") {
        return false;
    }
    let end = tokens.pop();
    tokens.extend(hidden_tokens(SHADERTOY_MAIN, names));
    tokens.extend(end);
    true
}

/// Tokens that are on no line of the user's source.
fn hidden_tokens(text: &str, names: &mut Names) -> impl Iterator<Item = Token> {
    all_tokens(text, names).map(|token| Token { span: Span::default(), ..token })
}

fn all_tokens(text: &str, names: &mut Names) -> impl Iterator<Item = Token> {
    let mut lexer = Lexer::new(text, 0);
    std::iter::from_fn(move || Some(lexer.next(names)).filter(|token| token.kind != Kind::End))
}

/// The stage that the words of a shader point to, if they point to exactly one.
pub fn guess_stage(text: &str) -> Option<Stage> {
    let mut names = Names::new();
    let text = join_lines(text);
    let tokens: Vec<Token> = all_tokens(&text, &mut names).collect();
    let mut stages = names.iter().filter_map(|(_, word)| stage_of_word(word));
    if let Some(first) = stages.next() {
        return stages.all(|stage| stage == first).then_some(first);
    }
    // A vertex shader would have named `gl_Position`, and a compute shader has no outputs.
    let out = names.find("out")?;
    let mut depth = 0;
    let has_output = tokens.iter().any(|token| {
        depth += i32::from(token.kind == Kind::LeftParen) - i32::from(token.kind == Kind::RightParen);
        depth == 0 && token.name == out
    });
    has_output.then_some(Stage::Fragment)
}

fn stage_of_word(word: &str) -> Option<Stage> {
    match word {
        "local_size_x" | "local_size_y" | "local_size_z" | "local_size_x_id" => Some(Stage::Compute),
        "mainImage" | "early_fragment_tests" | "subpassLoad" => Some(Stage::Fragment),
        "attribute" | "ftransform" => Some(Stage::Vertex),
        _ if word.starts_with("gl_") => {
            let word = modern_name(word).unwrap_or(word);
            let mut rows = VARIABLES.iter().filter(|variable| variable.name == word);
            rows.next().filter(|_| rows.next().is_none())?.stage
        }
        _ => None,
    }
}

/// Why a word that people do write is not understood, as the end of a sentence that starts with the word.
pub fn explain_foreign_word(word: &str) -> Option<&'static str> {
    Some(match word {
        "float2" | "float3" | "float4" | "float3x3" | "float4x4" | "half2" | "half3" | "half4" | "cbuffer"
        | "Texture2D" | "SamplerState" | "RWTexture2D" | "StructuredBuffer" | "RWStructuredBuffer" | "numthreads" => {
            "is HLSL, and HLSL source is not supported yet; compile it to SPIR-V with DXC and open that"
        }
        "rayQueryEXT" | "accelerationStructureEXT" => "belongs to ray queries, which are not supported yet",
        "coopmat" => "is a cooperative matrix, and those are not supported yet",
        "subroutine" => "does not exist in Vulkan; use a `switch` on a uniform or a specialisation constant",
        "patch" | "gl_TessCoord" | "gl_TessLevelOuter" | "gl_TessLevelInner" | "gl_InvocationID" | "gl_in"
        | "gl_out" | "EmitVertex" | "EndPrimitive" | "vertices" | "max_vertices" | "triangles" | "quads"
        | "isolines" | "points" | "lines" | "invocations" | "triangle_strip" | "line_strip" => {
            "belongs to tessellation or geometry shaders, which are not supported yet"
        }
        "xfb_buffer" | "xfb_offset" | "xfb_stride" => "belongs to transform feedback, which is not supported yet",
        _ => return None,
    })
}
