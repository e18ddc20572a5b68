//! What GLSL declares before the shader starts, as static tables. A name is looked up only when a shader uses it.

pub mod action;
pub mod constants;
pub mod functions;
pub mod signature;
pub mod textures;
pub mod variables;
