//! Source text that is added to a shader: Shadertoy's `main`, and the structs of old OpenGL's fixed-function state.

use crate::lexer::Lexer;
use crate::log::Span;
use crate::names::Names;
use crate::token::{Kind, Token};

/// What Shadertoy wraps around `mainImage`.
const SHADERTOY_MAIN: &str =
    "void main() { vec4 color = vec4(0); mainImage(color, gl_FragCoord.xy); gl_FragColor = color; }";

/// The structs of old OpenGL's fixed-function state, each with the words that call for it.
const LEGACY_STATE: [(&[&str], &str); 8] = [
    (&["gl_DepthRange"], "uniform struct gl_DepthRangeParameters { float near, far, diff; } gl_DepthRange;"),
    (&["gl_Fog"], "uniform struct gl_FogParameters { vec4 color; float density, start, end, scale; } gl_Fog;"),
    (
        &["gl_Point"],
        "uniform struct gl_PointParameters {
            float size, sizeMin, sizeMax, fadeThresholdSize;
            float distanceConstantAttenuation, distanceLinearAttenuation, distanceQuadraticAttenuation;
        } gl_Point;",
    ),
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
    let mut lexer = Lexer::new(text, 0);
    let tokens = std::iter::from_fn(move || Some(lexer.next(names)).filter(|token| token.kind != Kind::End));
    tokens.map(|token| Token { span: Span::default(), ..token })
}
