//! A GLSL front end that emits SPIR-V.
